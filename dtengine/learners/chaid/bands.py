"""Every input as a few categories, with numbers in bands of equal counts by the rank rule of IBM's notes."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from dtengine.grow.binning import Binned
from dtengine.grow.problem import Problem
from dtengine.grow.thresholds import thresholds_between
from dtengine.kernels.binning import bin_numbers
from dtengine.kernels.compiled import Floats, Ints
from dtengine.progress import Progress
from dtengine.threads import thread_map

_CELLS_WORTH_THREADS = 200_000
_STEPS_PER_EDGE = 8
_DIGITS_READ = 8


@dataclass(frozen=True, eq=False)
class Bands:
    """Each input's categories are numbered in order, and missing values come last."""

    codes: NDArray[np.uint16]
    """A row for each of the table's and a column for each input, so that one read from memory serves a row."""
    n_codes: Ints
    tops: list[Floats | None]
    """The highest value of each band of a number. That of the last is infinity."""
    rows: Ints
    weights: Floats
    n_bands: int | None

    def at(self, rows: Ints, inputs: Ints) -> NDArray[np.uint16]:
        """Copying scattered rows together and then counting them is three times as fast as counting in place."""
        if np.array_equal(inputs, np.arange(len(self.tops))):
            return self.codes.take(rows, axis=0)
        return np.ascontiguousarray(self.codes[rows[:, None], inputs])

    def suit(self, problem: Problem) -> bool:
        return (
            self.rows is problem.rows
            and self.weights is problem.weights
            and self.n_bands == problem.settings.bands
        )


_latest: WeakKeyDictionary[Binned, Bands] = WeakKeyDictionary()
"""For each table, since every node that is looked into asks for them again."""


def bands_of(problem: Problem, progress: Progress) -> Bands:
    """The bands are those of all the problem's rows, at every node."""
    if (bands := _latest.get(problem.binned)) and bands.suit(problem):
        return bands
    counts = None if (problem.weights == 1).all() else problem.weights * problem.ess_per_weight
    codes = np.empty((len(problem.inputs), len(problem.outcome.values)), np.uint16)
    tops = thread_map(
        lambda index: _encode(problem, index, counts, codes[index]),
        range(len(codes)),
        progress,
        codes.size > _CELLS_WORTH_THREADS,
    )
    n_known = [
        len(each.labels if own is None else own) for each, own in zip(problem.inputs, tops, strict=True)
    ]
    bands = _latest[problem.binned] = Bands(
        np.ascontiguousarray(codes.T),
        np.array(n_known, np.int32) + 1,
        tops,
        problem.rows,
        problem.weights,
        problem.settings.bands,
    )
    return bands


def band_gaps(values: Floats, counts: Floats | None, n_bands: int) -> Floats:
    """The highest value of each band but the last, and under it the lowest of the next band.

    Equal values share their mean rank r, and go to band floor(r × bands / (N + 1)).
    """
    order = None if counts is None else np.argsort(values)
    ordered = np.sort(values) if order is None else values[order]
    n_known = int(np.searchsorted(ordered, np.nan))
    if not n_known:
        return np.empty((2, 0))
    before = np.arange(n_known + 1.0) if counts is None else np.append(0, np.cumsum(counts[order][:n_known]))
    limits = np.arange(1, n_bands) * (before[-1] + 1) / n_bands
    # Only the value that spans a limit needs its mean rank worked out.
    spanning = ordered[np.clip(np.searchsorted(before, limits - 0.5, "right") - 1, 0, n_known - 1)]
    first, end = np.searchsorted(ordered, spanning), np.searchsorted(ordered, spanning, "right")
    ends = np.where((before[first] + before[end] + 1) / 2 < limits, end, first)
    ends = np.unique(ends[(ends > 0) & (ends < n_known)])
    return np.stack((ordered[ends - 1], ordered[ends]))


def _encode(problem: Problem, index: int, counts: Floats | None, codes: NDArray[np.uint16]) -> Floats | None:
    """Fill in an input's codes, and return the tops of its bands if it is a number."""
    attribute, values = problem.inputs[index], problem.values[index]
    if attribute.kind.coded:
        # The missing code, -1, wraps round to the top and is brought down to one past the labels.
        np.minimum(values.astype(np.uint16), min(len(attribute.labels), np.iinfo(np.uint16).max), out=codes)
        return None
    own = values if len(problem) == len(values) else values[problem.rows]
    below, above = band_gaps(own, counts, problem.settings.bands or 0)
    # SPSS cuts at a value of the data. One that is too long to read gives way to a round one in the gap.
    is_short = [float(f"{each:.{_DIGITS_READ}g}") == each or each.is_integer() for each in below.tolist()]
    rounded = thresholds_between(below, above, np.full(len(below), problem.binned.rounding[index]))
    tops = np.append(np.where(is_short, below, rounded), np.inf)
    n_codes = len(tops) + 1
    bin_numbers(
        values.ctypes.data,
        np.append(tops, np.inf),
        np.arange(n_codes, dtype=np.uint16),
        np.empty(_STEPS_PER_EDGE * n_codes, np.uint16),
        codes,
        np.zeros((n_codes, 2)),
    )
    return tops
