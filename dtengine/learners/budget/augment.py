"""Made-up cases that resemble a small table's own, so that splits follow its trends and not its accidents."""

from dataclasses import replace

import numpy as np

from dtengine.data.column import Column
from dtengine.grow.binning import Binned
from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Floats, Ints, Longs
from dtengine.progress import SILENT
from dtengine.resampling.resampler import Stream

_CASES = 6000
_BORROWED = 0.65
"""The share of a made-up case's values that come from other rows of its class."""
_SHIFT = 0.55
"""How far a number moves among its column's sorted values, as a share of their spread within a class."""
_FEWEST_TO_SHIFT = 7
"""Fewer distinct numbers than this are codes or counts, between which nothing lies."""


def blurred(problem: Problem) -> Problem:
    """Several altered copies of each row, which share its class and its weight. Only real values occur."""
    random = problem.resampler.random(Stream.AUGMENTATION)
    copies = -(-_CASES // len(problem))
    originals = np.tile(np.arange(len(problem)), copies)
    columns = []
    for attribute, values in zip(problem.inputs, problem.values, strict=True):
        own = values[problem.rows]
        is_borrowed = random.random(len(originals)) < _BORROWED
        altered = own[np.where(is_borrowed, _classmates(problem, originals, random), originals)]
        if not attribute.kind.coded:
            altered = _shifted(altered, own, problem.answers, random)
        columns.append(Column(**vars(attribute), values=altered))
    return replace(
        problem.with_settings_fixed(),
        values=tuple(column.values for column in columns),
        binned=Binned(columns, len(originals), SILENT),
        outcome=problem.outcome.take(problem.rows[originals]),
        rows=np.arange(len(originals), dtype=np.int32),
        weights=problem.weights[originals] / copies,
        test_rows=None,
    )


def _classmates(problem: Problem, positions: Longs, random: np.random.Generator) -> Longs:
    """For each position, a row of the same class, drawn by weight."""
    by_class = np.argsort(problem.answers, kind="stable")
    totals, classes = np.bincount(problem.answers, problem.weights), problem.answers[positions]
    drawn = np.cumsum(totals)[classes] - random.random(len(positions)) * totals[classes]
    found = np.searchsorted(np.cumsum(problem.weights[by_class]), drawn)
    return by_class[np.minimum(found, len(problem) - 1)]


def _shifted(numbers: Floats, column: Floats, classes: Ints, random: np.random.Generator) -> Floats:
    is_known = ~np.isnan(column)
    known, classes = np.sort(column[is_known]), classes[is_known]
    if np.count_nonzero(np.diff(known)) + 1 < _FEWEST_TO_SHIFT:
        return numbers
    own_ranks = _ranks(column[is_known], known)
    class_means = np.bincount(classes, own_ranks) / np.maximum(np.bincount(classes), 1)
    steps = random.normal(0, _SHIFT * np.std(own_ranks - class_means[classes]), len(numbers))
    moved = np.clip(_ranks(numbers, known) + steps, 0, len(known) - 1).astype(np.int64)
    return np.where(np.isnan(numbers), np.nan, known[moved])


def _ranks(numbers: Floats, known: Floats) -> Floats:
    return (np.searchsorted(known, numbers) + np.searchsorted(known, numbers, "right")) / 2
