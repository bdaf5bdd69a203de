"""Holding an expression to the list of functions and to its columns' types, and reducing it to terms."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import reduce

from sqlglot import exp

from dtengine.data.expressions.functions import FUNCTIONS, LARGEST, REPEATING, Function, offered
from dtengine.data.expressions.parsing import ADVICE, parsed, too_deep
from dtengine.data.expressions.terms import OPERATIONS, ExpressionError, Term, Type, constant
from dtengine.data.notes import quoted
from dtengine.data.parse.times import parse_times
from dtengine.errors import DataError, suggestion

_MOST_STEPS = 20_000
_LONGEST_REPLACEMENT = 50
_NULL = Term("constant", Type.NULL)
_RESULTS = {f"_{name}": result for result, names in OPERATIONS.items() for name in names.split()}
_SIGNS: dict[type, str] = {
    exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/", exp.Mod: "%", exp.DPipe: "||",
    exp.EQ: "=", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">=", exp.And: "and", exp.Or: "or",
}  # fmt: skip
_BY_UNIT = {
    **dict.fromkeys(("date_part", "datepart"), ""),
    **dict.fromkeys(("date_diff", "datediff"), "_diff_"),
    "date_trunc": "_trunc_",
}
_SECONDS = {"week": 604_800, "day": 86_400, "hour": 3_600, "minute": 60, "second": 1}
_IN_SECONDS = (Type.DATE, Type.TIME, Type.DURATION)


def check(text: str, columns: Mapping[str, Term]) -> Term:
    """`columns` gives the term that each name stands for. Raises ExpressionError."""
    if not isinstance(text, str):
        raise ExpressionError(f"An expression is text such as 'debt / income', not {type(text).__name__}.")
    try:
        term = _Checker(columns).term(parsed(text))
    except RecursionError:
        raise too_deep(text) from None
    if term.type is Type.NULL:
        raise ExpressionError("This is missing in every row. Compute it from a column.", 0, len(text))
    return term


def defined(definition: str, **parts: Term) -> Term:
    """One of our own expressions, which may use the private functions."""
    return _Checker({}).expanded(definition, parts)


def settled(term: Term) -> Term:
    """As a column holds it: infinite numbers and blank texts are missing, and texts are trimmed."""
    return defined("_settled(x)", x=term) if term.type in (Type.NUMBER, Type.TEXT) else term


def lowered(text: str) -> str:
    """Letter by letter, as databases do it."""
    return "".join(letter.lower()[0] for letter in text)


class _Checker:
    def __init__(self, columns: Mapping[str, Term]) -> None:
        self._columns, self._is_ours, self._steps = columns, False, 0

    def expanded(self, definition: str, parts: Mapping[str, Term]) -> Term:
        outer = self._columns, self._is_ours
        self._columns, self._is_ours = parts, True
        try:
            return self.term(parsed(definition))
        finally:
            self._columns, self._is_ours = outer

    def term(self, node: exp.Expr) -> Term:
        """A fault gets the place of the smallest part of the user's text that has one."""
        self._steps += 1
        try:
            if self._steps > _MOST_STEPS:
                raise DataError("This is too much for one expression. Compute it in parts.")
            return self._translated(node)
        except DataError as error:
            if self._is_ours or (isinstance(error, ExpressionError) and error.end):
                raise
            places = [each.meta for each in node.walk() if "start" in each.meta]
            start = min((each["start"] for each in places), default=0)
            end = max((each["end"] + 1 for each in places), default=0)
            raise ExpressionError(str(error), start, end) from None

    def _translated(self, node: exp.Expr) -> Term:
        if type(node) in _SIGNS:
            # A sum of a hundred columns is as deep as it is long, so it is walked in a loop.
            chain = []
            while type(node) in _SIGNS:
                chain.append(node)
                node = node.this
            result = self.term(node)
            for link in reversed(chain):
                result = self._call(_SIGNS[type(link)], result, self.term(link.expression))
            return result
        match node:
            case exp.Paren():
                return self.term(node.this)
            case exp.Column() if not node.table:
                return self._column(node.name)
            case exp.Literal():
                return constant(node.this if node.is_string else _number(node.this))
            case exp.Null():
                return _NULL
            case exp.Boolean():
                return self._call("=", constant(node.this), constant(1))
            case exp.Neg():
                return self._negative(self.term(node.this))
            case exp.Not():
                return self._call("not", self.term(node.this))
            case exp.NEQ():
                return self._call("not", self._call("=", self.term(node.this), self.term(node.expression)))
            case exp.Is() | exp.Like() | exp.ILike():
                test = self._is(node) if isinstance(node, exp.Is) else self._like(node)
                return self._call("not", test) if node.args.get("negate") else test
            case exp.Between() if not node.args.get("symmetric"):
                value, low, high = (self.term(node.args[each]) for each in ("this", "low", "high"))
                return self._call("and", self._call(">=", value, low), self._call("<=", value, high))
            case exp.In() if node.expressions:
                return self._among(self.term(node.this), [self.term(each) for each in node.expressions])
            case exp.Case() if node.args.get("ifs"):
                return self._case(node)
            case exp.Cast():
                return self._cast(self.term(node.this), node.to)
            case exp.Interval() if node.this and (unit := _unit(node.text("unit"))) in _SECONDS:
                seconds = constant(_number(node.this.name) * _SECONDS[unit])
                return self._call("_lasting", seconds)
            case exp.Extract():
                return self._by_unit("date_part", node.this.name, [self.term(node.expression)])
            case exp.Anonymous():
                return self._function(node.name.lower(), node.expressions)
        raise DataError("An expression cannot do this. Choose from the list of functions.")

    def _column(self, name: str) -> Term:
        if name in self._columns:
            return self._columns[name]
        alike = [each for each in self._columns if each.casefold() == name.casefold()]
        if len(alike) == 1:
            return self._columns[alike[0]]
        hint = suggestion(name, self._columns)
        hint = hint if hint.endswith("?") else "If it is text, put it in 'single quotes'."
        advice = ADVICE.get(name.lower(), hint) if name.lower().startswith("current_") else hint
        raise DataError(f"There is no column named {quoted(name)}. {advice}")

    def _function(self, name: str, nodes: Sequence[exp.Expr]) -> Term:
        if name in _BY_UNIT and nodes:
            return self._by_unit(name, nodes[0].name, [self.term(each) for each in nodes[1:]])
        is_special = name in ("coalesce", "ifnull", "nullif", "if", "iif")
        if not (self._is_ours or is_special or (name in FUNCTIONS and name[0].isalpha())):
            known = [each.partition("(")[0] for each in offered()]
            raise DataError(
                f"There is no function {quoted(name)}. {ADVICE.get(name) or suggestion(name, known)}"
            )
        parts = [self.term(each) for each in nodes]
        match name, parts:
            case _ if name in _RESULTS:
                return _operation(name, parts)
            case "coalesce" | "ifnull", [_, _, *_]:
                return self._choice("coalesce", [], parts)
            case "nullif", [value, other]:
                return self._choice("case", [self._call("=", value, other)], [_NULL, value])
            case "if" | "iif", [test, *outcomes] if len(outcomes) == 2:
                return self._choice("case", [test], outcomes)
            case "replace", [text, old, new] if not self._is_ours:
                return self._replace(text, old, new)
            case _, [_, _, _, *_] if name in REPEATING:
                return reduce(lambda a, b: self._call(name, a, b), parts)
        if is_special:
            raise DataError(f"{name} takes {'three' if name in ('if', 'iif') else 'two'} values.")
        return self._call(name, *parts)

    def _by_unit(self, name: str, unit: str, parts: list[Term]) -> Term:
        forms = FUNCTIONS.get(own := _BY_UNIT[name] + _unit(unit), [])
        if not (unit.isalpha() and any(Type.DATE in each.parameters.values() for each in forms)):
            raise DataError(f"{name} does not know the unit {quoted(unit)}. Use one such as 'month'.")
        return self._call(own, *parts, shown=name)

    def _call(self, name: str, *parts: Term, shown: str = "") -> Term:
        forms = [each for each in FUNCTIONS[name] if len(each.parameters) == len(parts)]
        # A form that takes the values as they are goes before one that converts them.
        forms.sort(key=lambda form: [*form.parameters.values()] != [each.type for each in parts])
        for form in forms:
            wanted = zip(parts, form.parameters.values(), strict=True)
            given = [self._as(part, own, numbers_as_text=name != "=") for part, own in wanted]
            if all(given):
                plain = (
                    _retyped(each, Type.NUMBER) if each.type in _IN_SECONDS else each
                    for each in given
                    if each
                )
                result = self.expanded(form.definition, dict(zip(form.parameters, plain, strict=True)))
                return _retyped(
                    result, Type.NUMBER if self._is_ours and form.result in _IN_SECONDS else form.result
                )
        raise DataError(_misfit(shown or name, FUNCTIONS[name][0], parts))

    def _as(self, term: Term, wanted: Type, numbers_as_text: bool = False) -> Term | None:
        """The term as this type, if that is what anyone would mean."""
        if term.type is wanted or (self._is_ours and term.type is Type.NUMBER and wanted in _IN_SECONDS):
            return term
        if term.type is Type.NULL:
            unknown = _retyped(term, Type.NUMBER)
            return self._call("=", unknown, unknown) if wanted is Type.TRUTH else _retyped(term, wanted)
        if (term.type, wanted) == (Type.TRUTH, Type.NUMBER):
            return self._call("_count", term)
        if (term.type, wanted) == (Type.NUMBER, Type.TEXT) and numbers_as_text:
            return self._call("_as_text", term)
        is_written = term.operation == "constant" and isinstance(term.value, str)
        return _written(term.value, wanted) if is_written else None

    def _alike(self, terms: Sequence[Term]) -> list[Term]:
        for wanted in dict.fromkeys(each.type for each in terms if each.type is not Type.NULL):
            if all(converted := [self._as(each, wanted) for each in terms]):
                return [each for each in converted if each]
        if kinds := list(dict.fromkeys(each.type.worded for each in terms if each.type is not Type.NULL)):
            raise DataError(f"These values must be of one type, not {' and '.join(kinds)}.")
        return [_retyped(each, Type.NUMBER) for each in terms]

    def _negative(self, term: Term) -> Term:
        if term.operation == "constant" and term.type is Type.NUMBER and term.value is not None:
            return constant(0.0 - term.value)
        return self._call(
            "-", _retyped(constant(0), Type.DURATION if term.type is Type.DURATION else Type.NUMBER), term
        )

    def _comparable(self, term: Term) -> Term:
        """Not every database holds a condition as a value."""
        return self._as(term, Type.NUMBER) or term if term.type in (Type.TRUTH, Type.NULL) else term

    def _is(self, node: exp.Is) -> Term:
        value, other = self.term(node.this), self.term(node.expression)
        if other is _NULL:
            return Term("is_missing", Type.TRUTH, (self._comparable(value),))
        if not isinstance(node.expression, exp.Boolean):
            raise DataError("IS goes with NULL, TRUE or FALSE. To compare values, use =.")
        return self.expanded("coalesce(same, FALSE)", {"same": self._call("=", value, other)})

    def _like(self, node: exp.Expr) -> Term:
        pattern = node.expression.name
        part = pattern.strip("%")
        if not node.expression.is_string or "%" in part or "_" in part:
            raise DataError(
                "LIKE takes a text with % only at its ends, and no _. Use contains, substring or length."
            )
        name = ("=", "starts_with", "ends_with", "contains")[
            2 * pattern.startswith("%") + pattern.endswith("%")
        ]
        return self._call(name, self.term(node.this), constant(part), shown="LIKE")

    def _among(self, value: Term, options: list[Term]) -> Term:
        if any(each.operation != "constant" or each.value is None for each in options):
            return reduce(lambda a, b: self._call("or", a, b), (self._call("=", value, x) for x in options))
        parts = self._alike([value, *options])
        parts = [_operation("_lower", [each]) if each.type is Type.TEXT else each for each in parts]
        return Term("among", Type.TRUTH, tuple(parts))

    def _case(self, node: exp.Case) -> Term:
        branches, default = node.args["ifs"], node.args.get("default")
        tests = [self.term(each.this) for each in branches]
        if node.this:
            value = self.term(node.this)
            tests = [self._call("=", value, each) for each in tests]
        outcomes = [self.term(each.args["true"]) for each in branches]
        return self._choice("case", tests, [*outcomes, self.term(default) if default else _NULL])

    def _choice(self, operation: str, tests: list[Term], outcomes: list[Term]) -> Term:
        """Its parts are each test followed by its outcome, and then the other outcomes."""
        outcomes, parts = self._alike(outcomes), []
        values = list(map(self._comparable, outcomes))
        for test, value in zip(tests, values, strict=False):
            if not (condition := self._as(test, Type.TRUTH)):
                raise DataError(f"A condition such as age > 30 is needed here, not {test.type.worded}.")
            parts += [condition, value]
        chosen = Term(operation, values[0].type, (*parts, *values[len(tests) :]))
        return self._call("=", chosen, constant(1)) if outcomes[0].type is Type.TRUTH else chosen

    def _replace(self, text: Term, old: Term, new: Term) -> Term:
        is_written = all(each.operation == "constant" and isinstance(each.value, str) for each in (old, new))
        if not (is_written and old.value and len(new.value) <= _LONGEST_REPLACEMENT):
            raise DataError(
                f"replace takes a text to find and one of up to {_LONGEST_REPLACEMENT} characters, both in quotes."
            )
        if len(new.value) <= len(old.value):
            return self._call("replace", text, old, new)
        return self._call("_cut", self._call("replace", self._call("_cut", text, shown="replace"), old, new))

    def _cast(self, term: Term, to: exp.DataType) -> Term:
        is_whole = to.is_type(*exp.DataType.INTEGER_TYPES)
        if is_whole or to.is_type(*exp.DataType.REAL_TYPES):
            result = self._call("_as_number", term) if term.type is Type.TEXT else self._as(term, Type.NUMBER)
            result = self._call("round", result) if result and is_whole else result
        elif to.is_type(*exp.DataType.TEXT_TYPES):
            result = self._as(term, Type.TEXT, numbers_as_text=True)
        elif to.is_type("date", "timestamp", "datetime"):
            result = self._as(term, Type.DATE)
            if (
                result
                and to.is_type("date")
                and (result.operation != "constant" or (result.value or 0) % 86_400)
            ):
                result = self._call("date", result)
        else:
            result = self._as(term, Type.TIME) if to.is_type("time") else None
        if not result or to.expressions:
            raise DataError(
                f"{term.type.worded.capitalize()} cannot be cast to this type. Change the column's type "
                "instead, or write a date like '2025-01-31'."
            )
        return result


def _operation(name: str, parts: Sequence[Term]) -> Term:
    if name == "_lower" and parts[0].operation == "constant" and parts[0].value is not None:
        return constant(lowered(parts[0].value))
    return Term(name.removeprefix("_"), _RESULTS[name], tuple(parts))


def _retyped(term: Term, wanted: Type) -> Term:
    return term if term.type is wanted else replace(term, type=wanted)


def _unit(written: str) -> str:
    return written.lower().removesuffix("s")


def _number(text: str) -> float:
    with suppress(ValueError):
        if abs(number := float(text)) <= LARGEST:
            return number
    raise DataError(f"{quoted(text)} is not a number that can be computed with.")


def _written(text: str, wanted: Type) -> Term | None:
    """A number, date or time that was written in quotes."""
    seconds = math.nan
    with suppress(ValueError, TypeError):
        if wanted is Type.DATE:
            seconds = math.floor((datetime.fromisoformat(text) - datetime(1970, 1, 1)).total_seconds())
        elif wanted is not Type.TRUTH:
            seconds = _number(text) if wanted is Type.NUMBER else parse_times([text])[0]
    return None if math.isnan(seconds) else _retyped(constant(seconds), wanted)


def _misfit(name: str, form: Function, parts: Sequence[Term]) -> str:
    given = " and ".join(each.type.worded for each in parts) or "nothing"
    types = {each.type for each in parts}
    if Type.TEXT in types and Type.DATE in (*types, *form.parameters.values()):
        advice = "Write a date like '2025-01-31', or change the column's type to Date."
    elif form.help:
        advice = f"Write {form.usage}, with {' and '.join(each.worded for each in form.parameters.values())}."
    elif name == "+" and Type.TEXT in types:
        advice = "To put texts together, use ||."
    else:
        advice = "Check the types of its columns."
    return f"{quoted(name)} cannot take {given}. {advice}"
