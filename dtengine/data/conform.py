"""A new table's column in the terms of the attribute that a tree was grown on."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtengine.data.column import MISSING, Attribute, Column
from dtengine.data.kinds import Kind
from dtengine.data.matching import match_labels, recoded
from dtengine.data.recipe import Recipe
from dtengine.data.retype import check_read, retyped
from dtengine.data.steps.recode import apply_recipe
from dtengine.errors import DataError

_LEAST_SHARE_READ = 0.5


def conform(column: Column, attribute: Attribute) -> NDArray[Any]:
    """Int32 codes into the attribute's labels (or MISSING or UNSEEN), or float64 for numbers and dates."""
    if not set(attribute.missing_marks) <= set(column.missing_marks):
        attribute = attribute.with_marks_in_recipe()
    if column.recipe != attribute.recipe and not _already_banded(column, attribute):
        column = _with_recipe(column, attribute)
    if not attribute.kind.coded:
        return _as_kind(column, attribute).values
    column = retyped(column, attribute.kind)
    if column.labels is attribute.labels:
        return column.values
    codes = match_labels(column.labels, attribute.labels, attribute.spelling)
    return column.values if (codes == np.arange(len(codes))).all() else recoded(column.values, codes)


def _with_recipe(column: Column, attribute: Attribute) -> Column:
    recipe = attribute.recipe
    alike = replace(column.recipe, order=recipe.order, missing=recipe.missing, cut_for=recipe.cut_for)
    if column.recipe.band_edges and alike != recipe:
        raise DataError(f"“{column.name}” has bands that the tree was not grown with. Use the table as read.")
    if recipe == Recipe() or column.recipe.band_edges:
        return column
    if recipe.kind is None:
        column = retyped(column, attribute.kind) if attribute.kind.coded else _as_kind(column, attribute)
    elif recipe.kind.coded and attribute.spelling.date_format and column.kind.coded:
        # Dates that were made categories have ISO labels, whichever way their file wrote them.
        dates = retyped(column, Kind.DATE, attribute.spelling)
        column = dates if (dates.missing == column.missing).all() else column
    return apply_recipe(column, replace(recipe, order=()), like=attribute)


def _already_banded(column: Column, attribute: Attribute) -> bool:
    """Whether it holds the bands' names, as it does once a prepared table has been a DataFrame or a file."""
    if not attribute.recipe.band_edges or column.labels.dtype != "str" or not column.kind.coded:
        return False
    codes = recoded(column.values, match_labels(column.labels, attribute.labels))
    return not column.recipe.band_edges and bool((codes >= MISSING).all())


def _as_kind(column: Column, attribute: Attribute) -> Column:
    if column.kind is Kind.DATE and attribute.kind is Kind.NUMBER and not column.missing.all():
        raise DataError(
            f"“{column.name}” holds dates where numbers are needed. Check that it is the right column."
        )
    result = retyped(column, attribute.kind, attribute.spelling)
    check_read(column, result, _LEAST_SHARE_READ, attribute.recipe.missing)
    return result
