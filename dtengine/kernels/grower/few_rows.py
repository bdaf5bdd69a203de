"""The screen at a small node. Comparing each row with every other, for several numbers at a time, beats any sort."""

import numpy as np

from dtengine.kernels.compiled import Ints, inlined, lowest_bit
from dtengine.kernels.grower.ceilings import bar_for, gain_over
from dtengine.kernels.grower.rows import value_of
from dtengine.kernels.grower.scans import better
from dtengine.kernels.grower.state import EACH_CATEGORY, TIE, VARIANCE, Few, Found, Inputs, Node, Whole
from dtengine.kernels.vectors import (
    WIDTH,
    add_where,
    are_missing,
    as_bits,
    bits_for,
    larger,
    number_in,
    repeated,
    smaller,
    store,
    vector_at,
)

FEW_ROWS = 48
GAINS, CUTS, SIDES, ABSENCES = range(4)
"""The rows of the results, which have a column for each number."""
N_RESULTS = 4
N_ROWS, _N_NUMBERS = range(2)
_ROUNDING = 1e-13


@inlined
def gather(inputs: Inputs, candidates: Ints, kind: int, node: Node, few: Few) -> None:
    """Find the node's rows among those at hand, which are in the same order, or else fetch their values."""
    rows, found = node.rows, 0
    for slot in range(few.sizes[N_ROWS]):
        few.slots[found] = slot
        found += found < len(rows) and few.rows[slot] == rows[found]
    for i in range(len(rows)):
        few.totals[i] = node.weights[i] * (node.values[i] if kind >= VARIANCE else float(node.labels[i]))
    if found == len(rows):
        return
    column = 0
    for attribute in candidates:
        if inputs.form[attribute] < EACH_CATEGORY:
            for i in range(len(rows)):
                few.values[i, column] = value_of(inputs, attribute, rows[i])
            column += 1
    for i in range(len(rows)):
        few.rows[i], few.slots[i] = rows[i], i
    few.sizes[N_ROWS], few.sizes[_N_NUMBERS] = len(rows), column


@inlined
def cut_numbers(rows: Whole, node: Node, few: Few, each_counts: bool) -> None:
    """Fill the results with each number's best cut. Unless `each_counts`, one that cannot win may get none."""
    weights, totals, results, tie = node.weights, few.totals, few.results, TIE * rows.impurity
    least, floor, bar = max(rows.least, _ROUNDING * rows.weight), -np.inf, 0.0
    for first in range(0, few.sizes[_N_NUMBERS], WIDTH):
        absent, absent_total, bars = repeated(0.0), repeated(0.0), repeated(0.0)
        for i in range(len(weights)):
            is_missing = are_missing(vector_at(few.values[few.slots[i]], first))
            absent, absent_total = (
                add_where(is_missing, absent, weights[i]),
                add_where(is_missing, absent_total, totals[i]),
            )
        in_use = bits_for(few.sizes[_N_NUMBERS] - first)
        with_missing = in_use & ~as_bits(repeated(0.0) >= absent)
        store(results[GAINS], first, repeated(-np.inf))
        store(results[ABSENCES], first, absent)
        for i in range(len(weights)):
            cuts, left, total = vector_at(few.values[few.slots[i]], first), repeated(0.0), repeated(0.0)
            for j in range(len(weights)):
                is_left = cuts >= vector_at(few.values[few.slots[j]], first)
                left, total = add_where(is_left, left, weights[j]), add_where(is_left, total, totals[j])
            for side in range(1 + (with_missing > 0)):
                stray, right = total - left * rows.mean, repeated(rows.weight) - left
                passed = (with_missing if side else in_use) & ~as_bits(are_missing(cuts))
                passed &= as_bits(smaller(left, right) >= least) & as_bits(
                    stray * stray >= left * right * larger(bars, bar)
                )
                while passed:
                    lane, passed = lowest_bit(passed), passed & (passed - 1)
                    column = first + lane
                    gain = gain_over(floor, rows, number_in(left, lane), number_in(total, lane))
                    if gain > floor:
                        best = Found(
                            results[GAINS, column],
                            results[CUTS, column],
                            results[SIDES, column] > 0,
                            0.0,
                            0.0,
                        )
                        best = better(best, gain, number_in(cuts, lane), side == 1, 0.0, tie)
                        results[GAINS, column], results[CUTS, column], results[SIDES, column] = (
                            best.gain,
                            best.cut,
                            best.missing_left,
                        )
                        if each_counts:
                            bars = (vector_at(results[GAINS], first) - 3 * tie) * bar_for(rows, 1.0)
                        else:
                            floor = max(floor, gain - 3 * tie)
                            bar = bar_for(rows, max(floor, 0.0))
                left, total = left + absent, total + absent_total
