"""The formats that can be read, and the options that override each guess. Quick to import."""

import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any

from dtengine.data.kinds import Kind
from dtengine.errors import DataError, suggestion


@dataclass(frozen=True)
class Format:
    title: str
    extensions: tuple[str, ...]
    module: str
    """Its reader in `formats`."""
    noun: str = "a table"
    """For the message about a damaged file."""


FORMATS = {
    "csv": Format("Text tables", (".csv", ".tsv", ".txt", ".psv", ".dat", ".gz", ".zip"), "delimited"),
    "workbook": Format("Workbooks", (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbook", "a workbook"),
    "parquet": Format("Parquet", (".parquet", ".pq"), "parquet"),
    "json": Format("JSON", (".json", ".jsonl", ".ndjson"), "records", "a JSON file"),
    "arff": Format("Weka ARFF", (".arff",), "arff"),
    "c45": Format("C4.5", (".names", ".data", ".test"), "c45"),
    "orange": Format("Orange", (".tab",), "orange"),
    "spss": Format("SPSS", (".sav", ".zsav", ".por"), "statistical", "an SPSS file"),
    "stata": Format("Stata", (".dta",), "statistical", "a Stata file"),
    "sas": Format("SAS", (".sas7bdat", ".xpt"), "statistical", "a SAS file"),
}
EXTENSIONS = tuple(extension for each in FORMATS.values() for extension in each.extensions)

WORKER_FLAG = "--read-worker"
"""A frozen program that is started with this argument must call `dtengine.data.read.formats.isolated.serve`."""


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """None leaves a choice to the reader. `dataclasses.asdict` gives JSON that `of` takes back."""

    format: str | None = None
    """A key of FORMATS."""
    sheet: str | int | None = None
    """A name, or a position from 0."""
    encoding: str | None = None
    separator: str | None = None
    """One character. A space stands for any run of spaces and tabs."""
    quote: str | None = None
    """One character, or empty if quotation marks are ordinary text."""
    header: bool | None = None
    header_rows: int | None = None
    """How many rows the header has, with any of labels or units."""
    skip_above: int | None = None
    """Rows before the header or, without one, before the first row of data. Empty rows count."""
    skip_below: int | None = None
    """Rows to leave out, counted up from the last one that is not empty."""
    decimal: str | None = None
    day_first: bool | None = None
    last_year: int | None = None
    """The last of the hundred years in which a two-digit year falls."""
    missing: tuple[str, ...] | None = None
    """Values that are missing in every column. By default, a question mark."""
    merge_spellings: bool | None = None
    """Whether `Yes` and `yes` are one category."""
    kinds: Mapping[str, Kind] | None = None
    """Types, by column name."""
    as_text: bool | None = None
    """Keep all text exactly as written, to be parsed later. Values stored as numbers or dates stay so."""

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "ReadOptions":
        known = [each.name for each in fields(cls)]
        for name in options:
            if name not in known:
                raise DataError(f"There is no read option named “{name}”. {suggestion(name, known)}")
        return cls(**options)

    @property
    def needs_text(self) -> bool:
        """Whether even a column of bare numbers may be read as something other than those numbers."""
        return bool(self.missing or self.as_text or self.decimal == ",")

    def __post_init__(self) -> None:
        if self.separator in ("tab", r"\t"):
            object.__setattr__(self, "separator", "\t")
        for name, (is_valid, expected) in _RULES.items():
            if (value := getattr(self, name)) is not None and not is_valid(value):
                raise DataError(f"The option {name} cannot be {value!r}. It takes {expected}.")
        if self.separator is not None and self.separator == self.quote:
            raise DataError("The separator and the quote must be different characters.")
        if self.missing is not None:
            object.__setattr__(self, "missing", tuple(self.missing))
        if self.kinds is not None:
            object.__setattr__(self, "kinds", {name: Kind(kind) for name, kind in self.kinds.items()})


def _is_count(value: object) -> bool:
    return isinstance(value, int) and not isinstance(value, bool) and value >= 0


def _is_mark(value: object) -> bool:
    return isinstance(value, str) and len(value) == 1 and value.isascii() and value not in "\r\n\0"


def _is_encoding(value: Any) -> bool:
    try:
        io.TextIOWrapper(io.BytesIO(), value)
    except (LookupError, TypeError, ValueError):
        return False
    return True


_SWITCH = (lambda value: isinstance(value, bool), "True or False")
_ROW_COUNT = (_is_count, "a number of rows")
_RULES: dict[str, tuple[Callable[[Any], bool], str]] = {
    "format": (lambda value: value in list(FORMATS), f"one of {', '.join(FORMATS)}"),
    "sheet": (lambda value: isinstance(value, str) or _is_count(value), "a name, or a position from 0"),
    "encoding": (_is_encoding, "a name such as utf-8 or cp1252"),
    "separator": (_is_mark, "one character, such as a comma, a semicolon or a tab"),
    "quote": (lambda value: value == "" or _is_mark(value), "one character, or none"),
    "header": _SWITCH,
    "header_rows": (lambda value: _is_count(value) and 1 <= value <= 10, "a number of rows from 1 to 10"),
    "skip_above": _ROW_COUNT,
    "skip_below": _ROW_COUNT,
    "decimal": (lambda value: value in (".", ","), "a full stop or a comma"),
    "day_first": _SWITCH,
    "last_year": (lambda value: _is_count(value) and 1000 <= value <= 9999, "a year of four digits"),
    "missing": (
        lambda value: isinstance(value, list | tuple) and all(isinstance(each, str) for each in value),
        "a list of texts",
    ),
    "merge_spellings": _SWITCH,
    "kinds": (
        lambda value: isinstance(value, Mapping) and all(each in list(Kind) for each in value.values()),
        f"a dictionary from column names to {', '.join(Kind)}",
    ),
    "as_text": _SWITCH,
}
