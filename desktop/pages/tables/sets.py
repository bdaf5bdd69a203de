"""Saying which columns make a tick-all-that-apply question."""

from collections.abc import Collection, Mapping

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QFrame, QWidget

from desktop.pages.tables.counting import Names
from desktop.pages.tables.tick_list import TickList
from desktop.widgets.buttons import button
from desktop.widgets.inputs import text_box
from desktop.widgets.layout import STRETCH, column, row
from desktop.widgets.text import Label

_WIDTH, _HEIGHT = 372, 400
_ADVICE = "Tick its boxes: columns of yes and no, 1 and 0, 1 and 2, or one value and blanks."


class SetEditor(QFrame):
    chosen = Signal(str, str, tuple)
    """The set's name before, which is empty for a new one, its name now, and its columns. With none it is parted."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setProperty("look", "card")
        self.setFixedSize(_WIDTH, _HEIGHT)
        self._before, self._taken = "", set[str]()
        self.name = text_box("The question that the boxes answer", "Such as Brands bought", "Name of the set")
        self.boxes, self.advice = TickList("Columns of the set"), Label(look="small", wrap=True)
        self.part = button("Part", "Show these columns singly", lambda: self._finish(()), "link")
        self.join = button("Join", "Show these columns as one question", self._join, "primary")
        title, actions = Label("Tick-all-that-apply set", "strong"), row(self.part, STRETCH, self.join)
        self.setLayout(
            column(title, self.name, self.boxes, self.advice, actions, margins=14, grow=self.boxes)
        )
        self.name.textChanged.connect(self._check)
        self.name.returnPressed.connect(self.join.click)
        self.boxes.ticks_changed.connect(self._check)

    def open_for(
        self, name: str, members: Names, boxes: Mapping[str, str], taken: Collection[str], beside: QWidget
    ) -> None:
        """`boxes` has the caption of each column that could be one, and `taken` the names of columns and sets."""
        self._before, self._taken = name, set(taken) - {name}
        self.boxes.offer(boxes, members)
        self.name.setText(name)
        self.part.setVisible(bool(name))
        self._check()
        self.move(beside.mapToGlobal(QPoint(-_WIDTH - 18, 0)))
        self.show()
        self.name.setFocus()

    def _check(self) -> None:
        name = self.name.text().strip()
        is_taken = name in self._taken
        self.advice.setText("A column or set has that name. Choose another." if is_taken else _ADVICE)
        self.join.setEnabled(bool(name) and not is_taken and len(self.boxes.ticked) > 1)

    def _join(self) -> None:
        self._finish(self.boxes.ticked)

    def _finish(self, members: Names) -> None:
        self.hide()
        self.chosen.emit(self._before, self.name.text().strip(), members)
