"""Histogram subtraction: of two children only the smaller is counted, and the larger has what the parent has left.

A large node's entry in the frontier keeps coarse bins of every attribute, each ending in one for missing values.
Weights are whole, so they subtract exactly. A numeric target stays centred as it was when last counted in full.
"""

import numpy as np
from numpy.typing import NDArray

from dtengine.kernels.compiled import Floats, Ints, inlined, step, whole
from dtengine.kernels.grower.ceilings import bin_width
from dtengine.kernels.grower.lanes import FIRST, LAST, MERGED, count_lanes, empty_bin
from dtengine.kernels.grower.state import (
    EACH_CATEGORY,
    LANES,
    N_BINS,
    VARIANCE,
    Frontier,
    Inputs,
    Node,
    Room,
    Rules,
    Targets,
)

_PRECISION_SPARED = 1e3
"""Once a node's squared error is this many times less than what was counted, rounding could part a tie."""
_STILL_WORTH_READING = 4


@inlined
def missing_bin(inputs: Inputs, attribute: int, shift: int) -> int:
    return whole(N_BINS >> shift if inputs.form[attribute] < EACH_CATEGORY else inputs.n_bins[attribute])


@step
def _count_entry(
    inputs: Inputs,
    targets: Targets,
    candidates: Ints,
    kind: int,
    frontier: Frontier,
    entry: int,
    centre: float,
    kept: Floats,
    room: Room,
    stop: NDArray[np.bool_],
) -> None:
    own, width = slice(frontier.start[entry], frontier.start[entry + 1]), bin_width(kind)
    rows, labels, values = frontier.rows[own], room.scratch.order[0], room.scratch.keys[0]
    for i in range(len(rows) if kind == VARIANCE else 0):
        values[i] = targets.numbers[rows[i]] - centre
    for i in range(0 if kind == VARIANCE else len(rows)):
        labels[i] = targets.classes[rows[i]]
    node = Node(rows, frontier.weights[own], labels, values, 0, 0.0, 0.0, 0.0, kept, 0.0)
    for start in range(0, len(candidates), LANES):
        if stop[0]:
            return
        some = candidates[start : start + LANES]
        for lane in range(len(some)):
            room.windows[lane, MERGED] = inputs.kept_shift[some[lane]]
        count_lanes(kind, inputs.bins, some, node, room)
        for lane in range(len(some)):
            attribute, histogram = some[lane], room.lanes[lane]
            first, last = inputs.first_kept[attribute] * width, (inputs.first_kept[attribute + 1] - 1) * width
            missing = missing_bin(inputs, attribute, inputs.kept_shift[attribute])
            for i in range(last - first):
                kept[first + i], histogram[i] = histogram[i], 0.0
            for i in range(width):
                kept[last + i] = histogram[missing * width + i]
            empty_bin(kind, histogram, missing)


@inlined
def keeps_bins(
    inputs: Inputs,
    targets: Targets,
    candidates: Ints,
    rules: Rules,
    frontier: Frontier,
    entry: int,
    impurity: float,
    mean: float,
    room: Room,
    stop: NDArray[np.bool_],
) -> bool:
    """Whether the entry has its own. They are counted now if its children will gain by that."""
    if rules.impurity == VARIANCE and impurity * _PRECISION_SPARED < frontier.counted[entry]:
        frontier.counted[entry] = 0.0
    n_rows = frontier.start[entry + 1] - frontier.start[entry]
    if not frontier.counted[entry] and _hands_down(rules, frontier, entry, n_rows, frontier.depth[entry] + 1):
        kept = frontier.kept[entry]
        _count_entry(inputs, targets, candidates, rules.impurity, frontier, entry, mean, kept, room, stop)
        frontier.counted[entry], frontier.centre[entry] = impurity, mean
    return frontier.counted[entry] > 0


@inlined
def _hands_down(rules: Rules, frontier: Frontier, entry: int, n_rows: int, depth: int) -> bool:
    return (
        entry + 1 < len(frontier.kept) and n_rows >= rules.rows_worth_subtracting and depth < rules.max_depth
    )


@inlined
def hand_down(
    inputs: Inputs,
    targets: Targets,
    candidates: Ints,
    rules: Rules,
    frontier: Frontier,
    entry: int,
    n_branches: int,
    room: Room,
    stop: NDArray[np.bool_],
) -> None:
    """To the children that have just taken the entry's place."""
    counted, centre, start = frontier.counted[entry], frontier.centre[entry], frontier.start
    for child in range(entry, entry + n_branches):
        frontier.counted[child], frontier.centre[child] = 0.0, centre
    n_lower, n_upper = start[entry + 1] - start[entry], start[entry + 2] - start[entry + 1]
    is_worth = _hands_down(rules, frontier, entry, max(n_lower, n_upper), frontier.depth[entry])
    if not (counted and n_branches == 2 and is_worth):
        return
    lower, upper, is_upper_smaller = frontier.kept[entry], frontier.kept[entry + 1], n_upper < n_lower
    smaller = entry + is_upper_smaller
    _count_entry(inputs, targets, candidates, rules.impurity, frontier, smaller, centre, upper, room, stop)
    for i in range(len(lower)):
        small, large = upper[i], lower[i] - upper[i]
        lower[i], upper[i] = (large, small) if is_upper_smaller else (small, large)
    frontier.counted[entry] = frontier.counted[entry + 1] = counted
    if min(n_lower, n_upper) * _STILL_WORTH_READING < rules.rows_worth_subtracting:
        frontier.counted[smaller] = 0.0


@inlined
def copy_kept(kind: int, node: Node, first: int, end: int, out: Floats, place: int) -> bool:
    """Write the stats of these bins together, about the node's own mean, and say whether they have rows."""
    kept, a, b, c = node.kept, 0.0, 0.0, 0.0
    if kind != VARIANCE:
        for code in range(first, end):
            a, b = a + kept[2 * code], b + kept[2 * code + 1]
        out[place], out[place + 1] = a, b
        return a + b > 0
    for code in range(first, end):
        a, b, c = a + kept[4 * code], b + kept[4 * code + 1], c + kept[4 * code + 2]
    total = b - a * node.off_centre
    # Subtraction leaves crumbs in an empty bin.
    out[place], out[place + 1], out[place + 2] = (
        a,
        total * (a > 0),
        (c - node.off_centre * (b + total)) * (a > 0),
    )
    return a > 0


@step
def read_lane(kind: int, inputs: Inputs, attribute: int, node: Node, window: Ints, histogram: Floats) -> None:
    """As counting would fill it. The window's bins are no finer than those kept."""
    first, last, width = inputs.first_kept[attribute], inputs.first_kept[attribute + 1] - 1, bin_width(kind)
    merged = window[MERGED] - inputs.kept_shift[attribute]
    for code in range(window[FIRST], window[LAST] + 1):
        start = first + (code << merged)
        copy_kept(kind, node, start, min(start + (1 << merged), last), histogram, code * width)
    copy_kept(kind, node, last, last + 1, histogram, missing_bin(inputs, attribute, window[MERGED]) * width)
