"""Which rows to keep, and the order to show them in."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.column import Column
from dtengine.data.kinds import Kind
from dtengine.data.matching import label_texts, recoded
from dtengine.data.notes import quoted
from dtengine.data.parse.categories import natural_key
from dtengine.data.retype import read_typed, typed_texts
from dtengine.data.steps.step import Step
from dtengine.data.table import Table
from dtengine.data.text import SECONDS_PER_DAY
from dtengine.errors import DataError, suggestion
from dtengine.progress import SILENT, Progress

_MOST_NATURALLY_SORTED = 10_000
_VALUES_LISTED = 5


class Operator(StrEnum):
    """Only IS_NOT and MISSING keep the rows whose value is missing."""

    IS = "=="
    IS_NOT = "!="
    BELOW = "<"
    AT_MOST = "<="
    ABOVE = ">"
    AT_LEAST = ">="
    BETWEEN = "between"
    CONTAINS = "contains"
    MISSING = "missing"
    PRESENT = "present"

    @property
    def text(self) -> str:
        return _WORDING.get(self, self.value)

    @property
    def value_count(self) -> int | None:
        """How many values it takes, or None for any number of them."""
        return _VALUE_COUNTS.get(self, 1)


_WORDING = {
    Operator.IS: "is",
    Operator.IS_NOT: "is not",
    Operator.AT_MOST: "≤",
    Operator.AT_LEAST: "≥",
    Operator.BETWEEN: "is between",
    Operator.MISSING: "is missing",
    Operator.PRESENT: "is not missing",
}
_VALUE_COUNTS = {
    Operator.IS: None,
    Operator.IS_NOT: None,
    Operator.BETWEEN: 2,
    Operator.MISSING: 0,
    Operator.PRESENT: 0,
}
_COMPARISONS = (Operator.BELOW, Operator.AT_MOST, Operator.ABOVE, Operator.AT_LEAST, Operator.BETWEEN)


def operators_for(kind: Kind) -> list[Operator]:
    idle = () if kind.coded else (Operator.CONTAINS,)
    return [
        each
        for each in Operator
        if each not in (_COMPARISONS if kind in (Kind.CATEGORY, Kind.TEXT) else idle)
    ]


@dataclass(frozen=True)
class Condition:
    """Values are text, as a user types them. A date with no time stands for its whole day."""

    column: str
    operator: Operator
    values: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.operator not in list(Operator):
            raise DataError(f"There is no test “{self.operator}”. {suggestion(str(self.operator), Operator)}")
        object.__setattr__(self, "operator", Operator(self.operator))
        object.__setattr__(self, "values", typed_texts(self.values))
        wanted = self.operator.value_count
        if len(self.values) != wanted if wanted is not None else not self.values:
            needed = {None: "at least one value", 0: "no value", 1: "one value", 2: "two values"}[wanted]
            raise DataError(f"“{self.column} {self.operator.text}” takes {needed}.")

    def __str__(self) -> str:
        listed = [*self.values[:_VALUES_LISTED]]
        if more := len(self.values) - len(listed):
            listed.append(f"{more:,} more")
        joint = " and " if self.operator is Operator.BETWEEN else " or "
        return f"{self.column} {self.operator.text} {joint.join(listed)}".rstrip()

    def holds(self, table: Table) -> NDArray[np.bool_]:
        column = table[self.column]
        if self.operator not in (fitting := operators_for(column.kind)):
            raise DataError(
                f"“{self.column}” is of type {column.kind}, so it cannot be tested with “{self.operator}”. "
                f"Change its type, or choose from: {', '.join(fitting)}."
            )
        if not self.values:
            return column.missing ^ (self.operator is Operator.PRESENT)
        if self.operator is Operator.CONTAINS:
            found = label_texts(column.labels).str.lower().str.contains(self.values[0].lower(), regex=False)
            return np.append(found, False)[column.values]
        if column.kind.coded:
            # Test each label once, and then a missing value.
            return self._compare(column, np.append(np.arange(len(column.labels)), np.nan))[column.values]
        return self._compare(column, column.values)

    def applies_to(self, table: Table) -> bool:
        try:
            self.holds(table)
        except DataError:
            return False
        return True

    def _compare(self, column: Column, values: NDArray[np.float64]) -> NDArray[np.bool_]:
        wanted = read_typed(column, self.values)
        if column.kind is Kind.DATE and not any(":" in text for text in self.values):
            values = np.floor(values / SECONDS_PER_DAY) * SECONDS_PER_DAY
        if self.operator in (Operator.IS, Operator.IS_NOT):
            return np.isin(values, wanted, invert=self.operator is Operator.IS_NOT)
        if self.operator is Operator.BETWEEN:
            return (values >= min(wanted)) & (values <= max(wanted))
        compare = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}[self.operator]
        return compare(values, wanted[0])


@dataclass(frozen=True)
class RowFilter:
    """Keeps the rows that meet all the conditions, or with `match_any` one. With none, it keeps all."""

    conditions: tuple[Condition, ...] = ()
    match_any: bool = False

    def __bool__(self) -> bool:
        return bool(self.conditions)

    def __str__(self) -> str:
        return (", or " if self.match_any else ", and ").join(map(str, self.conditions)) or "All rows"

    def adding(self, new: Condition) -> "RowFilter":
        """A second "is" or "is not" on one column joins the first, so that it reads "is a or b"."""
        for old in self.conditions:
            if (old.column, old.operator) == (new.column, new.operator) and new.operator.value_count is None:
                joined = replace(old, values=tuple(dict.fromkeys(old.values + new.values)))
                return replace(self, conditions=tuple(joined if c is old else c for c in self.conditions))
        return self if new in self.conditions else replace(self, conditions=(*self.conditions, new))

    def narrowed(self, new: Condition) -> "RowFilter":
        """Like `adding`, but an "is" takes the place of an earlier one on its column."""
        if self.match_any and len(self.conditions) > 1:
            raise DataError(
                "The filter keeps rows that meet any condition, so one more would widen it. Match all."
            )
        for old in self.conditions:
            if old.column == new.column and old.operator is new.operator is Operator.IS:
                return self.without(old).adding(new)
        return RowFilter(self.conditions).adding(new)

    def without(self, old: Condition) -> "RowFilter":
        rest = tuple(each for each in self.conditions if each != old)
        return RowFilter(rest, self.match_any and len(rest) > 1)

    def renamed(self, column: str, names: Mapping[str, str]) -> "RowFilter":
        """The same filter once a column's categories have these new names."""
        conditions = tuple(
            replace(each, values=tuple(names.get(value, value) for value in each.values))
            if each.column == column and each.operator is not Operator.CONTAINS
            else each
            for each in self.conditions
        )
        return replace(self, conditions=conditions)

    def rows(self, table: Table) -> NDArray[np.intp]:
        """The positions in `table` of the rows that it keeps."""
        combine = np.logical_or if self.match_any and self else np.logical_and
        kept = np.full(len(table), combine.identity)
        for condition in self.conditions:
            combine(kept, condition.holds(table), out=kept)
        return np.flatnonzero(kept)

    def apply(self, table: Table) -> Table:
        return table.take(self.rows(table)) if self else table


class FilterRows(Step, frozen=True, tag="filter"):
    row_filter: RowFilter = RowFilter()

    def apply(self, table: Table, progress: Progress = SILENT) -> Table:
        result = self.row_filter.apply(table)
        if len(table) and not len(result):
            raise DataError(f"No row meets the filter “{self.row_filter}”. Loosen or remove it.")
        return result

    def fitted_to(self, table: Table) -> tuple["FilterRows", list[str]]:
        old = self.row_filter.conditions
        kept = replace(self.row_filter, conditions=tuple(each for each in old if each.applies_to(table)))
        kept = kept if len(kept.rows(table)) else RowFilter()
        return FilterRows(kept), [
            f"the filter {quoted(str(each))}" for each in old if each not in kept.conditions
        ]


def sort_order(table: Table, name: str, descending: bool = False) -> NDArray[np.intp]:
    """Positions in `table`, sorted by a column. Missing values come last, and ties keep their order."""
    column = table[name]
    if not column.kind.coded:
        return np.argsort(-column.values if descending else column.values, kind="stable")
    count = len(column.labels)
    ranks = np.arange(count) if column.kind is Kind.ORDERED else np.argsort(_label_order(column.labels))
    keys = recoded(column.values, count - 1 - ranks if descending else ranks)
    # Unsigned, a missing code is the largest; and NumPy sorts narrow keys by radix.
    return np.argsort(keys.astype(np.min_scalar_type(count)), kind="stable")


def _label_order(labels: pd.Index) -> NDArray[np.intp]:
    if labels.dtype != "str":
        return labels.argsort()
    if len(labels) > _MOST_NATURALLY_SORTED:
        return labels.str.lower().argsort()
    keys = [natural_key(label) for label in labels]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.intp)
