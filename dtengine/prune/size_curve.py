"""How error on held-out rows changes with a tree's size."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dtengine.grow.full_tree import grow_trees
from dtengine.grow.problem import Problem
from dtengine.grow.tally import tally
from dtengine.kernels.compiled import Floats, Longs
from dtengine.progress import Progress
from dtengine.prune.path import PruningPath
from dtengine.threads import thread_map
from dtengine.tree.losses import node_losses
from dtengine.tree.tree import Tree

_ROWS_WORTH_THREADS = 10_000


@dataclass(frozen=True, eq=False)
class SizeCurve:
    """One entry per size, smallest first. A loss is per row: error rate, error cost or squared error.

    These folds choose the size, so the best point flatters the tree. Report `validate`'s figure instead.
    """

    path: PruningPath
    prices: Floats
    leaves: Longs
    training: Floats
    validated: Floats
    standard_error: Floats

    def recommended(self, one_se: bool) -> int:
        best = int(np.argmin(self.validated))
        allowance = self.standard_error[best] if one_se else 1e-12 * self.validated[best]
        return int(np.argmax(self.validated <= self.validated[best] + allowance))

    def nearest(self, leaves: int) -> int:
        """The largest size with at most this many leaves."""
        return max(int(np.searchsorted(self.leaves, leaves, side="right")) - 1, 0)

    def tree_at(self, index: int) -> Tree:
        return self.path.at(self.prices[index])


def size_curve(
    problem: Problem, progress: Progress, most_folds: int | None = None, least_loss: float = 0.0
) -> SizeCurve:
    """Of the greedy tree, whose nodes stop at `least_loss`."""

    def paths(parts: list[Problem], step: Progress) -> list[PruningPath]:
        return [PruningPath(tree) for tree in grow_trees(parts, step, least_loss)]

    folds = problem.settings.folds or 0
    return cross_validated(problem, min(folds, most_folds or folds), paths, progress)


def cross_validated(
    problem: Problem,
    n_folds: int,
    paths: Callable[[list[Problem], Progress], list[PruningPath]],
    progress: Progress,
    most_rounds: int | None = None,
) -> SizeCurve:
    """Make a path from all rows and one without each fold, and score every size of those on its fold."""
    n_folds = min(n_folds, len(problem)) if len(problem) > 1 else 0
    folds = problem.resampler.folds(max(n_folds, 1))
    n_folds = min(n_folds, most_rounds or n_folds)
    parts = [problem.with_settings_fixed().part(folds != fold) for fold in range(n_folds)]
    path, *others = paths([problem, *parts], progress.part(0, 0.9))
    full, prices = path.full, path.steps()

    def held_out_losses(fold: int) -> tuple[Floats, float]:
        stats = tally(others[fold].full, problem.part(folds == fold))
        return others[fold].totals(node_losses(others[fold].full, stats), prices), _weight(full, stats)

    scored = thread_map(
        held_out_losses, range(n_folds), progress.part(0.9, 1), len(problem) > _ROWS_WORTH_THREADS
    )
    training = path.totals(path.losses, prices) / _weight(full, full.nodes.stats)
    validated, standard_error = training, np.zeros(len(prices))
    if scored:
        losses, weights = map(np.array, zip(*scored, strict=True))
        validated = losses.sum(axis=0) / weights.sum()
        spread = np.average((losses / weights[:, None] - validated) ** 2, axis=0, weights=weights)
        standard_error = np.sqrt(spread / max(n_folds - 1, 1))
    leaves = np.rint(path.totals(np.ones(len(full)), prices)).astype(np.int64)
    return SizeCurve(path, prices, leaves, training, validated, standard_error)


def _weight(tree: Tree, stats: Floats) -> float:
    return float(tree.target.weight(tree.target.balanced(stats[0])))
