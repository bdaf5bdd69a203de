"""Rows, columns, panels and splitters, written as expressions."""

from collections.abc import Mapping
from typing import TypeVar

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSplitter,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from desktop.folders import preferences

SIDE_PANEL_WIDTH = 336
"""For a panel on the right of a page, and for the settings."""
STRETCH = None
"""An item that takes up the spare room."""

Item = QWidget | QLayout | int | None
"""A number is a gap of that many pixels."""
Margins = int | tuple[int, int, int, int]
Box = TypeVar("Box", bound=QBoxLayout)
GAP = 10
"""Between cards."""

_PIXELS_PER_SHARE = 100
"""More than any window has in all, so that Qt scales the cards in proportion."""


def row(*items: Item, margins: Margins = 0, spacing: int = 8, grow: Item = None) -> QHBoxLayout:
    """Items from left to right. `grow` is the one that takes the spare room."""
    return _filled(QHBoxLayout(), items, margins, spacing, grow)


def column(*items: Item, margins: Margins = 0, spacing: int = 8, grow: Item = None) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margins, spacing, grow)


class Panel(QFrame):
    """The looks are canvas, card, and top, bottom, left or right for a panel on that side of a page."""

    def __init__(self, look: str = "", width: int | None = None) -> None:
        super().__init__()
        self.setProperty("look", look)
        if width:
            self.setFixedWidth(width)


def panel(layout: QLayout, look: str = "", width: int | None = None) -> Panel:
    frame = Panel(look, width)
    frame.setLayout(layout)
    return frame


def stack(*widgets: QWidget) -> QStackedWidget:
    """One of them shows at a time, at first the first."""
    made = QStackedWidget()
    fill(made, *widgets)
    return made


def fill(stacked: QStackedWidget, *widgets: QWidget) -> None:
    """Fill a large stack once it is in its place: Qt styles all that a widget holds each time it is moved."""
    for each in widgets:
        stacked.addWidget(each)


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    for clear in (content, area.viewport()):
        clear.setAutoFillBackground(False)
    return area


def _filled(box: Box, items: tuple[Item, ...], margins: Margins, spacing: int, grow: Item) -> Box:
    box.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    box.setSpacing(spacing)
    for item in items:
        if item is STRETCH:
            box.addStretch(1)
        elif isinstance(item, int):
            box.addSpacing(item)
        elif isinstance(item, QWidget):
            box.addWidget(item, int(item is grow))
        elif item is not None:
            box.addLayout(item, int(item is grow))
    return box


class CardSplitter(QSplitter):
    """Cards with a gap between them that can be dragged, and that stays where the user left it."""

    def __init__(self, name: str, orientation: Qt.Orientation, percentages: Mapping[QWidget, int]) -> None:
        super().__init__(orientation, childrenCollapsible=False, handleWidth=GAP)
        for card in percentages:
            self.addWidget(card)
        self.setSizes([share * _PIXELS_PER_SHARE for share in percentages.values()])
        self._key = f"splitters/{name}"
        saved = preferences().value(self._key)
        self.is_placed_by_hand = isinstance(saved, QByteArray) and self.restoreState(saved)
        self.splitterMoved.connect(self._remember)

    def _remember(self) -> None:
        self.is_placed_by_hand = True
        preferences().setValue(self._key, self.saveState())
