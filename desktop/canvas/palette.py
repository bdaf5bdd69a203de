"""The colours and type that a tree is drawn in."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from desktop.canvas.colouring import NO_COLOUR, SHADES, Scale
from desktop.canvas.diagram import Diagram
from desktop.canvas.presenters.presenter import Segment
from desktop.theme.colours import Colours, mixed
from desktop.theme.fonts import font

_PALEST = 0.16
_COOL_HUE = 1
_MEASURES_KEPT = 4096
_LONGEST_LINE = 300


class Type:
    """A font that remembers its measurements, since every frame asks for the same ones."""

    def __init__(self, size: int, bold: bool = False) -> None:
        self.font = font(size, bold)
        self._metrics = QFontMetricsF(self.font)
        self._drop = self._metrics.capHeight() / 2
        # Given the method itself, the cache would ask for its docstring, which takes PySide 40 ms to make.
        measure = self._metrics.horizontalAdvance
        self.width = lru_cache(_MEASURES_KEPT)(lambda text: measure(text))

    def fitted(self, text: str, room: float) -> str:
        """On one line, and shortened if need be."""
        if not text.isprintable():
            text = "".join(letter if letter.isprintable() else " " for letter in text[:_LONGEST_LINE])
        if self.width(text) <= room:
            return text
        return self._metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)

    def write(
        self, painter: QPainter, x: float, y: float, text: str, colour: QColor, anchor: float = 0
    ) -> None:
        """Centred on y, with x at its start, middle or end for an anchor of 0, 0.5 or 1."""
        painter.setFont(self.font)
        painter.setPen(colour)
        painter.drawText(QPointF(x - anchor * self.width(text) if anchor else x, y + self._drop), text)


def ramp(scale: Scale, colours: Colours, palest: float = _PALEST, deepest: float = 1.0) -> list[str]:
    """A scale's colours from low to high. They differ in lightness, or as blue from orange, which all can see."""
    full, cool = colours.of_class(scale.hue), colours.of_class(_COOL_HUE)
    steps = np.linspace(0 if scale.middle is None else -1, 1, SHADES)
    return [
        colours.tint(cool if each < 0 else full, palest + (deepest - palest) * abs(each)) for each in steps
    ]


def paint_bar(painter: QPainter, box: QRectF, segments: list[Segment]) -> None:
    left, top, width, height = box.x(), box.y(), box.width(), box.height()
    for start, length, colour in segments:
        painter.fillRect(QRectF(left + start * width, top, length * width, height), QColor(colour))


class Palette:
    def __init__(self, diagram: Diagram, scale: Scale | None, colours: Colours) -> None:
        self.colours, self.scale = colours, scale
        self.text, self.muted, self.accent = map(QColor, (colours.text, colours.muted, colours.accent))
        self.surface, self.border, self.edge = map(QColor, (colours.surface, colours.border, colours.edge))
        self.branch = QColor(mixed(colours.edge, colours.muted, 0.12))
        self.lit = QColor(mixed(colours.canvas, colours.accent, 0.55))
        self.faint = QColor(mixed(colours.canvas, colours.edge, 0.5))
        self.headline, self.question, self.small = Type(15, True), Type(12, True), Type(12)
        self.brief, self.tiny = Type(11, True), Type(10)

        tree = diagram.tree
        if scale:
            hues, shades = ramp(scale, colours), scale.shades()
            fills = ramp(scale, colours, 0.02, 0.36)
        else:
            hues, shades = [colours.of_class(code) for code in range(len(tree.classes))], tree.decisions
            fills = [colours.tint(hue) for hue in hues]
        self.shade = np.where(diagram.is_ghost, NO_COLOUR, shades[diagram.real])
        """For each drawn node, its position in `hues` and `fills`. The last is for no colour."""
        self.hues = [QColor(hue) for hue in (*hues, colours.disabled)]
        # The palest colours of a scale would leave a card without an edge.
        outlines = [mixed(hue, colours.edge, 0.45) for hue in hues] if scale else hues
        self.outlines = [QColor(each) for each in (*outlines, colours.edge)]
        self.fills = [QColor(fill) for fill in (*fills, colours.surface)]
