import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication

from desktop.document.edits import set_setting
from desktop.document.testing_edits import set_test_file
from tests.tables import golf, mixed

LEFT, CONTROL = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def visit(window, document, opened, settle, tmp_path):
    def visit(frame, method="c45"):
        if not isinstance(frame, str):
            frame.to_csv(tmp_path / "rows.csv", index=False)
        opened(frame if isinstance(frame, str) else tmp_path / "rows.csv")
        document.edit("Method", set_setting("method", method))
        settle()
        document.show_page("Segments")
        settle()
        page = window.workspace.pages["Segments"]
        page.tabs.buttons["tree"].click()
        settle()
        return page.rules

    return visit


def cells(page, title):
    column = page.model.column_of(title)
    return [page.model.index(row, column).data() for row in range(page.model.rowCount())]


def click_row(qtbot, page, row):
    qtbot.mouseClick(page.view.viewport(), LEFT, pos=page.view.visualRect(page.model.index(row, 1)).center())


def click_heading(qtbot, page, title):
    header = page.view.horizontalHeader()
    qtbot.mouseClick(
        header.viewport(),
        LEFT,
        pos=QPoint(header.sectionViewportPosition(page.model.column_of(title)) + 20, 10),
    )


def type_into(qtbot, box, text):
    box.selectAll()
    qtbot.keyClicks(box, text)
    qtbot.keyClick(box, Qt.Key.Key_Return)


def test_rules_sort_both_ways_and_keep_the_selection(qtbot, visit):
    page = visit(golf())
    click_row(qtbot, page, cells(page, "If").index("outlook is overcast"))
    click_heading(qtbot, page, "Support")
    assert cells(page, "Support") == ["28.6%", "21.4%", "21.4%", "14.3%", "14.3%"]
    click_heading(qtbot, page, "Support")
    assert cells(page, "If")[-1] == "outlook is overcast"
    assert "IF outlook is overcast THEN play = yes" in page.detail.toPlainText()


def test_filters_narrow_the_rules_and_can_be_cleared(qtbot, visit):
    page = visit(mixed(400))
    rules = page.rules
    type_into(qtbot, page.filters.support, "2")
    type_into(qtbot, page.filters.confidence, "85")
    qtbot.keyClick(page.filters.outcome, Qt.Key.Key_Down)
    expected = [
        i for i, r in enumerate(rules) if r.support >= 0.02 and r.confidence >= 0.85 and r.prediction == "c0"
    ]
    assert page.model.shown.tolist() == expected != []
    assert page.count.text() == f"{len(expected)} of {len(rules)} shown"
    type_into(qtbot, page.filters.support, "99")
    assert page.stand_in.isVisible()
    qtbot.mouseClick(page.clear, LEFT)
    assert page.view.isVisible()
    assert page.model.rowCount() == len(rules)


def test_enter_goes_to_the_node(qtbot, visit, window, document, settle):
    page = visit(golf())
    click_row(qtbot, page, 3)
    wanted = cells(page, "If")[3]
    qtbot.keyClick(page.view, Qt.Key.Key_Return)
    settle()
    assert window.workspace.page_name == "Tree"
    assert document.tree.rule(document.selected_node) == wanted


def test_copying_keeps_awkward_text_as_text(qtbot, visit, settle):
    page = visit(pd.DataFrame({"<b>x": ["=1+1", "a\tb"] * 9, "y": ["a & b", "O'Neil"] * 9}))
    qtbot.mouseClick(page.copy, LEFT)
    settle()
    assert QGuiApplication.clipboard().text() == str(page.rules)
    click_row(qtbot, page, cells(page, "If").index("<b>x is =1+1"))
    qtbot.keyClick(page.view, Qt.Key.Key_C, CONTROL)
    settle()
    assert QGuiApplication.clipboard().text().startswith("Node 1: IF <b>x is =1+1 THEN y = a & b (9 rows")
    assert "&lt;b&gt;" in page.model.index(0, 1).data(Qt.ItemDataRole.ToolTipRole)


def test_the_pruned_list_is_checked_and_follows_the_tree(qtbot, visit, document, settle):
    page = visit("heart", "id3")
    qtbot.mouseClick(page.kind.buttons["pruned"], LEFT)
    settle()
    first = page.rules
    assert 1 < page.model.rowCount() < document.tree.n_leaves
    assert cells(page, "If")[-1] == "otherwise"
    assert all(cost.startswith("$") for cost in cells(page, "Cost"))
    assert "on unseen rows (5-fold" in page.accuracy.text()
    click_row(qtbot, page, 0)
    assert page.jump.isEnabled()
    for _ in range(len(first)):
        qtbot.keyClick(page.view, Qt.Key.Key_Down)
    assert not page.jump.isEnabled()
    document.edit("Depth", set_setting("max_depth", 1))
    settle()
    assert page.rules is not first
    assert page.rules.sizes.max() == 1


def test_cancelled_pruning_can_be_started_again(qtbot, visit, document, settle):
    page = visit(mixed(200))
    qtbot.mouseClick(page.kind.buttons["pruned"], LEFT)
    document.jobs.cancel()
    settle()
    assert page.again.isVisible()
    qtbot.mouseClick(page.again, LEFT)
    settle()
    assert page.view.isVisible()


def test_a_numeric_target_shows_mean_and_spread(qtbot, visit, settle):
    page = visit(mixed(200, classes=0))
    for kind in ("tree", "pruned"):
        qtbot.mouseClick(page.kind.buttons[kind], LEFT)
        settle()
        assert [field.title for field in page.model.fields] == [
            "#",
            "If",
            "Then",
            "Rows",
            "Support",
            "Spread",
        ]
        assert np.array(cells(page, "Then"), float) == pytest.approx(page.rules.decisions, rel=1e-3)
        assert page.accuracy.text().startswith("RMSE")
    assert not page.filters.confidence.isVisible()


def test_the_pruned_list_is_scored_on_a_test_file_that_comes_later(window, visit, document, settle, tmp_path):
    page = visit(mixed(200))
    window.workspace.pages["Segments"].tabs.buttons["pruned"].click()
    settle()
    assert "fold" in page.pruning.validation.scheme
    mixed(90, seed=1).to_csv(tmp_path / "later.csv", index=False)
    document.edit("Test", set_test_file(tmp_path / "later.csv"))
    settle()
    assert "rows of later" in page.pruning.validation.scheme
