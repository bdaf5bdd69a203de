"""Rows where they are stored: how to ask for them, what type each column has, and whether they have changed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from dtengine.data.column import Spelling
from dtengine.data.notes import Note, quoted
from dtengine.data.read.cells import Cells, Field
from dtengine.data.read.columns import type_columns
from dtengine.data.read.formats.parquet import typed_field
from dtengine.data.read.options import ReadOptions
from dtengine.data.table import Table
from dtengine.errors import DataError, suggestion
from dtengine.large.engines import ENGINES, Connection, Engine
from dtengine.progress import SILENT, Progress


class TableChanged(DataError):
    """Figures from before and after would not add up."""

    @classmethod
    def of(cls, name: str) -> "TableChanged":
        return cls(
            f"{quoted(name)} has changed since it was opened. Connect to it again for its present rows."
        )


class Type(Enum):
    WHOLE = auto()
    DECIMAL = auto()
    SINGLE = auto()
    DOUBLE = auto()
    TRUTH = auto()
    MOMENT = auto()
    """A date, or a date and time without a zone."""
    INSTANT = auto()
    TIME = auto()
    DURATION = auto()
    TEXT = auto()
    """Also whatever else can only be taken as text, such as lists."""

    @classmethod
    def of(cls, stored: pa.DataType) -> "Type":
        types = pa.types
        if types.is_timestamp(stored) and stored.tz:
            return cls.INSTANT
        tests = {
            cls.WHOLE: [types.is_integer],
            cls.DECIMAL: [types.is_decimal],
            cls.SINGLE: [types.is_float32],
            cls.DOUBLE: [types.is_floating],
            cls.TRUTH: [types.is_boolean],
            cls.MOMENT: [types.is_timestamp, types.is_date],
            cls.TIME: [types.is_time],
            cls.DURATION: [types.is_duration, types.is_interval],
        }
        return next((own for own, each in tests.items() if any(test(stored) for test in each)), cls.TEXT)


@dataclass(frozen=True)
class StoredColumn:
    name: str
    type: Type
    sql: str
    """Its value in a table named t."""
    declared: Field | None = None
    """What its file says of it and the engine does not pass on, such as the order of its categories."""
    spelling: Spelling | None = None
    """If `sql` parses it from text."""
    missing_marks: tuple[str, ...] = ()


def stored_columns(schema: pa.Schema, engine: Engine) -> list[StoredColumn]:
    if len(set(schema.names)) < len(schema):
        raise DataError("Two of the query's columns have the same name. Give each its own with AS.")
    return [StoredColumn(each.name, Type.of(each.type), f"t.{engine.name(each.name)}") for each in schema]


@dataclass(frozen=True, eq=False)
class StoredRows:
    connection: Connection
    name: str
    source: str
    """What follows FROM."""
    columns: Sequence[StoredColumn]
    count: int
    position: str = ""
    """SQL that tells each row from all others, where there is any."""
    files: dict[Path, tuple[int, int]] = field(default_factory=dict)
    """The size and time of each, as it was opened."""
    notes: tuple[Note, ...] = ()
    is_delimited: bool = False

    @property
    def engine(self) -> Engine:
        return ENGINES[self.connection.dialect]

    def column(self, name: str) -> StoredColumn:
        for each in self.columns:
            if each.name == name:
                return each
        hint = suggestion(name, (each.name for each in self.columns))
        raise DataError(f"{quoted(self.name)} has no column named {quoted(name)}. {hint}")

    def ask(self, query: str, progress: Progress = SILENT, most_rows: int | None = None) -> pa.Table:
        """A file that is written meanwhile may make the query fail, so that is looked for even then."""
        self.check_files()
        try:
            return self.connection.arrow(query, progress, most_rows)
        finally:
            self.check_files()

    def check_files(self) -> None:
        if any(stamp_of(path) != stamp for path, stamp in self.files.items()):
            raise TableChanged.of(self.name)

    def fetched(self, column: StoredColumn) -> str:
        """The column as `typed` takes it."""
        if column.type is Type.DURATION:
            return self.engine.seconds.format(column.sql)
        return self.engine.as_text.format(column.sql) if column.type is Type.TEXT else column.sql

    def typed(self, columns: Sequence[StoredColumn], result: pa.Table, progress: Progress = SILENT) -> Table:
        """Fetched columns, as the reader of files would have made them."""
        cells = Cells(list(map(_field, columns, result.columns)))
        made, notes = type_columns(cells, ReadOptions(), progress)
        spelled = (
            replace(own, spelling=stored.spelling, missing_marks=stored.missing_marks)
            if stored.spelling
            else own
            for own, stored in zip(made, columns, strict=True)
        )
        return Table(tuple(spelled), name=self.name, notes=(*self.notes, *notes))


def stamp_of(path: Path) -> tuple[int, int]:
    """A file's size and time. A folder's time changes when a file is added to it."""
    try:
        found = path.stat()
    except OSError:
        return -1, -1
    return found.st_size, found.st_mtime_ns


def _field(column: StoredColumn, cells: pa.ChunkedArray) -> Field:
    if column.type is Type.DURATION:
        cells = pc.round(pc.multiply(cells, 1e6)).cast(pa.int64()).cast(pa.duration("us"))
    if (declared := column.declared) and declared.kind:
        return replace(declared, cells=cells.cast(pa.string()))
    made = typed_field(column.name, cells)
    return replace(made, role=declared.role) if declared else made
