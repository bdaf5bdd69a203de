"""Classes, judged by wrong answers or by what they cost. A node's stats are its weight in each class."""

from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.costs.mistakes import is_even
from dtengine.costs.prices import Costs
from dtengine.data.column import Column
from dtengine.data.kinds import Kind
from dtengine.data.limits import check_classes
from dtengine.data.matching import match_labels
from dtengine.data.retype import numbers_as_labels
from dtengine.data.text import label_text, share_text
from dtengine.errors import DataError, suggestion
from dtengine.kernels import prune as kernels
from dtengine.kernels.compiled import Floats, Ints, Longs
from dtengine.kernels.shape import shrink_downward, sum_upward
from dtengine.objectives.objective import Answers, Objective, Scale
from dtengine.objectives.summary import Figure, Level, Summary
from dtengine.settings import Settings
from dtengine.stats.information import entropies
from dtengine.stats.significance import chi_square_p, pearson_terms
from dtengine.stats.weights import ess_per_weight
from dtengine.topology import Shape

_ROUNDING = 1e-12
_TIE_BREAK = 1e-9
_STATS_AT_ONCE = 1_000_000


@dataclass(frozen=True, eq=False)
class Classification(Objective):
    event: int | None = None
    """The class whose rate is shown, and that monotone constraints are about."""
    shrinkage: float = 0.0
    """The weight of its parent's estimates in a node's own: Cestnik's m-estimate (1990), from the root down."""

    key: ClassVar[str] = "classification"
    task = "classification"
    is_numeric = False
    merges_alike = True

    @classmethod
    def encode(cls, column: Column) -> Column:
        if column.kind is Kind.DATE:
            raise DataError(
                f"“{column.name}” holds dates, not classes. Cut it into bands, or use regression."
            )
        if not column.kind.coded:
            column = numbers_as_labels(column)
        check_classes(column.name, len(column.labels))
        return column

    @classmethod
    def of(
        cls, outcome: Column, answers: Answers, weights: Floats, settings: Settings, costs: Costs
    ) -> Objective:
        totals, class_weights = np.bincount(answers, weights, len(outcome.labels)), None
        if settings.balance:
            even_share = totals.sum() / np.count_nonzero(totals)
            class_weights = np.divide(even_share, totals, out=np.ones(len(totals)), where=totals > 0)
        error_costs = costs.mistakes.matrix(outcome.labels) if costs.mistakes else None
        event = None if settings.event is None else _code_of(settings.event, outcome)
        prior = cls.prior_rows(totals / (totals.sum() or 1.0)) if settings.distills else 0.0
        shrinkage = prior and prior / ess_per_weight(weights, settings.weight_kind)
        return cls(outcome.attribute, class_weights, error_costs, event, shrinkage)

    @classmethod
    def prior_rows(cls, shares: Floats) -> float:
        """One row, which never overturns a majority."""
        return 1.0

    @property
    def width(self) -> int:
        return len(self.attribute.labels)

    def weight(self, stats: Floats) -> Floats:
        return stats.sum(axis=-1)

    def tally(self, shape: Shape, leaves: Ints, answers: Answers, weights: Floats) -> Floats:
        at_leaves = np.bincount(
            leaves * np.int64(self.width) + answers, weights, len(shape.parent) * self.width
        )
        stats = at_leaves.astype(np.float64, copy=False).reshape(-1, self.width)
        sum_upward(shape.parent, stats)
        return stats

    def strata(self, answers: Answers) -> Answers:
        return answers

    def kernel_columns(self, values: Answers) -> tuple[Answers | None, Answers | None]:
        return values, None

    @property
    def growing_weights(self) -> Floats | None:
        """By balance, and by what a mistake on the class costs."""
        if self.error_costs is None:
            return self.class_weights
        at_stake = self.error_costs.sum(axis=1) - self.error_costs.diagonal() * len(self.error_costs)
        if np.ptp(at_stake) == 0 or at_stake.max() <= 0:
            return self.class_weights
        at_stake = np.maximum(at_stake, at_stake.max() / 1000)
        return self.balanced(at_stake / at_stake.min())

    def impurities(self, stats: Floats) -> Floats:
        return entropies(stats) * self.weight(stats)

    def gain_scales(self, stats: Floats) -> Floats:
        return self.weight(stats)

    def split_p_values(self, stats: Floats, shape: Shape, ess_per_weight: float) -> Floats:
        """Pearson's chi-square test of branch against class."""
        counts = self.weight(stats)
        expected = stats[shape.parent] * (counts / counts[shape.parent])[:, None]
        by_branch = pearson_terms(stats, expected).sum(axis=1)
        freedom = (np.diff(shape.child_start) - 1) * (np.count_nonzero(stats, axis=1) - 1)
        return chi_square_p(shape.sums_over_children(by_branch) * ess_per_weight, freedom)

    def estimates(self, stats: Floats, shape: Shape) -> Floats:
        if not self.shrinkage:
            return self._frequencies(stats, shape, self._stand_ins(stats, shape))
        shares = _shares(stats)
        shrink_downward(shape.parent, self.weight(stats), self.shrinkage, shares)
        return shares

    def means(self, stats: Floats) -> Floats:
        return _shares(stats)

    def as_estimates(self, answers: Answers) -> Floats:
        return np.eye(self.width)[answers]

    @property
    def level_column(self) -> int:
        return self.width - 1 if self.event is None else self.event

    def kernel_units(self) -> tuple[Floats, Floats]:
        rows = np.ones(self.width) if self.growing_weights is None else 1 / self.growing_weights
        return rows, rows * (np.arange(self.width) == self.level_column)

    def decisions(self, stats: Floats, shape: Shape) -> Answers:
        """A block of nodes at a time, since with many classes a full tree's estimates would double its memory."""
        if self.shrinkage:
            return super().decisions(stats, shape)
        blocks = np.array_split(self._stand_ins(stats, shape), 1 + stats.size // _STATS_AT_ONCE)
        return np.concatenate([self.decide(self._frequencies(stats, shape, nodes)) for nodes in blocks])

    def _stand_ins(self, stats: Floats, shape: Shape) -> Longs:
        """Each node or, if no row reaches it, the nearest above it that has rows."""
        nodes = np.arange(len(stats))
        for node in np.flatnonzero(self.weight(stats[1:]) == 0) + 1:
            nodes[node] = nodes[shape.parent[node]]
        return nodes

    def _frequencies(self, stats: Floats, shape: Shape, nodes: Longs) -> Floats:
        """A node whose classes are tied leans the way its parent does."""
        shares = _shares(self.balanced(stats[nodes]))
        is_top = shares == shares.max(axis=1, keepdims=True)
        tied = np.flatnonzero((np.count_nonzero(is_top, axis=1) > 1) & (nodes > 0))
        above = _shares(self.balanced(stats[shape.parent[nodes[tied]]]))
        shares[tied] = _shares(shares[tied] + _TIE_BREAK * above * is_top[tied])
        return self.unbalanced(shares)

    def unbalanced(self, estimates: Floats) -> Floats:
        if self.class_weights is None:
            return estimates
        return _shares(
            np.divide(estimates, self.class_weights, out=np.zeros_like(estimates), where=estimates > 0)
        )

    def unshrunk(self) -> Objective:
        return replace(self, shrinkage=0.0)

    def votes(self, estimates: Floats) -> Floats:
        """For each class a figure from 0 to 1, which add up to 1: its probability, after balance and costs."""
        shares = estimates if self.class_weights is None else _shares(self.balanced(estimates))
        if self.error_costs is None:
            return shares
        expected = shares @ self.error_costs / (self.error_costs.max() or 1.0)
        return (1 + expected.mean(axis=1, keepdims=True) - expected) / self.width

    def winners(self, votes: Floats) -> Answers:
        # The first class wins a tie, here as in every export, whichever way rounding fell.
        return (votes >= votes.max(axis=1, keepdims=True) - _ROUNDING).argmax(axis=1)

    def guess(self, answers: Answers, weights: Floats) -> Any:
        return np.bincount(answers, weights).argmax()

    def values(self, decisions: Answers) -> NDArray[Any]:
        return self.attribute.labels.to_numpy()[decisions]

    def losses(self, stats: Floats, forecasts: Answers) -> Floats:
        weights = self.balanced(stats)
        if self.error_costs is None:
            return weights.sum(axis=1) - weights[np.arange(len(weights)), forecasts]
        return np.einsum("ij,ij->i", weights, self.error_costs.T[forecasts])

    @property
    def errors_per_loss(self) -> float:
        return 1.0 if self.error_costs is None else 1 / (self.error_costs.max() or 1.0)

    def row_losses(self, answers: Answers, decisions: Answers) -> Floats:
        return (
            self.errors(answers, decisions)
            if self.error_costs is None
            else self.error_costs[answers, decisions]
        )

    def errors(self, answers: Answers, decisions: Answers) -> Floats:
        return (decisions != answers).astype(np.float64)

    def pessimistic_losses(
        self, stats: Floats, shape: Shape, confidence: float, ess_per_weight: float
    ) -> Floats:
        weights = self.growing_weights
        return pessimistic_errors(
            stats * (ess_per_weight * (1.0 if weights is None else weights)), confidence
        )

    def reference_loss(self, answers: Answers, weights: Floats) -> tuple[str, float]:
        """That of getting every row as wrong as can be."""
        totals, matrix = (
            self.balanced(np.bincount(answers, weights, self.width).astype(float)),
            self.error_costs,
        )
        if matrix is None:
            return self._accuracy_name, float(totals.sum())
        return self._accuracy_name if is_even(matrix) else "cost-weighted accuracy", float(
            totals @ matrix.max(axis=1)
        )

    def summary(self, stats: Floats, decisions: Answers) -> Summary:
        return ClassSummary(self, stats, decisions)

    def text(self, decision: float) -> str:
        return label_text(self.attribute.labels[int(decision)])

    def certainty_text(self, stats: Floats, decision: float) -> str:
        return f"{stats[int(decision)] / (stats.sum() or 1.0):.0%}"

    def error_text(self, error: float) -> str:
        return f"{error:.1%}"

    def scale(self, costs: Costs) -> Scale:
        if self.error_costs is not None:
            return Scale("cost per case", lambda losses: losses, costs.text)
        return Scale(self._accuracy_name, lambda losses: 1 - losses, self.error_text)

    @property
    def _accuracy_name(self) -> str:
        return "accuracy" if self.class_weights is None else "balanced accuracy"


class ClassSummary(Summary):
    title, certainty_heading, needs_unit = "{name}", "Right", True
    reading = "A box names the class that it predicts, and its bar shows all. The last on the path is tinted."
    gain_heading, gain_meaning, gain_format = "Gain, in bits", "its information gain", ".3f"

    @property
    def legend(self) -> list[str]:
        return [label_text(label) for label in self.target.attribute.labels]

    @property
    def tints(self) -> Answers:
        return self.decisions

    def bar(self, node: int) -> Floats:
        return _shares(self.stats[[node]])[0]

    def longest(self) -> tuple[list[str], str]:
        return self.legend, "100%"

    def figures(self) -> list[Figure]:
        right = self.stats[np.arange(len(self.stats)), self.decisions]
        counts, overall = self.target.weight(self.stats), _shares(self.stats[:1])[0, self.decisions]
        confidences = np.divide(right, counts, out=np.zeros(len(right)), where=counts > 0)
        lifts = np.divide(confidences, overall, out=np.zeros(len(right)), where=overall > 0)
        return [
            Figure("confidence", "The share of them that it gets right", confidences, share_text, True),
            Figure(
                "lift", "How many times commoner the class is here than in all rows", lifts, "{:,.2f}".format
            ),
        ]

    def level(self) -> Level | None:
        """The share of the rarer of two classes."""
        if self.target.width != 2:
            return None
        event = int(self.stats[0, 1] <= self.stats[0, 0])
        overall, extreme = "is “{event}” in {level} of", "That share is {end}, {level}"
        return Level(_shares(self.stats)[:, event], share_text, overall, extreme, event)


def usual_event(outcome: Column, answers: Answers, weights: Floats) -> str:
    """The second commonest class, which of two is the rarer."""
    order = np.argsort(-np.bincount(answers, weights, len(outcome.labels)), kind="stable")
    return label_text(outcome.labels[order[:2][-1]])


def _code_of(event: str, outcome: Column) -> int:
    if event in (labels := outcome.labels.tolist()):
        return labels.index(event)
    [code] = match_labels(pd.Index([event], dtype="str"), outcome.labels)
    if code < 0:
        hint = suggestion(event, [label_text(each) for each in outcome.labels])
        raise DataError(f"The event “{event}” is not a class of “{outcome.name}”. {hint}")
    return int(code)


def pessimistic_errors(class_weights: Floats, confidence: float) -> Floats:
    """For each row of weights by class, C4.5's upper limit on the errors of predicting its heaviest."""
    errors = np.empty(len(class_weights))
    kernels.pessimistic_errors(
        np.ascontiguousarray(class_weights), confidence, normal_deviate(confidence), errors
    )
    return errors


def normal_deviate(confidence: float) -> float:
    return NormalDist().inv_cdf(1 - confidence)


def _shares(weights: Floats) -> Floats:
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), np.finfo(float).tiny)
