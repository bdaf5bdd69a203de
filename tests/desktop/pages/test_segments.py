import sqlite3
from contextlib import closing
from functools import partial
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialogButtonBox, QFileDialog, QInputDialog, QPushButton

import dtengine as dt
from desktop.document import edits
from desktop.document.opening import open_file, open_sample
from desktop.pages.segments.measures import MeasureDialog
from dtengine.decide.policy import Policy
from dtengine.evaluation.ranking import found_in_top
from dtengine.project import keeping
from tests.desktop.dialogs.test_exporting import User
from tests.engine.decide.loans import loans
from tests.tables import mixed

LEFT = Qt.MouseButton.LeftButton


class Analyst(User):
    clicks = 0

    @property
    def page(self):
        return self.window.workspace.pages["Segments"]

    def click(self, widget, point=None):
        self.clicks += 1
        self.qtbot.mouseClick(widget, LEFT, pos=point or widget.rect().center())
        self.settle()

    def visit(self, name):
        self.click(self.window.sidebar.buttons[name])

    def type(self, box, text):
        self.click(box)
        box.selectAll()
        self.qtbot.keyClicks(box, text)

    def enter(self, box, text):
        self.type(box, text)
        self.press(box, Qt.Key.Key_Return)

    def press(self, widget, *keys):
        self.qtbot.keyClick(widget, *keys)
        self.settle()

    def cells(self, key):
        place = [each.key for each in self.page.model.columns].index(key)
        return [self.page.model.index(line, place).data() for line in range(self.page.model.rowCount())]

    def click_cell(self, line, place=1):
        view = self.page.view
        self.click(view.viewport(), view.visualRect(self.page.model.index(line, place)).center())

    def pick(self, menu, text):
        if not menu.isVisible():
            menu.popup(self.window.pos())
        self.click(menu, menu.actionGeometry(next(a for a in menu.actions() if a.text() == text)).center())


@pytest.fixture
def analyst(qtbot, window, settle):
    return Analyst(qtbot, window, settle)


@pytest.fixture
def page(analyst, document, opened, tmp_path):
    """On a tree with a leaf for each grade of `loans`."""
    loans().to_csv(tmp_path / "loans.csv", index=False)
    opened(tmp_path / "loans.csv", "status")
    settings = {"method": "id3", "max_depth": 1, "prune": "none"}
    document.edit("Method", lambda state, _: edits.with_settings(state, settings))
    analyst.visit("Segments")
    return analyst.page


def decline_the_worst(analyst, path, amount, good, bad):
    """From the welcome page to the rows that the exported SQL declines, and what the page says of them."""
    opener = next(each for each in analyst.window.findChildren(QPushButton) if each.text() == "Open a file…")
    with mock.patch.object(QFileDialog, "getOpenFileName", return_value=(str(path), "")):
        analyst.click(opener)
    analyst.visit("Segments")
    worths, before = analyst.page.worths, analyst.window.document.tree
    analyst.type(worths.boxes["Accept", bad], f"-0.68 * {amount}")
    analyst.type(worths.boxes["Accept", good], f"0.085 * {amount}")
    analyst.click(worths.best)
    analyst.click(analyst.export("SQL query").copy)
    # Two clicks pick the file, and two the export from its menu.
    assert analyst.clicks + 4 <= 12
    rows, decision = pd.read_csv(path), analyst.page.decision
    with closing(sqlite3.connect(":memory:")) as database:
        rows.to_sql("cases", database)
        scored = pd.read_sql(QGuiApplication.clipboard().text(), database)
    assert analyst.window.document.tree.nodes is before.nodes
    assert decision.cut == decision.profit.curve.argmax() > 0
    assert set(scored.node[scored.action == "Decline"]) == set(decision.segments.nodes[: decision.cut])
    assert set(scored.action) == {"Decline", "Accept"}
    assert analyst.page.sentence.text().startswith("Declining") and decision.added > 0
    assert "unseen rows" in analyst.page.basis.text()
    return scored[scored.action == "Decline"]


def test_loans_go_from_a_file_to_sql_in_twelve_clicks(analyst, tmp_path):
    loans().to_csv(tmp_path / "loans.csv", index=False)
    assert set(decline_the_worst(analyst, tmp_path / "loans.csv", "amount", "good", "bad").grade) == {
        "D",
        "E",
    }


def test_lending_club_goes_from_a_file_to_sql_in_twelve_clicks(analyst, corpus):
    declined = decline_the_worst(analyst, corpus / "risk/lending_club.csv", "funded_amnt", "no", "yes")
    assert (declined.event == "yes").mean() > 0.085 / (0.085 + 0.68)


def test_the_cut_off_is_dragged_as_one_step_that_keeps_the_validation(qtbot, analyst, page, document):
    before, viewport = document.state, page.view.viewport()
    qtbot.mousePress(viewport, LEFT, pos=page.view.handle.center())
    for line in (1, 3, 2):
        qtbot.mouseMove(viewport, QPoint(200, page.view.rowViewportPosition(line) + 3))
        assert analyst.cells("action").count("Decline") == line and document.state is before
    qtbot.mouseRelease(viewport, LEFT)
    analyst.settle()
    assert sorted(document.tree.actions[1:]) == ["Accept"] * 3 + ["Decline"] * 2
    assert document.state.validation is before.validation
    analyst.click(page.gains, page.gains.point_of(4).toPoint())
    assert page.decision.cut == 4
    for cut, actions in ((2, {"Accept", "Decline"}), (0, {""})):
        document.undo()
        analyst.settle()
        assert (page.decision.cut, set(analyst.cells("action"))) == (cut, actions)


def test_a_mailing_has_a_capacity_and_keeps_its_worths_when_renamed(analyst, page, document, tmp_path):
    analyst.enter(page.worths.boxes["Decline", "bad"], "$30")
    analyst.enter(page.worths.boxes["Decline", "good"], "-2")
    analyst.press(page.worths.above, Qt.Key.Key_Down)
    analyst.enter(page.worths.capacity, "45")
    assert analyst.cells("action") == ["Mail"] * 3 + ["Skip"] * 2
    analyst.click(page.worths.best)
    assert analyst.cells("action") == ["Mail"] * 2 + ["Skip"] * 3
    sentence = page.sentence.text()
    assert sentence.startswith("Mailing") and "adds $" in sentence
    dt.save_project(document.state, tmp_path / "mail.branchwork")
    document.guard = lambda proceed, _: proceed()
    open_file(document, tmp_path / "mail.branchwork")
    analyst.visit("Segments")
    assert (page.sentence.text(), page.worths.boxes["Mail", "bad"].text()) == (sentence, "$30")


def test_a_bad_worth_is_refused_and_stays_to_be_mended(qtbot, analyst, page, document):
    with qtbot.waitSignal(document.refused) as refusal:
        analyst.enter(box := page.worths.boxes["Accept", "bad"], "-0.5 * amuont")
    assert "amuont" in refusal.args[0]
    assert (box.text(), document.state.policy) == ("-0.5 * amuont", Policy())


def test_actions_are_named_by_hand_and_compared(analyst, page, document, window):
    analyst.click_cell(1)
    analyst.press(page.view, Qt.Key.Key_Space)
    document.edit("Keep", partial(keeping.keep, "Old"))
    analyst.click_cell(2, len(page.model.columns) - 1)
    analyst.pick(page.commands.names, "Another action…")
    (dialog := analyst.dialog(QInputDialog)).setTextValue("<b>Ask")
    analyst.click(dialog.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Ok))
    assert analyst.cells("action") == ["Decline", "Decline", "<b>Ask", "Accept", "Accept"]
    assert ("<b>Ask", "bad") in page.worths.boxes
    analyst.visit("Evaluate")
    evaluate = window.workspace.pages["Evaluate"]
    analyst.click(evaluate.tabs.buttons["Compare"])
    assert evaluate.kept.swaps.listing.lines[0][:3] == ("Accept", "<b>Ask", analyst.cells("rows")[2])
    analyst.click(evaluate.kept.swaps.rows)
    assert set(document.rows.to_frame().grade) == {"C"}


def test_a_measure_shows_in_the_table_the_inspector_and_the_colours(analyst, page, document, window):
    analyst.click(page.measure)
    dialog = analyst.dialog(MeasureDialog)
    analyst.enter(dialog.formula, "avg(nothing)")
    assert "nothing" in dialog.problem.text()
    analyst.press(dialog.function, Qt.Key.Key_Down)
    analyst.click(dialog.add)
    totals = [f"{total:,}" for total in loans().groupby("grade").amount.sum()[::-1]]
    assert analyst.cells("measure") == totals
    analyst.click_cell(0)
    analyst.qtbot.mouseDClick(
        page.view.viewport(), LEFT, pos=page.view.visualRect(page.model.index(0, 1)).center()
    )
    analyst.settle()
    tree_page = window.workspace.pages["Tree"]
    assert tree_page.inspector.policy.figures.facts[0][:2] == ("Total amount", totals[0])
    analyst.pick(tree_page.inspector.policy.names, "Refer")
    assert document.tree.actions[document.selected_node] == "Refer"
    analyst.pick(tree_page.toolbar.colour_menu, "Total amount")
    assert tree_page.canvas.scale.values[0] == loans().amount.sum()
    analyst.visit("Segments")
    analyst.click(page.measure)
    analyst.click(analyst.dialog(MeasureDialog).removers["Total amount"])
    assert "measure" not in [each.key for each in page.model.columns]


def test_the_table_a_clause_and_rows_are_taken_away(analyst, page, tmp_path):
    analyst.click_cell(0)
    analyst.press(page.view, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    lines = [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()]
    assert [line[1] for line in lines] == ["rule", *analyst.cells("rule")]
    analyst.pick(page.commands.clauses, "SQLite")
    assert "= 'e'" in QGuiApplication.clipboard().text()
    analyst.pick(page.commands.menu, "Save the segment's rows…")
    analyst.name_file(tmp_path / "worst.xlsx")
    assert np.array_equal(
        dt.read_table(tmp_path / "worst.xlsx")["amount"].values, loans().query("grade == 'E'").amount
    )


def test_many_classes_and_numbers(analyst, document):
    document.guard, quick = (
        lambda proceed, _: proceed(),
        dt.Settings(method="cart", max_depth=2, prune="none"),
    )
    document.open("Opening", lambda _: dt.Project(mixed(150, classes=3), "y", settings=quick))
    analyst.settle()
    analyst.visit("Segments")
    analyst.page.event_choice.chosen.emit("c0")
    analyst.settle()
    assert list(analyst.page.worths.boxes)[:2] == [("Decline", "c0"), ("Decline", "")]
    assert analyst.page.model.columns[3].heading == "Rate of c0"
    document.open("Opening", lambda _: dt.Project(mixed(150, classes=0), "y", settings=quick))
    analyst.settle()
    analyst.visit("Segments")
    tree, means = document.tree, dt.segments(document.tree, document.state.table).rate
    assert analyst.cells("rate") == [tree.target.text(mean) for mean in means]
    assert list(analyst.page.worths.boxes) == [("Pick", ""), ("Skip", "")]


def test_segments_and_evaluate_rank_the_loans_alike(analyst, document):
    open_sample(document, dt.sample("loans"))
    analyst.settle()
    analyst.visit("Segments")
    decision = analyst.page.decision
    on_the_curve = np.interp(0.2, *decision.gains)
    assert on_the_curve == pytest.approx(
        found_in_top(document.state.validation, decision.segments.event, 0.2), abs=0.005
    )
    assert np.interp(decision.top[0], *decision.gains) == pytest.approx(decision.top[1])
