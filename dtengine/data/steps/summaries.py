"""One value from many rows: for a join where a key has several, and for one row per group."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import pandas as pd
from msgspec import structs
from numpy.typing import NDArray

from dtengine.data.column import MISSING, Column, Spelling
from dtengine.data.derived import as_if_read
from dtengine.data.frames import unique_names
from dtengine.data.kinds import Kind, Role
from dtengine.data.notes import Note, listed, quoted
from dtengine.data.recipe import Recipe
from dtengine.data.steps.keys import Numbers, group_numbers
from dtengine.data.steps.step import ReadingStep
from dtengine.data.table import Rows, Table, as_table
from dtengine.data.text import count_text
from dtengine.data.unfit import spread_sample, unfit_reason
from dtengine.errors import DataError, suggestion
from dtengine.progress import SILENT, Progress
from dtengine.threads import cached_property


class How(StrEnum):
    """All but COUNT pass over missing values."""

    VALUE = "value"
    """The one value that the rows agree on."""
    COUNT = "count"
    SUM = "sum"
    MEAN = "mean"
    MIN = "min"
    MAX = "max"
    LATEST = "latest"

    def suits(self, kind: Kind) -> bool:
        if self in (How.SUM, How.MEAN):
            return kind in (Kind.NUMBER, Kind.DURATION)
        return not kind.coded or self not in (How.MIN, How.MAX)


@dataclass(frozen=True)
class Take:
    """A new column, and how it comes from the rows."""

    name: str
    how: How
    column: str = ""

    def __str__(self) -> str:
        return self.column if self.how is How.VALUE else f"{self.how}({self.column})"

    @classmethod
    def of(cls, how: How, column: str = "") -> "Take":
        return cls({How.VALUE: column, How.COUNT: "rows"}.get(how, f"{how}_{column}"), how, column)


def takes_from(
    given: Mapping[str, str] | Sequence[str] | None, names: Collection[str] = ()
) -> tuple[Take, ...]:
    """From texts such as "sum(amount)", "count()" or "region", by their new names or in a list."""
    pairs = given.items() if isinstance(given, Mapping) else ((None, each) for each in as_names(given))
    takes = []
    for name, text in pairs:
        found = None if text in names else re.fullmatch(r"(\w+)\((.*)\)", str(text), re.DOTALL)
        word = found[1].lower().replace("avg", "mean") if found else How.VALUE
        if word not in list(How):
            raise DataError(f"There is no summary {quoted(word)}. {suggestion(word, How)}")
        take = Take.of(How(word), "" if word == How.COUNT else found[2] if found else str(text))
        takes.append(take if name is None else replace(take, name=str(name)))
    return tuple(takes)


def as_names(given: object) -> tuple[str, ...]:
    return tuple(map(str, given if isinstance(given, list | tuple) else () if given is None else [given]))


class Runs:
    """A table's rows in the order of their group and then of time, so that each summary is of a run of them."""

    def __init__(self, table: Table, groups: Numbers, date: str = "", only_dated: bool = False) -> None:
        self._table, self._date = table, date
        self._times = _times(table[date]) if date else np.zeros(len(table))
        kept = np.flatnonzero((groups != MISSING) & ~(np.isnan(self._times) & only_dated))
        if date:  # Rows with no date come first, so they are never the latest.
            kept = kept[np.argsort(np.nan_to_num(self._times[kept], nan=-np.inf), kind="stable")]
        self._order = kept[np.argsort(groups[kept], kind="stable")]
        self._groups = groups[self._order]
        self._starts = np.append(0, np.cumsum(np.bincount(self._groups)))
        self._last: tuple[str, Column] | None = None

    @property
    def largest(self) -> int:
        return int(np.diff(self._starts).max(initial=0))

    def spans(self, groups: Numbers, before: Column | None = None) -> "Spans":
        """The run of each of these groups, or, of `only_dated` rows, those before each of these dates."""
        is_known = (groups != MISSING) & (groups < len(self._starts) - 1)
        safe = np.where(is_known, groups, 0)
        start, stop = self._starts[safe], self._starts[safe + is_known]
        if before is None:
            return Spans(self, start, stop, np.zeros(len(groups), bool))
        if not self._date or before.kind is not self._table.stored_column(self._date).kind:
            raise DataError(
                f"To use only the rows before {quoted(before.name)}, name a column of {before.kind}s in the "
                "other table as their date."
            )
        times, limits = self._times[self._order], _times(before)
        distinct = np.unique(times)
        places = self._groups * (len(distinct) + 1) + np.searchsorted(distinct, times)
        wanted = safe * (len(distinct) + 1) + np.searchsorted(distinct, limits)
        earlier = np.where(is_known & ~np.isnan(limits), np.searchsorted(places, wanted), start)
        return Spans(self, start, earlier, np.isnan(limits))

    def column(self, name: str) -> Column:
        """The last is kept, since a column's summaries are asked for one after another."""
        last = self._last
        if last is None or last[0] != name:
            last = self._last = name, as_if_read(self._table[name].take(self._order))
        return last[1]

    def running(self, values: NDArray[np.float64], how: str) -> NDArray[np.float64]:
        """Within each group, so that a large sum in one cannot cost another its digits."""
        return np.append(getattr(pd.Series(values).groupby(self._groups, sort=False), how)(), np.nan)

    def disagreeing(self, column: Column) -> Numbers:
        """The places at which a group has another value than it had before."""
        present = np.flatnonzero(~column.missing)
        values, groups = column.values[present], self._groups[present]
        return present[1:][(groups[1:] == groups[:-1]) & (values[1:] != values[:-1])]

    def usual_takes(self, without: Collection[str]) -> tuple[Take, ...]:
        """A column that is the same throughout each group is taken as it is."""
        takes = [Take.of(How.COUNT)] * (self.largest > 1)
        for name in (each for each in self._table.names if each not in without):
            column = self.column(name)
            if not len(self.disagreeing(column)):
                takes.append(Take.of(How.VALUE, name))
            elif name != self._date and not unfit_reason(self._table.stored_column(name)):
                usual = [How.SUM, How.MEAN] * How.SUM.suits(column.kind) + [How.LATEST] * bool(self._date)
                takes += [Take.of(how, name) for how in usual]
        return tuple(takes)


@dataclass(frozen=True, eq=False)
class Spans:
    """For each row of the result, a run's first place and the place after its last."""

    runs: Runs
    start: Numbers
    stop: Numbers
    is_unknown: NDArray[np.bool_]
    """Where not even the count is known, since the row has no date."""

    @cached_property
    def counts(self) -> Numbers:
        return self.stop - self.start

    def taken(self, take: Take) -> Column:
        if take.how is How.COUNT:
            return Column(
                name=take.name, kind=Kind.NUMBER, values=np.where(self.is_unknown, np.nan, self.counts)
            )
        column = self.runs.column(take.column)
        if not take.how.suits(column.kind):
            raise DataError(
                f"{quoted(column.name)} is of type {column.kind}, so it has no {take.how}. Choose another."
            )
        last = np.where(self.counts > 0, self.stop - 1, -1)
        if take.how in (How.VALUE, How.LATEST):
            return self._latest(take, column, last)
        is_present = ~column.missing
        filler = {How.MIN: np.inf, How.MAX: -np.inf}.get(take.how, 0.0)
        running = {How.MIN: "cummin", How.MAX: "cummax"}.get(take.how, "cumsum")
        values = self.runs.running(np.where(is_present, column.values, filler), running)[last]
        so_far = np.append(0, np.cumsum(is_present))
        present = so_far[self.stop] - so_far[self.start]
        values = values / np.maximum(present, 1) if take.how is How.MEAN else values
        values = np.where((present > 0) & np.isfinite(values), values, np.nan)
        if take.how is How.SUM:
            values[(self.counts == 0) & ~self.is_unknown] = 0
        spelling = replace(Spelling(), percent=column.spelling.percent, zone=column.spelling.zone)
        return Column(name=take.name, kind=column.kind, values=values, spelling=spelling)

    def _latest(self, take: Take, column: Column, last: Numbers) -> Column:
        places = self.runs.disagreeing(column) if take.how is How.VALUE else np.empty(0, np.int64)
        if (
            len(places)
            and (is_torn := np.searchsorted(places, self.start) < np.searchsorted(places, self.stop)).any()
        ):
            raise DataError(
                f"For {count_text(is_torn.sum(), 'row')}, several rows have the same key but differ in "
                f"{quoted(column.name)}. Add a key, or summarise them: count, sum, mean or latest."
            )
        filled = np.maximum.accumulate(np.where(column.missing, -1, np.arange(len(column))))
        place = np.append(filled, -1)[last]
        values = np.append(column.values, MISSING if column.kind.coded else np.nan)
        label = column.label if take.how is How.VALUE else ""
        return replace(
            column,
            name=take.name,
            values=values[np.where(place >= self.start, place, -1)],
            role=Role.AUTOMATIC,
            label=label,
        )


def _times(column: Column) -> NDArray[np.float64]:
    if column.kind.coded:
        raise DataError(
            f"{quoted(column.name)} holds no dates or numbers to order the rows by. Change its type."
        )
    return column.values


def usual_date(table: Table, latest: bool = False) -> str:
    """The column that most likely says when each row happened: the fullest one of dates, or the latest."""

    def promise(column: Column) -> tuple[float, float]:
        known = (some := spread_sample(column.values))[~np.isnan(some)]
        return len(known), (np.median(known) if latest else len(np.unique(known))) if len(known) else 0

    dates = [each for each in table.stored if each.kind is Kind.DATE]
    return max(dates, key=promise).name if dates else ""


def summarise(
    table: Rows,
    by: str | Sequence[str],
    take: Mapping[str, str] | Sequence[str] | None = None,
    *,
    date: str = "",
) -> Table:
    """One row for each group. `take` is as in `join`, and `date` says which row is the latest."""
    table = as_table(table)
    return Summarise(as_names(by), takes_from(take, table.names), date).apply(table)


class Summarise(ReadingStep, frozen=True, tag="summarise"):
    by: tuple[str, ...]
    takes: tuple[Take, ...] = ()
    """None means the usual ones."""
    date: str = ""

    def __str__(self) -> str:
        return f"the summary by {listed(self.by, quoted)}"

    @property
    def detail(self) -> str:
        return listed(self.takes)

    def reads(self, name: str) -> bool:
        return not self.takes or name in (*self.by, self.date, *(each.column for each in self.takes))

    def runs(self, table: Table) -> tuple[Runs, Numbers]:
        """And the first row of each group."""
        if not self.by:
            raise DataError("Name the column whose values make the groups.")
        seen = self.seen(table)
        groups = group_numbers([seen[name].values for name in self.by])
        return Runs(seen, groups, self.date), np.unique(groups, return_index=True)[1]

    def apply(self, table: Table, progress: Progress = SILENT) -> Table:
        runs, firsts = self.runs(table)
        spans = runs.spans(np.arange(len(firsts)))
        columns = [as_if_read(table[name].take(firsts)) for name in self.by]
        columns += [spans.taken(each) for each in progress.each(self.takes or runs.usual_takes(self.by))]
        # The column choices come after this step, and would find a column that it has typed already prepared.
        columns = [replace(each, recipe=Recipe()) if self.typed else each for each in columns]
        note = Note(f"{count_text(len(table), 'row')} were summarised to {len(firsts):,}.")
        return Table(with_unique_names([], columns), name=table.name, notes=(*table.notes, note))

    def fitted_to(self, table: Table) -> tuple["Summarise | None", list[str]]:
        kept = tuple(each for each in self.takes if not each.column or each.column in table)
        if any(name not in table for name in filter(None, (*self.by, self.date))) or (
            self.takes and not kept
        ):
            return None, [str(self)]
        return structs.replace(self, takes=kept), [
            quoted(each.name) for each in self.takes if each not in kept
        ]


def with_unique_names(taken: Sequence[str], columns: Sequence[Column]) -> tuple[Column, ...]:
    names = unique_names([*taken, *(each.name for each in columns)])[len(taken) :]
    return tuple(replace(each, name=name) for each, name in zip(columns, names, strict=True))
