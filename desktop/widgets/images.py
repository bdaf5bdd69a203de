"""Whatever a QPainter paints, as an image or as the content of a picture file."""

import math
from collections.abc import Callable

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

Paint = Callable[[QPainter], object]

_LONGEST_PAGE = 14_400.0
"""In points. PDF readers refuse more."""


def image_of(paint: Paint, size: QSizeF, sharpness: float) -> QImage:
    image = QImage(_whole(size * sharpness), QImage.Format.Format_RGB32)
    _paint_on(image, paint, sharpness)
    return image


def png_of(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def svg_of(paint: Paint, size: QSizeF, title: str) -> bytes:
    buffer, generator = QBuffer(), QSvgGenerator()
    generator.setOutputDevice(buffer)
    generator.setResolution(96)
    generator.setSize(_whole(size))
    generator.setViewBox(QRectF(0, 0, size.width(), size.height()))
    generator.setTitle(title)
    generator.setDescription("Drawn by Branchwork")
    _paint_on(generator, paint, 1.0)
    return bytes(buffer.data().data())


def pdf_of(paint: Paint, size: QSizeF) -> bytes:
    buffer, shrink = QBuffer(), min(_LONGEST_PAGE / max(size.width(), size.height()), 0.75)
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer, page = QPdfWriter(buffer), QSizeF(_whole(size * shrink))
    writer.setCreator("Branchwork")
    writer.setResolution(72)
    writer.setPageSize(QPageSize(page, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
    writer.setPageMargins(QMarginsF())
    _paint_on(writer, paint, shrink)
    return bytes(buffer.data().data())


def _paint_on(device: QPaintDevice, paint: Paint, factor: float) -> None:
    with QPainter(device) as painter:
        painter.scale(factor, factor)
        paint(painter)


def _whole(size: QSizeF) -> QSize:
    return QSize(math.ceil(size.width()), math.ceil(size.height()))
