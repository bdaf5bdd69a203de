"""A dataset in a project: its source and steps as JSON, and exactly the tables that were read."""

from itertools import count
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from dtengine.data.column import MISSING, Column
from dtengine.data.kinds import Kind
from dtengine.data.limits import check_memory, check_shape
from dtengine.data.steps.append import AppendRows
from dtengine.data.steps.compute import Compute, Rename
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.filters import FilterRows
from dtengine.data.steps.join import Join
from dtengine.data.steps.prepare import PrepareColumns
from dtengine.data.steps.sources import AnySource
from dtengine.data.steps.summaries import Summarise
from dtengine.data.table import Table
from dtengine.errors import DataError, LimitError
from dtengine.progress import Progress
from dtengine.project.archive import Archive, no_rows, unpacking
from dtengine.project.trees import check_attribute
from dtengine.project.values import (
    Damaged,
    entry,
    fields_from_json,
    fields_to_json,
    from_json,
    require,
    to_json,
)

AnyStep = AppendRows | Compute | Rename | Join | Summarise | PrepareColumns | FilterRows

_LABEL_TYPES: dict[Any, pa.DataType] = {
    "text": pa.large_string(),
    "boolean": pa.bool_(),
    "integer": pa.int64(),
    "number": pa.float64(),
}
_LONGEST_DATE = 2.0**63 / 1e6
"""In seconds, for a date to be held in microseconds."""


class _Saved(Struct, forbid_unknown_fields=True):
    source: AnySource
    steps: tuple[AnyStep, ...]


def dataset_to_json(dataset: Dataset) -> Any:
    return to_json({"source": dataset.source.shareable(), "steps": dataset.steps}, dataset_to_json)


def write_rows(archive: Archive, dataset: Dataset, progress: Progress) -> None:
    for number, (table, step) in enumerate(progress.parts(dataset.tables_read)):
        _write_table(archive, _folder(number), table, step)


def read_dataset(archive: Archive, data: Any, progress: Progress) -> Dataset:
    """Tables are numbered in the order of `Dataset.tables_read`, so none can be unpacked twice."""
    numbers = count()

    def read(kind: Any, data: Any) -> Dataset:
        require(kind is Dataset, "its source names a file")
        rows = _read_table(archive, _folder(next(numbers)), progress.part(0, 0.8))
        saved = from_json(_Saved, data, "dataset", read)
        try:
            dataset = Dataset(rows, saved.source, saved.steps, progress.part(0.8, 1))
            require(dataset.names_ever >= set(dataset.choices), "a choice is for no column")
        except LimitError:
            raise
        except DataError as error:
            raise Damaged(
                "its steps, such as column choices or a row filter, do not fit its table"
            ) from error
        return dataset

    return read(Dataset, data)


def _folder(number: int) -> str:
    return f"table-{number + 1}" if number else "table"


def _write_table(archive: Archive, folder: str, table: Table, progress: Progress) -> None:
    columns = [table[name] for name in table.names]
    labels = [_arrow_labels(column.labels) for column in columns]
    type_names = {stored: name for name, stored in _LABEL_TYPES.items()}
    headings = [
        fields_to_json(column, without=("labels", "values"))
        | {"label_type": type_names[own.type], "label_count": len(own)}
        for column, own in zip(columns, labels, strict=True)
    ]
    about = fields_to_json(table, without=("stored", "rows")) | {"rows": len(table), "columns": headings}
    archive.write_json(f"{folder}/about.json", about)
    # Each column's labels follow the last one's, under the name of their type.
    listed = {
        name: pa.chunked_array(
            [each if each.type == stored else pa.nulls(len(each), stored) for each in labels], stored
        )
        for name, stored in _LABEL_TYPES.items()
    }
    archive.write_parquet(f"{folder}/labels.parquet", pa.table(listed), progress.part(0, 0.1))
    values = {each.name: each.values for each in columns}
    archive.write_arrays(f"{folder}/values.parquet", values, progress.part(0.1, 1))


def _read_table(archive: Archive, folder: str, progress: Progress) -> Table:
    about = archive.read_json(f"{folder}/about.json")
    n_rows, headings = entry(about, "rows", int), entry(about, "columns", list)
    check_shape(n_rows, len(headings))
    like = {
        entry(each, "name", str): no_rows(np.int32 if entry(each, "kind", Kind).coded else np.float64)
        for each in headings
    }
    require(like and len(like) == len(headings), "the table has no columns, or two of one name")
    labels = _read_labels(archive, f"{folder}/labels.parquet", headings)
    values = archive.read_arrays(f"{folder}/values.parquet", like, progress.part(0.1, 1))
    columns = tuple(
        fields_from_json(Column, each, ("label_type", "label_count"), labels=own, values=values[each["name"]])
        for each, own in zip(headings, labels, strict=True)
    )
    for column in columns:
        _check_column(column)
    require(len(columns[0]) == n_rows, "the table does not have as many rows as it says")
    return fields_from_json(Table, about, ("columns",), stored=columns, rows=None)


def _arrow_labels(labels: pd.Index) -> pa.Array:
    stored = pa.from_numpy_dtype(labels.dtype) if labels.dtype.kind in "bif" else _LABEL_TYPES["text"]
    array = pa.array(labels, stored)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _read_labels(archive: Archive, member: str, headings: list[Any]) -> list[pd.Index]:
    file = archive.open_parquet(member, _LABEL_TYPES)
    counts = [entry(each, "label_count", int) for each in headings]
    require(min(counts) >= 0 and sum(counts) == file.metadata.num_rows, "the labels do not add up")
    indexes, start = [], 0
    with unpacking(f"“{member}”"):
        listed = file.read()
        listed.validate(full=True)
        check_memory(2 * sum(map(_spelled_out_size, listed["text"].chunks)), "Unpacked, the project")
        for heading, n_labels in zip(headings, counts, strict=True):
            label_type = entry(heading, "label_type", Literal["text", "boolean", "integer", "number"])
            own = listed[label_type].slice(start, n_labels).cast(_LABEL_TYPES[label_type])
            require(len(own) - own.null_count == n_labels, f"“{heading['name']}” lacks some labels")
            indexes.append(
                pd.Index(own.to_pandas(), dtype="str" if label_type == "text" else None).rename(None)
            )
            start += n_labels
    return indexes


def _spelled_out_size(texts: pa.DictionaryArray) -> int:
    return pc.sum(pc.binary_length(texts.dictionary).take(texts.indices)).as_py() or 0


def _check_column(column: Column) -> None:
    """Kernels check no bounds."""
    check_attribute(column)
    name, labels, values = column.name, column.labels, column.values
    if column.kind.coded:
        is_sound = values.min(initial=MISSING) >= MISSING and values.max(initial=MISSING) < len(labels)
    else:
        largest = max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))
        is_sound = largest < (_LONGEST_DATE if column.kind is Kind.DATE else np.inf)
    require(is_sound, f"“{name}” holds a value that it cannot have")
