"""Contingency tables of a large table. The engine counts each combination, and `crosstab` lays them out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dtengine.data.column import Column
from dtengine.data.kinds import Kind
from dtengine.data.notes import quoted
from dtengine.data.steps.bands import Edges, equal_count_edges
from dtengine.data.table import Table
from dtengine.errors import LimitError
from dtengine.large.cells import MOST_CELLS, Cells
from dtengine.large.sampling import draw
from dtengine.large.table import LargeTable
from dtengine.progress import SILENT, Progress
from dtengine.settings import WeightKind
from dtengine.stats import crosstab as in_memory
from dtengine.stats.axis import BANDS, MOST_UNBANDED, MOST_VALUES

_WEIGHT, _MEAN = "\0weight", "\0mean"
"""Names that no stored column can have."""


def crosstab(
    table: LargeTable,
    names: str | Sequence[str],
    *,
    bands: Mapping[str, Iterable[float]] | None = None,
    most_values: int = MOST_VALUES,
    weights: str | None = None,
    weight_kind: WeightKind = "survey",
    mean_of: str | None = None,
    share_of: object = None,
    include_missing: bool = False,
    progress: Progress = SILENT,
) -> in_memory.Crosstab:
    """The counts are exact. Only the edges of bands that are not given come from the sample."""
    sample = draw(table, progress=progress.part(0, 0.5))
    rows, scan = sample.unweighted, sample.scan(progress.part(0.5, 1, "Counting the rows"))
    options: dict[str, Any] = {"most_values": most_values, "include_missing": include_missing}
    # It refuses what is wrong with the request, and chooses the bands.
    sampled = in_memory.crosstab(
        rows,
        names,
        bands=bands,
        weights=weights,
        weight_kind=weight_kind,
        mean_of=mean_of if share_of is None else None,
        **options,
    )
    edges = {axis.name: axis.edges for axis in sampled.axes if axis.edges is not None}
    sides = [scan.column(axis.name) for axis in sampled.axes]
    for axis in sampled.axes:
        _check_values(rows[axis.name], len(table))
    sides = [
        each.banded(edges[each.attribute.name]) if each.attribute.name in edges else each.levels()
        for each in sides
    ]
    keys, weight = [each.sql for each in sides], scan.weight(sampled.weighted_by)
    if mean_of is None or share_of is not None:
        sides += [] if mean_of is None else [scan.column(mean_of).levels()]
        cells = scan.cells([each.sql for each in sides], weight=weight)
        cell, amounts = np.arange(len(cells.rows)), cells.weights
        means = [] if mean_of is None else [replace(sides.pop().column(cells.keys[-1]), name=_MEAN)]
    else:
        cells, cell, numbers, amounts = scan.answered(keys, rows[mean_of].attribute, weight, buckets=1)
        # A level whose rows all have no weight is still listed.
        idle = np.flatnonzero(cells.weights == 0)
        cell, amounts = np.append(cell, idle), np.append(amounts, np.zeros(len(idle)))
        means = [Column(name=_MEAN, kind=Kind.NUMBER, values=np.append(numbers, np.full(len(idle), np.nan)))]
    columns = [side.column(key).take(cell) for side, key in zip(sides, cells.keys, strict=False)]
    for column in columns:
        edges |= _late_bands(column, rows[column.name], edges, most_values)
    found = in_memory.crosstab(
        Table((*columns, *means, Column(name=_WEIGHT, kind=Kind.NUMBER, values=amounts))),
        [each.name for each in columns],
        bands=edges,
        weights=_WEIGHT,
        weight_kind="counts",
        mean_of=_MEAN if means else None,
        share_of=share_of,
        **options,
    )
    per_weight = 1.0, 1.0
    if weight and weight_kind == "survey":
        is_tested = np.all(
            [include_missing | (axis.codes < axis.valid_levels) for axis in found.axes], axis=0
        )
        has_mean = ~means[0].missing if means else True
        per_weight = _per_weight(cells, cell[is_tested]), _per_weight(cells, cell[is_tested & has_mean])
    return replace(
        found,
        weighted_by=sampled.weighted_by,
        mean_of=mean_of or "",
        weight_kind=weight_kind,
        _per_weight=per_weight,
    )


def _per_weight(cells: Cells, which: np.ndarray) -> float:
    """Kish's effective rows for a unit of weight."""
    used = np.unique(which)
    squares = cells.squares[used].sum()
    return float(cells.weights[used].sum() / squares) if squares else 1.0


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
