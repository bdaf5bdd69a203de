from xml.etree import ElementTree

import pytest
from PySide6.QtCore import Qt

from desktop.canvas.pictures import Picture
from desktop.document.state import State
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
    assert document.tree.target.name == "debt" and not window.header.aim.isVisible()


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
