"""Values as people read them. Nothing here rounds a value that is compared or split on."""

from datetime import datetime, timedelta
from decimal import Decimal

import numpy as np

from dtengine.data.column import Attribute
from dtengine.data.kinds import Kind

SECONDS_PER_DAY = 86_400
CLOCK_STEPS = (1, 5, 15, 30, 60, 300, 900, 1800, 3600, 3 * 3600, 12 * 3600, SECONDS_PER_DAY)
"""In seconds, the steps whose multiples are round times and durations."""
_EPOCH = datetime(1970, 1, 1)


def label_text(label: object) -> str:
    return number_text(float(label)) if isinstance(label, float | np.floating) else str(label)


def number_text(number: float, percent: bool = False) -> str:
    """The shortest text that reads back as exactly this number."""
    exact = Decimal(repr(float(number) + 0.0)).scaleb(2 if percent else 0).normalize()
    return format(exact, "f" if -7 < exact.adjusted() < 16 else "e") + ("%" if percent else "")


def date_text(seconds: float) -> str:
    moment = _EPOCH + timedelta(seconds=float(seconds))
    return moment.isoformat(" ") if seconds % SECONDS_PER_DAY else moment.date().isoformat()


def clock_text(seconds: float, kind: Kind = Kind.DURATION) -> str:
    """A duration as 30:00:00. A time of day as 07:30, with its seconds only if it has any."""
    minutes, microseconds = divmod(round(abs(seconds) * 1e6), 60_000_000)
    hours, minutes = divmod(minutes, 60)
    sign, rest = "-" * bool(seconds < 0), f":{microseconds / 1e6:09.6f}".rstrip("0").rstrip(".")
    if kind is Kind.TIME:
        return f"{sign}{hours:02}:{minutes:02}{rest if microseconds else ''}"
    return f"{sign}{hours}:{minutes:02}{rest}"


def value_text(attribute: Attribute, value: float) -> str:
    """One of a column's values in full. A missing one is empty."""
    if attribute.kind.coded:
        return label_text(attribute.labels[int(value)]) if value >= 0 else ""
    if np.isnan(value):
        return ""
    if attribute.kind.is_clock:
        return clock_text(value, attribute.kind)
    return date_text(value) if attribute.kind is Kind.DATE else number_text(value, attribute.spelling.percent)


def rounded_text(number: float, percent: bool = False) -> str:
    """A computed figure, such as a mean, to about four digits."""
    shown = number * 100 if percent else number
    return (f"{shown:,.0f}" if 1000 <= abs(shown) < 1e16 else f"{shown:.4g}") + ("%" if percent else "")


def figure_text(attribute: Attribute, figure: float) -> str:
    """A figure computed from a column, such as its mean, rounded and in the column's unit."""
    if attribute.kind.is_clock and np.isfinite(figure):
        return clock_text(round(figure) if abs(figure) >= 60 else float(f"{figure:.3g}"), attribute.kind)
    return rounded_text(figure, attribute.spelling.percent)


def count_text(count: float, noun: str = "", plural: str = "") -> str:
    """A count that weights may have made fractional, with its noun: "1 row", "15.27 rows"."""
    digits = f"{count:,.0f}" if count >= 1000 else f"{count:.2f}".rstrip("0").rstrip(".")
    return f"{digits} {noun if digits == '1' else plural or noun + 's'}" if noun else digits


def rounded_count(count: float) -> float:
    """For reading at a glance, where the fractions that weights give matter only in a small count."""
    return round(count) if count >= 20 else count


def whole_share_text(share: float) -> str:
    """Never rounded to none or all when it is not."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 - 1e-9 else f"{share:.0%}"


def share_text(share: float) -> str:
    """Never rounded to none or all when it is not. A dash if there is no such share."""
    if np.isnan(share):
        return "–"
    return "<0.1%" if 0 < share < 0.0005 else ">99.9%" if 0.9995 <= share < 1 - 1e-9 else f"{share:.1%}"
