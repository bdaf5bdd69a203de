"""A tree's columns, and tests on them, in PMML."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from dtengine.export.code.blend import Factor
from dtengine.export.code.logic import Check, Joined, Logic, Test
from dtengine.export.code.sources import Source
from dtengine.export.markup import content, element

_SOURCE_TYPES = {"number": "double", "date": "dateTime", "text": "string", "boolean": "boolean"}
_VALUE_TYPES = {float: "double", int: "integer", str: "string", bool: "boolean"}
_OPERATORS = {
    "<=": "lessOrEqual",
    ">": "greaterThan",
    "in": "isIn",
    "not in": "isNotIn",
    "missing": "isMissing",
    "known": "isNotMissing",
}
_FITS_AN_ARRAY = re.compile(r'[^\\"\x00-\x1f]+')


def data_type(value: Any) -> str:
    return _VALUE_TYPES[type(value)]


def value_text(value: Any) -> str:
    if isinstance(value, datetime):
        return value.isoformat()
    return str(value).lower() if isinstance(value, bool) else str(value)


class Fields:
    """Text is tested by way of a derived field, which is trimmed, in lower case, and missing where blank."""

    def __init__(self, logic: Logic) -> None:
        self._sources = logic.sources.values()
        self._prefix = "_"
        while any(name.startswith(self._prefix) for name in (logic.tree.target.name, *logic.sources)):
            self._prefix += "_"

    def declared(self) -> Iterator[str]:
        for source in self._sources:
            marks = () if source.type == "text" else source.missing
            yield element(
                "DataField",
                *(element("Value", value=value_text(each), property="missing") for each in marks),
                name=source.name,
                optype="continuous" if source.type in ("number", "date") else "categorical",
                dataType=_SOURCE_TYPES[source.type],
            )

    def derived(self) -> list[str]:
        return [self._cleaned(source) for source in self._sources if source.type == "text"]

    def predicate(self, test: Test) -> str:
        if isinstance(test, Joined):
            parts = list(map(self.predicate, test.parts))
            return (
                element("CompoundPredicate", *parts, booleanOperator=test.operator) if parts else "<False/>"
            )
        field, texts = self._name(test.source), _texts(test.source, test.values)
        if test.operator not in ("in", "not in"):
            value = texts[0] if texts else None
            return element("SimplePredicate", field=field, operator=_OPERATORS[test.operator], value=value)
        if test.source.type == "text" and texts[1:] and all(map(_FITS_AN_ARRAY.fullmatch, texts)):
            array = element("Array", content(" ".join(f'"{each}"' for each in texts)), type="string")
            return element(
                "SimpleSetPredicate", array, field=field, booleanOperator=_OPERATORS[test.operator]
            )
        operator, joint = ("equal", "or") if test.operator == "in" else ("notEqual", "and")
        parts = [element("SimplePredicate", field=field, operator=operator, value=each) for each in texts]
        return element("CompoundPredicate", *parts, booleanOperator=joint) if parts[1:] else parts[0]

    def share_name(self, leaf: int) -> str:
        return f"{self._prefix}share of node {leaf}"

    def share(self, leaf: int, factors: Sequence[Factor]) -> str:
        parts = [
            _apply(
                "if",
                self._expression(Check(each.source, "missing")),
                _number(each.if_missing),
                _apply("if", self._expression(each.test), _number(1), _number(0)),
            )
            for each in factors
        ]
        product = _apply("product", *parts) if parts[1:] else parts[0]
        return element(
            "DerivedField", product, name=self.share_name(leaf), optype="continuous", dataType="double"
        )

    def _name(self, source: Source) -> str:
        return f"{self._prefix}clean {source.name}" if source.type == "text" else source.name

    def _cleaned(self, source: Source) -> str:
        raw = value = element("FieldRef", field=source.name)
        value = _apply("trimBlanks", value) if source.trims else value
        value = _apply("lowercase", value) if source.lowers else value
        if source.missing:
            value = _apply("if", _apply("isNotIn", value, *_constants(source, source.missing)), value)
        value = _apply("if", _apply("isNotMissing", raw), value)
        return element(
            "DerivedField", value, name=self._name(source), optype="categorical", dataType="string"
        )

    def _expression(self, test: Test) -> str:
        if isinstance(test, Joined):
            parts = list(map(self._expression, test.parts))
            return (
                _apply(test.operator, *parts) if parts else element("Constant", "false", dataType="boolean")
            )
        field = element("FieldRef", field=self._name(test.source))
        return _apply(_OPERATORS[test.operator], field, *_constants(test.source, test.values))


def _texts(source: Source, values: Sequence[Any]) -> list[str]:
    texts = [each.strip(" \t\r\n") if source.trims else value_text(each) for each in values]
    return list(dict.fromkeys(map(str.lower, texts) if source.lowers else texts))


def _constants(source: Source, values: Sequence[Any]) -> list[str]:
    kind = _SOURCE_TYPES[source.type]
    return [element("Constant", content(each), dataType=kind) for each in _texts(source, values)]


def _number(value: float) -> str:
    return element("Constant", repr(value), dataType="double")


def _apply(function: str, *arguments: str) -> str:
    return element("Apply", *arguments, function=function)
