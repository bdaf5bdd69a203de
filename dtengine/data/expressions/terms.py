"""A checked expression, reduced to the few operations that every language has, and how to write one out."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from dtengine.data.notes import quoted
from dtengine.errors import DataError

KEYWORDS = "CASE WHEN THEN ELSE END AND OR NOT IS NULL IN BETWEEN LIKE ILIKE TRUE FALSE AS FROM"


class Type(StrEnum):
    """Dates, times and durations are numbers of seconds underneath."""

    NUMBER = "number"
    TEXT = "text"
    TRUTH = "condition"
    DATE = "date"
    TIME = "time"
    DURATION = "duration"
    NULL = "NULL"

    @property
    def worded(self) -> str:
        return str(self) if self in (Type.TEXT, Type.NULL) else f"a {self}"


OPERATIONS = {
    Type.NUMBER: "add subtract multiply divide floor absolute sqrt ln exp power year month day "
    "length position to_number",
    Type.TEXT: "lower upper trim substring replace concat to_text",
    Type.TRUTH: "equal less at_most among both either negate is_missing",
}
"""By the type of their result. There are also "column", "constant", "case" and "coalesce"."""


class ExpressionError(DataError):
    """`start` and `end` mark the place in the expression's text."""

    def __init__(self, message: str, start: int = 0, end: int = 0) -> None:
        super().__init__(message)
        self.start, self.end = start, end

    def about(self, name: str, text: str) -> "ExpressionError":
        """For where the text is not in view."""
        place = f", at {quoted(text[self.start : self.end])} (character {self.start + 1})" if self.end else ""
        return ExpressionError(f"Cannot compute {quoted(name)}{place}. {self}", self.start, self.end)


@dataclass(frozen=True, eq=False, repr=False)
class Term:
    """A part may be shared by several terms. No operation can fail: what is invalid has been made missing."""

    operation: str
    type: Type
    parts: tuple["Term", ...] = ()
    value: Any = None
    """A constant's float, text or None, or whatever identifies a column."""

    def in_order(self) -> list["Term"]:
        """Each of its terms once, after that term's parts."""
        done: dict[Term, None] = {}
        pending = [self]
        while pending:
            if waiting := [part for part in pending[-1].parts if part not in done]:
                pending += reversed(waiting)
            else:
                done[pending.pop()] = None
        return list(done)

    def values_of(self, operation: str) -> list[Any]:
        return list(dict.fromkeys(each.value for each in self.in_order() if each.operation == operation))


def written_name(name: str) -> str:
    """A column's name as an expression must spell it."""
    is_plain = re.fullmatch(r"[^\W\d]\w*", name) and name.upper() not in KEYWORDS.split()
    return name if is_plain else '"' + name.replace('"', '""') + '"'


def constant(value: float | str) -> Term:
    if isinstance(value, str):
        return Term("constant", Type.TEXT, value=value)
    return Term("constant", Type.NUMBER, value=float(value))


class Writer:
    """Spells terms in a language. Shared and deep ones get a name, so the text stays short and shallow."""

    deepest = 6
    """SQLite's parser overflows at not much more."""
    longest_repeated = 60

    def spell(self, term: Term, parts: list[str]) -> str:
        raise NotImplementedError

    def name(self, term: Term, text: str) -> str:
        """Has the value computed beforehand, and returns how to refer to it."""
        raise NotImplementedError

    def write(self, whole: Term) -> str:
        terms = whole.in_order()
        uses = Counter(part for term in terms for part in term.parts)
        texts, depths = dict[Term, str](), dict[Term, int]()
        for term in terms:
            text = self.spell(term, [texts[part] for part in term.parts])
            depth = 1 + max((depths[part] for part in term.parts), default=-1)
            is_repeated = uses[term] > 1 and len(text) > self.longest_repeated
            if term is not whole and term.operation != "constant" and (is_repeated or depth >= self.deepest):
                text, depth = self.name(term, text), 0
            texts[term], depths[term] = text, depth
        return texts[whole]
