"""Counts per unit of exposure, judged by Poisson deviance (Nelder and Wedderburn 1972).

A row's answer is its rate, and its weight is its exposure. A node's stats are its exposure, rate and deviance.
"""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from dtengine.costs.prices import Costs
from dtengine.data.column import Column
from dtengine.data.kinds import Kind
from dtengine.data.table import Table
from dtengine.data.text import count_text, rounded_text
from dtengine.errors import DataError
from dtengine.kernels.compiled import Floats, Ints
from dtengine.kernels.shape import shrink_downward, sum_upward
from dtengine.objectives.classification import normal_deviate
from dtengine.objectives.objective import Answers, Objective, Scale
from dtengine.objectives.rates import index_text
from dtengine.objectives.regression import MEAN, WEIGHT, NumberSummary, Regression
from dtengine.objectives.summary import Figure, Level, Summary
from dtengine.settings import Settings
from dtengine.stats.significance import chi_square_p
from dtengine.stats.weights import exposures
from dtengine.topology import Shape

DEVIANCE = 2

_LEAST_RATE = 1e-12
"""Keeps the deviance finite where no training row at all had an event."""


@dataclass(frozen=True, eq=False)
class Counts(Regression):
    exposure: str = ""

    key: ClassVar[str] = "count"
    task = "count"
    is_distillable = suits_chaid = False

    @classmethod
    def encode(cls, column: Column) -> Column:
        column = super().encode(column)
        if column.kind is not Kind.NUMBER or (column.values < 0).any():
            raise DataError(
                f"“{column.name}” does not hold counts, which are numbers from 0 up. Use regression."
            )
        return column

    @classmethod
    def of(
        cls, outcome: Column, answers: Answers, weights: Floats, settings: Settings, costs: Costs
    ) -> Objective:
        return cls(outcome.attribute, exposure=settings.exposure or "")

    def tally(self, shape: Shape, leaves: Ints, answers: Answers, weights: Floats) -> Floats:
        sums = poisson_sums(answers, weights, leaves, len(shape.parent))
        sum_upward(shape.parent, sums)
        rates = sums[:, 1] / np.where(sums[:, 0] > 0, sums[:, 0], 1)
        return np.column_stack([sums[:, 0], rates, deviance_of_sums(sums)])

    def split_p_values(self, stats: Floats, shape: Shape, ess_per_weight: float) -> Floats:
        """The likelihood-ratio test."""
        fall = np.maximum(stats[:, DEVIANCE] - shape.sums_over_children(stats[:, DEVIANCE]), 0)
        return chi_square_p(fall * self._evidence(ess_per_weight), np.diff(shape.child_start) - 1)

    def estimates(self, stats: Floats, shape: Shape) -> Floats:
        """As observed, but never 0: a node without events is drawn towards its parent by one event's exposure."""
        rates = self.means(stats)
        if not rates[0, 0]:
            return rates
        shrunk = rates.copy()
        shrink_downward(shape.parent, np.ascontiguousarray(stats[:, WEIGHT]), 1 / rates[0, 0], shrunk)
        return np.where(rates > 0, rates, shrunk)

    def losses(self, stats: Floats, forecasts: Answers) -> Floats:
        return stats[:, DEVIANCE] + stats[:, WEIGHT] * self.errors(stats[:, MEAN], forecasts)

    def errors(self, answers: Answers, decisions: Answers) -> Floats:
        expected = np.maximum(decisions, _LEAST_RATE)
        return 2 * np.maximum(_x_log_y(answers, answers / expected) - answers + expected, 0)

    def error_figures(self, mean_errors: Floats) -> Floats:
        return mean_errors

    def pessimistic_losses(
        self, stats: Floats, shape: Shape, confidence: float, ess_per_weight: float
    ) -> Floats:
        """A leaf's rate is charged its expected optimism, as in AIC, and the margin of confidence."""
        charge = 2 * (1 + normal_deviate(confidence) * np.sqrt(2))
        return stats[:, DEVIANCE] * self._evidence(ess_per_weight) + charge

    def _evidence(self, ess_per_weight: float) -> float:
        """Events are their own evidence, whatever the unit of the exposure."""
        return 1.0 if self.exposure else ess_per_weight

    def reference_loss(self, answers: Answers, weights: Floats) -> tuple[str, float]:
        return "deviance explained", self.loss_of_guessing(answers, weights) * float(weights.sum())

    def summary(self, stats: Floats, decisions: Answers) -> Summary:
        return CountSummary(self, stats, decisions)

    def size_text(self, weight: float) -> str:
        return f"{count_text(weight)} {self.exposure}" if self.exposure else super().size_text(weight)

    def text(self, decision: float) -> str:
        return rounded_text(decision)

    def certainty_text(self, stats: Floats, decision: float) -> str:
        return count_text(round(events(stats).item(), 6), "event")

    def error_text(self, error: float) -> str:
        return f"{error:.4g}"

    def scale(self, costs: Costs) -> Scale:
        return Scale("deviance", lambda losses: losses, self.error_text)


class CountSummary(NumberSummary):
    title, certainty_heading = "Rate of {name}", "Events"
    reading = (
        "The figure in a box is the rate of {name} per unit of exposure, and its index is how many times the "
        "overall rate that is. The last box on the path gives the prediction."
    )
    gain_heading, gain_meaning = "Deviance removed", "the share of the Poisson deviance that it removes"

    @property
    def indexes(self) -> Floats:
        return self.decisions / (self.decisions[0] or np.nan)

    def headline(self, node: int) -> tuple[str, str]:
        return self.prediction(node), "rate"

    def corner(self, node: int) -> str:
        return index_text(self.decisions[node] / (self.decisions[0] or np.nan))

    def longest(self) -> tuple[list[str], str]:
        return [max(map(self.target.text, (self.decisions.min(), self.decisions.max())), key=len)], "rate"

    def figures(self) -> list[Figure]:
        return [
            Figure("events", "The total of their counts", events(self.stats).round(6), count_text),
            Figure("index", "How many times the overall rate theirs is", self.indexes, index_text),
        ]

    def level(self) -> Level:
        return Level(
            self.decisions, self.target.text, "has a rate of {level} in", "That rate is {end}, {level}"
        )


def per_exposure(
    table: Table, exposure: str | None, counts: Column, weights: Floats
) -> tuple[Column, Floats]:
    """Counts as rates, and weights times the exposure. A row without exposure has no weight."""
    if not exposure:
        return counts, weights
    amounts = exposures(table, exposure, counts.name)
    return replace(counts, values=counts.values / np.where(amounts > 0, amounts, 1)), weights * amounts


def events(stats: Floats) -> Floats:
    return stats[..., WEIGHT] * stats[..., MEAN]


def poisson_sums(rates: Answers, exposed: Floats, cells: np.ndarray, n_cells: int) -> Floats:
    """For each cell its exposure, its events, and the sum of each row's events times the log of its rate."""
    terms = exposed, exposed * rates, _x_log_y(exposed * rates, rates)
    return np.column_stack([np.bincount(cells, each, n_cells) for each in terms]).astype(np.float64)


def sums_of_stats(stats: Floats) -> Floats:
    logs = stats[:, DEVIANCE] / 2 + _x_log_y(events(stats), stats[:, MEAN])
    return np.column_stack([stats[:, WEIGHT], events(stats), logs])


def deviance_of_sums(sums: Floats) -> Floats:
    exposure, total, logs = np.moveaxis(sums, -1, 0)
    return 2 * np.maximum(logs - _x_log_y(total, total / np.where(exposure > 0, exposure, 1)), 0)


def _x_log_y(x: Floats, y: Floats) -> Floats:
    return x * np.log(np.where(y > 0, y, 1))
