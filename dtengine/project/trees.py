"""A tree to and from JSON. Kernels check no bounds, so everything that they rely on is checked here."""

from dataclasses import fields
from typing import Any

import numpy as np

from dtengine.costs.prices import Costs
from dtengine.data.column import Attribute
from dtengine.data.kinds import Kind
from dtengine.kernels.compiled import Floats
from dtengine.kernels.route import EVERY_BRANCH
from dtengine.objectives.objective import Objective
from dtengine.objectives.registry import objective_for
from dtengine.objectives.regression import MEAN, SQUARED_ERROR, WEIGHT
from dtengine.project.arrays import array_entry, array_to_json
from dtengine.project.attributes import are_dates, attribute_from_json, attribute_to_json
from dtengine.project.values import entry, require, to_json
from dtengine.tree.nodes import Cut, Nodes
from dtengine.tree.tree import Tree

_LARGEST_FIGURE = 1e100
"""So that products and sums of the figures stay finite."""
_LARGEST_SQUARE = 1e300


def tree_to_json(tree: Tree) -> dict[str, Any]:
    """Every field, exactly."""
    target = tree.target
    figures = {"class_weights": target.class_weights, "error_costs": target.error_costs}
    return {
        "target": attribute_to_json(target.attribute)
        | {name: None if each is None else array_to_json(each) for name, each in figures.items()},
        "inputs": [attribute_to_json(each) for each in tree.inputs],
        "costs": to_json(tree.costs),
        "notes": list(tree.notes),
        "nodes": {each.name: array_to_json(getattr(tree.nodes, each.name)) for each in fields(Nodes)},
    }


def tree_from_json(data: Any, nodes: Nodes | None = None) -> Tree:
    """Raises Damaged unless the data is a whole, sound tree. `nodes` stand in for its own."""
    target = _target(entry(data, "target", dict))
    inputs = tuple(map(attribute_from_json, entry(data, "inputs", list)))
    require(len({each.name for each in inputs}) == len(inputs), "two inputs have the same name")
    width = 3 if target.is_numeric else len(target.attribute.labels)
    nodes = _nodes(entry(data, "nodes", dict), width) if nodes is None else nodes
    require(nodes.stats.shape[1] == width, "the figures do not fit the target")
    _check_shape(nodes)
    _check_splits(nodes, inputs)
    _check_groups(nodes, inputs)
    _check_stats(nodes.stats, target)
    return Tree(nodes, inputs, target, entry(data, "costs", Costs), entry(data, "notes", tuple[str, ...]))


def _target(data: dict[str, Any]) -> Objective:
    attribute = attribute_from_json(data)
    n_classes = len(attribute.labels)
    require(n_classes or not attribute.kind.coded, "the target has no classes")

    def per_class(name: str, width: int | None) -> Floats | None:
        if entry(data, name, list | None) is None:
            return None
        require(n_classes, f"a numeric target has “{name}”")
        figures = array_entry(data, name, np.float64, width)
        require(len(figures) == n_classes and _are_amounts(figures), f"“{name}” does not fit the classes")
        return figures

    return objective_for(attribute, per_class("class_weights", None), per_class("error_costs", n_classes))


def _nodes(data: dict[str, Any], width: int) -> Nodes:
    model = Nodes.leaves(np.empty((0, width)))
    return Nodes(
        **{
            f.name: array_entry(
                data, f.name, getattr(model, f.name).dtype, width if f.name == "stats" else None
            )
            for f in fields(Nodes)
        }
    )


def _check_shape(nodes: Nodes) -> None:
    lengths = {len(array) for name, array in vars(nodes).items() if not name.startswith("group_")}
    require(len(lengths) == 1 and len(nodes), "the lists in “nodes” are empty or differ in length")
    awaited = 1 + np.cumsum(nodes.n_branches.astype(np.int64) - 1)
    is_whole = (nodes.n_branches >= 0).all() and (awaited[:-1] > 0).all() and awaited[-1] == 0
    require(is_whole, "the branches do not add up to one tree")
    require(np.isin(nodes.cut, list(Cut)).all(), "a node was pruned for an unknown reason")


def _check_splits(nodes: Nodes, inputs: tuple[Attribute, ...]) -> None:
    is_split, tested = nodes.n_branches > 0, nodes.attribute
    is_known = np.where(is_split, (tested >= 0) & (tested < len(inputs)), tested == -1)
    require(is_known.all(), "a node tests an input that is not there")
    kinds = np.array([*(each.kind.value for each in inputs), ""])[tested]
    has_threshold = np.isin(kinds, [Kind.NUMBER, Kind.DATE])
    require((has_threshold != np.isnan(nodes.threshold)).all(), "a threshold does not suit its input")
    require((nodes.n_branches[has_threshold] == 2).all(), "a threshold does not have two branches")
    require(not nodes.n_codes[has_threshold | ~is_split].any(), "a leaf or threshold has categories")
    dates = nodes.threshold[(kinds == Kind.DATE) & np.isfinite(nodes.threshold)]
    require(are_dates(dates), "the threshold on a date is not a date")
    for route, lowest in ((nodes.missing_branch, EVERY_BRANCH), (nodes.unseen_branch, 0)):
        exists = (route >= lowest) & (route < np.maximum(nodes.n_branches, 1))
        require(exists.all(), "missing or unseen values take a branch that is not there")


def _check_groups(nodes: Nodes, inputs: tuple[Attribute, ...]) -> None:
    codes, branches = nodes.group_code, nodes.group_branch
    is_counted = (nodes.n_codes >= 0).all() and nodes.n_codes.sum(dtype=np.int64) == len(codes) == len(
        branches
    )
    require(is_counted, "the groups of categories do not add up")
    owner = np.repeat(np.arange(len(nodes)), nodes.n_codes)
    n_labels = np.array([len(each.labels) for each in inputs], np.int64)[nodes.attribute[owner]]
    require(((codes >= 0) & (codes < n_labels)).all(), "a group holds a category that is not there")
    exists = (branches >= 0) & (branches < nodes.n_branches[owner])
    require(exists.all(), "a category takes a branch that is not there")
    require(((np.diff(codes) > 0) | (np.diff(owner) > 0)).all(), "a node's categories are out of order")


def _check_stats(stats: Floats, target: Objective) -> None:
    if not target.is_numeric:
        require(_are_amounts(stats), "a count of rows is out of range")
        return
    errors = stats[:, SQUARED_ERROR]
    is_sound = _are_amounts(stats[:, WEIGHT]) and _are_amounts(np.abs(stats[:, MEAN]))
    require(is_sound and _are_amounts(errors, _LARGEST_SQUARE), "a count, mean or error is out of range")
    require(target.attribute.kind is not Kind.DATE or are_dates(stats[:, MEAN]), "a prediction is not a date")


def _are_amounts(figures: Floats, largest: float = _LARGEST_FIGURE) -> bool:
    return bool(((figures >= 0) & (figures <= largest)).all())
