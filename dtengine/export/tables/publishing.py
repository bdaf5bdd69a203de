"""Tables and banners as a formatted workbook, as slides or as CSV."""

import io
import math
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from dtengine.errors import DataError, LimitError
from dtengine.export.report import blocks
from dtengine.export.tables.workbook import check_fits
from dtengine.files import PathLike, replacing
from dtengine.progress import SILENT, Progress
from dtengine.project.project import Project
from dtengine.stats.crosstab import Crosstab
from dtengine.stats.layout import SMALL_MARK, Block, Figure, Layout, Line, layout_of

PUBLISHED_FILES = {".xlsx": "Excel workbook", ".pptx": "PowerPoint slides", ".csv": "CSV"}

_MOST_CELLS_ON_SLIDES = 50_000
_COLUMNS_ON_A_SLIDE = 10
_HIGHER_SHADE = 0.3
_LABEL_WIDTH, _FIGURE_WIDTH, _LONGEST_SHEET_NAME = 38, 12, 26
_BAND, _RULE, _MUTED, _ACCENT = "#EEF1F5", "#C5CBD3", "#667085", "#1F5FBF"
_HIGHER = "#E3EDFB"
_LOOKS: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 14},
    "group": {"bold": True, "align": "center", "bottom": 1, "bottom_color": _RULE},
    "heading": {"bold": True, "align": "right", "text_wrap": True, "bottom": 1},
    "question": {"bold": True, "bg_color": _BAND},
    "answer": {"top": 1, "top_color": _RULE},
    "summary": {"bold": True, "top": 1, "top_color": _RULE},
    "base": {"italic": True, "font_color": _MUTED},
    "marks": {"bold": True, "align": "right", "font_color": _ACCENT},
}

Tables = Project | Crosstab | Layout | Sequence[Crosstab | Layout]


def save_tables(tables: Tables, path: PathLike, progress: Progress = SILENT) -> None:
    """A table, a banner, a list of them or those that a project keeps, in the format that the name asks for."""
    if (extension := Path(path).suffix.lower()) not in PUBLISHED_FILES:
        raise DataError(f"Cannot tell how to write “{path}”. End its name with {', '.join(PUBLISHED_FILES)}.")
    if isinstance(tables, Project):
        tables = tables.kept_tables(progress.part(0, 0.3))
    listed = tables if isinstance(tables, Sequence) else [tables]
    if not listed or not all(isinstance(each, Crosstab | Layout) for each in listed):
        raise DataError("There is no table to save. Give tables or banners, or a project that keeps some.")
    layouts = [
        layout_of(each, "mean" if each.mean_of else "count") if isinstance(each, Crosstab) else each
        for each in listed
    ]
    if extension == ".csv":
        content = "\r\n".join(each.to_text(",") for each in layouts).encode("utf-8-sig")
    else:
        content = (_workbook if extension == ".xlsx" else _slides)(layouts, progress.part(0.3, 1))
    with replacing(path) as file:
        file.write(content)
        progress.check()


def _workbook(layouts: Sequence[Layout], progress: Progress) -> bytes:
    from xlsxwriter import Workbook

    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:

        @cache
        def look(name: str, pattern: str = "General", is_higher: bool = False, opens: bool = False) -> Any:
            extras = ({"bg_color": _HIGHER} if is_higher else {}) | (
                {"left": 1, "left_color": _RULE} if opens else {}
            )
            return book.add_format(_LOOKS[name] | {"num_format": pattern} | extras)

        for number, (layout, part) in enumerate(progress.parts(layouts), 1):
            check_fits(sum(3 * len(each.lines) + 2 for each in layout.blocks), len(layout.headings) + 1)
            name = re.sub(r"[^\w ×,.-]+", " ", layout.title)[:_LONGEST_SHEET_NAME]
            _Sheet(book.add_worksheet(f"{number} {name}".strip()), look, layout).write(part)
    return file.getvalue()


class _Sheet:
    """Figures stay numbers, so a cell's count and letters go on lines beneath it."""

    def __init__(self, sheet: Any, look: Any, layout: Layout) -> None:
        self._sheet, self._look, self._layout, self._row = sheet, look, layout, 0
        self._openings = {span.start + 1 for span in layout.spans[1:]}

    def write(self, progress: Progress) -> None:
        sheet, layout = self._sheet, self._layout
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.set_column(0, 0, _LABEL_WIDTH)
        sheet.set_column(1, len(layout.headings), _FIGURE_WIDTH)
        self._add_texts([layout.title], "title")
        for span in layout.spans:
            if len(span) > 1:
                sheet.merge_range(self._row, span.start + 1, self._row, span.stop, "", self._look("group"))
            self._put(span.start + 1, layout.headings[span.start].group, "group")
        self._row += 1
        self._add_texts(["", *(each.text for each in layout.headings)], "heading")
        sheet.freeze_panes(self._row, 1)
        sheet.repeat_rows(1, 2)
        for block in progress.each(layout.blocks):
            self._add_texts([block.title, *[""] * len(layout.headings)], "question")
            for line in block.lines:
                self._add_line(line)
            self._row += 1
        for note in layout.notes:
            self._add_texts([note], "base")

    def _add_line(self, line: Line) -> None:
        self._add_figures(line.label, line.figures, line.kind)
        if self._layout.with_counts and any(each.weight is not None for each in line.figures):
            self._add_figures(
                "", [Figure(each.weight or 0, "count", marks=each.marks) for each in line.figures], "base"
            )
        if line.kind != "base" and any(each.marks for each in line.figures):
            self._add_texts(["", *(each.marks for each in line.figures)], "marks")

    def _add_figures(self, label: str, figures: Sequence[Figure], look: str) -> None:
        self._put(0, label, look)
        for place, each in enumerate(figures, 1):
            if math.isfinite(each.value):
                own = self._look(look, _pattern(each), each.is_higher, place in self._openings)
                self._sheet.write_number(self._row, place, each.value, own)
            else:
                self._put(place, "", look)
        self._row += 1

    def _add_texts(self, texts: Sequence[str], look: str) -> None:
        for place, text in enumerate(texts):
            self._put(place, text, look)
        self._row += 1

    def _put(self, place: int, text: str, look: str) -> None:
        is_higher = look == "marks" and text not in ("", SMALL_MARK)
        own = self._look(look, "General", is_higher, place in self._openings)
        if text:
            # XlsxWriter takes text between these tags for its own markup.
            text += " " * (text.startswith("<r>") and text.endswith("</r>"))
            self._sheet.write_string(self._row, place, text, own)
        else:
            self._sheet.write_blank(self._row, place, None, own)


def _pattern(figure: Figure) -> str:
    if figure.unit == "share":
        return "0.0%"
    if figure.unit == "mean":
        return "0.0000" if 0 < abs(figure.value) < 1 else "#,##0.00"
    digits = "0.00" if figure.value < 10 and figure.value % 1 else "#,##0"
    return f'{digits}"{SMALL_MARK}"' if figure.marks == SMALL_MARK else digits


def _slides(layouts: Sequence[Layout], progress: Progress) -> bytes:
    from dtengine.export.slides.deck import slides

    cells = sum(len(block.lines) * len(each.headings) for each in layouts for block in each.blocks)
    if cells > _MOST_CELLS_ON_SLIDES:
        raise LimitError(
            f"Slides take up to {_MOST_CELLS_ON_SLIDES:,} cells, not {cells:,}. Save a workbook."
        )
    sections = [section for each in layouts for block in each.blocks for section in _sections(each, block)]
    title = layouts[0].title if len(layouts) == 1 else "Tables"
    listed = [each.title for each in (layouts if layouts[1:] else layouts[0].blocks)]
    contents = blocks.Section("", [blocks.Paragraph(blocks.clipped(each, 200)) for each in listed])
    return slides(title, " ".join(layouts[0].notes) * (len(layouts) == 1), [contents, *sections], progress)


def _sections(layout: Layout, block: Block) -> Iterator[blocks.Section]:
    for places in _slide_columns(layout):
        headings = [blocks.Heading("", 2.2)]
        for each in (layout.headings[at] for at in places):
            headings.append(
                blocks.Heading(blocks.clipped(each.text), is_figure=True, group=blocks.clipped(each.group))
            )
        rows = [_slide_row(line, places, layout.with_counts) for line in block.lines]
        content: list[blocks.Block] = [
            blocks.Paragraph(" ".join(layout.notes), "note"),
            blocks.Grid(headings, rows),
        ]
        yield blocks.Section(blocks.clipped(block.title, 200), content)


def _slide_row(line: Line, places: Sequence[int], with_counts: bool) -> list[blocks.Cell]:
    """Letters go under their figure, so that a column's figures stay in line."""
    figures, is_strong = [line.figures[at] for at in places], line.kind == "summary"
    has_letters = any(each.is_higher for each in figures)
    cells = [blocks.Cell(blocks.clipped(line.label), is_strong=is_strong)]
    for each in figures:
        text = f"{each.text(with_counts)}\n{each.marks}" if has_letters else each.marked_text(with_counts)
        cells.append(blocks.Cell(text, shade=_HIGHER_SHADE * each.is_higher, is_strong=is_strong))
    return cells


def _slide_columns(layout: Layout) -> list[list[int]]:
    """A group stays on one slide if it fits on one, and a banner's Total is on each."""
    total = [0] if any(each.letter for each in layout.headings) else []
    pages: list[list[int]] = [[]]
    for span in layout.spans[len(total) :]:
        for start in span[::_COLUMNS_ON_A_SLIDE]:
            part = range(start, min(start + _COLUMNS_ON_A_SLIDE, span.stop))
            if len(pages[-1]) + len(part) > _COLUMNS_ON_A_SLIDE:
                pages.append([])
            pages[-1] += part
    return [total + page for page in pages]
