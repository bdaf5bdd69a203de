"""Cutting numbers and dates into bands whose edges are easy to read."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtengine.data.column import MISSING, Attribute, Column
from dtengine.data.kinds import Kind
from dtengine.data.text import CLOCK_STEPS, SECONDS_PER_DAY, value_text
from dtengine.data.unfit import spread_sample
from dtengine.errors import DataError

Edges = tuple[float, ...]
"""Rising. A value on an edge is in the lower band."""

MOST_BANDS = 1000

_SLACK = 0.1
"""The share of a band by which an edge may move to reach a rounder value."""
_QUANTILE_ROWS = 50_000
_FEW_EDGES = 32


def equal_width_edges(column: Column, count: int) -> Edges:
    """Edges of `count` bands of about the same width."""
    check_bands(column, count)
    low, high = (float(end.reduce(column.values, initial=np.nan)) for end in (np.fmin, np.fmax))
    if not low < high:
        return ()
    width = high / count - low / count
    whole = _whole_steps(column)
    exact = (low + width * step for step in range(1, count))
    edges = {_readable(column, edge - _SLACK * width, edge + _SLACK * width, edge, whole) for edge in exact}
    if whole:
        # Among whole numbers, 2 cuts just where 2.5 does.
        edges = {edge - edge % _step(column) for edge in edges}
    return tuple(sorted(edge for edge in edges if edge < high))


def equal_count_edges(column: Column, count: int) -> Edges:
    """Edges of up to `count` bands with about as many rows each. Ties may leave fewer."""
    check_bands(column, count)
    values = _sorted_present(spread_sample(column.values, _QUANTILE_ROWS))
    if len(values) < _QUANTILE_ROWS / 10:
        values = _sorted_present(column.values)
    whole = _whole_steps(column)
    edges: list[float] = []
    # Sharing out what is left, band by band, keeps one very common value from using up the edges.
    for bands_left in range(count, 1, -1):
        if not len(values) or values[0] == values[-1]:
            break
        size, last = len(values) / bands_left, np.searchsorted(values, values[-1]) - 1
        places = (min(max(round(size * share) - 1, 0), last) for share in (1 - _SLACK, 1, 1 + _SLACK))
        low, ideal, high = (float(values[place]) for place in places)
        above = float(values[np.searchsorted(values, high, "right")])
        edges.append(_readable(column, low, above, ideal, whole))
        values = values[np.searchsorted(values, edges[-1], "right") :]
    return tuple(edges)


def edge_between(column: Column, below: float, above: float) -> float:
    """The roundest edge that parts two neighbouring values."""
    return _readable(column, below, above, below, _whole_steps(column))


def checked_edges(attribute: Attribute, edges: Iterable[float]) -> Edges:
    rising = tuple(sorted({float(edge) for edge in edges}))
    check_bands(attribute, len(rising) + 1)
    if not np.isfinite(rising).all():
        raise DataError(f"The band edges of “{attribute.name}” must be finite numbers.")
    return rising


def check_bands(attribute: Attribute, count: int) -> None:
    if attribute.kind.coded:
        raise DataError(f"“{attribute.name}” holds categories. Only numbers and dates can be cut into bands.")
    if not 1 <= count <= MOST_BANDS:
        raise DataError(f"Choose from 1 to {MOST_BANDS:,} bands for “{attribute.name}”, not {count:,}.")


def band_labels(attribute: Attribute, edges: Sequence[float]) -> list[str]:
    texts = [value_text(attribute, edge) for edge in edges]
    if not texts:
        return ["Any value"]
    return [f"≤ {texts[0]}", *(f"> {low} to {high}" for low, high in pairwise(texts)), f"> {texts[-1]}"]


def band_codes(values: NDArray[np.float64], edges: Sequence[float]) -> NDArray[Any]:
    """Each value's band, or MISSING."""
    codes: NDArray[Any]
    if len(edges) > _FEW_EDGES:
        codes = np.searchsorted(edges, values)
    else:
        # Comparisons are vectorised, while a binary search mispredicts its branches.
        codes = np.zeros(len(values), np.int8)
        for edge in edges:
            codes += (values > edge).view(np.int8)
    codes[np.isnan(values)] = MISSING
    return codes


def _sorted_present(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.sort(values[~np.isnan(values)])


def _step(column: Column) -> int:
    return SECONDS_PER_DAY if column.kind is Kind.DATE else 1


def _whole_steps(column: Column) -> bool:
    """Whether the values are whole numbers, or dates with no time of day."""
    steps = spread_sample(column.values) / _step(column)
    return not (steps > np.floor(steps)).any()


def _readable(column: Column, low: float, high: float, ideal: float, whole: bool) -> float:
    """The roundest value that is at least `low` and under `high`. Among equals, the nearest to `ideal`."""
    if column.kind is Kind.DATE:
        pairs = _round_dates(ideal, whole)
    elif column.kind.is_clock:
        pairs = ((ideal // step * step, ideal // step * step + step) for step in reversed(CLOCK_STEPS))
    else:
        pairs = _round_numbers(ideal, max(abs(low), abs(high)))
    for pair in pairs:
        if inside := [candidate for candidate in pair if low <= candidate < high]:
            return min(inside, key=lambda candidate: abs(candidate - ideal))
    return ideal


def _round_numbers(near: float, largest: float) -> Iterator[tuple[float, float]]:
    """The multiples on either side of `near`, of ever smaller steps: 100, 50, 10, 5, …"""
    top = math.ceil(math.log10(largest)) if largest else 0
    for power in range(min(top, 307), max(top - 15, -300), -1):
        for digit in (10, 5):
            below = math.floor(near / (digit * 10.0**power)) * digit
            yield float(f"{below}e{power}"), float(f"{below + digit}e{power}")


def _round_dates(near: float, whole_days: bool) -> Iterator[tuple[float, float]]:
    """The turns of the year, month, day and so on around `near`. Whole days end a band on the day before."""
    shift = SECONDS_PER_DAY if whole_days else 0
    moment = np.datetime64(math.floor(near) + shift, "s")
    for unit in ("Y", "3M", "M", "D", "h", "m", "s"):
        turns = moment.astype(f"datetime64[{unit}]") + np.arange(2)
        before, after = turns.astype("datetime64[s]").astype(np.int64) - shift
        yield float(before), float(after)
