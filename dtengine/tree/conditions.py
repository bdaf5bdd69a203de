"""Conditions on one attribute, and how they read."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtengine.data.column import MISSING, Attribute
from dtengine.data.kinds import Kind
from dtengine.data.text import value_text
from dtengine.tree.split import Split

_MOST_LISTED_IN_ORDER = 2


@dataclass(frozen=True, eq=False)
class Condition:
    """An interval of numbers or dates, or a set of categories."""

    attribute: Attribute
    above: float = -math.inf
    up_to: float = math.inf
    codes: frozenset[int] = frozenset()
    takes_missing: bool = False
    shows_missing: bool = False
    """Whether training rows with a missing value came this way."""
    unless: frozenset[int] | None = None
    """If set, this is the route of unseen categories, and every category but these meets the condition."""

    @classmethod
    def of_branch(cls, split: Split, branch: int) -> "Condition":
        takes_missing = split.missing_branch == branch
        condition = cls(
            split.attribute, takes_missing=takes_missing, shows_missing=takes_missing and split.saw_missing
        )
        if split.cuts:
            bounds = (-math.inf, *split.cuts, math.inf)
            return replace(condition, above=bounds[branch], up_to=bounds[branch + 1])
        codes = frozenset(split.groups[branch])
        unless = frozenset().union(*split.groups) - codes if branch == split.unseen_branch else None
        return replace(condition, codes=codes, unless=unless)

    def __and__(self, lower: "Condition") -> "Condition":
        """This condition together with one further down the path."""
        takes_missing = self.takes_missing and lower.takes_missing
        return Condition(
            self.attribute,
            max(self.above, lower.above),
            min(self.up_to, lower.up_to),
            frozenset(code for code in lower.codes if self._takes(code))
            | (self.codes - lower.unless if lower.unless is not None else frozenset()),
            takes_missing,
            takes_missing and (self.shows_missing or lower.shows_missing),
            None if self.unless is None or lower.unless is None else self.unless | lower.unless,
        )

    def within(self, upper: "Condition") -> "Condition":
        """Without the categories, or the missing values, that a condition further up the path turns away."""
        codes = frozenset(filter(upper._takes, self.codes))
        return replace(self, codes=codes, shows_missing=self.shows_missing and upper.takes_missing)

    def _takes(self, code: int) -> bool:
        return code in self.codes if self.unless is None else code not in self.unless

    def holds(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        """For values in the attribute's terms."""
        if not self.attribute.kind.coded:
            return np.where(
                np.isnan(values), self.takes_missing, (values > self.above) & (values <= self.up_to)
            )
        listed = np.isin(values, list(self.codes if self.unless is None else self.unless))
        return np.where(values == MISSING, self.takes_missing, listed if self.unless is None else ~listed)

    def label(self, most: int | None = None) -> str:
        """Without the attribute's name, for an edge: "≤ 9.5", "1st or 2nd". At most `most` categories are listed."""
        if self.attribute.kind.coded:
            parts = self._category_parts(most)
        else:
            parts = [] if self.above >= self.up_to else [self._interval()]
        if self.shows_missing or (self.takes_missing and not parts):
            parts.append("missing")
        return " or ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]])) or "any other value"

    def text(self, most: int | None = None) -> str:
        """With the attribute's name: "age ≤ 9.5", "class is 1st or 2nd"."""
        label = self.label(most)
        is_comparison = not self.attribute.kind.coded and label[0] in "≤>"
        return f"{self.attribute.name} {label}" if is_comparison else f"{self.attribute.name} is {label}"

    def bound(self) -> str:
        """A run of ordered categories by its end, "≤ Agree", or by both. Empty for any other condition."""
        first, last = min(self.codes, default=0), max(self.codes, default=0)
        if self.attribute.kind is not Kind.ORDERED or not 0 < last - first == len(self.codes) - 1:
            return ""
        low, high = value_text(self.attribute, first), value_text(self.attribute, last)
        if first == 0:
            return f"≤ {high}"
        return f"≥ {low}" if last == len(self.attribute.labels) - 1 else f"{low} to {high}"

    def brief(self) -> str:
        """A range of numbers in fewer letters, for a crowded picture: "10 to 14 or n/a". Else empty."""
        if self.attribute.kind is not Kind.NUMBER or self.above >= self.up_to:
            return ""
        ends = [value_text(self.attribute, end) for end in (self.above, self.up_to) if math.isfinite(end)]
        return (" to ".join(ends) if ends[1:] else self._interval()) + " or n/a" * self.shows_missing

    def _interval(self) -> str:
        words = ("after", "on or before") if self.attribute.kind is Kind.DATE else (">", "≤")
        bounds = zip(words, (self.above, self.up_to), strict=True)
        return (
            " and ".join(f"{w} {value_text(self.attribute, b)}" for w, b in bounds if math.isfinite(b))
            or "known"
        )

    def _category_parts(self, most: int | None) -> list[str]:
        codes = sorted(self.codes)
        is_run = len(codes) > _MOST_LISTED_IN_ORDER and codes[-1] - codes[0] == len(codes) - 1
        if self.attribute.kind is Kind.ORDERED and is_run:
            return [f"{value_text(self.attribute, codes[0])} to {value_text(self.attribute, codes[-1])}"]
        shown = codes if most is None or len(codes) <= most + 1 else codes[:most]
        rest = [f"{len(codes) - len(shown):,} more"] if len(shown) < len(codes) else []
        return [value_text(self.attribute, code) for code in shown] + rest


def narrowed(conditions: Sequence[Condition], lower: Condition) -> list[Condition]:
    """The conditions with one more, merged into an earlier one on the same attribute."""
    if all(each.attribute is not lower.attribute for each in conditions):
        return [*conditions, lower]
    return [each & lower if each.attribute is lower.attribute else each for each in conditions]


def rule_text(conditions: Iterable[Condition], most: int | None = None) -> str:
    return " and ".join(condition.text(most) for condition in conditions) or "all rows"
