"""Counting the rows that a rule covers, and those that it would cover with one condition fewer."""

import numpy as np
from numpy.typing import NDArray

from dtengine.kernels.compiled import Floats, Longs, kernel, lowest_bit, step

Bits = NDArray[np.uint64]


@step
def _add_rows(
    word: np.uint64, first: int, answers: Floats, weights: Floats, decision: float, sums: Floats
) -> None:
    weight = loss = 0.0
    while word:
        row = first + lowest_bit(word)
        weight += weights[row]
        loss += weights[row] * (answers[row] != decision)
        word &= word - np.uint64(1)
    sums[0] += weight
    sums[1] += loss


@kernel
def count_near_misses(
    bits: Bits,
    tests: Longs,
    among: Bits,
    answers: Floats,
    weights: Floats,
    decision: float,
    sums: Floats,
) -> None:
    """Add up the weight and loss of the rows that fail only one test, and in the last place none."""
    for word in range(len(among)):
        meet_all, near = among[word], among[word]
        for test in tests:
            near = meet_all | (near & bits[test, word])
            meet_all &= bits[test, word]
            if not near:
                break
        miss_one = near & ~meet_all
        if meet_all:
            _add_rows(meet_all, 64 * word, answers, weights, decision, sums[len(tests)])
        if miss_one:
            for place in range(len(tests)):
                failing = miss_one & ~bits[tests[place], word]
                if failing:
                    _add_rows(failing, 64 * word, answers, weights, decision, sums[place])
