"""The gain of any split, from sums over rows that can be added up. One class for each kind of target."""

from abc import ABC, abstractmethod

import numpy as np

from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Floats
from dtengine.objectives.classification import Classification
from dtengine.objectives.counts import Counts, deviance_of_sums, poisson_sums, sums_of_stats
from dtengine.objectives.medians import Medians, rank_moments
from dtengine.objectives.objective import Answers
from dtengine.objectives.ordered import Ordered
from dtengine.objectives.regression import MEAN, SQUARED_ERROR, WEIGHT, Regression

_TINY = np.finfo(float).tiny


class Sums(ABC):
    """The sums lie along the last axis of each array."""

    def __init__(self, problem: Problem) -> None:
        self._target, self._criterion = problem.target, problem.settings.criterion

    @property
    @abstractmethod
    def unit(self) -> str: ...

    @abstractmethod
    def of_rows(self, answers: Answers, weights: Floats, cells: np.ndarray, n_cells: int) -> Floats: ...

    @abstractmethod
    def of_nodes(self, stats: Floats, parent: Floats) -> Floats: ...

    @abstractmethod
    def bars(self, sums: Floats, answers: Answers) -> tuple[Floats, Floats | None]:
        """A histogram's counts and means, from the sums of these answers."""

    @abstractmethod
    def _impurity(self, sums: Floats) -> Floats:
        """Summed over the rows."""

    @abstractmethod
    def _scale(self, sums: Floats) -> Floats: ...

    def gains(self, sums: Floats, unplaced: Floats | float = 0.0) -> Floats:
        """The last axis but one is the branch. `unplaced` sums the rows that go down all, and gain nothing."""
        weights = 1.0 if self._target.growing_weights is None else self._target.growing_weights
        placed = sums.sum(axis=-2)
        fall = self._impurity(placed * weights) - self._impurity(sums * weights).sum(axis=-1)
        return np.maximum(fall, 0) / np.maximum(self._scale((placed + unplaced) * weights), _TINY)


class _ClassWeights(Sums):
    @property
    def unit(self) -> str:
        return "Gini" if self._criterion == "gini" else "bits"

    def of_rows(self, answers: Answers, weights: Floats, cells: np.ndarray, n_cells: int) -> Floats:
        width = self._target.width
        sums = np.bincount(cells * np.int64(width) + answers, weights, n_cells * width)
        return np.asarray(sums, np.float64).reshape(-1, width)

    def of_nodes(self, stats: Floats, parent: Floats) -> Floats:
        return stats

    def bars(self, sums: Floats, answers: Answers) -> tuple[Floats, None]:
        return sums, None

    def _impurity(self, sums: Floats) -> Floats:
        shares = sums / np.maximum(sums.sum(axis=-1, keepdims=True), _TINY)
        per_row = 1 - shares if self._criterion == "gini" else -np.log2(np.maximum(shares, _TINY))
        return (sums * per_row).sum(axis=-1)

    def _scale(self, sums: Floats) -> Floats:
        return sums.sum(axis=-1)


class _Moments(Sums):
    """The weight, sum and sum of squares of the distance from one value, so that an offset costs no precision."""

    unit = "share of variance"

    def of_rows(self, answers: Answers, weights: Floats, cells: np.ndarray, n_cells: int) -> Floats:
        distance = answers - answers[0]
        terms = (weights, weights * distance, weights * distance**2)
        return np.column_stack([np.bincount(cells, each, n_cells) for each in terms])

    def of_nodes(self, stats: Floats, parent: Floats) -> Floats:
        weight, distance = stats[:, WEIGHT], stats[:, MEAN] - parent[MEAN]
        return np.column_stack((weight, weight * distance, stats[:, SQUARED_ERROR] + weight * distance**2))

    def bars(self, sums: Floats, answers: Answers) -> tuple[Floats, Floats]:
        return sums[:, :1], answers[0] + sums[:, 1] / np.where(sums[:, 0] > 0, sums[:, 0], np.nan)

    def _impurity(self, sums: Floats) -> Floats:
        return sums[..., 2] - sums[..., 1] ** 2 / np.maximum(sums[..., 0], _TINY)

    def _scale(self, sums: Floats) -> Floats:
        return self._impurity(sums)


class _Scores(_ClassWeights):
    _target: Ordered

    unit = "share of variance"

    def _impurity(self, sums: Floats) -> Floats:
        return self._target.impurities(sums)

    def _scale(self, sums: Floats) -> Floats:
        return self._impurity(sums)


class _Ranks(_Moments):
    _target: Medians

    unit = "share of rank variance"

    def of_rows(self, answers: Answers, weights: Floats, cells: np.ndarray, n_cells: int) -> Floats:
        return super().of_rows(self._target.ranks(answers), weights, cells, n_cells)

    def of_nodes(self, stats: Floats, parent: Floats) -> Floats:
        return super().of_nodes(rank_moments(stats), rank_moments(parent))

    def bars(self, sums: Floats, answers: Answers) -> tuple[Floats, Floats]:
        """With each bar's mean rank."""
        return super().bars(sums, self._target.ranks(answers[:1]))


class _Events(_Moments):
    unit = "share of deviance"

    def of_rows(self, answers: Answers, weights: Floats, cells: np.ndarray, n_cells: int) -> Floats:
        return poisson_sums(answers, weights, cells, n_cells)

    def of_nodes(self, stats: Floats, parent: Floats) -> Floats:
        return sums_of_stats(stats)

    def bars(self, sums: Floats, answers: Answers) -> tuple[Floats, Floats]:
        return super().bars(sums, np.zeros(1))

    def _impurity(self, sums: Floats) -> Floats:
        return deviance_of_sums(sums)


_KINDS: dict[type, type[Sums]] = {
    Classification: _ClassWeights,
    Ordered: _Scores,
    Regression: _Moments,
    Medians: _Ranks,
    Counts: _Events,
}


def sums_for(problem: Problem) -> Sums:
    return next(_KINDS[kind] for kind in type(problem.target).__mro__ if kind in _KINDS)(problem)
