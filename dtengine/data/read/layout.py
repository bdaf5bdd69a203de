"""From a bare grid to named columns. Every row that is left out is mentioned in a note."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from dtengine.data.notes import Note, listed, quoted
from dtengine.data.read.cells import Cells, Field, Row, Rows, empty_rows, equal_to, rows_equal
from dtengine.data.read.footer import find_bottom, names_a_total
from dtengine.data.read.header import find_top, is_header
from dtengine.data.read.heading import Heading, groups_above, read_heading
from dtengine.data.read.options import ReadOptions
from dtengine.data.read.sections import section_rows, subtotal_rows
from dtengine.data.read.shapes import fill
from dtengine.data.text import count_text
from dtengine.data.unfit import is_identifier_name
from dtengine.errors import DataError

_HEAD_ROWS = 120
_HEAD_CELLS = 40_000


@dataclass(frozen=True)
class Place:
    """Where in a grid its table is."""

    first: int
    """The row below the header."""
    header: Row | None
    """The header's first row, as it is written."""
    names: Row
    labels: Row
    rows: Rows

    def cut_from(self, grid: Cells) -> list[Field]:
        first, bottom = int(self.rows[0]), int(self.rows[-1]) + 1
        fields = [
            replace(
                each,
                name=" ".join(name.splitlines()),
                label=" ".join(label.split()),
                cells=each.cells[first:bottom],
                percent=each.percent and not np.isin(each.plain_rows, self.rows).any(),
            )
            for each, name, label in zip(_unmerged(grid, first), self.names, self.labels, strict=True)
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
    top, heading = _find_head(grid, options, empty, end)
    first = top + (heading.height if heading else 0)
    bottom = _find_foot(grid, options, first, end, partial)
    if bottom <= first:
        raise DataError("It has no rows of data. Check the header and the rows that are skipped.")

    # In a single column, an empty row is a missing value.
    kept = ~empty[first:bottom] | (len(grid.fields) == 1)
    if gaps := _places(grid, np.flatnonzero(~kept) + first):
        grid.notes.append(Note(f"Empty rows were left out: {gaps}."))
    header = heading.tiers[0] if heading else None
    if heading and fill(heading.tiers[0]) > 1 and len(repeats := _repeats(grid, heading, first, bottom)):
        kept[repeats - first] = False
        grid.notes.append(
            Note(f"Repeats of the header were left out: {_places(grid, repeats)}.", option="header")
        )
    if options.skip_below is None:
        kept[_no_cases(grid, first, bottom) - first] = False
    if not kept.any():
        raise DataError("It has a header but no rows of data. Choose a file that holds a table.")
    rows = np.flatnonzero(kept) + first
    blank = [""] * len(grid.fields)
    names = heading.names() if heading else None
    if grid.widths is not None:
        width = int(grid.widths[top:first].max(initial=0))
        names = _check_widths(grid, names, width, rows, bottom == len(grid) and not partial)
    return Place(first, header, names or blank, heading.column_labels() if heading else blank, rows)


def without_margins(fields: list[Field]) -> list[Field]:
    """Leaves out the unnamed, empty columns at either edge, such as trailing separators make."""
    fields = list(fields)
    for edge in (-1, 0):
        while len(fields) > 1 and not fields[edge].name and equal_to(fields[edge].cells, "").all():
            del fields[edge]
    return fields


def _find_head(
    grid: Cells, options: ReadOptions, empty: NDArray[np.bool_], end: int
) -> tuple[int, Heading | None]:
    start = min(options.skip_above or 0, end)
    if start == end:
        raise DataError("No rows are left below those that are skipped. Skip fewer rows.")
    start += int(empty[start:].argmin())
    count = int(np.clip(_HEAD_CELLS // len(grid.fields), 20, _HEAD_ROWS))
    rows = grid.rows(start, min(start + count, end))
    widths = [0] * len(rows) if grid.widths is None else grid.widths[start : start + count].tolist()
    last = skipped = find_top(rows, widths) if options.skip_above is None else 0
    if options.header is not False and options.header_rows != 1:
        spans = Counter(top - start for top, left, _, right in grid.merges if left < right)
        skipped -= groups_above(rows, widths, last, {row for row, cells in spans.items() if cells > 1})
    if skipped:
        grid.notes.append(set_aside(rows[:skipped], "above", "skip_above"))
    header, sure = is_header(rows[skipped], rows[last + 1 :])
    if options.header is not None or options.header_rows or skipped < last:
        header = options.header is not False
    elif not header:
        grid.notes.append(
            Note("The first row looks like data, so the columns were numbered.", option="header")
        )
    elif not sure:
        grid.notes.append(
            Note("The first row was taken as the header, but it could be data.", option="header")
        )
    grid.settled |= {"header": header, "skip_above": start + skipped}
    if not header:
        return start + skipped, None
    tiers = rows[skipped : last + 1][: options.header_rows]
    heading = Heading(start + skipped, tiers, grid.merges, len(tiers))
    read_heading(heading, rows[skipped + heading.height :], options.header_rows, options.skip_above is None)
    grid.settled["header_rows"] = heading.height
    if options.header_rows is None:
        grid.notes += _heading_notes(heading)
    return heading.top, heading


def _heading_notes(heading: Heading) -> list[Note]:
    texts = []
    if len(heading.tiers) > 1:
        texts.append(f"The names were joined from {len(heading.tiers)} rows of the header.")
    if heading.labels:
        texts.append("The row below the names was read as the columns' labels.")
    texts += [f"A row below the header was set aside: {quoted(' '.join(row))}." for row in heading.unused]
    return [Note(" ".join(texts), option="header_rows")] if texts else []


def _repeats(grid: Cells, heading: Heading, first: int, bottom: int) -> Rows:
    """Where the header stands again, as on each page of a report, with those of its other rows that follow."""
    found = starts = rows_equal(grid, heading.tiers[0], first, bottom)
    for depth in range(1, heading.height if len(starts) else 0):
        [row] = grid.rows(heading.top + depth, heading.top + depth + 1)
        found = np.union1d(found, np.intersect1d(starts + depth, rows_equal(grid, row, first, bottom)))
    return found


def _no_cases(grid: Cells, first: int, bottom: int) -> Rows:
    sections, subtotals = section_rows(grid, first, bottom), np.arange(0)
    if len(sections) or any(map(names_a_total, grid.rows(bottom - 1, bottom + 3))):
        subtotals = subtotal_rows(grid, first, bottom, sections)
    for rows, what in ((sections, "Headings of sections"), (subtotals, "Subtotals")):
        if len(rows):
            texts = listed(rows, lambda row: quoted(" ".join(grid.rows(row, row + 1)[0])))
            text = f"{what} were left out: {texts} ({_places(grid, rows)}). To keep them, set the rows to skip below."
            grid.notes.append(Note(text, option="skip_below"))
            grid.settled["skip_below"] = None
    return np.union1d(sections, subtotals)


def _unmerged(grid: Cells, first: int) -> list[Field]:
    """From row `first` on, a merged cell is the value of every row that it spans."""
    sources: dict[int, Rows] = {}
    for top, left, bottom, _ in grid.merges:
        if first <= top < min(bottom, len(grid)) and left < len(grid.fields):
            if left not in sources:
                sources[left] = np.arange(len(grid))
            sources[left][top : bottom + 1] = top
    return [
        replace(each, cells=each.cells.take(sources[at])) if at in sources else each
        for at, each in enumerate(grid.fields)
    ]


def _find_foot(grid: Cells, options: ReadOptions, first: int, end: int, partial: bool) -> int:
    if partial or first >= end:
        return end
    bottom = find_bottom(grid, first, end) if options.skip_below is None else end - options.skip_below
    if options.skip_below is None and bottom < end:
        grid.notes.append(set_aside(grid.rows(bottom, end), "below", "skip_below"))
    grid.settled["skip_below"] = end - bottom
    return bottom


def _check_widths(grid: Cells, names: Row | None, width: int, rows: Rows, reaches_end: bool) -> Row | None:
    """Refuses rows with too many fields, and notes those with too few. Returns the names, lined up."""
    assert grid.widths is not None
    widths, expected = (
        grid.widths[rows],
        len(grid.fields) if names is None else min(width, len(names)),
    )
    too_long = widths > len(grid.fields)
    for each in grid.fields[expected:]:
        too_long |= ~equal_to(each.cells, "")[rows]
    if names is not None and too_long.any() and _has_row_names(grid, names[0], expected, rows):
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


def _has_row_names(grid: Cells, first_name: str, named: int, rows: Rows) -> bool:
    """R writes no name for its row names, which are words or count from 1."""
    assert grid.widths is not None
    if len(grid.fields) != named + 1 or (grid.widths[rows] != named + 1).any():
        return False
    columns = [each.cells.take(rows[:1000]).fill_null("").to_pylist() for each in grid.fields]
    labels, last = columns[0], columns[-1]
    # Digits at the end may be the decimals of a number whose comma was taken for a separator.
    split_number = (
        grid.settled.get("separator") == ","
        and not grid.quotes_text
        and all(cell.lstrip("-").isdigit() for cell in columns[-2] + last)
        and not any(re.fullmatch(r"-?\d+\.\d+", cell) for cells in columns for cell in cells)
        and (labels != [str(row + 1) for row in range(len(labels))] or is_identifier_name(first_name))
    )
    return len(set(labels)) == len(labels) > 1 and 2 * fill(last) > len(last) and not split_number


def _places(grid: Cells, rows: Rows) -> str:
    noun = ("row" if grid.widths is None else "line") + "s" * (len(rows) > 1)
    return f"{noun} {listed(rows, lambda row: str(grid.line(row)))}" if len(rows) else ""


def set_aside(rows: list[Row], where: str, option: str) -> Note:
    texts = [quoted(" ".join(row)) for row in rows if fill(row)]
    return Note(
        f"Set aside {count_text(len(texts), 'row')} {where} the table: {listed(texts)}.", option=option
    )
