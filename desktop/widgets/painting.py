"""Text, rules and bars for the views that paint their own cells."""

from functools import cache

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from desktop.theme.fonts import NORMAL, SMALL, font

LEFT, CENTRE, RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight

MIDDLE = Qt.AlignmentFlag.AlignVCenter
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
) -> None:
    """On one line, and shortened if need be."""
    painter.setFont(_font(SMALL if small else NORMAL, bold))
    painter.setPen(QColor(colour))
    line = " ".join(text[:_LONGEST_TEXT].splitlines())
    shown = painter.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, box.width())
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
