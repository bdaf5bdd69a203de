"""The splits that a node could have, each with a bar for its gain or, under CHAID, its significance."""

from typing import Any

import numpy as np
from PySide6.QtCore import QRect, QStringListModel, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QPainter
from PySide6.QtWidgets import QListView

from desktop.theme.colours import colours
from desktop.theme.fonts import font
from desktop.widgets.buttons import button
from desktop.widgets.layout import SIDE_PANEL_WIDTH
from desktop.widgets.models import Index, Role
from desktop.widgets.painting import RIGHT, CellState, Painted, bar, rounded, write
from desktop.widgets.text import plain_tip
from dtengine.costs.prices import Costs
from dtengine.edit.competitors import Competitor

_LINE_HEIGHT, _BAR_HEIGHT, _PADDING = 17, 3, 6
_FIGURE_WIDTH, _COST_WIDTH = 54, 58
_ROOM = SIDE_PANEL_WIDTH - 60 - _FIGURE_WIDTH
"""For a split's words, within the inspector's margins and scroll bar."""
_FIRST_SHOWN, _MORE_SHOWN, _MOST_LINES = 6, 20, 4
_WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignLeft


class _Competitors(QStringListModel):
    def __init__(self, view: "CompetitorList") -> None:
        super().__init__(view)
        self._view = view

    def data(self, index: Index, role: int = 0) -> Any:
        if role == Role.AccessibleTextRole:
            return self._view.describe(index.row())
        if role == Role.ToolTipRole:
            return plain_tip(f"{self._view.describe(index.row())}\nClick to see it. Double-click to use it.")
        return super().data(index, role)


class CompetitorList(QListView):
    """As tall as its lines, since the inspector does the scrolling. `more` shows further ones."""

    picked = Signal()
    used = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.listed: list[Competitor] = []
        self.costs, self.highest = Costs(), 0.0
        self._model, self._heights = _Competitors(self), list[int]()
        self.more = button("", "List more of the inputs' splits", self._show_more, "link")
        self.setModel(self._model)
        self.setItemDelegate(Painted(self, self._paint_line, lambda position: self._heights[position]))
        self.setAccessibleName("Rival splits")
        self.setToolTip("The best split of each input at this node")
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAutoScroll(False)
        self.selectionModel().currentChanged.connect(self.picked)
        self.doubleClicked.connect(self.used)

    @property
    def current(self) -> Competitor | None:
        return self.listed[self.currentIndex().row()] if self.currentIndex().isValid() else None

    def list_competitors(self, competitors: list[Competitor], costs: Costs, current: str = "") -> None:
        """`current` is the text of the one to select, if not the first."""
        self._model.setStringList([])
        self.listed, self.costs = competitors, costs
        self.highest = max(map(_merit, competitors), default=0.0)
        texts = [each.text for each in competitors]
        position = texts.index(current) if current in texts else 0
        self._show(max(_FIRST_SHOWN, position + 1), position)

    def _show_more(self) -> None:
        self._show(len(self._heights) + _MORE_SHOWN, self.currentIndex().row())

    def _show(self, count: int, current: int) -> None:
        texts, metrics = [each.text for each in self.listed[:count]], QFontMetrics(font(bold=True))
        room = QRect(0, 0, _ROOM - _COST_WIDTH * bool(self.costs), 0)
        lines = (metrics.boundingRect(room, _WRAPPED, text).height() // metrics.height() for text in texts)
        self._heights = [min(each, _MOST_LINES) * _LINE_HEIGHT + _BAR_HEIGHT + _PADDING for each in lines]
        self._model.setStringList(texts)
        self.more.setText(f"{len(self.listed) - len(texts):,} more")
        self.more.setVisible(len(texts) < len(self.listed))
        if texts:
            self.setFixedHeight(sum(self._heights))
            self.setCurrentIndex(self._model.index(current))

    def describe(self, position: int) -> str:
        competitor = self.listed[position]
        lines = [competitor.text + (" (in use)" if competitor.in_use else ""), f"Gain: {competitor.gain:.4g}"]
        if self.costs:
            lines.append(f"Cost of the test here: {self.costs.text(competitor.cost)}")
        if competitor.test:
            lines.append(str(competitor.test))
        if competitor.score == -np.inf:
            lines.append("The method would refuse it, as no better than chance.")
        elif not competitor.test and abs(competitor.score - competitor.gain) > 1e-9:
            lines.append(f"Score, by which the method ranks: {competitor.score:.4g}")
        return "\n".join(lines)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.used.emit()
        else:
            super().keyPressEvent(event)

    def _paint_line(self, painter: QPainter, line: QRect, index: Index, state: CellState) -> None:
        theme, competitor, box = colours(), self.listed[index.row()], line.adjusted(_PADDING, 0, -_PADDING, 0)
        if state & CellState.State_Selected:
            rounded(painter, line, theme.accent_soft if self.hasFocus() else theme.hover, 5)
        box.adjust(0, 2, 0, -_PADDING)
        top = QRect(box.x(), box.y(), box.width(), _LINE_HEIGHT)
        if self.costs:
            write(painter, top, self.costs.text(competitor.cost), theme.muted, RIGHT, small=True)
            top.adjust(0, 0, -_COST_WIDTH, 0)
        figure = competitor.test.p_text if competitor.test else short_gain_text(competitor.gain)
        write(painter, top, figure, theme.text, RIGHT)
        box.setRight(top.right() - _FIGURE_WIDTH)
        painter.setFont(font(bold=competitor.in_use))
        painter.drawText(box, _WRAPPED, competitor.text)
        track = QRect(box.x(), box.bottom() + 1, box.width(), _BAR_HEIGHT)
        bar(
            painter,
            track,
            _merit(competitor) / (self.highest or 1),
            theme.accent if competitor.in_use else theme.edge,
        )


def _merit(competitor: Competitor) -> float:
    return max(-competitor.test.log_p, 0.0) if competitor.test else competitor.gain


def short_gain_text(gain: float) -> str:
    return f"{gain:.3f}" if gain >= 0.0005 or gain <= 1e-12 else "<0.001"
