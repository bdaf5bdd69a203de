"""The table of segments, with the cut-off as a line that can be dragged. Only lines in view are worded."""

from functools import lru_cache
from typing import Any

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QTableView

from desktop.theme.colours import colours
from desktop.theme.fonts import SMALL, font
from desktop.widgets.listing import PlainTable
from desktop.widgets.models import Answers, Index, Role, TableModel
from desktop.widgets.painting import (
    CENTRE,
    LEFT,
    MIDDLE,
    RIGHT,
    CellState,
    Painted,
    bar,
    rounded,
    rule_below,
    write,
)
from desktop.widgets.text import plain_tip
from dtengine.decide.decision import Decision
from dtengine.decide.wording import Column, columns

RULE = 1
"""The column that takes the spare room."""
_LINE, _PADDING, _BAR, _REACH = 32, 6, 36, 4
_HANDLE = 76
_WIDEST, _NARROWEST_RULE, _NARROWEST_ACTION = 150, 200, 70
_SAMPLED, _RULES_REMEMBERED, _LONGEST_TIP = 12, 256, 1500
_MUTED = ("node", "interval")


class SegmentsModel(TableModel):
    def __init__(self) -> None:
        super().__init__()
        self.decision: Decision | None = None
        self.columns: list[Column] = []

    def show(self, decision: Decision) -> None:
        with self.resetting(len(decision.segments), len(listed := columns(decision))):
            listed[RULE] = listed[RULE]._replace(text=lru_cache(_RULES_REMEMBERED)(listed[RULE].text))
            self.decision, self.columns = decision, listed

    def follow(self, decision: Decision) -> None:
        """The same figures with other actions."""
        self.decision = decision
        self.columns[-1] = self.columns[-1]._replace(text=decision.actions.__getitem__)

    def heading_answers(self, section: int, is_column: bool) -> Answers:
        if not is_column:
            return {}
        column = self.columns[section]
        return {
            Role.DisplayRole: QFontMetrics(font(SMALL, True)).elidedText(
                " ".join(column.heading.split()), Qt.TextElideMode.ElideRight, _WIDEST
            ),
            Role.ToolTipRole: plain_tip(f"{column.heading}: {column.meaning}"),
            Role.TextAlignmentRole: MIDDLE | (RIGHT if column.is_figure else LEFT),
        }

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        text = self.columns[index.column()].text(index.row())
        return text if role == Role.DisplayRole else plain_tip(text[:_LONGEST_TIP].replace(" · ", "\n"))


class SegmentsView(PlainTable):
    dragged = Signal(int)
    """The cut-off is being held below this many segments."""
    dropped = Signal()
    action_clicked = Signal(QPoint)

    def __init__(self, model: SegmentsModel) -> None:
        super().__init__(model, "Segments")
        self._model, self._is_dragging = model, False
        self._bars = np.empty(0)
        self.setItemDelegate(Painted(self, self._paint_cell))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setMouseTracking(True)
        self.verticalHeader().setDefaultSectionSize(_LINE)
        header = self.horizontalHeader()
        # With the table's own selection, the header would ask about every selected row as it paints.
        header.setSelectionModel(QItemSelectionModel(model, self))
        header.setSectionsClickable(False)
        header.setTextElideMode(Qt.TextElideMode.ElideNone)  # Qt would shorten headings that fit
        header.setStyleSheet(f"QHeaderView::section {{ padding: 4px {_PADDING}px; font-size: {SMALL}px }}")
        model.modelReset.connect(self.fit)

    @property
    def lines(self) -> list[int]:
        """Those that are selected."""
        spans = self.selectionModel().selection()
        return [
            line
            for span in map(spans.at, range(spans.count()))
            for line in range(span.top(), span.bottom() + 1)
        ]

    @property
    def handle(self) -> QRect:
        """The grip on the cut-off's line, kept whole at either end of the table."""
        right, top = self.columnViewportPosition(RULE + 1), self._line_y() - 8
        cut, count = self._model.decision.cut if self._model.decision else 0, self._model.rowCount()
        if cut in (0, count):
            top = min(max(top, -self.verticalOffset()), count * _LINE - self.verticalOffset() - 16)
        else:
            rules = map(self._model.columns[RULE].text, (cut - 1, cut))
            if max(map(self.fontMetrics().horizontalAdvance, rules)) > self.columnWidth(RULE) - 2 * _PADDING:
                right += _HANDLE + 16  # Clear of a rule on two lines.
        return QRect(right - _HANDLE, top, _HANDLE, 16)

    def fit(self) -> None:
        if (decision := self._model.decision) is None:
            return
        rates = decision.segments.rates
        rates = np.nan_to_num(rates if decision.segments.has_total else rates - np.nanmin(rates))
        self._bars = rates / (rates.max() or 1.0)
        sampled = np.unique(np.linspace(0, len(rates) - 1, _SAMPLED, dtype=int)).tolist()
        plain, small, room = self.fontMetrics(), QFontMetrics(font(SMALL, True)), self.viewport().width()
        for place, column in enumerate(self._model.columns):
            if place != RULE:
                width = max(plain.horizontalAdvance(column.text(line)) for line in sampled)
                width += {"rate": _BAR + _PADDING, "action": 20}.get(column.key, 0)
                width = max(
                    width,
                    small.horizontalAdvance(column.heading),
                    _NARROWEST_ACTION * (column.key == "action"),
                )
                self.setColumnWidth(place, min(width, _WIDEST) + 2 * _PADDING + 2)
                room -= self.columnWidth(place)
        self.setColumnWidth(RULE, max(room, _NARROWEST_RULE))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._model.decision and self._model.rowCount() > 1:
            with QPainter(self.viewport()) as painter:
                painter.fillRect(
                    0,
                    max(self._line_y(), 1 - self.verticalOffset()) - 1,
                    self.width(),
                    2,
                    QColor(colours().accent),
                )
                rounded(painter, self.handle, colours().accent_fill, 8)
                write(painter, self.handle, "↕ Cut-off", "#ffffff", CENTRE, bold=True, small=True)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, is_left = event.position().toPoint(), event.button() == Qt.MouseButton.LeftButton
        self._is_dragging = is_left and self._is_on_cut_off(point)
        if self._is_dragging:
            return
        index = self.indexAt(point)
        is_action = is_left and index.column() == len(self._model.columns) - 1
        if not (is_action and self.selectionModel().isSelected(index)):
            super().mousePressEvent(event)
        if is_action:
            self.action_clicked.emit(self.viewport().mapToGlobal(self.visualRect(index).bottomLeft()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if self._is_dragging:
            cut = min(max(round((point.y() + self.verticalOffset()) / _LINE), 0), self._model.rowCount())
            self.dragged.emit(cut)
            self.show_cut_off()
            return
        shape = Qt.CursorShape.SplitVCursor if self._is_on_cut_off(point) else Qt.CursorShape.ArrowCursor
        self.viewport().setCursor(shape)
        super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._is_dragging:
            self._is_dragging = False
            self.dropped.emit()
        else:
            super().mouseReleaseEvent(event)

    def show_cut_off(self) -> None:
        """Scrolls no further than it takes to have the line in view."""
        y, scroll_bar = self._line_y(), self.verticalScrollBar()
        beyond = min(y - _LINE // 2, 0) + max(y + _LINE // 2 - self.viewport().height(), 0)
        scroll_bar.setValue(scroll_bar.value() + beyond)

    def _line_y(self) -> int:
        return (self._model.decision.cut if self._model.decision else 0) * _LINE - self.verticalOffset()

    def _is_on_cut_off(self, point: QPoint) -> bool:
        is_near = self.handle.contains(point) or abs(point.y() - self._line_y()) <= _REACH
        return is_near and self._model.rowCount() > 1

    def _paint_cell(self, painter: QPainter, cell: QRect, index: Index, state: CellState) -> None:
        theme, line, column = colours(), index.row(), self._model.columns[index.column()]
        is_selected = bool(state & CellState.State_Selected)
        if is_selected:
            painter.fillRect(cell, QColor(theme.accent_soft))
        rule_below(painter, cell, theme.border)
        box, text = cell.adjusted(_PADDING, 0, -_PADDING, -1), column.text(line)
        if column.key == "rule":
            handle = self.handle
            if cell.contains(handle):  # At either end of the table it lies within a line.
                box.setRight(handle.left() - _PADDING)
            _write_rule(painter, box, text)
        elif column.key == "action":
            _write_action(painter, box, text)
        else:
            if column.key == "rate":
                track = QRect(box.right() - _BAR, box.center().y() - 3, _BAR, 7)
                bar(painter, track, self._bars[line], theme.classes[0])
                box.setRight(track.left() - _PADDING)
            write(painter, box, text, theme.muted if column.key in _MUTED else theme.text, RIGHT)


def _write_rule(painter: QPainter, box: QRect, text: str) -> None:
    """On two lines if need be. If something must go it is the middle, since neighbours differ at their ends."""
    text, colour = " ".join(text.split()), colours().text
    if QFontMetrics(font()).horizontalAdvance(text) <= box.width():
        write(painter, box, text, colour)
        return
    metrics, half = QFontMetrics(font(SMALL)), box.height() // 2
    fitting = metrics.elidedText(text, Qt.TextElideMode.ElideRight, box.width())
    if fitting == text:
        write(painter, box, text, colour, small=True)
        return
    place = fitting.rfind(" · ") + 2 if " · " in fitting else max(fitting.rfind(" "), 1)
    rest = metrics.elidedText(text[place:].strip(), Qt.TextElideMode.ElideLeft, box.width())
    write(painter, box.adjusted(0, 1, 0, -half), text[:place], colour, small=True)
    write(painter, box.adjusted(0, half, 0, 0), rest, colour, small=True)


def _write_action(painter: QPainter, box: QRect, action: str) -> None:
    theme = colours()
    if not action:
        write(painter, box, "Choose…", theme.disabled, small=True)
        return
    colour, width = theme.of_action(action), QFontMetrics(font(SMALL, True)).horizontalAdvance(action)
    pill = QRect(box.left(), box.center().y() - 9, min(width + 20, box.width()), 20)
    rounded(painter, pill, theme.tint(colour, 0.18), 10)
    write(painter, pill.adjusted(6, 0, -6, 0), action, colour, CENTRE, bold=True, small=True)
