"""Columns that nothing can be learned from: identifiers, free text, constants and empty ones."""

import re
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.column import Column
from dtengine.data.kinds import Kind
from dtengine.data.parse.texts import MISSING_MARK

COUNTER = "Identifier: it numbers the rows."
IDENTIFIER = "Identifier: different in every row, or nearly."
MOSTLY_UNIQUE = "Identifier: most of its values occur in one row only."
FREE_TEXT = "Free text."
CONSTANT = "The same in every row."
EMPTY = "Missing in every row."

_SAMPLE_ROWS = 2048
_NEARLY_ALL, _MOST = 0.9, 2 / 3
# The fewest values at which being all different stops being a likely accident.
_ENOUGH_NAMED, _ENOUGH_LABELS, _ENOUGH_SHUFFLED, _ENOUGH_PARTIAL = 4, 10, 30, 100

_ENOUGH_ANSWERS = 5
_NO_ANSWER = f"{MISSING_MARK}|-99$"
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|#")
_ID_WORDS = {"id", "uid", "uuid", "guid", "rowid", "rownames", "identifier", "ssn"}
_ID_ENDINGS = {"key", "no", "nr", "number", "code", "row", "serial", "account", "phone", "#"}
_SCALE_WORDS = {"year", "age", "day", "week", "month", "hour", "minute", "time", "rank", "dose"}

_reasons: WeakKeyDictionary[Column, str] = WeakKeyDictionary()


def unfit_reason(column: Column) -> str:
    """Why the column is no use as an input, or "". Pass the stored column, so that subsets agree."""
    if column not in _reasons:
        _reasons[column] = _judge(column)
    return _reasons[column]


def spread_sample(values: NDArray[Any], size: int = _SAMPLE_ROWS) -> NDArray[Any]:
    """About `size` values from all over an array, always the same ones, and not in step with any cycle."""
    return values if len(values) <= 2 * size else values[_spread_places(len(values) // size, size)]


@lru_cache(maxsize=4)
def _spread_places(stride: int, size: int) -> NDArray[np.int64]:
    return np.arange(size) * stride + np.random.default_rng(0).integers(stride, size=size)


def _judge(column: Column) -> str:
    sample = spread_sample(column.values)
    if len(pd.unique(sample)) <= 1:
        if column.missing.all():
            return EMPTY
        if (column.values == sample[0]).all():
            return CONSTANT
    if column.kind is Kind.TEXT:
        return _label_identifier(column) or FREE_TEXT
    if column.kind is Kind.CATEGORY:
        return FREE_TEXT if _is_write_in(column) else _label_identifier(column)
    return _number_identifier(column, sample) if column.kind is Kind.NUMBER else ""


def name_words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def is_identifier_name(name: str) -> bool:
    words = name_words(name)
    return words == ["index"] or bool(_ID_WORDS & set(words) or _ID_ENDINGS & set(words[-1:]))


def _is_write_in(column: Column) -> bool:
    """Few rows have an answer, and most answers stand alone, as under "Other (please specify)"."""
    if not _ENOUGH_ANSWERS <= len(column.labels) <= len(column) / 2 + 1:
        return False
    sampled = np.bincount(
        spread_sample(column.values, max(_SAMPLE_ROWS, 2 * len(column.labels))) + 1, minlength=2
    )[1:]
    if _MOST * (sampled.sum() - sampled.max()) > len(column.labels):
        return False  # too many answers for most to stand alone
    counts = np.bincount(column.values + 1, minlength=2)[1:]
    commonest = int(counts.argmax())
    if re.match(_NO_ANSWER, str(column.labels[commonest]).strip()):
        counts[commonest] = 0
    answers = counts.sum()
    return bool(2 * answers < len(column) and np.sum(counts == 1) >= max(_ENOUGH_ANSWERS, _MOST * answers))


def _label_identifier(column: Column) -> str:
    named = is_identifier_name(column.name) or name_words(column.name)[-1:] == ["name"]
    enough = _ENOUGH_NAMED if named else _ENOUGH_LABELS
    if len(column.labels) < enough:
        return ""
    present = len(column) - np.count_nonzero(column.missing)
    # In a mostly empty column, being filled in at all may be what matters.
    if 2 * len(column.labels) <= present or present < min(len(column) / 2, _ENOUGH_PARTIAL):
        return ""
    counts = np.bincount(column.values + 1)[1:]
    distinct = np.count_nonzero(counts)
    if distinct >= max(enough, _NEARLY_ALL * present):
        return IDENTIFIER
    return MOSTLY_UNIQUE if distinct >= _ENOUGH_PARTIAL and 2 * np.sum(counts == 1) > present else ""


def _number_identifier(column: Column, sample: NDArray[np.float64]) -> str:
    """Measurements are often all different too, so this takes a telling name or an unbroken run."""
    sample = sample[~np.isnan(sample)]
    if len(sample) < _ENOUGH_NAMED or (sample != np.rint(sample)).any() or not _nearly_distinct(sample):
        return ""
    if is_identifier_name(column.name):
        return IDENTIFIER if _nearly_distinct(column.values[~column.missing]) else ""
    rows = len(column)
    if rows < _ENOUGH_LABELS or np.ptp(sample) > 2 * rows or _SCALE_WORDS & set(name_words(column.name)):
        return ""
    steps = np.diff(column.values)
    if (steps == 1).all():
        return COUNTER if column.values[0] in (0, 1) or rows >= _ENOUGH_SHUFFLED else ""
    # A counter is still one after the rows were sorted by something else, or some were removed.
    dense = rows >= _ENOUGH_SHUFFLED and np.ptp(column.values) < 2 * rows
    return COUNTER if dense and (np.diff(np.sort(column.values)) >= 1).all() else ""


def _nearly_distinct(values: NDArray[np.float64]) -> bool:
    return int(np.count_nonzero(np.diff(np.sort(values)))) + 1 >= _NEARLY_ALL * len(values)
