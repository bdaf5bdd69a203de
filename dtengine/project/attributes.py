"""An attribute to and from JSON."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dtengine.data.column import Attribute, Spelling
from dtengine.data.kinds import Kind
from dtengine.data.recipe import Recipe
from dtengine.project.arrays import array_entry, array_to_json
from dtengine.project.values import entry, require, to_json

_LABEL_TYPES = {"text": "str", "boolean": "bool", "integer": "int64", "number": "float64"}
_TYPE_OF_DTYPE = {"b": "boolean", "i": "integer", "f": "number"}
_FIRST_DAY, _END_OF_DAYS = np.array(["0001-01-01", "10000-01-01"], "datetime64[s]").astype(np.int64)


def attribute_to_json(attribute: Attribute) -> dict[str, Any]:
    return {
        "name": attribute.name,
        "kind": attribute.kind.value,
        "label_type": _TYPE_OF_DTYPE.get(attribute.labels.dtype.kind, "text"),
        "labels": array_to_json(attribute.labels.to_numpy()),
        "spelling": to_json(attribute.spelling),
        "missing_marks": to_json(attribute.missing_marks),
        "recipe": to_json(attribute.recipe),
    }


def attribute_from_json(data: Any) -> Attribute:
    name, kind = entry(data, "name", str), entry(data, "kind", Kind)
    spelling, recipe = entry(data, "spelling", Spelling), entry(data, "recipe", Recipe)
    labels = _labels(data)
    require(labels.is_unique and not labels.hasnans, f"the labels of “{name}” are not all different")
    require(kind.coded or labels.empty, f"“{name}” is a {kind} but has labels")
    require(spelling.decimal in (".", ","), f"the decimal mark of “{name}” is no full stop or comma")
    require(_suits(recipe, kind), f"the recipe of “{name}” does not make a column of its type")
    if recipe.kind is Kind.DATE:
        require(are_dates(recipe.band_edges), f"a band edge of “{name}” is not a date")
    marks = entry(data, "missing_marks", tuple[str, ...]) if "missing_marks" in data else ()
    return Attribute(
        name=name, kind=kind, labels=labels, spelling=spelling, recipe=recipe, missing_marks=marks
    )


def are_dates(seconds: ArrayLike) -> bool:
    return bool(np.all(np.greater_equal(seconds, _FIRST_DAY) & np.less(seconds, _END_OF_DAYS)))


def _labels(data: Any) -> pd.Index:
    dtype = _LABEL_TYPES.get(entry(data, "label_type", str), "")
    require(dtype, f"“label_type” is not one of {', '.join(_LABEL_TYPES)}")
    if dtype == "str":
        return pd.Index(list(entry(data, "labels", tuple[str, ...])), dtype=dtype)
    return pd.Index(array_entry(data, "labels", dtype))


def _suits(recipe: Recipe, kind: Kind) -> bool:
    if recipe.band_edges:
        is_rising = (np.diff(recipe.band_edges) > 0).all()
        return bool(is_rising) and kind.coded and recipe.kind in (Kind.NUMBER, Kind.DATE)
    return kind.coded or not (recipe.renames or recipe.order)
