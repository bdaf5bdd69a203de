"""A random forest. It is never shown: it only teaches the one tree that is."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtengine.grow.grower import Growth, grow
from dtengine.grow.problem import Problem
from dtengine.grow.task import GrowTask
from dtengine.kernels.compiled import Floats, Ints
from dtengine.objectives.regression import MEAN, SQUARED_ERROR
from dtengine.progress import Progress
from dtengine.threads import thread_map
from dtengine.tree.tree import Tree

_ROWS_WORTH_THREADS = 3000
_DRAWN_POWERS = (0.5, 0.75)
"""Trees take turns to look at this power of the number of inputs at each node."""


class Forest:
    def __init__(
        self, problem: Problem, size: int, min_leaf: float, rng: np.random.Generator, progress: Progress
    ) -> None:
        self._problem, n_rows = problem, len(problem)
        criterion = "variance" if problem.target.is_numeric else "gini"
        free = problem.using(criterion=criterion, max_depth=None, min_leaf=min_leaf)
        self._draws = [problem.resampler.bootstrap(rng) for _ in range(size)]
        tasks = [
            GrowTask(
                free,
                (np.flatnonzero(draws), draws[draws > 0].astype(np.float64)),
                n_drawn=round(len(problem.inputs) ** _DRAWN_POWERS[number % 2]),
                random_state=int(rng.integers(1 << 30)),
            )
            for number, draws in enumerate(self._draws)
        ]
        grown = grow(tasks, progress.part(0, 0.8))
        self._trees = [problem.tree(growth.nodes) for growth in grown]
        self.importance: Floats = np.sum([_importance(problem, growth) for growth in grown], axis=0)
        """For each input, what its splits gained in all."""
        self.leaves: list[Ints] = thread_map(
            lambda tree: problem.route(tree).leaf,
            self._trees,
            progress.part(0.8, 1),
            n_rows > _ROWS_WORTH_THREADS,
        )
        """For each tree, the leaf of each row."""

    def estimates(self, values: Sequence[NDArray[Any]], progress: Progress) -> Floats:
        """For each row of these columns, each class's share of the votes, or the mean as a single column."""
        rows = np.arange(len(values[0]), dtype=np.int32)
        totals = np.zeros((len(rows), max(len(self._problem.outcome.labels), 1)))
        said = thread_map(
            lambda tree: self._says(tree, tree.router.route_values(values, rows).leaf), self._trees, progress
        )
        for decisions in said:
            self._add(totals, rows, decisions)
        return totals / len(self._trees)

    def unseen_estimates(self) -> Floats:
        """For each real row, from the trees that were grown without it."""
        problem = self._problem
        totals = np.zeros((len(problem), max(len(problem.outcome.labels), 1)))
        for tree, leaves, draws in zip(self._trees, self.leaves, self._draws, strict=True):
            left_out = np.flatnonzero(draws == 0)
            self._add(totals, left_out, self._says(tree, leaves[left_out]))
        judges = np.count_nonzero(np.array(self._draws) == 0, axis=0)[:, None]
        return np.where(judges > 0, totals / np.maximum(judges, 1), totals.sum(axis=0) / judges.sum())

    def _says(self, tree: Tree, leaves: Ints) -> NDArray[Any]:
        stats = tree.nodes.stats
        return (stats[:, MEAN] if self._problem.target.is_numeric else stats.argmax(axis=1).astype(np.int16))[
            leaves
        ]

    def _add(self, totals: Floats, rows: NDArray[Any], decisions: NDArray[Any]) -> None:
        if self._problem.target.is_numeric:
            totals[rows, 0] += decisions
        else:
            totals.reshape(-1)[rows * totals.shape[1] + decisions] += 1


def _importance(problem: Problem, growth: Growth) -> Floats:
    is_split, stats = growth.nodes.attribute >= 0, growth.nodes.stats
    at_stake = stats[:, SQUARED_ERROR] if problem.target.is_numeric else stats.sum(axis=1)
    gained = np.maximum(growth.gains * at_stake, 0)[is_split]
    return np.bincount(growth.nodes.attribute[is_split], gained, len(problem.inputs)).astype(np.float64)
