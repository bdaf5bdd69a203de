"""Rectangles and words, placed in pixels and handed to matplotlib as a few artists."""

from functools import cache
from typing import NamedTuple

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from desktop.theme.colours import DARK, LIGHT, Colours
from desktop.theme.fonts import SMALL, font_files
from desktop.widgets.crosstab.display import Cell, Display

LINE = 18
"""The room for a line of text."""

_MOST_FIGURES = 60
"""Each piece of text takes matplotlib about as long as a thousand rectangles."""
_LONGEST_TEXT = 120
_BASELINE = 4.4
_BOLD_WIDENING = 1.05


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def middle(self) -> float:
        return self.top + self.height / 2

    def inset(self, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0) -> "Box":
        width, height = max(self.width - left - right, 0), max(self.height - top - bottom, 0)
        return Box(self.left + left, self.top + top, width, height)


class Tiles(PolyCollection):
    """Rectangles that know which cell each stands for."""

    def __init__(self, display: Display, tiles: list[tuple[Box, str, Cell | None]]) -> None:
        left, top, width, height = np.array([box for box, _, _ in tiles]).reshape(-1, 4).T
        self._sides = left, top, left + width, top + height
        corners = np.array(self._sides).T[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
        super().__init__(corners, facecolors=[colour for _, colour, _ in tiles], linewidths=0, snap=True)  # type: ignore[arg-type]
        self.display, self.cells = display, [cell for _, _, cell in tiles]

    def cell_at(self, x: float, y: float) -> Cell | None:
        left, top, right, bottom = self._sides
        hits = np.flatnonzero((left <= x) & (x <= right) & (top <= y) & (y <= bottom))
        return self.cells[hits[-1]] if len(hits) else None


class Sketch:
    """y runs down from the top."""

    def __init__(self, figure: Figure, theme: Colours) -> None:
        self.theme, self._figure = theme, figure
        self.box = Box(0, 0, *(figure.get_size_inches() * 72))
        self._tiles: list[tuple[Box, str, Cell | None]] = []
        self._words: list[Text] = []
        self._figures: list[tuple[float, float, str, str, float]] = []

    def fill(self, box: Box, colour: str, cell: Cell | None = None) -> None:
        self._tiles.append((box, colour, cell))

    def write(
        self, x: float, y: float, text: str, colour: str, anchor: float = 0, bold: bool = False
    ) -> None:
        """Centred on y, with x at its start, middle or end for an anchor of 0, 0.5 or 1."""
        start, weight = x - anchor * text_width(text), 600 if bold else 400
        self._words.append(Text(start, y + _BASELINE, text, color=colour, fontweight=weight))

    def write_upright(self, x: float, y: float, text: str, colour: str) -> None:
        """Reading upward, and ending at y."""
        start = x + _BASELINE, y + text_width(text)
        self._words.append(Text(*start, text, color=colour, rotation=90, rotation_mode="anchor"))

    def title(self, box: Box, text: str) -> None:
        shown = fitted(text, box.width / _BOLD_WIDENING)
        self.write(box.left, box.top + LINE / 2, shown, self.theme.text, bold=True)

    def note(self, x: float, y: float, text: str, colour: str, anchor: float = 0) -> None:
        """A figure, to be written unless the chart has too many."""
        self._figures.append((x, y, text, colour, anchor))

    def note_inside(self, box: Box, text: str, fill: str) -> None:
        if text and box.height >= SMALL + 2 and box.width >= text_width(text) + 4:
            self.note(box.left + box.width / 2, box.middle, text, _text_colour_on(fill), 0.5)

    def finish(self, display: Display) -> None:
        if len(self._figures) <= _MOST_FIGURES:
            for each in self._figures:
                self.write(*each)
        self._figure.set_layout_engine("none")
        axes = self._figure.add_axes((0, 0, 1, 1), xlim=(0, self.box.width), ylim=(self.box.height, 0))
        axes.set_axis_off()
        axes.add_collection(Tiles(display, self._tiles), autolim=False)
        for text in self._words:
            axes.add_artist(text)


def text_width(text: str) -> float:
    return sum(map(_advance, text[:_LONGEST_TEXT]))


def fitted(text: str, room: float) -> str:
    """On one line, and shortened if need be."""
    line = "".join(letter if letter.isprintable() else " " for letter in text[:_LONGEST_TEXT])
    if text_width(line) <= room + 0.5:
        return line
    ends = np.cumsum([_advance(letter) for letter in line])
    return line[: np.searchsorted(ends, room - _advance("…"))] + "…"


def _text_colour_on(fill: str) -> str:
    lightness = np.dot(list(bytes.fromhex(fill[1:])), (0.299, 0.587, 0.114))
    return DARK.canvas if lightness > 140 else LIGHT.surface


@cache
def _face() -> FT2Font:
    face = FT2Font(font_files()[0])
    face.set_size(SMALL, 72)
    return face


@cache
def _advance(letter: str) -> float:
    is_known = _face().get_char_index(ord(letter))
    return _face().load_char(ord(letter)).linearHoriAdvance / 65536 if is_known else SMALL
