import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLineEdit, QWidget

from desktop.document.edits import set_setting
from desktop.document.state import State
from desktop.pages.tree.page import TreePage
from dtengine.costs.prices import as_costs
from dtengine.data.table import Table
from dtengine.learners.learner import Model
from dtengine.settings import Settings
from dtengine.tree.nodes import Cut
from tests.engine.graph.trees import random_tree, titanic

LEFT = Qt.MouseButton.LeftButton


def customers():
    random = np.random.default_rng(0)
    plan, age = random.choice(["basic", "plus"], 400), random.integers(18, 80, 400)
    leaves = ((plan == "basic") & (age < 40)) ^ (random.random(400) < 0.05)
    left = pd.Series(np.where(leaves, "yes", "no")).mask(np.arange(400) < 10)
    return pd.DataFrame({"plan": plan, "age": age, "spend": age * 2.5 + (plan == "plus") * 90, "left": left})


@pytest.fixture
def page_of(qtbot, document, settle):
    pages = []  # or a page would be freed while its jobs still run

    def shown(tree=None, target="left", **fields):
        table, model = Table.from_frame(customers()), tree and Model(tree, Settings())
        page = TreePage(document)
        qtbot.addWidget(page, before_close_func=lambda _: document.jobs.close())
        pages.append(page)
        page.resize(1300, 700)
        page.show()
        document.open("Opening", lambda _: State(table, target, model=model, validated=bool(tree), **fields))
        settle()
        return page

    return shown


def facts(page):
    listed = page.inspector.summary.figures.facts + page.inspector.routes.routes.facts
    return {fact.name: fact.value for fact in listed}


def choose(menu, caption):
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text() == caption).trigger()


def test_clicking_a_node_fills_the_inspector(qtbot, document, page_of):
    page = page_of(titanic())
    assert page.findChild(QWidget, "tree-canvas") is page.canvas
    assert (
        page.inspector.summary.rule.text() == "All rows" and facts(page)["Unseen values"] == "go with female"
    )
    qtbot.mouseClick(page.canvas, LEFT, pos=page.canvas.point_of(3).toPoint())
    assert document.selected_node == 3
    assert page.inspector.summary.rule.text() == "sex is female\nand pclass is 3rd"
    assert page.inspector.summary.distribution.lines == [
        (0, "died", "110 (51%)"),
        (1, "survived", "106 (49%)"),
    ]
    assert facts(page) == {
        "Would predict": "died",
        "Support": "216 rows · 16.5%",
        "Confidence": "51% (44–58%)",
        "Missing values": "go with ≤ 23",
    }


def test_a_selection_made_elsewhere_is_revealed(document, page_of, settle):
    page = page_of(random_tree(2001, n_classes=12))
    assert page.expand.isVisible()
    document.select_node(1500)
    settle()
    assert 1500 in page.viewer.scene.diagram.real[page.viewer.scene.nodes] and page.canvas.rect().contains(
        page.canvas.point_of(1500).toPoint()
    )


def test_the_selection_follows_its_node_through_an_edit(document, page_of, settle):
    page = page_of(titanic())
    document.select_node(10)
    pruned = Model(titanic().pruned(np.arange(11) == 1, Cut.BY_HAND), Settings())
    document.edit("Prune", lambda state, _: State(state.dataset, state.target, model=pruned))
    settle()
    assert document.selected_node == 6
    document.select_node(1)
    assert page.inspector.summary.pruning.text() == "Pruned by hand."


def test_search_marks_nodes_and_enter_visits_them(qtbot, document, page_of, settle):
    page = page_of(titanic())
    search = page.toolbar.search
    qtbot.keyClicks(search, "died")
    qtbot.keyClick(search, Qt.Key.Key_Return)
    settle()
    assert page.canvas.emphasis.matches.tolist() == [5, 9, 10] and document.selected_node == 10
    qtbot.keyClick(search, Qt.Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    assert (document.selected_node, search.tally.text()) == (9, "3 of 3")
    qtbot.keyClick(search, Qt.Key.Key_Escape)
    assert not len(page.canvas.emphasis.matches) and not search.tally.isVisible()


def test_the_toolbar_zooms_turns_and_expands(qtbot, page_of, settle):
    page = page_of(random_tree(301))
    qtbot.mouseClick(page.toolbar.zoom, LEFT)
    qtbot.mouseClick(page.toolbar.zoom_in, LEFT)
    assert page.toolbar.zoom.text() == "125%"
    qtbot.mouseClick(page.toolbar.sideways, LEFT)
    qtbot.mouseClick(page.expand, LEFT)
    settle()
    assert page.viewer.scene.layout.direction == "right" and len(page.viewer.scene.nodes) == len(
        page.viewer.scene.diagram.drawn
    )
    assert not page.expand.isVisible() and not page.canvas.minimap.isVisible()


def test_the_outline_shares_the_selection_and_speaks(qtbot, document, page_of):
    page = page_of(titanic())
    document.select_node(1)
    qtbot.mouseClick(page.toolbar.outline, LEFT)
    qtbot.keyClick(page.outline, Qt.Key.Key_Down)
    assert document.selected_node == 2
    spoken = page.outline.currentIndex().data(Qt.ItemDataRole.AccessibleTextRole)
    assert spoken == "pclass is 1st or 2nd. Predicts survived (93%). 250 rows, 19% of all"


def test_only_colourings_that_the_tree_has_are_offered(document, page_of):
    page = page_of(costs=as_costs({"plan": 2, "age": 2, "spend": 2}))
    menu = page.toolbar.colour_menu
    choose(menu, "Cost to reach")
    assert [each.text() for each in menu.actions()] == [
        "Predicted class",
        "Error on unseen rows",
        "Cost to reach",
        "Share of no",
        "Share of yes",
    ]
    assert page.canvas.scale.values is document.tree.costs_to_reach
    document.select_node(1)
    assert facts(page)["Cost to reach"] == "2.00 per case"
    choose(menu, "Error on unseen rows")
    assert page.toolbar.pictures.picture().scale.values[0] == pytest.approx(
        1 - document.state.validation.accuracy
    )


def test_pruned_branches_are_shown_on_request(page_of, settle):
    page = page_of(settings=Settings(prune="cost_complexity"))
    page.toolbar.pruned.trigger()
    settle()
    assert page.viewer.scene.is_ghost.any() and not page.expand.isVisible()
    page.toolbar.pruned.trigger()
    settle()
    assert not page.viewer.scene.is_ghost.any()


def test_a_regression_tree_shows_mean_and_spread(page_of):
    page = page_of(target="spend", settings=Settings(max_depth=2))
    assert facts(page)["Spread"] == f"± {customers().spend.std(ddof=0):.4g}"
    assert page.canvas.scale.title == "spend" and "±" in page.toolbar.pictures.picture().svg().decode()


def test_a_nodes_rows_go_into_focus(qtbot, document, page_of):
    page = page_of()
    assert "10 rows" in page.notes.text()
    document.select_node(1)
    with qtbot.waitSignal(document.page_requested) as request:
        qtbot.mouseClick(page.inspector.rows.buttons["Data"], LEFT)
    assert request.args[0] == "Data" and document.focus.name == document.tree.rule(1)
    assert len(document.focus.table) == document.tree.counts[1]


def test_the_picture_is_copied_and_saved(qtbot, page_of, settle, tmp_path):
    page = page_of(titanic())
    page.toolbar.pictures.copy.trigger()
    settle()
    assert QApplication.clipboard().image().width() > page.viewer.scene.layout.extent[0]
    QApplication.clipboard().clear()

    page.toolbar.pictures.save.trigger()
    name = page.findChild(QFileDialog).findChild(QLineEdit, "fileNameEdit")
    name.setText(str(tmp_path / "mine"))
    qtbot.keyClick(name, Qt.Key.Key_Return)
    settle()
    assert (tmp_path / "mine.png").read_bytes().startswith(b"\x89PNG")


def test_every_control_has_a_tooltip(page_of):
    page = page_of(titanic())
    controls = page.findChildren(QAbstractButton)
    assert all(each.toolTip() for each in controls if not isinstance(each.parent(), QLineEdit))


def test_random_actions_during_running_jobs_end_in_a_consistent_view(qtbot, document, page_of, settle):
    page, random = page_of(settings=Settings(prune="cost_complexity")), np.random.default_rng(1)
    bar, keys = page.toolbar, ["Up", "Down", "Left", "Right", "Space", "Plus", "Minus", "0", "Home", "Escape"]

    def pick(choices):
        return choices[random.integers(len(choices))]

    def on_a_node():
        return page.canvas.point_of(random.integers(len(page.viewer.tree))).toPoint() + QPoint(1, 1)

    actions = [
        *[lambda: qtbot.keyClick(page.first_focus, Qt.Key[f"Key_{pick(keys)}"])] * 4,
        lambda: pick([qtbot.mouseClick, qtbot.mouseDClick])(page.canvas, LEFT, pos=on_a_node()),
        lambda: qtbot.mouseClick(pick([bar.sideways, bar.outline, bar.zoom_out, bar.fit]), LEFT),
        lambda: pick([bar.expand_all, bar.show_top, bar.pruned]).trigger(),
        lambda: bar.search.setText(pick(["", "age", "yes", "3"])),
        lambda: qtbot.keyClick(bar.search, Qt.Key.Key_Return),
        lambda: document.select_node(int(random.integers(len(document.tree)))),
        lambda: document.edit("Prune", set_setting("prune", pick(["none", "cost_complexity", "chi2"]))),
        lambda: page.resize(*random.integers(900, 1200, 2).tolist()),
        document.undo,
        settle,
    ]
    for _ in range(250):
        pick(actions)()
        if random.random() < 0.5:
            QApplication.processEvents()
    settle()
    assert page.viewer.tree is document.tree and page.viewer.selected == document.selected_node


def test_a_nodes_interval_follows_the_kind_of_weights(document, page_of, settle):
    page, table = page_of(), Table.from_frame(customers().assign(w=100))
    unweighted = facts(page)["Confidence"]
    document.open("Opening", lambda _: State(table, "left", settings=Settings(weights="w")))
    settle()
    assert facts(page)["Confidence"] == unweighted
    document.edit("Count", set_setting("weight_kind", "counts"))
    settle()
    assert facts(page)["Confidence"] != unweighted
