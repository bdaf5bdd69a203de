"""Rows inside a table that are no cases: the headings of its sections, and their subtotals."""

import numpy as np
import pyarrow as pa

from dtengine.data.parse.numbers import parse_numbers
from dtengine.data.parse.texts import as_texts, matches
from dtengine.data.read.cells import Cells, Rows, rows_equal
from dtengine.data.read.footer import ROUNDING, TOTAL_WORD
from dtengine.data.read.shapes import Pattern, Shape, fill, shape_of

_SAMPLED_ROWS = 50
_SEARCHED_COLUMNS = 8
_NO_ROWS = np.arange(0)


def section_rows(grid: Cells, first: int, bottom: int) -> Rows:
    """Words alone on their row, where a date or a number belongs. Among names, only if the table starts so."""
    head = grid.rows(first, min(first + _SAMPLED_ROWS, bottom))
    used = [at for at, cells in enumerate(zip(*head, strict=True)) if any(cells)]
    if len(used) < 2 or grid.fields[used[0]].cells.type == pa.float64():
        return _NO_ROWS
    at, pattern = used[0], Pattern.of([row for row in head if fill(row) > 1])
    opens = fill(head[0]) == 1 and bool(head[0][at]) and pattern.usual_fill > 2
    banners = [top for top, left, _, right in grid.merges if left <= at and right >= used[-1]]
    if not (at in pattern.typed or opens or banners):
        return _NO_ROWS
    alone = rows_equal(Cells(grid.fields[at + 1 :]), [""] * (len(grid.fields) - at - 1), first, bottom)
    if not len(alone):
        return _NO_ROWS
    alone = _headings_among(alone - first, grid.fields[at].cells[first:bottom]) + first
    if at in pattern.typed:
        is_slip = len(alone) == 1 and alone[0] not in (first, *banners) and not _is_set_apart(grid, alone[0])
        return _NO_ROWS if is_slip else alone
    # A case of which only the name is known is no heading. Headings recur, and each has cases below it.
    are_headings = opens and len(alone) > 1 and (np.diff(alone, append=bottom) > 1).all()
    return alone if are_headings and not _has_gaps(head) else np.intersect1d(alone, banners).astype(np.intp)


def subtotal_rows(grid: Cells, first: int, bottom: int, sections: Rows) -> Rows:
    """Rows that are called a total, and add up those since the last such row or heading."""
    pattern = Pattern.of(grid.rows(first, min(first + _SAMPLED_ROWS, bottom)))
    numeric = [at for at, shape in pattern.typed.items() if shape is Shape.NUMBER][-_SEARCHED_COLUMNS:]
    called = np.zeros(bottom - first, bool)
    for each in grid.fields[:_SEARCHED_COLUMNS]:
        called |= matches(as_texts(each.cells[first:bottom]), TOTAL_WORD)
    if not (called.any() and numeric):
        return _NO_ROWS
    numbers = np.nan_to_num([parse_numbers(grid.fields[at].cells[first:bottom]) for at in numeric]).T
    before = np.cumsum(numbers, axis=0) - numbers
    found, start = [], 0
    for row in np.union1d(np.flatnonzero(called), sections - first):
        sums = before[row] - before[start]
        if not called[row]:
            start = row
        elif (np.abs(numbers[row] - sums) < ROUNDING * np.abs(sums)).any():
            found.append(row)
            start = row + 1
    # One among many may add up by chance, as where Total is a company or a kind of cover.
    return np.array(found) + first if 2 * len(found) > called.sum() else _NO_ROWS


def _headings_among(rows: Rows, cells: pa.ChunkedArray) -> Rows:
    """Those that hold words, which are neither an identifier nor the value of any fuller row."""
    texts = as_texts(cells.take(rows).cast(pa.string()))
    worded = matches(texts, r"\pL\pL") & ~matches(texts, r"^\S*[\d_@]\S*$")
    words = {text for text in texts.filter(worded).unique().to_pylist() if shape_of(text) is Shape.WORD}
    if not words:
        return _NO_ROWS
    column = as_texts(cells.cast(pa.string())).to_pandas()
    words -= set(column.drop(rows).unique())
    return rows[column.iloc[rows].isin(words).to_numpy()]


def _is_set_apart(grid: Cells, row: int) -> bool:
    """After an empty row, or on a line without separators."""
    return not fill(grid.rows(row - 1, row)[0]) or (grid.widths is not None and grid.widths[row] == 1)


def _has_gaps(rows: list[list[str]]) -> bool:
    """Whether cases often lack values, so that one may well lack them all."""
    fills = [count for row in rows if (count := fill(row)) > 1]
    return 4 * sum(fills) < 3 * max(fills) * len(fills)
