"""Counting and scoring many three-way tables against a target.

`tables` lists attributes a ≤ b ≤ c in rising order. Attribute 0 has one level, and stands in where a table
has fewer than three. `starts[i]` is the first of attribute i's levels in the list of all attributes' levels.
Each table gets a sum over its cells of what they explain, and of what chance would have them explain.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from dtengine.kernels.compiled import Floats, Longs, kernel, step, whole

Bits = NDArray[np.uint64]
Codes = NDArray[np.uint8]

# One counter holds a cell's rows in its high half, and those of the present class in its low half.
_HALF, _LOW, _HIGH, _ONE_IN_EACH = 16, 0xFFFF, 0xFFFF0000, 0x10001


@intrinsic
def _popcount(_typing: Any, _word: Any) -> Any:
    return types.int64(types.uint64), lambda _context, builder, _signature, words: builder.ctpop(words[0])


@step
def _shared_bits(left: Bits, right: Bits, start: int, stop: int) -> int:
    count = 0
    for word in range(start, stop):
        count += _popcount(left[word] & right[word])
    return count


@step
def _shared_by_threes(left: Bits, right: Bits, start: int, stop: int, shared: Longs) -> None:
    """Three bitsets against three. The time goes on loading words, and here each serves three times."""
    aa = ab = ac = ba = bb = bc = ca = cb = cc = 0
    for word in range(start, stop):
        a, b, c = right[0, word], right[1, word], right[2, word]
        first, second, third = left[0, word], left[1, word], left[2, word]
        aa, ab, ac = aa + _popcount(first & a), ab + _popcount(first & b), ac + _popcount(first & c)
        ba, bb, bc = ba + _popcount(second & a), bb + _popcount(second & b), bc + _popcount(second & c)
        ca, cb, cc = ca + _popcount(third & a), cb + _popcount(third & b), cc + _popcount(third & c)
    shared[0, 0], shared[0, 1], shared[0, 2] = aa, ab, ac
    shared[1, 0], shared[1, 1], shared[1, 2] = ba, bb, bc
    shared[2, 0], shared[2, 1], shared[2, 2] = ca, cb, cc


@step
def _shared_by_each(left: Bits, right: Bits, start: int, stop: int, shared: Longs) -> None:
    """Every bitset on the left against every one on the right."""
    in_threes = len(left) - len(left) % 3, len(right) - len(right) % 3
    for i in range(0, in_threes[0], 3):
        for j in range(0, in_threes[1], 3):
            _shared_by_threes(left[i:], right[j:], start, stop, shared[i:, j:])
    for i in range(len(left)):
        for j in range(in_threes[1] if i < in_threes[0] else 0, len(right)):
            shared[i, j] = _shared_bits(left[i], right[j], start, stop)


@step
def _x_log_x(amount: float, known: Floats) -> float:
    count = int(amount)
    return known[count] if count == amount and count < len(known) else amount * np.log(amount)


@step
def _n_log_n(count: int, known: Floats) -> float:
    return known[count] if count < len(known) else count * np.log(count)


@step
def _by_chance(size: float, total: float, curve: Floats) -> float:
    place = min(size, len(curve) - 2.0)
    below = int(place)
    return (curve[below] + (place - below) * (curve[below + 1] - curve[below])) * (1.0 - size / total)


@kernel
def count_pairs(bits: Bits, class_words: Longs, level: int, pairs: NDArray[np.int32]) -> None:
    """Fills in how many rows of each class have both `level` and each later level."""
    for other in range(level, len(bits)):
        for label in range(len(class_words) - 1):
            count = _shared_bits(bits[level], bits[other], class_words[label], class_words[label + 1])
            pairs[level, other, label] = pairs[other, level, label] = count


@kernel
def score_by_bits(
    tables: Longs,
    starts: Longs,
    bits: Bits,
    class_words: Longs,
    pairs: NDArray[np.int32],
    logs: Floats,
    curve: Floats,
    total: float,
    both: Bits,
    shared: Longs,
    counts: Longs,
    scores: Floats,
) -> None:
    """Counts with one bitset a level. Cells at any attribute's last level follow from the `pairs`."""
    classes = len(class_words) - 1
    for table in range(len(tables)):
        a, b, c = tables[table, 0], tables[table, 1], tables[table, 2]
        first_a, first_b, first_c = starts[a], starts[b], starts[c]
        last_a, last_b, last_c = (
            starts[a + 1] - first_a - 1,
            starts[b + 1] - first_b - 1,
            starts[c + 1] - first_c - 1,
        )
        if table == 0 or a != tables[table - 1, 0] or b != tables[table - 1, 1]:
            for i in range(last_a):
                for j in range(last_b):
                    for word in range(bits.shape[1]):
                        both[i * last_b + j, word] = bits[first_a + i, word] & bits[first_b + j, word]
        left, right = both[: last_a * last_b], bits[first_c : first_c + last_c]
        for label in range(classes):
            _shared_by_each(left, right, class_words[label], class_words[label + 1], shared)
            for j in range(last_b + 1):
                for k in range(last_c + 1):
                    counts[last_a, j, k, label] = pairs[first_b + j, first_c + k, label]
            for i in range(last_a):
                for k in range(last_c + 1):
                    counts[i, last_b, k, label] = pairs[first_a + i, first_c + k, label]
                for j in range(last_b):
                    rest = pairs[first_a + i, first_b + j, label]
                    for k in range(last_c + 1):
                        count = shared[i * last_b + j, k] if k < last_c else rest
                        rest -= count
                        counts[i, j, k, label] = count
                        counts[i, last_b, k, label] -= count
                        counts[last_a, j, k, label] -= count
                for k in range(last_c + 1):
                    counts[last_a, last_b, k, label] -= counts[i, last_b, k, label]

        explained = chance = 0.0
        for i in range(last_a + 1):
            for j in range(last_b + 1):
                for k in range(last_c + 1):
                    size, own = 0, 0.0
                    for label in range(classes):
                        count = counts[i, j, k, label]
                        size += count
                        own += _n_log_n(count, logs)
                    explained += own - _n_log_n(size, logs)
                    chance += _by_chance(float(size), total, curve)
        scores[table, 0], scores[table, 1] = explained, chance


@kernel
def group_rows(
    first: Codes, second: Codes, second_levels: int, ends: Longs, order: NDArray[np.uint32]
) -> None:
    """Orders the rows by their pair of levels, keeping ties in place, and notes where each pair ends."""
    for row in range(len(order)):
        ends[first[row] * second_levels + second[row] + 1] += 1
    for group in range(1, len(ends)):
        ends[group] += ends[group - 1]
    for row in range(len(order)):
        group = first[row] * second_levels + second[row]
        order[ends[group]] = row
        ends[group] += 1


@kernel
def score_by_rows(
    order: NDArray[np.uint32],
    ends: Longs,
    codes: Codes,
    first_c: int,
    levels: Longs,
    labels: NDArray[np.int32],
    weights: Floats,
    deviations: Floats,
    logs: Floats,
    curve: Floats,
    total: float,
    sums: Floats,
    sizes: Floats,
    scores: Floats,
) -> None:
    """Scores one grouping of the rows against the attributes from `first_c` on, which have these `levels`.

    Rows are sorted by class, so each class is a run within a group and needs no counters of its own.
    A numeric target has one class, and `deviations`: each row's weighted distance from the mean.
    """
    numeric = len(deviations) > 0
    width, offset = np.uint64(len(levels)), np.uint64(first_c)
    stop = 0
    for group_end in ends:
        group_start = stop
        while stop < group_end:
            start, label = stop, labels[order[stop]]
            while stop < group_end and labels[order[stop]] == label:
                row = order[stop]
                stop += 1
                weight = weights[row] if len(weights) else 1.0
                amount = deviations[row] if numeric else weight
                for c in range(width):
                    sums[c, codes[row, offset + c]] += amount
                if numeric:
                    for c in range(width):
                        sizes[c, codes[row, offset + c]] += weight
            if not numeric:
                # A short run visits just the levels that its rows have.
                for c in range(width):
                    short = stop - start < levels[c]
                    for i in range(min(stop - start, levels[c])):
                        level = codes[order[start + i], offset + c] if short else i
                        scores[c, 0] += _x_log_x(sums[c, level], logs)
                        sizes[c, level] += sums[c, level]
                        sums[c, level] = 0.0
        for c in range(width):
            short = stop - group_start < levels[c]
            for i in range(min(stop - group_start, levels[c])):
                level = codes[order[group_start + i], offset + c] if short else i
                size = sizes[c, level]
                if size > 0:
                    scores[c, 0] += sums[c, level] ** 2 / size if numeric else -_x_log_x(size, logs)
                    scores[c, 1] += _by_chance(size, total, curve)
                    sums[c, level] = sizes[c, level] = 0.0


@kernel
def score_by_steps(
    order: NDArray[np.uint32],
    ends: Longs,
    codes: Codes,
    first_c: int,
    labels: NDArray[np.int32],
    steps: Longs,
    counters: NDArray[np.uint32],
    scores: Longs,
) -> None:
    """As `score_by_rows` for unweighted classes in groups of under 65,536 rows, where most cells are empty.

    Each row adds what its arrival changes: `steps[n]` is the rise in n log n, and in a cell's gain by chance,
    from n rows to one more. They are whole numbers of a tiny unit, so the order of the rows leaves no trace.
    """
    stop = 0
    for group in range(len(ends)):
        start, stop = stop, ends[group]
        if start == stop:
            continue
        for c in range(len(scores)):
            explained = chance = 0
            label = labels[order[start]]
            for place in range(start, stop):
                row = order[place]
                if labels[row] != label:
                    label = labels[row]
                    for each in range(len(counters)):
                        counters[each] &= _HIGH
                level = codes[row, first_c + c]
                both = whole(counters[level])
                counters[level] = both + _ONE_IN_EACH
                explained += steps[both & _LOW, 0] - steps[both >> _HALF, 0]
                chance += steps[both >> _HALF, 1]
            for each in range(len(counters)):
                counters[each] = 0
            scores[c, 0] += explained
            scores[c, 1] += chance
