"""What a value in a new table means to the attribute that a tree was grown on.

This is the one place that decides. Prediction calls `conform`, a new file is read into what it takes, and the
exports ask it about each value that they must tell apart. The steps, in order: value labels, the raw kind in
its spelling and on its clock, the recipe, and the match with the attribute's labels.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.column import MISSING, Attribute, Column, Spelling
from dtengine.data.kinds import Kind
from dtengine.data.matching import label_texts, match_labels, recoded
from dtengine.data.parse import zones
from dtengine.data.parse.dates import date_formats, guess_date_spelling, parse_dates
from dtengine.data.parse.numbers import decimal_mark
from dtengine.data.parse.texts import Texts, as_texts, sample
from dtengine.data.recipe import Recipe
from dtengine.data.retype import check_read, retyped, typed_values
from dtengine.data.steps.recode import apply_recipe, relabelled
from dtengine.data.text import value_text
from dtengine.errors import DataError

_LEAST_SHARE_READ = 0.5


def conform(column: Column, attribute: Attribute) -> NDArray[Any]:
    """Int32 codes into the attribute's labels (or MISSING or UNSEEN), or float64 for other kinds."""
    column = conformed(column, attribute)
    if not attribute.kind.coded:
        return column.values
    if column.labels is attribute.labels:
        return column.values
    codes = match_labels(column.labels, attribute.labels, attribute.spelling)
    return column.values if (codes == np.arange(len(codes))).all() else recoded(column.values, codes)


def conformed(column: Column, attribute: Attribute) -> Column:
    """The column in the attribute's kind and prepared as it was, but still with labels of its own."""
    is_plain = attribute.recipe == column.recipe == Recipe() and not attribute.missing_marks
    if is_plain and column.kind is attribute.kind and column.spelling == attribute.spelling:
        return column
    recipe = attribute.with_marks_in_recipe().recipe
    done = {*column.missing_marks, *column.recipe.missing}
    if not is_prepared(column, attribute):
        column = as_raw(column, attribute)
        done = set(column.missing_marks) - set(attribute.recipe.missing)
    elif recipe.renames or recipe.band_edges:
        done |= {new for _, new in recipe.renames}
        recipe = Recipe(missing=recipe.missing)
    else:
        column = _on_its_clock(column, attribute)
    recipe = replace(recipe, missing=tuple(each for each in recipe.missing if each not in done), order=())
    if recipe.kind is None and attribute.kind.coded:
        column = retyped(column, attribute.kind)
    return column if recipe == Recipe() else apply_recipe(column, recipe, like=attribute)


def is_prepared(column: Column, attribute: Attribute) -> bool:
    """Whether it has been through the attribute's recipe, whose renames and bands must not be applied twice."""
    own, recipe = column.recipe, attribute.recipe
    if own != Recipe() and (own.kind, own.band_edges, own.renames) == (
        recipe.kind,
        recipe.band_edges,
        recipe.renames,
    ):
        return column.kind is attribute.kind or (column.kind.coded and attribute.kind.coded)
    if own.band_edges:
        raise DataError(f"“{column.name}” has bands that the tree was not grown with. Use the table as read.")
    if recipe.renames and column.labels.name == recipe.stamp:
        return True
    # Once a prepared table has been a file, only the bands' names show it.
    if not recipe.band_edges or column.labels.dtype != "str" or not column.kind.coded:
        return False
    return bool((recoded(column.values, match_labels(column.labels, attribute.labels)) >= MISSING).all())


def raw_labels(attribute: Attribute) -> pd.Index:
    """The categories that it is known to have had before its recipe, as text."""
    recipe, labels = attribute.with_marks_in_recipe().recipe, label_texts(attribute.labels)
    renames = dict(recipe.renames)
    return pd.Index(
        [*labels[~labels.isin(renames.values())], *renames, *recipe.missing], dtype="str"
    ).unique()


def raw_kind(attribute: Attribute) -> Kind:
    """What its values are before its recipe: numbers, dates and times also where they were made categories."""
    recipe = attribute.recipe
    if recipe.band_edges or not attribute.kind.coded:
        return recipe.kind or attribute.kind
    if attribute.labels.dtype.kind in "if":
        return Kind.NUMBER
    if recipe.kind and not attribute.spelling.codes:
        texts = raw_labels(replace(attribute, missing_marks=())).tolist()
        for kind in (Kind.NUMBER, Kind.DATE, Kind.TIME, Kind.DURATION):
            like = replace(attribute, kind=kind)
            if texts and all(
                value_text(like, value) == text != ""
                for value, text in zip(typed_values(like, texts), texts, strict=True)
            ):
                return kind
    return Kind.CATEGORY


def as_raw(column: Column, attribute: Attribute) -> Column:
    """The column as the attribute's own would have been read, before its recipe."""
    column, kind = _labelled_alike(column, attribute), raw_kind(attribute)
    is_categories = attribute.kind.coded and not attribute.recipe.band_edges
    if kind.coded or (is_categories and not (attribute.recipe.kind and column.kind.coded)):
        if column.kind is Kind.NUMBER and kind is Kind.NUMBER:
            return replace(column, spelling=attribute.spelling)  # So that 0.12 gets the label 12%.
        return _on_its_clock(column, attribute)
    is_date_for_number = (column.kind, kind, attribute.recipe.kind) == (Kind.DATE, Kind.NUMBER, None)
    if is_date_for_number and not column.missing.all():
        raise DataError(
            f"“{column.name}” holds dates where numbers are needed. Check that it is the right column."
        )
    is_text = column.kind.coded and column.labels.dtype == "str"
    result = retyped(column, kind, spelling_for(column.labels, attribute) if is_text else attribute.spelling)
    if is_categories and (result.missing != column.missing).any():
        return column  # Words among them are unseen categories.
    check_read(column, result, _LEAST_SHARE_READ, attribute.with_marks_in_recipe().recipe.missing)
    if is_text and kind is Kind.DATE:
        offsets = np.append(zones.written_offsets(as_texts(column.labels)), np.nan)[column.values]
        return with_offsets(result, offsets, attribute)
    return _on_its_clock(result, attribute)


def spelling_for(values: Texts, attribute: Attribute) -> Spelling:
    """The attribute's spelling, unless more of these values can be read in another."""
    texts, trained, kind = as_texts(values), attribute.spelling, raw_kind(attribute)
    if kind is Kind.NUMBER:
        return replace(trained, decimal=decimal_mark(sample(texts)) or trained.decimal)
    if kind is not Kind.DATE or not trained.date_format:
        return trained
    texts = texts.unique()

    def count_read(pattern: str) -> int:
        return int(np.isfinite(parse_dates(texts, replace(trained, date_format=pattern))).sum())

    read = count_read(trained.date_format)
    if read == len(texts) or all(count_read(other) <= read for other in date_formats(texts)):
        return trained
    return replace(trained, date_format=guess_date_spelling(texts).date_format)


def with_offsets(dates: Column, offsets: NDArray[np.float64], attribute: Attribute) -> Column:
    """Dates that were written with these offsets from UTC, on the attribute's clock if it has one."""
    zone = attribute.spelling.zone
    if not zones.is_one_clock(zone):
        return dates
    values = zones.on_clock(dates.values, offsets, zone)
    return replace(dates, values=values, spelling=replace(dates.spelling, zone=zone))


def _on_its_clock(column: Column, attribute: Attribute) -> Column:
    own = column.spelling.zone
    if column.kind is not Kind.DATE or own == attribute.spelling.zone or not zones.is_one_clock(own):
        return column
    return with_offsets(column, zones.offsets_shown(column.values, own), attribute)


def _labelled_alike(column: Column, attribute: Attribute) -> Column:
    """Codes as the value labels that the attribute shows, or the other way round if it has none."""
    own, wanted = dict(column.spelling.codes), dict(attribute.spelling.codes)
    if own and not wanted and column.kind.coded:
        # A tree that was saved before codes were kept knows only the labels.
        knows_labels = attribute.kind.coded and column.labels.isin(raw_labels(attribute)).any()
        return column if knows_labels else _replaced(column, {label: code for code, label in own.items()})
    if own or not wanted:
        return column
    column = retyped(column, Kind.CATEGORY)
    texts = label_texts(column.labels)
    # Where a label such as "1" is also another label's code, the column's other values tell which it holds.
    holds_labels = (texts.isin(wanted.values()) & ~texts.isin(wanted)).any()
    if holds_labels and column.labels.dtype == "str":
        wanted = {code: label for code, label in wanted.items() if code not in wanted.values()}
    return _replaced(column, wanted)


def _replaced(column: Column, new_for_old: dict[str, str]) -> Column:
    places = match_labels(column.labels, pd.Index(list(new_for_old), dtype="str"))
    return relabelled(column, places, new_for_old.values())
