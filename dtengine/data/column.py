"""One column of a table, and its description without the values."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.kinds import Kind, Role
from dtengine.data.recipe import Recipe
from dtengine.threads import cached_property

MISSING = -1
"""The code of a missing category. Missing numbers and dates are NaN."""

UNSEEN = -2
"""The code of a new row's category that the attribute does not know."""

NO_LABELS = pd.Index([], dtype="str")

_ABOVE, _BELOW = np.int64(0x7FF8_0000_0000_1AF1), np.int64(0x7FF8_0000_0000_1AF0)
"""The bits of the two NaNs that stand for inf and -inf, much as R's NA is one particular NaN."""


@dataclass(frozen=True)
class Spelling:
    """Kept with the column and its trees, so that another file's values can be read the same way."""

    decimal: str = "."
    percent: bool = False
    """12% is held as 0.12 and shown as 12%."""
    date_format: str = ""
    """A strptime pattern, or "serial" for a spreadsheet's counts of days, if the dates came from text."""
    last_year: int = 2068
    """The last of the hundred years in which a two-digit year falls. The default is strptime's."""
    from_1904: bool = False
    """The numbers come from a workbook that counts its days from 1904."""
    currency: str = ""
    """The sign or code that its amounts were written with, if there was just one."""
    zone: str = ""
    """Whose clock its dates are on, if they said: Europe/Berlin, UTC, +02:00, or "several"."""
    codes: tuple[tuple[str, str], ...] = ()
    """Value labels: the code that the file stored, and the label that stands for it."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Attribute:
    """All that is known about a column but its rows. This is what a tree keeps."""

    name: str
    kind: Kind
    label: str = ""
    """What its file says that it means: a survey's question, or a variable label."""
    labels: pd.Index = field(default_factory=lambda: NO_LABELS)
    """The distinct values of a coded kind: all text, all booleans or all numbers."""
    spelling: Spelling = field(default_factory=Spelling)
    recipe: Recipe = field(default_factory=Recipe)
    missing_marks: tuple[str, ...] = ()
    """The values that its file was read with as missing, which they are in other rows too."""
    read_as: str = ""
    """Its name in the file, if it was renamed."""
    expression: str = ""
    made_from: "tuple[Attribute, ...]" = ()
    """If it was computed: the SQL, and the columns that it read, as they were then."""

    def is_like(self, other: "Attribute") -> bool:
        """Whether a code or a number means the same in both."""
        return self.name == other.name and self.kind is other.kind and self.labels.equals(other.labels)

    def renamed(self, name: str) -> Self:
        """It remembers its name in the file, where scoring and the exports look for it."""
        if name == self.name:
            return self
        in_file = self.read_as or self.name
        return replace(self, name=name, read_as="" if self.expression or name == in_file else in_file)

    def with_marks_in_recipe(self) -> "Attribute":
        """For rows that were not read as this attribute's were."""
        missing = tuple(dict.fromkeys((*self.recipe.missing, *self.missing_marks)))
        return replace(self, recipe=replace(self.recipe, missing=missing), missing_marks=())


@dataclass(frozen=True, eq=False, kw_only=True)
class Column(Attribute):
    """Read-only values: int32 codes into the labels, or finite float64. Dates are seconds since 1970."""

    values: NDArray[Any]
    role: Role = Role.AUTOMATIC

    def __post_init__(self) -> None:
        values = np.ascontiguousarray(self.values, np.int32 if self.kind.coded else np.float64).view()
        values.flags.writeable = False
        object.__setattr__(self, "values", values)

    @classmethod
    def of_numbers(cls, name: str, numbers: NDArray[np.float64]) -> "Column":
        """They may be infinite. If none is, `with_infinities` need not read them all again."""
        column = cls(name=name, kind=Kind.NUMBER, values=(held := without_infinities(numbers)))
        if held is numbers:
            vars(column)["with_infinities"] = column.values
        return column

    def __len__(self) -> int:
        return len(self.values)

    @property
    def attribute(self) -> Attribute:
        return Attribute(**{each.name: getattr(self, each.name) for each in fields(Attribute)})

    @property
    def missing(self) -> NDArray[np.bool_]:
        return self.values == MISSING if self.kind.coded else np.isnan(self.values)

    @cached_property
    def with_infinities(self) -> NDArray[Any]:
        """The values as a tree sees them. To means, bins and charts, an infinite one is missing."""
        if self.kind is not Kind.NUMBER or not np.isnan(self.values.min(initial=0)):
            return self.values
        above, below = (self.values.view(np.int64) == bits for bits in (_ABOVE, _BELOW))
        return (
            np.select([above, below], [np.inf, -np.inf], self.values)
            if (above | below).any()
            else self.values
        )

    def clipped(self) -> "Column":
        """For learning: an infinite value joins the largest or smallest, so that no threshold parts them."""
        if self.with_infinities is self.values:
            return self
        ends = np.fmin.reduce(self.values), np.fmax.reduce(self.values)
        return replace(self, values=np.clip(self.with_infinities, *ends))

    def take(self, rows: NDArray[Any] | slice) -> "Column":
        return replace(self, values=self.values[rows])


def without_infinities(numbers: NDArray[np.float64]) -> NDArray[np.float64]:
    """As a column holds them. `Column.with_infinities` brings them back."""
    if not (infinite := np.isinf(numbers)).any():
        return numbers
    return np.where(infinite, np.where(numbers > 0, _ABOVE, _BELOW).view(np.float64), numbers)
