"""Groups that no column names: copies, rows that share detailed values, and runs through a panel's periods."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.column import Column
from dtengine.data.groups.likeness import (
    FEWEST_GROUPS,
    RARE,
    STRONG_CORRELATION,
    Likeness,
    Longs,
    Sample,
    cells_of,
)
from dtengine.data.kinds import Kind

_TIMES_CHANCE, _COPIES_AMONG_NEAR_MISSES = 5, 0.75
_MOST_ANCHORS, _MOST_TIED = 6, 4
_LEAST_CORRELATION = 0.2
_MANY_REPEATS = 1 / 3
_GLANCE, _REGULAR = 2000, 0.4


def has_copies(sample: Sample) -> bool:
    """Whether rows repeat in all inputs, beyond the natural repeats of a table with few values.

    Among those, rows that agree in all the other columns agree in the last about as often as any two rows, for
    some choice of the last. Copies agree far more often for every choice. Runs of neighbouring columns are left
    out as well as single ones, since the columns of one-hot codes give each other away.
    """
    if len(sample.columns) < 3:
        return False
    salts = np.random.default_rng(0).integers(2**63, size=(len(sample.columns) - 1, 1))
    lines = pd.util.hash_array((sample.codes[1:].astype(np.int64) + salts).ravel()).reshape(len(salts), -1)
    whole = lines.sum(axis=0)
    equals = _others_with(whole)
    if np.count_nonzero(equals) < FEWEST_GROUPS:
        return False
    # Correlated columns make near misses as well as repeats, so a minority of copies must stand clear of those.
    least = 0 if 2 * np.count_nonzero(equals) > len(equals) else _COPIES_AMONG_NEAR_MISSES
    for count in (len(lines), 8, 4, 3, 2):
        for run in np.array_split(lines, min(count, len(lines))):
            part = run.sum(axis=0)
            peers = _others_with(whole - part)
            has_peers = peers > 0
            agree = np.mean(equals[has_peers] / peers[has_peers])
            chance = np.mean(_others_with(part)[has_peers]) / (len(part) - 1)
            if chance < 1 - RARE and agree * (1 - chance) < _TIMES_CHANCE * chance * (1 - agree):
                return False
            if len(run) == 1 and agree < least:
                return False
    return True


def shared_values(sample: Sample) -> Likeness | None:
    """The tie that marks rows with the same traits and like answers, sought from each of the most detailed inputs."""
    detailed = [index for index in np.argsort(sample.chance) if index and 0 < sample.chance[index] < RARE]
    found = [likeness for index in detailed[:_MOST_ANCHORS] if (likeness := _narrowed(sample, int(index)))]
    return max(found, key=lambda each: each.repeats, default=None)


def _narrowed(sample: Sample, anchor: int) -> Likeness | None:
    """Strangers share one value by chance, so ties on further columns are added until the traits stand out."""
    likeness = Likeness.of(sample, (anchor,))
    while len(likeness.row) >= FEWEST_GROUPS:
        if likeness.has_telling_traits(first=1):
            # A few large cells are as likely to be districts or days, which seldom all but fix the answer.
            least = _LEAST_CORRELATION if likeness.has_many_cells else STRONG_CORRELATION
            matters = len(likeness.sizes) >= FEWEST_GROUPS and likeness.correlations[0] >= least
            is_setting = sample.follows_a_setting(anchor) and not likeness.traits[0]
            return likeness if matters and not is_setting else None
        if len(likeness.tied) == _MOST_TIED or (further := likeness.best_next) is None:
            break
        likeness = Likeness.of(sample, (*likeness.tied, further))
    # With no trait left to confirm the tie, the answer must. One category that decides it is just a good input.
    is_category = len(likeness.tied) == 1 and sample.columns[anchor].kind.coded
    is_common = likeness.has_many_cells and likeness.repeats >= _MANY_REPEATS
    if is_category or not is_common or sample.follows_a_setting(anchor):
        return None
    return likeness if likeness.correlations[0] >= STRONG_CORRELATION else None


def runs_of_periods(sample: Sample) -> tuple[str, Longs] | None:
    """A column that counts up and starts again with each person, and the number of each row's run."""
    counters = [
        each for each in sample.columns[1:] if not each.kind.coded and _counts_up(each.values[:_GLANCE])
    ]
    if not counters:
        return None
    # A person's age counts up too, but the next person may be older.
    period = min(counters, key=lambda each: len(pd.unique(each.values[:_GLANCE])))
    runs = np.cumsum(np.diff(period.values, prepend=period.values[0]) <= 0, dtype=np.int64)
    with_runs = Sample([*sample.columns, Column(name="", kind=Kind.NUMBER, values=runs)], sample.rows)
    likeness = Likeness.of(with_runs, (len(sample.columns),))
    if not likeness.has_many_cells or likeness.correlations[0] < _LEAST_CORRELATION:
        return None
    constants = [
        each
        for each, is_constant in zip(sample.columns[1:], likeness.constants[1:-1], strict=True)
        if is_constant
    ]
    # Runs that their constants tell apart are those of a sorted table, or of a full design.
    recur = likeness.traits[1:].any() and 2 * len(pd.unique(cells_of(constants, sample.rows))) <= len(
        likeness.sizes
    )
    return (period.name, runs) if recur else None


def _counts_up(values: NDArray[np.float64]) -> bool:
    steps = np.diff(values)
    rises = steps[steps > 0]
    if len(rises) < _REGULAR * len(steps) or np.count_nonzero(steps < 0) < FEWEST_GROUPS:
        return False
    return bool(np.isclose(rises, np.median(rises), rtol=0.15).sum() >= _REGULAR * len(steps))


def _others_with(cells: NDArray[np.uint64]) -> Longs:
    """For each row, how many others are in its cell."""
    codes = pd.factorize(cells)[0]
    return np.bincount(codes)[codes] - 1
