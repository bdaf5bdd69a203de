"""What a command of the window is, and when one can be used."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence

from desktop.document.document import Document

if TYPE_CHECKING:
    from desktop.window import Window


@dataclass(frozen=True)
class Command:
    menu: str
    """Such as "&File", or "&File/Open a &sample" for a submenu."""
    text: str
    tip: str
    run: Callable[[Window], object]
    keys: tuple[str | QKeySequence.StandardKey, ...] = ()
    enabled: Callable[[Document], bool] = lambda document: True
    checked: Callable[[Window], bool] | None = None
    starts_group: bool = False
    """Whether a line comes before it in its menu."""
    in_header: bool = False
    """Whether it also has a button, on the right of the header."""

    hint: str = ""
    """A word or two at the right of its menu entry, for a command with no shortcut."""

    @property
    def name(self) -> str:
        return self.text.replace("&", "").removesuffix("…")


def is_open(document: Document) -> bool:
    return document.is_open


def has_rows(document: Document) -> bool:
    return document.has_rows


def has_settled_tree(document: Document) -> bool:
    return document.is_open and document.state.model is not None and not document.is_editing


def can_regrow(document: Document) -> bool:
    return document.has_rows and has_settled_tree(document)
