"""Whether a column of text is numbers, dates or times, and which of its values are not."""

import re
from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtengine.data.column import Column, Spelling
from dtengine.data.kinds import Kind
from dtengine.data.notes import Note, listed, quoted
from dtengine.data.parse import dates, numbers, times
from dtengine.data.parse.numbers import decimal_mark
from dtengine.data.parse.texts import (
    INFINITE,
    MISSING_MARK,
    Floats,
    Mask,
    as_texts,
    matches,
    may_contain,
    sample,
)
from dtengine.data.parse.values import Values
from dtengine.data.parse.zones import written_zone
from dtengine.data.read.cells import Cells, Field
from dtengine.data.read.options import ReadOptions
from dtengine.data.text import count_text, date_text
from dtengine.data.unfit import name_words, spread_sample

_NO_VALUE = r"(?i)^(none|nil|missing|unknown|n/?[dkr]|#[a-z/0_ ]+[!?]?|[-+]?inf(inity)?)$"
_PADDED_OR_LONG = r"^(0\d+|\d{16,}|\+\d{10,})$"
_STRAY_SHARE = 0.1
_RARE_SHARE = 0.005
_FEW_VALUES, _MANY_VALUES = 10, 10_000
_DATE_NAME = re.compile(
    r"\b((birth|start|end)?dates?|datetime|timestamp|dob|born|birthday|datum|fecha)\b| (at|on|dt)$|^day$"
)
_SERIALS = 10_000, 73_051  # 1927 to 2099.
_RECENT_YEARS = 15
_CODE = r"\pL.*\d|\d.*\pL"


SAMPLED_CELLS = 20_000
_PAST_TWELVE = r"(1[3-9]|2\d|3[01])"


@dataclass(frozen=True)
class LocaleHints:
    """How a file as a whole writes numbers and dates, for the columns that leave it open."""

    decimal: str
    """Empty if no column tells."""
    day_first: bool | None
    semicolons: bool
    """The separator is a semicolon, which suggests decimal commas."""

    @classmethod
    def of(cls, cells: Cells) -> "LocaleHints":
        rows = max(SAMPLED_CELLS // len(cells.fields), 1)
        columns = cells.sample or [each.cells for each in cells.fields]
        columns = [each[:rows] for each in columns if each.type == pa.string()]
        texts = as_texts(pa.chunked_array([chunk for each in columns for chunk in each.chunks], pa.string()))
        decimal = decimal_mark(texts)
        days = matches(texts, rf"^{_PAST_TWELVE}[-/.]\d\d?[-/.]\d\d").sum()
        months = matches(texts, rf"^\d\d?[-/.]{_PAST_TWELVE}[-/.]\d\d").sum()
        semicolons = cells.settled.get("separator") == ";"
        day_first = bool(days > months) if days or months else (decimal == "," or semicolons) or None
        return cls(decimal, day_first, semicolons)


@dataclass
class Reading:
    """One way to read a column. `parsed` has an entry for each of its values."""

    kind: Kind
    parsed: Floats
    spelling: Spelling
    notes: list[Note] = field(default_factory=list)


def may_be_quantities(values: Values) -> bool:
    """A quick test, so that the parsers need not run on columns of words."""
    if not may_contain(values.texts, numbers.DIGIT_STARTS):
        return False
    some = sample(values.texts.filter(values.filled) if values.codes is not None else values.texts)
    if values.codes is None and len(values.texts) > _MANY_VALUES and matches(some, _CODE).mean() > 0.9:
        return _some_parse(some)
    digits = matches(some, r"[0-9]|^[^a-zA-Z]+$").sum()
    return bool(len(some) <= _FEW_VALUES or 4 * digits >= (~matches(some, MISSING_MARK)).sum())


def _some_parse(texts: pa.Array) -> bool:
    return bool(dates.date_formats(texts) or matches(texts, times.CLOCK).any()) or any(
        np.isfinite(numbers.numbers_with_mark(texts, mark)).mean() > _STRAY_SHARE for mark in ".,"
    )


def as_numbers(name: str, values: Values, decimal: str | None, hints: LocaleHints) -> Reading:
    texts = values.texts
    notes: list[Note] = []
    decimal = decimal or numbers.decimal_mark(texts)
    if not decimal:
        decimal, notes = _settle_mark(name, values, hints)
    parsed = numbers.numbers_with_mark(texts, decimal)
    percent = may_contain(texts, b"%\xd9\xef") and numbers.is_percent(texts.filter(np.isfinite(parsed)))
    if percent:  # A count among percentages, such as a base of 7,000, is not to be shown as 700,000%.
        percent = not (np.abs(parsed[~matches(texts, numbers.PERCENT)]) > 1).any()
    if may_contain(texts, b"%$\xe2\xc2"):
        notes += _mixed_units(name, values, parsed)
    return Reading(
        Kind.NUMBER, parsed, Spelling(decimal, percent, currency=numbers.one_currency(texts)), notes
    )


def as_dates(
    source: Field, values: Values, options: ReadOptions, hints: LocaleHints, is_asked_for: bool
) -> Reading:
    name, declared, day_first = source.name, source.date_format, options.day_first
    formats = [declared] if declared else dates.date_formats(values.texts)
    if not formats and is_asked_for:
        formats = list(filter(None, [dates.digits_format(values.texts)]))
    if not formats:
        return Reading(Kind.DATE, np.full(len(values.texts), np.nan), Spelling())
    if day_first is not None and not declared and re.match(r"%d\W+%m|%m\W+%d", formats[0]):
        formats, likely = [formats[0], dates.swapped(formats[0])], day_first
    else:
        likely = "." in formats[0][:3] if hints.day_first is None else hints.day_first
    spelling = dates.fitted_spelling(values.texts, dates.choose_format(formats, likely), name)
    spelling = replace(spelling, last_year=options.last_year or spelling.last_year)
    parsed = dates.parse_dates(values.texts, replace(spelling, from_1904=source.from_1904))
    reading = Reading(Kind.DATE, parsed, replace(spelling, zone=written_zone(values.texts, parsed)))
    if options.last_year is None:
        reading.notes += _century_note(name, values, spelling)
    if len(formats) > 1 and day_first is None:
        example = values.texts[int(np.isfinite(reading.parsed).argmax())].as_py()
        order = "day" if spelling.date_format.startswith("%d") else "month"
        text = f"Dates in {quoted(name)}, such as {example}, fit both orders. They were read {order} first."
        reading.notes.append(Note(text, name, "day_first"))
    return reading


def _century_note(name: str, values: Values, spelling: Spelling) -> list[Note]:
    years = dates.full_years(dates.written_years(values.texts, spelling.date_format)[0], spelling.last_year)
    if (np.abs(years - date.today().year) <= _RECENT_YEARS).all():
        return []
    span = " to ".join(map(str, dict.fromkeys([years.min(), years.max()])))
    return [Note(f"Two-digit years in {quoted(name)} were read as {span}.", name, "last_year")]


def as_times(name: str, values: Values, kind: Kind | None) -> Reading:
    """With no kind, the values tell times of day from durations."""
    texts = values.texts
    parsed = times.parse_times(texts)
    if kind is Kind.DURATION and np.isnan(parsed).all():
        parsed = numbers.parse_numbers(texts)
    kind = kind or (Kind.DURATION if times.is_written_as_duration(texts) else times.clock_kind(parsed))
    reading = Reading(kind, parsed, Spelling())
    if kind is Kind.DURATION and (short := matches(texts, r"^-?\d+:\d\d$")).any():
        example = texts[int(short.argmax())].as_py()
        reading.notes.append(Note(f"In {quoted(name)}, {example} was read as hours and minutes.", name))
    return reading


def codes_among(values: Values, parsed: Floats) -> Mask:
    """Digits that would not survive as numbers: 02134, account and phone numbers, and codes such as 1E5."""
    whole = not (parsed < 0).any() and not may_contain(values.texts, b".,")
    if not whole and ((np.nan_to_num(parsed) % 1 != 0) | (parsed < 0)).any():
        return np.zeros(len(parsed), bool)
    return matches(values.texts, _PADDED_OR_LONG + (r"|^\d+E\d+$" if whole else ""))


def strays(values: Values, parsed: Floats) -> Mask:
    """The values that did not parse, other than the usual marks for a missing one."""
    found = np.isnan(parsed) & values.filled
    if found.any():
        found[found] = ~matches(values.texts.filter(found), MISSING_MARK)
    return found


def fits(values: Values, parsed: Floats) -> bool:
    """Whether the words in a column are few enough to be slips, and not categories such as `5more`."""
    good = np.isfinite(parsed)
    words = strays(values, parsed)
    if not words.any() or not good.any():
        return bool(good.any())
    words[words] = ~matches(values.texts.filter(words), _NO_VALUE)
    good_rows, word_rows = values.rows_with(good), values.rows_with(words)
    variety, rows = len(np.unique(parsed[good][:10_000])), good_rows + word_rows
    if not word_rows:
        return variety > 2 or good_rows > values.rows_with(values.filled) / 2
    if matches(pc.unique(values.texts.filter(words)), r"^\pL+-?\d+$|^\d+\pL$").sum() > 2 * _FEW_VALUES:
        return False  # Codes, of which most happen to be all digits.
    if variety > _FEW_VALUES:
        return word_rows <= max(_STRAY_SHARE * rows, 3)
    slips = word_rows <= 2 and word_rows <= rows / (5 if variety > 3 else 10)
    return slips or word_rows <= _RARE_SHARE * rows


def stray_note(name: str, values: Values, reading: Reading) -> list[Note]:
    found = strays(values, reading.parsed)
    if found.any() and reading.kind is Kind.NUMBER:
        found &= ~matches(values.texts, INFINITE)
    if not found.any():
        return []
    rows = np.flatnonzero(values.spread(found)) + 1
    words = pc.unique(values.texts.filter(found))
    examples = listed(words, lambda word: quoted(word.as_py()))
    verb, noun = ("is", "row") if len(rows) == 1 else ("are", "rows")
    text = (
        f"In {quoted(name)}, {count_text(len(rows), 'value')} that {verb} no {reading.kind} {verb} missing: "
        f"{examples}, in {noun} {listed(rows)}."
    )
    return [Note(text, name, "kinds")]


def infinity_note(column: Column) -> list[Note]:
    if column.with_infinities is column.values:
        return []
    count = count_text(int(np.isinf(column.with_infinities).sum()), "row")
    text = (
        f"{quoted(column.name)} is infinite in {count}. A tree takes those as above or below every threshold; "
        "summaries and charts count them as missing."
    )
    return [Note(text, column.name)]


def serial_note(column: Column) -> list[Note]:
    """A spreadsheet writes a date as a count of days once its cell has lost its format."""
    if column.kind is not Kind.NUMBER or not _DATE_NAME.search(" ".join(name_words(column.name))):
        return []
    some = spread_sample(column.values)
    some = some[~np.isnan(some)]
    likely = some[(some >= _SERIALS[0]) & (some < _SERIALS[1])]
    if not len(likely) or len(likely) < (1 - _STRAY_SHARE) * len(some):
        return []
    day = date_text(dates.serial_seconds(likely[0] // 1, column.spelling.from_1904))
    text = (
        f"{quoted(column.name)} was read as numbers, but may be a spreadsheet's dates: "
        f"{likely[0] // 1:.0f} would be {day}. If so, set its type to date."
    )
    return [Note(text, column.name, "kinds")]


def _settle_mark(name: str, values: Values, hints: LocaleHints) -> tuple[str, list[Note]]:
    """The decimal mark of a column that leaves it open, as 1,234 does. The rest of the file may tell."""
    texts = values.texts
    marked = matches(texts, r"^\D*\d+[.,]\d{3}\D*$") if may_contain(texts, b".,") else np.zeros(0, bool)
    if not marked.any():
        return hints.decimal or ".", []
    example = texts[int(marked.argmax())].as_py()
    decimal = hints.decimal or ("," if hints.semicolons and "," in example else ".")
    beside_whole = matches(texts, r"^\D*\d{2,3}\D*$").any()
    if decimal in example:
        doubtful = not hints.decimal and (decimal == "," or hints.semicolons or beside_whole)
    else:
        doubtful = decimal == "," or not (hints.decimal or beside_whole)
    meaning = "the decimal mark" if decimal in example else "a mark between thousands"
    text = f"In {quoted(name)}, {example} could be read two ways. Its mark was taken as {meaning}."
    return decimal, [Note(text, name, "decimal")] * bool(doubtful)


def _mixed_units(name: str, values: Values, parsed: Floats) -> list[Note]:
    texts = values.texts.filter(np.isfinite(parsed) & (parsed != 0))
    percent = matches(texts, numbers.PERCENT)
    if percent.any() and not percent.all():
        return [Note(f"Only some values in {quoted(name)} have a percent sign; 12% is held as 0.12.", name)]
    if len(signs := numbers.currencies(texts)) > 1:
        return [Note(f"{quoted(name)} mixes currencies ({listed(signs)}), unconverted.", name)]
    return []
