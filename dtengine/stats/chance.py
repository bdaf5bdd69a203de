"""The gain that a table gets by chance: its expected mutual information when the target is shuffled.

Amounts here are rows times gain in nats, which for large cells is half a chi-square statistic.
A cell of n out of N rows adds curve[n] · (1 − n/N) to the mean, whatever the other cells are,
so the mean is right for sparse tables too, where counting degrees of freedom is not.
"""

from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from dtengine.progress import SILENT, Progress

Floats = NDArray[np.float64]

_LONGEST_CURVE = 1 << 16
_EVERY_SIZE_UP_TO = 64
_SIZES_BEYOND = 150
_SERIES_FROM_MEAN = 30
_COUNTS_SUMMED = 100


def class_curve(class_totals: Floats, progress: Progress = SILENT) -> Floats:
    totals, repeats = np.unique(np.maximum(np.rint(class_totals), 1), return_counts=True)
    rows = float(totals @ repeats)
    if len(class_totals) < 2:
        return np.zeros(2)
    largest = int(min(rows - 1, _LONGEST_CURVE))
    # The curve is smooth, so past the small cells a few points will do.
    sizes = np.union1d(np.arange(1.0, _EVERY_SIZE_UP_TO), np.rint(np.geomspace(1, largest, _SIZES_BEYOND)))
    sizes = sizes[sizes <= largest]
    means = np.zeros(len(sizes))
    for total, repeat in zip(totals, repeats, strict=True):
        progress.check()
        means += repeat * _class_means(sizes, total, rows)
    return np.interp(np.arange(largest + 2), sizes, means / (1 - sizes / rows), left=0)


def number_curve(rows: float) -> Floats:
    """For a numeric target scaled to a variance of one half, every cell with rows adds the same."""
    return np.array([0.0, 1.0, 1.0]) * (rows / (rows - 1) / 2 if rows > 1 else 0.0)


def expected_maximum(means: Floats, tables: int) -> Floats:
    """The largest gain that chance gives so many tables. Large tables scatter more, as well as lying higher."""
    deviations = NormalDist().inv_cdf(tables / (tables + 1))
    skew = max(deviations**2 - 1, 0) / 3
    means = np.maximum(means, 0)
    return means + deviations * np.sqrt(means) + skew * (means > 0)


def _class_means(sizes: Floats, total: float, rows: float) -> Floats:
    """The mean of k · ln(k / mean of k), where k is one class's hypergeometric count in a cell."""
    from scipy.special import gammaln

    share = total / rows
    mean = sizes * share
    variance = mean * (1 - share) * (rows - sizes) / (rows - 1)
    third_moment = variance * (1 - 2 * share) * (rows - 2 * sizes) / max(rows - 2, 1)
    result = variance / (2 * mean) - third_moment / (6 * mean**2) + variance**2 / (4 * mean**3)
    small = mean < _SERIES_FROM_MEAN
    k, size = np.arange(_COUNTS_SUMMED), sizes[small, None]
    logs = -sum(
        gammaln(np.maximum(part + 1, 0)) for part in (k, total - k, size - k, rows - total - size + k)
    )
    chances = np.exp(logs - np.max(logs, axis=1, keepdims=True))
    sums = (chances * k * np.log(np.maximum(k, 1) / mean[small, None])).sum(axis=1)
    result[small] = sums / chances.sum(axis=1)
    return result
