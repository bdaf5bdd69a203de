"""Contingency tables of one, two or three attributes."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.column import Column
from dtengine.data.frames import unique_names
from dtengine.data.kinds import Kind
from dtengine.data.notes import quoted
from dtengine.data.retype import read_typed, typed_texts
from dtengine.data.table import InPlace, Rows, Table, also_in_place, as_table
from dtengine.data.text import count_text, label_text
from dtengine.errors import DataError, LimitError, suggestion
from dtengine.settings import WeightKind
from dtengine.stats.association import (
    Association,
    Counts,
    MeanTest,
    adjusted_residuals,
    association,
    expected_counts,
    mean_test,
)
from dtengine.stats.axis import MOST_VALUES, Axis, axis_of
from dtengine.stats.weights import Clusters, ess_per_weight, exposures, mid_ranks, row_weights, weights_text
from dtengine.threads import cached_property

MOST_CELLS = 5_000_000


class Measure(StrEnum):
    """What a cell shows. Shares run from 0 to 1 within a layer."""

    COUNT = "count"
    ROW_SHARE = "row_share"
    COLUMN_SHARE = "column_share"
    TOTAL_SHARE = "total_share"
    EXPECTED = "expected"
    RESIDUAL = "residual"
    MEAN = "mean"


_HEADINGS = {
    Measure.COUNT: "Count",
    Measure.ROW_SHARE: "% of row",
    Measure.COLUMN_SHARE: "% of column",
    Measure.TOTAL_SHARE: "% of total",
    Measure.EXPECTED: "Expected",
    Measure.RESIDUAL: "Residual",
}


@dataclass(frozen=True, eq=False, repr=False)
class Crosstab:
    """The axes are the rows, columns and layers, as far as there are any."""

    axes: tuple[Axis, ...]
    counts: Counts
    """One dimension for each axis."""
    weighted_by: str = ""
    mean_of: str = ""
    share_of: str | None = None
    """Set if the means are the shares of this value of `mean_of`."""
    sums: Counts | None = None
    """Along a last axis: each cell's sum of `mean_of`, its rows that have one, and their squared error."""
    include_missing: bool = False
    """Whether Missing is a level of the tests, expected counts and residuals. It is always counted."""
    weight_kind: WeightKind = "survey"
    _per_weight: tuple[float, float] = 1.0, 1.0
    """Effective rows for a unit of weight: in the test of counts, and in that of means."""
    grouped_by: str = ""
    """The column whose groups of rows the tests allow for."""
    exposure: str = ""
    """Set if the means are rates: totals of `mean_of` per unit of this."""
    medians: Counts | None = None
    """If set, they are shown in place of the means, with margins, and `sums` are those of the ranks."""

    def __repr__(self) -> str:
        return repr(self.grid())

    @property
    def total(self) -> float:
        return float(self.counts.sum())

    @property
    def measures(self) -> list[Measure]:
        """Those that say something about this table."""
        idle = [Measure.ROW_SHARE, Measure.COLUMN_SHARE] if self._one_way else []
        return [each for each in Measure if each not in idle and (self.mean_of or each is not Measure.MEAN)]

    @cached_property
    def association(self) -> Association:
        return association(self._cube[self._tested] * self._per_weight[0], self._one_way)

    @cached_property
    def mean_test(self) -> MeanTest | None:
        if self.sums is None:
            return None
        sums = self.sums.reshape(*self._cube.shape, 3)[self._tested]
        return mean_test(*sums.reshape(-1, 3).T * self._per_weight[1])

    def basis(self, of_means: bool = False) -> str:
        """Which rows a test rests on, such as "97 valid rows of 100, with “w” as survey weights"."""
        counts = (
            self.sums[..., 1].reshape(self._cube.shape) if of_means and self.sums is not None else self._cube
        )
        rows = count_text(self.total, "row")
        if not math.isclose(tested := counts[self._tested].sum(), self.total):
            rows = f"{count_text(tested, 'valid row')} of {count_text(self.total)}"
        if of_means and self.exposure:
            rows = f"{count_text(tested)} of {quoted(self.exposure)}"
        if self.weighted_by:
            rows += f", with {weights_text(self.weight_kind, self.weighted_by)}"
        if self.grouped_by:
            worth = count_text(round(tested * self._per_weight[of_means]), "independent row")
            rows += f", grouped by {quoted(self.grouped_by)} and worth {worth}"
        return rows

    def is_share(self, measure: Measure) -> bool:
        return measure.endswith("_share") or (measure is Measure.MEAN and self.share_of is not None)

    def heading(self, measure: Measure) -> str:
        if measure is Measure.COUNT and self.exposure and self.weighted_by == self.exposure:
            return self.exposure
        if measure is not Measure.MEAN:
            return _HEADINGS[measure]
        if self.medians is not None:
            return f"Median {self.mean_of}"
        if self.exposure:
            return f"{self.mean_of} per {self.exposure}"
        return f"Mean {self.mean_of}" if self.share_of is None else f"% {self.mean_of} is {self.share_of}"

    def side_by_side(self, measure: Measure) -> list[Measure]:
        """What a table of one attribute has room to show along with this measure."""
        shown = (Measure.COUNT, Measure.TOTAL_SHARE, Measure.MEAN, measure)
        return [each for each in self.measures if each in shown]

    def cells(self, measure: Measure | str = Measure.COUNT, margins: bool = False) -> Counts:
        """Always rows × columns × layers. Margins add a last row and column. NaN is an empty cell."""
        if measure not in self.measures:
            raise DataError(f"This table cannot show “{measure}”. {suggestion(measure, self.measures)}")
        counts, tested = _with_margins(self._cube), self._cube[self._tested]
        with np.errstate(invalid="ignore"):
            if measure == Measure.EXPECTED:
                values = self._placed(_with_margins(expected_counts(tested, self._one_way)))
            elif measure == Measure.RESIDUAL:
                residuals = adjusted_residuals(tested * self._per_weight[0], self._one_way)
                values = self._placed(np.pad(residuals, [(0, 1), (0, 1), (0, 0)], constant_values=np.nan))
            elif measure == Measure.MEAN and self.medians is not None:
                values = self.medians
            elif measure == Measure.MEAN and self.sums is not None:
                sums = _with_margins(self.sums.reshape(*self._cube.shape, 3))
                values = sums[..., 0] / sums[..., 1]
            else:
                wholes = {
                    "row_share": counts[:, -1:],
                    "column_share": counts[-1],
                    "total_share": counts[-1, -1],
                }
                values = counts / wholes.get(measure, 1)
        return values if margins else values[:-1, :-1]

    def grid(self, measure: Measure | str = Measure.COUNT, margins: bool = True) -> pd.DataFrame:
        """The table as people lay it out, with the layers one below another."""
        values = self.cells(measure, margins).transpose(2, 0, 1)
        sides = [
            pd.Index(unique_names([*axis.labels, "Total"]) if margins else axis.labels, name=axis.name)
            for axis in self.axes[:2]
        ]
        if self._one_way:
            name = self._average if measure == Measure.MEAN else str(measure)
            grid = pd.DataFrame({name: values[0, :, 0]}, sides[0])
        else:
            layers = [pd.Index(axis.labels, name=axis.name) for axis in self.axes[2:]]
            index = pd.MultiIndex.from_product([*layers, sides[0]]) if layers else sides[0]
            grid = pd.DataFrame(values.reshape(len(index), -1), index, sides[1])
        return grid.astype(np.int64) if measure == Measure.COUNT and not self.weighted_by else grid

    def to_frame(self) -> pd.DataFrame:
        """One row a cell, empty ones too: a column for each attribute, "count", and "mean" if asked for."""
        figures = {"count": self.counts.ravel().astype(np.float64 if self.weighted_by else np.int64)}
        if self.mean_of:
            figures[self._average] = self.cells(Measure.MEAN).ravel()
        names = unique_names([*figures, *(axis.name for axis in self.axes)])[len(figures) :]
        places = np.indices(self.counts.shape).reshape(len(self.axes), -1)
        levels = (pd.Index(axis.values).take(place) for axis, place in zip(self.axes, places, strict=True))
        return pd.DataFrame(dict(zip(names, levels, strict=True)) | figures)

    def layer(self, level: int) -> "Crosstab":
        """One layer of a three-way table, for its own statistics. Ask the whole table for a cell's rows."""
        inside = self.rows(layer=level)
        return replace(
            self,
            axes=tuple(axis.take(inside) for axis in self.axes[:2]),
            counts=self.counts[:, :, level],
            sums=None if self.sums is None else self.sums[:, :, level],
            medians=None if self.medians is None else self.medians[:, :, level, None],
        )

    def rows(
        self, row: int | None = None, column: int | None = None, layer: int | None = None
    ) -> NDArray[np.intp]:
        """The positions of a cell's rows in the table that was counted. None, or a margin's place, is any."""
        inside = np.ones(len(self.axes[0].codes), bool)
        for axis, level in zip(self.axes, (row, column, layer), strict=False):
            if level is not None and level != len(axis):
                inside &= axis.codes == level
        return np.flatnonzero(inside)

    def _placed(self, tested: Counts) -> Counts:
        """Figures of the tested cells and their margins, with empty cells for the levels left out."""
        rows, columns, layers = self._cube.shape
        values = np.full((rows + 1, columns + 1, layers), np.nan)
        down, across = (np.append(np.arange(size - 1), -1) for size in tested.shape[:2])
        values[np.ix_(down, across, np.arange(tested.shape[2]))] = tested
        return values

    @property
    def _tested(self) -> tuple[slice, ...]:
        return tuple(slice(None if self.include_missing else axis.valid_levels) for axis in self.axes)

    @property
    def _average(self) -> str:
        return "mean" if self.medians is None else "median"

    @property
    def _one_way(self) -> bool:
        return len(self.axes) == 1

    @property
    def _cube(self) -> Counts:
        return self.counts.reshape((*self.counts.shape, 1, 1)[:3])


@also_in_place
def crosstab(
    table: Rows | InPlace,
    names: str | Sequence[str],
    *,
    bands: Mapping[str, Iterable[float]] | None = None,
    most_values: int = MOST_VALUES,
    weights: str | None = None,
    weight_kind: WeightKind = "survey",
    mean_of: str | None = None,
    share_of: object = None,
    include_missing: bool = False,
    group: str | None = None,
    exposure: str | None = None,
    median_of: str | None = None,
) -> Crosstab:
    """Counts the rows by one, two or three attributes.

    `bands` gives edges for numbers and dates. Past `most_values`, the rarest categories become "Other".
    `weights` names a column, by default the one whose role that is. `mean_of` names a number to average.
    With `share_of`, one of that column's values, the mean is the share of the rows that have the value.
    Tests leave out the rows that lack one of the attributes, unless `include_missing` is set. They allow for
    the rows of one `group` being alike. With an `exposure`, the mean is the total per unit of that column.
    `median_of` gives medians in place of means, and tests the mean ranks.
    """
    table = as_table(table)
    names = [names] if isinstance(names, str) else list(names)
    if not 1 <= len(names) <= 3 or len(set(names)) < len(names):
        raise DataError("A table takes one, two or three different attributes.")
    if median_of and (mean_of or exposure):
        raise DataError("A table shows means, rates or medians. Ask for one of them.")
    mean_of = median_of or mean_of
    weighted_by, amounts = row_weights(table, weights)
    edges = {table.stored_column(name).name: each for name, each in (bands or {}).items()}
    axes = tuple(axis_of(table[name], edges.get(str(name)), most_values, amounts) for name in names)
    shape = tuple(map(len, axes))
    if (size := math.prod(shape)) > MOST_CELLS:
        raise LimitError(
            f"This table has {size:,} cells, past the limit of {MOST_CELLS:,}. Show fewer values."
        )
    cells = axes[0].codes.astype(np.intp)
    for axis in axes[1:]:
        cells *= len(axis)
        cells += axis.codes

    def add_up(each_row: NDArray[np.float64] | None) -> Counts:
        return np.bincount(cells, each_row, size).astype(np.float64).reshape(shape)

    clusters = Clusters.of(table, group, amounts, weight_kind)
    tested = np.ones(len(cells), bool)
    if (weighted_by or clusters or exposure) and not include_missing:
        tested = np.all([axis.codes < axis.valid_levels for axis in axes], axis=0)
    of_counts = of_means = ess_per_weight(None if amounts is None else amounts[tested], weight_kind)
    if clusters:
        of_counts /= clusters.of_counts(tested, [axis.codes for axis in axes], len(axes) == 1)
    sums = medians = None
    if mean_of is not None:
        values, known = _averaged(table, mean_of, share_of, exposure, amounts)
        if median_of:
            medians, values = _medians(axes, values, known), mid_ranks(values, known)
        if weighted_by or exposure:
            of_means = ess_per_weight(known[tested], "survey" if exposure else weight_kind)
        if clusters:
            of_means /= replace(clusters, weights=known).of_means(tested, values, cells)
        totals, counts = add_up(values * known), add_up(known)
        values -= (totals / np.where(counts > 0, counts, 1)).take(cells)
        with np.errstate(over="ignore", invalid="ignore"):
            sums = np.stack([totals, counts, add_up(known * values * values)], axis=-1)
    return Crosstab(
        axes,
        add_up(amounts),
        weighted_by,
        mean_of or "",
        None if share_of is None else label_text(share_of),
        sums,
        include_missing,
        weight_kind,
        (of_counts, of_means),
        clusters.name if clusters else "",
        (mean_of and exposure) or "",
        medians,
    )


def _averaged(
    table: Table, name: str, share_of: object, exposure: str | None, weights: Counts | None
) -> tuple[Counts, Counts]:
    """Each row's number, and its weight in the mean, which is 0 if it has none."""
    numbers = table[name] if share_of is None else _indicator(table[name], share_of)
    if numbers.kind.coded or numbers.kind is Kind.DATE:
        raise DataError(f"“{name}” has no mean, since it is not a number. Choose a number column.")
    known, values = np.where(numbers.missing, 0.0, 1.0 if weights is None else weights), numbers.values
    if exposure:
        exposed = exposures(table, exposure, numbers.name)
        known, values = known * exposed, values / np.where(exposed > 0, exposed, 1)
    return np.where(known, values, 0), known


def _medians(axes: Sequence[Axis], values: Counts, weights: Counts) -> Counts:
    """Rows × columns × layers, with margins. NaN is an empty cell."""
    rows = np.flatnonzero(weights)
    rows, sizes = rows[np.argsort(values[rows])], [*map(len, axes), 1, 1]
    zeros = np.zeros(len(rows), np.intp)
    down, across, layer = [*(axis.codes[rows] for axis in axes), zeros, zeros][:3]
    medians = np.full((sizes[0] + 1, sizes[1] + 1, sizes[2]), np.nan)
    for row, column in product((down, zeros + sizes[0]), (across, zeros + sizes[1])):
        cells = np.ravel_multi_index((row, column, layer), medians.shape).astype(
            np.min_scalar_type(medians.size)
        )
        order, totals = rows[np.argsort(cells, kind="stable")], np.bincount(cells, weights[rows])
        filled = np.flatnonzero(totals)
        halves, running = (np.cumsum(totals) - totals / 2)[filled], np.cumsum(weights[order])
        # Just under and just over, so that a median that falls between two values is their midpoint.
        places = np.searchsorted(running, halves + np.outer([-1e-9, 1e-9], totals[filled]))
        medians.flat[filled] = values[order.take(places, mode="clip")].mean(axis=0)
    return medians


def _indicator(column: Column, value: object) -> Column:
    """1 where the column has this value, and 0 where it has another."""
    matches = column.values == read_typed(column, typed_texts(value)[:1])[0]
    return Column(name=column.name, kind=Kind.NUMBER, values=np.where(column.missing, np.nan, matches))


def _with_margins(cube: Counts) -> Counts:
    for axis in (0, 1):
        cube = np.concatenate([cube, cube.sum(axis=axis, keepdims=True)], axis=axis)
    return cube
