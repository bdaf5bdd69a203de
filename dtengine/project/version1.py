"""The JSON of version 1, rewritten as version 2 has it. Fields that were added since take their defaults."""

from typing import Any

from dtengine.project.marks import CONTENTS
from dtengine.project.values import entry, from_json

_CLASS_FIGURES = ("class_weights", "error_costs")


def upgraded_tree(data: Any) -> dict[str, Any]:
    """The target's attribute became an entry of its own, and labels are now typed by their values."""
    target = entry(data, "target", dict)
    figures = {name: entry(target, name, Any) for name in _CLASS_FIGURES}
    attribute = _attribute(_without(target, *_CLASS_FIGURES))
    objective = "classification" if attribute["labels"] else "regression"
    return data | {
        "target": {"objective": objective, "attribute": attribute, **figures},
        "inputs": [_attribute(each) for each in entry(data, "inputs", list)],
    }


def upgraded_member(name: str, data: Any) -> Any:
    """A JSON member of a project."""
    if name == CONTENTS:
        return _contents(data)
    if name.endswith(("/tree/about.json", "/unpruned/about.json")):
        return upgraded_tree(data)
    if name.startswith("models/"):
        return {"holdout_fingerprint": entry(data, "blind_to", str), **_without(data, "blind_to")}
    return data


def _contents(data: Any) -> dict[str, Any]:
    """The choices and the filter became steps, and the present tree became the first in the list."""
    steps = [
        {"step": "columns", "choices": entry(data, "choices", dict)},
        {"step": "filter", "row_filter": entry(data, "row_filter", dict | None) or {}},
    ]
    present = {name: entry(data, name, Any) for name in ("settings", "costs", "model")}
    present |= {"target": entry(data, "target", str | None) or "", "locks": entry(data, "shaped", Any)}
    return {
        "dataset": {"source": {"type": "file", "options": entry(data, "options", dict)}, "steps": steps},
        "trees": [present, *(each | {"locks": None} for each in entry(data, "trees", list[dict]))],
        "has_validation": entry(data, "has_validation", bool),
    }


def _attribute(data: Any) -> dict[str, Any]:
    labels = entry(data, "labels", list)
    if entry(data, "label_type", str) == "number":
        labels = from_json(list[float], labels, "labels")
    return _without(data, "label_type") | {"labels": labels}


def _without(data: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: each for name, each in data.items() if name not in names}
