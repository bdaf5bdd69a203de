"""The grid of a banner. Its labels, groups and questions stay in view."""

import math
from collections.abc import Callable

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter
from PySide6.QtWidgets import QHeaderView, QTableView

from desktop.theme.colours import colours
from desktop.theme.fonts import NORMAL, SMALL, font
from desktop.widgets.models import Answers, Index, Role, TableModel
from desktop.widgets.painting import CENTRE, LEFT, RIGHT, CellState, Painted, rule_below, write
from desktop.widgets.text import plain_tip
from dtengine.stats.layout import SMALL_MARK, Layout, Line

_LINE, _GROUP_LINE, _PADDING, _GAP = 26, 22, 10, 4
_WIDEST_LABEL, _WIDEST_HEADING, _WIDEST_MARKS = 220, 130, 110
_TINT = 0.12


class BannerLines(TableModel):
    def __init__(self) -> None:
        super().__init__()
        self.banner = Layout("", (), (), ())
        self.lines: list[Line] = []
        """A question's line has no figures."""

    def show_banner(self, banner: Layout) -> None:
        lines = [line for block in banner.blocks for line in (Line(block.title, ()), *block.lines)]
        with self.resetting(len(lines), len(banner.headings)):
            self.banner, self.lines = banner, lines

    def cell_answers(self, row: int, column: int) -> Answers:
        line, headings = self.lines[row], self.banner.headings
        if not line.figures:
            return {Role.ToolTipRole: plain_tip(line.label)}
        figure = line.figures[column]
        tip = [f"{line.label}, {headings[column].label}: {figure.text(with_count=True)}"]
        if lower := [each.text for each in headings if each.letter in figure.marks.split()]:
            tip.append(f"Significantly higher than {', '.join(lower)}")
        elif figure.marks == SMALL_MARK:
            tip.append("The base is too small to test")
        text = figure.marked_text(self.banner.with_counts)
        return {Role.DisplayRole: text, Role.ToolTipRole: plain_tip("\n".join(tip))}

    def heading_answers(self, section: int, is_column: bool) -> Answers:
        text = self.banner.headings[section].text if is_column else self.lines[section].label
        return {Role.DisplayRole: text, Role.ToolTipRole: plain_tip(text)}


class BannerGrid(QTableView):
    def __init__(self) -> None:
        super().__init__(showGrid=False, cornerButtonEnabled=False)
        self.lines = BannerLines()
        self._mark_widths: list[int] = []
        self.setHorizontalHeader(_PaintedHeader(Qt.Orientation.Horizontal, self._paint_heading))
        self.setVerticalHeader(_PaintedHeader(Qt.Orientation.Vertical, self._paint_label))
        self.horizontalHeader().setFixedHeight(_GROUP_LINE + _LINE)
        self.setModel(self.lines)
        self.setItemDelegate(Painted(self, self._paint_cell))
        self.setAccessibleName("The banner")
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        # The questions stay put while the figures scroll.
        self.horizontalScrollBar().valueChanged.connect(lambda: self.viewport().update())

    def show_banner(self, banner: Layout) -> None:
        self.lines.show_banner(banner)
        width = QFontMetrics(font(NORMAL, bold=True)).horizontalAdvance
        small_width = QFontMetrics(font(SMALL, bold=True)).horizontalAdvance
        lines = [line for line in self.lines.lines if line.figures]
        self._mark_widths = []
        for place, heading in enumerate(banner.headings):
            figures = [line.figures[place] for line in lines]
            marks = max(map(small_width, {heading.letter, *(each.marks for each in figures)}))
            self._mark_widths.append(min(marks + 2, _WIDEST_MARKS) + 2 * _GAP)
            # The largest figure of each unit stands for all, since wording every one would stall the window.
            known = (each for each in figures if not math.isnan(each.value))
            largest = {each.unit: each for each in sorted(known, key=lambda each: abs(each.value))}
            texts = ["100.0%", *(each.text(banner.with_counts) + "0" for each in largest.values())]
            if banner.with_counts and "count" in largest:
                texts.append(f"{largest['count'].text()} (100.0%)")
            widest = max(min(width(heading.label), _WIDEST_HEADING), *map(width, texts))
            self.setColumnWidth(place, widest + _PADDING + self._mark_widths[-1])
        labels = max(map(width, {line.label for line in lines}))
        self.verticalHeader().setFixedWidth(min(labels, _WIDEST_LABEL) + 2 * _PADDING)
        self.updateGeometries()

    def _paint_cell(self, painter: QPainter, box: QRect, index: Index, state: CellState) -> None:
        theme, line, place = colours(), self.lines.lines[index.row()], index.column()
        if not line.figures:
            self._paint_question(painter, box, line.label, -self.verticalHeader().width())
            return
        figure = line.figures[place]
        is_higher = figure.is_higher
        painter.fillRect(box, theme.tint(theme.accent, _TINT) if is_higher else theme.surface)
        rule_below(painter, box, theme.border)
        text_box, mark_box = self._parted(box, place)
        colour = theme.muted if line.kind == "base" else theme.text
        write(
            painter,
            text_box,
            figure.text(self.lines.banner.with_counts),
            colour,
            RIGHT,
            line.kind == "summary",
        )
        write(painter, mark_box, figure.marks, theme.accent if is_higher else theme.text, LEFT, True, True)
        self._paint_divider(painter, box, place)

    def _paint_label(self, painter: QPainter, box: QRect, row: int) -> None:
        theme, line = colours(), self.lines.lines[row]
        if not line.figures:
            self._paint_question(painter, box, line.label, 0)
            return
        painter.fillRect(box, theme.surface)
        rule_below(painter, box, theme.border)
        colour = theme.muted if line.kind == "base" else theme.text
        write(painter, box.adjusted(_PADDING, 0, -_GAP, 0), line.label, colour, LEFT, line.kind == "summary")

    def _paint_question(self, painter: QPainter, box: QRect, text: str, left: int) -> None:
        """It runs across the labels and the cells, each of which paints its own part."""
        painter.setClipRect(box)
        painter.fillRect(box, colours().hover)
        room = self.verticalHeader().width() + min(self.viewport().width(), self.horizontalHeader().length())
        whole = QRect(left + _PADDING, box.top(), room - 2 * _PADDING, box.height())
        write(painter, whole, text, colours().text, LEFT, bold=True)

    def _paint_heading(self, painter: QPainter, box: QRect, place: int) -> None:
        theme, banner = colours(), self.lines.banner
        heading, span = banner.headings[place], next(each for each in banner.spans if place in each)
        painter.setClipRect(box)
        painter.fillRect(box, theme.surface)
        left = self.columnViewportPosition(span.start)
        group_box = QRect(left, box.top(), sum(map(self.columnWidth, span)), _GROUP_LINE)
        write(painter, group_box, heading.group, theme.muted, CENTRE, small=True)
        text_box, mark_box = self._parted(box.adjusted(0, _GROUP_LINE, 0, 0), place)
        write(painter, text_box, heading.label, theme.text, RIGHT, bold=True)
        write(painter, mark_box, heading.letter, theme.accent, LEFT, True, True)
        rule_below(painter, box, theme.edge)
        self._paint_divider(painter, box, place)

    def _paint_divider(self, painter: QPainter, box: QRect, place: int) -> None:
        headings = self.lines.banner.headings
        if place and headings[place].group != headings[place - 1].group:
            painter.fillRect(QRect(box.left(), box.top(), 1, box.height()), colours().edge)

    def _parted(self, box: QRect, place: int) -> tuple[QRect, QRect]:
        """The room for a figure, and for its marks."""
        marks = self._mark_widths[place]
        return box.adjusted(0, 0, -marks, 0), box.adjusted(box.width() - marks + _GAP, 0, 0, 0)


class _PaintedHeader(QHeaderView):
    def __init__(self, orientation: Qt.Orientation, paint: Callable[[QPainter, QRect, int], None]) -> None:
        super().__init__(orientation)
        self._paint = paint
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setDefaultSectionSize(_LINE)

    def sizeHint(self) -> QSize:
        return self.minimumSize()  # the grid fixes it, where Qt would measure every label

    def paintSection(self, painter: QPainter, box: QRect, section: int) -> None:
        self._paint(painter, box, section)
