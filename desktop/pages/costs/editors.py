"""Where costs are typed: prices by attribute, error costs by class, and single amounts."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLineEdit, QTableView

from desktop.document.document import Document
from desktop.theme.colours import colours
from desktop.widgets.listing import PlainTable
from desktop.widgets.models import Answers, EditableModel, Role
from desktop.widgets.painting import LEFT, MIDDLE, RIGHT
from desktop.widgets.text import plain_tip, told_apart
from dtengine.costs.amounts import amount_text
from dtengine.costs.cells import typed_amount
from dtengine.costs.prices import Costs
from dtengine.data.text import number_text
from dtengine.errors import DataError
from dtengine.kernels.compiled import Floats

NAME, COST, GROUP, DISCOUNTED, RANK = range(5)
PARTS = {COST: "cost", GROUP: "group", DISCOUNTED: "discounted"}
"""The field of a Price that each editable column holds."""

_LETTERS_IN_HEADING = 8
_COLUMNS = (
    ("Attribute", "A column that the tree may test"),
    ("Cost", "What one case pays to learn this value. It pays once, however often the tree asks."),
    ("Group", "Tests that share a cost, such as those on one blood sample, have the same name here"),
    ("Discounted", "The cost once another test of the group has been paid for"),
    ("Value rank", "By gain, set against cost with the present rule and weight"),
)


class PriceGrid(EditableModel):
    def __init__(self) -> None:
        super().__init__(n_columns=len(_COLUMNS))
        self.names: Sequence[str] = []
        self._costs = Costs()
        self._ranks: dict[str, str] = {}

    def show_prices(self, names: Sequence[str], costs: Costs) -> None:
        self._costs = costs
        if names != self.names:
            with self.resetting(len(names), len(_COLUMNS)):
                self.names = names
        self.repaint()

    def show_ranking(self, best_first: Sequence[str]) -> None:
        self._ranks = {name: str(rank) for rank, name in enumerate(best_first, 1)}
        self.repaint()

    def is_editable(self, column: int) -> bool:
        return column in PARTS

    def heading_answers(self, section: int, is_column: bool) -> Answers:
        if not is_column:
            return {}
        title, tip = _COLUMNS[section]
        side = _alignment(section)
        return {Role.DisplayRole: title, Role.ToolTipRole: plain_tip(tip), Role.TextAlignmentRole: side}

    def cell_answers(self, row: int, column: int) -> Answers:
        name = self.names[row]
        price = self._costs[name]
        amount = {COST: price.cost or None, DISCOUNTED: price.discounted}.get(column)
        words = (name, "free", price.group, "", self._ranks.get(name, ""))[column]
        is_muted = column == RANK or (column == COST and amount is None)
        return {
            Role.DisplayRole: words if amount is None else amount_text(amount, ""),
            Role.EditRole: price.group if column == GROUP else "" if amount is None else number_text(amount),
            Role.ToolTipRole: plain_tip({NAME: name, GROUP: price.group}.get(column) or _COLUMNS[column][1]),
            Role.ForegroundRole: QColor(colours().muted) if is_muted else None,
            Role.TextAlignmentRole: _alignment(column),
        }


def _alignment(column: int) -> Qt.AlignmentFlag:
    return MIDDLE | (LEFT if column in (NAME, GROUP) else RIGHT)


class MistakeGrid(EditableModel):
    """True classes down the side, and predicted ones across the top."""

    def __init__(self) -> None:
        super().__init__()
        self.classes: Sequence[str] = []
        self._short: list[str] = []
        self._matrix: Floats = np.zeros((0, 0))

    def show_matrix(self, classes: Sequence[str], matrix: Floats) -> None:
        if classes != self.classes:
            with self.resetting(len(classes), len(classes)):
                self.classes, self._matrix = classes, matrix
                self._short = told_apart(classes, _LETTERS_IN_HEADING)
        self._matrix = matrix
        self.repaint()

    def heading_answers(self, section: int, is_column: bool) -> Answers:
        verb = "Called" if is_column else "Is"
        return {
            Role.DisplayRole: f"{verb} {self._short[section]}",
            Role.ToolTipRole: plain_tip(f"{verb} {self.classes[section]}"),
            Role.TextAlignmentRole: MIDDLE | (RIGHT if is_column else LEFT),
        }

    def cell_answers(self, row: int, column: int) -> Answers:
        true, said, cost = self.classes[row], self.classes[column], self._matrix[row, column]
        return {
            Role.DisplayRole: amount_text(cost, ""),
            Role.EditRole: number_text(cost),
            Role.ToolTipRole: plain_tip(f"What it costs to predict “{said}” for a case that is “{true}”"),
            Role.ForegroundRole: None if cost else QColor(colours().muted),
            Role.TextAlignmentRole: MIDDLE | RIGHT,
        }


def grid_view(model: QAbstractTableModel, name: str) -> QTableView:
    view = PlainTable(model, name)
    view.setAlternatingRowColors(True)
    view.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # Names often differ only at the end.
    view.setStyleSheet("QTableView::item { padding: 0 5px; }")
    view.setEditTriggers(view.editTriggers() | QTableView.EditTrigger.SelectedClicked)
    view.verticalHeader().setDefaultSectionSize(26)
    return view


class AmountBox(QLineEdit):
    """Takes an amount of any size, written as in a cost file. `what` names it in a refusal."""

    entered = Signal(object)
    """A number, or None once it is emptied."""

    def __init__(self, document: Document, what: str, tip: str, when_empty: str) -> None:
        super().__init__(placeholderText=when_empty)
        self._document, self._what = document, what
        self._amount: float | None = None
        self.setToolTip(plain_tip(tip))
        self.setAccessibleName(what)
        self.setFixedWidth(92)
        self.editingFinished.connect(self._finish)

    def show_amount(self, amount: float | None) -> None:
        self._amount = amount
        if not self.isModified():
            self.setText("" if amount is None else number_text(amount))

    def _finish(self) -> None:
        if not self.isModified():
            return
        self.setModified(False)
        try:
            self.entered.emit(typed_amount(self.text(), self._what))
        except DataError as error:
            self.show_amount(self._amount)
            self._document.refused.emit(str(error))
