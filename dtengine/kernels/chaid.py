"""The merging of an input's categories in CHAID (Kass 1980; Biggs, de Ville and Suen 1991), in the order of
IBM's "CHAID and Exhaustive CHAID Algorithms". The tables are those of `contingency`.
"""

from typing import NamedTuple

import numpy as np

from dtengine.kernels.compiled import Flags, Floats, Ints, kernel, step, whole
from dtengine.kernels.contingency import ROUNDING, LineTest, compare_lines, rows_in

_TIE_STEPS = 1e9
"""Logarithms of p are compared in steps this fine, so that rounding does not settle a tie."""
_UNLIKE = -1e300


class MergeRules(NamedTuple):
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
    test: LineTest


@step
def _log_p(groups: Groups, count: int) -> float:
    """Of the first `count` groups that are listed."""
    log_p = compare_lines(groups.sums, groups.listed[:count], groups.test)[3]
    return np.rint(log_p * _TIE_STEPS) / _TIE_STEPS


@step
def _are_unlike_constants(sums: Floats, one: int, other: int) -> bool:
    """SPSS gives such a pair p = 0, even if it is of two lone rows."""
    mean, other_mean = sums[one, 1] / sums[one, 0], sums[other, 1] / sums[other, 0]
    squares = sums[one, 2] + sums[other, 2]
    within = squares - sums[one, 1] * mean - sums[other, 1] * other_mean
    return within <= ROUNDING * squares < (mean - other_mean) ** 2 * min(sums[one, 0], sums[other, 0])


@step
def _likeness(groups: Groups, one: int, other: int) -> float:
    if groups.test.is_numeric and _are_unlike_constants(groups.sums, one, other):
        return _UNLIKE
    groups.listed[0], groups.listed[1] = one, other
    return _log_p(groups, whole(2))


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
            likeness = _likeness(groups, line, other)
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
            likeness, before = _likeness(groups, line, first), groups.likeness[line]
            if likeness > before or (likeness == before and first <= partner):
                groups.partner[line], groups.likeness[line], is_stale = first, likeness, False
        if is_stale:
            _find_partner(groups, line, end, rules)


@step
def _merge_alike(groups: Groups, table: Floats, end: int, rules: MergeRules) -> None:
    """The most alike pair merges until all differ. Exhaustive CHAID goes on to two, and keeps the best stage."""
    for line in range(end):
        _find_partner(groups, line, end, rules)
    least = _log_p(groups, _list_leaders(groups, end)) if rules.exhaustive else 0.0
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
            log_p = _log_p(groups, _list_leaders(groups, end))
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
            likeness = _likeness(groups, line, other)
            if likeness > most:
                best, most = other, likeness
    _join(groups, min(line, best), max(line, best))


@step
def _place_missing(groups: Groups, table: Floats, rules: MergeRules) -> None:
    """They join the group most like them, if that makes p smaller than leaving them apart."""
    count = len(table)
    apart = _log_p(groups, _list_leaders(groups, count))
    _remember(groups)
    _join_most_alike(groups, count - 1, rules)
    if _log_p(groups, _list_leaders(groups, count)) >= apart:
        _restore(groups, table)


@step
def _merge(table: Floats, rules: MergeRules, groups: Groups) -> tuple[int, float]:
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
            rows = rows_in(groups.sums, line, groups.test.is_numeric)
            if rows < fewest:
                smallest, fewest = whole(line), rows * (1 - ROUNDING)
        if smallest < 0:
            return n_groups, _log_p(groups, n_groups)
        _join_most_alike(groups, smallest, rules)
        n_groups = _list_leaders(groups, count)
    return 1, 0.0


@step
def _copy_filled_lines(table: Floats, is_numeric: bool, filled: Floats, places: Ints) -> int:
    """Note the place of each among those that fit in `filled`, or -1, and count them all."""
    count = 0
    for line in range(len(table)):
        places[line] = -1
        if rows_in(table, line, is_numeric) > 0:
            if count < len(filled):
                places[line] = count
                for column in range(table.shape[1]):
                    filled[count, column] = table[line, column]
            count += 1
    return count


@kernel
def merge_categories(
    tables: Floats,
    is_open: Flags,
    rules: MergeRules,
    room: Groups,
    filled: Floats,
    start: int,
    leaders: Ints,
    figures: Floats,
) -> None:
    """For one input at each open node. Its lines begin at `start` in the node's table, and end with missing values.

    `leaders` gets a number for each line that just those of its group share, or -1 for an empty line. `figures`
    gets the number of filled lines, that of groups, and the logarithm of their unadjusted p. A node with more
    filled lines than there is room for is passed over.
    """
    n_lines = leaders.shape[1]
    for node in range(len(is_open)):
        if not is_open[node]:
            continue
        own = leaders[node]
        count = _copy_filled_lines(tables[node][start : start + n_lines], room.test.is_numeric, filled, own)
        if not 2 <= count <= len(filled):
            continue
        groups = Groups(
            room.leader[:count],
            room.sums,
            room.partner,
            room.likeness,
            room.best_leader,
            room.listed,
            room.test,
        )
        floats = rules.is_ordered and own[n_lines - 1] >= 0
        here = MergeRules(rules.is_ordered, floats, rules.exhaustive, rules.log_merge_p, rules.min_rows)
        n_groups, log_p = _merge(filled[:count], here, groups)
        figures[node, 0], figures[node, 1], figures[node, 2] = count, n_groups, log_p
        for line in range(n_lines):
            if own[line] >= 0:
                own[line] = groups.leader[own[line]]
