"""Choosing among attributes: corrections for chance, gain ratio, and what each attribute costs."""

import numpy as np
from numpy.typing import NDArray

from dtengine.kernels.compiled import Floats, Ints, inlined, step, whole
from dtengine.kernels.grower.categories import best_grouping
from dtengine.kernels.grower.chance import grouping_bits, worth_of_a_bit
from dtengine.kernels.grower.impurity import weigh, x_log_x
from dtengine.kernels.grower.screen import screen
from dtengine.kernels.grower.state import (
    ABSENT,
    CS_ID3,
    CUT,
    DIRECTION,
    EACH_CATEGORY,
    EG2,
    FIRST_BIN,
    FRACTIONAL,
    GAIN_BOUND,
    MERIT,
    MISSING_LEFT,
    N_CELLS,
    NO_COSTS,
    RAW_GAIN,
    SCORE,
    STAND_IN,
    TIE,
    VARIANCE,
    Inputs,
    Node,
    Prices,
    Room,
    Rules,
)
from dtengine.kernels.grower.sweep import open_candidate_bins
from dtengine.kernels.grower.thresholds import best_threshold

_LEAST_GAIN = 1e-9
"""Lets prices still rank splits that gain nothing."""
_NEAR_AVERAGE = 1e-3
_ROWS_WORTH_TWO_ROUNDS = 100


@step
def _cost_weighted(rule: int, gain: float, divisor: float) -> float:
    if rule == NO_COSTS or gain < -_LEAST_GAIN:
        return gain
    gain = max(gain, _LEAST_GAIN)
    return (
        np.expm1(gain * np.log(2.0)) if rule == EG2 else gain * gain if rule == CS_ID3 else gain
    ) / divisor


@step
def _gain_needed(rule: int, score: float, divisor: float) -> float:
    """The least gain that `_cost_weighted` could turn into this score."""
    if rule == NO_COSTS or score <= 0:
        return score
    merit = score * divisor
    gain = np.log1p(merit) / np.log(2.0) if rule == EG2 else np.sqrt(merit) if rule == CS_ID3 else merit
    return gain - _LEAST_GAIN


@inlined
def _rate(
    inputs: Inputs,
    attribute: int,
    rules: Rules,
    node: Node,
    room: Room,
    needed: float,
    opens: bool,
    is_swept: bool,
) -> None:
    cells, scratch, rating = room.cells, room.scratch, room.ratings[attribute]
    kind, form = rules.impurity, inputs.form[attribute]
    scale = node.impurity if kind >= VARIANCE else node.weight
    if form >= EACH_CATEGORY:
        gain, sizes, n_cells, rating[STAND_IN] = best_grouping(inputs, attribute, rules, node, cells, scratch)
        bits_tried = grouping_bits(form, rules, n_cells)
        rating[N_CELLS], rating[GAIN_BOUND] = n_cells, -np.inf
    else:
        if is_swept:
            found = open_candidate_bins(inputs, attribute, kind, rules.min_leaf, node, room, needed * scale)
            rating[STAND_IN], bound = np.nan, -np.inf
        else:
            found, rating[STAND_IN], bound = best_threshold(
                inputs, attribute, rules, node, cells, scratch, rating[DIRECTION], needed * scale, opens
            )
        rating[GAIN_BOUND] = bound / scale
        gain, bits_tried = found.gain, np.log2(found.n_cuts) if rules.penalize_cuts else 0.0
        rating[CUT], rating[MISSING_LEFT], sizes = found.cut, found.missing_left, 0.0
    rating[RAW_GAIN] = gain / scale
    rating[MERIT] = rating[SCORE] = (gain - bits_tried * worth_of_a_bit(kind, node)) / scale
    if form < EACH_CATEGORY and rating[MERIT] < -_LEAST_GAIN:
        rating[MERIT] = rating[SCORE] = -np.inf
    if rules.by_ratio and rating[MERIT] > 0:
        absent = weigh(kind, scratch.sums[ABSENT], node.width)[0] if rules.missing == FRACTIONAL else 0.0
        if form < EACH_CATEGORY:
            sizes = x_log_x(found.left_weight) + x_log_x(node.weight - absent - found.left_weight)
        rating[SCORE] *= node.weight / (x_log_x(node.weight) - sizes - x_log_x(absent))


@step
def _winner(candidates: Ints, rules: Rules, ratings: Floats) -> int:
    """The first with the highest score. For gain ratio, only those of at least average gain compete."""
    merit_sum, n_rated = 0.0, 0
    for attribute in candidates:
        if rules.by_ratio and ratings[attribute, MERIT] > -_LEAST_GAIN:
            merit_sum, n_rated = merit_sum + ratings[attribute, MERIT], n_rated + 1
    average = merit_sum / n_rated - _NEAR_AVERAGE if n_rated else -np.inf
    best, best_score = -1, -np.inf
    for attribute in candidates:
        score = ratings[attribute, SCORE]
        margin = TIE if rules.cost_rule == NO_COSTS else 10 * TIE * abs(score)
        if ratings[attribute, MERIT] >= average and score > -np.inf and score - margin > best_score:
            best, best_score = attribute, score
    return best


@inlined
def _highest_bound(candidates: Ints, ratings: Floats) -> int:
    best = whole(candidates[0])
    for attribute in candidates:
        if ratings[attribute, GAIN_BOUND] > ratings[best, GAIN_BOUND]:
            best = attribute
    return best


@inlined
def choose_attribute(
    inputs: Inputs,
    candidates: Ints,
    rules: Rules,
    prices: Prices,
    standing: NDArray[np.int8],
    spent: float,
    node: Node,
    room: Room,
    stop: NDArray[np.bool_],
) -> int:
    """The attribute to split on, or -1. The cells and FILL sums are left as its own.

    The screen, or else a first round that scores only bin edges, says what each could gain at most. The second
    round searches exactly those that could still win, the most promising first. A last turn searches the winner
    again if its groups or stand-ins have been overwritten.
    """
    winner, last_rated, best_score, ratings = -1, -1, -np.inf, room.ratings
    in_one_round = rules.by_ratio or len(node.rows) < _ROWS_WORTH_TWO_ROUNDS
    is_screened = rules.screens and len(candidates) > 2 and (node.width == 2 or rules.impurity >= VARIANCE)
    if is_screened:
        is_priced = rules.cost_rule != NO_COSTS or prices.cap < np.inf
        candidates = room.rivals[: screen(inputs, candidates, rules, node, room, is_priced, stop)]
    count = len(candidates)
    if not count:
        return -1
    for turn in range(count if is_screened else 0, 2 * count + 2):
        if stop[0]:
            return -1
        if turn == count:
            attribute = _highest_bound(candidates, ratings)
        elif turn <= 2 * count:
            attribute = whole(candidates[turn if turn < count else turn - count - 1])
        else:
            attribute = winner = _winner(candidates, rules, ratings)
            if winner in (-1, last_rated) or (
                inputs.form[winner] < EACH_CATEGORY and np.isnan(ratings[winner, STAND_IN])
            ):
                break
        rating, divisor = ratings[attribute], prices.divisor[attribute, standing[attribute]]
        needed = (
            -np.inf if rules.by_ratio or winner >= 0 else _gain_needed(rules.cost_rule, best_score, divisor)
        )
        if spent + prices.cost[attribute, standing[attribute]] > prices.cap:
            rating[MERIT] = rating[SCORE] = -np.inf
        elif turn < count or winner >= 0 or (rating[GAIN_BOUND] > -np.inf and rating[GAIN_BOUND] >= needed):
            opens = in_one_round or turn >= count
            _rate(inputs, attribute, rules, node, room, needed, opens, is_screened and rating[FIRST_BIN] >= 0)
            rating[SCORE] = _cost_weighted(rules.cost_rule, rating[SCORE], divisor)
            best_score, last_rated = max(best_score, rating[SCORE]), attribute
    return winner
