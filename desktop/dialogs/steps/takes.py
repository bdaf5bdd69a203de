"""The grid in which the columns and summaries to take are ticked."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QHeaderView

from desktop.widgets.listing import PlainTable
from desktop.widgets.models import Answers, Index, Role, TableModel
from desktop.widgets.text import plain_tip
from dtengine.data.column import Column
from dtengine.data.steps.summaries import How, Take
from dtengine.data.table import Table

_TITLES = {
    How.VALUE: ("As it is", "Its value, where the rows of a key agree on one"),
    How.COUNT: ("Count", "How many rows there are"),
    How.SUM: ("Sum", "The total of its values"),
    How.MEAN: ("Mean", "The mean of its values"),
    How.MIN: ("Min", "Its smallest or earliest value"),
    How.MAX: ("Max", "Its largest or latest value"),
    How.LATEST: ("Latest", "Its value in the latest row that has one"),
}
_HOWS = list(_TITLES)


class Takes(TableModel):
    """A line for the count of rows, and then one for each column."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__(n_columns=1 + len(_HOWS))
        self._columns: list[Column | None] = []
        self._ticked: dict[tuple[str, How], Take] = {}

    @property
    def takes(self) -> tuple[Take, ...]:
        return tuple(self._ticked.values())

    def show(self, table: Table, without: Collection[str], takes: Sequence[Take]) -> None:
        columns = [None, *(each for each in table.stored if each.name not in without)]
        self._ticked = {(each.column, each.how): each for each in takes}
        if columns != self._columns:
            with self.resetting(len(columns), 1 + len(_HOWS)):
                self._columns = columns
        self.dataChanged.emit(self.index(0, 0), self.index(len(columns) - 1, len(_HOWS)))

    def heading_answers(self, section: int, is_column: bool) -> Answers:
        title, tip = _TITLES[_HOWS[section - 1]] if is_column and section else ("Column", "")
        return {Role.DisplayRole: title, Role.ToolTipRole: tip}

    def cell_answers(self, row: int, column: int) -> Answers:
        if not column:
            name = own.name if (own := self._columns[row]) is not None else "(its rows)"
            return {Role.DisplayRole: name, Role.ToolTipRole: plain_tip(name)}
        if not (key := self._key(row, column)):
            return {}
        return {
            Role.CheckStateRole: Qt.CheckState.Checked if key in self._ticked else Qt.CheckState.Unchecked
        }

    def toggle(self, index: Index) -> None:
        if key := self._key(index.row(), index.column()):
            if not self._ticked.pop(key, None):
                self._ticked[key] = Take.of(key[1], key[0])
            self.dataChanged.emit(index, index)
            self.edited.emit()

    def _key(self, row: int, column: int) -> tuple[str, How] | None:
        own, how = self._columns[row], _HOWS[column - 1]
        if not column or (own is None) != (how is How.COUNT):
            return None
        return ("", how) if own is None else (own.name, how) if how.suits(own.kind) else None


def takes_view(takes: Takes) -> PlainTable:
    view = PlainTable(takes, "What to take from each column")
    view.setToolTip("Tick what to take from each column. Space ticks the current cell.")
    view.setAlternatingRowColors(True)
    view.setSelectionMode(PlainTable.SelectionMode.NoSelection)
    view.verticalHeader().setDefaultSectionSize(26)
    view.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    view.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    # The whole cell ticks, not only its small box.
    view.pressed.connect(takes.toggle)
    space = QShortcut(Qt.Key.Key_Space, view, context=Qt.ShortcutContext.WidgetShortcut)
    space.activated.connect(
        lambda: takes.toggle(view.currentIndex()) if view.currentIndex().isValid() else None
    )
    return view
