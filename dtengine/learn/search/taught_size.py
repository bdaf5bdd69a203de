"""How large a tree that was grown on lessons is worth having."""

import numpy as np

from dtengine.kernels.compiled import Floats
from dtengine.learn.complexity import Ladder
from dtengine.learn.curve import SizeCurve
from dtengine.learn.problem import Problem
from dtengine.learn.search.size import USUAL_ROWS, needed_size, proven_size, worthwhile_size
from dtengine.learn.tally import recounted

_ERRORS_PER_DOUBLING, _EASING_BY_ROWS = 0.015, 0.22
_USUAL_NOISE, _EASING_BY_NOISE = 0.15, 4.0
_RARE_SHARE = 0.05
_LEAVES_AT_A_GLANCE = 6
_FEWEST_TIMES_PROVEN, _MOST_TIMES_GREEDY = 0.6, 2.2
_TIMES_GREEDY_FOR_NUMBERS = 0.83
_LEAVES_ALWAYS_ALLOWED = 14


def taught_size(problem: Problem, greedy: SizeCurve, ladder: Ladder, unlearned: Floats, noise: float) -> int:
    """A rung of the ladder. `unlearned` is each rung's loss on the lessons, and `noise` the teacher's own loss."""
    # Lessons flatter their teacher. Its gain on real, unseen rows says how much of theirs to believe.
    belief = min((problem.loss_of_guessing - noise) / (unlearned[0] - unlearned.min() or 1.0), 1.0)
    if problem.target.is_numeric:
        leaves = ladder.totals(np.ones(len(ladder.full)), ladder.rungs())
        size = worthwhile_size(problem, leaves, noise + belief * unlearned)
        fewest_times = most_times = _TIMES_GREEDY_FOR_NUMBERS
    else:
        leaves = _telling_leaves(problem, ladder)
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


def _telling_leaves(problem: Problem, ladder: Ladder) -> Floats:
    """At each rung, the leaves that are left once real rows have labelled them and alike ones have merged."""
    real = recounted(problem.tree(ladder.full.nodes), problem)
    shape, everyone = real.shape, np.arange(len(real))
    changes_answer = shape.sums_over_children(real.decisions != real.decisions[shape.parent]) > 0
    # A split tells something until the last split at or beneath it that changes the answer is cut.
    spans = np.column_stack([everyone, shape.end]).ravel()
    lasts_until = np.maximum.reduceat(np.append(np.where(changes_answer, ladder.prices, 0), 0), spans)[::2]
    parts_rows = shape.sums_over_children(real.counts > 0) > 1
    return 1 + np.searchsorted(np.sort(-lasts_until[parts_rows]), -ladder.rungs()).astype(np.float64)
