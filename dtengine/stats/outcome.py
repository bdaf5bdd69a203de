"""A target as the statistics need it: the rows that count, with their classes or numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.column import Column
from dtengine.data.kinds import Kind
from dtengine.data.limits import check_classes
from dtengine.data.retype import retyped
from dtengine.data.roles import guess_task
from dtengine.data.table import Table
from dtengine.errors import DataError
from dtengine.settings import Task
from dtengine.stats.weights import row_weights


@dataclass(frozen=True, eq=False)
class Outcome:
    rows: NDArray[np.intp]
    """Positions in the table, of the rows with a known target and some weight."""
    values: NDArray[Any]
    """For each of those rows its number, or its class counted from 0."""
    numeric: bool
    weights: NDArray[np.float64] | None
    weighted_by: str

    def take(self, places: NDArray[np.intp]) -> "Outcome":
        weights = None if self.weights is None else self.weights[places]
        return Outcome(self.rows[places], self.values[places], self.numeric, weights, self.weighted_by)

    @property
    def amounts(self) -> NDArray[np.float64]:
        """The weights, or ones."""
        return np.ones(len(self.rows)) if self.weights is None else self.weights

    def standardised(self) -> NDArray[np.float64]:
        """A numeric target's distances from its mean, in standard deviations."""
        # Shifting and scaling first keeps a constant at exactly 0, and the squares of huge numbers finite.
        values = self.values - self.values[0]
        values /= np.abs(values).max() or 1.0
        values -= np.average(values, weights=self.weights)
        return values / (np.sqrt(np.average(values**2, weights=self.weights)) or 1.0)


def outcome_of(table: Table, target: str, weights: str | None = None, task: Task | None = None) -> Outcome:
    column = table[target]
    if task not in (None, "classification", "regression"):
        raise DataError(f"There is no task “{task}”. Choose classification or regression.")
    numeric = (task or guess_task(table.stored_column(target))) == "regression"
    column = for_regression(column) if numeric else column
    weighted_by, amounts = row_weights(table, weights)
    rows = np.flatnonzero(~column.missing if amounts is None else ~column.missing & (amounts > 0))
    if not len(rows):
        raise DataError(f"No row that counts has a value for “{target}”. Choose another target or more rows.")
    values = column.values[rows]
    if not numeric:
        values, classes = pd.factorize(values)
        check_classes(target, len(classes))
        values = values.astype(np.min_scalar_type(len(classes)))
    return Outcome(rows, values, numeric, None if amounts is None else amounts[rows], weighted_by)


def for_regression(target: Column) -> Column:
    """As numbers or dates. Categories will do if their labels are numbers."""
    if target.kind.coded and target.labels.dtype == "str":
        raise DataError(
            f"“{target.name}” holds categories, and regression needs numbers. Use classification."
        )
    return retyped(target, Kind.NUMBER, target.spelling) if target.kind.coded else target
