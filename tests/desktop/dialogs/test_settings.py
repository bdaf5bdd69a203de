from dataclasses import fields

import pytest
from PySide6.QtCore import QPoint, Qt

from desktop.document.edits import set_setting
from dtengine.settings import CHOICES, METHOD_TITLES, RANGES, Settings

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def panel(window, opened, qtbot):
    opened("penguins")
    qtbot.mouseClick(window.header.buttons["Settings"], LEFT)
    return window.workspace.settings


def type_into(qtbot, box, text):
    qtbot.mouseClick(box, LEFT, pos=QPoint(30, 15))
    qtbot.waitUntil(box.lineEdit().hasSelectedText)
    qtbot.keyClicks(box, text)
    qtbot.keyClick(box, Qt.Key.Key_Return)


def test_every_setting_and_every_choice_is_offered(panel):
    assert {"method", *panel.rows} == {field.name for field in fields(Settings)}
    offered = {"method": METHOD_TITLES} | {name: each.field.captions for name, each in panel.rows.items()}
    assert all(set(offered[name]) == set(values) for name, values in CHOICES.items())


def test_most_settings_are_folded_and_escape_closes_the_panel(window, panel, qtbot):
    assert (panel.rows["prune"].isVisible(), panel.rows["seed"].isVisible()) == (True, False)
    qtbot.mouseClick(panel.more, LEFT)
    assert panel.rows["seed"].isVisible()
    qtbot.keyClick(panel.rows["max_depth"].control, Qt.Key.Key_Escape)
    assert not panel.isVisible()
    assert not window.header.buttons["Settings"].isChecked()


def test_a_typed_limit_applies_at_once_and_can_be_reset_and_undone(panel, document, settle, qtbot):
    depth = panel.rows["max_depth"]
    assert depth.control.text() == "No limit"
    type_into(qtbot, depth.control, "1")
    settle()
    assert document.tree.depth == 1
    qtbot.mouseClick(panel.reset, LEFT)
    settle()
    assert depth.control.text() == "No limit"
    document.undo()
    assert depth.control.text() == "1"
    qtbot.mouseClick(depth.reset, LEFT)
    settle()
    assert document.tree.depth > 1


def test_shares_are_typed_as_percentages(panel, document, settle, qtbot):
    qtbot.mouseClick(panel.more, LEFT)
    type_into(qtbot, panel.rows["min_support"].control, "12.5")
    settle()
    assert document.state.settings.min_support == 0.125


def test_the_lowest_value_of_every_box_is_one_that_the_engine_takes(window, panel, document, settle):
    for name in RANGES:
        box = panel.rows[name].control
        box.setValue(box.minimum() + bool(panel.rows[name].field.unset))
    settle()
    assert document.state.settings.confidence == RANGES["confidence"].low
    assert not window.problem.isVisible()
    assert document.state.model


def test_a_method_shows_its_own_values_and_only_what_has_an_effect(panel, document, settle):
    document.edit("Pruning", set_setting("prune", "chi2"))
    document.edit("Method", set_setting("method", "c45"))
    settle()
    assert (panel.rows["prune"].control.value, panel.rows["min_leaf"].control.text()) == ("pessimistic", "2")
    disabled = {name for name, each in panel.rows.items() if not each.isEnabled()}
    assert disabled == {
        "search",
        "event",
        "weight_kind",
        "one_se",
        "folds",
        "holdout",
        "max_p",
        "cost_rule",
        "cost_weight",
        "cost_cap",
        "cost_budget",
        "test_part",
        "exposure",
        "min_split",
        "exhaustive",
        "merge_p",
        "bands",
    }


def test_regression_turns_off_what_needs_classes(panel, opened):
    opened("concrete")
    assert panel.rows["criterion"].control.value == "variance"
    assert not panel.rows["criterion"].isEnabled()
    assert not panel.rows["balance"].isEnabled()
