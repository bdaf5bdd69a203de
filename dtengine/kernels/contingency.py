"""Whether the lines of a table differ: Pearson's chi-square for classes, F for a number, and for ordered classes
the likelihood ratio of the row effects model (Goodman 1979).

A table has a line of sums for each category: the weight of each class or, for a number, the weight, the sum
and the sum of squares. Lines are merged by adding them.
"""

import math
from typing import NamedTuple

import numpy as np

from dtengine.kernels.compiled import Floats, Ints, kernel, step
from dtengine.kernels.tails import log_chi_square_tail, log_f_tail

ROUNDING = 1e-12
_MOST_ROUNDS = 300
"""Lines that share no class have no finite fit, and only near their limit."""
_OBSERVED, _WEIGHT, _FITTED, _ODDS = range(4)


class LineTest(NamedTuple):
    """Which test to make, and room for it."""

    is_numeric: bool
    scores: Floats
    """Of ordered classes, from -0.5 to 0.5. Otherwise empty."""
    slopes: Floats
    """One for each line."""
    by_class: Floats
    """Four figures for each class."""


@step
def rows_in(sums: Floats, line: int, is_numeric: bool) -> float:
    rows = 0.0
    for column in range(1 if is_numeric else sums.shape[1]):
        rows += sums[line, column]
    return rows


@step
def _pearson(sums: Floats, lines: Ints) -> tuple[float, float, float, float]:
    """Classes that none of the lines have take no degree of freedom."""
    total, statistic, n_classes = 0.0, 0.0, 0
    for line in lines:
        total += rows_in(sums, line, False)
    for column in range(sums.shape[1]):
        of_class = 0.0
        for line in lines:
            of_class += sums[line, column]
        if of_class > 0:
            n_classes += 1
            for line in lines:
                expected = rows_in(sums, line, False) * of_class / total
                statistic += (sums[line, column] - expected) ** 2 / expected
    freedom = (len(lines) - 1.0) * (n_classes - 1)
    return statistic, freedom, np.nan, log_chi_square_tail(statistic, freedom)


@step
def _anova(sums: Floats, lines: Ints) -> tuple[float, float, float, float]:
    rows, total, squares, between, within = 0.0, 0.0, 0.0, 0.0, 0.0
    for line in lines:
        rows, total, squares = rows + sums[line, 0], total + sums[line, 1], squares + sums[line, 2]
    for line in lines:
        mean = sums[line, 1] / sums[line, 0]
        between += sums[line, 0] * (mean - total / rows) ** 2
        within += sums[line, 2] - sums[line, 1] * mean
    first, second, noise = len(lines) - 1.0, max(rows - len(lines), 0.0), ROUNDING * squares
    if between <= noise or second <= ROUNDING * rows:
        return 0.0, first, second, 0.0
    statistic = between / first / (max(within, noise) / second)
    return statistic, first, second, log_f_tail(statistic, first, second)


@step
def _fit_line(sums: Floats, line: int, test: LineTest) -> float:
    """One Newton step for a line's slope. Adds its fitted counts, and returns its part of the log-likelihood."""
    scores, by_class = test.scores, test.by_class
    rows, observed, total, mean, square = 0.0, 0.0, 0.0, 0.0, 0.0
    for column in range(len(scores)):
        score = scores[column]
        odds = by_class[column, _WEIGHT] * math.exp(test.slopes[line] * score)
        rows, observed = rows + sums[line, column], observed + sums[line, column] * score
        total, mean, square = total + odds, mean + odds * score, square + odds * score**2
    variance = square / total - (mean / total) ** 2
    if variance > ROUNDING:
        # With scores that span 1, a step of at most 1 cannot overshoot.
        test.slopes[line] += min(max((observed / rows - mean / total) / variance, -1.0), 1.0)
    total = 0.0
    for column in range(len(scores)):
        by_class[column, _ODDS] = by_class[column, _WEIGHT] * math.exp(test.slopes[line] * scores[column])
        total += by_class[column, _ODDS]
    for column in range(len(scores)):
        by_class[column, _FITTED] += rows * by_class[column, _ODDS] / total
    return test.slopes[line] * observed - rows * math.log(total)


@step
def _row_effects(sums: Floats, lines: Ints, test: LineTest) -> tuple[float, float, float, float]:
    """A line's shares are in proportion to the classes' weights times exp(its slope × their scores).

    The slopes and the weights are fitted in turn, starting from independence.
    """
    by_class, total, gain = test.by_class, 0.0, 0.0
    for line in lines:
        total += rows_in(sums, line, False)
        test.slopes[line] = 0.0
    for column in range(len(by_class)):
        of_class = 0.0
        for line in lines:
            of_class += sums[line, column]
        by_class[column, _OBSERVED], by_class[column, _FITTED] = of_class, 0.0
        by_class[column, _WEIGHT] = of_class / total
    for _ in range(_MOST_ROUNDS):
        before, gain = gain, 0.0
        for line in lines:
            gain += _fit_line(sums, line, test)
        for column in range(len(by_class)):
            of_class = by_class[column, _OBSERVED]
            if of_class > 0:
                gain += of_class * math.log(by_class[column, _WEIGHT] * total / of_class)
                by_class[column, _WEIGHT] *= of_class / by_class[column, _FITTED]
                by_class[column, _FITTED] = 0.0
        if gain - before <= ROUNDING * (1 + gain):
            break
    statistic, freedom = 2 * gain if gain > ROUNDING * total else 0.0, len(lines) - 1.0
    return statistic, freedom, np.nan, log_chi_square_tail(statistic, freedom)


@kernel
def compare_lines(sums: Floats, lines: Ints, test: LineTest) -> tuple[float, float, float, float]:
    """Chi-square or F, its degrees of freedom (the second NaN for chi-square), and the logarithm of p."""
    if test.is_numeric:
        return _anova(sums, lines)
    return _row_effects(sums, lines, test) if len(test.scores) else _pearson(sums, lines)
