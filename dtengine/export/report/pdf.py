"""The report set on A4 pages."""

from collections.abc import Sequence
from itertools import accumulate

from dtengine.export.pictures.lettering import NO_LETTER, width_of, wrapped
from dtengine.export.pictures.paper import Paper, drawing_size, pdf_of
from dtengine.export.report.blocks import Block, Cell, Drawing, Grid, Paragraph, Section, Tiles
from dtengine.progress import Progress

_UPRIGHT, _SIDEWAYS = (595.3, 841.9), (841.9, 595.3)
_MARGIN, _GAP, _PADDING, _LEADING = 44.0, 8.0, 4.0, 1.4
_TEXT, _MUTED, _RULE, _ACCENT, _SOFT, _BAD = "#1b2130", "#5f6b82", "#e1e4ea", "#1c7859", "#e2f3ec", "#c0362c"
_LOOKS = {
    "title": (22.0, _TEXT, True),
    "heading": (13.5, _ACCENT, True),
    "lead": (11.5, _TEXT, True),
    "caption": (9.5, _TEXT, True),
    "plain": (9.5, _TEXT, False),
    "note": (8.5, _MUTED, False),
}
_CELL_SIZE, _BAR_FIGURE, _TILE_HEIGHT = 8.5, 36.0, 60.0
_ROOM_TO_START = 130.0
"""A heading with less room below it goes to the next page."""
_LEAST_SCALE, _FULL_SCALE = 0.52, 0.7
"""A picture that would be smaller than the first gets a page turned sideways."""
_LACKS_LETTERS = (
    f"{NO_LETTER} stands for a letter that no font had on the computer that made this file. "
    "The HTML report keeps every letter."
)

Line = list[tuple[float, str, bool]]
"""Runs of text, each with its indent and whether it is strong."""


def pdf_document(title: str, subtitle: str, sections: Sequence[Section], progress: Progress) -> bytes:
    flow = _Flow()
    flow.add(Paragraph(title, "title"))
    flow.add(Paragraph(subtitle, "note"))
    for done, section in enumerate(sections):
        progress.report(0.4 * done / len(sections))
        flow.add_section(section)
    if any(page.lacks_letters for page in flow.pages):
        flow.add(Paragraph(_LACKS_LETTERS, "note"))
    for number, page in enumerate(flow.pages, 1):
        foot = page.height - _MARGIN / 2
        page.text(wrapped(title, page.width / 2, 7.5)[0], _MARGIN, foot, 7.5, _MUTED)
        page.text(f"{number} of {len(flow.pages)}", page.width - _MARGIN, foot, 7.5, _MUTED, anchor="end")
    return pdf_of(flow.pages, title, progress.part(0.4, 1))


class _Flow:
    """Sets blocks one below the other, and starts a page when one is full."""

    def __init__(self) -> None:
        self._y: float = 0.0
        self.pages: list[Paper] = []
        self._turn_page()

    def add_section(self, section: Section) -> None:
        self._y += _GAP
        drawings = [drawing_size(each.svg) for each in section.blocks if isinstance(each, Drawing)]
        if any(width * _LEAST_SCALE > _UPRIGHT[0] - 2 * _MARGIN for width, _ in drawings):
            self._turn_page(_SIDEWAYS)
            self._set(section)
            self._y = self._page.height  # so that what follows starts an upright page
            return
        has_grid = any(isinstance(each, Grid) for each in section.blocks)
        opening = _ROOM_TO_START if has_grid else _ROOM_TO_START / 2
        self._need(opening + sum(height * _LEAST_SCALE for _, height in drawings))
        self._set(section)

    def add(self, block: Block) -> None:
        match block:
            case Paragraph():
                self._paragraph(block)
            case Tiles():
                self._tiles(block)
            case Grid():
                self._grid(block)
            case Drawing():
                width, height = drawing_size(block.svg)
                scale = min(_FULL_SCALE, self._width / width, self._room / height)
                self._page.drawing(block.svg, (self._page.width - width * scale) / 2, self._y, scale)
                self._y += height * scale
        self._y += _GAP / 2 if isinstance(block, Paragraph) else _GAP

    @property
    def _width(self) -> float:
        return self._page.width - 2 * _MARGIN

    @property
    def _room(self) -> float:
        return self._page.height - _MARGIN - self._y

    def _set(self, section: Section) -> None:
        for block in [Paragraph(section.title, "heading")] * bool(section.title) + list(section.blocks):
            self.add(block)

    def _turn_page(self, size: tuple[float, float] = _UPRIGHT) -> None:
        self._page, self._y = Paper(*size), _MARGIN
        self.pages.append(self._page)

    def _need(self, height: float) -> None:
        if height > self._room and self._y > _MARGIN + _GAP:
            self._turn_page()

    def _paragraph(self, paragraph: Paragraph) -> None:
        size, colour, is_strong = _LOOKS[paragraph.look]
        lines = wrapped(paragraph.text, self._width, size, is_strong)
        self._need(_ROOM_TO_START if paragraph.look == "caption" else len(lines) * size * _LEADING)
        for line in lines:
            self._page.text(line, _MARGIN, self._y + size, size, colour, is_strong)
            self._y += size * _LEADING

    def _tiles(self, tiles: Tiles) -> None:
        width = (self._width + _GAP) / len(tiles.figures) - _GAP
        for place, (figure, caption) in enumerate(tiles.figures):
            x, inner = _MARGIN + place * (width + _GAP), width - 20
            self._page.box(x, self._y, width, _TILE_HEIGHT, _SOFT if place == 0 else "#f5f6f8", 6)
            size = min(19.0, inner / width_of(figure, 1, True))
            self._page.text(figure, x + 10, self._y + 26, size, _ACCENT if place == 0 else _TEXT, True)
            for number, line in enumerate(wrapped(caption, inner, 8)):
                self._page.text(line, x + 10, self._y + 41 + 10 * number, 8, _MUTED)
        self._y += _TILE_HEIGHT + _GAP / 2

    def _grid(self, grid: Grid) -> None:
        headings = [Cell(each.text) for each in grid.headings]
        rows = [(cells, *self._measured(grid, cells)) for cells in [headings, *grid.cells]]
        self._need(sum(height for *_, height in rows[:3]))
        for cells, lines, height in rows:
            if height > self._room:
                self._turn_page()
                self._row(grid, *rows[0], _MUTED)
            self._row(grid, cells, lines, height, _MUTED if cells is headings else _TEXT)

    def _measured(self, grid: Grid, cells: list[Cell]) -> tuple[list[list[Line]], float]:
        lines = [
            _lines_of(cell, share * self._width - 2 * _PADDING)
            for cell, share in zip(cells, grid.shares, strict=True)
        ]
        return lines, max(map(len, lines)) * _CELL_SIZE * _LEADING + 1.5 * _PADDING

    def _row(
        self, grid: Grid, cells: list[Cell], lines: list[list[Line]], height: float, colour: str
    ) -> None:
        page, top = self._page, self._y
        widths = [share * self._width for share in grid.shares]
        lefts = accumulate(widths, initial=_MARGIN)
        for cell, own, heading, width, left in zip(cells, lines, grid.headings, widths, lefts, strict=False):
            x, anchor = (left + width - _PADDING, "end") if heading.is_figure else (left + _PADDING, "start")
            if cell.shade:
                page.box(left, top, width, height, _BAD if cell.is_bad else _ACCENT, alpha=0.4 * cell.shade)
            if cell.bar is not None:
                x, anchor = left + _BAR_FIGURE - _PADDING, "end"
                page.box(
                    left + _BAR_FIGURE, top + 6, cell.bar * (width - _BAR_FIGURE - _GAP), 6, _ACCENT, 1.5
                )
            for number, line in enumerate(own):
                baseline = top + _PADDING + _CELL_SIZE * (0.95 + number * _LEADING)
                for indent, text, is_strong in line:
                    page.text(text, x + indent, baseline, _CELL_SIZE, colour, is_strong, anchor)
        self._y += height
        page.box(_MARGIN, self._y - 0.3, self._width, 0.6, _RULE)


def _lines_of(cell: Cell, room: float) -> list[Line]:
    if not cell.lines:
        return [
            [(0.0, each, cell.is_strong)] for each in wrapped(cell.text, room, _CELL_SIZE, cell.is_strong)
        ]
    lines: list[Line] = []
    for name, rest in cell.lines:
        names = wrapped(name, room / 2, _CELL_SIZE, True)
        indent = width_of(names[-1], _CELL_SIZE, True) + _CELL_SIZE / 3 if names[-1] else 0.0
        first, *others = wrapped(rest, room - indent, _CELL_SIZE)
        lines += [[(0.0, each, True)] for each in names]
        lines[-1].append((indent, first, False))
        lines += [[(indent, each, False)] for each in others]
    return lines
