"""A column as another kind, and values typed by a user in a column's terms."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.column import NO_LABELS, Attribute, Column, Spelling
from dtengine.data.kinds import Kind
from dtengine.data.matching import label_numbers, label_texts, match_labels
from dtengine.data.parse.dates import ISO, digits_format, guess_date_spelling, parse_dates
from dtengine.data.parse.numbers import LARGEST_EXACT, guess_number_spelling, parse_numbers
from dtengine.data.parse.texts import MISSING_MARK, Floats, as_texts, matches
from dtengine.data.parse.times import parse_times
from dtengine.data.parse.zones import written_zone
from dtengine.data.text import SECONDS_PER_DAY, clock_text, label_text, value_text
from dtengine.errors import DataError, suggestion

_CONVERSIONS: dict[tuple[Kind, Kind], Callable[[Floats], Floats]] = {
    (Kind.DATE, Kind.NUMBER): lambda seconds: seconds / SECONDS_PER_DAY,
    (Kind.DATE, Kind.TIME): lambda seconds: np.round(seconds % SECONDS_PER_DAY, 6),
    (Kind.NUMBER, Kind.DURATION): np.asarray,
    (Kind.DURATION, Kind.NUMBER): np.asarray,
    (Kind.DURATION, Kind.TIME): np.asarray,
    (Kind.TIME, Kind.NUMBER): np.asarray,
    (Kind.TIME, Kind.DURATION): np.asarray,
}
"""Any other change of kind goes by way of the values' text."""

EXAMPLES = {Kind.NUMBER: "12.5", Kind.DATE: "2024-12-31", Kind.TIME: "17:30", Kind.DURATION: "1:30:00"}


def retyped(column: Column, kind: Kind, spelling: Spelling | None = None) -> Column:
    """Values that cannot be read as `kind` become missing. With no spelling, the values settle it."""
    if kind is column.kind:
        return column
    if kind.coded:
        return replace(column if column.kind.coded else _as_labels(column), kind=kind)
    if (convert := _CONVERSIONS.get((column.kind, kind))) is not None:
        return replace(column, kind=kind, values=convert(column.values), spelling=Spelling())
    column = retyped(column, Kind.CATEGORY)
    if kind is Kind.DATE:
        values, spelling = _label_dates(column, spelling)
    elif kind.is_clock:
        values, spelling = parse_times(label_texts(column.labels)), Spelling()
        if kind is Kind.DURATION and np.isnan(values).all():
            values = label_numbers(column.labels)
    else:
        spelling = spelling or guess_number_spelling(label_texts(column.labels))
        values = label_numbers(column.labels, spelling)
    values = np.append(values, np.nan)[column.values]
    return replace(column, kind=kind, values=values, labels=NO_LABELS, spelling=spelling)


def numbers_as_labels(column: Column) -> Column:
    """A category for each number, whose label is that number."""
    codes, values = pd.factorize(column.values + 0.0, sort=True)
    whole = ((values == np.rint(values)) & (np.abs(values) <= LARGEST_EXACT)).all()
    labels = pd.Index(values.astype(np.int64) if whole else values)
    return replace(column, kind=Kind.CATEGORY, values=codes, labels=labels)


def check_read(before: Column, after: Column, least_share: float = 0.0, excused: Sequence[str] = ()) -> None:
    """Refuses a retyping that read no value, or under `least_share`. Marks like N/A do not count."""
    if (
        after is before
        or after.kind.coded
        or not (lost := np.isnan(after.with_infinities) & ~before.missing).any()
    ):
        return
    words = retyped(before.take(lost), Kind.CATEGORY)
    texts = label_texts(words.labels)
    real = ~matches(as_texts(texts), MISSING_MARK) & ~texts.isin(excused)
    unread = words.values[real[words.values]]
    read = np.count_nonzero(~np.isnan(after.with_infinities))
    if len(unread) and (not read or read < least_share * (read + len(unread))):
        raise DataError(
            f"“{before.name}” cannot be read as {after.kind}s: it holds values such as “{texts[unread[0]]}”. "
            "Check that it is the right column and type."
        )


def typed_values(attribute: Attribute, texts: Sequence[str]) -> NDArray[np.float64]:
    """Values written as we show them or as the column's file did. NaN where a text is not of its kind."""
    if attribute.kind.is_clock:
        return parse_times(texts)
    if attribute.kind is Kind.DATE:
        return parse_dates(
            texts, replace(attribute.spelling, date_format=attribute.spelling.date_format or ISO)
        )
    in_file_style = np.array(["," in text for text in texts], bool)
    return np.where(in_file_style, parse_numbers(texts, attribute.spelling), parse_numbers(texts, Spelling()))


def read_typed(attribute: Attribute, texts: Sequence[str]) -> list[float]:
    """The codes, numbers or dates that a user means by these texts. Each must make sense."""
    if attribute.kind.coded:
        codes = match_labels(pd.Index(list(texts), dtype="str"), attribute.labels, attribute.spelling)
        values = np.where(codes < 0, np.nan, codes)
    else:
        values = typed_values(attribute, texts)
    if np.isnan(values).any():
        text = texts[int(np.argmax(np.isnan(values)))]
        if attribute.kind.coded:
            hint = suggestion(text, label_texts(attribute.labels))
            raise DataError(f"“{attribute.name}” has no value “{text}”. {hint}")
        example = EXAMPLES[attribute.kind]
        raise DataError(
            f"“{text}” is not a {attribute.kind}, as “{attribute.name}” needs. Write it like {example}."
        )
    return values.tolist()


def typed_texts(given: object) -> tuple[str, ...]:
    """One value or several, as given in Python, in the text that recipes and filters hold."""
    return tuple(
        map(_typed_text, given if isinstance(given, Iterable) and not isinstance(given, str) else [given])
    )


def _typed_text(value: object) -> str:
    if isinstance(value, date | np.datetime64):
        return str(pd.Timestamp(value).tz_localize(None)).removesuffix(" 00:00:00")
    if isinstance(value, timedelta | np.timedelta64):
        return clock_text(pd.Timedelta(value) / pd.Timedelta(seconds=1))
    return label_text(value)


def _as_labels(column: Column) -> Column:
    coded = numbers_as_labels(column)
    if column.kind is not Kind.NUMBER or column.spelling.percent:
        return replace(coded, labels=pd.Index([value_text(column, x) for x in coded.labels], dtype="str"))
    return coded


def _label_dates(column: Column, spelling: Spelling | None) -> tuple[Floats, Spelling]:
    texts = label_texts(column.labels)
    if not (spelling and spelling.date_format):
        spelling = guess_date_spelling(texts, column.name)
    if not spelling.date_format:
        spelling = Spelling(date_format=digits_format(as_texts(texts)))
    seconds = parse_dates(texts, replace(spelling, from_1904=column.spelling.from_1904))
    return seconds, replace(spelling, zone=written_zone(as_texts(texts), seconds))
