"""Ranking every table of one, two or three attributes by what it tells about a target."""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Literal

import numpy as np
import pandas as pd

from dtengine.data.roles import choose_inputs
from dtengine.data.table import Rows, Table, as_table
from dtengine.errors import DataError, LimitError
from dtengine.kernels.compiled import Floats, Longs
from dtengine.progress import SILENT, Progress
from dtengine.settings import Aim, Task, WeightKind
from dtengine.stats.axis import MOST_VALUES
from dtengine.stats.joint import JointScorer
from dtengine.stats.outcome import outcome_of
from dtengine.stats.weights import mid_ranks, row_weights
from dtengine.threads import thread_count, thread_map

MOST_TABLES = 1_000_000_000
MOST_LEVELS = 250

_FIGURES = ["gain", "synergy", "adjusted_gain", "adjusted_synergy"]
_SORTED_BY = {"gain": _FIGURES.index("adjusted_gain"), "synergy": _FIGURES.index("adjusted_synergy")}
_BATCH_EFFORT = 20_000_000
_LEAST_EFFORT = 1000
_BATCHES_PER_THREAD = 12
_SECONDS_BETWEEN_NEWS = 0.2
_DECIMALS = 12

Scored = tuple[Longs, Floats]
"""Tables, and their figures."""


def count_tables(
    table: Rows, target: str, size: int, weights: str | None = None, exposure: str | None = None
) -> int:
    """How many tables `rank_tables` would rank."""
    return math.comb(len(_inputs(as_table(table), target, size, weights, exposure)), size)


def rank_tables(
    table: Rows,
    target: str,
    size: int = 2,
    top: int = 100,
    *,
    by: Literal["gain", "synergy"] = "gain",
    bands: Mapping[str, Sequence[float]] | None = None,
    most_values: int = MOST_VALUES,
    weights: str | None = None,
    weight_kind: WeightKind = "survey",
    task: Task | None = None,
    exposure: str | None = None,
    aim: Aim | None = None,
    on_best: Callable[[pd.DataFrame], None] | None = None,
    progress: Progress = SILENT,
) -> pd.DataFrame:
    """The `top` tables of `size` inputs, by gain or by synergy, each after correction for chance.

    Gain is in bits, or for a numeric target the share of its variance. Synergy is the gain beyond the best
    smaller subset. `on_best` hears the best so far a few times a second. `attrs["tables"]` is their number.
    """
    table = as_table(table)
    names = _inputs(table, target, size, weights, exposure)
    count = math.comb(len(names), size)
    bands = {table.stored_column(name).name: edges for name, edges in (bands or {}).items()}
    _check(by, top, count, max([most_values, *(len(edges) + 1 for edges in bands.values())]))
    if exposure:
        task, weight_kind = "count", "survey"
    outcome = outcome_of(
        table, target, weights, "regression" if aim == "medians" and not task else task, exposure
    )
    if aim == "medians" and not outcome.in_bits:
        outcome = replace(outcome, values=mid_ranks(outcome.values, outcome.weights))
    grouping = progress.part(0, 0.05, "Grouping values")
    scorer = JointScorer(table, names, outcome, size, bands, most_values, weight_kind, grouping)
    search = _Search(scorer, names, size, _SORTED_BY[by], top)
    search.score_subsets(progress.part(0.05, 0.1, "Scoring smaller tables"))
    told = -math.inf
    for _ in search.run(progress.part(0.1, 1, f"Ranking {count:,} tables")):
        if on_best and time.monotonic() - told >= _SECONDS_BETWEEN_NEWS:
            on_best(search.frame())
            told = time.monotonic()
    return search.frame()


def warm_up() -> None:
    """Compiles every counting kernel, or loads it from the cache."""
    rows = np.arange(1024)
    frame = pd.DataFrame({"a": rows % 2, "b": rows // 2 % 2, "c": rows % 19, "target": rows % 3 > 0})
    rank_tables(frame, "target", size=2)
    rank_tables(frame[:20], "target", size=3)  # Most of these cells are empty.


class _Search:
    def __init__(self, scorer: JointScorer, names: list[str], size: int, sorted_by: int, top: int) -> None:
        self._scorer, self._names, self._size = scorer, names, size
        self._sorted_by, self._top = sorted_by, top
        self._count = math.comb(len(names), size)
        self._places = np.append(-1, scorer.order)
        self._best: Scored = np.empty((0, 3), np.int64), np.empty((0, len(_FIGURES)))
        self._subsets = np.zeros((len(names) + 1 if size == 3 else 1, len(names) + 1, 2))

    def score_subsets(self, progress: Progress) -> None:
        """Notes the gain and adjusted gain of each table that is one attribute smaller."""

        def note(tables: Longs) -> None:
            gains, adjusted = self._scorer.gains(tables, self._count)
            self._subsets[tables[:, 1], tables[:, 2]] = np.column_stack([gains, np.maximum(adjusted, 0)])

        if self._size > 1:
            for wave, step in self._waves(self._size - 1, progress):
                thread_map(note, wave, step)

    def run(self, progress: Progress) -> Iterator[None]:
        """Scores all the tables, pausing whenever the best so far have been brought up to date."""
        for wave, step in self._waves(self._size, progress):
            tables, figures = zip(self._best, *thread_map(self._score, wave, step), strict=True)
            self._best = self._keep_best(np.concatenate(tables), np.concatenate(figures))
            yield

    def frame(self) -> pd.DataFrame:
        tables, figures = self._best
        frame = pd.DataFrame(figures, columns=_FIGURES)
        sets = [
            tuple(self._names[place] for place in each[-self._size :])
            for each in np.sort(self._places[tables])
        ]
        frame.insert(0, "attributes", pd.Series(sets, dtype=object))
        frame["cells"] = self._scorer.levels[tables].prod(axis=1)
        frame.attrs["tables"] = self._count
        return frame

    def _score(self, tables: Longs) -> Scored:
        gains, adjusted = self._scorer.gains(tables, self._count)
        both = np.column_stack([gains, adjusted])
        # In a table of two, `a` is no attribute, so the pairs with `a` are the single attributes.
        a, b, c = tables.T
        subsets = [(a, b), (a, c), (b, c)][: self._size]
        beyond = both - np.max([self._subsets[subset] for subset in subsets], axis=0)
        figures = np.column_stack([gains, np.maximum(beyond[:, 0], 0), adjusted, beyond[:, 1]])
        # Rounding makes equal tables tie, so that they keep the order of the columns.
        return self._keep_best(tables, figures.round(_DECIMALS))

    def _keep_best(self, tables: Longs, figures: Floats) -> Scored:
        keys = -figures[:, self._sorted_by]
        if len(keys) > self._top:
            good = keys <= np.partition(keys, self._top - 1)[self._top - 1]
            tables, figures, keys = tables[good], figures[good], keys[good]
        order = np.lexsort([*np.sort(self._places[tables]).T[::-1], keys])[: self._top]
        return tables[order], figures[order]

    def _waves(self, size: int, progress: Progress) -> Iterator[tuple[list[Longs], Progress]]:
        """A few batches for each thread at a time, so that the tables are never all in memory."""
        batches, done, count = self._batches(size), 0, math.comb(len(self._names), size)
        while self._count and (wave := list(islice(batches, _BATCHES_PER_THREAD * thread_count()))):
            before, done = done, done + sum(map(len, wave))
            yield wave, progress.part(before / count, done / count)

    def _batches(self, size: int) -> Iterator[Longs]:
        for tables in _all_tables(len(self._names), size):
            effort = np.cumsum(np.maximum(self._scorer.effort(tables), _LEAST_EFFORT))
            yield from np.split(tables, np.flatnonzero(np.diff(effort // _BATCH_EFFORT)) + 1)


def _all_tables(attributes: int, size: int) -> Iterator[Longs]:
    """In rising order, in blocks that share their first attribute."""
    for first in [0] if size == 1 else range(1, attributes - size + 2):
        later = attributes - first
        rest = np.triu_indices(later, 1) if size == 3 else (np.arange(later),)
        tables = np.zeros((len(rest[0]), 3), np.int64)
        tables[:, -len(rest) :] = np.column_stack(rest) + first + 1
        tables[:, -len(rest) - 1] = first
        yield tables


def _inputs(table: Table, target: str, size: int, weights: str | None, exposure: str | None) -> list[str]:
    if not isinstance(size, int | np.integer) or not 1 <= size <= 3:
        raise DataError(f"Tables have 1, 2 or 3 attributes, not {size}.")
    no_inputs = [row_weights(table, weights)[0], exposure or ""]
    return choose_inputs(table, table.stored_column(target).name, no_inputs)[0]


def _check(by: str, top: int, count: int, levels: int) -> None:
    if by not in _SORTED_BY:
        raise DataError(f"Tables cannot be ranked by “{by}”. Choose gain or synergy.")
    if not isinstance(top, int | np.integer) or top < 1:
        raise DataError(f"top must be a whole number of 1 or more, not {top}.")
    if levels > MOST_LEVELS:
        raise LimitError(f"Ranking takes up to {MOST_LEVELS} values or bands an attribute. Use fewer.")
    if count > MOST_TABLES:
        raise LimitError(
            f"There are {count:,} tables, past the limit of {MOST_TABLES:,}. Ignore some columns."
        )
