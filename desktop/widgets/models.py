"""What Qt's item models have in common, and a model for any table that is only read."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from desktop.widgets.text import plain_tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
CellText = Callable[[int, int], str]
"""Of a row and a column. Only the cells in view are asked for."""

_LONGEST_CELL = 1000


class Texts(QAbstractTableModel):
    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.show((), 0, lambda *_: "")

    def show(self, headings: Sequence[str], n_rows: int, text: CellText) -> None:
        self.beginResetModel()
        self._headings, self._n_rows, self._text = headings, n_rows, text
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._n_rows

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole:
            return None
        return self._headings[section] if orientation == Qt.Orientation.Horizontal else section + 1

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        text = self._text(index.row(), index.column())[:_LONGEST_CELL]
        return " ".join(text.splitlines()) if role == Role.DisplayRole else plain_tip(text)
