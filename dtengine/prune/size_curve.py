"""How error on held-out rows changes with a tree's size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from dtengine.grow.folds import Round, folds_of
from dtengine.grow.full_tree import grow_trees
from dtengine.grow.problem import Problem
from dtengine.grow.tally import tally
from dtengine.kernels.compiled import Floats, Longs
from dtengine.progress import Progress
from dtengine.prune.path import PruningPath
from dtengine.threads import thread_map
from dtengine.tree.losses import node_losses

_ROWS_WORTH_THREADS = 10_000
_MANY_CLASSES = 100
_ENOUGH_TO_CHOOSE_A_SIZE = 100_000
"""Held-out rows. The textbook methods, and a standard error, take every fold."""


@dataclass(frozen=True, eq=False)
class SizeCurve:
    """One entry per size, smallest first. A loss is per row: error rate, error cost or squared error.

    These folds choose the size, so the best point flatters the tree. Report `validate`'s figure instead.
    """

    path: PruningPath
    prices: Floats
    """The alpha of each size."""
    leaves: Longs
    training: Floats
    validated: Floats
    standard_error: Floats

    def recommended(self, one_se: bool) -> int:
        best = int(np.argmin(self.validated))
        allowance = self.standard_error[best] if one_se else 1e-12 * self.validated[best]
        return int(np.argmax(self.validated <= self.validated[best] + allowance))

    def nearest(self, leaves: int) -> int:
        """The entry for the tree that `path.with_at_most` gives."""
        return max(int(np.searchsorted(self.leaves, leaves, side="right")) - 1, 0)


Paths = Callable[[list[Problem], Progress], list[PruningPath]]


def greedy_paths(least_loss: float = 0.0) -> Paths:
    """Of trees whose nodes stop at `least_loss`."""
    return lambda parts, progress: [PruningPath(tree) for tree in grow_trees(parts, progress, least_loss)]


def size_curve(problem: Problem, progress: Progress, paths: Paths | None = None) -> SizeCurve:
    """In the folds that the settings ask for, and by default of the greedy tree."""
    settings = problem.settings
    is_free = settings.method == "auto" and not settings.one_se
    rounds = folds_of(problem, settings.folds or 0, _ENOUGH_TO_CHOOSE_A_SIZE if is_free else np.inf)
    return cross_validated(problem, rounds, paths or greedy_paths(), progress)


def cross_validated(problem: Problem, rounds: Sequence[Round], paths: Paths, progress: Progress) -> SizeCurve:
    """Make a path from all rows and one in each round, and score every size of those on the round's other rows."""
    n_folds, parts = len(rounds), [*(training for training, _ in rounds), problem]
    scored: list[tuple[Callable[[Floats], Floats], float]] = []

    def score(fold: int, own: PruningPath) -> tuple[Callable[[Floats], Floats], float]:
        stats = tally(own.full, rounds[fold][1])
        return own.along(node_losses(own.full, stats)), _weight(problem, stats)

    def grow_and_score(first: int, end: int) -> PruningPath:
        step = progress.part(first / len(parts), end / len(parts))
        grown, own_folds = paths(parts[first:end], step.part(0, 0.9)), range(first, min(end, n_folds))
        in_threads = len(problem) > _ROWS_WORTH_THREADS
        scored.extend(
            thread_map(lambda k: score(k, grown[k - first]), own_folds, step.part(0.9, 1), in_threads)
        )
        return grown[-1]

    # The trees grow side by side, unless many classes make them too large to hold at once.
    alone = n_folds if problem.target.width > _MANY_CLASSES else 0
    for fold in range(alone):
        grow_and_score(fold, fold + 1)
    path = grow_and_score(alone, len(parts))
    full, alphas = path.full, path.steps()
    training = path.totals(path.losses, alphas) / _weight(problem, full.nodes.stats)
    validated, standard_error = training, np.zeros(len(alphas))
    if scored:
        losses, weights = np.array([at(alphas) for at, _ in scored]), np.array([each for _, each in scored])
        validated = losses.sum(axis=0) / weights.sum()
        spread = np.average((losses / weights[:, None] - validated) ** 2, axis=0, weights=weights)
        standard_error = np.sqrt(spread / max(n_folds - 1, 1))
    leaves = np.rint(path.totals(np.ones(len(full)), alphas)).astype(np.int64)
    return SizeCurve(path, alphas, leaves, training, validated, standard_error)


def _weight(problem: Problem, stats: Floats) -> float:
    return float(problem.target.weight(problem.target.balanced(stats[0])))
