"""Groups that only the order of the rows shows: one person's rows lie together, and have like answers.

Their ends cannot be told, so the table is cut into runs that are long beside them, as in blocked cross-validation.
"""

import math

import numpy as np
import pandas as pd

from dtengine.data.column import Column
from dtengine.data.groups.likeness import FEWEST_GROUPS, STRONG_CORRELATION, Longs, Sample

_FADED = 0.9
"""Distant rows must differ by this share of what any two do."""
_NEARLY_ALL = 0.9
_GLANCE, _MOST_ASKED, _MOST_SEARCHED = 20_000, 1000, 4096


def runs_of_neighbours(sample: Sample) -> Longs | None:
    """Each row's run, if answers are alike from row to row for no reason that a column gives.

    In a table that is sorted by its target, or follows a trend, rows stay alike at a distance too.
    """
    total = sample.total
    distance = math.isqrt(total)
    if distance < FEWEST_GROUPS:
        return None
    rows = sample.rows[sample.rows < total - distance]
    answers = np.stack(
        [sample.columns[0].values[each] for each in (rows, rows + 1, rows + distance, rows[::-1])]
    )
    is_known = (answers >= 0 if sample.columns[0].kind.coded else ~np.isnan(answers)).all(axis=0)
    if is_known.sum() < FEWEST_GROUPS**2 / 2:
        return None
    next_gap, far_gap, any_gap = _gaps_from_first(answers[:, is_known], sample.is_ordered[0])
    is_local = next_gap < (1 - STRONG_CORRELATION) * far_gap and far_gap >= _FADED * any_gap
    if not is_local or any(map(_orders_the_rows, sample.columns[1:])):
        return None
    if _gap_to_lookalikes(sample, distance) <= next_gap:
        return None
    return np.arange(total) * max(distance // 2, FEWEST_GROUPS) // total


def _gaps_from_first(lines: np.ndarray, is_ordered: bool) -> list[float]:
    """The mean gap of each later line, on the scale of `Sample.gaps`."""
    if not is_ordered:
        return (lines[1:] != lines[0]).mean(axis=1).tolist()
    _, places, counts = np.unique(lines, return_inverse=True, return_counts=True)
    ranks = ((np.cumsum(counts) - counts / 2) / lines.size)[places]
    return np.abs(ranks[1:] - ranks[0]).mean(axis=1).tolist()


def _orders_the_rows(column: Column) -> bool:
    """Whether it only rises or falls, or each of its values fills one stretch of rows."""
    values = column.values[~column.missing]
    steps = np.diff(values[:: len(values) // _GLANCE + 1])
    if (steps >= 0).all() or (steps <= 0).all():
        return bool(steps.any())
    stretches = np.count_nonzero(np.diff(values)) + 1
    return bool(2 * stretches <= len(values) and len(pd.unique(values)) >= _NEARLY_ALL * stretches)


def _gap_to_lookalikes(sample: Sample, distance: int) -> float:
    """How far an answer is from that of the distant row with the most similar inputs."""
    searched = sample.known(0)[:_MOST_SEARCHED]
    asked = searched[:_MOST_ASKED, None]
    apart = np.where(np.abs(sample.rows[asked] - sample.rows[searched]) > distance, 0, np.float32(np.inf))
    for ranks, is_ordered in zip(sample.ranks[1:], sample.is_ordered[1:], strict=True):
        apart += np.abs(ranks[asked] - ranks[searched]) if is_ordered else ranks[asked] != ranks[searched]
    return float(sample.gaps(asked[:, 0], searched[apart.argmin(axis=1)])[0].mean())
