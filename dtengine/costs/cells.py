"""The cells of a small sheet of costs: reading them as they were typed, and writing them safely."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from dtengine.costs.amounts import checked_amount
from dtengine.data.parse.numbers import CURRENCY, decimal_mark, numbers_with_mark
from dtengine.data.parse.texts import as_texts
from dtengine.data.read.reader import read_cells
from dtengine.data.read.source import Source
from dtengine.data.spreadsheets import guarded, unguarded
from dtengine.errors import DataError, LimitError
from dtengine.threads import cached_property

QUOTE_COMMAS = "If a value has a comma in it, put quotes around it."

_MOST_CELLS = 2_000_000
_NO_AMOUNT = {"", "-", "–", "—", "?", "na", "n/a", "nan", "none", "null"}
_UNIT_WORD = re.compile(r"(?<=\d)\s*([^\W\d_]+)$")

Row = list[str]


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]
    """Of equal length, without empty rows and margins."""
    separator: str

    @classmethod
    def of(cls, source: Source) -> "Sheet":
        cells = read_cells(source)
        if len(cells) * len(cells.fields) > _MOST_CELLS:
            raise LimitError(f"It has more than {_MOST_CELLS:,} cells. Choose a file that holds only costs.")
        if cells.widths is not None and (too_long := cells.widths > len(cells.fields)).any():
            raise DataError(
                f"Line {cells.line(int(too_long.argmax())):,} has too many fields. {QUOTE_COMMAS}"
            )
        rows = [[each.name for each in cells.fields]] * cells.named + cells.rows(0, len(cells))
        columns = [column for column in zip(*filter(any, rows), strict=True) if any(column)]
        if not columns:
            raise DataError("It is empty. Choose a file that holds costs.")
        rows = [[unguarded(cell) for cell in row] for row in zip(*columns, strict=True)]
        return cls(rows, cells.settled.get("separator", ""))


@dataclass(frozen=True)
class Amounts:
    """Cells that hold amounts, which together settle the decimal mark and the unit."""

    cells: Sequence[str]
    separator: str = ""

    def read(self, cell: str, what: str) -> float | None:
        """None where there is no amount. `what` names the cell in a refusal."""
        if is_no_amount(cell):
            return None
        digits = _without_word(cell)
        if not self._mark and re.search(r"\d[.,]\d", digits):
            raise DataError(
                f"{what} is “{cell}”, which can be read in two ways. "
                "Leave out the thousands mark, or add a zero to the decimals."
            )
        number = numbers_with_mark(as_texts([digits]), self._mark or ".")[0]
        return checked_amount(cell if np.isnan(number) else number, what, cell)

    @cached_property
    def unit(self) -> str:
        filled = [cell for cell in self.cells if re.search(r"\d", cell)]
        symbols = pc.extract_regex(as_texts(filled), f"(?P<unit>{CURRENCY})(?:$|\\PL)").to_pylist()
        words = [_UNIT_WORD.search(cell) for cell in filled]
        found = [
            word[1] if word else symbol["unit"]
            for symbol, word in zip(symbols, words, strict=True)
            if symbol or word
        ]
        units = list({unit.casefold().removesuffix("s"): unit for unit in sorted(found, key=len)}.values())
        if len(units) > 1:
            raise DataError(
                f"The costs are in both “{units[0]}” and “{units[1]}”. Give them all in one unit."
            )
        return units[0] if units else ""

    @cached_property
    def _mark(self) -> str:
        """Empty if it is in doubt, as in 1,200, or in 1.200 between semicolons."""
        digits = [_without_word(cell) for cell in self.cells]
        has_comma = any("," in each for each in digits)
        is_english = (
            self.separator == "," or self.unit in ("$", "£") or not (has_comma or self.separator == ";")
        )
        return decimal_mark(as_texts(digits)) or ("." if is_english else "")


def is_no_amount(cell: str) -> bool:
    return cell.casefold() in _NO_AMOUNT


def typed_amount(text: str, what: str) -> float | None:
    return Amounts([text.strip()]).read(text.strip(), what)


def sheet_text(rows: Iterable[Sequence[str]], separator: str) -> str:
    """A cell that a spreadsheet would run as a formula gets the apostrophe that keeps it text."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(map(guarded, row) for row in rows)
    return text.getvalue()


def _without_word(cell: str) -> str:
    return "0" if cell.casefold() == "free" else _UNIT_WORD.sub("", cell)
