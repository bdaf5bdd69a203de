"""The fast path for a large JSON file of records: Arrow parses blocks of them, on threads.

A block is cut where one record seems to end and another to start. A cut in the wrong place, such as inside a
string, leaves a block that is no JSON. Then, or if a column mixes types or holds lists, the file is decoded
record by record like any other. Either way, the table is the same.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from dtengine.data import limits
from dtengine.data.read.cells import Cells, Field
from dtengine.data.read.formats import isolated, records
from dtengine.data.read.source import Source
from dtengine.errors import DataError
from dtengine.threads import thread_count, thread_map

_BLOCK_BYTES = 800_000
_LONGEST_BLOCK = 990_000
"""Arrow takes no document of more than a megabyte."""
_BLOCKS_PER_THREAD = 16
_MOST_COLUMNS = 2_000
_DEEPEST = 8
_LARGEST_NUMBER = 1e15
"""Longer digits may be codes, which only their text preserves."""
_START = re.compile(rb'\s*(\[\s*)?(\{\s*"[^"\n]*"\s*:)')


class _Irregular(Exception):
    """The file is not plain records of one shape."""


@dataclass(frozen=True)
class _Block:
    """Whole records."""

    content: memoryview
    in_array: bool

    def as_array(self) -> bytes:
        content = self.content if self.in_array else re.sub(rb"\}\s*\n\s*\{", b"},{", self.content)
        return b"".join([b"[", content, b"]"])

    def record_type(self, known: pa.StructType) -> pa.StructType:
        """The known fields, and then any others that these records have."""
        own = pa.infer_type(json.loads(self.as_array(), parse_int=float))
        if not pa.types.is_struct(own) or _width(own, 0) > _MOST_COLUMNS:
            raise _Irregular
        return pa.struct(pa.unify_schemas([pa.schema(known), pa.schema(own)]))

    def parsed(self, record: pa.StructType) -> pa.Table | None:
        """None unless every record fits the type."""
        text = b"".join([b'{"rows":[', self.content, b"]}"]) if self.in_array else self.content
        schema = pa.schema({"rows": pa.list_(record)} if self.in_array else record)
        try:
            table = pyarrow.json.read_json(
                pa.BufferReader(text),
                pyarrow.json.ReadOptions(use_threads=False, block_size=len(text) + 1),
                pyarrow.json.ParseOptions(schema, newlines_in_values=True, unexpected_field_behavior="error"),
            )
        except pa.ArrowInvalid:
            return None
        if self.in_array:
            rows = pc.list_flatten(table.column(0))
            if len(table) != 1 or rows.null_count:
                return None
            table = pa.Table.from_struct_array(rows)
        return table


def read(source: Source) -> Cells:
    options = source.options
    if not (options.kinds or options.missing):
        with suppress(_Irregular):
            return _read_regular(source.text(), source)
    return isolated.read(source)


def _read_regular(text: bytes, source: Source) -> Cells:
    blocks = _blocks(text)
    try:
        head = records.decoded(blocks[0].as_array(), Source(source.path, source.options))
    except DataError:  # Decoding the whole gives the right line number.
        raise _Irregular from None
    table = _parsed(blocks, source)
    is_nested = any(map(pa.types.is_struct, table.schema.types))
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    # Arrow keeps an object's fields together, and does not tell an object that is null from one left out.
    names = [each.name for each in head.fields]
    if (table.column_names if is_nested else table.column_names[: len(names)]) != names:
        raise _Irregular
    fields = thread_map(lambda at: _field(table.column_names[at], table.column(at)), range(table.num_columns))
    return Cells(fields, sample=[each.cells for each in head.fields])


def _blocks(text: bytes) -> list[_Block]:
    if not (opening := _START.match(text)):
        raise _Irregular
    in_array, start, end = bool(opening[1]), opening.start(2), text.rfind(b"}") + 1
    if text[end:].strip() != b"]" * in_array:
        raise _Irregular
    # In an array, records are told from the objects inside them by their first key.
    between = re.compile(rb"\}(\s*,\s*)" + re.escape(opening[2]) if in_array else rb"\}(\s*\n)\{")
    blocks: list[_Block] = []
    while start < end:
        gap = between.search(text, start + _BLOCK_BYTES, start + _LONGEST_BLOCK)
        stop, following = gap.span(1) if gap else (end, end)
        if stop - start > _LONGEST_BLOCK:
            raise _Irregular
        blocks.append(_Block(memoryview(text)[start:stop], in_array))
        start = following
    if len(blocks) < 2:  # It may be one object, around the records.
        raise _Irregular
    return blocks


def _parsed(blocks: list[_Block], source: Source) -> pa.Table:
    """The type of a record is widened whenever a block does not fit it."""
    size, record = _BLOCKS_PER_THREAD * thread_count(), _widened(pa.struct([]), blocks[0])
    tables: list[pa.Table] = []
    for start in range(0, len(blocks), size):
        wave = blocks[start : start + size]
        for block, table in zip(wave, thread_map(partial(_Block.parsed, record=record), wave), strict=True):
            if table is None and (table := block.parsed(record)) is None:
                table = block.parsed(record := _widened(record, block))
            if table is None:
                raise _Irregular
            tables.append(table)
            source.progress.report(0.3 + 0.7 * len(tables) / len(blocks))
        limits.check_shape(sum(map(len, tables)), _width(record, 0))
    return pa.concat_tables(tables, promote_options="permissive")


def _widened(known: pa.StructType, block: _Block) -> pa.StructType:
    try:
        return block.record_type(known)
    except (ValueError, TypeError, RecursionError):
        raise _Irregular from None


def _width(value: pa.DataType, depth: int) -> int:
    """How many columns it makes."""
    if pa.types.is_struct(value) and len(value) and depth < _DEEPEST:
        return sum(_width(each.type, depth + 1) for each in value)
    if pa.types.is_nested(value):
        raise _Irregular
    return 1


def _field(name: str, cells: pa.ChunkedArray) -> Field:
    if cells.type != pa.float64():
        return Field(cells.cast(pa.string()), name, stored=cells.type != pa.string())
    if not pc.max(pc.abs(cells)).as_py() < _LARGEST_NUMBER:
        raise _Irregular
    return Field(cells, name, stored=True)
