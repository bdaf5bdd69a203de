"""A table in a project, exactly: its values, its labels, and what is known about each column."""

from dataclasses import dataclass
from typing import Any, Literal
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dtengine.data.column import MISSING, Column, Spelling
from dtengine.data.kinds import Kind, Role
from dtengine.data.limits import check_memory, check_shape
from dtengine.data.notes import Note
from dtengine.data.recipe import Recipe
from dtengine.data.table import Table
from dtengine.progress import Progress
from dtengine.project import archive as members
from dtengine.project.values import from_json, require, to_json

_ABOUT, _VALUES, _LABELS = "table/about.json", "table/values.parquet", "table/labels.parquet"
_LABEL_TYPES: dict[Any, pa.DataType] = {
    "text": pa.large_string(),
    "boolean": pa.bool_(),
    "integer": pa.int64(),
    "number": pa.float64(),
}
_LONGEST_DATE = 2.0**63 / 1e6
"""In seconds, for a date to be held in microseconds."""


@dataclass(frozen=True)
class _Heading:
    name: str
    kind: Kind
    role: Role
    label_type: Literal["text", "boolean", "integer", "number"]
    label_count: int
    spelling: Spelling
    recipe: Recipe
    missing_marks: tuple[str, ...] = ()


@dataclass(frozen=True)
class _About:
    name: str
    rows: int
    notes: tuple[Note, ...]
    columns: tuple[_Heading, ...]


def write_table(archive: ZipFile, table: Table, progress: Progress) -> None:
    columns = [table[name] for name in table.names]
    labels = [_arrow_labels(column.labels) for column in columns]
    headings = tuple(map(_heading, columns, labels))
    members.write_json(archive, _ABOUT, to_json(_About(table.name, len(table), table.notes, headings)))
    # Each column's labels follow the last one's, under the name of their type.
    listed = {
        name: pa.chunked_array(
            [each if each.type == stored else pa.nulls(len(each), stored) for each in labels], stored
        )
        for name, stored in _LABEL_TYPES.items()
    }
    members.write_parquet(archive, _LABELS, pa.table(listed), progress.part(0, 0.1))
    members.write_arrays(
        archive, _VALUES, {each.name: each.values for each in columns}, progress.part(0.1, 1)
    )


def read_table(archive: ZipFile, progress: Progress) -> Table:
    about = from_json(_About, members.read_json(archive, _ABOUT), "table")
    check_shape(about.rows, len(about.columns))
    like = {each.name: members.no_rows(np.int32 if each.kind.coded else np.float64) for each in about.columns}
    require(like and len(like) == len(about.columns), "the table has no columns, or two of one name")
    labels = _read_labels(archive, about.columns)
    values = members.read_arrays(archive, _VALUES, like, progress.part(0.1, 1))
    columns = tuple(
        _checked(
            Column(
                name=each.name,
                kind=each.kind,
                labels=own,
                spelling=each.spelling,
                recipe=each.recipe,
                missing_marks=each.missing_marks,
                values=values[each.name],
                role=each.role,
            )
        )
        for each, own in zip(about.columns, labels, strict=True)
    )
    require(len(columns[0]) == about.rows, "the table does not have as many rows as it says")
    return Table(columns, None, about.name, about.notes)


def _arrow_labels(labels: pd.Index) -> pa.Array:
    stored = pa.from_numpy_dtype(labels.dtype) if labels.dtype.kind in "bif" else _LABEL_TYPES["text"]
    array = pa.array(labels, stored)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _heading(column: Column, labels: pa.Array) -> _Heading:
    label_type = {stored: name for name, stored in _LABEL_TYPES.items()}[labels.type]
    return _Heading(
        column.name,
        column.kind,
        column.role,
        label_type,
        len(labels),
        column.spelling,
        column.recipe,
        column.missing_marks,
    )


def _read_labels(archive: ZipFile, headings: tuple[_Heading, ...]) -> list[pd.Index]:
    file = members.open_parquet(archive, _LABELS, _LABEL_TYPES)
    counts = [each.label_count for each in headings]
    require(min(counts) >= 0 and sum(counts) == file.metadata.num_rows, "the labels do not add up")
    indexes, start = [], 0
    with members.unpacking(f"“{_LABELS}”"):
        listed = file.read()
        listed.validate(full=True)
        check_memory(2 * sum(map(_spelled_out_size, listed["text"].chunks)), "Unpacked, the project")
        for each in headings:
            own = listed[each.label_type].slice(start, each.label_count).cast(_LABEL_TYPES[each.label_type])
            require(len(own) - own.null_count == each.label_count, f"“{each.name}” lacks some labels")
            indexes.append(
                pd.Index(own.to_pandas(), dtype="str" if each.label_type == "text" else None).rename(None)
            )
            start += each.label_count
    return indexes


def _spelled_out_size(texts: pa.DictionaryArray) -> int:
    return pc.sum(pc.binary_length(texts.dictionary).take(texts.indices)).as_py() or 0


def _checked(column: Column) -> Column:
    """Kernels check no bounds."""
    name, labels, values = column.name, column.labels, column.values
    require(column.spelling.decimal in (".", ","), f"the decimal mark of “{name}” is no full stop or comma")
    require(not labels.hasnans and len(labels.unique()) == len(labels), f"“{name}” has a label twice")
    if column.kind.coded:
        is_sound = values.min(initial=MISSING) >= MISSING and values.max(initial=MISSING) < len(labels)
    else:
        largest = max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))
        is_sound = labels.empty and largest < (_LONGEST_DATE if column.kind is Kind.DATE else np.inf)
    require(is_sound, f"“{name}” holds a value that it cannot have")
    return column
