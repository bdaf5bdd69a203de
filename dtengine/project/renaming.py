"""A project's specs and trees once some of its columns have new names."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from dtengine.costs.prices import Costs
from dtengine.learners.spec import NamedTree, TreeSpec
from dtengine.project.project import Project
from dtengine.settings import Settings

if TYPE_CHECKING:
    from dtengine.learners.learner import Model

_NAMING_A_COLUMN = ("weights", "group", "time", "partition", "exposure")


def renamed(project: Project, names: Mapping[str, str]) -> Project:
    """All but its dataset, and the present model, which is grown again."""
    trees = (
        NamedTree(each.name, _spec(each.spec, names), _model(each.model, names), policy=each.policy)
        for each in project.trees
    )
    tables = tuple(each.renamed(names) for each in project.tables)
    return replace(project, spec=_spec(project.spec, names), trees=tuple(trees), tables=tables)


def _spec(spec: TreeSpec, names: Mapping[str, str]) -> TreeSpec:
    return replace(
        spec,
        target=names.get(spec.target, spec.target),
        settings=_settings(spec.settings, names),
        costs=_costs(spec.costs, names),
        inputs=spec.inputs and {names.get(name, name): recipe for name, recipe in spec.inputs.items()},
        locks=spec.locks and _model(spec.locks, names),
        actions=spec.actions and _model(spec.actions, names),
    )


def _model(model: Model, names: Mapping[str, str]) -> Model:
    tree, target = model.tree, model.tree.target
    predicted, *inputs = (
        each.renamed(names.get(each.name, each.name)) for each in (target.attribute, *tree.inputs)
    )
    tree = replace(
        tree,
        inputs=tuple(inputs),
        target=replace(target, attribute=predicted),
        costs=_costs(tree.costs, names),
    )
    return replace(model, tree=tree, settings=_settings(model.settings, names), curve=None, searches={})


def _settings(settings: Settings, names: Mapping[str, str]) -> Settings:
    given = settings.chosen()
    columns = {each: names.get(given[each], given[each]) for each in _NAMING_A_COLUMN if each in given}
    monotone = tuple((names.get(name, name), sign) for name, sign in settings.monotone)
    return settings.changed(columns | {"monotone": monotone})


def _costs(costs: Costs, names: Mapping[str, str]) -> Costs:
    return replace(costs, prices={names.get(name, name): price for name, price in costs.prices.items()})
