"""Distillation: the rows that the tree is grown on in place of the real ones, labelled with a teacher's help."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dtengine.data.column import Column
from dtengine.grow.binning import Binned
from dtengine.grow.problem import Problem
from dtengine.learners.distilled.aims import Aim, Labelled
from dtengine.progress import Progress
from dtengine.prune.size_curve import SizeCurve
from dtengine.resampling.resampler import Stream

_WORST_TEACHER = 1.2
"""Its loss, as a multiple of the greedy tree's."""


class Student(NamedTuple):
    rows: Problem
    teacher_loss: float
    """Per row, on rows that it has not seen."""


def student_of(aim: Aim, greedy: SizeCurve, progress: Progress) -> Student | None:
    """None if a teacher would cost too much, or mislead."""
    problem, greedy_loss = aim.problem, float(greedy.validated.min())
    if not aim.can_afford_teacher or greedy_loss == 0:
        return None
    rng = problem.resampler.random(Stream.TEACHER)
    teacher = aim.teacher(rng, progress.part(0, 0.5))
    if teacher.loss > _WORST_TEACHER * greedy_loss or not aim.trusts(teacher.loss, greedy):
        return None
    labelled = aim.label(teacher, rng, progress.part(0.5, 0.9))
    return Student(_as_problem(labelled, problem, progress.part(0.9, 1)), teacher.loss)


def _as_problem(labelled: Labelled, problem: Problem, progress: Progress) -> Problem:
    made, rows, answers, weights = labelled
    weights = (
        weights * np.append(problem.weights, problem.weights[made.sources])[rows] / problem.weights.mean()
    )
    columns = [
        Column(**vars(attribute), values=np.concatenate([real[problem.rows], own])[rows])
        for attribute, real, own in zip(problem.inputs, problem.values, made.columns, strict=True)
    ]
    min_leaf = problem.min_rows / problem.weights.mean() * weights.sum() / len(problem)
    if len(made.sources):
        # Synthetic rows lie unevenly over the real ones, so ask for less. Real rows are counted in the end.
        min_leaf = max((min_leaf - weights.sum() / len(problem)) / 2, 2 * np.median(weights))
    return replace(
        problem.using(min_leaf=min_leaf, min_support=0),
        values=tuple(column.values for column in columns),
        binned=Binned(columns, len(rows), progress),
        outcome=replace(problem.outcome, values=answers),
        rows=np.arange(len(rows), dtype=np.int32),
        weights=weights,
        test_rows=None,
        grouping=None,
    )
