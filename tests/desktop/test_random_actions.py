"""A seeded user who clicks, drags and types at random all over the window, often without waiting.

BRANCHWORK_RANDOM_SEED gives another run. A job's timing can change the course of any.
"""

import os
import random
from collections import Counter, deque

import shiboken6
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QWidget,
)

from desktop.pages.registry import PAGES

N_ACTIONS = 2000
LEFT, Key, Modifier = Qt.MouseButton.LeftButton, Qt.Key, Qt.KeyboardModifier
KEY_NAMES = "Up Down Left Right Space Return Escape Tab Home End Delete G A L"
KEYS = [Key[f"Key_{name}"] for name in KEY_NAMES.split()]
TEXTS = ["0", "1", "2", "3", "7", "0.5", "-4", "55", "1e9", "", "yes", "<b>", "a & b", "=1+1", "2020-07-01"]
HANDLERS = ("mousePressEvent", "mouseReleaseEvent", "keyPressEvent")


def is_control(widget):
    """Qt's own controls, and any widget of ours that handles the pointer or keys."""
    ours = [kind for kind in type(widget).__mro__ if kind.__module__.startswith("desktop")]
    stock = QAbstractButton | QComboBox | QLineEdit | QAbstractSpinBox
    is_view = isinstance(widget.parent(), QAbstractScrollArea) and widget is widget.parent().viewport()
    return (
        isinstance(widget, stock) or is_view or any(name in vars(kind) for kind in ours for name in HANDLERS)
    )


class RandomUser:
    """Each action first schedules the next, so that menus and dialogs with their own loops are used too."""

    def __init__(self, window, seed):
        self.window, self.random, self.count = window, random.Random(seed), 0
        self.pages, self.during_jobs, self.last = Counter(), 0, deque(maxlen=30)
        self._is_waiting = False

    def act(self):
        if self.count == N_ACTIONS:
            return
        is_idle = self.window.document.jobs.idle
        QTimer.singleShot(5 * self._is_waiting, self.window, self.act)
        if self._is_waiting and not is_idle:
            return
        self.count, self.during_jobs = self.count + 1, self.during_jobs + (not is_idle)
        self._is_waiting = self.random.random() < 0.15
        self.pages[self.window.workspace.page_name] += 1
        popup, dialog, chance = QApplication.activePopupWidget(), open_dialog(), self.random.random()
        if popup:
            self._use_popup(popup)
        elif isinstance(dialog, QFileDialog) or (dialog and chance < 0.1):
            QTest.keyClick(dialog, Key.Key_Escape)
        elif dialog:
            self._use_control(dialog)
        elif chance < 0.05:
            self._use_control(self.window.sidebar)
        elif chance < 0.08:
            QTest.keyClick(
                self.window,
                Key.Key_Z,
                self.random.choice(
                    [Modifier.ControlModifier] * 2 + [Modifier.ControlModifier | Modifier.ShiftModifier]
                ),
            )
        elif chance < 0.095:
            bar = self.window.menuBar()
            QTest.mouseClick(bar, LEFT, pos=bar.actionGeometry(self.random.choice(bar.actions())).center())
        else:
            self._use_control(self.window if chance < 0.17 else self.window.workspace)

    def _use_popup(self, popup):
        if not isinstance(popup, QMenu):
            for key in [self.random.choice([Key.Key_Up, Key.Key_Down])] * self.random.randrange(4) + [
                Key.Key_Return
            ]:
                QTest.keyClick(popup.focusWidget() or popup, key)
            popup.close()
            return
        usable = [each for each in popup.actions() if each.isEnabled() and each.text() not in ("", "&Quit")]
        if usable and self.random.random() < 0.9:
            self.last.append(f"menu {(action := self.random.choice(usable)).text()}")
            popup.setActiveAction(action)
            QTest.keyClick(QApplication.activePopupWidget(), Key.Key_Return)
        else:
            QTest.keyClick(popup, Key.Key_Escape)

    def _use_control(self, area):
        shown = [each for each in area.findChildren(QWidget) if each.isVisible() and each.isEnabled()]
        if not (controls := [each for each in shown if is_control(each)]):
            return
        widget, chance = self.random.choice(controls), self.random.random()
        start, end = (
            QPoint(*(self.random.randrange(max(side, 1)) for side in widget.size().toTuple())) for _ in "12"
        )
        self.last.append(f"{type(widget).__name__} in {type(widget.parent()).__name__} {chance:.2f}")
        if isinstance(widget, QLineEdit | QAbstractSpinBox):
            widget.setFocus()
            widget.selectAll()
            QTest.keyClicks(widget, self.random.choice(TEXTS) + "\r")
        elif isinstance(widget, QAbstractButton | QComboBox):
            QTest.mouseClick(widget, LEFT)
        elif chance < 0.35:
            QTest.mouseClick(widget, LEFT, pos=start)
        elif chance < 0.45:
            QTest.mouseDClick(widget, LEFT, pos=start)
        elif chance < 0.65:
            for event, point in ((QTest.mousePress, start), (None, end), (QTest.mouseRelease, end)):
                if shiboken6.isValid(widget):
                    event(widget, LEFT, pos=point) if event else QTest.mouseMove(widget, point)
        elif chance < 0.72:
            QApplication.sendEvent(
                widget, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, start, widget.mapToGlobal(start))
            )
        else:
            widget.setFocus()
            QTest.keyClick(QApplication.focusWidget() or widget, self.random.choice(KEYS))


def open_dialog():
    shown = (
        each for each in QApplication.topLevelWidgets() if isinstance(each, QDialog) and each.isVisible()
    )
    return QApplication.activeModalWidget() or next(shown, None)


def test_random_actions_all_over_the_window_end_with_no_error(
    qtbot, window, document, opened, settle, monkeypatch, tmp_path
):
    """The fixtures fail it if a slot or job raised, or if a thread is left."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: True)
    opened("heart")
    user = RandomUser(window, int(os.environ.get("BRANCHWORK_RANDOM_SEED", "0")))

    def is_over():
        """Also closes what is still open, since a loop of its own would never return."""
        if user.count == N_ACTIONS and (left := QApplication.activePopupWidget() or open_dialog()):
            left.close()
        return user.count == N_ACTIONS and not left

    closer = QTimer(window, interval=50)
    closer.timeout.connect(is_over)
    closer.start()
    QTimer.singleShot(0, window, user.act)
    try:
        qtbot.waitUntil(is_over, timeout=900_000)
    finally:
        print("The last actions:", *user.last, sep="\n")
        QApplication.clipboard().clear()
    settle()
    assert set(user.pages) == set(PAGES) and user.during_jobs > N_ACTIONS / 20
    assert not document.is_editing
