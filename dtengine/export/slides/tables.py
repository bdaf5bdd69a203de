"""A Grid as PowerPoint's own tables, as many as its rows need."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from pptx.enum.text import MSO_ANCHOR
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from dtengine.export.report.blocks import Cell, Grid
from dtengine.export.slides.lettering import ACCENT, BAD, INK, MUTED, RULE, Area, fill, height_of, write

_SIZES = (13, 11, 10)
_MANY_COLUMNS = 6
_ACROSS, _DOWN = 5, 4
_NO_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
_RULE_BELOW = (
    f'<a:lnB {nsdecls("a")} w="9525"><a:solidFill><a:srgbClr val="{RULE[1:]}"/></a:solidFill></a:lnB>'
)


@dataclass(frozen=True)
class SlideTable:
    grid: Grid
    width: float

    @property
    def widths(self) -> list[float]:
        total = sum(each.width for each in self.grid.headings)
        return [self.width * each.width / total for each in self.grid.headings]

    @property
    def size(self) -> float:
        return _SIZES[min((len(self.grid.headings) - 1) // _MANY_COLUMNS, len(_SIZES) - 1)]

    @property
    def spans(self) -> dict[range, str]:
        """The columns under each group's name."""
        runs = groupby(enumerate(self.grid.headings), lambda each: each[1].group)
        places = [(name, [place for place, _ in run]) for name, run in runs]
        return {range(own[0], own[-1] + 1): name for name, own in places if name}

    @property
    def header(self) -> list[list[Cell]]:
        """Under a blank row for the groups' names, if there are any."""
        headings = [Cell(each.text) for each in self.grid.headings]
        return [[Cell("")] * len(headings), headings] if self.spans else [headings]

    @property
    def header_height(self) -> float:
        return sum(map(self.height, self.header))

    @property
    def whole_height(self) -> float:
        return self.header_height + sum(map(self.height, self.grid.cells))

    def height(self, row: Sequence[Cell]) -> float:
        cells = zip(row, self.widths, strict=True)
        return 2 * _DOWN + max(height_of(_lines(cell), self.size, w - 2 * _ACROSS) for cell, w in cells)

    def add(self, shapes: Any, rows: Sequence[Sequence[Cell]], x: float, y: float) -> None:
        """The header, and these rows."""
        n_above, rows = len(self.header), [*self.header, *rows]
        area = Area(x, y, self.width, sum(map(self.height, rows)))
        frame = shapes.add_table(len(rows), len(self.widths), *area.lengths)
        frame.element.xpath(".//a:tableStyleId")[0].text, frame.table.horz_banding = _NO_STYLE, False
        for column, width in zip(frame.table.columns, self.widths, strict=True):
            column.width = Pt(width)
        for place, (line, row) in enumerate(zip(frame.table.rows, rows, strict=True)):
            line.height = Pt(self.height(row))
            for box, cell, heading in zip(line.cells, row, self.grid.headings, strict=True):
                box.margin_left = box.margin_right = Pt(_ACROSS)
                box.margin_top = box.margin_bottom = Pt(_DOWN)
                box.vertical_anchor = MSO_ANCHOR.MIDDLE if place >= n_above else MSO_ANCHOR.BOTTOM
                side = "end" if heading.is_figure else "start"
                colour = INK if place >= n_above else MUTED
                write(box.text_frame, _lines(cell), self.size, colour, cell.is_strong, side)
                if cell.shade > 0:
                    fill(box, BAD if cell.is_bad else ACCENT, 0.4 * cell.shade)
                # python-pptx has no borders.
                box._tc.get_or_add_tcPr().insert(0, parse_xml(_RULE_BELOW))
        for span, name in self.spans.items():
            box = frame.table.cell(0, span.start)
            box.merge(frame.table.cell(0, span[-1]))
            box.text_frame.clear()
            write(box.text_frame, [name], self.size, INK, True, "middle")
            fill(box, RULE, 0.6 if list(self.spans).index(span) % 2 else 0.3)


def _lines(cell: Cell) -> list[str]:
    return [" ".join(each) for each in cell.lines] or cell.text.split("\n")
