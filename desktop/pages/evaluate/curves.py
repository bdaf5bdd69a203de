"""The curves of one class, and the threshold at which it is predicted."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QSlider

from desktop.document.document import Document
from desktop.document.policy_edits import cut_at_rate
from desktop.loading import importing
from desktop.pages.evaluate import charts
from desktop.pages.evaluate.findings import Findings
from desktop.widgets.buttons import Segments, button
from desktop.widgets.chart import Chart
from desktop.widgets.inputs import Choice
from desktop.widgets.layout import STRETCH, Panel, column, row
from desktop.widgets.text import ElidedLabel, Label
from dtengine.evaluation import classes
from dtengine.evaluation.classes import Confusion, Curves
from dtengine.evaluation.validation import Validation
from dtengine.progress import Progress

_KINDS = [
    ("roc", "ROC", "Rows of the class found, against false alarms"),
    (
        "precision",
        "Precision–recall",
        "How often a prediction of the class is right, against how many are found",
    ),
    ("lift", "Lift", "How much richer in the class the top-ranked rows are than all rows"),
    ("calibration", "Calibration", "Whether the tree's probabilities come true as often as they say"),
]
_ADOPT_TIP = (
    "Put the segments whose rate is above this over the cut-off, and show them. The tree stays as it is."
)


class CurvesCard(Panel):
    moved = Signal()
    """`threshold` or `code` is another."""

    def __init__(self, document: Document) -> None:
        super().__init__("card")
        self._document = document
        self._findings: Findings | None = None
        self._curves: Curves | None = None
        self._confusion: Confusion | None = None
        self.code = 0
        self.threshold: float | None = None
        """None while the tree's own decisions are shown."""
        self.kinds, self.chart = Segments(_KINDS), Chart(document.jobs)
        self.sought = Choice("The class that the chart and the threshold are about", characters=11)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(1, 99)
        self.slider.setToolTip("Predict this class when its probability is above this")
        self.reading = Label(look="strong")
        self.reading.setFixedWidth(36)
        self.reset = button("Reset", "Go back to the tree's own decisions", partial(self._move, None), "link")
        self.adopt = button("Use as the cut-off", _ADOPT_TIP, self._adopt)
        hint = ElidedLabel("Move it to trade misses for false alarms.", "muted")
        adoption = row(hint, self.adopt, grow=hint)
        sliding = row(Label("Threshold", "muted"), self.slider, self.reading, self.reset, grow=self.slider)
        top = row(self.kinds, STRETCH, self.sought)
        self.setLayout(column(top, self.chart, sliding, adoption, margins=12, grow=self.chart))
        self.kinds.chosen.connect(self._plot)
        self.sought.chosen.connect(self._seek)
        self.slider.valueChanged.connect(lambda percent: self._move(percent / 100))

    def show_findings(self, findings: Findings) -> None:
        self._findings, names = findings, findings.validation.scorecard.class_names()
        earlier = self.sought.value
        self.sought.offer({name: name for name in names})
        self._seek(earlier if earlier in names else None)

    def mark(self, confusion: Confusion) -> None:
        """Show where these decisions lie on the curve."""
        self._confusion = confusion
        self._plot()

    def _seek(self, name: str | None) -> None:
        assert self._findings
        validation = self._findings.validation
        self.code, self._curves, self._confusion = classes.class_code(validation, name), None, None
        self.sought.setCurrentIndex(self.code)
        work = partial(_curves, validation, self.code)
        self._document.jobs.run(self, work, self._show_curves, on_stop=self._explain)
        self._move(None)

    def _show_curves(self, curves: Curves) -> None:
        self._curves = curves
        self._plot()

    def _explain(self, problem: str) -> None:
        self.chart.plot(partial(charts.message, problem))

    def _plot(self) -> None:
        if self._curves and self._confusion:
            point = classes.operating_point(self._confusion, self.code)
            self.chart.plot(partial(charts.CURVES[self.kinds.value], self._curves, point))

    def _move(self, threshold: float | None) -> None:
        self.threshold = threshold
        self._show_threshold()
        self.moved.emit()

    def _show_threshold(self) -> None:
        assert self._findings
        target = self._findings.validation.target
        shown = self.threshold or classes.own_threshold(target, self.code)
        has_two = len(target.attribute.labels) == 2
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(shown * 100))
        self.reading.setText(f"{shown:.0%}" if self.threshold or has_two else "–")
        self.reset.setEnabled(self.threshold is not None)
        self.adopt.setEnabled(self.threshold is not None)

    def _adopt(self) -> None:
        assert self.threshold and self.sought.value is not None
        self._document.edit("Set the cut-off", cut_at_rate(self.sought.value, self.threshold))
        self._document.show_page("Segments")


def _curves(validation: Validation, code: int, _: Progress) -> Curves:
    with importing():
        import sklearn.metrics  # noqa: F401
    return Curves.of(validation, code)
