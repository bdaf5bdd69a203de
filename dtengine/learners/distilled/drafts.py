"""The greedy tree that the search starts from: grown on the real rows, or on a teacher's lessons too."""

from dataclasses import dataclass

import numpy as np

from dtengine.grow.full_tree import grow_trees
from dtengine.grow.problem import Problem
from dtengine.learners.distilled.samples import ROW_WEIGHT, with_lessons
from dtengine.learners.distilled.size import leaf_price, needed_size, proven_size, taught_size
from dtengine.learners.distilled.teacher import Teacher
from dtengine.progress import Progress
from dtengine.prune.path import PruningPath
from dtengine.prune.size_curve import SizeCurve, size_curve
from dtengine.resampling.resampler import Stream
from dtengine.tree.tree import Tree

_CELLS_FOR_MANY_FOLDS = 4_000_000
_NEGLIGIBLE_SHARE = 2e-5
"""A node with less of the root's loss than this could never earn a split its place."""
_MOST_VOTES = 20_000_000
_LARGEST_FOREST_LEAF = 20
_MISSES_PER_FOREST_ROW = 10
_CELLS_AT_1000_ROWS = 600_000
_MOST_CELLS_FOR_NUMBERS = 1_000_000
_GROWTH_OF_EFFORT = 0.35
"""The lessons grow with this power of the rows. Effort follows the data and never the clock."""
_FEWEST_LESSONS_PER_ROW, _MOST_LESSONS_PER_ROW = 4, 80
_WORST_TEACHER = 1.2
"""Its loss, as a multiple of the greedy tree's."""
_MISSES_FITTED_BY_A_LEAF = 2.0
_DOUBT = 0.7
"""The teacher's error rate at which a real row counts as one lesson."""
_MOST_REAL_TIMES, _REAL_TIMES_FOR_NUMBERS = 12, 15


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
    size = max(proven_size(problem, curve), needed_size(problem, curve))
    return Draft(problem, curve.path.full, leaf_price(curve.path, size))


def taught_draft(problem: Problem, curve: SizeCurve, progress: Progress) -> Draft | None:
    """None where lessons would cost too much, or the teacher does worse than the greedy tree or a guess."""
    count, greedy_loss = _affordable_lessons(problem), float(curve.validated.min())
    if count < _FEWEST_LESSONS_PER_ROW * len(problem) or greedy_loss == 0 or np.ptp(problem.weights) > 0:
        return None
    rng = problem.resampler.random(Stream.TEACHER)
    teacher = Teacher(problem, _forest_leaf(problem, curve), rng, progress.part(0, 0.4))
    if teacher.loss > _WORST_TEACHER * greedy_loss or teacher.loss >= problem.loss_of_guessing:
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
    path = PruningPath(tree)
    steps = path.steps()
    # Each leaf also fits a little of the lessons' own noise.
    leaves = path.totals(np.ones(len(tree)), steps)
    unlearned = path.totals(path.losses, steps) + _MISSES_FITTED_BY_A_LEAF * one_miss * leaves
    unlearned /= ROW_WEIGHT * (real_times * len(problem) + count)
    return Draft(rows, tree, leaf_price(path, taught_size(problem, curve, path, unlearned, teacher.loss)))


def _affordable_lessons(problem: Problem) -> int:
    cells = _CELLS_AT_1000_ROWS * max(len(problem) / 1000, 1) ** _GROWTH_OF_EFFORT
    # Lessons in numbers take longer to learn, so they get half the cells, unless that leaves too few.
    if problem.target.is_numeric:
        fewest = _FEWEST_LESSONS_PER_ROW * len(problem) * len(problem.inputs)
        cells = max(cells / 2, fewest if fewest <= min(cells, _MOST_CELLS_FOR_NUMBERS) else 0)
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
