"""Trying cuts from left to right: between bins, or between sorted rows."""

from dtengine.kernels.compiled import Floats, inlined, step
from dtengine.kernels.grower.ceilings import bar_for, gain_over, narrow_stats
from dtengine.kernels.grower.constraints import is_allowed
from dtengine.kernels.grower.impurity import (
    add_row,
    class_term,
    combine,
    deviance,
    from_terms,
    number_impurity,
    weigh,
)
from dtengine.kernels.grower.state import (
    LEFT,
    POISSON,
    RIGHT,
    TIE,
    TOTAL,
    VARIANCE,
    Cells,
    Found,
    Node,
    Scratch,
    Whole,
)


@inlined
def better(best: Found, gain: float, cut: float, missing_left: bool, left_weight: float, tie: float) -> Found:
    """The better of the two, with one more cut counted. The lower cut wins a tie."""
    is_earlier = cut < best.cut or (cut == best.cut and missing_left < best.missing_left)
    if gain > best.gain + tie or (gain >= best.gain - tie and is_earlier):
        return Found(gain, cut, missing_left, left_weight, best.n_cuts + 1)
    return Found(best.gain, best.cut, best.missing_left, best.left_weight, best.n_cuts + 1)


@step
def scan_edges(
    kind: int,
    node: Node,
    cells: Cells,
    n_cells: int,
    highest: Floats,
    shift: int,
    sums: Floats,
    least: float,
    direction: float,
    missing_left: bool,
    best: Found,
) -> Found:
    """Try a cut after each cell, noting the impurity before each cell in figures[0] and after it in figures[1]."""
    total, stats, lefts = sums[TOTAL], cells.stats, cells.before
    total_weight, before = weigh(kind, total, node.width)
    on_left = weigh(kind, lefts[0], node.width)[1]
    for cell in range(n_cells):
        cells.figures[0, cell] = on_left
        left_weight = left_terms = right_terms = 0.0
        for i in range(node.width):
            left = lefts[cell + 1, i] = lefts[cell, i] + stats[cell, i]
            if kind < VARIANCE:
                left_weight += left
                left_terms += class_term(kind, left)
                right_terms += class_term(kind, total[i] - left)
        if kind >= VARIANCE:
            left_weight, left_sum, left_squares = lefts[cell + 1, 0], lefts[cell + 1, 1], lefts[cell + 1, 2]
            on_left = number_impurity(kind, left_weight, left_sum, left_squares)
            on_right = number_impurity(
                kind, total_weight - left_weight, total[1] - left_sum, total[2] - left_squares
            )
        else:
            on_left = from_terms(kind, left_weight, left_terms)
            on_right = from_terms(kind, total_weight - left_weight, right_terms)
        cells.figures[1, cell], right_weight = on_right, total_weight - left_weight
        if cell + 1 < n_cells and min(left_weight, right_weight) >= least:
            if node.min_rows and not is_allowed(node, lefts[cell + 1], sums, direction):
                continue
            cut = highest[((cells.code[cell] + 1) << shift) - 1]
            best = better(
                best, before - on_left - on_right, cut, missing_left, left_weight, TIE * node.impurity
            )
    return best


@step
def _scan_narrow_rows(
    rows: Whole, node: Node, scratch: Scratch, start: int, stop: int, missing_left: bool, best: Found
) -> Found:
    """As `scan_rows` for two classes or a number, where one product rules out most cuts."""
    keys, order, tie, n_cuts = scratch.keys[0], scratch.order[0], TIE * node.impurity, best.n_cuts
    left, left_total, _ = narrow_stats(rows.kind, scratch.sums[LEFT], 0)
    bar = bar_for(rows, max(best.gain - 2 * tie, 0.0))
    for i in range(start, stop - 1):
        position = order[i]
        outcome = node.values[position] if rows.kind >= VARIANCE else float(node.labels[position])
        left, left_total = left + node.weights[position], left_total + node.weights[position] * outcome
        stray, right = left_total - rows.mean * left, rows.weight - left
        is_cut = (keys[i] < keys[i + 1]) & (min(left, right) >= rows.least)
        n_cuts += is_cut
        if is_cut & (stray * stray >= bar * left * right):
            gain = gain_over(best.gain - 2 * tie, rows, left, left_total)
            best = better(best, gain, keys[i], missing_left, left, tie)
            bar = bar_for(rows, max(best.gain - 2 * tie, 0.0))
    return Found(best.gain, best.cut, best.missing_left, best.left_weight, n_cuts)


@step
def scan_rows(
    kind: int,
    node: Node,
    scratch: Scratch,
    start: int,
    stop: int,
    least: float,
    direction: float,
    missing_left: bool,
    best: Found,
) -> Found:
    """Add sorted rows to the LEFT sums one by one, trying a cut wherever the value changes. The sums are spoiled."""
    left, right, keys, order = scratch.sums[LEFT], scratch.sums[RIGHT], scratch.keys[0], scratch.order[0]
    total_weight, before = weigh(kind, scratch.sums[TOTAL], node.width)
    if not node.min_rows and (kind >= VARIANCE or node.width == 2):
        total = scratch.sums[TOTAL, 1]
        rows = Whole(kind, total_weight, total, total / total_weight, before, least)
        return _scan_narrow_rows(rows, node, scratch, start, stop, missing_left, best)
    combine(right, scratch.sums[TOTAL], -1.0, left, node.width)
    left_weight, left_terms, right_terms = left[0] if kind >= VARIANCE else 0.0, 0.0, 0.0
    for label in range(0 if kind >= VARIANCE else node.width):
        left_weight += left[label]
        left_terms += class_term(kind, left[label])
        right_terms += class_term(kind, right[label])
    total_sum = scratch.sums[TOTAL, 1] if kind >= VARIANCE else 0.0
    for i in range(start, stop):
        position = order[i]
        weight, label = node.weights[position], node.labels[position]
        left_weight += weight
        right_weight = total_weight - left_weight
        if kind >= VARIANCE:
            add_row(kind, left, node, position)
        else:
            left_terms += class_term(kind, left[label] + weight) - class_term(kind, left[label])
            right_terms += class_term(kind, right[label] - weight) - class_term(kind, right[label])
            left[label] += weight
            right[label] -= weight
        if i + 1 < stop and keys[i] < keys[i + 1] and min(left_weight, right_weight) >= least:
            if node.min_rows and not is_allowed(node, left, scratch.sums, direction):
                continue
            if kind == POISSON:
                gain = (
                    left_weight * deviance(left[1] / left_weight)
                    + right_weight * deviance((total_sum - left[1]) / right_weight)
                    - total_weight * deviance(total_sum / total_weight)
                )
            elif kind == VARIANCE:
                gain = (
                    left[1] ** 2 / left_weight
                    + (total_sum - left[1]) ** 2 / right_weight
                    - total_sum**2 / total_weight
                )
            else:
                gain = (
                    before
                    - from_terms(kind, left_weight, left_terms)
                    - from_terms(kind, right_weight, right_terms)
                )
            best = better(best, gain, keys[i], missing_left, left_weight, TIE * node.impurity)
    return best
