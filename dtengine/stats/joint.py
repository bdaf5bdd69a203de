"""The joint gain of sets of attributes, counted from a bitset for each level where that pays, else row by row."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from dtengine.data.table import Table
from dtengine.kernels.compiled import Floats, Longs
from dtengine.kernels.count import (
    Bits,
    Codes,
    count_pairs,
    group_rows,
    score_by_bits,
    score_by_rows,
    score_by_steps,
)
from dtengine.progress import Progress
from dtengine.settings import WeightKind
from dtengine.stats.axis import axis_of
from dtengine.stats.chance import expected_maximum
from dtengine.stats.information import x_log_x
from dtengine.stats.outcome import Outcome
from dtengine.stats.weights import ess_per_weight, row_weights
from dtengine.threads import cached_property, thread_map

_WORD = 64
_MOST_LEVELS = 16
_MOST_PAIR_COUNTS = 1 << 25
_WORDS_PER_ROW = 4
"""Counting this many words takes about as long as counting one row without bitsets."""
_WORDS_PER_CELL = 16
"""And scoring one class of one cell takes about as long as counting this many."""
_ROWS_PER_VISIT = 2
"""Without bitsets, scoring one class of one cell takes about as long as this many rows."""
_NO_LEVEL = 255
_KNOWN_LOGS = 1 << 16


@dataclass(frozen=True, eq=False)
class Bitsets:
    """A bitset for each level of the first attributes of a list, as far as they pay and fit.

    Each class of the target starts at a new word.
    """

    starts: Longs
    bits: Bits
    class_words: Longs
    pairs: NDArray[np.int32]

    @classmethod
    def of(cls, codes: Codes, levels: Longs, class_totals: Longs, progress: Progress) -> "Bitsets":
        """`codes` is attributes × rows, with rows sorted by class and attributes by their `levels`."""
        classes, rows = len(class_totals), codes.shape[1]
        class_words = np.append(0, np.cumsum(-(-class_totals // _WORD)))
        pays = levels**2 * (class_words[-1] + _WORDS_PER_CELL * classes) <= _WORDS_PER_ROW * rows
        fits = np.cumsum(levels) ** 2 * classes <= _MOST_PAIR_COUNTS
        starts = np.append(0, np.cumsum(levels[pays & fits & (levels <= _MOST_LEVELS)]))
        bits = np.empty((starts[-1], class_words[-1]), np.uint64)
        pads = np.repeat(np.cumsum(class_totals), -class_totals % _WORD)

        def pack(attribute: int) -> None:
            padded = np.insert(codes[attribute], pads, _NO_LEVEL)
            for level in range(levels[attribute]):
                bits[starts[attribute] + level] = np.packbits(padded == level).view(np.uint64)

        thread_map(pack, range(len(starts) - 1), progress.part(0, 0.5))
        pairs = np.empty((len(bits), len(bits), classes), np.int32)
        thread_map(
            lambda level: count_pairs(bits, class_words, level, pairs),
            range(len(bits)),
            progress.part(0.5, 1),
        )
        return cls(starts, bits, class_words, pairs)

    def effort(self, tables: Longs, levels: Longs) -> Floats:
        """For each table, as so many rows counted without bitsets. Infinite if an attribute is not held."""
        a, b, c = levels[tables.T]
        row_words, classes = self.bits.shape[1], self.pairs.shape[2]
        words = (a - 1) * (b - 1) * (c - 1) * row_words + a * b * c * classes * _WORDS_PER_CELL
        return np.where(tables[:, 2] < len(self.starts) - 1, words / _WORDS_PER_ROW, np.inf)

    def score(self, tables: Longs, logs: Floats, curve: Floats, total: float) -> Floats:
        a, b, c = np.diff(self.starts)[tables.max(axis=0)]
        both = np.empty(((a - 1) * (b - 1), self.bits.shape[1]), np.uint64)
        shared = np.empty((len(both), c), np.int64)
        counts = np.empty((a, b, c, self.pairs.shape[2]), np.int64)
        scores = np.empty((len(tables), 2))
        held = self.starts, self.bits, self.class_words, self.pairs
        score_by_bits(tables, *held, logs, curve, total, both, shared, counts, scores)
        return scores


class JointScorer:
    """Scores tables given as three rising attribute numbers, where 0 is no attribute.

    Attribute n is `names[order[n - 1]]`: they are numbered by how many levels they have.
    """

    def __init__(
        self,
        table: Table,
        names: Sequence[str],
        outcome: Outcome,
        size: int,
        bands: dict[str, Sequence[float]],
        most_values: int,
        weight_kind: WeightKind,
        progress: Progress,
    ) -> None:
        outcome = outcome.for_counting()
        amounts = outcome.amounts * ess_per_weight(outcome.weights, weight_kind)
        self.rows, self._outcome = len(outcome.rows), outcome
        self._weights, self._total = np.empty(0) if outcome.weights is None else amounts, float(amounts.sum())
        self._terms = outcome.gain_terms(amounts, progress)
        self._logs = x_log_x(np.arange(min(self.rows + 1, _KNOWN_LOGS), dtype=np.float64))
        self._set_attributes(table, names, outcome, bands, most_values, progress.part(0, 0.7))
        self._bitsets = None
        if size > 1 and (class_rows := self._terms.class_rows) is not None:
            self._bitsets = Bitsets.of(self._by_attribute, self.levels, class_rows, progress.part(0.7, 1))

    def effort(self, tables: Longs) -> Floats:
        """About how long each table takes, in rows counted."""
        if self._bitsets is None:
            return np.full(len(tables), float(self.rows))
        return np.minimum(self._bitsets.effort(tables, self.levels), self.rows)

    def gains(self, tables: Longs, among: int) -> tuple[Floats, Floats]:
        """Each table's gain, and its gain beyond the largest that chance gives `among` so many."""
        scores, terms = np.zeros((len(tables), 2)), self._terms
        by_bits = self.effort(tables) < self.rows
        if self._bitsets and by_bits.any():
            scores[by_bits] = self._bitsets.score(
                tables[by_bits], self._logs, terms.chance_curve, self._total
            )
        if not by_bits.all():
            scores[~by_bits] = self._score_by_rows(tables[~by_bits])
        gains = np.maximum(scores[:, 0] - terms.baseline, 0) / terms.unit
        return gains, self._outcome.beyond_chance(gains, expected_maximum(scores[:, 1], among) / terms.unit)

    def _set_attributes(
        self,
        table: Table,
        names: Sequence[str],
        outcome: Outcome,
        bands: dict[str, Sequence[float]],
        most_values: int,
        progress: Progress,
    ) -> None:
        weights = row_weights(table, outcome.weighted_by)[1]
        axes = thread_map(
            lambda name: axis_of(table[name], bands.get(name), most_values, weights).take(outcome.rows),
            names,
            progress.part(0, 0.8),
        )
        self.order = np.argsort([len(axis) for axis in axes], kind="stable")
        self.levels = np.array([1, *(len(axes[each]) for each in self.order)], np.int64)
        self._by_attribute = np.stack(
            [np.zeros(self.rows, np.uint8), *(axes[each].codes for each in self.order)]
        )
        del axes
        self._by_row = np.empty(self._by_attribute.shape[::-1], np.uint8)

        def transpose(start: int) -> None:
            self._by_row[start : start + block] = self._by_attribute[:, start : start + block].T

        block = max(64, (1 << 20) // len(self.levels))
        thread_map(transpose, range(0, self.rows, block), progress.part(0.8, 1))

    def _score_by_rows(self, tables: Longs) -> Floats:
        scores = np.zeros((len(tables), 2))
        order, terms = np.empty(self.rows, np.uint32), self._terms
        target = terms.labels, self._weights, terms.deviations, self._logs, terms.chance_curve, self._total
        # Tables that differ only in a last attribute, one higher each time, share a pass over the rows.
        breaks = np.flatnonzero((np.diff(tables, axis=0) != (0, 0, 1)).any(axis=1)) + 1
        for start, stop in pairwise([0, *breaks, len(tables)]):
            a, b, c = tables[start]
            ends = np.zeros(self.levels[a] * self.levels[b] + 1, np.int64)
            group_rows(self._by_attribute[a], self._by_attribute[b], self.levels[b], ends, order)
            levels = self.levels[c : c + stop - start]
            if terms.class_rows is not None and self._has_small_cells(ends, levels):
                scores[start:stop] = self._score_by_steps(order, ends, c, levels)
            else:
                sums, sizes = np.zeros((2, len(levels), levels[-1]))
                score_by_rows(order, ends, self._by_row, c, levels, *target, sums, sizes, scores[start:stop])
        return scores

    def _has_small_cells(self, ends: Longs, levels: Longs) -> bool:
        """So small that visiting them would take longer than counting the rows."""
        sizes = np.diff(ends, prepend=0)
        runs = np.count_nonzero(sizes) * (
            int(self._terms.labels[-1]) + 2
        )  # one for each class, and the sizes
        return bool(sizes.max() < len(self._logs) and runs * levels[-1] * _ROWS_PER_VISIT > self.rows)

    def _score_by_steps(self, order: NDArray[np.uint32], ends: Longs, first: int, levels: Longs) -> Floats:
        steps, unit = self._steps
        counters = np.zeros(levels[-1], np.uint32)
        scores = np.zeros((len(levels), 2), np.int64)
        score_by_steps(order, ends, self._by_row, first, self._terms.labels, steps, counters, scores)
        return scores.astype(np.float64) * unit

    @cached_property
    def _steps(self) -> tuple[Longs, float]:
        """With their unit, which is as small as leaves room for the sum over all rows."""
        sizes, curve = np.arange(len(self._logs)), self._terms.chance_curve
        by_chance = np.interp(sizes, np.arange(len(curve) - 1), curve[:-1]) * (1 - sizes / self._total)
        unit = self.rows * np.log(self.rows + 1) / 2**60
        amounts = np.rint(np.column_stack([self._logs, by_chance]) / unit).astype(np.int64)
        return np.diff(amounts, axis=0), unit
