"""Logarithms of the upper tails of chi-square and F. On large tables the tails themselves underflow to 0.

They use the series and continued fractions of Abramowitz and Stegun (6.5.29, 6.5.31 and 26.5.8).
"""

import math

from dtengine.kernels.compiled import step

_PRECISION, _TINY = 1e-15, 1e-300
_MOST_TERMS = 100_000


@step
def _with_term(numerator: float, denominator: float, upper: float, lower: float) -> tuple[float, float]:
    """One step of Lentz's method: the fraction so far is multiplied by the product of the two results."""
    upper, lower = denominator + numerator / upper, denominator + numerator * lower
    return upper if abs(upper) > _TINY else _TINY, 1 / (lower if abs(lower) > _TINY else _TINY)


@step
def log_chi_square_tail(statistic: float, freedom: float) -> float:
    a, x = freedom / 2, statistic / 2
    if a <= 0 or x <= 0:
        return 0.0
    front = a * math.log(x) - x - math.lgamma(a)
    if x < a + 1:
        term = total = 1 / a
        for n in range(1, _MOST_TERMS):
            term *= x / (a + n)
            total += term
            if term < total * _PRECISION:
                break
        return math.log1p(-total * math.exp(front))
    fraction, upper, lower = x + 1 - a, x + 1 - a, 0.0
    for n in range(1, _MOST_TERMS):
        upper, lower = _with_term(n * (a - n), x + 1 - a + 2 * n, upper, lower)
        fraction *= upper * lower
        if abs(upper * lower - 1) < _PRECISION:
            break
    return front - math.log(fraction)


@step
def _log_incomplete_beta(a: float, b: float, x: float, rest: float) -> float:
    """For x below the mean. `rest` is 1 - x, without the loss of subtracting."""
    fraction, upper, lower = 1.0, 1.0, 0.0
    for m in range(_MOST_TERMS):
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        upper, lower = _with_term(odd, 1.0, upper, lower)
        change = upper * lower
        even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
        upper, lower = _with_term(even, 1.0, upper, lower)
        change *= upper * lower
        fraction *= change
        if abs(change - 1) < _PRECISION:
            break
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return a * math.log(x) + b * math.log(rest) - log_beta - math.log(a * fraction)


@step
def log_f_tail(statistic: float, between: float, within: float) -> float:
    """`between` and `within` are the degrees of freedom."""
    if between <= 0 or within <= 0 or statistic <= 0:
        return 0.0
    a, b, whole = within / 2, between / 2, within + between * statistic
    x, rest = within / whole, between * statistic / whole
    if x < (a + 1) / (a + b + 2):
        return _log_incomplete_beta(a, b, x, rest)
    return math.log1p(-math.exp(_log_incomplete_beta(b, a, rest, x)))
