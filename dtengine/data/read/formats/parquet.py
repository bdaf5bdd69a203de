"""Parquet, whose types are kept."""

import base64
import json

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dtengine.data import limits
from dtengine.data.kinds import Kind, Role
from dtengine.data.notes import Note
from dtengine.data.parse.numbers import LARGEST_EXACT, merges_values
from dtengine.data.parse.zones import offsets_at
from dtengine.data.read.cells import Cells, Field, text_column, value_text
from dtengine.data.read.source import PREVIEW_ROWS, Source, damaged
from dtengine.errors import DataError

_BATCH_CELLS = 2_000_000
_FLOAT_DIGITS = 15


def read(source: Source) -> Cells:
    cells = typed_cells(*read_stored(source))
    if source.pasted is None and "=" in source.path.parent.name:
        cells.notes.append(
            Note("This is one part of a partitioned table. For all its rows, open its folder.")
        )
    return cells


def read_stored(source: Source) -> tuple[pa.Table, pa.Schema]:
    """The rows, and the types that their writer declared."""
    try:
        with source.binary() as file:
            declared = pq.ParquetFile(file)
            schema, metadata = declared.schema_arrow, declared.metadata
            if not source.preview:
                limits.check_shape(metadata.num_rows, len(schema))
                groups = map(metadata.row_group, range(metadata.num_row_groups))
                limits.check_memory(2 * sum(group.total_byte_size for group in groups), "Unpacked, the file")
            # Read as dictionaries, a long text that repeats is held only once.
            texts = [each.name for each in schema if _is_text(each.type)]
            table = _read_rows(pq.ParquetFile(file, read_dictionary=texts, pre_buffer=False), source)
        table.validate(full=True)
        return table, _with_categories(schema, metadata.metadata or {})
    except DataError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise damaged("a Parquet file", error) from error


def _read_rows(file: pq.ParquetFile, source: Source) -> pa.Table:
    size = PREVIEW_ROWS if source.preview else max(_BATCH_CELLS // max(file.metadata.num_columns, 1), 1000)
    batches, rows = [], 0
    for batch in file.iter_batches(size, use_threads=False):
        batches.append(batch)
        rows += len(batch)
        source.progress.report(rows / max(file.metadata.num_rows, 1))
        limits.check_memory(2 * batch.nbytes)
        if source.preview:
            source.partial = rows < file.metadata.num_rows
            break
    return pa.Table.from_batches(batches, file.schema_arrow)


def _with_categories(schema: pa.Schema, metadata: dict[bytes, bytes]) -> pa.Schema:
    """Arrow restores only categories of text, though its writers record them all."""
    if b"ARROW:schema" not in metadata:
        return schema
    written = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(metadata[b"ARROW:schema"])))
    coded = {each.name: each for each in written if pa.types.is_dictionary(each.type)}
    return pa.schema(coded.get(each.name, each) for each in schema)


def typed_cells(table: pa.Table, schema: pa.Schema) -> Cells:
    declared = {each.name: each for each in schema}
    try:
        pairs = zip(table.schema, table.columns, strict=True)
        return Cells([_field(declared.get(each.name, each), cells) for each, cells in pairs])
    except (pa.ArrowException, ValueError, OverflowError, KeyError) as error:
        raise damaged("a Parquet file", error) from error


def _is_text(stored: pa.DataType) -> bool:
    return stored in (pa.string(), pa.large_string(), pa.string_view())


def _field(declared: pa.Field, cells: pa.ChunkedArray) -> Field:
    name, stored = declared.name, declared.type
    if frequency := _period_frequency(declared):
        ordinals = pa.chunked_array([getattr(each, "storage", each) for each in cells.chunks], pa.int64())
        periods = pd.PeriodIndex.from_ordinals(ordinals.fill_null(pd.NaT.value).to_numpy(), freq=frequency)
        return typed_field(name, pa.chunked_array([pa.array(periods.to_timestamp())]))
    if pa.types.is_dictionary(stored) and pa.types.is_integer(stored.value_type):
        labels = pc.unique(cells).drop_null().sort().cast(pa.string()).to_pylist()
        return Field(cells.cast(pa.string()), name, Kind.ORDERED if stored.ordered else Kind.CATEGORY, labels)
    if pa.types.is_dictionary(stored) and _is_text(stored.value_type):
        cells = cells.unify_dictionaries()
        labels = cells.chunk(0).dictionary.to_pylist() if cells.num_chunks else []
        return Field(cells, name, Kind.ORDERED if stored.ordered else Kind.CATEGORY, labels, words=True)
    field = Field(cells, name, words=True) if _is_text(stored) else typed_field(name, cells)
    field.role = Role.IGNORED if name.startswith("__index_level_") else Role.AUTOMATIC
    return field


def _period_frequency(declared: pa.Field) -> str:
    """Such as M, for pandas' periods. Arrow knows their type only once pandas has used it in this process."""
    metadata = declared.metadata or {}
    if metadata.get(b"ARROW:extension:name") == b"pandas.period":
        return str(json.loads(metadata[b"ARROW:extension:metadata"])["freq"])
    return getattr(declared.type, "freq", "")


def typed_field(name: str, cells: pa.ChunkedArray) -> Field:
    """Any Arrow type as numbers, timestamps, times, durations, booleans or words."""
    stored, types = cells.type, pa.types
    if types.is_dictionary(stored):
        cells, stored = cells.cast(stored.value_type), stored.value_type
    if types.is_timestamp(stored) or types.is_date(stored):
        zone = getattr(stored, "tz", None) or ""
        times = cells.cast(pa.timestamp("us"), safe=False)
        if zone:  # Arrow's local_timestamp would ask the system for the zone, which fails under Wine.
            seconds = times.cast(pa.int64()).fill_null(0).to_numpy() // 1_000_000
            times = pc.add(times, pa.array(offsets_at(seconds.astype(float), zone).astype("timedelta64[s]")))
        return Field(times, name, zone=zone)
    if types.is_duration(stored):
        return Field(cells.cast(pa.duration("us"), safe=False), name)
    if types.is_time(stored):
        return Field(cells.cast(pa.time64("us"), safe=False), name)
    if types.is_decimal(stored):
        return _decimal_field(name, cells)
    if stored in (pa.float16(), pa.float32()):
        # By way of its shortest text, a single-precision 5.1 stays 5.1.
        return Field(cells.cast(pa.string()).cast(pa.float64()), name)
    if (
        types.is_integer(stored)
        and (pc.max(pc.abs(cells.cast(pa.float64(), safe=False))).as_py() or 0) >= LARGEST_EXACT
    ):
        return Field(cells.cast(pa.large_string()), name, words=True)
    if (
        types.is_integer(stored)
        or types.is_floating(stored)
        or types.is_boolean(stored)
        or types.is_null(stored)
    ):
        return Field(cells, name)
    if _is_text(stored):
        return Field(cells.cast(pa.large_string()), name, words=True)
    return Field(text_column([value_text(value) for value in cells.to_pylist()]), name, words=True)


def _decimal_field(name: str, cells: pa.ChunkedArray) -> Field:
    """Numbers, unless floats cannot hold them. Databases store long identifiers this way."""
    texts = cells.cast(pa.large_string())
    numbers = texts.cast(pa.float64())
    if cells.type.precision <= _FLOAT_DIGITS:
        return Field(numbers, name)
    are_codes = cells.type.scale <= 0 and (pc.max(pc.abs(numbers)).as_py() or 0) >= LARGEST_EXACT
    if are_codes or merges_values(pc.count_distinct(texts).as_py(), pc.count_distinct(numbers).as_py()):
        return Field(texts, name, words=True)
    return Field(numbers, name)
