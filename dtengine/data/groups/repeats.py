"""Groups that no column names: rows that repeat, or share several detailed values, far more often than chance."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.column import Column
from dtengine.data.groups.likeness import FEWEST_GROUPS, RARE, Likeness, Longs, Sample, cells_of
from dtengine.data.groups.names import Hint, hint_of
from dtengine.data.kinds import Kind

_TIMES_CHANCE = 5
_MOST_ANCHORS, _MOST_TIED = 6, 4
_LEAST_CORRELATION = 0.2
_NEARLY_ALWAYS = 0.98


def has_copies(sample: Sample) -> bool:
    """Whether rows repeat in all inputs, beyond the natural repeats of a table with few values.

    Among those, rows that agree in all the other columns agree in the last about as often as any two rows, for
    some choice of the last. Copies agree far more often for every choice. Runs of neighbouring columns are left
    out as well as single ones, since the columns of one-hot codes give each other away.
    """
    if len(sample.columns) < 3:
        return False
    lines = np.array([cells_of([each], sample.rows) for each in sample.columns[1:]])
    whole = lines.sum(axis=0)
    equals = _others_with(whole)
    if np.count_nonzero(equals) < FEWEST_GROUPS:
        return False
    for count in (len(lines), 8, 4, 3, 2):
        for run in np.array_split(lines, min(count, len(lines))):
            part = run.sum(axis=0)
            peers = _others_with(whole - part)
            has_peers = peers > 0
            agree = np.mean(equals[has_peers] / peers[has_peers])
            chance = np.mean(_others_with(part)[has_peers]) / (len(part) - 1)
            if chance < 1 - RARE and agree * (1 - chance) < _TIMES_CHANCE * chance * (1 - agree):
                return False
    return True


def shared_values(sample: Sample) -> Likeness | None:
    """The tie that marks rows with the same traits and like answers, sought from each of the most detailed inputs."""
    detailed = [index for index in np.argsort(sample.chance) if index and 0 < sample.chance[index] < RARE]
    found = [likeness for index in detailed[:_MOST_ANCHORS] if (likeness := _narrowed(sample, int(index)))]
    return max(found, key=lambda each: each.sizes.sum() - len(each.sizes), default=None)


def _narrowed(sample: Sample, anchor: int) -> Likeness | None:
    """Strangers share one value by chance, so ties on further columns are added until the traits stand out."""
    likeness = Likeness.of(sample, (anchor,))
    while len(likeness.row) >= FEWEST_GROUPS:
        if likeness.has_telling_traits(first=1):
            matters = likeness.has_many_cells and likeness.correlations[0] >= _LEAST_CORRELATION
            return likeness if matters and not _is_setting(likeness) else None
        if len(likeness.tied) == _MOST_TIED or (further := likeness.best_next) is None:
            break
        likeness = Likeness.of(sample, (*likeness.tied, further))
    return None


def _is_setting(likeness: Likeness) -> bool:
    """Whether the cells are just the places, products or days of some column, and the traits are theirs."""
    sample = likeness.sample
    for index in {*likeness.tied, *np.flatnonzero(likeness.traits)} - {0}:
        if is_setting(sample.columns[index]):
            values = len(pd.unique(sample.codes[index, sample.known(likeness.tied[0])]))
            if values >= _NEARLY_ALWAYS * len(likeness.sizes):
                return True
    return False


def is_setting(column: Column) -> bool:
    return column.kind is Kind.DATE or hint_of(column.name) is Hint.SETTING


def _others_with(cells: NDArray[np.uint64]) -> Longs:
    """For each row, how many others are in its cell."""
    codes = pd.factorize(cells)[0]
    return np.bincount(codes)[codes] - 1
