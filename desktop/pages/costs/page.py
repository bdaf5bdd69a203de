"""Prices, the cost of mistakes, and what accuracy costs."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from desktop.dialogs.setting_fields import RULE_CAPTIONS, RULE_MEANINGS, RULES_TIP
from desktop.document import cost_edits
from desktop.document.document import Document
from desktop.document.state import State
from desktop.loading import load_engine
from desktop.pages.costs.mistakes import MistakesPanel
from desktop.pages.costs.prices import Prices
from desktop.pages.costs.trade_off import TradeOff
from desktop.pages.page import Page
from desktop.widgets.figures import paid_text
from desktop.widgets.inputs import Choice
from desktop.widgets.layout import column, panel, row
from desktop.widgets.text import ElidedLabel, Label, SectionHeading, plain_tip
from dtengine.data.text import count_text
from dtengine.learners.ranking import rank_attributes
from dtengine.progress import Progress

_LEFT_WIDTHS = (408, 490)
_STEPS_PER_UNIT = 20
_USUAL_RANGE = 3
_RANKED = 5


class CostsPage(Page):
    uses = ("table", "target", "settings", "costs", "model", "validation")

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.prices, self.mistakes = Prices(document), MistakesPanel(document)
        self.rule, self.trade_off = RulePanel(document), TradeOff(document, self.prices.choose_import)
        self._ranked: tuple[object, ...] = ()
        below = panel(column(self.mistakes), "bottom")
        left = panel(column(self.prices, below, margins=(0, 0, 1, 0), spacing=0, grow=self.prices), "left")
        left.setMinimumWidth(_LEFT_WIDTHS[0])
        left.setMaximumWidth(_LEFT_WIDTHS[1])
        right = column(panel(column(self.rule), "top"), self.trade_off, spacing=0, grow=self.trade_off)
        halves = row(left, right, spacing=0, grow=right)
        halves.setStretchFactor(left, 1)
        self.setLayout(halves)
        self.first_focus = self.prices.view

    def refresh(self, state: State) -> None:
        for part in (self.prices, self.mistakes, self.rule, self.trade_off):
            part.show_state(state)
        if (ranked := (state.table, state.target, state.settings, state.costs)) != self._ranked:
            self._ranked = ranked
            work = partial(_best_first, state)
            self.document.jobs.run(self, work, self._show_ranking, on_stop=lambda _: self._show_ranking([]))

    def _show_ranking(self, best_first: list[str]) -> None:
        self.prices.grid.show_ranking(best_first)
        self.rule.show_ranking(best_first)


def _best_first(state: State, progress: Progress) -> list[str]:
    if state.target is None:
        return []
    load_engine(progress)
    ranking = rank_attributes(
        state.table, state.target, costs=state.costs, progress=progress, **state.settings.chosen()
    )
    return ranking.sort_values("cost_weighted_gain", ascending=False, kind="stable")["attribute"].tolist()


class RulePanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.rule = Choice(RULES_TIP, RULE_CAPTIONS, characters=14)
        self.meaning = ElidedLabel(look="muted")
        self.weight = QSlider(Qt.Orientation.Horizontal)
        self.weight.setMaximum(_USUAL_RANGE * _STEPS_PER_UNIT)
        self.weight.setPageStep(_STEPS_PER_UNIT // 4)
        self.weight.setAccessibleName("Weight of costs")
        self.weight.setToolTip(plain_tip("At 0, prices are ignored. Higher, cheap attributes are favoured."))
        self.figure = Label()
        self.figure.setFixedWidth(36)
        self.ranking, self.outcome = ElidedLabel(look="muted"), ElidedLabel(look="strong")
        controls = row(self.rule, 12, Label("Weight", "muted"), self.weight, self.figure, grow=self.weight)
        self._controls = panel(controls)
        heading = SectionHeading("Cost rule: how much to favour cheap tests")
        self.setLayout(
            column(
                heading,
                self._controls,
                self.meaning,
                self.ranking,
                self.outcome,
                margins=(16, 14, 16, 12),
                spacing=6,
            )
        )
        self.rule.chosen.connect(
            lambda rule: document.edit("Change the cost rule", cost_edits.set_rule(cost_rule=rule))
        )
        self.weight.valueChanged.connect(self._set_weight)

    def show_state(self, state: State) -> None:
        weight = state.settings.cost_weight
        for part in (self._controls, self.meaning, self.ranking):
            part.setEnabled(bool(state.costs))
        self.rule.set_value(rule := state.settings.cost_rule or "eg2")
        self.meaning.setText(RULE_MEANINGS[rule])
        if not self.weight.isSliderDown() and not self._document.is_editing:
            with QSignalBlocker(self.weight):
                self.weight.setMaximum(max(self.weight.maximum(), round(weight * _STEPS_PER_UNIT)))
                self.weight.setValue(round(weight * _STEPS_PER_UNIT))
            self.figure.setText(f"{weight:g}")
        self.outcome.setText(_outcome(state) or self._document.build_problem or "This tree: …")

    def show_ranking(self, best_first: Sequence[str]) -> None:
        best = best_first[:_RANKED]
        self.ranking.setText(f"Best value first: {', '.join(best)}" if best else "")

    def _set_weight(self, steps: int) -> None:
        weight = steps / _STEPS_PER_UNIT
        self.figure.setText(f"{weight:g}")
        self._document.edit("Change the weight of costs", cost_edits.set_rule(cost_weight=weight), merge=True)


def _outcome(state: State) -> str:
    if state.model is None:
        return ""
    tree = state.model.tree
    parts = count_text(tree.n_leaves, "leaf", "leaves"), paid_text(tree, state.validation, in_parts=True)
    return f"This tree: {', '.join(filter(None, parts))}"
