"""What Qt's item models have in common, and a model for any table that is only read."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal

from desktop.widgets.text import plain_tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
CellText = Callable[[int, int], str]
"""Of a row and a column. Only the cells in view are asked for."""

_LONGEST_CELL = 1000


Answers = Mapping[int, Any]
"""What a cell or a heading has for each role."""


class TableModel(QAbstractTableModel):
    """A flat table. A subclass answers for its cells and headings, or overrides `data` if that is slow."""

    def __init__(self, parent: QObject | None = None, n_columns: int = 0) -> None:
        """Columns that are given at once can be sized before there are rows."""
        super().__init__(parent)
        self._n_rows, self._n_columns = 0, n_columns

    def cell_answers(self, row: int, column: int) -> Answers:
        return {}

    def heading_answers(self, section: int, is_column: bool) -> Answers:
        return {}

    @contextmanager
    def resetting(self, n_rows: int, n_columns: int) -> Iterator[None]:
        self.beginResetModel()
        self._n_rows, self._n_columns = n_rows, n_columns
        yield
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._n_rows

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._n_columns

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        return self.cell_answers(index.row(), index.column()).get(role)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        is_column = orientation == Qt.Orientation.Horizontal
        count = self._n_columns if is_column else self._n_rows
        return self.heading_answers(section, is_column).get(role) if 0 <= section < count else None


class EditableModel(TableModel):
    """Never changes itself: what is typed goes to the document, and comes back with the new state."""

    typed = Signal(int, int, str)

    def is_editable(self, column: int) -> bool:
        return True

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if self.is_editable(index.column()) else flags

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != self.data(index, Role.EditRole):
            self.typed.emit(index.row(), index.column(), value)
        return True

    def repaint(self) -> None:
        if self._n_rows:
            self.dataChanged.emit(self.index(0, 0), self.index(self._n_rows - 1, self._n_columns - 1))


class Texts(TableModel):
    def show(self, headings: Sequence[str], n_rows: int, text: CellText) -> None:
        with self.resetting(n_rows, len(headings)):
            self._headings, self._text = headings, text

    def heading_answers(self, section: int, is_column: bool) -> Answers:
        return {Role.DisplayRole: self._headings[section] if is_column else section + 1}

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        text = self._text(index.row(), index.column())[:_LONGEST_CELL]
        return " ".join(text.splitlines()) if role == Role.DisplayRole else plain_tip(text)
