"""Reading a file to be scored, tested on or added, as the attributes of the first one say."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from dtengine.data.column import Attribute, Column
from dtengine.data.conform import raw_kind, spelling_for, with_offsets
from dtengine.data.frames import unique_names
from dtengine.data.kinds import Kind
from dtengine.data.notes import Note, quoted
from dtengine.data.parse.texts import as_texts
from dtengine.data.parse.zones import written_offsets
from dtengine.data.read.cells import Cells, Field, equal_to
from dtengine.data.read.reader import explained, make_table, name_cells, read_cells
from dtengine.data.read.source import Source
from dtengine.data.table import Table
from dtengine.progress import SILENT, Progress
from dtengine.threads import thread_map

_NUMBERED = re.compile(r"Column \d+")


def open_cells(source: Source, expected: Iterable[str], progress: Progress = SILENT) -> Cells:
    """If the `expected` columns have names, the file has a header unless its options say otherwise."""
    if source.options.header is None and are_named(expected):
        source.options = replace(source.options, header=True)
    with explained(source):
        source.progress = progress.part(0, 1, f"Reading {source.path.name}")
        return name_cells(read_cells(source), source)


def column_names(cells: Cells) -> list[str]:
    return unique_names(each.name for each in cells.fields)


def are_named(names: Iterable[str]) -> bool:
    """Whether these names come from a header."""
    return not all(map(_NUMBERED.fullmatch, names))


def read_like(
    cells: Cells, source: Source, attributes: Mapping[str, Attribute | None], progress: Progress = SILENT
) -> Table:
    """The columns of these names, each read as its attribute's was. With None, text stays as written."""
    fields = zip(column_names(cells), cells.fields, strict=True)
    read = thread_map(
        lambda field: _read_field(field, attributes[field.name], source),
        [replace(field, name=name) for name, field in fields if name in attributes],
        progress,
    )
    notes = (*cells.notes, *(note for _, own in read for note in own))
    rows = None if read else np.arange(len(cells))
    return Table(tuple(column for column, _ in read), rows, source.path.name, notes)


def _read_field(field: Field, attribute: Attribute | None, source: Source) -> tuple[Column, list[Note]]:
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
    kind, trained = raw_kind(attribute), attribute.spelling
    if not field.is_text or field.codes or (field.stored and kind is Kind.NUMBER):
        return read(field)
    if attribute.kind.coded and not attribute.recipe.band_edges:
        has_spaces = (
            attribute.labels.dtype == "str" and (attribute.labels.str.strip() != attribute.labels).any()
        )
        return read(field, as_text=True) if has_spaces else read(field, kinds={field.name: Kind.TEXT})

    texts, options, notes = as_texts(field.cells), dict[str, Any](kinds={field.name: kind}), []
    if kind is Kind.NUMBER and not given.decimal:
        options["decimal"] = own = spelling_for(texts, attribute).decimal
        text = f"has “{own}” as its decimal mark, where the training data had “{trained.decimal}”."
        notes += [Note(f"{quoted(field.name)} {text}", field.name, "decimal")] * (own != trained.decimal)
    elif kind is Kind.DATE and trained.date_format:
        options["last_year"] = given.last_year or trained.last_year
        if not (field.date_format or field.stored) and given.day_first is None:
            if spelling_for(texts, attribute) == trained:
                field = replace(field, date_format=trained.date_format)
            else:
                text = "are not written as in the training data, and were read as they fit."
                notes.append(Note(f"Dates in {quoted(field.name)} {text}", field.name, "day_first"))
    column, more = read(field, **options)
    if 2 * np.count_nonzero(~np.isnan(column.with_infinities)) < np.count_nonzero(~equal_to(field.cells, "")):
        # Mostly words: the names of bands, marks for no value, or the wrong column. `conform` tells which.
        return read(field, kinds={field.name: Kind.TEXT})
    if column.spelling.zone:
        column = with_offsets(column, written_offsets(texts), attribute)
    return column, notes + more


def _marks(attribute: Attribute) -> tuple[str, ...] | None:
    """The first file's marks, and the usual question mark unless that was one of its values."""
    if (attribute.labels == "?").any() or "?" in dict(attribute.recipe.renames):
        return attribute.missing_marks
    return (*attribute.missing_marks, "?") if set(attribute.missing_marks) - {"?"} else None
