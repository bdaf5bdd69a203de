"""95% intervals: Wilson's (1927) for a share, and Student's for a weighted mean.

Rows in groups count for less, by the design effect (Kish, 1965) of a cluster-robust variance.
"""

import math
from collections.abc import Callable, Sequence
from itertools import product
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_Z = NormalDist().inv_cdf(0.975)

_DENSE = 8

Groups = NDArray[np.int64] | None


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def through(self, change: Callable[[float], float]) -> "Estimate":
        return Estimate(change(self.value), *sorted((change(self.low), change(self.high))))


def wilson_interval(hits: float, count: float) -> tuple[float, float]:
    """It stays sensible for few rows, and for shares of 0 and 1."""
    variance = max(hits * (count - hits) / count, 0.0) if count > 0 else 0.0
    middle, margin = hits + _Z**2 / 2, _Z * math.sqrt(variance + _Z**2 / 4)
    return max((middle - margin) / (count + _Z**2), 0.0), min((middle + margin) / (count + _Z**2), 1.0)


def design_effect(values: NDArray[Any], weights: NDArray[np.float64], groups: Groups) -> float:
    """How many times larger the variance of the weighted mean is for the groups. At least 1.

    `groups` numbers each row's from 0. Values that are all alike cannot tell, and get the worst case.
    """
    if groups is None:
        return 1.0
    values = np.asarray(values, np.float64)
    parts = weights / weights.max()
    if spread := np.ptp(values):
        parts = parts * (values - np.average(values, weights=weights)) / spread
    count = np.count_nonzero(np.bincount(groups))
    together = np.square(np.bincount(groups, parts)).sum() * count / max(count - 1, 1)
    apart = np.square(parts).sum() * len(parts) / max(len(parts) - 1, 1)
    return max(float(together / apart), 1.0) if apart else 1.0


class Factor(NamedTuple):
    """One side of a table. Each array has an entry for each row."""

    codes: NDArray[Any]
    shares: NDArray[np.float64]
    """That of the row's level, if the null hypothesis holds."""

    @classmethod
    def of(
        cls, codes: NDArray[Any], weights: NDArray[np.float64], layers: NDArray[Any] | None = None
    ) -> "Factor":
        """With the shares that are observed in each layer."""
        if layers is None:
            return cls(codes, (np.bincount(codes, weights) / weights.sum())[codes])
        cells = codes * (np.int64(layers.max()) + 1) + layers
        return cls(codes, np.bincount(cells, weights)[cells] / np.bincount(layers, weights)[layers])


def table_design_effect(
    factors: Sequence[Factor], amounts: NDArray[np.float64], groups: NDArray[np.int64], repeats: Any = 1.0
) -> float:
    """How many times larger the groups make a test's statistic by chance (Rao and Scott, 1981). At least 1.

    The statistic is the squared length of a sum over the rows: of their amounts, times their centred indicator in
    each factor. Its mean is taken with each group's rows summed first, and then with each row alone. The amounts
    are the weights, or for a test of means the weighted residuals. A row may stand for several `repeats`.
    """
    together, alone = 0.0, amounts**2 / repeats
    for factor in factors:
        alone = alone * (1 / factor.shares - 1)
    for is_kept in product((True, False), repeat=len(factors)):
        cells, scaled = groups, amounts
        for factor in (each for each, kept in zip(factors, is_kept, strict=True) if kept):
            cells = cells * (np.int64(factor.codes.max()) + 1) + factor.codes
            scaled = scaled / np.sqrt(factor.shares)
        cells = cells if cells.max() < _DENSE * len(cells) else pd.factorize(cells)[0]
        together += (-1) ** is_kept.count(False) * float(np.square(np.bincount(cells, scaled)).sum())
    return (
        max(together / float(alone.sum()), 1.0) if alone.sum() > 1e-9 * np.sum(amounts**2 / repeats) else 1.0
    )


def mean_interval(
    values: NDArray[np.float64], weights: NDArray[np.float64], count: float, groups: Groups = None
) -> Estimate:
    """`count` is the effective sample size by the weights alone."""
    from scipy.special import stdtrit

    mean, freedom = float(np.average(values, weights=weights)), max(count - 1, 1)
    scale = float(np.abs(values).max()) or 1.0  # squared errors could overflow when squared again
    variance = np.average(((values - mean) / scale) ** 2, weights=weights) / freedom
    error = scale * math.sqrt(variance * design_effect(values, weights, groups))
    if groups is not None:
        freedom = min(freedom, max(int(np.count_nonzero(np.bincount(groups))) - 1, 1))
    margin = float(stdtrit(freedom, 0.975)) * error
    return Estimate(mean, mean - margin, mean + margin)
