"""Numbers as people write them: 28,7 and 1,234.56, $12, (45) and 12%."""

import re
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtengine.data.column import Spelling
from dtengine.data.parse.texts import (
    INFINITE,
    Floats,
    Texts,
    as_texts,
    blank_to_null,
    floats,
    matches,
    may_contain,
    sample,
)

CURRENCY = (
    r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|RUB"
    r"|kr\.?|zł|Kč|Ft|Rs\.?|Fr\.|руб\.?|円|元)"
)
PERCENT = "[%٪％]"
LARGEST_EXACT = 2**53
"""Past this, floats skip whole numbers."""
_MINUS = "-−–‒－"
_SPACE = r"[\p{Zs}\x{200e}\x{200f}\x{061c}]*"
_FOREIGN_DIGITS = str.maketrans(
    "٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹०१२३४५६७८९０１２３４５６７８９．，＋", "0123456789" * 4 + ".,+"
)
_FOREIGN_STARTS = b"\xd9\xdb\xe0\xef"  # Their first bytes in UTF-8.
DIGIT_STARTS = b"0123456789" + _FOREIGN_STARTS
_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


Converter = Callable[[pa.ChunkedArray], Floats | None]
"""Gives None if any cell needs a closer look."""

_MARKS = ("NA", "N/A", "NaN", "?")
_DECIMAL_OR_MARK = rf"^(-?\d+(\.\d+)?(e[-+]\d+)?|{'|'.join(map(re.escape, _MARKS))})$"
_SURELY_DECIMAL = r"^-?\d+\.(\d?[1-9]|\d{3,}[1-9])$|^0\.\d*[1-9]$"  # Unlike 1.234, or 2.0 beside 007.


def parse_numbers(values: Texts, spelling: Spelling | None = None) -> Floats:
    """NaN where a value is no number in this spelling. With no spelling, the values settle it."""
    texts = as_texts(values)
    return numbers_with_mark(texts, (spelling or guess_number_spelling(texts)).decimal)


def guess_number_spelling(values: Texts) -> Spelling:
    texts = as_texts(values)
    return Spelling(decimal_mark(texts) or ".", is_percent(texts), currency=one_currency(texts))


def currencies(texts: pa.Array) -> list[str]:
    return pc.unique(
        pc.extract_regex(sample(texts), f"(?P<sign>{CURRENCY})").drop_null().field(0)
    ).to_pylist()


def one_currency(texts: pa.Array) -> str:
    return signs[0] if len(signs := currencies(sample(texts, 100))) == 1 else ""


def merges_values(distinct: int, distinct_floats: int) -> bool:
    """Whether numbers have too many digits to be held as floats. Rounding may merge a few measurements."""
    return distinct_floats < 0.99 * distinct


def is_percent(texts: pa.Array) -> bool:
    some = sample(texts)
    return bool(2 * matches(some, rf"\d.?{PERCENT}|{PERCENT}.?\d").sum() > matches(some, r"\d").sum())


def decimal_mark(texts: pa.Array) -> str:
    """The mark by which more of the values are numbers. Empty if nothing tells, as with 12 or 1,234."""
    if not may_contain(texts, b","):
        if not may_contain(texts, b"."):
            return ""
        if matches(sample(texts), r"^-?\d*\.(\d\d?|\d{4,})$").any():
            return "."
    for some in (sample(texts), texts):
        dot, comma = matches(some, number_pattern(".")).sum(), matches(some, number_pattern(",")).sum()
        if dot != comma:
            return "." if dot > comma else ","
    return ""


def numbers_with_mark(texts: pa.Array, decimal: str) -> Floats:
    """Plain numbers are cast at once. Only the others are taken apart."""
    plain = blank_to_null(texts)
    if decimal == ",":
        plain = pc.replace_substring(pc.replace_substring(plain, ".", "_"), ",", ".")
    with suppress(pa.ArrowInvalid):
        floats(sample(plain))  # A cast is slow to fail, so a few values go first.
        return floats(plain)
    easy = matches(plain, f"{_PLAIN}|{INFINITE}")
    numbers = np.full(len(texts), np.nan)
    numbers[easy] = floats(plain.filter(easy))
    numbers[~easy] = spelled_numbers(texts.filter(~easy), decimal)
    return numbers


def spelled_numbers(texts: pa.Array, decimal: str) -> Floats:
    if may_contain(texts, _FOREIGN_STARTS):
        texts = as_texts([text.translate(_FOREIGN_DIGITS) for text in texts.to_pylist()])
    fits = matches(texts, number_pattern(decimal))
    texts = texts.filter(fits)
    bare = pc.replace_substring_regex(texts, CURRENCY, "")
    bare = pc.replace_substring_regex(bare, f"^[^0-9{decimal}٫]+|[^0-9]+$", "")
    bare = pc.replace_substring_regex(bare, f"[^-+0-9eE{decimal}٫]", "")
    bare = pc.replace_substring_regex(bare, "[,٫]", ".")
    # Moving the exponent gives the very float that 0.123 does, which dividing 12.3 by 100 does not.
    percent, scientific = matches(texts, PERCENT), matches(bare, "[eE]")
    bare = pc.if_else(percent & ~scientific, pc.replace_substring_regex(bare, "([0-9])$", r"\1e-2"), bare)
    negative = matches(texts, f"^[^0-9]*[{_MINUS}(]|[{_MINUS}]$")
    numbers = np.full(len(fits), np.nan)
    numbers[fits] = floats(bare) * np.where(negative, -1, 1) / np.where(percent & scientific, 100, 1)
    return numbers


def number_pattern(decimal: str) -> str:
    point = f"[{decimal}٫]"
    group = rf"[{re.sub(f'[{decimal}]', '', '.,')}'’٬\p{{Zs}}]"
    grouped = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"
    digits = rf"(?:(?:{grouped}|\d+)(?:{point}\d*)?|{point}\d+)(?:[eE][-+]?\d+)?"
    sign, unit = f"[{_MINUS}+]{_SPACE}", f"(?:{CURRENCY}|{PERCENT})"
    amount = f"(?:{unit}{_SPACE})?{digits}(?:{_SPACE}{unit})?"
    bracketed = rf"(?:{unit}{_SPACE})?\({_SPACE}{amount}{_SPACE}\)(?:{_SPACE}{unit})?"
    return f"^{_SPACE}(?:(?:{sign})?{amount}|{unit}{_SPACE}{sign}{digits}|{amount}[{_MINUS}]|{bracketed})$"


def bare_numbers(cells: pa.ChunkedArray) -> Floats | None:
    """The fast path for the commonest columns: plain numbers, with nothing to decide or report."""
    convert = likely_converter(cells)
    return convert(cells) if convert else None


def likely_converter(cells: pa.ChunkedArray) -> Converter | None:
    some = sample(cells).drop_null()
    if matches(some, _SURELY_DECIMAL).any():
        return decimals if matches(some, _DECIMAL_OR_MARK).all() else None
    return whole_numbers if len(some) and matches(some, r"^-?\d+$").all() else None


def decimals(cells: pa.ChunkedArray) -> Floats | None:
    """From text, or from the floats that Arrow has made of it."""
    if cells.type == pa.float64():
        parsed = cells.to_numpy()
        return parsed if np.count_nonzero(np.isfinite(parsed)) == len(cells) - cells.null_count else None
    if not has_marks(sample(cells)):  # A cast is quick if it succeeds, but slow to fail.
        with suppress(pa.ArrowInvalid):
            return decimals(cells.cast(pa.float64()))
    with suppress(pa.ArrowInvalid):
        return decimals(pc.if_else(_marked(cells), None, cells).cast(pa.float64()))
    return None


def has_marks(cells: pa.ChunkedArray) -> bool:
    return bool(pc.any(_marked(cells)).as_py())


def _marked(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.is_in(cells, pa.array(_MARKS, cells.type))


def whole_numbers(cells: pa.ChunkedArray) -> Floats | None:
    """Digits that are padded or very long may be codes."""
    with suppress(pa.ArrowInvalid):
        whole = cells.cast(pa.int64())
        padded = pc.and_(
            pc.starts_with(cells, "0"), pc.greater(pc.binary_length(cells), pa.scalar(1, pa.int32()))
        )
        if not pc.any(padded).as_py() and (pc.max(whole).as_py() or 0) < 10**15:
            return whole.cast(pa.float64(), safe=False).to_numpy()
    return None
