import random
import re
import subprocess
import sys
import threading

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QFileDialog,
    QLabel,
    QListWidget,
    QWidget,
)

from desktop.app import warm_up
from desktop.canvas.camera import FULL_ZOOM, Camera
from desktop.dialogs.about import AboutDialog
from desktop.dialogs.errors import ErrorDialog, log, start_log
from desktop.document.cost_edits import set_error_cost
from desktop.document.document import Document
from desktop.document.edits import set_setting
from desktop.document.state import Focus, State, write_state
from desktop.folders import log_file
from desktop.pages.page import Page
from desktop.pages.registry import PAGES, PageEntry
from desktop.theme.colours import DARK, LIGHT, colours
from desktop.window import Window
from dtengine.errors import DataError
from dtengine.learners.fit import fit
from dtengine.progress import SILENT
from dtengine.samples import SAMPLES, sample
from dtengine.settings import Settings

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def endless(state, progress):
    while True:
        progress.report(0.3)
        threading.Event().wait(0.002)


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    QApplication.sendEvent(
        window, QDragEnterEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, LEFT, NO_KEYS)
    )
    QApplication.sendEvent(window, QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, LEFT, NO_KEYS))


def test_from_a_file_to_a_zoomed_tree(window, document, settle, qtbot, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(sample("penguins").path), ""))
    qtbot.mouseClick(window.welcome.open_button, LEFT)
    settle()
    assert (window.header.name.text(), window.header.extent.text()) == (
        "penguins.csv",
        "344 rows · 7 columns",
    )
    assert window.header.target.currentText() == "species"
    found, said = document.state.validation, window.status.summary.text()
    assert f"{found.score_text}; {found.scorecard.guess_text(found)} · tested on {found.where}" in said
    canvas = window.findChild(QWidget, "tree-canvas")
    assert canvas.isVisible()
    before, middle = canvas.viewer.camera.zoom, QPointF(canvas.rect().center())
    turn = QWheelEvent(
        middle, middle, QPoint(), QPoint(0, 240), Qt.MouseButton.NoButton, NO_KEYS, Qt.NoScrollPhase, False
    )
    QApplication.sendEvent(canvas, turn)
    qtbot.waitUntil(lambda: canvas.viewer.camera.zoom > before)


@pytest.mark.parametrize("chosen", SAMPLES, ids=lambda each: each.name)
def test_one_click_on_a_sample_shows_its_validated_tree(window, document, settle, qtbot, chosen):
    qtbot.mouseClick(window.welcome.cards[chosen.name], LEFT)
    settle()
    assert window.workspace.pages["Tree"].isVisible()
    summary = window.status.summary.text()
    assert summary.startswith(
        f"{document.tree.n_leaves} {'segments' if chosen.name == 'loans' else 'leaves'}"
    )
    assert "unseen rows" in summary
    assert ("per case" in summary) == bool(chosen.cost_unit)
    if document.tree.n_leaves <= 12:
        viewer = window.workspace.pages["Tree"].viewer
        assert viewer.camera.zoom >= FULL_ZOOM and not viewer.scene.collapsed.any()


def test_three_clicks_lead_from_launch_to_a_credit_policy_that_an_expert_would_accept(
    window, document, settle, qtbot
):
    assert len(window.sidebar.buttons) <= 7 and next(iter(window.welcome.cards)) == "loans"
    qtbot.mouseClick(window.welcome.cards["loans"], LEFT)
    settle()
    tree, found = document.tree, document.state.validation
    assert tree.target.event_text == "bad" and 5 <= tree.n_leaves <= 16
    assert {"credit score", "debt to income"} <= set(tree.tested) and "issued" not in tree.tested
    assert found.unseen and "the latest" in found.where and found.score > 0.7
    assert window.workspace.pages["Tree"].viewer.camera.zoom >= FULL_ZOOM

    qtbot.mouseClick(window.sidebar.buttons["Segments"], LEFT)
    settle()
    page = window.workspace.pages["Segments"]
    quoted = [
        re.search(r"top (\d+%) of .*?rows hold (\d+%)", each.text()).groups()
        for each in (page.sentence, window.status.summary)
    ]
    assert quoted[0] == quoted[1]
    assert np.isclose(np.transpose(page.decision.gains), page.decision.top).all(axis=1).any()
    qtbot.mouseClick(page.worths.best, LEFT)
    settle()
    assert set(document.tree.actions) == {"Decline", "Accept"} and page.decision.added > 0


def test_a_bad_file_gets_a_message_and_the_open_work_stays(window, document, opened, settle, tmp_path):
    state = opened("golf")
    drop(window, tmp_path / "<b>absent.csv")
    settle()
    assert window.problem.isVisible()
    assert "<b>absent.csv" in window.problem.label.text()
    assert document.state is state
    drop(window, sample("restaurant").path)
    settle()
    assert (len(document.state.table), window.problem.isVisible()) == (12, False)


def test_the_header_changes_target_and_method_and_undo_takes_them_back(
    window, document, opened, settle, qtbot
):
    opened("golf")
    qtbot.keyClick(window.header.target, Qt.Key.Key_Up)
    qtbot.keyClick(window.header.method, Qt.Key.Key_End)
    settle()
    assert (document.tree.target.name, document.state.model.settings.method) == ("windy", "chaid")
    qtbot.mouseClick(window.header.buttons["Undo"], LEFT)
    qtbot.keyClick(window, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert (window.header.target.value, window.header.method.value) == ("decision", "auto")
    assert not window.header.buttons["Undo"].isEnabled()
    qtbot.mouseClick(window.header.buttons["Redo"], LEFT)
    assert window.header.target.value == "windy"


def test_cancel_leaves_the_old_tree_marked_and_one_click_restarts(window, document, opened, settle, qtbot):
    first = opened("penguins")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("desktop.document.document.with_model", endless)
        document.edit("Depth", set_setting("max_depth", 1))
        qtbot.waitUntil(lambda: window.status.cancel.isVisible() and window.workspace.updating.isVisible())
        qtbot.mouseClick(window.status.cancel, LEFT)
    assert window.workspace.outdated.isVisible()
    assert document.built is first
    qtbot.mouseClick(window.workspace.outdated.findChild(QAbstractButton), LEFT)
    settle()
    assert (document.tree.depth, window.workspace.outdated.isVisible()) == (1, False)


def test_a_cancelled_check_of_accuracy_can_be_restarted(window, document, settle, qtbot):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("desktop.document.document.with_validation", endless)
        qtbot.mouseClick(window.welcome.cards["golf"], LEFT)
        qtbot.waitUntil(lambda: document.is_open and document.is_validating, timeout=120_000)
        window.menus.actions["Cancel the running work"].trigger()
    assert window.status.check.isVisible()
    qtbot.mouseClick(window.status.check, LEFT)
    settle()
    assert "unseen rows" in window.status.summary.text()
    assert not window.status.check.isVisible()


def test_random_commands_during_running_jobs_end_in_a_consistent_window(
    window, document, opened, settle, qtbot
):
    chance = random.Random(1)
    opened("penguins")
    window.workspace.toggle_settings()
    lists = [window.header.target, window.header.method]
    controls = lists * 4 + [each.control for each in window.workspace.settings.rows.values()]
    commands = ["Undo", "Undo", "Redo", "Cancel the running work", "Golf", "Penguins", "Heart disease"]
    for _ in range(150):
        if chance.random() < 0.3:
            window.menus.actions[chance.choice(commands)].trigger()
        else:
            qtbot.keyClick(chance.choice(controls), chance.choice([Qt.Key.Key_Up, Qt.Key.Key_Down]))
        qtbot.wait(chance.choice([0, 0, 10]))
    settle()
    document.build()
    settle()
    state = document.state
    assert [each.value for each in lists] == [state.target, state.settings.method]
    try:
        expected = fit(state.table, state.target, costs=state.costs, **state.settings.chosen())
    except DataError as refusal:
        assert document.build_problem == str(refusal)
    else:
        assert (str(document.tree), document.build_problem) == (str(expected), "")


def test_a_table_with_nothing_to_predict_asks_for_a_target(window, opened, tmp_path):
    (tmp_path / "days.csv").write_text("day\n2024-01-01\n2024-01-02\n2024-01-05\n")
    assert opened(tmp_path / "days.csv").target is None
    assert window.workspace.stand_in.isVisible()
    assert "Predict" in window.workspace.stand_in.advice.text()


class Probe(Page):
    uses = ("target",)
    follows_focus = True

    def __init__(self, document):
        super().__init__(document)
        self.heard = []

    def refresh(self, state):
        self.heard.append(len(self.document.rows))

    def receive(self, payload):
        self.heard.append(payload)


@pytest.fixture
def probe_listed(monkeypatch):
    monkeypatch.setitem(PAGES, "Probe", PageEntry("flag", "A page for tests", lambda: Probe))


def test_a_page_is_made_on_first_visit_and_refreshed_only_when_it_matters(
    probe_listed, window, document, opened, settle, qtbot
):
    table = opened("golf").table
    assert "Probe" not in window.workspace.pages
    document.show_page("Probe", "payload")
    document.edit("Depth", set_setting("max_depth", 1))
    settle()
    heard = window.workspace.pages["Probe"].heard
    qtbot.mouseClick(window.sidebar.buttons["Tree"], LEFT)
    document.set_focus(Focus("the first three", table.take(np.arange(3))))
    assert heard == [14, "payload"]
    assert not window.workspace.focus_bar.isVisible()
    qtbot.mouseClick(window.sidebar.buttons["Probe"], LEFT)
    assert window.workspace.focus_bar.label.text() == "Showing 3 of 14 rows: the first three"
    qtbot.mouseClick(window.workspace.focus_bar.findChild(QAbstractButton), LEFT)
    assert heard == [14, "payload", 3, 14]


def test_size_and_appearance_are_remembered(window, qtbot):
    assert colours() is LIGHT
    window.menus.actions["Dark"].trigger()
    window.resize(980, 610)
    window.close()
    again = Window(Document())
    qtbot.addWidget(again)
    assert (again.height(), colours()) == (610, DARK)
    assert again.menus.actions["Dark"].isChecked()


def test_every_control_has_a_tooltip(window, opened):
    opened("heart")
    window.workspace.toggle_settings()
    parts = (window.header, window.sidebar, window.status, window.welcome, window.workspace.settings)
    kinds = (QAbstractButton, QComboBox, QAbstractSpinBox)
    controls = [each for part in parts for kind in kinds for each in part.findChildren(kind)]
    assert len(controls) > 40
    assert all(each.toolTip() for each in controls)


def test_about_credits_every_sample(window):
    window.menus.actions["About Branchwork"].trigger()
    text = " ".join(label.text() for label in window.findChild(AboutDialog).findChildren(QLabel))
    assert all(each.credit in text for each in SAMPLES)


def test_a_bug_is_logged_and_shown_and_the_work_goes_on(window, document, opened, settle, qtbot, monkeypatch):
    opened("penguins")
    dialog = ErrorDialog(window)
    with monkeypatch.context() as patch:
        patch.setattr(log, "handlers", [])
        patch.setattr(sys, "excepthook", None)
        patch.setattr(threading, "excepthook", None)
        start_log()
        dialog.catch_all()
        document.edit("Broken", lambda state, _: 1 / 0)
        qtbot.waitUntil(dialog.isVisible)
        log.handlers[-1].close()
    assert "ZeroDivisionError" in dialog.details.toPlainText()
    assert "ZeroDivisionError" in log_file().read_text()
    document.edit("Depth", set_setting("max_depth", 1))
    settle()
    assert document.tree.depth == 1


_SENDING_A_FILE = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from desktop import app

class Window(app.Window):
    def show(self):
        super().show()
        self.document.opened.connect(lambda: (print(self.document.name), QTimer.singleShot(0, self.close)))
        app.Application.postEvent(app.Application.instance(), QFileOpenEvent(path))

path, app.Window = sys.argv.pop(), Window
app.main()
"""


def test_a_project_that_macos_hands_over_is_opened(opened, tmp_path):
    write_state(opened("golf"), path := tmp_path / "mine.branchwork", SILENT)
    said = subprocess.check_output([sys.executable, "-c", _SENDING_A_FILE, path], text=True, timeout=120)
    assert said == "mine\n"


def test_a_node_that_the_tree_lacks_cannot_be_selected(window, document, opened, settle, qtbot):
    opened("penguins")
    page, last = window.workspace.pages["Tree"], len(document.tree) - 1
    document.select_node(last)
    qtbot.mouseClick(window.sidebar.buttons["Data"], LEFT)
    document.edit("Depth", set_setting("max_depth", 1))
    settle()
    document.select_node(last)
    qtbot.mouseClick(window.sidebar.buttons["Tree"], LEFT)
    settle()
    page.viewer.go_to(last)
    page.toolbar.show_top.trigger()
    settle()
    assert (document.selected_node, page.viewer.selected, page.viewer.tree) == (None, None, document.tree)


def test_the_size_caption_gives_no_figures_of_another_size(window, document, opened, settle, qtbot):
    opened("heart")
    document.edit("Method", set_setting("method", "cart"))
    document.edit("Limit", set_setting("max_leaves", 3))
    document.edit("Mistakes", set_error_cost(3000))
    settle()
    strip = window.workspace.pages["Tree"].sizes
    assert strip.chart.leaves not in strip.chart.sizes.curve.leaves
    assert not any(map(str.isdigit, strip.key.text().replace(document.state.validation.score_text, "")))
    qtbot.keyPress(strip.chart, Qt.Key.Key_Home)
    settle()
    assert strip.key.text().endswith(f"training ${139 * 3000 / 303:,.2f}")
    qtbot.keyRelease(strip.chart, Qt.Key.Key_Home)
    settle()
    assert not any(map(str.isdigit, strip.key.text().replace(document.state.validation.score_text, "")))


def test_the_window_shows_before_the_heavy_libraries_are_imported():
    script = (
        "import sys; from desktop.app import Document, QApplication, Window;"
        "app = QApplication(); Window(Document()).grab();"
        "print(*{'numpy', 'pandas', 'numba', 'matplotlib', 'networkx'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


def test_a_small_tree_opens_whole_with_room_for_its_words(window, document, opened, settle):
    heart, small = opened("heart"), Settings(method="cart", max_depth=5, leaves=10)
    document.open("Opening", lambda _: State(heart.table, heart.target, settings=small, costs=heart.costs))
    settle()
    page = window.workspace.pages["Tree"]
    scene, camera = page.viewer.scene, page.viewer.camera
    assert scene.layout.shape.is_leaf.sum() == document.tree.n_leaves and not scene.collapsed.any()
    lower = Camera.fitting(camera.extent, camera.view * (1, 0.6))
    assert camera.zoom >= FULL_ZOOM and lower.card_scale[0] > lower.zoom
    for depth in set(scene.layout.shape.depth):
        level = scene.layout.shape.depth == depth
        x, half = scene.centres[level, 0], scene.label_room[level] / 2
        assert ((x + half)[:-1] <= (x - half)[1:]).all()
    assert "against price" in page.inspector.splits.why.text()


def test_the_tree_page_is_made_ahead_and_then_shows_the_first_tree(window, settle, opened):
    warm_up(window)
    settle()
    page = window.workspace.pages["Tree"]
    assert not page.isVisible()
    state = opened("golf")
    assert window.workspace.pages["Tree"] is page
    assert page.isVisible()
    assert page.viewer.tree is state.model.tree


def test_macos_is_told_to_move_only_quit_and_about(window):
    moved = {name for name, each in window.menus.actions.items() if each.menuRole() != each.MenuRole.NoRole}
    assert moved == {"Quit", "About Branchwork"}


def test_a_click_on_the_legend_lists_every_class(qtbot, window, opened, tmp_path):
    names = [f"A class with a rather long name, number {number}" for number in range(60)]
    lines = [f'{place},"{name}"' for place, name in enumerate(names) for _ in range(4)]
    (tmp_path / "many.csv").write_text("\n".join(["x,y", *lines]))
    opened(tmp_path / "many.csv", "y")
    legend = window.workspace.pages["Tree"].toolbar.legend
    qtbot.mouseClick(legend, LEFT)
    classes = legend.findChild(QListWidget)
    assert classes.isVisible()
    assert {classes.item(line).text() for line in range(classes.count())} == set(names)
    qtbot.keyClick(classes, Qt.Key.Key_Escape)
    assert not classes.isVisible()
