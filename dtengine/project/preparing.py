"""Changes to a project's columns, row filter and source.

Each takes the project and a Progress last, and keeps the target, weights and costs true to the new table.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from dtengine.costs.prices import Costs
from dtengine.data.column import Column
from dtengine.data.kinds import Kind, Role
from dtengine.data.matching import label_texts
from dtengine.data.notes import quoted
from dtengine.data.recipe import Recipe
from dtengine.data.retype import retyped
from dtengine.data.roles import propose_target, weight_column
from dtengine.data.steps import revise
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.filters import RowFilter
from dtengine.data.steps.sources import AnySource
from dtengine.data.table import Table
from dtengine.errors import DataError
from dtengine.progress import Progress
from dtengine.project.project import Project
from dtengine.stats.weights import row_weights


def with_role(name: str, role: Role, project: Project, progress: Progress) -> Project:
    """The target, the weights and the group are named in the spec, so that each tree can have its own."""
    dataset, roles = project.dataset, {}
    if role is Role.WEIGHT:
        row_weights(project.table, name)
        if declared := weight_column(project.table):
            roles[declared] = Role.AUTOMATIC
    roles[name] = role if role in (Role.INPUT, Role.IGNORED) else Role.AUTOMATIC
    choices = {column: replace(dataset.choices_of(column), role=own) for column, own in roles.items()}
    weights = _holder(project.settings.weights, name, role is Role.WEIGHT)
    group = project.settings.group
    if role is not Role.IGNORED:
        group = _holder(group, name, role is Role.GROUP)
    return _with_dataset(
        project,
        dataset.prepared(choices, progress=progress),
        settings=replace(project.settings, weights=weights, group=group),
        target=_holder(project.target, name, role is Role.TARGET) or "",
    )


def with_recipe(
    name: str, change: Callable[[Column, Recipe], Recipe], project: Project, progress: Progress
) -> Project:
    """`change` is a function of `dtengine.data.steps.revise`, or one like it."""
    own, row_filter = project.dataset.choices_of(name), project.dataset.row_filter
    recipe = change(project.source.stored_column(name), own.recipe)
    if recipe == own.recipe:
        return project
    unfiltered = project.dataset.prepared({name: replace(own, recipe=recipe)}, RowFilter(), progress)
    for condition in row_filter.conditions:
        if condition.column == name and not condition.applies_to(unfiltered.table):
            raise DataError(
                f"The row filter “{condition}” needs “{name}” as it is. Remove that filter first."
            )
    return _with_dataset(project, unfiltered.prepared(row_filter=row_filter))


def with_names(name: str, names: Mapping[str, str], project: Project, progress: Progress) -> Project:
    """Renames or merges categories, also where the row filter and the costs of mistakes name them."""
    own, costs = project.dataset.choices_of(name), project.costs
    recipe = revise.with_names(project.source.stored_column(name), own.recipe, names)
    if recipe == own.recipe:
        return project
    if costs.mistakes and name == project.target:
        pairs = [(names.get(a, a), names.get(b, b), cost) for a, b, cost in costs.mistakes.pairs]
        costs = replace(
            costs, mistakes=replace(costs.mistakes, pairs=tuple(p for p in pairs if p[0] != p[1]))
        )
    row_filter = project.dataset.row_filter.renamed(name, names)
    dataset = project.dataset.prepared({name: replace(own, recipe=recipe)}, row_filter, progress)
    return _with_dataset(project, dataset, costs=costs)


def with_filter(change: Callable[[RowFilter], RowFilter], project: Project, progress: Progress) -> Project:
    row_filter = change(project.dataset.row_filter)
    if row_filter == project.dataset.row_filter:
        return project
    return _with_dataset(project, project.dataset.prepared(row_filter=row_filter, progress=progress))


def read_again(source: AnySource, project: Project, progress: Progress) -> Project:
    """From its own source or another. Keeps every step and price that still applies, and notes the rest."""
    dataset, lost = project.dataset.replayed_on(source, progress)
    table, old_prices = dataset.table, project.costs.prices
    prices = {name: price for name, price in old_prices.items() if name in table}
    lost += [f"the cost of {quoted(name)}" for name in old_prices if name not in prices]
    target = project.target if project.target in table else propose_target(table)
    costs = replace(project.costs, prices=prices)
    return _with_dataset(project, dataset.with_losses(lost), costs=costs, target=target or "")


def _holder(present: str | None, name: str, takes_it: bool) -> str | None:
    """Which column has a role, after the column `name` took it or took another."""
    return name if takes_it else None if present == name else present


def _with_dataset(before: Project, dataset: Dataset, **changes: Any) -> Project:
    spec, table = replace(before.spec, **changes), dataset.table
    settings, weights, target = spec.settings, spec.settings.weights, spec.target
    if weights and (weights == target or _kind(table, weights) is not Kind.NUMBER):
        settings = replace(settings, weights=None)
    if settings.group and (settings.group == target or settings.group not in table):
        settings = replace(settings, group=None)
    if target != before.spec.target or _kind(table, target) is not _kind(before.table, target):
        settings = replace(settings, task=None, criterion=None, leaves=None)
    spec = replace(spec, settings=settings, costs=_for_classes(spec.costs, table, target))
    return replace(before, dataset=dataset, spec=spec)


def _kind(table: Table, name: str) -> Kind | None:
    return table.stored_column(name).kind if name in table else None


def _for_classes(costs: Costs, table: Table, target: str) -> Costs:
    """Without the costs of mistakes between classes that the target no longer has."""
    if not (costs.mistakes and costs.mistakes.pairs and target):
        return costs
    classes = label_texts(retyped(table.stored_column(target), Kind.CATEGORY).labels)
    pairs = tuple(pair for pair in costs.mistakes.pairs if pair[0] in classes and pair[1] in classes)
    return replace(costs, mistakes=replace(costs.mistakes, pairs=pairs))
