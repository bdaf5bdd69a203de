"""Recording a node's split, and the branch that each of its rows takes."""

import numpy as np

from dtengine.kernels.compiled import Floats, Ints, inlined, whole
from dtengine.kernels.grower.impurity import weigh_sides
from dtengine.kernels.grower.rows import value_of
from dtengine.kernels.grower.state import (
    ABOVE,
    BELOW,
    CUT,
    EACH_CATEGORY,
    FILL,
    FRACTIONAL,
    LEARNED,
    MISSING_BRANCH,
    MISSING_LEFT,
    N_BINS,
    N_BRANCHES,
    N_CELLS,
    N_CODES,
    ORDERED,
    SAW_MISSING,
    SHARED,
    SIZE,
    STAND_IN,
    UNSEEN_BRANCH,
    WEIGHT,
    Cells,
    Inputs,
    Node,
    Rules,
    Scratch,
)
from dtengine.kernels.route import EVERY_BRANCH


@inlined
def _first_bin_over(highest: Floats, n_bins: int, cut: float) -> int:
    low, high = 0, n_bins
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if highest[middle] > cut else (middle + 1, high)
    return low


@inlined
def _assign_by_threshold(
    inputs: Inputs,
    attribute: int,
    rating: Floats,
    missing: int,
    node: Node,
    scratch: Scratch,
    figures: Floats,
) -> bool:
    """Note the values on either side of the cut, and say whether any was missing.

    A row's bin says where it goes. Values are read only in the cut's own bin and the nearest on either side.
    """
    bins, lowest, highest = inputs.bins[attribute], inputs.lowest[attribute], inputs.highest[attribute]
    n_bins, cut, codes, branches = (
        whole(inputs.n_bins[attribute]),
        rating[CUT],
        scratch.order[0],
        scratch.order[1],
    )
    start = _first_bin_over(highest, n_bins, cut)
    end = start + (start < n_bins and lowest[start] <= cut)
    under, over, saw_missing = -1, N_BINS, False
    fills = missing != LEARNED and missing != FRACTIONAL
    missing_branch = EVERY_BRANCH if missing == FRACTIONAL else 1 - int(rating[MISSING_LEFT])
    for position in range(len(node.rows)):
        codes[position] = bins[node.rows[position]]
    for position in range(len(node.rows)):
        code = whole(codes[position])
        branches[position] = (code >= end) + (code == N_BINS) * (missing_branch - 1)
        saw_missing |= code == N_BINS
        under, over = max(under, code if code < start else -1), min(over, code if code >= end else N_BINS)

    below, above, first_read, last_read = -np.inf, np.inf, start, end - 1
    if under >= 0:
        below, first_read = (highest[under], start) if lowest[under] == highest[under] else (below, under)
    if over < N_BINS:
        above, last_read = (lowest[over], end - 1) if lowest[over] == highest[over] else (above, over)
    filled = N_BINS if fills and saw_missing else -1
    for position in range(len(node.rows) if first_read <= last_read or filled >= 0 else 0):
        code = whole(codes[position])
        if min(code - first_read, last_read - code) >= 0 or code == filled:
            value = value_of(inputs, attribute, node.rows[position])
            if code == N_BINS:
                value = scratch.sums[FILL, node.labels[position]]
            is_above = branches[position] = value > cut
            below, above = (
                max(below, -np.inf if is_above else value),
                min(above, value if is_above else np.inf),
            )
    figures[BELOW], figures[ABOVE] = below, above
    return saw_missing


@inlined
def _tally(
    branches: Ints, weights: Floats, n_branches: int, is_two_way: bool, is_unweighted: bool, tallies: Floats
) -> None:
    tallies[WEIGHT, SHARED] = tallies[SIZE, SHARED] = 0.0
    for branch in range(n_branches):
        tallies[WEIGHT, branch] = tallies[SIZE, branch] = 0.0
    if not is_two_way:
        for position in range(len(weights)):
            branch = SHARED if branches[position] == EVERY_BRANCH else branches[position]
            tallies[WEIGHT, branch] += weights[position]
            tallies[SIZE, branch] += 1
        return
    tallies[WEIGHT, 0], tallies[WEIGHT, 1], n_right = weigh_sides(branches, weights, is_unweighted)
    tallies[SIZE, 0], tallies[SIZE, 1] = len(weights) - n_right, n_right


@inlined
def assign_branches(
    inputs: Inputs,
    attribute: int,
    rating: Floats,
    rules: Rules,
    node: Node,
    cells: Cells,
    scratch: Scratch,
    facts: Ints,
    figures: Floats,
    groups: Ints,
    tallies: Floats,
) -> int:
    """Write the split, and each row's branch to the second row of the order. Returns the children's rows in all."""
    form, n_bins, branches = inputs.form[attribute], inputs.n_bins[attribute], scratch.order[1]
    n_branches, n_codes, missing_branch, saw_missing = 2, 0, EVERY_BRANCH, False
    if form < EACH_CATEGORY:
        saw_missing = _assign_by_threshold(inputs, attribute, rating, rules.missing, node, scratch, figures)
        if saw_missing and rules.missing != FRACTIONAL:
            missing_branch = (
                int(rating[STAND_IN] > rating[CUT])
                if rules.missing != LEARNED
                else 1 - int(rating[MISSING_LEFT])
            )
        if form == ORDERED:
            n_codes = inputs.n_labels[attribute]
            for code in range(n_codes):
                groups[code, 0], groups[code, 1] = code, code > (figures[BELOW] + figures[ABOVE]) / 2
            figures[BELOW] = figures[ABOVE] = np.nan
    else:
        branch_of = cells.by_code
        branch_of[n_bins] = EVERY_BRANCH
        for cell in range(int(rating[N_CELLS])):
            code, branch = cells.code[cell], cells.branch[cell]
            branch_of[code], n_branches = branch, max(n_branches, branch + 1)
            groups[n_codes, 0], groups[n_codes, 1] = code, branch
            n_codes += code < n_bins
        fills = not np.isnan(rating[STAND_IN])
        missing_branch = whole(branch_of[int(rating[STAND_IN]) if fills else n_bins])
        bins = inputs.bins[attribute]
        for position in range(len(node.rows)):
            code = whole(bins[node.rows[position]])
            saw_missing, branches[position] = saw_missing | (code == n_bins), branch_of[code]
        for position in range(len(node.rows) if fills and saw_missing else 0):
            if bins[node.rows[position]] == n_bins:
                branches[position] = branch_of[int(scratch.sums[FILL, node.labels[position]])]

    is_two_way = n_branches == 2 and not (saw_missing and rules.missing == FRACTIONAL)
    _tally(branches, node.weights, n_branches, is_two_way, rules.is_unweighted, tallies)
    heaviest = 0
    for branch in range(n_branches):
        if tallies[WEIGHT, branch] > tallies[WEIGHT, heaviest]:
            heaviest = branch
    if missing_branch == EVERY_BRANCH and rules.missing != FRACTIONAL:
        missing_branch = heaviest
    facts[N_BRANCHES], facts[N_CODES], facts[SAW_MISSING] = n_branches, n_codes, saw_missing
    facts[MISSING_BRANCH], facts[UNSEEN_BRANCH] = missing_branch, heaviest
    return len(node.rows) + (n_branches - 1) * int(tallies[SIZE, SHARED])
