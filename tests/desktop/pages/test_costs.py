import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog

from desktop.document.edits import set_target
from desktop.pages.costs.editors import COST, DISCOUNTED, GROUP, RANK
from desktop.pages.costs.page import CostsPage
from dtengine.costs.prices import Price
from dtengine.learners.fit import build

LEFT, CTRL = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def visit(qtbot, document, opened, settle):
    pages = []  # qtbot holds its widgets only weakly

    def open_page(sample):
        opened(sample)
        page = CostsPage(document)
        qtbot.addWidget(page)
        pages.append(page)
        page.resize(1140, 610)
        with qtbot.waitActive(page):
            page.show()
            page.activateWindow()
        settle()
        return page

    return open_page


@pytest.fixture
def refusals(document):
    heard = []
    document.refused.connect(heard.append)
    return heard


@pytest.fixture
def click_cell(qtbot):
    def click(view, row, column):
        view.setFocus()
        qtbot.mouseClick(view.viewport(), LEFT, pos=view.visualRect(view.model().index(row, column)).center())

    return click


@pytest.fixture
def enter(qtbot, settle):
    def type_and_settle(box, text):
        qtbot.keyClick(box, Qt.Key.Key_A, CTRL)
        qtbot.keyClick(box, Qt.Key.Key_Backspace)
        qtbot.keyClicks(box, text)
        qtbot.keyClick(box, Qt.Key.Key_Return)
        qtbot.wait(1)
        settle()

    return type_and_settle


@pytest.fixture
def enter_cell(qtbot, click_cell, enter):
    def type_in_cell(view, row, column, text):
        click_cell(view, row, column)
        qtbot.keyClick(view, Qt.Key.Key_F2)
        enter(view.indexWidget(view.currentIndex()), text)

    return type_in_cell


def shown(page, column):
    return [page.prices.grid.index(row, column).data() for row in range(page.prices.grid.rowCount())]


def test_typed_prices_change_the_ranking_and_can_be_undone(visit, document, enter_cell, enter, refusals):
    page = visit("golf")
    assert shown(page, COST) == ["free"] * 4
    assert page.trade_off.empty.isVisible()
    assert shown(page, RANK)[0] == "1"
    for column, text in ((COST, "$7,50"), (DISCOUNTED, "2"), (GROUP, "<b>"), (DISCOUNTED, "2"), (COST, "-1")):
        enter_cell(page.prices.view, 0, column, text)
    assert list(document.state.costs.prices.values()) == [Price(7.5, "<b>", 2)]
    assert ["group first" in refusals[0], "0 or more" in refusals[1]] == [True, True]
    assert shown(page, RANK)[0] == "4"
    assert page.trade_off.chart.isVisible()
    enter(page.prices.unit, "min")
    assert "7.50 min" in page.prices.total.text()
    for _ in range(4):
        document.undo()
    assert shown(page, COST) == ["free"] * 4


def test_paste_copy_and_delete(visit, qtbot, settle, click_cell, refusals):
    page, clipboard = visit("golf"), QGuiApplication.clipboard()
    click_cell(page.prices.view, 1, COST)
    for text in ("3\n4\n", "OUTLOOK \t1.5\n", "outlok\t9\n", "1\n2\n3\n4\n", ""):
        clipboard.setText(text)
        qtbot.keyClick(page.prices.view, Qt.Key.Key_V, CTRL)
        settle()
    assert shown(page, COST) == ["1.50", "3.00", "4.00", "free"]
    assert len(refusals) == 3
    assert "Did you mean" in refusals[0]
    qtbot.keyClick(page.prices.view, Qt.Key.Key_Delete)
    settle()
    qtbot.mouseClick(page.prices.buttons["copy"], LEFT)
    assert [line.split("\t")[1] for line in clipboard.text().splitlines()] == ["cost", "1.5", "0", "4", "0"]


def test_exported_prices_come_back(visit, qtbot, document, settle, monkeypatch, tmp_path):
    page = visit("heart")
    costs = document.state.costs
    for name in ("selectedFiles", "getOpenFileName"):
        monkeypatch.setattr(QFileDialog, name, lambda *_: (str(tmp_path / "prices.csv"), ""))
    monkeypatch.setattr(QFileDialog, "open", lambda dialog: dialog.done(QFileDialog.DialogCode.Accepted))
    for name, is_priced in (("export", True), ("clear", False), ("import", True)):
        qtbot.mouseClick(page.prices.buttons[name], LEFT)
        settle()
        assert bool(document.state.costs) == is_priced
    assert document.state.costs == costs


def test_the_weight_moves_ranking_and_tree_but_not_the_frontier(visit, qtbot, document, settle):
    page = visit("heart")
    frontier, ranking, cost = page.trade_off.frontier, shown(page, RANK), document.tree.mean_cost
    qtbot.keyClick(page.rule.rule, Qt.Key.Key_End)
    qtbot.keyClick(page.rule.weight, Qt.Key.Key_Home)
    settle()
    assert (document.state.settings.cost_rule, document.state.settings.cost_weight) == ("idx", 0)
    assert shown(page, RANK) != ranking
    assert document.tree.mean_cost > cost
    assert page.trade_off.frontier is frontier


def test_a_click_loads_the_tree_that_its_budget_gives(visit, qtbot, document, settle, enter):
    page = visit("heart")
    trade_off = page.trade_off
    qtbot.waitUntil(lambda: trade_off.chart.figure is not None)
    point = trade_off.frontier[1]
    x, y = trade_off.chart.figure.axes[0].transData.transform((point.cost, point.accuracy))
    qtbot.mouseClick(trade_off.chart, LEFT, pos=QPoint(int(x) + 3, trade_off.chart.height() - int(y) + 3))
    settle()
    state = document.state
    assert document.tree is point.tree
    assert str(build(state.table, state.target, state.settings, state.costs).tree) == str(point.tree)
    assert state.validation.unseen
    assert f"{state.costs.text(point.cost)} per case" in page.rule.outcome.text()
    assert trade_off.trade.text() == trade_off.frontier.trade(point)
    qtbot.mouseClick(trade_off.cheaper, LEFT)
    settle()
    assert document.tree.n_leaves == 1
    enter(trade_off.budget, "")
    enter(trade_off.cap, "3")
    assert document.state.settings.cost_budget is None
    assert max(point.highest_cost for point in trade_off.frontier.beaten) <= 3


def test_error_costs_belong_to_their_target(visit, qtbot, document, settle, enter, enter_cell):
    mistakes, target = visit("golf").mistakes, document.state.target
    enter(mistakes.each, "10")
    qtbot.mouseClick(mistakes.by_class, LEFT)
    qtbot.wait(1)
    enter_cell(mistakes.view, 0, 1, "90")
    assert document.tree.target.error_costs.tolist() == [[0, 90], [10, 0]]
    document.edit("Target", set_target(document.state.table.names[0]))
    settle()
    assert document.state.model.tree.target.error_costs is None
    assert (mistakes.each.text(), mistakes.view.isVisible()) == ("", False)
    document.edit("Target", set_target(target))
    settle()
    assert mistakes.view.isVisible()
    assert mistakes.grid.index(0, 1).data() == "90.00"


def test_mistakes_are_priced_by_class_at_once_and_every_page_has_one_total(
    visit, qtbot, window, document, settle
):
    page = visit("heart")
    qtbot.mouseClick(page.mistakes.by_class, LEFT)
    assert page.mistakes.view.isVisible()
    page.mistakes.grid.setData(page.mistakes.grid.index(0, 1), "3000")
    settle()
    assert document.tree.target.error_costs.tolist() == [[0, 3000], [1, 0]]
    document.show_page("Evaluate")
    settle()
    total = window.workspace.pages["Evaluate"].results.tiles[-1].value.text()
    assert all(f"{total} per case" in each.text() for each in (page.rule.outcome, window.status.summary))
