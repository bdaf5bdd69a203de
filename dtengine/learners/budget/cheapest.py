"""The tree with the lowest expected total of test and error costs.

Trees are grown with several leanings toward cheap tests and pruned on total cost, with a charge for each leaf
that stands for what it learned by chance. A small table is blurred first, unless held-out rows show that its
detail is real.
"""

from dataclasses import dataclass

import numpy as np

from dtengine.grow.full_tree import grow_trees
from dtengine.grow.problem import Problem
from dtengine.grow.tally import recounted
from dtengine.kernels.compiled import Flags, Floats
from dtengine.learners.budget.augment import blurred
from dtengine.learners.budget.cost_bias import CostBias, grow_leaning
from dtengine.learners.learner import Learner, Model
from dtengine.progress import Progress
from dtengine.prune.bottom_up import best_leaves, sum_over
from dtengine.prune.finish import finished
from dtengine.tree.losses import node_losses
from dtengine.tree.nodes import Cut
from dtengine.tree.tree import Tree

_LEANINGS = (CostBias(4.0), CostBias(0.3), CostBias(0.03))
_CHARGES = (32.0, 16.0, 8.0, 4.0, 2.0, 1.0, 0.5)
"""What a leaf must save, in typical mistakes. Of equally good charges the first wins."""
_BLURRED_CHARGE = 1.5
_MOST_ROWS_TO_BLUR = 1500
_DOUBT = 2.0
"""By how many standard errors the rows as they are must beat the blurred ones. Theirs is the best of many
scores, and taking every apparent win loses more than it gains.
"""
_MOST_FOLDS = 5
_ROWS_FOR_ONE_FOLD = 20_000


@dataclass(frozen=True, eq=False)
class _Pruning:
    full: Tree
    leaves: Flags


class Cheapest(Learner):
    def suits(self, problem: Problem) -> bool:
        settings = problem.settings
        chooses_by_itself = (
            settings.method == "auto" and settings.prune == "cost_complexity" and not settings.leaves
        )
        return chooses_by_itself and bool(problem.costs) and problem.target.error_costs is not None

    def fit(self, problem: Problem, progress: Progress) -> Model:
        fixed = problem.with_settings_fixed()
        charge, blur = _choose(fixed, progress.part(0, 0.8))
        [pruning] = _prunings(fixed, (charge,), blur, progress.part(0.8, 1))
        return Model.of(problem, finished(pruning.full.pruned(pruning.leaves, Cut.NO_SAVING), problem))


def _choose(problem: Problem, progress: Progress) -> tuple[float, bool]:
    """The charge for a leaf, and whether to blur, by what each costs on held-out rows."""
    n_folds = min(problem.settings.folds or _MOST_FOLDS, _MOST_FOLDS, len(problem))
    if n_folds < 2:
        return _CHARGES[-1], False
    folds, may_blur = problem.resampler.folds(n_folds), len(problem) <= _MOST_ROWS_TO_BLUR
    n_rounds = 1 if len(problem) > _ROWS_FOR_ONE_FOLD else n_folds
    paid, weights = [], []
    for fold in range(n_rounds):
        step = progress.part(fold / n_rounds, (fold + 1) / n_rounds)
        training, held_out = problem.part(folds != fold), problem.part(folds == fold)
        prunings = _prunings(training, _CHARGES, False, step.part(0, 0.5))
        if may_blur:
            prunings += _prunings(training, (_BLURRED_CHARGE,), True, step.part(0.5, 1))
        paid.append([_paid_by_each(pruning, held_out) for pruning in prunings])
        weights.append(problem.target.balanced_weights(held_out.answers, held_out.weights))
    by_row = np.concatenate(paid, axis=1) * np.concatenate(weights)
    totals = by_row[: len(_CHARGES)].sum(axis=1)
    best = int(np.argmax(totals <= totals.min() * (1 + 1e-9)))
    if may_blur:
        saved = by_row[-1] - by_row[best]
        if saved.sum() <= _DOUBT * saved.std() * np.sqrt(len(saved)) + 1e-9 * totals[best]:
            return _BLURRED_CHARGE, True
    return _CHARGES[best], False


def _prunings(problem: Problem, charges: tuple[float, ...], blur: bool, progress: Progress) -> list[_Pruning]:
    """For each charge, the best of all leanings."""
    cases, settings = blurred(problem) if blur else problem, problem.settings
    is_users_own = (settings.cost_rule, settings.cost_weight) != ("eg2", 1)
    grown = grow_trees([cases], progress) if is_users_own else grow_leaning(cases, _LEANINGS, progress)
    per_leaf = np.array(charges)[:, None] * _typical_mistake(problem)
    options, totals = [], []
    for tree in grown:
        progress.check()
        real = recounted(tree, problem) if blur else tree
        as_leaf = node_losses(real, tree.nodes.stats) + per_leaf
        if blur:
            as_leaf[:, _is_too_small(real, problem)] = np.inf
        leaves = best_leaves(real, as_leaf)
        options.append([_Pruning(real, each) for each in leaves])
        totals.append(sum_over(leaves, as_leaf))
    winners = np.argmax(np.array(totals) <= np.min(totals, axis=0) * (1 + 1e-9), axis=0)
    return [options[winner][index] for index, winner in enumerate(winners)]


def _is_too_small(tree: Tree, problem: Problem) -> Flags:
    """The nodes that made-up cases filled, but that hold fewer real rows than a leaf must."""
    is_optional = np.append(False, ~tree.nodes.locked[tree.shape.parent[1:]])
    return is_optional & (tree.counts < problem.min_rows * (1 - 1e-9))


def _typical_mistake(problem: Problem) -> float:
    """What it costs to get one observed row wrong, on average."""
    matrix = problem.target.error_costs
    assert matrix is not None
    at_stake = np.abs(matrix - matrix.diagonal()[:, None]).sum(axis=1) / max(len(matrix) - 1, 1)
    totals = problem.target.balanced(np.bincount(problem.answers, problem.weights, len(matrix)).astype(float))
    return float(at_stake @ totals / totals.sum() / problem.ess_per_weight)


def _paid_by_each(pruning: _Pruning, rows: Problem) -> Floats:
    tree = pruning.full
    visits, ends = rows.route(tree), np.flatnonzero(pruning.leaves)
    # In preorder, a node's ancestor among the leaves is the last of them that does not come after it.
    reached = ends[np.searchsorted(ends, visits.leaf, side="right") - 1]
    for_mistakes = rows.target.row_losses(rows.answers[visits.position], tree.decisions[reached])
    paid = tree.costs_to_reach[reached] + for_mistakes
    return np.bincount(visits.position, paid * visits.share, len(rows)).astype(float)
