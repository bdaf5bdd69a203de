"""What the grid shows, apart from how it is drawn."""

from dataclasses import dataclass, field

import numpy as np

from dtengine.data.column import Column
from dtengine.data.kinds import Role
from dtengine.data.summary import Summary
from dtengine.data.table import Table
from dtengine.data.text import value_text

Cell = tuple[int, int]
"""A row and a column of the grid."""


@dataclass(frozen=True)
class Selection:
    """The block of cells between two corners."""

    anchor: Cell = (0, 0)
    current: Cell = (0, 0)

    @property
    def rows(self) -> range:
        return _span(self.anchor[0], self.current[0])

    @property
    def columns(self) -> range:
        return _span(self.anchor[1], self.current[1])


@dataclass(frozen=True)
class Sort:
    name: str
    descending: bool = False


@dataclass
class Sheet:
    table: Table = field(default_factory=lambda: Table(()))
    """The rows in the order shown."""
    sort: Sort | None = None
    target: str | None = None
    weights: str | None = None
    summaries: dict[str, Summary] = field(default_factory=dict)
    """Only of the columns that have been in view."""
    left_out: dict[str, str] = field(default_factory=dict)
    giveaways: dict[str, str] = field(default_factory=dict)

    def stored_rows(self, rows: range) -> np.ndarray:
        """Where these rows of the grid are in the table as read."""
        positions = np.arange(rows.start, rows.stop)
        return positions if self.table.rows is None else self.table.rows[positions]

    def stored_row(self, row: int) -> int:
        return row if self.table.rows is None else int(self.table.rows[row])

    def text(self, cell: Cell) -> str:
        """Empty for a missing value."""
        column = self.table.stored[cell[1]]
        return value_text(column, column.values[self.stored_row(cell[0])])

    def role(self, column: Column) -> Role:
        """The part that the column plays, whether it was chosen or automatic."""
        if column.name == self.target:
            return Role.TARGET
        if column.name == self.weights:
            return Role.WEIGHT
        is_unused = column.name in self.left_out and column.role is not Role.INPUT
        return Role.IGNORED if is_unused or column.role is Role.IGNORED else Role.INPUT

    def flag(self, column: Column) -> str:
        """Why the column is a give-away, or was left out without being asked."""
        if column.name in self.giveaways:
            return f"It all but gives away the target. {self.giveaways[column.name]}"
        return f"Left out. {self.left_out[column.name]}" if self.is_left_out(column) else ""

    def is_left_out(self, column: Column) -> bool:
        return self.role(column) is Role.IGNORED and column.role is not Role.IGNORED


def _span(one: int, other: int) -> range:
    return range(min(one, other), max(one, other) + 1)
