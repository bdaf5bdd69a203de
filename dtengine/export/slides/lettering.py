"""Text and colours on a slide. Lengths are in points."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple
from unicodedata import east_asian_width

from pptx.dml.color import RGBColor
from pptx.enum.text import PP_ALIGN
from pptx.util import Pt

from dtengine.export.markup import UNWRITABLE

INK, MUTED, RULE, ACCENT, BAD = "#1b2130", "#5f6b82", "#e1e4ea", "#1c7859", "#c0362c"
FONT = "Arial"
LEADING = 1.2

_LETTER = 0.55
"""The width of a letter at size 1, on the wide side."""
_SIDES = {"start": PP_ALIGN.LEFT, "middle": PP_ALIGN.CENTER, "end": PP_ALIGN.RIGHT}


class Area(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def lengths(self) -> list[Any]:
        return [Pt(each) for each in self]


def write(
    frame: Any,
    lines: Sequence[str],
    size: float,
    colour: str = INK,
    is_bold: bool = False,
    side: str = "start",
) -> None:
    """Adds a paragraph for each line to a shape's or a cell's text frame."""
    for line in lines:
        paragraph = frame.add_paragraph() if frame.paragraphs[0].runs else frame.paragraphs[0]
        paragraph.alignment, run = _SIDES[side], paragraph.add_run()
        run.text = writable(line) or " "
        style(run.font, size, colour, is_bold)


def style(font: Any, size: float, colour: str = INK, is_bold: bool = False) -> None:
    font.name, font.size, font.bold, font.color.rgb = FONT, Pt(size), is_bold, rgb(colour)


def text_box(shapes: Any, area: Area) -> Any:
    box = shapes.add_textbox(*area.lengths)
    frame = box.text_frame
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    frame.word_wrap = True
    return box


def fill(shape: Any, colour: str, opacity: float = 1.0) -> None:
    """As it would look over white."""
    shape.fill.solid()
    shape.fill.fore_color.rgb = RGBColor(*(round(255 + opacity * (each - 255)) for each in rgb(colour)))


def unstyled(shape: Any) -> Any:
    """Without the template's shadow and outline."""
    shape.element.remove(shape.element.xpath("p:style")[0])
    return shape


def rgb(colour: str) -> RGBColor:
    return RGBColor.from_string(colour.removeprefix("#"))


def writable(text: str) -> str:
    return UNWRITABLE.sub("\ufffd", " ".join(text.split()))


def width_of(text: str, size: float) -> float:
    """An estimate: only the program that shows the slide knows its font."""
    return sum(1 + (east_asian_width(letter) in "WF") for letter in text) * size * _LETTER


def height_of(lines: Sequence[str], size: float, width: float) -> float:
    return sum(max(math.ceil(width_of(each, size) / width), 1) for each in lines) * size * LEADING
