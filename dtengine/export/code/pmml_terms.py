"""Computed columns as PMML's derived fields.

Scorers differ on what a function makes of a missing value, so none is ever given one. A condition is a number:
1, 0, or a half where it is unknown, which makes AND the least of two and OR the greatest.
"""

from dtengine.data.expressions.checking import defined
from dtengine.data.expressions.terms import Term, Type, Writer
from dtengine.data.kinds import Kind
from dtengine.export.code.computed import cannot_carry, term_of
from dtengine.export.code.sources import Source
from dtengine.export.markup import content, element

_FUNCTIONS = {
    "add": "+", "subtract": "-", "multiply": "*", "absolute": "abs", "power": "pow", "sqrt": "sqrt", "ln": "ln",
    "exp": "exp", "lower": "lowercase", "upper": "uppercase", "trim": "trimBlanks", "length": "stringLength",
}  # fmt: skip
_COMPARISONS = {"equal": "equal", "less": "lessThan", "at_most": "lessOrEqual", "among": "isIn"}
_CALENDAR = ("year", "month", "day")


class PmmlWriter(Writer):
    deepest = 1

    def __init__(self, prefix: str) -> None:
        self._prefix, self._names = prefix, dict[str, str]()
        self.fields: list[str] = []
        self.stored: list[Source] = []

    def add(self, source: Source) -> None:
        """Derives a field under the source's name."""
        self._attribute, term = source.attribute, term_of(source)
        self._derive(source.name, term, self.write(term))

    def name(self, term: Term, text: str) -> str:
        if text not in self._names:
            self._names[text] = f"{self._prefix}part {len(self._names) + 1}"
            self._derive(self._names[text], term, text)
        return element("FieldRef", field=self._names[text])

    def spell(self, term: Term, parts: list[str]) -> str:
        operation = term.operation
        match operation, parts:
            case "column", _:
                return self._column(term)
            case "constant", _:
                return _constant(term.value, term.type)
            case "spelled", _:
                return term.value
            case "case", [*branches, last]:
                for test, value in reversed(list(zip(branches[::2], branches[1::2], strict=True))):
                    last = _apply("if", _apply("equal", test, _constant(1.0)), value, last)
                return last
            case "coalesce", [*others, last]:
                for value in reversed(others):
                    last = _apply("if", _apply("isNotMissing", value), value, last)
                return last
            case "both" | "either", _:
                return _apply("min" if operation == "both" else "max", *parts)
            case "negate", [truth]:
                return _apply("-", _constant(1.0), truth)
            case "is_missing", [value]:
                return _truth(_apply("isMissing", value))
            case "divide", [above, below]:
                return _guarded(
                    parts, _apply("if", _apply("notEqual", below, _constant(0.0)), _apply("/", above, below))
                )
            case "floor", [value]:  # PMML's own gives an integer, which overflows.
                return _guarded(
                    parts, _apply("rint", _apply("-", value, _apply("modulo", value, _constant(1.0))))
                )
            case _, [seconds] if operation in _CALENDAR:
                return self.write(
                    defined(f"_civil_{operation}(x)", x=Term("spelled", Type.NUMBER, value=seconds))
                )
            case _ if operation in _COMPARISONS:
                return _guarded(parts[:2], _truth(_apply(_COMPARISONS[operation], *parts)), _constant(0.5))
            case _ if operation in _FUNCTIONS:
                return _guarded(parts, _apply(_FUNCTIONS[operation], *parts))
        raise cannot_carry("PMML", self._attribute, "it takes text apart or puts it together")

    def _column(self, term: Term) -> str:
        self.stored.append(term.value)
        field, kind = element("FieldRef", field=term.value.stored_name), term.value.kind
        if kind not in (Kind.DATE, Kind.TIME):
            return field
        seconds = _apply("dateSecondsSinceMidnight", field)
        if kind is Kind.DATE:
            days = _apply("dateDaysSinceYear", field, element("Constant", "1970", dataType="integer"))
            seconds = _apply("+", _apply("*", days, _constant(86_400.0)), seconds)
        return self.name(term, _guarded([field], seconds))

    def _derive(self, name: str, term: Term, text: str) -> None:
        optype, kind = ("categorical", "string") if term.type is Type.TEXT else ("continuous", "double")
        self.fields.append(element("DerivedField", text, name=name, optype=optype, dataType=kind))


def _guarded(parts: list[str], value: str, *otherwise: str) -> str:
    known = [_apply("isNotMissing", each) for each in parts]
    return _apply("if", _apply("and", *known) if known[1:] else known[0], value, *otherwise)


def _truth(test: str) -> str:
    return _apply("if", test, _constant(1.0), _constant(0.0))


def _constant(value: float | str | None, own: Type = Type.NUMBER) -> str:
    kind = "string" if own is Type.TEXT else "double"
    if value is None:
        return element("Constant", dataType=kind, missing="true")
    return element("Constant", content(str(value)), dataType=kind)


def _apply(function: str, *arguments: str) -> str:
    return element("Apply", *arguments, function=function)
