"""The fast path for a large CSV, most of which is never held as text.

Its two ends settle the layout and suggest a type for each column, which Arrow then converts as it parses.
A column that does not keep to its type is read again as text. A file whose middle has a bearing on the
layout is read as a grid, like any other. Either way, the table is the same.
"""

from contextlib import suppress
from dataclasses import replace
from itertools import accumulate

import numpy as np
import pyarrow as pa

from dtengine.data.parse.numbers import decimals, has_marks, likely_converter
from dtengine.data.parse.values import is_repetitive
from dtengine.data.read.cells import Cells, empty_rows, rows_equal
from dtengine.data.read.footer import may_end_in_total
from dtengine.data.read.formats import orange
from dtengine.data.read.formats.delimited import Block, Delimited, QuotedLineEnd
from dtengine.data.read.layout import Place, find_table, without_margins
from dtengine.data.read.quantities import SAMPLED_CELLS
from dtengine.data.read.sections import section_rows
from dtengine.data.read.source import Source
from dtengine.errors import DataError
from dtengine.progress import SILENT, Progress
from dtengine.threads import thread_map

_LEAST_BLOCKS = 3
_EDGE_ROWS = 150
"""More than the layout looks at, from either edge of the table."""
_MARGIN_ROWS = 100
"""Room for titles or footnotes."""
_CODED = pa.dictionary(pa.int32(), pa.string())


class _Irregular(Exception):
    """The ends of the file do not tell all about its layout."""


def read(source: Source) -> Cells:
    whole, options = Delimited.of(source), source.options
    if len(whole.blocks) >= _LEAST_BLOCKS and not (options.kinds or options.needs_text):
        with suppress(_Irregular, QuotedLineEnd):
            return _read_regular(whole, source)
    return whole.grid(source)


def _read_regular(whole: Delimited, source: Source) -> Cells:
    first, *middle, last = whole.blocks
    if last.lines < _EDGE_ROWS + _MARGIN_ROWS:
        last = Block.of(memoryview(b"".join([middle.pop().content, last.content])))
    # Twice the cells that give the locale hints, in case some columns are only empty margins.
    head = _lines(first, 0, _MARGIN_ROWS + _EDGE_ROWS + 2 * SAMPLED_CELLS // whole.width)
    ends = whole.split([head, _lines(last, last.lines - _EDGE_ROWS - _MARGIN_ROWS, last.lines)], SILENT)
    ends.settled = dict(source.settled)
    place = _find_table(ends, source)
    start, stop = int(place.rows[0]), int(place.rows[-1]) + 1
    below = len(ends) - stop
    if max(start, below) > _MARGIN_ROWS:
        raise _Irregular

    sample = place.cut_from(ends)
    blocks = [_lines(first, start, first.lines), *middle, _lines(last, 0, last.lines - below)]
    columns = _convert(whole, blocks, [each.cells for each in sample], source.progress.part(0.3, 1))
    cells = Cells([replace(each, cells=column) for each, column in zip(sample, columns, strict=True)])
    if len(empty_rows(cells)) or (place.header and len(rows_equal(cells, place.header))):
        raise _Irregular
    if len(section_rows(cells, 0, len(cells))):
        raise _Irregular
    fields = without_margins(cells.fields)
    return Cells(fields, notes=ends.notes, settled=ends.settled, sample=[each.cells for each in sample])


def _lines(block: Block, start: int, stop: int) -> Block:
    if start < 0 or stop > block.lines:
        raise _Irregular
    offsets = np.append(0, np.flatnonzero(np.frombuffer(block.content, np.uint8) == ord("\n")) + 1)
    return Block(block.content[offsets[start] : offsets[stop]], stop - start)


def _find_table(ends: Cells, source: Source) -> Place:
    assert ends.widths is not None
    try:
        place = find_table(ends, source.options)
    except DataError:  # Reading the whole grid gives the right line number.
        raise _Irregular from None
    last = int(place.rows[-1])
    if (
        orange.is_orange(ends, source.suffix)
        or len(place.rows) != last + 1 - place.first
        or (ends.widths[ends.settled["skip_above"] : last + 1] != len(ends.fields)).any()
        or may_end_in_total(ends, last)
    ):
        raise _Irregular
    return place


def _convert(
    whole: Delimited, blocks: list[Block], sample: list[pa.ChunkedArray], progress: Progress
) -> list[pa.ChunkedArray]:
    starts = [0, *accumulate(block.lines for block in blocks)]
    converters = {at: found for at, cells in enumerate(sample) if (found := likely_converter(cells))}
    numbers = {at: np.empty(starts[-1]) for at in converters}
    others = [at for at in range(whole.width) if at not in numbers]
    as_text = [
        _CODED if at not in numbers and is_repetitive(cells) else pa.string()
        for at, cells in enumerate(sample)
    ]
    # Whole numbers always come as text, since only that shows a code such as 02134 among them.
    types = [
        pa.float64() if converters.get(at) is decimals and not has_marks(sample[at]) else each
        for at, each in enumerate(as_text)
    ]
    failed: set[int] = set()

    def convert(index: int) -> pa.Table:
        try:
            table, uneven = whole.parse(blocks[index], types)
        except pa.ArrowInvalid:
            table, uneven = whole.parse(blocks[index], as_text)
        if uneven:
            raise _Irregular
        for at, column in numbers.items():
            if (values := converters[at](table.column(at))) is None:
                failed.add(at)
            else:
                column[starts[index] : starts[index + 1]] = values
        return table.select(others)

    tables = thread_map(convert, range(len(blocks)), progress.part(0, 0.9))
    columns = {at: pa.chunked_array([values]) for at, values in numbers.items()}
    columns |= zip(others, pa.concat_tables(tables).columns, strict=True)
    if again := sorted(failed):
        tables = thread_map(
            lambda block: whole.parse(block, as_text)[0].select(again), blocks, progress.part(0.9, 1)
        )
        columns |= zip(again, pa.concat_tables(tables).columns, strict=True)
    return [columns[at] for at in range(len(types))]
