"""Row weights and their effective sample size (Kish, Survey Sampling, 1965)."""

import numpy as np
from numpy.typing import NDArray

from dtengine.data.kinds import Kind
from dtengine.data.notes import quoted
from dtengine.data.roles import weight_column
from dtengine.data.table import Table
from dtengine.data.text import count_text
from dtengine.errors import DataError
from dtengine.settings import WEIGHT_KIND_TITLES, WeightKind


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
    largest = weights.max()
    relative = weights / largest
    return float(relative.sum() / np.square(relative).sum() / largest)


def weights_text(kind: WeightKind, name: str = "") -> str:
    """Such as "“w” as survey weights"."""
    return f"{quoted(name)} as " * bool(name) + WEIGHT_KIND_TITLES[kind].lower()


def weights_note(name: str, weights: NDArray[np.float64], kind: WeightKind) -> str:
    worth = count_text(round(weights.sum() * ess_per_weight(weights, kind)), "row")
    advice = " If they count repeated rows, set the kind of weights to counts." if kind == "survey" else ""
    return f"Weighted by {weights_text(kind, name)}, worth {worth} in tests and intervals.{advice}"
