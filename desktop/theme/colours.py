"""Every colour of the window, by what it is for."""

import colorsys
from dataclasses import dataclass

from PySide6.QtGui import QColor, QGuiApplication

_GOLDEN_TURN = 0.381966


@dataclass(frozen=True)
class Colours:
    """Colours as "#rrggbb", which Qt, stylesheets and matplotlib all read."""

    surface: str
    """Panels, cards and controls."""
    canvas: str
    """What cards lie on."""
    hover: str
    border: str
    edge: str
    """Branches, neutral bars and the outlines of controls."""
    text: str
    muted: str
    disabled: str
    accent: str
    """Lines and text that stand out."""
    accent_fill: str
    """Behind white text."""
    accent_soft: str
    warning: str
    danger: str
    difference: str
    """Marks what one tree has and another lacks. No scale runs through it."""
    classes: tuple[str, ...]
    """After Okabe and Ito's and Paul Tol's palettes, which colour-blind readers can tell apart."""

    def of_class(self, code: int) -> str:
        """The colour of the class with this code, the same on every page."""
        if code < len(self.classes):
            return self.classes[code]
        lightness = (0.42, 0.56, 0.68)[code % 3]
        return QColor.fromRgbF(*colorsys.hls_to_rgb(code * _GOLDEN_TURN % 1, lightness, 0.5)).name()

    def on_scale(self, code: int, count: int) -> str:
        """For ordered classes: from cool, through grey in the middle of the scale, to warm."""
        place = 2 * code / max(count - 1, 1) - 1
        return mixed(mixed(self.border, self.edge, 0.6), self.of_class(int(place < 0)), abs(place))

    def of_action(self, name: str) -> str:
        """Red to turn a case away, green to take it on, grey to leave it, and amber for all else."""
        known = dict.fromkeys(("decline", "reject", "deny", "block"), self.danger)
        known |= dict.fromkeys(("accept", "approve", "mail", "call", "pick"), self.accent)
        known |= dict.fromkeys(("skip", "pass", "ignore"), self.muted)
        return known.get(name.casefold(), self.warning)

    def tint(self, colour: str, strength: float = 0.14) -> str:
        """A wash of a colour over the surface, pale enough to write on."""
        return mixed(self.surface, colour, strength)


LIGHT = Colours(
    surface="#ffffff",
    canvas="#f5f6f8",
    hover="#eef0f4",
    border="#e1e4ea",
    edge="#cdd3dd",
    text="#1b2130",
    muted="#5f6b82",
    disabled="#a6aebd",
    accent="#1c7859",
    accent_fill="#1c7859",
    accent_soft="#e2f3ec",
    warning="#a86400",
    danger="#c0362c",
    difference="#b0229b",
    classes=(
        *("#e08a28", "#2777b8", "#1f9e7a", "#cc79a7", "#56b4e9"),
        *("#882255", "#c9b826", "#4b3f9e", "#b8480f", "#7d8794"),
    ),
)
DARK = Colours(
    surface="#1e222a",
    canvas="#15181e",
    hover="#2a303b",
    border="#313844",
    edge="#485162",
    text="#e7eaf0",
    muted="#9aa5b8",
    disabled="#5d6778",
    accent="#55c79e",
    accent_fill="#1f8361",
    accent_soft="#1e3a33",
    warning="#e8b04e",
    danger="#f0837a",
    difference="#f078dc",
    classes=(
        *("#eb9c42", "#4595d8", "#35b891", "#d98fb8", "#8fd0f5"),
        *("#b8477f", "#dccd4a", "#8577dd", "#d9642a", "#98a2b0"),
    ),
)


def colours() -> Colours:
    """The colours in use. Ask when painting, since they change with the theme."""
    return DARK if QGuiApplication.palette().base().color().name() == DARK.surface else LIGHT


def mixed(start: str, end: str, share: float) -> str:
    """The colour that lies this share of the way from `start` to `end`."""
    pairs = zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()
