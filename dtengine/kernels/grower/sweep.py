"""The screen's search of one number: every edge between its bins, and later the rows of its candidate bins.

A candidate bin is one that could hide a better cut than any edge.
"""

import numpy as np

from dtengine.kernels.compiled import Floats, Ints, inlined, lowest_bit, whole
from dtengine.kernels.grower.ceilings import (
    bar_for,
    gain_over,
    holds_one_row,
    most_inside,
    narrow_stats,
    squared_reach,
)
from dtengine.kernels.grower.impurity import copy
from dtengine.kernels.grower.lanes import FIRST, LAST, MERGED
from dtengine.kernels.grower.rows import value_of
from dtengine.kernels.grower.scans import better, scan_rows
from dtengine.kernels.grower.sort import sort_pairs
from dtengine.kernels.grower.state import (
    CUT,
    END_OF_BINS,
    FIRST_BIN,
    GINI,
    LEFT,
    MISSING_LEFT,
    N_BINS,
    NODE,
    RAW_GAIN,
    SHIFT,
    TIE,
    TOTAL,
    VARIANCE,
    Found,
    Inputs,
    Node,
    Room,
    Whole,
)
from dtengine.kernels.vectors import (
    WIDTH,
    Vector,
    as_bits,
    bits_for,
    larger,
    repeated,
    roots,
    smaller,
    vector_at,
)

_CODE, _IS_MISSING_LEFT, _LEFT_WEIGHT, _LEFT_TOTAL, _MOST = range(5)
_WEIGHT_BEFORE, _TOTAL_BEFORE, _SLACK = range(3)


@inlined
def _accumulate(kind: int, mean: float, histogram: Floats, first: int, count: int, running: Floats) -> None:
    """With how far a part of each bin could add to the stray: for a number, the square of that."""
    left = left_total = running[_WEIGHT_BEFORE, 0] = running[_TOTAL_BEFORE, 0] = 0.0
    for i in range(count):
        weight, total, squares = narrow_stats(kind, histogram, first + i)
        left = running[_WEIGHT_BEFORE, i + 1] = left + weight
        left_total = running[_TOTAL_BEFORE, i + 1] = left_total + total
        running[_SLACK, i] = squared_reach(weight, total, squares) if kind == VARIANCE else (1 - mean) * total


@inlined
def _edges_from(
    i: int, rows: Whole, running: Floats, beyond: float, beyond_total: float
) -> tuple[Vector, Vector]:
    """For the edges before bin i and those after it: the stray, and the product of the sides' weights."""
    left = vector_at(running[_WEIGHT_BEFORE], i) + beyond
    stray = vector_at(running[_TOTAL_BEFORE], i) + beyond_total - left * rows.mean
    return stray, larger(left * (repeated(rows.weight) - left), rows.least * (rows.weight - rows.least))


@inlined
def _has_rows(running: Floats, i: int, count: int) -> int:
    before = running[_WEIGHT_BEFORE]
    return bits_for(count - i) & ~as_bits(vector_at(before, i) >= vector_at(before, i + 1))


@inlined
def sweep_bins(
    rows: Whole,
    inputs: Inputs,
    attribute: int,
    histogram: Floats,
    window: Ints,
    floor: float,
    running: Floats,
    candidate_bins: Floats,
) -> tuple[Found, float, int]:
    """The best edge, the most that any cut could gain, and how many candidate bins. Nothing under `floor` counts.

    Edges, and then bins, are tested several at a time, with no division or logarithm. Few pass.
    """
    kind, lowest, highest, tie = (
        rows.kind,
        inputs.lowest[attribute],
        inputs.highest[attribute],
        TIE * rows.impurity,
    )
    first, count, shift = (
        whole(window[FIRST]),
        max(window[LAST] + 1 - window[FIRST], 0),
        whole(window[MERGED]),
    )
    if kind >= VARIANCE:
        _accumulate(VARIANCE, rows.mean, histogram, first, count, running)
    else:
        _accumulate(GINI, rows.mean, histogram, first, count, running)
    absent, absent_total, _ = narrow_stats(kind, histogram, N_BINS >> shift)
    best, bar = Found(-np.inf, np.inf, False, 0.0, 0.0), bar_for(rows, max(floor, 0.0))
    for side in range(1 + (absent > 0)):
        beyond, beyond_total = side * absent, side * absent_total
        for start in range(0, count, WIDTH):
            stray, sides = _edges_from(start + 1, rows, running, beyond, beyond_total)
            passed = as_bits(stray * stray >= sides * bar) & _has_rows(running, start, count)
            while passed:
                end, passed = start + lowest_bit(passed) + 1, passed & (passed - 1)
                left = running[_WEIGHT_BEFORE, end] + beyond
                right = running[_WEIGHT_BEFORE, count] - running[_WEIGHT_BEFORE, end] + (absent - beyond)
                gain = gain_over(floor, rows, left, running[_TOTAL_BEFORE, end] + beyond_total)
                if gain > floor and min(left, right) >= rows.least:
                    best = better(best, gain, highest[((first + end) << shift) - 1], side == 1, left, tie)
                    floor = max(floor, gain - 2 * tie)
                    bar = bar_for(rows, max(floor, 0.0))

    n_listed, ceiling = 0, best.gain
    for side in range(0 if inputs.is_discrete[attribute] and shift == 0 else 1 + (absent > 0)):
        beyond, beyond_total = side * absent, side * absent_total
        for start in range(0, count, WIDTH):
            stray, sides = _edges_from(start, rows, running, beyond, beyond_total)
            next_stray, next_sides = _edges_from(start + 1, rows, running, beyond, beyond_total)
            furthest, slack = larger(stray, next_stray * -1.0), vector_at(running[_SLACK], start)
            if kind >= VARIANCE:
                furthest, slack = (
                    larger(furthest, larger(next_stray, stray * -1.0)),
                    roots(larger(slack, 0.0)),
                )
            furthest = furthest + slack
            passed = as_bits(furthest * furthest >= smaller(sides, next_sides) * bar) & _has_rows(
                running, start, count
            )
            while passed:
                i, passed = start + lowest_bit(passed), passed & (passed - 1)
                code, left, left_total = (
                    first + i,
                    running[_WEIGHT_BEFORE, i] + beyond,
                    running[_TOTAL_BEFORE, i] + beyond_total,
                )
                most = most_inside(rows, left, left_total, narrow_stats(kind, histogram, code), floor)
                if (
                    most > floor
                    and not holds_one_row(kind, histogram, code)
                    and lowest[code << shift] < highest[((code + 1) << shift) - 1]
                ):
                    entry, n_listed, ceiling = candidate_bins[n_listed], n_listed + 1, max(ceiling, most)
                    entry[_CODE], entry[_IS_MISSING_LEFT], entry[_MOST] = code, side, most
                    entry[_LEFT_WEIGHT], entry[_LEFT_TOTAL] = left, left_total
    return best, ceiling, n_listed


@inlined
def open_candidate_bins(
    inputs: Inputs, attribute: int, kind: int, least: float, node: Node, room: Room, needed: float
) -> Found:
    """The attribute's best cut, which is exact unless it gains less than `needed`."""
    rating, sums, is_open = room.ratings[attribute], room.scratch.sums, room.is_open
    candidate_bins, shift = (
        room.candidate_bins[int(rating[FIRST_BIN]) : int(rating[END_OF_BINS])],
        int(rating[SHIFT]),
    )
    best, n_open = Found(rating[RAW_GAIN], rating[CUT], rating[MISSING_LEFT] > 0, 0.0, 0.0), 0
    needed = max(needed, best.gain) - 2 * TIE * node.impurity
    for index in range(len(candidate_bins)):
        if candidate_bins[index, _MOST] >= needed:
            is_open[int(candidate_bins[index, _CODE])], n_open = True, n_open + 1
    if not n_open:
        return best

    bins, keys, order, count = inputs.bins[attribute], room.scratch.keys[0], room.scratch.order[0], 0
    for position in range(len(node.rows)):
        order[count] = position
        count += is_open[bins[node.rows[position]] >> shift]
    for i in range(count):
        keys[i] = value_of(inputs, attribute, node.rows[order[i]])
    sort_pairs(room.scratch.keys, room.scratch.order, 0, count)
    copy(sums[TOTAL], sums[NODE], node.width)
    start = stop = 0
    for index in range(len(candidate_bins)):
        entry = candidate_bins[index]
        code, is_open[int(entry[_CODE])] = int(entry[_CODE]), False
        start = (
            stop if index and entry[_IS_MISSING_LEFT] == candidate_bins[index - 1, _IS_MISSING_LEFT] else 0
        )
        while start < count and whole(bins[node.rows[order[start]]]) >> shift < code:
            start += 1
        stop = start
        while stop < count and whole(bins[node.rows[order[stop]]]) >> shift == code:
            stop += 1
        sums[LEFT, 0] = entry[_LEFT_WEIGHT] - (kind < VARIANCE) * entry[_LEFT_TOTAL]
        sums[LEFT, 1] = entry[_LEFT_TOTAL]
        if stop > start + 1:
            best = scan_rows(
                kind, node, room.scratch, start, stop, least, 0.0, entry[_IS_MISSING_LEFT] > 0, best
            )
    return best
