"""Synthetic rows, so that deep splits rest on more than a handful of real ones. Only real values occur in them.

After Breiman and Shang's born-again trees (1996), and MUNGE (Buciluă, Caruana and Niculescu-Mizil 2006).
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Floats, Ints, Longs

_NEAR_SHARE = 0.3
"""How far a neighbour may lie, as a share of all rows."""
_STRENGTH = 0.5
"""The share of values that are borrowed, and of the difference between two neighbours that numbers move by."""
_BLUR = 0.9
"""Among classmates: the share of values that are borrowed, and of a class's spread that numbers move by."""
_FEW_VALUES = 6
"""So few numbers are codes or counts, between which nothing lies."""


class Synthetic(NamedTuple):
    columns: list[NDArray[Any]]
    sources: Longs
    """The real row that each was made from."""


def like_neighbours(
    problem: Problem, leaves: Ints, count: int, n_moved: int, rng: np.random.Generator
) -> Synthetic:
    """Real rows, changed with the help of rows that lie near them in a tree's order of `leaves`.

    The first `n_moved` move all their numbers by part of the difference between two such rows, which keeps inputs
    that rise and fall together in step. The others borrow single values.
    """
    n_rows, reach = len(problem), int(len(problem) * _NEAR_SHARE)
    orders = [np.lexsort((rng.random(n_rows), own)) for own in leaves[::5]]
    # Mirrored at both ends, so that the rows there have as many neighbours and are borrowed from as often.
    line = np.pad(orders, ((0, 0), (reach, reach)), mode="symmetric").reshape(-1)
    places = (
        rng.integers(len(orders), size=count) * (n_rows + 2 * reach) + reach + _evenly(n_rows, count, rng)
    )
    own, toward, away = (
        line[places[:n_moved]],
        *line[places[:n_moved] + rng.integers(-reach, reach + 1, (2, n_moved))],
    )
    # Each input reads the same draws from another start, which costs far less than fresh ones.
    steps = rng.integers(-reach, reach + 1, 2 * count) * (rng.random(2 * count) < _STRENGTH)
    columns = []
    for attribute, values in zip(problem.inputs, problem.values, strict=True):
        real, start = values[problem.rows], rng.integers(count)
        made = real[line[places + steps[start : start + count]]]
        if not attribute.kind.coded:
            ranks = _ranks(real)
            made[:n_moved] = _moved(real, ranks, own, _STRENGTH * (ranks[toward] - ranks[away]))
        columns.append(made)
    return Synthetic(columns, line[places])


def like_classmates(problem: Problem, count: int, rng: np.random.Generator) -> Synthetic:
    """Real rows with values borrowed within their class, and noise in their numbers, as naive Bayes would see them."""
    sources, classes = _evenly(len(problem), count, rng), problem.answers
    by_class, sizes = np.argsort(classes, kind="stable"), np.bincount(classes)
    starts, columns = np.cumsum(sizes) - sizes, []
    for attribute, values in zip(problem.inputs, problem.values, strict=True):
        real, classmates = (
            values[problem.rows],
            by_class[starts[classes[sources]] + rng.integers(sizes[classes[sources]])],
        )
        lenders = np.where(rng.random(count) < _BLUR, classmates, sources)
        if attribute.kind.coded or len(np.unique(real)) <= _FEW_VALUES:
            columns.append(real[lenders])
            continue
        ranks = _ranks(real)
        spread = (ranks - (np.bincount(classes, ranks) / np.maximum(sizes, 1))[classes])[
            ~np.isnan(real)
        ].std()
        columns.append(_moved(real, ranks, lenders, rng.normal(0, _BLUR * spread, count)))
    return Synthetic(columns, sources)


def _evenly(n_rows: int, count: int, rng: np.random.Generator) -> Longs:
    return rng.permutation(n_rows)[np.arange(count) % n_rows]


def _ranks(numbers: Floats) -> Floats:
    """A missing one has the middle rank."""
    is_known = ~np.isnan(numbers)
    _, places, counts = np.unique(numbers, return_inverse=True, return_counts=True)
    return np.where(is_known, (np.cumsum(counts) - (counts + 1) / 2)[places], (is_known.sum() - 1) / 2)


def _moved(real: Floats, ranks: Floats, rows: Longs, steps: Floats) -> Floats:
    """These rows' numbers, moved by so many ranks. A missing one stays missing."""
    last = max(int(np.count_nonzero(~np.isnan(real))) - 1, 0)
    moved = np.sort(real)[np.clip(np.rint(ranks[rows] + steps), 0, last).astype(np.int64)]
    return np.where(np.isnan(real[rows]), real[rows], moved)
