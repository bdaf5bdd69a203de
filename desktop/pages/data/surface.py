"""The grid's geometry and painting. Only what is in view is touched, so its size costs nothing.

QTableView keeps an entry for each row, and visits them all once a column is selected.
"""

from bisect import bisect_right
from itertools import accumulate

from PySide6.QtCore import QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from desktop.pages.data.sheet import Cell, Selection, Sheet
from desktop.theme.colours import colours
from desktop.theme.fonts import font
from desktop.theme.icons import icon
from desktop.widgets.painting import LEFT, RIGHT, write
from dtengine.data.column import Column
from dtengine.data.kinds import Kind, Role
from dtengine.data.summary import Summary, missing_text
from dtengine.data.text import figure_text, value_text
from dtengine.data.unfit import spread_sample

_NARROWEST = 48
_SIDEWAYS_STEP = 40
HEADING_HEIGHT, ROW_HEIGHT, _PADDING = 104, 26, 10
SORT_SIZE = 28
"""The square at the top right of a heading that sorts when clicked."""
KIND_NAMES = {
    Kind.NUMBER: "Number",
    Kind.CATEGORY: "Category",
    Kind.ORDERED: "Ordered category",
    Kind.DATE: "Date",
    Kind.TIME: "Time of day",
    Kind.DURATION: "Duration",
    Kind.TEXT: "Text",
}

_USUAL_WIDTHS = {Kind.NUMBER: 130, Kind.CATEGORY: 136, Kind.ORDERED: 136, Kind.DATE: 160, Kind.TEXT: 220}
_USUAL_WIDTHS |= {Kind.TIME: 130, Kind.DURATION: 136}
_WIDEST = 260
_WIDEST_FITTED = 600
_LONGEST_SHOWN = 200
_WIDEST_BAR = 22


class Surface(QAbstractScrollArea):
    view_changed = Signal()
    """Other columns may be in view."""

    def __init__(self, sheet: Sheet) -> None:
        super().__init__()
        self.sheet, self.selection = sheet, Selection()
        self._dragged_widths: dict[str, int] = {}
        self.gutter = 0
        self._edges = [0]
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.horizontalScrollBar().setSingleStep(_SIDEWAYS_STEP)

    @property
    def rows_in_view(self) -> range:
        first = self.verticalScrollBar().value()
        return range(first, min(first + self.rows_per_page + 1, len(self.sheet.table)))

    @property
    def columns_in_view(self) -> range:
        if not self.sheet.table.stored:
            return range(0)
        return range(self.column_at(self.gutter), self.column_at(self.viewport().width()) + 1)

    @property
    def rows_per_page(self) -> int:
        return max((self.viewport().height() - HEADING_HEIGHT) // ROW_HEIGHT, 1)

    def start_afresh(self) -> None:
        self.selection = Selection()
        self._dragged_widths.clear()
        self.verticalScrollBar().setValue(0)
        self.horizontalScrollBar().setValue(0)

    def lay_out(self) -> None:
        """Call it when the sheet has another table."""
        columns, metrics = self.sheet.table.stored, QFontMetrics(font(bold=True))
        widths = (self._dragged_widths.get(each.name) or _usual_width(each, metrics) for each in columns)
        self._edges = [0, *accumulate(widths)]
        self.gutter = metrics.horizontalAdvance(f"{len(columns[0]) if columns else 0:,}") + 2 * _PADDING + 4
        self._fit_scroll_bars()

    def set_width(self, place: int, width: int) -> None:
        width = self._dragged_widths[self.sheet.table.stored[place].name] = max(width, _NARROWEST)
        growth = width - self.heading_box(place).width()
        self._edges[place + 1 :] = [edge + growth for edge in self._edges[place + 1 :]]
        self._fit_scroll_bars()

    def column_at(self, x: int) -> int:
        """The nearest column."""
        offset = x - self.gutter + self.horizontalScrollBar().value()
        return min(max(bisect_right(self._edges, offset) - 1, 0), len(self._edges) - 2)

    def cell_at(self, point: QPoint) -> Cell:
        """The nearest cell."""
        row = self.verticalScrollBar().value() + (point.y() - HEADING_HEIGHT) // ROW_HEIGHT
        return self.within((row, self.column_at(point.x())))

    def within(self, cell: Cell) -> Cell:
        table = self.sheet.table
        return max(min(cell[0], len(table) - 1), 0), max(min(cell[1], len(table.stored) - 1), 0)

    def heading_box(self, place: int) -> QRect:
        left = self.gutter + self._edges[place] - self.horizontalScrollBar().value()
        return QRect(left, 0, self._edges[place + 1] - self._edges[place], HEADING_HEIGHT)

    def cell_box(self, cell: Cell) -> QRect:
        heading, down = self.heading_box(cell[1]), cell[0] - self.verticalScrollBar().value()
        return QRect(heading.left(), HEADING_HEIGHT + down * ROW_HEIGHT, heading.width(), ROW_HEIGHT)

    def reveal_row(self, row: int) -> None:
        bar = self.verticalScrollBar()
        bar.setValue(min(max(bar.value(), row + 1 - self.rows_per_page), row))

    def reveal_column(self, place: int) -> None:
        bar = self.horizontalScrollBar()
        bar.setValue(min(max(bar.value(), self._edges[place + 1] - bar.pageStep()), self._edges[place]))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scroll_bars()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.viewport().update()
        if dx:
            self.view_changed.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(colours().surface))
            if self.sheet.table.stored:
                self._paint_columns(painter)
                self._paint_row_numbers(painter)

    def _fit_scroll_bars(self) -> None:
        room = self.viewport().width() - self.gutter
        for bar, page, total in (
            (self.verticalScrollBar(), self.rows_per_page, len(self.sheet.table)),
            (self.horizontalScrollBar(), room, self._edges[-1]),
        ):
            bar.setPageStep(page)
            bar.setMaximum(max(total - page, 0))
        self.viewport().update()
        self.view_changed.emit()

    def _paint_columns(self, painter: QPainter) -> None:
        theme, sheet, rows, selection = colours(), self.sheet, self.rows_in_view, self.selection
        stored_rows, line = sheet.stored_rows(rows), QColor(theme.border)
        chosen = range(max(rows.start, selection.rows.start), min(rows.stop, selection.rows.stop))
        bottom = HEADING_HEIGHT + len(rows) * ROW_HEIGHT
        for place in self.columns_in_view:
            column, heading = sheet.table.stored[place], self.heading_box(place)
            is_current = place == selection.current[1]
            painter.fillRect(heading, QColor(theme.accent_soft if is_current else theme.canvas))
            _draw_heading(painter, heading, sheet, column)
            if chosen and place in selection.columns:
                block = self.cell_box((chosen[0], place)).united(self.cell_box((chosen[-1], place)))
                painter.fillRect(block, QColor(theme.accent_soft))
            values = column.values[stored_rows].tolist()
            _draw_cells(painter, self.cell_box((rows.start, place)), sheet, column, values)
            painter.fillRect(heading.right(), 0, 1, bottom, line)
        right = min(self.gutter + self._edges[-1], self.viewport().width())
        for y in range(HEADING_HEIGHT, bottom + 1, ROW_HEIGHT):
            painter.fillRect(0, y - 1, right, 1, line)
        if self.hasFocus() and selection.current[0] in rows:
            painter.setPen(QColor(theme.accent))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(self.cell_box(selection.current).adjusted(0, 0, -1, -1))

    def _paint_row_numbers(self, painter: QPainter) -> None:
        theme, rows, height = colours(), self.rows_in_view, self.viewport().height()
        painter.fillRect(0, 0, self.gutter, height, QColor(theme.canvas))
        painter.fillRect(self.gutter - 1, 0, 1, height, QColor(theme.border))
        box = QRect(0, HEADING_HEIGHT, self.gutter - _PADDING, ROW_HEIGHT)
        for row, stored in zip(rows, self.sheet.stored_rows(rows).tolist(), strict=True):
            colour = theme.accent if row in self.selection.rows else theme.muted
            write(painter, box, f"{stored + 1:,}", colour, RIGHT, small=True)
            box.translate(0, ROW_HEIGHT)


def _usual_width(column: Column, metrics: QFontMetrics) -> int:
    named = metrics.horizontalAdvance(column.name[:_LONGEST_SHOWN]) + _PADDING + SORT_SIZE + 4
    return min(max(named, _USUAL_WIDTHS[column.kind]), _WIDEST)


def fitted_width(column: Column, metrics: QFontMetrics) -> int:
    texts = [column.name, *(value_text(column, value) for value in spread_sample(column.values, 100))]
    widest = max(metrics.horizontalAdvance(text[:_LONGEST_SHOWN]) for text in texts)
    return min(widest + _PADDING + SORT_SIZE + 4, _WIDEST_FITTED)


def heading_tip(sheet: Sheet, column: Column) -> str:
    summary = sheet.summaries.get(column.name)
    lines = [
        column.name,
        column.label,
        summary.text if summary else "",
        sheet.flag(column),
        "Click to prepare this column.",
    ]
    return "\n".join(filter(None, lines))


def _draw_heading(painter: QPainter, box: QRect, sheet: Sheet, column: Column) -> None:
    theme, role, summary = colours(), sheet.role(column), sheet.summaries.get(column.name)
    left, width = box.left() + _PADDING, box.width() - 2 * _PADDING
    name_box = QRect(left, 6, box.width() - _PADDING - SORT_SIZE, 20)
    write(
        painter,
        name_box,
        column.name,
        theme.muted if role is Role.IGNORED else theme.text,
        bold=True,
        is_name=True,
    )
    if sheet.sort and sheet.sort.name == column.name:
        arrow = icon("arrow-down" if sheet.sort.descending else "arrow-up", "accent")
    else:
        arrow = icon("arrows-down-up", "disabled")
    arrow.paint(painter, QRect(box.right() - 22, 9, 14, 14))

    kind = "Bands" if column.recipe.band_edges else column.kind.title()
    write(painter, QRect(left, 26, width, 16), kind, theme.muted, small=True)
    badge, colour = _badge(sheet, column, role)
    if summary:
        write(painter, QRect(left, 84, width, 16), missing_text(summary), theme.muted, small=True)
        bar_colour = colour if badge else theme.tint(theme.muted, 0.6)
        _draw_bars(painter, QRectF(left, 48, width, 32), summary, bar_colour)
    taken = painter.fontMetrics().horizontalAdvance(kind) + 4
    badge_box = QRect(left + taken, 26, width - taken + 4, 16)
    colour = theme.muted if role is Role.IGNORED else colour
    write(painter, badge_box, badge, colour, RIGHT, bold=True, small=True)


def _draw_cells(painter: QPainter, box: QRect, sheet: Sheet, column: Column, values: list[float]) -> None:
    """`box` is that of the first cell."""
    theme, metrics = colours(), QFontMetrics(font())
    colour = theme.muted if sheet.role(column) is Role.IGNORED else theme.text
    is_number = column.kind is Kind.NUMBER or column.kind.is_clock
    box = box.adjusted(_PADDING, 0, -_PADDING, 0)
    for value in values:
        text = value_text(column, value)
        if is_number and metrics.horizontalAdvance(text) > box.width():
            # Cutting a number short could hide its size.
            text = f"≈ {figure_text(column, value)}"
        write(painter, box, text or "–", colour if text else theme.disabled, RIGHT if is_number else LEFT)
        box.translate(0, ROW_HEIGHT)


def _badge(sheet: Sheet, column: Column, role: Role) -> tuple[str, str]:
    theme = colours()
    if column.name in sheet.leaks:
        return "Give-away", theme.warning
    if role is Role.IGNORED:
        return "Ignored" if column.role is Role.IGNORED else "Left out", theme.edge
    return "" if role is Role.INPUT else role.title(), theme.accent


def _draw_bars(painter: QPainter, box: QRectF, summary: Summary, colour: str) -> None:
    counts = [count for _, count in summary.bars]
    step = min(box.width() / max(len(counts), 1), _WIDEST_BAR)
    for place, count in enumerate(counts):
        if count:
            height = max(round(box.height() * count / max(counts)), 1)
            left, right = (round(box.left() + edge * step) for edge in (place, place + 1))
            painter.fillRect(QRectF(left, box.bottom() - height, right - left - 1, height), QColor(colour))
