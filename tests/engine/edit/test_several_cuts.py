import json

import numpy as np
import pandas as pd
import pytest

import dtengine as dt
from dtengine.tree.nodes import Cut
from tests.tables import mixed

CUTS = [-1, 0.25, 1.5]


@pytest.fixture(scope="module")
def frame():
    return mixed(600, missing=0.1)


@pytest.fixture(scope="module")
def editor(frame):
    first = dt.shape(frame, "y", method="cart", prune="none", max_depth=3).split(0, "smooth", at=CUTS)
    return first.split(first.tree.shape.children(0)[2], "count", at=[1, 3])


def test_rows_take_the_range_that_holds_them(editor, frame):
    tree, known = editor.tree, frame[frame.smooth.notna()]
    branches = np.searchsorted(tree.shape.children(0), tree.route(known).leaf, "right") - 1
    np.testing.assert_array_equal(branches, pd.cut(known.smooth, [-np.inf, *CUTS, np.inf], labels=False))
    assert tree.rule(tree.shape.children(0)[2]).startswith("smooth > 0.25 and ≤ 1.5")


@pytest.mark.parametrize("typed", ["-1, 0.25, 1.5", "1.5 -1 0.25", "-1; 0.25; 1.5; 1.5", np.array(CUTS)])
def test_cuts_may_be_typed_in_any_order(editor, typed):
    assert list(editor.split(0, "smooth", at=typed).tree.split_at(0).cuts) == CUTS


@pytest.mark.parametrize("at", [[], "", [0, None], [0, 99], [0, 1e-9], "0, high"])
def test_cuts_that_make_no_sense_are_refused(editor, at):
    with pytest.raises(dt.DataError):
        editor.split(0, "smooth", at=at)


def test_they_survive_rebuilding_pruning_and_saving(editor, frame, tmp_path):
    def cuts(tree):
        return [split.cuts for split in map(tree.split_at, range(len(tree))) if split and split.cuts[1:]]

    tree = editor.tree
    assert cuts(tree) == cuts(editor.rebuild(prune="pessimistic").tree) == [tuple(CUTS), (1, 3)]
    assert cuts(editor.prune(tree.shape.children(0)[2]).tree) == [tuple(CUTS)]
    assert cuts(tree.pruned(~tree.nodes.locked, Cut.NONE)) == cuts(tree)
    dt.save_tree(tree, path := tmp_path / "tree.json")
    np.testing.assert_array_equal(dt.load_tree(path).route(frame).leaf, tree.route(frame).leaf)
    saved = json.loads(path.read_text())
    for damaged in ([0.25, 1.5], [1.5, 0.25, 3], [0.25, None, 3], [0.25, 1.5, 3, 4]):
        path.write_text(json.dumps(saved | {"nodes": saved["nodes"] | {"later_cuts": damaged}}))
        with pytest.raises(dt.DataError, match="damaged"):
            dt.load_tree(path)


def test_the_histogram_gives_the_gain_of_a_cut_beside_the_others(editor):
    node = editor.tree.shape.children(0)[2]
    histogram = editor.histogram(node, editor.tree.split_at(node))
    assert histogram.gains([1])[histogram.cuts == 3] == pytest.approx(editor.rivals(node)[0].gain)
