"""What the grid shows, and the jobs that fill it in: sorted rows, flags, and summaries of the columns in view."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from desktop.document import flags
from desktop.document.document import Document
from desktop.document.state import State
from dtengine.data.column import Column
from dtengine.data.kinds import Role
from dtengine.data.roles import GROUP_KEY
from dtengine.data.steps.filters import sort_order
from dtengine.data.summary import Summary, summarise
from dtengine.data.table import Table
from dtengine.data.text import value_text
from dtengine.progress import Progress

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
    leaks: dict[str, str] = field(default_factory=dict)
    """The columns that leak the target, each with the reason."""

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
        if self.left_out.get(column.name) == GROUP_KEY and column.role is not Role.IGNORED:
            return Role.GROUP
        is_unused = column.name in self.left_out and column.role is not Role.INPUT
        return Role.IGNORED if is_unused or column.role is Role.IGNORED else Role.INPUT

    def flag(self, column: Column) -> str:
        """Why the column leaks the target, or was left out without being asked."""
        if column.name in self.leaks:
            return f"It all but gives away the target. {self.leaks[column.name]}"
        if self.left_out.get(column.name) == GROUP_KEY and column.role is Role.IGNORED:
            return f"{GROUP_KEY} Rows that share it still stay together."
        return f"Left out. {self.left_out[column.name]}" if self.is_left_out(column) else ""

    def is_left_out(self, column: Column) -> bool:
        return self.role(column) is Role.IGNORED and column.role is not Role.IGNORED


def _span(one: int, other: int) -> range:
    return range(min(one, other), max(one, other) + 1)


class Feed(QObject):
    table_changed = Signal()
    details_changed = Signal()

    def __init__(self, document: Document, sheet: Sheet, parent: QObject) -> None:
        super().__init__(parent)
        self._document, self._jobs, self._sheet = document, document.jobs, sheet
        self._source: Table | None = None
        self._rows = sheet.table
        self._sort: Sort | None = None
        self._wanted: Sequence[str] = ()
        self._fresh: set[str] = set()

    def show_state(self, state: State) -> None:
        sheet, old, rows = self._sheet, self._rows, self._document.rows
        if state.source is not self._source:
            self._source, self._sort = state.source, None
            sheet.summaries, sheet.left_out, sheet.leaks = {}, {}, {}
        if state.target != sheet.target:
            sheet.leaks = {}
        sheet.target, sheet.weights = state.target, state.spec.weights_in(state.table)
        if rows is not old:
            # An outdated summary stays in view until the next arrives, so that headings do not blink.
            self._fresh = {name for name in self._fresh if name in sheet.summaries and _same(old, rows, name)}
            self._rows, self._wanted = rows, ()
            self._jobs.drop((self, "summary"))
            is_sorted = not self._jobs.is_running((self, "sort"))
            if self._sort and is_sorted and _same(old, rows, self._sort.name):
                self._take_rows(replace(rows, rows=sheet.table.rows))
            else:
                self.sort_by(self._sort)
        self._jobs.run((self, "left out"), partial(flags.left_out, state), partial(self._flag, "left_out"))
        self._jobs.run((self, "leaks"), partial(flags.leaks, state), partial(self._flag, "leaks"))
        self.details_changed.emit()

    def sort_by(self, sort: Sort | None) -> None:
        self._sort = sort
        if sort is None:
            self._jobs.drop((self, "sort"))
            self._take_rows(self._rows)
        else:
            work, label = partial(_sorted, self._rows, sort), f"Sorting by {sort.name}"
            self._jobs.run((self, "sort"), work, self._take_rows, label, self._stop_sorting)

    def next_sort(self, name: str) -> Sort | None:
        """Clicks on a column go round: rising, falling, as read."""
        if self._sort is None or self._sort.name != name:
            return Sort(name)
        return None if self._sort.descending else Sort(name, descending=True)

    def summarise(self, names: Sequence[str]) -> None:
        """Count these columns, one after another, in place of any that were asked for before."""
        self._wanted = names
        name = next((each for each in names if each not in self._fresh and each in self._rows), None)
        if name is not None and not self._jobs.is_running((self, "summary")):
            rows, take = self._rows, partial(self._take_summary, name)
            self._jobs.run((self, "summary"), lambda _: summarise(rows[name]), take)

    def _take_summary(self, name: str, summary: Summary) -> None:
        self._sheet.summaries[name] = summary
        self._fresh.add(name)
        self.summarise(self._wanted)
        self.details_changed.emit()

    def _take_rows(self, rows: Table) -> None:
        self._sheet.table, self._sheet.sort = rows, self._sort
        self.table_changed.emit()

    def _stop_sorting(self, message: str) -> None:
        self.sort_by(None)
        if message:
            self._jobs.failed.emit(message)

    def _flag(self, which: str, reasons: dict[str, str]) -> None:
        setattr(self._sheet, which, reasons)
        self.details_changed.emit()


def _same(old: Table, new: Table, name: str) -> bool:
    return old.rows is new.rows and old.stored_column(name) is new.stored_column(name)


def _sorted(rows: Table, sort: Sort, _: Progress) -> Table:
    return rows.take(sort_order(rows, sort.name, sort.descending))
