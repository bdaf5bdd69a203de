"""Icons that follow the theme."""

from functools import cache
from pathlib import Path

import qtawesome
from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap

from desktop.theme.colours import colours
from dtengine.resources import resource


@cache
def icon(name: str, colour: str = "muted") -> QIcon:
    """A Phosphor icon, such as "folder-open", in the colour of that name. Checked, it takes the accent."""
    return QIcon(_ThemedIcon(name, colour))


def load_icons() -> None:
    """Their font takes long enough to read that the first painting should not have to."""
    _phosphor()


def app_icon() -> QIcon:
    return QIcon(str(resource("icons/branchwork.svg")))


class _ThemedIcon(QIconEngine):
    def __init__(self, name: str, colour: str) -> None:
        super().__init__()
        self._name, self._colour = name, colour

    def clone(self) -> QIconEngine:
        return _ThemedIcon(self._name, self._colour)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        colour = "accent" if state == QIcon.State.On else self._colour
        colour = "disabled" if mode == QIcon.Mode.Disabled else colour
        _glyph(self._name, getattr(colours(), colour)).paint(painter, rect)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap


@cache
def _glyph(name: str, colour: str) -> QIcon:
    return _phosphor().icon(f"ph.{name}", color=colour)


@cache
def _phosphor() -> qtawesome.IconicFont:
    """Left to itself, QtAwesome loads all its fonts, and on Windows installs them among the user's own."""
    folder = Path(qtawesome.__file__).with_name("fonts")
    (font,), (names,) = folder.glob("phosphor*.ttf"), folder.glob("phosphor*.json")
    return qtawesome.IconicFont(("ph", font.name, names.name, str(folder)))
