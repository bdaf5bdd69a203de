"""Numbers and dates, judged by squared error. A node's stats are its weight, mean and squared error."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from dtengine.costs.prices import Costs
from dtengine.data.column import Column
from dtengine.data.kinds import Kind
from dtengine.data.text import SECONDS_PER_DAY, date_text, figure_text, rounded_text
from dtengine.errors import LimitError
from dtengine.kernels.compiled import Floats, Ints
from dtengine.kernels.shape import pool_moments_upward
from dtengine.objectives.objective import Answers, Objective, Scale
from dtengine.objectives.summary import Figure, Level, Summary
from dtengine.settings import Task
from dtengine.stats.outcome import for_regression
from dtengine.stats.significance import f_test
from dtengine.topology import Shape

WEIGHT, MEAN, SQUARED_ERROR = range(3)

_LARGEST_TARGET = 1e60
"""The spread of squared errors, a fourth power, must stay finite."""
_STRATA, _ROWS_FOR_STRATA = 16, 10_000


@dataclass(frozen=True, eq=False)
class Regression(Objective):
    key: ClassVar[str] = "regression"
    task: ClassVar[Task] = "regression"
    is_numeric = True

    @classmethod
    def encode(cls, column: Column) -> Column:
        column = for_regression(column)
        if max(np.nanmax(column.values, initial=0), -np.nanmin(column.values, initial=0)) > _LARGEST_TARGET:
            raise LimitError(
                f"“{column.name}” has values beyond {_LARGEST_TARGET:g}. Rescale it to predict it."
            )
        return column

    @property
    def width(self) -> int:
        return 3

    def weight(self, stats: Floats) -> Floats:
        return stats[..., WEIGHT]

    def tally(self, shape: Shape, leaves: Ints, answers: Answers, weights: Floats) -> Floats:
        # Measured from one of their own answers: a large offset costs no precision, and equal answers stay exact.
        pivot, count = answers[0] if len(answers) else 0.0, len(shape.parent)
        leaf_pivots = np.full(count, pivot, np.float64)
        leaf_pivots[leaves] = answers
        distances = answers - leaf_pivots[leaves]
        weight = np.bincount(leaves, weights, count).astype(np.float64)
        offset = np.bincount(leaves, weights * distances, count) / np.where(weight > 0, weight, 1)
        squared_error = np.bincount(leaves, weights * (distances - offset[leaves]) ** 2, count)
        moments = np.stack([weight, leaf_pivots - pivot + offset, squared_error], axis=1)
        pool_moments_upward(shape.parent, moments)
        is_pooled = moments[:, WEIGHT] > weight
        moments[:, MEAN] = np.where(is_pooled, pivot + moments[:, MEAN], leaf_pivots + offset)
        return moments

    def filled(self, stats: Floats, shape: Shape) -> Floats:
        stats = stats.copy()
        for node in np.flatnonzero(stats[1:, WEIGHT] == 0) + 1:
            stats[node, MEAN] = stats[shape.parent[node], MEAN]
        return stats

    def strata(self, answers: Answers) -> Answers:
        sample = np.sort(answers[:_ROWS_FOR_STRATA])
        return np.searchsorted(sample[np.arange(1, _STRATA) * len(sample) // _STRATA], answers)

    def kernel_columns(self, values: Answers) -> tuple[None, Answers]:
        return None, values

    def impurities(self, stats: Floats) -> Floats:
        return stats[..., SQUARED_ERROR]

    def gain_scales(self, stats: Floats) -> Floats:
        return self.impurities(stats)

    def bits(self, gains: Floats) -> Floats:
        return -np.log2(np.maximum(1 - gains, 1e-9)) / 2

    def split_p_values(self, stats: Floats, shape: Shape, ess_per_weight: float) -> Floats:
        """The F test of one-way analysis of variance."""
        within = shape.sums_over_children(stats[:, SQUARED_ERROR])
        between = np.maximum(stats[:, SQUARED_ERROR] - within, 0)
        return f_test(between, within, np.diff(shape.child_start), stats[:, WEIGHT] * ess_per_weight)[1]

    def estimates(self, stats: Floats, shape: Shape) -> Floats:
        return self.means(stats)

    def means(self, stats: Floats) -> Floats:
        return np.array(stats[:, MEAN, None], order="C")

    def as_estimates(self, answers: Answers) -> Floats:
        return answers[:, None]

    @property
    def level_column(self) -> int:
        return 0

    def kernel_units(self) -> tuple[Floats, Floats]:
        return np.array([1.0, 0, 0]), np.array([0.0, 1, 0])

    def winners(self, votes: Floats) -> Answers:
        return votes[:, 0]

    def guess(self, answers: Answers, weights: Floats) -> Any:
        return np.average(answers, weights=weights)

    def values(self, decisions: Answers) -> NDArray[Any]:
        return np.rint(decisions).astype("datetime64[s]") if self.attribute.kind is Kind.DATE else decisions

    def losses(self, stats: Floats, forecasts: Answers) -> Floats:
        return stats[:, SQUARED_ERROR] + stats[:, WEIGHT] * (stats[:, MEAN] - forecasts) ** 2

    def row_losses(self, answers: Answers, decisions: Answers) -> Floats:
        return self.errors(answers, decisions)

    def errors(self, answers: Answers, decisions: Answers) -> Floats:
        return (decisions - answers) ** 2

    def error_figures(self, mean_errors: Floats) -> Floats:
        return np.sqrt(mean_errors)

    def pessimistic_losses(
        self, stats: Floats, shape: Shape, confidence: float, ess_per_weight: float
    ) -> Floats:
        """From the variance, with one row's worth of the parent's so that a lone row is not perfect."""
        from scipy import special

        rows, parents = stats[:, WEIGHT] * ess_per_weight, np.maximum(shape.parent, 0)
        squared_errors = stats[:, SQUARED_ERROR] * ess_per_weight + spreads(stats)[parents] ** 2
        return rows * squared_errors / special.chdtri(np.maximum(rows, 1), 1 - confidence)

    def reference_loss(self, answers: Answers, weights: Floats) -> tuple[str, float]:
        return "variance explained", float(weights @ (answers - self.guess(answers, weights)) ** 2)

    def summary(self, stats: Floats, decisions: Answers) -> Summary:
        return NumberSummary(self, stats, decisions)

    def text(self, decision: float) -> str:
        if self.attribute.kind is Kind.DATE:
            return date_text(round(decision)).partition(" ")[0]
        return figure_text(self.attribute, decision)

    def certainty_text(self, stats: Floats, decision: float) -> str:
        return f"± {self.error_text(float(spreads(stats)))}"

    def error_text(self, error: float) -> str:
        if self.attribute.kind is Kind.DATE:
            return f"{rounded_text(error / SECONDS_PER_DAY)} days"
        return figure_text(self.attribute, error)

    def scale(self, costs: Costs) -> Scale:
        return Scale("RMSE", lambda losses: np.sqrt(np.maximum(losses, 0)), self.error_text)


class NumberSummary(Summary):
    title, certainty_heading = "Mean {name}", "Spread"
    reading = (
        "The figure in a box is the mean {name} of its rows, and the bar shows how high that is. "
        "The last box on the path gives the prediction."
    )
    gain_heading, gain_format = "Variance removed", ".1%"
    gain_meaning = "the share of the answer's variance that it removes"

    @property
    def legend(self) -> list[str]:
        return []

    @property
    def tints(self) -> Answers:
        return np.zeros(len(self.stats), int)

    def bar(self, node: int) -> Floats:
        """How far the mean lies from the lowest node's to the highest's."""
        return (self.decisions[[node]] - self.decisions.min()) / (np.ptp(self.decisions) or 1)

    def headline(self, node: int) -> tuple[str, str]:
        return self.prediction(node), "avg"

    def corner(self, node: int) -> str:
        return self.certainty(node)

    def longest(self) -> tuple[list[str], str]:
        return [self.prediction(int(np.abs(self.decisions).argmax()))], "avg"

    def figures(self) -> list[Figure]:
        def text(spread: float) -> str:
            return f"± {self.target.error_text(spread)}"

        return [Figure("spread", "Their standard deviation", spreads(self.stats), text)]

    def level(self) -> Level:
        return Level(
            self.decisions, self.target.text, "averages {level} in", "It is {end}, averaging {level}"
        )


def spreads(stats: Floats) -> Floats:
    """The standard deviation of the target."""
    return np.sqrt(stats[..., SQUARED_ERROR] / np.where(stats[..., WEIGHT] > 0, stats[..., WEIGHT], np.inf))
