import numpy as np
import pytest

import dtengine as dt
from dtengine.graph.fans import fanned
from dtengine.project.trees import tree_from_json, tree_to_json
from dtengine.tree.tree import Tree
from tests.engine.graph.trees import category, chain, made, number
from tests.tables import mixed


def test_consecutive_cuts_become_one_fan_and_the_numbers_stay():
    tree = made(
        [number("x")], category("y", "a", "b"), [(0, 14), (0, 10), [9, 1], [5, 5], (0, 20), [2, 8], [0, 3]]
    )
    fan = fanned(tree)
    assert fan.numbers.tolist() == [0, 2, 3, 5, 6] and fan.shown_as.tolist() == [0, 0, 1, 2, 0, 3, 4]
    labels = [fan.branch_condition(node).label() for node in range(1, 5)]
    assert labels == ["≤ 10", "> 10 and ≤ 14", "> 14 and ≤ 20", "> 20"]


def test_a_cut_outside_the_range_that_reaches_it_is_not_hidden():
    tree = made([number("x")], category("y", "a", "b"), [(0, 14), (0, 30), [9, 1], [0, 0], [0, 3]])
    assert fanned(tree) is tree


def test_a_fan_too_wide_to_read_is_not_made():
    assert (fanned(chain(15)).depth, fanned(chain(16)).depth) == (1, 16)


@pytest.mark.parametrize("settings", [{}, {"missing": "fractional"}, {"aim": "rates"}])
@pytest.mark.parametrize("seed", range(3))
def test_every_row_reaches_the_same_leaf_and_gets_the_same_estimate(seed, settings):
    frame = mixed(500, seed, missing=0.1)[["smooth", "size", "day", "y"]]
    tree = dt.fit(frame, "y", method="cart", prune="none", max_depth=7, **settings)
    fan, rows = fanned(tree), mixed(300, seed + 9, missing=0.2)
    assert len(fan) < len(tree) and fan.n_leaves == tree.n_leaves
    tree_from_json(tree_to_json(Tree(fan.nodes, fan.inputs, fan.target)))
    np.testing.assert_array_equal(fan.numbers[fan.route(rows).leaf], tree.route(rows).leaf)
    np.testing.assert_allclose(fan.predict_proba(rows), tree.predict_proba(rows), atol=1e-6)
