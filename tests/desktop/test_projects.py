import os
import signal
import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtWidgets import QAbstractSpinBox, QFileDialog, QToolButton

from desktop.dialogs.importing import ImportDialog
from desktop.document import drafts
from desktop.document import state as projects
from desktop.document.document import Document
from desktop.document.drafts import Draft
from desktop.document.edits import set_setting
from desktop.folders import drafts_folder, recent_files
from desktop.pages.registry import PAGES
from desktop.shell import recovery, saving
from desktop.shell.saving import UnsavedDialog
from desktop.window import Window
from dtengine.progress import SILENT
from dtengine.project.project import Project
from dtengine.project.saved_project import load_project, save_project
from dtengine.project.saved_tree import save_tree
from tests.engine.project.projects import full_project
from tests.tables import golf

LEFT, CTRL = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier
PATIENCE_MS = 120_000


@pytest.fixture(autouse=True)
def quick_autosave(monkeypatch):
    monkeypatch.setattr(recovery, "DELAY_MS", 0)


@pytest.fixture
def table(tmp_path):
    golf().to_csv(tmp_path / "golf.csv", index=False)
    return tmp_path / "golf.csv"


@pytest.fixture
def names(monkeypatch):
    """What the user will type into each Save dialog."""
    typed = []
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(typed.pop(0)), ""))
    return typed


@pytest.fixture
def saved(tmp_path):
    return tmp_path / "work.branchwork"


@pytest.fixture
def edited(window, document, opened, settle, table):
    opened(table)
    limit_depth(document, 1)
    settle()


@pytest.fixture
def gate():
    """Holds up the work that `held` has wrapped, until it is set."""
    event = threading.Event()
    yield event
    event.set()


def held(gate, work):
    return lambda *arguments: gate.wait(60) and work(*arguments)


def limit_depth(document, depth):
    document.edit("Limit the depth", set_setting("max_depth", depth))


def question(window):
    return next((each for each in window.findChildren(UnsavedDialog) if each.isVisible()), None)


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, LEFT, CTRL))


def kept_depths():
    """In each draft on disk."""
    abouts = {each.parent: drafts.About.read(each) for each in drafts_folder().glob("*/about.json")}
    projects = (load_project(at / each.work, rows_in=at / each.rows) for at, each in abouts.items())
    return [each.settings.max_depth for each in projects]


def test_saved_work_reopens_without_its_table_and_without_regrowing(
    edited, window, document, opened, settle, qtbot, names, saved, table, monkeypatch
):
    assert window.windowTitle() == "golf.csv* – Branchwork"
    names.append(saved.with_suffix(""))
    qtbot.keyClick(window, "S", CTRL)
    settle()
    assert window.windowTitle() == "work – Branchwork"
    summary, tree = window.status.summary.text(), str(document.tree)
    table.unlink()
    opened("penguins")
    for step in ("with_model", "with_validation"):
        monkeypatch.setattr(f"desktop.document.document.{step}", None)
    drop(window, saved)
    settle()
    assert (window.status.summary.text(), str(document.tree)) == (summary, tree)
    assert (window.windowTitle(), document.state.dataset.source.path) == ("work – Branchwork", None)


def test_hand_edits_and_named_trees_outlast_a_rebuild_and_a_save(window, document, opened, settle, saved):
    save_project(project := full_project(), saved)
    assert opened(saved).validation.summary == project.validation.summary
    limit_depth(document, 2)
    window.menus.actions["Save"].trigger()
    settle()
    state = opened(saved)
    assert state.model.is_edited and state.model.tree.rule(1) == project.model.tree.rule(1)
    assert (state.settings.max_depth, [each.name for each in state.trees]) == (2, ["Numbers"])


def test_a_target_given_with_a_project_is_an_unsaved_change(window, document, opened, saved):
    save_project(full_project(), saved)
    assert (opened(saved, "flag").model.tree.target.name, document.is_dirty) == ("flag", True)


def test_an_edit_during_a_save_stays_unsaved(
    edited, window, document, settle, qtbot, names, saved, gate, monkeypatch
):
    monkeypatch.setattr(saving, "write_state", held(gate, projects.write_state))
    names.append(saved)
    window.menus.actions["Save"].trigger()
    limit_depth(document, 2)
    qtbot.waitUntil(lambda: not document.is_editing)
    gate.set()
    settle()
    assert (load_project(saved).settings.max_depth, document.is_dirty) == (1, True)
    document.undo()
    assert window.windowTitle() == "work – Branchwork"


def test_a_table_is_never_overwritten_nor_a_project_unasked(edited, window, settle, names, saved, table):
    before = table.read_bytes()
    saved.write_text("another")
    names += [saved.with_suffix(""), table]
    window.menus.actions["Save as"].trigger()
    settle()
    assert (table.read_bytes(), saved.read_text()) == (before, "another")
    assert load_project(f"{table}.branchwork").target == "play"


def test_a_refused_save_offers_another_file(qtbot, window, opened, settle, saved, names):
    save_project(project := full_project(), saved)
    opened(saved)
    save_project(Project(project.source, "flag"), saved)
    window.menus.actions["Save"].trigger()
    settle()
    names.append(other := saved.with_stem("other"))
    assert window.problem.save_as.isVisible()
    qtbot.mouseClick(window.problem.save_as, Qt.MouseButton.LeftButton)
    settle()
    assert (load_project(other).target, load_project(saved).target) == (project.target, "flag")


def test_a_save_spares_what_another_window_saved(window, document, opened, settle, saved):
    save_project(project := full_project(), saved)
    opened(saved)
    save_project(Project(project.source, "flag"), saved)
    window.menus.actions["Save"].trigger()
    settle()
    assert "changed elsewhere" in window.problem.label.text() and load_project(saved).target == "flag"


def test_a_damaged_project_leaves_the_work_open(window, document, opened, saved):
    saved.write_bytes(b"PK\3\4 and no more")
    assert opened("golf") is opened(saved)
    assert "is damaged" in window.problem.label.text() and window.problem.options.isHidden()
    assert recent_files() == []


def paste(window, qtbot, _):
    QGuiApplication.clipboard().setText("a\tb\n1\tx\n2\ty\n")
    window.menus.actions["Paste as a new table"].trigger()
    qtbot.mouseClick(
        next(each for each in window.findChildren(ImportDialog) if each.isVisible()).confirm, LEFT
    )


@pytest.mark.parametrize(
    "replace_work",
    [
        lambda window, qtbot, table: window.menus.actions["Penguins"].trigger(),
        lambda window, qtbot, table: drop(window, table),
        paste,
    ],
    ids=["sample", "drop", "paste"],
)
def test_other_work_opens_only_with_leave(edited, window, document, settle, qtbot, table, replace_work):
    before = document.state
    replace_work(window, qtbot, table)
    qtbot.keyClick(question(window), Qt.Key.Key_Escape)
    settle()
    assert document.state is before
    replace_work(window, qtbot, table)
    qtbot.mouseClick(question(window).discard, LEFT)
    settle()
    assert (document.state.settings.max_depth, document.is_dirty, question(window)) == (None, False, None)
    assert kept_depths() == []


def test_an_edit_made_while_other_work_loads_is_asked_about(window, document, opened, settle, gate):
    first = opened("golf")
    document.open("Opening", held(gate, lambda _: first))
    limit_depth(document, 1)
    gate.set()
    settle()
    assert question(window) and document.state.settings.max_depth == 1


def test_quitting_saves_an_edit_that_is_still_in_flight(window, document, opened, qtbot, names, saved, gate):
    opened("golf")
    document.edit("Slow", held(gate, set_setting("max_depth", 3)))
    qtbot.keyClick(window, "Q", CTRL)
    names.append(saved)
    qtbot.keyClick(question(window), Qt.Key.Key_Return)
    assert window.isVisible()
    gate.set()
    qtbot.waitUntil(window.isHidden, timeout=PATIENCE_MS)
    assert (load_project(saved).settings.max_depth, list(drafts_folder().glob("*"))) == (3, [])


def test_a_number_still_being_typed_counts_as_a_change(window, opened, qtbot):
    opened("golf")
    window.workspace.toggle_settings()
    box = next(each for each in window.workspace.settings.findChildren(QAbstractSpinBox) if each.isVisible())
    box.setFocus()
    box.selectAll()
    qtbot.keyClicks(box, "3")
    assert not window.close() and question(window)


@pytest.mark.parametrize("name", ["", "absent/work"])
def test_the_window_stays_if_the_save_comes_to_nothing(
    edited, window, document, settle, qtbot, names, tmp_path, name
):
    window.close()
    names.append(name and tmp_path / name)
    qtbot.mouseClick(question(window).save, LEFT)
    settle()
    assert window.isVisible() and document.is_dirty
    assert ("not saved. Cannot write" in window.problem.label.text()) == bool(name)


def test_a_saved_tree_opens_without_rows(window, document, opened, settle, qtbot, tmp_path):
    tree = opened("heart").model.tree
    save_tree(tree, tmp_path / "model.json")
    for name in PAGES:
        qtbot.mouseClick(window.sidebar.buttons[name], LEFT)
        settle()
    window.workspace.toggle_settings()
    opened(tmp_path / "model.json")
    page = window.workspace.pages["Tree"]
    assert page.isVisible() and str(page.viewer.tree) == str(tree) and window.problem.isHidden()
    for node in (1, len(tree) - 1):
        document.select_node(node)
        settle()
    assert window.problem.isHidden() and not (
        window.workspace.shows_settings or window.header.target.isEnabled()
    )
    for name in PAGES:
        qtbot.mouseClick(window.sidebar.buttons[name], LEFT)
        assert window.workspace.needs_rows.isVisible() == (name != "Tree")
    limit_depth(document, 1)
    assert "has no rows" in window.problem.label.text() and not document.is_dirty


def test_recent_files_are_in_the_menu_and_on_the_welcome_page(window, document, opened, settle, qtbot, table):
    other = table.with_name("a & b.csv")
    other.write_bytes(table.read_bytes())
    for each in (table, other, "golf"):
        opened(each)
    menu = window.menus.recent
    menu.aboutToShow.emit()
    assert [each.text() for each in menu.actions()[:3]] == ["a && b.csv", "golf.csv", ""]
    menu.actions()[1].trigger()
    settle()
    assert recent_files() == [table, other]

    again = Window(later := Document())
    qtbot.addWidget(again)
    again.show()
    qtbot.mouseClick(again.welcome.recent[1], LEFT)
    qtbot.waitUntil(lambda: later.is_open)
    assert later.state.dataset.source.path == other
    again.close()
    menu.actions()[-1].trigger()
    assert recent_files() == []


def test_the_copy_follows_the_work_and_writes_the_rows_once(
    edited, window, document, settle, qtbot, names, saved
):
    def wait_for_copy():
        qtbot.wait(20)
        settle()
        qtbot.wait(20)
        settle()

    wait_for_copy()
    [rows] = drafts_folder().glob("*/rows-*")
    written = rows.stat().st_mtime_ns
    limit_depth(document, 2)
    wait_for_copy()
    assert (kept_depths(), rows.stat().st_mtime_ns, len(list(rows.parent.iterdir()))) == ([2], written, 4)
    if os.name == "posix":
        private = [rows.parent, *(each for each in rows.parent.iterdir() if each.name != "lock")]
        assert not any(each.stat().st_mode & 0o077 for each in private)
    assert Draft.abandoned() == []  # as a second window would find
    names.append(saved)
    window.menus.actions["Save"].trigger()
    settle()
    assert list(drafts_folder().iterdir()) == []


def test_a_copy_that_cannot_be_kept_is_said_once(window, document, opened, settle, qtbot):
    opened("golf")
    drafts_folder().parent.mkdir(exist_ok=True)
    drafts_folder().write_text("in the way")
    with qtbot.waitSignal(document.jobs.failed):
        limit_depth(document, 1)
    assert "save often" in window.problem.label.text()


DOOMED = """
import sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from desktop.document.document import Document
from desktop.document.edits import set_setting
from desktop.document.opening import open_file
from desktop.window import Window

app, document = QApplication(), Document()
window = Window(document)
document.opened.connect(lambda: document.edit("Limit", set_setting("max_depth", 1)))
open_file(document, Path(sys.argv[1]))
app.exec()
"""


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs a kill that cannot be caught")
def test_work_is_recovered_after_a_kill(window, document, settle, qtbot, table):
    with subprocess.Popen([sys.executable, "-c", DOOMED, table]) as doomed:
        try:
            qtbot.waitUntil(lambda: any(drafts_folder().glob("*/about.json")), timeout=PATIENCE_MS)
            assert Draft.abandoned() == []
        finally:
            doomed.kill()
    table.unlink()
    window.recovery.look()
    settle()
    assert "unsaved work on “golf.csv”" in window.recovery.label.text()
    assert Draft.abandoned() == []  # only one window offers it
    qtbot.mouseClick(window.recovery.recover, LEFT)
    settle()
    state = document.state
    assert (len(state.table), state.settings.max_depth, state.dataset.source.path) == (14, 1, table)
    assert window.windowTitle() == "golf.csv* – Branchwork" and window.recovery.isHidden()
    window.close()
    qtbot.mouseClick(question(window).discard, LEFT)
    assert window.isHidden() and list(drafts_folder().iterdir()) == []


def test_a_dismissed_copy_stays_and_a_deleted_one_goes(window, document, opened, settle, qtbot):
    state = opened("golf")
    for name in ("older", "newer"):
        draft = Draft()
        draft.keep(name, state, None, SILENT)
        draft.release()
    window.recovery.look()
    settle()
    assert "“newer”" in window.recovery.label.text()
    qtbot.mouseClick(window.recovery.findChild(QToolButton), LEFT)
    qtbot.mouseClick(window.recovery.delete, LEFT)
    settle()
    assert window.recovery.isHidden() and [each.about.name for each in Draft.abandoned()] == ["newer"]


@pytest.mark.parametrize("width", [0, 1100])
def test_the_header_fits_a_small_window(window, opened, settle, width):
    opened("golf")
    window.resize(max(width, window.minimumWidth()), window.height())
    settle()
    assert window.header.layout().minimumSize().width() <= window.width() == max(width, 960)
