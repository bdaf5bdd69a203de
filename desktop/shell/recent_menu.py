"""The File menu's list of recent files."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from desktop.document.document import Document
from desktop.document.opening import open_file
from desktop.recent import forget_all, recent_files
from desktop.widgets.menu import Menu
from desktop.widgets.text import plain_caption, plain_tip


class RecentMenu(Menu):
    """Filled as it opens, since other windows add to the list too."""

    cleared = Signal()

    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__("Open &recent", parent)
        self._document = document
        self.setToolTipsVisible(True)
        self.aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        self.clear()
        paths = recent_files()
        if not paths:
            self.addAction("No recent files").setEnabled(False)
            return
        names = [path.name for path in paths]
        for path in paths:
            text = path.name if names.count(path.name) == 1 else f"{path.name} – {path.parent.name}"
            action = self.addAction(plain_caption(text), partial(self._open, path))
            action.setToolTip(plain_tip(str(path)))
        self.addSeparator()
        self.addAction("Clear this list", self._clear).setToolTip("The files themselves stay")

    def _open(self, path: Path) -> None:
        open_file(self._document, path)

    def _clear(self) -> None:
        forget_all()
        self.cleared.emit()
