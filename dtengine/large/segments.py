"""A tree's segments and their measures, counted on a large table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dtengine.data.derived import computed
from dtengine.data.table import Table
from dtengine.decide.formulas import as_sql
from dtengine.decide.measures import AGGREGATES, Measure, argument_values, column_named, combined
from dtengine.decide.ranking import Cases, Segments, event_code
from dtengine.errors import DataError
from dtengine.kernels.compiled import Flags, Floats
from dtengine.large.sampling import draw
from dtengine.large.scan import BUCKETS, Answered, Scan
from dtengine.large.table import LargeTable
from dtengine.progress import SILENT, Progress
from dtengine.settings import WeightKind
from dtengine.stats.weights import ess_per_weight
from dtengine.tree.tree import Tree


def segments(
    tree: Tree,
    rows: LargeTable,
    measures: Mapping[str, str] | None = None,
    *,
    event: object = None,
    weights: str | None = None,
    weight_kind: WeightKind = "survey",
    details: bool = False,
    progress: Progress = SILENT,
) -> pd.DataFrame:
    if not isinstance(measures, Mapping | None):
        raise DataError('Give measures by name, as in {"mean amount": "avg(amount)"}.')
    code, ess = event_code(tree, event), ess_per_weight(None, weight_kind)
    cases = counted_cases(tree, rows, weights, progress)
    found = [cases.measure(tree, name, formula) for name, formula in (measures or {}).items()]
    ess = cases.ess_per_weight if weight_kind == "survey" else ess
    return Segments.of(tree, cases, code, ess).to_frame(found, details)


def counted_cases(
    tree: Tree, large: LargeTable, weights: str | None = None, progress: Progress = SILENT
) -> "CountedCases":
    scan = draw(large, progress=progress.part(0, 0.5)).scan(progress.part(0.5, 1, "Counting the segments"))
    target = tree.target
    found = scan.answered(
        [scan.leaf(tree)], target.attribute, scan.weight(weights), target.exposure, buckets=1
    )
    return CountedCases.of_cells(tree, scan, found, weights)


def row_weight(scan: Scan, tree: Tree, weights: str | None) -> str:
    """As SQL, with any exposure in it. Empty if each row counts once."""
    weight, exposure = scan.weight(weights), tree.target.exposure
    if exposure and exposure in scan.table and scan.has(tree.target.attribute):
        return f"({weight or 1} * {scan.column(exposure).finite})"
    return weight


@dataclass(frozen=True, eq=False)
class CountedCases(Cases):
    """Each case stands for many rows, so its table has no columns. Each aggregate of a measure is a query."""

    scan: Scan
    weight: str
    worth: float
    rows: Floats
    """How many each stands for."""

    @classmethod
    def of_cells(cls, tree: Tree, scan: Scan, found: Answered, weights: str | None) -> "CountedCases":
        """The cells' first key is the leaf."""
        cells, cell = found.cells, found.cell
        return cls(
            Table((), np.arange(len(cell))),
            cells.numbers(0)[cell].astype(np.int32),
            found.weights,
            found.answers,
            scan,
            row_weight(scan, tree, weights),
            float(cells.weights.sum() / (cells.squares.sum() or 1.0)),
            cells.weighted_rows[cell] * found.weights / np.bincount(cell, found.weights)[cell],
        )

    @property
    def ess_per_weight(self) -> float:
        return self.worth

    def count(self, which: Flags) -> int:
        return round(self.rows[which].sum())

    def measure(self, tree: Tree, name: str, formula: str) -> Measure:
        return combined(name, formula, self.scan.table, lambda *call: self._aggregated(tree, *call))

    def _aggregated(self, tree: Tree, function: str, argument: str) -> Floats:
        scan = self.scan
        sampled = argument_values(scan.table, function, argument)  # refuses what is no number
        number = scan.number(
            number_of(scan, function, argument), sampled, BUCKETS if function == "median" else 1
        )
        cells = scan.cells([scan.leaf(tree)], weight=self.weight, y=number)
        cell, values, weights = cells.points()
        if function in ("min", "max"):
            values = cells["lowest" if function == "min" else "highest"][cell]
        known = ~np.isnan(values)
        leaves = cells.numbers(0)[cell[known]].astype(np.int32)
        return AGGREGATES[function](tree.shape, leaves, values[known], weights[known])


def number_of(scan: Scan, function: str, argument: str) -> str:
    """As SQL. A category is its label, if that is a number or a truth."""
    table, one = scan.table, scan.engine.number(1)
    if function == "count" and argument == "*":
        return one
    name = argument if argument in table else column_named(table, argument)
    column = table.stored_column(name) if name else computed(table, "\0measure", as_sql(argument, table))
    values = scan.values(column.attribute).levels()
    if not column.kind.coded:
        return values.finite
    levels = scan.distinct(values).drop_null()
    own = values.column(levels)
    if function == "count":
        is_blank = scan.engine.among(values.sql, levels.filter(own.missing).to_pylist())
        return scan.engine.first_of([(f"{values.sql} IS NOT NULL AND NOT {is_blank}", one)])
    numbers = argument_values(Table((replace(own, name="x"),)), function, "x")
    return scan.engine.first_of(
        [
            (scan.engine.among(values.sql, [level]), scan.engine.number(number))
            for level, number in zip(levels.to_pylist(), numbers, strict=True)
            if np.isfinite(number)
        ],
        scan.engine.sql("CAST(NULL AS DOUBLE)"),
    )
