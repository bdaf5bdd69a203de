"""Parquet and CSV files, or folders of them, as rows that DuckDB reads in place."""

import codecs
import glob
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from dtengine.data.column import Column
from dtengine.data.database.address import Address
from dtengine.data.database.connection import Database
from dtengine.data.kinds import Kind
from dtengine.data.notes import Note, quoted
from dtengine.data.read.cells import Cells, Field
from dtengine.data.read.footer import names_a_total
from dtengine.data.read.formats.parquet_folder import parts_of
from dtengine.data.read.options import ReadOptions
from dtengine.data.read.preview import preview_file
from dtengine.data.read.reader import detect_format, explained, file_source, make_table, read_cells
from dtengine.data.read.source import Source
from dtengine.data.table import Table
from dtengine.errors import DataError
from dtengine.files import PathLike
from dtengine.large.engines import ENGINES
from dtengine.large.stored import StoredColumn, StoredRows, Type, stamp_of, stored_columns
from dtengine.progress import Progress

DUCKDB = Database(Address("duckdb"))

_ENGINE = ENGINES["duckdb"]
_TEXT_ENDINGS = (".csv", ".tsv", ".csv.gz", ".tsv.gz")
# DuckDB refuses the few bytes in which Windows-1252 differs from Latin-1, so none is misread.
_ENCODINGS = dict.fromkeys(("ascii", "utf-8", "utf-8-sig"), "utf-8")
_ENCODINGS |= dict.fromkeys(("cp1252", "iso8859-1"), "latin-1")
_TAIL_BYTES = 1 << 16
_ROWS_TO_TYPE = 50_000
_POSITION = "file_index", "file_row_number"
_TYPES = {
    Kind.NUMBER: Type.DOUBLE,
    Kind.DATE: Type.MOMENT,
    Kind.TIME: Type.TIME,
    Kind.DURATION: Type.DURATION,
}


def text_files(folder: Path) -> list[Path]:
    """Those of a folder that holds CSV files and no Parquet."""
    if not folder.is_dir() or any(parts_of(folder, {}, [])):
        return []
    files = (each for each in sorted(folder.iterdir()) if not each.name.startswith(("_", ".")))
    return [each for each in files if each.name.lower().endswith(_TEXT_ENDINGS)]


def open_files(path: PathLike, options: Mapping[str, Any], progress: Progress) -> StoredRows:
    source = file_source(path, dict(options))
    source.path = source.path.absolute()
    with explained(source):
        texts = text_files(source.path)
        chosen = "csv" if texts else source.options.format or detect_format(source)
        if chosen == "parquet":
            return _parquet(source, progress)
        if chosen != "csv" or source.path.suffix.lower() == ".zip":
            raise DataError("Only Parquet and CSV files can stay in place. Open it with read_table.")
        return _delimited(source, texts or [source.path], options, progress)


def _stamps(path: Path, files: list[Path]) -> dict[Path, tuple[int, int]]:
    folders = (folder for each in files for folder in each.parents if folder.is_relative_to(path))
    return {each: stamp_of(each) for each in (*files, *folders)}


def _listed(files: list[Path]) -> str:
    """DuckDB would take the brackets and stars in a name for a pattern."""
    return f"[{', '.join(_ENGINE.value(glob.escape(each.as_posix())) for each in files)}]"


def _count(table: str, progress: Progress) -> int:
    return DUCKDB.arrow(_ENGINE.sql("SELECT COUNT(*) FROM $table", table=table), progress)[0][0].as_py()


def _parquet(source: Source, progress: Progress) -> StoredRows:
    if replace(source.options, format=None) != ReadOptions():
        raise DataError("Parquet that stays in place takes no options for reading. Leave them out.")
    # The reader's look at the first rows refuses a damaged file, and a folder that is not one table.
    start = read_cells(replace(source, preview=True))
    parts = list(parts_of(source.path, {}, [])) if source.path.is_dir() else [(source.path, {})]
    files, has_keys = [path for path, _ in parts], any(keys for _, keys in parts)
    stamps = _stamps(source.path, files)
    table = (
        f"read_parquet({_listed(files)}, union_by_name = {len(files) > 1}, hive_partitioning = {has_keys})"
    )
    schema = DUCKDB.arrow(_ENGINE.sql("SELECT * FROM $table LIMIT 0", table=table), progress).schema
    declared = {each.name: replace(each, cells=each.cells[:0]) for each in start.fields}
    columns = [replace(each, declared=declared.get(each.name)) for each in stored_columns(schema, _ENGINE)]
    is_hidden = any(name.lower() in _POSITION for name in schema.names)
    position = "" if is_hidden else ", ".join(f"t.{name}" for name in _POSITION)
    count = _count(table, progress)
    return StoredRows(DUCKDB, source.path.name, table, columns, count, position, stamps, tuple(start.notes))


def _delimited(
    source: Source, files: list[Path], options: Mapping[str, Any], progress: Progress
) -> StoredRows:
    """Our reader finds the layout and the types. DuckDB reads all as text, and is told how to parse each column."""
    stamps = _stamps(source.path, files)
    names, settled = _layout(files[0], options)
    for other in files[1:]:
        if _layout(other, options)[0] != names:
            raise DataError(
                f"{quoted(other.name)} has other columns than {quoted(files[0].name)}. Move it out."
            )
    table = _read_csv(files, names, settled)
    count = _count(table, progress.part(0, 0.5, f"Counting the rows of {source.path.name}"))
    query = _ENGINE.sql(
        "SELECT * FROM $table QUALIFY (ROW_NUMBER() OVER () - 1) % $step = 0",
        table=table,
        step=str(count // _ROWS_TO_TYPE | 1),
    )
    texts = DUCKDB.arrow(query, progress.part(0.5, 1, "Finding the type of each column"))
    fields = [
        Field(cells.cast(pa.string()).fill_null(""), name) for name, cells in zip(names, texts, strict=True)
    ]
    read = make_table(Cells(fields, settled={"separator": settled.separator}), source)
    columns, notes = _parsed_columns(read, texts)
    return StoredRows(DUCKDB, source.path.name, table, columns, count, "", stamps, notes, is_delimited=True)


def _layout(file: Path, options: Mapping[str, Any]) -> tuple[list[str], ReadOptions]:
    preview = preview_file(file, **options)
    if preview.table is None:
        raise DataError(preview.problem.removeprefix(f"Cannot read “{file.name}”. "))
    settled = preview.options
    if _encoding(settled) is None:
        raise DataError(f"It is {settled.encoding} text, which cannot stay in place. Save it as UTF-8.")
    if settled.separator == " ":
        raise DataError("Fields parted by spaces cannot stay in place. Save it with commas or tabs.")
    if options.get("skip_below") != 0 and (
        settled.skip_below or _ends_in_a_total(file, settled.separator or ",")
    ):
        raise DataError(
            "It ends in totals or notes. Remove them, or to count them as rows set skip_below to 0."
        )
    return preview.table.names, settled


def _encoding(settled: ReadOptions) -> str | None:
    return _ENCODINGS.get(codecs.lookup(settled.encoding or "utf-8").name)


def _ends_in_a_total(file: Path, separator: str) -> bool:
    """The preview has seen only its start."""
    if file.suffix.lower() == ".gz":
        return False
    with file.open("rb") as stream:
        stream.seek(max(file.stat().st_size - _TAIL_BYTES, 0))
        *earlier, last = stream.read().decode("latin-1").strip().split("\n")
    rows = [[cell.strip('" \r') for cell in line.split(separator)] for line in (last, *earlier)]
    return names_a_total(rows[0]) and not any(map(names_a_total, rows[1:]))


def _read_csv(files: list[Path], names: list[str], settled: ReadOptions) -> str:
    value, quote = _ENGINE.value, '"' if settled.quote is None else settled.quote
    skipped = (settled.skip_above or 0) + ((settled.header_rows or 1) if settled.header else 0)
    options = {
        "columns": "{" + ", ".join(f"{value(name)}: 'VARCHAR'" for name in names) + "}",
        "delim": value(settled.separator or ","),
        "quote": value(quote),
        "escape": value(quote),
        "skip": skipped - bool(settled.header),
        "header": bool(settled.header),
        "encoding": value(_encoding(settled) or ""),
        "auto_detect": False,
        "hive_partitioning": False,
    }
    table = f"read_csv({_listed(files)}, {', '.join(f'{name} = {each}' for name, each in options.items())})"
    # Spreadsheets leave rows of bare separators, which are no cases.
    return f"(SELECT * FROM {table} WHERE COALESCE({', '.join(map(_ENGINE.name, names))}) IS NOT NULL)"


def _parsed_columns(read: Table, texts: pa.Table) -> tuple[list[StoredColumn], tuple[Note, ...]]:
    """A column is parsed only if DuckDB gets what our reader got from the same rows."""
    columns, notes = [], [note for note in read.notes if note.option == "kinds"]
    for column, cells in zip(read.stored, texts.columns, strict=True):
        text = _unmarked(f"t.{_ENGINE.name(column.name)}", column.missing_marks)
        about: dict[str, Any] = {"spelling": column.spelling, "missing_marks": column.missing_marks}
        if not column.kind.coded and _parses_alike(column, cells):
            columns.append(StoredColumn(column.name, _TYPES[column.kind], _parsed(text, column), **about))
            continue
        if not column.kind.coded:
            why = f"its values are written in ways that cannot be read in place as a {column.kind}"
            notes.append(Note(f"{quoted(column.name)} stays text, since {why}.", column.name))
            about = {}
        columns.append(StoredColumn(column.name, Type.TEXT, text, **about))
    return columns, tuple(notes)


def _unmarked(text: str, marks: tuple[str, ...]) -> str:
    if not marks:
        return text
    is_mark = _ENGINE.among(_ENGINE.sql("TRIM($text)", text=text), list(marks))
    return _ENGINE.first_of([(is_mark, "NULL")], text)


def _parsed(text: str, column: Column) -> str:
    spelling = column.spelling
    if column.kind is Kind.DATE:
        pattern = _ENGINE.value(spelling.date_format or "%Y-%m-%d")
        is_iso = not spelling.date_format.startswith(("%d", "%m"))
        return f"TRY_CAST({text} AS TIMESTAMP)" if is_iso else f"try_strptime(TRIM({text}), {pattern})"
    if column.kind.is_clock:
        return f"TRY_CAST({text} AS {'TIME' if column.kind is Kind.TIME else 'INTERVAL'})"
    # Without its marks between thousands, and the signs of currencies and percentages.
    digits = f"regexp_replace({text}, '[^-+0-9eE{spelling.decimal}]', '', 'g')"
    number = f"replace({digits}, ',', '.')" + " || 'e-2'" * spelling.percent
    if spelling.percent or spelling.decimal == ",":
        return f"TRY_CAST({number} AS DOUBLE)"
    return f"COALESCE(TRY_CAST({text} AS DOUBLE), TRY_CAST({number} AS DOUBLE))"


def _parses_alike(column: Column, cells: pa.ChunkedArray) -> bool:
    texts = cells.fill_null("").to_numpy()
    distinct, first = np.unique(texts, return_index=True)
    parsed = _parsed(_unmarked("text", column.missing_marks), column)
    number = parsed if column.kind is Kind.NUMBER else _ENGINE.seconds.format(parsed)
    given = _ENGINE.value("\x1f".join(distinct).replace("\0", ""))
    try:
        found = DUCKDB.arrow(f"SELECT {number} FROM (SELECT unnest(string_split({given}, chr(31))) AS text)")[
            0
        ]
    except DataError:  # a pattern of dates that DuckDB does not know
        return False
    expected = column.with_infinities[first]
    return len(found) == len(expected) and np.allclose(found, expected, rtol=1e-14, atol=0, equal_nan=True)
