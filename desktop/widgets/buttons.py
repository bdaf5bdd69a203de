"""Buttons. Each takes a tooltip, since every control has one."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QAbstractButton, QButtonGroup, QPushButton, QToolButton

from desktop.theme.icons import icon
from desktop.widgets.layout import Panel, row
from desktop.widgets.text import plain_caption, plain_tip

Click = Callable[[], object] | None


def button(text: str, tip: str, on_click: Click = None, look: str = "") -> QPushButton:
    """The looks are primary, flat and link."""
    made = QPushButton(plain_caption(text))
    _fit_out(made, tip, on_click, look)
    return made


def icon_button(icon_name: str, tip: str, on_click: Click = None, look: str = "") -> QToolButton:
    made = QToolButton()
    made.setIcon(icon(icon_name, "text"))
    made.setIconSize(QSize(16, 16))
    made.setAccessibleName(tip)
    _fit_out(made, tip, on_click, look)
    return made


def _fit_out(made: QAbstractButton, tip: str, on_click: Click, look: str) -> None:
    made.setToolTip(plain_tip(tip))
    made.setProperty("look", look)
    # A click leaves the keyboard where it was, so the focus ring shows only to those who use Tab.
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if on_click:
        made.clicked.connect(lambda: on_click())


class Segments(Panel):
    """A row of buttons of which one is on. Each choice is a value, its caption and its tooltip."""

    chosen = Signal(str)
    """The user picked this value."""

    def __init__(self, choices: Sequence[tuple[str, str, str]]) -> None:
        super().__init__("segments")
        self.buttons = {value: button(text, tip, look="segment") for value, text, tip in choices}
        self._group = QButtonGroup(self)
        for each in self.buttons.values():
            each.setCheckable(True)
            self._group.addButton(each)
        self._group.buttonClicked.connect(lambda: self.chosen.emit(self.value))
        self.setLayout(row(*self.buttons.values(), margins=2, spacing=0))
        self.set_value(choices[0][0])

    @property
    def value(self) -> str:
        return next(value for value, each in self.buttons.items() if each.isChecked())

    def set_value(self, value: str | None) -> None:
        """None turns all off, until the user picks one."""
        self._group.setExclusive(False)
        for each, own in self.buttons.items():
            own.setChecked(each == value)
        self._group.setExclusive(True)
