"""Labels and tooltips in which users' text stays text."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from html import escape
from os.path import commonprefix

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QToolTip

_LONGEST_UNWRAPPED_TIP = 70
_WHOLE_WORDS = re.compile(r".*[\W_]", re.DOTALL)


def plain_tip(text: str) -> str:
    """A tooltip that shows this text as it is. Qt would take "<b>" for markup."""
    is_long = any(len(line) > _LONGEST_UNWRAPPED_TIP for line in text.splitlines())
    return f"<p style='white-space:{'pre-wrap' if is_long else 'pre'}'>{escape(text)}</p>" if text else ""


def plain_caption(text: str) -> str:
    """Text for a button, tab or menu, where Qt would take "&" for a shortcut and a tab for a column."""
    return text.replace("&", "&&").replace("\t", " ")


def plain_title(text: str) -> str:
    """Text for a window's title, where Qt would take "[*]" for a placeholder."""
    return text.replace("[*]", "[*][*]")


def told_apart(names: Sequence[str], letters: int) -> list[str]:
    """Names that would read alike if cut to so many letters lose the words that they share: "…billing"."""
    alike: dict[str, list[int]] = defaultdict(list)
    for place, name in enumerate(names):
        alike[name[:letters]].append(place)
    short = list(names)
    for places in alike.values():
        shared = _WHOLE_WORDS.match(commonprefix([names[place] for place in places]))  # noqa: RUF071 (no paths)
        if len(places) > 1 and shared and shared.end() > 1:
            ends = told_apart([names[place][shared.end() :] for place in places], max(letters - 1, 1))
            for place, end in zip(places, ends, strict=True):
                short[place] = f"…{end.removeprefix('…')}" if end else names[place]
    counts = Counter(short)
    return [each if counts[each] == 1 else name for each, name in zip(short, names, strict=True)]


class Label(QLabel):
    """Plain text. The looks are muted, small, strong, heading and title."""

    def __init__(self, text: str = "", look: str = "", wrap: bool = False) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
        self.setProperty("look", look)

    def show_text(self, text: str) -> None:
        """With none, it takes no room."""
        self.setText(text)
        self.setVisible(bool(text))


class ElidedLabel(Label):
    """One line that ends in "…" when it lacks room, and is then whole on hover."""

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self._line()) + 2, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(self._line(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), shown)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.sizeHint().width() > self.width():
            QToolTip.showText(event.globalPos(), plain_tip(self.text()), self)
            return True
        return super().event(event)

    def _line(self) -> str:
        return " ".join(self.text().splitlines())


class SectionHeading(ElidedLabel):
    """Small capitals above a group of controls."""

    def __init__(self, text: str = "") -> None:
        super().__init__(look="section")
        self.say(text)

    def say(self, title: str, name: str = "") -> None:
        """A name from the user's table keeps its own case."""
        self.setText(f"{title.upper()} {name}".strip())
