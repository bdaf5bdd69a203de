"""Contingency tables of a large table. The engine counts each combination, and `crosstab` lays them out."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from dtengine.data.column import Column
from dtengine.data.kinds import Kind
from dtengine.data.notes import quoted
from dtengine.data.steps.bands import Edges, equal_count_edges
from dtengine.data.table import Table
from dtengine.errors import LimitError
from dtengine.kernels.compiled import Floats
from dtengine.large.cells import MOST_CELLS
from dtengine.large.sampling import draw, in_whole_groups
from dtengine.large.scan import BUCKETS, Scan
from dtengine.large.table import LargeTable
from dtengine.progress import SILENT, Progress
from dtengine.stats import crosstab as in_memory
from dtengine.stats.axis import BANDS, MOST_UNBANDED, MOST_VALUES
from dtengine.stats.crosstab import Crosstab

_WEIGHT, _MEAN, _EXPOSURE = "\0weight", "\0mean", "\0exposure"
"""Names that no stored column can have."""


def crosstab(
    table: LargeTable, names: str | Sequence[str], *, progress: Progress = SILENT, **options: Any
) -> Crosstab:
    """With the options of `crosstab`. The counts are exact. The sample gives only the edges of bands that are
    not given, and how far the rows of a group are alike.
    """
    sample = draw(table, progress=progress.part(0, 0.4))
    if sample.is_whole:
        return in_memory.crosstab(sample.unweighted, names, **options)
    sample = in_whole_groups(sample, "", options.get("group"), progress.part(0.4, 0.6))
    rows, scan = sample.unweighted, sample.scan(progress.part(0.6, 1, "Counting the rows"))
    sampled = in_memory.crosstab(rows, names, **options)  # It also refuses what is wrong with the request.
    for axis in sampled.axes:
        _check_values(rows[axis.name], len(table))
    edges = {axis.name: axis.edges for axis in sampled.axes if axis.edges is not None}
    counted = _counted(scan, sampled, edges)
    for axis in sampled.axes:
        most = options.get("most_values", MOST_VALUES)
        edges |= _late_bands(counted.table[axis.name], rows[axis.name], edges, most)
    own: dict[str, Any] = {"bands": edges, "weights": _WEIGHT, "weight_kind": "counts", "group": ""}
    own |= {
        "mean_of" if sampled.medians is None else "median_of": _MEAN if sampled.mean_of else None,
        "exposure": _EXPOSURE if sampled.exposure else None,
    }
    found = in_memory.crosstab(counted.table, names, **options | own)
    per_weight = _per_weight(found, counted, sampled)
    if sampled.grouped_by:
        options["group"] = ""
        alone = in_memory.crosstab(rows, names, **options)
        excess = np.divide(alone._per_weight, sampled._per_weight) - 1
        # Of a group that it does not hold whole, a sample has that much fewer rows to be alike.
        per_weight /= 1 + excess / (1 if sample.group else sample.fetched.shares.max())
    axes = tuple(axis.take(np.arange(0)) for axis in found.axes)
    figures: dict[str, Any] = {"counts": found.counts, "sums": found.sums, "medians": found.medians}
    return replace(sampled, axes=axes, _per_weight=tuple(per_weight), **figures)


class _Counted(NamedTuple):
    """A table of weighted points. Each array has an entry for each."""

    table: Table
    squares: Floats
    """Its share of the squares of its cell's weights."""
    squares_in_mean: Floats


def _counted(scan: Scan, sampled: Crosstab, edges: dict[str, Edges]) -> _Counted:
    sides = [scan.column(axis.name) for axis in sampled.axes]
    sides = [
        each.banded(edges[each.attribute.name]) if each.attribute.name in edges else each.levels()
        for each in sides
    ]
    keys, weight = [each.sql for each in sides], scan.weight(sampled.weighted_by)
    exposure = scan.column(sampled.exposure).finite if sampled.exposure else ""
    one = weight or scan.engine.number(1)
    figures: dict[str, Any] = {"totals": [one, f"{one} * {one}"]}
    figures["weight"] = f"({one} * {exposure})" if exposure else weight
    means: list[Column] = []
    if sampled.mean_of and sampled.share_of is None:
        number, known = scan.column(sampled.mean_of).finite, scan.table[sampled.mean_of].values
        if exposure:
            number = scan.engine.sql("($y / NULLIF($amount, 0))", y=number, amount=exposure)
        buckets = 1 if sampled.medians is None else BUCKETS
        cells = scan.cells(keys, y=scan.number(number, known, buckets), **figures)
        cell, numbers, in_mean = cells.points()
        idle = np.flatnonzero(cells.weights == 0)  # A level is listed even if no row of it has a weight.
        shares = np.append(in_mean / cells.weights[cell], np.ones(len(idle)))
        cell, numbers = np.append(cell, idle), np.append(numbers, np.full(len(idle), np.nan))
        in_mean = np.append(in_mean, np.zeros(len(idle)))
        means = [Column(name=_MEAN, kind=Kind.NUMBER, values=numbers)]
    else:
        other = [scan.column(sampled.mean_of).levels()] if sampled.mean_of else []
        cells = scan.cells([*keys, *(each.sql for each in other)], **figures)
        cell, shares, in_mean = np.arange(len(cells.rows)), np.ones(len(cells.rows)), cells.weights
        means = [replace(each.column(cells.keys[-1]), name=_MEAN) for each in other]
    weights = np.nan_to_num(cells.total(0))[cell] * shares if exposure else in_mean
    if exposure:
        amounts = in_mean / np.where(weights > 0, weights, 1)
        if sampled.share_of is None:
            means = [replace(means[0], values=means[0].values * amounts)]
        means.append(Column(name=_EXPOSURE, kind=Kind.NUMBER, values=amounts))
    columns = [side.column(key).take(cell) for side, key in zip(sides, cells.keys, strict=False)]
    table = Table((*columns, *means, Column(name=_WEIGHT, kind=Kind.NUMBER, values=weights)))
    return _Counted(table, np.nan_to_num(cells.total(1))[cell] * shares, cells.squares[cell] * shares)


def _per_weight(found: Crosstab, counted: _Counted, sampled: Crosstab) -> Floats:
    """Kish's effective rows for a unit of weight: in the test of counts, and in that of means."""
    table, is_survey = counted.table, sampled.weight_kind == "survey"
    tested = np.all(
        [sampled.include_missing | (axis.codes < axis.valid_levels) for axis in found.axes], axis=0
    )
    weights, per_weight = table[_WEIGHT].values, np.ones(2)
    if sampled.weighted_by and is_survey:
        per_weight[:] = weights[tested].sum() / (counted.squares[tested].sum() or 1.0)
    if sampled.exposure or (sampled.mean_of and sampled.weighted_by and is_survey):
        tested &= ~table[_MEAN].missing
        weights = weights * table[_EXPOSURE].values if sampled.exposure else weights
        per_weight[1] = weights[tested].sum() / (counted.squares_in_mean[tested].sum() or 1.0)
    return per_weight


def _check_values(sampled: Column, rows: int) -> None:
    """Refuses at once what the engine would only find after parting all rows."""
    if sampled.kind.coded and len(sampled):
        once = np.count_nonzero(np.bincount(sampled.values + 1)[1:] == 1)
        if once > len(sampled) / 2 and once / len(sampled) * rows > 10 * MOST_CELLS:
            raise LimitError(
                f"{quoted(sampled.name)} is different in nearly every row. Choose another column."
            )


def _late_bands(
    column: Column, sampled: Column, edges: dict[str, Edges], most_values: int
) -> dict[str, Edges]:
    """For a number that has few values in the sample, and too many to list in all rows."""
    is_many = len(np.unique(column.values[~column.missing])) > min(most_values, MOST_UNBANDED)
    if column.kind.coded or column.name in edges or not is_many:
        return {}
    return {column.name: equal_count_edges(sampled, min(BANDS, most_values))}
