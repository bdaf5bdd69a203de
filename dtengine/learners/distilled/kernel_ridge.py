"""Ridge regression on the inputs and on nearness to sample rows, for the slants that a forest steps round."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Floats
from dtengine.progress import Progress

_MOST_FEATURES = 400
_MOST_CATEGORIES = 24
_FURTHEST_DEVIATION = 4.0
_PENALTIES = 10.0 ** np.arange(-2.5, 2.1, 0.5)
_ROWS_AT_ONCE = 4096
_LANDMARKS = 200
_SHARPNESS = 0.7
_STRETCH_POWER = 0.3

Singles = NDArray[np.float32]


class KernelRidge:
    def __init__(
        self,
        problem: Problem,
        truth: Floats,
        importance: Floats,
        rng: np.random.Generator,
        progress: Progress,
    ) -> None:
        """`truth` has a row for each of the problem's: a 1 for its class, or its number."""
        real = [values[problem.rows] for values in problem.values]
        self._codings = [
            _coding(values, each.kind.coded) for values, each in zip(real, problem.inputs, strict=True)
        ]
        # Inputs that the forest found useless should not decide which rows are near.
        self._stretches = (importance / (importance.mean() or 1.0)) ** _STRETCH_POWER
        points = self._points(real)
        self._landmarks = points[:, rng.permutation(len(problem))[:_LANDMARKS]]
        self._spread = float(points.var(axis=1).sum()) or 1.0
        features = self._features(points).astype(np.float64)
        centre, self._mean = features.mean(axis=0), truth.mean(axis=0)
        features -= centre
        progress.check()
        strengths, axes = np.linalg.eigh(features.T @ features)
        rotated = features @ axes
        along, squares = rotated.T @ (truth - self._mean), rotated**2
        fits = []
        for penalty in _PENALTIES:
            progress.check()
            damping = 1 / (np.maximum(strengths, 0) + penalty)
            leverage = np.minimum(squares @ damping + 1 / len(problem), 0.999)
            # The exact miss on each row of the fit that leaves it out.
            misses = (truth - self._mean - rotated @ (damping[:, None] * along)) / (1 - leverage[:, None])
            fits.append((misses, damping))
        misses, damping = min(fits, key=lambda fit: np.square(fit[0]).sum())
        self.unseen_estimates: Floats = truth - misses
        self._weights = axes @ (damping[:, None] * along)
        self._mean = self._mean - centre @ self._weights

    @staticmethod
    def suits(problem: Problem) -> bool:
        return sum(min(len(each.labels), _MOST_CATEGORIES) or 1 for each in problem.inputs) <= _MOST_FEATURES

    def estimates(self, values: Sequence[NDArray[Any]], progress: Progress) -> Floats:
        parts, weights = [], self._weights.astype(np.float32)
        for start in range(0, len(values[0]), _ROWS_AT_ONCE):
            progress.report(start / len(values[0]))
            parts.append(
                self._features(self._points([each[start : start + _ROWS_AT_ONCE] for each in values]))
                @ weights
            )
        return np.concatenate(parts) + self._mean

    def _points(self, values: Sequence[NDArray[Any]]) -> Singles:
        """A column for each row: numbers in standard deviations, and categories and missing values as 0 or 1."""
        parts = []
        for own, (marks, centre, scale), stretch in zip(values, self._codings, self._stretches, strict=True):
            if scale:
                deviations = np.nan_to_num((own - centre) / scale)[None]
                parts.append(stretch * np.clip(deviations, -_FURTHEST_DEVIATION, _FURTHEST_DEVIATION))
            parts.append(np.float32(stretch) * ((np.isnan(own) if scale else own) == marks[:, None]))
        return np.concatenate(parts, dtype=np.float32)

    def _features(self, points: Singles) -> Singles:
        distances = points.T @ (-2 * self._landmarks)
        distances += np.square(points).sum(axis=0)[:, None]
        distances += np.square(self._landmarks).sum(axis=0)
        distances *= np.float32(-_SHARPNESS / self._spread)
        return np.hstack([points.T * np.float32(self._spread**-0.5), np.exp(distances, out=distances)])


def _coding(values: NDArray[Any], is_coded: bool) -> tuple[NDArray[Any], float, float]:
    """The values that get a mark of their own, and for numbers their centre and scale."""
    if is_coded:
        codes, counts = np.unique(values, return_counts=True)
        return codes[np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]], 0.0, 0.0
    known = values[~np.isnan(values)]
    with np.errstate(over="ignore", invalid="ignore"):
        scale = float(known.std()) if len(known) else 0.0
    if not 0 < scale < np.inf:
        return np.empty(0), 0.0, 0.0
    return np.ones(int(len(known) < len(values)), bool), float(known.mean()), scale
