"""Made-up rows, labelled by the teacher, so that deep splits rest on more than a handful of real ones."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtengine.data.column import Column
from dtengine.grow.binning import Binned
from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Floats, Longs
from dtengine.learners.distilled.forest import Forest
from dtengine.learners.distilled.teacher import Teacher
from dtengine.progress import Progress

ROW_WEIGHT = 4
"""A sure row's weight. An unsure one has less, in whole numbers, whose logarithms the grower looks up."""

_ORDERS = 10
_NEAR_SHARE, _NEAR_SHARE_FOR_NUMBERS = 0.35, 0.2
_MOVED_SHARE = 0.6
_BORROWED_SHARE = 0.4
_STRIDE = 0.5


def with_lessons(
    problem: Problem,
    teacher: Teacher,
    count: int,
    real_times: int,
    rng: np.random.Generator,
    progress: Progress,
) -> Problem:
    """The real rows, each counting as `real_times` sure lessons, and up to `count` mixed ones."""
    mixed = _mixed_rows(problem, teacher.forest, count, rng)
    estimates = teacher.estimates(mixed, progress.part(0.2, 0.9))
    if problem.target.is_numeric:
        answers, weights = estimates[:, 0], np.full(count, ROW_WEIGHT)
    else:
        # Getting a row wrong costs the lead of its likeliest class over the next.
        second, first = np.partition(estimates, -2, axis=1)[:, -2:].T
        answers, weights = estimates.argmax(axis=1), np.rint(ROW_WEIGHT * np.minimum(first - second, 1))
    is_useful = weights > 0
    columns = [
        Column(**vars(attribute), values=np.concatenate([real[problem.rows], made[is_useful]]))
        for attribute, real, made in zip(problem.inputs, problem.values, mixed, strict=True)
    ]
    outcome = replace(problem.outcome, values=np.concatenate([problem.answers, answers[is_useful]]))
    return replace(
        problem.using(min_leaf=2 * ROW_WEIGHT),
        values=tuple(column.values for column in columns),
        binned=Binned(columns, len(outcome), progress.part(0.9, 1)),
        outcome=outcome,
        rows=np.arange(len(outcome), dtype=np.int32),
        weights=np.concatenate([np.full(len(problem), float(ROW_WEIGHT * real_times)), weights[is_useful]]),
    )


def _mixed_rows(problem: Problem, forest: Forest, count: int, rng: np.random.Generator) -> list[NDArray[Any]]:
    """Each is a real row, changed with the help of rows that lie near it in a tree's order of leaves.

    Some borrow single values from such rows. The others move all their numbers by part of the difference
    between two of them, which keeps inputs that rise and fall together in step.
    """
    n_rows = len(problem)
    reach = int(n_rows * (_NEAR_SHARE_FOR_NUMBERS if problem.target.is_numeric else _NEAR_SHARE))
    orders = [np.lexsort((rng.random(n_rows), leaves)) for leaves in forest.leaves[:_ORDERS]]
    # Mirrored at both ends, so that the rows there have as many neighbours and are borrowed from as often.
    line = np.pad(orders, ((0, 0), (reach, reach)), mode="symmetric").reshape(-1)
    places = rng.integers(len(orders), size=count) * (n_rows + 2 * reach) + reach + np.arange(count) % n_rows
    # A teacher of numbers goes far astray on rows unlike any real one, which borrowing can make.
    n_moved = count if problem.target.is_numeric else int(_MOVED_SHARE * count)
    near = places[:n_moved] + rng.integers(-reach, reach + 1, (2, n_moved))
    own, toward, away = line[places[:n_moved]], *line[near]
    # Each input reads the same draws from another start, which costs far less than fresh ones.
    steps = rng.integers(-reach, reach + 1, 2 * count) * (rng.random(2 * count) < _BORROWED_SHARE)
    mixed = []
    for attribute, values in zip(problem.inputs, problem.values, strict=True):
        real, start = values[problem.rows], rng.integers(count)
        made = real[line[places + steps[start : start + count]]]
        if not attribute.kind.coded:
            made[:n_moved] = _moved(real, own, toward, away)
        mixed.append(made)
    return mixed


def _moved(real: Floats, own: Longs, toward: Longs, away: Longs) -> Floats:
    """By rank, so that every value is one that a real row has. A missing one stays missing."""
    is_known, ascending = ~np.isnan(real), np.sort(real)
    ranks = (np.searchsorted(ascending, real) + np.searchsorted(ascending, real, side="right") - 1) / 2
    ranks[~is_known] = (is_known.sum() - 1) / 2
    shifted = np.rint(ranks[own] + _STRIDE * (ranks[toward] - ranks[away])).astype(np.int64)
    return np.where(is_known[own], ascending[np.clip(shifted, 0, max(is_known.sum() - 1, 0))], np.nan)
