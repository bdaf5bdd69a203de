"""Skewed amounts: split and pruned by their ranks, so that a few huge values have no more say than any others.

A node's stats are those of Regression, then the mean and squared error of its ranks, then its quartiles.
"""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from dtengine.costs.prices import Costs
from dtengine.data.column import Column
from dtengine.kernels.compiled import Floats, Ints
from dtengine.objectives.objective import Answers, Objective, Scale
from dtengine.objectives.quantiles import node_quartiles
from dtengine.objectives.regression import MEAN, SQUARED_ERROR, WEIGHT, NumberSummary, Regression
from dtengine.objectives.summary import Figure, Level, Summary
from dtengine.settings import Settings
from dtengine.topology import Shape

MEAN_RANK, RANK_ERROR, LOWER_QUARTILE, MEDIAN, UPPER_QUARTILE = range(3, 8)

_KNOTS = 256


@dataclass(frozen=True, eq=False)
class Medians(Regression):
    """A prediction loses the square of the distance from its rank to the answer's. Ranks run from 0 to 1."""

    knots: Floats = field(default_factory=lambda: np.zeros(1))
    """Evenly spaced quantiles of the training answers, between which ranks are interpolated."""

    key: ClassVar[str] = "medians"
    is_distillable = suits_chaid = False
    grows_own_stats = False

    @classmethod
    def of(
        cls, outcome: Column, answers: Answers, weights: Floats, settings: Settings, costs: Costs
    ) -> Objective:
        levels = (np.arange(_KNOTS) + 0.5) / _KNOTS
        return cls(
            outcome.attribute, knots=np.quantile(answers, levels, weights=weights, method="inverted_cdf")
        )

    def ranks(self, answers: Answers) -> Floats:
        """Equal values share the middle of their ranks."""
        values, counts = np.unique(self.knots, return_counts=True)
        return np.interp(answers, values, (np.cumsum(counts) - counts / 2) / len(self.knots))

    @property
    def width(self) -> int:
        return UPPER_QUARTILE + 1

    def tally(self, shape: Shape, leaves: Ints, answers: Answers, weights: Floats) -> Floats:
        moments = super().tally(shape, leaves, answers, weights)
        of_ranks = super().tally(shape, leaves, self.ranks(answers), weights)[:, MEAN:]
        return np.hstack([moments, of_ranks, np.nan_to_num(node_quartiles(shape, leaves, answers, weights))])

    def filled(self, stats: Floats, shape: Shape) -> Floats:
        stats = super().filled(stats, shape)
        for node in np.flatnonzero(stats[1:, WEIGHT] == 0) + 1:
            stats[node, LOWER_QUARTILE:] = stats[shape.parent[node], LOWER_QUARTILE:]
        return stats

    def kernel_columns(self, values: Answers) -> tuple[None, Answers]:
        return None, self.ranks(values)

    def impurities(self, stats: Floats) -> Floats:
        return stats[..., RANK_ERROR]

    def split_p_values(self, stats: Floats, shape: Shape, ess_per_weight: float) -> Floats:
        return super().split_p_values(rank_moments(stats), shape, ess_per_weight)

    def means(self, stats: Floats) -> Floats:
        return np.array(stats[:, MEDIAN, None], order="C")

    def guess(self, answers: Answers, weights: Floats) -> Any:
        return np.quantile(answers, 0.5, weights=weights, method="inverted_cdf")

    def losses(self, stats: Floats, forecasts: Answers) -> Floats:
        return super().losses(rank_moments(stats), self.ranks(forecasts))

    def row_losses(self, answers: Answers, decisions: Answers) -> Floats:
        return (self.ranks(decisions) - self.ranks(answers)) ** 2

    def errors(self, answers: Answers, decisions: Answers) -> Floats:
        return np.abs(decisions - answers)

    def error_figures(self, mean_errors: Floats) -> Floats:
        return mean_errors

    def loss_of_guessing(self, answers: Answers, weights: Floats) -> float:
        return float(np.average(self.row_losses(answers, self.guess(answers, weights)), weights=weights))

    def pessimistic_losses(
        self, stats: Floats, shape: Shape, confidence: float, ess_per_weight: float
    ) -> Floats:
        return super().pessimistic_losses(rank_moments(stats), shape, confidence, ess_per_weight)

    def reference_loss(self, answers: Answers, weights: Floats) -> tuple[str, float]:
        return "rank variance explained", self.loss_of_guessing(answers, weights) * float(weights.sum())

    def summary(self, stats: Floats, decisions: Answers) -> Summary:
        return MedianSummary(self, stats, decisions)

    def certainty_text(self, stats: Floats, decision: float) -> str:
        return f"{self.text(stats[LOWER_QUARTILE])} to {self.text(stats[UPPER_QUARTILE])}"

    def scale(self, costs: Costs) -> Scale:
        return Scale("rank variance explained", lambda losses: 1 - losses, "{:z.1%}".format, is_relative=True)


class MedianSummary(NumberSummary):
    title, certainty_heading = "Median {name}", "Middle half"
    reading = (
        "The figure in a box is the median {name} of its rows, and the bar shows how high that is. "
        "The last box on the path gives the prediction."
    )
    gain_meaning = "the share of the variance of the answer's ranks that it removes"

    def headline(self, node: int) -> tuple[str, str]:
        return self.prediction(node), "median"

    def corner(self, node: int) -> str:
        return Summary.corner(self, node)

    def longest(self) -> tuple[list[str], str]:
        return super().longest()[0], "median"

    def figures(self) -> list[Figure]:
        lower, upper, text = self.stats[:, LOWER_QUARTILE], self.stats[:, UPPER_QUARTILE], self.target.text
        return [
            Figure("q1", "A quarter of them lie below this", lower, text),
            Figure("q3", "A quarter of them lie above this", upper, text),
        ]

    def level(self) -> Level:
        return Level(
            self.decisions, self.target.text, "has a median of {level} in", "That median is {end}, {level}"
        )


def rank_moments(stats: Floats) -> Floats:
    """In the form of Regression's stats."""
    moments = stats[..., : SQUARED_ERROR + 1].copy()
    moments[..., MEAN:] = stats[..., MEAN_RANK : RANK_ERROR + 1]
    return moments
