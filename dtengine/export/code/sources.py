"""Each tested column as it is in the user's data, before bands and renames, for code that runs without us."""

import math
import re
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any, Literal

import numpy as np
import pandas as pd

from dtengine.data.column import MISSING, Attribute, Column
from dtengine.data.conform import conform
from dtengine.data.kinds import Kind
from dtengine.data.matching import label_numbers, label_texts
from dtengine.data.parse.categories import fold_key
from dtengine.data.recipe import Recipe
from dtengine.data.retype import typed_values
from dtengine.tree.tree import Tree

_EPOCH = datetime(1970, 1, 1)
_MICROSECONDS = 1_000_000
# How a database prints the number, date or truth value that a label was made from.
_PRINTED_AS = {r"(-?\d+)": r"\1.0", r"(\d{4}-\d\d-\d\d)": r"\1 00:00:00", "True": "1", "False": "0"}


@dataclass(frozen=True, eq=False)
class Source:
    attribute: Attribute
    type: Literal["number", "date", "text", "boolean"]
    missing: tuple[Any, ...] = ()
    """Values that count as missing."""
    codes: dict[Any, int] = field(default_factory=dict)
    """The attribute's code for each value that it knows."""
    band_codes: tuple[int, ...] = ()
    trims: bool = False
    lowers: bool = False
    """Whether text can be matched despite the spaces around it, and its case, with no two values confused."""

    @property
    def name(self) -> str:
        return self.attribute.name

    def value(self, number: float) -> float | datetime:
        return moment(number) if self.type == "date" else number


def moment(seconds: float) -> datetime:
    """The last microsecond that is not after this time, so that it cuts just where the seconds do."""
    count = round(seconds * _MICROSECONDS)
    return _EPOCH + timedelta(microseconds=count - (count / _MICROSECONDS > seconds))


def sources_of(tree: Tree) -> dict[str, Source]:
    tested = set(tree.tested)
    return {each.name: _source(each.with_marks_in_recipe()) for each in tree.inputs if each.name in tested}


def _source(attribute: Attribute) -> Source:
    if attribute.recipe.band_edges or not attribute.kind.coded:
        return _quantity(attribute)
    if attribute.labels.dtype == "str":
        return _text(attribute)
    is_boolean = attribute.labels.dtype == bool
    marked = label_numbers(pd.Index(attribute.recipe.missing, dtype="str"), attribute.spelling)
    return Source(
        attribute,
        "boolean" if is_boolean else "number",
        tuple(marked[np.isfinite(marked)].astype(bool if is_boolean else float).tolist()),
        {label: code for code, label in enumerate(attribute.labels.tolist()) if math.isfinite(label)},
    )


def _quantity(attribute: Attribute) -> Source:
    recipe = attribute.recipe
    kind = (recipe.kind if recipe.band_edges else None) or attribute.kind
    source = Source(attribute, "date" if kind is Kind.DATE else "number")
    if recipe.missing:
        marked = typed_values(replace(attribute, kind=kind), recipe.missing)
        source = replace(source, missing=tuple(map(source.value, marked[np.isfinite(marked)].tolist())))
    if not recipe.band_edges:
        return source
    one_in_each = np.append(recipe.band_edges, np.nextafter(recipe.band_edges[-1], np.inf))
    unmarked = replace(attribute, recipe=replace(recipe, missing=()))
    codes = conform(Column(name=attribute.name, kind=kind, values=one_in_each), unmarked)
    return replace(source, band_codes=tuple(codes.tolist()))


def _text(attribute: Attribute) -> Source:
    recipe = attribute.recipe
    texts = [*label_texts(attribute.labels), *dict(recipe.renames), *recipe.missing, ""]
    labels = pd.Index(texts, dtype="str").unique()
    # Asking `conform` keeps exports equal to `predict`, whatever the recipe.
    column = Column(name=attribute.name, kind=Kind.CATEGORY, labels=labels, values=np.arange(len(labels)))
    codes = dict(zip(labels.tolist(), conform(column, attribute).tolist(), strict=True))
    if replace(recipe, missing=(), order=()) != Recipe():
        codes = {other: code for text, code in codes.items() if (other := _printed(text))} | codes

    def keeps_apart(key: Any) -> bool:
        return len({(key(text), code) for text, code in codes.items()}) == len(set(map(key, codes)))

    return Source(
        attribute,
        "text",
        tuple(text for text, code in codes.items() if code == MISSING),
        {text: code for text, code in codes.items() if code != MISSING},
        trims=keeps_apart(str.strip),
        lowers=keeps_apart(fold_key),
    )


def _printed(label: str) -> str:
    return next((m.expand(new) for old, new in _PRINTED_AS.items() if (m := re.fullmatch(old, label))), "")
