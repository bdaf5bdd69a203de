"""From a bare grid to named columns. Every row that is left out is mentioned in a note."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from dtengine.data.notes import Note, listed, quoted
from dtengine.data.read.cells import Cells, Field, Row, equal_to
from dtengine.data.read.footer import find_bottom
from dtengine.data.read.header import find_top, is_header, is_subheader
from dtengine.data.read.options import ReadOptions
from dtengine.data.read.shapes import fill
from dtengine.data.text import count_text
from dtengine.errors import DataError

_HEAD_ROWS = 120
_HEAD_CELLS = 40_000
Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Place:
    """Where in a grid its table is."""

    top: int
    names: Row | None
    rows: Rows

    def cut_from(self, grid: Cells) -> list[Field]:
        first, bottom = int(self.rows[0]), int(self.rows[-1]) + 1
        fields = [
            replace(each, name=" ".join(name.splitlines()), cells=each.cells[first:bottom])
            for each, name in zip(grid.fields, self.names or [""] * len(grid.fields), strict=True)
        ]
        if len(self.rows) == bottom - first:
            return fields
        kept = np.zeros(bottom - first, bool)
        kept[self.rows - first] = True
        return [replace(each, cells=each.cells.filter(kept)) for each in fields]


def lay_out(grid: Cells, options: ReadOptions, partial: bool = False) -> Cells:
    fields = find_table(grid, options, partial).cut_from(grid)
    return Cells(without_margins(fields), notes=grid.notes, settled=grid.settled)


def find_table(grid: Cells, options: ReadOptions, partial: bool = False) -> Place:
    """Adds its notes and choices to the grid's own. A partial grid has no footer to look for."""
    empty = np.zeros(len(grid), bool)
    empty[empty_rows(grid)] = True
    if empty.all():
        raise DataError("It is empty. Choose a file or a sheet that holds a table.")
    end = len(grid) - int(empty[::-1].argmin())
    top, names = _find_head(grid, options, empty, end)
    first = top + (names is not None)
    if (
        names is not None
        and options.skip_above is None
        and is_subheader(below := grid.rows(first, first + 30))
    ):
        grid.notes.append(
            Note(
                f"The row below the header was set aside: {quoted(' '.join(below[0]))}.", option="skip_above"
            )
        )
        grid.settled["skip_above"], first = None, first + 1
    bottom = _find_foot(grid, options, first, end, partial)
    if bottom <= first:
        raise DataError("It has no rows of data. Check the header and the rows that are skipped.")

    # In a single column, an empty row is a missing value.
    kept = ~empty[first:bottom] | (len(grid.fields) == 1)
    if gaps := _places(grid, np.flatnonzero(~kept) + first):
        grid.notes.append(Note(f"Empty rows were left out: {gaps}."))
    if names is not None and fill(names) > 1 and len(repeats := rows_equal(grid, names, first, bottom)):
        kept[repeats - first] = False
        grid.notes.append(
            Note(f"Repeats of the header were left out: {_places(grid, repeats)}.", option="header")
        )
    if not kept.any():
        raise DataError("It has a header but no rows of data. Choose a file that holds a table.")
    rows = np.flatnonzero(kept) + first
    if grid.widths is not None:
        names = _check_widths(grid, names, top, rows, bottom == len(grid) and not partial)
    return Place(top, names, rows)


def empty_rows(grid: Cells) -> Rows:
    return rows_equal(grid, [""] * len(grid.fields))


def rows_equal(grid: Cells, cells: Row, start: int = 0, stop: int | None = None) -> Rows:
    if not grid.fields:
        return np.arange(0)
    rows = np.flatnonzero(equal_to(grid.fields[0].cells[start:stop], cells[0])) + start
    for each, cell in zip(grid.fields[1:], cells[1:], strict=True):
        if len(rows):
            rows = rows[equal_to(each.cells[rows[0] : rows[-1] + 1], cell)[rows - rows[0]]]
    return rows


def without_margins(fields: list[Field]) -> list[Field]:
    """Leaves out the unnamed, empty columns at either edge, such as trailing separators make."""
    fields = list(fields)
    for edge in (-1, 0):
        while len(fields) > 1 and not fields[edge].name and equal_to(fields[edge].cells, "").all():
            del fields[edge]
    return fields


def _find_head(
    grid: Cells, options: ReadOptions, empty: NDArray[np.bool_], end: int
) -> tuple[int, Row | None]:
    start = min(options.skip_above or 0, end)
    if start == end:
        raise DataError("No rows are left below those that are skipped. Skip fewer rows.")
    start += int(empty[start:].argmin())
    count = int(np.clip(_HEAD_CELLS // len(grid.fields), 20, _HEAD_ROWS))
    rows = grid.rows(start, min(start + count, end))
    widths = [0] * len(rows) if grid.widths is None else grid.widths[start : start + count].tolist()
    skipped = find_top(rows, widths) if options.skip_above is None else 0
    if skipped:
        grid.notes.append(set_aside(rows[:skipped], "above", "skip_above"))
    header, sure = is_header(rows[skipped], rows[skipped + 1 :])
    if options.header is not None:
        header = options.header
    elif not header:
        grid.notes.append(
            Note("The first row looks like data, so the columns were numbered.", option="header")
        )
    elif not sure:
        grid.notes.append(
            Note("The first row was taken as the header, but it could be data.", option="header")
        )
    grid.settled |= {"header": header, "skip_above": start + skipped}
    return start + skipped, rows[skipped] if header else None


def _find_foot(grid: Cells, options: ReadOptions, first: int, end: int, partial: bool) -> int:
    if partial or first >= end:
        return end
    bottom = find_bottom(grid, first, end) if options.skip_below is None else end - options.skip_below
    if options.skip_below is None and bottom < end:
        grid.notes.append(set_aside(grid.rows(bottom, end), "below", "skip_below"))
    grid.settled["skip_below"] = end - bottom
    return bottom


def _check_widths(grid: Cells, names: Row | None, top: int, rows: Rows, reaches_end: bool) -> Row | None:
    """Refuses rows with too many fields, and notes those with too few. Returns the names, lined up."""
    assert grid.widths is not None
    widths, expected = (
        grid.widths[rows],
        len(grid.fields) if names is None else min(int(grid.widths[top]), len(names)),
    )
    too_long = widths > len(grid.fields)
    for each in grid.fields[expected:]:
        too_long |= ~equal_to(each.cells, "")[rows]
    if names is not None and too_long.any() and _has_row_names(grid, expected, rows):
        grid.notes.append(Note("The header is one name short, so the first column was taken as row names."))
        return ["", *names[:-1]]
    if too_long.any():
        row = rows[too_long.argmax()]
        raise DataError(
            f"Line {grid.line(row):,} has {grid.widths[row]:,} fields where {expected:,} are expected. "
            "Put quotes around values that hold the separator, or choose another separator."
        )
    while names is not None and 1 < expected <= len(names) and not names[expected - 1]:
        expected -= 1
    short = rows[widths < expected]
    if reaches_end and grid.open_ended and short.tolist() == [len(grid) - 1]:
        raise DataError(
            f"It seems to be cut off: line {grid.line(short[0]):,}, the last, stops after {widths[-1]:,} of "
            f"{expected:,} fields. Get the whole file, or skip 1 row below the table."
        )
    if len(short):
        grid.notes.append(Note(f"Short rows were filled up with missing values: {_places(grid, short)}."))
    return names


def _has_row_names(grid: Cells, named: int, rows: Rows) -> bool:
    """R writes no name for its row names, which are words or count from 1."""
    assert grid.widths is not None
    if len(grid.fields) != named + 1 or (grid.widths[rows] != named + 1).any():
        return False
    labels, last = (grid.fields[at].cells.take(rows[:1000]).fill_null("").to_pylist() for at in (0, -1))
    # Digits at the end may be the decimals of a number whose comma was taken for a separator.
    split_number = grid.settled.get("separator") == "," and all(cell.isdigit() for cell in last)
    return len(set(labels)) == len(labels) > 1 and all(last) and not split_number


def _places(grid: Cells, rows: Rows) -> str:
    noun = ("row" if grid.widths is None else "line") + "s" * (len(rows) > 1)
    return f"{noun} {listed(rows, lambda row: str(grid.line(row)))}" if len(rows) else ""


def set_aside(rows: list[Row], where: str, option: str) -> Note:
    texts = [quoted(" ".join(row)) for row in rows if fill(row)]
    return Note(
        f"Set aside {count_text(len(texts), 'row')} {where} the table: {listed(texts)}.", option=option
    )
