"""All that an expression may do, and what each thing means.

A function is defined once, as an expression over others and over the operations of `terms`, whose names start
with "_" here. So a language that spells those operations gives every function the same meaning. Within a
definition, dates, times and durations are their seconds. Users cannot call a name that starts with "_".
"""

import re
from collections import defaultdict
from dataclasses import dataclass

from dtengine.data.expressions.terms import Type

LARGEST = 1e120
"""A number of this size is missing to an expression. So a product of two cannot overflow."""
LONGEST_MADE_TEXT = 250


@dataclass(frozen=True)
class Function:
    name: str
    parameters: dict[str, Type]
    result: Type
    definition: str
    help: str = ""
    """Empty for operators and for other names of a function, which completion does not offer."""

    @property
    def usage(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})"


FUNCTIONS: dict[str, list[Function]] = defaultdict(list)
"""The forms of each name. The first whose parameters fit is taken."""


def _define(signature: str, definition: str, help: str = "") -> None:
    """In "f(x, d date) text", a type that is left out is a number. "f|g" gives it two names."""
    names, listed, result = re.split(r"[()]", signature)
    typed = (each.split() for each in listed.split(","))
    parameters = {name: Type(own[0] if own else "number") for name, *own in typed}
    for place, name in enumerate(re.split(r"\b\|\b", names)):
        shown = "" if place else help
        FUNCTIONS[name].append(
            Function(name, parameters, Type(result.strip() or "number"), definition, shown)
        )


def _named(number: str, names: str) -> str:
    whens = (f"WHEN {place} THEN '{name}'" for place, name in enumerate(names.split(), 1))
    return f"CASE {number} {' '.join(whens)} END"


# Arithmetic
_define("+(a, b)", "_add(a, b)")
_define("-(a, b)", "_subtract(a, b)")
_define("*(a, b)", "_multiply(a, b)")
_define("/(a, b)", "_divide(a, b)")
_define("%(a, b)", "a - b * trunc(a / b)")
_define("mod(a, b)", "a % b", "What is left of a after dividing by b.")
_define("abs(x)", "_absolute(x)", "Without its sign.")
_define("sign(x)", "CASE WHEN x > 0 THEN 1 WHEN x < 0 THEN -1 WHEN x = 0 THEN 0 END", "-1, 0 or 1.")
_define("floor(x)", "_floor(x)", "Rounded down.")
_define("ceil|ceiling(x)", "-floor(-x)", "Rounded up.")
_define("trunc(x)", "CASE WHEN x < 0 THEN ceil(x) ELSE floor(x) END", "Without its fraction.")
_define("round(x, digits)", "_rounded(x, power(10, floor(digits)))", "A half goes away from zero.")
_define("round(x)", "sign(x) * floor(abs(x) + 0.5)")
_define("_rounded(x, scale)", "round(x * scale) / scale")
_define("sqrt(x)", "_sqrt(CASE WHEN x >= 0 THEN x END)", "The square root.")
_define("ln(x)", "_ln(CASE WHEN x > 0 THEN x END)", "The natural logarithm.")
# Rounded, since SQLite would make that of 1000 just under 3.
_define("log10|log(x)", "round(ln(x) / ln(10), 12)", "The logarithm to base 10.")
# PostgreSQL stops at an overflow or an underflow, so powers are held between 1e-100 and 1e100.
_define(
    "exp(x)",
    "CASE WHEN x < -230 THEN 0 ELSE _exp(CASE WHEN abs(x) <= 230 THEN x END) END",
    "e to the power of x.",
)
_define(
    "power|pow(x, y)",
    "CASE WHEN x = 0 THEN CASE WHEN y > 0 THEN 0 WHEN y = 0 THEN 1 END "
    "WHEN x > 0 OR y = floor(y) THEN _bounded_power(x, y, y * ln(abs(x))) END",
    "x to the power of y.",
)
_define(
    "_bounded_power(x, y, size)",
    "CASE WHEN size < -230 THEN 0 "
    "ELSE _power(CASE WHEN abs(size) <= 230 AND (x > 0 OR y = floor(y)) THEN x END, y) END",
)

# Conditions
_define("and(a condition, b condition) condition", "_both(a, b)")
_define("or(a condition, b condition) condition", "_either(a, b)")
_define("not(a condition) condition", "_negate(a)")
_define("_count(a condition)", "CASE WHEN a THEN 1 WHEN NOT a THEN 0 END")
for _type in (Type.NUMBER, Type.DATE, Type.TIME, Type.DURATION):
    _pair, _is_first = f"(a {_type}, b {_type})", _type is Type.NUMBER
    _define(f"={_pair} condition", "_equal(a, b)")
    _define(f"<{_pair} condition", "_less(a, b)")
    _define(f"<={_pair} condition", "_at_most(a, b)")
    _define(f">{_pair} condition", "_less(b, a)")
    _define(f">={_pair} condition", "_at_most(b, a)")
    for _name, _sign in (("greatest", ">="), ("least", "<=")):
        _help = f"The {_name} of those that are not missing." * _is_first
        _define(f"{_name}{_pair} {_type}", f"CASE WHEN a {_sign} b OR b IS NULL THEN a ELSE b END", _help)
_define("=(a text, b text) condition", "_equal(lower(a), lower(b))")

# Text
_define("lower(text text) text", "_lower(text)", "In small letters.")
_define("upper(text text) text", "_upper(text)", "In capitals.")
_define("trim(text text) text", "_trim(text)", "Without the spaces around it.")
_define("length|len(text text)", "_length(text)", "How many characters it has.")
_define(
    "substring|substr(text text, start, count) text",
    "_substring(text, CASE WHEN start BETWEEN 1 AND 1e9 THEN floor(start) END, "
    "CASE WHEN count BETWEEN 0 AND 1e9 THEN floor(count) END)",
    "Part of a text. Its first character is at 1.",
)
_define("substring|substr(text text, start) text", "substring(text, start, length(text))")
_define("left(text text, count) text", "substring(text, 1, count)", "Its first characters.")
_define(
    "right(text text, count) text",
    "substring(text, greatest(length(text) - floor(count) + 1, 1), count)",
    "Its last characters.",
)
_define(
    "strpos|instr(text text, part text)",
    "_position(lower(text), lower(part))",
    "Where the part starts, or 0 if it is not there.",
)
_define("contains(text text, part text) condition", "strpos(text, part) > 0", "Whether the part is in it.")
_define("starts_with(text text, part text) condition", "strpos(text, part) = 1", "Whether it starts so.")
_define(
    "ends_with(text text, part text) condition", "right(text, length(part)) = part", "Whether it ends so."
)
_define(
    "replace(text text, old text, new text) text", "_replace(text, old, new)", "With each old part made new."
)
# Without this, a few short expressions that build on each other could fill the memory.
_define("_cut(text text) text", f"_substring(text, 1, {LONGEST_MADE_TEXT})")
_define("||(a text, b text) text", "_cut(_concat(a, b))")
_define(
    "concat(a text, b text) text", "coalesce(a, '') || coalesce(b, '')", "Texts in a row, less missing ones."
)
_define("_as_text(x) text", "_to_text(CASE WHEN x = floor(x) AND abs(x) < 1e15 THEN x END)")
_define("_as_number(text text)", "_to_number(CASE WHEN length(trim(text)) < 30 THEN trim(text) END)")

# Dates and times
_define("_days(date date)", "floor(date / 86400)")
_define(
    "_dated(seconds) date", "CASE WHEN seconds BETWEEN -62135596800 AND 253402300799 THEN floor(seconds) END"
)
_define("_lasting(seconds) duration", "CASE WHEN abs(seconds) < 1e12 THEN seconds END")
for _sign in "+-":
    _define(f"{_sign}(date date, days) date", f"_dated(date {_sign} round(days * 86400))")
    _define(f"{_sign}(date date, time duration) date", f"_dated(date {_sign} time)")
    _define(f"{_sign}(a duration, b duration) duration", f"_lasting(a {_sign} b)")
_define("+(date date, time time) date", "_dated(date + time)")
_define("-(a date, b date)", "(a - b) / 86400")
_define("-(a time, b time) duration", "a - b")
_define("*(a duration, b) duration", "_lasting(a * b)")
_define("*(a, b duration) duration", "_lasting(a * b)")
_define("/(a duration, b) duration", "_lasting(a / b)")
_define("/(a duration, b duration)", "a / b")
_define("seconds|epoch(duration duration)", "duration", "A duration or a time of day as a number.")
_define("seconds|epoch(time time)", "time")
_define("epoch(date date)", "date")
_define("date|_trunc_day(date date) date", "_days(date) * 86400", "Without its time of day.")
_define("year(date date)", "_year(date)", "Such as 2024.")
_define("quarter(date date)", "ceil(month(date) / 3)", "1 to 4.")
_define("month(date date)", "_month(date)", "1 to 12.")
_define("day|dayofmonth(date date)", "_day(date)", "The day of the month.")
_define("weekday|isodow(date date)", "dayofweek(date - 86400) + 1", "1 for Monday to 7 for Sunday.")
_define("dayofweek|dow(date date)", "_days(date) + 4 - 7 * floor((_days(date) + 4) / 7)")
_define("dayofyear|doy(date date)", "_days(date) - _new_year(year(date)) + 1", "1 to 366.")
_define(
    "_new_year(y)",
    "365 * (y - 1970) + floor((y - 1969) / 4) - floor((y - 1901) / 100) + floor((y - 1601) / 400)",
)
_define(
    "week(date date)", "ceil(dayofyear(date + (4 - weekday(date)) * 86400) / 7)", "The ISO week, 1 to 53."
)
_define(
    "dayname(date date) text",
    _named("weekday(date)", "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"),
    "Such as Monday.",
)
_define(
    "monthname(date date) text",
    _named(
        "month(date)",
        "January February March April May June July August September October November December",
    ),
    "Such as January.",
)
for _type in (Type.DATE, Type.TIME):
    _is_first = _type is Type.DATE
    _define(f"hour(time {_type})", "floor(time / 3600) - 24 * _days(time)", "0 to 23." * _is_first)
    _define(f"minute(time {_type})", "floor(time / 60) - 60 * floor(time / 3600)", "0 to 59." * _is_first)
    _define(f"second(time {_type})", "floor(time) - 60 * floor(time / 60)")
    _define(f"hours_between(a {_type}, b {_type})", "(b - a) / 3600", "Hours from a to b." * _is_first)
_define("_trunc_week(date date) date", "_dated((_days(date) - weekday(date) + 1) * 86400)")
_define("_trunc_month(date date) date", "(_days(date) - day(date) + 1) * 86400")
_define("_trunc_year(date date) date", "_new_year(year(date)) * 86400")
# A month is complete once its day of the month comes round again, as with a person's age.
_define("_months(date date)", "year(date) * 12 + month(date)")
_define("_calendar(date date)", "_months(date) * 32 + day(date)")
_define("days_between|_diff_day(a date, b date)", "_days(b) - _days(a)", "Calendar days from a to b.")
_define(
    "months_between(a date, b date)", "trunc((_calendar(b) - _calendar(a)) / 32)", "Whole months from a to b."
)
_define(
    "years_between(a date, b date)", "trunc((_calendar(b) - _calendar(a)) / 384)", "Whole years from a to b."
)
# SQL's date_diff counts the turns of the month, year and so on.
_define("_diff_week(a date, b date)", "trunc(days_between(a, b) / 7)")
_define("_diff_month(a date, b date)", "_months(b) - _months(a)")
_define("_diff_year(a date, b date)", "year(b) - year(a)")
for _name, _seconds in (("hour", 3600), ("minute", 60), ("second", 1)):
    _define(f"_diff_{_name}(a date, b date)", f"floor(b / {_seconds}) - floor(a / {_seconds})")

# The calendar in plain arithmetic, for a language that has none. The mean year misses by at most a day or two.
_define("_civil_year(x)", "_year_near(_days(x), floor((_days(x) + 2) / 365.2425) + 1970)")
_define("_year_near(days, y)", "y - (days < _new_year(y))")
_define("_leap_days(y)", "_new_year(y + 1) - _new_year(y) - 365")
_define("_month_start(m, leap)", "floor((367 * m - 362) / 12) - CASE WHEN m > 2 THEN 2 - leap ELSE 0 END")
_define(
    "_month_of(n, leap)", "floor((12 * (n + CASE WHEN n >= 59 + leap THEN 2 - leap ELSE 0 END) + 373) / 367)"
)
_define("_day_of(n, leap)", "n - _month_start(_month_of(n, leap), leap) + 1")
for _name in ("month", "day"):
    _define(f"_civil_{_name}(x)", f"_{_name}_in(x, _civil_year(x))")
    _define(f"_{_name}_in(x, y)", f"_{_name}_of(_days(x) - _new_year(y), _leap_days(y))")

# What a column's values are to an expression, and what an expression's values are to a column
_define("_settled(x)", f"CASE WHEN abs(x) < {LARGEST} THEN x END")
_define("_settled(text text) text", "nullif(trim(text), '')")

FUNCTIONS = dict(FUNCTIONS)

REPEATING = ("greatest", "least", "concat")
"""They take any number of values, two at a time."""
OF_ANY_TYPE = {
    "coalesce(a, b)": "The first that is not missing.",
    "nullif(a, b)": "Missing if a equals b, and otherwise a.",
    "if(condition, a, b)": "a if the condition holds, and otherwise b.",
}


def offered() -> dict[str, str]:
    """How each function is called, and what it gives."""
    listed = {each.usage: each.help for forms in FUNCTIONS.values() for each in forms if each.help}
    return dict(sorted((listed | OF_ANY_TYPE).items()))
