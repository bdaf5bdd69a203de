"""The light and dark themes."""

from dataclasses import asdict
from string import Template
from typing import Literal, cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from desktop.folders import preferences
from desktop.theme.colours import DARK, LIGHT, Colours
from desktop.theme.fonts import font
from dtengine.resources import resource

Appearance = Literal["system", "light", "dark"]

_Role = QPalette.ColorRole
_ROLES = {
    "surface": (_Role.Window, _Role.Base, _Role.Button, _Role.ToolTipBase, _Role.Light),
    "canvas": (_Role.AlternateBase,),
    "border": (_Role.Mid, _Role.Midlight),
    "edge": (_Role.Dark, _Role.Shadow),
    "text": (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText, _Role.HighlightedText),
    "muted": (_Role.PlaceholderText,),
    "accent": (_Role.Accent, _Role.Link, _Role.LinkVisited),
    "accent_soft": (_Role.Highlight,),
}


def chosen_appearance() -> Appearance:
    return cast(Appearance, preferences().value("appearance", "system"))


def appearance_in_use() -> Appearance:
    """Quick, since it reads no file."""
    app = QApplication.instance()
    return cast(Appearance, app and app.property("appearance"))


def choose_appearance(appearance: Appearance) -> None:
    preferences().setValue("appearance", appearance)
    apply_theme(appearance)


def apply_theme(appearance: Appearance = "system") -> None:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    app.setProperty("appearance", appearance)
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = DARK if appearance == "dark" or (appearance == "system" and system_is_dark) else LIGHT
    sheet = _stylesheet(chosen)
    if sheet == app.styleSheet():
        return
    if not app.styleSheet():
        app.setStyle("Fusion")
        app.setFont(font())
    app.setPalette(_palette(chosen))
    app.setStyleSheet(sheet)


def _palette(chosen: Colours) -> QPalette:
    palette = QPalette()
    for name, roles in _ROLES.items():
        for role in roles:
            palette.setColor(role, QColor(getattr(chosen, name)))
    for role in _ROLES["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(chosen.disabled))
    return palette


def _stylesheet(chosen: Colours) -> str:
    return Template(resource("style.qss").read_text(encoding="utf-8")).substitute(
        asdict(chosen),
        icons=resource("icons").as_posix(),
        warning_soft=chosen.tint(chosen.warning),
        danger_soft=chosen.tint(chosen.danger),
        accent_hover=chosen.tint(chosen.accent_fill, 0.88),
    )
