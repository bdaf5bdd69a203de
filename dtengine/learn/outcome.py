"""The target and weight columns, as learning needs them."""

import numpy as np

from dtengine.data.column import Column
from dtengine.data.kinds import Kind
from dtengine.data.limits import check_classes
from dtengine.data.retype import numbers_as_labels
from dtengine.data.table import Table
from dtengine.errors import DataError, LimitError
from dtengine.kernels.compiled import Floats
from dtengine.settings import Task
from dtengine.stats.outcome import for_regression
from dtengine.stats.weights import row_weights

_LARGEST_TARGET = 1e60
"""The spread of squared errors, a fourth power, must stay finite."""


def target_column(column: Column, task: Task) -> Column:
    """Coded for classification, numbers or dates for regression."""
    if task == "regression":
        column = for_regression(column)
        if max(np.nanmax(column.values, initial=0), -np.nanmin(column.values, initial=0)) > _LARGEST_TARGET:
            raise LimitError(
                f"“{column.name}” has values beyond {_LARGEST_TARGET:g}. Rescale it to predict it."
            )
        return column
    if column.kind is Kind.DATE:
        raise DataError(f"“{column.name}” holds dates, not classes. Cut it into bands, or use regression.")
    if not column.kind.coded:
        column = numbers_as_labels(column)
    check_classes(column.name, len(column.labels))
    return column


def learning_weights(table: Table, name: str | None) -> Floats:
    """A weight counts as that many rows. Weights that average below 1, such as shares, are scaled up to it."""
    weights = row_weights(table, name or "")[1]
    if weights is None:
        return np.ones(len(table))
    if not weights.any():
        raise DataError(f"Every weight in “{name}” is zero or missing. Choose another column for them.")
    return weights / min(weights[weights > 0].mean(), 1.0)
