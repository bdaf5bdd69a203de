"""A forest and a kernel ridge, stacked (Wolpert 1992) by how they do on rows that they have not seen."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Floats
from dtengine.learners.distilled.forest import Forest
from dtengine.learners.distilled.kernel_ridge import KernelRidge
from dtengine.objectives.objective import Answers
from dtengine.progress import Progress
from dtengine.settings import Settings

Blend = Callable[[Floats, Floats], Floats]
"""From the forest's estimates and the ridge's to the teacher's."""

_NEWTON_STEPS = 12


class _OneBlasThread:
    """More would round differently on each machine, and crawl whenever the cores are busy.

    The limit is the whole process's, so the first teacher in sets it and the last one out lifts it.
    """

    def __init__(self) -> None:
        self._blas, self._limit, self._lock, self._users = ThreadpoolController(), ExitStack(), Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit.enter_context(self._blas.limit(limits=1, user_api="blas"))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.close()


_ONE_BLAS_THREAD = _OneBlasThread()


class _Said(NamedTuple):
    decisions: Answers
    estimates: Floats


class Teacher:
    """It estimates probabilities or means, free of the problem's costs and limits. It is never shown."""

    def __init__(
        self,
        problem: Problem,
        rng: np.random.Generator,
        progress: Progress,
        calibrated: bool = False,
        coarse: bool = False,
    ) -> None:
        """If `calibrated`, its estimates are true probabilities, and do not just pick a class.

        A `coarse` one is quicker, and learns rates as well where there are plenty of rows.
        """
        plain = Settings(
            method="cart", min_leaf=0, weight_kind=problem.asked.weight_kind, group=problem.asked.group
        )
        free = problem.under(plain, None)
        self.forest = Forest(free, rng, progress, coarse)
        with _ONE_BLAS_THREAD:
            self._ridge = KernelRidge(free, self.forest.importance, rng, progress, coarse)
            unseen = self.forest.unseen_estimates, self._ridge.unseen_estimates
            stack = _logistic_stack if calibrated else _linear_stack
            self._blend = stack(*unseen, problem.target.as_estimates(problem.answers), problem.weights)
            self.unseen_estimates = self._blend(*unseen)
            """For each real row, made without its own help."""
        target = problem.target
        said = _Said(target.decide(self.unseen_estimates), self.unseen_estimates)
        losses = target.forecast_losses(problem.answers, target.forecasts(said))
        self.loss = float(
            np.average(losses, weights=target.balanced_weights(problem.answers, problem.weights))
        )
        """Of those, per row and by the problem's own objective."""

    def estimates(self, values: Sequence[NDArray[Any]], progress: Progress) -> Floats:
        """For each row of these columns."""
        of_forest = self.forest.estimates(values, progress.part(0, 0.6))
        with _ONE_BLAS_THREAD:
            return self._blend(of_forest, self._ridge.estimates(values, progress.part(0.6, 1)))


def _linear_stack(forest: Floats, ridge: Floats, truth: Floats, weights: Floats) -> Blend:
    change = ridge - forest
    share = np.clip(
        weights @ (change * (truth - forest)).sum(axis=1) / (weights @ (change**2).sum(axis=1) or 1.0), 0, 1
    )
    return lambda forest, ridge: forest + share * (ridge - forest)


def _logistic_stack(forest: Floats, ridge: Floats, truth: Floats, weights: Floats) -> Blend:
    """A softmax of the forest's log probabilities, the ridge's estimates and the classes' log shares."""
    weights = weights / weights.mean()
    shares = (weights @ truth + 1 / truth.shape[1]) / (len(truth) + 1)

    def features(forest: Floats, ridge: Floats) -> Floats:
        return np.stack(np.broadcast_arrays(np.log(forest + shares / 50), ridge, np.log(shares)), axis=-1)

    def softmax(scores: Floats) -> Floats:
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    # Newton's method, with a slight pull toward the forest alone, which keeps clean classes from running away.
    own, start = features(forest, ridge), np.array([1.0, 0, 0])
    slopes = start.copy()
    for _ in range(_NEWTON_STEPS):
        estimates = softmax(own @ slopes)
        centred = (own - np.einsum("ik,ikf->if", estimates, own)[:, None]).reshape(-1, 3)
        gradient = (weights[:, None] * truth).ravel() @ centred - 0.1 * (slopes - start)
        curvature = (centred.T * (weights[:, None] * estimates).ravel()) @ centred + 0.1 * np.eye(3)
        step = np.linalg.solve(curvature, gradient)
        slopes = slopes + step / max(np.abs(step).max() / 2, 1)
    return lambda forest, ridge: softmax(features(forest, ridge) @ slopes)
