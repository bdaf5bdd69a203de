"""A table as CSV. Arrow's own writer quotes every text, which would change how the user's cells look."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from dtengine.data.parse.texts import may_contain
from dtengine.data.spreadsheets import all_inert
from dtengine.export.tables.arrow_text import TEXT, content_of, glued, in_batches, mapped_once
from dtengine.progress import SILENT, Progress


@dataclass(frozen=True)
class Style:
    separator: str = ","
    decimal: str = "."
    byte_order_mark: bool = False
    """Excel reads UTF-8 only if it has one."""
    verbatim: int = 0
    """How many columns, from the left, came from delimited text and go back just as they were."""


def csv_pieces(table: pa.Table, style: Style, progress: Progress = SILENT) -> Iterator[bytes]:
    """UTF-8, in whole lines."""

    def lines(_first: int, columns: list[pa.Array]) -> bytes:
        cells = [
            mapped_once(partial(_cells, style=style, defuses=place >= style.verbatim), each)
            for place, each in enumerate(columns)
        ]
        return content_of(glued(*cells[:-1], glued(cells[-1], "\n"), joint=style.separator))

    yield BOM_UTF8 * style.byte_order_mark + lines(0, [pa.array([name]) for name in table.column_names])
    yield from in_batches(lines, table, progress)


def _cells(values: pa.Array, style: Style, defuses: bool) -> pa.Array:
    texts = values.cast(TEXT).fill_null("")
    if pa.types.is_floating(values.type):
        texts = pc.if_else(pc.is_nan(values).fill_null(False), "", texts)
        texts = texts if style.decimal == "." else pc.replace_substring(texts, ".", style.decimal)
    elif pa.types.is_timestamp(values.type):
        texts = pc.replace_substring_regex(texts, r"( 00:00:00)?(\.0+)?$", "", max_replacements=1)
    elif defuses:
        texts = all_inert(texts)
    if not may_contain(texts, f'"\r\n{style.separator}'.encode()):
        return texts
    needs_quotes = pc.match_substring_regex(texts, rf'["\r\n\x{ord(style.separator):02x}]')
    return pc.if_else(needs_quotes, glued('"', pc.replace_substring(texts, '"', '""'), '"'), texts)
