"""What the dialogs of this folder have in common."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QPushButton, QWidget
from shiboken6 import isValid

from desktop.dialogs.files import saved_text
from desktop.document.document import Document
from desktop.document.state import State
from desktop.widgets.buttons import button
from desktop.widgets.layout import STRETCH, Item, column, panel, row
from desktop.widgets.messages import Banner
from desktop.widgets.text import ElidedLabel
from dtengine.progress import Progress

_MOST_LETTERS_SHOWN = 20_000


class ExportDialog(QDialog):
    """Works on the state that it was opened with. Its jobs have it as their key, and end when it closes.

    A file that it is writing is finished even then, unless the user has pressed Cancel.
    """

    def __init__(self, title: str, document: Document, parent: QWidget, state: State) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.jobs, self.state = document.jobs, state
        self.problem, self.remark = Banner("warning", closable=False), ElidedLabel(look="muted")
        self.dismiss = button("Close", "Stop any work, and close this", self._cancel)
        self._writing: Path | None = None
        self.jobs.written.connect(self._take_written)
        self.finished.connect(lambda: self.jobs.drop(self))

    def write(self, path: Path, work: Callable[[Progress], object]) -> None:
        def stop(message: str) -> None:
            if isValid(self):
                self.problem.say(message)
                self.rest("Nothing was saved.")
            elif message:
                self.jobs.failed.emit(message)

        self._writing = path
        self.problem.say("")
        self.dismiss.setText("Cancel")
        self.jobs.write(path, work, stop)

    def rest(self, remark: str) -> None:
        """Its work has ended."""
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
        head = panel(column(top, STRETCH, margins=16, spacing=0), "top")
        self.setLayout(column(head, self.problem, body, panel(bottom, "bottom"), spacing=0, grow=body))
        buttons[-1].setDefault(True)
        self.setMinimumSize(680, 420)
        self.resize(840, 540)
        self.setFocus()


class CodeDialog(ExportDialog):
    """Shows text to be run elsewhere."""

    def __init__(self, title: str, document: Document, parent: QWidget, state: State) -> None:
        super().__init__(title, document, parent, state)
        self.code = ""
        self.view = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        family = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        self.view.setStyleSheet(f'QPlainTextEdit {{ font-family: "{family}"; }}')
        self.view.setToolTip("Copy takes all of it, however much is shown")
        self.body = panel(row(self.view, margins=16))
        self.copy = button("Copy", "Put all of the text on the clipboard", self._copy, "primary")

    def show_code(self, code: str) -> None:
        self.code = code
        hidden = len(code) - _MOST_LETTERS_SHOWN
        self.view.setPlainText(
            code[:_MOST_LETTERS_SHOWN] + f"\n… and {hidden:,} more characters" * (hidden > 0)
        )
        self.copy.setEnabled(bool(code))

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.code)
        self.remark.setText("Copied to the clipboard.")
