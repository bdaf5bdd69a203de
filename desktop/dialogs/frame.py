"""What the dialogs have in common."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLayout, QPlainTextEdit, QWidget

from desktop.document.document import Document
from desktop.widgets.layout import column, panel


class JobDialog(QDialog):
    """Its jobs have it as their key, and end when it closes."""

    def __init__(self, title: str, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.document, self.jobs = document, document.jobs
        self.finished.connect(lambda: self.jobs.drop(self))

    def set_parts(self, top: QLayout, body: QWidget, bottom: QLayout, *banners: QWidget) -> None:
        parts = (panel(top, "top"), *banners, body, panel(bottom, "bottom"))
        self.setLayout(column(*parts, spacing=0, grow=body))


def text_view(tip: str) -> QPlainTextEdit:
    """Text to read and copy."""
    box = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    box.setToolTip(tip)
    return box
