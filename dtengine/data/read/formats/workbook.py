"""A sheet of an Excel or OpenDocument workbook, as a grid of text. Runs in the isolated process."""

import re
import zipfile
from contextlib import ExitStack

import numpy as np
import pyarrow.compute as pc
from python_calamine import (
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from dtengine.data.notes import Note, listed
from dtengine.data.parse.dates import parse_dates, serial_seconds
from dtengine.data.read.cells import Cells, Field, text_column
from dtengine.data.read.formats.sheet_columns import SheetColumn, SheetGrid
from dtengine.data.read.formats.sheet_pieces import read_in_pieces
from dtengine.data.read.formats.sheet_xml import Sheet, SheetXml, check_spread
from dtengine.data.read.source import PREVIEW_ROWS, Source, choose_sheet, other_sheets_note
from dtengine.data.text import SECONDS_PER_DAY, clock_text, count_text, date_text
from dtengine.errors import DataError
from dtengine.threads import thread_map

_COVER_ROWS = 20
_XLS_1904 = b"\x22\x00\x02\x00\x01\x00\x0e\x00\x02\x00"  # The record Date1904, set, and the one after it.
_SERIAL_DATE = re.compile(r"[2-5]\d{4}(\.\d+)?")  # 1954 to 2064.


def read(source: Source) -> Cells:
    with ExitStack() as stack:
        file = stack.enter_context(source.binary())
        xml = SheetXml(stack.enter_context(zipfile.ZipFile(file))) if source.start.startswith(b"PK") else None
        file.seek(0)
        try:
            book = CalamineWorkbook.from_filelike(file)
        except PasswordError as error:
            raise DataError("It is locked with a password. Save a copy without one.") from error
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        names = [each.name for each in sheets]
        in_archive = bool(source.sheets)  # Then the option has already picked this file from a zip.
        wanted = None if in_archive else source.options.sheet
        visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        source.sheets = source.sheets or names
        tried = (visible or names) if wanted is None else [choose_sheet(names, wanted)]
        name, grid, about = _first_table(book, tried, xml, PREVIEW_ROWS if source.preview else None)
        file.seek(0)
        cells = _cells(grid, source, xml.counts_from_1904 if xml else _XLS_1904 in file.read())
    for position, formats in about.formats.items():
        if position < len(cells.fields):
            _as_shown(cells.fields[position], formats)
    cells.merges = about.merges
    cells.notes += _unseen_notes(about, len(cells))
    cells.settled["sheet"] = source.settled.get("sheet", name)
    if wanted is None:
        cells.notes += other_sheets_note(name, names)
    return cells


def _first_table(
    book: CalamineWorkbook, names: list[str], xml: SheetXml | None, most_rows: int | None
) -> tuple[str, SheetGrid, Sheet]:
    """Empty sheets and covers, with a few lines in one column, are passed over if there is anything else."""
    passed = []
    xml = None if xml is None or xml.is_binary else xml
    for name in names:
        grid = SheetGrid(most_rows)
        if xml and (about := read_in_pieces(xml, name, grid)) and grid.height > _COVER_ROWS:
            return name, grid, about
        if xml:
            xml.check_extent(name)
        sheet = book.get_sheet_by_name(name, load_merged_cells=not xml)
        if xml:
            about = xml.inspect(name, xml.chunks(name))
        else:
            about = Sheet(merges=[(*start, *end) for start, end in sheet.merged_cell_ranges])
        if sheet.height > (1 if sheet.width > 1 else _COVER_ROWS):
            break
        passed.append((sheet, about))
    else:
        if not passed:
            raise DataError("It has no sheet of cells. Choose a workbook that holds a table.")
        sheet, about = max(passed, key=lambda each: each[0].height)
    grid = SheetGrid(most_rows)
    if sheet.end:
        grid.add(
            sheet.iter_rows(preserve_errors=True, empty_as_none=True), sheet.end[0] + 1, sheet.end[1] + 1
        )
    return sheet.name, grid, about


def _as_shown(field: Field, formats: dict[int, str]) -> None:
    """Percentages, and the zeros in front of a code."""
    field.percent = 2 * list(formats.values()).count("%") > len(formats)
    if field.percent:
        texts = field.cells[: max(formats) + 1].to_pylist()
        plain = (row for row, shown in formats.items() if shown != "%" and row < len(texts))
        field.plain_rows = [row for row in plain if not re.fullmatch(r"-?(0(\.\d+)?|1)?", texts[row])]
    elif zeros := next((shown for shown in formats.values() if shown.startswith("0")), ""):
        first = min(row for row, shown in formats.items() if shown == zeros)
        texts = field.cells.to_pylist()
        for row, text in enumerate(texts[first:], first):
            if text.isdigit() and len(text) <= zeros.count("0"):
                texts[row] = zeros.replace("0", "{}").format(*text.zfill(zeros.count("0")))
        field.cells = text_column(texts)


def _unseen_notes(about: Sheet, height: int) -> list[Note]:
    notes = []
    if hidden := [row + 1 for row in about.hidden_rows if row < height]:
        notes.append(
            f"The sheet hides or filters out {count_text(len(hidden), 'row')} ({listed(hidden)}). Hidden rows "
            "are read like the others; to leave them out, filter here too."
        )
    if about.uncalculated:
        notes.append(
            f"Formulas have no saved result, so their cells are missing or 0: {listed(about.uncalculated)}. "
            "Open the workbook in a spreadsheet program and save it."
        )
    return list(map(Note, notes))


def _cells(grid: SheetGrid, source: Source, from_1904: bool) -> Cells:
    columns, source.partial = grid.columns, grid.is_partial
    if not source.partial:
        check_spread(grid.height, len(columns), sum(column.filled for column in columns))
    texts = thread_map(SheetColumn.texts, columns)
    cells = Cells([Field(each, from_1904=from_1904) for each in texts], named=False)
    for position, (field, column) in enumerate(zip(cells.fields, columns, strict=True)):
        field.stored = bool(column.numbers or column.dates) and not column.text_among_them
        field.elapsed = bool(column.durations)
        if column.dates and column.times:
            _restore_durations(field)
        if column.dates and column.numbers and _restore_dates(field, column):
            text = f"Day counts among the dates in column {position + 1} of the sheet were read as dates."
            cells.notes.append(Note(text))
        elif column.text_among_them and _has_decimal_commas(field, source):
            field.cells = pc.replace_substring_regex(field.cells, r"^(-?\d+)\.(\d+(e[-+]\d+)?)$", r"\1,\2")
    return cells


def _restore_dates(field: Field, column: SheetColumn) -> bool:
    """A date whose cell has lost its format shows as a count of days."""
    texts = field.cells.to_pylist()
    counts = [row for row, text in enumerate(texts) if _SERIAL_DATE.fullmatch(text)]
    last_date = max(row for row, text in enumerate(texts) if re.match(r"\d{4}-", text))
    if len(counts) != column.numbers or (column.dates == 1 and last_date < counts[0]):  # A date in the title.
        return False
    for row in counts:
        texts[row] = date_text(serial_seconds(float(texts[row]), field.from_1904))
    field.cells = text_column(texts)
    return True


def _restore_durations(field: Field) -> None:
    """Under a format such as h:mm, 24 hours or more arrive as a date just after the workbook's first day."""
    texts = field.cells.to_pylist()
    # Until March 1900 a count of days is one short, since Excel takes that year for a leap year.
    lengths = parse_dates(texts) - serial_seconds(0 if field.from_1904 else 1, field.from_1904)
    for row in np.flatnonzero((lengths >= 0) & (lengths < 60 * SECONDS_PER_DAY)):
        texts[row] = clock_text(lengths[row])
    field.cells = text_column(texts)


def _has_decimal_commas(field: Field, source: Source) -> bool:
    """If numbers typed as text have them, the stored numbers beside them are written the same way."""
    if source.options.decimal:
        return source.options.decimal == ","
    return bool(pc.any(pc.match_substring_regex(field.cells, r"^-?\d+,(\d\d?|\d{4,})$")).as_py())
