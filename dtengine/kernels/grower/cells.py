"""Counting a node's rows into the bins of one attribute."""

import numpy as np
from numpy.typing import NDArray

from dtengine.kernels.compiled import Floats, inlined, lowest_bit, step, whole
from dtengine.kernels.grower.impurity import clear, deviance
from dtengine.kernels.grower.state import ABSENT, GINI, POISSON, VARIANCE, Cells, Inputs, Node, Scratch
from dtengine.kernels.grower.subtraction import copy_kept


@inlined
def add_to_bin(
    kind: int, histogram: Floats, code: int, width: int, weight: float, label: int, value: float
) -> None:
    first = whole(code) * width
    if kind >= VARIANCE:
        histogram[first] += weight
        histogram[first + 1] += weight * value
        histogram[first + 2] += weight * deviance(value) if kind == POISSON else weight * value * value
    else:
        histogram[first + label] += weight


@inlined
def _take_bin(histogram: Floats, first: int, out: Floats, width: int) -> bool:
    """Move a bin's stats out, leaving zeros, and say whether it had rows."""
    filled = False
    for i in range(width):
        out[i] = histogram[first + i]
        filled |= out[i] != 0
        histogram[first + i] = 0.0
    return filled


@step
def count_cells(
    kind: int,
    bins: NDArray[np.uint16],
    n_bins: int,
    missing: int,
    shift: int,
    node: Node,
    cells: Cells,
    scratch: Scratch,
) -> int:
    """Fill the cells in bin order, and the ABSENT sums with the missing rows. Returns the number of cells.

    A code is shifted right to find its bin. `n_bins` and `missing` are already shifted.
    """
    histogram, rows, weights, width = cells.histogram, node.rows, node.weights, node.width
    # Each kind gets a loop of its own, with no test inside.
    for i in range(len(rows) if kind == VARIANCE else 0):
        code = bins[rows[i]] >> shift
        add_to_bin(VARIANCE, histogram, code, width, weights[i], 0, node.values[i])
    for i in range(len(rows) if kind == POISSON else 0):
        code = bins[rows[i]] >> shift
        add_to_bin(POISSON, histogram, code, width, weights[i], 0, node.values[i])
    for i in range(0 if kind >= VARIANCE else len(rows)):
        code = bins[rows[i]] >> shift
        add_to_bin(GINI, histogram, code, width, weights[i], node.labels[i], 0.0)

    clear(scratch.sums[ABSENT], node.width)
    _take_bin(histogram, missing * node.width, scratch.sums[ABSENT], node.width)
    n_cells = 0
    if 2 * len(rows) >= n_bins:
        for code in range(n_bins):
            cells.code[n_cells] = code
            n_cells += _take_bin(histogram, code * width, cells.stats[n_cells], width)
        return n_cells
    # A few rows among many bins are found sooner through a bit for each bin.
    for row in rows:
        code = whole(bins[row]) >> shift
        cells.marks[code >> 6] |= 1 << (code & 63)
    cells.marks[missing >> 6] &= ~(1 << (missing & 63))
    for word in range((n_bins + 63) >> 6):
        marks, cells.marks[word] = cells.marks[word], 0
        while marks:
            code, marks = 64 * word + lowest_bit(marks), marks & (marks - 1)
            cells.code[n_cells] = code
            n_cells += _take_bin(histogram, code * width, cells.stats[n_cells], width)
    return n_cells


@inlined
def count_categories(
    kind: int, inputs: Inputs, attribute: int, node: Node, cells: Cells, scratch: Scratch
) -> int:
    """As `count_cells`, but from the node's kept bins if it has them."""
    n_bins, first, n_cells = inputs.n_bins[attribute], inputs.first_kept[attribute], 0
    if not len(node.kept):
        return count_cells(kind, inputs.bins[attribute], n_bins, n_bins, 0, node, cells, scratch)
    for code in range(n_bins):
        cells.code[n_cells] = code
        n_cells += copy_kept(kind, node, first + code, first + code + 1, cells.stats[n_cells], 0)
    copy_kept(kind, node, first + n_bins, first + n_bins + 1, scratch.sums[ABSENT], 0)
    return n_cells
