"""Columns that say whose row it is, told by their name, their values and what the rows of one value share."""

from enum import IntEnum
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from dtengine.data.column import Column
from dtengine.data.groups.likeness import FEWEST_GROUPS, STRONG_CORRELATION, Likeness, Longs, Sample
from dtengine.data.groups.names import Hint, hint_of
from dtengine.data.kinds import Kind

_FEWEST_NAMED = 5
_LEAST_REPEATS = 0.01
_GLANCE, _MOST_CANDIDATES = 512, 12
_LEAST_CORRELATION = 0.1
_NEARLY_ALL = 0.9
_EVEN_SPREAD = 0.68
"""The 10th to the 90th percentile over the 1st to the 99th: between 0.55 for a bell curve and 0.82 for a flat one."""

_distinct: WeakKeyDictionary[Column, int] = WeakKeyDictionary()


class Evidence(IntEnum):
    NONE = 0
    ALIKE = 1
    """Rows of one value resemble each other."""
    TRAITS = 2
    """They share telling traits or mostly their answer, or have one row for each period."""
    NAMED = 3
    PERSON = 4


def candidates(columns: list[Column], rows: Longs) -> list[Column]:
    """The likeliest few, from a glance at some rows: named ones, then text, then from the left."""
    hints = {each: hint_of(each) for each in columns if each.kind.coded or each.kind is Kind.NUMBER}
    found = [each for each, hint in hints.items() if _may_be_key(each, hint, rows[:_GLANCE])]
    return sorted(found, key=lambda each: (hints[each].value, not each.kind.coded))[:_MOST_CANDIDATES]


def _may_be_key(column: Column, hint: Hint, rows: Longs) -> bool:
    if hint is Hint.SETTING:
        return False
    fewest = _FEWEST_NAMED if hint is Hint.PERSON else FEWEST_GROUPS // 2
    if column.kind.coded:
        return len(column.labels) >= fewest
    values = column.values[rows]
    values = values[~np.isnan(values)]
    return bool((values == np.rint(values)).all()) and len(pd.unique(values)) >= fewest


def evidence_for(sample: Sample, index: int) -> Evidence:
    column = sample.columns[index]
    hint, likeness = hint_of(column), Likeness.of(sample, (index,))
    if len(likeness.row) < 2:
        return Evidence.NONE
    if hint is Hint.PERSON:
        return Evidence.PERSON if repeats(column) else Evidence.NONE
    if hint is Hint.IDENTIFIER:
        is_key = likeness.has_many_cells or likeness.has_periods or _runs(column)
        return Evidence.NAMED if is_key and repeats(column) else Evidence.NONE
    if not (likeness.has_many_cells or (likeness.has_periods and _runs(column))):
        return Evidence.NONE
    evidence = _evidence_of_rows(likeness)
    return evidence if evidence and _is_a_label(likeness, hint, evidence) else Evidence.NONE


def _evidence_of_rows(likeness: Likeness) -> Evidence:
    """A number that is a real input has none: rows one apart in age are as alike as those of one age."""
    correlations = likeness.correlations
    if correlations.max() < _LEAST_CORRELATION:
        return Evidence.NONE
    is_telling = (
        likeness.has_periods or likeness.has_telling_traits() or correlations[0] >= STRONG_CORRELATION
    )
    return Evidence.TRAITS if is_telling else Evidence.ALIKE


def _is_a_label(likeness: Likeness, hint: Hint, evidence: Evidence) -> bool:
    """Rather than a measurement or a category, which can also be peculiar to one person."""
    sample, (index,) = likeness.sample, likeness.tied
    column = sample.columns[index]
    if is_serial(column):
        return hint is not Hint.MEASURE or likeness.has_periods or any(likeness.traits) or _runs(column)
    if sample.follows_a_setting(index):
        return False
    if column.kind.coded:
        return evidence is Evidence.TRAITS and (likeness.has_periods or any(likeness.traits))
    return _rises(column) or (hint is not Hint.MEASURE and _is_flat(sample, index))


def is_serial(column: Column) -> bool:
    """Whether the values look handed out: codes with digits in them, or nearly consecutive numbers."""
    if column.kind.coded:
        labels = column.labels[:: len(column.labels) // _GLANCE + 1].astype(str)
        return bool(labels.str.contains(r"^\S*[\d@]\S*$|^\D*\d+$").mean() >= _NEARLY_ALL)
    least = _NEARLY_ALL * (np.fmax.reduce(column.values) - np.fmin.reduce(column.values))
    return bool(len(column) >= least and _count_distinct(column) >= least)


def _count_distinct(column: Column) -> int:
    if column not in _distinct:
        _distinct[column] = len(pd.factorize(column.values[~column.missing], size_hint=_GLANCE)[1])
    return _distinct[column]


def _is_flat(sample: Sample, index: int) -> bool:
    """Numbers that only name things lie evenly over their range, where measurements thin out at the ends."""
    low, lower, upper, high = np.nanpercentile(sample.columns[index].values[sample.rows], [1, 10, 90, 99])
    return bool(upper - lower >= _EVEN_SPREAD * (high - low))


def repeats(column: Column) -> bool:
    return bool(np.count_nonzero(~column.missing) - _count_distinct(column) >= _LEAST_REPEATS * len(column))


def _rises(column: Column) -> bool:
    return bool((np.diff(column.values[~column.missing]) >= 0).all())


def _runs(column: Column) -> bool:
    """Whether each value's rows lie together."""
    values = column.values[~column.missing]
    return bool(_count_distinct(column) >= _NEARLY_ALL * np.count_nonzero(np.diff(values)))
