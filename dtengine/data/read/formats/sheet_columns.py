"""The values of a sheet's cells, as columns of text. A run of cells of one type is converted at once."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from itertools import groupby, islice
from operator import attrgetter
from types import NoneType
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CellError

from dtengine.data import limits
from dtengine.data.text import clock_text

_BATCH_CELLS = 20_000
"""Few enough to stay in the processor's cache."""
_FEWEST_BATCH_ROWS = 100
_WITHOUT_EXPONENT = 1e-4, 1e10
"""Between these sizes, Arrow writes a number as Python does."""


@dataclass
class SheetColumn:
    """Its cells, and what they were found to hold."""

    filled: int = 0
    numbers: int = 0
    dates: int = 0
    times: int = 0
    durations: int = 0
    text_among_them: bool = False
    _runs: list[pa.Array] = field(default_factory=list)

    def extend(self, values: list[Any]) -> None:
        """Empty cells are None."""
        run = self._alike(values)
        if run is None:
            run = pa.array(list(map(self._text, values)), pa.string())
        self.filled += len(values) - run.null_count
        self._runs.append(run)

    def texts(self) -> pa.ChunkedArray:
        runs, self._runs = self._runs, []
        joined = (pa.concat_arrays(list(alike)) for _, alike in groupby(runs, attrgetter("type")))
        return pa.chunked_array([_written(each).fill_null("") for each in joined], pa.string())

    def _alike(self, values: list[Any]) -> pa.Array | None:
        """The values as they are, if they have one type, which Arrow writes as `_text` does."""
        types = set(map(type, values)) - {NoneType}
        if types <= {str}:
            run = pa.array(values, pa.string())
            self.text_among_them |= bool((self.numbers or self.dates) and any(values))
        elif types == {float}:
            run = pa.array(values, pa.float64())
            self.numbers += len(run) - run.null_count
        elif types == {date} or (
            types == {datetime} and not any(each.microsecond for each in filter(None, values))
        ):
            run = pa.array(values, pa.date32() if date in types else pa.timestamp("s"))
            self.dates += len(run) - run.null_count
        else:
            return None
        return run

    def _text(self, value: Any) -> str | None:
        if value is None or isinstance(value, str):
            if value and (self.numbers or self.dates):
                self.text_among_them = True
            return value
        if isinstance(value, bool):
            return "TRUE" if value else "FALSE"
        if isinstance(value, float | int):
            self.numbers += 1
            return _number_text(value)
        if isinstance(value, date):
            self.dates += 1
        elif isinstance(value, time):
            self.times += 1
        elif isinstance(value, timedelta):
            self.durations += 1
            return clock_text(value.total_seconds())
        elif isinstance(value, CellError):
            return value.value
        return str(value)


@dataclass
class SheetGrid:
    """Rows and columns keep their places in the sheet."""

    most_rows: int | None = None
    height: int = 0
    """Of the rows that were met, including any beyond `most_rows`."""
    columns: list[SheetColumn] = field(default_factory=list)

    @property
    def is_partial(self) -> bool:
        return self.most_rows is not None and self.height > self.most_rows

    def add(self, rows: Iterable[list[Any]], bottom: int, width: int) -> None:
        """The next rows, down to `bottom`. Each ends at `width`, and may lack empty cells on its left."""
        limits.check_shape(bottom, max(width, len(self.columns)))
        held = min(self.height, self.most_rows or self.height)
        for _ in range(len(self.columns), width):
            self.columns.append(SheetColumn(_runs=[pa.nulls(held, pa.string())]))
        rows, self.height = islice(rows, self.most_rows and self.most_rows - held), bottom
        while batch := list(islice(rows, max(_BATCH_CELLS // width, _FEWEST_BATCH_ROWS))):
            cells: list[Any] = []
            for row in batch:
                cells += row if len(row) == width else [None] * (width - len(row)) + row
            for position, column in enumerate(self.columns):
                column.extend(cells[position::width] if position < width else [None] * len(batch))


def _written(run: pa.Array) -> pa.Array:
    texts = run.cast(pa.string())
    if run.type != pa.float64():
        return texts
    numbers = run.fill_null(0.0).to_numpy()
    extreme = (numbers != 0) & (
        (abs(numbers) < _WITHOUT_EXPONENT[0]) | (abs(numbers) >= _WITHOUT_EXPONENT[1])
    )
    if not np.any(extreme):
        return texts
    return pc.replace_with_mask(texts, extreme, pa.array(map(_number_text, numbers[extreme].tolist())))


def _number_text(number: float) -> str:
    return repr(number).removesuffix(".0")
