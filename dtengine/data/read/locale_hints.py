"""How a file as a whole writes numbers and dates, for the columns that leave it open."""

from dataclasses import dataclass

import pyarrow as pa

from dtengine.data.parse.numbers import decimal_mark
from dtengine.data.parse.texts import as_texts, matches
from dtengine.data.read.cells import Cells

SAMPLED_CELLS = 20_000
_PAST_TWELVE = r"(1[3-9]|2\d|3[01])"


@dataclass(frozen=True)
class LocaleHints:
    decimal: str
    """Empty if no column tells."""
    day_first: bool | None
    semicolons: bool
    """They are the separator where commas are decimal marks."""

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
