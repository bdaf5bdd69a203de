"""The rows that the tree is grown on: real and synthetic ones, labelled with the teacher's help (distillation)."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dtengine.data.column import Column
from dtengine.grow.binning import Binned
from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Floats, Longs
from dtengine.learners.distilled.samples import synthetic_rows
from dtengine.learners.distilled.teacher import Teacher
from dtengine.objectives.objective import Answers
from dtengine.objectives.rates import Rates
from dtengine.progress import Progress

_CELLS_AT_1000_ROWS, _GROWTH_OF_EFFORT = 600_000, 0.35
"""The student's table grows with this power of the rows. Effort follows the data and never the clock."""
_MOST_TIMES_REAL = 80
_REAL_TIMES = 12
"""The most synthetic rows that a real one counts as."""
_SURE = 4
"""A sure row's weight. An unsure one has less, in whole numbers, whose logarithms the grower looks up."""


class Labelled(NamedTuple):
    rows: Longs
    """Among the real rows and then the synthetic ones. Each real row comes first, in order."""
    answers: Answers
    weights: Floats


def can_afford_teacher(problem: Problem) -> bool:
    """A larger table needs no help. Only rates get by without several synthetic rows for each real one."""
    return _affordable_rows(problem) >= len(problem) * (1 if isinstance(problem.target, Rates) else 4)


def _affordable_rows(problem: Problem) -> int:
    cells = _CELLS_AT_1000_ROWS * max(len(problem) / 1000, 1) ** _GROWTH_OF_EFFORT
    # Numbers take twice as long to learn as classes, and probabilities take two rows each.
    cells /= 1 if has_hard_labels(problem) else 2
    return int(min(_MOST_TIMES_REAL * len(problem), cells / (len(problem.inputs) + problem.target.width)))


def has_hard_labels(problem: Problem) -> bool:
    """Where only wrong classes count, the teacher's verdicts lead splits straight to the boundary between them."""
    target = problem.target
    is_plain = target.class_weights is None and target.error_costs is None
    return is_plain and not target.is_numeric and not isinstance(target, Rates)


def student_rows(problem: Problem, teacher: Teacher, rng: np.random.Generator, progress: Progress) -> Problem:
    is_numeric = problem.target.is_numeric
    label = _numbers if is_numeric else _classes if has_hard_labels(problem) else _probabilities
    # Synthetic rows lie a little apart from real ones, which would misstate a segment's rate.
    count = 0 if isinstance(problem.target, Rates) else _affordable_rows(problem)
    # A teacher of numbers goes far astray on rows unlike any real one, which borrowing can make.
    made, sources = synthetic_rows(problem, teacher.forest.leaves, count, 1 if is_numeric else 0.5, rng)
    estimates = teacher.estimates(made, progress.part(0.2, 0.9)) if count else teacher.unseen_estimates[:0]
    rows, answers, weights = label(problem, teacher, estimates, rng)
    weights = weights * np.append(problem.weights, problem.weights[sources])[rows] / problem.weights.mean()
    columns = [
        Column(**vars(attribute), values=np.concatenate([real[problem.rows], own])[rows])
        for attribute, real, own in zip(problem.inputs, problem.values, made, strict=True)
    ]
    # Half, since the student's weight is spread unevenly over the real rows. They are counted in the end.
    min_leaf = problem.min_rows * weights.sum() / problem.weight / (2 if has_hard_labels(problem) else 1)
    return replace(
        problem.using(min_leaf=min_leaf, min_support=0),
        values=tuple(column.values for column in columns),
        binned=Binned(columns, len(rows), progress.part(0.9, 1)),
        outcome=replace(problem.outcome, values=answers),
        rows=np.arange(len(rows), dtype=np.int32),
        weights=weights,
        test_rows=None,
        grouping=None,
        effective_rows=problem.weight * problem.ess_per_weight,
    )


def _numbers(problem: Problem, teacher: Teacher, estimates: Floats, rng: np.random.Generator) -> Labelled:
    answers = np.append(problem.answers, estimates[:, 0])
    return Labelled(
        np.arange(len(answers)), answers, np.repeat([_REAL_TIMES, 1.0], [len(problem), len(estimates)])
    )


def _classes(problem: Problem, teacher: Teacher, estimates: Floats, rng: np.random.Generator) -> Labelled:
    """Getting a synthetic row wrong costs the lead of its likeliest class over the next."""
    second, first = np.partition(estimates, -2, axis=1)[:, -2:].T
    # The surer the real labels, the more they count.
    error_rate = np.mean(teacher.unseen_estimates.argmax(axis=1) != problem.answers)
    real_weight = _SURE * np.clip(0.7 // max(error_rate, 1e-3), 1, _REAL_TIMES)
    weights = np.append(np.full(len(problem), real_weight), np.rint(_SURE * (first - second)))
    answers, rows = (
        np.append(problem.answers, estimates.argmax(axis=1)).astype(np.int32),
        np.flatnonzero(weights),
    )
    return Labelled(rows, answers[rows], weights[rows])


def _probabilities(
    problem: Problem, teacher: Teacher, estimates: Floats, rng: np.random.Generator
) -> Labelled:
    """Each row comes twice: as its likeliest class, and with the rest of its weight as another, drawn by chance."""
    estimates = np.vstack([teacher.unseen_estimates, estimates])
    everyone, first = np.arange(len(estimates)), estimates.argmax(axis=1)
    shares = estimates[everyone, first]
    estimates[everyone, first] = 0
    reach = estimates.cumsum(axis=1)
    second = (reach > rng.random((len(reach), 1)) * reach[:, -1:]).argmax(axis=1)
    weights = np.append(shares, 1 - shares)
    kept = np.flatnonzero(weights > 1e-6)
    return Labelled(kept % len(everyone), np.append(first, second).astype(np.int32)[kept], weights[kept])
