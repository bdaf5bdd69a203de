from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from desktop.document.edits import set_setting
from desktop.document.state import State
from desktop.pages.tree.page import TreePage
from desktop.pages.tree.splits import RegroupDialog
from dtengine.costs.prices import as_costs
from dtengine.data.steps.dataset import Dataset
from dtengine.data.table import Table
from dtengine.learners.fit import fit
from dtengine.project.saved_tree import save_tree
from dtengine.settings import Settings
from tests.tables import golf, mixed

LEFT, Key = Qt.MouseButton.LeftButton, Qt.Key


@pytest.fixture
def page(qtbot, document):
    page = TreePage(document)
    qtbot.addWidget(page, before_close_func=lambda _: document.jobs.close())
    page.resize(1300, 900)
    with qtbot.waitActive(page):
        page.show()
        page.activateWindow()
    return page


@pytest.fixture
def start(page, document, settle):
    def open_table(frame=None, target="y", costs=None, **chosen):
        table = Table.from_frame(mixed(400) if frame is None else frame)
        asked = Settings(**{"method": "cart", "folds": 3} | chosen)
        document.open("Opening", lambda _: State(table, target, settings=asked, costs=as_costs(costs)))
        settle()
        return page.inspector

    return open_table


@pytest.fixture
def press(qtbot, page, document, settle):
    def on_node(node, key, modifier=Qt.KeyboardModifier.NoModifier):
        document.select_node(node)
        page.canvas.setFocus()
        qtbot.keyClick(page.canvas, key, modifier)
        settle()

    return on_node


@pytest.fixture
def click(qtbot, settle):
    def and_settle(widget, **where):
        qtbot.mouseClick(widget, LEFT, **where)
        settle()

    return and_settle


def pick_rival(click, splits, attribute):
    index = splits.competitors.model().index(
        [each.attribute for each in splits.competitors.listed].index(attribute)
    )
    splits.competitors.scrollTo(index)
    click(splits.competitors.viewport(), pos=splits.competitors.visualRect(index).center())


def drag(qtbot, widget, start, end):
    qtbot.mousePress(widget, LEFT, pos=QPoint(round(start), 50))
    qtbot.mouseMove(widget, QPoint(round(end), 50))
    qtbot.mouseRelease(widget, LEFT, pos=QPoint(round(end), 50))


def test_a_rival_is_seen_and_then_used(document, page, start, click):
    splits = start(costs={"size": 2}).splits
    assert (
        len(splits.competitors.listed) == 6
        and splits.competitors.current.in_use
        and not splits.use.isVisible()
    )
    pick_rival(click, splits, "size")
    assert splits.heading.text() == "IF SPLIT ON size" and splits.competitors.current.cost == 2
    assert splits.chart.histogram.counts.sum() == 400 and not document.history.canUndo()
    click(splits.use)
    assert document.tree.split_at(0).attribute.name == "size" and splits.heading.text() == "SPLIT ON size"
    assert not document.state.validation.unseen and "training rows" in page.edits.honesty.label.text()


def test_a_threshold_is_dragged_typed_and_stepped(qtbot, document, start, settle):
    splits = start().splits
    drag(qtbot, splits.chart, splits.chart.x_of(0), splits.chart.x_of(1))
    settle()
    assert document.tree.split_at(0).threshold == pytest.approx(1, abs=0.06) and document.history.count() == 1
    splits.threshold.clear()
    qtbot.keyClicks(splits.threshold, "-0.5\r")
    settle()
    assert document.tree.rule(1) == "smooth ≤ -0.5"
    qtbot.keyClick(splits.chart, Key.Key_Left)
    qtbot.keyClick(splits.chart, Key.Key_Return)
    settle()
    assert -0.6 < document.tree.split_at(0).threshold < -0.5
    splits.threshold.clear()
    with qtbot.waitSignal(document.refused) as refusal:
        qtbot.keyClicks(splits.threshold, "99\r")
    assert "none of these rows" in refusal.args[0] and document.history.count() == 3


def test_several_cuts_are_typed_added_dragged_and_removed(qtbot, document, start, click, settle):
    def cuts():
        settle()
        return document.tree.split_at(0).cuts

    splits = start().splits
    chart = splits.chart
    splits.threshold.clear()
    qtbot.keyClicks(splits.threshold, "-1, 0, 1\r")
    assert cuts() == (-1, 0, 1) and splits.threshold.text() == "-1, 0, 1"
    drag(qtbot, chart, chart.x_of(1), chart.x_of(1.5))
    assert cuts() == pytest.approx((-1, 0, 1.5), abs=0.06)
    qtbot.mousePress(chart, LEFT, pos=QPoint(round(chart.x_of(0)), 50))
    qtbot.mouseMove(chart, QPoint(round(chart.x_of(0)), -60))
    qtbot.mouseRelease(chart, LEFT, pos=QPoint(round(chart.x_of(0)), -60))
    assert cuts() == pytest.approx((-1, 1.5), abs=0.06)
    qtbot.mouseClick(chart, LEFT, Qt.KeyboardModifier.ShiftModifier, QPoint(round(chart.x_of(0.5)), 50))
    assert cuts() == pytest.approx((-1, 0.5, 1.5), abs=0.06)
    click(splits.add_cut)
    assert len(cuts()) == 4
    chart.setFocus()
    qtbot.keyClick(chart, Key.Key_Delete)
    assert len(cuts()) == 3


def test_chaid_shows_its_test_and_ranks_by_adjusted_p(document, start):
    splits = start(mixed(1500), method="chaid").splits
    assert splits.test.text() == str(document.tree.test_at(0)) and splits.unit.text() == "adjusted p"
    assert splits.competitors.listed[0].in_use and all(each.test for each in splits.competitors.listed)


def test_consecutive_cuts_are_one_fan_until_that_is_turned_off(page, document, start, press, settle):
    start(mixed(400)[["smooth", "y"]], prune="none", max_depth=2)
    assert page.viewer.scene.diagram.real.tolist() == [0, 2, 3, 5, 6] and not page.shown.isVisible()
    press(3, Key.Key_Up)
    assert document.selected_node == 0
    document.select_node(5)
    page.toolbar.fans.trigger()
    settle()
    assert len(page.viewer.scene.nodes) == 7 and document.selected_node == page.viewer.selected == 5


def test_categories_are_regrouped_by_dragging_and_in_the_dialog(qtbot, document, page, start, click, settle):
    splits = start(golf(), "play", method="id3").splits
    drag(qtbot, splits.chart, splits.chart.bar_centre(2), splits.chart.bar_centre(1))
    settle()
    assert document.tree.branch_condition(2).text() == "outlook is rain or sunny"
    click(splits.regroup)
    dialog = page.findChild(RegroupDialog)
    click(dialog.list.viewport(), pos=dialog.list.visualRect(dialog.list.model().index(2, 0)).center())
    qtbot.keyClick(dialog.branch, Key.Key_Down)
    click(dialog.apply)
    assert document.tree.nodes.n_branches[0] == 3


def test_keys_grow_prune_and_lock_and_settings_keep_the_edits(document, page, start, press, settle):
    commands = start().commands
    commands.bare_root.trigger()
    settle()
    press(0, Key.Key_G)
    press(2, Key.Key_G, Qt.KeyboardModifier.ShiftModifier)
    assert document.tree.n_leaves > 10
    press(2, Key.Key_Delete)
    assert len(document.tree) == 3 and commands.buttons["lock"].text() == "Unlock"
    document.edit("Method", set_setting("method", "id3"))
    settle()
    assert len(document.tree) == 3 and "given the locks" in page.sizes.chart.message
    press(2, Key.Key_A)
    assert document.tree.n_leaves > 10 and document.tree.shape.is_leaf[1]
    press(0, Key.Key_L)
    assert document.state.spec.locks is None and document.state.validation.unseen


def test_one_click_keeps_rows_aside_and_edits_stay_blind_to_them(document, page, start, press, click):
    inspector = start()
    assert inspector.held_out.lines[0][1:] == ["Training", "Corrected"]
    assert "Error on unseen rows" in page.toolbar.colour_menu._scales(document.tree)
    press(1, Key.Key_L)
    assert inspector.held_out.lines[0][1:] == ["Training"]
    click(page.edits.keep_aside)
    assert not document.state.model.is_edited and not page.edits.honesty.isVisible()
    press(0, Key.Key_Delete)
    press(0, Key.Key_G)
    assert document.state.validation.unseen and "kept aside" in page.edits.honesty.label.text()
    assert inspector.held_out.lines[:2] == [["HOW IT DOES", "Training", "Unseen"], ["Rows", "300", "100"]]
    assert inspector.splits.chart.histogram.counts.sum() == 300


def test_a_lock_that_cannot_be_kept_is_announced_and_outlasts_a_new_size(
    qtbot, document, page, start, press, settle
):
    start()
    press(0, Key.Key_L)
    whole, fewer = document.state.table, Table.from_frame(mixed(400).drop(columns="smooth"))
    document.edit("Ignore", lambda state, _: replace(state, dataset=Dataset(fewer)))
    settle()
    assert page.edits.lost.isVisible() and "“smooth” is set aside" in page.edits.lost.label.text()
    qtbot.keyClick(page.sizes.chart, Key.Key_End)
    document.edit("Use", lambda state, _: replace(state, dataset=Dataset(whole)))
    settle()
    assert (
        document.state.settings.leaves and document.tree.nodes.locked[0] and not page.edits.lost.isVisible()
    )


@pytest.mark.parametrize("method", ["auto", "cart", "c45"])
def test_dragging_the_size_curve_is_live_and_one_step(qtbot, document, page, start, click, settle, method):
    start(method=method)
    chart, before = page.sizes.chart, document.state
    qtbot.mousePress(chart, LEFT, pos=QPoint(chart.width() - 1, 40))
    settle()
    assert page.viewer.tree.n_leaves > before.model.tree.n_leaves and document.state is before
    leaves = chart.sizes.stops[1]
    small = QPoint(round(float(chart.x_of(leaves))), 40)
    qtbot.mouseMove(chart, small)
    qtbot.mouseRelease(chart, LEFT, pos=small)
    settle()
    assert page.viewer.tree is document.tree and document.history.count() == 1
    assert document.state.settings.leaves == leaves and document.state.validation.unseen
    assert str(document.tree) == str(fit(mixed(400), "y", method=method, folds=3, leaves=leaves))
    click(page.sizes.reset)
    assert str(document.tree) == str(before.model.tree) and document.state.settings == before.settings


@pytest.mark.parametrize("prune", ["chi2", "pessimistic", "reduced_error"])
def test_every_method_shows_its_pruned_branches(page, start, settle, prune):
    start(prune=prune)
    page.toolbar.pruned.trigger()
    settle()
    diagram = page.viewer.scene.diagram
    reasons = {diagram.ghosts.reason(node)[:7] for node in np.flatnonzero(diagram.is_ghost)}
    assert "Pruned:" in reasons and reasons <= {"Pruned:", "Merged:"}


def test_a_case_answers_questions_and_its_path_is_lit(qtbot, document, page, start, click):
    inspector = start(golf(), "play", {"outlook": 1, "humidity": 4}, method="c45", cost_weight=0)
    case = inspector.case
    click(inspector.tabs.buttons["case"])
    assert case.question.text() == "outlook?"
    click(next(each for each in case.options if each.text() == "sunny"))
    qtbot.keyClicks(case.typed, "damp\r")
    assert "not a number" in case.trouble.text()
    case.typed.clear()
    qtbot.keyClicks(case.typed, "90\r")
    assert [fact.value for fact in case.path.facts] == ["sunny · 1.00", "90 · 5.00"]
    assert case.prediction.text() == "no" and document.tree.rule(document.selected_node).startswith(
        "outlook is sunny"
    )
    click(case.back)
    click(case.unknown)
    assert case.case.question is None and case.figures.facts[-1].name == "Paths"


def test_a_row_arrives_from_another_page(document, page, start, settle):
    case = start(golf(), "play", method="c45").case
    page.receive(2)
    assert case.isVisible() and case.row.value() == 3
    assert document.tree.rule(document.selected_node) == "outlook is overcast"
    document.edit(
        "Filter", lambda state, _: replace(state, dataset=Dataset(state.table.take(np.arange(1, 14))))
    )
    settle()
    page.receive(2)
    assert case.row.value() == 4 and case.path.facts[0].value == "rain"


def test_a_saved_tree_has_no_edits_but_answers_questions(page, opened, click, tmp_path):
    save_tree(fit(golf(), "play", method="c45"), tmp_path / "tree.json")
    opened(tmp_path / "tree.json")
    inspector = page.inspector
    assert not any(each.isVisible() for each in (page.sizes, inspector.splits, inspector.commands))
    click(inspector.tabs.buttons["case"])
    click(next(each for each in inspector.case.options if each.text() == "overcast"))
    assert inspector.case.prediction.text() == "yes" and not inspector.case.row.isVisible()


def test_undo_restores_the_exact_state_after_any_run_of_edits(qtbot, document, page, start, settle):
    commands, splits = page.inspector.commands, page.inspector.splits
    actions = [*commands.of_node, commands.bare_root, commands.keep_aside, commands.forget]
    edits = [
        *(action.trigger for action in actions),
        lambda: qtbot.keyClick(page.sizes.chart, Key.Key_Right),
        lambda: drag(qtbot, splits.chart, 20, 200),
        lambda: [qtbot.keyClick(splits.competitors, key) for key in (Key.Key_Down, Key.Key_Return)],
        lambda: document.edit("Method", set_setting("method", "c45")),
    ]

    def snapshot():
        arrays = [each.tobytes() for each in vars(document.tree.nodes).values()]
        return document.state, arrays, page.viewer.tree, page.edits.honesty.label.text()

    @settings(max_examples=8, suppress_health_check=list(HealthCheck))
    @given(st.lists(st.tuples(st.integers(0, len(edits) - 1), st.integers(0, 99)), min_size=3, max_size=7))
    def run(steps):
        start(mixed(80, missing=0.05), max_depth=3)
        seen = [snapshot()]
        for edit, node in steps:
            document.select_node(node % len(document.tree))
            settle()
            edits[edit]()
            settle()
            seen[document.history.index() :] = [snapshot()]
        for move, expected in [
            *((document.undo, each) for each in seen[-2::-1]),
            *((document.redo, each) for each in seen[1:]),
        ]:
            move()
            settle()
            QApplication.processEvents()
            assert snapshot() == expected

    run()
