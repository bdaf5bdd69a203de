"""The grid under the mouse and the keyboard."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QContextMenuEvent,
    QFocusEvent,
    QFontMetrics,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
)
from PySide6.QtWidgets import QToolTip

from desktop.pages.data.sheet import Cell, Selection, Sheet
from desktop.pages.data.surface import (
    HEADING_HEIGHT,
    ROW_HEIGHT,
    SORT_SIZE,
    Surface,
    fitted_width,
    heading_tip,
)
from desktop.theme.fonts import font
from desktop.widgets.text import plain_tip
from dtengine.data.column import Column

_GRIP = 4
_LONGEST_TIP = 1000


class Grid(Surface):
    selected = Signal()
    sort_clicked = Signal(str)
    copy_pressed = Signal()
    menu_wanted = Signal(QPoint, object)
    """Where on the screen, and for which cell. None stands for the current column."""

    def __init__(self, sheet: Sheet) -> None:
        super().__init__(sheet)
        self._drag: Callable[[QPoint], None] | None = None
        self.setAccessibleName("The rows of the table")
        self.viewport().setMouseTracking(True)

    @property
    def column(self) -> Column:
        """The stored column of the current cell."""
        return self.sheet.table.stored[self.selection.current[1]]

    def select(self, anchor: Cell, current: Cell) -> None:
        self.selection = Selection(self.within(anchor), self.within(current))
        self.viewport().update()
        self.selected.emit()
        self._announce()

    def select_column(self, place: int, extend: bool = False) -> None:
        self.select((len(self.sheet.table), self.selection.anchor[1] if extend else place), (0, place))
        self.reveal_column(place)

    def select_all(self) -> None:
        self.select((len(self.sheet.table), len(self.sheet.table.stored)), (0, 0))

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self._announce()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if event.button() != Qt.MouseButton.LeftButton or self._is_blank(point):
            return
        extend = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        if (place := self._edge_at(point)) is not None:
            self._drag = lambda to: self.set_width(place, to.x() - self.heading_box(place).left())
        elif self._is_on_sort(point):
            self.sort_clicked.emit(self.sheet.table.stored[self.column_at(point.x())].name)
        elif point.y() < HEADING_HEIGHT and point.x() < self.gutter:
            self.select_all()
        else:
            pick = self._pick_row if point.x() < self.gutter else self._pick_cell
            pick = self._pick_column if point.y() < HEADING_HEIGHT else pick
            pick(point, extend)
            self._drag = partial(pick, extend=True)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (place := self._edge_at(event.position().toPoint())) is None:
            self.mousePressEvent(event)
        else:
            column = self.sheet.table.stored[place]
            self.set_width(place, fitted_width(column, QFontMetrics(font(bold=True))))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if self._drag:
            self._drag(point)
        elif self._edge_at(point) is not None:
            self.viewport().setCursor(Qt.CursorShape.SplitHCursor)
        elif self._is_on_sort(point):
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        else:
            self.viewport().unsetCursor()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drag = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_pressed.emit()
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self.select_all()
        elif step := self._step(event):
            row, place = self.selection.current
            extend = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self._go_to(self.within((row + step[0], place + step[1])), extend)
        else:
            event.ignore()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        cell = self.selection.current if len(self.sheet.table) else None
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            if self._is_blank(event.pos()):
                return
            cell = row, place = self.cell_at(event.pos())
            if event.pos().y() < HEADING_HEIGHT:
                if place not in self.selection.columns or len(self.selection.rows) < len(self.sheet.table):
                    self.select_column(place)
                cell = None
            elif row not in self.selection.rows or place not in self.selection.columns:
                self.select(cell, cell)
        self.menu_wanted.emit(event.globalPos(), cell)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), plain_tip(self._tip(event.pos())[:_LONGEST_TIP]), self)
            return True
        return super().viewportEvent(event)

    def _announce(self) -> None:
        """The cells are only paint, so a screen reader is told the current one."""
        if self.hasFocus() and len(self.sheet.table) and QAccessible.isActive():
            row, place = cell = self.within(self.selection.current)
            name, value = self.sheet.table.stored[place].name, self.sheet.text(cell) or "missing"
            text = f"{name}, row {self.sheet.stored_row(row) + 1:,}: {value}"
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text[:_LONGEST_TIP]))

    def _tip(self, point: QPoint) -> str:
        if self._is_blank(point):
            return ""
        if point.x() < self.gutter:
            return "Select all" if point.y() < HEADING_HEIGHT else "The row's number in the table as read"
        cell = self.cell_at(point)
        column = self.sheet.table.stored[cell[1]]
        if self._is_on_sort(point):
            return "Sort by this column: rising, falling, then as read"
        if point.y() < HEADING_HEIGHT:
            return heading_tip(self.sheet, column)
        return self.sheet.text(cell) or "Missing"

    def _step(self, event: QKeyEvent) -> Cell | None:
        rows, columns, key = len(self.sheet.table), len(self.sheet.table.stored), Qt.Key
        far = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
        down, across = (rows, columns) if far else (1, 1)
        steps = {
            key.Key_Up: (-down, 0),
            key.Key_Down: (down, 0),
            key.Key_Left: (0, -across),
            key.Key_Right: (0, across),
            key.Key_PageUp: (-self.rows_per_page, 0),
            key.Key_PageDown: (self.rows_per_page, 0),
            key.Key_Home: (-rows * far, -columns),
            key.Key_End: (rows * far, columns),
        }
        return steps.get(key(event.key()))

    def _go_to(self, cell: Cell, extend: bool) -> None:
        self.select(self.selection.anchor if extend else cell, cell)
        self.reveal_row(cell[0])
        self.reveal_column(cell[1])

    def _pick_cell(self, point: QPoint, extend: bool) -> None:
        self._go_to(self.cell_at(point), extend)

    def _pick_column(self, point: QPoint, extend: bool) -> None:
        self.select_column(self.column_at(point.x()), extend)

    def _pick_row(self, point: QPoint, extend: bool) -> None:
        row = self.cell_at(point)[0]
        self.select((self.selection.anchor[0] if extend else row, len(self.sheet.table.stored)), (row, 0))
        self.reveal_row(row)

    def _is_blank(self, point: QPoint) -> bool:
        columns = len(self.sheet.table.stored)
        bottom = HEADING_HEIGHT + len(self.rows_in_view) * ROW_HEIGHT
        return not columns or point.x() > self.heading_box(columns - 1).right() + _GRIP or point.y() >= bottom

    def _edge_at(self, point: QPoint) -> int | None:
        """The column whose right edge can be dragged here."""
        if point.y() >= HEADING_HEIGHT or point.x() < self.gutter or self._is_blank(point):
            return None
        place = self.column_at(point.x() - _GRIP)
        return place if abs(self.heading_box(place).right() - point.x()) <= _GRIP else None

    def _is_on_sort(self, point: QPoint) -> bool:
        if point.y() >= SORT_SIZE or point.x() < self.gutter or self._is_blank(point):
            return False
        return point.x() > self.heading_box(self.column_at(point.x())).right() - SORT_SIZE
