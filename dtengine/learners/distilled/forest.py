"""A random forest (Breiman 2001) whose trees are shrunk toward their roots, by as much as does best out of bag."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from dtengine.grow.grower import grow
from dtengine.grow.problem import Problem
from dtengine.grow.task import GrowTask
from dtengine.kernels.compiled import Floats, Ints
from dtengine.kernels.shape import shrink_downward
from dtengine.progress import Progress
from dtengine.threads import thread_map
from dtengine.tree.losses import input_gains

_TREES = 32
_DRAWN_POWER = 0.6
"""A node chooses among this power of the number of inputs."""
_COARSE_LEAF = 5
_PRIORS = (0.0, *4.0 ** np.arange(6))
"""The shrinkages to try, in rows."""


class Forest:
    def __init__(
        self, problem: Problem, rng: np.random.Generator, progress: Progress, coarse: bool = False
    ) -> None:
        """A `coarse` forest has larger leaves, and each tree takes only the third of the rows that it drew once."""
        draws = np.array([problem.resampler.bootstrap(rng) for _ in range(_TREES)])
        if coarse:
            draws = np.where((draws == 1).any(axis=1, keepdims=True), draws == 1, draws)
            problem = problem.using(min_leaf=_COARSE_LEAF * problem.weights.mean())
        tasks = [
            GrowTask(
                problem,
                (np.flatnonzero(own), own[own > 0].astype(np.float64)),
                n_drawn=round(len(problem.inputs) ** _DRAWN_POWER),
                random_state=int(rng.integers(1 << 30)),
            )
            for own in draws
        ]
        self._trees = [problem.tree(growth.nodes) for growth in grow(tasks, progress.part(0, 0.8))]
        self._starts = np.cumsum([0, *map(len, self._trees)])
        self.importance: Floats = np.sum([input_gains(tree) for tree in self._trees], axis=0)
        self.leaves = self._route(problem.values, problem.rows, progress.part(0.8, 1))
        """For each tree, the leaf of each row."""

        # A row that every tree drew is judged by the first tree's root.
        is_judged = (draws == 0).any(axis=0)
        judges = np.where(is_judged, draws == 0, np.arange(_TREES)[:, None] == 0)
        out_of_bag = self._averaging(self.leaves * is_judged, judges / judges.sum(axis=0))
        truth, least = problem.target.as_estimates(problem.answers), np.inf
        for estimates in self._shrunk(np.array(_PRIORS) / problem.ess_per_weight):
            unseen = out_of_bag @ estimates
            if (loss := problem.weights @ np.square(unseen - truth).sum(axis=1)) >= least:
                break
            least, self._estimates = loss, estimates
            self.unseen_estimates: Floats = unseen
            """For each real row, from the trees that were grown without it."""

    def estimates(self, values: Sequence[NDArray[Any]], progress: Progress) -> Floats:
        leaves = self._route(values, np.arange(len(values[0]), dtype=np.int32), progress)
        return self._averaging(leaves, np.full(leaves.shape, 1 / _TREES)) @ self._estimates

    def _route(self, values: Sequence[NDArray[Any]], rows: Ints, progress: Progress) -> Ints:
        return np.array(
            thread_map(lambda tree: tree.router.route_values(values, rows).leaf, self._trees, progress)
        )

    def _shrunk(self, priors: Floats) -> Iterator[Floats]:
        """For each prior, the estimates of all the trees' nodes in one array."""
        parents = np.concatenate(
            [tree.shape.parent + start for tree, start in zip(self._trees, self._starts, strict=False)]
        )
        parents[self._starts[:-1]] = -1
        counts = np.concatenate([tree.counts for tree in self._trees])
        raw = np.concatenate([tree.target.means(tree.nodes.stats) for tree in self._trees])
        for prior in priors:
            shrink_downward(parents.astype(np.int32), counts, prior, estimates := raw.copy())
            yield estimates

    def _averaging(self, leaves: Ints, shares: Floats) -> csr_array:
        """The matrix that takes the nodes' estimates to the rows'."""
        nodes, starts = (leaves + self._starts[:-1, None]).T.ravel(), np.arange(0, leaves.size + 1, _TREES)
        return csr_array((shares.T.ravel(), nodes, starts), (leaves.shape[1], self._starts[-1]))
