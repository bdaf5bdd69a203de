"""Computed and renamed columns, made again from the original ones. This is how they travel with a tree."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from dtengine.data.column import MISSING, NO_LABELS, Attribute, Column
from dtengine.data.conform import conformed, raw_kind
from dtengine.data.kinds import Kind
from dtengine.data.matching import label_texts, match_labels, recoded
from dtengine.data.notes import quoted
from dtengine.data.recipe import STAMP, Recipe
from dtengine.data.steps.recode import relabelled
from dtengine.data.table import Table
from dtengine.errors import DataError, LimitError
from dtengine.progress import SILENT, Progress

_MOST_EXPRESSIONS = 100
"""Behind one column, counting each as often as it is used."""


def computed(table: Table, name: str, expression: str, progress: Progress = SILENT) -> Column:
    """A value for each stored row, and with it all that is needed to compute it for other rows."""
    from dtengine.data.expressions.running import checked, evaluate

    inputs = tuple(_as_input(table.stored_column(each)) for each in checked(expression, table.stored)[1])
    _check_size(name, inputs)
    column = evaluate(replace(table, rows=None) if table.stored else table, expression, name, progress)
    return replace(column, expression=expression, made_from=inputs)


def check_expressions(attribute: Attribute) -> None:
    """For one that comes from a file."""
    if attribute.expression:
        from dtengine.data.expressions.running import checked

        _check_size(attribute.name, attribute.made_from)
        checked(attribute.expression, attribute.made_from)


def as_if_read(column: Column) -> Column:
    """For a column that has moved to another table, or to other rows than those it was made from."""
    return replace(column, read_as="", expression="", made_from=())


def originals(attribute: Attribute) -> Iterator[Attribute]:
    """The columns that a file must have for it, under the names that they have there."""
    if attribute.expression:
        for each in attribute.made_from:
            yield from originals(each)
    else:
        yield replace(attribute, name=attribute.read_as, read_as="") if attribute.read_as else attribute


def to_read(attributes: Iterable[Attribute], present: Collection[str]) -> dict[str, Attribute]:
    """By name, the columns to take from rows that have these. Names that are not among them are lacking."""
    wanted: dict[str, Attribute] = {}
    for attribute in attributes:
        if attribute.name in present and not all(each.name in present for each in originals(attribute)):
            wanted[attribute.name] = attribute
        elif attribute.expression:
            wanted = to_read(attribute.made_from, present) | wanted
        else:
            wanted |= {each.name: each for each in originals(attribute)}
    return wanted


def completed(table: Table, attributes: Iterable[Attribute]) -> Table:
    """With a column under the name of each attribute for which the table has the makings."""
    by_origin = {_origin(each): each for each in table.stored}
    found = (_made(table, by_origin, each) for each in attributes)
    present = set(table.stored)
    made = {each.name: each for each in found if each is not None and each not in present}
    if not made:
        return table
    return replace(table, stored=(*(each for each in table.stored if each.name not in made), *made.values()))


def _origin(attribute: Attribute) -> tuple[str, str]:
    return (attribute.expression, "") if attribute.expression else ("", attribute.read_as or attribute.name)


def _made(table: Table, by_origin: dict[tuple[str, str], Column], attribute: Attribute) -> Column | None:
    """A column that merely has its name is the last resort, since the exports would not look at it."""
    name = attribute.name
    namesake = table.stored_column(name) if name in table else None
    if namesake is not None and _origin(namesake) == _origin(attribute):
        return namesake
    same = by_origin.get(_origin(attribute))
    if same is not None and (not same.expression or same.recipe == attribute.recipe):
        return replace(same, name=name, read_as=attribute.read_as)
    inputs = ((_made(table, by_origin, each), each) for each in attribute.made_from)
    pairs = [(column, like) for column, like in inputs if column is not None]
    if not attribute.expression or len(pairs) < len(attribute.made_from):
        return namesake
    if namesake is None:
        return _computed_again(table, attribute, pairs)
    if not any(_is_recoded(column) for column, _ in pairs):
        with suppress(DataError):
            return _computed_again(table, attribute, pairs)
    return namesake


def _is_recoded(column: Column) -> bool:
    """Then the table was prepared after the expression was computed, and has lost the values that it read."""
    return bool(column.recipe.renames or column.recipe.band_edges) or str(column.labels.name).startswith(
        STAMP
    )


def _computed_again(table: Table, attribute: Attribute, pairs: list[tuple[Column, Attribute]]) -> Column:
    from dtengine.data.expressions.running import evaluate

    inputs = tuple(as_seen_by(column, like) for column, like in pairs)
    rows = Table(inputs or table.stored, None if table.stored else table.rows)
    column = evaluate(rows, attribute.expression, attribute.name)
    return replace(column, expression=attribute.expression, made_from=attribute.made_from)


def as_seen_by(column: Column, like: Attribute) -> Column:
    """A new column in the type of an earlier one. Unlike `conform`, it keeps categories that are new."""
    column = conformed(column, like)
    if not like.kind.coded:
        return column
    if like.labels.empty:
        return replace(column, labels=label_texts(column.labels))
    places = match_labels(column.labels, like.labels, like.spelling)
    if like.labels.dtype == "str":
        return relabelled(column, places, like.labels)
    if like.labels.dtype == column.labels.dtype != "bool":
        return column
    return replace(column, labels=like.labels, values=recoded(column.values, np.maximum(places, MISSING)))


def _as_input(column: Column) -> Attribute:
    """Labels may be private, so they are kept only where they are not simply what the file holds."""
    own, recipe = replace(column.attribute, label=""), column.recipe
    if not own.kind.coded or recipe.renames or recipe.band_edges or own.spelling.codes:
        return own
    plain = replace(own, labels=NO_LABELS, recipe=Recipe(missing=recipe.missing))
    if own.labels.dtype.kind in "if":
        return replace(plain, kind=Kind.NUMBER)
    return replace(plain, kind=Kind.CATEGORY) if own.labels.dtype == "str" and raw_kind(own).coded else own


def _check_size(name: str, inputs: Iterable[Attribute]) -> None:
    pending, count = list(inputs), 0
    while pending:
        each = pending.pop()
        pending += each.made_from
        if (count := count + bool(each.expression)) >= _MOST_EXPRESSIONS:
            raise LimitError(
                f"{quoted(name)} builds on more than {_MOST_EXPRESSIONS} computed columns. Use fewer of them."
            )
