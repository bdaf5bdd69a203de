"""The screen's search of one number: every edge between its bins, and later the rows of its candidate bins.

A candidate bin is one that could hide a better cut than any edge.
"""

from typing import NamedTuple

import numpy as np

from dtengine.kernels.compiled import Floats, inlined, lowest_bit, whole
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
from dtengine.kernels.grower.rows import is_mixed, value_of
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


class Swept(NamedTuple):
    """A lane's bins in use, and the rows that are missing from them."""

    first: int
    n_bins: int
    shift: int
    absent: float
    absent_total: float


@inlined
def _accumulate(kind: int, mean: float, histogram: Floats, swept: Swept, running: Floats) -> None:
    """With how far a part of each bin could add to the stray: for a number, the square of that."""
    left = left_total = running[_WEIGHT_BEFORE, 0] = running[_TOTAL_BEFORE, 0] = 0.0
    for i in range(swept.n_bins):
        weight, total, squares = narrow_stats(kind, histogram, swept.first + i)
        left = running[_WEIGHT_BEFORE, i + 1] = left + weight
        left_total = running[_TOTAL_BEFORE, i + 1] = left_total + total
        running[_SLACK, i] = squared_reach(weight, total, squares) if kind == VARIANCE else (1 - mean) * total


@inlined
def _left_of(i: int, side: int, swept: Swept, running: Floats) -> tuple[float, float]:
    """The weight and total before bin i. Side 1 has the missing rows on the left."""
    return running[_WEIGHT_BEFORE, i] + side * swept.absent, running[
        _TOTAL_BEFORE, i
    ] + side * swept.absent_total


@inlined
def _strays_from(i: int, side: int, rows: Whole, swept: Swept, running: Floats) -> tuple[Vector, Vector]:
    """For the edge before bin i and those that follow, with the product of each one's two weights."""
    left = vector_at(running[_WEIGHT_BEFORE], i) + side * swept.absent
    stray = vector_at(running[_TOTAL_BEFORE], i) + side * swept.absent_total - left * rows.mean
    return stray, larger(left * (repeated(rows.weight) - left), rows.least * (rows.weight - rows.least))


@inlined
def _filled_from(i: int, swept: Swept, running: Floats) -> int:
    before = running[_WEIGHT_BEFORE]
    return bits_for(swept.n_bins - i) & ~as_bits(vector_at(before, i) >= vector_at(before, i + 1))


@inlined
def _best_edge(rows: Whole, swept: Swept, running: Floats, highest: Floats, floor: float) -> Found:
    best, bar = Found(-np.inf, np.inf, False, 0.0, 0.0), bar_for(rows, max(floor, 0.0))
    before, tie = running[_WEIGHT_BEFORE], TIE * rows.impurity
    for side in range(1 + (swept.absent > 0)):
        for start in range(0, swept.n_bins, WIDTH):
            stray, sides = _strays_from(start + 1, side, rows, swept, running)
            passed = as_bits(stray * stray >= sides * bar) & _filled_from(start, swept, running)
            while passed:
                end, passed = start + lowest_bit(passed) + 1, passed & (passed - 1)
                left, left_total = _left_of(end, side, swept, running)
                right = before[swept.n_bins] - before[end] + (1 - side) * swept.absent
                gain = gain_over(floor, rows, left, left_total)
                if gain > floor and min(left, right) >= rows.least:
                    cut = highest[((swept.first + end) << swept.shift) - 1]
                    best, floor = better(best, gain, cut, side == 1, left, tie), max(floor, gain - 2 * tie)
                    bar = bar_for(rows, max(floor, 0.0))
    return best


@inlined
def _could_pass(start: int, side: int, rows: Whole, swept: Swept, running: Floats, bar: float) -> int:
    """A bit for each bin from `start` on that could hold a cut which passes the bar."""
    stray, sides = _strays_from(start, side, rows, swept, running)
    next_stray, next_sides = _strays_from(start + 1, side, rows, swept, running)
    furthest, slack = larger(stray, next_stray * -1.0), vector_at(running[_SLACK], start)
    if rows.kind >= VARIANCE:
        furthest, slack = larger(furthest, larger(next_stray, stray * -1.0)), roots(larger(slack, 0.0))
    furthest = furthest + slack
    return as_bits(furthest * furthest >= smaller(sides, next_sides) * bar) & _filled_from(
        start, swept, running
    )


@inlined
def sweep_bins(
    rows: Whole, inputs: Inputs, attribute: int, room: Room, lane: int, floor: float, candidate_bins: Floats
) -> tuple[Found, float, int]:
    """The best edge, the most that any cut could gain, and how many candidate bins. Nothing under `floor` counts.

    Edges, and then bins, are tested several at a time, with no division or logarithm. Few pass.
    """
    histogram, window, running = room.lanes[lane], room.windows[lane], room.running
    first, shift = whole(window[FIRST]), whole(window[MERGED])
    absent, absent_total, _ = narrow_stats(rows.kind, histogram, N_BINS >> shift)
    swept = Swept(first, max(window[LAST] + 1 - first, 0), shift, absent, absent_total)
    if rows.kind >= VARIANCE:
        _accumulate(VARIANCE, rows.mean, histogram, swept, running)
    else:
        _accumulate(GINI, rows.mean, histogram, swept, running)
    best = _best_edge(rows, swept, running, inputs.highest[attribute], floor)
    floor, n_listed, ceiling = max(floor, best.gain - 2 * TIE * rows.impurity), 0, best.gain
    bar = bar_for(rows, max(floor, 0.0))
    for side in range(0 if inputs.is_discrete[attribute] and shift == 0 else 1 + (absent > 0)):
        for start in range(0, swept.n_bins, WIDTH):
            passed = _could_pass(start, side, rows, swept, running, bar)
            while passed:
                code, passed = first + start + lowest_bit(passed), passed & (passed - 1)
                left, left_total = _left_of(code - first, side, swept, running)
                most = most_inside(rows, left, left_total, narrow_stats(rows.kind, histogram, code), floor)
                if not most > floor or holds_one_row(rows.kind, histogram, code):
                    continue
                if is_mixed(inputs, attribute, code, shift):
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
