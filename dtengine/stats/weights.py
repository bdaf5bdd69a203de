"""Row weights and their effective sample size (Kish, Survey Sampling, 1965), and what groups take from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.groups.grouping import person_column
from dtengine.data.groups.search import codes_of
from dtengine.data.kinds import Kind
from dtengine.data.notes import quoted
from dtengine.data.roles import weight_column
from dtengine.data.table import Table
from dtengine.data.text import count_text
from dtengine.errors import DataError
from dtengine.settings import WEIGHT_KIND_TITLES, WeightKind
from dtengine.stats.intervals import Factor, table_design_effect


def row_weights(table: Table, name: str | None = None) -> tuple[str, NDArray[np.float64] | None]:
    """The name and values of the weight column, by default the one with that role, or "" and None.

    A missing weight is zero.
    """
    name = weight_column(table) if name is None else name
    if not name:
        return "", None
    column = table[name]
    if column.kind is not Kind.NUMBER:
        raise DataError(f"The weights in “{name}” are not numbers. Choose a number column.")
    weights = np.nan_to_num(column.values) if column.missing.any() else column.values
    if (negative := weights < 0).any():
        row = np.argmax(negative) + 1
        raise DataError(f"“{name}” has a negative weight in row {row:,}. Correct or filter it out.")
    return column.name, weights


def ess_per_weight(weights: NDArray[np.float64] | None, kind: WeightKind = "survey") -> float:
    """The effective sample size over the total weight: what a unit of weight is worth in a test or interval.

    The kind is never guessed from the values, since counts and a survey's expansion weights look alike.
    """
    if kind not in WEIGHT_KIND_TITLES:
        raise DataError(f"weight_kind cannot be “{kind}”. Choose from: {', '.join(WEIGHT_KIND_TITLES)}.")
    if kind == "counts" or weights is None or not weights.any():
        return 1.0
    if (largest := weights.max()) == weights.min():
        return float(1 / largest)
    relative = weights / largest
    return float(relative.sum() / np.square(relative).sum() / largest)


def mid_ranks(values: NDArray[np.float64], weights: NDArray[np.float64] | None) -> NDArray[np.float64]:
    """From 0 to 1, by weight. Equal values share the middle of their ranks."""
    places = np.unique(values, return_inverse=True)[1]
    totals = np.bincount(places, weights)
    return ((np.cumsum(totals) - totals / 2) / (totals.sum() or 1))[places]


def weights_text(kind: WeightKind, name: str = "") -> str:
    """Such as "“w” as survey weights"."""
    return f"{quoted(name)} as " * bool(name) + WEIGHT_KIND_TITLES[kind].lower()


def weights_note(name: str, weights: NDArray[np.float64], kind: WeightKind) -> str:
    worth = count_text(round(weights.sum() * ess_per_weight(weights, kind)), "row")
    advice = " If they count repeated rows, set the kind of weights to counts." if kind == "survey" else ""
    return f"Weighted by {weights_text(kind, name)}, worth {worth} in tests and intervals.{advice}"


@dataclass(frozen=True, eq=False)
class Clusters:
    """Rows in groups, such as a person's, and by how much that inflates the tests of their tables."""

    name: str
    keys: NDArray[np.int64]
    weights: NDArray[np.float64]
    kind: WeightKind

    @classmethod
    def of(
        cls, table: Table, group: str | None, weights: NDArray[np.float64] | None, kind: WeightKind
    ) -> "Clusters | None":
        """`group` is a column, "" for none, or None for the one with that role or with a person's name for it."""
        if not (name := person_column(table) if group is None else group):
            return None
        keys = pd.factorize(codes_of(table[name]))[0].astype(np.int64)
        if not 0 < keys.max(initial=0) < len(keys) - 1:
            return None
        return cls(
            table.stored_column(name).name, keys, np.ones(len(keys)) if weights is None else weights, kind
        )

    def of_counts(
        self, tested: NDArray[np.bool_], sides: Sequence[NDArray[Any]], has_equal_shares: bool = False
    ) -> float:
        """For chi-square. `sides` has every row's level in the rows, and any columns and layers."""
        if not len(rows := np.flatnonzero(tested & (self.weights > 0))):
            return 1.0
        codes, keys, weights = [each[rows] for each in sides], self.keys[rows], self.weights[rows]
        layers, amounts = codes.pop() if len(codes) == 3 else None, weights
        factors = [Factor.of(each, weights, layers) for each in codes]
        if has_equal_shares:
            factors = [Factor(each, np.full(len(each), 1 / len(pd.unique(each)))) for each in codes]
        if layers is not None:
            keys = keys * (np.int64(layers.max()) + 1) + layers
            amounts = weights / np.sqrt(np.bincount(layers, weights)[layers])
        return table_design_effect(factors, amounts, keys, weights if self.kind == "counts" else 1.0)

    def of_means(
        self, tested: NDArray[np.bool_], values: NDArray[np.float64], cells: NDArray[Any] | None = None
    ) -> float:
        """For F, or without cells for the overall mean."""
        if not len(rows := np.flatnonzero(tested & (self.weights > 0))):
            return 1.0
        weights, residuals = self.weights[rows], values[rows] - values[rows[0]]
        residuals = residuals / (np.abs(residuals).max() or 1.0)
        amounts = weights * (residuals - np.average(residuals, weights=weights))
        factors = [] if cells is None else [Factor.of(cells[rows], weights)]
        return table_design_effect(
            factors, amounts, self.keys[rows], weights if self.kind == "counts" else 1.0
        )


def exposures(table: Table, name: str, counts: str) -> NDArray[np.float64]:
    """What each row's count is per unit of. A missing exposure is zero."""
    column = table[name]
    if column.name == counts or column.kind is not Kind.NUMBER:
        raise DataError(f"“{name}” cannot be the exposure. Choose a column of numbers other than the target.")
    if (column.values < 0).any() or np.isinf(column.values).any():
        raise DataError(f"The exposure “{name}” has negative or infinite values. Filter those rows out.")
    amounts = np.nan_to_num(column.values)
    if not amounts.any():
        raise DataError(f"The exposure “{name}” is zero or missing in every row. Choose another column.")
    return amounts
