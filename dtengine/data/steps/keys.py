"""Which rows of two tables share a key, however each table spells it, and which columns look like keys."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dtengine.data.column import MISSING, Column
from dtengine.data.kinds import Kind
from dtengine.data.matching import label_texts, recoded
from dtengine.data.notes import quoted
from dtengine.data.retype import retyped
from dtengine.data.table import Table
from dtengine.data.unfit import spread_sample
from dtengine.errors import DataError

Keys = tuple[tuple[str, str], ...]
"""Pairs of a column of this table and one of the other."""
Numbers = NDArray[np.int64]

_ROWS_SAMPLED = 2_000
_MOST_CANDIDATES = 8
_KEY_WORDS = re.compile(r"id$|\b(id|key|no|nr|number|code|ref)\b")


@dataclass(frozen=True, eq=False)
class Matches:
    """Rows with the same number have the same key. MISSING is no key or, on this side, one that the other lacks."""

    own: Numbers
    other: Numbers
    respelled: int = 0
    """The values that matched only despite their case, spaces or leading zeros."""


def match_rows(table: Table, other: Table, keys: Keys) -> Matches:
    if not keys:
        raise DataError("A join needs a key. Name the column that both tables have.")
    whole, *rest = (_match(table[own], other[its]) for own, its in keys)
    for part in rest:
        both = group_numbers([np.append(each.other, each.own) for each in (whole, part)], keep_missing=False)
        its, own = np.split(both, [len(other)])
        whole = Matches(
            np.where(own > its.max(initial=MISSING), MISSING, own), its, whole.respelled + part.respelled
        )
    return whole


def group_numbers(codes: Sequence[NDArray[np.number]], keep_missing: bool = True) -> Numbers:
    """A number for each combination of values, in the order of first appearance."""
    numbers = np.zeros(len(codes[0]), np.int64)
    for each in codes:
        own, distinct = pd.factorize(each, use_na_sentinel=False)
        numbers = pd.factorize(numbers * len(distinct) + own)[0]
    if not keep_missing:
        is_whole = np.logical_and.reduce([each != MISSING for each in codes])
        numbers[is_whole], numbers[~is_whole] = pd.factorize(numbers[is_whole])[0], MISSING
    return numbers


def _match(own: Column, other: Column) -> Matches:
    if (
        own.kind.coded != other.kind.coded
        and (kind := (other if own.kind.coded else own).kind) is not Kind.NUMBER
    ):
        own, other = retyped(own, kind), retyped(other, kind)
    if not (own.kind.coded or other.kind.coded):
        if own.kind is not other.kind:
            raise DataError(
                f"{quoted(own.name)} holds {own.kind}s and {quoted(other.name)} {other.kind}s, so they cannot "
                "match. Choose other keys, or change a type."
            )
        codes, distinct = pd.factorize(other.values + 0.0)
        return Matches(pd.Index(distinct).get_indexer(pd.Index(own.values + 0.0)), codes)
    own, other = retyped(own, Kind.TEXT), retyped(other, Kind.TEXT)
    wanted, offered = _texts(own.labels), _texts(other.labels)
    places = pc.index_in(wanted, offered).fill_null(MISSING).to_numpy().copy()
    unmatched, spare = np.flatnonzero(places < 0), np.setdiff1d(np.arange(len(offered)), places)
    respelled = 0
    if len(unmatched) and len(spare):
        loose = pc.index_in(_plain(wanted.take(unmatched)), _plain(offered.take(spare)), skip_nulls=True)
        places[unmatched] = np.append(spare, MISSING)[loose.fill_null(MISSING).to_numpy()]
        respelled = len(loose) - loose.null_count
    places[pc.equal(pc.utf8_trim_whitespace(wanted), "").to_numpy(zero_copy_only=False)] = MISSING
    return Matches(recoded(own.values, places).astype(np.int64), other.values.astype(np.int64), respelled)


def _texts(labels: pd.Index) -> pa.Array:
    texts = pa.array(labels if labels.dtype.kind == "i" else label_texts(labels))
    return (texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts).cast(pa.large_string())


def _plain(texts: pa.Array) -> pa.Array:
    """Without case, outer spaces and needless zeros. Null where two would become one, as they may be two people."""
    plain = pc.utf8_lower(pc.utf8_trim_whitespace(texts))
    plain = pc.replace_substring_regex(plain, r"^0*(\d+)(\.0+)?$", r"\1")
    codes = plain.dictionary_encode().indices.to_numpy()
    return pc.if_else(np.bincount(codes)[codes] == 1, plain, None)


def suggest_keys(table: Table, other: Table) -> Keys:
    """The pair that best tells rows apart while most rows match, and more of one name if rows need them."""
    own, its = _candidates(table, other), _candidates(other, table)
    scores = dict.fromkeys(((a, b) for a in own for b in its), 0.0)
    promise = {(a, b): max(own[a], its[b]) * _naming(a, b) for a, b in scores}
    # Matching is slow, so a pair is passed over if it could not win even with every sampled row matched.
    for a, b in sorted(promise, key=promise.__getitem__, reverse=True):
        if promise[a, b] * np.log1p(_ROWS_SAMPLED) >= max(scores.values()) or _bare(a) == _bare(b):
            scores[a, b] = promise[a, b] * _overlap(table, other, a, b)
    best = max(scores, key=scores.__getitem__, default=None)
    if best is None or not scores[best]:
        return ()
    keys: Keys = (best,)
    more = sorted(scores, key=scores.__getitem__, reverse=True)[1:]
    more = [(a, b) for a, b in more if scores[a, b] and _bare(a) == _bare(b)]
    while not (_is_unique(table, [a for a, _ in keys]) or _is_unique(other, [b for _, b in keys])):
        if not more:
            return (best,)
        keys += (more.pop(0),)
    return keys


def suggest_group(table: Table) -> str:
    """The column that most likely says whose each row is."""
    shares = _candidates(table, table)

    def promise(name: str) -> tuple[bool, bool, float]:
        return _sounds_like_a_key(name), table.stored_column(name).kind.coded, shares[name]

    ranked = sorted(shares, key=promise, reverse=True)
    return next((name for name in ranked if not _is_unique(table, [name])), table.names[0])


def _candidates(table: Table, other: Table) -> dict[str, float]:
    """The likeliest columns, each with the share of a sample of its values that are distinct."""
    shares, others = {}, set(map(_bare, other.names))
    for column in table.stored:
        values = spread_sample(column.values, _ROWS_SAMPLED)
        values = values[values != MISSING] if column.kind.coded else values[~np.isnan(values)]
        if len(values) and (values == np.rint(values)).all():
            shares[column.name] = len(pd.unique(values)) / len(values)

    def promise(name: str) -> float:
        return shares[name] + (_bare(name) in others) + _sounds_like_a_key(name)

    return {name: shares[name] for name in sorted(shares, key=promise, reverse=True)[:_MOST_CANDIDATES]}


def _overlap(table: Table, other: Table, own: str, its: str) -> float:
    """Grows with the share of rows that match, and with the number of different values that they have."""
    kinds = {table.stored_column(own).kind, other.stored_column(its).kind}
    if len(kinds) > 1 and not all(each.coded or each is Kind.NUMBER for each in kinds):
        return 0.0
    some = table[own].take(slice(None, None, len(table) // _ROWS_SAMPLED + 1))
    if some.kind.coded:
        codes, used = pd.factorize(some.values[~some.missing])
        some = Column(name=own, kind=some.kind, values=codes, labels=some.labels[used])
    found = _match(some, other[its]).own
    distinct = len(np.unique(found[found >= 0]))
    return float(np.mean(found >= 0) * np.log1p(distinct)) if distinct else 0.0


def _naming(own: str, its: str) -> float:
    """Any two columns of small whole numbers overlap, so the names must speak too."""
    a, b = _bare(own), _bare(its)
    if a in b or b in a:
        return 4 if a == b else 2
    return 1 if _sounds_like_a_key(own) and _sounds_like_a_key(its) else 0.3


def _is_unique(table: Table, names: list[str]) -> bool:
    """A repeat usually shows among the first rows."""
    columns = [table[name].values for name in names]
    if len(columns) == 1 and table.stored_column(names[0]).kind.coded:
        return bool(np.bincount(columns[0] - MISSING).max(initial=0) <= 1)
    return all(
        group_numbers([values[:rows] for values in columns]).max(initial=MISSING) + 1 == rows
        for rows in sorted({min(10 * _ROWS_SAMPLED, len(table)), len(table)})
    )


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _sounds_like_a_key(name: str) -> bool:
    return bool(_KEY_WORDS.search(name.casefold().replace("_", " ")))
