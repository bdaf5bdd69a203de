"""The test that a split passed: chi-square, or F for a number, with Bonferroni's adjustment."""

import math
from dataclasses import dataclass

import numpy as np

from dtengine.kernels.compiled import Floats
from dtengine.kernels.contingency import LineTest, compare_lines
from dtengine.objectives.objective import Objective
from dtengine.objectives.ordered import Ordered
from dtengine.objectives.regression import MEAN, SQUARED_ERROR, WEIGHT

_LEAST_P_SHOWN = 0.001


@dataclass(frozen=True)
class SplitTest:
    statistic: float
    freedom: int
    freedom_within: float | None
    """F's second number of degrees of freedom. None for chi-square."""
    log_p: float
    """Of the adjusted p, before it is capped at 1. It still ranks splits where p itself is too small to hold."""

    @property
    def p(self) -> float:
        return math.exp(min(self.log_p, 0.0))

    @property
    def p_text(self) -> str:
        """Such as "0.032" or "4e-81"."""
        if self.p >= _LEAST_P_SHOWN:
            return f"{self.p:.3f}"
        power, digits = divmod(self.log_p / math.log(10), 1)
        digit = round(10**digits)
        return f"1e{power + 1:.0f}" if digit == 10 else f"{digit}e{power:.0f}"

    @property
    def freedom_text(self) -> str:
        return str(self.freedom) + ("" if self.freedom_within is None else f" and {self.freedom_within:,.0f}")

    def __str__(self) -> str:
        name = "χ²" if self.freedom_within is None else "F"
        p = f"< {_LEAST_P_SHOWN}" if self.p < _LEAST_P_SHOWN else f"= {self.p:.3f}"
        return f"{name} = {self.statistic:,.2f}, df = {self.freedom_text}, adj. p {p}"


def split_test(target: Objective, stats: Floats, ess_per_weight: float, log_multiplier: float) -> SplitTest:
    """From the stats of a split's branches."""
    sums = stats[target.weight(stats) > 0]
    if target.is_numeric:
        weight, distance = sums[:, WEIGHT], sums[:, MEAN] - sums[:1, MEAN]
        sums = np.column_stack((weight, weight * distance, sums[:, SQUARED_ERROR] + weight * distance**2))
    lines = np.arange(len(sums), dtype=np.int32)
    statistic, freedom, within, log_p = compare_lines(
        sums * ess_per_weight, lines, line_test(target, len(sums))
    )
    return SplitTest(
        statistic, max(int(freedom), 0), within if target.is_numeric else None, log_p + float(log_multiplier)
    )


def line_test(target: Objective, n_lines: int) -> LineTest:
    """The test that suits a target, with room for so many lines."""
    scores = np.empty(0)
    if isinstance(target, Ordered):
        scores = (target.scores - target.scores[0]) / (np.ptp(target.scores) or 1) - 0.5
    return LineTest(target.is_numeric, scores, np.empty(n_lines), np.empty((len(scores), 4)))
