"""The best split on categories: a branch for each, or two groups. The result is each cell's branch."""

import numpy as np

from dtengine.kernels.compiled import step
from dtengine.kernels.grower.cells import count_categories
from dtengine.kernels.grower.constraints import dot, is_allowed
from dtengine.kernels.grower.impurity import clear, combine, copy, weigh, x_log_x
from dtengine.kernels.grower.sort import sort_pairs
from dtengine.kernels.grower.state import (
    ABSENT,
    COMMON_IN_CLASS,
    EACH_CATEGORY,
    FILL,
    FRACTIONAL,
    LEARNED,
    LEFT,
    NODE,
    RIGHT,
    ROWS,
    SPARE,
    TIE,
    TOTAL,
    VARIANCE,
    Cells,
    Inputs,
    Node,
    Rules,
    Scratch,
)

_TRY_ALL_GROUPINGS_UP_TO = 10
_MOST_ORDERINGS = 8
_WEIGHT, _ROWS = range(2)


@step
def _fill_with_commonest(rules: Rules, width: int, cells: Cells, n_cells: int, scratch: Scratch) -> int:
    """Add missing rows to the commonest cell, of their class if asked. Returns the commonest code of all."""
    commonest = 0
    for cell in range(n_cells):
        if cells.figures[_WEIGHT, cell] > cells.figures[_WEIGHT, commonest]:
            commonest = cell
    by_class = rules.missing == COMMON_IN_CLASS and rules.impurity < VARIANCE
    for label in range(width):
        chosen = commonest
        for cell in range(n_cells if by_class else 0):
            if cells.stats[cell, label] > cells.stats[chosen, label]:
                chosen = cell
        absent = scratch.sums[ABSENT, label]
        scratch.sums[FILL, label] = cells.code[chosen]
        cells.stats[chosen, label] += absent
        if rules.impurity < VARIANCE or label == 0:
            cells.figures[_WEIGHT, chosen] += absent
    return cells.code[commonest]


@step
def _branch_for_each(
    rules: Rules, node: Node, cells: Cells, n_cells: int, scratch: Scratch
) -> tuple[float, float]:
    """Categories too rare for a leaf may share a branch. Returns the impurity left and the branches' Σ w·log w."""
    rows, pool, enough = cells.figures[_ROWS], scratch.sums[LEFT], node.min_rows or rules.min_leaf
    pool_rows, lightest, n_large = 0.0, -1, 0
    least = enough if rules.pool_rare else 0.0
    for cell in range(n_cells):
        n_large += rows[cell] >= enough
        if rows[cell] < least:
            pool_rows += rows[cell]
        elif lightest < 0 or rows[cell] < rows[lightest]:
            lightest = cell
    joins_pool = lightest if 0 < pool_rows < least else -1

    clear(pool, node.width)
    n_branches, pool_branch, after, sizes = 0, -1, 0.0, 0.0
    for cell in range(n_cells):
        if rows[cell] < least or cell == joins_pool:
            if pool_branch < 0:
                pool_branch, n_branches = n_branches, n_branches + 1
            cells.branch[cell] = pool_branch
            combine(pool, pool, 1.0, cells.stats[cell], node.width)
        else:
            cells.branch[cell], n_branches = n_branches, n_branches + 1
            after += weigh(rules.impurity, cells.stats[cell], node.width)[1]
            sizes += x_log_x(cells.figures[_WEIGHT, cell])
    pool_weight, pool_impurity = weigh(rules.impurity, pool, node.width)
    is_split = n_branches > 1 if rules.pool_rare else n_large > 1
    return after + pool_impurity if is_split else np.inf, sizes + x_log_x(pool_weight)


@step
def _impurity_of_groups(rules: Rules, node: Node, scratch: Scratch) -> float:
    """With the LEFT sums as one group and the rest of TOTAL as the other."""
    width = node.width
    if node.min_rows and not is_allowed(node, scratch.sums[LEFT], scratch.sums, 0.0):
        return np.inf
    combine(scratch.sums[RIGHT], scratch.sums[TOTAL], -1.0, scratch.sums[LEFT], width)
    left_weight, on_left = weigh(rules.impurity, scratch.sums[LEFT], width)
    right_weight, on_right = weigh(rules.impurity, scratch.sums[RIGHT], width)
    return on_left + on_right if min(left_weight, right_weight) >= rules.min_leaf else np.inf


@step
def _try_every_grouping(rules: Rules, node: Node, cells: Cells, n_cells: int, scratch: Scratch) -> float:
    left, least, best_members, members = scratch.sums[LEFT], np.inf, 0, 0
    clear(left, node.width)
    # In Gray code order, each grouping differs from the last by one cell.
    for number in range(1, 1 << (n_cells - 1)):
        cell = 0
        while not number >> cell & 1:
            cell += 1
        members ^= 1 << cell
        combine(left, left, 1.0 if members >> cell & 1 else -1.0, cells.stats[cell], node.width)
        after = _impurity_of_groups(rules, node, scratch)
        if after < least - TIE * node.impurity:
            least, best_members = after, members
    for cell in range(n_cells):
        cells.branch[cell] = best_members >> cell & 1
    return least


@step
def _try_orderings(rules: Rules, node: Node, cells: Cells, n_cells: int, scratch: Scratch) -> float:
    """Order the cells by mean or by a class's share, and cut that order. Exact for a number or two classes."""
    left, untried, least = scratch.sums[LEFT], scratch.sums[SPARE], np.inf
    copy(untried, scratch.sums[TOTAL], node.width)
    is_exact = rules.impurity >= VARIANCE or node.width == 2
    for _ in range(1 if is_exact else min(node.width, _MOST_ORDERINGS)):
        label = 1
        for other in range(0 if is_exact else node.width):
            if untried[other] > untried[label]:
                label = other
        untried[label] = -1.0
        for cell in range(n_cells):
            scratch.keys[0, cell], scratch.order[0, cell] = (
                cells.stats[cell, label] / cells.figures[_WEIGHT, cell],
                cell,
            )
        sort_pairs(scratch.keys, scratch.order, 0, n_cells)
        clear(left, node.width)
        last_left = -1
        for i in range(n_cells - 1):
            combine(left, left, 1.0, cells.stats[scratch.order[0, i]], node.width)
            after = _impurity_of_groups(rules, node, scratch)
            if after < least - TIE * node.impurity:
                least, last_left = after, i
        for i in range(n_cells if last_left >= 0 else 0):
            cells.branch[scratch.order[0, i]] = i > last_left
    return least


@step
def best_grouping(
    inputs: Inputs, attribute: int, rules: Rules, node: Node, cells: Cells, scratch: Scratch
) -> tuple[float, float, int, float]:
    """The gain, Σ w·log w of the branches, the number of cells, and the code that stands in for a missing one."""
    kind, width, sums, n_bins = rules.impurity, node.width, scratch.sums, inputs.n_bins[attribute]
    n_cells, stand_in = count_categories(kind, inputs, attribute, node, cells, scratch), np.nan
    if rules.missing == LEARNED and weigh(kind, sums[ABSENT], width)[0] > 0:
        cells.code[n_cells] = n_bins
        copy(cells.stats[n_cells], sums[ABSENT], width)
        n_cells += 1
    if n_cells < 2:
        return -np.inf, 0.0, n_cells, stand_in
    for cell in range(n_cells):
        cells.figures[_WEIGHT, cell] = weigh(kind, cells.stats[cell], width)[0]
    if rules.missing != LEARNED and rules.missing != FRACTIONAL:
        stand_in = _fill_with_commonest(rules, width, cells, n_cells, scratch)
    for cell in range(n_cells):
        cells.figures[_ROWS, cell] = (
            dot(cells.stats[cell], sums[ROWS], width) if node.min_rows else cells.figures[_WEIGHT, cell]
        )
    combine(sums[TOTAL], sums[NODE], -1.0 if rules.missing == FRACTIONAL else 0.0, sums[ABSENT], width)
    total_weight, before = weigh(kind, sums[TOTAL], width)

    if inputs.form[attribute] == EACH_CATEGORY:
        after, sizes = _branch_for_each(rules, node, cells, n_cells, scratch)
        return before - after, sizes, n_cells, stand_in
    # An order holds the best grouping of two classes or a number, unless the limit on leaves forbids it.
    lightest = np.inf
    for cell in range(n_cells):
        lightest = min(lightest, cells.figures[_ROWS, cell])
    has_best_order = (kind >= VARIANCE or width == 2) and lightest >= (node.min_rows or rules.min_leaf)
    if n_cells <= _TRY_ALL_GROUPINGS_UP_TO and not has_best_order:
        after = _try_every_grouping(rules, node, cells, n_cells, scratch)
    else:
        after = _try_orderings(rules, node, cells, n_cells, scratch)
    first_branch, first_weight = cells.branch[0], 0.0
    for cell in range(n_cells):
        cells.branch[cell] = cells.branch[cell] != first_branch
        first_weight += cells.figures[_WEIGHT, cell] * (cells.branch[cell] == 0)
    return before - after, x_log_x(first_weight) + x_log_x(total_weight - first_weight), n_cells, stand_in
