"""What each format hands over: columns of cells, and whatever the file declares about them."""

import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dtengine.data.kinds import Kind, Role
from dtengine.data.notes import Note
from dtengine.data.parse.numbers import numbers_with_mark
from dtengine.data.parse.values import Values
from dtengine.progress import Progress

Row = list[str]
Rows = NDArray[np.intp]
Merge = tuple[int, int, int, int]
"""The top row, left column, bottom row and right column of a merged cell."""


@dataclass
class Field:
    """One column. Its cells are text, unless the format has types of its own."""

    cells: pa.ChunkedArray
    name: str = ""
    kind: Kind | None = None
    labels: list[str] | None = None
    role: Role = Role.AUTOMATIC
    date_format: str = ""
    label: str = ""
    percent: bool = False
    plain_rows: list[int] = field(default_factory=list)
    """Among percentages, the rows of the grid whose numbers are none."""
    elapsed: bool = False
    """Formatted as durations, so that 6:00:00 is no time of day."""
    from_1904: bool = False
    """Its workbook counts days from 1904."""
    zone: str = ""
    codes: list[tuple[str, str]] = field(default_factory=list)
    """As in a Spelling."""
    missing_marks: list[str] = field(default_factory=list)
    """Values that the file declares as missing. They are no longer among the cells."""
    words: bool = False
    """Declared to be strings: categories or free text, never numbers or dates."""
    stored: bool = False
    """The text is our own rendering of stored numbers and dates, so its spelling is not in doubt."""

    @property
    def is_text(self) -> bool:
        return self.cells.type in (pa.string(), pa.large_string())


@dataclass
class Cells:
    fields: list[Field]
    named: bool = True
    """False for a bare grid, in which the header and the table have yet to be found."""
    notes: list[Note] = field(default_factory=list)
    settled: dict[str, Any] = field(default_factory=dict)
    """Read options, as they were guessed or given."""
    widths: NDArray[np.int32] | None = None
    """In delimited text, how many fields each row has."""
    lines: NDArray[np.int64] | None = None
    """The line on which each row starts, if some take up several."""
    open_ended: bool = False
    """The last line has no line end."""
    quotes_text: bool = False
    """It starts with a quote, so its writer would have quoted a decimal comma too."""
    merges: list[Merge] = field(default_factory=list)
    sample: list[pa.ChunkedArray] | None = None
    """The text of the first rows, if the fields were converted as they were parsed."""

    def __len__(self) -> int:
        return len(self.fields[0].cells) if self.fields else 0

    def rows(self, start: int, stop: int) -> list[Row]:
        columns = (
            ["" if cell is None else str(cell).strip() for cell in each.cells[start:stop].to_pylist()]
            for each in self.fields
        )
        return list(map(list, zip(*columns, strict=True)))

    def line(self, row: int) -> int:
        return int(row + 1 if self.lines is None else self.lines[row])


class ColumnBuilder:
    """Gathers rows of text, and turns them into Arrow columns a batch at a time to save memory."""

    _BATCH_CELLS = 200_000

    def __init__(self, width: int) -> None:
        self._chunks: list[list[pa.Array]] = [[] for _ in range(width)]
        self._rows: list[Sequence[str | None]] = []

    def add(self, row: Sequence[str | None]) -> None:
        self._rows.append(row)
        if len(self._rows) * min(len(row), 200) >= self._BATCH_CELLS:
            self._flush()

    def columns(self) -> list[pa.ChunkedArray]:
        self._flush()
        return [pa.chunked_array(chunks, pa.string()) for chunks in self._chunks]

    def _flush(self) -> None:
        for chunks, cells in zip(self._chunks, zip(*self._rows, strict=True), strict=False):
            chunks.append(pa.array(cells, pa.string()))
        self._rows = []


def text_column(cells: Sequence[str | None]) -> pa.ChunkedArray:
    return pa.chunked_array([pa.array(cells, pa.large_string())])


def scattered(given: dict[int, str | None], length: int, default: str | None) -> pa.ChunkedArray:
    """A column from the few rows that have a value."""
    positions = np.zeros(length, np.int32)
    positions[list(given)] = np.arange(1, len(given) + 1)
    return text_column([default, *given.values()]).take(positions)


def equal_to(cells: pa.ChunkedArray, text: str) -> NDArray[np.bool_]:
    """Cells that are numbers by now are compared as numbers, with any word the same as a missing one."""
    if cells.type == pa.float64():
        numbers, number = cells.to_numpy(), numbers_with_mark(pa.array([text]), ".")[0]
        return np.isnan(numbers) if np.isnan(number) else numbers == number
    if pa.types.is_dictionary(cells.type):
        values = Values.of(cells)
        return values.spread(values.among((text,)))
    return pc.equal(pc.utf8_trim_whitespace(cells), text).fill_null(not text).to_numpy()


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


def numbered_lines(text: bytes, progress: Progress) -> Iterator[tuple[int, str]]:
    stream = io.BytesIO(text)
    for number, line in enumerate(stream, 1):
        if number % 1000 == 0:
            progress.report(0.3 + 0.7 * stream.tell() / len(text))
        yield number, line.decode()


def value_text(value: object) -> str | None:
    """Of a stored value that has no type of ours."""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return None if value is None else str(value)
