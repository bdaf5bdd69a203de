"""The controls that narrow the rules shown."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from desktop.widgets.inputs import Choice, NumberBox
from desktop.widgets.layout import panel, row
from desktop.widgets.text import Label
from dtengine.rules.rule import Rules

_ANY = ""


class Filters(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.support = NumberBox("Hide the rules that decide a smaller share of the rows", 0, 100, 1, 2)
        self.confidence = NumberBox("Hide the rules that are right less often", 0, 100, 5, 1)
        self.outcome = Choice("Show only the rules for one class", characters=9)
        for box in (self.support, self.confidence):
            box.setSuffix("%")
            box.setFixedWidth(88)
            box.valueChanged.connect(self.changed)
        self.outcome.chosen.connect(self.changed)
        self._for_classes = panel(
            row(Label("Confidence ≥", "muted"), self.confidence, 8, Label("Predicts", "muted"), self.outcome)
        )
        self.setLayout(row(Label("Support ≥", "muted"), self.support, 8, self._for_classes))
        self._classes: list[str] = []

    def offer(self, rules: Rules) -> None:
        self._classes, chosen = rules.summary.legend, self.outcome.value
        self._for_classes.setVisible("confidence" in rules.figures)
        self.outcome.offer({_ANY: "Any class"} | {name: name for name in self._classes})
        self.outcome.set_value(chosen if chosen in self._classes else _ANY)

    def clear(self) -> None:
        self.outcome.set_value(_ANY)
        self.support.setValue(0)
        self.confidence.setValue(0)
        self.changed.emit()

    def passing(self, rules: Rules) -> NDArray[np.int64]:
        chosen = rules.matching(self.support.value() / 100, self.confidence.value() / 100)
        if self.outcome.value in self._classes:
            chosen = chosen[rules.decisions[chosen] == self._classes.index(self.outcome.value)]
        return chosen
