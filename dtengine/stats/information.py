"""Entropy and information gain of counts, in bits. Counts may be fractional."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dtengine.errors import DataError


@dataclass(frozen=True, eq=False)
class GainSteps:
    """The arithmetic of one gain: the entropy before, less each branch's entropy times its share."""

    before: float
    shares: NDArray[np.float64]
    entropies: NDArray[np.float64]

    @property
    def after(self) -> float:
        return float(self.shares @ self.entropies)

    @property
    def gain(self) -> float:
        return max(self.before - self.after, 0.0)


def entropy(counts: ArrayLike) -> float:
    return float(entropies(_checked(counts).ravel()))


def gain_steps(counts: ArrayLike) -> GainSteps:
    """The last axis of `counts` is the class. Each cell of the other axes is a branch."""
    table = _checked(counts)
    branches = table.reshape(-1, table.shape[-1])
    return GainSteps(entropy(branches.sum(axis=0)), shares_of(branches.sum(axis=1)), entropies(branches))


def information_gain(counts: ArrayLike) -> float:
    """What the other axes of `counts` tell about its last."""
    return gain_steps(counts).gain


def gain_ratio(counts: ArrayLike) -> float:
    """The gain over the entropy of the branch sizes, or 0 with one branch."""
    steps = gain_steps(counts)
    spread = entropy(steps.shares)
    return steps.gain / spread if spread > 0 else 0.0


def shares_of(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """Counts over their sum along the last axis, or zeros where that is zero."""
    totals = counts.sum(axis=-1, keepdims=True)
    return counts / np.where(totals > 0, totals, 1)


def x_log_x(amounts: NDArray[np.float64]) -> NDArray[np.float64]:
    """In natural logarithms, and 0 at 0."""
    return amounts * np.log(np.where(amounts > 0, amounts, 1))


def entropies(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """Along the last axis."""
    return np.abs(x_log_x(shares_of(counts)).sum(axis=-1)) / np.log(2)


def _checked(counts: ArrayLike) -> NDArray[np.float64]:
    try:
        table = np.atleast_1d(np.asarray(counts, np.float64))
    except (TypeError, ValueError) as error:
        raise DataError("Expected counts, such as [9, 5] or a crosstab's counts.") from error
    if not table.size or not (np.isfinite(table) & (table >= 0)).all():
        raise DataError("Counts must be finite numbers of zero or more, and there must be at least one.")
    return table
