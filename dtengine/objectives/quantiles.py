"""Weighted quartiles at every node of a tree, by a wavelet matrix (Claude, Navarro and Ordóñez 2015).

With rows in the order of their leaves, a node's rows are one range. All ranges are searched together, one bit
of the answers' ranks at a time, so the work does not grow with the tree's depth.
"""

import numpy as np

from dtengine.kernels.compiled import Floats, Ints
from dtengine.topology import Shape

_LEVELS = np.array([0.25, 0.5, 0.75])[:, None] + [-1e-9, 1e-9]
"""Just under and just over, so that a quartile that falls between two values is their midpoint."""


def node_quartiles(shape: Shape, leaves: Ints, answers: Floats, weights: Floats) -> Floats:
    """A row of three for each node, with the median in the middle. NaN where no row arrives."""
    if not len(answers):
        return np.full((len(shape.parent), 3), np.nan)
    order = np.argsort(leaves, kind="stable")
    (values, ranks), weights = np.unique(answers[order], return_inverse=True), weights[order]
    ends = np.searchsorted(leaves[order], np.stack([np.arange(len(shape.parent)), shape.end]))[
        ..., None, None
    ]
    totals = np.diff(_running(weights)[ends], axis=0)[0]
    wanted = totals * _LEVELS
    found = np.zeros(wanted.shape, np.intp)
    for bit in reversed(range((len(values) - 1).bit_length())):
        is_low = (ranks >> bit) & 1 == 0
        n_low, low_weight = _running(is_low), np.diff(_running(weights * is_low)[ends], axis=0)[0]
        is_high = wanted > low_weight
        wanted, found = wanted - low_weight * is_high, 2 * found + is_high
        ends = np.where(is_high, n_low[-1] + ends - n_low[ends], n_low[ends])
        order = np.argsort(~is_low, kind="stable")
        ranks, weights = ranks[order], weights[order]
    return np.where(totals[..., 0] > 0, values.take(found, mode="clip").mean(axis=-1), np.nan)


def _running(values: np.ndarray) -> np.ndarray:
    return np.append(0, np.cumsum(values))
