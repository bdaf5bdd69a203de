"""A stable sort that needs no memory of its own."""

import numpy as np

from dtengine.kernels.compiled import Floats, Ints, inlined, step

RUN = 16
"""Up to this many are sorted soonest by insertion."""


@inlined
def insert_in_order(keys: Floats, order: Ints, start: int, stop: int) -> None:
    for i in range(start + 1, stop):
        key, item, slot = keys[i], order[i], i
        while slot > start and keys[slot - 1] > key:
            keys[slot], order[slot] = keys[slot - 1], order[slot - 1]
            slot -= 1
        keys[slot], order[slot] = key, item


@step
def sort_pairs(keys: Floats, order: Ints, start: int, stop: int) -> None:
    """Sort this part of the first rows of both arrays by key. That part of their other rows is overwritten.

    Keys are first dealt into as many buckets of equal width as there are keys, which mostly leaves little to sort.
    """
    low, high, ends, has_nan = np.inf, -np.inf, order[2], False
    for i in range(start, stop if stop > start + RUN else start):
        low, high, ends[i] = min(low, keys[0, i]), max(high, keys[0, i]), 0
        has_nan |= np.isnan(keys[0, i])
    scale = (stop - start - 1) / (high - low)
    if has_nan or not 0 < scale < np.inf:
        _merge_sort(keys, order, start, stop)
        return
    for i in range(start, stop):
        keys[1, i], order[1, i] = keys[0, i], order[0, i]
        ends[start + int((keys[0, i] - low) * scale)] += 1
    first = start
    for bucket in range(start, stop):
        ends[bucket], first = first, first + ends[bucket]
    for i in range(start, stop):
        bucket = start + int((keys[1, i] - low) * scale)
        keys[0, ends[bucket]], order[0, ends[bucket]] = keys[1, i], order[1, i]
        ends[bucket] += 1
    first = start
    for bucket in range(start, stop):
        if ends[bucket] > first + RUN:
            _merge_sort(keys, order, first, ends[bucket])
        first = ends[bucket]
    insert_in_order(keys[0], order[0], start, stop)


@step
def _merge_sort(keys: Floats, order: Ints, start: int, stop: int) -> None:
    for run in range(start, stop, RUN):
        insert_in_order(keys[0], order[0], run, min(run + RUN, stop))
    length = RUN
    while length < stop - start:
        for first in range(start, stop - length, 2 * length):
            middle, last = first + length, min(first + 2 * length, stop)
            if keys[0, middle - 1] <= keys[0, middle]:
                continue
            for i in range(first, middle):
                keys[1, i], order[1, i] = keys[0, i], order[0, i]
            left, right, slot = first, middle, first
            while left < middle and right < last:
                # Arithmetic in place of a branch that the processor could not predict.
                from_left = int(keys[1, left] <= keys[0, right])
                source = right + from_left * (left - right)
                keys[0, slot], order[0, slot] = keys[from_left, source], order[from_left, source]
                left, right, slot = left + from_left, right + 1 - from_left, slot + 1
            for i in range(middle - left):
                keys[0, slot + i], order[0, slot + i] = keys[1, left + i], order[1, left + i]
        length *= 2
