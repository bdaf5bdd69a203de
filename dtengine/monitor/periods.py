"""New rows parted into a few periods."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.kinds import Kind
from dtengine.data.periods import Timeline
from dtengine.data.text import value_text
from dtengine.kernels.compiled import Floats, Ints

_MOST_PERIODS = 24
_UNITS = {"Y": 7, "Q": 9, "M": 3, "W": 3, "D": 2}
"""The longest unit is taken of which the dates span so many."""


def periods_of(timeline: Timeline, rows: Ints) -> Iterator[tuple[str, Ints]]:
    """The name and the rows of each period, in order. A row without a time is in none."""
    rows = rows[~np.isnan(timeline.periods[rows])]
    if not len(rows):
        return
    column = timeline.table[timeline.name]
    times, first, places = np.unique(timeline.periods[rows], return_index=True, return_inverse=True)
    if column.kind is Kind.DATE:
        codes, names = _calendar(times)
        places = codes[places]
    else:
        names = [value_text(column, value) for value in column.values[rows[first]]]
        if len(set(names)) < len(names):  # a year, with a month or quarter from another column
            names = [f"{time:.2f}".replace(".", "-") for time in times]
    step = -(-len(names) // _MOST_PERIODS)
    for start in range(0, len(names), step):
        own = names[start : start + step]
        yield " to ".join(dict.fromkeys([own[0], own[-1]])), rows[places // step == start // step]


def _calendar(seconds: Floats) -> tuple[NDArray[np.intp], list[str]]:
    dates = pd.DatetimeIndex(seconds.astype(np.int64).astype("datetime64[s]"))
    for unit, fewest in _UNITS.items():
        codes, periods = pd.factorize(dates.to_period(unit))
        if len(periods) >= fewest:
            break
    return codes, [str(each).partition("/")[0] for each in periods]
