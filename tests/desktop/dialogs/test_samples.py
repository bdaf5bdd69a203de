import pytest
from PySide6.QtCore import Qt

from desktop.dialogs.samples import SamplesDialog

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def dialog(window, document, opened, settle):
    opened("heart")
    window.menus.actions["Best of several samples"].trigger()
    settle()
    return window.findChild(SamplesDialog)


def test_another_tree_than_the_best_can_be_kept_and_undone(qtbot, dialog, document, settle):
    before, trees = document.state, dialog.trees
    assert (len(dialog.cards.buttons()), dialog.cards.checkedId()) == (5, trees.best)
    other = (trees.best + 1) % 5
    qtbot.mouseClick(dialog.cards.button(other), LEFT)
    qtbot.mouseClick(dialog.keep, LEFT)
    settle()
    assert document.tree is trees.trials[other].tree
    assert document.state.validation.unseen
    assert set(document.state.validation.rows).isdisjoint(trees.problem.rows)
    document.undo()
    assert document.state is before


def test_new_sizes_and_draws_grow_new_trees_beside_the_same_rows_kept_aside(qtbot, dialog, settle):
    first = dialog.trees
    qtbot.keyClick(dialog.count, Qt.Key.Key_Up)
    qtbot.mouseClick(dialog.again, LEFT)
    assert not dialog.keep.isEnabled()
    settle()
    assert len(dialog.cards.buttons()) == 6
    assert set(dialog.trees.trials[0].rows) != set(first.trials[0].rows)
    assert dialog.trees.problem.holdout_fingerprint == first.problem.holdout_fingerprint


def test_samples_that_are_too_small_are_explained_and_cancel_changes_nothing(qtbot, dialog, document, settle):
    before = document.state
    dialog.percent.selectAll()
    qtbot.keyClicks(dialog.percent, "0.1")
    qtbot.keyClick(dialog.percent, Qt.Key.Key_Return)
    settle()
    assert "Use larger samples" in dialog.stand_in.advice.text()
    qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    assert document.state is before
