"""Sets of rows with one bit a row, so that a rule is the AND of its conditions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtengine.data.column import UNSEEN
from dtengine.kernels.compiled import Flags, Longs
from dtengine.kernels.cover import Bits
from dtengine.tree.conditions import Condition


def packed(flags: Flags) -> Bits:
    words = np.zeros(-(-len(flags) // 64), np.uint64)
    words.view(np.uint8)[: -(-len(flags) // 8)] = np.packbits(flags, bitorder="little")
    return words


def rows_in(bits: Bits) -> Longs:
    words = np.flatnonzero(bits)
    places = np.flatnonzero(np.unpackbits(bits[words].view(np.uint8), bitorder="little").view(bool))
    return words[places >> 6] * 64 + (places & 63)


def meeting(condition: Condition, values: NDArray[Any]) -> Bits:
    """The rows for which `condition.holds`, found more quickly."""
    if condition.attribute.kind.coded:
        # The negative codes index from the end.
        codes = np.roll(np.arange(UNSEEN, len(condition.attribute.labels)), UNSEEN)
        return packed(condition.holds(codes).take(values))
    if condition.takes_missing:
        return packed(~((values <= condition.above) | (values > condition.up_to)))
    return packed((values > condition.above) & (values <= condition.up_to))
