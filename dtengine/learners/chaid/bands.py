"""Every input as a few categories, with numbers in bands of equal counts by the rank rule of IBM's notes."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from dtengine.grow.binning import Binned
from dtengine.grow.problem import Problem
from dtengine.grow.thresholds import thresholds_between
from dtengine.kernels.chaid_rows import Codes, list_rows_in, recode, weigh_bins
from dtengine.kernels.compiled import Flags, Floats, Ints, Longs
from dtengine.kernels.grower.state import N_BINS
from dtengine.progress import Progress
from dtengine.threads import thread_map

_CELLS_WORTH_THREADS = 200_000
_DIGITS_READ = 8


@dataclass(frozen=True, eq=False)
class Bands:
    """Each input's categories are numbered in order, and missing values come last."""

    codes: Codes
    """For each input and each row of the table. Only those of `rows` are sure to be right."""
    n_codes: Ints
    tops: list[Floats | None]
    """The highest value of each band of a number. That of the last is infinity."""
    rows: Ints
    weights: Floats
    n_bands: int | None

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
    counts = problem.weights if (problem.weights == 1).all() else problem.weights * problem.ess_per_weight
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
        codes,
        np.array(n_known, np.int32) + 1,
        tops,
        problem.rows,
        problem.weights,
        problem.settings.bands,
    )
    return bands


def band_gaps(values: Floats, counts: Floats, n_bands: int) -> Floats:
    """The highest value of each band but the last, and under it the lowest of the next band.

    Equal values share their mean rank r, and go to band floor(r × bands / (N + 1)). None is missing.
    """
    if not len(values):
        return np.empty((2, 0))
    order = np.argsort(values)
    ordered, before = values[order], np.append(0, np.cumsum(counts[order]))
    # Only the value that spans a limit needs its mean rank worked out.
    limits, places = _limits(before, n_bands)
    first, end = np.searchsorted(ordered, ordered[places]), np.searchsorted(ordered, ordered[places], "right")
    ends = np.where((before[first] + before[end] + 1) / 2 < limits, end, first)
    ends = np.unique(ends[(ends > 0) & (ends < len(ordered))])
    return np.stack((ordered[ends - 1], ordered[ends]))


def _limits(before: Floats, n_bands: int) -> tuple[Floats, Longs]:
    """From running counts that start at 0: the rank at which each later band begins, and the item that spans it."""
    limits = np.arange(1, n_bands) * (before[-1] + 1) / n_bands
    return limits, np.clip(np.searchsorted(before, limits - 0.5, "right") - 1, 0, len(before) - 2)


def _encode(problem: Problem, index: int, counts: Floats, codes: Codes) -> Floats | None:
    """Fill in an input's codes, and return the tops of its bands if it is a number."""
    attribute, values = problem.inputs[index], problem.values[index]
    if not attribute.kind.coded:
        return _band(problem, index, counts, codes)
    # The missing code, -1, wraps round to the top and is brought down to one past the labels.
    codes[:] = values
    np.minimum(codes, min(len(attribute.labels), np.iinfo(np.uint16).max), out=codes)
    return None


def _band(problem: Problem, index: int, counts: Floats, codes: Codes) -> Floats:
    """Instead of a sort of all rows, the grower's bins stand for theirs, except around the bands' limits."""
    binned, n_bands = problem.binned.inputs(False), problem.settings.bands or 0
    bins, lowest, highest = binned.bins[index], binned.lowest[index], binned.highest[index]
    totals, is_opened = np.zeros(N_BINS + 1), np.zeros(N_BINS + 1, bool)
    weigh_bins(bins, problem.rows, counts, totals)
    filled = np.flatnonzero(totals[:N_BINS])
    is_opened[filled] = _are_near_limits(totals[filled], n_bands) & (lowest[filled] < highest[filled])
    places = np.empty(len(problem), np.int32)
    places = places[: list_rows_in(bins, problem.rows, is_opened, places)]
    rows, closed = problem.rows[places], filled[~is_opened[filled]]
    values = problem.values[index][rows]
    gaps = band_gaps(np.append(values, highest[closed]), np.append(counts[places], totals[closed]), n_bands)
    tops = _tops(gaps, problem.binned.rounding[index])
    code_of_bin = np.full(N_BINS + 1, len(tops), np.uint16)
    code_of_bin[closed] = np.searchsorted(tops, highest[closed])
    recode(bins, code_of_bin, codes)
    codes[rows] = np.searchsorted(tops, values)
    return tops


def _are_near_limits(totals: Floats, n_bands: int) -> Flags:
    """The bins that span a limit, and their neighbours, which hold the values on either side of a cut."""
    is_near = np.zeros(len(totals), bool)
    if len(totals):
        spanning = _limits(np.append(0, np.cumsum(totals)), n_bands)[1]
        is_near[np.clip(spanning[:, None] + (-1, 0, 1), 0, len(totals) - 1)] = True
    return is_near


def _tops(gaps: Floats, rounding: int) -> Floats:
    """SPSS cuts at a value of the data. One that is too long to read gives way to a round one in the gap."""
    below, above = gaps
    is_short = [float(f"{each:.{_DIGITS_READ}g}") == each or each.is_integer() for each in below.tolist()]
    if not all(is_short):
        below = np.where(is_short, below, thresholds_between(below, above, np.full(len(below), rounding)))
    return np.append(below, np.inf)
