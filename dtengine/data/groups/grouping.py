"""A table's groups: those that the user names, or else those that its values show."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.column import Column
from dtengine.data.kinds import Role
from dtengine.data.notes import quoted
from dtengine.data.table import Table
from dtengine.errors import DataError


@dataclass(frozen=True, eq=False)
class Grouping:
    keys: NDArray[np.int64]
    """For each row of the table, a number that just the rows of its group share."""
    unit: str
    """What ends "grouped by"."""
    note: str = ""
    column: str = ""


def find_groups(table: Table, target: str, group: str | None = None) -> Grouping | None:
    """`group` is the setting: a column, "" for no groups, or None to look for them."""
    if group is None:
        group = next((each.name for each in table.stored if each.role is Role.GROUP), None)
    if not group:
        return None
    if group == target:
        raise DataError(
            f"“{target}” cannot be both the target and the group. Choose another for one of them."
        )
    return Grouping(_keys(table[group]), quoted(group), column=group)


def _keys(column: Column) -> NDArray[np.int64]:
    """A row with no value is a group of its own."""
    return np.where(column.missing, len(column) + np.arange(len(column)), pd.factorize(column.values)[0])
