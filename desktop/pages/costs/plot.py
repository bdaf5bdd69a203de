"""The frontier as a chart."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from desktop.theme.colours import Colours
from dtengine.learners.budget.frontier import Frontier, Point
from dtengine.tree.tree import Tree

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_WIDEST_LINEAR_RANGE = 30


def draw_frontier(
    frontier: Frontier,
    chosen: Point | None,
    present: tuple[Tree, float] | None,
    figure: Figure,
    theme: Colours,
) -> None:
    """`present` is a tree that no budget chose, with its accuracy. If it has a dot already, that is ringed."""
    from matplotlib.ticker import PercentFormatter

    axes = figure.add_subplot()
    costs, accuracies = _places(frontier.points).T
    axes.plot(
        *_places(frontier.beaten).T, "o", color=theme.disabled, ms=5, mew=0, alpha=0.7, label="Other trees"
    )
    axes.step(costs, accuracies, where="post", color=theme.accent, linewidth=1.5)
    axes.plot(costs, accuracies, "o", color=theme.accent, ms=9, mec=theme.surface, label="Best for a budget")
    if chosen := chosen or (_point_of(present[0], frontier) if present else None):
        axes.plot(
            chosen.cost, chosen.accuracy, "o", ms=15, mfc="none", mec=theme.text, mew=2, label="This tree"
        )
    elif present:
        axes.plot(present[0].mean_cost, present[1], "D", color=theme.classes[0], ms=8, label="This tree")
    unit = f" ({frontier.costs.unit})" if frontier.costs.unit else ""
    axes.set_xlabel(
        f"Mean cost per case{unit}{_spread_costs(axes, _places(frontier.points + frontier.beaten)[:, 0])}"
    )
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
