"""From a file or a paste to a table."""

import errno
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from gzip import BadGzipFile
from importlib import import_module
from pathlib import Path
from typing import Any

from dtengine.data.database.address import file_system, is_like_url
from dtengine.data.notes import Note
from dtengine.data.read.cells import Cells
from dtengine.data.read.columns import type_columns
from dtengine.data.read.formats import orange
from dtengine.data.read.formats.c45 import has_names_file
from dtengine.data.read.layout import lay_out
from dtengine.data.read.options import FORMATS, ReadOptions
from dtengine.data.read.source import Source, damaged
from dtengine.data.table import Table
from dtengine.errors import DataError, LimitError
from dtengine.files import PathLike, expanded
from dtengine.progress import SILENT, Progress

PASTE_NAME = "Pasted data"
_LARGE_BYTES = 5_000_000
_NATIVE_READERS = ("workbook", "statistical")


_SIGNATURES = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1[\x00-\x1f]",
    "spss": rb"\$FL[23]",
    "stata": rb"<stata_dta>",
    "sas": rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB",
    "arff": rb"(?i)(?:\s|%[^\n]*\n)*+@relation\s",
    "json": rb'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:',
}
_NOT_TABLES = {
    "a PDF document": rb"%PDF-",
    "a web page or XML": rb"(?i)\s*<(?:!doctype|html|\?xml|table)[\s>]",
    "a rich-text document": rb"\{\\rtf",
}


def read_table(path: PathLike, *, progress: Progress = SILENT, **options: Any) -> Table:
    """The table in a file. Its notes list the guesses, which `options` (see ReadOptions) override."""
    return _read(file_source(path, options), progress)


def read_text(text: str, *, progress: Progress = SILENT, **options: Any) -> Table:
    """The table in a paste from the clipboard, read as a file would be."""
    return _read(text_source(text, options), progress)


def file_source(path: PathLike, options: dict[str, Any]) -> Source:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise DataError(f"Expected the path of a file, not {type(path).__name__}.")
    if is_like_url(path):  # It is not quoted, since it may hold a password.
        raise DataError(
            "This is a URL, not a file. For a database, use read_sql. Download anything else first."
        )
    return Source(expanded(path), ReadOptions.of(options))


def text_source(text: str, options: dict[str, Any]) -> Source:
    chosen = replace(ReadOptions.of(options), encoding="utf-8")
    return Source(Path(PASTE_NAME), chosen, pasted=text.encode(errors="replace"))


def read_cells(source: Source, convert: bool = False) -> Cells:
    """With `convert`, the text of a large CSV or JSON file may be turned into numbers and codes on the way."""
    chosen = source.settled["format"] = source.options.format or detect_format(source)
    module = FORMATS[chosen].module
    if source.pasted is not None and module in (*_NATIVE_READERS, "c45"):
        raise DataError("This format can only be read from a file. Open the file instead.")
    if chosen == "parquet" and _is_folder(source):
        module = "parquet_folder"
    elif convert and chosen == "csv":
        module = "bulk"
    elif convert and chosen == "json" and _is_large(source):
        module = "bulk_records"
    elif module in _NATIVE_READERS or (chosen == "json" and _is_large(source)):
        module = "isolated"
    cells: Cells = import_module(f"dtengine.data.read.formats.{module}").read(source)
    if (
        chosen == "csv"
        and not (source.options.format or cells.named)
        and orange.is_orange(cells, source.suffix)
    ):
        cells, source.settled["format"] = orange.declare(cells), "orange"
    source.settled |= cells.settled
    cells.settled, cells.notes = source.settled, source.notes + cells.notes
    return cells


def _is_folder(source: Source) -> bool:
    return source.pasted is None and source.path.is_dir()


def _is_large(source: Source) -> bool:
    return source.pasted is None and not source.preview and source.path.stat().st_size > _LARGE_BYTES


def name_cells(cells: Cells, source: Source) -> Cells:
    cells = cells if cells.named else lay_out(cells, source.options, source.partial)
    if not len(cells):
        raise DataError("It has no rows of data. Choose a file that holds a table.")
    return cells


def make_table(cells: Cells, source: Source, progress: Progress = SILENT) -> Table:
    columns, notes = type_columns(cells, source.options, progress)
    unique: dict[Note, None] = dict.fromkeys([*cells.notes, *notes])
    return Table(tuple(columns), name=source.path.name, notes=tuple(unique))


@contextmanager
def explained(source: Source) -> Iterator[None]:
    """Whatever goes wrong with a file becomes one line that names it."""
    try:
        yield
    except (DataError, OSError, EOFError, MemoryError, *_UNPACKING_ERRORS) as error:
        cause = _cause(error, source.path)
        raise type(cause)(f"Cannot read “{source.path.name or source.path}”. {cause}") from error


_UNPACKING_ERRORS = (BadGzipFile, zipfile.BadZipFile, zlib.error, NotImplementedError, UnicodeError)


def _cause(error: BaseException, path: Path) -> DataError:
    if isinstance(error, DataError):
        return error
    if isinstance(error, MemoryError):
        return LimitError("Memory ran out. Close other programs, or use fewer rows or columns.")
    if isinstance(error, (EOFError, *_UNPACKING_ERRORS)):
        return damaged("what its name says", error)
    # Windows calls a name with * or ? in it invalid.
    is_invalid = getattr(error, "errno", None) == errno.EINVAL and not os.path.lexists(path)
    if isinstance(error, FileNotFoundError) or is_invalid:
        return DataError(
            f"There is no such file in “{path.absolute().parent}”. Check the name and the folder."
        )
    if os.path.isdir(path):  # noqa: PTH112 (Path's would raise)
        return DataError("It is a folder. Choose a file in it.")
    if isinstance(error, PermissionError):
        return DataError(
            "It is locked by another program, or you may not read it. Close it there, or use a copy."
        )
    return DataError(
        f"{getattr(error, 'strerror', None) or error}. Check the file and the disk that it is on."
    )


def _read(source: Source, progress: Progress) -> Table:
    with explained(source):
        source.progress = progress.part(0, 0.6, f"Reading {source.path.name}")
        cells = name_cells(read_cells(source, convert=True), source)
        return make_table(cells, source, progress.part(0.6, 1, "Finding the type of each column"))


def detect_format(source: Source) -> str:
    """A file's first bytes count for more than its name."""
    if _is_folder(source):
        return "parquet"
    if not source.start:
        raise DataError("It is empty. Choose a file that holds a table.")
    for name, signature in _SIGNATURES.items():
        if re.match(signature, source.start):
            return name
    if source.pasted is None and file_system(source.path):
        raise DataError("It is a database. Choose its table with Open from a database, read_sql or --table.")
    for what, signature in _NOT_TABLES.items():
        if re.match(signature, source.start):
            raise DataError(f"It is {what}, not a table. Export the data as CSV or as a workbook.")
    by_name = next((name for name, each in FORMATS.items() if source.suffix in each.extensions), "csv")
    if by_name == "c45" and source.suffix != ".names" and not has_names_file(source):
        return "csv"
    # Many programs save delimited text under these names. Orange's header is recognised by its content.
    if by_name == "orange" or (source.suffix == ".xls" and re.search(rb"[\t,;].*[\r\n]", source.start)):
        return "csv"
    return by_name
