"""A large table's sample in memory, with the weights that correct it to the population (Horvitz and Thompson, 1952)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from dtengine.data.column import Column
from dtengine.data.frames import unique_names
from dtengine.data.kinds import Kind, Role
from dtengine.data.notes import Note, quoted
from dtengine.data.steps.step import Step
from dtengine.data.table import Table
from dtengine.data.text import count_text
from dtengine.data.unfit import unfit_reason
from dtengine.kernels.compiled import Floats, Longs
from dtengine.large.design import Design
from dtengine.large.scan import Scan
from dtengine.large.table import LargeTable
from dtengine.progress import Progress
from dtengine.settings import Settings
from dtengine.stats.weights import row_weights
from dtengine.threads import cached_property

_WEIGHT_NAME = "Rows it stands for"
_SAMPLES_KEPT = 3
_ERRORS_OF_MARGIN = 4
_TELLING_REPEATS = 10


class Fetched(NamedTuple):
    design: Design
    rows: Table
    shares: Floats
    """The chance that each had to be among them."""
    marks: Longs


def fetch(large: LargeTable, design: Design, most_rows: int | None, progress: Progress) -> Fetched | None:
    """None if there are more than `most_rows`."""
    stored, samples = large.stored, large.known.setdefault("samples", {})
    stored.check_files()
    if design in samples:
        return samples[design]
    is_all = design.share >= 1
    values = [*map(stored.fetched, stored.columns), design.stratum, "0" if is_all else design.mark]
    query = stored.engine.sql(
        "SELECT $values FROM $source WHERE $is_inside",
        values=", ".join(f"{value} AS c{place}" for place, value in enumerate(values)),
        source=design.source,
        is_inside="1 = 1" if is_all else design.is_inside,
    )
    found = stored.ask(query, progress.part(0, 0.9, "Drawing a sample"), most_rows and most_rows + 1)
    if most_rows and len(found) > most_rows:
        return None
    if not (is_all or (stored.files and design.source == f"{stored.source} AS t")):
        found = found.sort_by(found.column_names[-1])  # Only a plain scan of files has an order of its own.
    *_, strata, marks = found.columns
    rows = stored.typed(stored.columns, found.select(range(len(stored.columns))), progress.part(0.9, 1))
    rows = rows if is_all else _without_counters(rows, len(large))
    fetched = Fetched(design, rows, design.shares[strata.to_numpy()], marks.to_numpy())
    samples[design] = fetched
    for older in list(samples)[
        1 : 1 - _SAMPLES_KEPT
    ]:  # The first is the plain one, which all others start from.
        samples.pop(older, None)
    return fetched


def _without_counters(rows: Table, total: int) -> Table:
    """A column that numbers the rows has gaps in a sample, which would hide what it is."""

    def is_counter(column: Column) -> bool:
        values = column.values
        if column.kind is not Kind.NUMBER or column.role is not Role.AUTOMATIC or unfit_reason(column):
            return False
        if (values != np.rint(values)).any() or (span := np.ptp(values)) >= 2 * total:
            return False
        would_repeat = len(values) ** 2 > 2 * _TELLING_REPEATS * span
        return bool(would_repeat or 0.95 * total < span < total) and len(pd.unique(values)) == len(values)

    counters = [each for each in rows.stored if len(rows) and is_counter(each)]
    columns = (replace(each, role=Role.IGNORED) if each in counters else each for each in rows.stored)
    notes = (Note(f"{quoted(each.name)} numbers the rows, so it is ignored.", each.name) for each in counters)
    return replace(rows, stored=tuple(columns), notes=(*rows.notes, *notes))


@dataclass(frozen=True, eq=False, repr=False)
class Sample:
    large: LargeTable
    fetched: Fetched
    asked: Settings = field(default_factory=Settings)
    group: str = ""
    """The column whose groups it holds whole."""
    parted_group: str = ""
    """One whose groups are too few or too large for that."""
    favoured: tuple[str, ...] = ()
    """In words, the rows of which it has more than their share."""

    def __repr__(self) -> str:
        return f"<Sample of {self.large.name}: {len(self.fetched.rows):,} of {len(self.large):,} rows>"

    @property
    def design(self) -> Design:
        return self.fetched.design

    @property
    def is_whole(self) -> bool:
        """Whether it has every row, and so no weights of its own."""
        return self.design.share >= 1

    def with_steps(self, steps: Sequence[Step]) -> "Sample":
        return replace(self, large=self.large.with_steps(steps))

    @cached_property
    def prepared(self) -> Table:
        """Every fetched row, after all steps but the filter."""
        return self.large.prepared(self.fetched.rows)

    @cached_property
    def unweighted(self) -> Table:
        return self.large.row_filter.apply(self.prepared)

    @property
    def own_weights(self) -> str:
        """The name of the user's own weights, if any."""
        return row_weights(self.prepared, self.asked.weights)[0]

    @cached_property
    def table(self) -> Table:
        """To learn from, with `settings`."""
        return self._weighted(self.unweighted)

    @cached_property
    def rows(self) -> Table:
        """The same before the steps."""
        return self._weighted(self.fetched.rows)

    def _weighted(self, table: Table) -> Table:
        if self.is_whole:
            return table
        name, own = row_weights(self.prepared, self.asked.weights)
        weights = 1 / self.fetched.shares
        if not self.design.strata:
            weights = np.full(len(weights), len(self.large) / len(weights))
        if own is not None and own.any():
            weights = weights * own / min(own[own > 0].mean(), 1.0)  # as `learning_weights` scales them
        taken = [*self.prepared.names, *self.large.names]
        new = Column(
            name=unique_names([*taken, _WEIGHT_NAME])[-1], kind=Kind.NUMBER, values=weights, role=Role.WEIGHT
        )
        columns = (
            replace(each, role=Role.IGNORED) if each.name == name or each.role is Role.WEIGHT else each
            for each in table.stored
        )
        return replace(table, stored=(*columns, new))

    @property
    def settings(self) -> Settings:
        """For `table`. A leaf is asked for enough more than `min_leaf` that all rows will not fall short of it."""
        asked = self.asked
        if self.is_whole:
            return asked
        least = asked.min_leaf
        if least and least > 1 and not asked.exposure:
            least += _ERRORS_OF_MARGIN * math.sqrt(least * (1 / self.fetched.shares.min() - 1))
        group = self.group or self.parted_group or asked.group
        return replace(asked, weights=None, weight_kind="survey", group=group, min_leaf=least)

    @property
    def note(self) -> str:
        """For wherever a figure rests on it. Empty if it is whole."""
        if self.is_whole:
            return ""
        parts = [f"A sample of {len(self.fetched.rows):,} of {count_text(len(self.large), 'row')}"]
        parts += [f"in whole groups of {quoted(self.group)}"] * bool(self.group)
        if self.favoured:
            parts.append(f"with more than their share of {' and '.join(self.favoured)}, weighted back")
        return ", ".join(parts) + "."

    def scan(self, progress: Progress) -> Scan:
        return Scan(self.large, self.prepared, progress)
