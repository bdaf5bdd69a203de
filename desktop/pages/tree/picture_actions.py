"""Copying and saving the tree as it is opened and coloured on screen."""

from pathlib import Path

from PySide6.QtGui import QAction, QGuiApplication

from desktop.canvas.canvas import TreeCanvas
from desktop.canvas.pictures import Picture
from desktop.dialogs.files import PICTURES, ask_where_to_save
from desktop.document.document import Document


class PictureActions:
    def __init__(self, canvas: TreeCanvas, document: Document) -> None:
        self._canvas, self._document = canvas, document
        self.copy = QAction("Copy picture", canvas, toolTip="Copy the tree as it is now opened and coloured")
        self.save = QAction("Save picture…", canvas, toolTip="Save the tree as PNG, SVG or PDF")
        self.copy.triggered.connect(self._copy)
        self.save.triggered.connect(self._ask_where)

    def picture(self) -> Picture | None:
        scene = self._canvas.viewer.scene
        return Picture(scene, self._canvas.scale) if scene else None

    def _copy(self) -> None:
        if picture := self.picture():
            clipboard = QGuiApplication.clipboard()
            self._document.jobs.run(
                self, lambda _: picture.image(), clipboard.setImage, "Copying the picture"
            )

    def _ask_where(self) -> None:
        if picture := self.picture():

            def save(path: Path) -> None:
                self._document.jobs.write(path, lambda _: picture.save(path))

            ask_where_to_save(self._canvas, self._document.state, "picture", PICTURES, save)
