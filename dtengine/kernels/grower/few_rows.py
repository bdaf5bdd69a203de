"""The screen at a small node. Comparing each row with every other, for several numbers at a time, beats any sort."""

import numpy as np

from dtengine.kernels.compiled import Ints, inlined, lowest_bit
from dtengine.kernels.grower.ceilings import bar_for, gain_over
from dtengine.kernels.grower.rows import value_of
from dtengine.kernels.grower.scans import better
from dtengine.kernels.grower.state import EACH_CATEGORY, TIE, VARIANCE, Few, Found, Inputs, Node, Whole
from dtengine.kernels.vectors import (
    WIDTH,
    Vector,
    add_where,
    are_missing,
    as_bits,
    bits_for,
    number_in,
    repeated,
    smaller,
    store,
    vector_at,
)

FEW_ROWS = 48
_GAINS, _CUTS, _SIDES, ABSENCES = range(4)
"""The rows of the results, which have a column for each number."""
N_RESULTS = 4
N_ROWS, _N_NUMBERS = range(2)
_ROUNDING = 1e-13
"""A side with less than this share of the weight is what subtraction left of no rows."""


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
def _weigh_missing(node: Node, few: Few, first: int) -> tuple[Vector, Vector]:
    weight, total = repeated(0.0), repeated(0.0)
    for i in range(len(node.rows)):
        is_missing = are_missing(vector_at(few.values[few.slots[i]], first))
        weight = add_where(is_missing, weight, node.weights[i])
        total = add_where(is_missing, total, few.totals[i])
    return weight, total


@inlined
def _weigh_up_to(cuts: Vector, node: Node, few: Few, first: int) -> tuple[Vector, Vector]:
    weight, total = repeated(0.0), repeated(0.0)
    for i in range(len(node.rows)):
        is_left = cuts >= vector_at(few.values[few.slots[i]], first)
        weight = add_where(is_left, weight, node.weights[i])
        total = add_where(is_left, total, few.totals[i])
    return weight, total


@inlined
def result_of(few: Few, column: int) -> Found:
    return Found(
        few.results[_GAINS, column], few.results[_CUTS, column], few.results[_SIDES, column] > 0, 0.0, 0.0
    )


@inlined
def _offer(few: Few, column: int, gain: float, cut: float, missing_left: bool, tie: float) -> None:
    best = better(result_of(few, column), gain, cut, missing_left, 0.0, tie)
    few.results[_GAINS, column], few.results[_CUTS, column] = best.gain, best.cut
    few.results[_SIDES, column] = best.missing_left


@inlined
def cut_numbers(rows: Whole, node: Node, few: Few, each_counts: bool) -> None:
    """Fill the results with each number's best cut. Unless `each_counts`, one that cannot win may get none."""
    least, tie, floor = max(rows.least, _ROUNDING * rows.weight), TIE * rows.impurity, -np.inf
    bars, bar_of_one = repeated(0.0), bar_for(rows, 1.0)
    for first in range(0, few.sizes[_N_NUMBERS], WIDTH):
        absent, absent_total = _weigh_missing(node, few, first)
        in_use = bits_for(few.sizes[_N_NUMBERS] - first)
        with_missing = in_use & ~as_bits(repeated(0.0) >= absent)
        store(few.results[_GAINS], first, repeated(-np.inf))
        store(few.results[ABSENCES], first, absent)
        bars = repeated(0.0) if each_counts else bars
        for i in range(len(node.rows)):
            cuts = vector_at(few.values[few.slots[i]], first)
            left, total = _weigh_up_to(cuts, node, few, first)
            for side in range(1 + (with_missing > 0)):
                stray, right = total - left * rows.mean, repeated(rows.weight) - left
                passed = (with_missing if side else in_use) & ~as_bits(are_missing(cuts))
                passed &= as_bits(smaller(left, right) >= least)
                passed &= as_bits(stray * stray >= left * right * bars)
                while passed:
                    lane, passed = lowest_bit(passed), passed & (passed - 1)
                    gain = gain_over(floor, rows, number_in(left, lane), number_in(total, lane))
                    if gain > floor:
                        _offer(few, first + lane, gain, number_in(cuts, lane), side == 1, tie)
                        floor = floor if each_counts else max(floor, gain - 3 * tie)
                        floors = (
                            vector_at(few.results[_GAINS], first) - 3 * tie
                            if each_counts
                            else repeated(floor)
                        )
                        bars = floors * bar_of_one
                left, total = left + absent, total + absent_total
