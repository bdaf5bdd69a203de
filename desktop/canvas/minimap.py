"""The whole tree in small, with a frame around the part in view. Click or drag in it to go there."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QWidget

from desktop.canvas.camera import Camera
from desktop.canvas.cards import centred
from desktop.canvas.painter import TreePainter
from desktop.canvas.viewer import Viewer

_SIZE = (168, 104)
_MARGIN, _SMALLEST_FRAME = 9.0, 6.0


class Minimap(QWidget):
    def __init__(self, viewer: Viewer, parent: QWidget) -> None:
        super().__init__(parent)
        self._viewer = viewer
        self._tree_painter: TreePainter | None = None
        self._overview: QPixmap | None = None
        self.setFixedSize(*_SIZE)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip("The whole tree. Click or drag to move the view.")
        self.hide()
        viewer.camera_changed.connect(self._follow)

    def set_painter(self, tree_painter: TreePainter | None) -> None:
        self._tree_painter, self._overview = tree_painter, None
        self._follow()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._tree_painter is None:
            return
        if self._overview is None or self._overview.devicePixelRatio() != self.devicePixelRatio():
            self._overview = self._painted(self._tree_painter)
        own, main, accent = self._camera(), self._viewer.camera, self._tree_painter.palette.accent
        size = np.maximum(main.view / main.scale * own.scale, _SMALLEST_FRAME)
        frame = centred(*own.to_view(main.centre), *size) & QRectF(self.rect()).adjusted(2, 2, -2, -2)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._overview)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(accent, 1.5))
            painter.setBrush(QColor(accent.red(), accent.green(), accent.blue(), 28))
            painter.drawRoundedRect(frame, 3, 3)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        main, point = self._viewer.camera, np.array((event.position().x(), event.position().y()))
        self._viewer.move(main.holding(self._camera().to_layout(point), main.view / 2))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self.mousePressEvent(event)

    def _camera(self) -> Camera:
        return Camera.fitting(self._viewer.camera.extent, np.array(_SIZE, float), _MARGIN)

    def _painted(self, tree_painter: TreePainter) -> QPixmap:
        pixmap = QPixmap(self.size() * self.devicePixelRatio())
        pixmap.setDevicePixelRatio(self.devicePixelRatio())
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(tree_painter.palette.edge)
            painter.setBrush(tree_painter.palette.surface)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
            tree_painter.paint_overview(painter, self._camera())
        return pixmap

    def _follow(self) -> None:
        """It would only cover nodes while the whole tree is in view."""
        camera = self._viewer.camera
        is_whole = (camera.to_view(np.zeros(2)) >= 0).all() and (
            camera.to_view(camera.extent) <= camera.view
        ).all()
        self.setVisible(self._tree_painter is not None and not is_whole)
        self.update()
