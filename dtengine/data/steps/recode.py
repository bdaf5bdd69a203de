"""Carrying out a recipe on a column."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.column import MISSING, Attribute, Column
from dtengine.data.kinds import Kind
from dtengine.data.matching import label_texts, match_labels, recoded
from dtengine.data.recipe import Recipe
from dtengine.data.retype import check_read, retyped, typed_values
from dtengine.data.steps.bands import band_codes, band_labels, checked_edges
from dtengine.errors import DataError


def apply_recipe(column: Column, recipe: Recipe, like: Attribute | None = None) -> Column:
    """The column as analysed. Values that the recipe names need not be there.

    `like` is the attribute that this recipe made of another table's column. Then values are read in its
    spelling, and the recipe finds them however they are written.
    """
    recipe = _with_kind(recipe, column.kind)
    result = retyped(column, recipe.kind or column.kind, like.spelling if like else None)
    check_read(column, result, excused=recipe.missing)
    if like:
        result = replace(result, spelling=like.spelling)
    if recipe.missing:
        result = _without(result, recipe.missing, like)
    if recipe.band_edges:
        edges = checked_edges(result, recipe.band_edges)
        labels = pd.Index(band_labels(result, edges), dtype="str")
        result = replace(
            result, kind=Kind.ORDERED, values=band_codes(result.with_infinities, edges), labels=labels
        )
    if recipe.renames:
        result = _renamed(result, dict(recipe.renames), like)
    if recipe.order:
        result = _ordered(result, recipe.order)
    return replace(result, recipe=recipe)


def _with_kind(recipe: Recipe, kind: Kind) -> Recipe:
    """Spells out the kind that the steps work on, since another file's column may be read as another."""
    kind = recipe.kind or kind
    if recipe.band_edges:
        return replace(recipe, kind=kind)
    return (
        replace(recipe, kind=Kind.CATEGORY) if (recipe.renames or recipe.order) and not kind.coded else recipe
    )


def _places(column: Column, names: Sequence[str], like: Attribute | None) -> NDArray[np.integer]:
    """Each label's place among `names`, or a negative number."""
    named = pd.Index(list(names), dtype="str").unique()
    if like is None:
        return named.get_indexer(label_texts(column.labels))
    # Listing the labels that were kept stops "A" from being taken for a named "a".
    places = match_labels(column.labels, named.append(label_texts(like.labels)).unique(), like.spelling)
    return np.where(places < len(named), places, MISSING)


def _without(column: Column, missing: Sequence[str], like: Attribute | None) -> Column:
    if not column.kind.coded:
        marked = np.isin(column.values, typed_values(column, missing))
        return replace(column, values=np.where(marked, np.nan, column.values))
    kept = _places(column, missing, like) < 0
    codes = recoded(column.values, np.where(kept, np.cumsum(kept) - 1, MISSING))
    return replace(column, values=codes, labels=column.labels[kept])


def _renamed(column: Column, renames: dict[str, str], like: Attribute | None) -> Column:
    if not all(new.strip() for new in renames.values()):
        raise DataError(f"A value of “{column.name}” cannot have a blank name. Mark it as missing instead.")
    return relabelled(column, _places(column, list(renames), like), renames.values())


def relabelled(column: Column, places: NDArray[np.integer], names: Iterable[str]) -> Column:
    """Each label takes the name at its place, unless that is negative. Labels that end up alike merge."""
    texts = label_texts(column.labels).to_numpy(object, copy=True)
    texts[places >= 0] = np.array(list(names), object)[places[places >= 0]]
    codes, labels = pd.factorize(pd.Index(texts, dtype="str"))
    return replace(column, values=recoded(column.values, codes), labels=labels)


def _ordered(column: Column, order: Sequence[str]) -> Column:
    """Labels that the order leaves out come last."""
    places = _places(column, order, None)
    ranking = np.argsort(np.where(places < 0, len(order), places), kind="stable")
    codes = recoded(column.values, np.argsort(ranking))
    return replace(column, kind=Kind.ORDERED, values=codes, labels=column.labels[ranking])
