"""A contingency table as the lines and columns of a grid, with its layers one below another."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from PySide6.QtCore import QModelIndex, Qt

from desktop.widgets.crosstab.display import Cell, Display
from desktop.widgets.models import Index, Role, TableModel
from desktop.widgets.text import plain_tip
from dtengine.stats.association import Counts

_LONGEST_UNBROKEN = 8


@dataclass(frozen=True, eq=False)
class GridColumn:
    heading: str
    figures: Counts
    """Rows with their margin × layers."""
    text: Callable[[float], str]
    level: int
    """Of the table's columns, or their margin."""
    shaded: bool = False
    strong: bool = False

    @cached_property
    def heading_lines(self) -> list[str]:
        """Two lines for a long heading, which lets more columns fit."""
        breaks = [found.end() for found in re.finditer(r"(?<=\w)( |[_-](?=\D))", self.heading)]
        if len(self.heading) <= _LONGEST_UNBROKEN or not breaks:
            return [self.heading]
        at = min(breaks, key=lambda place: abs(2 * place - len(self.heading)))
        return [self.heading[:at].rstrip(), self.heading[at:]]

    @property
    def longest_text(self) -> str:
        known = np.nan_to_num(self.figures)
        return max((self.text(known.min()), self.text(known.max())), key=len)


def grid_columns(display: Display) -> list[GridColumn]:
    table, shown = display.table, display.measure
    if len(table.axes) == 1:
        columns = []
        for each in table.side_by_side(shown):
            figures, text = display.figures[each][:, 0], partial(display.text, measure=each)
            columns.append(GridColumn(table.heading(each), figures, text, level=0, shaded=each is shown))
        return columns
    labels, figures = table.axes[1].labels, display.figures[shown]
    levels = [
        GridColumn(label, figures[:, i], display.text, i, shaded=True) for i, label in enumerate(labels)
    ]
    return [*levels, GridColumn("Total", figures[:, -1], display.text, len(labels), strong=True)]


class Lines(TableModel):
    def __init__(self) -> None:
        super().__init__()
        self.display: Display | None = None
        self.columns: Sequence[GridColumn] = ()
        self._rows = self._titles = 0

    def show_table(self, display: Display, columns: Sequence[GridColumn]) -> None:
        n_rows, n_layers = columns[0].figures.shape
        n_titles = len(display.table.axes[2:])
        with self.resetting((n_rows + n_titles) * n_layers, len(columns)):
            self.display, self.columns, self._rows, self._titles = display, columns, n_rows, n_titles

    def place(self, line: int) -> tuple[int, int]:
        """A line's row and layer. The row is -1 on the line of a layer's title."""
        layer, row = divmod(line, self._rows + self._titles)
        return row - self._titles, layer

    def is_total(self, line: int) -> bool:
        return self.place(line)[0] == self._rows - 1

    def cell(self, index: Index) -> Cell | None:
        if not index.isValid():
            return None
        row, layer = self.place(index.row())
        return None if row < 0 else Cell(row, self.columns[index.column()].level, layer)

    def index_of(self, cell: Cell) -> QModelIndex:
        return self.index(cell.layer * (self._rows + self._titles) + self._titles + cell.row, cell.column)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if self.display is None or (cell := self.cell(index)) is None:
            return None
        if role == Role.DisplayRole:
            column = self.columns[index.column()]
            return column.text(column.figures[cell.row, cell.layer])
        return plain_tip(self.display.tip(cell)) if role == Role.ToolTipRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.ToolTipRole:
            return plain_tip(self.headerData(section, orientation))
        if self.display is None or role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return self.columns[section].heading
        (row, layer), axes = self.place(section), self.display.table.axes
        if row < 0:
            return f"{axes[2].name}: {axes[2].labels[layer]}"
        return "Total" if self.is_total(section) else axes[0].labels[row]
