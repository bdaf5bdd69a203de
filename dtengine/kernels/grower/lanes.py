"""The screen's histograms. Each is a lane, and has a window: the bins in use, and how they were merged."""

import numpy as np
from numpy.typing import NDArray

from dtengine.kernels.compiled import Floats, Ints, bit_length, inlined, step, whole
from dtengine.kernels.grower.ceilings import bin_width
from dtengine.kernels.grower.state import EACH_CATEGORY, GINI, LANES, N_BINS, VARIANCE, Inputs, Node, Room
from dtengine.kernels.vectors import add_at_once

FIRST, LAST, MERGED = range(3)

_LEAST_POWER, _CACHE_POWER = 6, 10
_ROWS_PER_BIN, _MOST_ROWS_PER_BIN = 4, 64
_ROWS_WORTH_A_LOOK = 1000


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
def choose_bins(inputs: Inputs, attribute: int, rows: Ints, is_coarse: bool, window: Ints) -> None:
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
def _add(kind: int, histogram: Floats, code: int, weight: float, label: int, value: float) -> None:
    if kind == VARIANCE:
        add_at_once(histogram, 4 * code, (weight, weight * value, weight * value * value, 1.0))
    else:
        histogram[2 * code + label] += weight


@inlined
def _count(kind: int, bins: NDArray[np.uint16], attributes: Ints, node: Node, room: Room) -> None:
    lanes, windows = room.lanes, room.windows
    if len(attributes) < LANES:
        for lane in range(len(attributes)):
            a, by_a = bins[attributes[lane]], windows[lane, MERGED]
            for i in range(len(node.rows)):
                label, value = (0, node.values[i]) if kind == VARIANCE else (node.labels[i], 0.0)
                _add(kind, lanes[lane], whole(a[node.rows[i]]) >> by_a, node.weights[i], label, value)
        return
    # Four attributes share each row's loads, and their sums do not wait for each other.
    a, b, c, d = bins[attributes[0]], bins[attributes[1]], bins[attributes[2]], bins[attributes[3]]
    by_a, by_b, by_c, by_d = windows[0, MERGED], windows[1, MERGED], windows[2, MERGED], windows[3, MERGED]
    for i in range(len(node.rows)):
        row, weight = node.rows[i], node.weights[i]
        label, value = (0, node.values[i]) if kind == VARIANCE else (node.labels[i], 0.0)
        # All are read first, since a processor may hold a load back until it knows where earlier stores go.
        in_a, in_b, in_c, in_d = whole(a[row]), whole(b[row]), whole(c[row]), whole(d[row])
        _add(kind, lanes[0], in_a >> by_a, weight, label, value)
        _add(kind, lanes[1], in_b >> by_b, weight, label, value)
        _add(kind, lanes[2], in_c >> by_c, weight, label, value)
        _add(kind, lanes[3], in_d >> by_d, weight, label, value)


@step
def count_lanes(kind: int, bins: NDArray[np.uint16], attributes: Ints, node: Node, room: Room) -> None:
    """A lane for each of up to LANES attributes, whose windows are set."""
    # Each kind gets a loop of its own, with no test inside.
    if kind >= VARIANCE:
        _count(VARIANCE, bins, attributes, node, room)
    else:
        _count(GINI, bins, attributes, node, room)


@inlined
def empty_bin(kind: int, histogram: Floats, code: int) -> None:
    first = code * bin_width(kind)
    histogram[first] = histogram[first + 1] = 0.0
    if kind >= VARIANCE:
        histogram[first + 2] = histogram[first + 3] = 0.0


@inlined
def empty_lane(kind: int, window: Ints, histogram: Floats) -> None:
    for i in range(window[FIRST] * bin_width(kind), (window[LAST] + 1) * bin_width(kind)):
        histogram[i] = 0.0
    empty_bin(kind, histogram, N_BINS >> window[MERGED])
