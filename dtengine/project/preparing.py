"""Changes to a project's columns, row filter and source.

Each takes the project and a Progress last, and keeps the target, weights and costs true to the new table.
"""

from collections.abc import Callable, Mapping, Sequence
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
from dtengine.data.steps.compute import Compute, Rename
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.filters import FilterRows, RowFilter
from dtengine.data.steps.newer import replaced_by, with_sheets_of
from dtengine.data.steps.prepare import PrepareColumns
from dtengine.data.steps.sources import AnySource
from dtengine.data.steps.step import Step
from dtengine.data.steps.written import step_from
from dtengine.data.table import Table
from dtengine.errors import DataError
from dtengine.files import PathLike
from dtengine.progress import SILENT, Progress
from dtengine.project.project import Project
from dtengine.project.renaming import renamed
from dtengine.stats.weights import row_weights


def with_role(name: str, role: Role, project: Project, progress: Progress) -> Project:
    """The target, the weights and the group are named in the spec, so that each tree can have its own."""
    dataset, roles = project.dataset, {}
    project.table.stored_column(name)  # refuses an absent one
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


def read_again(source: AnySource, project: Project, progress: Progress, rows: Table | None = None) -> Project:
    """From its own source or another. Keeps every step and price that still applies, and notes the rest."""
    steps = with_sheets_of(source, project.dataset.reshaping, progress.part(0, 0.4))
    dataset, lost = project.dataset.replayed_on(source, progress.part(0.4, 1), steps, rows)
    return _with_other_columns(project, dataset, lost)


def with_newer_file(path: PathLike, project: Project, progress: Progress = SILENT) -> Project:
    """With the rows of this file in place of its own, and every step repeated on them."""
    source = replaced_by(path, project.dataset, progress.part(0, 0.3))
    return read_again(source, project, progress.part(0.3, 1))


def with_step(step: Step | str, project: Project, progress: Progress = SILENT) -> Project:
    """With one more step, which may be a line such as "compute ratio = debt / income"."""
    step = step_from(step) if isinstance(step, str) else step
    if isinstance(step, Rename):
        return with_column_names(step.names, project, progress)
    return with_step_at(len(project.dataset.reshaping), step, project, progress)


def with_step_at(place: int, step: Step | None, project: Project, progress: Progress) -> Project:
    """With this step in place of the one that is there, or with none. Later steps must still work."""
    old = list(project.dataset.reshaping)
    steps = [*old[:place], *filter(None, [step]), *old[place + 1 :]]
    names: Mapping[str, str] = {}
    match old[place : place + 1], step:
        case [Rename() as undone], None:
            names = {new: name for name, new in undone.names.items()}
        case [Compute() as before], Compute() if before.name != step.name:
            names = {before.name: step.name}
    try:
        return _with_steps(steps, names, project, progress)
    except DataError as error:
        if step is not None:
            raise
        raise DataError(
            f"A later step needs {old[place]}. Change or remove that one first. {error}"
        ) from error


def with_column_names(names: Mapping[str, str], project: Project, progress: Progress) -> Project:
    """Renames columns, also wherever the choices, the filter and the trees name them."""
    if not (names := {old: new.strip() for old, new in names.items() if new.strip() != old}):
        return project
    steps, step = list(project.dataset.reshaping), Rename(names)
    step.apply(project.source)
    if steps and isinstance(last := steps[-1], Rename):
        steps, step = steps[:-1], last.then(names)
    return _with_steps([*steps, step] if step.names else steps, names, project, progress)


def with_roles(names: Sequence[str], role: Role, project: Project, progress: Progress) -> Project:
    """Makes many columns inputs, or ignores them. The target stays the target."""
    dataset, settings = project.dataset, project.settings
    choices = {name: replace(dataset.choices_of(name), role=role) for name in names if name != project.target}
    freed = ["weights", *["group"] * (role is Role.INPUT)]
    settings = settings.changed({each: None for each in freed if getattr(settings, each) in choices})
    return _with_dataset(project, dataset.prepared(choices, progress=progress), settings=settings)


def with_kinds(names: Sequence[str], kind: Kind, project: Project, progress: Progress) -> Project:
    """If any of the columns cannot have this type, none is changed."""
    choices = {}
    for name in names:
        own = project.dataset.choices_of(name)
        choices[name] = replace(
            own, recipe=revise.with_kind(project.source.stored_column(name), own.recipe, kind)
        )
    return _with_dataset(project, project.dataset.prepared(choices, progress=progress))


def _with_steps(
    steps: Sequence[Step], names: Mapping[str, str], project: Project, progress: Progress
) -> Project:
    """`names` are the new names of the columns that these steps call otherwise."""
    old = project.dataset
    choices = {names.get(name, name): own for name, own in old.choices.items()}
    tests = tuple(
        replace(each, column=names.get(each.column, each.column)) for each in old.row_filter.conditions
    )
    last = PrepareColumns(choices), FilterRows(replace(old.row_filter, conditions=tests))
    dataset, lost = old.with_steps([*steps, *last], progress)
    if names:
        project = replace(renamed(project, names), dataset=dataset)
    # Choices go with their column unremarked, but a lost filter changes the rows.
    return _with_other_columns(project, dataset, lost if dataset.row_filter.conditions != tests else [])


def _with_other_columns(project: Project, dataset: Dataset, lost: list[str]) -> Project:
    table, old_prices = dataset.table, project.costs.prices
    prices = {name: price for name, price in old_prices.items() if name in table}
    lost += [f"the cost of {quoted(name)}" for name in old_prices if name not in prices]
    target = project.target if project.target in table else propose_target(table)
    costs = replace(project.costs, prices=prices)
    settings = replace(
        project.settings, monotone=tuple(x for x in project.settings.monotone if x[0] in table)
    )
    return _with_dataset(
        project, dataset.with_losses(lost), costs=costs, settings=settings, target=target or ""
    )


def _holder(present: str | None, name: str, takes_it: bool) -> str | None:
    """Which column has a role, after the column `name` took it or took another."""
    return name if takes_it else None if present == name else present


def _with_dataset(before: Project, dataset: Dataset, **changes: Any) -> Project:
    spec, table = replace(before.spec, **changes), dataset.table
    settings, weights, target = spec.settings, spec.settings.weights, spec.target
    if weights and (weights == target or _kind(table, weights) is not Kind.NUMBER):
        settings = replace(settings, weights=None)
    if settings.exposure and _kind(table, settings.exposure) is not Kind.NUMBER:
        settings = replace(settings, exposure=None)
    for setting in ("group", "time", "partition"):
        if (name := getattr(settings, setting)) and (name == target or name not in table):
            settings = settings.changed({setting: None})
    if target != before.spec.target or _kind(table, target) is not _kind(before.table, target):
        aim = settings.aim if settings.aim in ("classes", "rates") else None
        settings = replace(settings, task=None, aim=aim, exposure=None, criterion=None, leaves=None)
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
