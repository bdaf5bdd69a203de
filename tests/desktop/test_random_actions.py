"""A seeded user who clicks, drags and types at random all over the window, often without waiting.

The seed also says when each job's result arrives, so that late results are met on a fast machine too.
BRANCHWORK_RANDOM_SEED gives another run.
"""

import os
import random
from collections import Counter
from functools import partial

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

from desktop.document.opening import open_sample
from desktop.pages.registry import PAGES
from dtengine.samples import sample

N_ACTIONS = 2000
TURNS_TO_LAY_OUT = 4
LEFT, Key, Modifier = Qt.MouseButton.LeftButton, Qt.Key, Qt.KeyboardModifier
KEY_NAMES = "Up Down Left Right Space Return Escape Tab Home End Delete G A L"
KEYS = [Key[f"Key_{name}"] for name in KEY_NAMES.split()]
TEXTS = ["0", "1", "2", "3", "7", "0.5", "-4", "55", "1e9", "", "yes", "<b>", "a & b", "=1+1", "2020-07-01"]
NEVER_MS = UNTIL_IDLE = 10**9
HANDLERS = ("mousePressEvent", "mouseReleaseEvent", "keyPressEvent")


def is_control(widget):
    """Qt's own controls, and any widget of ours that handles the pointer or keys."""
    ours = [kind for kind in type(widget).__mro__ if kind.__module__.startswith("desktop")]
    stock = QAbstractButton | QComboBox | QLineEdit | QAbstractSpinBox
    is_view = isinstance(widget.parent(), QAbstractScrollArea) and widget is widget.parent().viewport()
    return (
        isinstance(widget, stock) or is_view or any(name in vars(kind) for kind in ours for name in HANDLERS)
    )


class Delays:
    """Holds back the jobs' results and the window's timers, to let them through one at a time."""

    def __init__(self, window):
        self._window, self._jobs = window, window.document.jobs
        self._jobs._ended.disconnect()

    @property
    def are_jobs_working(self):
        return not all(future.done() for future in self._jobs._running)

    def results(self):
        """Once no job is working. How many were replaced is a matter of timing, so those go at once."""
        jobs = self._jobs
        for future, job in list(jobs._running.items()):
            if jobs._wanted.get(job.key) is not job:
                jobs._deliver(future)
        return [partial(jobs._deliver, future) for future in jobs._running]

    def timers(self):
        """Also keeps them from firing by themselves."""
        timers = self._window.findChildren(QTimer) + self._window.document.findChildren(QTimer)
        timers.remove(self._jobs._drawn)
        for timer in timers:
            if timer.interval() != NEVER_MS:
                timer.setInterval(NEVER_MS)
        return [partial(fire, timer) for timer in timers if timer.isActive()]


def fire(timer):
    if timer.isSingleShot():
        timer.stop()
    timer.timeout.emit()


class RandomUser:
    """Each turn first schedules the next, so that menus and dialogs with their own loops are used too."""

    def __init__(self, window, seed):
        self.window, self.seed, self.random, self.count = window, seed, random.Random(seed), 0
        self.pages, self.during_jobs, self.last = Counter(), 0, []
        self.is_done, self._delays, self._patience = False, Delays(window), UNTIL_IDLE
        self._calm_turns = 0

    def take_turn(self):
        delays, is_spent = self._delays, self.count == N_ACTIONS
        left = QApplication.activePopupWidget() or open_dialog()
        self._calm_turns = 0 if delays.are_jobs_working else self._calm_turns + 1
        if QApplication.activeWindow() is not (front := open_dialog() or self.window):
            front.activateWindow()  # There is no window manager to do it.
        is_calm = self._calm_turns > TURNS_TO_LAY_OUT
        if is_spent and is_calm and not left and not delays.results():
            self.is_done = True
            return
        is_waiting = bool(self._patience) or is_spent
        QTimer.singleShot(int(is_waiting and not self._calm_turns), self.window, self.take_turn)
        if is_spent and left:
            left.close()  # a loop of its own would never return
        elif not is_waiting:
            self._act()
        elif is_calm:
            self._wait()
        delays.timers()

    def _wait(self):
        results = self._delays.results()
        self._calm_turns, self._patience = 0, max(self._patience - 1, 0) if results else 0
        if due := results + self._delays.timers():
            self.random.choice(due)()

    def _act(self):
        self.count, self._calm_turns = self.count + 1, 0
        self.random.seed(f"{self.seed} {self.count}")
        self.during_jobs += not self.window.document.jobs.idle
        [self._patience] = self.random.choices([0, 1, 3, UNTIL_IDLE], [55, 15, 15, 15])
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
        name = widget.accessibleName() or widget.toolTip()[:50]
        self.last.append(f"{type(widget).__name__} in {type(widget.parent()).__name__} {chance:.2f} {name}")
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
            # The application's focus can still be in a closed drop-down, which no real key would reach.
            QTest.keyClick(widget.window().focusWidget() or widget, self.random.choice(KEYS))


def open_dialog():
    shown = (
        each for each in QApplication.topLevelWidgets() if isinstance(each, QDialog) and each.isVisible()
    )
    return QApplication.activeModalWidget() or next(shown, None)


def test_random_actions_all_over_the_window_end_with_no_error(qtbot, window, document, monkeypatch, tmp_path):
    """The fixtures fail it if a slot or job raised, or if a thread is left."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: True)
    user = RandomUser(window, int(os.environ.get("BRANCHWORK_RANDOM_SEED", "0")))
    open_sample(document, sample("heart"))
    QTimer.singleShot(0, window, user.take_turn)
    try:
        qtbot.waitUntil(lambda: user.is_done, timeout=900_000)
    finally:
        print("The last actions:", *user.last[-30:], sep="\n")
        QApplication.clipboard().clear()
    assert set(user.pages) == set(PAGES) and user.during_jobs > N_ACTIONS / 20
    assert not document.is_editing
