"""The frontier, the budget that picks a tree from it, and the trade in words."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from desktop.dialogs.advice import Advice
from desktop.document import cost_edits
from desktop.document.document import Document
from desktop.document.edits import set_setting
from desktop.document.state import State
from desktop.jobs import STOPPED
from desktop.loading import load_engine
from desktop.pages.costs.editors import AmountBox
from desktop.theme.colours import Colours
from desktop.widgets.buttons import button, icon_button
from desktop.widgets.chart import Chart
from desktop.widgets.layout import STRETCH, column, row, stack
from desktop.widgets.messages import EmptyState
from desktop.widgets.text import ElidedLabel, Label, SectionHeading, plain_tip
from dtengine.grow.problem import Problem
from dtengine.learners.budget.frontier import Frontier, Point, frontier_of
from dtengine.learners.leakage import preprocessing_leakage
from dtengine.learners.learner import Model
from dtengine.progress import Progress
from dtengine.tree.losses import weighs_total_cost
from dtengine.tree.tree import Tree

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_TRYING = "Trying trees of every cost"
_BUDGET_TIP = (
    "Load the best tree that costs at most this on average. "
    "A click on the chart sets it a little above that tree's cost."
)
_CAP_TIP = "The most that the tests of any one case may cost"
_WIDEST_LINEAR_RANGE = 30


class TradeOff(QWidget):
    def __init__(self, document: Document, import_prices: Callable[[], None]) -> None:
        super().__init__()
        self._document = document
        self.frontier: Frontier | None = None
        self._asked: tuple[object, ...] = ()
        self._holdout_fingerprint = ""
        self.chart = Chart(document.jobs)
        self.chart.setCursor(Qt.CursorShape.PointingHandCursor)
        self.chart.setToolTip(plain_tip("Click to load the nearest tree on the line"))
        self._import = button(
            "Import prices…", "Read attributes and costs from a file", import_prices, "primary"
        )
        self._retry = button("Try again", _TRYING, self._start_again, "primary")
        self.empty = EmptyState("tag", "", "", self._import, self._retry)
        Advice.within(self.empty, document)
        self._stack = stack(self.empty, self.chart)
        self.budget = AmountBox(document, "The budget", _BUDGET_TIP, "No limit")
        self.cap = AmountBox(document, "The cap", _CAP_TIP, "No limit")
        self.trade, self.detail = ElidedLabel(look="heading"), Label(look="muted", wrap=True)
        self.cheaper = icon_button("caret-left", "Load the next cheaper tree", partial(self._step, -1))
        self.dearer = icon_button("caret-right", "Load the next better tree", partial(self._step, 1))
        self.see = button("Show the tree", "Go to the Tree page", partial(document.show_page, "Tree"))
        limits = (
            Label("Mean budget", "muted"),
            self.budget,
            Label("Cap per case", "muted"),
            self.cap,
        )
        top = row(SectionHeading("What a better tree costs"), STRETCH, *limits)
        stepping = row(self.trade, self.cheaper, self.dearer, self.see, grow=self.trade)
        parts = (top, self._stack, stepping, self.detail)
        self.setLayout(column(*parts, spacing=4, margins=(16, 10, 16, 12), grow=self._stack))
        self.chart.pressed.connect(self._load_nearest)
        self.budget.entered.connect(self._set_budget)
        self.cap.entered.connect(lambda cap: document.edit("Change the cap", set_setting("cost_cap", cap)))

    def show_state(self, state: State) -> None:
        self.budget.show_amount(state.settings.cost_budget)
        self.cap.show_amount(state.settings.cost_cap)
        if (asked := _question(state)) != self._asked:
            self._asked, self.frontier = asked, None
            self._document.jobs.drop(self)
            if state.target is None:
                self._explain("What should the tree predict?", "Choose a column under Predict, above.")
            elif not state.costs:
                advice = "Type or paste costs into the list, or import them from a file."
                self._explain("What does each test cost?", advice, self._import)
            else:
                self._explain(f"{_TRYING}…", "Each is scored on rows that it never saw.")
                work = partial(_find_frontier, state)
                self._document.jobs.run(self, work, self._take, _TRYING, self._give_up)
        self._show_choice(state)

    def _take(self, found: tuple[Frontier, str]) -> None:
        self.frontier, self._holdout_fingerprint = found
        self._stack.setCurrentWidget(self.chart)
        self._show_choice(self._document.state)

    def _give_up(self, message: str) -> None:
        self._explain("No trees to compare", message or STOPPED, self._retry)

    def _start_again(self) -> None:
        self._asked = ()
        self.show_state(self._document.state)

    def _explain(self, title: str, advice: str, offered: QWidget | None = None) -> None:
        self.empty.say(title, advice)
        for each in (self._import, self._retry):
            each.setVisible(each is offered)
        self._stack.setCurrentWidget(self.empty)
        self.chart.plot(None)

    def _chosen(self, budget: float | None) -> Point | None:
        if self.frontier is None or budget is None or budget < self.frontier[0].cost:
            return None
        return self.frontier.within(budget)

    def _show_choice(self, state: State) -> None:
        frontier, chosen = self.frontier, self._chosen(state.settings.cost_budget)
        self.cheaper.setEnabled(frontier is not None and chosen is not frontier[0])
        self.dearer.setEnabled(frontier is not None and chosen is not frontier[-1])
        for box in (self.budget, self.cap):
            box.setEnabled(bool(state.costs))
        if frontier is None:
            self.trade.clear()
            self.detail.clear()
            return
        present = None
        if state.model and state.validation and state.validation.unseen:
            present = state.model.tree, state.validation.frontier_accuracy
        self.chart.plot(partial(draw_frontier, frontier, chosen, present))
        self.trade.setText(frontier.trade(chosen) if chosen else _advice(state))
        about = "This tree is being checked"
        if state.model and (found := state.validation):
            tree = state.model.tree
            cost, highest = map(state.costs.text, (tree.mean_cost, tree.costs_to_reach.max()))
            about = f"This tree: {found.score_text} on {found.where}, for {cost} a case on average, {highest} at most"
        caveat = " The locked splits were chosen on these rows, which flatters the line." * bool(
            state.spec.locks
        )
        if leak := preprocessing_leakage(frontier[-1].tree.inputs):
            caveat += f" These are training figures: {leak}."
        self.detail.setText(f"{about}.{caveat}")

    def _load_nearest(self, axes: Axes, cost: float, accuracy: float) -> None:
        if self.frontier:
            self._set_budget(self.frontier.budget_for(nearest(self.frontier, axes, cost, accuracy)))

    def _step(self, direction: int) -> None:
        if frontier := self.frontier:
            chosen = self._chosen(self._document.state.settings.cost_budget)
            place = frontier.index(chosen) + direction if chosen else len(frontier) - 1 - (direction < 0)
            self._set_budget(frontier.budget_for(frontier[min(max(place, 0), len(frontier) - 1)]))

    def _set_budget(self, budget: float | None) -> None:
        point, asked, holdout_fingerprint = self._chosen(budget), self._asked, self._holdout_fingerprint

        def known_model(state: State) -> Model | None:
            if point is None or state.model is None or state.spec.locks or _question(state) != asked:
                return None
            settings = replace(state.model.settings, cost_budget=budget, leaves=None)
            return Model(point.tree, settings, None, holdout_fingerprint)

        self._document.edit("Change the budget", cost_edits.set_budget(budget, known_model))


def _advice(state: State) -> str:
    """While no budget is set. The tree may have been grown to weigh tests against mistakes."""
    model = state.model
    if model and weighs_total_cost(model.tree) and not model.is_edited:
        settings = model.settings
        if settings.prune != "none" and settings.cost_budget is None and not settings.leaves:
            return "This tree aims at the lowest total cost"
    return "Click a point to load its tree"


def _question(state: State) -> tuple[object, ...]:
    """All that the frontier depends on."""
    settings = replace(state.settings, cost_rule=None, cost_weight=1.0, cost_budget=None, leaves=None)
    return state.table, state.target, state.costs, settings, state.spec.locks


def _find_frontier(state: State, progress: Progress) -> tuple[Frontier, str]:
    assert state.target is not None
    load_engine(progress)
    problem = Problem.of(state.table, state.target, state.settings, state.costs, progress.part(0, 0.05))
    locked = problem.around(state.spec.locks.tree) if state.spec.locks else problem
    return frontier_of(locked, progress.part(0.05, 1)), problem.holdout_fingerprint


def draw_frontier(
    frontier: Frontier,
    chosen: Point | None,
    present: tuple[Tree, float] | None,
    figure: Figure,
    theme: Colours,
) -> None:
    """`present` is the loaded tree with its validated accuracy, which replaces the frontier's estimate for it."""
    from matplotlib.ticker import PercentFormatter

    axes = figure.add_subplot()
    chosen = chosen or (_point_of(present[0], frontier) if present else None)

    def placed(points: tuple[Point, ...]) -> np.ndarray:
        return _places(
            tuple(
                replace(each, accuracy=present[1]) if present and each is chosen else each for each in points
            )
        ).T

    costs, accuracies = placed(frontier.points)
    axes.plot(
        *placed(frontier.beaten), "o", color=theme.disabled, ms=5, mew=0, alpha=0.7, label="Other trees"
    )
    axes.step(costs, accuracies, where="post", color=theme.accent, linewidth=1.5)
    axes.plot(costs, accuracies, "o", color=theme.accent, ms=9, mec=theme.surface, label="Best for a budget")
    if chosen:
        axes.plot(*placed((chosen,)), "o", ms=15, mfc="none", mec=theme.text, mew=2, label="This tree")
    elif present:
        axes.plot(present[0].mean_cost, present[1], "D", color=theme.classes[0], ms=8, label="This tree")
    unit = f" ({frontier.costs.unit})" if frontier.costs.unit else ""
    scale = _spread_costs(axes, _places(frontier.points + frontier.beaten)[:, 0])
    axes.set_xlabel(f"Mean cost per case{unit}{scale}")
    axes.set_ylabel(f"Validated {frontier.measure.name}")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    if not costs.any() and not frontier.beaten:
        axes.set_xlim(-0.05, 1)
    axes.grid(axis="y")
    axes.legend(loc="lower right", markerscale=0.8)


def nearest(frontier: Frontier, axes: Axes, cost: float, accuracy: float) -> Point:
    """The unbeaten point that is drawn closest to this place."""
    apart = axes.transData.transform(_places(frontier.points)) - axes.transData.transform((cost, accuracy))
    return frontier[int(np.hypot(*apart.T).argmin())]


def _point_of(tree: Tree, frontier: Frontier) -> Point | None:
    as_dear = (each for each in frontier.points + frontier.beaten if np.isclose(each.cost, tree.mean_cost))
    return next((each for each in as_dear if str(each.tree) == str(tree)), None)


def _spread_costs(axes: Axes, costs: np.ndarray) -> str:
    """Makes room between cheap trees that would otherwise lie on each other, and says so."""
    paying = np.sort(costs[costs > 0])
    if not len(paying) or paying[-1] < _WIDEST_LINEAR_RANGE * paying[0]:
        return ""
    axes.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(paying[0])), linscale=0.4)
    axes.xaxis.set_major_formatter(lambda cost, _: f"{cost:,.10g}")
    axes.autoscale_view()
    return ", on a log scale"


def _places(points: tuple[Point, ...]) -> np.ndarray:
    return np.array([(point.cost, point.accuracy) for point in points]).reshape(-1, 2)
