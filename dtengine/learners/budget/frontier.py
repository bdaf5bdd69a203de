"""What accuracy costs: the trees that no other beats on both."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, overload

import numpy as np
import pandas as pd

from dtengine.costs.amounts import checked_amount
from dtengine.costs.mistakes import MistakesLike
from dtengine.costs.prices import Costs, CostsLike, as_costs
from dtengine.data.table import Rows, as_table
from dtengine.errors import DataError
from dtengine.grow.problem import Problem
from dtengine.grow.profiling import profiled
from dtengine.kernels.compiled import Flags, Floats
from dtengine.learners.budget.nested import Trials
from dtengine.learners.leakage import warned_problem
from dtengine.learners.learner import Learner, Model
from dtengine.progress import SILENT, Progress
from dtengine.prune.merge import merge_alike
from dtengine.settings import Settings
from dtengine.threads import cached_property
from dtengine.tree.nodes import Cut
from dtengine.tree.tree import Tree

_FEWEST_ROWS = 3
_DIGITS = 10
"""Figures that agree to this many digits are equal, whatever the currency's rounding did to them."""
_LEAST_GAIN = 0.001
_LEEWAY = 1.05
"""A tree grown again from most of its rows costs a little more or less, and still stands for it."""


@dataclass(frozen=True)
class Measure:
    """What "accuracy" means on a frontier: one less the share of a reference loss that a tree makes."""

    name: str
    reference_loss: float

    def accuracy(self, losses: Floats) -> Floats:
        return 1 - losses / (self.reference_loss or 1.0)

    @property
    def is_accuracy(self) -> bool:
        return self.name.endswith("accuracy")

    def loss_text(self, difference: float) -> str:
        points = f"{100 * difference:.1f}"
        if not self.is_accuracy:
            return "About as good" if points == "0.0" else f"{points} points less {self.name}"
        return "About as accurate" if points == "0.0" else f"{points} points less accurate"


@dataclass(frozen=True, eq=False)
class Point:
    cost: float
    """What a case pays for tests, on average."""
    accuracy: float
    """Cross-validated, less what choosing among many trees flatters it by. See `Frontier.measure`."""
    _grown: Tree = field(repr=False)
    _leaves: Flags = field(repr=False)
    _problem: Problem = field(repr=False)

    @cached_property
    def tree(self) -> Tree:
        return profiled(merge_alike(self._grown.pruned(self._leaves, Cut.BUDGET)), self._problem)

    @property
    def highest_cost(self) -> float:
        """Of the dearest path."""
        return float(self._grown.costs_to_reach[self._leaves].max())


@dataclass(frozen=True, eq=False)
class Frontier(Sequence[Point]):
    """The unbeaten points, cheapest first. Each is more accurate than the one before."""

    points: tuple[Point, ...]
    beaten: tuple[Point, ...] = field(repr=False)
    measure: Measure
    costs: Costs = field(repr=False)

    def __len__(self) -> int:
        return len(self.points)

    @overload
    def __getitem__(self, index: int) -> Point: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Point, ...]: ...
    def __getitem__(self, index: int | slice) -> Point | tuple[Point, ...]:
        return self.points[index]

    def within(self, budget: float) -> Point:
        """The most accurate tree whose mean cost per case is at most this."""
        budget = checked_amount(budget, "The budget")
        if affordable := [point for point in self if point.cost <= budget * (1 + 1e-9)]:
            return affordable[-1]
        least = self.costs.text(self[0].cost)
        raise DataError(f"The locked splits alone cost {least} per case. Unlock some, or raise the budget.")

    def budget_for(self, point: Point) -> float:
        """A round budget that gives this point."""
        next_cost = min((each.cost for each in self if each.cost > point.cost), default=np.inf)
        roomy = min(point.cost * _LEEWAY, (point.cost + next_cost) / 2)
        rounded = (float(f"{roomy:.{digits}g}") for digits in range(2, 16))
        return next((each for each in rounded if point.cost <= each < next_cost), point.cost)

    def trade(self, point: Point) -> str:
        """Against the most accurate tree: "1.2 points less accurate, 78% cheaper"."""
        best = self[-1]
        if point is best:
            return "The most accurate tree" if self.measure.is_accuracy else "The best tree"
        return (
            f"{self.measure.loss_text(best.accuracy - point.accuracy)}, {_price_text(point.cost, best.cost)}"
        )

    def describe(self, point: Point) -> str:
        cost, highest = map(self.costs.text, (point.cost, point.highest_cost))
        return f"{point.accuracy:.1%} {self.measure.name} for {cost} a case on average, {highest} at most"

    def to_frame(self, beaten: bool = False) -> pd.DataFrame:
        """One row per point, cheapest first."""
        points = sorted((*self, *self.beaten), key=lambda point: point.cost) if beaten else self.points
        return pd.DataFrame(
            {
                "cost": point.cost,
                "highest_cost": point.highest_cost,
                "accuracy": point.accuracy,
                "leaves": point.tree.n_leaves,
                "unbeaten": point in self.points,
                "trade": self.trade(point),
                "tests": tuple(point.tree.tested),
            }
            for point in points
        )


def cost_frontier(
    rows: Rows,
    target: str,
    costs: CostsLike,
    *,
    error_cost: MistakesLike | None = None,
    progress: Progress = SILENT,
    **settings: Any,
) -> Frontier:
    """The keywords are settings, such as `cost_cap`. The cost rule, its weight and the pruning are varied."""
    step = progress.part(0, 0.05, "Preparing the columns")
    table = as_table(rows)
    problem = Problem.of(table, target, Settings().changed(settings), as_costs(costs, error_cost), step)
    return frontier_of(warned_problem(problem, table), progress.part(0.05, 1, "Trying trees of every cost"))


class WithinBudget(Learner):
    """The frontier's best tree within `cost_budget`."""

    def suits(self, problem: Problem) -> bool:
        return problem.settings.cost_budget is not None and bool(problem.costs)

    def fit(self, problem: Problem, progress: Progress) -> Model:
        return Model.of(
            problem, frontier_of(problem, progress).within(problem.settings.cost_budget or 0.0).tree
        )


def frontier_of(problem: Problem, progress: Progress = SILENT) -> Frontier:
    from scipy.optimize import isotonic_regression

    if len(problem) < _FEWEST_ROWS:
        raise DataError(f"Trees cannot be compared on fewer than {_FEWEST_ROWS} rows. Use more rows.")
    trials = Trials.of(problem, progress)
    measure = Measure(*problem.target.reference_loss(problem.answers, problem.weights))
    members, costs, scores = _distinct(trials, measure.accuracy(trials.losses.sum(axis=0)))
    # The best score up to each cost flatters its tree. It is brought down to what the same choice earns on
    # rows that had no part in it, and the trees that it beat come down with it.
    best_so_far = np.maximum.accumulate(scores)
    is_record = np.diff(best_so_far, prepend=-np.inf) > 0
    unseen_losses = np.array([trials.unseen_loss(cost * _LEEWAY) for cost in costs[is_record]])
    earned = isotonic_regression(measure.accuracy(unseen_losses)).x
    optimism = np.maximum(best_so_far - earned[np.cumsum(is_record) - 1], 0)
    accuracies = _without_slight_gains(np.round(scores - optimism, _DIGITS))
    is_unbeaten = np.diff(np.maximum.accumulate(accuracies), prepend=-np.inf) > 0
    points = [
        Point(float(cost), float(accuracy), *trials.family.member(member), problem)
        for member, cost, accuracy in zip(members, costs, accuracies, strict=True)
    ]
    return Frontier(
        tuple(point for point, keep in zip(points, is_unbeaten, strict=True) if keep),
        tuple(point for point, keep in zip(points, is_unbeaten, strict=True) if not keep),
        measure,
        problem.costs,
    )


def _distinct(trials: Trials, scores: Floats) -> tuple[list[int], Floats, Floats]:
    """One member for each different tree, with its cost and score: by cost, then score, then size."""
    family, costs = trials.family, trials.family.costs()
    alike: dict[bytes, list[int]] = {}
    for member in range(len(costs)):
        tree, leaves = family.member(member)
        is_split = ~leaves & ~tree.shape.beneath(leaves)
        key = tree.nodes.attribute[is_split].tobytes() + tree.nodes.stats[leaves].round(6).tobytes()
        alike.setdefault(key, []).append(member)
    # The first tree has no choices in it. Any other is scored by all the ways of arriving at it.
    pooled = {same[0]: scores[same].mean() if same[0] else scores[0] for same in alike.values()}
    pooled = {member: round(score, _DIGITS) for member, score in pooled.items()}
    relative = np.round(costs / (costs.max() or 1.0), _DIGITS)
    members = sorted(pooled, key=lambda each: (relative[each], -pooled[each], family.member(each)[1].sum()))
    return members, costs[members], np.array([pooled[member] for member in members])


def _without_slight_gains(accuracies: Floats) -> Floats:
    """A dearer tree must be better by enough to show."""
    best, lowered = -np.inf, []
    for accuracy in accuracies.tolist():
        best = accuracy if accuracy >= best + _LEAST_GAIN else best
        lowered.append(min(accuracy, best))
    return np.array(lowered)


def _price_text(cost: float, compared_with: float) -> str:
    if cost == compared_with:
        return "at the same cost"
    if not compared_with:
        return "and not free"
    percent = 100 * abs(1 - cost / compared_with)
    is_near_an_end = percent < 1 or (99 < percent < 100)
    digits = f"{min(percent, 99.9):.1f}" if is_near_an_end else f"{percent:.0f}"
    return f"{digits}% {'cheaper' if cost < compared_with else 'dearer'}"
