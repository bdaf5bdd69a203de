"""Orange's tables: delimited text with names, types and flags in its first three rows."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtengine.data.kinds import Kind, Role
from dtengine.data.read.cells import Cells, Field, empty_rows
from dtengine.data.read.formats import delimited
from dtengine.data.read.layout import set_aside, without_margins
from dtengine.data.read.shapes import fill
from dtengine.data.read.source import Source
from dtengine.errors import DataError

_KINDS = {"continuous": Kind.NUMBER, "discrete": Kind.CATEGORY, "string": Kind.TEXT, "time": Kind.DATE}
_KINDS |= {word[0]: kind for word, kind in _KINDS.items()} | {"numeric": Kind.NUMBER, "text": Kind.TEXT}
_ROLES = {"class": Role.TARGET, "meta": Role.IGNORED, "ignore": Role.IGNORED, "weight": Role.WEIGHT}
_ROLES |= {word[0]: role for word, role in _ROLES.items()}
_SEARCHED_ROWS = 12
_PREFIX = re.compile(r"([cmiw]?)([CDST]?)(?<=.)#(.+)")


def read(source: Source) -> Cells:
    return declare(delimited.read(source))


def is_orange(grid: Cells, suffix: str) -> bool:
    return _header(grid, by_name=suffix == ".tab") is not None


def declare(grid: Cells) -> Cells:
    header = _header(grid, by_name=True)
    if header is None:
        return grid
    top, first, heads = header
    assert grid.widths is not None
    if (too_long := grid.widths[first:] > len(heads)).any():
        line = grid.line(first + int(too_long.argmax()))
        raise DataError(f"Line {line:,} has more fields than there are columns. Correct that line.")
    kept = ~np.isin(np.arange(first, len(grid)), empty_rows(grid))
    fields = [
        _field(each.cells[first:].filter(kept), *head) for each, head in zip(grid.fields, heads, strict=True)
    ]
    notes = [set_aside(titles, "above", "format")] if any(map(fill, titles := grid.rows(0, top))) else []
    return replace(grid, fields=without_margins(fields), named=True, notes=grid.notes + notes)


def _header(grid: Cells, by_name: bool) -> tuple[int, int, list[tuple[str, ...]]] | None:
    """Where the header starts and ends, and each column's name, type and flags."""
    rows = grid.rows(0, _SEARCHED_ROWS)
    if by_name and any(prefixed := [_PREFIX.fullmatch(name) for name in rows[0]]):
        pairs = zip(prefixed, rows[0], strict=True)
        return 0, 1, [(m[3], m[2].lower(), m[1]) if m else (name, "", "") for m, name in pairs]
    filled = [position for position, row in enumerate(rows) if fill(row)]
    for top, types, after in zip(filled, filled[1:], filled[2:], strict=False):
        has_flags = all(word in _ROLES or "=" in word for cell in rows[after] for word in _words(cell))
        flags = after if has_flags else types + 1
        keywords = [cell for cell in rows[types] if cell in _KINDS]
        if by_name:
            likely = 2 * len(keywords) >= fill(rows[types]) or (has_flags and "class" in rows[flags])
        else:  # Outside .tab files, such words are more likely data.
            likely = has_flags and bool({"continuous", "discrete"} & set(keywords)) and top == 0
        if likely and (has_flags or not fill(rows[flags])):
            return top, flags + 1, list(zip(rows[top], rows[types], rows[flags], strict=True))
    return None


def _field(cells: pa.ChunkedArray, name: str, declared: str, flags: str) -> Field:
    cells = pc.if_else(pc.is_in(cells, pa.array(["?", "~"])), "", cells)
    role = next((_ROLES[word] for word in _words(flags) if word in _ROLES), Role.AUTOMATIC)
    if declared in _KINDS or not declared:
        return Field(cells, name, _KINDS.get(declared), role=role)
    return Field(cells, name, Kind.CATEGORY, _words(declared), role)


def _words(cell: str) -> list[str]:
    return [word.replace("\\ ", " ") for word in re.split(r"(?<!\\) +", cell) if word]
