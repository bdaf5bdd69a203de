"""Counting a large table's rows in the terms of its sample: by a filter, a column, a tree's leaves or its answers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from dtengine.data.column import MISSING, Attribute, Column
from dtengine.data.derived import originals
from dtengine.data.kinds import Kind
from dtengine.data.retype import read_typed
from dtengine.data.steps.filters import Condition
from dtengine.data.table import Table
from dtengine.data.text import SECONDS_PER_DAY
from dtengine.errors import DataError
from dtengine.export.code.sql import TreeQuery
from dtengine.kernels.compiled import Floats, Longs
from dtengine.large.cells import Cells, Number, group_by
from dtengine.large.engines import Engine
from dtengine.large.stored import TableChanged
from dtengine.large.table import LargeTable
from dtengine.large.values import Values
from dtengine.objectives.objective import Answers
from dtengine.progress import Progress
from dtengine.stats.weights import row_weights
from dtengine.threads import cached_property
from dtengine.tree.routing import values_for
from dtengine.tree.tree import Tree

BUCKETS = 4096
"""Of a number with more values than this. They bound the error of its medians and quartiles."""

_EVERY_ROW = "1 = 1"


class Answered(NamedTuple):
    """Weighted points that stand for the rows. Each belongs to one of the cells."""

    cells: Cells
    cell: Longs
    answers: Answers
    weights: Floats

    @property
    def is_known(self) -> np.ndarray:
        return self.answers >= 0 if self.answers.dtype.kind == "i" else ~np.isnan(self.answers)


@dataclass(frozen=True, eq=False)
class Scan:
    large: LargeTable
    table: Table
    """A sample after the steps. Its columns say what each name means, and where to cut a number."""
    progress: Progress

    @property
    def engine(self) -> Engine:
        return self.large.stored.engine

    def has(self, attribute: Attribute) -> bool:
        return attribute.name in self.table or self._is_stored(attribute)

    def values(self, attribute: Attribute) -> Values:
        """A tree's attribute is made as the tree says if the stored columns allow, or else as the steps say."""
        if not self._is_stored(attribute):
            own = self.table.stored_column(attribute.name)
            attribute = replace(
                attribute, read_as=own.read_as, expression=own.expression, made_from=own.made_from
            )
        return Values.of(self.large.stored, attribute)

    def column(self, name: str) -> Values:
        return self.values(self.table.stored_column(name).attribute)

    def _is_stored(self, attribute: Attribute) -> bool:
        return all(each.name in self.large.names for each in originals(attribute))

    def weight(self, name: str | None) -> str:
        """Of the column with this name, or by default that role. Empty if there is none."""
        name = row_weights(self.table, name)[0]
        return self.column(name).finite if name else ""

    def number(self, sql: str, sampled: Floats, buckets: int, most_values: int = 0) -> Number:
        return Number.of(sql, sampled, len(self.large), buckets, most_values)

    @cached_property
    def kept(self) -> str:
        """The row filter."""
        row_filter = self.large.row_filter
        joint = " OR " if row_filter.match_any else " AND "
        return f"({joint.join(map(self._meets, row_filter.conditions))})" if row_filter else _EVERY_ROW

    def _meets(self, condition: Condition) -> str:
        """The condition is asked here about each value, or each stretch of numbers, that it can tell apart."""
        values, column = self.column(condition.column), self.table.stored_column(condition.column)
        if column.kind.coded:
            values = values.levels()
            levels = self.distinct(values)
        else:
            edges = _edges_of(condition, column)
            values = values.banded(edges)
            levels = pa.chunked_array([[*edges, math.nextafter(edges[-1], math.inf), None]], pa.float64())
        met = levels.filter(condition.holds(Table((values.column(levels),))))
        test = self.engine.among(values.sql, met.drop_null().to_pylist())
        return f"({test} OR {values.sql} IS NULL)" if met.null_count else test

    def distinct(self, values: Values) -> pa.ChunkedArray:
        """Remembered only for files, where a change would show."""
        stored, key = self.large.stored, ("distinct", values.sql)
        if not (stored.files and key in self.large.known):
            cells = group_by(stored, f"{stored.source} AS t", _EVERY_ROW, [values.sql], self.progress)
            self.large.known[key] = cells.keys[0]
        return self.large.known[key]

    def query_for(self, tree: Tree, **changes: Any) -> TreeQuery:
        """The SQL export's, with any `changes` to its dialect."""
        tree.route(self.table.take(np.arange(min(len(self.table), 1000))))  # refuses what prediction would
        tested = tree.nodes.attribute
        sources = {
            tree.inputs[index].name: self.values(tree.inputs[index]).source(
                tree.nodes.cuts_of(tested == index).tolist(), self.distinct
            )
            for index in np.unique(tested[tested >= 0])
        }
        return TreeQuery(tree, replace(self.engine.spelling, **changes), sources=sources)

    def leaf(self, tree: Tree) -> str:
        return self.query_for(tree).leaf(self.progress.part(0, 0))

    def cells(self, keys: Sequence[str], source: str = "", **figures: Any) -> Cells:
        """Of the rows that the filter keeps. The keywords are those of `group_by`."""
        large = self.large
        source = source or f"{large.stored.source} AS t"
        cells = group_by(large.stored, source, self.kept, keys, self.progress, **figures)
        if not large.row_filter and cells.rows.sum() != len(large):
            raise TableChanged.of(large.name)
        if not len(cells.rows):
            raise DataError(f"No row meets the filter “{large.row_filter}”. Loosen or remove it.")
        return cells

    def answered(
        self,
        keys: Sequence[str],
        target: Attribute,
        weight: str = "",
        exposure: str = "",
        buckets: int = BUCKETS,
        **figures: Any,
    ) -> Answered:
        """The cells of these keys and the target. Without the target or its exposure, no row has an answer."""
        if not self.has(target) or (exposure and exposure not in self.table):
            cells = self.cells(keys, weight=weight, **figures)
            return _one_each(cells, np.full(len(cells.rows), MISSING if target.kind.coded else np.nan))
        values = self.values(target).levels()
        if target.kind.coded:
            cells = self.cells([*keys, values.sql], weight=weight, **figures)
            return _one_each(cells, values.codes(cells.keys[-1]))
        answer, sampled = values.finite, np.asarray(values_for([target], self.table)[0])
        if exposure:
            amount, amounts = self.column(exposure).finite, self.table[exposure].values
            answer = self.engine.sql("($y / NULLIF($amount, 0))", y=answer, amount=amount)
            sampled = sampled / np.where(amounts > 0, amounts, np.nan)
            weight = f"({weight} * {amount})" if weight else amount
        cells = self.cells(keys, weight=weight, y=self.number(answer, sampled, buckets), **figures)
        cell, answers, weights = cells.points()
        if values.is_single and not exposure:
            is_stored = answers == answers.astype(np.float32)
            answers = np.where(is_stored, values.numbers(pa.chunked_array([answers])), answers)
        return Answered(cells, cell, answers, weights)


def _one_each(cells: Cells, answers: Answers) -> Answered:
    kept = np.flatnonzero(cells.weights > 0)
    return Answered(cells, kept, answers[kept], cells.weights[kept])


def _edges_of(condition: Condition, column: Column) -> list[float]:
    """Between two of these, a condition on numbers holds for all or none. A date may stand for its whole day."""
    named = np.array(read_typed(column, condition.values) if condition.values else [0.0])
    if column.kind is Kind.DATE:
        named = np.append(named, named + SECONDS_PER_DAY)
    # The number just below 0 is too small for PostgreSQL to read.
    return np.union1d(named, np.minimum(np.nextafter(named, -np.inf), named - 1e-300)).tolist()
