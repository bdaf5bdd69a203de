"""From a database's table, or a query, to a table in memory."""

from dataclasses import replace
from typing import Any

import pyarrow as pa

from dtengine.data.database.address import rows_title
from dtengine.data.database.connection import Database
from dtengine.data.read.options import ReadOptions
from dtengine.data.table import Table
from dtengine.errors import DataError
from dtengine.files import PathLike
from dtengine.progress import SILENT, Progress

_FOR_VALUES = ("decimal", "day_first", "last_year", "missing", "merge_spellings", "kinds", "as_text")


def read_sql(
    url: PathLike,
    query: str,
    *,
    password: str | None = None,
    most_rows: int | None = None,
    progress: Progress = SILENT,
    **options: Any,
) -> Table:
    """The rows of a query, or of the table that `query` names. `options` are those of ReadOptions for values."""
    chosen = ReadOptions.of(options)
    for name in (name for name in options if getattr(chosen, name) is not None and name not in _FOR_VALUES):
        raise DataError(f"The option {name} is for reading files. Leave it out.")
    database = Database.at(url, password)
    result = fetch(database, query, progress.part(0, 0.8), most_rows)
    table = database.typed(result, progress.part(0.8, 1, "Finding the type of each column"), options=chosen)
    return replace(table, name=rows_title(database.address, query))


def fetch(database: Database, query: str, progress: Progress, most_rows: int | None = None) -> pa.Table:
    reading = progress.part(0, 1, f"Reading from {database.address.name}")
    result = database.arrow(database.query_of(query, reading), reading, most_rows)
    if not len(result):
        raise DataError(
            f"“{rows_title(database.address, query)}” has no rows. Choose a table or a query that gives some."
        )
    return result
