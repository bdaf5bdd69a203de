"""What every page has in common."""

from typing import ClassVar

from PySide6.QtCore import QEvent
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from desktop.document.document import Document
from desktop.document.state import State
from desktop.theme.colours import colours


class Page(QWidget):
    """Calls `refresh` when it is visible and something that it uses has changed, the theme included."""

    uses: ClassVar[tuple[str, ...]] = ()
    """The fields of the state that the page shows."""
    needs_tree: ClassVar[bool] = False
    """Such a page is given `document.built`. The window stands in for it until there is a first tree."""
    follows_focus: ClassVar[bool] = False
    """Such a page shows `document.rows`. The window puts the focus bar above it."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.first_focus: QWidget | None = None
        """What takes the keyboard on arrival. A focus proxy would make Tab skip the controls before it."""
        self._shown: list[object] = []
        document.changed.connect(self._catch_up)
        document.focus_changed.connect(self._catch_up)

    def refresh(self, state: State) -> None:
        """Show this state. Anything slow goes through `document.jobs`."""
        raise NotImplementedError

    def receive(self, payload: object) -> None:
        """Take what was sent with `document.show_page`, after the page has been refreshed."""

    def make_room(self, is_needed: bool) -> int:
        """For the settings, which lie over the page. Gives how far from its right edge they should be."""
        return 0

    def setFocus(self) -> None:  # type: ignore[override]
        QWidget.setFocus(self.first_focus or self)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._catch_up()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:
            self._catch_up()

    def _catch_up(self) -> None:
        if not self.isVisible() or not self.document.is_open:
            return
        state = self.document.built if self.needs_tree else self.document.state
        if state is None:
            return
        focus = self.document.focus if self.follows_focus else None
        wanted = [colours(), focus, *(getattr(state, name) for name in self.uses)]
        if not self._shown or any(new is not old for new, old in zip(wanted, self._shown, strict=True)):
            self._shown = wanted
            self.refresh(state)
