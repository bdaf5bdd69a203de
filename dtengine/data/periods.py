"""The date or period that orders a table's rows in time."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.column import Column
from dtengine.data.kinds import Kind
from dtengine.data.notes import quoted
from dtengine.data.table import Table
from dtengine.data.text import SECONDS_PER_DAY, label_text
from dtengine.data.unfit import name_words, spread_sample
from dtengine.errors import DataError
from dtengine.threads import cached_property

Numbers = NDArray[np.float64]

_NEARLY_ALL = 0.9
_MOST_LABELS = 5000
_WORKING_LIFE = 40 * 365 * SECONDS_PER_DAY
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_WITHIN_YEAR = re.compile(r"(?:fy|cy)?(?:(?:[qhwmpts]|wk|week|quarter)?(\d{1,2})[qh]?|([a-z]{3,9}))?")

_YEAR_WORDS = {"year", "yr", "fy", "yyyy", "jahr", "anno", "annee", "ano", "jaar"}
_CYCLES = {"month": 12, "mon": 12, "mth": 12, "quarter": 4, "qtr": 4, "week": 52, "wk": 52}
_COUNTER_WORDS = {*_YEAR_WORDS, *_CYCLES, "period", "wave"}
_VAGUE_WORDS = {"day", "time", "t", "step"}
"""These are durations or times of day, unless the rows run in their order."""
_PLAIN_WORDS = re.compile(
    r"of|id|no|nr|num|number|index|idx|key|fiscal|calendar|report(ing)?|snapshot|survey|obs(ervation)?|sold|sales?"
    r"|order|invoice|billing|transaction|purchase|application|issued?|claim|accident|visit|event|data|as|date"
)
"""They leave a name meaning when the row itself happened."""
_NEVER = re.compile(
    r"birth\w*|\w*dob|yob|born|built|model|manufactur\w*|vintage|founded|expir\w*|maturity|geb\w*"
)
_ATTRIBUTES = re.compile(
    r"last|first|next|prev\w*|since|due|end\w*|start\w*|hire\w*|join\w*|sign\w*|regist\w*|open\w*|cancel\w*"
)
"""Such a date describes a customer, unless the rows run in its order."""
_OF_VEHICLES = {"mileage", "odometer", "horsepower", "cylinders", "transmission", "make"}
"""Beside one of these, a bare "year" is a model year."""


@dataclass(frozen=True, eq=False)
class Timeline:
    table: Table
    name: str

    @cached_property
    def periods(self) -> Numbers:
        """For each row a number that rises with time, or NaN. A year takes in the table's month or quarter."""
        column = self.table[self.name]
        periods = _as_numbers(column)
        if not _YEAR_WORDS & set(name_words(self.name)):
            return periods
        finer = (each.name for each in self.table.stored if _plain_unit(each.name) in _CYCLES)
        within = next((_within_year(self.table[name]) for name in finer), None)
        return periods if within is None else periods + np.nan_to_num(within).clip(0, 99) / 100

    def latest(self, rows: NDArray[np.int32], share: float) -> NDArray[np.bool_]:
        """Which of these rows are in the last periods, as near to this share as whole periods allow.

        None are, if there is just one period. A row without one is never among them.
        """
        periods = self.periods[rows]
        starts, counts = np.unique(periods[~np.isnan(periods)], return_counts=True)
        if len(starts) < 2:
            return np.zeros(len(rows), bool)
        from_each_on = np.cumsum(counts[::-1])[::-1]
        return periods >= starts[1 + np.abs(from_each_on[1:] - share * len(rows)).argmin()]


def find_timeline(table: Table, target: str, asked: str | None) -> Timeline | None:
    """`asked` is the setting `time`."""
    if asked is None:
        return next((Timeline(table, name) for name in time_columns(table, target)), None)
    if not asked:
        return None
    column = table.stored_column(asked)
    if column.name == target:
        raise DataError(f"{quoted(target)} cannot be both the target and the time. Choose another for one.")
    if not can_order(column):
        raise DataError(
            f"{quoted(column.name)} has no order in time. Choose a date, a number or periods such as 2024-Q1, "
            "or make it an ordered category."
        )
    return Timeline(table, column.name)


def can_order(column: Column) -> bool:
    return not column.kind.coded or column.kind is Kind.ORDERED or _label_periods(column) is not None


def time_columns(table: Table, target: str | None) -> list[str]:
    """Those that say when a row happened, the likeliest first. Stored rows count, so that subsets agree."""
    of_vehicles = any(_OF_VEHICLES & set(name_words(name)) for name in table.names)
    ranks = {each.name: _rank(each, of_vehicles) for each in table.stored if each.name != target}
    return sorted(filter(ranks.get, ranks), key=ranks.__getitem__, reverse=True)


def _rank(column: Column, of_vehicles: bool) -> tuple[int, ...]:
    """Empty for a column that is no time."""
    words, unit = name_words(column.name), _plain_unit(column.name)
    if column.kind.is_clock or not len(column) or any(map(_NEVER.fullmatch, words)):
        return ()
    if column.kind.coded and _label_periods(column) is None:
        return ()
    if column.kind is Kind.NUMBER and not (column.values[0] > 190_000 or unit or _is_yearly(words)):
        return ()
    sample = _as_numbers(column, spread_sample(column.values))
    present = sample[~np.isnan(sample)]
    if len(present) < _NEARLY_ALL * len(sample) or not np.ptp(present):
        return ()
    is_ordered, is_whole = _runs_in_order(column), bool((present == np.rint(present)).all())
    is_year = bool(is_whole and present.min() >= 1900 and present.max() <= 2100)
    is_counter = False
    if column.kind is Kind.DATE:
        is_named = all(map(_PLAIN_WORDS.fullmatch, words)) or bool(unit)
        is_time = is_ordered or is_named or float(np.ptp(present)) < _WORKING_LIFE
    elif is_year:
        is_time = (bool(unit) or (is_ordered and _is_yearly(words))) and not (of_vehicles and len(words) == 1)
    elif (column.kind.coded and not is_whole) or (is_whole and _are_year_months(present)):
        is_time = True
    else:
        is_cyclic = _CYCLES.get(unit, -9) in (present.max(), present.max() - 1)
        is_counter = True
        is_time = is_whole and bool(unit) and (is_ordered or not (is_cyclic or unit in _VAGUE_WORDS))
        is_time = is_time and not of_vehicles
    if not is_time or (any(map(_ATTRIBUTES.fullmatch, words)) and not is_ordered):
        return ()
    return not is_counter, is_ordered, bool(unit) or "date" in words, len(pd.unique(present))


def _plain_unit(name: str) -> str:
    """The period that a name such as "fiscal_year" or "month_no" counts in, or ""."""
    words = [word for word in name_words(name) if not _PLAIN_WORDS.fullmatch(word)]
    return words[0] if len(words) == 1 and words[0] in _COUNTER_WORDS | _VAGUE_WORDS else ""


def _is_yearly(words: list[str]) -> bool:
    return any(word.startswith("year") or word in _YEAR_WORDS for word in words)


def _runs_in_order(column: Column) -> bool:
    """Whether the rows are sorted by it, or step through it period by period, as in a panel."""
    steps = np.diff(_as_numbers(column, column.values[:100_000]))
    steps = steps[np.abs(steps) > 0]
    if not len(steps):
        return True
    rising = np.mean(steps > 0)
    return bool(max(rising, 1 - rising) > _NEARLY_ALL or (rising > 0.6 and np.mean(steps == 1) > 0.6))


def _are_year_months(numbers: Numbers) -> bool:
    """Such as 202403 or 20240315."""
    years, months = np.divmod(numbers // 100 if numbers.min() > 1e7 else numbers, 100)
    return bool(years.min() >= 1950 and years.max() <= 2100 and months.min() >= 1 and months.max() <= 12)


def _as_numbers(column: Column, values: NDArray[Any] | None = None) -> Numbers:
    values = column.values if values is None else values
    if not column.kind.coded:
        return values
    periods = _label_periods(column)
    return np.append(np.arange(len(column.labels)) if periods is None else periods, np.nan)[values]


def _label_periods(column: Column) -> Numbers | None:
    """A number for each label, if all are numbers or periods such as "2024-Q1" and "Mar 2024"."""
    labels = column.labels
    if labels.dtype.kind in "if":
        return labels.to_numpy(np.float64)
    if not 0 < len(labels) <= _MOST_LABELS or np.isnan(_period(label_text(labels[0]))):
        return None
    periods = np.array([_period(label_text(label)) for label in labels])
    return None if np.isnan(periods).any() else periods


def _period(text: str) -> float:
    year = _YEAR.search(text)
    rest = year and _WITHIN_YEAR.fullmatch(re.sub(r"[\s\-/._]", "", _YEAR.sub("", text, count=1).lower()))
    if not (year and rest):
        return np.nan
    return int(year[0]) + (_month(rest[2]) if rest[2] else int(rest[1] or 0)) / 100


def _month(name: str) -> float:
    return _MONTHS.index(name[:3]) + 1 if name[:3] in _MONTHS else np.nan


def _within_year(column: Column) -> Numbers:
    if not column.kind.coded:
        return column.values
    texts = [label_text(label).lower().lstrip("qw") for label in column.labels]
    return np.array([*(int(each) if each.isdecimal() else _month(each) for each in texts), np.nan])[
        column.values
    ]
