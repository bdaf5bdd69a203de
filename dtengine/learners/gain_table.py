"""The attributes' gains as tables: all of them with their prices, and one with the arithmetic behind it."""

from dataclasses import dataclass, replace
from functools import singledispatch

import numpy as np
import pandas as pd

from dtengine.costs.prices import Costs
from dtengine.data.kinds import Kind
from dtengine.data.text import SECONDS_PER_DAY
from dtengine.grow.pricing import cost_weighted
from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Floats, Longs
from dtengine.learners.ranking import Rating, ranking_frame, rate_attributes
from dtengine.objectives.medians import MEDIAN, Medians, rank_moments
from dtengine.objectives.objective import Objective
from dtengine.objectives.regression import MEAN, SQUARED_ERROR, Regression
from dtengine.progress import Progress
from dtengine.settings import Settings
from dtengine.stats.axis import Axis
from dtengine.stats.crosstab import Crosstab
from dtengine.stats.information import GainSteps
from dtengine.tree.conditions import Condition

_MOST_CLASSES, _MOST_BARS = 8, 7
_CATEGORIES_LISTED = 3


@dataclass(frozen=True, eq=False)
class Ranking:
    """Ratings that can be priced again without a new search."""

    problem: Problem
    ratings: dict[str, Rating]
    frame: pd.DataFrame
    """In the order of the problem's inputs."""

    @classmethod
    def of(cls, problem: Problem, progress: Progress) -> "Ranking":
        ratings = rate_attributes(problem, progress)
        by_name = {rating.attribute: rating for rating in ratings}
        frame = ranking_frame(ratings, problem).set_index("attribute").loc[list(by_name)].reset_index()
        return cls(problem, by_name, frame)

    def priced(self, costs: Costs, settings: Settings) -> "Ranking":
        """By the settings' cost rule, which leaves the gains and splits as they are."""
        rule = {"cost_rule": settings.cost_rule, "cost_weight": settings.cost_weight}
        problem = self.problem.under(self.problem.asked.changed(rule), costs)
        frame = self.frame.assign(
            cost=[problem.costs[name].cost for name in self.ratings],
            cost_weighted_gain=cost_weighted(problem, self.frame["gain"].to_numpy()),
        )
        return replace(self, problem=problem, frame=frame)


def gain_table(rating: Rating) -> tuple[Crosstab, GainSteps]:
    """A row for each branch, largest first if there are too many to chart. A date's variance is in days."""
    stump, impurities = rating.stump, rating.impurities
    if stump.target.attribute.kind is Kind.DATE:
        impurities = impurities / SECONDS_PER_DAY**2
    nodes = np.arange(len(stump) > 1, len(stump), dtype=np.int64)  # without a split, the root stands in
    if len(nodes) > _MOST_BARS:
        nodes = nodes[np.argsort(-stump.counts[nodes], kind="stable")]
    labels = ["All rows"]
    if split := stump.split_at(0):
        labels = [Condition.of_branch(split, node - 1).label(_CATEGORIES_LISTED) for node in nodes.tolist()]
    table = _table(stump.target, stump.nodes.stats, nodes, _axis(rating.attribute, labels))
    return table, GainSteps(impurities[0], stump.counts[nodes] / stump.counts[0], impurities[nodes])


def with_few_rows(table: Crosstab) -> Crosstab:
    """With the smallest branches as one, so that every bar of a chart has room for its label."""
    rows, *others = table.axes
    if len(rows) <= _MOST_BARS:
        return table
    starts, rest = np.arange(_MOST_BARS), len(rows) - _MOST_BARS + 1
    axis = _axis(rows.name, [*rows.labels[: _MOST_BARS - 1], f"{rest:,} more"], rest)
    sums = None if table.sums is None else np.add.reduceat(table.sums, starts)
    medians = None if table.medians is None else table.medians[[*starts, -1]]
    if medians is not None:
        medians[-2] = np.nan  # those of the parts do not give that of the whole
    counts = np.add.reduceat(table.counts, starts)
    return replace(table, axes=(axis, *others), counts=counts, sums=sums, medians=medians)


@singledispatch
def _table(target: Objective, stats: Floats, nodes: Longs, rows: Axis) -> Crosstab:
    """By class, with the rarest together."""
    commonest = np.argsort(-stats[0], kind="stable")[: np.count_nonzero(stats[0])]
    kept = np.sort(commonest if len(commonest) <= _MOST_CLASSES else commonest[: _MOST_CLASSES - 1])
    labels, counts = [target.text(code) for code in kept.tolist()], stats[np.ix_(nodes, kept)]
    if len(rest := commonest[len(kept) :]):
        labels.append(f"{len(rest):,} more")
        counts = np.column_stack([counts, stats[np.ix_(nodes, rest)].sum(axis=1)])
    return Crosstab((rows, _axis(target.name, labels, len(rest))), counts)


@_table.register
def _means(target: Regression, stats: Floats, nodes: Longs, rows: Axis) -> Crosstab:
    counts = target.weight(stats[nodes])
    sums = np.column_stack([counts * stats[nodes, MEAN], counts, stats[nodes, SQUARED_ERROR]])
    return Crosstab((rows,), counts, target.exposure, target.name, sums=sums, exposure=target.exposure)


@_table.register
def _medians(target: Medians, stats: Floats, nodes: Longs, rows: Axis) -> Crosstab:
    medians = np.tile(stats[np.append(nodes, 0), MEDIAN, None, None], (1, 2, 1))
    return replace(_means(target, rank_moments(stats), nodes, rows), medians=medians)


def _axis(name: str, labels: list[str], folded: int = 0) -> Axis:
    """A tree holds no rows, so neither does an axis that is read from one."""
    return Axis(name, tuple(labels), tuple(labels), np.empty(0, np.uint8), folded=folded)
