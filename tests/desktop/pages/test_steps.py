"""A churn job, from a workbook of two sheets to next month's scores, by mouse and keyboard."""

import os

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from PySide6.QtWidgets import QAbstractButton, QFileDialog

import dtengine as dt
from desktop.dialogs.exporting.scoring import ScoringDialog
from desktop.dialogs.steps.compute import ComputeDialog
from desktop.dialogs.steps.join import JoinDialog, SummariseDialog
from desktop.document.edits import set_setting
from desktop.document.opening import open_file
from desktop.theme.style import apply_theme
from dtengine.data.kinds import Kind, Role
from tests.desktop.conftest import PATIENCE_MS
from tests.desktop.pages.test_data import HELD, KEY, User
from tests.tables import churn_workbook


class Analyst(User):
    def __init__(self, qtbot, window, settle, monkeypatch):
        super().__init__(qtbot, window, settle)
        self.window, self._monkeypatch = window, monkeypatch

    def add_step(self, title, kind=None):
        self.click(self.toolbar.add_step)
        menu = self.toolbar.step_menu
        self.click(menu, menu.actionGeometry(next(a for a in menu.actions() if title in a.text())).center())
        return kind and self.dialog(kind)

    def dialog(self, kind):
        return next(each for each in self.window.findChildren(kind) if each.isVisible())

    def click_button(self, text):
        self.click(
            next(
                each
                for each in self.window.findChildren(QAbstractButton)
                if text in (each.text(), each.accessibleName())
            )
        )

    def will_choose(self, path):
        self._monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))

    def apply(self, dialog):
        self.qtbot.waitUntil(dialog.apply.isEnabled, timeout=PATIENCE_MS)
        self.click(dialog.apply)

    def show(self, name, widget):
        if folder := os.environ.get("SHOTS"):
            for theme in ("dark", "light"):
                apply_theme(theme)
                self.qtbot.wait(50)
                self.settle()
                widget.grab().save(f"{folder}/{name}-{theme}.png")


@pytest.fixture
def start(qtbot, window, settle, monkeypatch):
    def open_as_analyst(path, target):
        open_file(window.document, path, target)
        qtbot.waitUntil(lambda: window.document.is_open, timeout=PATIENCE_MS)
        window.document.edit("A quick method", set_setting("method", "cart"))
        settle()
        return Analyst(qtbot, window, settle, monkeypatch)

    return open_as_analyst


def test_a_workbook_is_joined_and_computed_on_and_next_months_is_scored(start, tmp_path):
    churn_workbook(tmp_path / "may.xlsx", 0)
    june = churn_workbook(tmp_path / "june.xlsx", 1, sheet="Usage June")
    user = start(tmp_path / "may.xlsx", "left")

    join = user.add_step("Join", JoinDialog)
    assert [each.value for each in join.keys[0]] == ["customer", "Customer ID"]
    assert "295 of 300 rows match" in join.found.text() and "leading zeros" in join.found.text()
    user.click(join.is_before, join.is_before.rect().adjusted(8, 8, 0, 0).topLeft())
    assert (join.date.value, join.before.value) == ("month", "as_of")
    user.show("join", join)
    user.apply(join)

    tenure = user.add_step("Computed", ComputeDialog)
    user.click(tenure.usual["Age of a date"])
    assert tenure.editor.toPlainText() == "months_between(signup, as_of)"
    tenure.name.selectAll()
    user.qtbot.keyClicks(tenure.name, "tenure")
    user.qtbot.waitUntil(tenure.apply.isEnabled, timeout=PATIENCE_MS)
    user.show("tenure", tenure)
    user.apply(tenure)

    ratio = user.add_step("Computed", ComputeDialog)
    user.qtbot.keyClicks(ratio.name, "ratio")
    user.qtbot.keyClicks(ratio.editor, "sum_cal")
    user.press(ratio.editor.completer.popup(), KEY.Key_Return)
    user.qtbot.keyClicks(ratio.editor, " / feee")
    user.qtbot.waitUntil(lambda: "feee" in ratio.problem.label.text(), timeout=PATIENCE_MS)
    assert "Did you mean “fee”?" in ratio.problem.label.text() and not ratio.apply.isEnabled()
    assert [each.cursor.selectedText() for each in ratio.editor.extraSelections()] == ["feee"]
    user.show("fault", ratio)
    user.press(ratio.editor, KEY.Key_Backspace)
    user.apply(ratio)

    document, chips = user.document, user.toolbar.steps.chips
    assert [each.change.text() for each in chips] == [
        "1. Join Usage",
        "2. Compute tenure",
        "3. Compute ratio",
    ]
    assert {"tenure", "ratio"} <= set(document.tree.tested)
    user.show("page", user.window)

    user.will_choose(tmp_path / "june.xlsx")
    user.click_button("Score a file")
    scoring = user.dialog(ScoringDialog)
    expected = document.tree.predict(june).tolist()
    assert scoring.scored.here.added["prediction"].to_pylist() == expected
    assert np.mean(expected == june["left"]) > 0.9
    user.click(scoring.dismiss)

    user.click(chips[0].remove)
    assert len(document.state.dataset.reshaping) == 3  # The ratio needs it.
    user.add_step("Replace")
    assert document.state.table.name == "june.xlsx"
    np.testing.assert_allclose(document.state.table["ratio"].values, june["ratio"])
    user.click(user.toolbar.steps.chips[2].remove)
    assert "ratio" not in document.state.table
    user.click_button("Undo")
    assert "ratio" in document.state.table


def test_rows_are_summarised_and_the_step_is_changed(start, tmp_path):
    rows = pd.DataFrame({"customer": list("aabbbc"), "spent": [1.5, 2, 3, 4, 5, 6], "left": list("yynnny")})
    rows.to_csv(tmp_path / "rows.csv", index=False)
    user = start(tmp_path / "rows.csv", "left")
    dialog = user.add_step("One row", SummariseDialog)
    user.show("summary", dialog)
    user.apply(dialog)
    assert user.document.state.table.names == ["customer", "rows", "sum_spent", "mean_spent", "left"]
    user.click(user.toolbar.steps.chips[0].change)
    dialog = user.dialog(SummariseDialog)
    user.click(dialog.ticks.viewport(), dialog.ticks.visualRect(dialog.takes.index(1, 6)).center())
    user.apply(dialog)
    assert user.document.state.table["max_spent"].values.tolist() == [2, 5, 6]
    assert user.document.state.target == "left"


def test_many_columns_are_changed_at_once_and_labels_stand_for_names(start, tmp_path):
    random = np.random.default_rng(0)
    answers = pd.DataFrame(random.integers(1, 6, (80, 5)), columns=["q1", "q2", "q3", "q4", "age"])
    answers["buys"] = np.where(answers["q1"] > 2, "yes", "no")
    labels = {"q1": "Happy with the price", "q2": "Happy with the service", "q3": "Would recommend"}
    pyreadstat.write_sav(answers, tmp_path / "survey.sav", column_labels=labels)
    user = start(tmp_path / "survey.sav", "buys")
    document, listing = user.document, user.page.columns

    user.pick_column("q2")
    user.click(user.grid.viewport(), user.heading("age").center(), HELD.ShiftModifier)
    user.click(user.panel.role.buttons[Role.IGNORED])
    assert [each.name for each in document.tree.inputs] == ["q1"]

    user.click(user.toolbar.view.buttons["columns"])
    user.qtbot.keyClicks(user.toolbar.find_box, "happy")
    user.press(listing.view, KEY.Key_A, HELD.ControlModifier)
    user.choose(user.panel.kind, "Ordered category")
    assert [each.kind for each in document.state.table.stored[:3]] == [
        Kind.ORDERED,
        Kind.ORDERED,
        Kind.NUMBER,
    ]
    user.toolbar.find_box.clear()
    user.show("list", user.window)

    user.click(listing.labels, listing.labels.rect().adjusted(8, 8, 0, 0).topLeft())
    assert document.tree.tested == ["Happy with the price"]
    assert document.tree.predict(dt.read_table(tmp_path / "survey.sav")).tolist() == answers["buys"].tolist()
    user.click(listing.labels, listing.labels.rect().adjusted(8, 8, 0, 0).topLeft())
    assert document.state.dataset.reshaping == ()

    user.click(listing.view.viewport(), listing.view.visualRect(listing.view.model().index(5, 1)).center())
    user.click(user.panel.rename)
    user.enter(listing.view.focusWidget(), "bought")
    user.qtbot.waitUntil(lambda: document.tree.target.name == "bought", timeout=PATIENCE_MS)
