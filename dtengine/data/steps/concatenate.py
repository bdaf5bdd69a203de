"""One column made longer by another's values, which are read in the first one's terms."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dtengine.data.column import MISSING, UNSEEN, Column
from dtengine.data.conform import conform
from dtengine.data.kinds import Kind
from dtengine.data.matching import label_numbers, label_texts, match_labels, recoded
from dtengine.data.notes import listed, quoted
from dtengine.data.parse.categories import fold_categories
from dtengine.data.parse.texts import MISSING_MARK, as_texts, matches
from dtengine.data.recipe import Recipe
from dtengine.data.retype import retyped
from dtengine.data.steps.recode import apply_recipe
from dtengine.data.text import count_text
from dtengine.data.unfit import CONSTANT, unfit_reason


def padded(old: Column, count: int) -> Column:
    return _extended(old, np.full(count, MISSING if old.kind.coded else np.nan))


def is_blank(column: Column) -> bool:
    """Such a column has no type of its own yet."""
    return column.recipe == Recipe() and not len(column.labels) and bool(column.missing.all())


def joined(old: Column, new: Column) -> tuple[Column, str]:
    """The longer column, and a note if the new values hold surprises."""
    if is_blank(old):
        is_numbers = not new.kind.coded or not len(_unread(new, retyped(new, Kind.NUMBER).values))
        kind = (Kind.NUMBER if new.kind.coded else new.kind) if is_numbers else Kind.CATEGORY
        old = replace(old, kind=kind, values=np.full(len(old), MISSING if kind.coded else np.nan))
    if old.kind is Kind.TEXT and old.recipe == Recipe() and old.labels.dtype == new.labels.dtype == "str":
        return _with_texts(old, new), ""
    return _with_categories(old, new) if old.kind.coded else _with_quantities(old, new)


def _extended(old: Column, values: NDArray[Any]) -> Column:
    return replace(old, values=np.concatenate([old.values, values]))


def _with_quantities(old: Column, new: Column) -> tuple[Column, str]:
    values = conform(new, old)
    unread = _unread(new, values).difference([*old.recipe.missing, *old.missing_marks])
    if not len(unread):
        return _extended(old, values), ""
    count = count_text(np.isin(new.values, label_texts(new.labels).get_indexer(unread)).sum(), "row")
    note = f"In {quoted(old.name)}, what is not a {old.kind} is missing ({count}): {listed(unread, quoted)}."
    return _extended(old, values), note


def _unread(column: Column, values: NDArray[np.float64]) -> pd.Index:
    """The texts that gave no value, but for marks such as N/A."""
    lost = (
        np.unique(column.values[np.isnan(values) & ~column.missing])
        if column.kind.coded
        else np.empty(0, int)
    )
    texts = label_texts(column.labels[lost])
    return texts[~matches(as_texts(texts), MISSING_MARK)]


def _with_texts(old: Column, new: Column) -> Column:
    """Free text is kept as written, as it is in reading, so a million identifiers need no look at their spelling."""
    known, offered = (pa.array(each.labels, pa.large_string()) for each in (old, new))
    places = pc.index_in(offered, known).fill_null(UNSEEN).to_numpy().copy()
    is_new = places == UNSEEN
    places[is_new] = len(known) + np.arange(is_new.sum())
    return replace(_extended(old, recoded(new.values, places)), labels=old.labels.append(new.labels[is_new]))


def _with_categories(old: Column, new: Column) -> tuple[Column, str]:
    codes = conform(new, old)
    is_new = codes == UNSEEN
    if not is_new.any():
        return _extended(old, codes), ""
    fresh = new.take(is_new)
    if old.recipe not in (Recipe(), fresh.recipe):
        fresh = apply_recipe(fresh, replace(old.recipe, order=()), like=old)
    fresh = retyped(fresh, Kind.CATEGORY)
    counts = np.bincount(fresh.values, minlength=len(fresh.labels))
    texts = pd.Index(
        fold_categories(label_texts(fresh.labels[counts > 0]).tolist(), counts[counts > 0].tolist()),
        dtype="str",
    )
    labels = _with_labels(old, texts.unique())
    places = np.full(len(counts), MISSING)
    places[counts > 0] = match_labels(texts, labels, old.spelling)
    codes = codes.copy()
    codes[is_new] = recoded(fresh.values, places)
    longer = replace(_extended(old, codes), labels=labels)
    if old.kind is Kind.TEXT or unfit_reason(old) not in ("", CONSTANT):
        return longer, ""
    added = label_texts(labels[len(old.labels) :])
    last = ", placed last in its order" if old.kind is Kind.ORDERED else ""
    return (
        longer,
        f"New in {quoted(old.name)}{last}: {listed(added, quoted)}.",
    )


def _with_labels(old: Column, texts: pd.Index) -> pd.Index:
    """Labels that are numbers stay numbers if the new ones are too."""
    if old.labels.dtype.kind in "if" and np.isfinite(numbers := label_numbers(texts, old.spelling)).all():
        is_whole = old.labels.dtype.kind == "i" and (numbers == np.rint(numbers)).all()
        return old.labels.append(pd.Index(numbers.astype(np.int64) if is_whole else numbers).unique())
    return label_texts(old.labels).append(texts)
