"""A quick first look at every attribute, for two classes or a numeric target. Few need a second."""

import numpy as np
from numpy.typing import NDArray

from dtengine.kernels.compiled import Floats, Ints, bit_length, inlined, step, whole
from dtengine.kernels.grower.ceilings import bin_width, impurity_of, narrow_stats
from dtengine.kernels.grower.chance import grouping_bits, worth_of_a_bit
from dtengine.kernels.grower.few_rows import (
    ABSENCES,
    CUTS,
    FEW_ROWS,
    GAINS,
    N_ROWS,
    SIDES,
    cut_numbers,
    gather,
)
from dtengine.kernels.grower.lanes import FIRST, LAST, MERGED, count_lanes, empty_bin
from dtengine.kernels.grower.state import (
    CUT,
    EACH_CATEGORY,
    END_OF_BINS,
    FIRST_BIN,
    GAIN_BOUND,
    LANES,
    LEARNED,
    MERIT,
    MISSING_LEFT,
    N_BINS,
    NODE,
    POISSON,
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
from dtengine.kernels.grower.subtraction import missing_bin, read_lane
from dtengine.kernels.grower.sweep import sweep_bins

MOST_CANDIDATE_BINS = 2 * N_BINS
"""Of one attribute: every bin, with missing values on either side."""

_LEAST_POWER, _CACHE_POWER = 6, 10
_ROWS_PER_BIN, _MOST_ROWS_PER_BIN = 4, 64
_ROWS_WORTH_A_LOOK = 1000
_ROWS_WORTH_TWO_ROUNDS = 128


@inlined
def _bins_power(n_rows: int) -> int:
    """From 2⁶ bins to the 2¹⁰ that the first cache holds. More only for a huge node."""
    usual = min(max(bit_length(n_rows // _ROWS_PER_BIN), _LEAST_POWER), _CACHE_POWER)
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
    window[FIRST], window[LAST], window[MERGED] = first >> shift, last >> shift, shift


@inlined
def _empty(kind: int, window: Ints, histogram: Floats) -> None:
    for i in range(window[FIRST] * bin_width(kind), (window[LAST] + 1) * bin_width(kind)):
        histogram[i] = 0.0
    empty_bin(kind, histogram, N_BINS >> window[MERGED])


@inlined
def _grouping_ceiling(inputs: Inputs, attribute: int, rules: Rules, node: Node, histogram: Floats) -> float:
    """No grouping gains more than a branch for every category. Empties the bins."""
    kind, bins, n_bins = rules.impurity, inputs.bins[attribute], inputs.n_bins[attribute]
    gain, n_cells, is_sparse = node.impurity * (kind != POISSON), 0, len(node.rows) < n_bins
    for i in range(len(node.rows) if is_sparse else n_bins + 1):
        code = whole(bins[node.rows[i]]) if is_sparse else i
        weight, total, squares = narrow_stats(kind, histogram, code)
        gain, n_cells = gain - impurity_of(kind, weight, total, squares), n_cells + (weight > 0)
        empty_bin(kind, histogram, code)
    charge = grouping_bits(inputs.form[attribute], rules, n_cells) * worth_of_a_bit(kind, node)
    return gain - charge if n_cells > 1 else -np.inf


@inlined
def _note_cut(
    rating: Floats, gain: float, cut: float, missing_left: bool, first_bin: int, end_of_bins: int, shift: int
) -> None:
    rating[RAW_GAIN], rating[CUT], rating[MISSING_LEFT] = gain, cut, missing_left
    rating[FIRST_BIN], rating[END_OF_BINS], rating[SHIFT] = first_bin, end_of_bins, shift


@inlined
def _fill_lanes(inputs: Inputs, attributes: Ints, kind: int, node: Node, room: Room, is_coarse: bool) -> None:
    is_kept = len(node.kept) > 0
    for lane in range(len(attributes)):
        _choose_bins(inputs, attributes[lane], node.rows, is_coarse, room.windows[lane])
        is_kept &= room.windows[lane, MERGED] >= inputs.kept_shift[attributes[lane]]
    if not is_kept:
        count_lanes(kind, inputs.bins, attributes, node, room)
    for lane in range(len(attributes) * is_kept):
        read_lane(kind, inputs, attributes[lane], node, room.windows[lane], room.lanes[lane])


@inlined
def _whole_of(rules: Rules, node: Node, room: Room) -> tuple[Whole, float]:
    """With what gains are divided by in a rating."""
    kind, total = rules.impurity, room.scratch.sums[NODE, 1]
    rows = Whole(kind, node.weight, total, total / node.weight, node.impurity, rules.min_leaf)
    return rows, node.impurity if kind >= VARIANCE else node.weight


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
    (rows, scale), kind, n_listed = _whole_of(rules, node, room), rules.impurity, 0
    for start in range(0, len(candidates), LANES):
        if stop[0]:
            break
        some = candidates[start : start + LANES]
        _fill_lanes(inputs, some, kind, node, room, is_coarse)
        for lane in range(len(some)):
            attribute, histogram, window = whole(some[lane]), room.lanes[lane], room.windows[lane]
            missing = missing_bin(inputs, attribute, window[MERGED])
            is_bounded = rules.missing == LEARNED or narrow_stats(kind, histogram, missing)[0] == 0
            rating, most = room.ratings[attribute], np.inf
            rating[FIRST_BIN] = -1
            if inputs.form[attribute] >= EACH_CATEGORY:
                most = _grouping_ceiling(inputs, attribute, rules, node, histogram)
            else:
                if is_bounded and n_listed + MOST_CANDIDATE_BINS <= len(room.candidate_bins):
                    floor, listed = sure + TIE * scale / 2, room.candidate_bins[n_listed:]
                    best, most, found = sweep_bins(
                        rows, inputs, attribute, histogram, window, floor, room.running, listed
                    )
                    _note_cut(
                        rating,
                        best.gain,
                        best.cut,
                        best.missing_left,
                        n_listed,
                        n_listed + found,
                        window[MERGED],
                    )
                    sure, n_listed = sure if is_priced else max(sure, best.gain), n_listed + found
                _empty(kind, window, histogram)
            rating[GAIN_BOUND] = most / scale + 2 * TIE if is_bounded else np.inf
    return sure


@inlined
def _look_at_few(
    inputs: Inputs, candidates: Ints, rules: Rules, node: Node, room: Room, is_priced: bool
) -> tuple[float, int, int]:
    """Rate the numbers exactly. Returns their highest gain, and counts the rivals and the unsettled: the categories."""
    (rows, scale), few, column = _whole_of(rules, node, room), room.few, 0
    if rules.n_drawn:
        few.sizes[N_ROWS] = 0  # those at hand are of other attributes
    gather(inputs, candidates, rules.impurity, node, few)
    cut_numbers(rows, node, few, is_priced or rules.missing != LEARNED)
    sure, n_rated, n_unsettled = -np.inf, 0, 0
    for attribute in candidates:
        if sure > node.impurity - TIE * scale / 4:
            break  # nothing beats a perfect split, which small nodes often have
        rating, is_rival = room.ratings[attribute], True
        if inputs.form[attribute] >= EACH_CATEGORY:
            room.unsettled[n_unsettled], n_unsettled = attribute, n_unsettled + 1
        else:
            gain = few.results[GAINS, column]
            if rules.missing != LEARNED and few.results[ABSENCES, column]:
                rating[FIRST_BIN], rating[GAIN_BOUND] = -1, np.inf
            elif gain > sure + TIE * scale / 2:
                _note_cut(rating, gain, few.results[CUTS, column], few.results[SIDES, column] > 0, 0, 0, 0)
                sure, rating[GAIN_BOUND] = sure if is_priced else gain, gain / scale + 2 * TIE
            else:
                is_rival = False
            column += 1
        room.rivals[n_rated], n_rated = attribute, n_rated + is_rival
    return sure, n_rated, n_unsettled


@inlined
def _list_rivals(least: float, candidates: Ints, room: Room) -> tuple[int, int]:
    """Counts those that could reach this rating, and those of them that are unsettled: left with candidate bins."""
    n_rivals = n_unsettled = 0
    for attribute in candidates:
        rating = room.ratings[attribute]
        if rating[GAIN_BOUND] >= least and rating[GAIN_BOUND] > -np.inf:
            rating[MERIT] = rating[SCORE] = -np.inf
            room.rivals[n_rivals], n_rivals = attribute, n_rivals + 1
            if 0 <= rating[FIRST_BIN] < rating[END_OF_BINS]:
                room.unsettled[n_unsettled], n_unsettled = attribute, n_unsettled + 1
    return n_rivals, n_unsettled


@step
def screen(
    inputs: Inputs,
    candidates: Ints,
    rules: Rules,
    node: Node,
    room: Room,
    is_priced: bool,
    stop: NDArray[np.bool_],
) -> int:
    """List the room's rivals: the candidates that could win, each with a GAIN_BOUND, which is inf where unknown.

    Coarse bins are quick to count and sweep, and rule out most attributes. Only the rest get fine ones.
    """
    scale, sure, is_coarse, to_look_at = _whole_of(rules, node, room)[1], -np.inf, False, candidates
    if len(node.rows) <= FEW_ROWS:
        sure, n_rated, n_unsettled = _look_at_few(inputs, candidates, rules, node, room, is_priced)
        candidates, to_look_at = room.rivals[:n_rated], room.unsettled[:n_unsettled]
    elif not is_priced:
        is_coarse = len(node.kept) > 0 or (
            len(node.rows) >= _ROWS_WORTH_TWO_ROUNDS and len(candidates) > 2 * LANES
        )
    if len(to_look_at):
        sure = _look(inputs, to_look_at, rules, node, room, is_coarse, is_priced, sure, stop)
    # Eased, since a candidate that ties with a later one wins.
    sure -= 3 * TIE * scale
    n_rivals, n_unsettled = _list_rivals(sure / scale, candidates, room)
    if is_coarse and n_unsettled:
        _look(inputs, room.unsettled[:n_unsettled], rules, node, room, False, False, sure, stop)
    return n_rivals
