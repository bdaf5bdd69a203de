"""A target as the statistics need it: the rows that count, and how gain is measured on their answers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.column import Column
from dtengine.data.kinds import Kind
from dtengine.data.limits import check_classes
from dtengine.data.retype import numbers_as_labels, retyped
from dtengine.data.roles import guess_task
from dtengine.data.table import Table
from dtengine.data.text import label_text
from dtengine.errors import DataError
from dtengine.progress import Progress
from dtengine.settings import Task
from dtengine.stats.chance import class_curve, number_curve
from dtengine.stats.information import x_log_x
from dtengine.stats.weights import exposures, row_weights

Floats = NDArray[np.float64]


class GainTerms(NamedTuple):
    """What the counting kernels need to know of a target. A table's gain is (score − baseline) / unit."""

    labels: NDArray[np.int32]
    deviations: Floats
    chance_curve: Floats
    baseline: float
    unit: float
    class_rows: NDArray[np.intp] | None = None
    """Set if gain needs only counts of rows, which bitsets can give."""


@dataclass(frozen=True, eq=False)
class Outcome(ABC):
    rows: NDArray[np.intp]
    """Positions in the table, of the rows with a known target and some weight."""
    values: NDArray[Any]
    weights: Floats | None
    weighted_by: str

    in_bits: ClassVar[bool]
    """Whether gain is in bits, or a share of variance."""

    def take(self, places: NDArray[np.intp]) -> Self:
        weights = None if self.weights is None else self.weights[places]
        return replace(self, rows=self.rows[places], values=self.values[places], weights=weights)

    @property
    def amounts(self) -> Floats:
        """The weights, or ones."""
        return np.ones(len(self.rows)) if self.weights is None else self.weights

    def for_counting(self) -> Self:
        """In the order that the counting kernels expect."""
        return self

    def standardised(self) -> NDArray[Any]:
        """The values as `running_purity` takes them."""
        return self.values

    def beyond_chance(self, gains: Floats, chance: Floats) -> Floats:
        return gains - chance

    @staticmethod
    @abstractmethod
    def running_purity(values: NDArray[Any], weights: Floats) -> Floats:
        """For the first 1, 2, 3, … rows: minus their total impurity, up to a constant."""

    @abstractmethod
    def gain_terms(self, amounts: Floats, progress: Progress) -> GainTerms: ...


class Classes(Outcome):
    """The values are class codes, counted from 0."""

    in_bits = True

    def for_counting(self) -> Self:
        return self.take(np.argsort(self.values, kind="stable"))

    @staticmethod
    def running_purity(values: NDArray[Any], weights: Floats) -> Floats:
        # Each row changes only its own class's term, so the number of classes costs nothing.
        own: np.ndarray = pd.Series(weights).groupby(values).cumsum().to_numpy()
        return np.cumsum(x_log_x(own) - x_log_x(own - weights)) - x_log_x(np.cumsum(weights))

    def gain_terms(self, amounts: Floats, progress: Progress) -> GainTerms:
        labels, total = self.values.astype(np.int32), float(amounts.sum())
        class_totals = np.bincount(labels, amounts).astype(np.float64)
        curve, baseline = class_curve(class_totals, progress), total * x_log_x(class_totals / total).sum()
        class_rows = np.bincount(labels) if self.weights is None else None
        return GainTerms(labels, np.empty(0), curve, baseline, total * np.log(2), class_rows)


class Numbers(Outcome):
    in_bits = False

    def standardised(self) -> Floats:
        """Distances from the mean, in standard deviations."""
        # Shifting and scaling first keeps a constant at exactly 0, and the squares of huge numbers finite.
        values = self.values - self.values[0]
        values /= np.abs(values).max() or 1.0
        values -= np.average(values, weights=self.weights)
        return values / (np.sqrt(np.average(values**2, weights=self.weights)) or 1.0)

    def beyond_chance(self, gains: Floats, chance: Floats) -> Floats:
        """As in adjusted R²: chance works only on the variance that the table leaves."""
        excess = gains - chance
        return np.divide(excess, 1 - chance, out=excess, where=(excess > 0) & (chance < 1))

    @staticmethod
    def running_purity(values: NDArray[Any], weights: Floats) -> Floats:
        return np.cumsum(weights * values) ** 2 / np.cumsum(weights)

    def gain_terms(self, amounts: Floats, progress: Progress) -> GainTerms:
        deviations, total = self.standardised() * amounts * np.sqrt(0.5), float(amounts.sum())
        return GainTerms(np.zeros(len(amounts), np.int32), deviations, number_curve(total), 0.0, total / 2)


_OUTCOMES: dict[str, type[Outcome]] = {"classification": Classes, "regression": Numbers, "count": Numbers}


def outcome_type(table: Table, target: str, task: Task | None = None) -> type[Outcome]:
    if task is not None and task not in _OUTCOMES:
        raise DataError(f"There is no task “{task}”. Choose {' or '.join(_OUTCOMES)}.")
    return _OUTCOMES[task or guess_task(table.stored_column(target))]


def outcome_of(
    table: Table,
    target: str,
    weights: str | None = None,
    task: Task | None = None,
    exposure: str | None = None,
) -> Outcome:
    """With an `exposure`, the values are rates and it is a part of their weights."""
    kind = outcome_type(table, target, task)
    column = for_regression(table[target]) if kind is Numbers else table[target]
    weighted_by, amounts = row_weights(table, weights)
    if exposure:
        exposed = exposures(table, exposure, column.name)
        column = replace(column, values=column.values / np.where(exposed > 0, exposed, 1))
        amounts = exposed * (1 if amounts is None else amounts)
        weighted_by, amounts = weighted_by or exposure, amounts / amounts[amounts > 0].mean()
    rows = np.flatnonzero(~column.missing if amounts is None else ~column.missing & (amounts > 0))
    if not len(rows):
        raise DataError(f"No row that counts has a value for “{target}”. Choose another target or more rows.")
    values = column.values[rows]
    if kind is Classes:
        values, classes = pd.factorize(values)
        check_classes(target, len(classes))
        values = values.astype(np.min_scalar_type(len(classes)))
    return kind(rows, values, None if amounts is None else amounts[rows], weighted_by)


def class_codes(table: Table, target: str, task: Task | None = None) -> dict[str, int]:
    """The code that a tree gives each class. Empty unless a tree can predict the target as classes."""
    if outcome_type(table, target, task) is not Classes or table.stored_column(target).kind is Kind.DATE:
        return {}
    column = table[target]
    labels = (column if column.kind.coded else numbers_as_labels(column)).labels
    try:
        check_classes(target, len(labels))
    except DataError:
        return {}
    return {label_text(label): code for code, label in enumerate(labels)}


def for_regression(target: Column) -> Column:
    """As numbers or dates. Categories will do if their labels are numbers."""
    if target.kind.coded and target.labels.dtype == "str":
        raise DataError(
            f"“{target.name}” holds categories, and regression needs numbers. Use classification."
        )
    return retyped(target, Kind.NUMBER, target.spelling) if target.kind.coded else target
