import numpy as np
import pandas as pd
import pytest

import dtengine as dt
from dtengine.edit.changes import split_changes
from dtengine.edit.update import update_tree
from tests.tables import golf, mixed


def both(old, new):
    return pd.concat([old, new], ignore_index=True)


@pytest.mark.parametrize("classes", [3, 0])
def test_refreshing_keeps_the_splits_and_counts_every_row(classes):
    old, new = mixed(300, 0, classes, 0.05), mixed(200, 1, classes, 0.05)
    tree = dt.fit(old, "y", max_depth=4)
    update, rows = update_tree(tree, old, new), both(old, new)
    leaves = tree.route(rows).leaf
    assert update.tree.route(rows).leaf.tolist() == leaves.tolist()
    assert update.tree.counts[leaves].tolist() == np.bincount(leaves)[leaves].tolist()
    assert (update.added, update.splits.different) == (200, 0)


def test_rebuilding_equals_fitting_all_rows_and_lists_those_that_changed():
    old, new = mixed(300), mixed(400, seed=1)
    tree, rows = dt.fit(old, "y", method="c45"), both(old, new)
    update = update_tree(tree, old, new, "rebuild", method="c45")
    assert str(update.tree) == str(dt.fit(rows, "y", method="c45"))
    differs = tree.predict(rows) != update.tree.predict(rows)
    changes = update.changes()
    assert changes.index.tolist() == np.flatnonzero(differs).tolist() != []
    assert changes["predicted before"].tolist() == tree.predict(rows)[differs].tolist()
    assert changes["predicted after"].tolist() == update.tree.predict(rows)[differs].tolist()
    assert update.before.accuracy == pytest.approx(np.mean(tree.predict(new) == new.y))
    assert sorted(update.after.rows) == sorted(update.before.rows) == list(range(300, 700))


@pytest.mark.parametrize("how", ["refresh", "rebuild"])
def test_accuracy_after_is_on_rows_that_were_not_learned(how):
    random = np.random.default_rng(0)
    old, new = (
        mixed(rows, seed).assign(y=random.choice(["a", "b"], rows)) for seed, rows in enumerate((800, 800))
    )
    update = update_tree(dt.fit(old, "y", method="id3"), old, new, how, method="id3")
    assert np.mean(update.tree.predict(new) == new.y) > update.after.accuracy + 0.03
    assert update.after.accuracy < 0.55


def test_a_new_class_category_and_input_keep_the_old_ones_in_place():
    old = pd.DataFrame({"site": "A", "colour": ["red", "blue"] * 10, "y": [1, 2] * 10})
    new = pd.DataFrame({"site": "B", "colour": ["amber"] * 40, "y": 0})
    update = update_tree(dt.fit(old, "y"), old, new)
    assert update.tree.classes == [0, 1, 2]
    assert update.tree.predict(new)[0] == 0
    assert len(update.changed_rows) == 50
    assert set(update.changes()["predicted after"]) == {0}
    assert "New in “colour”: “amber”." in update.notes


def test_a_new_root_is_reported():
    old = mixed(200).assign(y=lambda frame: np.where(frame.smooth > 0, "up", "down"))
    new = mixed(800, 1).assign(y=lambda frame: np.where(frame.colour == "red", "up", "down"))
    update = update_tree(dt.fit(old, "y"), old, new, "rebuild")
    [change] = update.splits.largest
    assert (change.where, change.before[:8], change.after[:7]) == ("all rows", "smooth ≤", "colour:")
    assert f"Root: {change.before} → {change.after}" in str(update)
    assert update.after.accuracy > update.before.accuracy + 0.3


def test_a_moved_threshold_is_one_change():
    moved = golf().replace({"humidity": {70: 60}})
    changes = split_changes(*(dt.fit(each, "play", method="c45") for each in (golf(), moved)))
    assert (changes.same, changes.different, changes.largest[0].where) == (2, 1, "outlook is sunny")


def test_one_new_row_is_enough():
    update = update_tree(dt.fit(golf(), "play"), golf(), golf().head(1).assign(humidity=99), "rebuild")
    assert (len(update.table), update.before.accuracy) == (15, 1)


@pytest.mark.parametrize(
    ("spoil", "how", "message"),
    [
        (lambda new: new.drop(columns="y"), "refresh", "needs “y”"),
        (lambda new: new.assign(y=None), "refresh", "nothing to learn from"),
        (lambda new: new, "regrow", "refresh, rebuild"),
    ],
)
def test_what_cannot_update_a_tree_is_refused(spoil, how, message):
    with pytest.raises(dt.DataError, match=message):
        update_tree(dt.fit(mixed(100), "y"), mixed(100), spoil(mixed(50, 1)), how)
