"""The key to a tree's colours."""

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from desktop.canvas.colouring import Scale
from desktop.canvas.palette import Type, paint_bar, ramp
from desktop.theme.colours import Colours, colours
from desktop.widgets.painting import rounded
from desktop.widgets.text import plain_tip
from dtengine.tree.tree import Tree

_SWATCH, _GAP, _RAMP_WIDTH, _LONGEST_NAME = 10.0, 14.0, 48.0, 150.0
_MOST_IN_TIP = 40


def paint_legend(painter: QPainter, box: QRectF, tree: Tree, scale: Scale | None, colours: Colours) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if scale:
        _paint_scale(painter, box, scale, colours)
    else:
        _paint_classes(painter, box, tree, colours)


def paint_swatch(painter: QPainter, x: float, y: float, colour: str) -> float:
    """Returns where the text after it starts."""
    rounded(painter, QRectF(x, y - _SWATCH / 2, _SWATCH, _SWATCH), colour)
    return x + _SWATCH + 6


def _paint_classes(painter: QPainter, box: QRectF, tree: Tree, colours: Colours) -> None:
    face, x, y, count = Type(12), box.left(), box.center().y(), len(tree.classes)
    title = face.fitted(tree.target.name, min(_LONGEST_NAME, box.width() / 4))
    face.write(painter, x, y, title, QColor(colours.muted))
    x += face.width(title) + _SWATCH
    for code in range(count):
        name = face.fitted(tree.target.text(code), min(_LONGEST_NAME, box.width() / 2.5))
        end = x + _SWATCH + 6 + face.width(name)
        if end + (face.width(f"+{count} more") + _GAP) * (code < count - 1) > box.right():
            face.write(painter, x, y, f"+{count - code} more", QColor(colours.muted))
            return
        start = paint_swatch(painter, x, y, colours.of_class(code))
        face.write(painter, start, y, name, QColor(colours.text))
        x = end + _GAP


def _paint_scale(painter: QPainter, box: QRectF, scale: Scale, colours: Colours) -> None:
    face, y, low, high = Type(12), box.center().y(), scale.text(scale.low), scale.text(scale.high)
    title = face.fitted(scale.title, box.width() - face.width(low + high) - _RAMP_WIDTH - 2 * _GAP)
    face.write(painter, box.left(), y, title, QColor(colours.text))
    x = box.left() + face.width(title) + face.width(low) + _GAP
    face.write(painter, x - 5, y, low, QColor(colours.muted), 1)
    face.write(painter, x + _RAMP_WIDTH + 5, y, high, QColor(colours.muted))
    hues = ramp(scale, colours)
    steps = [(i / len(hues), 1 - i / len(hues), hue) for i, hue in enumerate(hues)]
    paint_bar(painter, QRectF(x, y - _SWATCH / 2, _RAMP_WIDTH, _SWATCH), steps)


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Tree, Scale | None] | None = None

    def describe(self, tree: Tree, scale: Scale | None) -> None:
        self._shown = tree, scale
        names = [tree.target.text(code) for code in range(min(len(tree.classes), _MOST_IN_TIP))]
        more = ", …" if len(tree.classes) > _MOST_IN_TIP else ""
        classes = f"{tree.target.name}: {', '.join(names)}{more}"
        text = f"Deeper colour is higher: {scale.title}" if scale else classes
        self.setToolTip(plain_tip(text))
        self.setAccessibleName(text)
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(70, 24)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._shown:
            with QPainter(self) as painter:
                paint_legend(painter, QRectF(self.rect()), *self._shown, colours())
