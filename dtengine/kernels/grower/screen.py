"""A quick first look at every attribute, for two classes or a numeric target. Few need a second."""

import numpy as np
from numpy.typing import NDArray

from dtengine.kernels.compiled import Floats, Ints, add_at_once, bit_length, inlined, lowest_bit, step, whole
from dtengine.kernels.grower.ceilings import bin_width, impurity_of, narrow_stats
from dtengine.kernels.grower.chance import grouping_bits, worth_of_a_bit
from dtengine.kernels.grower.state import (
    CUT,
    EACH_CATEGORY,
    END_OF_BINS,
    FIRST_BIN,
    GAIN_BOUND,
    GINI,
    LANES,
    LEARNED,
    MERIT,
    MISSING_LEFT,
    N_BINS,
    NODE,
    RAW_GAIN,
    SCORE,
    SHIFT,
    TIE,
    VARIANCE,
    Inputs,
    Node,
    Room,
    Rules,
    Whole,
)
from dtengine.kernels.grower.sweep import sweep_bins

MOST_CANDIDATE_BINS = 2 * N_BINS
"""Of one attribute: every bin, with missing values on either side."""

_WORD_POWER, _CACHE_POWER = 6, 10
_ROWS_PER_BIN, _MOST_ROWS_PER_BIN = 4, 64
_ROWS_FOR_ONE_WORD = 40
_ROWS_WORTH_A_LOOK = 1000
_ROWS_WORTH_TWO_ROUNDS = 128
_FIRST, _LAST, _SHIFT = range(3)


@inlined
def _bins_power(n_rows: int) -> int:
    """From 2⁶ bins, which one word can mark, to the 2¹⁰ that the first cache holds. More only for a huge node."""
    usual = min(max(bit_length(n_rows // _ROWS_PER_BIN), _WORD_POWER), _CACHE_POWER)
    return max(usual, bit_length(n_rows // _MOST_ROWS_PER_BIN))


@inlined
def _coarse_power(n_rows: int) -> int:
    """From 2⁵ bins for a few hundred rows to 2⁸ for a hundred thousand."""
    return min(3 + bit_length(n_rows) // 3, 8)


@inlined
def _choose_bins(inputs: Inputs, attribute: int, rows: Ints, is_coarse: bool, window: Ints) -> None:
    """Merge a number's bins to suit the node. A small node's values may span few of them, so it looks."""
    first, last, shift = 0, inputs.n_bins[attribute] - 1, 0
    if inputs.form[attribute] < EACH_CATEGORY:
        power = _coarse_power(len(rows)) if is_coarse else _bins_power(len(rows))
        if not is_coarse and len(rows) < _ROWS_WORTH_A_LOOK and bit_length(last) > power:
            bins, first, last = inputs.bins[attribute], last, 0
            for i in range(len(rows)):
                code = whole(bins[rows[i]])
                first, last = min(first, code), max(last, code & (N_BINS - 1))
        shift = max(bit_length(max(last - first, 0)) - power, 0)
        shift += (last >> shift) - (first >> shift) >= 1 << power
    window[_FIRST], window[_LAST], window[_SHIFT] = first >> shift, last >> shift, shift


@inlined
def _add_to_lane(kind: int, histogram: Floats, code: int, weight: float, label: int, value: float) -> None:
    if kind == VARIANCE:
        add_at_once(histogram, 4 * code, (weight, weight * value, weight * value * value, 1.0))
    else:
        histogram[2 * code + label] += weight


@inlined
def _count_lanes(kind: int, bins: NDArray[np.uint16], four: Ints, node: Node, room: Room) -> None:
    """Four attributes share each row's loads, and their sums do not wait for each other."""
    a, b, c, d = bins[four[0]], bins[four[1]], bins[four[2]], bins[four[3]]
    lanes, windows = room.lanes, room.windows
    by_a, by_b, by_c, by_d = windows[0, _SHIFT], windows[1, _SHIFT], windows[2, _SHIFT], windows[3, _SHIFT]
    for i in range(len(node.rows)):
        row, weight = node.rows[i], node.weights[i]
        label, value = (0, node.values[i]) if kind == VARIANCE else (node.labels[i], 0.0)
        _add_to_lane(kind, lanes[0], whole(a[row]) >> by_a, weight, label, value)
        _add_to_lane(kind, lanes[1], whole(b[row]) >> by_b, weight, label, value)
        _add_to_lane(kind, lanes[2], whole(c[row]) >> by_c, weight, label, value)
        _add_to_lane(kind, lanes[3], whole(d[row]) >> by_d, weight, label, value)


@step
def _count(kind: int, bins: NDArray[np.uint16], four: Ints, node: Node, room: Room) -> None:
    # Each kind gets a loop of its own, with no test inside.
    if kind == VARIANCE:
        _count_lanes(VARIANCE, bins, four, node, room)
    else:
        _count_lanes(GINI, bins, four, node, room)


@inlined
def _list_bins(
    kind: int, bins: NDArray[np.uint16], rows: Ints, window: Ints, histogram: Floats, codes: Ints
) -> int:
    """Those to sweep, in order and up to the last with rows. A bit for each lets a small node skip the empty."""
    first, last, shift = whole(window[_FIRST]), whole(window[_LAST]), whole(window[_SHIFT])
    if len(rows) > _ROWS_FOR_ONE_WORD:
        while last >= first and not narrow_stats(kind, histogram, last)[0]:
            last -= 1
        for i in range(last + 1 - first):
            codes[i] = first + i
        return max(last + 1 - first, 0)
    marks = count = 0
    for row in rows:
        code = whole(bins[row])
        marks |= whole(code < N_BINS) << (((code >> shift) - first) & 63)
    while marks:
        codes[count], count, marks = first + lowest_bit(marks), count + 1, marks & (marks - 1)
    return count


@inlined
def _empty_bin(kind: int, histogram: Floats, code: int) -> None:
    first = code * bin_width(kind)
    histogram[first] = histogram[first + 1] = 0.0
    if kind == VARIANCE:
        histogram[first + 2] = histogram[first + 3] = 0.0


@inlined
def _empty(kind: int, bins: NDArray[np.uint16], rows: Ints, window: Ints, histogram: Floats) -> None:
    if len(rows) <= _ROWS_FOR_ONE_WORD:
        for i in range(len(rows)):
            _empty_bin(kind, histogram, whole(bins[rows[i]]) >> window[_SHIFT])
        return
    for i in range(window[_FIRST] * bin_width(kind), (window[_LAST] + 1) * bin_width(kind)):
        histogram[i] = 0.0
    _empty_bin(kind, histogram, N_BINS >> window[_SHIFT])


@inlined
def _grouping_ceiling(inputs: Inputs, attribute: int, rules: Rules, node: Node, histogram: Floats) -> float:
    """No grouping gains more than a branch for every category. Empties the bins."""
    kind, bins, n_bins = rules.impurity, inputs.bins[attribute], inputs.n_bins[attribute]
    gain, n_cells, is_sparse = node.impurity, 0, len(node.rows) < n_bins
    for i in range(len(node.rows) if is_sparse else n_bins + 1):
        code = whole(bins[node.rows[i]]) if is_sparse else i
        weight, total, squares = narrow_stats(kind, histogram, code)
        gain, n_cells = gain - impurity_of(kind, weight, total, squares), n_cells + (weight > 0)
        _empty_bin(kind, histogram, code)
    charge = grouping_bits(inputs.form[attribute], rules, n_cells) * worth_of_a_bit(kind, node)
    return gain - charge if n_cells > 1 else -np.inf


@inlined
def _sweep_number(
    inputs: Inputs,
    attribute: int,
    rows: Whole,
    node: Node,
    room: Room,
    lane: int,
    floor: float,
    n_listed: int,
) -> float:
    """Note its best edge and its candidate bins, and return the most that it could gain."""
    histogram, window, rating = room.lanes[lane], room.windows[lane], room.ratings[attribute]
    count = _list_bins(rows.kind, inputs.bins[attribute], node.rows, window, histogram, room.cells.code)
    codes, shift, candidate_bins = (
        room.cells.code[:count],
        whole(window[_SHIFT]),
        room.candidate_bins[n_listed:],
    )
    best, most, found = sweep_bins(rows, inputs, attribute, histogram, codes, shift, floor, candidate_bins)
    rating[RAW_GAIN], rating[CUT], rating[MISSING_LEFT] = best.gain, best.cut, best.missing_left
    rating[FIRST_BIN], rating[END_OF_BINS], rating[SHIFT] = n_listed, n_listed + found, shift
    return max(best.gain, most)


@step
def _look(
    inputs: Inputs,
    candidates: Ints,
    rules: Rules,
    node: Node,
    room: Room,
    is_coarse: bool,
    is_priced: bool,
    sure: float,
    stop: NDArray[np.bool_],
) -> float:
    """Rate these candidates, given a gain that some cut is sure to reach. Returns the highest such gain."""
    kind, total, four = rules.impurity, room.scratch.sums[NODE, 1], room.cells.branch
    rows = Whole(kind, node.weight, total, total / node.weight, node.impurity, rules.min_leaf)
    scale, n_listed = node.impurity if kind == VARIANCE else node.weight, 0
    for start in range(0, len(candidates), LANES):
        if stop[0]:
            break
        if sure > node.impurity - TIE * scale / 4:
            # Nothing beats a perfect split, which small nodes often have.
            for attribute in candidates[start:]:
                rating = room.ratings[attribute]
                rating[MERIT] = rating[SCORE] = rating[GAIN_BOUND] = -np.inf
            break
        # Spare lanes at the end count the last candidate again.
        for lane in range(LANES):
            four[lane] = candidates[min(start + lane, len(candidates) - 1)]
            _choose_bins(inputs, four[lane], node.rows, is_coarse, room.windows[lane])
        _count(kind, inputs.bins, four, node, room)
        for lane in range(LANES):
            attribute, histogram, window = whole(four[lane]), room.lanes[lane], room.windows[lane]
            is_number, is_spare = inputs.form[attribute] < EACH_CATEGORY, start + lane >= len(candidates)
            missing = whole(N_BINS >> window[_SHIFT] if is_number else inputs.n_bins[attribute])
            is_bounded = rules.missing == LEARNED or narrow_stats(kind, histogram, missing)[0] == 0
            rating, most = room.ratings[attribute], np.inf
            if not is_spare:
                rating[MERIT], rating[SCORE], rating[FIRST_BIN] = -np.inf, -np.inf, -1
            if not is_number:
                most = _grouping_ceiling(inputs, attribute, rules, node, histogram)
            elif is_bounded and not is_spare and n_listed + MOST_CANDIDATE_BINS <= len(room.candidate_bins):
                most = _sweep_number(
                    inputs, attribute, rows, node, room, lane, sure + TIE * scale / 2, n_listed
                )
                sure, n_listed = sure if is_priced else max(sure, rating[RAW_GAIN]), int(rating[END_OF_BINS])
            if is_number:
                _empty(kind, inputs.bins[attribute], node.rows, window, histogram)
            if not is_spare:
                rating[GAIN_BOUND] = most / scale + 2 * TIE if is_bounded else np.inf
    return sure


@inlined
def _drop_below(least: float, candidates: Ints, ratings: Floats, unsettled: Ints) -> int:
    """Lists and counts those that are left with candidate bins."""
    count = 0
    for attribute in candidates:
        rating = ratings[attribute]
        if rating[GAIN_BOUND] < least:
            rating[GAIN_BOUND] = -np.inf
        elif 0 <= rating[FIRST_BIN] < rating[END_OF_BINS]:
            unsettled[count], count = attribute, count + 1
    return count


@step
def screen(
    inputs: Inputs,
    candidates: Ints,
    rules: Rules,
    node: Node,
    room: Room,
    is_priced: bool,
    stop: NDArray[np.bool_],
) -> None:
    """Set each candidate's GAIN_BOUND. It is -inf where another is sure to win over it, and inf where unknown.

    Coarse bins are quick to count and sweep, and rule out most attributes. Only the rest get fine ones.
    """
    scale, sure = node.impurity if rules.impurity == VARIANCE else node.weight, -np.inf
    is_coarse = not is_priced and len(node.rows) >= _ROWS_WORTH_TWO_ROUNDS and len(candidates) > 2 * LANES
    sure = _look(inputs, candidates, rules, node, room, is_coarse, is_priced, sure, stop)
    # Eased, since a candidate that ties with a later one wins.
    sure -= 3 * TIE * scale
    count = _drop_below(sure / scale, candidates, room.ratings, room.unsettled)
    if is_coarse and count:
        _look(inputs, room.unsettled[:count], rules, node, room, False, False, sure, stop)
