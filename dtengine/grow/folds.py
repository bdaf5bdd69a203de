"""Parting a problem into rounds: rows to learn from, and rows to score."""

import math
from typing import NamedTuple

import numpy as np

from dtengine.data.text import count_text
from dtengine.grow.kept_aside import stands_for_more_rows, with_counts
from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Flags
from dtengine.resampling.resampler import Stream

FOLDS = 5
ENOUGH_HELD_OUT = 10_000
"""They measure an accuracy to within a point, so a larger table need not score every row."""
_TEN_FOLDS_UP_TO = 300

Round = tuple[Problem, Problem]
"""The rows to learn from, and the rows to score."""


class Rounds(NamedTuple):
    scheme: str
    """In words."""
    each: list[Round]


def folds_of(problem: Problem, count: int, enough: float = np.inf) -> list[Round]:
    """For choosing a size. Fewer if there are too few rows or groups, or if fewer hold out `enough` rows."""
    problem, needed = problem.with_settings_fixed(), min(enough / len(problem), 1)
    # Small counts may only stress some rows. Their copies in other folds would then make a huge tree look best.
    if count and stands_for_more_rows(problem) and problem.weight >= FOLDS * len(problem):
        rounds = _folds_of_counts(problem, count, Stream.SIZE)
        return rounds[: math.ceil(len(rounds) * needed)]
    count = min(count, problem.resampler.units) if len(problem) > 1 else 0
    folds = problem.resampler.folds(max(count, 1))
    return [
        (problem.part(folds != fold), problem.part(folds == fold))
        for fold in range(math.ceil(count * needed))
    ]


def validation_rounds(problem: Problem) -> Rounds:
    """The size curve takes these too where a method is slow, so that it is repeated once for both."""
    problem = problem.with_settings_fixed()
    if stands_for_more_rows(problem):
        count = _fold_count(problem, problem.weight)
        return Rounds(f"{count}-fold cross-validation", _folds_of_counts(problem, count, Stream.VALIDATION))
    scheme, parts = held_out_parts(problem)
    return Rounds(scheme, [(problem.part(~part), problem.part(part)) for part in parts])


def held_out_parts(problem: Problem) -> tuple[str, list[Flags]]:
    if not problem.asked.cv and len(problem) > ENOUGH_HELD_OUT:
        is_held_out = problem.resampler.sample(1 / FOLDS, Stream.VALIDATION)
        return f"{count_text(is_held_out.sum(), 'row')} held out", [is_held_out]
    n_folds = min(_fold_count(problem, len(problem)), problem.resampler.units)
    folds = problem.resampler.folds(n_folds, Stream.VALIDATION)
    return f"{n_folds}-fold cross-validation", [folds == fold for fold in range(n_folds)]


def _fold_count(problem: Problem, rows: float) -> int:
    return problem.asked.cv or (10 if rows <= _TEN_FOLDS_UP_TO else FOLDS)


def _folds_of_counts(problem: Problem, count: int, stream: int) -> list[Round]:
    """Each of the cases that a row counts goes to a fold of its own, as if it had a row of its own."""
    random = problem.resampler.random(stream)
    counts = random.multinomial(problem.weights.astype(np.int64), np.full(count, 1 / count)).T
    return [
        (with_counts(problem, problem.weights - own), with_counts(problem, own))
        for own in counts
        if 0 < own.sum() < problem.weight
    ]
