"""A table as an xlsx workbook, in which text is never a formula or a link.

XlsxWriter makes an empty, formatted sheet. Its rows are then spelled a column at a time by Arrow, since a
Python call for each cell would take minutes at a million rows.
"""

import io
import re
from collections.abc import Iterator, Mapping
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtengine.data.parse.dates import SERIAL_OF_1970, seconds
from dtengine.data.parse.texts import matches, may_contain
from dtengine.data.text import SECONDS_PER_DAY
from dtengine.errors import LimitError
from dtengine.export.tables.arrow_text import TEXT, content_of, glued, in_batches, mapped_once
from dtengine.progress import SILENT, Progress

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 1_048_575, 16_384, 32_767
_SHEET = "xl/worksheets/sheet1.xml"
_WIDEST_TEXT, _WIDEST_FIGURE = 80, 20
_LARGEST_EXACT_WHOLE = 1e15
_FIRST_SAFE_DAY = 61  # Before March 1900, spreadsheets disagree about the date.
_NEEDS_CODE = r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)"
_MAY_NEED_CODE = r"[\x00-\x08\x0b-\x1f\x{fffe}\x{ffff}]|_x"


def check_fits(rows: int, columns: int) -> None:
    if rows > _MOST_ROWS or columns > _MOST_COLUMNS:
        raise LimitError(
            f"A workbook holds {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns, and this table has "
            f"{rows:,} and {columns:,}. Write CSV or Parquet instead."
        )


def write_workbook(
    table: pa.Table,
    file: BinaryIO,
    title: str,
    progress: Progress = SILENT,
    number_formats: Mapping[str, str] | None = None,
) -> None:
    """The columns hold text, numbers, booleans or times with no zone."""
    check_fits(*table.shape)
    empty, bold, styles = _empty_workbook(table, title, number_formats or {})
    with ZipFile(empty) as parts, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for name in parts.namelist():
            if name != _SHEET:
                book.writestr(name, parts.read(name))
        # Some programs refuse the large kind of zip entry, so it is used only where it may be needed.
        is_huge = 100 * len(table) * table.num_columns + 6 * _text_bytes(table) >= 2**31
        with book.open(_SHEET, "w", force_zip64=is_huge) as sheet:
            for piece in _sheet(table, parts.read(_SHEET).decode(), bold, styles, progress):
                sheet.write(piece)


def _empty_workbook(
    table: pa.Table, title: str, number_formats: Mapping[str, str]
) -> tuple[io.BytesIO, int, list[int]]:
    """With the numbers of its styles: the header's, and each column's."""
    from xlsxwriter import Workbook

    file, looks = io.BytesIO(), []
    with Workbook(file, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet(title), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        sheet.write_blank(0, 0, None, bold)
        for place, (name, cells) in enumerate(zip(table.column_names, table.columns, strict=True)):
            looks.append(book.add_format({"num_format": number_formats.get(name) or _pattern(cells)}))
            longest = max(len(str(each)) for each in [name, *cells[:100].to_pylist()])
            widest = _WIDEST_FIGURE if pa.types.is_primitive(cells.type) else _WIDEST_TEXT
            sheet.set_column(
                place, place, min(longest + 2, max(widest, len(name) + 2), _WIDEST_TEXT), looks[-1]
            )
    return file, bold.xf_index, [each.xf_index or 0 for each in looks]


def _pattern(cells: pa.ChunkedArray) -> str:
    if not pa.types.is_timestamp(cells.type):
        return "General"
    has_times = pc.any(pc.not_equal(pc.floor_temporal(cells, unit="day"), cells)).as_py()
    return "yyyy-mm-dd hh:mm:ss" if has_times else "yyyy-mm-dd"


def _text_bytes(table: pa.Table) -> int:
    def size(cells: pa.Array) -> int:
        return pc.sum(mapped_once(lambda texts: pc.binary_length(texts.cast(TEXT)), cells)).as_py() or 0

    return sum(size(each) for c in table.columns if not pa.types.is_primitive(c.type) for each in c.chunks)


def _sheet(table: pa.Table, empty: str, bold: int, styles: list[int], progress: Progress) -> Iterator[bytes]:
    from xlsxwriter.utility import xl_col_to_name

    letters = [xl_col_to_name(place) for place in range(table.num_columns)]

    def rows(first: int, columns: list[pa.Array], styles: list[int] = styles) -> bytes:
        numbers = pa.array(np.arange(len(columns[0])) + first + 2).cast(TEXT)
        cells = [
            glued(f'<c r="{letter}', numbers, f'" s="{style}"', mapped_once(_cell, each)).fill_null("")
            for letter, style, each in zip(letters, styles, columns, strict=True)
        ]
        return content_of(glued('<row r="', numbers, '">', *cells, "</row>"))

    before, after = re.split("<sheetData>.*</sheetData>", empty)
    extent = f'<dimension ref="A1:{letters[-1]}{len(table) + 1}"/>'
    yield f"{re.sub('<dimension [^>]*>', extent, before)}<sheetData>".encode()
    yield rows(-1, [pa.array([name]) for name in table.column_names], [bold] * len(letters))
    yield from in_batches(rows, table, progress)
    yield f"</sheetData>{after}".encode()


def _cell(values: pa.Array) -> pa.Array:
    """What follows each cell's place and style, or null if it is empty."""
    if pa.types.is_boolean(values.type):
        return glued(' t="b"><v>', values.cast(pa.int8()).cast(TEXT), "</v></c>")
    if pa.types.is_timestamp(values.type):
        numbers = pa.array(seconds(values) / SECONDS_PER_DAY + SERIAL_OF_1970, from_pandas=True)
        fits = pc.greater_equal(numbers, _FIRST_SAFE_DAY)
    elif pa.types.is_integer(values.type) or pa.types.is_floating(values.type):
        numbers = pc.if_else(values.is_null(nan_is_null=True), None, values)
        largest = _LARGEST_EXACT_WHOLE if pa.types.is_integer(values.type) else np.inf
        fits = pc.less(pc.abs(numbers.cast(pa.float64(), safe=False)), largest)
    else:
        return _text_cell(values)
    cells = glued("><v>", numbers.cast(TEXT), "</v></c>")
    return pc.if_else(fits, cells, _text_cell(values)) if fits.false_count else cells


def _text_cell(values: pa.Array) -> pa.Array:
    texts = values.cast(TEXT)
    lengths = pc.utf8_length(texts)
    if (longest := pc.max(lengths).as_py() or 0) > _LONGEST_TEXT:
        raise LimitError(
            f"A cell has {longest:,} characters; a workbook holds {_LONGEST_TEXT:,}. Choose another format."
        )
    if matches(texts, _MAY_NEED_CODE).any():
        coded = [each and re.sub(_NEEDS_CODE, _code, each) for each in texts.to_pylist()]
        texts = pa.array(coded, TEXT)
    for character, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")):
        if may_contain(texts, character.encode()):
            texts = pc.replace_substring(texts, character, entity)
    cells = glued(' t="inlineStr"><is><t xml:space="preserve">', texts, "</t></is></c>")
    return pc.if_else(pc.greater(lengths, 0), cells, None)


def _code(found: re.Match[str]) -> str:
    """How a workbook spells a character that XML cannot hold."""
    return f"_x{ord(found[0]):04X}_"
