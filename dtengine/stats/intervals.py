"""95% intervals: Wilson's (1927) for a share, and Student's for a weighted mean."""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_Z = NormalDist().inv_cdf(0.975)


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


def mean_interval(values: NDArray[np.float64], weights: NDArray[np.float64], count: float) -> Estimate:
    """`count` is the effective sample size."""
    from scipy.special import stdtrit

    mean, freedom = float(np.average(values, weights=weights)), max(count - 1, 1)
    scale = float(np.abs(values).max()) or 1.0  # squared errors could overflow when squared again
    error = scale * math.sqrt(np.average(((values - mean) / scale) ** 2, weights=weights) / freedom)
    margin = float(stdtrit(freedom, 0.975)) * error
    return Estimate(mean, mean - margin, mean + margin)
