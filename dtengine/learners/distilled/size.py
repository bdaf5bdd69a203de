"""How large a tree is worth having, by its cross-validation."""

import numpy as np

from dtengine.grow.problem import Problem
from dtengine.grow.tally import recounted
from dtengine.kernels.compiled import Floats, Longs
from dtengine.prune.path import PruningPath
from dtengine.prune.size_curve import SizeCurve

USUAL_ROWS = 500
_NEXT_TO_NOTHING = 1e-3
_STEP_FOR_CLASSES = 0.0082
_STEP_FOR_NUMBERS = 0.004
_EASING = 0.12
_SLIGHT_ERRORS = 0.0045


def worthwhile_size(problem: Problem, leaves: Floats | Longs, losses: Floats) -> int:
    """The step beyond which doubling the leaves takes less than a fixed step off the root of the loss.

    On that scale chance is as large at 1% errors as at 30%. The step shrinks a little as rows grow, since a
    small gain is then surer.
    """
    has_units = problem.target.is_numeric or problem.target.error_costs is not None
    scale = (losses[0] or 1.0) if has_units else 1.0
    step = _STEP_FOR_NUMBERS if problem.target.is_numeric else _STEP_FOR_CLASSES
    step *= (len(problem) / USUAL_ROWS) ** -_EASING
    return int(np.argmin(np.sqrt(np.maximum(losses, 0) / scale) + step * np.log2(leaves)))


def proven_size(problem: Problem, curve: SizeCurve) -> int:
    """The worthwhile size by cross-validation, or a cautious one if its lead over a single leaf could be chance."""
    size = worthwhile_size(problem, curve.leaves, curve.validated)
    guess = curve.validated[0]
    chance = guess * np.sqrt(2 / len(problem)) if problem.target.is_numeric else np.sqrt(guess / len(problem))
    is_doubtful = guess - curve.validated[size] < 2 * chance
    return int(np.argmax(curve.validated <= curve.validated[size] + chance / 2)) if is_doubtful else size


def needed_size(problem: Problem, curve: SizeCurve) -> int:
    """The smallest whose errors by cross-validation are not clearly more than the best size's."""
    if problem.target.is_numeric:
        return 0
    best = curve.validated.min()
    chance = np.sqrt(best * (1 - best) / len(problem))
    return int(np.argmax(curve.validated <= best + max(chance, _SLIGHT_ERRORS)))


def leaf_price(path: PruningPath, step: int) -> float:
    """A price per leaf, in units of loss, at which the path has the size of this step."""
    prices = path.alphas[(path.alphas > 0) & (path.alphas < np.inf)]
    if not len(prices):
        return _NEXT_TO_NOTHING * path.losses[0]
    return float(np.clip(path.steps()[step], prices.min() / 2, prices.max() * 2) * path.losses[0])


_ERRORS_PER_DOUBLING, _EASING_BY_ROWS = 0.015, 0.22
_USUAL_NOISE, _EASING_BY_NOISE = 0.15, 4.0
_RARE_SHARE = 0.05
_LEAVES_AT_A_GLANCE = 6
_FEWEST_TIMES_PROVEN, _MOST_TIMES_GREEDY = 0.6, 2.2
_TIMES_GREEDY_FOR_NUMBERS = 0.83
_LEAVES_ALWAYS_ALLOWED = 14


def taught_size(
    problem: Problem, greedy: SizeCurve, path: PruningPath, unlearned: Floats, noise: float
) -> int:
    """A step of the path. `unlearned` is each step's loss on the lessons, and `noise` the teacher's own loss."""
    # Lessons flatter their teacher. Its gain on real, unseen rows says how much of theirs to believe.
    belief = min((problem.loss_of_guessing - noise) / (unlearned[0] - unlearned.min() or 1.0), 1.0)
    if problem.target.is_numeric:
        leaves = path.totals(np.ones(len(path.full)), path.steps())
        size = worthwhile_size(problem, leaves, noise + belief * unlearned)
        fewest_times = most_times = _TIMES_GREEDY_FOR_NUMBERS
    else:
        leaves = _telling_leaves(problem, path)
        # Four leaves are as easy to read as one, so the first few are charged little.
        charges = _errors_per_doubling(problem, noise) * np.log2(leaves + _LEAVES_AT_A_GLANCE)
        size = int(np.argmin(belief * unlearned + charges))
        fewest_times, most_times = _FEWEST_TIMES_PROVEN, _MOST_TIMES_GREEDY
    # Smooth lessons reward almost any number of leaves, but each leaf predicts from its few real rows.
    most = max(most_times * greedy.leaves[greedy.recommended(one_se=False)], _LEAVES_ALWAYS_ALLOWED)
    size = min(size, int(np.searchsorted(leaves, most)))
    # Nor should the tree be far smaller than real rows have shown to be worthwhile.
    proven, needed = greedy.leaves[[proven_size(problem, greedy), needed_size(problem, greedy)]]
    least = int(np.searchsorted(leaves, max(fewest_times * proven, needed)))
    return max(size, min(least, int(unlearned.argmin())))


def _errors_per_doubling(problem: Problem, noise: float) -> float:
    """Fewer where many rows make a small gain sure, and where noise or a rare class leaves little to gain."""
    step = _ERRORS_PER_DOUBLING * (len(problem) / USUAL_ROWS) ** -_EASING_BY_ROWS
    easing = np.exp(_EASING_BY_NOISE * (_USUAL_NOISE - noise)) * min(
        problem.loss_of_guessing / _RARE_SHARE, 1
    )
    return float(step * easing)


def _telling_leaves(problem: Problem, path: PruningPath) -> Floats:
    """At each step, the leaves that are left once real rows have labelled them and alike ones have merged."""
    real = recounted(problem.tree(path.full.nodes), problem)
    shape, everyone = real.shape, np.arange(len(real))
    changes_answer = shape.sums_over_children(real.decisions != real.decisions[shape.parent]) > 0
    # A split tells something until the last split at or beneath it that changes the answer is cut.
    spans = np.column_stack([everyone, shape.end]).ravel()
    lasts_until = np.maximum.reduceat(np.append(np.where(changes_answer, path.alphas, 0), 0), spans)[::2]
    parts_rows = shape.sums_over_children(real.counts > 0) > 1
    return 1 + np.searchsorted(np.sort(-lasts_until[parts_rows]), -path.steps()).astype(np.float64)
