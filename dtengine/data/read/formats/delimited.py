"""CSV and its kin as a grid of text. Arrow splits blocks of whole lines, on threads."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from dtengine.data import limits
from dtengine.data.read.cells import Cells, Field
from dtengine.data.read.formats.dialect import (
    Dialect,
    fold_quoted_lines,
    guess_quote,
    guess_separator,
    guess_width,
    head_lines,
    tidy,
)
from dtengine.data.read.source import Source
from dtengine.errors import DataError
from dtengine.progress import Progress
from dtengine.threads import cached_property, thread_map

_BLOCK_BYTES = 1 << 21
_BLOCK_BYTES_PER_COLUMN = 1 << 12


class QuotedLineEnd(Exception):
    """Lines and rows are not one to one, so the quotes need a closer look."""


@dataclass(frozen=True)
class Block:
    """Whole lines, each with its line end."""

    content: memoryview
    lines: int

    @classmethod
    def of(cls, content: memoryview) -> "Block":
        return cls(content, int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n"))))


@dataclass
class Delimited:
    text: bytes | bytearray
    dialect: Dialect
    width: int
    open_ended: bool

    @classmethod
    def of(cls, source: Source) -> "Delimited":
        text, options = source.text(), source.options
        if declared := re.match(rb'"?sep=([ -~\t])"?[,;]*(?=\n)', text):  # Excel's own hint.
            text = text[declared.end() :]
        lines = head_lines(text, '"' if options.quote is None else options.quote)
        if not lines:
            raise DataError("It is empty. Choose a file that holds a table.")
        separator = options.separator or (declared[1].decode() if declared else guess_separator(lines))
        quote = guess_quote(lines, separator) if options.quote is None else options.quote
        source.settled |= {"separator": separator, "quote": quote}

        open_ended = not text.endswith(b"\n")
        if open_ended:
            text += b"\n"
        text, dialect = tidy(text, Dialect(separator, quote), lines)
        whole = cls(
            text, dialect, guess_width(head_lines(text, quote) or lines, dialect.separator), open_ended
        )
        limits.check_shape(sum(block.lines for block in whole.blocks) - 1, whole.width)
        return whole

    @cached_property
    def blocks(self) -> list[Block]:
        size, cuts = max(_BLOCK_BYTES, self.width * _BLOCK_BYTES_PER_COLUMN), [0]
        while cuts[-1] < len(self.text):
            cuts.append(self.text.find(b"\n", cuts[-1] + size) + 1 or len(self.text))
        return thread_map(Block.of, (memoryview(self.text)[start:stop] for start, stop in pairwise(cuts)))

    def grid(self, source: Source) -> Cells:
        progress = source.progress.part(0.3, 1)
        with suppress(QuotedLineEnd):
            return self.split(self.blocks, progress)
        del self.blocks
        self.text = bytearray(self.text)
        starts = fold_quoted_lines(self.text, self.dialect, source)
        try:
            cells = self.split(self.blocks, progress)
        except QuotedLineEnd:
            raise DataError("Its quotation marks do not pair up. Set the quote option to none.") from None
        for each in cells.fields:
            each.cells = pc.replace_substring(each.cells, "\r", "\n")
        return replace(cells, lines=starts)

    def split(self, blocks: list[Block], progress: Progress) -> Cells:
        tables, widths = zip(*thread_map(self._evened_out, blocks, progress), strict=True)
        fields = [Field(column) for column in pa.concat_tables(tables).columns]
        cells = Cells(fields, named=False, widths=np.concatenate(widths), open_ended=self.open_ended)
        return replace(cells, quotes_text=self.text.startswith(b'"'))

    def parse(self, block: Block, types: list[pa.DataType]) -> tuple[pa.Table, dict[int, int]]:
        """The rows that have `width` fields, and for each other row how many it has."""
        uneven: dict[int, int] = {}

        def set_aside(row: csv.InvalidRow) -> str:
            uneven[row.number - 2] = row.actual_columns
            return "skip"

        names = [str(position) for position in range(self.width)]
        # An empty line is added at each end: an open quote swallows the last, and the first keeps a BOM as data.
        text, quote = b"".join([b"\n", block.content, b"\n"]), self.dialect.quote
        table = csv.read_csv(
            pa.BufferReader(text),
            csv.ReadOptions(use_threads=False, block_size=len(block.content) + 3, column_names=names),
            csv.ParseOptions(
                delimiter=self.dialect.separator,
                quote_char=quote if quote and quote.encode() in text else False,  # it is quicker without
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            csv.ConvertOptions(
                column_types=dict(zip(names, types, strict=True)),
                check_utf8=False,
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
        if len(table) + len(uneven) != block.lines + 2:
            raise QuotedLineEnd
        return table.slice(1, len(table) - 2), uneven

    def _evened_out(self, block: Block) -> tuple[pa.Table, NDArray[np.int32]]:
        """Every row with `width` cells of text, and how many fields each had."""
        width, types = self.width, [pa.string()] * self.width
        table, uneven = self.parse(block, types)
        widths = np.full(block.lines, width, np.int32)
        if not uneven:
            return table, widths
        lines, separator = bytes(block.content).split(b"\n"), self.dialect.separator.encode()
        for row, count in uneven.items():
            if count > width:
                bare = lines[row].rstrip(separator + b" ")
                count, lines[row] = count - lines[row].count(separator, len(bare)), bare
                widths[row] = max(count, width)
            else:
                widths[row] = count
            if count > width:  # Kept as one cell: it is either a note, or an error to be reported.
                lines[row] = lines[row].replace(separator, b" ").replace(self.dialect.quote.encode(), b"")
                count = 1
            lines[row] += separator * (width - count)
        table, uneven = self.parse(Block(memoryview(b"\n".join(lines)), block.lines), types)
        if uneven:
            raise QuotedLineEnd
        return table, widths


def read(source: Source) -> Cells:
    return Delimited.of(source).grid(source)
