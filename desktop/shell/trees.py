"""The header's button for the project's trees: which one is being worked on, and the way to the others."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QPushButton

from desktop.document import tree_edits
from desktop.document.document import Document
from desktop.widgets.menu import Menu
from desktop.widgets.text import plain_caption, plain_tip

_WIDEST_NAME = 110
_TIP = "Switch to another tree, start one, or compare two"


class TreesButton(QPushButton):
    def __init__(self, document: Document, commands: list[QAction]) -> None:
        """The commands are listed beneath the trees."""
        super().__init__()
        self._document = document
        self.setAccessibleName("Trees")
        self.setToolTip(_TIP)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.trees, self._listed = Menu(self, toolTipsVisible=True), QActionGroup(self)
        self._line = self.trees.addSeparator()
        self.trees.addActions(commands)
        self.setMenu(self.trees)
        self.trees.aboutToShow.connect(self._list)
        document.changed.connect(self._refresh)

    def _refresh(self) -> None:
        name = " ".join(self._document.state.name.split())
        shown = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, _WIDEST_NAME)
        self.setText(plain_caption(f"{shown} ▾"))
        self.setToolTip(plain_tip(f"You are working on “{name}”. {_TIP}."))
        self.setVisible(self._document.has_rows)

    def _list(self) -> None:
        from dtengine.data.text import count_text  # needs pandas, which an open table has loaded

        for action in self._listed.actions():
            self._listed.removeAction(action)
            self.trees.removeAction(action)
            action.deleteLater()
        state = self._document.state
        models = {state.name: state.model} | {each.name: each.model for each in state.trees}
        for name in sorted(models, key=str.casefold):
            model = models[name]
            size = count_text(model.tree.n_leaves, "leaf", "leaves") if model else ""
            action = QAction(f"{plain_caption(name)}\t{size}", self._listed, checkable=True)
            action.setChecked(name == state.name)
            action.setToolTip("Work on this tree. The others stay as they are.")
            action.triggered.connect(partial(self._switch, name))
            self.trees.insertAction(self._line, action)

    def _switch(self, name: str, _checked: bool = False) -> None:
        tree_edits.switch_to(self._document, name)
