"""Ordered classes, such as a rating scale. Splits and pruning go by the squared error of the classes' scores."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dtengine.costs.prices import Costs
from dtengine.data.column import Attribute, Column
from dtengine.data.kinds import Kind
from dtengine.errors import DataError
from dtengine.kernels.compiled import Floats
from dtengine.objectives.classification import Classification, ClassSummary
from dtengine.objectives.objective import Answers, Objective, Predicted, Scale
from dtengine.objectives.regression import MEAN, SQUARED_ERROR, Regression
from dtengine.objectives.summary import Figure, Level, Summary
from dtengine.settings import Settings
from dtengine.threads import cached_property
from dtengine.topology import Shape


@dataclass(frozen=True, eq=False)
class Ordered(Classification):
    """A node predicts its median class, which is the fewest steps from its rows.

    Error costs and balance decide a leaf's class, and have no say in the splits.
    """

    key = "order"
    merges_alike = is_distillable = grows_own_stats = False

    @classmethod
    def of(
        cls, outcome: Column, answers: Answers, weights: Floats, settings: Settings, costs: Costs
    ) -> Objective:
        if not has_order(outcome):
            raise DataError(
                f"The classes of “{outcome.name}” have no order. Make it an ordered column, or aim at classes."
            )
        if settings.monotone:
            raise DataError("Monotone constraints are about a rate or a number. Aim at rates, or drop them.")
        return super().of(outcome, answers, weights, settings, costs)

    @cached_property
    def scores(self) -> Floats:
        """The labels if they are rising numbers, or else 1, 2, 3, …"""
        labels = self.attribute.labels
        are_numbers = labels.dtype.kind in "iuf" and labels.is_monotonic_increasing
        return labels.to_numpy(np.float64) if are_numbers else np.arange(1.0, self.width + 1)

    @cached_property
    def _steps(self) -> Floats:
        return self.errors(np.arange(self.width)[:, None], np.arange(self.width))

    def moments(self, stats: Floats) -> Floats:
        """Of the scores, in the form of Regression's stats."""
        weights = self.weight(stats)
        means = stats @ self.scores / np.where(weights > 0, weights, 1)
        return np.stack(
            [weights, means, (stats * (self.scores - means[..., None]) ** 2).sum(axis=-1)], axis=-1
        )

    def kernel_columns(self, values: Answers) -> tuple[None, Answers]:
        return None, self.scores[values]

    @property
    def growing_weights(self) -> None:
        return None

    def kernel_units(self) -> tuple[Floats, Floats]:
        return Regression(self.attribute).kernel_units()

    def balanced_weights(self, answers: Answers, weights: Floats) -> Floats:
        return weights

    def impurities(self, stats: Floats) -> Floats:
        return self.moments(stats)[..., SQUARED_ERROR]

    def gain_scales(self, stats: Floats) -> Floats:
        return self.impurities(stats)

    def bits(self, gains: Floats) -> Floats:
        return Regression(self.attribute).bits(gains)

    def split_p_values(self, stats: Floats, shape: Shape, ess_per_weight: float) -> Floats:
        return Regression(self.attribute).split_p_values(self.moments(stats), shape, ess_per_weight)

    def votes(self, estimates: Floats) -> Floats:
        """Highest for the class that is the fewest steps away, unless mistakes have their own costs."""
        votes = super().votes(estimates)
        if self.error_costs is not None:
            return votes
        expected = votes @ self._steps / self.width
        return (1 + expected.mean(axis=1, keepdims=True) - expected) / self.width

    def guess(self, answers: Answers, weights: Floats) -> Any:
        return np.quantile(answers, 0.5, weights=weights, method="inverted_cdf")

    @property
    def loses_money(self) -> bool:
        return False

    @property
    def errors_per_loss(self) -> float:
        return 1.0

    def forecasts(self, predicted: Predicted) -> Floats:
        return predicted.estimates @ self.scores

    def forecast_losses(self, answers: Answers, forecasts: Floats) -> Floats:
        return (self.scores[answers] - forecasts) ** 2

    def losses(self, stats: Floats, forecasts: Floats) -> Floats:
        return Regression(self.attribute).losses(self.moments(stats), forecasts)

    def decision_losses(self, stats: Floats, decisions: Answers) -> Floats:
        costs = self._steps if self.error_costs is None else self.error_costs
        return np.einsum("ij,ij->i", self.balanced(stats), costs.T[decisions])

    def errors(self, answers: Answers, decisions: Answers) -> Floats:
        """In steps of the scale."""
        return np.abs(decisions - answers).astype(np.float64)

    def pessimistic_losses(
        self, stats: Floats, shape: Shape, confidence: float, ess_per_weight: float
    ) -> Floats:
        return Regression(self.attribute).pessimistic_losses(
            self.moments(stats), shape, confidence, ess_per_weight
        )

    def reference_loss(self, answers: Answers, weights: Floats) -> tuple[str, float]:
        return "variance explained", float(
            self.impurities(np.bincount(answers, weights, self.width).astype(float))
        )

    def summary(self, stats: Floats, decisions: Answers) -> Summary:
        return OrderSummary(self, stats, decisions)

    def error_text(self, error: float) -> str:
        return f"{error:z.2f} steps"

    def scale(self, costs: Costs) -> Scale:
        return Scale("variance explained", lambda losses: 1 - losses, "{:z.1%}".format, is_relative=True)


class OrderSummary(ClassSummary):
    target: Ordered

    title, certainty_heading, needs_unit = "Mean score of {name}", "Mean score", False
    reading = (
        "A box gives the mean score of its rows, and the median answer, which is what it predicts. "
        "Warm boxes lie above the overall score, and cool ones below."
    )
    gain_heading, gain_format = "Variance removed", ".1%"
    gain_meaning = "the share of the score's variance that it removes"

    @cached_property
    def mean_scores(self) -> Floats:
        """NaN where no row arrives."""
        return np.where(self.stats.any(axis=1), self.target.moments(self.stats)[:, MEAN], np.nan)

    def certainty(self, node: int) -> str:
        return f"mean {score_text(self.mean_scores[node])}"

    def headline(self, node: int) -> tuple[str, str]:
        return score_text(self.mean_scores[node]), self.prediction(node)

    @property
    def legend(self) -> list[str]:
        return [f"{side} {score_text(self.mean_scores[0])} overall" for side in ("Above", "Below")]

    @cached_property
    def tints(self) -> Answers:
        return (self.mean_scores < self.mean_scores[0]).astype(int)

    def bar(self, node: int) -> Floats:
        scores = self.target.scores
        return np.nan_to_num((self.mean_scores[[node]] - scores[0]) / (np.ptp(scores) or 1))

    def longest(self) -> tuple[list[str], str]:
        said = map(self.target.text, np.unique(self.decisions))
        return [score_text(self.target.scores[-1])] * 2, max(said, key=len)

    def figures(self) -> list[Figure]:
        return [
            Figure("score", "The mean of their scores", self.mean_scores, score_text),
            super().figures()[0],
        ]

    def unlisted_figures(self) -> list[Figure]:
        return super().figures()[1:]

    def level(self) -> Level:
        return Level(
            self.mean_scores, score_text, "has a mean score of {level} in", "That score is {end}, {level}"
        )


def has_order(classes: Attribute) -> bool:
    labels = classes.labels
    return classes.kind is Kind.ORDERED or (labels.dtype.kind in "iuf" and labels.is_monotonic_increasing)


def score_text(score: float) -> str:
    return "–" if np.isnan(score) else f"{score:z,.2f}"
