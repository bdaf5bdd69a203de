"""Training and validated accuracy against leaves, with a handle to drag."""

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QHideEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from desktop.canvas.palette import Type
from desktop.theme.colours import colours
from dtengine.data.text import count_text
from dtengine.edit.sizes import Sizes
from dtengine.kernels.compiled import Floats, Longs

_LEFT, _RIGHT, _TOP, _BOTTOM = 78, 40, 6, 22
_TICKS = np.outer(10 ** np.arange(9), (1, 2, 3, 5)).ravel()
_TICK_ROOM, _LABEL_ROOM = 44, 160
_SNAP = 5
_TRAINING_REACH = 0.5
_STEPS: dict[int, int] = {
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_PageDown: -10,
    Qt.Key.Key_PageUp: 10,
    Qt.Key.Key_Home: -(10**9),
    Qt.Key.Key_End: 10**9,
}


class SizeChart(QWidget):
    """Leaves run along a logarithmic axis."""

    moved = Signal(int)
    """The handle is being held at this many leaves."""
    released = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.sizes: Sizes | None = None
        self.message = ""
        self.leaves = 1
        """Where the handle is."""
        self.n_leaves = 1
        """What the tree there has, once branches that predict alike are merged."""
        self._stops = np.ones(1, np.int64)
        self._face, self._bold = Type(11), Type(12, True)
        self.setFixedHeight(92)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.setAccessibleName("Tree size")
        self.setToolTip(
            "Drag to prune or regrow the tree. With the keyboard, Tab here and press Left or Right."
        )

    def show_sizes(self, sizes: Sizes | None, message: str = "") -> None:
        if sizes is not self.sizes:
            self.sizes, self._stops = sizes, np.array(sizes.stops if sizes else [1])
        self.message = message
        self.update()

    def mark(self, leaves: int, n_leaves: int) -> None:
        self.leaves, self.n_leaves = leaves, n_leaves
        self.setAccessibleDescription(count_text(n_leaves, "leaf", "leaves"))
        self.update()

    def x_of(self, leaves: Longs | int) -> Floats:
        low, high = np.log(min(self._stops[0], self.leaves)), np.log(max(self._stops[-1], self.leaves))
        return _LEFT + (np.log(leaves) - low) / (high - low or 1) * (self.width() - _LEFT - _RIGHT)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.sizes and event.buttons() & Qt.MouseButton.LeftButton:
            distances = np.abs(self.x_of(self._stops) - event.position().x())
            self.moved.emit(
                int(self._stops[(distances - _SNAP * (self._stops == self.sizes.recommended)).argmin()])
            )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.released.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.sizes and (step := _STEPS.get(event.key())):
            place = np.searchsorted(self._stops, self.leaves, "right" if step > 0 else "left") - (step > 0)
            self.moved.emit(int(self._stops[np.clip(place + step, 0, len(self._stops) - 1)]))
        else:
            event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() in _STEPS and not event.isAutoRepeat():
            self.released.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.released.emit()
        self.update()

    def hideEvent(self, event: QHideEvent) -> None:
        self.released.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.sizes and not self.message:
                self._paint_ticks(painter)
                self._paint_handle(painter, self.sizes, self._paint_curves(painter, self.sizes))
            else:
                face = Type(12)
                text = face.fitted(self.message, self.width() - 32)
                face.write(
                    painter, self.width() / 2, self.height() / 2 - 8, text, QColor(colours().muted), 0.5
                )

    def _paint_ticks(self, painter: QPainter) -> None:
        first, last, y = (
            min(self._stops[0], self.leaves),
            max(self._stops[-1], self.leaves),
            self.height() - 11,
        )
        muted, done = QColor(colours().muted), -np.inf
        self._face.write(painter, self.width() - 12, y, f"{last:,} leaves", muted, 1)
        ticks = np.arange(first, last) if last <= 12 else [first, *_TICKS[(first < _TICKS) & (last > _TICKS)]]
        for leaves in ticks:
            if (
                done + _TICK_ROOM / 2
                <= (x := float(self.x_of(leaves)))
                <= self.width() - _RIGHT - 1.5 * _TICK_ROOM
            ):
                self._face.write(painter, x, y, f"{leaves:,}", muted, 0.5)
                done = x + self._face.width(f"{leaves:,}")

    def _paint_curves(self, painter: QPainter, sizes: Sizes) -> Floats:
        """Returns the heights of the training and validated curves at each size."""
        curve, theme, floor = sizes.curve, colours(), self.height() - _BOTTOM
        spread = (curve.validated - curve.standard_error, curve.validated + curve.standard_error)
        figures = sizes.figures(np.stack([curve.training, curve.validated, *spread]))
        # An overgrown tree's training figures would flatten the curve that matters, so they may run off.
        reach = _TRAINING_REACH * np.ptp(figures[1]) or np.inf
        shown = figures[:2].clip(figures[1].min() - reach, figures[1].max() + reach)
        low, high = shown.min(), shown.max()
        heights = floor - 4 - (figures - low) / (high - low or 1) * (floor - _TOP - 8)
        xs = self.x_of(curve.leaves)
        apart = np.flatnonzero(np.diff(np.floor(xs), append=np.inf))
        training, validated, *band = (
            [QPointF(x, y) for x, y in zip(xs[apart], each[apart], strict=True)] for each in heights
        )
        for figure, y in ((low, floor - 4), (high, _TOP + 4)):
            self._face.write(
                painter,
                _LEFT - 12,
                y,
                self._face.fitted(sizes.text(figure), _LEFT - 14),
                QColor(theme.muted),
                1,
            )
        painter.setClipRect(0, 0, self.width(), floor)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.accent_soft))
        painter.drawPolygon(band[0] + band[1][::-1])
        painter.setPen(QPen(QColor(theme.muted), 1, Qt.PenStyle.DashLine))
        painter.drawPolyline(training)
        painter.setPen(QPen(QColor(theme.accent), 2))
        painter.drawPolyline(validated)
        painter.setClipping(False)
        return heights[:2].clip(0, floor)

    def _paint_handle(self, painter: QPainter, sizes: Sizes, heights: Floats) -> None:
        theme, floor, xs = colours(), self.height() - _BOTTOM, self.x_of(sizes.curve.leaves)
        accent, muted = QColor(theme.accent), QColor(theme.muted)
        x, best = float(self.x_of(self.leaves)), float(self.x_of(sizes.recommended))

        def label(face: Type, at: float, text: str, colour: QColor, side: int) -> None:
            """On this side if it fits, and above or below the curves, wherever there is more room."""
            width = face.width(text) + 10
            side = 1 if at + width > self.width() else 0 if at - width < _LEFT else side
            beneath = np.linspace(at, at + width * (1 - 2 * side), 5)
            taken = np.array([np.interp(beneath, xs, each) for each in heights])
            y = _TOP + 5 if taken.min() - _TOP > floor - taken.max() else floor - 7
            face.write(painter, at + 10 - 20 * side, y, text, colour, side)

        text = count_text(self.n_leaves, "leaf", "leaves")
        if self.leaves == sizes.recommended:
            text += " (recommended)"
        else:
            painter.setPen(QPen(muted, 1, Qt.PenStyle.DotLine))
            painter.drawLine(QPointF(best, _TOP), QPointF(best, floor))
            if abs(best - x) > _LABEL_ROOM or _LEFT + _LABEL_ROOM < best < self.width() - _LABEL_ROOM:
                label(self._face, best, "recommended", muted, int(best < x))
        painter.setPen(QPen(accent, 2))
        painter.drawLine(QPointF(x, _TOP - 4), QPointF(x, floor))
        painter.setBrush(accent if self.hasFocus() else QColor(theme.surface))
        painter.drawEllipse(QPointF(x, float(np.interp(x, xs, heights[1]))), 6, 6)
        label(self._bold, x, text, accent, int(x < best))
