"""Prices, the cost of mistakes, and what accuracy costs."""

from functools import partial

from desktop.document.document import Document
from desktop.document.state import State
from desktop.loading import load_engine
from desktop.pages.costs.mistakes import MistakesPanel
from desktop.pages.costs.prices import Prices
from desktop.pages.costs.rule import RulePanel
from desktop.pages.costs.trade_off import TradeOff
from desktop.pages.page import Page
from desktop.widgets.layout import column, panel, row
from dtengine.learners.ranking import rank_attributes
from dtengine.progress import Progress

_LEFT_WIDTH = 490


class CostsPage(Page):
    uses = ("table", "target", "settings", "costs", "model", "validation")

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.prices, self.mistakes = Prices(document), MistakesPanel(document)
        self.rule, self.trade_off = RulePanel(document), TradeOff(document, self.prices.choose_import)
        self._ranked: tuple[object, ...] = ()
        below = panel(column(self.mistakes), "bottom")
        left = panel(column(self.prices, below, margins=(0, 0, 1, 0), spacing=0, grow=self.prices), "left")
        left.setFixedWidth(_LEFT_WIDTH)
        right = column(panel(column(self.rule), "top"), self.trade_off, spacing=0, grow=self.trade_off)
        self.setLayout(row(left, right, spacing=0, grow=right))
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
