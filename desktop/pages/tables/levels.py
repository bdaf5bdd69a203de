"""The pop-up in which an attribute's values are regrouped."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QFrame, QWidget

from desktop.jobs import Jobs
from desktop.pages.tables.counting import Levels
from desktop.widgets.buttons import Segments, button
from desktop.widgets.crosstab.subject import Subject
from desktop.widgets.inputs import NumberBox, text_box
from desktop.widgets.layout import STRETCH, column, panel, row
from desktop.widgets.text import ElidedLabel, Label
from dtengine.data.steps.bands import Edges, equal_count_edges, equal_width_edges
from dtengine.data.steps.revise import typed_edges
from dtengine.data.text import value_text
from dtengine.errors import DataError
from dtengine.progress import Progress
from dtengine.stats.axis import BANDS
from dtengine.stats.gain_bands import gain_edges

_MOST_LEVELS = 100
_WIDTH = 372
_WAYS = (
    ("count", "Equal counts", "About as many rows in each band"),
    ("width", "Equal widths", "Bands that span about the same range"),
    ("gain", "Best for target", "The edges that tell the most about the target"),
)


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
