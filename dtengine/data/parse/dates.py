"""Dates as people write them, as seconds since 1970 on the local clock.

Python's own strptime is slow, and takes month names from the locale, so patterns are matched here.
"""

import re
from contextlib import suppress
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dtengine.data.column import Spelling
from dtengine.data.parse.texts import Floats, Texts, as_texts, blank_to_null, floats, matches, sample
from dtengine.data.text import SECONDS_PER_DAY

ISO = "%Y-%m-%d"
SERIAL = "serial"
"""In place of a pattern: a spreadsheet's count of days, in which 45292 is 2024-01-01."""
SERIAL_OF_1970 = 25_569
_DAYS_TO_1904 = 1_462
_DIGIT_FORMATS = {SERIAL: r"^\d{5}([.,]\d+)?$", "%Y": r"^\d{4}$", "%Y%m%d": r"^\d{8}$"}
_FORMATS = (ISO, "%m/%d/%Y", "%d/%m/%Y", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%Y-%m", "%m/%Y", "%b %Y")
_MONTHS = (
    "jan january januar janv janvier ene enero",
    "feb february februar févr février febrero",
    "mar march mär märz mrz mars marzo",
    "apr april avr avril abr abril",
    "may mai mayo",
    "jun june juni juin junio",
    "jul july juli juil juillet julio",
    "aug august août ago agosto",
    "sep sept september septembre septiembre",
    "oct october okt oktober octobre octubre",
    "nov november novembre noviembre",
    "dec december dez dezember déc décembre dic diciembre",
)
MONTH_NUMBERS = {name: number for number, names in enumerate(_MONTHS, 1) for name in names.split()}
_FIELDS = {
    "Y": r"(?P<year>\d{4}|\d\d)",
    "m": r"(?P<month>\d\d?)",
    "b": f"(?P<name>{'|'.join(MONTH_NUMBERS)})",
    "d": r"(?P<day>\d\d?)(?:st|nd|rd|th)?",
}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_ZONE = r"(?:Z|UTC|MES?Z|MSK|[a-z]{1,4}T)?(?:[-+]\d\d?:?(?:\d\d)?)?"
_TIME = (
    r"(?:(?:T|,?\s+(?:at )?)(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:[.,]\d+)?))?"
    rf"\p{{Zs}}?(?P<half>[ap]\.?m\.?)? ?{_ZONE})?"
)
_YEARS_SAMPLED = 2_000
_YEARS_AHEAD = {
    r"(?i)birth|born|(?<![a-z])dob(?![a-z])|\bb_?day|geb(urt|oorte)|naissance|nas?cim|nascita": 0,
    r"(?i)maturity|expir|retire|(?<![a-z])due(?![a-z])": 60,
    "": 20,
}
"""By the column's name: how far in the future a two-digit year on its own may be."""


def parse_dates(values: Texts, spelling: Spelling | None = None) -> Floats:
    """NaN where a value is no date in this spelling. ISO dates, and a time after any date, always fit."""
    texts = as_texts(values)
    if spelling is None or not spelling.date_format:
        spelling = guess_date_spelling(texts)
    date_format = spelling.date_format or ISO
    with suppress(pa.ArrowInvalid):
        pc.cast(blank_to_null(sample(texts)), pa.timestamp("us"))
        return seconds(pc.cast(blank_to_null(texts), pa.timestamp("us")))
    if date_format == SERIAL:
        found = _serial_dates(texts, spelling.from_1904)
    else:
        found = spelled_dates(texts, date_format, spelling.last_year)
    if (rest := np.isnan(found)).any():
        found[rest] = spelled_dates(texts.filter(rest), ISO)
    return found


def digits_format(texts: pa.Array) -> str:
    """For a column that is asked to be dates, though a reader would take it for numbers. Empty if none fits."""
    counts = {name: matches(sample(texts), pattern).sum() for name, pattern in _DIGIT_FORMATS.items()}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else ""


def guess_date_spelling(values: Texts, name: str = "") -> Spelling:
    """Month first if both orders fit. The format is empty if no value is a date."""
    texts = as_texts(values)
    formats = date_formats(texts)
    return fitted_spelling(texts, choose_format(formats, day_first=False), name) if formats else Spelling()


def fitted_spelling(texts: pa.Array, date_format: str, name: str) -> Spelling:
    """With the hundred years that keep the column's dates close to each other and to today.

    A year ahead counts as further than one back, by how much depends on the column's name.
    """
    short, full = written_years(texts, date_format)
    if not len(short) + len(full):
        return Spelling(date_format=date_format)
    today = date.today().year
    ahead = next((years for pattern, years in _YEARS_AHEAD.items() if re.search(pattern, name)))

    def years(last_year: int) -> NDArray[np.int64]:
        return np.append(full, full_years(short, last_year))

    def distance(last_year: int) -> float:
        offsets = years(last_year) - today
        weight_ahead = (100 - ahead) / max(ahead, 1)
        return float(np.ptp(offsets) + np.maximum(-offsets, weight_ahead * offsets).mean())

    windows = range(today - 200, today + (100 if ahead else 1))
    best = years(min((last for last in windows if (short == last % 100).any()), key=distance, default=today))
    # Of all the windows that read this column alike, the one that best suits the rows of later files.
    held = best[len(full) :] if len(short) else best
    return Spelling(
        date_format=date_format, last_year=int(max(held.max(), min(today + ahead, held.min() + 99)))
    )


def written_years(texts: pa.Array, date_format: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The two-digit and the four-digit years in a sample. None, if the format allows only four digits."""
    pattern, years = date_pattern(date_format), []
    if _FIELDS["Y"] in pattern:
        years = pc.extract_regex(sample(texts, _YEARS_SAMPLED), pattern).drop_null().field("year").to_pylist()
    short, full = (
        np.array([int(year) for year in years if len(year) == digits], np.int64) for digits in (2, 4)
    )
    return short, full


def full_years(two_digits: NDArray[Any], last_year: int) -> NDArray[Any]:
    return last_year - (last_year - two_digits) % 100


def serial_seconds(days: Any, from_1904: bool) -> Any:
    """A spreadsheet's counts of days as dates."""
    return np.rint((days - SERIAL_OF_1970 + _DAYS_TO_1904 * from_1904) * SECONDS_PER_DAY)


def choose_format(formats: list[str], day_first: bool) -> str:
    return next((each for each in formats if each.startswith("%d") == day_first), formats[0])


def swapped(date_format: str) -> str:
    """The same format, with day and month the other way round."""
    return re.sub("%[dm]", lambda field: "%m" if field[0] == "%d" else "%d", date_format)


def date_formats(texts: pa.Array) -> list[str]:
    """The patterns that fit most values: none, one, or two if day and month could be either way round."""
    some = sample(texts)
    some = some.filter(matches(some, r"(?i)\d[-/.年 ]+\d+[-/.月 ]+\d|\d{4}[-/]\d|\d/\d{4}|[a-z].*\d\d"))
    some = some.filter(~matches(some, r"^(\d\.\d+|\d+\.\d)\.\d\d$|^[\d ]+$"))  # Versions and phone numbers.
    shaped = [each for each in _FORMATS if len(some) and matches(some, date_pattern(each)).any()]
    if len(shaped) > 1 and ISO in shaped and len(best := _best(some, shaped)) == 1:
        shaped = best
    formats = _best(texts if len(shaped) > 1 else some, shaped)
    if formats == ["%Y-%m"] and all(map(_is_span_of_years, some.to_pylist())):
        return []
    return [_as_written(each, some) for each in formats]


def seconds(moments: pa.Array) -> Floats:
    return floats(pc.cast(pc.cast(moments, pa.timestamp("us"), safe=False), pa.int64())) / 1e6


def spelled_dates(texts: pa.Array, date_format: str, last_year: int = Spelling.last_year) -> Floats:
    pattern = date_pattern(date_format)
    fits = matches(texts, pattern)
    parts = pc.extract_regex(texts.filter(fits), pattern)
    fields = {field.name: parts.field(field.name) for field in parts.type}

    def number(name: str, absent: int) -> Floats:
        if name not in fields:
            return np.full(len(parts), float(absent))
        return np.nan_to_num(floats(blank_to_null(pc.replace_substring(fields[name], ",", "."))), nan=absent)

    year, month, day = number("year", 1970), number("month", 1), number("day", 1)
    hour, minute, second = number("hour", 0), number("minute", 0), number("second", 0)
    if "name" in fields:
        known = pc.index_in(pc.utf8_lower(fields["name"]), pa.array(list(MONTH_NUMBERS))).fill_null(0)
        month = np.array(list(MONTH_NUMBERS.values()))[known.to_numpy()]
    if "year" in fields:
        year = np.where(pc.binary_length(fields["year"]).to_numpy() == 2, full_years(year, last_year), year)
    valid = (year >= 1) & (month >= 1) & (month <= 12) & (hour < 24) & (minute < 60) & (second < 61)
    hour = np.where(matches(fields["half"], "."), hour % 12 + 12 * matches(fields["half"], "[pP]"), hour)
    months = ((year - 1970) * 12 + month - 1).astype(np.int64).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype(np.int64)
    valid &= days.astype("datetime64[M]") == months
    minutes = (days.astype(np.int64) * 24 + hour) * 60 + minute
    found = np.full(len(texts), np.nan)
    found[fits] = np.where(valid, (minutes * 60e6 + np.rint(second * 1e6)) / 1e6, np.nan)
    return found


def _serial_dates(texts: pa.Array, from_1904: bool) -> Floats:
    fits = matches(texts, r"^[1-9]\d{2,4}([.,]\d+)?$")
    days = floats(pc.replace_substring(pc.if_else(fits, texts, None), ",", "."))
    return serial_seconds(days, from_1904)


def date_pattern(date_format: str) -> str:
    """The order of a format's fields counts. Its punctuation and its time do not."""
    date_part = re.split("%[HI]", date_format)[0].replace("%y", "%Y").replace("%B", "%b")
    order = list(dict.fromkeys(re.findall("%([Ymbd])", date_part)))
    fields = [_FIELDS[each] for each in order]
    if "Y" in order and (order[0] == "Y" or "d" not in order):
        fields[order.index("Y")] = r"(?P<year>\d{4})"
    gap = r"(?:[-/.,年月] ?| )"
    if "b" in order:
        gap = r"(?:[-/., ]{1,2}| de )" + ("?" if order[0] == "d" else "")
    if re.search("%[Ymd]%[Ymd]", date_part):
        return f"(?i)^{''.join(fields)}{_TIME.replace('[:.]', '[:.]?').replace('(?:T|', '(?:T?|')}$"
    return f"(?i)^{_WEEKDAY}{gap.join(fields)}[日.]?{_TIME}$"


def _best(texts: pa.Array, formats: list[str]) -> list[str]:
    counts = [np.isfinite(spelled_dates(texts, each)).sum() for each in formats]
    return [each for each, count in zip(formats, counts, strict=True) if count == max(counts) > 0]


def _is_span_of_years(text: str) -> bool:
    """2010-11 is more likely a season than a month, if all the others are like it."""
    span = re.fullmatch(r"(\d{4})[-/](\d\d)", text)
    return span is not None and (int(span[1]) + 1) % 100 == int(span[2])


def _as_written(date_format: str, texts: pa.Array) -> str:
    """The format with the punctuation, year and time of the first value that fits it."""
    fitting = texts.filter(matches(texts, date_pattern(date_format)))[0].as_py()
    fitting = re.sub(rf"(?i)(:\d\d(?:\.\d+)?(?:\s?[ap]\.?m\.?)?Z?) ?{_ZONE}$", r"\1", fitting)
    directives = [*re.findall("%.", date_format), "%H", "%M", "%S", "%f"]
    if re.search(r"(?i)[ap]\.?m\.?$", fitting):
        directives[directives.index("%H")] = "%I"

    def directive(match: re.Match[str]) -> str:
        word = match[0].lower()
        if word.isdigit() or word in MONTH_NUMBERS:
            field = directives.pop(0) if directives else ""
            return {("%Y", True): "%y", ("%b", False): "%B"}.get((field, len(word) < 4), field)
        return "%p" if word in ("am", "pm") else match[0]

    return re.sub(r"\d+|[^\W\d]+", directive, fitting)
