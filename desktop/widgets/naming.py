"""Asking for a name."""

from collections.abc import Callable

from PySide6.QtWidgets import QInputDialog, QWidget

LONGEST_NAME = 120


def ask_for_name(
    owner: QWidget, title: str, question: str, take: Callable[[str], object], usual: str = ""
) -> None:
    dialog = QInputDialog(owner)
    dialog.setWindowTitle(title)
    dialog.setLabelText(question)
    dialog.setTextValue(usual)
    dialog.textValueSelected.connect(lambda text: take(text.strip()[:LONGEST_NAME]))
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
