"""Pearson's chi-square test and the F test of a one-way analysis of variance, for many tables at once."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def pearson_terms(observed: Floats, expected: Floats) -> Floats:
    """Each cell's part of chi-square, without continuity correction. 0 where nothing is expected."""
    return np.divide((observed - expected) ** 2, expected, out=np.zeros(expected.shape), where=expected > 0)


def chi_square_p(statistic: ArrayLike, freedom: ArrayLike) -> Floats:
    """1 where there is no degree of freedom."""
    from scipy.special import chdtrc

    return np.where(np.greater(freedom, 0), chdtrc(freedom, statistic), 1.0)


def f_test(
    between: ArrayLike, within: ArrayLike, groups: ArrayLike, rows: ArrayLike
) -> tuple[Floats, Floats]:
    """F and p, from the sums of squares between and within groups. p is 1 where nothing can be compared."""
    from scipy.special import fdtrc

    freedom = np.subtract(groups, 1), np.subtract(rows, groups)
    with np.errstate(divide="ignore", invalid="ignore"):
        f = np.divide(between, freedom[0]) / np.divide(within, freedom[1])
    return f, np.nan_to_num(fdtrc(*freedom, f), nan=1.0)


def pairwise_proportions_p(shares: Floats, rows: Floats) -> Floats:
    """The two-sided z test of each pair along the last axis, with the pair's pooled proportion."""
    one, other, own_rows = shares[..., :, None], shares[..., None, :], rows[:, None]
    pooled = (one * own_rows + other * rows) / (own_rows + rows)
    variance = pooled * (1 - pooled) * (1 / own_rows + 1 / rows)
    squares = np.divide((one - other) ** 2, variance, out=np.zeros(variance.shape), where=variance > 0)
    return chi_square_p(squares, 1)


def pairwise_means_p(means: Floats, variances: Floats, rows: Floats) -> Floats:
    """The two-sided t test of each pair, with the variance pooled over all. `variances` are over n, not n - 1."""
    from scipy.special import stdtr

    freedom = rows.sum() - len(rows)
    errors = np.sqrt(variances @ rows / freedom * (1 / rows[:, None] + 1 / rows))
    differences = np.abs(means[:, None] - means)
    differences[differences <= 1e-12 * np.abs(means)] = 0  # or rounding would part equal constants
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.nan_to_num(2 * stdtr(freedom, -differences / errors), nan=1.0)
