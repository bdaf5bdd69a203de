"""The best threshold on a number: bin edges first, then the rows of the bins that could hide a better one."""

import numpy as np

from dtengine.kernels.compiled import Floats, inlined, step, whole
from dtengine.kernels.grower.ceilings import most_inside, narrow_stats
from dtengine.kernels.grower.cells import count_cells
from dtengine.kernels.grower.constraints import is_allowed
from dtengine.kernels.grower.impurity import (
    clear,
    combine,
    copy,
    least_added,
    weigh,
)
from dtengine.kernels.grower.rows import bucket_open_rows, fill_with_medians, is_mixed, sort_known
from dtengine.kernels.grower.scans import better, scan_edges, scan_rows
from dtengine.kernels.grower.sort import sort_pairs
from dtengine.kernels.grower.state import (
    ABSENT,
    COMMON,
    COMMON_IN_CLASS,
    FRACTIONAL,
    LEARNED,
    LEFT,
    N_BINS,
    NODE,
    POISSON,
    RIGHT,
    TIE,
    TOTAL,
    VARIANCE,
    Cells,
    Found,
    Inputs,
    Node,
    Rules,
    Scratch,
    Whole,
)

_FEWEST_BINS = 16
_BINS_SQUARED_PER_ROW = 24
_STATS_PER_ROW = 2
"""Above this, sorting the rows is quicker than counting them into bins."""
_COUNT_CUTS_EXACTLY_UP_TO = 2000
"""Above this weight, C4.5's penalty takes each row of a wide bin for a cut. It is slight by then."""


@inlined
def _merged(n_bins: int, n_rows: int) -> tuple[int, int]:
    """Sweeping bins costs more than counting a few rows, so smaller nodes merge them in twos, fours and so on."""
    shift = 0
    while n_bins > _FEWEST_BINS and n_bins * n_bins > _BINS_SQUARED_PER_ROW * n_rows:
        shift, n_bins = shift + 1, (n_bins + 1) // 2
    return shift, n_bins


@inlined
def _most_in_cell(rows: Whole, width: int, cells: Cells, cell: int, sums: Floats, floor: float) -> float:
    """A ceiling on the gain of the cuts inside it, which is made tight only where it could reach `floor`."""
    most = rows.impurity - cells.figures[0, cell] - cells.figures[1, cell]
    if most < floor or rows.kind == POISSON:
        return most
    if width == 2 or rows.kind == VARIANCE:
        left, left_total, _ = narrow_stats(rows.kind, cells.before[cell], 0)
        return most_inside(rows, left, left_total, narrow_stats(rows.kind, cells.stats[cell], 0), floor)
    combine(sums[RIGHT], sums[TOTAL], -1.0, cells.before[cell + 1], width)
    return most - least_added(rows.kind, cells.before[cell], cells.stats[cell], sums[RIGHT], width)


@inlined
def _mark_cells(
    inputs: Inputs,
    attribute: int,
    rows: Whole,
    width: int,
    cells: Cells,
    n_cells: int,
    shift: int,
    sums: Floats,
    floor: float,
) -> tuple[int, float]:
    """Give slot 0 to each bin that could hide a gain of `floor`. Returns the last such cell and their ceiling."""
    slots, last_open, ceiling = cells.branch, -1, -np.inf
    for code in range(((inputs.n_bins[attribute] - 1) >> shift) + 1):
        slots[code] = -1
    slots[N_BINS >> shift] = -1
    for cell in range(n_cells):
        if is_mixed(inputs, attribute, cells.code[cell], shift):
            most = _most_in_cell(rows, width, cells, cell, sums, floor)
            if most >= floor and most > -np.inf:
                slots[cells.code[cell]], last_open, ceiling = 0, cell, max(ceiling, most)
    return last_open, ceiling


@inlined
def _scan_open_cells(
    rows: Whole,
    node: Node,
    cells: Cells,
    last_open: int,
    scratch: Scratch,
    direction: float,
    missing_left: bool,
    best: Found,
) -> Found:
    start = 0
    for cell in range(last_open + 1):
        stop = whole(cells.branch[cells.code[cell]])
        if stop > start + 1:
            sort_pairs(scratch.keys, scratch.order, start, stop)
            copy(scratch.sums[LEFT], cells.before[cell], node.width)
            best = scan_rows(rows.kind, node, scratch, start, stop, rows.least, direction, missing_left, best)
        start = max(start, stop)
    return best


@step
def best_threshold(
    inputs: Inputs,
    attribute: int,
    rules: Rules,
    node: Node,
    cells: Cells,
    scratch: Scratch,
    direction: float,
    needed: float,
    opens: bool,
) -> tuple[Found, float, float]:
    """The best cut, the value that stands in for a missing one, and the most that an unopened bin could gain.

    With `opens`, the cut is exact unless it gains less than `needed`.
    """
    kind, width, sums, n_bins = rules.impurity, node.width, scratch.sums, whole(inputs.n_bins[attribute])
    shift, n_bins = (0, n_bins) if rules.penalize_cuts else _merged(n_bins, len(node.rows))
    best, stand_in = Found(-np.inf, np.inf, False, 0.0, 0.0), np.nan
    fills = rules.missing == COMMON or rules.missing == COMMON_IN_CLASS

    by_rows = n_bins * width > _STATS_PER_ROW * len(node.rows) or (
        rules.penalize_cuts and node.weight <= _COUNT_CUTS_EXACTLY_UP_TO and not inputs.is_discrete[attribute]
    )
    n_cells = known = 0
    if not by_rows:
        n_cells = count_cells(
            kind, inputs.bins[attribute], n_bins, N_BINS >> shift, shift, node, cells, scratch
        )
        by_rows = fills and weigh(kind, sums[ABSENT], width)[0] > 0
    if by_rows:
        known = sort_known(inputs, attribute, kind, node, cells.branch, scratch)
        if fills and 0 < known < len(node.rows):
            stand_in, known = fill_with_medians(rules, node, scratch, known), len(node.rows)
            clear(sums[ABSENT], width)
    absent_weight, absent_impurity = weigh(kind, sums[ABSENT], width)
    combine(sums[TOTAL], sums[NODE], -1.0 if rules.missing == FRACTIONAL else 0.0, sums[ABSENT], width)
    before, known_weight = weigh(kind, sums[TOTAL], width)[1], node.weight - absent_weight
    least = rules.min_leaf
    if rules.penalize_cuts:
        # C4.5's floor on each side of a cut, which keeps it from peeling off a few rows at a time.
        least = max(least, min(25.0, 0.1 * known_weight / max(rules.n_classes, 2)) * (1 - TIE))

    weight, total, _ = narrow_stats(kind, sums[TOTAL], 0)
    rows = Whole(kind, weight, total, total / weight, before, least)
    n_sides = 2 if rules.missing == LEARNED and absent_weight > 0 else 1
    n_cuts, bound = 0.0, -np.inf
    for side in range(n_sides):
        clear(sums[LEFT], width)
        combine(sums[LEFT], sums[LEFT], float(side), sums[ABSENT], width)
        if by_rows:
            best = scan_rows(kind, node, scratch, 0, known, least, direction, side == 1, best)
            n_cuts = best.n_cuts
            continue
        counted = best.n_cuts
        copy(cells.before[0], sums[LEFT], width)
        best = scan_edges(
            kind,
            node,
            cells,
            n_cells,
            inputs.highest[attribute],
            shift,
            sums,
            least,
            direction,
            side == 1,
            best,
        )
        n_cuts += best.n_cuts - counted
        for cell in range(n_cells if rules.penalize_cuts else 0):
            if is_mixed(inputs, attribute, cells.code[cell], shift):
                n_cuts += max(weigh(kind, cells.stats[cell], width)[0] - 1, 0.0)
        floor = max(best.gain, needed) - 2 * TIE * node.impurity
        last_open, most = _mark_cells(inputs, attribute, rows, width, cells, n_cells, shift, sums, floor)
        if not opens:
            bound = max(bound, most + 2 * TIE * node.impurity)
        elif last_open >= 0:
            bucket_open_rows(inputs, attribute, shift, node.rows, cells.branch, scratch)
            best = _scan_open_cells(rows, node, cells, last_open, scratch, direction, side == 1, best)

    if n_sides == 2 and min(known_weight, absent_weight) >= least:
        combine(sums[LEFT], sums[TOTAL], -1.0, sums[ABSENT], width)
        gain = before - weigh(kind, sums[LEFT], width)[1] - absent_impurity
        if not node.min_rows or is_allowed(node, sums[LEFT], sums, 0.0):
            best = better(best, gain, np.inf, False, known_weight, TIE * node.impurity)
    return (
        Found(best.gain, best.cut, best.missing_left, best.left_weight, max(n_cuts, 1.0)),
        stand_in,
        bound,
    )
