"""Plain frozen values, such as Settings, Costs and Recipe, to and from JSON, led by their types."""

import json
import math
from collections.abc import Mapping
from dataclasses import MISSING, fields, is_dataclass
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from dtengine.errors import DataError

Value = TypeVar("Value")

_PLAIN = {str: "text", bool: "true or false", int: "a whole number", dict: "an object", list: "a list"}
_type_hints = cache(get_type_hints)


class Damaged(DataError):
    """Saved data that is not as it was written. Whoever opened the file adds its name."""


def require(holds: object, fault: str) -> None:
    if not holds:
        raise Damaged(fault)


def check_version(data: Any, known: int, path: object) -> None:
    if (version := entry(data, "version", int)) > known:
        raise DataError(f"“{path}” was saved by a newer Branchwork. Update Branchwork to open it.")
    require(version == known, "its version is not known")


def parse_json(content: bytes) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise Damaged("it is cut short, or is not JSON") from error


def json_text(data: Any, open_levels: int = 2, indent: str = "") -> str:
    """Strict JSON with a line for each entry of the outer levels, so that long lists stay on one line."""
    holds_objects = isinstance(data, list) and data and isinstance(data[0], dict)
    if not open_levels or not (holds_objects or (data and isinstance(data, dict))):
        return json.dumps(data, ensure_ascii=False, allow_nan=False)
    inner = indent + "  "
    entries = (
        [("", each) for each in data] if holds_objects else [(f"{json_text(k)}: ", data[k]) for k in data]
    )
    lines = ",\n".join(inner + key + json_text(each, open_levels - 1, inner) for key, each in entries)
    opening, closing = "[]" if holds_objects else "{}"
    return f"{opening}\n{lines}\n{indent}{closing}"


def to_json(value: Any) -> Any:
    if is_dataclass(value):
        return {each.name: to_json(getattr(value, each.name)) for each in fields(value) if each.compare}
    if isinstance(value, Mapping):
        return {key: to_json(each) for key, each in value.items()}
    if isinstance(value, tuple | list):
        return [to_json(each) for each in value]
    return value.value if isinstance(value, Enum) else value


def from_json(kind: type[Value], data: Any, what: str = "") -> Value:
    """A value of this type, checked throughout. A field that is absent takes its default."""
    return _read(kind, data, what or kind.__name__.lower())


def entry(data: Any, name: str, kind: Any) -> Any:
    """One entry of a JSON object, as a value of this type."""
    require(isinstance(data, dict) and name in data, f"“{name}” is absent")
    return _read(kind, data[name], name)


def _read(kind: Any, data: Any, what: str) -> Any:
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (UnionType, Union):
        if data is None and NoneType in parts:
            return None
        return _read(type(data) if type(data) in parts else parts[0], data, what)
    if origin is Literal or (isinstance(kind, type) and issubclass(kind, Enum)):
        choices = list(parts or kind)
        require(data in choices, f"“{what}” is not one of {', '.join(choices)}")
        return choices[choices.index(data)]
    if origin is tuple:
        items = _read(list, data, what)
        kinds = parts[:1] * len(items) if parts[-1] is Ellipsis else parts
        require(len(items) == len(kinds), f"an entry of “{what}” has the wrong length")
        return tuple(_read(each, item, what) for each, item in zip(kinds, items, strict=True))
    if origin in (Mapping, dict):
        return {_read(str, k, what): _read(parts[1], v, what) for k, v in _read(dict, data, what).items()}
    if is_dataclass(kind):
        return _read_fields(kind, _read(dict, data, what), what)
    return _read_plain(kind, data, what)


def _read_fields(kind: Any, data: dict[str, Any], what: str) -> Any:
    hints, own = _type_hints(kind), fields(kind)
    if unknown := data.keys() - {each.name for each in own}:
        raise Damaged(f"“{what}” has the unknown entry {min(unknown)!r}")
    needed = [
        each.name
        for each in own
        if each.name in data or (each.default is MISSING and each.default_factory is MISSING)
    ]
    values = {name: entry(data, name, hints[name]) for name in needed}
    try:
        return kind(**values)
    except DataError as error:
        raise Damaged(f"“{what}” is not valid ({str(error).partition('. ')[0].rstrip('.')})") from error


def _read_plain(kind: type, data: Any, what: str) -> Any:
    if kind is float:
        is_number = type(data) is float or (type(data) is int and data.bit_length() < 1000)
        require(is_number and math.isfinite(data), f"“{what}” is not a number")
        return float(data)
    require(type(data) is kind, f"“{what}” is not {_PLAIN[kind]}")
    if kind is str and not data.isascii():
        # JSON can spell half a surrogate pair, which nothing downstream can store or print.
        require(data.encode(errors="ignore").decode() == data, f"“{what}” is not valid text")
    return data
