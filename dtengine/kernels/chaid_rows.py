"""CHAID's passes over the rows: to band a number, and to count and split the nodes of a level all at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dtengine.kernels.compiled import Flags, Floats, Ints, kernel

Codes = NDArray[np.uint16]
WEIGHT, SUM, LOWEST, HIGHEST = range(4)

_index = np.uint64


class Placed(NamedTuple):
    """An entry for each row that a tree is grown from."""

    rows: Ints
    nodes: Ints
    """Where it is so far. The kernels work on consecutive nodes, from `first`."""
    answers: Floats
    """Its number, or the code of its class."""
    weights: Floats


@kernel
def weigh_bins(bins: Codes, rows: Ints, weights: Floats, totals: Floats) -> None:
    for place in range(_index(len(rows))):
        totals[bins[_index(rows[place])]] += weights[place]


@kernel
def list_rows_in(bins: Codes, rows: Ints, is_wanted: Flags, places: Ints) -> int:
    """Fill in the places among `rows` of those in the wanted bins, and count them."""
    count = _index(0)
    for place in range(_index(len(rows))):
        places[count] = place
        count += _index(is_wanted[bins[_index(rows[place])]])
    return int(count)


@kernel
def recode(bins: Codes, code_of_bin: Codes, codes: Codes) -> None:
    for row in range(_index(len(bins))):
        codes[row] = code_of_bin[bins[row]]


@kernel
def describe_nodes(placed: Placed, first: int, figures: Floats) -> None:
    """Each node's weight, the weighted sum of its answers, and the lowest and highest of them."""
    for place in range(_index(len(placed.rows))):
        node, answer = _index(placed.nodes[place] - first), placed.answers[place]
        if node < _index(len(figures)):
            figures[node, WEIGHT] += placed.weights[place]
            figures[node, SUM] += placed.weights[place] * answer
            figures[node, LOWEST] = min(figures[node, LOWEST], answer)
            figures[node, HIGHEST] = max(figures[node, HIGHEST], answer)


@kernel
def count_cells(
    placed: Placed, first: int, codes: Codes, inputs: Ints, starts: Ints, means: Floats, tables: Floats
) -> None:
    """Add each row to its node's table, in which the lines of each input begin at its start.

    `means` is empty for classes. Numbers are taken from their node's mean, so that an offset costs no precision.
    """
    for place in range(_index(len(placed.rows))):
        node = _index(placed.nodes[place] - first)
        if node >= _index(len(tables)):
            continue
        table, row, weight = tables[node], _index(placed.rows[place]), placed.weights[place]
        if len(means):
            number = placed.answers[place] - means[node]
            for k in range(_index(len(inputs))):
                line = _index(starts[k] + codes[_index(inputs[k]), row])
                table[line, 0] += weight
                table[line, 1] += weight * number
                table[line, 2] += weight * number**2
        else:
            column = _index(np.int64(placed.answers[place]))
            for k in range(_index(len(inputs))):
                table[_index(starts[k] + codes[_index(inputs[k]), row]), column] += weight


@kernel
def pass_down(placed: Placed, first: int, codes: Codes, tested: Ints, children: Ints) -> None:
    """Move the rows of each node that tests an input to the child for their code."""
    for place in range(_index(len(placed.rows))):
        node = _index(placed.nodes[place] - first)
        if node < _index(len(tested)) and tested[node] >= 0:
            placed.nodes[place] = children[node, codes[_index(tested[node]), _index(placed.rows[place])]]
