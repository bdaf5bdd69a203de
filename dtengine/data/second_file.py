"""Reading a new file's columns as the first file's were read."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dtengine.data.column import Attribute, Column, Spelling
from dtengine.data.frames import unique_names
from dtengine.data.kinds import Kind
from dtengine.data.notes import Note, quoted
from dtengine.data.parse.dates import date_formats, parse_dates
from dtengine.data.parse.numbers import decimal_mark
from dtengine.data.parse.texts import as_texts, sample
from dtengine.data.read.cells import Cells, Field, equal_to
from dtengine.data.read.options import ReadOptions
from dtengine.data.read.reader import explained, make_table, name_cells, read_cells
from dtengine.data.read.source import Source
from dtengine.data.table import Table
from dtengine.progress import SILENT, Progress
from dtengine.threads import thread_map

_NUMBERED = re.compile(r"Column \d+")


@dataclass(frozen=True, eq=False)
class SecondFile:
    """A file to be scored, tested on or added, before its cells are given a type."""

    source: Source
    cells: Cells
    names: list[str]

    @classmethod
    def open(cls, source: Source, expected: Iterable[str], progress: Progress = SILENT) -> "SecondFile":
        """If the `expected` columns have names, the file has a header unless its options say otherwise."""
        if source.options.header is None and are_named(expected):
            source.options = replace(source.options, header=True)
        with explained(source):
            source.progress = progress.part(0, 1, f"Reading {source.path.name}")
            cells = name_cells(read_cells(source), source)
        return cls(source, cells, unique_names(each.name for each in cells.fields))

    def read_like(self, attributes: Mapping[str, Attribute | None], progress: Progress = SILENT) -> Table:
        """The columns of these names, each read as its attribute's was. With None, text stays as written."""
        fields = zip(self.names, self.cells.fields, strict=True)
        read = thread_map(
            lambda field: _read_like(field, attributes[field.name], self.source),
            [replace(field, name=name) for name, field in fields if name in attributes],
            progress,
        )
        notes = (*self.cells.notes, *(note for _, own in read for note in own))
        rows = None if read else np.arange(len(self.cells))
        return Table(tuple(column for column, _ in read), rows, self.source.path.name, notes)


def are_named(names: Iterable[str]) -> bool:
    """Whether these names come from a header."""
    return not all(map(_NUMBERED.fullmatch, names))


def _read_like(field: Field, attribute: Attribute | None, source: Source) -> tuple[Column, list[Note]]:
    """Options that the user gave win over the first file's ways."""
    given = source.options
    if attribute and given.missing is None:
        given = replace(given, missing=_marks(attribute))

    def read(field: Field, **options: Any) -> tuple[Column, list[Note]]:
        chosen = replace(given, **{"kinds": None, "as_text": None} | options)
        table = make_table(Cells([replace(field)], settled=source.settled), replace(source, options=chosen))
        return table.stored[0], list(table.notes)

    if attribute is None:
        return read(field, as_text=True)
    kind = attribute.recipe.kind or attribute.kind
    if not field.is_text or (field.stored and kind is Kind.NUMBER):
        return read(field)
    if not kind.coded:
        if kind is Kind.DATE:
            pattern, notes = _date_format(field, attribute, given)
            column, more = read(replace(field, date_format=pattern), kinds={field.name: kind})
        else:
            decimal, notes = _decimal(field, attribute, given)
            column, more = read(field, kinds={field.name: kind}, decimal=decimal)
        if 2 * np.count_nonzero(~column.missing) >= np.count_nonzero(~equal_to(field.cells, "")):
            return column, notes + more
        # Mostly words: the names of bands, marks for no value, or the wrong column. Prediction tells which.
    elif attribute.labels.dtype == "str" and (attribute.labels.str.strip() != attribute.labels).any():
        return read(field, as_text=True)
    return read(field, kinds={field.name: Kind.TEXT})


def _marks(attribute: Attribute) -> tuple[str, ...] | None:
    """The first file's marks, and the usual question mark unless that was one of its values."""
    if (attribute.labels == "?").any() or "?" in dict(attribute.recipe.renames):
        return attribute.missing_marks
    return (*attribute.missing_marks, "?") if attribute.missing_marks else None


def _decimal(field: Field, attribute: Attribute, given: ReadOptions) -> tuple[str, list[Note]]:
    """The first file's mark, unless the values can only be read with the other."""
    trained = attribute.spelling.decimal
    own = given.decimal or decimal_mark(sample(as_texts(field.cells))) or trained
    text = f"{quoted(field.name)} has “{own}” as its decimal mark, where the training data had “{trained}”."
    return own, [Note(text, field.name, "decimal")] * (own != trained and not given.decimal)


def _date_format(field: Field, attribute: Attribute, given: ReadOptions) -> tuple[str, list[Note]]:
    """The first file's pattern, unless another fits more of the values. Empty leaves it to the reader."""
    trained = attribute.spelling.date_format
    if field.date_format or field.stored or not trained or given.day_first is not None:
        return field.date_format, []
    texts = as_texts(field.cells).unique()

    def count_read(pattern: str) -> int:
        return int(np.isfinite(parse_dates(texts, Spelling(date_format=pattern))).sum())

    read = count_read(trained)
    if read == len(texts) or all(count_read(other) <= read for other in date_formats(texts)):
        return trained, []
    text = (
        f"Dates in {quoted(field.name)} are not written as in the training data, and were read as they fit."
    )
    return "", [Note(text, field.name, "day_first")]
