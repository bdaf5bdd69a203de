"""The screen's search of one number: every edge between its bins, and later the rows of its candidate bins.

A candidate bin is one that could hide a better cut than any edge.
"""

import numpy as np

from dtengine.kernels.compiled import Floats, Ints, inlined, whole
from dtengine.kernels.grower.ceilings import (
    bar_for,
    gain_of_cut,
    holds_one_row,
    most_inside,
    narrow_stats,
    reach_of,
)
from dtengine.kernels.grower.impurity import copy
from dtengine.kernels.grower.rows import value_of
from dtengine.kernels.grower.scans import better, scan_rows
from dtengine.kernels.grower.sort import sort_pairs
from dtengine.kernels.grower.state import (
    CUT,
    END_OF_BINS,
    FIRST_BIN,
    LEFT,
    MISSING_LEFT,
    N_BIN_FIELDS,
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

_CODE, _IS_MISSING_LEFT, _LEFT_WEIGHT, _LEFT_TOTAL, _MOST = range(5)


@inlined
def _keep_bins_over(floor: float, candidate_bins: Floats, count: int) -> tuple[int, float]:
    n_kept, most = 0, -np.inf
    for index in range(count):
        if candidate_bins[index, _MOST] > floor:
            copy(candidate_bins[n_kept], candidate_bins[index], N_BIN_FIELDS)
            n_kept, most = n_kept + 1, max(most, candidate_bins[index, _MOST])
    return n_kept, most


@inlined
def sweep_bins(
    rows: Whole,
    inputs: Inputs,
    attribute: int,
    histogram: Floats,
    codes: Ints,
    shift: int,
    floor: float,
    candidate_bins: Floats,
) -> tuple[Found, float, int]:
    """The best edge, the most that a candidate bin could gain, and how many there are. Nothing under `floor` counts.

    `codes` are the bins to visit, of which the last has rows.
    """
    kind, mean, lowest, highest = rows.kind, rows.mean, inputs.lowest[attribute], inputs.highest[attribute]
    is_discrete, tie = inputs.is_discrete[attribute] and shift == 0, TIE * rows.impurity
    best, n_listed, narrowest = (
        Found(-np.inf, np.inf, False, 0.0, 0.0),
        0,
        rows.least * (rows.weight - rows.least),
    )
    absent, absent_total, _ = narrow_stats(kind, histogram, N_BINS >> shift)
    for side in range(1 + (absent > 0)):
        left, left_total, bar = side * absent, side * absent_total, bar_for(rows, floor)
        stray, sides = left_total - mean * left, max(left * (rows.weight - left), narrowest)
        for code in codes:
            weight, total, squares = narrow_stats(kind, histogram, code)
            after, next_stray = left + weight, stray + (total - mean * weight)
            next_sides = max(after * (rows.weight - after), narrowest)
            if is_discrete:
                furthest, sides = next_stray, next_sides
            elif kind == VARIANCE:
                furthest = max(abs(stray), abs(next_stray)) + reach_of(weight, total, squares)
            else:
                furthest = max(stray + (1 - mean) * total, mean * (weight - total) - stray)
            # One test, with no division or logarithm, that few bins pass.
            if min(furthest * furthest - bar * min(sides, next_sides), weight) > 0:
                top, edge = highest[((code + 1) << shift) - 1], -np.inf
                has_more = code < codes[-1] or (absent > 0 and side == 0)
                if has_more and min(after, rows.weight - after) >= rows.least:
                    edge = gain_of_cut(rows, after, left_total + total)
                if edge > floor:
                    best = better(best, edge, top, side == 1, after, tie)
                    floor = max(floor, edge - 2 * tie)
                    bar = bar_for(rows, floor)
                is_mixed = not holds_one_row(kind, histogram, code) and lowest[code << shift] < top
                most = most_inside(rows, left, left_total, (weight, total, squares)) if is_mixed else -np.inf
                if most > floor:
                    entry, n_listed = candidate_bins[n_listed], n_listed + 1
                    entry[_CODE], entry[_IS_MISSING_LEFT], entry[_MOST] = code, side, most
                    entry[_LEFT_WEIGHT], entry[_LEFT_TOTAL] = left, left_total
            left, left_total, stray, sides = after, left_total + total, next_stray, next_sides
    n_kept, most = _keep_bins_over(floor, candidate_bins, n_listed)
    return best, most, n_kept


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
        sums[LEFT, 0] = entry[_LEFT_WEIGHT] - (kind != VARIANCE) * entry[_LEFT_TOTAL]
        sums[LEFT, 1] = entry[_LEFT_TOTAL]
        if stop > start + 1:
            best = scan_rows(
                kind, node, room.scratch, start, stop, least, 0.0, entry[_IS_MISSING_LEFT] > 0, best
            )
    return best
