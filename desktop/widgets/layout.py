"""Rows, columns and panels, written as expressions."""

from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

SIDE_PANEL_WIDTH = 336
"""For a panel on the right of a page, which the settings then cover exactly."""
STRETCH = None
"""An item that takes up the spare room."""

Item = QWidget | QLayout | int | None
"""A number is a gap of that many pixels."""
Margins = int | tuple[int, int, int, int]
Box = TypeVar("Box", bound=QBoxLayout)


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
    for each in widgets:
        made.addWidget(each)
    return made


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
