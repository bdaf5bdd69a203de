"""The grid of a contingency table, with its layers one below another. Its labels stay in view."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from desktop.theme.colours import Colours, colours
from desktop.theme.fonts import NORMAL, font
from desktop.widgets.crosstab.display import Cell, Display, surprise_colour
from desktop.widgets.models import Index, Role, TableModel
from desktop.widgets.painting import CENTRE, LEFT, RIGHT, CellState, Painted, rule_below, write
from desktop.widgets.text import ElidedLabel, plain_tip
from dtengine.stats.association import Counts
from dtengine.stats.crosstab import Measure
from dtengine.stats.layout import Figure
from dtengine.threads import cached_property

_LONGEST_UNBROKEN = 8
_LINE, _NAME_LINE, _PADDING = 28, 20, 10
_WIDEST_LABEL, _WIDEST_HEADING, _WIDEST_COLUMN, _NARROWEST_COLUMN = 170, 130, 150, 44
_SECOND_LINE = 15
_LABELS_MEASURED = 200
SHADE_DEPTH = 0.45


@dataclass(frozen=True, eq=False)
class GridColumn:
    heading: str
    figures: Counts
    """Rows with their margin × layers."""
    text: Callable[[float], str]
    level: int
    """Of the table's columns, or their margin."""
    shaded: bool = False
    strong: bool = False
    counts: Counts | None = None
    """Set if each share is shown with its count."""

    def cell_text(self, row: int, layer: int) -> str:
        figure = self.figures[row, layer]
        if self.counts is None:
            return self.text(figure)
        return Figure(figure, "share", self.counts[row, layer]).text(with_count=True)

    @cached_property
    def heading_lines(self) -> list[str]:
        """Two lines for a long heading, which lets more columns fit."""
        breaks = [found.end() for found in re.finditer(r"(?<=\w)( |[_-](?=\D))", self.heading)]
        if len(self.heading) <= _LONGEST_UNBROKEN or not breaks:
            return [self.heading]
        at = min(breaks, key=lambda place: abs(2 * place - len(self.heading)))
        return [self.heading[:at].rstrip(), self.heading[at:]]

    @property
    def longest_text(self) -> str:
        if self.counts is not None:
            return Figure(1, "share", self.counts.max()).text(with_count=True)
        known = np.nan_to_num(self.figures)
        return max((self.text(known.min()), self.text(known.max())), key=len)


def grid_columns(display: Display) -> list[GridColumn]:
    table, shown = display.table, display.measure
    if len(table.axes) == 1:
        columns = []
        for each in table.side_by_side(shown):
            figures, text = display.figures[each][:, 0], partial(display.text, measure=each)
            columns.append(GridColumn(table.heading(each), figures, text, level=0, shaded=each is shown))
        return columns
    labels, figures = table.axes[1].labels, display.figures[shown]
    levels = [
        GridColumn(label, figures[:, i], display.text, i, shaded=True) for i, label in enumerate(labels)
    ]
    levels.append(GridColumn("Total", figures[:, -1], display.text, len(labels), strong=True))
    if display.with_counts:
        return [replace(each, counts=display.figures[Measure.COUNT][:, each.level]) for each in levels]
    return levels


class Lines(TableModel):
    def __init__(self) -> None:
        super().__init__()
        self.display: Display | None = None
        self.columns: Sequence[GridColumn] = ()
        self._rows = self._titles = 0

    def show_table(self, display: Display, columns: Sequence[GridColumn]) -> None:
        n_rows, n_layers = columns[0].figures.shape
        n_titles = len(display.table.axes[2:])
        with self.resetting((n_rows + n_titles) * n_layers, len(columns)):
            self.display, self.columns, self._rows, self._titles = display, columns, n_rows, n_titles

    def place(self, line: int) -> tuple[int, int]:
        """A line's row and layer. The row is -1 on the line of a layer's title."""
        layer, row = divmod(line, self._rows + self._titles)
        return row - self._titles, layer

    def is_total(self, line: int) -> bool:
        return self.place(line)[0] == self._rows - 1

    def cell(self, index: Index) -> Cell | None:
        if not index.isValid():
            return None
        row, layer = self.place(index.row())
        return None if row < 0 else Cell(row, self.columns[index.column()].level, layer)

    def index_of(self, cell: Cell) -> QModelIndex:
        return self.index(cell.layer * (self._rows + self._titles) + self._titles + cell.row, cell.column)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if self.display is None or (cell := self.cell(index)) is None:
            return None
        if role == Role.DisplayRole:
            return self.columns[index.column()].cell_text(cell.row, cell.layer)
        return plain_tip(self.display.tip(cell)) if role == Role.ToolTipRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.ToolTipRole:
            return plain_tip(self.headerData(section, orientation))
        if self.display is None or role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return self.columns[section].heading
        (row, layer), axes = self.place(section), self.display.table.axes
        if row < 0:
            return f"{axes[2].name}: {axes[2].labels[layer]}"
        return "Total" if self.is_total(section) else axes[0].labels[row]


class TableGrid(QTableView):
    cell_chosen = Signal(object)
    cell_opened = Signal(object)
    """A double click, or Enter."""

    def __init__(self) -> None:
        super().__init__(showGrid=False, cornerButtonEnabled=False)
        self.lines, self.is_shaded = Lines(), True
        self._widths: list[int] = []
        self.setHorizontalHeader(_ColumnLabels(self.lines))
        self.setVerticalHeader(_RowLabels(self.lines))
        self.setModel(self.lines)
        self.setItemDelegate(Painted(self, self._paint_cell))
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self._corner = ElidedLabel(look="small")
        self._corner.setParent(self)
        self.selectionModel().selectionChanged.connect(self._report_selection)
        self.activated.connect(self._open)
        # The attribute's name stays put while its labels scroll.
        self.horizontalScrollBar().valueChanged.connect(lambda: self.horizontalHeader().viewport().update())

    @property
    def wanted_width(self) -> int:
        return self.verticalHeader().width() + sum(self._widths) + self.verticalScrollBar().sizeHint().width()

    def show_table(self, display: Display, more_columns: Sequence[GridColumn] = ()) -> None:
        columns, axes = [*grid_columns(display), *more_columns], display.table.axes
        self.lines.show_table(display, columns)
        self.setAccessibleName(display.title)
        width = QFontMetrics(font(NORMAL, bold=True)).horizontalAdvance
        self._widths = []
        for each in columns:
            heading = min(max(map(width, each.heading_lines)), _WIDEST_HEADING)
            self._widths.append(max(heading, width(each.longest_text)) + 2 * _PADDING)
        labels = ["Total", axes[0].name, *axes[0].labels[:_LABELS_MEASURED]]
        labels += [f"{axis.name}: {label}" for axis in axes[2:] for label in axis.labels]
        side, top = min(max(map(width, labels)), _WIDEST_LABEL) + 2 * _PADDING, _NAME_LINE * (len(axes) > 1)
        top += _SECOND_LINE * any(len(each.heading_lines) > 1 for each in columns)
        self.verticalHeader().setFixedWidth(side)
        self.horizontalHeader().setFixedHeight(top + _LINE)
        self._corner.setText(axes[0].name)
        self._corner.setGeometry(_PADDING, top, side - _PADDING, _LINE)
        self.updateGeometries()
        self._fit_columns()

    def set_shaded(self, is_shaded: bool) -> None:
        self.is_shaded = is_shaded
        self.viewport().update()

    def select(self, cell: Cell) -> None:
        self.setCurrentIndex(self.lines.index_of(cell))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()
        for index in self.selectedIndexes():
            self.scrollTo(index)

    def _fit_columns(self) -> None:
        widths = [max(width, _NARROWEST_COLUMN) for width in self._widths]
        spare = max(self.viewport().width() - sum(widths), 0) // max(len(widths), 1)
        for column, width in enumerate(widths):
            self.setColumnWidth(column, max(min(width + spare, _WIDEST_COLUMN), width))

    def _report_selection(self) -> None:
        if (chosen := self.selectedIndexes()) and (cell := self.lines.cell(chosen[0])):
            self.cell_chosen.emit(cell)

    def _open(self, index: QModelIndex) -> None:
        if cell := self.lines.cell(index):
            self.cell_opened.emit(cell)

    def _paint_cell(self, painter: QPainter, box: QRect, index: Index, state: CellState) -> None:
        lines, theme = self.lines, colours()
        cell, column = lines.cell(index), lines.columns[index.column()]
        if cell is None or lines.display is None:
            painter.fillRect(box, theme.hover)
            return
        is_total = lines.is_total(index.row())
        is_shaded = self.is_shaded and column.shaded and not is_total
        painter.fillRect(box, _shade(lines.display, cell, theme) if is_shaded else theme.surface)
        rule_below(painter, box, theme.edge if lines.is_total(index.row() + 1) else theme.border)
        colour = theme.text if column.figures[cell.row, cell.layer] else theme.muted
        text_box = box.adjusted(0, 0, -_PADDING, 0)
        write(painter, text_box, lines.data(index), colour, RIGHT, bold=is_total or column.strong)
        if state & CellState.State_Selected:
            painter.setPen(QPen(QColor(theme.accent), 2, j=Qt.PenJoinStyle.MiterJoin))
            painter.drawRect(box.adjusted(1, 1, -1, -1))


def _shade(display: Display, cell: Cell, theme: Colours) -> str:
    if display.measure is Measure.MEAN:
        return display.heat(cell, theme, SHADE_DEPTH)
    return surprise_colour(display.surprises[cell] * SHADE_DEPTH, theme)


class _Labels(QHeaderView):
    def __init__(self, orientation: Qt.Orientation, lines: Lines) -> None:
        super().__init__(orientation)
        self.lines = lines
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setDefaultSectionSize(_LINE)

    def sizeHint(self) -> QSize:
        return self.minimumSize()  # the grid fixes it, where Qt would measure every label


class _RowLabels(_Labels):
    def __init__(self, lines: Lines) -> None:
        super().__init__(Qt.Orientation.Vertical, lines)

    def paintSection(self, painter: QPainter, box: QRect, line: int) -> None:
        theme, is_title = colours(), self.lines.place(line)[0] < 0
        painter.fillRect(box, theme.hover if is_title else theme.surface)
        if not is_title:
            rule_below(painter, box, theme.edge if self.lines.is_total(line + 1) else theme.border)
        text, bold = self.lines.headerData(line, self.orientation()), is_title or self.lines.is_total(line)
        write(painter, box.adjusted(_PADDING, 0, -4, 0), text, theme.text, LEFT, bold=bold)


class _ColumnLabels(_Labels):
    def __init__(self, lines: Lines) -> None:
        super().__init__(Qt.Orientation.Horizontal, lines)

    def paintSection(self, painter: QPainter, box: QRect, column: int) -> None:
        theme = colours()
        painter.fillRect(box, theme.surface)
        rule_below(painter, box, theme.edge)
        text_box = box.adjusted(4, box.height() - _LINE, -_PADDING, 0)
        for line in reversed(self.lines.columns[column].heading_lines):
            write(painter, text_box, line, theme.text, RIGHT, bold=True)
            text_box.translate(0, -_SECOND_LINE)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        for axis in self.lines.display.table.axes[1:2] if self.lines.display else ():
            right = min(self.sectionViewportPosition(len(axis)), self.width())
            box = QRect(_PADDING, 0, right - _PADDING, _NAME_LINE)
            with QPainter(self.viewport()) as painter:
                write(painter, box, axis.name, colours().muted, CENTRE, small=True)
                rule_below(painter, box, colours().border)
