"""Sections set on slides. Each starts a slide, and what does not fit goes on to the next."""

import io
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import zip_longest
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR
from pptx.util import Pt

from dtengine.export.report.blocks import Block, Cell, Grid, Paragraph, Section, Tiles
from dtengine.export.report.plots import Plots
from dtengine.export.slides.charts import add_chart
from dtengine.export.slides.drawing import add_drawing
from dtengine.export.slides.lettering import (
    ACCENT,
    BAD,
    INK,
    MUTED,
    Area,
    fill,
    height_of,
    text_box,
    unstyled,
    width_of,
    writable,
    write,
)
from dtengine.export.slides.tables import SlideTable
from dtengine.progress import SILENT, Progress

_WIDTH, _HEIGHT = 960, 540
_TITLE, _BODY = Area(36, 20, 888, 48), Area(36, 76, 888, 444)
_TITLE_ONLY = 5
"""The layout's place in python-pptx's template."""
_GAP, _TILE_HEIGHT, _LEAST_FOR_A_PICTURE = 10, 96, 300
_LOOKS = {
    "plain": (14, INK, False),
    "headline": (28, ACCENT, True),
    "lead": (18, INK, False),
    "warning": (14, BAD, True),
    "caption": (14, INK, True),
    "note": (11, MUTED, False),
}


def slides(title: str, subtitle: str, sections: Sequence[Section], progress: Progress = SILENT) -> bytes:
    """Sections with no title go on the slide before them, and so at the start under the deck's own title."""
    deck = _Deck(title)
    deck.add(Paragraph(subtitle, "note"))
    for section in progress.each(sections):
        if section.title:
            deck.begin(section.title)
        for block, following in zip_longest(section.blocks, section.blocks[1:]):
            if isinstance(block, Paragraph) and block.look == "caption" and isinstance(following, Grid):
                deck.make_room(SlideTable(following, _BODY.width).whole_height + 3 * _GAP)
            deck.add(block)
    file = io.BytesIO()
    deck.presentation.save(file)
    return file.getvalue()


class _Deck:
    def __init__(self, title: str) -> None:
        self.presentation: Any = _widescreen()
        about = self.presentation.core_properties
        about.title, about.author, about.last_modified_by, about.comments = writable(title)[:255], "", "", ""
        about.created = about.modified = datetime.now(UTC)
        self.begin(title)

    def begin(self, title: str, is_continued: bool = False) -> None:
        slides, self._title, self._y = self.presentation.slides, title, _BODY.y
        self._shapes = slides.add_slide(self.presentation.slide_layouts[_TITLE_ONLY]).shapes
        text, heading = title + " (continued)" * is_continued, self._shapes.title
        heading.left, heading.top, heading.width, heading.height = _TITLE.lengths
        heading.text_frame.margin_left = 0
        size = 26 if width_of(text, 26) < _TITLE.width else 16
        write(heading.text_frame, [text], size, is_bold=True)

    def add(self, block: Block) -> None:
        if isinstance(block, Paragraph):
            self._add_paragraph(block)
        elif isinstance(block, Tiles):
            self._add_tiles(block)
        elif isinstance(block, Grid):
            self._add_table(block)
        elif isinstance(block, Plots):
            areas = _parted(self._rest(), len(block.plots))
            for plot, area in zip(block.plots, areas, strict=True):
                add_chart(self._shapes, plot, area)
        else:
            area = self._rest()
            add_drawing(self._shapes, block, area)

    def _add_paragraph(self, paragraph: Paragraph) -> None:
        look = _LOOKS[paragraph.look]
        height = height_of([paragraph.text], look[0], _BODY.width)
        area = self._take(height)
        write(text_box(self._shapes, area).text_frame, [paragraph.text], *look)

    def _add_tiles(self, tiles: Tiles) -> None:
        self._y += 2 * _GAP
        areas = _parted(self._take(_TILE_HEIGHT), len(tiles.figures))
        self._y += _GAP
        for (figure, caption), area in zip(tiles.figures, areas, strict=True):
            tile = self._shapes.add_shape(MSO_SHAPE.ROUNDED_RECTANGLE, *area.lengths)
            tile.adjustments[0] = 0.08
            fill(unstyled(tile), MUTED, 0.07)
            tile.text_frame.vertical_anchor, tile.text_frame.margin_left = MSO_ANCHOR.TOP, Pt(_GAP)
            tile.text_frame.margin_top = Pt(_GAP)
            size = min(28, (area.width - 3 * _GAP) / width_of(figure, 1))
            write(tile.text_frame, [figure], size, is_bold=True)
            write(tile.text_frame, [caption], 12, MUTED)

    def _add_table(self, grid: Grid) -> None:
        """The header is repeated on each slide."""
        table, rows = SlideTable(grid, _BODY.width), list(grid.cells)
        while rows:
            page: list[list[Cell]] = [rows.pop(0)]
            height = table.header_height + table.height(page[0])
            self.make_room(height)
            while rows and height + table.height(rows[0]) <= self._left:
                page.append(rows.pop(0))
                height += table.height(page[-1])
            area = self._take(height)
            table.add(self._shapes, page, area.x, area.y)

    @property
    def _left(self) -> float:
        return _BODY.y + _BODY.height - self._y

    def make_room(self, height: float) -> None:
        if height > self._left and self._y > _BODY.y:
            self.begin(self._title, is_continued=True)

    def _take(self, height: float) -> Area:
        self.make_room(height)
        area = Area(_BODY.x, self._y, _BODY.width, height)
        self._y += height + _GAP
        return area

    def _rest(self) -> Area:
        self.make_room(_LEAST_FOR_A_PICTURE)
        return self._take(self._left)


def _parted(area: Area, count: int) -> list[Area]:
    step = (area.width + _GAP) / count
    return [area._replace(x=area.x + place * step, width=step - _GAP) for place in range(count)]


def _widescreen() -> Any:
    """python-pptx's template, stretched from 4:3 so that slides added to it later fit too."""
    presentation: Any = Presentation()
    stretch = Pt(_WIDTH) / presentation.slide_width
    presentation.slide_width, presentation.slide_height = Pt(_WIDTH), Pt(_HEIGHT)
    del presentation.element.sldSz.attrib["type"]
    for layout in (presentation.slide_master, *presentation.slide_layouts):
        for frame in layout.element.xpath(".//p:spPr/a:xfrm"):
            frame.x, frame.cx = round(frame.x * stretch), round(frame.cx * stretch)
    return presentation
