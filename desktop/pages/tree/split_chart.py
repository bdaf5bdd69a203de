"""The histogram of a split. Its cuts can be added, dragged and removed, and a category moved to another branch."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip

from desktop.canvas.palette import Type
from desktop.canvas.presenters import Presenter
from desktop.theme.colours import colours
from desktop.widgets.chart import ChartWidget
from desktop.widgets.text import plain_tip
from dtengine.data.kinds import Kind
from dtengine.data.text import count_text, date_text, figure_text, rounded_count, value_text
from dtengine.edit.histogram import CategoryHistogram, Histogram, NumberHistogram
from dtengine.kernels.compiled import Longs

_HEIGHT, _TOP, _BOTTOM = 104, 16, 18
_GAP, _BRANCH_GAP = 1.5, 14
_MOST_BARS, _MOST_CLASSES_IN_TIP = 48, 8
_NARROWEST_LABEL = 22
_OFF_THE_CHART = 24
_REMOVING = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
_ADVICE = "Drag a cut to move it, or off the chart to remove it. Shift-click to add one."


class SplitChart(ChartWidget):
    moving = Signal(list, float)
    """The cuts as they are being held, and their gain."""
    cut = Signal(list)
    regrouped = Signal(list)
    """The codes of each branch."""

    def __init__(self) -> None:
        super().__init__()
        self.histogram: Histogram | None = None
        self._presenter: Presenter | None = None
        self._held: int | None = None
        """The place among the histogram's cuts, or the bar, that is being moved."""
        self._lines: list[float] = []
        self._active, self._gains = 0, np.empty(0)
        """The line that moves, and the gain of each place for it."""
        self._is_leaving = False
        self._pointer = 0.0
        self._lefts, self._width, self._bars = np.empty(0), 0.0, np.empty(0, np.int64)
        self._face = Type(11)
        self.setFixedHeight(_HEIGHT)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(
            "Histogram of the split. Left and Right move a cut, and Enter sets it. "
            "Up and Down choose another cut, Plus adds one and Delete removes it."
        )

    def show_histogram(self, histogram: Histogram | None, presenter: Presenter) -> None:
        self.histogram, self._presenter, self._held = histogram, presenter, None
        is_number, self._is_leaving = isinstance(histogram, NumberHistogram), False
        if isinstance(histogram, NumberHistogram):
            self._lines = histogram.lines or [np.inf]
            self._activate(min(self._active, len(self._lines) - 1))
        self.setCursor(Qt.CursorShape.SizeHorCursor if is_number else Qt.CursorShape.OpenHandCursor)
        self.update()

    def add_cut(self) -> None:
        """Where it gains most."""
        histogram = self.histogram
        if isinstance(histogram, NumberHistogram) and len(histogram.cuts):
            best = float(histogram.cuts[histogram.gains(histogram.lines).argmax()])
            self.cut.emit(sorted({*histogram.lines, best}))

    def x_of(self, value: float) -> float:
        assert isinstance(self.histogram, NumberHistogram)
        low, high = self.histogram.edges[[0, -1]]
        return float(np.clip((value - low) / (high - low), 0, 1) * self.width())

    def bar_centre(self, bar: int) -> float:
        self._place_bars()
        return float(self._lefts[self._bars == bar][0] + self._width / 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        if (histogram := self.histogram) is None:
            return
        self._place_bars()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(QRectF(0, _HEIGHT - _BOTTOM, self.width(), 1), QColor(colours().border))
            self._paint_bars(painter, histogram)
            if isinstance(histogram, NumberHistogram):
                self._paint_numbers(painter, histogram)
            elif isinstance(histogram, CategoryHistogram):
                self._paint_categories(painter, histogram)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        histogram, x = self.histogram, event.position().x()
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if isinstance(histogram, CategoryHistogram):
            self._held = self._bar_at(x)
        elif isinstance(histogram, NumberHistogram):
            nearest = int(np.argmin([abs(self.x_of(line) - x) for line in self._lines]))
            if (
                event.modifiers() & Qt.KeyboardModifier.ShiftModifier
                and histogram.lines
                and len(histogram.cuts)
            ):
                self._lines, nearest = [*self._lines, np.inf], len(self._lines)
            self._activate(nearest)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        histogram, self._pointer = self.histogram, event.position().x()
        if event.buttons() & Qt.MouseButton.LeftButton and isinstance(histogram, NumberHistogram):
            is_off = not -_OFF_THE_CHART < event.position().y() < _HEIGHT + _OFF_THE_CHART
            self._is_leaving = is_off and len(self._lines) > 1
            self._hold_cut(float(np.interp(self._pointer, (0, self.width()), histogram.edges[[0, -1]])))
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        histogram, held = self.histogram, self._held
        if held is not None and isinstance(histogram, NumberHistogram):
            self.cut.emit(self._cuts())
        elif held is not None and isinstance(histogram, CategoryHistogram):
            branches: Longs = histogram.branches.copy()
            branches[held], self._held = branches[self._bar_at(event.position().x())], None
            if branches[held] != histogram.branches[held]:
                self.regrouped.emit(histogram.groups(branches))
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        histogram, key = self.histogram, event.key()
        step = (key == Qt.Key.Key_Right) - (key == Qt.Key.Key_Left)
        if not isinstance(histogram, NumberHistogram) or not len(histogram.cuts):
            event.ignore()
        elif step:
            now = self._lines[self._active]
            beyond = histogram.cuts[(histogram.cuts - now) * step > 0][::step]
            self._hold_cut(beyond[0] if len(beyond) else now)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._held is not None:
            self.cut.emit(self._cuts())
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._activate((self._active + (1 if key == Qt.Key.Key_Up else -1)) % len(self._lines))
        elif key == Qt.Key.Key_Plus:
            self.add_cut()
        elif key in _REMOVING and len(self._lines) > 1:
            self.cut.emit(sorted(self._others()))
        else:
            event.ignore()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        """As in a number box, leaving sets what the arrow keys chose."""
        if self._held is not None and isinstance(self.histogram, NumberHistogram):
            self.cut.emit(self._cuts())
        self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.histogram:
            QToolTip.showText(event.globalPos(), plain_tip(self._tip(self._bar_at(event.pos().x()))), self)
            return True
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            # The window's own Delete would prune the node, and its Plus would zoom.
            event.setAccepted(event.key() in (*_REMOVING, Qt.Key.Key_Plus))
            return True
        return super().event(event)

    def _hold_cut(self, value: float) -> None:
        assert isinstance(self.histogram, NumberHistogram)
        if len(cuts := self.histogram.cuts):
            self._held = int(np.abs(cuts - min(value, cuts[-1])).argmin())
            self._lines[self._active] = float(cuts[self._held])
            self.moving.emit(self._cuts(), np.nan if self._is_leaving else self._gains[self._held])
            self.update()

    def _activate(self, line: int) -> None:
        assert isinstance(self.histogram, NumberHistogram)
        self._active = line
        self._gains = self.histogram.gains(self._others())
        self.update()

    def _others(self) -> list[float]:
        return self._lines[: self._active] + self._lines[self._active + 1 :]

    def _cuts(self) -> list[float]:
        return sorted(set(self._others() if self._is_leaving else self._lines))

    def _place_bars(self) -> None:
        """Of very many categories, only the fullest have a bar."""
        assert self.histogram
        totals = self.histogram.counts.sum(axis=1)
        self._bars = np.sort(np.argsort(-totals, kind="stable")[:_MOST_BARS])
        gaps = np.zeros(len(self._bars))
        if isinstance(self.histogram, CategoryHistogram):
            gaps[1:] = np.cumsum(np.diff(self.histogram.branches[self._bars]) != 0)
            gaps *= min(_BRANCH_GAP, self.width() / 4 / max(gaps[-1], 1))
        self._width = (self.width() - gaps[-1]) / len(self._bars)
        self._lefts = np.arange(len(self._bars)) * self._width + gaps

    def _bar_at(self, x: float) -> int:
        self._place_bars()
        return int(self._bars[np.abs(self._lefts + self._width / 2 - x).argmin()])

    def _paint_bars(self, painter: QPainter, histogram: Histogram) -> None:
        theme, scale = colours(), (_HEIGHT - _TOP - _BOTTOM) / histogram.counts.sum(axis=1).max()
        assert self._presenter
        for bar, left in zip(self._bars.tolist(), self._lefts.tolist(), strict=True):
            if bar == self._held and isinstance(histogram, CategoryHistogram):
                left = self._pointer - self._width / 2
            top, counts = float(_HEIGHT - _BOTTOM), histogram.counts[bar]
            stretch = max(1.0, 1.5 / (counts.sum() * scale or 1))  # so that a lone row shows
            for code in np.flatnonzero(counts)[::-1].tolist():
                colour = self._presenter.histogram_colour(histogram, bar, code, theme)
                top -= (height := counts[code] * scale * stretch)
                painter.fillRect(QRectF(left + _GAP / 2, top, self._width - _GAP, height), QColor(colour))

    def _paint_numbers(self, painter: QPainter, histogram: NumberHistogram) -> None:
        theme, face, floor = colours(), self._face, _HEIGHT - _BOTTOM
        muted, text = QColor(theme.muted), QColor(theme.text)
        for side, end in enumerate(_ends(histogram)):
            face.write(painter, side * self.width(), floor + 10, self._edge_text(end), muted, side)
        if histogram.missing:
            absent = f"{count_text(rounded_count(histogram.missing))} missing"
            face.write(painter, self.width() / 2, floor + 10, absent, muted, 0.5)
        if len(histogram.cuts) > 1 and self._gains.max() > 0:
            heights = floor - self._gains / self._gains.max() * (floor - _TOP - 2)
            points = zip(map(self.x_of, histogram.cuts), heights, strict=True)
            painter.setPen(QPen(QColor(theme.accent), 1.3))
            painter.drawPolyline([QPointF(x, y) for x, y in points])
        painter.setBrush(QColor(theme.surface))
        places = [min(max(self.x_of(line), 5), self.width() - 5) for line in self._lines]
        for line, x in enumerate(places):
            colour = QColor(theme.accent) if self.hasFocus() and line == self._active else text
            painter.setPen(
                QPen(QColor(theme.border) if self._is_leaving and line == self._active else colour, 2)
            )
            painter.drawLine(QPointF(x, 8), QPointF(x, floor + 2))
            painter.drawEllipse(QPointF(x, 6), 4, 4)
        if len(places) == 1:
            side = int(places[0] > self.width() / 2)
            face.write(painter, places[0] + 10 - 20 * side, 6, "drag to move", muted, side)
            face.write(painter, (1 - side) * self.width(), 6, "— gain", QColor(theme.accent), 1 - side)

    def _paint_categories(self, painter: QPainter, histogram: CategoryHistogram) -> None:
        face, muted, floor = self._face, QColor(colours().muted), _HEIGHT - _BOTTOM
        branches = histogram.branches[self._bars]
        for branch in np.unique(branches[branches >= 0]):
            lefts = self._lefts[branches == branch]
            span = QRectF(lefts[0], floor + 2, lefts[-1] - lefts[0] + self._width, 2)
            painter.fillRect(span, QColor(colours().muted))
            if self._width < _NARROWEST_LABEL:
                size = count_text(int((histogram.branches == branch).sum()), "value")
                shown = face.fitted(size, span.width())
                face.write(painter, span.center().x(), floor + 11, shown, muted, 0.5)
        if self._width >= _NARROWEST_LABEL:
            for bar, left in zip(self._bars.tolist(), self._lefts, strict=True):
                name = face.fitted(category_text(histogram, bar), self._width - 2)
                face.write(painter, left + self._width / 2, floor + 11, name, muted, 0.5)
        face.write(painter, self.width(), 6, "drag a bar to another branch", muted, 1)

    def _edge_text(self, value: float) -> str:
        assert self.histogram
        attribute = self.histogram.split.attribute
        if attribute.kind is Kind.DATE:
            return date_text(value).partition(" ")[0]
        if float(value).is_integer():  # written as a threshold is, so that a year has no comma
            return value_text(attribute, value)
        return figure_text(attribute, value)

    def _tip(self, bar: int) -> str:
        histogram, presenter = self.histogram, self._presenter
        assert histogram and presenter
        if isinstance(histogram, NumberHistogram):
            low, high = map(self._edge_text, histogram.edges[bar : bar + 2])
            is_last = bar == len(histogram.counts) - 1
            name = f"Up to {high}" if bar == 0 else f"Over {low}" if is_last else f"Over {low}, up to {high}"
            advice = ["The curve is the gain of each place for the cut.", _ADVICE]
        else:
            assert isinstance(histogram, CategoryHistogram)
            name, advice = category_text(histogram, bar), []
        lines = presenter.makeup(histogram, bar)[:_MOST_CLASSES_IN_TIP]
        return "\n".join(
            [f"{name}: {count_text(rounded_count(histogram.counts[bar].sum()), 'row')}", *lines, *advice]
        )


def _ends(histogram: NumberHistogram) -> tuple[float, float]:
    """The range of the values. The bars' edges lie outside it, and would start a count at -1."""
    cuts, edges = histogram.cuts, histogram.edges
    return (cuts[0], cuts[-1] + (cuts[1] - cuts[0])) if len(cuts) > 1 else (edges[1], edges[-1])


def category_text(histogram: CategoryHistogram, bar: int) -> str:
    return value_text(histogram.split.attribute, histogram.codes[bar]) or "(missing)"
