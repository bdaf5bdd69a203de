"""Gains and their limits for two classes or a numeric target, where a set of rows is a weight and one total.

The total is the weight of the second class, or the sum of the target less the node's mean. Gain is convex in
the weight and total on a cut's left, so the cuts inside a bin gain no more than the corners of a region that
holds them all.
"""

import numpy as np

from dtengine.kernels.compiled import Floats, inlined, step
from dtengine.kernels.grower.impurity import class_term, deviance, from_terms, number_impurity, squared_error
from dtengine.kernels.grower.state import ENTROPY, LEAF_SLACK, POISSON, VARIANCE, Whole

_ROUNDING = 1e-14


@inlined
def bin_width(kind: int) -> int:
    """A bin of the screen holds two classes, or a number's three stats and its count of rows, if that is known."""
    return 4 if kind >= VARIANCE else 2


@inlined
def narrow_stats(kind: int, stats: Floats, index: int) -> tuple[float, float, float]:
    """The weight, total and sum of squares of one of the screen's bins, or with index 0 of any stats."""
    first = index * bin_width(kind)
    head, tail = stats[first], stats[first + 1]
    return (head, tail, stats[first + 2]) if kind >= VARIANCE else (head + tail, tail, 0.0)


@inlined
def holds_one_row(kind: int, histogram: Floats, index: int) -> bool:
    """As far as one of the screen's bins can tell."""
    return kind >= VARIANCE and histogram[index * bin_width(kind) + 3] == 1


@inlined
def impurity_of(kind: int, weight: float, total: float, squares: float) -> float:
    """For POISSON, less the deviance of its rows from the node's rate, which no split changes."""
    if kind >= VARIANCE:
        return number_impurity(kind, weight, total, squares * (kind == VARIANCE))
    return from_terms(kind, weight, class_term(kind, weight - total) + class_term(kind, total))


@inlined
def _gain_of_stray(rows: Whole, weight: float, stray: float) -> float:
    return stray * stray * rows.weight / (weight * (rows.weight - weight))


@inlined
def gain_over(floor: float, rows: Whole, weight: float, total: float) -> float:
    """The gain of a cut, given what lies on its left. If that is under `floor`, perhaps just a ceiling that is too."""
    stray, right, right_total = total - rows.mean * weight, rows.weight - weight, rows.total - total
    if rows.kind == VARIANCE:
        return _gain_of_stray(rows, weight, stray)
    # A divergence is a mean of 1 / variance between a side's rate and the node's. That is convex, so a chord tops it.
    if rows.kind == POISSON:
        rate, events, right_events = 1 + rows.mean, weight + total, right + right_total
        most = stray * stray * (2 * rows.weight / (weight * right * rate) + 1 / events + 1 / right_events) / 3
        if most < floor and min(events, right_events) > 0:
            return most
        return rate * (weight * deviance(stray / weight / rate) + right * deviance(-stray / right / rate))
    if rows.kind == ENTROPY:
        at_sides = weight / (total * (weight - total)) + right / (right_total * (right - right_total))
        at_node = rows.weight / (weight * right * rows.mean * (1 - rows.mean))
        most = stray * stray * (2 * at_node + at_sides) / (6 * np.log(2.0))
        if most < floor and min(total, weight - total, right_total, right - right_total) > 0:
            return most
    on_right = impurity_of(rows.kind, right, right_total, 0.0)
    return rows.impurity - impurity_of(rows.kind, weight, total, 0.0) - on_right


@inlined
def squared_reach(weight: float, total: float, squares: float) -> float:
    """Any part of a bin has a sum within the root of this of its share of the bin's."""
    return (squares * weight * (1 - _ROUNDING) - total * total) / 4


@step
def _most_of_counts(
    rows: Whole,
    before: float,
    inside: float,
    line: tuple[float, float, float, float],
    reach: float,
    floor: float,
) -> float:
    """Given the events before a bin and inside it, and the weight and total at each end of its cuts, were it even."""
    start, at_start, end, at_end = line
    most = max(
        gain_over(floor, rows, start, before + inside - start), gain_over(floor, rows, end, before - end)
    )
    # That suits rare events. Frequent ones keep close to the line, if no side is then left with fewer than none.
    if most > floor and start + at_start >= reach and end + at_end + reach <= rows.weight + rows.total:
        near = -np.inf
        for weight, total in (
            (start, at_start - reach),
            (start, at_start + reach),
            (end, at_end - reach),
            (end, at_end + reach),
        ):
            near = max(near, gain_over(floor, rows, weight, total))
        return min(most, near)
    return most


@inlined
def most_inside(
    rows: Whole, left: float, left_total: float, inside: tuple[float, float, float], floor: float
) -> float:
    """A ceiling on the gain of the cuts in a bin. Corners that leave a side too light are drawn in."""
    (weight, total, squares), least = inside, rows.least * (1 + LEAF_SLACK)
    if min(left + weight, rows.weight - left) < rows.least:
        return -np.inf
    start, end = min(max(left, least), left + weight), max(min(left + weight, rows.weight - least), left)
    if rows.kind < VARIANCE:
        others = weight - total
        without, within = min(max(left + others, start), end), min(max(left + total, start), end)
        return max(
            gain_over(floor, rows, without, left_total + max(without - left - others, 0.0)),
            gain_over(floor, rows, within, left_total + min(within - left, total)),
        )
    stray, slope, reach = (
        left_total - rows.mean * left,
        total / weight - rows.mean,
        np.sqrt(max(squared_reach(weight, total, squares), 0.0)),
    )
    if rows.kind == POISSON:
        at_start, at_end = (
            left_total + (start - left) * total / weight,
            left_total + (end - left) * total / weight,
        )
        return _most_of_counts(
            rows, left + left_total, weight + total, (start, at_start, end, at_end), reach, floor
        )
    first = _gain_of_stray(rows, start, abs(stray + (start - left) * slope) + reach)
    last = _gain_of_stray(rows, end, abs(stray + (end - left) * slope) + reach)
    # Near either end, the tighter limit is to leave no error at all among the bin's own rows.
    sides = squared_error(left, left_total, 0.0)
    sides += squared_error(rows.weight - left - weight, rows.total - left_total - total, 0.0)
    return min(max(first, last), squares - sides - rows.mean * rows.total)


@inlined
def bar_for(rows: Whole, gain: float) -> float:
    """No cut gains more unless its total's stray from the mean, squared, passes this times both its sides' weights.

    That is exact for Gini and variance. For entropy and deviance it holds because chi-square is never below divergence.
    """
    if rows.kind == ENTROPY:
        return gain * np.log(2.0) * rows.mean * (1 - rows.mean) / rows.weight
    if rows.kind == POISSON:
        return gain * (1 + rows.mean) / rows.weight / 2
    return gain / rows.weight / (1 if rows.kind == VARIANCE else 2)
