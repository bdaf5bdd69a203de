"""A column as one side of a contingency table: a short list of levels, and each row's level."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.column import Column
from dtengine.data.kinds import Kind
from dtengine.data.steps.bands import Edges, band_codes, band_labels, checked_edges, equal_count_edges
from dtengine.data.text import label_text, value_text
from dtengine.data.unfit import spread_sample
from dtengine.errors import DataError

MOST_VALUES = 50
"""A column with more categories has its rarest folded into "Other"."""
BANDS = 5
MOST_UNBANDED = 20


@dataclass(frozen=True, eq=False)
class Axis:
    name: str
    labels: tuple[str, ...]
    values: tuple[object, ...]
    """Like the labels, but a number or boolean that is a level of its own keeps its type."""
    codes: NDArray[Any]
    """Each row's level."""
    edges: Edges | None = None
    """Set if the levels are bands."""
    folded: int = 0
    """How many categories are in "Other"."""
    has_missing: bool = False
    """Whether the last level is "Missing"."""

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def valid_levels(self) -> int:
        return len(self) - self.has_missing

    def take(self, rows: NDArray[Any]) -> "Axis":
        return replace(self, codes=self.codes[rows])

    def on(self, column: Column) -> "Axis":
        """The same levels for some of the rows that were counted elsewhere."""
        own = axis_of(column, self.edges, max(len(column.labels), MOST_VALUES))
        places = {
            label: place for place, label in enumerate(self.labels[: self.valid_levels - bool(self.folded)])
        }
        levels = [places.get(label, self.valid_levels - 1) for label in own.labels[: own.valid_levels]]
        return replace(self, codes=np.array([*levels, len(self) - 1])[own.codes])


def axis_of(
    column: Column,
    edges: Iterable[float] | None = None,
    most_values: int = MOST_VALUES,
    weights: NDArray[np.float64] | None = None,
) -> Axis:
    """Without `edges`, numbers and dates with more than a few values get bands of about equal count."""
    if most_values < 2:
        raise DataError(f"A table needs room for at least 2 values a side, not {most_values}.")
    if edges is not None:
        return _banded(column, checked_edges(column, edges))
    if column.kind.coded:
        return _categories(column, most_values, weights)
    numbers = _few_numbers(column, min(most_values, MOST_UNBANDED))
    if numbers is None:
        return _banded(column, equal_count_edges(column, min(BANDS, most_values)))
    labels = [value_text(column, number) for number in numbers]
    values = [int(x) if x.is_integer() else x for x in numbers] if column.kind is Kind.NUMBER else labels
    return _with_missing(column.name, labels, values, band_codes(column.values, numbers[:-1]))


def _few_numbers(column: Column, most: int) -> list[float] | None:
    # The sample spares a pass over the many columns that plainly have more.
    for values in (spread_sample(column.values), column.values):
        distinct = pd.unique(values)
        distinct = distinct[~np.isnan(distinct)]
        if len(distinct) > most:
            return None
    return sorted(distinct.tolist())


def _banded(column: Column, edges: Edges) -> Axis:
    labels = band_labels(column, edges)
    return replace(_with_missing(column.name, labels, labels, band_codes(column.values, edges)), edges=edges)


def _categories(column: Column, most_values: int, weights: NDArray[np.float64] | None) -> Axis:
    slots = np.add(column.values, 1, dtype=np.intp)
    counts = np.bincount(slots, minlength=len(column.labels) + 1)[1:]
    kept = used = np.flatnonzero(counts)
    if len(used) > most_values:
        sizes = counts if weights is None else np.bincount(slots, weights)[1:]
        kept = np.sort(used[np.argsort(-sizes[used], kind="stable")[: most_values - 1]])
    values = column.labels[kept].tolist()
    labels = [label_text(value) for value in values]
    if folded := len(used) - len(kept):
        labels.append(_free_label("Other", "rare values", labels))
        values.append(labels[-1])
    levels = np.full(len(column.labels) + 1, len(kept), np.min_scalar_type(-len(labels) - 1))
    levels[0] = -1
    levels[kept + 1] = np.arange(len(kept))
    return replace(_with_missing(column.name, labels, values, levels.take(slots)), folded=folded)


def _with_missing(name: str, labels: list[str], values: Iterable[object], codes: NDArray[Any]) -> Axis:
    has_missing = not labels or bool(codes.min(initial=0) < 0)
    extra = [_free_label("Missing", "no value", labels)] if has_missing else []
    # Read as unsigned, a missing code is the largest there is.
    levels = np.minimum(codes.view(f"u{codes.itemsize}"), len(labels))
    levels = levels.astype(np.min_scalar_type(len(labels)), copy=False)
    return Axis(name, (*labels, *extra), (*values, *extra), levels, has_missing=has_missing)


def _free_label(label: str, meaning: str, taken: list[str]) -> str:
    folded = {each.casefold() for each in taken}
    while label.casefold() in folded:
        label += f" ({meaning})"
    return label
