"""The controls that set gain against cost, and what they do to the tree."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from desktop.document.cost_edits import RULE_FORMULAS, set_rule
from desktop.document.document import Document
from desktop.widgets.inputs import Choice, NumberBox
from desktop.widgets.layout import panel, row
from desktop.widgets.text import ElidedLabel, Label, plain_tip
from dtengine.data.text import count_text
from dtengine.settings import COST_RULE_TITLES, RANGES

_RULE_TIP = "\n".join(f"{COST_RULE_TITLES[rule]}: {formula}" for rule, formula in RULE_FORMULAS.items())
_WEIGHT_TIP = "At 0, costs are ignored. The higher the weight, the more cheap attributes are favoured."
_TICKS_PER_UNIT, _SLIDER_END, _SLIDER_WIDTH = 20, 3, 150


class Weighing(QWidget):
    used = Signal()
    """The user changed the rule or the weight."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.rule = Choice(_RULE_TIP, COST_RULE_TITLES, characters=5)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(_SLIDER_END * _TICKS_PER_UNIT)
        self.slider.setToolTip(plain_tip(_WEIGHT_TIP))
        self.slider.setAccessibleName("Weight of costs")
        self.slider.setFixedWidth(_SLIDER_WIDTH)
        self.weight = NumberBox(_WEIGHT_TIP, 0, RANGES["cost_weight"].high, 1 / _TICKS_PER_UNIT, 2)
        self.outcome = ElidedLabel(look="muted")
        self._controls = panel(
            row(Label("Rule", "muted"), self.rule, 4, Label("Cost weight", "muted"), self.slider, self.weight)
        )
        self.setLayout(row(self._controls, 6, self.outcome, grow=self.outcome))
        self.rule.chosen.connect(lambda rule: self._set("Change the cost rule", "cost_rule", rule))
        self.slider.valueChanged.connect(lambda ticks: self.weight.setValue(ticks / _TICKS_PER_UNIT))
        self.weight.valueChanged.connect(
            lambda value: self._set("Change the cost weight", "cost_weight", value)
        )
        document.changed.connect(self.refresh)

    def refresh(self) -> None:
        document = self._document
        if not document.is_open or document.is_editing:
            return
        settings = document.state.settings
        self._controls.setVisible(bool(document.state.costs))
        self.rule.set_value(settings.cost_rule or "eg2")
        with QSignalBlocker(self.slider), QSignalBlocker(self.weight):
            self.slider.setValue(round(settings.cost_weight * _TICKS_PER_UNIT))
            if self.weight.value() != settings.cost_weight:
                self.weight.setValue(settings.cost_weight)
        self.outcome.setText(self._outcome_text())

    def _outcome_text(self) -> str:
        state = self._document.state
        if not state.costs:
            return "Type costs into the list, to favour cheap attributes."
        if state.model is None:
            return "Updating the tree…" if self._document.is_building else ""
        tree = state.model.tree
        split = tree.split_at(0)
        start = f" and starts with {split.attribute.name}" if split else ""
        budget = (
            "" if state.settings.cost_budget is None else " A budget decides it, until you move the weight."
        )
        return f"The tree has {count_text(tree.n_leaves, 'leaf', 'leaves')}{start}.{budget}"

    def _set(self, label: str, setting: str, value: object) -> None:
        self._document.edit(label, set_rule(**{setting: value}), merge=True)
        self.used.emit()
