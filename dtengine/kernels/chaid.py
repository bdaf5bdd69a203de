"""CHAID's contingency tables, their tests, and the merging of their categories (Kass 1980; Biggs, de Ville and
Suen 1991), in the order of IBM's "CHAID and Exhaustive CHAID Algorithms".

A table has a line of sums for each category: the weight of each class or, for a number, the weight, the sum
and the sum of squares. Lines are merged by adding them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dtengine.kernels.compiled import Floats, Ints, kernel, step, whole
from dtengine.kernels.tails import log_chi_square_tail, log_f_tail

_ROUNDING = 1e-12
_TIE_STEPS = 1e9
"""Logarithms of p are compared in steps this fine, so that rounding does not settle a tie."""


class MergeRules(NamedTuple):
    is_numeric: bool
    """Of the target."""
    is_ordered: bool
    """Whether only neighbours may merge."""
    floats: bool
    """Whether the last line is of missing values, which have no place in the order."""
    exhaustive: bool
    log_merge_p: float
    min_rows: float


class Groups(NamedTuple):
    """One entry for each line of a table. A group goes by its first line, its leader."""

    leader: Ints
    sums: Floats
    """Of the group that a line leads."""
    partner: Ints
    """The later group that is most like it, or -1."""
    likeness: Floats
    """The logarithm of that pair's p."""
    best_leader: Ints
    listed: Ints


@kernel
def count_cells(
    codes: NDArray[np.uint16], starts: Ints, classes: Ints, numbers: Floats, weights: Floats, tables: Floats
) -> None:
    """Add each row of codes to the table of each of its columns. The tables lie one under another, from `starts`.

    Either `classes` or `numbers` is empty.
    """
    for row in range(np.uint64(len(codes))):
        weight = weights[row]
        if len(classes):
            column = np.uint32(classes[row])
            for k in range(np.uint64(codes.shape[1])):
                tables[np.uint32(starts[k] + codes[row, k]), column] += weight
        else:
            weighted, squared = weight * numbers[row], weight * numbers[row] ** 2
            for k in range(np.uint64(codes.shape[1])):
                line = np.uint32(starts[k] + codes[row, k])
                tables[line, 0] += weight
                tables[line, 1] += weighted
                tables[line, 2] += squared


@step
def _rows_in(sums: Floats, line: int, is_numeric: bool) -> float:
    rows = 0.0
    for column in range(1 if is_numeric else sums.shape[1]):
        rows += sums[line, column]
    return rows


@step
def _pearson(sums: Floats, lines: Ints) -> tuple[float, float, float, float]:
    """Classes that none of the lines have take no degree of freedom."""
    total, statistic, n_classes = 0.0, 0.0, 0
    for line in lines:
        total += _rows_in(sums, line, False)
    for column in range(sums.shape[1]):
        of_class = 0.0
        for line in lines:
            of_class += sums[line, column]
        if of_class > 0:
            n_classes += 1
            for line in lines:
                expected = _rows_in(sums, line, False) * of_class / total
                statistic += (sums[line, column] - expected) ** 2 / expected
    freedom = (len(lines) - 1.0) * (n_classes - 1)
    return statistic, freedom, np.nan, log_chi_square_tail(statistic, freedom)


@step
def _anova(sums: Floats, lines: Ints) -> tuple[float, float, float, float]:
    rows, total, squares, between, within = 0.0, 0.0, 0.0, 0.0, 0.0
    for line in lines:
        rows, total, squares = rows + sums[line, 0], total + sums[line, 1], squares + sums[line, 2]
    for line in lines:
        mean = sums[line, 1] / sums[line, 0]
        between += sums[line, 0] * (mean - total / rows) ** 2
        within += sums[line, 2] - sums[line, 1] * mean
    first, second, noise = len(lines) - 1.0, max(rows - len(lines), 0.0), _ROUNDING * squares
    if between <= noise or second <= _ROUNDING * rows:
        return 0.0, first, second, 0.0
    statistic = between / first / (max(within, noise) / second)
    return statistic, first, second, log_f_tail(statistic, first, second)


@kernel
def compare_lines(sums: Floats, lines: Ints, is_numeric: bool) -> tuple[float, float, float, float]:
    """Chi-square or F, its degrees of freedom (the second NaN for chi-square), and the logarithm of p."""
    return _anova(sums, lines) if is_numeric else _pearson(sums, lines)


@step
def _log_p(groups: Groups, count: int, rules: MergeRules) -> float:
    """Of the first `count` groups that are listed."""
    log_p = compare_lines(groups.sums, groups.listed[:count], rules.is_numeric)[3]
    return np.rint(log_p * _TIE_STEPS) / _TIE_STEPS


@step
def _likeness(groups: Groups, one: int, other: int, rules: MergeRules) -> float:
    groups.listed[0], groups.listed[1] = one, other
    return _log_p(groups, whole(2), rules)


@step
def _list_leaders(groups: Groups, end: int) -> int:
    count = 0
    for line in range(end):
        if groups.leader[line] == line:
            groups.listed[count] = line
            count += 1
    return count


@step
def _join(groups: Groups, first: int, second: int) -> None:
    for column in range(groups.sums.shape[1]):
        groups.sums[first, column] += groups.sums[second, column]
    for line in range(second, len(groups.leader)):
        if groups.leader[line] == second:
            groups.leader[line] = first


@step
def _remember(groups: Groups) -> None:
    for line in range(len(groups.leader)):
        groups.best_leader[line] = groups.leader[line]


@step
def _restore(groups: Groups, table: Floats) -> None:
    for line in range(len(table)):
        leader = groups.leader[line] = groups.best_leader[line]
        for column in range(table.shape[1]):
            groups.sums[line, column] = 0.0
            groups.sums[leader, column] += table[line, column]


@step
def _find_partner(groups: Groups, line: int, end: int, rules: MergeRules) -> None:
    groups.partner[line], groups.likeness[line] = -1, -np.inf
    for other in range(line + 1, end):
        if groups.leader[other] == other:
            likeness = _likeness(groups, line, other, rules)
            if likeness > groups.likeness[line]:
                groups.partner[line], groups.likeness[line] = other, likeness
            if rules.is_ordered:
                break


@step
def _update_partners(groups: Groups, first: int, second: int, end: int, rules: MergeRules) -> None:
    """After these two were joined. Most groups need only be compared with the new one."""
    for line in range(second):
        if groups.leader[line] != line:
            continue
        partner = whole(groups.partner[line])
        is_stale = line == first or partner in (first, second)
        if line < first and not rules.is_ordered:
            likeness, before = _likeness(groups, line, first, rules), groups.likeness[line]
            if likeness > before or (likeness == before and first <= partner):
                groups.partner[line], groups.likeness[line], is_stale = first, likeness, False
        if is_stale:
            _find_partner(groups, line, end, rules)


@step
def _merge_alike(groups: Groups, table: Floats, end: int, rules: MergeRules) -> None:
    """The most alike pair merges until all differ. Exhaustive CHAID goes on to two, and keeps the best stage."""
    for line in range(end):
        _find_partner(groups, line, end, rules)
    least = _log_p(groups, _list_leaders(groups, end), rules) if rules.exhaustive else 0.0
    for _ in range(end - 2):
        first = whole(0)
        for line in range(1, end):
            if groups.leader[line] == line and groups.likeness[line] > groups.likeness[first]:
                first = line
        if not rules.exhaustive and groups.likeness[first] <= rules.log_merge_p:
            break
        second = whole(groups.partner[first])
        _join(groups, first, second)
        _update_partners(groups, first, second, end, rules)
        if rules.exhaustive:
            log_p = _log_p(groups, _list_leaders(groups, end), rules)
            if log_p < least:
                least = log_p
                _remember(groups)
    if rules.exhaustive:
        _restore(groups, table)


@step
def _join_most_alike(groups: Groups, line: int, rules: MergeRules) -> None:
    """With the one most like it, of the groups that it may join."""
    count = len(groups.leader)
    floating = count - 1 if rules.floats else -1
    low, high = 0, count
    if rules.is_ordered and line != floating:
        low = groups.leader[line - 1] if line else 0
        high = line + 1
        while high < count and groups.leader[high] == line:
            high += 1
    best, most = whole(-1), -np.inf
    for other in range(count):
        if other != line and groups.leader[other] == other and (low <= other <= high or other == floating):
            likeness = _likeness(groups, line, other, rules)
            if likeness > most:
                best, most = other, likeness
    _join(groups, min(line, best), max(line, best))


@step
def _place_missing(groups: Groups, table: Floats, rules: MergeRules) -> None:
    """They join the group most like them, if that makes p smaller than leaving them apart."""
    count = len(table)
    apart = _log_p(groups, _list_leaders(groups, count), rules)
    _remember(groups)
    _join_most_alike(groups, count - 1, rules)
    if _log_p(groups, _list_leaders(groups, count), rules) >= apart:
        _restore(groups, table)


@kernel
def merge_categories(table: Floats, rules: MergeRules, groups: Groups) -> tuple[int, float]:
    """Set each line's leader, and return the number of groups and the logarithm of their unadjusted p.

    The table has two lines or more, and none is empty.
    """
    count = len(table)
    for line in range(count):
        groups.best_leader[line] = line
    _restore(groups, table)
    _merge_alike(groups, table, count - rules.floats, rules)
    if rules.floats:
        _place_missing(groups, table, rules)
    n_groups = _list_leaders(groups, count)
    while n_groups > 1:
        smallest, fewest = whole(-1), rules.min_rows
        for line in groups.listed[:n_groups]:
            rows = _rows_in(groups.sums, line, rules.is_numeric)
            if rows < fewest:
                smallest, fewest = whole(line), rows * (1 - _ROUNDING)
        if smallest < 0:
            return n_groups, _log_p(groups, n_groups, rules)
        _join_most_alike(groups, smallest, rules)
        n_groups = _list_leaders(groups, count)
    return 1, 0.0
