"""Lining up a node's rows by a number: all of them, or those of the bins that are opened."""

import numpy as np

from dtengine.kernels.compiled import Ints, bit_length, inlined, number_at, step, whole
from dtengine.kernels.grower.impurity import (
    add_row,
    clear,
)
from dtengine.kernels.grower.sort import RUN, insert_in_order, sort_pairs
from dtengine.kernels.grower.state import (
    ABSENT,
    COMMON_IN_CLASS,
    FILL,
    N_BINS,
    SPARE,
    Inputs,
    Node,
    Rules,
    Scratch,
)


@inlined
def value_of(inputs: Inputs, attribute: int, row: int) -> float:
    return number_at(inputs.columns[attribute], inputs.origin[row] if len(inputs.origin) else row)


@inlined
def is_mixed(inputs: Inputs, attribute: int, code: int, shift: int) -> bool:
    """Whether a merged bin holds more than one value."""
    return inputs.lowest[attribute, code << shift] < inputs.highest[attribute, ((code + 1) << shift) - 1]


@step
def sort_known(inputs: Inputs, attribute: int, kind: int, node: Node, ends: Ints, scratch: Scratch) -> int:
    """Sort the rows that have a value and sum the others as ABSENT, listing them last. Returns how many have one.

    They are first dealt by their bins into about as many buckets as there are rows, which leaves little to sort.
    """
    bins, keys, order, codes = inputs.bins[attribute], scratch.keys[0], scratch.order[0], scratch.order[1]
    first, last, known = N_BINS, 0, len(node.rows)
    for position in range(len(node.rows)):
        code = codes[position] = whole(bins[node.rows[position]])
        first, last = min(first, code), max(last, code & (N_BINS - 1))
    shift = max(bit_length(max(last - first, 0)) - bit_length(len(node.rows)), 0)
    n_buckets = (max(last - first, 0) >> shift) + 1
    for bucket in range(n_buckets + 1):
        ends[bucket] = 0
    for position in range(len(node.rows)):
        bucket = codes[position] = (
            n_buckets if codes[position] == N_BINS else (codes[position] - first) >> shift
        )
        ends[bucket] += 1
    start = fullest = 0
    for bucket in range(n_buckets):
        ends[bucket], start, fullest = start, start + ends[bucket], max(fullest, ends[bucket])
    clear(scratch.sums[ABSENT], node.width)
    for position in range(len(node.rows)):
        bucket = codes[position]
        if bucket == n_buckets:
            known -= 1
            order[known] = position
            add_row(kind, scratch.sums[ABSENT], node, position)
        else:
            order[ends[bucket]] = position
            ends[bucket] += 1
    for i in range(known):
        keys[i] = value_of(inputs, attribute, node.rows[order[i]])
    start = 0
    for bucket in range(n_buckets if fullest > RUN else 0):
        if ends[bucket] > start + RUN:
            sort_pairs(scratch.keys, scratch.order, start, ends[bucket])
        start = ends[bucket]
    insert_in_order(keys, order, 0, known)
    return known


@step
def fill_with_medians(rules: Rules, node: Node, scratch: Scratch, known: int) -> float:
    """Give missing rows the median, of their class if asked, and sort again. Returns the median of all."""
    keys, order, fill, to_go = scratch.keys[0], scratch.order[0], scratch.sums[FILL], scratch.sums[SPARE]
    clear(to_go, node.width)
    overall_to_go, median = 0.0, np.nan
    for i in range(known):
        to_go[node.labels[order[i]]] += node.weights[order[i]] / 2
        overall_to_go += node.weights[order[i]] / 2
    for i in range(known):
        if overall_to_go > 0:
            median = keys[i]
        overall_to_go -= node.weights[order[i]]
    for label in range(node.width):
        fill[label] = median
    for i in range(known if rules.missing == COMMON_IN_CLASS else 0):
        label = node.labels[order[i]]
        if to_go[label] > 0:
            fill[label] = keys[i]
        to_go[label] -= node.weights[order[i]]
    for i in range(known, len(node.rows)):
        keys[i] = fill[node.labels[order[i]]]
    sort_pairs(scratch.keys, scratch.order, 0, len(node.rows))
    return median


@step
def bucket_open_rows(
    inputs: Inputs, attribute: int, shift: int, rows: Ints, slots: Ints, scratch: Scratch
) -> None:
    """List the rows of the bins whose slot is 0, bin after bin, with their values. Each slot gets its bin's end."""
    bins, order, n_open = inputs.bins[attribute], scratch.order, 0
    for position in range(len(rows)):
        order[1, n_open] = position
        n_open += slots[bins[rows[position]] >> shift] >= 0
    for i in range(n_open):
        slots[bins[rows[order[1, i]]] >> shift] += 1
    start = 0
    for code in range(((inputs.n_bins[attribute] - 1) >> shift) + 1):
        if slots[code] >= 0:
            slots[code], start = start, start + slots[code]
    for i in range(n_open):
        row = rows[order[1, i]]
        slot = slots[bins[row] >> shift]
        order[0, slot], scratch.keys[0, slot] = order[1, i], value_of(inputs, attribute, row)
        slots[bins[row] >> shift] += 1
