"""The greedy tree that the search starts from: grown on the real rows, or on a teacher's lessons too."""

from dataclasses import dataclass

import numpy as np

from dtengine.learn.complexity import Ladder
from dtengine.learn.curve import SizeCurve, size_curve
from dtengine.learn.full_tree import grow_trees
from dtengine.learn.problem import Problem
from dtengine.learn.search.lessons import ROW_WEIGHT, with_lessons
from dtengine.learn.search.size import leaf_price, proven_size, worthwhile_size
from dtengine.learn.search.teacher import Teacher
from dtengine.progress import Progress
from dtengine.tree.tree import Tree

_CELLS_FOR_MANY_FOLDS = 4_000_000
_NEGLIGIBLE_SHARE = 2e-5
"""A node with less of the root's loss than this could never earn a split its place."""
_MOST_VOTES = 20_000_000
_LARGEST_FOREST_LEAF = 20
_SALT = 3
_MISSES_PER_FOREST_ROW = 10
_CELLS_AT_1000_ROWS = 600_000
_GROWTH_OF_EFFORT = 0.35
"""The lessons grow with this power of the rows. Effort follows the data and never the clock."""
_MOST_LESSONS_PER_ROW = 80
_WORST_TEACHER = 1.2
"""Its loss, as a multiple of the greedy tree's."""
_MISSES_FITTED_BY_A_LEAF = 2.0
_DOUBT = 0.25
"""The teacher's error rate at which a real row counts as one lesson."""
_MOST_REAL_TIMES, _REAL_TIMES_FOR_NUMBERS = 12, 15
_SHARE_OF_PROVEN_LEAVES = 0.8
_MOST_TIMES_GREEDY_LEAVES = 2.0
_LEAVES_ALWAYS_ALLOWED = 16


@dataclass(frozen=True, eq=False)
class Draft:
    rows: Problem
    tree: Tree
    """Unpruned, and with the counts of `rows`."""
    price: float
    """Of a leaf, in units of the loss on `rows`. It gives the size that is worth having."""


def greedy_curve(problem: Problem, progress: Progress) -> SizeCurve:
    most_folds = 5 if len(problem) * len(problem.inputs) <= _CELLS_FOR_MANY_FOLDS else 3
    return size_curve(problem, progress, most_folds, _negligible_loss(problem))


def plain_draft(problem: Problem, curve: SizeCurve) -> Draft:
    return Draft(problem, curve.ladder.full, leaf_price(curve.ladder, proven_size(problem, curve)))


def taught_draft(problem: Problem, curve: SizeCurve, progress: Progress) -> Draft | None:
    """None where lessons would cost too much, or the teacher does worse than the greedy tree or a guess."""
    count, greedy_loss = _affordable_lessons(problem), float(curve.validated.min())
    if count < 4 * len(problem) or greedy_loss == 0 or np.ptp(problem.weights) > 0:
        return None
    rng = np.random.default_rng([problem.settings.seed, _SALT])
    teacher = Teacher(problem, _forest_leaf(problem, curve), rng, progress.part(0, 0.4))
    proven_gain = problem.loss_of_guessing - teacher.loss
    if teacher.loss > _WORST_TEACHER * greedy_loss or proven_gain <= 0:
        return None

    # The surer the real labels, the more they count against the lessons.
    real_times = (
        _REAL_TIMES_FOR_NUMBERS
        if problem.target.is_numeric
        else int(np.clip(_DOUBT / max(teacher.loss, 1e-3), 1, _MOST_REAL_TIMES))
    )
    rows = with_lessons(problem, teacher, count, real_times, rng, progress.part(0.4, 0.8))
    one_miss = ROW_WEIGHT * (teacher.loss if problem.target.is_numeric else 1.0)
    negligible = max(2 * one_miss, _negligible_loss(rows) * (10 if problem.target.is_numeric else 1))
    [tree] = grow_trees([rows], progress.part(0.8, 1), negligible)
    ladder = Ladder(tree)
    rungs = ladder.rungs()
    leaves = ladder.totals(np.ones(len(tree)), rungs)
    # Each leaf also fits a little of the lessons' own noise.
    unlearned = ladder.totals(ladder.losses, rungs) + _MISSES_FITTED_BY_A_LEAF * one_miss * leaves
    unlearned /= ROW_WEIGHT * (real_times * len(problem) + count)
    # Lessons flatter their teacher. Its gain on real, unseen rows says how much of theirs to believe.
    belief = min(proven_gain / (unlearned[0] - unlearned.min() or 1.0), 1.0)
    size = worthwhile_size(problem, leaves, teacher.loss + belief * unlearned)
    # Nor should the tree be far smaller than real rows have shown to be worthwhile.
    proven_leaves = _SHARE_OF_PROVEN_LEAVES * curve.leaves[proven_size(problem, curve)]
    least = min(int(np.searchsorted(leaves, proven_leaves)), int(unlearned.argmin()))
    # Smooth lessons reward almost any number of leaves, but each leaf predicts from its few real rows.
    times = _SHARE_OF_PROVEN_LEAVES if problem.target.is_numeric else _MOST_TIMES_GREEDY_LEAVES
    most = max(times * curve.leaves[curve.recommended(one_se=False)], _LEAVES_ALWAYS_ALLOWED)
    size = min(size, int(np.searchsorted(leaves, most)))
    return Draft(rows, tree, leaf_price(ladder, max(size, least)))


def _affordable_lessons(problem: Problem) -> int:
    cells = _CELLS_AT_1000_ROWS * max(len(problem) / 1000, 1) ** _GROWTH_OF_EFFORT
    cells /= 2 if problem.target.is_numeric else 1
    return int(
        min(
            _MOST_LESSONS_PER_ROW * len(problem),
            cells / len(problem.inputs),
            _MOST_VOTES / max(len(problem.outcome.labels), 1),
        )
    )


def _forest_leaf(problem: Problem, curve: SizeCurve) -> float:
    """The more misses that the greedy tree leaves in a leaf, the larger the forest's, lest it teach noise."""
    best = curve.recommended(one_se=False)
    missed_share = curve.validated[best] / (curve.validated[0] if problem.target.is_numeric else 1.0)
    return float(
        np.clip(
            missed_share * len(problem) / curve.leaves[best] // _MISSES_PER_FOREST_ROW,
            1,
            _LARGEST_FOREST_LEAF,
        )
    )


def _negligible_loss(problem: Problem) -> float:
    return _NEGLIGIBLE_SHARE * problem.loss_of_guessing * problem.weight
