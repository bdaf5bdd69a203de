"""Putting a number column into ordered bins."""

import numpy as np
from numpy.typing import NDArray

from dtengine.kernels.compiled import Floats, Ints, inlined, kernel, number_at, whole

Codes = NDArray[np.uint16]

_HUGE = 1e300
_BLOCK = 1024


@inlined
def _step_of(value: float, centre: float, spread: float, half: float) -> int:
    """From 0 to twice `half`, and never falling as the value rises. Long tails are squeezed toward the ends."""
    offset = value - centre
    return int(half + np.copysign(half - half * spread / (abs(offset) + spread), offset))


@kernel
def bin_numbers(address: int, edges: Floats, codes: Codes, guide: Codes, bins: Codes, limits: Floats) -> None:
    """A value takes the code of the first edge that is not below it. The last two edges are infinity, and the
    last code is for missing values. `limits` gets the lowest and highest value of each code.

    `guide` gets, for each of many steps, how many edges lie in earlier steps. A value is then searched for
    only among the edges of its own step, which are seldom more than two.
    """
    n_edges, half = len(edges) - 2, (len(guide) - 2) // 2 * 1.0
    # Any centre and any positive spread give the right bins. These give them soonest.
    centre = min(max(edges[n_edges // 2], -_HUGE), _HUGE)
    spread = (edges[3 * n_edges // 4] - edges[n_edges // 4]) * 0.7
    spread = spread if 1 / _HUGE < spread < _HUGE else 1.0
    for slot in range(len(guide)):
        guide[slot] = 0
    for edge in edges[:n_edges]:
        guide[_step_of(edge, centre, spread, half) + 1] += 1
    for slot in range(1, len(guide)):
        guide[slot] += guide[slot - 1]
    for first in range(0, len(bins), _BLOCK):
        end = min(first + _BLOCK, len(bins))
        # In a loop of their own, the divisions are done several at a time.
        for row in range(first, end):
            value = number_at(address, row)
            bins[row] = _step_of(centre if np.isnan(value) else value, centre, spread, half)
        for row in range(first, end):
            value, found = number_at(address, row), whole(guide[bins[row]])
            count = guide[bins[row] + 1] - found
            while count > 2:
                middle = count >> 1
                found += middle * (edges[found + middle - 1] < value)
                count -= middle
            found += (edges[found] < value) + (edges[found + 1] < value)
            bins[row] = codes[found + np.isnan(value) * (n_edges + 1 - found)]
        # Apart again, or each search would wait to learn where the last one's limits are stored.
        for row in range(first, end):
            value, code = number_at(address, row), bins[row]
            limits[code, 0], limits[code, 1] = min(limits[code, 0], value), max(limits[code, 1], value)


@kernel
def take_rows(bins: Codes, rows: Ints, taken: Codes) -> None:
    """As `bins.take(rows, axis=1)`, in a third of the time."""
    for attribute in range(len(bins)):
        for position in range(len(rows)):
            taken[attribute, position] = bins[attribute, rows[position]]
