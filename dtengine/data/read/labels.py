"""Columns of words: categories, or free text."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dtengine.data.column import MISSING, Column
from dtengine.data.kinds import Kind
from dtengine.data.notes import Note, listed, quoted
from dtengine.data.parse.categories import fold_categories, match_categories, natural_key, sorted_plain_labels
from dtengine.data.parse.scales import natural_order
from dtengine.data.parse.texts import sample
from dtengine.data.parse.values import Values

_MANY_LABELS = 1_000
_TOO_MANY_LABELS = 100_000
_SENTENCE_LENGTH = 40


def kind_of_words(values: Values) -> Kind:
    """Free text if values seldom repeat and are many or long, and otherwise categories."""
    distinct, rows = int(values.filled.sum()), values.rows_with(values.filled)
    long = distinct >= 10 and pc.mean(pc.utf8_length(values.texts)).as_py() >= _SENTENCE_LENGTH
    seldom_repeats = distinct > rows / 2 and (long or distinct > _MANY_LABELS)
    return Kind.TEXT if seldom_repeats or distinct > _TOO_MANY_LABELS else Kind.CATEGORY


def identifier_column(name: str, values: Values) -> Column | None:
    """Very many different values are free text. Sorting shows that, with no need to hash them first."""
    some = sample(values.texts, _MANY_LABELS * 10) if len(values.written) > _TOO_MANY_LABELS else None
    if values.codes is not None or some is None or len(pc.unique(some)) < 0.99 * len(some):
        return None
    column = text_column(name, values, exact=False)
    return column if len(column.labels) > _TOO_MANY_LABELS else None


def text_column(name: str, values: Values, exact: bool) -> Column:
    texts = values.written if exact else values.texts
    order = pc.sort_indices(texts).to_numpy()
    ascending = texts.take(order)
    # A blank sorts first, and differs from nothing before it, so its code stays that of a missing value.
    is_new = pc.not_equal(ascending, pa.concat_arrays([pa.array([""], texts.type), ascending])[:-1])
    codes = np.empty(len(order), np.int32)
    codes[order] = np.cumsum(is_new.to_numpy(zero_copy_only=False)) + MISSING
    return _column(name, Kind.TEXT, values.spread(codes), ascending.filter(is_new))


def category_column(name: str, kind: Kind | None, values: Values, merge: bool) -> tuple[Column, list[Note]]:
    """With no kind, they are ordered if their labels are the steps of a scale."""
    if len(values.texts) > _MANY_LABELS and (plain := sorted_plain_labels(values.texts)) is not None:
        places = pc.index_in(values.texts, plain).fill_null(MISSING).to_numpy()
        return _column(name, kind or Kind.CATEGORY, values.spread(places), plain), []
    written = values.texts.to_pylist()
    folded = fold_categories(written, values.counts.tolist()) if merge else written
    labels = sorted(set(folded) - {""}, key=natural_key)
    if order := natural_order(labels):
        labels = [labels[at] for at in order.positions]
    kind = kind or (Kind.ORDERED if order and order.is_line else Kind.CATEGORY)
    positions = {label: code for code, label in enumerate(labels)}
    codes = np.array([positions.get(label, MISSING) for label in folded], np.int32)
    pairs = zip(written, folded, strict=True)
    merged = dict.fromkeys((old, new) for old, new in pairs if old != new and old.split() != new.split())
    changes = listed(merged, lambda pair: " as ".join(map(quoted, pair)))
    note = Note(f"Spellings in {quoted(name)} were merged: {changes}.", name, "merge_spellings")
    return _column(name, kind, values.spread(codes), labels), [note] * bool(merged)


def declared_column(name: str, kind: Kind, values: Values, declared: list[str]) -> tuple[Column, list[Note]]:
    """The declared labels in their order, and then any others that the data has."""
    labels, written = list(dict.fromkeys(declared)), values.written.to_pylist()
    unseen = match_categories(written, labels) < MISSING
    extra = sorted(set(values.texts.filter(unseen).to_pylist()), key=natural_key)
    codes = match_categories(written, labels + extra)
    codes[[not text for text in written]] = MISSING
    note = Note(f"{quoted(name)} has values that are not declared: {listed(extra, quoted)}.", name)
    return _column(name, kind, values.spread(codes), labels + extra), [note] * bool(extra)


def _column(name: str, kind: Kind, codes: Any, labels: list[str] | pa.Array) -> Column:
    return Column(name=name, kind=kind, values=codes, labels=pd.Index(pd.array(labels, dtype="str")))
