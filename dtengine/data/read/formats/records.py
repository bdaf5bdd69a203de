"""JSON: an array of records, one record a line, or the same wrapped in an object."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, repeat, zip_longest
from types import NoneType
from typing import Any

import pyarrow as pa

from dtengine.data import limits
from dtengine.data.read.cells import Cells, Field
from dtengine.data.read.source import Source
from dtengine.errors import DataError

_GAP = re.compile(r"(?:[\s,]|//.*|#.*)*+")
_LINES_OF_ARRAYS = re.compile(r"\[[^\[{\n]*\][ \t]*\n\s*\[")
_BATCH = 2000
_DECODER = json.JSONDecoder(strict=False, parse_float=str.encode, parse_int=str.encode)
"""A number stays as it was written, in bytes to tell it from a string."""


def read(source: Source) -> Cells:
    return decoded(source.text(), source)


def decoded(content: bytes, source: Source) -> Cells:
    text = content.decode().rstrip()
    try:
        return _gather(_records(text, source))
    except json.JSONDecodeError as error:
        raise DataError(
            f"Its JSON is cut off or malformed at line {error.lineno:,}, column {error.colno:,}: "
            f"{error.msg}. Correct it, or get the whole file."
        ) from error
    except (RecursionError, ValueError) as error:
        if isinstance(error, DataError):
            raise
        raise DataError(
            "Its JSON is nested too deeply, or has a malformed value. Export it as CSV."
        ) from error


def _records(text: str, source: Source) -> Iterator[Any]:
    """Records are decoded one by one, so that the work can be followed, cancelled and previewed."""
    position = _past_gap(text, 0)
    in_array = text.startswith("[", position) and not _LINES_OF_ARRAYS.match(text, position)
    position = start = _past_gap(text, position + in_array)
    count = 0
    while position < len(text) or in_array:
        if in_array and position == len(text) - 1 and text[position] == "]":
            return
        try:
            record, end = _DECODER.raw_decode(text, position)
        except json.JSONDecodeError:
            if source.partial and count:
                return
            raise
        if position == start and end == len(text) and isinstance(record, dict) and not in_array:
            yield from _unwrapped(record)
        else:
            yield record
        position = _past_gap(text, end)
        if (count := count + 1) % 1000 == 0:
            source.progress.report(0.3 + 0.7 * position / len(text))


def _past_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _unwrapped(whole: dict[str, Any]) -> Iterable[Any]:
    """The records of a file that is one object, in the forms that web services and pandas write."""
    values = list(whole.values())
    if isinstance(whole.get("columns"), list) and isinstance(whole.get("data"), list):
        names = [_text(name) for name in whole["columns"]]
        return (
            [names, *whole["data"]] if all(isinstance(row, list) for row in whole["data"]) else whole["data"]
        )
    if tables := [each for each in values if isinstance(each, list) and each and isinstance(each[0], dict)]:
        return max(tables, key=len)
    if values and all(isinstance(each, list) for each in values):
        return (dict(zip(whole, row, strict=True)) for row in zip_longest(*values))
    if values and all(isinstance(each, dict) for each in values):
        if not all(key.isdigit() for key in values[0]):
            return ({"key": key} | record for key, record in whole.items())
        rows = dict.fromkeys(key for each in values for key in each)
        return ({name: column.get(row) for name, column in whole.items()} for row in rows)
    return [whole]


def _gather(records: Iterator[Any]) -> Cells:
    chunks: dict[str, list[pa.Array]] = {}
    written: set[str] = set()
    rows, named = 0, True
    while batch := list(islice(records, _BATCH)):
        named = named and list not in map(type, batch)
        if set(map(type, batch)) != {dict} or dict in map(type, chain.from_iterable(map(dict.values, batch))):
            batch = [dict(_flattened(record)) for record in batch]
        names = dict.fromkeys(chain(chunks, *batch))
        limits.check_shape(rows + len(batch), len(names))
        for name in names:
            values = list(map(dict.get, batch, repeat(name)))
            kinds = set(map(type, values)) - {NoneType}
            if name not in chunks:
                chunks[name] = [pa.repeat("", rows)]
            chunks[name].append(_texts(values, kinds))
            written |= {name} if str in kinds else set()
        rows += len(batch)
    fields = [Field(pa.chunked_array(own), name, stored=name not in written) for name, own in chunks.items()]
    return Cells(fields, named)


def _texts(values: list[Any], kinds: set[type]) -> pa.Array:
    return pa.array(values if kinds <= {str, bytes} else list(map(_text, values)), pa.string()).fill_null("")


def _flattened(record: Any) -> Iterator[tuple[str, Any]]:
    """Nested objects become columns such as address.city."""
    if not isinstance(record, dict):
        record = dict(enumerate(record)) if isinstance(record, list) else {"value": record}
    for key, value in record.items():
        if isinstance(value, dict):
            yield from ((f"{key}.{name}", inner) for name, inner in _flattened(value))
        else:
            yield str(key), value


def _text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bytes):
        return value.decode()
    return (
        repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False, default=json.loads)
    )
