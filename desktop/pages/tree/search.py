"""The search box: it marks the nodes that mention its text, and Enter visits them in turn."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit

from desktop.canvas.canvas import TreeCanvas
from desktop.jobs import Jobs
from desktop.widgets.text import Label
from dtengine.graph.search import find_nodes

_NONE = np.empty(0, np.intp)


class SearchBox(QLineEdit):
    def __init__(self, canvas: TreeCanvas, jobs: Jobs) -> None:
        super().__init__(placeholderText="Find in the tree", clearButtonEnabled=True)
        self.tally = Label(look="small")
        """Says how many were found. The toolbar places it."""
        self._canvas, self._jobs = canvas, jobs
        self._matches = _NONE
        self._visited: int | None = None
        self._steps_owed = 0
        self.setFixedWidth(140)
        self.setAccessibleName("Find in the tree")
        self.setToolTip(
            "Mark the nodes that mention this. Enter goes to the next, Shift+Enter to the previous."
        )
        self.setStyleSheet("QToolButton { padding: 0; min-height: 0; border: none; }")
        self.tally.hide()
        self.textChanged.connect(self._search)
        canvas.viewer.scene_changed.connect(self._follow_scene)
        self._tree = canvas.viewer.tree

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._step(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        elif event.key() == Qt.Key.Key_Escape:
            self.clear()
            self._canvas.setFocus()
        else:
            super().keyPressEvent(event)

    def _follow_scene(self) -> None:
        if self._canvas.viewer.tree is self._tree:
            self._canvas.set_matches(self._matches)
        else:
            self._search()

    def _search(self) -> None:
        tree, text = self._canvas.viewer.tree, self.text()
        self._tree, self._matches, self._steps_owed = tree, _NONE, 0
        if tree is not None and text.strip():
            self._jobs.run(self, lambda progress: find_nodes(tree, text, progress), self._found)
        else:
            self._jobs.drop(self)
            self._found(_NONE)

    def _found(self, matches: NDArray[np.intp]) -> None:
        self._matches, self._visited = matches, None
        self._canvas.set_matches(matches)
        self.tally.setText(f"{len(matches):,} found" if len(matches) else "None found")
        self.tally.setVisible(bool(self.text().strip()))
        if self._steps_owed:
            self._step(self._steps_owed)

    def _step(self, step: int) -> None:
        self._steps_owed = step if self._jobs.is_running(self) else 0
        if len(self._matches):
            position = min(step, 0) if self._visited is None else self._visited + step
            self._visited = position % len(self._matches)
            self.tally.setText(f"{self._visited + 1:,} of {len(self._matches):,}")
            self._canvas.viewer.go_to(int(self._matches[self._visited]), readable=True)
