"""The screen's search of one number: every edge between its bins, and later the rows of its leads.

A lead is a bin that could hide a better cut than any edge.
"""

import numpy as np

from dtengine.kernels.compiled import Floats, Ints, inlined, whole
from dtengine.kernels.grower.ceilings import bar_for, gain_of_cut, most_inside, narrow_stats, reach_of
from dtengine.kernels.grower.impurity import copy
from dtengine.kernels.grower.rows import value_of
from dtengine.kernels.grower.scans import better, scan_rows
from dtengine.kernels.grower.sort import sort_pairs
from dtengine.kernels.grower.state import (
    CUT,
    END_OF_LEADS,
    FIRST_LEAD,
    LEFT,
    MISSING_LEFT,
    N_BINS,
    N_LEAD_FIELDS,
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
def _keep_leads_over(floor: float, leads: Floats, count: int) -> tuple[int, float]:
    n_kept, most = 0, -np.inf
    for index in range(count):
        if leads[index, _MOST] > floor:
            copy(leads[n_kept], leads[index], N_LEAD_FIELDS)
            n_kept, most = n_kept + 1, max(most, leads[index, _MOST])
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
    leads: Floats,
) -> tuple[Found, float, int]:
    """The best edge, the most that a lead could gain, and the number of leads written. Nothing under `floor` counts.

    `codes` are the bins to visit, of which the last has rows.
    """
    kind, mean, lowest, highest = rows.kind, rows.mean, inputs.lowest[attribute], inputs.highest[attribute]
    is_discrete, tie = inputs.is_discrete[attribute] and shift == 0, TIE * rows.impurity
    best, n_leads, narrowest = (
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
                top, edge = highest[np.uint64(((code + 1) << shift) - 1)], -np.inf
                has_more = code < codes[-1] or (absent > 0 and side == 0)
                if has_more and min(after, rows.weight - after) >= rows.least:
                    edge = gain_of_cut(rows, after, left_total + total)
                if edge > floor:
                    best = better(best, edge, top, side == 1, after, tie)
                    floor = max(floor, edge - 2 * tie)
                    bar = bar_for(rows, floor)
                is_mixed = lowest[np.uint64(code << shift)] < top
                most = most_inside(rows, left, left_total, (weight, total, squares)) if is_mixed else -np.inf
                if most > floor:
                    lead, n_leads = leads[n_leads], n_leads + 1
                    lead[_CODE], lead[_IS_MISSING_LEFT], lead[_MOST] = code, side, most
                    lead[_LEFT_WEIGHT], lead[_LEFT_TOTAL] = left, left_total
            left, left_total, stray, sides = after, left_total + total, next_stray, next_sides
    n_kept, most = _keep_leads_over(floor, leads, n_leads)
    return best, most, n_kept


@inlined
def open_leads(
    inputs: Inputs, attribute: int, kind: int, least: float, node: Node, room: Room, needed: float
) -> Found:
    """The attribute's best cut, which is exact unless it gains less than `needed`."""
    rating, sums, is_open = room.ratings[attribute], room.scratch.sums, room.is_open
    leads, shift = room.leads[int(rating[FIRST_LEAD]) : int(rating[END_OF_LEADS])], np.uint64(rating[SHIFT])
    best, n_open = Found(rating[RAW_GAIN], rating[CUT], rating[MISSING_LEFT] > 0, 0.0, 0.0), 0
    needed = max(needed, best.gain) - 2 * TIE * node.impurity
    for index in range(len(leads)):
        if leads[index, _MOST] >= needed:
            is_open[int(leads[index, _CODE])], n_open = True, n_open + 1
    if not n_open:
        return best

    bins, keys, order, count = inputs.bins[attribute], room.scratch.keys[0], room.scratch.order[0], 0
    for position in range(np.uint64(len(node.rows))):
        order[np.uint64(count)] = position
        count += is_open[bins[np.uint64(node.rows[position])] >> shift]
    for i in range(count):
        keys[i] = value_of(inputs, attribute, node.rows[order[i]])
    sort_pairs(room.scratch.keys, room.scratch.order, whole(0), count)
    copy(sums[TOTAL], sums[NODE], node.width)
    start = stop = whole(0)
    for index in range(len(leads)):
        lead = leads[index]
        code, is_open[int(lead[_CODE])] = int(lead[_CODE]), False
        start = stop if index and lead[_IS_MISSING_LEFT] == leads[index - 1, _IS_MISSING_LEFT] else 0
        while start < count and bins[node.rows[order[start]]] >> shift < code:
            start += 1
        stop = start
        while stop < count and bins[node.rows[order[stop]]] >> shift == code:
            stop += 1
        sums[LEFT, 0] = lead[_LEFT_WEIGHT] - (kind != VARIANCE) * lead[_LEFT_TOTAL]
        sums[LEFT, 1] = lead[_LEFT_TOTAL]
        if stop > start + 1:
            best = scan_rows(kind, node, room.scratch, start, stop, least, lead[_IS_MISSING_LEFT] > 0, best)
    return best
