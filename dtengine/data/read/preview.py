"""A quick look at the start of a file, for choosing how to read it."""

from dataclasses import dataclass, replace
from typing import Any

from dtengine.data.kinds import Kind
from dtengine.data.read.options import ReadOptions
from dtengine.data.read.reader import explained, file_source, make_table, name_cells, read_cells, text_source
from dtengine.data.read.source import Source
from dtengine.data.table import Table
from dtengine.errors import DataError
from dtengine.files import PathLike
from dtengine.progress import SILENT, Progress

_RAW_ROWS = 100


@dataclass(frozen=True)
class Preview:
    options: ReadOptions
    """Each choice as given or guessed; None where it does not apply, or the first rows do not settle it."""
    sheets: list[str]
    rows: list[list[str]]
    """The first rows as they stand in the file, titles and header included."""
    table: Table | None
    """Those rows and some more as they would be read, or None if there is a problem."""
    problem: str
    partial: bool
    """The file goes on, so types may yet change and the rows below the table have not been seen."""


def preview_file(path: PathLike, *, progress: Progress = SILENT, **options: Any) -> Preview:
    """A file that cannot be read still gives what was learnt of it, so that the options can be put right."""
    return _preview(file_source(path, options), progress)


def preview_text(text: str, *, progress: Progress = SILENT, **options: Any) -> Preview:
    return _preview(text_source(text, options), progress)


def _preview(source: Source, progress: Progress) -> Preview:
    source.preview, source.progress = True, progress
    rows, table, problem = [], None, ""
    try:
        with explained(source):
            cells = read_cells(source)
            rows = [[each.name for each in cells.fields]] * cells.named + cells.rows(0, _RAW_ROWS)
            table = make_table(name_cells(cells, source), source)
    except DataError as error:
        problem = str(error)
    settled = source.settled | (_spellings(table) if table else {})
    guessed = {name: value for name, value in settled.items() if getattr(source.options, name) is None}
    return Preview(replace(source.options, **guessed), source.sheets, rows, table, problem, source.partial)


def _spellings(table: Table) -> dict[str, Any]:
    """The decimal mark and the order of dates, if all columns agree on them."""
    marks = {each.spelling.decimal for each in table.stored if each.kind is Kind.NUMBER}
    orders = {each.spelling.date_format[:2] for each in table.stored} & {"%d", "%m"}
    return {
        "decimal": marks.pop() if len(marks) == 1 else None,
        "day_first": orders == {"%d"} if len(orders) == 1 else None,
    }
