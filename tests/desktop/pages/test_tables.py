import csv
import io
import threading

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QToolTip
from scipy.stats import chi2_contingency

from desktop.document.edits import set_setting, set_target
from desktop.document.state import State
from desktop.pages.tables import finder
from desktop.widgets.crosstab.display import Cell
from dtengine.data.table import Table
from dtengine.samples import sample

LEFT, Key = Qt.MouseButton.LeftButton, Qt.Key


@pytest.fixture
def visit(window, document, opened, settle, qtbot):
    """Call it with a sample's name, or a frame and its target, to be on the Tables page."""

    def open_and_visit(what, target=None):
        if isinstance(what, str):
            opened(what)
        else:
            table = Table.from_frame(what)
            document.open("Opening", lambda _: State(table, target))
            settle()
        qtbot.mouseClick(window.sidebar.buttons["Tables"], LEFT)
        settle()
        return window.workspace.pages["Tables"]

    return open_and_visit


@pytest.fixture
def pick(qtbot, settle):
    def choose(choice, caption):
        choice.showPopup()
        choice.view().setCurrentIndex(choice.model().index(choice.findText(caption), 0))
        qtbot.keyClick(choice.view(), Key.Key_Return)
        settle()

    return choose


@pytest.fixture
def click(qtbot, settle):
    def press(widget, *index):
        if index:
            place = widget.visualRect(widget.model().index(*index)).center()
            qtbot.mouseClick(widget.viewport(), LEFT, pos=place)
        else:
            qtbot.mouseClick(widget, LEFT)
        settle()

    return press


def shown(page):
    lines = page.table_card.grid.lines
    return {
        lines.headerData(row, Qt.Orientation.Vertical): [
            lines.index(row, column).data() for column in range(lines.columnCount())
        ]
        for row in range(lines.rowCount())
    }


def parity(rows=600):
    frame = pd.DataFrame(np.random.default_rng(0).choice(["u", "v"], (rows, 6)), columns=list("abcdef"))
    return frame.assign(y=np.where((frame[["b", "d", "e"]] == "u").sum(axis=1) % 2, "odd", "even"))


def test_it_opens_on_the_best_attribute_against_the_target(visit):
    page = visit("restaurant")
    assert page.names == (page.finder.tables.found[0].attributes[0], "decision")
    assert page.names[0].lower() == "patrons"
    assert shown(page)["Total"] == ["6", "6", "12"]
    assert page.statistics.figures["Mutual information"].text() == "0.541 bits"
    assert page.statistics.figures["p"].text().endswith("*") and page.statistics.caveat.isVisible()
    assert page.finder.status.text().startswith("10 tables")


def test_measures_and_statistics(visit, pick):
    page = visit("penguins")
    pick(page.pickers.sides[0], "island")
    frame = sample("penguins").table().to_frame()
    counts = pd.crosstab(frame["island"], frame["species"])
    test, dream = chi2_contingency(counts), counts.loc["Dream"].to_numpy()
    assert shown(page)["Dream"] == [*map(str, dream), str(dream.sum())]
    assert page.statistics.figures["Chi-square"].text() == f"{test.statistic:.2f} (4 df)"
    for caption, figures, style in [
        ("% of row", dream / dream.sum(), ".1%"),
        ("% of column", dream / counts.sum(), ".1%"),
        ("% of total", dream / len(frame), ".1%"),
        ("Expected", test.expected_freq[counts.index.get_loc("Dream")], ".1f"),
    ]:
        pick(page.table_card.measure, caption)
        assert shown(page)["Dream"][:3] == [format(figure, style) for figure in figures]


def test_swapping_and_stepping_with_the_arrow_keys(visit, pick, click, qtbot, settle):
    page = visit(parity(), "y")
    pick(page.pickers.sides[0], "a")

    def after(*keys):
        for key in keys:
            qtbot.keyClick(page.focusWidget(), key)
        settle()
        return tuple(axis.name for axis in page.display.table.axes)

    page.setFocus()
    assert after(Key.Key_Down, Key.Key_Down) == ("c", "y")
    assert after(Key.Key_Left, Key.Key_Down, Key.Key_Down, Key.Key_Down) == ("c", "y", "d")
    click(page.pickers.swaps[0])
    click(page.pickers.swaps[1])
    assert after() == ("y", "d", "c")
    pick(page.pickers.sides[0], "c")
    assert after() == ("c", "d", "y")
    pick(page.pickers.sides[1], "None")
    assert after() == ("c", "y")


def test_a_numeric_target_is_averaged_in_bands_that_can_be_changed(visit, pick, click, qtbot, settle):
    page, frame = visit("concrete"), sample("concrete").table().to_frame()
    pick(page.pickers.sides[0], "cement")
    click(page.pickers.level_buttons[0])
    editor = page.levels

    def type_edges(text):
        editor.edges.selectAll()
        qtbot.keyClicks(editor.edges, text)
        qtbot.keyClick(editor.edges, Key.Key_Return)
        settle()

    type_edges("400 200")
    low = frame.loc[frame["cement"] <= 200, "strength (MPa)"]
    assert list(shown(page)) == ["≤ 200", "> 200 to 400", "> 400", "Total"]
    assert shown(page)["≤ 200"] == [str(len(low)), f"{len(low) / len(frame):.1%}", f"{low.mean():.2f}"]
    type_edges("soft")
    assert "“soft” is not a number" in editor.problem.text() and len(shown(page)) == 4
    edges = set()
    for way in editor.way.buttons.values():
        click(way)
        edges.add(editor.edges.text())
    assert len(edges) == 3
    click(editor.reset)
    assert len(shown(page)) == 6
    editor.hide()


def test_rare_and_missing_values_and_weights(visit, document, pick, click, settle):
    kinds = [*"abcdefghijklmnopqrst", None, "a"] * 4
    page = visit(pd.DataFrame({"kind": kinds, "w": 3.0, "y": ["p", "q"] * 44}), "y")
    pick(page.pickers.sides[0], "kind")
    assert list(shown(page))[-3:] == ["Other", "Missing", "Total"]
    assert "Other holds 9 values of kind." in page.statistics.caveat.text()
    click(page.pickers.level_buttons[0])
    page.levels.most.setValue(2)
    document.edit("Weigh", set_setting("weights", "w"))
    settle()
    assert [line[-1] for line in shown(page).values()] == ["24", "228", "12", "264"]


def test_a_cell_leads_to_its_rows(visit, window, document, pick, click):
    page = visit("golf")
    pick(page.pickers.sides[0], "outlook")
    sunny = list(shown(page)).index("sunny")
    click(page.table_card.grid, sunny, 2)
    rows = page.cell_rows.view.model()
    assert [rows.index(row, 0).data() for row in range(rows.rowCount())] == ["sunny"] * 5
    click(page.cell_rows.narrow)
    assert document.focus.name == "outlook is sunny" and shown(page)["Total"][-1] == "5"
    click(page.table_card.grid, 0, 0)
    click(page.cell_rows.in_data)
    assert window.workspace.page_name == "Data" and len(document.rows) == 3
    document.set_focus(None)
    click(window.sidebar.buttons["Tables"])
    assert shown(page)["Total"][-1] == "14"


def test_a_click_on_the_chart_chooses_the_cell(visit, click, qtbot, settle):
    page = visit("penguins")
    click(page.chart_card.kind.buttons["heat"])
    chart, cell = page.chart_card.chart, Cell(1, 2, 0)
    points = (QPoint(x, y) for x in range(0, chart.width(), 12) for y in range(0, chart.height(), 12))
    point = next(point for point in points if chart.cell_at(point) == cell)
    QApplication.sendEvent(chart, QHelpEvent(QEvent.Type.ToolTip, point, point))
    assert "% of row" in QToolTip.text()
    qtbot.mouseClick(chart, LEFT, pos=point)
    settle()
    assert page.cell_rows.title.text() == page.display.name_of(cell)
    assert page.cell_rows.view.model().rowCount() == page.display.table.counts[1, 2]


def test_copying_and_saving(visit, click, qtbot, settle, monkeypatch, tmp_path):
    page = visit(pd.DataFrame({"<b>": ["=1+1", "$x$"] * 5, "y": ["a & b", "O'Neil"] * 5}), "y")
    qtbot.keyClick(page.pickers.sides[0], Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    settle()
    pasted = list(csv.reader(io.StringIO(QApplication.clipboard().text()), delimiter="\t"))
    assert {line[0]: line[-1] for line in pasted} == {
        "<b> \\ y": "Total",
        "'=1+1": "5",
        "$x$": "5",
        "Total": "10",
    }
    monkeypatch.setattr(QFileDialog, "open", lambda dialog: dialog.done(QFileDialog.DialogCode.Accepted))
    for card, name, start in [
        (page.table_card, "table.xlsx", b"PK"),
        (page.table_card, "table.csv", b"\xef\xbb\xbf<b>"),
        (page.chart_card, "chart.png", b"\x89PNG"),
        (page.chart_card, "chart.pdf", b"%PDF"),
    ]:
        monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _, name=name: [str(tmp_path / name)])
        click(card.save)
        assert (tmp_path / name).read_bytes().startswith(start)


def test_the_finder_opens_a_planted_parity(visit, click):
    page = visit(parity(), "y")
    click(page.finder.sizes.buttons["3"])
    click(page.finder.order.buttons["synergy"])
    assert page.finder.status.text().startswith("20 tables, ranked by synergy")
    click(page.finder.tables, 0, 0)
    assert page.names == ("b", "d", "e")
    assert set(shown(page)["u"][:2]) == {"0.0%", "100.0%"}


def test_the_finder_streams_and_keeps_the_best_after_cancel(visit, click, qtbot, monkeypatch):
    page, rank_tables, released = visit(parity(), "y"), finder.rank_tables, threading.Event()

    def slowly(*arguments, on_best, **options):
        on_best(ranking := rank_tables(*arguments, **options))
        released.wait(30)
        return ranking

    monkeypatch.setattr(finder, "rank_tables", slowly)
    qtbot.mouseClick(page.finder.sizes.buttons["2"], LEFT)
    qtbot.waitUntil(lambda: page.finder.tables.count() == 15)
    assert page.finder.status.text() == "Ranking 15 tables…"
    qtbot.mouseClick(page.finder.cancel, LEFT)
    released.set()
    assert page.finder.status.text().startswith("Stopped") and page.finder.tables.count() == 15
    click(page.finder.again)
    assert page.finder.status.text().startswith("15 tables")


def test_it_follows_the_target_and_needs_none(visit, document, settle):
    page = visit(parity())
    assert page.names == ("a",) and "Choose a column" in page.finder.status.text()
    document.edit("Predict", set_target("c"))
    settle()
    assert page.names[1] == "c"


def test_a_table_of_means_is_tested_for_its_means(visit):
    frame = pd.DataFrame({"kind": list("aaabbb"), "y": [1.5, 2.5, 3.5, 5.5, 6.5, 7.5]})
    figures = visit(pd.concat([frame.assign(y=frame.y + n / 100) for n in range(5)]), "y").statistics.figures
    assert figures["Variance explained"].text() == "85.7%"
    assert not figures["Chi-square"].isVisible()


def test_missing_values_and_the_kind_of_weights_can_be_switched(visit, document, click, pick, settle):
    frame = pd.DataFrame({"a": [*"pq" * 30, None], "w": 10, "y": [*"ynyyn" * 12, "y"]})
    page = visit(frame, "y")
    strip = page.statistics
    assert (
        strip.figures["Chi-square"].text().endswith("(1 df)") and "60 valid rows of 61" in strip.extent.text()
    )
    pick(page.table_card.measure, "Expected")
    assert shown(page)["Missing"] == ["", "", ""] and not strip.weight_kind.isVisible()
    click(strip.include_missing)
    once = page.display.table.association.chi_square
    assert strip.figures["Chi-square"].text().endswith("(2 df)") and "on 61 rows" in strip.extent.text()
    document.edit("Weigh", set_setting("weights", "w"))
    settle()
    assert page.display.table.association.chi_square == pytest.approx(once)
    pick(strip.weight_kind, "Counts of rows")
    assert page.display.table.association.chi_square == pytest.approx(10 * once)
    assert document.state.settings.weight_kind == "counts" and "counts of rows" in strip.extent.text()


def test_a_request_for_columns_of_an_earlier_table_is_ignored(window, document, opened, settle):
    opened("golf")
    document.show_page("Tables", ("thallium scan",))
    settle()
    page = window.workspace.pages["Tables"]
    assert page.names and set(page.names) <= set(document.state.table.names)
