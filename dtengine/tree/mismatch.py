"""Signs that new rows do not hold what a tree was grown on, though every value can be read."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from dtengine.data.column import MISSING, Attribute, Column
from dtengine.data.conform import as_raw, is_prepared, raw_kind
from dtengine.data.kinds import Kind
from dtengine.data.notes import Note, quoted
from dtengine.data.parse.numbers import guess_number_spelling
from dtengine.data.parse.zones import SEVERAL, is_one_clock
from dtengine.data.table import Table
from dtengine.data.text import number_text
from dtengine.errors import MismatchError
from dtengine.tree.routing import Values

if TYPE_CHECKING:
    from dtengine.tree.tree import Tree

_HANDFUL = 10
"""Fewer rows may all lack a value, or all lie to one side, by chance."""
_CHANCE = 0.001
_CURRENCIES = {
    sign: alike
    for alike in ("$ USD CAD AUD NZD MXN BRL", "€ EUR", "£ GBP", "¥ JPY CNY 円 元", "₹ INR", "CHF")
    for sign in alike.split()
}
"""Signs and codes that may name the same currency have the same entry."""


def check_rows(tree: "Tree", table: Table, values: Values, force: bool) -> list[Note]:
    """Raises MismatchError, unless forced. Returns what was let through."""
    notes, causes = [], []
    for index, (attribute, own) in enumerate(zip(tree.inputs, values, strict=True)):
        if own is None or not len(own):
            continue
        column, name = table.stored_column(attribute.name), attribute.name
        is_blank = _is_blank(own)
        if not is_blank and column.spelling == attribute.spelling and column.kind is attribute.kind:
            continue
        splits = np.flatnonzero(tree.nodes.attribute == index)
        if not is_blank:
            cuts = np.abs(
                np.append(attribute.recipe.band_edges, tree.nodes.cuts_of(tree.nodes.attribute == index))
            )
            found = list(_other_units(table[name], attribute, cuts[np.isfinite(cuts)]))
        elif len(own) >= _blank_by_chance(tree, splits):
            found = [f"{quoted(name)}, which the tree tests, has no value in any row. Fill it in."]
        else:
            notes.append(Note(f"{quoted(name)} has no value, so it took the routes for missing ones.", name))
            continue
        causes += [Note(text, name) for text in found]
    if causes and not force:
        raise MismatchError(" ".join(each.text for each in causes))
    return causes + notes


def _is_blank(values: NDArray[Any]) -> bool:
    def is_missing(some: NDArray[Any]) -> bool:
        return bool((np.isnan(some) if some.dtype.kind == "f" else some == MISSING).all())

    return is_missing(values[:1]) and is_missing(values)


def _blank_by_chance(tree: "Tree", splits: NDArray[np.intp]) -> float:
    """How many rows could all lack the value, if it is missing as often as at its largest split."""
    node = splits[np.argmax(tree.counts[splits])]
    branch = tree.nodes.missing_branch[node]
    if branch < 0 or not tree.nodes.saw_missing[node]:
        return _HANDFUL
    share = tree.counts[tree.shape.children(node)[branch]] / (tree.counts[node] or 1.0)
    return max(_HANDFUL, math.log(_CHANCE) / math.log(np.clip(share, 0.5, 0.99)))


def _other_units(column: Column, attribute: Attribute, cuts: NDArray[np.float64]) -> Iterator[str]:
    name, own, trained = quoted(column.name), column.spelling, attribute.spelling
    if own.zone == SEVERAL and is_one_clock(trained.zone):
        yield (
            f"{name} was read with times on several clocks, and the tree uses that of {trained.zone}. "
            "Score the file itself, or give the times as text with their offsets."
        )
    if not cuts.any() or raw_kind(attribute) is not Kind.NUMBER or is_prepared(column, attribute):
        return
    if column.kind.coded and column.labels.dtype == "str":
        own = guess_number_spelling(column.labels)
    if len({_CURRENCIES.get(each.currency) for each in (own, trained)} - {None}) > 1:
        yield f"{name} is in {own.currency}, and the tree was grown on {trained.currency}. Convert it."
    if own.percent == trained.percent:
        return
    # A missing sign is no fault in itself, since 0.12 is 12%. The size of the values tells.
    sizes = np.abs(as_raw(column, attribute).values)
    if not (sizes := sizes[~np.isnan(sizes)]).any():
        return
    typical, is_many = float(np.quantile(sizes[sizes > 0], 0.5, method="lower")), len(sizes) >= _HANDFUL
    if trained.percent and (
        typical > max(1, 3 * cuts.max())
        or (is_many and sizes.min() > cuts.max() and typical > 10 * cuts.max())
    ):
        yield (
            f"The tree was grown on percentages in {name}, so {number_text(typical)} would be taken as "
            f"{number_text(typical, percent=True)}. Add the percent signs, or divide by 100."
        )
    elif own.percent and (
        cuts.max() > max(1, 10 * typical)
        or (is_many and sizes.max() < cuts.min() and 10 * typical < cuts.min())
    ):
        yield (
            f"The tree was grown on plain numbers in {name}, and {number_text(typical, percent=True)} would be "
            f"taken as {number_text(typical)}. Remove the percent signs."
        )
