"""An attribute's values as SQL on the stored rows, and what comes back as a column again.

The engine only ever parts rows by their stored values. What a value means is still decided by `conform`.
"""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dtengine.data.column import MISSING, Attribute, Column, without_infinities
from dtengine.data.conform import conform, conformed, raw_kind
from dtengine.data.derived import as_seen_by
from dtengine.data.expressions.terms import Term
from dtengine.data.kinds import Kind
from dtengine.data.matching import label_texts, recoded
from dtengine.data.notes import quoted
from dtengine.data.parse.categories import fold_categories, natural_key
from dtengine.data.parse.zones import is_one_clock, zone_named
from dtengine.errors import DataError
from dtengine.export.code.sources import Source, source_of
from dtengine.export.code.sql_terms import ExportWriter
from dtengine.kernels.compiled import Floats
from dtengine.large.stored import StoredColumn, StoredRows, Type

_LARGEST = float(np.finfo(np.float64).max)
_CASTS = {Kind.NUMBER: "DOUBLE", Kind.DATE: "TIMESTAMPNTZ", Kind.TIME: "TIME", Kind.DURATION: "INTERVAL"}


@dataclass(frozen=True, eq=False)
class Values:
    """`sql` gives text or a double, which for a date or a time is its seconds. Missing is NULL, or blank text."""

    stored: StoredRows
    attribute: Attribute
    sql: str
    is_text: bool
    is_single: bool = False
    """Stored in single precision. We hold the double that prints the same, and the engine does not."""

    @classmethod
    def of(cls, stored: StoredRows, attribute: Attribute) -> "Values":
        if attribute.expression:
            source = source_of(attribute)
            return cls(stored, attribute, f"({_Writer(stored).value_of(source)})", source.kind.coded)
        column = stored.column(attribute.read_as or attribute.name)
        are_categories = attribute.kind.coded and not attribute.recipe.band_edges
        if raw_kind(attribute).coded or (are_categories and column.type is Type.TEXT):
            return cls(stored, attribute, stored.engine.as_text.format(column.sql), True)
        is_single = column.type is Type.SINGLE
        made = cls(stored, attribute, _number(stored, column, attribute), False, is_single)
        if marks := [made.stored_number(each) for each in source_of(attribute, in_seconds=True).missing]:
            is_marked = stored.engine.among(made.sql, marks)
            return replace(made, sql=stored.engine.first_of([(is_marked, "NULL")], made.sql))
        return made

    def stored_number(self, number: float) -> float:
        """The largest that the engine may hold for a value that is not above this."""
        return _single_at_most(number) if self.is_single else number

    @property
    def finite(self) -> str:
        """Of numbers, with an infinite one missing."""
        largest = self.stored.engine.number(_LARGEST)
        return self.stored.engine.sql(
            "CASE WHEN ABS($x) <= $largest THEN $x END", x=self.sql, largest=largest
        )

    def banded(self, edges: Sequence[float]) -> "Values":
        """Of numbers: each becomes the edge that it is not above, or the next number after the last."""
        engine, value = self.stored.engine, self.sql if self.attribute.kind.coded else self.finite
        cases = [
            (f"{value} <= {engine.number(self.stored_number(edge))}", engine.number(edge)) for edge in edges
        ]
        cases.append((f"{value} IS NOT NULL", engine.number(_next_after(edges))))
        return replace(self, sql=engine.first_of(cases), is_single=False)

    def levels(self) -> "Values":
        """With no more values than tell its categories apart."""
        edges = self.attribute.recipe.band_edges
        return self.banded(edges) if edges else self

    def numbers(self, cells: pa.ChunkedArray) -> Floats:
        if self.is_single:
            cells = cells.cast(pa.float32()).cast(pa.string())
        return cells.cast(pa.float64()).to_numpy()

    def raw(self, cells: pa.ChunkedArray) -> Column:
        """Values that the engine gave, as the column was before its recipe."""
        attribute = self.attribute
        if not self.is_text:
            numbers, kind = without_infinities(self.numbers(cells)), raw_kind(attribute)
            return Column(name=attribute.name, kind=kind, values=numbers, spelling=attribute.spelling)
        coded = pc.utf8_trim_whitespace(cells.cast(pa.large_string())).combine_chunks()
        coded = pc.if_else(pc.equal(coded, ""), None, coded).dictionary_encode()
        labels, codes = pd.Index(coded.dictionary, dtype="str"), coded.indices.fill_null(MISSING).to_numpy()
        return Column(name=attribute.name, kind=Kind.CATEGORY, labels=labels, values=codes)

    def codes(self, cells: pa.ChunkedArray) -> np.ndarray:
        """In a tree's terms, where a category that it does not know is UNSEEN."""
        return conform(self.raw(cells), self.attribute)

    def column(self, cells: pa.ChunkedArray) -> Column:
        """As it is analysed. Categories that the attribute lacks take their place among its own."""
        attribute = self.attribute
        if not attribute.kind.coded:
            return conformed(self.raw(cells), attribute)
        column = replace(as_seen_by(self.raw(cells), attribute), kind=attribute.kind)
        if column.labels.dtype != "str":
            return column
        own, known = column.labels.tolist(), label_texts(attribute.labels).tolist()
        is_new = ~column.labels.isin(known)
        new = column.labels[is_new].tolist()
        spelled = dict(zip(new, fold_categories(new, [1] * len(new)), strict=True))
        labels = [*known, *sorted(set(spelled.values()), key=natural_key)]
        if new and known == sorted(known, key=natural_key):
            labels.sort(key=natural_key)
        index = pd.Index(labels, dtype="str")
        places = index.get_indexer(pd.Index([spelled.get(each, each) for each in own], dtype="str"))
        return replace(column, labels=index, values=recoded(column.values, places))

    def source(self, thresholds: Iterable[float], distinct: Callable[["Values"], pa.ChunkedArray]) -> Source:
        """For the SQL export. It is told the meaning of every stored text, so that it need not fold any."""
        if self.is_text:
            texts = distinct(self).drop_null()
            meanings = list(zip(texts.to_pylist(), self.codes(texts).tolist(), strict=True))
            missing = tuple(text for text, code in meanings if code == MISSING)
            codes = {text: code for text, code in meanings if code >= 0}
            return Source(self.attribute, Kind.CATEGORY, missing, codes, comparable=self.sql)
        plain = source_of(self.attribute, thresholds, in_seconds=True)
        codes = {self.stored_number(value): code for value, code in plain.codes.items()}
        kind = _SingleSource if self.is_single else Source
        return kind(self.attribute, Kind.NUMBER, (), codes, plain.band_codes, plain.cuts, self.sql)


class _SingleSource(Source):
    def value(self, number: float) -> float:
        return _single_at_most(number)


class _Writer(ExportWriter):
    """Computed columns, from stored ones whose types are known."""

    def __init__(self, stored: StoredRows) -> None:
        super().__init__(stored.engine.spelling, self._value, is_inline=True)
        self._stored = stored

    def _value(self, source: Source) -> str:
        values, engine = Values.of(self._stored, source.attribute), self._stored.engine
        if values.is_single:
            return engine.sql("CAST(CAST(CAST($x AS FLOAT) AS TEXT) AS DOUBLE)", x=values.sql)
        if values.is_text and not source.kind.coded:
            return engine.sql("CAST(NULLIF(TRIM($x), '') AS DOUBLE)", x=values.sql)
        return engine.sql("FLOOR($x)", x=values.sql) if source.kind is Kind.DATE else values.sql

    def column(self, term: Term) -> str:
        return self._value(term.value)


def _number(stored: StoredRows, column: StoredColumn, attribute: Attribute) -> str:
    engine, value, kind = stored.engine, column.sql, raw_kind(attribute)
    match column.type:
        case Type.TRUTH:
            return engine.sql("CAST(CAST($x AS INT) AS DOUBLE)", x=value)
        case Type.DECIMAL if engine.dialect == "postgres":  # Its money is cast to nothing but this.
            value = f"CAST({value} AS NUMERIC)"
        case Type.TEXT:
            # A strict cast, so that text which is no number stops the query and is not taken as missing.
            marks = ["", *attribute.with_marks_in_recipe().recipe.missing]
            value = engine.sql("TRIM($x)", x=engine.as_text.format(value))
            value = engine.first_of([(engine.among(value, marks), "NULL")], value)
            value = engine.sql(f"CAST($x AS {_CASTS[kind]})", x=value)
        case Type.INSTANT:
            return _seconds_on_clock(stored, value, attribute.spelling.zone)
        case Type.MOMENT | Type.TIME | Type.DURATION:
            return engine.seconds.format(value)
    if kind is not Kind.NUMBER and column.type is Type.TEXT:
        return engine.seconds.format(value)
    if kind is Kind.DATE:
        raise DataError(f"{quoted(column.name)} holds numbers where dates are needed. Convert it in a view.")
    number = engine.sql("CAST($x AS DOUBLE)", x=value)
    return number if column.type is Type.WHOLE else engine.sql("NULLIF($x, CAST('NaN' AS DOUBLE))", x=number)


def _seconds_on_clock(stored: StoredRows, instant: str, zone: str) -> str:
    engine, zone, ahead = stored.engine, zone if is_one_clock(zone) else "UTC", 0.0
    if re.match("[-+]", zone):  # Engines disagree on the sign of such a zone.
        offset = zone_named(zone).utcoffset(None)
        zone, ahead = "UTC", offset.total_seconds() if offset else 0.0
    seconds = engine.seconds.format(engine.on_clock.format(instant, engine.value(zone)))
    return f"({seconds} + {engine.number(ahead)})" if ahead else seconds


def _single_at_most(number: float) -> float:
    single = np.float32(np.clip(number, np.finfo(np.float32).min, np.finfo(np.float32).max))
    return float(single if float(str(single)) <= number else np.nextafter(single, np.float32(-np.inf)))


def _next_after(edges: Sequence[float]) -> float:
    return math.nextafter(edges[-1], math.inf) if len(edges) else 0.0
