"""The curves of one class, and the threshold at which it is predicted."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QSlider

from desktop.document.document import Document
from desktop.document.state import State
from desktop.loading import importing
from desktop.pages.evaluate import charts
from desktop.pages.evaluate.findings import Findings
from desktop.widgets.buttons import Segments, button
from desktop.widgets.chart import Chart
from desktop.widgets.inputs import Choice, NumberBox
from desktop.widgets.layout import STRETCH, Panel, column, panel, row, stack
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
    "Set the error costs that give this threshold. The tree is grown again for them, and its predictions "
    "and exports follow. Undo takes it back."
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
        self.false_alarm = NumberBox("What one false alarm costs", 0.01, 1e12, decimals=2)
        self.false_alarm.setFixedWidth(96)
        self.miss = ElidedLabel(look="muted")
        self.adopt = button("Use for the tree", _ADOPT_TIP, self._adopt)
        prompt = Label("A false alarm costs", "muted")
        costs = panel(row(prompt, self.false_alarm, self.miss, self.adopt, grow=self.miss))
        self._adoption = stack(ElidedLabel("Move it to trade misses for false alarms.", "muted"), costs)
        sliding = row(Label("Threshold", "muted"), self.slider, self.reading, self.reset, grow=self.slider)
        top = row(self.kinds, STRETCH, self.sought)
        self.setLayout(column(top, self.chart, sliding, self._adoption, margins=12, grow=self.chart))
        self.kinds.chosen.connect(self._plot)
        self.sought.chosen.connect(self._seek)
        self.slider.valueChanged.connect(lambda percent: self._move(percent / 100))
        self.false_alarm.valueChanged.connect(self._show_threshold)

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
        validation, costs = self._findings.validation, self._findings.state.costs
        self.code, self._curves, self._confusion = classes.class_code(validation, name), None, None
        self.sought.setCurrentIndex(self.code)
        self.false_alarm.setValue(classes.usual_false_alarm(validation.target, self.code, costs))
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
        target, costs = self._findings.validation.target, self._findings.state.costs
        shown = self.threshold or classes.own_threshold(target, self.code)
        has_two = len(target.attribute.labels) == 2
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(shown * 100))
        self.reading.setText(f"{shown:.0%}" if self.threshold or has_two else "–")
        self.reset.setEnabled(self.threshold is not None)
        self._adoption.setVisible(has_two)
        self._adoption.setCurrentIndex(self.threshold is not None)
        miss = classes.miss_cost(self.slider.value() / 100, self.false_alarm.value())
        self.miss.setText(f"and a miss {costs.text(miss)}")

    def _adopt(self) -> None:
        assert self._findings and self.threshold
        target = self._findings.validation.target
        mistakes = classes.threshold_mistakes(target, self.code, self.threshold, self.false_alarm.value())

        def change(state: State, _: Progress) -> State:
            return state.with_spec(costs=replace(state.costs, mistakes=mistakes))

        self._document.edit("Use the threshold", change)


def _curves(validation: Validation, code: int, _: Progress) -> Curves:
    with importing():
        import sklearn.metrics  # noqa: F401
    return Curves.of(validation, code)
