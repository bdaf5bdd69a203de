"""The joint gain of sets of attributes, each counted in the way that is quickest for it."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from dtengine.data.table import Table
from dtengine.kernels.compiled import Floats, Longs
from dtengine.kernels.count import group_rows, score_by_rows
from dtengine.progress import Progress
from dtengine.settings import WeightKind
from dtengine.stats.axis import axis_of
from dtengine.stats.bitsets import Bitsets
from dtengine.stats.chance import luckiest
from dtengine.stats.information import x_log_x
from dtengine.stats.outcome import Outcome
from dtengine.stats.weights import evidence_per_weight, row_weights
from dtengine.threads import thread_map

_KNOWN_LOGS = 1 << 16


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
        amounts = outcome.amounts * evidence_per_weight(outcome.weights, weight_kind)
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
        """Each table's gain, and its gain beyond what chance gives the luckiest `among` so many."""
        scores, terms = np.zeros((len(tables), 2)), self._terms
        by_bits = self.effort(tables) < self.rows
        if self._bitsets and by_bits.any():
            scores[by_bits] = self._bitsets.score(
                tables[by_bits], self._logs, terms.chance_curve, self._total
            )
        if not by_bits.all():
            scores[~by_bits] = self._score_by_rows(tables[~by_bits])
        gains = np.maximum(scores[:, 0] - terms.baseline, 0) / terms.unit
        return gains, self._outcome.beyond_chance(gains, luckiest(scores[:, 1], among) / terms.unit)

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
            sums, sizes = np.zeros((2, len(levels), levels[-1]))
            score_by_rows(order, ends, self._by_row, c, levels, *target, sums, sizes, scores[start:stop])
        return scores
