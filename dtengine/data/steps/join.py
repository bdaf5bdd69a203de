"""Bringing in the columns of another table. Every row stays, once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from msgspec import structs

from dtengine.data.column import MISSING
from dtengine.data.limits import check_shape
from dtengine.data.notes import Note, listed, quoted
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.keys import Keys, Matches, match_rows, suggest_keys
from dtengine.data.steps.step import ReadingStep
from dtengine.data.steps.summaries import How, Runs, Take, as_names, takes_from, with_unique_names
from dtengine.data.table import Rows, Table, as_table
from dtengine.data.text import count_text, value_text
from dtengine.errors import DataError
from dtengine.progress import SILENT, Progress

_EXAMPLES = 3


def join(
    table: Rows,
    other: Rows,
    on: str | Sequence[str] | Mapping[str, str] | None = None,
    take: Mapping[str, str] | Sequence[str] | None = None,
    *,
    date: str = "",
    before: str = "",
    progress: Progress = SILENT,
) -> Table:
    """The table with the other's columns beside each row. Its notes say what did not match.

    `on` is the key or keys, or a dict from this table's names to the other's. `take` lists the columns to
    bring, by default all. Where a key has several rows, it must summarise them: {"spent": "sum(amount)"}, with
    count, sum, mean, min, max or latest. `date` is the other table's column that orders its rows, and `before`
    a date of this table: then only rows before it count.
    """
    other = as_table(other)
    pairs = on.items() if isinstance(on, Mapping) else ((each, each) for each in as_names(on))
    keys = tuple((str(own), str(its)) for own, its in pairs)
    return Join(Dataset(other), keys, takes_from(take, other.names), date, before).apply(
        as_table(table), progress
    )


class Join(ReadingStep, frozen=True, tag="join"):
    other: Dataset
    keys: Keys = ()
    """None means those that `suggest_keys` finds."""
    takes: tuple[Take, ...] = ()
    """None means each of its columns, as it is."""
    date: str = ""
    before: str = ""
    is_same_file: bool = False
    """The other table is a sheet of this one's workbook, so a newer workbook brings its own."""

    def __str__(self) -> str:
        return f"the join of {self.title}"

    @property
    def title(self) -> str:
        sheet, name = self.other.source.options.sheet, self.other.table.name
        return (
            f"the sheet {quoted(str(sheet))}"
            if self.is_same_file
            else quoted(name)
            if name
            else "the other table"
        )

    @property
    def short_name(self) -> str:
        return str(self.other.source.options.sheet or Path(self.other.table.name).stem)

    def named(self, takes: Sequence[Take]) -> tuple[Take, ...]:
        """A bare "rows" would not say whose."""
        count = Take.of(How.COUNT)
        return tuple(replace(x, name=f"{self.short_name}_rows") if x == count else x for x in takes)

    @property
    def detail(self) -> str:
        keys = ", ".join(own if own == its else f"{own} = {its}" for own, its in self.keys)
        return f"on {keys}{f', before {self.before}' * bool(self.before)}: {listed(self.takes)}"

    @property
    def needs(self) -> list[str]:
        """The columns without which the other table cannot be joined."""
        return [*(its for _, its in self.keys), *filter(None, [self.date])]

    def reads(self, name: str) -> bool:
        return not self.keys or name in (self.before, *(own for own, _ in self.keys))

    def matched(self, table: Table) -> "Matched":
        table, other = self.seen(table), self.other.table
        keys = self.keys or suggest_keys(table, other)
        matches = match_rows(table, other, keys)
        return Matched(
            self.title, table, other, keys, matches, Runs(other, matches.other, self.date, bool(self.before))
        )

    def apply(self, table: Table, progress: Progress = SILENT) -> Table:
        if table.rows is not None:
            table = replace(table, stored=tuple(table[name] for name in table.names), rows=None)
        found = self.matched(table)
        if len(table) and not found.n_matched:
            raise DataError(f"{found.sentences()[0]} Check that these are the right keys.")
        own_keys = [its for _, its in found.keys]
        takes = self.takes or [Take.of(How.VALUE, name) for name in found.other.names if name not in own_keys]
        check_shape(len(table), len(table.stored) + len(takes))
        spans = found.runs.spans(found.matches.own, found.table[self.before] if self.before else None)
        columns = with_unique_names(table.names, [spans.taken(each) for each in progress.each(takes)])
        is_plain = self.keys and found.n_matched == len(table) and not found.matches.respelled
        notes = () if is_plain else (Note(" ".join(found.sentences(of_other=False))),)
        return replace(table, stored=(*table.stored, *columns), notes=(*table.notes, *notes))

    def fitted_to(self, table: Table) -> tuple["Join | None", list[str]]:
        other, own = self.other.table, filter(None, [self.before, *(own for own, _ in self.keys)])
        kept = tuple(each for each in self.takes if not each.column or each.column in other)
        if (
            any(name not in table for name in own)
            or any(name not in other for name in self.needs)
            or (self.takes and not kept)
        ):
            return None, [str(self)]
        return structs.replace(self, takes=kept), [
            quoted(each.name) for each in self.takes if each not in kept
        ]


@dataclass(frozen=True, eq=False)
class Matched:
    """What a join finds, to be shown before it is made."""

    title: str
    table: Table
    other: Table
    keys: Keys
    matches: Matches
    runs: Runs

    @property
    def n_matched(self) -> int:
        return int(np.count_nonzero(self.runs.spans(self.matches.own).counts))

    def sentences(self, of_other: bool = True) -> list[str]:
        matches, names = self.matches, [own for own, _ in self.keys]
        counts = self.runs.spans(matches.own).counts
        lacking, on = np.flatnonzero(counts == 0), f"{self.title} on {listed(names, quoted)}"
        if not len(lacking):
            lines = [f"All {count_text(len(counts), 'row')} match {on}."]
        else:
            lines = [
                f"{len(counts) - len(lacking):,} of {count_text(len(counts), 'row')} match {on}. "
                f"Kept with no match: {_examples(self.table, names, lacking)}."
            ]
        if matches.respelled:
            lines.append(
                f"{count_text(matches.respelled, 'key')} matched despite case, spaces or leading zeros."
            )
        if of_other:
            is_used = np.isin(matches.other, matches.own) & (matches.other != MISSING)
            if len(unused := np.flatnonzero(~is_used)):
                examples = _examples(self.other, [its for _, its in self.keys], unused)
                lines.append(
                    f"Of its own rows, {len(unused):,} match none here and are not used: {examples}."
                )
            if (most := counts.max(initial=0)) > 1:
                lines.append(f"It has up to {most:,} rows for a key, so they are summarised.")
        return lines


def _examples(table: Table, names: list[str], rows: np.ndarray) -> str:
    columns = [table.take(rows[:100])[name] for name in names]
    texts = (
        ", ".join(value_text(c, c.values[row]) or "missing" for c in columns)
        for row in range(len(columns[0]))
    )
    distinct = list(dict.fromkeys(texts))
    return ", ".join(map(quoted, distinct[:_EXAMPLES])) + " and others" * (len(distinct) > _EXAMPLES)
