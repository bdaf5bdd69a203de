"""Where in the gap between two training values a threshold goes. It is short to read, and used as read."""

import numpy as np
from numpy.typing import NDArray

from dtengine.data.kinds import Kind
from dtengine.data.text import CLOCK_STEPS, SECONDS_PER_DAY
from dtengine.kernels.compiled import Floats

_EXACT_POWERS = 22
"""Powers of ten up to this are exact floats, so rounding with them gives a number that prints short."""
_POWERS = 10.0 ** np.arange(_EXACT_POWERS + 1)


def rounding_of(kind: Kind) -> int:
    """Which values count as round: those of numbers (0), dates (1) or the clock (2)."""
    return 2 if kind.is_clock else int(kind is Kind.DATE)


def thresholds_between(below: Floats, above: Floats, rounding: NDArray[np.int8]) -> Floats:
    """The roundest value near the middle of each gap. NaN stays NaN, and a gap open above gives infinity."""
    chosen = np.where(np.isinf(above), np.inf, below)
    is_open = np.isfinite(above)
    for code, place in enumerate((_round_numbers, _round_dates, _round_times)):
        if (gaps := is_open & (rounding == code)).any():
            chosen[gaps] = place(below[gaps], above[gaps])
    return chosen


def _round_numbers(below: Floats, above: Floats) -> Floats:
    middle, reach = below / 2 + above / 2, above / 4 - below / 4
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        decimals = np.nan_to_num(-np.floor(np.log10(reach)))
        chosen = below
        # From fine to coarse, so that the roundest that fits is the one left.
        for coarser in (-1, 0, 1, 2):
            digits = np.clip(decimals - coarser, -_EXACT_POWERS, _EXACT_POWERS).astype(np.intp)
            power = _POWERS.take(np.abs(digits))
            rounded = np.where(digits > 0, np.rint(middle * power) / power, np.rint(middle / power) * power)
            fits = (np.abs(rounded - middle) <= reach) & (below <= rounded) & (rounded < above)
            chosen = np.where(fits, rounded, chosen)
        # Between neighbouring whole numbers, "≤ 2" reads better than "≤ 2.5".
        return np.where((above - below == 1) & (below == np.rint(below)), below, chosen) + 0.0


def _round_dates(below: Floats, above: Floats) -> Floats:
    chosen = below
    for unit in (1, 60, 3600, SECONDS_PER_DAY):
        rounded = np.floor((below + above) / 2 / unit) * unit
        chosen = np.where((below <= rounded) & (rounded < above), rounded, chosen)
    return chosen


def _round_times(below: Floats, above: Floats) -> Floats:
    chosen = below
    for unit in CLOCK_STEPS:
        earlier = np.floor((below + above) / 2 / unit) * unit
        for rounded in (earlier + unit, earlier):
            chosen = np.where((below <= rounded) & (rounded < above), rounded, chosen)
    return chosen
