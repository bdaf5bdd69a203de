"""A tree to and from JSON. Kernels check no bounds, so everything that they rely on is checked here."""

from functools import singledispatch
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dtengine.data.column import Attribute
from dtengine.data.derived import check_expressions
from dtengine.data.kinds import Kind
from dtengine.data.limits import MAX_CLASSES
from dtengine.errors import DataError
from dtengine.kernels.compiled import Floats
from dtengine.kernels.route import EVERY_BRANCH
from dtengine.objectives.classification import Classification
from dtengine.objectives.counts import Counts
from dtengine.objectives.medians import LOWER_QUARTILE, MEAN_RANK, Medians
from dtengine.objectives.objective import Objective
from dtengine.objectives.rates import Rates
from dtengine.objectives.registry import OBJECTIVES
from dtengine.objectives.regression import MEAN, SQUARED_ERROR, WEIGHT, Regression
from dtengine.project.values import Damaged, entry, fields_from_json, fields_to_json, require
from dtengine.tree.nodes import Cut, Nodes
from dtengine.tree.profile import Profile
from dtengine.tree.tree import Tree

OPTIONAL_ARRAYS = ("later_cuts", "test_basis")
_LARGEST_FIGURE = 1e100
"""So that products and sums of the figures stay finite."""
_LARGEST_SQUARE = 1e300
_FIRST_DAY, _END_OF_DAYS = np.array(["0001-01-01", "10000-01-01"], "datetime64[s]").astype(np.int64)


def tree_to_json(tree: Tree, with_nodes: bool = True) -> dict[str, Any]:
    """Every field, exactly."""
    target = {"objective": tree.target.key} | fields_to_json(tree.target)
    data = {"target": target} | fields_to_json(tree, without=("target", "nodes"))
    return data | {"nodes": fields_to_json(tree.nodes, unused_arrays(tree.nodes))} if with_nodes else data


def unused_arrays(nodes: Nodes) -> list[str]:
    """Those that hold only their default, and need not be saved."""
    return [name for name in OPTIONAL_ARRAYS if np.isnan(getattr(nodes, name)).all()]


def tree_from_json(data: Any, nodes: Nodes | None = None) -> Tree:
    """Raises Damaged unless the data is a whole, sound tree. `nodes` stand in for its own."""
    target = target_from_json(data)
    nodes = fields_from_json(Nodes, entry(data, "nodes", dict)) if nodes is None else nodes
    tree = fields_from_json(Tree, data, ("format", "version"), target=target, nodes=nodes)
    require(len({each.name for each in tree.inputs}) == len(tree.inputs), "two inputs have the same name")
    for each in tree.inputs:
        check_attribute(each)
    for name, like in vars(Nodes.leaves(np.empty((0, target.width)))).items():
        require(getattr(nodes, name).shape[1:] == like.shape[1:], f"“{name}” has rows of the wrong length")
    _check_shape(nodes)
    require(len(tree.actions) in (0, len(nodes)), "the actions do not fit the nodes")
    _check_splits(nodes, tree.inputs)
    _check_groups(nodes, tree.inputs)
    _check_stats(target, nodes.stats)
    if tree.profile:
        _check_profile(tree.profile, tree.inputs)
    return tree


def target_from_json(tree: Any) -> Objective:
    data = entry(tree, "target", dict)
    name = entry(data, "objective", str)
    require(name in OBJECTIVES, "its kind of target is not known")
    target = fields_from_json(OBJECTIVES[name], data, ("objective",))
    check_target(target)
    return target


def check_target(target: Objective) -> None:
    check_attribute(target.attribute)
    n_classes = len(target.attribute.labels)
    require(n_classes <= MAX_CLASSES, "the target has too many classes")
    if isinstance(target, Classification):
        has_event = target.event in range(n_classes) or (
            target.event is None and not isinstance(target, Rates)
        )
        require(has_event, "the event is not one of the classes")
        require(0 <= target.shrinkage <= _LARGEST_FIGURE, "the shrinkage is out of range")
    if isinstance(target, Medians):
        knots = target.knots
        require(knots.ndim == 1 and len(knots) and _are_amounts(np.abs(knots)), "the ranks are out of range")
    for name, shape in {"class_weights": (n_classes,), "error_costs": (n_classes, n_classes)}.items():
        if (figures := getattr(target, name)) is not None:
            fits = n_classes and figures.shape == shape and _are_amounts(figures)
            require(fits, f"“{name}” does not fit the classes")


def check_attribute(attribute: Attribute) -> None:
    name, kind, labels, recipe = attribute.name, attribute.kind, attribute.labels, attribute.recipe
    distinct = labels.array.unique()  # The index's own would make a Python string of each.
    require(not labels.hasnans and len(distinct) == len(labels), f"“{name}” has a label twice")
    require(kind.coded or labels.empty, f"“{name}” is a {kind} but has labels")
    _check_making(attribute)
    decimal = attribute.spelling.decimal
    require(decimal in (".", ","), f"the decimal mark of “{name}” is no full stop or comma")
    if recipe.band_edges:
        is_rising = bool((np.diff(recipe.band_edges) > 0).all())
        suits = is_rising and kind.coded and recipe.kind is not None and not recipe.kind.coded
    else:
        suits = kind.coded or not (recipe.renames or recipe.order)
    require(suits, f"the recipe of “{name}” does not make a column of its type")
    require(recipe.kind is not Kind.DATE or _are_dates(recipe.band_edges), f"an edge of “{name}” is no date")


def _check_making(attribute: Attribute) -> None:
    try:
        check_expressions(attribute)
    except DataError as error:
        raise Damaged(f"the expression of “{attribute.name}” is not allowed ({error})") from error
    require(attribute.expression or not attribute.made_from, f"“{attribute.name}” lacks its expression")
    for each in attribute.made_from:
        check_attribute(each)


def _check_shape(nodes: Nodes) -> None:
    lengths = {len(array) for name, array in vars(nodes).items() if not name.startswith(("group_", "later_"))}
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
    has_threshold = np.isin(kinds, [kind for kind in Kind if not kind.coded])
    require((has_threshold != np.isnan(nodes.threshold)).all(), "a threshold does not suit its input")
    _check_cuts(nodes)
    require(not nodes.n_codes[has_threshold | ~is_split].any(), "a leaf or threshold has categories")
    dates = nodes.cuts_of(kinds == Kind.DATE)
    require(_are_dates(dates[np.isfinite(dates)]), "the threshold on a date is not a date")
    is_tested = ~np.isnan(nodes.test_basis).all(axis=1)
    is_sound = is_split[is_tested].all() and _are_amounts(nodes.test_basis[is_tested])
    require(is_sound, "the test of a split is out of range")
    for route, lowest in ((nodes.missing_branch, EVERY_BRANCH), (nodes.unseen_branch, 0)):
        exists = (route >= lowest) & (route < np.maximum(nodes.n_branches, 1))
        require(exists.all(), "missing or unseen values take a branch that is not there")


def _check_cuts(nodes: Nodes) -> None:
    counts, later = nodes.n_later_cuts(), nodes.later_cuts
    is_counted = (counts >= 0).all() and counts.sum(dtype=np.int64) == len(later)
    require(is_counted, "a threshold does not have two branches, or one more for each later cut")
    before = np.roll(later, 1)
    before[nodes.cut_start()[:-1][counts > 0]] = nodes.threshold[counts > 0]
    require((later > before).all(), "a node's cuts are out of order")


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


def _check_profile(profile: Profile, inputs: tuple[Attribute, ...]) -> None:
    sizes = np.array([profile.leaf_rows, profile.answer_rows, *(each.rows for each in profile.columns)])
    require(sizes.all() and _are_amounts(sizes), "a count of rows in the profile is out of range")
    kinds = {each.name: each.kind for each in inputs}
    for each in profile.columns:
        edges, labels, kind = each.bins.edges, each.bins.labels, kinds.get(each.name)
        is_sound: Any = (
            kind and not len(edges if kind.coded else labels) and labels.is_unique and edges.ndim == 1
        )
        is_sound = is_sound and np.isfinite(edges).all() and (np.diff(edges) > 0).all()
        is_sound = is_sound and (kind is not Kind.DATE or _are_dates(edges)) and 0 <= each.novelty <= 1
        is_whole = each.shares.shape == (len(each.bins),) and np.isclose(each.shares.sum(), 1)
        require(is_sound and is_whole and _are_amounts(each.shares), f"the profile of “{each.name}” is wrong")


@singledispatch
def _check_stats(target: Objective, stats: Floats) -> None:
    """A kind of target whose stats are not counts of its classes registers its own check."""
    require(len(target.attribute.labels), "the target has no classes")
    require(_are_amounts(stats), "a count of rows is out of range")


@_check_stats.register
def _check_moments(target: Regression, stats: Floats) -> None:
    require(not target.attribute.kind.coded, "a numeric target has classes")
    errors = stats[:, SQUARED_ERROR]
    is_sound = _are_amounts(stats[:, WEIGHT]) and _are_amounts(np.abs(stats[:, MEAN]))
    require(is_sound and _are_amounts(errors, _LARGEST_SQUARE), "a count, mean or error is out of range")
    require(
        target.attribute.kind is not Kind.DATE or _are_dates(stats[:, MEAN]), "a prediction is not a date"
    )


@_check_stats.register
def _check_rates(target: Counts, stats: Floats) -> None:
    require(
        target.attribute.kind is Kind.NUMBER and _are_amounts(stats), "a rate or its exposure is out of range"
    )


@_check_stats.register
def _check_quartiles(target: Medians, stats: Floats) -> None:
    _check_moments(target, stats)
    quartiles = stats[:, LOWER_QUARTILE:]
    require(_are_amounts(np.abs(stats[:, MEAN_RANK:])), "a rank or quartile is out of range")
    require(target.attribute.kind is not Kind.DATE or _are_dates(quartiles), "a quartile is not a date")


def _are_dates(seconds: ArrayLike) -> bool:
    return bool(np.all(np.greater_equal(seconds, _FIRST_DAY) & np.less(seconds, _END_OF_DAYS)))


def _are_amounts(figures: Floats, largest: float = _LARGEST_FIGURE) -> bool:
    return bool(((figures >= 0) & (figures <= largest)).all())
