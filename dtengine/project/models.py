"""Models and validations in a project. Their long arrays are Parquet, beside a few lines of JSON."""

from dataclasses import fields, replace
from typing import Any
from zipfile import ZipFile

import numpy as np

from dtengine.data.limits import MAX_CLASSES
from dtengine.evaluation.validation import Validation
from dtengine.learners.learner import Model
from dtengine.objectives.objective import Objective
from dtengine.project.archive import Arrays, no_rows, read_arrays, read_json, write_arrays, write_json
from dtengine.project.arrays import array_entry, array_to_json
from dtengine.project.trees import tree_from_json, tree_to_json
from dtengine.project.values import entry, require, to_json
from dtengine.prune.path import PruningPath
from dtengine.prune.size_curve import SizeCurve
from dtengine.settings import Settings
from dtengine.tree.nodes import Nodes
from dtengine.tree.tree import Tree

_VALIDATION = "validation.parquet"
_CURVE = {
    name: no_rows(np.int64 if name == "leaves" else np.float64)
    for name in (each.name for each in fields(SizeCurve))
    if name != "ladder"
}


def write_model(archive: ZipFile, folder: str, model: Model) -> None:
    # A searched tree's sizes rest on rows that were made up for the search, so they are found again instead.
    curve = model.curve if model.curve and model.curve.ladder.given_prices is None else None
    about = {
        "settings": to_json(model.settings),
        "blind_to": model.holdout_fingerprint,
        "has_curve": bool(curve),
    }
    write_json(archive, f"{folder}/about.json", about)
    _write_tree(archive, f"{folder}/tree", model.tree)
    if curve:
        write_arrays(archive, f"{folder}/curve.parquet", _arrays_of(curve, _CURVE))
        _write_tree(archive, f"{folder}/unpruned", curve.ladder.full)


def read_model(archive: ZipFile, folder: str) -> Model:
    about, curve = read_json(archive, f"{folder}/about.json"), None
    tree = _read_tree(archive, f"{folder}/tree")
    if entry(about, "has_curve", bool):
        points = read_arrays(archive, f"{folder}/curve.parquet", _CURVE)
        require(len(points["leaves"]), "a curve of sizes is empty")
        curve = SizeCurve(PruningPath(_read_tree(archive, f"{folder}/unpruned")), **points)
    return Model(tree, entry(about, "settings", Settings), curve, entry(about, "blind_to", str))


def write_validation(archive: ZipFile, validation: Validation) -> None:
    weights = validation.target.class_weights
    about = {"scheme": validation.scheme, "unseen": validation.unseen}
    about["class_weights"] = None if weights is None else array_to_json(weights)
    write_json(archive, "validation.json", about)
    write_arrays(archive, _VALIDATION, _arrays_of(validation, _scored_like(validation.target)))


def read_validation(archive: ZipFile, target: Objective, n_rows: int) -> Validation:
    """Of a tree with this target, on a table with this many rows."""
    about, n_classes = read_json(archive, "validation.json"), len(target.attribute.labels)
    scored = read_arrays(archive, _VALIDATION, _scored_like(target))
    limits = {"rows": n_rows} | dict.fromkeys(
        ("answers", "guesses", "decisions") if n_classes else (), n_classes
    )
    is_sound = all(((scored[name] >= 0) & (scored[name] < end)).all() for name, end in limits.items())
    is_sound = is_sound and all(np.isfinite(each).all() for each in scored.values())
    require(is_sound and scored["weights"].sum() > 0, "the validation does not fit the table")
    weights = None
    if entry(about, "class_weights", list | None) is not None:
        weights = array_entry(about, "class_weights", np.float64)
        require(len(weights) == n_classes, "the validation does not fit the classes")
    scheme, unseen = entry(about, "scheme", str), entry(about, "unseen", bool)
    return Validation(replace(target, class_weights=weights), scheme, unseen=unseen, **scored)


def _scored_like(target: Objective) -> Arrays:
    figure, answer = no_rows(np.float64), no_rows(np.float64 if target.is_numeric else np.int32)
    return {
        "rows": no_rows(np.int32),
        **dict.fromkeys(("answers", "guesses", "decisions"), answer),
        **dict.fromkeys(("weights", "costs"), figure),
        "estimates": no_rows(np.float64, len(target.attribute.labels) or 1),
    }


def _write_tree(archive: ZipFile, folder: str, tree: Tree) -> None:
    about = tree_to_json(replace(tree, nodes=tree.nodes.between(0, 0)))
    del about["nodes"]
    write_json(archive, f"{folder}/about.json", about)
    for name, like in _nodes_like(tree.nodes.stats.shape[1]).items():
        write_arrays(archive, f"{folder}/{name}.parquet", _arrays_of(tree.nodes, like))


def _read_tree(archive: ZipFile, folder: str) -> Tree:
    about = read_json(archive, f"{folder}/about.json")
    n_classes = len(entry(entry(about, "target", dict), "labels", list))
    require(n_classes <= MAX_CLASSES, "a tree has too many classes")
    arrays: dict[str, Any] = {}
    for name, like in _nodes_like(n_classes or 3).items():
        arrays |= read_arrays(archive, f"{folder}/{name}.parquet", like)
    return tree_from_json(about, Nodes(**{name: each.copy() for name, each in arrays.items()}))


def _nodes_like(width: int) -> dict[str, Arrays]:
    arrays = vars(Nodes.leaves(np.empty((0, width))))
    groups = {name: each for name, each in arrays.items() if name.startswith("group_")}
    return {"nodes": {name: each for name, each in arrays.items() if name not in groups}, "groups": groups}


def _arrays_of(owner: Any, like: Arrays) -> Arrays:
    return {name: np.asarray(getattr(owner, name), each.dtype) for name, each in like.items()}
