"""Frozen values to and from JSON, led by their type annotations. msgspec does the work.

A new field with a default needs no code here, and files that lack it still open.
"""

import codecs
import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from types import GenericAlias
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.errors import DataError, LimitError

Value = TypeVar("Value")

_Figure = float | Literal["Infinity", "-Infinity"] | None
"""Strict JSON has no word for infinity, and NaN is null."""
_ARRAY_ITEMS: dict[str, Any] = {"b": bool, "i": int, "f": _Figure}
_LABEL_DTYPES = {str: "str", bool: "bool", int: "int64", float: "float64"}
_type_hints: Callable[[type], dict[str, Any]] = cache(get_type_hints)


class Damaged(DataError):
    """Saved data that is not as it was written. Whoever opened the file adds its name."""


def require(holds: object, fault: str) -> None:
    if not holds:
        raise Damaged(fault)


def version_of(data: Any, latest: int, path: object) -> int:
    if (version := entry(data, "version", int)) > latest:
        raise DataError(f"“{path}” was saved by a newer Branchwork. Update Branchwork to open it.")
    require(version >= 1, "its version is not known")
    return version


def parse_json(content: bytes) -> Any:
    try:
        return msgspec.json.decode(content.removeprefix(codecs.BOM_UTF8))
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Damaged("it is cut short, is not JSON, or is not valid text") from error


def json_text(data: Any, open_levels: int = 2, indent: str = "") -> str:
    """Strict JSON with a line for each entry of the outer levels, so that long lists stay on one line."""
    holds_objects = isinstance(data, list | tuple) and data and isinstance(data[0], dict)
    if not open_levels or not (holds_objects or (data and isinstance(data, dict))):
        return json.dumps(data, ensure_ascii=False, allow_nan=False)
    inner = indent + "  "
    entries = (
        [("", each) for each in data] if holds_objects else [(f"{json_text(k)}: ", data[k]) for k in data]
    )
    lines = ",\n".join(inner + key + json_text(each, open_levels - 1, inner) for key, each in entries)
    opening, closing = "[]" if holds_objects else "{}"
    return f"{opening}\n{lines}\n{indent}{closing}"


def to_json(value: Any, encode: Callable[[Any], Any] | None = None) -> Any:
    """`encode` is for a type that msgspec does not know, in place of arrays and labels."""
    return msgspec.to_builtins(value, enc_hook=encode or _encode)


def from_json(kind: Any, data: Any, what: str = "it", decode: Callable[[Any, Any], Any] | None = None) -> Any:
    """A value of this type, checked throughout. An absent field takes its default."""
    try:
        value = msgspec.convert(data, kind, dec_hook=decode or _decode)
    except (msgspec.ValidationError, OverflowError, RecursionError) as error:
        if isinstance(error.__cause__, Damaged | LimitError):
            raise error.__cause__ from None
        cause = str(error).partition(". ")[0].rstrip(".").replace("`$", f"`{what}")
        raise Damaged(f"“{what}” is not valid ({cause})") from error
    _refuse_unknown(value, data)
    return value


def entry(data: Any, name: str, kind: Any) -> Any:
    """One entry of a JSON object, as a value of this type."""
    require(isinstance(data, dict) and name in data, f"“{name}” is absent")
    return from_json(kind, data[name], name)


def fields_to_json(value: Any, without: Collection[str] = ()) -> dict[str, Any]:
    """The fields of a dataclass, but for those that are saved in another way."""
    return {f.name: to_json(getattr(value, f.name)) for f in fields(value) if f.name not in without}


def fields_from_json(kind: type[Value], data: Any, beside: Collection[str] = (), /, **given: Any) -> Value:
    """The reverse. The `given` fields are not read, and the entries `beside` them are the caller's."""
    own = {each.name: each for each in fields(kind)}  # type: ignore[arg-type]
    _require_known(from_json(dict, data), {*own, *beside})
    for name, each in own.items():
        is_needed = each.default is MISSING and each.default_factory is MISSING
        if name not in given and (name in data or is_needed):
            given[name] = entry(
                data, name, _type_hints(kind)[name] if isinstance(each.type, str) else each.type
            )
    return kind(**given)


def _refuse_unknown(value: Any, data: Any) -> None:
    """msgspec skips the entries that a dataclass lacks, so a garbled name would silently give a default."""
    if is_dataclass(value):
        _require_known(data, {each.name for each in fields(value)})
    if is_dataclass(value) or isinstance(value, msgspec.Struct):
        for name, each in data.items():
            _refuse_unknown(getattr(value, name, None), each)
    elif isinstance(value, Mapping) and value is not data:
        _refuse_unknown(tuple(value.values()), data.values())
    elif isinstance(value, tuple):
        for pair in zip(value, data, strict=True):
            _refuse_unknown(*pair)


def _require_known(data: Mapping[str, Any], known: set[str]) -> None:
    if unknown := data.keys() - known:
        raise Damaged(f"it has the unknown entry {min(unknown)!r}")


def _encode(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return _figures_to_json(value)
    if isinstance(value, np.ndarray | np.generic | pd.Index):
        return value.tolist()
    return dict(value)


def _figures_to_json(array: NDArray[Any]) -> list[Any]:
    """Most figures are counts, which are shorter without their ".0"."""
    items = array.astype(object)
    whole = (np.abs(array) < 2**53) & (array == np.rint(array)) & ~np.signbit(array)
    items[whole] = array[whole].astype(np.int64).astype(object)
    items[np.isnan(array)] = None
    items[np.isposinf(array)], items[np.isneginf(array)] = "Infinity", "-Infinity"
    return items.tolist()


def _decode(kind: Any, data: Any) -> Any:
    items = msgspec.convert(data, list)
    if kind is pd.Index:
        types = set(map(type, items)) or {str}
        require(len(types) == 1 and types <= _LABEL_DTYPES.keys(), "the labels are not of one type")
        return pd.Index(items, dtype=_LABEL_DTYPES[types.pop()])
    if get_origin(kind) is not np.ndarray:
        raise NotImplementedError(f"{kind} cannot be read from JSON")
    dtype = np.dtype(get_args(get_args(kind)[1])[0])
    row = GenericAlias(list, _ARRAY_ITEMS[dtype.kind])
    has_rows = items and isinstance(items[0], list)
    return np.array(msgspec.convert(items, GenericAlias(list, row) if has_rows else row), dtype)
