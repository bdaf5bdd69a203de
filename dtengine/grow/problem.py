"""A table made ready for learning: encoded once, then shared by every tree grown from it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtengine.costs.prices import Costs, CostsLike, as_costs
from dtengine.data.column import Attribute, Column
from dtengine.data.groups.grouping import Grouping, find_groups, groups_note
from dtengine.data.kinds import Kind
from dtengine.data.periods import Timeline, find_timeline
from dtengine.data.roles import choose_inputs, guess_task, weight_column
from dtengine.data.table import Rows, Table, as_table
from dtengine.data.text import count_text
from dtengine.errors import DataError
from dtengine.grow.aim import favours_rates
from dtengine.grow.binning import MOST_CATEGORIES, Binned
from dtengine.grow.kept_aside import with_rows_kept_aside
from dtengine.grow.locked_prefix import locked_prefix_of
from dtengine.kernels.compiled import Floats, Ints
from dtengine.objectives.classification import usual_event
from dtengine.objectives.counts import per_exposure
from dtengine.objectives.objective import Objective
from dtengine.objectives.registry import OBJECTIVES, objective_type
from dtengine.progress import SILENT, Progress
from dtengine.resampling.resampler import Resampler
from dtengine.settings import FEWEST_ROWS_TO_VALIDATE, Aim, Settings, Task
from dtengine.stats.intervals import Groups, design_effect
from dtengine.stats.weights import ess_per_weight, row_weights, weights_note
from dtengine.threads import cached_property
from dtengine.tree.nodes import Nodes
from dtengine.tree.routing import Visits
from dtengine.tree.tree import Tree

_CLASSES_MEASURED = 5

Searches = dict[bytes, tuple[Nodes, Floats, float]]
"""By the digest of all that went into a search: its full tree, the price of each split, and the best price."""


@dataclass(frozen=True, eq=False)
class Problem:
    """`rows` and `weights` say which rows to learn from. Every other array has an entry for each row of the table."""

    inputs: tuple[Attribute, ...]
    values: tuple[NDArray[Any], ...]
    binned: Binned
    outcome: Column
    task: Task
    rows: Ints
    weights: Floats
    asked: Settings
    costs: Costs
    notes: tuple[str, ...]
    test_rows: tuple[Ints, Floats] | None = None
    """The rows and weights that `test_share` or `partition` keeps from all learning."""
    locked_prefix: Tree | None = None
    """Locked splits that every tree is grown around."""
    searches: Searches = field(default_factory=dict)
    """Shared with its parts, so that each study of the same folds need not search them again."""
    favours_rates: Callable[[], bool] = bool
    """Shared with its parts too, so that they all have one aim."""
    grouping: Grouping | None = None
    weighted_by: str = ""
    timeline: Timeline | None = None
    test_text: str = ""
    """What `test_rows` are, in words."""

    @classmethod
    def of(
        cls, rows: Rows, target: str, settings: Settings, costs: CostsLike = None, progress: Progress = SILENT
    ) -> "Problem":
        table = as_table(rows)
        target = table.stored_column(target).name
        task = task_for(table.stored_column(target), settings)
        if settings.exposure:
            # Counted rows are shared out among folds, which would give every fold a row's own rate.
            settings = replace(
                settings, weight_kind="survey", exposure=table.stored_column(settings.exposure).name
            )
        outcome = OBJECTIVES[task].encode(table[target])
        weighted_by = settings.weights or weight_column(table)
        if weighted_by == target:
            raise DataError(
                f"“{target}” cannot be both the target and the weights. Choose another for one of them."
            )
        given = learning_weights(table, weighted_by)
        outcome, weights = per_exposure(table, settings.exposure, outcome, given)
        usable, notes = _usable_rows(outcome, weights, "exposure" if settings.exposure else "weight")
        if weighted_by:
            notes.append(weights_note(weighted_by, given[usable], settings.weight_kind))
        grouping = find_groups(table, target, settings.group)
        columns, left_out = _input_columns(table, target, weighted_by, settings)
        columns = [column.clipped() for column in columns]
        if note := groups_note(table, target, settings.group):
            notes.insert(0, note)
        left_out.pop(grouping.column if grouping else "", None)
        notes += [f"“{name}” is left out. {reason}" for name, reason in left_out.items()]
        costs = as_costs(costs).matched(table.names).for_target(target)
        if costs.mistakes and not outcome.kind.coded:
            notes.append(
                "The cost of mistakes is not used, since a numeric target has no classes to mistake."
            )
        problem = cls(
            tuple(column.attribute for column in columns),
            tuple(column.values for column in columns),
            Binned(columns, len(table), progress),
            outcome,
            task,
            usable,
            weights if len(usable) == len(table) else weights[usable],
            settings,
            costs,
            tuple(notes),
            grouping=grouping,
            weighted_by=weighted_by or settings.exposure or "",
            timeline=find_timeline(table, target, settings.time),
        )
        _check_monotone(settings, table)
        problem = with_rows_kept_aside(problem, table)
        return replace(problem, favours_rates=cache(partial(favours_rates, problem)))

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def settings(self) -> Settings:
        """With the method's own values filled in."""
        asked = self.asked
        if self.task == "classification":
            asked = replace(asked, aim=asked.aim or self._usual_aim())
            if asked.event is None and (asked.aim == "rates" or asked.monotone):
                asked = replace(asked, event=usual_event(self.outcome, self.answers, self.weights))
        return asked.resolved(self.task, len(self), self.weight, 1 / self.ess_per_weight)

    def _usual_aim(self) -> Aim:
        """Whoever balances the classes or prices mistakes has said how classes should be judged."""
        asked = self.asked
        if asked.balance or self.costs.mistakes:
            return "classes"
        chooses = (
            asked.method in ("auto", "chaid") and not asked.prune and len(self) >= FEWEST_ROWS_TO_VALIDATE
        )
        is_scale = self.outcome.kind is Kind.ORDERED and len(self.outcome.labels) > 2
        wants_more = asked.event is not None or asked.monotone or asked.criterion
        if is_scale and chooses and not wants_more:
            return "order"
        return "rates" if asked.event is not None or (chooses and self.favours_rates()) else "classes"

    @cached_property
    def answers(self) -> NDArray[Any]:
        """The class code or number of each of `rows`."""
        return self.outcome.values.take(self.rows)

    @cached_property
    def weight(self) -> float:
        return float(self.weights.sum())

    @property
    def min_rows(self) -> float:
        """The least that a leaf may hold."""
        settings, least = self.settings, self.settings.min_leaf or 0.0
        if settings.exposure:  # any one row, or so many of average exposure
            least = least * self.weight / len(self) if least > 1 else 0.0
        return max(least, settings.min_support and settings.min_support * self.weight, 1e-9)

    @cached_property
    def ess_per_weight(self) -> float:
        """The effective sample size over the total weight: what a unit of weight is worth in a test."""
        return ess_per_weight(self.weights, self.asked.weight_kind) / self._design_effect()

    def _design_effect(self) -> float:
        """Of the target's mean, or the mean of its commonest classes' (Rao and Scott, 1981)."""
        groups, answers = self.resampler.groups, self.answers
        if groups is None:
            return 1.0
        measured = [answers]
        if self.outcome.kind.coded:
            counts = np.bincount(answers)
            commonest = np.argsort(-counts)[
                : _CLASSES_MEASURED if len(counts) > 2 else 1
            ]  # two have the same
            measured = [answers == code for code in commonest if counts[code]]
        return float(np.mean([design_effect(each, self.weights, groups) for each in measured]))

    @cached_property
    def loss_of_guessing(self) -> float:
        """The error rate of the commonest class, or the mean squared error of the mean."""
        return self.target.loss_of_guessing(self.answers, self.weights)

    @cached_property
    def target(self) -> Objective:
        settings = self.settings
        kind = objective_type(self.task, settings.aim)
        return kind.of(self.outcome, self.answers, self.weights, settings, self.costs)

    @cached_property
    def resampler(self) -> Resampler:
        keys = self.groups_of(self.rows)
        return Resampler(self.asked.seed, OBJECTIVES[self.task](self.outcome.attribute), self.answers, keys)

    @cached_property
    def directions(self) -> Floats:
        """For each input 1, -1 or 0, by the setting `monotone`."""
        given = dict(self.asked.monotone)
        return np.array([given.get(each.name, 0) for each in self.inputs], np.float64)

    @cached_property
    def digest(self) -> bytes:
        """Of all that a full tree depends on, so not of the size that is picked from it."""
        settings = replace(self.settings, leaves=None, max_leaves=None).tested_like(Settings())
        digest = hashlib.sha256(
            repr((self.binned.digest, self.outcome.labels.size, settings, self.costs)).encode()
        )
        locked = vars(self.locked_prefix.nodes).values() if self.locked_prefix else ()
        groups = () if self.resampler.groups is None else (self.resampler.groups,)
        for values in (self.answers, self.rows, self.weights, *groups, *locked):
            digest.update(np.ascontiguousarray(values).data)
        return digest.digest()

    def groups_of(self, rows: Ints) -> Groups:
        return self.grouping.keys[rows] if self.grouping and self.asked.group != "" else None

    def part(self, which: NDArray[Any], shares: Floats | float = 1.0) -> "Problem":
        """The same problem for some of its rows, given as a mask or as positions in `rows`."""
        return replace(self, rows=self.rows[which], weights=self.weights[which] * shares, test_rows=None)

    @property
    def kept_aside(self) -> "Problem | None":
        if self.test_rows is None:
            return None
        return replace(self, rows=self.test_rows[0], weights=self.test_rows[1], test_rows=None)

    @cached_property
    def holdout_fingerprint(self) -> str:
        """Tells whether two problems keep the same rows aside. Empty if this one keeps none."""
        if self.test_rows is None:
            return ""
        rows, weights = self.test_rows
        # Where a row's cases are on both sides, the rows alone do not say which were kept aside.
        shared = self.asked.weight_kind == "counts" and np.isin(rows, self.rows).any()
        kept = rows.tobytes() + self.outcome.values[rows].tobytes() + (weights.tobytes() if shared else b"")
        return hashlib.sha256(kept).hexdigest()[:16]

    def around(self, tree: Tree) -> "Problem":
        """The same problem, with that tree's locked nodes to be kept."""
        if not tree.nodes.locked[0]:
            return replace(self, locked_prefix=None)
        locked_prefix, notes = locked_prefix_of(tree, self.inputs, self.target)
        return replace(self, locked_prefix=locked_prefix, notes=(*notes, *self.notes))

    def using(self, **settings: Any) -> "Problem":
        return replace(self, asked=self.asked.changed(settings))

    def under(self, settings: Settings, costs: Costs | None) -> "Problem":
        return replace(self, asked=settings, costs=as_costs(costs))

    def remembering(self, searches: Searches) -> "Problem":
        return replace(self, searches=searches)

    def with_settings_fixed(self) -> "Problem":
        """So that its parts keep these settings, where their own size would make the method choose others."""
        return replace(self, asked=self.settings)

    def tree(self, nodes: Nodes) -> Tree:
        return Tree(nodes, self.inputs, self.target, self.costs, self.notes)

    def route(self, tree: Tree, start: int = 0, progress: Progress = SILENT) -> Visits:
        """The leaves that this problem's rows reach in a tree with the same inputs."""
        return tree.router.route_values(self.values, self.rows, start, progress)


def task_for(target: Column, settings: Settings) -> Task:
    """The one that is asked for, or that another setting implies, or else a guess."""
    if settings.exposure and settings.task == "classification":
        raise DataError("An exposure goes with counts, not with classes. Drop it, or change the task.")
    if settings.exposure or (settings.criterion == "poisson" and settings.task != "classification"):
        return "count"
    if settings.task:
        return settings.task
    if settings.aim in ("means", "medians"):
        return "regression"
    return "classification" if settings.aim or settings.event is not None else guess_task(target)


def _check_monotone(settings: Settings, table: Table) -> None:
    for name, _ in settings.monotone:
        column = table.stored_column(name)
        if column.kind.coded and column.kind is not Kind.ORDERED:
            raise DataError(
                f"“{name}” has no order to be monotone in. Make it a number or an ordered category."
            )


def _usable_rows(outcome: Column, weights: Floats, weight_name: str) -> tuple[Ints, list[str]]:
    unanswered, weightless = outcome.missing, weights == 0
    is_usable = ~(unanswered | weightless)
    usable = np.arange(len(weights), dtype=np.int32)
    usable = usable if is_usable.all() else usable[is_usable]
    if not len(usable):
        raise DataError(
            f"No row has a value for “{outcome.name}”. Choose another target, or loosen the row filter."
        )
    set_aside = {f"no value for “{outcome.name}”": unanswered, f"no {weight_name}": weightless & ~unanswered}
    return usable, [
        f"Left out: {count_text(rows.sum(), 'row')} with {why}."
        for why, rows in set_aside.items()
        if rows.any()
    ]


def _input_columns(
    table: Table, target: str, weighted_by: str | None, settings: Settings
) -> tuple[list[Column], dict[str, str]]:
    names, left_out = choose_inputs(
        table, target, [weighted_by or "", settings.partition or "", settings.exposure or ""], settings.group
    )
    for name in names:
        stored = table.stored_column(name)
        if stored.kind is not Kind.ORDERED and len(stored.labels) > MOST_CATEGORIES:
            left_out[name] = f"It has more than {MOST_CATEGORIES:,} categories."
    return [table[name] for name in names if name not in left_out], left_out


def learning_weights(table: Table, name: str | None) -> Floats:
    """A weight counts as that many rows. Weights that average below 1, such as shares, are scaled up to it."""
    weights = row_weights(table, name or "")[1]
    if weights is None:
        return np.ones(len(table))
    if not weights.any():
        raise DataError(f"Every weight in “{name}” is zero or missing. Choose another column for them.")
    return weights / min(weights[weights > 0].mean(), 1.0)
