"""A column that says which rows are for learning and which for testing."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.column import Column
from dtengine.data.notes import listed, quoted
from dtengine.data.table import Table
from dtengine.data.text import value_text
from dtengine.data.unfit import spread_sample
from dtengine.errors import DataError

_MOST_PARTS = 12
_TEST_WORDS = ("test", "hold", "valid", "eval")
"""In order of preference. Other programs write such values as "2_Testing" and "Validation"."""


def partition_columns(table: Table, target: str | None) -> list[str]:
    """Those with few enough values to be one."""
    return [
        column.name
        for column in table.stored
        if column.name != target and 1 < len(pd.unique(spread_sample(column.values))) <= _MOST_PARTS
    ]


def parts_of(table: Table, name: str) -> list[str]:
    """Quick enough for a list of choices, since it looks at a sample."""
    column = table.stored_column(name)
    return list(_values(column.take(spread_sample(np.arange(len(column))))))[:_MOST_PARTS]


def find_test_part(column: Column, asked: str | None) -> tuple[str, NDArray[np.bool_]]:
    """The value that marks the test rows, and which rows have it."""
    values, name = _values(column), quoted(column.name)
    if not 0 < len(values) <= _MOST_PARTS:
        raise DataError(
            f"{name} cannot be a partition. Choose a column with 2 to {_MOST_PARTS} values, "
            "such as “train” and “test”."
        )
    if asked is None:
        named = (text for word in _TEST_WORDS for text in values if word in text.casefold())
        text = next(named, None) or min(values, key=lambda each: np.sum(column.values == values[each]))
    else:
        text = next((each for each in values if each.casefold() == asked.casefold()), asked)
    if text not in values:
        raise DataError(f"No row has {quoted(text)} in {name}. It has {listed(list(map(quoted, values)))}.")
    return text, column.values == values[text]


def _values(column: Column) -> dict[str, float]:
    """By their texts. One more than a partition may have is enough to tell."""
    present = np.sort(pd.unique(column.values[~column.missing]))
    return {value_text(column, value): value for value in present[: _MOST_PARTS + 1]}
