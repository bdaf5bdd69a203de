"""A list of names to tick."""

from collections.abc import Collection, Mapping

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from desktop.pages.tables.counting import Names
from desktop.widgets.text import plain_tip


class TickList(QListWidget):
    """A click anywhere on a line ticks it."""

    ticks_changed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self._names: list[str] = []
        self.setProperty("look", "names")
        self.ensurePolished()
        self.setAccessibleName(name)
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._pressed_state = Qt.CheckState.Unchecked
        self.itemPressed.connect(self._note_state)
        self.itemClicked.connect(self._toggle)
        self.itemChanged.connect(lambda: self.ticks_changed.emit())

    @property
    def ticked(self) -> Names:
        states = (self.item(place).checkState() for place in range(self.count()))
        return tuple(
            name for name, state in zip(self._names, states, strict=True) if state == Qt.CheckState.Checked
        )

    @property
    def current_name(self) -> str | None:
        return self._names[self.currentRow()] if self.currentRow() >= 0 else None

    def offer(self, captions: Mapping[str, str], ticked: Collection[str]) -> None:
        with QSignalBlocker(self):
            self.clear()
            self._names = list(captions)
            for name, caption in captions.items():
                item = QListWidgetItem(" ".join(caption.splitlines()), self)
                item.setToolTip(plain_tip(caption))
                item.setCheckState(_state(name in ticked))

    def tick_all(self, is_ticked: bool) -> None:
        with QSignalBlocker(self):
            for place in range(self.count()):
                self.item(place).setCheckState(_state(is_ticked))
        self.ticks_changed.emit()

    def _note_state(self, item: QListWidgetItem) -> None:
        self._pressed_state = item.checkState()

    def _toggle(self, item: QListWidgetItem) -> None:
        if item.checkState() == self._pressed_state:  # or the click was on the box, and Qt has done it
            item.setCheckState(_state(item.checkState() != Qt.CheckState.Checked))


def _state(is_ticked: bool) -> Qt.CheckState:
    return Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked
