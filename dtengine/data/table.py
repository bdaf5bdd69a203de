"""A table of read-only columns."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.column import Column
from dtengine.data.frames import column_from_series, series_from_column, unique_names
from dtengine.data.notes import Note
from dtengine.errors import DataError, suggestion
from dtengine.threads import cached_property


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Named columns of equal length. A subset shares its columns and lists the rows it keeps."""

    stored: tuple[Column, ...]
    """The columns with every row, also those outside a subset. Index the table to get just its rows."""
    rows: NDArray[np.intp] | None = None
    """Positions in the stored columns, or None for all."""
    name: str = ""
    notes: tuple[Note, ...] = ()

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, name: str = "") -> "Table":
        names = unique_names(frame.columns)
        columns = tuple(
            column_from_series(new, old) for new, (_, old) in zip(names, frame.items(), strict=True)
        )
        return cls(columns, None if columns else np.arange(len(frame)), name)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({name: series_from_column(self[name]) for name in self.names})

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.stored}

    @property
    def names(self) -> list[str]:
        return list(self._by_name)

    def __len__(self) -> int:
        if self.rows is not None:
            return len(self.rows)
        return len(self.stored[0]) if self.stored else 0

    def __contains__(self, name: object) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Column:
        column = self.stored_column(name)
        return column if self.rows is None else column.take(self.rows)

    def __repr__(self) -> str:
        return f"<Table {self.name}: {len(self):,} rows, {len(self.stored):,} columns>"

    def stored_column(self, name: str) -> Column:
        """A column with every stored row: free to get, for its type, labels or a few cells."""
        if (column := self._by_name.get(str(name))) is None:
            raise DataError(f"There is no column named “{name}”. {suggestion(str(name), self._by_name)}")
        return column

    def take(self, rows: NDArray[Any]) -> "Table":
        """The subset at these positions of this table, or where this mask is true."""
        positions = np.flatnonzero(rows) if np.asarray(rows).dtype == bool else np.asarray(rows, np.intp)
        return replace(self, rows=positions if self.rows is None else self.rows[positions])


Rows = Table | pd.DataFrame
Function = TypeVar("Function", bound=Callable[..., Any])


class InPlace(ABC):
    """Rows that stay in a database or a file. `dtengine.large` has the one kind."""

    @abstractmethod
    def counterpart(self, name: str) -> Callable[..., Any]:
        """The function that does the work of the one with this name, where the rows are."""


def also_in_place(function: Function) -> Function:
    """Hands a call to the function's counterpart if it is given such rows."""

    @wraps(function)
    def chosen(*arguments: Any, **options: Any) -> Any:
        given = (*arguments, *(options.get(name) for name in ("rows", "new_rows", "table")))
        rows = next((each for each in given if isinstance(each, InPlace)), None)
        return (function if rows is None else rows.counterpart(function.__name__))(*arguments, **options)

    return cast(Function, chosen)


def as_table(rows: Rows | InPlace) -> Table:
    if isinstance(rows, Table):
        return rows
    if isinstance(rows, pd.DataFrame):
        return Table.from_frame(rows)
    if isinstance(rows, InPlace):
        raise DataError("This needs rows in memory, and these stay where they are. Give it their sample().")
    raise DataError(f"Expected a Table or a DataFrame, not {type(rows).__name__}. Use read_table for a file.")
