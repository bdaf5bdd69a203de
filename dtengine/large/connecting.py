"""From a path or a URL to a large table."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from dtengine.data import limits
from dtengine.data.database.address import file_system, is_url
from dtengine.data.database.connection import Database
from dtengine.data.database.queries import name_parts
from dtengine.data.database.spark import Spark, is_spark
from dtengine.data.read.formats.parquet_folder import parts_of
from dtengine.data.read.reader import detect_format, file_source
from dtengine.errors import DataError
from dtengine.files import PathLike, expanded
from dtengine.large.engines import ENGINES, Connection
from dtengine.large.files import open_files, text_files
from dtengine.large.stored import StoredColumn, StoredRows, Type, stored_columns
from dtengine.large.table import SAMPLE_ROWS, LargeTable
from dtengine.progress import SILENT, Progress
from dtengine.settings import Range

_SAMPLE_SIZES = Range(100, limits.MAX_ROWS // 10, whole=True)
_SAMPLE_CELLS = 15_000_000
_FEWEST_ROWS = 20_000


def connect(
    source: Any,
    table: str | None = None,
    *,
    password: str | None = None,
    sample_rows: int | None = None,
    progress: Progress = SILENT,
    **options: Any,
) -> LargeTable:
    """A table that stays where it is: a Parquet or CSV file or folder, with any options for reading it, or
    the table or query `table` at a database's URL or in a Spark session. Trees grow on about `sample_rows`.
    """
    if sample_rows is not None and not _SAMPLE_SIZES.holds(sample_rows):
        raise DataError(f"sample_rows must be {_SAMPLE_SIZES}, not {sample_rows!r}.")
    if (connection := _connection_to(source, password)) is None:
        if table is not None:
            raise DataError("A file or a folder is one table. Leave out the name, or give a database's URL.")
        stored = open_files(source, options, progress)
    else:
        stored = _in_database(connection, table, options, progress)
    if not stored.count:
        raise DataError(f"“{stored.name}” has no rows. Choose a table that has some.")
    affordable = max(_SAMPLE_CELLS // len(stored.columns), _FEWEST_ROWS)
    return LargeTable(stored, int(sample_rows or min(SAMPLE_ROWS, affordable)))


def can_count(database: Database) -> bool:
    """Whether its tables can stay in place."""
    return database.dialect in ENGINES


def too_large(path: PathLike) -> bool:
    """Whether it must stay in place, as far as shows without reading it. Reading may still raise LimitError."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    with suppress(DataError, OSError, pa.ArrowException):
        place = expanded(path)
        if text_files(place):
            return True
        if detect_format(file_source(path, {})) == "parquet":
            files = [each for each, _ in parts_of(place, {}, [])] if place.is_dir() else [place]
            return sum(pq.read_metadata(each).num_rows for each in files) > limits.MAX_ROWS
    return False


def can_stay(path: PathLike) -> bool:
    """Whether it is of a format that can stay in place."""
    with suppress(DataError, OSError):
        is_packed = expanded(path).suffix.lower() == ".zip"
        return not is_packed and detect_format(file_source(path, {})) in ("parquet", "csv")
    return False


def _connection_to(source: Any, password: str | None) -> Database | Spark | None:
    if isinstance(source, Database):
        return source
    if is_spark(source):
        return Spark.at(source)
    if is_url(source) or (isinstance(source, str | os.PathLike) and file_system(source)):
        return Database.at(source, password)
    return None


def _in_database(
    connection: Database | Spark, table: str | None, options: Mapping[str, Any], progress: Progress
) -> StoredRows:
    if connection.dialect not in ENGINES:
        raise DataError(
            "Only DuckDB, PostgreSQL and Spark can count rows in place. Read this table with read_sql, "
            "or export it as Parquet."
        )
    if options:
        raise DataError(f"The option {min(options)} is for reading files. Leave it out.")
    if table is None:
        raise DataError('Name a table after the database, as in connect(url, "schema.table").')
    engine, query = ENGINES[connection.dialect], connection.query_of(table, progress)
    is_named = bool(name_parts(table.strip()))
    source = query.removeprefix("SELECT * FROM ") if is_named else f"({query})"
    schema = connection.arrow(
        engine.sql("SELECT * FROM $source AS t LIMIT 0", source=source), progress
    ).schema
    counting = progress.part(0, 1, "Counting the rows")
    count = connection.arrow(engine.sql("SELECT COUNT(*) FROM $source AS t", source=source), counting)[0][0]
    columns, position = stored_columns(schema, engine), ""
    if connection.dialect == "postgres":
        columns = _with_singles(connection, source, columns, progress)
        position = _place_on_disk(connection, source, progress) if is_named else ""
    name = table.strip() if is_named else "the query"
    return StoredRows(connection, name, source, columns, count.as_py(), position)


def _with_singles(
    postgres: Connection, source: str, columns: list[StoredColumn], progress: Progress
) -> list[StoredColumn]:
    """Its driver gives REAL as a double, and the server would compare the two otherwise than we do."""
    types = ", ".join(f"CAST(pg_typeof({each.sql}) AS TEXT)" for each in columns)
    query = f"SELECT {types} FROM (SELECT 1) one LEFT JOIN (SELECT * FROM {source} t LIMIT 0) t ON TRUE"
    found = zip(columns, postgres.arrow(query, progress).columns, strict=True)
    return [replace(each, type=Type.SINGLE) if own[0].as_py() == "real" else each for each, own in found]


def _place_on_disk(postgres: Connection, table: str, progress: Progress) -> str:
    """Quicker to hash than a whole row. A view has none."""
    query = (
        "SELECT relkind IN ('r', 'm', 'p'), relhassubclass FROM pg_class "
        f"WHERE oid = to_regclass({ENGINES['postgres'].value(table)})"
    )
    is_stored, has_parts = (each[0].as_py() for each in postgres.arrow(query, progress).columns)
    return "t.ctid" + ", t.tableoid" * has_parts if is_stored else ""
