"""The question before unsaved work is closed."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from desktop.widgets.buttons import button
from desktop.widgets.layout import STRETCH, column, row
from desktop.widgets.text import Label
from dtengine.data.notes import quoted


class UnsavedDialog(QDialog):
    def __init__(
        self, name: str, parent: QWidget, on_save: Callable[[], object], on_discard: Callable[[], object]
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Unsaved changes")
        self.setFixedWidth(460)
        self.save = button("Save", "Save the work, then go on", lambda: self._end(on_save), "primary")
        self.discard = button("Don’t save", "Go on, and lose the changes", lambda: self._end(on_discard))
        self.cancel = button("Cancel", "Go back to the work", self.reject)
        layout = column(
            Label(f"Save your work on {quoted(name)} as a project?", "heading", wrap=True),
            Label(
                "A project keeps the rows, your choices and the trees in a file of its own. "
                "The table's file is never changed.",
                "muted",
                wrap=True,
            ),
            12,
            row(self.discard, STRETCH, self.cancel, self.save),
            margins=24,
        )
        self.setLayout(layout)
        self.resize(self.width(), layout.heightForWidth(self.width()))
        self.save.setDefault(True)
        self.save.setFocus()

    def _end(self, answer: Callable[[], object]) -> None:
        self.accept()
        answer()
