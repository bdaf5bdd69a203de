"""Putting a number column into ordered bins."""

import numpy as np
from numpy.typing import NDArray

from dtengine.kernels.compiled import Floats, inlined, kernel, number_at

Codes = NDArray[np.uint16]

_HUGE = 1e300


@inlined
def _step_of(value: float, centre: float, spread: float, half: float) -> np.uint64:
    """From 0 to twice `half`, and never falling as the value rises. Long tails are squeezed toward the ends."""
    offset = value - centre
    return np.uint64(half + np.copysign(half - half * spread / (abs(offset) + spread), offset))


@kernel
def bin_numbers(address: int, edges: Floats, codes: Codes, guide: Codes, bins: Codes, limits: Floats) -> None:
    """A value takes the code of the first edge that is not below it. The last two edges are infinity, and the
    last code is for missing values. `limits` gets the lowest and highest value of each code.

    `guide` gets, for each of many steps, how many edges lie in earlier steps. A value is then searched for
    only among the edges of its own step, which are seldom more than two.
    """
    n_edges, half, one = len(edges) - 2, (len(guide) - 2) // 2 * 1.0, np.uint64(1)
    # Any centre and any positive spread give the right bins. These give them soonest.
    centre = min(max(edges[n_edges // 2], -_HUGE), _HUGE)
    spread = (edges[3 * n_edges // 4] - edges[n_edges // 4]) * 0.7
    spread = spread if 1 / _HUGE < spread < _HUGE else 1.0
    for slot in range(len(guide)):
        guide[slot] = 0
    for edge in edges[:n_edges]:
        guide[_step_of(edge, centre, spread, half) + one] += 1
    for slot in range(1, len(guide)):
        guide[slot] += guide[slot - 1]
    last = np.uint64(n_edges + 1)
    for row in range(np.uint64(len(bins))):
        value = number_at(address, row)
        is_missing = np.isnan(value)
        own_step = _step_of(centre if is_missing else value, centre, spread, half)
        found = np.uint64(guide[own_step])
        count = np.uint64(guide[own_step + one]) - found
        while count > 2:
            middle = count >> one
            found += middle * np.uint64(edges[found + middle - one] < value)
            count -= middle
        found += np.uint64(edges[found] < value) + np.uint64(edges[found + one] < value)
        code = bins[row] = codes[found + np.uint64(is_missing) * (last - found)]
        limits[code, 0], limits[code, 1] = min(limits[code, 0], value), max(limits[code, 1], value)
