"""Ways to tell the user something without stopping them."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from desktop.theme.icons import icon
from desktop.widgets.buttons import button, icon_button
from desktop.widgets.layout import STRETCH, Panel, column, row
from desktop.widgets.text import ElidedLabel, Label

Tone = Literal["note", "accent", "warning", "danger"]

_ICONS = {"note": "info", "accent": "funnel", "warning": "warning", "danger": "warning-circle"}


class Glyph(QWidget):
    """An icon on its own."""

    def __init__(self, name: str, size: int, colour: str = "muted") -> None:
        super().__init__()
        self._icon = icon(name, colour)
        self.setFixedSize(size, size)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._icon.paint(painter, self.rect())


class Banner(Panel):
    """A strip across the top of a page, hidden while it has nothing to say."""

    dismissed = Signal()
    said = Signal(str)

    def __init__(self, tone: Tone = "note", closable: bool = True) -> None:
        super().__init__(tone)
        self.label = Label(wrap=True) if tone in ("warning", "danger") else ElidedLabel()
        glyph = Glyph(_ICONS[tone], 18, "muted" if tone == "note" else tone)
        self._row = row(glyph, self.label, margins=(16, 4, 10, 4), grow=self.label)
        self.setLayout(self._row)
        self.setMinimumHeight(38)
        if closable:
            self._row.addWidget(icon_button("x", "Dismiss this message", self._dismiss, "flat"))
        self.hide()

    def add_link(self, text: str, tip: str, on_click: Callable[[], object]) -> QWidget:
        link = button(text, tip, on_click, "link")
        self.add(link)
        return link

    def add(self, control: QWidget) -> None:
        self._row.insertWidget(2, control)

    def say(self, text: str) -> None:
        self.label.setText(text)
        self.setVisible(bool(text))
        self.said.emit(text)

    def _dismiss(self) -> None:
        self.say("")
        self.dismissed.emit()


class EmptyState(Panel):
    """Stands in for content that is not there, and says what to do next."""

    said = Signal(str)

    def __init__(self, icon_name: str, title: str = "", advice: str = "", *buttons: QWidget) -> None:
        super().__init__("canvas")
        self.title, self.advice = Label(title, "heading"), Label(advice, "muted", wrap=True)
        for label in (self.title, self.advice):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.advice.setMaximumWidth(460)
        glyph = row(STRETCH, Glyph(icon_name, 44, "disabled"), STRETCH)
        advised = row(0, self.advice, 0, grow=self.advice)
        self._actions = row(STRETCH, *buttons, STRETCH)
        self.setLayout(column(STRETCH, glyph, self.title, advised, 6, self._actions, STRETCH, margins=24))

    def add(self, control: QWidget) -> None:
        self._actions.insertWidget(1, control)

    def say(self, title: str, advice: str) -> None:
        self.title.setText(title)
        self.advice.setText(advice)
        self.said.emit(advice)
