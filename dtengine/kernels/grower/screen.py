"""A quick first look at every attribute, for two classes or a numeric target. Few need a second."""

import numpy as np
from numpy.typing import NDArray

from dtengine.kernels.compiled import Floats, Ints, inlined, step, whole
from dtengine.kernels.grower.ceilings import impurity_of, narrow_stats
from dtengine.kernels.grower.chance import grouping_bits, worth_of_a_bit
from dtengine.kernels.grower.few_rows import (
    ABSENCES,
    FEW_ROWS,
    N_ROWS,
    cut_numbers,
    gather,
    result_of,
)
from dtengine.kernels.grower.lanes import MERGED, choose_bins, count_lanes, empty_bin, empty_lane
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
    Found,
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

_ROWS_WORTH_TWO_ROUNDS = 256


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
def _note_cut(rating: Floats, best: Found, first_bin: int, end_of_bins: int, shift: int) -> None:
    rating[RAW_GAIN], rating[CUT], rating[MISSING_LEFT] = best.gain, best.cut, best.missing_left
    rating[FIRST_BIN], rating[END_OF_BINS], rating[SHIFT] = first_bin, end_of_bins, shift


@inlined
def _fill_lanes(inputs: Inputs, attributes: Ints, kind: int, node: Node, room: Room, is_coarse: bool) -> None:
    is_kept = len(node.kept) > 0
    for lane in range(len(attributes)):
        choose_bins(inputs, attributes[lane], node.rows, is_coarse, room.windows[lane])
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
            is_number = inputs.form[attribute] < EACH_CATEGORY
            if not is_number:
                most = _grouping_ceiling(inputs, attribute, rules, node, histogram)
            elif is_bounded and n_listed + MOST_CANDIDATE_BINS <= len(room.candidate_bins):
                floor, listed = sure + TIE * scale / 2, room.candidate_bins[n_listed:]
                best, most, found = sweep_bins(rows, inputs, attribute, room, lane, floor, listed)
                _note_cut(rating, best, n_listed, n_listed + found, window[MERGED])
                sure, n_listed = sure if is_priced else max(sure, best.gain), n_listed + found
            if is_number:
                empty_lane(kind, window, histogram)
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
            best = result_of(few, column)
            if rules.missing != LEARNED and few.results[ABSENCES, column]:
                rating[FIRST_BIN], rating[GAIN_BOUND] = -1, np.inf
            elif best.gain > sure + TIE * scale / 2:
                _note_cut(rating, best, 0, 0, 0)
                sure, rating[GAIN_BOUND] = sure if is_priced else best.gain, best.gain / scale + 2 * TIE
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
        is_large = len(node.rows) >= _ROWS_WORTH_TWO_ROUNDS and len(candidates) > 2 * LANES
        is_coarse = is_large or len(node.kept) > 0
    if len(to_look_at):
        sure = _look(inputs, to_look_at, rules, node, room, is_coarse, is_priced, sure, stop)
    # Eased, since a candidate that ties with a later one wins.
    sure -= 3 * TIE * scale
    n_rivals, n_unsettled = _list_rivals(sure / scale, candidates, room)
    if is_coarse and n_unsettled:
        _look(inputs, room.unsettled[:n_unsettled], rules, node, room, False, False, sure, stop)
    return n_rivals
