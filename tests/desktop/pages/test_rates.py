from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from desktop.canvas.pictures import Picture
from desktop.dialogs.samples import SamplesDialog
from desktop.document.state import State
from desktop.document.testing_edits import set_test_file, set_testing
from dtengine.costs.prices import as_costs
from dtengine.data.table import Table
from dtengine.settings import Settings
from tests.tables import loans

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def page_of(window, document, settle):
    def shown(**shape):
        settings = Settings(method="cart", aim="rates", event="bad", min_leaf=30, leaves=10, folds=3)
        table = Table.from_frame(loans(1200, **shape))
        document.open("Opening", lambda _: State(table, "status", settings=settings))
        settle()
        document.show_page("Tree")
        settle()
        return window.workspace.pages["Tree"]

    return shown


@pytest.fixture
def choose(qtbot, settle):
    def choose(choice, caption):
        qtbot.mouseClick(choice, LEFT)
        view = choice.view()
        view.setCurrentIndex(choice.model().index(choice.findText(caption), 0))
        qtbot.keyClick(view, Qt.Key.Key_Return)
        settle()

    return choose


def words(page):
    svg = Picture(page.viewer.scene, page.canvas.scale).svg()
    return {each.text for each in ElementTree.fromstring(svg).findall(".//{*}text")}


@pytest.mark.parametrize("late", [False, True])
def test_cards_and_the_inspector_give_the_rate(page_of, document, qtbot, late):
    page, tree = page_of(late=late), document.tree
    node = int(page.viewer.scene.diagram.real[page.viewer.scene.nodes[-1]])
    rate, overall = tree.nodes.stats[[node, 0], 0] / tree.counts[[node, 0]]
    assert {f"{rate:.1%}", f"{rate / overall:.1f}×", str(node), "Rate of bad"} <= words(page)
    assert page.viewer.camera.zoom > 0.7 and not page.viewer.scene.collapsed.any()
    qtbot.mouseClick(page.canvas, LEFT, pos=page.canvas.point_of(node).toPoint())
    summary = page.inspector.summary
    assert summary.lead.text() == f"{rate:.1%}" and summary.interval.text().startswith("bad (")
    assert len(summary.distribution.lines) == 3 * late


def test_the_header_changes_the_event_and_the_aim(page_of, window, document, choose):
    page, aim = page_of(), window.header.aim
    assert aim.currentText() == "Rate of bad"
    choose(aim, "Rate of good")
    assert "Rate of good" in words(page)
    choose(aim, "Classes")
    assert document.tree.target.key == "classification" and aim.currentText() == "Classes"


def test_a_constraint_turns_with_the_event_and_goes_with_the_target(
    page_of, window, document, choose, qtbot, settle
):
    page = page_of()
    qtbot.mouseClick(window.header.buttons["Settings"], LEFT)
    panel = window.workspace.settings
    row = panel.rows["monotone"]
    choose(row.control, "income")
    qtbot.mouseClick(row.direction.buttons["-1"], LEFT)
    settle()
    assert document.state.model.settings.monotone == (("income", -1),)
    corner = panel.mapTo(window, panel.rect().topRight())
    assert corner.x() < page.inspector.mapTo(window, page.inspector.rect().topLeft()).x()
    choose(window.header.aim, "Rate of good")
    assert document.state.settings.monotone == (("income", 1),)
    choose(window.header.target, "debt")
    settings = document.state.settings
    assert (settings.aim, settings.event, settings.monotone) == (None, None, ())
    assert document.tree.target.name == "debt" and window.header.aim.currentText() == "Means"


def test_evaluate_shows_calibration_until_a_threshold_is_set(page_of, window, document, qtbot, settle):
    page_of()
    document.show_page("Evaluate")
    settle()
    results = window.workspace.pages["Evaluate"].results
    assert results.tiles[0].name.text() == "AUC" and "ranks better than chance" in results.verdict.text()
    assert results.calibration.isVisible() and not results.matrix.isVisible()
    qtbot.keyClick(results.curves.slider, Qt.Key.Key_PageDown)
    settle()
    assert results.matrix.isVisible() and not results.calibration.isVisible()


def test_studies_speak_of_ranking_and_segments_follow_each_test(
    window, document, qtbot, settle, choose, tmp_path
):
    def click(*buttons):
        for each in buttons:
            qtbot.mouseClick(each, LEFT)
            settle()

    def visit(name):
        click(window.sidebar.buttons[name])
        return window.workspace.pages[name]

    def rows(count, seed):
        return loans(count, seed, 1.5).assign(branch=np.arange(count) % 30, month=np.arange(count) // 50)

    settings = Settings(method="cart", aim="rates", event="bad", min_leaf=30, leaves=4, folds=2, cv=2)
    table, costs = Table.from_frame(rows(400, 0)), as_costs({"debt": 5, "income": 1})
    document.open("Opening", lambda _: State(table, "status", settings=settings, costs=costs))
    settle()
    assert document.state.validation.score_text in visit("Costs").trade_off.detail.text()

    page = visit("Evaluate")
    click(page.tabs.buttons["Compare"], page.kept.keep)
    for study in (page.kept.comparison, page.learning, page.baselines):
        click(page.tabs.buttons[study.title], study.start)
        said = " ".join(each.text() for each in study.answer.findChildren(QLabel))
        assert study.answer.isVisible() and "accura" not in said and "majority" not in said
        figure = f"{document.state.validation.score:.3f}"
        assert figure in " ".join([said, *map(" ".join, study.listing.lines)])

    window.menus.actions["Best of several samples"].trigger()
    settle()
    dialog = window.findChild(SamplesDialog)
    assert ["AUC 0." in card.accessibleName() for card in dialog.cards.buttons()] == [True] * 5
    dialog.reject()

    rows(200, 1).to_csv(tmp_path / "later.csv", index=False)
    page = visit("Segments")
    for words, change in {
        "200 rows of later.csv": set_test_file(tmp_path / "later.csv"),
        "rows by “month”": set_testing({"latest": True, "time": "month"}),
        "grouped by “branch”": set_testing({"latest": False, "group": "branch"}),
    }.items():
        document.edit("Change the test", change)
        settle()
        assert words in page.basis.text() and "of the “bad” cases" in page.sentence.text()

    click(page.tabs.buttons["tree"])
    rules, tab = page.rules.rules, page.rules
    assert tab.filters.outcome.isVisible() and not tab.filters.confidence.isVisible()
    choose(tab.filters.outcome, rules.summary.legend[0])
    is_above = rules.figures["rate"].values > (table.to_frame().status == "bad").mean()
    assert tab.model.shown.tolist() == np.flatnonzero(is_above).tolist() and 0 < is_above.sum() < len(rules)
