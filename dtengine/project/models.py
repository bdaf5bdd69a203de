"""Models and validations in a project. Their long arrays are Parquet, beside a few lines of JSON."""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from dtengine.evaluation.counted import CountedValidation
from dtengine.evaluation.validation import Validation
from dtengine.kernels.compiled import Floats
from dtengine.learners.learner import Model
from dtengine.objectives.medians import Medians
from dtengine.objectives.objective import Objective
from dtengine.project.archive import Archive, Arrays, no_rows
from dtengine.project.trees import (
    OPTIONAL_ARRAYS,
    check_target,
    target_from_json,
    tree_from_json,
    tree_to_json,
    unused_arrays,
)
from dtengine.project.values import entry, fields_from_json, fields_to_json, require, to_json
from dtengine.prune.path import PruningPath
from dtengine.prune.size_curve import SizeCurve
from dtengine.tree.nodes import Nodes
from dtengine.tree.tree import Tree

_VALIDATION = "validation.parquet"
_LEARNED = ("class_weights", "knots")
"""What a validation's target took from its own training rows, and so does not share with the tree's."""
_CURVE = {
    name: no_rows(np.int64 if name == "leaves" else np.float64)
    for name in (each.name for each in fields(SizeCurve))
    if name != "path"
}


def write_model(archive: Archive, folder: str, model: Model) -> None:
    # A searched tree's sizes rest on pseudo-labelled rows, so they are found again instead of saved.
    curve = model.curve if model.curve and model.curve.path.given_alphas is None else None
    about = fields_to_json(model, without=("tree", "curve", "searches"))
    archive.write_json(f"{folder}/about.json", about | {"has_curve": bool(curve)})
    _write_tree(archive, f"{folder}/tree", model.tree)
    if curve:
        archive.write_arrays(f"{folder}/curve.parquet", _arrays_of(curve, _CURVE))
        _write_tree(archive, f"{folder}/unpruned", curve.path.full)


def read_model(archive: Archive, folder: str) -> Model:
    about, curve = archive.read_json(f"{folder}/about.json"), None
    tree = _read_tree(archive, f"{folder}/tree")
    if entry(about, "has_curve", bool):
        points = archive.read_arrays(f"{folder}/curve.parquet", _CURVE)
        require(len(points["leaves"]), "a curve of sizes is empty")
        curve = SizeCurve(PruningPath(_read_tree(archive, f"{folder}/unpruned")), **points)
    return fields_from_json(Model, about, ("has_curve",), tree=tree, curve=curve, searches={})


def write_validation(archive: Archive, validation: Validation) -> None:
    scored = _arrays_of(validation, _scored_like(validation.target))
    about = fields_to_json(validation, without=("target", "by_node", *scored))
    learned = {
        name: to_json(getattr(validation.target, name))
        for name in _LEARNED
        if hasattr(validation.target, name)
    }
    archive.write_json("validation.json", about | learned)
    archive.write_arrays(_VALIDATION, scored)


def read_validation(archive: Archive, target: Objective, n_rows: int) -> Validation:
    """Of a tree with this target, on a table with this many rows."""
    about = archive.read_json("validation.json")
    scored = archive.read_arrays(_VALIDATION, _scored_like(target))
    target = replace(target, class_weights=entry(about, "class_weights", Floats | None))
    if isinstance(target, Medians) and "knots" in about:
        target = replace(target, knots=entry(about, "knots", Floats))
    check_target(target)
    is_counted = isinstance(about, dict) and "n_rows" in about
    limits = {} if is_counted else {"rows": n_rows}
    if n_classes := len(target.attribute.labels):
        limits |= dict.fromkeys(("answers", "guesses", "decisions"), n_classes)
    is_sound = all(((scored[name] >= 0) & (scored[name] < end)).all() for name, end in limits.items())
    is_sound = is_sound and all(np.isfinite(each).all() for each in scored.values())
    require(is_sound and scored["weights"].sum() > 0, "the validation does not fit the table")
    kind = CountedValidation if is_counted else Validation
    return fields_from_json(kind, about, _LEARNED, target=target, **scored)


def _scored_like(target: Objective) -> Arrays:
    figure, answer = no_rows(np.float64), no_rows(np.int32 if target.attribute.kind.coded else np.float64)
    return {
        "rows": no_rows(np.int32),
        **dict.fromkeys(("answers", "guesses", "decisions"), answer),
        **dict.fromkeys(("weights", "costs"), figure),
        "estimates": no_rows(np.float64, len(target.attribute.labels) or 1),
    }


def _write_tree(archive: Archive, folder: str, tree: Tree) -> None:
    archive.write_json(f"{folder}/about.json", tree_to_json(tree, with_nodes=False))
    for name, like in _nodes_like(tree.nodes.stats.shape[1]).items():
        if name not in unused_arrays(tree.nodes):
            archive.write_arrays(f"{folder}/{name}.parquet", _arrays_of(tree.nodes, like))


def _read_tree(archive: Archive, folder: str) -> Tree:
    about = archive.read_json(f"{folder}/about.json")
    arrays: dict[str, Any] = {}
    for name, like in _nodes_like(target_from_json(about).width).items():
        member = f"{folder}/{name}.parquet"
        if name not in OPTIONAL_ARRAYS or member in archive.zip.NameToInfo:
            arrays |= archive.read_arrays(member, like)
    return tree_from_json(about, Nodes(**arrays))


def _nodes_like(width: int) -> dict[str, Arrays]:
    arrays = dict(vars(Nodes.leaves(np.empty((0, width)))))
    groups = {name: arrays.pop(name) for name in ("group_code", "group_branch")}
    optional = {name: {name: arrays.pop(name)} for name in OPTIONAL_ARRAYS}
    return {"nodes": arrays, "groups": groups, **optional}


def _arrays_of(owner: Any, like: Arrays) -> Arrays:
    return {name: np.asarray(getattr(owner, name), each.dtype) for name, each in like.items()}
