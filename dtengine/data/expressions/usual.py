"""The computed columns that are offered in a click."""

from dataclasses import dataclass

import numpy as np

from dtengine.data.expressions.terms import written_name
from dtengine.data.kinds import Kind
from dtengine.data.table import Table
from dtengine.data.text import SECONDS_PER_DAY, date_text
from dtengine.data.unfit import spread_sample, unfit_reason

_UNITS = (("years", 15 * 365), ("months", 180), ("days", -np.inf))
"""Each with the typical age in days from which it is used."""


@dataclass(frozen=True)
class Usual:
    title: str
    help: str
    kinds: tuple[Kind, ...]
    function: str = ""
    joint: str = ""
    """The word before its second column, if it has one."""

    def firsts(self, table: Table) -> list[str]:
        suitable = [each for each in table.stored if each.kind in self.kinds]
        return [each.name for each in sorted(suitable, key=lambda each: bool(unfit_reason(each)))]

    def seconds(self, table: Table, first: str) -> dict[str, str]:
        """What may stand second, as SQL and as a caption, the likeliest first. An age is never taken from the clock."""
        others = [name for name in self.firsts(table) if name != first] if self.joint else []
        if not (self.joint and self.function):
            return {written_name(name): name for name in others}
        later = [name for name in others if _typical(table, name) > _typical(table, first)]
        last_day = np.fmax.reduce(table.stored_column(first).values, initial=0) // SECONDS_PER_DAY
        fixed = f"'{date_text(last_day * SECONDS_PER_DAY)}'"
        listed = [(written_name(name), name) for name in (*later, *others)]
        return dict([*listed[: len(later)], (fixed, "its latest date"), *listed])

    def written(self, table: Table, first: str, second: str) -> tuple[str, str]:
        """A name and an expression."""
        own = written_name(first)
        if not self.function:
            return f"{first} per {self.seconds(table, first).get(second, '')}", f"{own} / {second}"
        if not self.joint:
            return f"{self.title.lower()} of {first}", f"{self.function}({own})"
        other = self.seconds(table, first)[second]
        dates = table.stored_column(first).values
        end = _typical(table, other) if other in table else np.fmax.reduce(dates, initial=0)
        days = np.nan_to_num(abs(end - _typical(table, first)) / SECONDS_PER_DAY)
        unit = next(unit for unit, least in _UNITS if days >= least)
        return f"{unit} since {first}", f"{unit}_{self.function}({own}, {second})"


USUAL = (
    Usual("Ratio", "One number divided by another", (Kind.NUMBER,), joint="divided by"),
    Usual(
        "Age of a date",
        "The time from a date to another, or to a fixed day",
        (Kind.DATE,),
        "between",
        "until",
    ),
    Usual("Weekday", "Monday to Sunday", (Kind.DATE,), "dayname"),
    Usual("Month", "January to December", (Kind.DATE,), "monthname"),
    Usual("Hour", "The hour of the day, from 0 to 23", (Kind.DATE, Kind.TIME), "hour"),
)


def _typical(table: Table, name: str) -> float:
    values = spread_sample(table.stored_column(name).values)
    return float(np.median(known)) if len(known := values[~np.isnan(values)]) else np.nan
