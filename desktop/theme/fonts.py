"""The bundled typeface."""

from functools import cache

from PySide6.QtGui import QFont, QFontDatabase

from dtengine.resources import resource

FAMILY = "Inter"
SMALL, NORMAL = 12, 13
"""Sizes in pixels."""


def font(size: int = NORMAL, bold: bool = False) -> QFont:
    _register()
    chosen = QFont(FAMILY, weight=QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    chosen.setPixelSize(size)
    # Unhinted text keeps its width at every zoom.
    chosen.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return chosen


def font_files() -> list[str]:
    return [str(path) for path in sorted(resource("fonts").glob("*.otf"))]


@cache
def _register() -> None:
    for path in font_files():
        QFontDatabase.addApplicationFont(path)
