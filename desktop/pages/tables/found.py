"""The list of the best tables, each with a bar."""

from typing import NamedTuple

import pandas as pd
from PySide6.QtCore import QRect, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from desktop.pages.tables.counting import Names
from desktop.theme.colours import colours
from desktop.theme.fonts import font
from desktop.widgets.figures import gain_text
from desktop.widgets.models import Index
from desktop.widgets.painting import RIGHT, bar, rounded, write
from desktop.widgets.text import plain_tip
from dtengine.data.text import share_text

_LINE, _PADDING, _FIGURE_WIDTH, _TEXT_WIDTH = 18, 5, 62, 196


class Found(NamedTuple):
    attributes: Names
    score: float
    """Beyond chance."""
    text: str
    tip: str


def found_in(ranking: pd.DataFrame, by: str, of_variance: bool) -> list[Found]:
    text, unit = (share_text, "of the variance") if of_variance else (gain_text, "bits")
    found = []
    for each in ranking.to_dict("records"):
        figures = [
            f"{name.title()}: {text(each[name])} {unit}, "
            f"{text(max(each[f'adjusted_{name}'], 0))} beyond chance"
            for name in ("gain", "synergy")[: len(each["attributes"])]
        ]
        score = each[f"adjusted_{by}"]
        tip = "\n".join([" × ".join(each["attributes"]), *figures, f"{each['cells']:,} cells"])
        found.append(Found(each["attributes"], score, text(score) if score > 0 else "chance", tip))
    return found


class FoundList(QListWidget):
    chosen = Signal(tuple)

    def __init__(self) -> None:
        super().__init__()
        self.found: list[Found] = []
        self._open: frozenset[str] = frozenset()
        self.setAccessibleName("The best tables")
        self.setItemDelegate(_Entries(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.itemSelectionChanged.connect(self._report)

    def list_tables(self, found: list[Found]) -> None:
        scrolled = self.verticalScrollBar().value()
        with QSignalBlocker(self):
            self.clear()
            self.found = found
            for each in found:
                QListWidgetItem(" × ".join(each.attributes), self).setToolTip(plain_tip(each.tip))
        self.mark(self._open)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)

    def mark(self, attributes: frozenset[str]) -> None:
        """Select the table of these attributes, if it is listed."""
        self._open = attributes
        places = (place for place, each in enumerate(self.found) if attributes == set(each.attributes))
        with QSignalBlocker(self):
            self.setCurrentRow(next(places, -1))

    def _report(self) -> None:
        for index in self.selectedIndexes():
            self.chosen.emit(self.found[index.row()].attributes)


class _Entries(QStyledItemDelegate):
    def __init__(self, owner: FoundList) -> None:
        super().__init__(owner)
        self._owner = owner

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, (len(self._lines(index)) + 1) * _LINE + 2 * _PADDING)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, entry, best = colours(), self._owner.found[index.row()], self._owner.found[0].score
        is_open = bool(option.state & QStyle.StateFlag.State_Selected)
        if is_open or option.state & QStyle.StateFlag.State_MouseOver:
            rounded(painter, option.rect, theme.accent_soft if is_open else theme.hover, 7)
        line = option.rect.adjusted(8, _PADDING, -8, 0)
        line.setHeight(_LINE)
        for text in self._lines(index):
            write(painter, line, text, theme.text, bold=is_open)
            line.translate(0, _LINE)
        track = QRect(line.left(), line.center().y() - 2, line.width() - _FIGURE_WIDTH, 6)
        bar(painter, track, entry.score / best if best > 0 else 0, theme.accent if is_open else theme.edge)
        write(painter, line, entry.text, theme.muted, RIGHT, small=True)

    def _lines(self, index: Index) -> list[str]:
        """The names share a line wherever they fit."""
        first, *others = self._owner.found[index.row()].attributes
        lines, width = [first], QFontMetrics(font(bold=True)).horizontalAdvance
        for name in others:
            joined = f"{lines[-1]} × {name}"
            lines[-1:] = [joined] if width(joined) <= _TEXT_WIDTH else [lines[-1], f"× {name}"]
        return lines
