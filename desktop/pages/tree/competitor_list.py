"""The splits that a node could have, each with a bar for its gain or, under CHAID, its significance."""

from typing import Any

import numpy as np
from PySide6.QtCore import QRect, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QListView

from desktop.theme.colours import colours
from desktop.widgets.models import Index, Role
from desktop.widgets.painting import RIGHT, CellState, Painted, bar, rounded, write
from desktop.widgets.text import plain_tip
from dtengine.costs.prices import Costs
from dtengine.edit.competitors import Competitor

_ROW_HEIGHT, _ROWS_SHOWN = 24, 5
_GAIN_WIDTH, _P_WIDTH, _BAR_WIDTH, _COST_WIDTH, _PADDING = 46, 60, 64, 58, 6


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
    picked = Signal()
    used = Signal()

    def __init__(self) -> None:
        super().__init__(uniformItemSizes=True)
        self.listed: list[Competitor] = []
        self.costs, self.highest = Costs(), 0.0
        self._model = _Competitors(self)
        self.setModel(self._model)
        self.setItemDelegate(Painted(self, self._paint_line, lambda _: _ROW_HEIGHT))
        self.setAccessibleName("Rival splits")
        self.setToolTip("The best split of each input at this node")
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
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
        self._model.setStringList(texts)
        if competitors:
            self.setFixedHeight(_ROW_HEIGHT * min(len(competitors), _ROWS_SHOWN))
            self.setCurrentIndex(self._model.index(texts.index(current) if current in texts else 0))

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
        if self.costs:
            write(painter, box, self.costs.text(competitor.cost), theme.muted, RIGHT, small=True)
            box.adjust(0, 0, -_COST_WIDTH, 0)
        figure = competitor.test.p_text if competitor.test else short_gain_text(competitor.gain)
        write(painter, box, figure, theme.text, RIGHT)
        room = _P_WIDTH if competitor.test else _GAIN_WIDTH
        width = _BAR_WIDTH * 2 // 3 if self.costs else _BAR_WIDTH
        track = box.adjusted(box.width() - room - width, 7, -room, -7)
        colour = theme.accent if competitor.in_use else theme.edge
        bar(painter, track, _merit(competitor) / (self.highest or 1), colour)
        box.setRight(track.left() - _PADDING)
        write(painter, box, competitor.text, theme.text, bold=competitor.in_use)


def _merit(competitor: Competitor) -> float:
    return max(-competitor.test.log_p, 0.0) if competitor.test else competitor.gain


def short_gain_text(gain: float) -> str:
    return f"{gain:.3f}" if gain >= 0.0005 or gain <= 1e-12 else "<0.001"
