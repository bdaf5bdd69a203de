"""Charts that can be copied and saved: those that paint themselves, and matplotlib's, drawn off the UI thread."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from io import BytesIO
from typing import TYPE_CHECKING, Any, Protocol, cast

from PySide6.QtCore import QEvent, QPoint, QSize, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from desktop.jobs import Jobs
from desktop.loading import importing
from desktop.theme.colours import LIGHT, Colours, colours
from desktop.widgets.images import image_of, pdf_of, png_of, svg_of
from desktop.widgets.menu import Menu
from dtengine.progress import Progress

if TYPE_CHECKING:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

Draw = Callable[["Figure", Colours], object]
"""Fills an empty figure, on a worker. It must touch no widget."""

_SAVED_SCALE = 3
_REDRAW_ON = {
    QEvent.Type.Show,
    QEvent.Type.Resize,
    QEvent.Type.StyleChange,
    QEvent.Type.DevicePixelRatioChange,
}


class ChartHost(Protocol):
    """The main window, which has the jobs and knows where files go."""

    def copy_chart(self, chart: ChartWidget) -> None: ...

    def save_chart(self, chart: ChartWidget) -> None: ...


class ChartWidget(QWidget):
    """Its context menu copies and saves whatever it paints."""

    def picture(self, kind: str) -> Callable[[Progress], bytes]:
        """Work that gives the chart as it is now, as "png", "svg" or "pdf"."""
        size = QSizeF(self.size())
        if kind == "png":
            image = image_of(self._paint_alone, size, _SAVED_SCALE)
            return lambda _: png_of(image)
        content = (
            svg_of(self._paint_alone, size, "Chart") if kind == "svg" else pdf_of(self._paint_alone, size)
        )
        return lambda _: content

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        window = self.window()
        while owner := window.parentWidget():
            window = owner.window()
        host, menu = cast(ChartHost, window), Menu(self)
        menu.addAction("&Copy chart", lambda: host.copy_chart(self))
        menu.addAction("&Save chart…", lambda: host.save_chart(self))
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(event.globalPos())

    def _paint_alone(self, painter: QPainter) -> None:
        painter.fillRect(self.rect().adjusted(0, 0, 2, 2), QColor(colours().surface))
        self.render(painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)


class Chart(ChartWidget):
    """Draws itself again for a new size or theme. The last picture stays until the next is ready."""

    pressed = Signal(object, float, float)
    """A click inside some axes: the axes, and x and y in their units."""

    def __init__(self, jobs: Jobs) -> None:
        self._draw: Draw | None = None
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(160, 100)
        self.figure: Figure | None = None
        """What is on screen, to be read and not changed."""
        self._jobs, self._key, self._image = jobs, object(), QImage()
        self._wanted: tuple[Any, ...] = ()
        self.destroyed.connect(lambda _=None, key=self._key: jobs.drop(key))

    def plot(self, draw: Draw | None) -> None:
        """Show what `draw` makes, or with None nothing."""
        self._draw = draw
        if draw is None:
            self._jobs.drop(self._key)
            self._wanted = ()
            self._show((None, QImage()))
        self._redraw()

    def picture(self, kind: str) -> Callable[[Progress], bytes]:
        """In light colours."""
        draw = self._draw
        return partial(_picture, draw, self.width(), self.height(), kind) if draw else super().picture(kind)

    def sizeHint(self) -> QSize:
        return QSize(420, 280)

    def event(self, event: QEvent) -> bool:
        if self._draw and event.type() in _REDRAW_ON:
            QTimer.singleShot(0, self, self._redraw)
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._image)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.figure is None or event.button() != Qt.MouseButton.LeftButton:
            return
        position = event.position() * self._image.devicePixelRatio()
        point = (position.x(), self._image.height() - position.y())
        if axes := next((each for each in self.figure.axes if each.bbox.contains(*point)), None):
            self.pressed.emit(axes, *map(float, axes.transData.inverted().transform(point)))

    def _redraw(self) -> None:
        wanted = (self._draw, colours(), self.width(), self.height(), self.devicePixelRatioF())
        if self._draw and self.isVisible() and wanted != self._wanted:
            self._wanted = wanted
            self._jobs.run(self._key, partial(_render, self._draw, *wanted[1:]), self._show)

    def _show(self, rendered: tuple[Figure | None, QImage]) -> None:
        self.figure, self._image = rendered
        self.update()


def _render(
    draw: Draw, theme: Colours, width: int, height: int, scale: float, progress: Progress
) -> tuple[Figure, QImage]:
    with importing():
        from desktop.theme.charts import styled_figure
    with styled_figure(theme, width, height, scale) as figure:
        progress.check()
        draw(figure, theme)
        progress.check()
        pixels, size = cast("FigureCanvasAgg", figure.canvas).print_to_buffer()
    image = QImage(pixels, size[0], size[1], QImage.Format.Format_RGBA8888).copy()
    image.setDevicePixelRatio(scale)
    return figure, image


def _picture(draw: Draw, width: int, height: int, kind: str, _: Progress) -> bytes:
    with importing():
        from desktop.theme.charts import styled_figure

    with styled_figure(LIGHT, width, height, _SAVED_SCALE) as figure:
        draw(figure, LIGHT)
        figure.savefig(file := BytesIO(), format=kind)
    return file.getvalue()
