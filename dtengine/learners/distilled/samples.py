"""Synthetic rows for the teacher to label, so that deep splits rest on more than a handful of real ones.

After Breiman and Shang's born-again trees (1996), and MUNGE (Buciluă, Caruana and Niculescu-Mizil 2006).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Floats, Ints, Longs

_ORDERS = 10
_NEAR_SHARE = 0.3
"""How far a neighbour may lie, as a share of all rows."""
_STRENGTH = 0.5
"""The share of values that are borrowed, and of a difference that numbers move by."""


def synthetic_rows(
    problem: Problem, leaves: Ints, count: int, moved_share: float, rng: np.random.Generator
) -> tuple[list[NDArray[Any]], Longs]:
    """Their columns, and the real row that each was made from. `leaves` has every row's leaf in each of some trees.

    Each is a real row, changed with the help of rows that lie near it in a tree's order of leaves. Some borrow
    single values from such rows. The others move all their numbers by part of the difference between two of them,
    which keeps inputs that rise and fall together in step.
    """
    if not count:
        return [values[:0] for values in problem.values], np.empty(0, np.int64)
    n_rows, n_moved = len(problem), int(moved_share * count)
    reach = int(n_rows * _NEAR_SHARE)
    orders = [np.lexsort((rng.random(n_rows), own)) for own in leaves[:_ORDERS]]
    # Mirrored at both ends, so that the rows there have as many neighbours and are borrowed from as often.
    line = np.pad(orders, ((0, 0), (reach, reach)), mode="symmetric").reshape(-1)
    places = (
        rng.integers(len(orders), size=count) * (n_rows + 2 * reach)
        + reach
        + rng.permutation(n_rows)[np.arange(count) % n_rows]
    )
    near = places[:n_moved] + rng.integers(-reach, reach + 1, (2, n_moved))
    own, toward, away = line[places[:n_moved]], *line[near]
    # Each input reads the same draws from another start, which costs far less than fresh ones.
    steps = rng.integers(-reach, reach + 1, 2 * count) * (rng.random(2 * count) < _STRENGTH)
    columns = []
    for attribute, values in zip(problem.inputs, problem.values, strict=True):
        real, start = values[problem.rows], rng.integers(count)
        made = real[line[places + steps[start : start + count]]]
        if not attribute.kind.coded:
            made[:n_moved] = _moved(real, own, toward, away)
        columns.append(made)
    return columns, line[places]


def _moved(real: Floats, own: Longs, toward: Longs, away: Longs) -> Floats:
    """By rank, so that every value is one that a real row has. A missing one stays missing."""
    is_known, ascending = ~np.isnan(real), np.sort(real)
    ranks = (np.searchsorted(ascending, real) + np.searchsorted(ascending, real, side="right") - 1) / 2
    ranks[~is_known] = (is_known.sum() - 1) / 2
    shifted = np.rint(ranks[own] + _STRENGTH * (ranks[toward] - ranks[away])).astype(np.int64)
    return np.where(is_known[own], ascending[np.clip(shifted, 0, max(is_known.sum() - 1, 0))], np.nan)
