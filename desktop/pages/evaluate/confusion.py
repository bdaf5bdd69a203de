"""The confusion matrix, with each class's recall beside it and its precision beneath."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from desktop.theme.colours import colours
from desktop.theme.fonts import NORMAL, font
from desktop.widgets.models import Answers, Index, Role, TableModel
from desktop.widgets.text import plain_tip
from dtengine.data.text import count_text, share_text
from dtengine.evaluation.classes import Confusion

_CELL_WIDTHS, _CELL_HEIGHTS = (62, 180), (28, 96)
_WIDEST_NAME = 130


class _Cells(TableModel):
    def __init__(self) -> None:
        super().__init__()
        self.show(Confusion([], np.zeros((0, 0))))

    def show(self, confusion: Confusion) -> None:
        size = len(confusion.names) + 1
        with self.resetting(size, size):
            self.names, self.counts = confusion.names, confusion.counts
            self._recall, self._precision = confusion.recall, confusion.precision

    def cell_answers(self, true: int, said: int) -> Answers:
        margin = len(self.names)
        if true == said == margin:
            return {}
        answers = self._margin(true, said) if margin in (true, said) else self._cell(true, said)
        return {**answers, Role.TextAlignmentRole: Qt.AlignmentFlag.AlignCenter}

    def heading_answers(self, section: int, is_column: bool) -> Answers:
        name = [*self.names, "Recall" if is_column else "Precision"][section]
        return {Role.DisplayRole: name, Role.ToolTipRole: plain_tip(name)}

    def _cell(self, true: int, said: int) -> Answers:
        theme, count = colours(), self.counts[true, said]
        share = count / (self.counts[true].sum() or 1)
        tint = theme.tint(theme.accent if true == said else theme.danger, 0.06 + 0.36 * share if count else 0)
        tip = f"{count_text(count, 'row')} of “{self.names[true]}” predicted as “{self.names[said]}”."
        return {
            Role.DisplayRole: count_text(count),
            Role.BackgroundRole: QColor(tint),
            Role.ForegroundRole: QColor(theme.text if count else theme.disabled),
            Role.FontRole: font(NORMAL, true == said),
            Role.ToolTipRole: plain_tip(tip + " Click to see them." * bool(count)),
        }

    def _margin(self, true: int, said: int) -> Answers:
        if true < said:
            share, tip = self._recall[true], f"Of the rows that are “{self.names[true]}”, the share found"
        else:
            share = self._precision[said]
            tip = f"Of the rows predicted as “{self.names[said]}”, the share right"
        return {
            Role.DisplayRole: share_text(share),
            Role.ForegroundRole: QColor(colours().muted),
            Role.ToolTipRole: plain_tip(tip),
        }


class ConfusionView(QTableView):
    cell_chosen = Signal(int, int)
    """The true class and the predicted one."""

    def __init__(self) -> None:
        super().__init__(wordWrap=False, cornerButtonEnabled=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName("Confusion matrix")
        self.cells = _Cells()
        self.setModel(self.cells)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.verticalHeader().setMaximumWidth(_WIDEST_NAME)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setTextElideMode(Qt.TextElideMode.ElideRight)
            header.setSectionsClickable(False)
        self.clicked.connect(self._choose)

    def show_confusion(self, confusion: Confusion) -> None:
        self.cells.show(confusion)
        self.updateGeometries()
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        room, count = self.maximumViewportSize(), self.cells.rowCount()
        self.horizontalHeader().setDefaultSectionSize(int(np.clip(room.width() // count, *_CELL_WIDTHS)))
        self.verticalHeader().setDefaultSectionSize(int(np.clip(room.height() // count, *_CELL_HEIGHTS)))

    def _choose(self, index: Index) -> None:
        true, said = index.row(), index.column()
        if index.isValid() and max(true, said) < len(self.cells.names) and self.cells.counts[true, said]:
            self.clearSelection()
            self.cell_chosen.emit(true, said)
