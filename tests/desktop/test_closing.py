"""Closing the window never loses a file that is being written."""

import os
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog

from desktop.document.edits import set_setting
from desktop.folders import drafts_folder
from desktop.pages.registry import PAGES
from desktop.shell.saving import UnsavedDialog
from desktop.theme.style import apply_theme
from dtengine.samples import sample

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def gate(monkeypatch):
    """Each file is held just before it takes its name, until this is set."""
    gate, replace = threading.Event(), os.replace
    monkeypatch.setattr(os, "replace", lambda *paths: gate.wait() and replace(*paths))
    yield gate
    gate.set()


@pytest.fixture
def start_saving(window, opened, settle, qtbot, monkeypatch, gate):
    """Call it with a command's name and a path. It returns the command's dialog, if it has one."""
    opened("golf")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(sample("golf").path), ""))
    monkeypatch.setattr(QFileDialog, "open", lambda dialog: dialog.done(QFileDialog.DialogCode.Accepted))

    def start(command, path):
        monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(path)])
        window.menus.actions[command].trigger()
        if window.document.jobs.is_writing:
            return None
        settle()
        [dialog] = (each for each in window.findChildren(QDialog) if each.isVisible())
        qtbot.mouseClick(dialog.save, LEFT)
        return dialog

    return start


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("Report for a manager", "report.html"),
        ("Picture", "tree.png"),
        ("Python function", "tree.py"),
        ("SQL query", "tree.sql"),
        ("Score a file", "scored.csv"),
    ],
)
def test_the_window_closes_once_the_file_is_whole(
    window, start_saving, gate, settle, tmp_path, command, name
):
    if dialog := start_saving(command, tmp_path / name):
        dialog.close()
    assert not window.close()
    assert "Closing once" in window.status.remark.text()
    gate.set()
    settle()
    assert not window.isVisible()
    assert (tmp_path / name).stat().st_size > 100


@pytest.mark.parametrize(("command", "name"), [("Python function", "tree.py"), ("SQL query", "tree.sql")])
def test_a_file_that_cannot_be_written_keeps_it_open(
    window, start_saving, gate, settle, tmp_path, command, name
):
    dialog = start_saving(command, tmp_path / name)
    if dialog:
        dialog.close()
    window.close()
    (tmp_path / name).mkdir()
    gate.set()
    settle()
    assert window.isVisible()
    assert name in window.problem.label.text()


def test_cancelling_the_file_keeps_it_open_for_good(window, start_saving, gate, settle, tmp_path):
    start_saving("Python function", tmp_path / "tree.py")
    window.close()
    window.menus.actions["Cancel the running work"].trigger()
    gate.set()
    start_saving("Python function", tmp_path / "other.py")
    settle()
    assert window.isVisible()


def test_close_asks_about_unsaved_work_and_returns_to_the_start_screen(
    window, document, opened, settle, qtbot
):
    opened("golf")
    for page in PAGES:
        document.show_page(page)
        settle()
    window.workspace.toggle_settings()
    document.edit("Depth", set_setting("max_depth", 1))
    qtbot.waitUntil(lambda: any(drafts_folder().glob("*/about.json")))

    def close(answer):
        qtbot.keyClick(window, Qt.Key.Key_W, Qt.KeyboardModifier.ControlModifier)
        [dialog] = [each for each in window.findChildren(UnsavedDialog) if each.isVisible()]
        qtbot.mouseClick(getattr(dialog, answer), Qt.MouseButton.LeftButton)
        settle()

    close("cancel")
    assert document.state.settings.max_depth == 1
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    document.edit("Depth", set_setting("max_depth", 2))  # still on its way when the work is let go
    close("discard")
    assert not document.is_open and window.welcome.isVisible()
    assert (window.windowTitle(), window.status.summary.text()) == ("Branchwork", "")
    assert not any(window.menus.actions[name].isEnabled() for name in ("Close", "Save", "Undo"))
    assert not list(drafts_folder().glob("*/"))
    apply_theme("dark")
    assert len(opened("restaurant").table) == 12 and window.workspace.pages["Tree"].isVisible()
    window.menus.actions["Close"].trigger()
    assert not document.is_open
