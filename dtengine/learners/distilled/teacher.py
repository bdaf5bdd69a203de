"""A forest and a smoother, blended by how they do on rows that they have not seen. It is never shown."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Floats
from dtengine.learners.distilled.forest import Forest
from dtengine.learners.distilled.kernel_ridge import KernelRidge
from dtengine.progress import Progress

_TREES = 60
_MANY_ROWS = 3000
_LEAST_SHARE = 0.05
_BLAS, _BLAS_LOCK = ThreadpoolController(), Lock()


class Teacher:
    def __init__(
        self, problem: Problem, min_leaf: float, rng: np.random.Generator, progress: Progress
    ) -> None:
        is_numeric = problem.target.is_numeric
        truth = (
            problem.answers[:, None] if is_numeric else np.eye(len(problem.outcome.labels))[problem.answers]
        )
        self.forest = Forest(
            problem, _TREES if len(problem) < _MANY_ROWS else _TREES // 2, min_leaf, rng, progress
        )
        unseen, self._smoother, self._share = self.forest.unseen_estimates(), None, 0.0
        if KernelRidge.suits(problem):
            with _one_blas_thread():
                self._smoother = KernelRidge(problem, truth, self.forest.importance, rng, progress)
            change = self._smoother.unseen_estimates - unseen
            self._share = float(np.clip(np.sum(change * (truth - unseen)) / (np.sum(change**2) or 1.0), 0, 1))
            unseen = unseen + self._share * change
        self.loss = float(
            np.mean((unseen - truth) ** 2 if is_numeric else unseen.argmax(axis=1) != problem.answers)
        )
        """The error rate or mean squared error, each row judged without its own help."""

    def estimates(self, values: Sequence[NDArray[Any]], progress: Progress) -> Floats:
        """For each row of these columns, how likely each class is, or its number as a single column."""
        estimates = self.forest.estimates(values, progress.part(0, 0.6))
        if self._smoother and self._share > _LEAST_SHARE:
            with _one_blas_thread():
                smoothed = self._smoother.estimates(values, progress.part(0.6, 1))
            estimates += self._share * (smoothed - estimates)
        return estimates


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """More would round differently on each machine, and crawl whenever the cores are busy."""
    with _BLAS_LOCK, _BLAS.limit(limits=1, user_api="blas"):
        yield
