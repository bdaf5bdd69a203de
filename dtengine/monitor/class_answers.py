"""New answers against a tree of classes or of rates."""

import math

import numpy as np

from dtengine.data.notes import quoted
from dtengine.data.text import share_text
from dtengine.kernels.compiled import Floats
from dtengine.monitor.answers import (
    NOTABLE_FALL,
    AnswerCheck,
    Performance,
    normal_p,
    ranking_auc,
)
from dtengine.stats.stability import two_shares_p
from dtengine.threads import cached_property


class ClassCheck(AnswerCheck):
    key = "accuracy"

    @property
    def title(self) -> str:
        return "accuracy"

    def levels(self, stats: Floats) -> Floats:
        tree = self.tree
        right = tree.shape.subtree_sums(stats[np.arange(len(tree)), tree.decisions] * tree.shape.is_leaf)
        counts = tree.target.weight(stats)
        return right / np.where(counts > 0, counts, np.nan)

    @cached_property
    def expected_levels(self) -> Floats:
        return self.levels(self.sober.means * self.counts[:, None])

    @cached_property
    def performance(self) -> Performance:
        training, new = (float(self.levels(each)[0]) for each in (self.tree.nodes.stats, self.stats))
        expected = float(self.expected_levels[0])
        p = float(two_shares_p(expected, self.old_rows[0], new, self.rows[0]))
        return Performance("accuracy", training, expected, new, p, expected - new >= NOTABLE_FALL)

    def _p_values(self, expected: Floats) -> Floats:
        return two_shares_p(expected, self.old_rows[:, None], self.means, self.rows[:, None])

    def _units(self, expected: Floats) -> Floats:
        variances = expected * (1 - expected)
        return 2 * np.maximum(variances, variances[0])

    def _mean_clause(self, node: int, column: int) -> str:
        new, expected = self.means[node, column], self._trained[node, column]
        label = quoted(self.tree.target.text(column))
        return f"the rate of {label} is {share_text(new)}, where {share_text(expected)} was expected"


class RateCheck(ClassCheck):
    """One class against the rest."""

    key = "rate"

    @property
    def title(self) -> str:
        return f"rate of {quoted(self.tree.target.text(self.event))}"

    def levels(self, stats: Floats) -> Floats:
        counts = self.tree.target.weight(stats)
        return stats[:, self.event] / np.where(counts > 0, counts, np.nan)

    @cached_property
    def expected_levels(self) -> Floats:
        return self._trained[:, self.event]

    def score_text(self, score: float) -> str:
        return "–" if math.isnan(score) else f"{score:.3f}"

    @cached_property
    def performance(self) -> Performance:
        training = self._auc(self.tree.nodes.stats)[0]
        expected, *null = self._auc(self.sober.means * self.counts[:, None])
        new, *seen = self._auc(self.stats)
        if math.isnan(expected - new):
            return Performance("AUC", training, expected, new, 1.0, False)
        rates = np.array([self.levels(each)[0] for each in (self.tree.nodes.stats, self.stats)])
        rows = np.array([self.old_rows[0], self.rows[0]])
        of_events, of_others = np.maximum(null, seen)
        error = math.sqrt((of_events / (rates * rows) + of_others / ((1 - rates) * rows)).sum())
        p = normal_p(expected - new, error)
        return Performance("AUC", training, expected, new, p, expected - new >= NOTABLE_FALL)

    def _auc(self, stats: Floats) -> tuple[float, float, float]:
        leaves, event = self.tree.shape.is_leaf, self.event
        others = np.delete(stats[leaves], event, axis=1).sum(axis=1)
        return ranking_auc(self.tree.estimates[leaves, event], stats[leaves, event], others)
