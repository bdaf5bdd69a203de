"""Changes to columns, the row filter and the reading, for `Document.edit`.

Each keeps the target, weights and costs true to the table that results. This module needs pandas.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from desktop.document.state import State
from dtengine.costs.prices import Costs
from dtengine.data.column import Column
from dtengine.data.kinds import Kind, Role
from dtengine.data.notes import Note, listed, quoted
from dtengine.data.recipe import Recipe
from dtengine.data.retype import retyped
from dtengine.data.roles import propose_target, weight_column
from dtengine.data.steps import revise
from dtengine.data.steps.filters import Condition, Operator, RowFilter
from dtengine.data.steps.prepare import ColumnChoices, prepare
from dtengine.data.summary import value_counts
from dtengine.data.table import Table
from dtengine.errors import DataError
from dtengine.progress import Progress
from dtengine.stats.weights import row_weights

if TYPE_CHECKING:
    from desktop.document.origin import Origin


def choices_of(state: State, name: str) -> ColumnChoices:
    return state.choices.get(name, ColumnChoices())


def weights_of(state: State) -> str | None:
    return state.settings.weights or weight_column(state.table)


def with_role(name: str, role: Role, state: State, progress: Progress) -> State:
    """The target and the weights are named in the state, where the header and the settings also set them."""
    choices, weights = dict(state.choices), state.settings.weights
    if role is Role.WEIGHT:
        row_weights(state.table, name)
        if declared := weight_column(state.table):
            choices[declared] = replace(choices_of(state, declared), role=Role.AUTOMATIC)
    stored_role = role if role in (Role.INPUT, Role.IGNORED) else Role.AUTOMATIC
    choices[name] = replace(choices_of(state, name), role=stored_role)
    settings = replace(state.settings, weights=_holder(weights, name, role is Role.WEIGHT))
    target = _holder(state.target, name, role is Role.TARGET)
    return _prepared(state, progress, choices=choices, settings=settings, target=target)


def with_recipe(
    name: str, change: Callable[[Column, Recipe], Recipe], state: State, progress: Progress
) -> State:
    """`change` is a function of `dtengine.data.steps.revise`, or one like it."""
    own = choices_of(state, name)
    recipe = change(state.source.stored_column(name), own.recipe)
    if recipe == own.recipe:
        return state
    choices = {**state.choices, name: replace(own, recipe=recipe)}
    table = prepare(state.source, choices)
    for condition in state.row_filter.conditions if state.row_filter else ():
        if condition.column == name and not _applies(condition, table):
            raise DataError(
                f"The row filter “{condition}” needs “{name}” as it is. Remove that filter first."
            )
    return _prepared(state, progress, choices=choices)


def with_names(name: str, names: Mapping[str, str], state: State, progress: Progress) -> State:
    """Renames or merges categories, also where the row filter and the costs of mistakes name them."""
    own = choices_of(state, name)
    recipe = revise.with_names(state.source.stored_column(name), own.recipe, names)
    if recipe == own.recipe:
        return state

    def renamed(condition: Condition) -> Condition:
        if condition.column != name or condition.operator is Operator.CONTAINS:
            return condition
        return replace(condition, values=tuple(names.get(value, value) for value in condition.values))

    row_filter, costs = state.row_filter, state.costs
    if row_filter:
        row_filter = replace(row_filter, conditions=tuple(map(renamed, row_filter.conditions)))
    if costs.mistakes and name == state.target:
        pairs = [(names.get(a, a), names.get(b, b), cost) for a, b, cost in costs.mistakes.pairs]
        costs = replace(
            costs, mistakes=replace(costs.mistakes, pairs=tuple(p for p in pairs if p[0] != p[1]))
        )
    choices = {**state.choices, name: replace(own, recipe=recipe)}
    return _prepared(state, progress, choices=choices, row_filter=row_filter, costs=costs)


def with_filter(change: Callable[[RowFilter], RowFilter], state: State, progress: Progress) -> State:
    before = state.row_filter or RowFilter()
    after = change(before)
    return state if after == before else _prepared(state, progress, row_filter=after or None)


def read_again(origin: Origin, state: State, progress: Progress) -> State:
    """Keeps every choice that still applies, and notes those that do not."""
    source = origin.read(progress.part(0, 0.9))
    choices = {name: own for name, own in state.choices.items() if _suits(own, name, source)}
    table = prepare(source, choices)
    old_filter = state.row_filter or RowFilter()
    row_filter = replace(old_filter, conditions=tuple(c for c in old_filter.conditions if _applies(c, table)))
    if not len(row_filter.rows(table)):
        row_filter = RowFilter()
    prices = {name: price for name, price in state.costs.prices.items() if name in table}
    lost = [
        *(f"the choices for {quoted(name)}" for name in state.choices if name not in choices),
        *(f"the filter {quoted(str(c))}" for c in old_filter.conditions if c not in row_filter.conditions),
        *(f"the cost of {quoted(name)}" for name in state.costs.prices if name not in prices),
    ]
    if lost:
        note = Note(f"Dropped, since they no longer apply: {listed(lost)}. Undo brings them back.")
        source = replace(source, notes=(note, *source.notes))
    return _prepared(
        state,
        progress.part(0.9, 1),
        source=source,
        options=origin.options,
        choices=choices,
        row_filter=row_filter or None,
        costs=replace(state.costs, prices=prices),
        target=state.target if state.target in table else propose_target(table),
    )


def _holder(present: str | None, name: str, takes_it: bool) -> str | None:
    return name if takes_it else None if present == name else present


def _prepared(before: State, progress: Progress, **changes: Any) -> State:
    state = replace(before, **changes)
    table = prepare(state.source, state.choices, state.row_filter or (), progress)
    settings, weights, target = state.settings, state.settings.weights, state.target
    if weights and (weights == target or _kind(table, weights) is not Kind.NUMBER):
        settings = replace(settings, weights=None)
    if target != before.target or _kind(table, target) is not _kind(before.table, target):
        settings = replace(settings, task=None, criterion=None, leaves=None)
    return replace(state, table=table, settings=settings, costs=_for_classes(state.costs, table, target))


def _kind(table: Table, name: str | None) -> Kind | None:
    return table.stored_column(name).kind if name and name in table else None


def _for_classes(costs: Costs, table: Table, target: str | None) -> Costs:
    """Without the costs of mistakes between classes that the target no longer has."""
    if not (costs.mistakes and costs.mistakes.pairs and target):
        return costs
    classes = dict(value_counts(retyped(table.stored_column(target), Kind.CATEGORY)))
    pairs = tuple(pair for pair in costs.mistakes.pairs if pair[0] in classes and pair[1] in classes)
    return replace(costs, mistakes=replace(costs.mistakes, pairs=pairs))


def _applies(condition: Condition, table: Table) -> bool:
    try:
        condition.holds(table)
    except DataError:
        return False
    return True


def _suits(choices: ColumnChoices, name: str, source: Table) -> bool:
    try:
        prepare(Table((source.stored_column(name),)), {name: choices})
    except DataError:
        return False
    return True
