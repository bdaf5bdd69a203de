from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QComboBox, QDialog, QFileDialog, QLineEdit, QSlider

from desktop.document.edits import set_setting
from desktop.document.state import State
from desktop.pages.data.commands import ColumnCommands
from desktop.pages.evaluate.page import EvaluatePage
from desktop.widgets.listing import Listing
from dtengine.data.table import Table
from dtengine.settings import Settings
from tests.desktop.menus import pick
from tests.tables import mixed

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def page_of(qtbot, document, settle):
    def shown(frame):
        table, page = Table.from_frame(frame), EvaluatePage(document)
        qtbot.addWidget(page)
        page.resize(1150, 620)
        page.show()
        document.open("Opening", lambda _: State(table, "y", settings=Settings(method="cart")))
        settle()
        return page

    return shown


@pytest.fixture
def page(page_of):
    return page_of(mixed(240))


@pytest.fixture
def click(qtbot, settle):
    def click(*buttons):
        for each in buttons:
            assert each.isVisible() and each.isEnabled()
            qtbot.mouseClick(each, LEFT)
            qtbot.wait(1)
            settle()

    return click


def choose(choice, caption):
    choice.setCurrentIndex(choice.findText(caption))
    choice.activated.emit(choice.currentIndex())


def click_cell(qtbot, matrix, true, said):
    qtbot.mouseClick(matrix.viewport(), LEFT, pos=matrix.visualRect(matrix.cells.index(true, said)).center())


def test_it_opens_on_the_documents_validation_and_a_cell_opens_its_rows(qtbot, document, page):
    assert page.findings.validation is document.state.validation
    assert page.results.tiles[0].value.text() == f"{document.state.validation.accuracy:.1%}"
    with qtbot.waitSignal(document.page_requested) as asked:
        click_cell(qtbot, page.results.matrix, 0, 1)
    assert asked.args[0] == "Data"
    assert document.rows.to_frame().y.tolist() == ["c0"] * int(page.results.matrix.cells.counts[0, 1])


def test_every_curve_is_drawn_and_every_control_has_a_tooltip(page, click):
    titles = set()
    for kind in page.results.curves.kinds.buttons.values():
        click(kind)
        titles.add(page.results.curves.chart.figure.axes[0].get_title("left"))
    assert len(titles) == 4
    controls = [each for kind in (QAbstractButton, QComboBox, QSlider) for each in page.findChildren(kind)]
    assert all(each.toolTip() for each in controls if each.metaObject().className() != "QTableCornerButton")


def test_a_threshold_moves_the_matrix_and_can_be_adopted_and_undone(qtbot, document, settle, page, click):
    curves, before = page.results.curves, page.results.matrix.cells.counts
    for _ in range(4):
        qtbot.keyClick(curves.slider, Qt.Key.Key_PageDown)
    settle()
    assert page.results.matrix.cells.counts[:, curves.code].sum() > before[:, curves.code].sum()
    tree, sought = document.tree, curves.code
    click(curves.adopt)
    assert document.tree.nodes is tree.nodes
    leaves = np.flatnonzero(tree.shape.is_leaf)
    is_above = tree.nodes.stats[leaves, sought] / tree.counts[leaves] > 0.1
    assert [document.tree.actions[leaf] == "Decline" for leaf in leaves] == is_above.tolist()
    document.undo()
    settle()
    assert document.tree is tree


def test_other_folds_and_a_test_file(qtbot, document, settle, page, tmp_path, monkeypatch):
    pick(page.tests, "Folds", "5 folds")
    settle()
    assert page.results.scheme.text() == "Unseen rows: 5-fold cross-validation"
    path, refusals = tmp_path / "new.csv", []
    document.refused.connect(refusals.append)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    mixed(70, seed=1).drop(columns="y").to_csv(path, index=False)
    pick(page.tests, "A test file…")
    settle()
    assert "no “y”" in refusals[-1]
    assert document.state.spec.test is None
    mixed(70, seed=1).to_csv(path, index=False)
    pick(page.tests, "A test file…")
    settle()
    assert page.results.scheme.text() == "Unseen rows: 70 rows of new.csv"
    assert page.results.matrix.cells.counts.sum() == 70
    click_cell(qtbot, page.results.matrix, 1, 1)
    settle()
    lines = page.findChild(QDialog).findChild(Listing).lines
    assert [line[-1] for line in lines] == ["c1"] * int(page.results.matrix.cells.counts[1, 1])


def test_an_edited_tree_shows_training_figures_and_says_so(document, settle, page):
    tree = replace(
        document.tree, nodes=replace(document.tree.nodes, locked=np.ones(len(document.tree), bool))
    )
    document.edit("Lock", lambda state, _: replace(state, model=replace(state.model, tree=tree)))
    settle()
    pick(page.tests, "Folds", "10 folds")
    settle()
    assert page.results.scheme.text().startswith("Training rows")
    assert "by hand" in page.notes.label.text()


@pytest.mark.parametrize("target", ["y", "day"])
def test_numbers_and_dates_get_residuals(page_of, click, target):
    frame = mixed(120, classes=0)
    page = page_of(frame if target == "y" else frame.drop(columns="y").rename(columns={"day": "y"}))
    click(page.tabs.buttons["Results"])
    names = [tile.name.text() for tile in page.results.tiles if tile.isVisible()]
    assert names == ["TYPICAL MISS (RMSE)", "AVERAGE MISS (MAE)", "VARIANCE EXPLAINED (R²)"]
    assert len(page.results.residuals.figure.axes) == 3


def test_studies_run_on_request_and_are_forgotten_when_the_tree_changes(qtbot, document, settle, page, click):
    document.edit("Keep aside", set_setting("test_share", 0.3))
    settle()
    studies = (page.importance, page.learning, page.stability, page.baselines)
    for study in studies:
        click(page.tabs.buttons[study.title], study.start)
        assert study.answer.isVisible()
        qtbot.waitUntil(lambda chart=study.chart: bool(chart.figure and chart.figure.axes), timeout=30_000)
    assert [line[0] for line in page.baselines.listing.lines] == [
        "Tree",
        "Neural network",
        "Boosted ensemble",
    ]
    document.edit("Depth", set_setting("max_depth", 1))
    settle()
    assert all(study.currentWidget() is study.invitation for study in studies)


def test_cancelled_work_can_be_started_again(qtbot, document, settle, page, click):
    click(page.tabs.buttons["Stability"])
    qtbot.mouseClick(page.stability.start, LEFT)
    document.jobs.cancel()
    assert page.stability.start.isEnabled()
    pick(page.tests, "Folds", "5 folds")
    qtbot.waitUntil(lambda: document.is_validating)
    document.jobs.cancel()
    click(page.retry)
    assert page.findings.validation.scheme.startswith("5-fold")


def test_trees_are_kept_renamed_compared_switched_to_and_deleted(qtbot, document, settle, page, click):
    kept, first, accuracy = page.kept, str(document.tree), page.results.tiles[0].value.text()
    click(page.tabs.buttons["Compare"])
    assert kept.comparison.another.isVisible() and not kept.comparison.start.isVisible()
    click(kept.keep, kept.rename)
    editor = kept.names.findChild(QLineEdit)
    qtbot.keyClicks(editor, "<b>big")
    qtbot.keyClick(editor, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: document.state.trees[0].name == "<b>big")
    document.edit("Depth", set_setting("max_depth", 0))
    settle()
    qtbot.keyClicks(kept.name, "<b>big")
    click(kept.keep, kept.comparison.start)
    present, big, small = kept.comparison.listing.lines
    assert (big[0], big[2], small[0], small[-1]) == ("<b>big", accuracy, "<b>big (2)", "the same")
    assert present[2] == "50.0%"
    kept.names.setCurrentRow(0)
    click(kept.switch)
    assert str(document.tree) == first
    click(kept.delete)
    assert document.state.names == ["<b>big", "Tree 1"]
    document.undo()
    document.undo()
    settle()
    assert (len(document.tree), kept.names.count()) == (1, 2)


def test_a_change_that_is_undone_on_another_page_leaves_the_results_usable(document, settle, page):
    page.hide()
    document.edit("Depth", set_setting("max_depth", 1))
    settle()
    document.undo()
    page.show()
    settle()
    assert page.results.isVisible()
    assert page.results.isEnabled()


def test_too_few_rows_are_explained(page_of):
    page = page_of(pd.DataFrame({"x": ["a", "b", "a"], "y": ["p", "q", "p"]}))
    assert page.absence.isVisible()
    assert "too few rows" in page.absence.advice.text()


@pytest.mark.parametrize("method", ["width", "gain"])
def test_charts_call_rows_unseen_only_if_the_bands_have_not_seen_them(qtbot, document, page, click, method):
    ColumnCommands(document, "smooth").cut(method, 3, "")
    click(page.tabs.buttons["Results"])
    for study in (page.importance, page.learning):
        click(page.tabs.buttons[study.title], study.start)
        qtbot.waitUntil(lambda chart=study.chart: bool(chart.figure), timeout=30_000)
        words = " ".join(each.get_text() for each in study.chart.figure.findobj(Text)).lower()
        assert ("unseen rows" in words) == (method == "width")
