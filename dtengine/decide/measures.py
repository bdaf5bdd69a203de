"""Other columns summed up by node: "avg(amount)", or arithmetic on such, as in "sum(loss) / sum(amount)"."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from dtengine.data.table import Table
from dtengine.data.text import rounded_text
from dtengine.decide.formulas import QUOTED, quoted_name, values_of
from dtengine.errors import DataError
from dtengine.kernels.compiled import Floats, Ints
from dtengine.topology import Shape

Aggregate = Callable[[Shape, Ints, Floats, Floats], Floats]
"""From each row's leaf, value and weight to a figure for each node."""


@dataclass(frozen=True, eq=False)
class Measure:
    name: str
    formula: str
    values: Floats
    """For each node. NaN where it has no rows with a value."""
    currency: str = ""
    is_percent: bool = False
    problem: str = ""
    """Why it has no values, as when its column has become a category since it was added."""

    def text(self, value: float) -> str:
        if not np.isfinite(value):
            return "–"
        sign = "" if self.currency[-1:].isalpha() else self.currency
        return "−" * bool(value < 0) + sign + rounded_text(abs(value), self.is_percent)


def measured(name: str, formula: str, shape: Shape, table: Table, leaves: Ints, weights: Floats) -> Measure:
    def aggregated(function: str, argument: str) -> Floats:
        values = argument_values(table, function, argument)
        known = ~np.isnan(values) & (weights > 0)
        return AGGREGATES[function](shape, leaves[known], values[known], weights[known])

    return combined(name, formula, table, aggregated)


def combined(name: str, formula: str, table: Table, aggregated: Callable[[str, str], Floats]) -> Measure:
    """`aggregated` gives each node's figure for one function of one argument."""
    if not isinstance(formula, str) or not (calls := list(_calls(formula))):
        raise DataError(
            f"The measure “{formula}” does not sum up the rows. "
            f"Write it like avg(amount), with one of: {', '.join(AGGREGATES)}."
        )
    parts, outer, done = dict[str, Floats](), "", 0
    for start, end, function, argument in calls:
        part = f"{function}_{len(parts)}"
        parts[part] = aggregated(function, argument)
        outer, done = f"{outer}{formula[done:start]}{part}", end
    outer = (outer + formula[done:]).strip()
    if outer not in parts:
        return Measure(name, formula, values_of(Table.from_frame(pd.DataFrame(parts)), outer))
    if function == "count" or (column := column_named(table, argument)) is None:
        return Measure(name, formula, parts[outer])
    spelling = table.stored_column(column).spelling
    return Measure(name, formula, parts[outer], spelling.currency, spelling.percent)


def _calls(formula: str) -> Iterator[tuple[int, int, str, str]]:
    """Where each aggregate starts and ends, its function and its argument."""
    opening, depth = None, 0
    for found in re.finditer(rf"{QUOTED}|\b({'|'.join(AGGREGATES)})\s*\(|[()]", formula, re.I | re.A):
        if opening is None and found[1]:
            opening = found
        if opening is not None:
            depth += {"(": 1, ")": -1}.get(found[0][-1], 0)
            if depth == 0:
                argument = formula[opening.end() : found.start()].strip()
                yield opening.start(), found.end(), opening[1].lower(), argument
                opening = None
    if opening is not None:
        raise DataError(f"The measure “{formula}” lacks a closing bracket. Add one.")


def column_named(table: Table, argument: str) -> str | None:
    return next((name for name in table.names if argument in (name, quoted_name(name))), None)


def argument_values(table: Table, function: str, argument: str) -> Floats:
    name = column_named(table, argument)
    if function == "count" and (name or argument == "*"):
        return np.where(table[name].missing, np.nan, 1.0) if name else np.ones(len(table))
    return values_of(table, name or argument)


def _count(shape: Shape, leaves: Ints, _values: Floats, weights: Floats) -> Floats:
    return shape.subtree_sums(np.bincount(leaves, weights, len(shape.parent)))


def _sum(shape: Shape, leaves: Ints, values: Floats, weights: Floats) -> Floats:
    return _count(shape, leaves, values, weights * values)


def _mean(shape: Shape, leaves: Ints, values: Floats, weights: Floats) -> Floats:
    counts = _count(shape, leaves, values, weights)
    return _sum(shape, leaves, values, weights) / np.where(counts > 0, counts, np.nan)


def _extreme(pick: np.ufunc, shape: Shape, leaves: Ints, values: Floats, _weights: Floats) -> Floats:
    at_leaves = np.full(len(shape.parent) + 1, np.nan)
    pick.at(at_leaves, leaves, values)
    return pick.reduceat(at_leaves, np.column_stack([np.arange(len(shape.end)), shape.end]).ravel())[::2]


def _median(shape: Shape, leaves: Ints, values: Floats, weights: Floats) -> Floats:
    """As if each row were repeated by its weight."""
    by_leaf, medians = np.lexsort((values, leaves)), np.full(len(shape.parent), np.nan)
    values, weights = values[by_leaf], weights[by_leaf]
    starts = np.searchsorted(leaves[by_leaf], np.arange(len(medians) + 1))
    for node in np.flatnonzero(starts[shape.end] > starts[:-1]):
        order = starts[node] + np.argsort(values[starts[node] : starts[shape.end[node]]], kind="stable")
        so_far = np.cumsum(weights[order])
        middle = np.searchsorted(so_far, so_far[-1] * np.array([0.5 - 1e-12, 0.5 + 1e-12]))
        medians[node] = values[order[middle]].mean()
    return medians


AGGREGATES: dict[str, Aggregate] = {
    "avg": _mean,
    "mean": _mean,
    "sum": _sum,
    "median": _median,
    "min": partial(_extreme, np.fmin),
    "max": partial(_extreme, np.fmax),
    "count": _count,
}
