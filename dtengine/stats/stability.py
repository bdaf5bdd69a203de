"""Whether two samples share one distribution: the population stability index (PSI), and tests beside it.

By chance alone, PSI over B bins is about (B - 1)(1/n + 1/m), where n and m are the samples' sizes.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from dtengine.settings import WeightKind
from dtengine.stats.intervals import Groups
from dtengine.stats.significance import Floats, chi_square_p
from dtengine.stats.weights import ess_per_weight
from dtengine.threads import cached_property

_LEAST_EXPECTED, _MOST_POOLS = 5, 40
_FEW_GROUPS = 30
"""A design effect from so few groups is unsure, and is doubled."""


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows' weights and groups, and how many independent rows they are worth."""

    weights: Floats
    kind: WeightKind = "survey"
    groups: Groups = None

    @cached_property
    def rows(self) -> float:
        """By the weights alone."""
        return float(self.weights.sum()) * ess_per_weight(self.weights, self.kind)

    def count(self, which: NDArray[np.bool_] | slice = slice(None)) -> int:
        """How many rows these are, each as often as it is counted."""
        weights = self.weights[which]
        return round(weights.sum()) if self.kind == "counts" else len(weights)

    def take(self, which: NDArray[Any]) -> "Sample":
        return Sample(self.weights[which], self.kind, None if self.groups is None else self.groups[which])

    def shares(self, bins: NDArray[Any], count: int) -> Floats:
        return np.bincount(bins, self.weights, count) / self.weights.sum()

    def rows_for(self, bins: NDArray[Any]) -> float:
        """For the shares of these bins, by their mean design effect (Rao and Scott, 1981)."""
        if self.groups is None:
            return self.rows
        parts = self.weights / self.weights.sum()
        shares = np.bincount(bins, parts)
        cells, keys = pd.factorize(self.groups * len(shares) + bins)
        squares = np.square(np.bincount(cells, parts)) / shares[keys % len(shares)]
        by_group = np.bincount(self.groups, parts)
        if not (freedom := np.count_nonzero(shares) - 1):
            return self.rows
        worst = np.square(by_group).sum()  # as if each group's rows were all alike
        variance = (squares.sum() - worst) / freedom * (1 + _FEW_GROUPS / np.count_nonzero(by_group))
        return float(1 / max(min(variance, worst), 1 / self.rows))


class Shift(NamedTuple):
    psi: float
    excess: float
    """PSI with sparse bins pooled, less what chance would give."""
    p: float
    """Of the likelihood-ratio test on the pooled bins."""

    @classmethod
    def between(cls, old: Floats, old_rows: float, new: Floats, new_rows: float) -> "Shift":
        """`old` and `new` are the bins' shares."""
        both = (old * old_rows + new * new_rows) / (old_rows + new_rows)
        pools = _pools(both * min(old_rows, new_rows, _LEAST_EXPECTED * _MOST_POOLS))
        before, after, both = (np.bincount(pools, each).astype(np.float64) for each in (old, new, both))
        freedom = len(both) - 1
        statistic = 2 * (old_rows * _divergence(before, both) + new_rows * _divergence(after, both)).sum()
        excess = psi(before, old_rows, after, new_rows) - freedom * (1 / old_rows + 1 / new_rows)
        p = float(chi_square_p(max(statistic, 0), freedom))
        return cls(psi(old, old_rows, new, new_rows), max(excess, 0.0), p)


def psi(old: Floats, old_rows: float, new: Floats, new_rows: float) -> float:
    """The sum of (new - old) ln(new / old). An empty bin holds half a row, or the other side's share if less."""
    used = (old > 0) | (new > 0)
    old, new = old[used], new[used]
    before = np.where(old > 0, old, np.minimum(0.5 / old_rows, new))
    after = np.where(new > 0, new, np.minimum(0.5 / new_rows, old))
    return float((after - before) @ np.log(after / before))


def two_shares_p(old: ArrayLike, old_rows: ArrayLike, new: ArrayLike, new_rows: ArrayLike) -> Floats:
    """The likelihood-ratio test with Yates's correction, which stays safe for rare events."""
    old, old_rows, new, new_rows = (np.asarray(each, np.float64) for each in (old, old_rows, new, new_rows))
    with np.errstate(divide="ignore", invalid="ignore"):
        both = (old * old_rows + new * new_rows) / (old_rows + new_rows)
        statistic = np.zeros(both.shape)
        for share, rows in ((old, old_rows), (new, new_rows)):
            nearer = share - np.clip(share - both, -0.5 / rows, 0.5 / rows)
            statistic = statistic + 2 * rows * (_divergence(nearer, both) + _divergence(1 - nearer, 1 - both))
    return chi_square_p(np.maximum(statistic, 0), 1)


def _divergence(shares: Floats, reference: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where((shares > 0) & (reference > 0), shares * np.log(shares / reference), 0.0)


def _pools(expected: Floats) -> NDArray[np.intp]:
    """Joins neighbouring bins until each pool expects enough rows for a chi-square test."""
    pools, pool, held = [], 0, 0.0
    for rows in expected.tolist():
        pools.append(pool)
        held += rows
        if held >= _LEAST_EXPECTED:
            pool, held = pool + 1, 0.0
    return np.minimum(pools, max(pool - 1, 0))
