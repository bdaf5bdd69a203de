"""A table's inputs as the small codes that the grower counts."""

import hashlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dtengine.data.column import Column
from dtengine.data.kinds import Kind
from dtengine.grow.thresholds import rounding_of
from dtengine.kernels.binning import bin_numbers
from dtengine.kernels.compiled import Floats, addresses_of
from dtengine.kernels.grower import state
from dtengine.kernels.grower.state import N_BINS
from dtengine.progress import Progress
from dtengine.threads import cached_property, thread_map

MOST_CATEGORIES = 65_535
"""The most that an input may have, for its codes and the missing one to fit 16 bits."""

_FEW_CATEGORIES = 12
_SAMPLED_PER_BIN = 12
_STEPS_PER_EDGE = 4
_FEW_BINS, _ROWS_FOR_ALL_BINS = 256, 100_000
_CELLS_WORTH_THREADS = 200_000


class Binned:
    """Owns the arrays that `inputs` points to. Bins only speed the search: no threshold depends on them."""

    def __init__(self, columns: Sequence[Column], n_rows: int, progress: Progress) -> None:
        self._columns, self._most_bins = columns, N_BINS if n_rows > _ROWS_FOR_ALL_BINS else _FEW_BINS
        self.numbers = [_as_numbers(column) for column in columns]
        self._inputs = state.Inputs(
            bins=np.empty((len(columns), n_rows), np.uint16),
            n_bins=np.zeros(len(columns), np.int32),
            n_labels=np.array([len(column.labels) for column in columns], np.int32),
            form=np.zeros(len(columns), np.int32),
            columns=addresses_of(self.numbers),
            origin=np.empty(0, np.int32),
            is_discrete=np.zeros(len(columns), bool),
            highest=np.full((len(columns), self._most_bins), -np.inf),
            lowest=np.full((len(columns), self._most_bins), np.inf),
            kept_shift=np.zeros(len(columns), np.int32),
            first_kept=np.zeros(len(columns) + 1, np.int64),
        )
        thread_map(self._bin, range(len(columns)), progress, n_rows * len(columns) > _CELLS_WORTH_THREADS)
        np.cumsum(((self._inputs.n_bins - 1) >> self._inputs.kept_shift) + 2, out=self._inputs.first_kept[1:])
        self._by_form = [
            self._inputs._replace(form=np.array([_form(column, each) for column in columns], np.int32))
            for each in (False, True)
        ]
        self.rounding = np.array([rounding_of(column.kind) for column in columns] + [0], np.int8)
        """With a last entry for the leaves' attribute, -1."""

    def inputs(self, branch_for_each: bool) -> state.Inputs:
        return self._by_form[branch_for_each]

    @cached_property
    def digest(self) -> bytes:
        digest = hashlib.sha256(repr([(each.kind, len(each.labels)) for each in self._columns]).encode())
        for column in self._columns:
            digest.update(np.ascontiguousarray(column.values).data)
        return digest.digest()

    def _bin(self, index: int) -> None:
        inputs, numbers = self._inputs, self.numbers[index]
        if numbers is None:
            inputs.n_bins[index] = inputs.n_labels[index]
            # The missing code, -1, wraps round to the top and is brought down to one past the labels.
            inputs.bins[index] = self._columns[index].values
            np.minimum(inputs.bins[index], np.uint16(inputs.n_labels[index]), out=inputs.bins[index])
            return
        edges = _edges(numbers, self._most_bins)
        distinct, first_bins = np.unique(np.append(edges, np.inf), return_index=True)
        limits = np.tile([np.inf, -np.inf], (N_BINS + 1, 1))
        bin_numbers(
            int(inputs.columns[index]),
            np.append(distinct, np.inf),
            np.append(first_bins, N_BINS).astype(np.uint16),
            np.empty(_STEPS_PER_EDGE * len(distinct) + 2, np.uint16),
            inputs.bins[index],
            limits,
        )
        lowest, highest = limits[: self._most_bins].T
        inputs.n_bins[index], inputs.is_discrete[index] = len(edges) + 1, not (lowest < highest).any()
        inputs.kept_shift[index] = (len(edges) // _FEW_BINS).bit_length()
        inputs.lowest[index] = np.minimum.accumulate(lowest[::-1])[::-1]
        inputs.highest[index] = np.maximum.accumulate(highest)


def _as_numbers(column: Column) -> Floats | None:
    if column.kind is Kind.ORDERED:
        return np.where(column.missing, np.nan, column.values)
    return None if column.kind.coded else column.values


def _form(column: Column, branch_for_each: bool) -> int:
    if column.kind is Kind.ORDERED or not column.kind.coded:
        return state.ORDERED if column.kind.coded else state.NUMBER
    if branch_for_each and len(column.labels) < state.MOST_BRANCHES:
        return state.EACH_CATEGORY
    return state.GROUPS if len(column.labels) <= _FEW_CATEGORIES else state.MANY_GROUPS


def _edges(numbers: Floats, n_bins: int) -> NDArray[np.float64]:
    """The top of each bin but the last, for bins of about equal counts."""
    # An odd stride, so that a column with a period of two is still sampled throughout.
    sample = np.sort(numbers[:: len(numbers) // (_SAMPLED_PER_BIN * n_bins) | 1])
    sample = sample[: np.searchsorted(sample, np.inf)]
    distinct = sample[sample < np.append(sample[1:], np.inf)]
    if len(distinct) < _FEW_BINS:
        return distinct
    edges = sample[np.arange(1, n_bins) * len(sample) // n_bins]
    # A value that fills many bins gets the middle one to itself. The empty ones around it keep it alone when
    # bins are merged, so that its rows never need opening.
    first, end = np.searchsorted(edges, edges), np.searchsorted(edges, edges, side="right")
    with np.errstate(over="ignore"):
        return np.where(np.arange(len(edges)) < (first + end) // 2, np.nextafter(edges, -np.inf), edges)
