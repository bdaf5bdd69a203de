"""The two editable tables: prices by attribute, and error costs by class."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableView

from desktop.theme.colours import colours
from desktop.widgets.listing import PlainTable
from desktop.widgets.models import ROOT, Index, Role
from desktop.widgets.text import plain_tip
from dtengine.costs.amounts import amount_text
from dtengine.costs.prices import Costs
from dtengine.data.text import number_text
from dtengine.kernels.compiled import Floats

NAME, COST, GROUP, DISCOUNTED, RANK = range(5)
PARTS = {COST: "cost", GROUP: "group", DISCOUNTED: "discounted"}
"""The field of a Price that each editable column holds."""

_COLUMNS = (
    ("Attribute", "A column that the tree may test"),
    ("Cost", "What one case pays to learn this value. It pays once, however often the tree asks."),
    ("Group", "Tests that share a cost, such as those on one blood sample, have the same name here"),
    ("Discounted", "The cost once another test of the group has been paid for"),
    ("Value rank", "By gain, set against cost with the present rule and weight"),
)
_LEFT, _RIGHT = (
    Qt.AlignmentFlag.AlignVCenter | side for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)


class _Grid(QAbstractTableModel):
    """Never changes itself: what is typed goes to the document, and comes back with the new state."""

    typed = Signal(int, int, str)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != self.data(index, Role.EditRole):
            self.typed.emit(index.row(), index.column(), value)
        return True

    def _repaint(self) -> None:
        if self.rowCount():
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1))


class PriceGrid(_Grid):
    def __init__(self) -> None:
        super().__init__()
        self.names: Sequence[str] = []
        self._costs = Costs()
        self._ranks: dict[str, str] = {}

    def show_prices(self, names: Sequence[str], costs: Costs) -> None:
        self._costs = costs
        if names != self.names:
            self.beginResetModel()
            self.names = names
            self.endResetModel()
        self._repaint()

    def show_ranking(self, best_first: Sequence[str]) -> None:
        self._ranks = {name: str(rank) for rank, name in enumerate(best_first, 1)}
        self._repaint()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.names)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(_COLUMNS)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() in PARTS else flags

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        title, tip = _COLUMNS[section]
        answers: dict[int, Any] = {
            Role.DisplayRole: title,
            Role.ToolTipRole: plain_tip(tip),
            Role.TextAlignmentRole: _LEFT if section in (NAME, GROUP) else _RIGHT,
        }
        return answers.get(role)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        name, column = self.names[index.row()], index.column()
        price = self._costs[name]
        amount = {COST: price.cost or None, DISCOUNTED: price.discounted}.get(column)
        match role:
            case Role.DisplayRole if amount is not None:
                return amount_text(amount, "")
            case Role.DisplayRole:
                return (name, "free", price.group, "", self._ranks.get(name, ""))[column]
            case Role.EditRole:
                return price.group if column == GROUP else "" if amount is None else number_text(amount)
            case Role.ToolTipRole:
                return plain_tip({NAME: name, GROUP: price.group}.get(column) or _COLUMNS[column][1])
            case Role.ForegroundRole if column == RANK or (column == COST and amount is None):
                return QColor(colours().muted)
            case Role.TextAlignmentRole:
                return self.headerData(column, Qt.Orientation.Horizontal, role)
        return None


class MistakeGrid(_Grid):
    """True classes down the side, and predicted ones across the top."""

    def __init__(self) -> None:
        super().__init__()
        self.classes: Sequence[str] = []
        self._matrix: Floats = np.zeros((0, 0))

    def show_matrix(self, classes: Sequence[str], matrix: Floats) -> None:
        if classes != self.classes:
            self.beginResetModel()
            self.classes, self._matrix = classes, matrix
            self.endResetModel()
        self._matrix = matrix
        self._repaint()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.classes)

    def columnCount(self, parent: Index = ROOT) -> int:
        return self.rowCount(parent)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        is_across = orientation == Qt.Orientation.Horizontal
        if role == Role.DisplayRole:
            return f"{'Called' if is_across else 'Is'} {self.classes[section]}"
        return _RIGHT if role == Role.TextAlignmentRole and is_across else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        true, said = self.classes[index.row()], self.classes[index.column()]
        cost = self._matrix[index.row(), index.column()]
        match role:
            case Role.DisplayRole:
                return amount_text(cost, "")
            case Role.EditRole:
                return number_text(cost)
            case Role.ToolTipRole:
                return plain_tip(f"What it costs to predict “{said}” for a case that is “{true}”")
            case Role.ForegroundRole if not cost:
                return QColor(colours().muted)
            case Role.TextAlignmentRole:
                return _RIGHT
        return None


def grid_view(model: QAbstractTableModel, name: str) -> QTableView:
    view = PlainTable(model, name)
    view.setAlternatingRowColors(True)
    view.setStyleSheet("QTableView::item { padding: 0 5px; }")
    view.setEditTriggers(view.editTriggers() | QTableView.EditTrigger.SelectedClicked)
    view.verticalHeader().setDefaultSectionSize(26)
    return view
