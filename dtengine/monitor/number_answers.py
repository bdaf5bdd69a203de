"""New answers against a tree of means, scores, medians or counts."""

import math
from dataclasses import dataclass, replace

import numpy as np

from dtengine.data.column import Attribute
from dtengine.data.kinds import Kind
from dtengine.data.notes import quoted
from dtengine.grow.tally import tally_visits
from dtengine.kernels.compiled import Floats
from dtengine.monitor.answers import (
    NOTABLE_FALL,
    AnswerCheck,
    Performance,
    Sober,
    normal_p,
    ranking_auc,
)
from dtengine.objectives.counts import events
from dtengine.objectives.medians import Medians, rank_moments
from dtengine.objectives.objective import Answers
from dtengine.objectives.ordered import Ordered, score_text
from dtengine.objectives.regression import MEAN, WEIGHT, Regression, spreads
from dtengine.stats.intervals import design_effect
from dtengine.stats.significance import chi_square_p
from dtengine.stats.stability import Sample
from dtengine.threads import cached_property
from dtengine.tree.routing import Visits
from dtengine.tree.tree import Tree

_NOTABLE_RMSE = 1.1


class NumberCheck(AnswerCheck):
    key, score_name = "mean", "RMSE"

    @property
    def title(self) -> str:
        return f"mean of {quoted(self.tree.target.name)}"

    def levels(self, stats: Floats) -> Floats:
        return np.where(self.tree.target.weight(stats) > 0, self.tree.target.means(stats)[:, 0], np.nan)

    def text(self, level: float) -> str:
        return "–" if math.isnan(level) else self.tree.target.text(level)

    def score_text(self, score: float) -> str:
        return self.tree.target.error_text(score)

    @cached_property
    def _squared_errors(self) -> Floats:
        """Expected. What a leaf fitted by chance left its training error, and is added to that of new rows."""
        tree = self.tree
        return self.mixed(tree.spreads[:, None] ** 2 + 2 * self.sober.by_chance[:, None])

    @cached_property
    def performance(self) -> Performance:
        tree, visits, leaves = self.tree, self.visits, self.tree.shape.is_leaf
        training = math.sqrt(np.average(tree.spreads[leaves] ** 2, weights=tree.counts[leaves]))
        errors = tree.target.errors(self.answers[visits.position], tree.decisions[visits.leaf])
        weights = self.sample.weights[visits.position] * visits.share
        mean = float(np.average(errors, weights=weights))
        new, expected, p = math.sqrt(mean), math.sqrt(self._squared_errors[0, 0]), 1.0
        if new > expected:
            # On a log scale, and no surer than normal errors allow, since squared errors have long tails.
            variance = max(float(np.average((errors / mean - 1) ** 2, weights=weights)), 2)
            error = math.sqrt(variance * (1 / self.rows[0] + 1 / self.old_rows[0]))
            p = normal_p(2 * math.log(new / expected), error) if expected else 0.0
        return Performance(
            self.score_name, training, expected, new, p, new > _NOTABLE_RMSE * expected + self._rounding
        )

    @property
    def _rounding(self) -> float:
        return 1e-9 * float(np.abs(self.tree.decisions).max())

    def _p_values(self, expected: Floats) -> Floats:
        from scipy.special import stdtr

        variances = np.maximum(self._squared_errors[:, 0], spreads(self.stats) ** 2)
        with np.errstate(divide="ignore", invalid="ignore"):
            t = np.abs(self.means - expected)[:, 0] / np.sqrt(variances * (1 / self.rows + 1 / self.old_rows))
            return 2 * stdtr(np.minimum(self.rows, self.old_rows) - 1, -t)[:, None]

    def _units(self, expected: Floats) -> Floats:
        return np.maximum(self.tree.spreads, max(self.tree.spreads[0], self._rounding))[:, None]


class ScoreCheck(NumberCheck):
    """Ordered classes, as a tree of their mean scores."""

    key = "score"

    @classmethod
    def of(cls, tree: Tree, sober: Sober, visits: Visits, answers: Answers, sample: Sample) -> AnswerCheck:
        target = tree.target
        assert isinstance(target, Ordered)
        plain = _as_tree_of_means(tree, target.moments(tree.nodes.stats))
        return cls(plain, Sober.of(plain), visits, target.scores[answers], sample)

    @property
    def title(self) -> str:
        return f"mean score of {quoted(self.tree.target.name)}"

    def text(self, level: float) -> str:
        return score_text(level)


@dataclass(frozen=True, eq=False)
class MedianCheck(NumberCheck):
    """Skewed amounts, as a tree of their mean ranks. What is shown is in the amounts' own units."""

    medians: Tree
    amounts: Answers

    key, score_name = "median", "rank error"

    @classmethod
    def of(cls, tree: Tree, sober: Sober, visits: Visits, answers: Answers, sample: Sample) -> AnswerCheck:
        target = tree.target
        assert isinstance(target, Medians)
        plain = _as_tree_of_means(tree, rank_moments(tree.nodes.stats))
        return cls(plain, Sober.of(plain), visits, target.ranks(answers), sample, tree, answers)

    @property
    def title(self) -> str:
        return f"median of {quoted(self.tree.target.name)}"

    def text(self, level: float) -> str:
        return "–" if math.isnan(level) else self.medians.target.text(level)

    def score_text(self, score: float) -> str:
        return f"{score:.3f}"

    @property
    def old_levels(self) -> Floats:
        return self.medians.target.means(self.medians.nodes.stats)[:, 0]

    @cached_property
    def new_levels(self) -> Floats:
        stats = tally_visits(self.medians, self.visits, self.amounts, self.sample.weights)
        return np.where(self.counts > 0, self.medians.target.means(stats)[:, 0], np.nan)

    @cached_property
    def expected_levels(self) -> Floats:
        """The training median, moved by as many ranks as the new mix of leaves moves the mean rank."""
        target = self.medians.target
        assert isinstance(target, Medians)
        moves = self._trained[:, 0] - self.tree.nodes.stats[:, MEAN]
        ranks = target.ranks(target.knots)
        moved = np.interp(target.ranks(self.old_levels) + moves, ranks, target.knots)
        return np.where(self.tree.shape.is_leaf, self.old_levels, moved)

    def _mean_clause(self, node: int, column: int) -> str:
        new, expected = self.text(self.new_levels[node]), self.text(self.expected_levels[node])
        if new == expected:  # many equal amounts
            side = "higher" if self.means[node, 0] > self._trained[node, 0] else "lower"
            return f"{quoted(self.tree.target.name)} runs {side} than expected"
        return f"the {self.title} is {new}, where {expected} was expected"


class CountCheck(AnswerCheck):
    """Rates per unit of exposure, by quasi-Poisson tests (Wedderburn 1974). The weights are the exposures."""

    key = "rate"

    @property
    def title(self) -> str:
        return f"rate of {quoted(self.tree.target.name)}"

    def levels(self, stats: Floats) -> Floats:
        return np.where(stats[:, WEIGHT] > 0, stats[:, MEAN], np.nan)

    def text(self, level: float) -> str:
        return "–" if math.isnan(level) else self.tree.target.text(level)

    def score_text(self, score: float) -> str:
        return "–" if math.isnan(score) else f"{score:.3f}"

    @cached_property
    def _dispersion(self) -> float:
        """Pearson's, about the new rows' own rates and summed by group. It is 1 for Poisson counts."""
        visits, sample = self.visits, self.sample
        weights, own = sample.weights[visits.position] * visits.share, self.means[visits.leaf, 0]
        answers = self.answers[visits.position]
        squares = weights * (answers - own) ** 2 * (weights if sample.kind == "survey" else 1)
        groups = None if sample.groups is None else sample.groups[visits.position]
        effect = design_effect(answers - own, weights, groups)
        return max(float(squares.sum() / (weights @ own or 1)) * effect, 1.0)

    @cached_property
    def _old_exposure(self) -> Floats:
        """What the training rows are worth for the new rows' mix of leaves."""
        per_unit = self.mixed(
            (self.counts / np.where(self.tree.counts > 0, self.tree.counts, np.inf))[:, None]
        )
        return self.counts / np.where(per_unit[:, 0] > 0, per_unit[:, 0], 1)

    @cached_property
    def performance(self) -> Performance:
        """The AUC of events against exposure: whether the leaves still rank the risks."""
        tree, leaves = self.tree, self.tree.shape.is_leaf

        def auc(counted: Floats, exposure: Floats) -> tuple[float, float, float]:
            return ranking_auc(tree.decisions[leaves], counted[leaves], exposure[leaves])

        old, now = events(tree.nodes.stats), events(self.stats)
        training = auc(old, tree.counts)[0]
        expected, null, _ = auc(self.sober.means[:, 0] * self.counts, self.counts)
        new, seen, _ = auc(now, self.counts)
        if math.isnan(expected - new):
            return Performance("AUC", training, expected, new, 1.0, False)
        error = math.sqrt(self._dispersion * max(null, seen) * (1 / old[0] + 1 / now[0]))
        p = normal_p(expected - new, error)
        return Performance("AUC", training, expected, new, p, expected - new >= NOTABLE_FALL)

    def _p_values(self, expected: Floats) -> Floats:
        new, old = self.counts, self._old_exposure
        with np.errstate(divide="ignore", invalid="ignore"):
            pooled = (self.means[:, 0] * new + expected[:, 0] * old) / (new + old)
            variances = self._dispersion * pooled * (1 / new + 1 / old)
            return chi_square_p((self.means - expected)[:, 0] ** 2 / variances, 1)[:, None]

    def _units(self, expected: Floats) -> Floats:
        return 2 * np.maximum(expected, expected[0])


def _as_tree_of_means(tree: Tree, moments: Floats) -> Tree:
    target = Regression(Attribute(name=tree.target.name, kind=Kind.NUMBER))
    return replace(tree, nodes=replace(tree.nodes, stats=moments), target=target)
