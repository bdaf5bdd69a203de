"""Whether the default should find rates or classes, told by how well a quick tree parts the classes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from dtengine.grow.grower import grow
from dtengine.grow.task import GrowTask
from dtengine.settings import Settings

if TYPE_CHECKING:
    from dtengine.grow.problem import Problem

_MOST_CELLS, _FEWEST_ROWS = 100_000, 200
_FOLDS = 3
_ERRORS_LEFT_PER_SHARE = 1.75


def favours_rates(problem: Problem) -> bool:
    """The rarer the other classes are beside the commonest, the more of a guess's errors a tree must remove for
    classes to be worth predicting: a third at a share of 38%, and five sixths at 10%.
    """
    plain = problem.under(
        Settings(method="cart", aim="classes", seed=problem.asked.seed, group=problem.asked.group), None
    )
    share = plain.loss_of_guessing
    if not (plain.inputs and 0 < share * _ERRORS_LEFT_PER_SHARE < 1):
        return False
    n_rows = max(_MOST_CELLS // len(plain.inputs), _FEWEST_ROWS)
    sample = plain.part(plain.resampler.sample(n_rows / len(plain))) if n_rows < len(plain) else plain
    return bool(_least_errors(sample) >= _ERRORS_LEFT_PER_SHARE * share * sample.loss_of_guessing)


def _least_errors(problem: Problem) -> float:
    """The cross-validated error rate at the best depth."""
    folds, target = problem.resampler.folds(_FOLDS), problem.target
    tasks = [GrowTask(problem, (np.flatnonzero(folds != fold), 1.0)) for fold in range(_FOLDS)]
    changes = np.zeros(len(problem) + 1)
    for fold, growth in enumerate(grow(tasks)):
        tree, held_out = problem.tree(growth.nodes), problem.part(folds == fold)
        stats = target.tally(tree.shape, held_out.route(tree).leaf, held_out.answers, held_out.weights)
        errors, depth, is_split = target.losses(stats, tree.decisions), tree.shape.depth, ~tree.shape.is_leaf
        # A node's errors count from its own depth on, until its branches take over.
        np.add.at(changes, depth, errors)
        np.add.at(changes, depth[is_split] + 1, -errors[is_split])
    return float(np.cumsum(changes).min() / problem.weight)
