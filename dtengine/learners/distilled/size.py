"""How large a tree is worth having. Each rule gives alpha, the price of a leaf, in units of the path's loss."""

import numpy as np

from dtengine.grow.problem import Problem
from dtengine.grow.tally import recounted
from dtengine.kernels.compiled import Floats
from dtengine.objectives.rates import Rates
from dtengine.prune.path import PruningPath
from dtengine.prune.size_curve import SizeCurve

_INFORMATION_PER_LEAF = 0.00032
"""What a reader's attention to one more segment is worth, as a share of the target's entropy."""
_ERRORS_PER_DOUBLING, _SPREAD_PER_DOUBLING = 0.0137, 0.006
"""What doubling the leaves must take off the error rate, or off the RMSE as a share of the target's spread."""
_LEAVES_AT_A_GLANCE = 6
"""Four leaves are as easy to read as one, so the first few are charged little."""
_MISTAKES_PER_LEAF = 1.0
"""Where all losses are money, size costs nothing, but a leaf learns this much by chance."""


def validated_alpha(problem: Problem, curve: SizeCurve) -> float:
    """From the greedy tree's cross-validation."""
    charges = _charges(problem, curve.leaves.astype(np.float64), curve.validated)
    return _alpha_at(curve.path, int(charges.argmin()))


def distilled_alpha(problem: Problem, path: PruningPath, teacher_loss: float, greedy: SizeCurve) -> float:
    """From the student's path. `teacher_loss` is per row, on rows that the teacher has not seen."""
    target, student_weight = path.full.target, path.full.counts[0]
    per_row = student_weight / problem.weight / problem.ess_per_weight
    if isinstance(target, Rates):
        # A leaf's rates are then counted from real rows, which costs half a nat for each.
        return _INFORMATION_PER_LEAF * path.losses[0] + per_row * (target.width - 1) / np.log(4)
    if problem.costs and target.loses_money:
        return _MISTAKES_PER_LEAF * per_row * _typical_mistake(problem)
    losses, guess = path.totals(path.losses, path.steps()) / student_weight, greedy.training[0]
    # The student's rows flatter their teacher. Its gain on unseen rows says how much of theirs to believe.
    belief = min(max(guess - teacher_loss, 0) / (losses[0] - losses.min() or 1.0), 1.0)
    leaves = telling_leaves(problem, path)
    return _alpha_at(path, int(_charges(problem, leaves, guess - belief * (losses[0] - losses)).argmin()))


def _charges(problem: Problem, leaves: Floats, losses: Floats) -> Floats:
    """For each size, its loss on unseen rows with a charge for being harder to read."""
    target, shares = problem.target, np.maximum(losses, 0) / (losses[0] or 1.0)
    doublings = np.log2(leaves + _LEAVES_AT_A_GLANCE)
    if isinstance(target, Rates):
        return shares + _INFORMATION_PER_LEAF * leaves
    if target.is_numeric:
        return np.sqrt(shares) + _SPREAD_PER_DOUBLING * doublings
    if problem.costs and target.loses_money:
        return losses + _typical_mistake(problem) / (problem.weight * problem.ess_per_weight) * leaves
    return losses / _typical_mistake(problem) + _ERRORS_PER_DOUBLING * doublings


def _typical_mistake(problem: Problem) -> float:
    """What it costs to get a row wrong, on average."""
    target = problem.target
    if (matrix := target.error_costs) is None:
        return 1.0
    at_stake = np.abs(matrix - matrix.diagonal()[:, None]).sum(axis=1) / max(len(matrix) - 1, 1)
    weights = target.balanced_weights(problem.answers, problem.weights)
    return float(np.average(at_stake[problem.answers], weights=weights)) or 1.0


def _alpha_at(path: PruningPath, step: int) -> float:
    """An alpha at which the path has the size of this step."""
    alphas = path.alphas[(path.alphas > 0) & (path.alphas < np.inf)]
    lowest, highest = (alphas.min() / 2, alphas.max() * 2) if len(alphas) else (1.0, 1.0)
    return float(np.clip(path.steps()[step], lowest, highest) * path.losses[0])


def telling_leaves(problem: Problem, path: PruningPath) -> Floats:
    """At each step, the leaves that are left once real rows have labelled them and alike ones have merged."""
    if not problem.target.merges_alike:
        return path.totals(np.ones(len(path.full)), path.steps())
    real = recounted(problem.tree(path.full.nodes), problem)
    shape, everyone = real.shape, np.arange(len(real))
    changes_answer = shape.sums_over_children(real.decisions != real.decisions[shape.parent]) > 0
    # A split tells something until the last split at or beneath it that changes the answer is cut.
    spans = np.column_stack([everyone, shape.end]).ravel()
    lasts_until = np.maximum.reduceat(np.append(np.where(changes_answer, path.alphas, 0), 0), spans)[::2]
    parts_rows = shape.sums_over_children(real.counts > 0) > 1
    return 1 + np.searchsorted(np.sort(-lasts_until[parts_rows]), -path.steps()).astype(np.float64)
