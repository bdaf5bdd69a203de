"""A computed column as one term over the user's own columns, with every recipe on the way spelled out."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from dtengine.data.column import Attribute
from dtengine.data.conform import raw_kind
from dtengine.data.expressions.checking import check, defined, lowered, settled
from dtengine.data.expressions.running import type_of
from dtengine.data.expressions.terms import Term, Type, constant
from dtengine.data.kinds import Kind
from dtengine.data.notes import quoted
from dtengine.data.parse.zones import is_one_clock
from dtengine.errors import DataError
from dtengine.export.code.sources import Source, source_of

_CONVERSIONS = {
    (Type.TRUTH, Kind.CATEGORY): "CASE WHEN x THEN 'True' WHEN NOT x THEN 'False' END",
    (Type.TRUTH, Kind.NUMBER): "_count(x)",
    (Type.TEXT, Kind.CATEGORY): "x",
    (Type.TEXT, Kind.NUMBER): "_as_number(x)",
    (Type.DATE, Kind.DATE): "x",
    (Type.DATE, Kind.NUMBER): "x / 86400",
    (Type.DATE, Kind.TIME): "x - 86400 * _days(x)",
    **{
        (own, kind): "x"
        for own in (Type.NUMBER, Type.TIME, Type.DURATION)
        for kind in (Kind.NUMBER, Kind.TIME, Kind.DURATION)
    },
}
"""From what an expression gives to the type that its column was then given."""
_DAYS_WITH_OFFSETS = range(0, 80 * 365, 2)
"""From 1970. An expression may need a zone's clock on any day, not only near a threshold."""


def term_of(source: Source) -> Term:
    """A number or text, missing where the column's value is. Each "column" in it holds a Source."""
    return _unmarked(_raw(source.attribute), source)


def cannot_carry(language: str, attribute: Attribute, cause: str) -> DataError:
    return DataError(
        f"{language} cannot carry the computed column {quoted(attribute.name)} = {attribute.expression}: {cause}. "
        "Export Python, or SQL for SQLite, DuckDB or PostgreSQL, or grow the tree without that column."
    )


def _raw(attribute: Attribute) -> Term:
    """Its value before its recipe. A date or a time is its seconds."""
    kind = raw_kind(attribute)
    if not attribute.expression:
        source = replace(source_of(attribute), missing=())
        if kind is Kind.DATE and is_one_clock(attribute.spelling.zone):
            source = replace(
                source, cuts=tuple(datetime(1970, 1, 1) + timedelta(n) for n in _DAYS_WITH_OFFSETS)
            )
        return Term("column", Type.TEXT if kind.coded else Type.NUMBER, value=source)
    term = settled(check(attribute.expression, {each.name: _seen(each) for each in attribute.made_from}))
    if (conversion := _CONVERSIONS.get((term.type, kind))) is None:
        raise DataError(
            f"{quoted(attribute.name)} is computed as {term.type.worded} and then read as a {kind}, which no export "
            "can repeat. Change its expression to give that type."
        )
    return defined(
        conversion, x=term if term.type in (Type.TEXT, Type.TRUTH) else replace(term, type=Type.NUMBER)
    )


def _seen(attribute: Attribute) -> Term:
    """What an expression reads under its name."""
    source, own = source_of(attribute, in_seconds=True), type_of(attribute)
    raw = _raw(attribute)
    value = _unmarked(raw if attribute.expression or source.band_codes else _finite(raw, attribute), source)
    if attribute.labels.empty:
        return replace(value, type=own)
    labels = [constant(each if own is Type.TEXT else float(each)) for each in attribute.labels.tolist()]
    parts: list[Term] = []
    if source.band_codes:
        tests = [defined("x <= edge", x=value, edge=constant(edge)) for edge in source.cuts]
        for test, code in zip([*tests, defined("x IS NOT NULL", x=value)], source.band_codes, strict=True):
            parts += [test, labels[code]]
    for code, label in enumerate(labels):
        if known := [each for each, its in source.codes.items() if its == code]:
            parts += [_among(value, known, source), label]
    otherwise = Term("constant", labels[0].type)
    if value.type is own and not source.band_codes:
        otherwise = value
    chosen = Term("case", labels[0].type, (*parts, otherwise)) if parts else otherwise
    return defined("x = 1", x=chosen) if own is Type.TRUTH else chosen


def _finite(raw: Term, attribute: Attribute) -> Term:
    return settled(raw) if raw_kind(attribute) in (Kind.NUMBER, Kind.CATEGORY) else raw


def _unmarked(value: Term, source: Source) -> Term:
    if not (marks := [each for each in source.missing if each != ""]):
        return value
    return Term("case", value.type, (_among(value, marks, source), Term("constant", value.type), value))


def _among(value: Term, known: Sequence[Any], source: Source) -> Term:
    if value.type is Type.TEXT:
        known = [each.strip(" ") for each in known]
        if source.lowers:
            value, known = defined("lower(x)", x=value), list(map(lowered, known))
    return Term("among", Type.TRUTH, (value, *map(constant, dict.fromkeys(known))))
