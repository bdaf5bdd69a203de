"""A curve with the cut-off marked on it. The mark is painted over the chart, so moving it draws nothing anew."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen

from desktop.jobs import Jobs
from desktop.theme.colours import Colours, colours
from desktop.widgets.chart import Chart
from dtengine.decide.charts import Curve

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_RADIUS = 5.5
_ROOM_FOR_QUARTERS = 220


class CurveChart(Chart):
    dragged = Signal(int)
    dropped = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.curve: Curve | None = None
        self._cut, self._is_dragging = 0, False
        self.setCursor(Qt.CursorShape.SplitHCursor)
        self.setToolTip("Click or drag to move the cut-off. The dashed line is what chance would give.")

    def show_curve(self, curve: Curve | None, cut: int) -> None:
        self.curve = curve
        self.plot(curve and partial(_draw, curve, cut))
        self.mark(cut)

    def mark(self, cut: int) -> None:
        self._cut = cut
        self.update()

    def point_of(self, cut: int) -> QPointF | None:
        if not (self.curve and self.figure and np.isfinite(self.curve.heights[cut])):
            return None
        x, y = self.figure.axes[0].transData.transform((self.curve.shares[cut], self.curve.heights[cut]))
        return QPointF(x, self.figure.bbox.height - y) / self.devicePixelRatioF()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if (point := self.point_of(self._cut)) is not None:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(QColor(colours().accent), 2))
                painter.setBrush(QColor(colours().surface))
                painter.drawEllipse(point, _RADIUS, _RADIUS)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._is_dragging = event.button() == Qt.MouseButton.LeftButton
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._is_dragging and self.curve and self.figure:
            x = event.position().x() * self.devicePixelRatioF()
            share = self.figure.axes[0].transData.inverted().transform((x, 0))[0]
            self.dragged.emit(int(np.abs(self.curve.shares - share).argmin()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._is_dragging:
            self._is_dragging = False
            self.dropped.emit()


def _draw(curve: Curve, cut: int, figure: "Figure", theme: Colours) -> None:
    curve.draw(figure, theme.accent, theme.disabled, cut)
    if figure.get_figwidth() * 72 < _ROOM_FOR_QUARTERS:
        figure.axes[0].set(xticks=(0, 0.5, 1), xlabel="Share of the rows")
