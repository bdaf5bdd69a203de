"""What the dialogs of this folder have in common."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QPushButton, QWidget
from shiboken6 import isValid

from desktop.dialogs.files import saved_text
from desktop.dialogs.frame import JobDialog
from desktop.document.document import Document
from desktop.document.state import State
from desktop.widgets.buttons import button
from desktop.widgets.layout import STRETCH, Item, column, row
from desktop.widgets.messages import Banner
from desktop.widgets.text import ElidedLabel
from dtengine.progress import Progress


class ExportDialog(JobDialog):
    """Works on the state that it was opened with.

    A file that it is writing is finished even after it closes, unless the user has pressed Cancel.
    """

    def __init__(self, title: str, document: Document, parent: QWidget, state: State) -> None:
        super().__init__(title, document, parent)
        self.state = state
        self.problem, self.remark = Banner("warning", closable=False), ElidedLabel(look="muted")
        self.dismiss = button("Close", "Stop any work, and close this", self._cancel)
        self._writing: Path | None = None
        self.jobs.written.connect(self._take_written)

    def write(self, path: Path, work: Callable[[Progress], object]) -> None:
        def stop(message: str) -> None:
            if isValid(self):
                self.problem.say(message)
                self.rest("Nothing was saved.")
            else:
                self.jobs.report(message)

        self._writing = path
        self.problem.say("")
        self.dismiss.setText("Cancel")
        self.jobs.write(path, work, stop)

    def rest(self, remark: str) -> None:
        """Show that the dialog's work has ended."""
        self.remark.setText(remark)
        self.dismiss.setText("Close")

    def _take_written(self, path: Path) -> None:
        if path == self._writing:
            self.rest(saved_text(path))

    def _cancel(self) -> None:
        self.jobs.drop(self._writing)
        self.reject()

    def lay_out(self, top: Item, body: QWidget, *buttons: QPushButton) -> None:
        """The last button is the one that Enter presses."""
        bottom = row(self.remark, self.dismiss, *buttons, margins=16, grow=self.remark)
        self.set_parts(column(top, STRETCH, margins=16, spacing=0), body, bottom, self.problem)
        buttons[-1].setDefault(True)
        self.setMinimumSize(680, 420)
        self.resize(840, 540)
        self.setFocus()
