"""The strip along the bottom: the tree in one line, and the running work with its Cancel."""

from pathlib import Path

from PySide6.QtCore import QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QProgressBar

from desktop.dialogs.files import saved_text
from desktop.dialogs.testing import TESTING_TIP, TestingMenu
from desktop.document.document import Document
from desktop.document.figures import phrases
from desktop.document.state import State
from desktop.widgets.buttons import button
from desktop.widgets.figures import paid_text
from desktop.widgets.layout import STRETCH, Panel, panel, row
from desktop.widgets.text import ElidedLabel, Label, plain_tip

# Work that is over within one tick never shows, so quick edits do not make the bar flicker.
_TICK_MS = 120
_STEPS = 1000
_REMARK_MS = 8000
_FOR_READING = (".pdf", ".html", ".png", ".svg", ".xlsx", ".csv", ".txt")
"""To open any other file, such as a script, might be to run it."""


class StatusBar(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__("bottom")
        self.setFixedHeight(30)
        self._document = document
        self.summary, self.message = ElidedLabel(look="small"), Label(look="small")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(120)
        self.cancel = button("Cancel", "Stop this work. Nothing is lost.", document.jobs.cancel, "link")
        self._work = panel(row(self.message, self._bar, self.cancel, spacing=10))
        self._work.hide()
        self.check = button("Check accuracy", "Test the method on unseen rows", document.build, "link")
        self.check.hide()
        self.remark = ElidedLabel(look="strong")
        self._fading = QTimer(self, interval=_REMARK_MS, singleShot=True)
        self._fading.timeout.connect(self._forget_remark)
        self._written = Path()
        self.open = button("", "See what was saved", self._open_written, "link")
        self.open.hide()
        self.change = button("Change", TESTING_TIP, self._offer_tests, "link")
        self.change.hide()
        self.tests = TestingMenu(document, self)
        parts = (self.summary, self.change, self.check, STRETCH, self.remark, self.open, self._work)
        self.setLayout(row(*parts, margins=(16, 0, 12, 0), spacing=12))
        self._ticks = QTimer(self, interval=_TICK_MS)
        self._ticks.timeout.connect(self._show_work)
        document.jobs.changed.connect(self._watch_work)
        document.changed.connect(self._show_summary)
        document.closed.connect(self._forget_work)
        document.jobs.written.connect(self._offer_written)
        document.history.moved.connect(self._forget_remark)

    def say(self, text: str) -> None:
        """Show a remark for a few seconds."""
        self.remark.setText(text)
        self.open.hide()
        self._fading.start()

    def _offer_tests(self) -> None:
        self.tests.popup(self.change.mapToGlobal(self.change.rect().topLeft()))

    def _offer_written(self, path: Path) -> None:
        """Offer to open the saved file, until the work next changes."""
        self.say(saved_text(path))
        self._fading.stop()
        self._written = path if path.suffix.lower() in _FOR_READING else path.parent
        self.open.setText("Open" if self._written is path else "Open the folder")
        self.open.show()

    def _open_written(self) -> None:
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(self._written)):
            self.say("No program on this computer offered to open it.")

    def _forget_remark(self) -> None:
        self.remark.clear()
        self.open.hide()

    def _forget_work(self) -> None:
        self._forget_remark()
        self.summary.clear()
        self.check.hide()
        self.change.hide()

    def _show_summary(self) -> None:
        document, state = self._document, self._document.state
        is_unchecked = state.model is not None and not state.validated and not document.is_validating
        problem = document.build_problem if is_unchecked else ""
        self.summary.setText(_summary(state) + (f" · accuracy unknown: {problem}" if problem else ""))
        self.check.setVisible(is_unchecked and not problem)
        self.change.setVisible(document.has_rows and bool(state.model or document.build_problem))
        found = state.validation
        self.summary.setToolTip(plain_tip(found.drift or found.other_test if found else ""))

    def _watch_work(self) -> None:
        if self._document.jobs.activities and not self._ticks.isActive():
            self._ticks.start()

    def _show_work(self) -> None:
        activities = self._document.jobs.activities
        self._work.setVisible(bool(activities))
        if not activities:
            self._ticks.stop()
            return
        oldest = activities[0]
        self.message.setText(f"{(oldest.message or oldest.label).removesuffix('.')}…")
        self._bar.setMaximum(_STEPS if oldest.done else 0)
        self._bar.setValue(int(oldest.done * _STEPS))


def _summary(state: State) -> str:
    if state.model is None:
        return ""
    tree, found = state.model.tree, state.validation
    parts = phrases(tree, found)
    # A tree that was grown for the cost of its mistakes gives up accuracy for that, so the cost comes first.
    parts.insert(len(parts) - bool(found and tree.target.error_costs is not None), paid_text(tree, found))
    differs = found.drift.partition(".")[0] if found else ""
    return " · ".join(filter(None, [differs, *parts, f"tested on {found.where}" if found else ""]))
