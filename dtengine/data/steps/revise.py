"""One change at a time to a column's recipe, in terms of the values that the analyst now sees.

Each function takes the column as read, then its present recipe, and returns the next recipe.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from dtengine.data.column import Attribute, Column
from dtengine.data.kinds import Kind
from dtengine.data.matching import label_texts
from dtengine.data.recipe import Recipe
from dtengine.data.retype import read_typed, typed_values
from dtengine.data.steps.bands import Edges, band_labels, checked_edges
from dtengine.data.steps.recode import apply_recipe
from dtengine.data.text import value_text
from dtengine.errors import DataError


def before_bands(column: Column, recipe: Recipe) -> Column:
    """The column in its chosen type and without its missing values, but not yet cut, renamed or ordered."""
    return apply_recipe(column, Recipe(recipe.kind, recipe.missing))


def with_kind(column: Column, recipe: Recipe, kind: Kind) -> Recipe:
    if kind is (recipe.kind or column.kind):
        return recipe
    renames = recipe.renames if kind.coded and not recipe.band_edges else ()
    return Recipe(None if kind is column.kind else kind, recipe.missing, renames=renames)


def with_missing(column: Column, recipe: Recipe, texts: Sequence[str]) -> Recipe:
    """Marking a merged category marks all its originals. In a column of bands, the texts are numbers or dates."""
    shown = before_bands(column, recipe) if recipe.band_edges else apply_recipe(column, recipe)
    marked = [value_text(shown, value) for value in read_typed(shown, texts)]
    if shown.kind.coded:
        marked = _originals(column, recipe, marked)
    return replace(recipe, missing=tuple(dict.fromkeys([*recipe.missing, *marked])))


def with_names(column: Column, recipe: Recipe, names: Mapping[str, str]) -> Recipe:
    """Categories that end up with the same name merge."""
    renames = dict(recipe.renames)
    for old in _originals(column, recipe, names):
        renames[old] = names[renames.get(old, old)]
    order = dict.fromkeys(names.get(label, label) for label in recipe.order)
    changed = tuple((old, new) for old, new in renames.items() if old != new)
    return replace(recipe, renames=changed, order=tuple(order))


def with_moved(column: Column, recipe: Recipe, labels: Collection[str], step: int) -> Recipe:
    """Moves these categories one place earlier (-1) or later (1)."""
    order = label_texts(apply_recipe(column, recipe).labels).tolist()[::-step]
    before = order.copy()
    for place in range(1, len(order)):
        if order[place] in labels and order[place - 1] not in labels:
            order[place - 1], order[place] = order[place], order[place - 1]
    return recipe if order == before else replace(recipe, order=tuple(order[::-step]))


def with_bands(column: Column, recipe: Recipe, edges: Edges, cut_for: str = "") -> Recipe:
    """Bands keep their names while there are as many as before. No edges means no bands."""
    if not cut_for and edges == recipe.band_edges:
        return recipe  # Edges that were chosen on the target still leak it when they are typed again.
    cut = Recipe(recipe.kind, recipe.missing, edges, cut_for=cut_for)
    if not edges or len(edges) != len(recipe.band_edges):
        return cut
    numbers = before_bands(column, recipe)
    new = dict(zip(band_labels(numbers, recipe.band_edges), band_labels(numbers, edges), strict=True))
    renames = tuple((new[old], name) for old, name in recipe.renames if old in new)
    return replace(cut, renames=renames, order=tuple(new.get(label, label) for label in recipe.order))


def typed_list(numbers: Attribute, text: str) -> list[float]:
    """Values from a list as people type it: "10, 20", "10 20", "10,20" or "1,5; 2,5"."""
    if numbers.kind is Kind.DATE and not np.isnan(one := typed_values(numbers, [text])[0]):
        return [float(one)]  # such as "Jan 5, 2024"
    between = r";|,\s" if numbers.kind is Kind.DATE else r";|,?\s(?!\s*%)"
    pieces: list[str] = []
    for part in filter(None, (each.strip(", ") for each in re.split(between, text))):
        is_one_value = not np.isnan(typed_values(numbers, [part])[0])
        pieces += [part] if is_one_value else part.split(",")
    return read_typed(numbers, pieces) if pieces else []


def typed_edges(numbers: Column, text: str) -> Edges:
    edges = checked_edges(numbers, typed_list(numbers, text))
    if not edges or not ((numbers.values <= edges[-1]).any() and (numbers.values > edges[0]).any()):
        raise DataError(
            f"These edges leave all of “{numbers.name}” in one band. "
            "Type values within its range, with a comma and a space between them."
        )
    return edges


def unread_count(column: Column, recipe: Recipe) -> int:
    """How many values the chosen type could not read, and so made missing."""
    if recipe.kind is None or recipe.kind.coded:
        return 0
    return int(np.count_nonzero(apply_recipe(column, Recipe(recipe.kind)).missing & ~column.missing))


def _originals(column: Column, recipe: Recipe, shown: Collection[str]) -> list[str]:
    """The labels that the recipe's renames turn into these."""
    labels = label_texts(apply_recipe(column, replace(recipe, renames=(), order=())).labels)
    renames = dict(recipe.renames)
    candidates = labels[labels.isin([*shown, *renames])]
    return [label for label in candidates if renames.get(label, label) in shown]
