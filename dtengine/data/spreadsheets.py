"""Text for a spreadsheet to open or paste. An apostrophe in front keeps a cell from being run as a formula."""

import csv
import io
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dtengine.data.column import Column
from dtengine.data.matching import label_texts
from dtengine.data.parse.texts import may_contain
from dtengine.data.table import Table
from dtengine.data.text import value_text
from dtengine.errors import LimitError
from dtengine.progress import SILENT, Progress

# Python and Arrow both read these patterns.
FORMULA = re.compile(r"^\s*[-+=@]")
SIGNED_NUMBER = re.compile(r"^\s*[-+][0-9.,]*([eE][-+]?[0-9]+)?%?$")
MOST_CELLS = 5_000_000
_CELLS_AT_ONCE = 20_000


def inert(text: str) -> str:
    return f"'{text}" if _is_formula(text) else text


def all_inert(texts: pa.Array) -> pa.Array:
    if not may_contain(texts, b"=+-@"):
        return texts
    matches = (pc.match_substring_regex(texts, each.pattern) for each in (FORMULA, SIGNED_NUMBER))
    return pc.if_else(pc.and_not(*matches), pc.utf8_replace_slice(texts, 0, 0, "'"), texts)


def guarded(text: str) -> str:
    """For a file that is read back with `unguarded`: text that only looks guarded gets an apostrophe too."""
    return f"'{text}" if _is_formula(text.lstrip("'")) else text


def unguarded(text: str) -> str:
    return text.removeprefix("'") if _is_formula(text.lstrip("'")) else text


def _is_formula(text: str) -> bool:
    return bool(FORMULA.match(text)) and not SIGNED_NUMBER.fullmatch(text)


def clipboard_text(table: Table, names: Sequence[str], header: bool, progress: Progress = SILENT) -> str:
    """Values in full, and missing ones empty."""
    if (cells := len(table) * len(names)) > MOST_CELLS:
        raise LimitError(f"{cells:,} cells are too many to copy. Select at most {MOST_CELLS:,}.")
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    if header:
        writer.writerow(map(inert, names))
    step = max(_CELLS_AT_ONCE // len(names), 1)
    for start in progress.each(range(0, len(table), step)):
        part = table.take(np.arange(start, min(start + step, len(table))))
        writer.writerows(zip(*(_texts(part[name]) for name in names), strict=True))
    return text.getvalue().removesuffix("\n")


def _texts(column: Column) -> np.ndarray:
    codes, values = pd.factorize(column.values, use_na_sentinel=False)
    if not column.kind.coded:
        return np.array([value_text(column, value) for value in values], object)[codes]
    texts = np.full(len(values), "", object)
    texts[values >= 0] = [inert(text) for text in label_texts(column.labels[values[values >= 0]]).tolist()]
    return texts[codes]
