"""The choice of a table's rows, columns and layers, and of how their values are grouped."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QListView, QSizePolicy, QWidget

from desktop.jobs import Jobs
from desktop.pages.tables.counting import Levels, Names
from desktop.widgets.buttons import Segments, button, icon_button
from desktop.widgets.crosstab.subject import Subject
from desktop.widgets.inputs import Choice, NumberBox, text_box
from desktop.widgets.layout import STRETCH, column, panel, row
from desktop.widgets.text import ElidedLabel, Label
from dtengine.data.steps.bands import Edges, equal_count_edges, equal_width_edges
from dtengine.data.steps.revise import typed_edges
from dtengine.data.text import value_text
from dtengine.errors import DataError
from dtengine.progress import Progress
from dtengine.stats.axis import BANDS
from dtengine.stats.gain_bands import gain_edges

_SIDES = ("Rows", "Columns", "Layers")
_NONE = ""
_WIDEST = 220
_STEPS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}
_MOVES = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
_MOST_LEVELS = 100
_WIDTH = 372
_WAYS = (
    ("count", "Equal counts", "About as many rows in each band"),
    ("width", "Equal widths", "Bands that span about the same range"),
    ("gain", "Best for target", "The edges that tell the most about the target"),
)


class Picker(Choice):
    stepped = Signal(int)
    left = Signal(int)

    def __init__(self, side: str) -> None:
        tip = f"The attribute of the table's {side.lower()}.\n↑ and ↓ step through them. ← and → change side."
        super().__init__(tip, characters=4)
        self.setAccessibleName(side)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMaximumWidth(_WIDEST)
        if isinstance(view := self.view(), QListView):
            view.setUniformItemSizes(True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, is_plain = Qt.Key(event.key()), not event.modifiers() & Qt.KeyboardModifier.AltModifier
        if is_plain and key in _STEPS:
            self.stepped.emit(_STEPS[key])
        elif key in _MOVES:
            self.left.emit(_MOVES[key])
        else:
            super().keyPressEvent(event)


class Pickers(QWidget):
    chosen = Signal(tuple)
    levels_wanted = Signal(int)
    """The user wants to regroup the values of this side."""

    def __init__(self) -> None:
        super().__init__()
        self._offered: list[str] = []
        self._names: Names = ()
        self.sides = [Picker(side) for side in _SIDES]
        self.swaps = [
            icon_button("arrows-left-right", tip, partial(self._swap, side), "flat")
            for side, tip in enumerate(("Swap rows and columns", "Swap columns and layers"))
        ]
        tip = "Change the bands, or how many values are shown"
        self.level_buttons = [
            icon_button("sliders-horizontal", tip, partial(self.levels_wanted.emit, side))
            for side in range(3)
        ]
        self.captions = [Label(side, "muted") for side in _SIDES]
        line = row(spacing=5)
        for side, picker in enumerate(self.sides):
            line.addWidget(self.captions[side])
            line.addWidget(picker, 100)
            for control in (self.level_buttons[side], *self.swaps[side : side + 1]):
                line.addWidget(control)
            picker.chosen.connect(partial(self._put, side))
            picker.stepped.connect(partial(self._step, side))
            picker.left.connect(partial(self._move, side))
        line.addStretch(1)
        self.setLayout(line)
        self.setFocusProxy(self.sides[0])

    def offer(self, names: list[str]) -> None:
        self._offered = names
        for side, picker in enumerate(self.sides):
            picker.offer(({_NONE: "None"} if side else {}) | {name: name for name in names})

    def show_names(self, names: Names) -> None:
        self._names = names
        for side, picker in enumerate(self.sides):
            picker.set_value(names[side] if side < len(names) else _NONE)
            picker.setEnabled(side <= len(names))
            self.level_buttons[side].setEnabled(side < len(names))
        for side, swap in enumerate(self.swaps):
            swap.setEnabled(side + 1 < len(names))

    def _put(self, side: int, name: str) -> None:
        """An attribute that is on another side changes places with this side's."""
        names = [*self._names, _NONE, _NONE, _NONE][:3]
        if name and name in names:
            names[names.index(name)] = names[side]
        names[side] = name
        self.chosen.emit(tuple(filter(None, names)))

    def _swap(self, side: int) -> None:
        self._put(side, self._names[side + 1])

    def _step(self, side: int, step: int) -> None:
        own = self._names[side] if side < len(self._names) else _NONE
        free = [name for name in self._offered if name == own or name not in self._names]
        if side and side >= len(self._names) - 1:
            free.insert(0, _NONE)
        if free:
            self._put(side, free[(free.index(own) + step) % len(free) if own in free else 0])

    def _move(self, side: int, step: int) -> None:
        self.sides[(side + step) % min(len(self._names) + 1, 3)].setFocus()


class LevelsEditor(QFrame):
    changed = Signal(object)

    def __init__(self, jobs: Jobs, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setProperty("look", "card")
        self.setFixedWidth(_WIDTH)
        self._jobs, self._name, self._levels = jobs, "", Levels()
        self._subject: Subject | None = None
        self.title, self.problem = ElidedLabel(look="strong"), Label(wrap=True)
        self.way, self.count = Segments(_WAYS), NumberBox("How many bands to make", 2, _MOST_LEVELS)
        self.edges = text_box("Where to cut. A value on an edge is in the lower band.", "Such as 18; 40; 65")
        self.most = NumberBox("Holds for every attribute. The rarest values become Other.", 2, _MOST_LEVELS)
        self.reset = button("Reset", "Go back to the automatic bands", lambda: self._use(None), "link")
        counting = row(Label("Bands", "muted"), self.count, STRETCH, self.reset)
        self._bands = panel(column(self.way, counting, row(Label("Edges", "muted"), self.edges)))
        self._values = panel(row(Label("Most values shown", "muted"), STRETCH, self.most))
        self.setLayout(column(self.title, self._bands, self._values, self.problem, margins=14, spacing=10))
        self.way.chosen.connect(self._cut)
        self.count.valueChanged.connect(self._cut)
        self.edges.editingFinished.connect(self._read_edges)
        self.most.valueChanged.connect(
            lambda most: self._change(replace(self._levels, most_values=int(most)))
        )

    def open_for(
        self, name: str, edges: Edges | None, subject: Subject, levels: Levels, beneath: QWidget
    ) -> None:
        self._name, self._subject, self._levels = name, subject, levels
        is_coded = subject.table.stored_column(name).kind.coded
        self.title.setText(f"{'Values' if is_coded else 'Bands'} of {name}")
        self._bands.setVisible(not is_coded)
        self._values.setVisible(is_coded)
        self.way.buttons["gain"].setEnabled(subject.target not in (None, name))
        self.way.set_value("count")
        for box, value in ((self.count, len(edges or ()) + 1), (self.most, levels.most_values)):
            with QSignalBlocker(box):
                box.setValue(value if value > 1 else BANDS)
        self._complain("")
        corner = beneath.mapToGlobal(QPoint(0, beneath.height() + 4))
        self.move(min(corner.x(), beneath.window().geometry().right() - _WIDTH - 8), corner.y())
        self.show()
        self.show_edges(name, edges)
        (self.most if is_coded else self.count).setFocus()

    def show_edges(self, name: str, edges: Edges | None) -> None:
        if self.isVisible() and self._subject and name == self._name:
            attribute = self._subject.table.stored_column(name)
            self.edges.setText("; ".join(value_text(attribute, edge) for edge in edges or ()))

    def _cut(self) -> None:
        assert self._subject
        subject, name, way, count = self._subject, self._name, self.way.value, int(self.count.value())

        def edges(progress: Progress) -> Edges:
            if way == "gain" and subject.target:
                options = subject.weights, subject.task, progress
                return gain_edges(subject.rows, name, subject.target, count, *options)
            return (equal_width_edges if way == "width" else equal_count_edges)(subject.rows[name], count)

        self._work_out(edges)

    def _read_edges(self) -> None:
        if self._subject is None or not self.edges.isModified():
            return
        self.edges.setModified(False)
        numbers, text = self._subject.table.stored_column(self._name), self.edges.text()

        def edges(_: Progress) -> Edges | None:
            typed = typed_edges(numbers, text) if text.strip() else None
            if typed and len(typed) >= _MOST_LEVELS:
                raise DataError(f"A table shows up to {_MOST_LEVELS} bands. Give fewer edges.")
            return typed

        self._work_out(edges)

    def _work_out(self, edges: Callable[[Progress], Edges | None]) -> None:
        name = self._name
        self._jobs.run(self, edges, lambda found: self._use(found, name), on_stop=self._complain)

    def _use(self, edges: Edges | None, name: str = "") -> None:
        name = name or self._name
        bands = {other: each for other, each in self._levels.bands.items() if other != name}
        self._change(replace(self._levels, bands=bands if edges is None else bands | {name: edges}))

    def _change(self, levels: Levels) -> None:
        self._levels = levels
        self._complain("")
        self.changed.emit(levels)

    def _complain(self, message: str) -> None:
        self.problem.show_text(message)
        self.adjustSize()
