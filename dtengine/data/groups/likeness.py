"""Whether rows that tie on some columns are more alike in the others than rows that just miss the tie.

Near misses are the measure of chance. Columns that are merely correlated, or computed from each other, make rows
with nearly the same values as alike as rows with the very same. Only a shared source makes the exact tie matter.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.column import MISSING, Column
from dtengine.data.groups.names import Hint, hint_of
from dtengine.threads import cached_property

Longs = NDArray[np.int64]
Floats = NDArray[np.float64]

FEWEST_GROUPS = 20
STRONG_CORRELATION = 0.5
RARE = 1 / 20
"""A value is detailed, and a coincidence telling, if two rows share it by chance less often than this."""

_PAIRS_IN_A_CELL, _MOST_PAIRS = 8, 2000
_CHANGES_IN_A_TRAIT = 0.1
"""Within cells, as a share of those between them. It leaves room for slips, and for cells that hold two people."""
_ROUGH = 0.25
"""Near misses must differ by this share of what any two rows do, or the column just follows the tied ones."""
_NEARLY_ALWAYS = 0.98
_SURE = 5
"""Standard errors. Many columns are tried, and the pairs overlap."""


class Sample:
    """Some rows in random order, with a line of codes for each column. The first column is the target."""

    def __init__(self, columns: Sequence[Column], rows: Longs) -> None:
        self.columns, self.rows = list(columns), rows
        self.total = len(columns[0])
        self.is_ordered = np.array([not each.kind.coded for each in columns])
        self.codes = np.empty((len(columns), len(rows)), np.min_scalar_type(len(rows)))
        """Narrow, since numpy sorts such numbers in linear time."""
        self._is_known = np.empty(self.codes.shape, bool)
        self.ranks = np.empty(self.codes.shape, np.float32)
        self.chance = np.empty(len(columns))
        """Of two rows having the same value."""
        for index, column in enumerate(columns):
            values = column.values.take(rows)
            codes, counts = _ranked(values)
            self._is_known[index] = values != MISSING if column.kind.coded else ~np.isnan(values)
            self.codes[index], self.ranks[index] = (
                codes,
                ((np.cumsum(counts) - counts / 2) / len(rows))[codes],
            )
            self.chance[index] = counts @ (counts - 1) / (len(rows) * (len(rows) - 1))

    def known(self, index: int) -> Longs:
        """The positions at which a column has a value."""
        return np.flatnonzero(self._is_known[index])

    def gaps(self, one: Longs, other: Longs) -> NDArray[Any]:
        """For each column and pair of rows, how far apart the ranks are, or 1 for different categories."""
        apart = np.abs(self.ranks.take(one, axis=1) - self.ranks.take(other, axis=1))
        return np.where(self.is_ordered[:, None], apart, apart > 0)

    @cached_property
    def usual_gaps(self) -> Floats:
        some = np.arange(min(len(self.rows) - 1, _MOST_PAIRS))
        return self.gaps(some, some + 1).mean(axis=1)

    def follows_a_setting(self, index: int) -> bool:
        """Whether a column is a place, a product or a day, or is fixed by one, as a town's population is."""
        for setting in self._settings:
            same = self.codes[index, setting.row] == self.codes[index, setting.twin]
            if len(same) >= FEWEST_GROUPS and same.mean() >= _NEARLY_ALWAYS:
                return True
        return False

    @cached_property
    def _settings(self) -> list["Likeness"]:
        hints = enumerate(map(hint_of, self.columns))
        return [Likeness.of(self, (index,)) for index, hint in hints if index and hint is Hint.SETTING]


@dataclass(frozen=True, eq=False)
class Likeness:
    """Triples of a row, a twin from its cell of tied rows, and a near miss from the next cell."""

    sample: Sample
    tied: tuple[int, ...]
    sizes: Longs
    row: Longs
    twin: Longs
    miss: Longs

    @classmethod
    def of(cls, sample: Sample, tied: tuple[int, ...]) -> "Likeness":
        """Near misses differ in the first of the `tied` columns."""
        order = sample.known(tied[0])
        lines = sample.codes[list(tied)].take(order, axis=1)
        rising = np.lexsort(lines)
        order, lines = order[rising], lines.take(rising, axis=1)
        starts = np.flatnonzero(np.append(True, (lines[:, 1:] != lines[:, :-1]).any(axis=0))[: len(order)])
        sizes = np.diff(starts, append=len(order))
        cell = np.repeat(np.arange(len(sizes)), sizes)
        place = np.arange(len(order)) - starts[cell]
        chosen = np.flatnonzero((place > 0) & (place < _PAIRS_IN_A_CELL) & (cell < len(sizes) - 1))
        chosen = chosen[:: len(chosen) // _MOST_PAIRS + 1]
        after = cell[chosen] + 1
        misses = starts[after] + place[chosen] % sizes[after]
        return cls(sample, tied, sizes, order[chosen], order[chosen - 1], order[misses])

    @property
    def repeats(self) -> float:
        """The share of the table's rows that repeat an earlier one's cell. Too high for large cells in a sample."""
        return float((self.sizes.sum() - len(self.sizes)) * self.sample.total / len(self.sample.rows) ** 2)

    @property
    def has_many_cells(self) -> bool:
        """More than the typical row's cell has rows, as with people and unlike regions or days."""
        if len(self.sizes) < FEWEST_GROUPS or len(self.row) < FEWEST_GROUPS:
            return False
        others = (
            (np.median(np.repeat(self.sizes, self.sizes)) - 1) * self.sample.total / len(self.sample.rows)
        )
        return bool(others**2 <= self.sample.total)

    @cached_property
    def _gaps(self) -> tuple[NDArray[Any], NDArray[Any]]:
        within, between = self.sample.gaps(self.row, self.twin), self.sample.gaps(self.row, self.miss)
        within[list(self.tied)] = between[list(self.tied)] = 0
        return within, between

    @cached_property
    def constants(self) -> NDArray[np.bool_]:
        """The columns that hold still within cells."""
        within, between = ((each > 0).sum(axis=1) for each in self._gaps)
        return within <= _CHANGES_IN_A_TRAIT * between

    @cached_property
    def traits(self) -> NDArray[np.bool_]:
        """The constants that jump from one cell to the next, as a person's sex or birth date does."""
        return self.constants & self._is_rough

    @property
    def _is_rough(self) -> NDArray[np.bool_]:
        return self._gaps[1].mean(axis=1) > _ROUGH * self.sample.usual_gaps

    def has_telling_traits(self, first: int = 0) -> bool:
        """Whether near misses rarely share them all. Columns before `first` do not count."""
        differs = self._gaps[1][first:][self.traits[first:]].any(axis=0)
        return bool(1 - differs.mean() < RARE)

    @cached_property
    def correlations(self) -> Floats:
        """For each column, the share of the gap between near misses that a tie closes. 0 if it could be chance."""
        within, between = self._gaps
        closed = (between - within).sum(axis=1) / np.maximum(between.sum(axis=1), 1e-9)
        return np.where(self._is_rough & (_z_scores(between - within) > _SURE), closed, 0.0)

    @property
    def best_next(self) -> int | None:
        """The input whose very value twins most surely share, if there is one."""
        within, between = self._gaps
        scores = _z_scores((between > 0).astype(np.float32) - (within > 0))
        scores[0] = 0
        return int(scores.argmax()) if scores.max() > _SURE else None

    @property
    def has_periods(self) -> bool:
        """Whether some column never repeats within a cell, though it often would by chance, like a panel's year."""
        within, between = ((each == 0).sum(axis=1) for each in self._gaps)
        return bool(((within == 0) & (between >= FEWEST_GROUPS)).any())


def cells_of(columns: Sequence[Column], rows: Longs | slice = slice(None)) -> NDArray[np.uint64]:
    """A number for each row that those with the same values share. Those of separate columns may be added."""
    cells = np.zeros(len(columns[0].values[rows]), np.uint64)
    for column in columns:
        values = column.values[rows] + 0.0
        values[np.isnan(values)] = np.inf
        salt = np.uint64(crc32(column.name.encode(errors="replace")))
        cells += pd.util.hash_array(pd.util.hash_array(values) + salt)
    return cells


def _ranked(values: NDArray[Any]) -> tuple[Longs, Longs]:
    """Each value's place among the distinct ones, and their counts. Codes need no sort."""
    if values.dtype.kind == "f":
        values = np.fmin(values, np.inf)  # NaN would send the sort down a slow path
    if values.dtype.kind == "f" or values.max() > len(values):
        return np.unique(values, return_inverse=True, return_counts=True)[1:]
    counts = np.bincount(values + 1)
    return (np.cumsum(counts > 0) - 1)[values + 1], counts[counts > 0]


def _z_scores(differences: NDArray[Any]) -> Floats:
    return differences.sum(axis=1) / np.sqrt(np.maximum(np.square(differences).sum(axis=1), 1e-9))
