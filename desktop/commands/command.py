"""What a command of the window is, and when one can be used."""

from collections.abc import Callable
from dataclasses import dataclass, field

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow

from desktop.document.document import Document
from desktop.shell.saving import Saver
from desktop.shell.status import StatusBar
from desktop.shell.workspace import Workspace


@dataclass(frozen=True)
class Context:
    """What commands act on."""

    window: QMainWindow
    document: Document
    workspace: Workspace
    status: StatusBar
    saver: Saver
    actions: dict[str, QAction] = field(default_factory=dict)
    """By the name of their command."""


@dataclass(frozen=True)
class Command:
    menu: str
    """Such as "&File", or "&File/Open a &sample" for a submenu."""
    text: str
    tip: str
    run: Callable[[Context], object]
    keys: tuple[str | QKeySequence.StandardKey, ...] = ()
    enabled: Callable[[Document], bool] = lambda document: True
    checked: Callable[[Context], bool] | None = None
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
