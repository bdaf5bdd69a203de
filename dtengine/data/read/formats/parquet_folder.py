"""A folder of Parquet files as one table. Subfolders named like year=2024 give it their columns."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from dtengine.data import limits
from dtengine.data.notes import Note, listed, quoted
from dtengine.data.read.cells import Cells, Field
from dtengine.data.read.formats import parquet
from dtengine.data.read.options import FORMATS
from dtengine.data.read.source import PREVIEW_ROWS, Source
from dtengine.errors import DataError

_NO_VALUE = ("__HIVE_DEFAULT_PARTITION__", "NULL")


def read(source: Source) -> Cells:
    if (source.path / "_delta_log").exists():
        raise DataError("It is a Delta table, whose folder also holds deleted rows. Export it as Parquet.")
    others: list[str] = []
    if not (parts := list(parts_of(source.path, {}, others))):
        raise DataError("It is a folder with no Parquet files. Choose a file in it.")
    tables, rows = [], 0
    for done, (path, _) in enumerate(parts):
        if source.preview and rows >= PREVIEW_ROWS:
            source.partial = True
            break
        progress = source.progress.part(done / len(parts), (done + 1) / len(parts))
        part = Source(path, source.options, progress, source.preview)
        try:
            tables.append(parquet.read_stored(part))
        except DataError as error:
            raise type(error)(
                f"In it, {quoted(str(path.relative_to(source.path)))} fails. {error}"
            ) from error
        source.partial |= part.partial
        limits.check_shape(rows := rows + len(tables[-1][0]), len(tables[-1][1]))
    cells = parquet.typed_cells(_stacked([table for table, _ in tables]), tables[0][1])
    for name in dict.fromkeys(name for _, keys in parts for name in keys):
        if name not in tables[0][1].names:
            values = [
                pa.repeat(keys.get(name, ""), len(each[0]))
                for (_, keys), each in zip(parts, tables, strict=False)
            ]
            cells.fields.append(Field(pa.chunked_array(values), name))
    if others:
        cells.notes.append(Note(f"Left out of the folder's table: {listed(others, quoted)}."))
    return cells


def parts_of(folder: Path, keys: dict[str, str], others: list[str]) -> Iterator[tuple[Path, dict[str, str]]]:
    """Each file with the values of its folders. Names that start with _ or . are the writer's own records."""
    for path in sorted(folder.iterdir(), key=str):  # Paths themselves sort in another order on Windows.
        name, is_key, value = map(unquote, path.name.partition("="))
        if is_key and path.is_dir() and name not in keys:
            yield from parts_of(path, keys | {name: "" if value in _NO_VALUE else value}, others)
        elif name.startswith(("_", ".")):
            continue
        elif path.is_file() and (
            path.suffix.lower() in FORMATS["parquet"].extensions or (keys and not path.suffix)
        ):
            yield path, keys
        else:
            others.append(path.name)


def _stacked(tables: list[pa.Table]) -> pa.Table:
    """A later file may have more columns, or wider types."""
    widest = set(max((table.column_names for table in tables), key=len))
    try:
        if all(set(table.column_names) <= widest for table in tables):
            return pa.concat_tables(tables, promote_options="permissive")
        cause = "their columns differ"
    except pa.ArrowException as error:
        cause = " ".join(str(error).split())[:120]
    raise DataError(f"The files in this folder are not one table ({cause}). Choose a file in it.")
