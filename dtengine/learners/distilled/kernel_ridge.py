"""Nyström kernel ridge regression (Williams and Seeger 2001), for the smooth trends that trees only approximate."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtengine.grow.folds import FOLDS
from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Floats, Longs
from dtengine.progress import Progress
from dtengine.resampling.resampler import Stream

_LANDMARKS = 200
"""The rows that nearness is measured to, and as many again for the inputs' own features."""
_FURTHEST_DEVIATION = 4.0
_STRETCH_POWER = 0.3
"""Inputs count in nearness by this power of their importance to the forest."""
_PENALTIES = 10.0 ** np.arange(-2.5, 3.1, 0.5)
_ROWS_AT_ONCE = 4096

Singles = NDArray[np.float32]


class KernelRidge:
    """Its features are the inputs themselves and a Gaussian kernel to each landmark."""

    def __init__(
        self,
        problem: Problem,
        importance: Floats,
        rng: np.random.Generator,
        progress: Progress,
        coarse: bool = False,
    ) -> None:
        real, truth = (
            [values[problem.rows] for values in problem.values],
            problem.target.as_estimates(problem.answers),
        )
        self._stretches = (importance / (importance.mean() or 1.0)) ** _STRETCH_POWER
        self._codings = _codings(problem, real, importance)
        points = self._points(real)
        self._landmarks = points[
            :, rng.permutation(len(problem))[: _LANDMARKS // 4 if coarse else _LANDMARKS]
        ]
        self._spread = float(points.var(axis=1).sum()) or 1.0

        weights = problem.weights / problem.weights.mean()
        features, roots = self._features(points).astype(np.float64), np.sqrt(weights)[:, None]
        centre, mean = weights @ features / len(weights), weights @ truth / len(weights)
        features, aims = (features - centre) * roots, (truth - mean) * roots
        progress.check()
        strengths, axes = np.linalg.eigh(features.T @ features)
        rotated = features @ axes
        along, dampings = rotated.T @ aims, 1 / (np.maximum(strengths, 0)[:, None] + _PENALTIES)
        if problem.resampler.groups is None:
            # The exact miss on each row of the fit that leaves it out, for each penalty.
            leverages = np.minimum(rotated**2 @ dampings + (weights / len(weights))[:, None], 0.999)
            misses = (aims[:, None] - _fitted(rotated, dampings, along)) / (1 - leverages[:, :, None])
        else:
            misses = _misses_by_fold(rotated, aims, problem.resampler.folds(FOLDS, Stream.TEACHER), progress)
        best = np.square(misses).sum(axis=(0, 2)).argmin()
        self.unseen_estimates: Floats = truth - misses[:, best] / roots
        self._weights = axes @ (dampings[:, [best]] * along)
        self._intercept = mean - centre @ self._weights

    def estimates(self, values: Sequence[NDArray[Any]], progress: Progress) -> Floats:
        parts, weights = [], self._weights.astype(np.float32)
        for start in range(0, len(values[0]), _ROWS_AT_ONCE):
            progress.report(start / len(values[0]))
            parts.append(
                self._features(self._points([each[start : start + _ROWS_AT_ONCE] for each in values]))
                @ weights
            )
        return np.concatenate(parts) + self._intercept

    def _points(self, values: Sequence[NDArray[Any]]) -> Singles:
        """A column for each row: numbers in standard deviations, and categories and missing values as 0 or 1."""
        parts = [np.empty((0, len(values[0])), np.float32)]
        for index, (marks, centre, scale) in self._codings.items():
            own, stretch = values[index], self._stretches[index]
            if scale:
                deviations = np.nan_to_num((own - centre) / scale)[None]
                parts.append(stretch * np.clip(deviations, -_FURTHEST_DEVIATION, _FURTHEST_DEVIATION))
            parts.append(np.float32(stretch) * ((np.isnan(own) if scale else own) == marks[:, None]))
        return np.concatenate(parts, dtype=np.float32)

    def _features(self, points: Singles) -> Singles:
        distances = points.T @ (-2 * self._landmarks)
        distances += np.square(points).sum(axis=0)[:, None]
        distances += np.square(self._landmarks).sum(axis=0)
        distances *= np.float32(-np.log(2) / self._spread)
        return np.hstack([points.T * np.float32(self._spread**-0.5), np.exp(distances, out=distances)])


def _fitted(rotated: Floats, dampings: Floats, along: Floats) -> Floats:
    """By row, penalty and column of the estimates."""
    return np.tensordot(rotated, dampings[:, :, None] * along[:, None], 1)


def _misses_by_fold(features: Floats, aims: Floats, folds: Longs, progress: Progress) -> Floats:
    """A row's own group would give it away, so whole folds are left out."""
    misses = np.empty((len(aims), len(_PENALTIES), aims.shape[1]))
    for fold in progress.part(1, 1).each(np.unique(folds)):
        rest, own = features[folds != fold], folds == fold
        strengths, axes = np.linalg.eigh(rest.T @ rest)
        dampings = 1 / (np.maximum(strengths, 0)[:, None] + _PENALTIES)
        misses[own] = aims[own, None] - _fitted(
            features[own] @ axes, dampings, axes.T @ (rest.T @ aims[~own])
        )
    return misses


Coding = tuple[NDArray[Any], float, float]
"""The values that get a mark of their own, and for numbers their centre and scale."""


def _codings(problem: Problem, real: list[NDArray[Any]], importance: Floats) -> dict[int, Coding]:
    """For the most important inputs that there is room for."""
    codings, room = {}, 2 * _LANDMARKS
    for index in np.argsort(-importance, kind="stable").tolist():
        if room > 0:
            marks, _, scale = codings[index] = _coding(real[index], problem.inputs[index].kind.coded)
            room -= len(marks) + bool(scale)
    return codings


def _coding(values: NDArray[Any], is_coded: bool) -> Coding:
    if is_coded:
        codes, counts = np.unique(values, return_counts=True)
        return codes[np.argsort(-counts, kind="stable")[: _LANDMARKS // 8]], 0.0, 0.0
    known = values[np.isfinite(values)]
    with np.errstate(over="ignore", invalid="ignore"):
        scale = float(known.std()) if len(known) else 0.0
    if not 0 < scale < np.inf:
        return np.empty(0), 0.0, 0.0
    return np.ones(int(len(known) < len(values)), bool), float(known.mean()), scale
