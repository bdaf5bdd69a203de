from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from desktop.document.state import Focus, State
from desktop.pages.attributes.listing import COLUMN
from dtengine.costs.prices import Costs, Price
from dtengine.data.table import Table
from dtengine.learners.ranking import rank_attributes
from dtengine.settings import Settings

LEFT, Key = Qt.MouseButton.LeftButton, Qt.Key


def tennis():
    columns = {"Outlook": "SSORRROSSRSOOR", "Humidity": "HHHHNNNHNNNHNH", "Wind": "WSWWWSSWWWSSWS"}
    return pd.DataFrame(
        {name: list(values) for name, values in columns.items()} | {"Play": [*"NNYYYNYNYYYYYN"]}
    )


@pytest.fixture
def visit(window, document, settle, qtbot):
    def open_and_visit(frame, target, **rest):
        table = Table.from_frame(frame)
        document.open("Opening", lambda _: State(table, target, **rest))
        settle()
        qtbot.mouseClick(window.sidebar.buttons["Attributes"], LEFT)
        settle()
        return window.workspace.pages["Attributes"]

    return open_and_visit


@pytest.fixture
def type_cost(qtbot, settle):
    def enter(page, name, text):
        listing = page.bars.listing
        cell = page.bars.visualRect(listing.index(listing.names.index(name), COLUMN["cost"]))
        qtbot.mouseClick(page.bars.viewport(), LEFT, pos=cell.center())
        qtbot.keyClicks(QApplication.focusWidget(), text)
        qtbot.keyClick(QApplication.focusWidget(), Key.Key_Return)
        QApplication.processEvents()
        settle()

    return enter


def listed(page, key):
    listing = page.bars.listing
    return [listing.index(row, COLUMN[key]).data() for row in range(listing.rowCount())]


def sums(page):
    return [figure.text() for _, figure in page.detail.steps if figure.isVisible()]


def test_gains_and_their_arithmetic(visit, qtbot, settle):
    page = visit(tennis(), "Play")
    assert listed(page, "attribute") == ["Outlook", "Humidity", "Wind"]
    assert listed(page, "gain") == ["0.247", "0.152", "0.048"]
    assert sums(page) == ["0.940", "0.694", "0.247 bits"]
    qtbot.keyClick(page.bars, Key.Key_Down)
    settle()
    lines = page.detail.grid.lines
    assert [lines.index(0, column).data() for column in range(6)] == [
        "4",
        "3",
        "7",
        "50.0%",
        "0.985",
        "0.493",
    ]
    assert sums(page)[-1] == "0.152 bits"


def test_sorting_and_searching_keep_the_selection(visit, qtbot):
    page = visit(tennis(), "Play")
    header = page.bars.horizontalHeader()
    qtbot.mouseClick(header.viewport(), LEFT, pos=QPoint(30, 10))
    assert listed(page, "attribute") == ["Humidity", "Outlook", "Wind"] and page.bars.name == "Outlook"
    qtbot.keyClicks(page.search, "U")
    assert listed(page, "attribute") == ["Humidity", "Outlook"] and page.bars.name == "Outlook"
    qtbot.keyClicks(page.search, "(")
    assert not listed(page, "attribute")


def test_the_weight_moves_the_ranking_and_the_tree(visit, document, type_cost, qtbot, settle):
    page = visit(tennis(), "Play", settings=Settings(method="id3"))
    assert listed(page, "cost") == ["free"] * 3 and not page.weighing.slider.isVisible()
    for name, cost in {"Outlook": "100", "Humidity": "1", "Wind": "1"}.items():
        type_cost(page, name, cost)
    assert document.tree.split_at(0).attribute.name == "Humidity"
    steps = document.history.count()
    for key, best in [(Key.Key_Left, "Humidity"), (Key.Key_Home, "Outlook"), (Key.Key_End, "Humidity")]:
        qtbot.keyClick(page.weighing.slider, key)
        settle()
        assert listed(page, "attribute")[0] == document.tree.split_at(0).attribute.name == best
        assert page.weighing.outcome.text().endswith(f"starts with {best}.")
    assert document.history.count() == steps + 1
    document.undo()
    settle()
    assert page.weighing.weight.value() == 1
    expected = rank_attributes(tennis(), "Play", costs=document.state.costs)["cost_weighted_gain"].max()
    assert listed(page, "cost_weighted_gain")[0] == f"{expected:.3f}"


def test_the_weight_takes_over_from_a_budget(visit, document, qtbot, settle):
    page = visit(tennis(), "Play", costs=Costs({"Outlook": Price(9)}), settings=Settings(cost_budget=5))
    assert "budget" in page.weighing.outcome.text()
    qtbot.keyClick(page.weighing.slider, Key.Key_Home)
    settle()
    assert document.state.settings == Settings(cost_weight=0)


def test_costs_as_people_type_them(visit, window, document, type_cost):
    price = Price(9, "sky", 4)
    page = visit(tennis(), "Play", costs=Costs({"outlook": price}, "$"))
    for text, expected in [
        ("$1,250.50", replace(price, cost=1250.5)),
        ("2,5", Price(2.5, "sky", 2.5)),
        ("free", Price(0, "sky", 0)),
    ]:
        type_cost(page, "Outlook", text)
        assert document.state.costs["Outlook"] == expected
    for text in ("-3", "dear"):
        type_cost(page, "Wind", text)
        assert f"The cost of “Wind” is “{text}”" in window.problem.label.text()
    assert not document.state.costs


def test_a_numeric_target(visit):
    page = visit(pd.DataFrame({"x": [*"aabb"] * 3, "y": [1.5, 3.5, 5.5, 7.5] * 3}), "y")
    assert listed(page, "gain") == ["80.0%"] and page.bars.isColumnHidden(COLUMN["gini_decrease"])
    assert sums(page) == ["5", "1", "4", "80.0%"]


def test_many_classes_fold_but_keep_their_entropy(visit):
    frame = pd.DataFrame({"x": np.arange(160) % 2, "y": [f"c{i % 16}" for i in range(160)]})
    page = visit(frame, "y")
    assert page.detail.grid.lines.columns[7].heading == "9 more"
    assert sums(page) == ["4.000", "3.000", "1.000 bits"]


def test_many_branches_are_all_listed_and_the_largest_charted(visit):
    sizes = np.arange(2, 12)
    page = visit(pd.DataFrame({"x": np.repeat([*"abcdefghij"], sizes), "y": [*"pqqpq"] * 13}), "y")
    lines = page.detail.grid.lines
    assert [lines.headerData(row, Qt.Orientation.Vertical) for row in range(10)] == [*"jihgfedcba"]
    assert [int(lines.index(row, 2).data()) for row in range(10)] == sizes[::-1].tolist()
    charted = page.detail.chart.figure.axes[0].collections[0].display.table
    assert charted.axes[0].labels[-1] == "4 more"
    assert charted.counts.sum(axis=1).tolist() == [11, 10, 9, 8, 7, 6, 14]


def test_it_follows_the_focus_and_leads_to_the_tables(visit, window, document, qtbot, settle):
    page = visit(tennis(), "Play")
    document.set_focus(Focus("sunny", document.state.table.take((tennis()["Outlook"] == "S").to_numpy())))
    settle()
    assert (
        listed(page, "gain") == ["0.971", "0.020", "0.000"] and listed(page, "best_split")[-1] == "No split"
    )
    qtbot.keyClick(page.bars, Key.Key_Up)
    qtbot.mouseClick(page.detail.in_tables, LEFT)
    settle()
    assert window.workspace.pages["Tables"].names == ("Wind", "Play")


def test_without_a_target_it_says_what_to_do(visit):
    page = visit(tennis(), None)
    assert page.notice.isVisible() and "Predict" in page.notice.advice.text()


def test_the_event_has_the_warm_colour(visit):
    rng = np.random.default_rng(0)
    x = rng.integers(4, size=600)
    frame = pd.DataFrame({"x": x, "y": np.where(rng.random(600) < 0.05 * x, "yes", "no")})
    page = visit(frame, "y", settings=Settings(aim="rates", method="cart"))
    assert page.detail.chart._display.classes == {"yes": 0, "no": 1}
