"""Text, rules and bars for the views that paint their own cells."""

from collections.abc import Callable
from functools import cache

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from desktop.theme.fonts import NORMAL, SMALL, font
from desktop.widgets.models import Index

LEFT, CENTRE, RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight

MIDDLE = Qt.AlignmentFlag.AlignVCenter
CellState = QStyle.StateFlag
PaintCell = Callable[[QPainter, QRect, Index, CellState], None]
_LONGEST_TEXT = 300
_font = cache(font)


def write(
    painter: QPainter,
    box: QRect,
    text: str,
    colour: str,
    side: Qt.AlignmentFlag = LEFT,
    bold: bool = False,
    small: bool = False,
    is_name: bool = False,
) -> None:
    """On one line, and shortened if need be: a name in its middle, since names often differ only at the end."""
    painter.setFont(_font(SMALL if small else NORMAL, bold))
    painter.setPen(QColor(colour))
    line = " ".join(text[:_LONGEST_TEXT].splitlines())
    cut = Qt.TextElideMode.ElideMiddle if is_name else Qt.TextElideMode.ElideRight
    shown = painter.fontMetrics().elidedText(line, cut, box.width())
    painter.drawText(box, side | MIDDLE, shown)


def rule_below(painter: QPainter, box: QRect, colour: str) -> None:
    painter.fillRect(box.left(), box.bottom(), box.width(), 1, QColor(colour))


def rounded(painter: QPainter, box: QRect | QRectF, colour: str, radius: float = 2) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawRoundedRect(box, radius, radius)
    painter.restore()


def bar(painter: QPainter, box: QRect, share: float, colour: str) -> None:
    """From the left of the box, over this share of its width."""
    if share > 0:
        rounded(painter, QRectF(box.x(), box.y(), max(box.width() * min(share, 1), 2), box.height()), colour)


class Painted(QStyledItemDelegate):
    """Lets a view paint its own cells, and say how tall each line is."""

    def __init__(self, view: QWidget, paint: PaintCell, height: Callable[[int], int] | None = None) -> None:
        super().__init__(view)
        self._paint, self._height = paint, height

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        self._paint(painter, option.rect, index, option.state)
        painter.restore()

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, self._height(index.row())) if self._height else super().sizeHint(option, index)
