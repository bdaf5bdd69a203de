"""Amounts as people type them, such as "−0.68 × amount" or "$120", and as they read them."""

import re
import unicodedata

import numpy as np

from dtengine.data.kinds import Kind
from dtengine.data.table import Table
from dtengine.errors import DataError
from dtengine.kernels.compiled import Floats

QUOTED = r"""(?:"[^"]*")+|(?:'[^']*')+"""
_SIGNS = str.maketrans("×·÷−–", "**/--")
_AS_SQL = {
    r"(?<![\w.,])[1-9]\d{0,2}(,\d{3})+(?![\d,])": lambda found: found[0].replace(",", ""),
    r"(?<![\w.])(\d*\.?\d+)\s*%(?!\s*[\w(])": r"(\1 / 100.0)",
    r"(?<=[\d)])\s+x\s+": " * ",
}


def values_of(table: Table, typed: str) -> Floats:
    """A number for each row, or NaN. `typed` is a column's name, a number or an SQL expression."""
    if typed in table:
        column = table[typed]
    else:
        formula = as_sql(typed, table)
        if re.fullmatch(r"[-+]?\d*\.?\d+", formula):
            return np.full(len(table), float(formula))
        from dtengine.data.expressions.running import evaluate

        column = evaluate(table, formula, "value")
    if column.kind is Kind.NUMBER:
        return column.values
    if column.kind.coded and column.labels.dtype.kind in "bif":
        return np.append(column.labels.to_numpy(np.float64), np.nan)[column.values]
    raise DataError(f"“{typed}” does not give numbers. Use a number column, or a test such as size > 2.")


def quoted_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def currency_in(typed: str, table: Table) -> str:
    """The sign that was typed, else that of a column that is named."""
    named = (each.spelling.currency for each in table.stored if each.name in typed)
    return next(filter(_is_currency, typed), "") or next(filter(None, named), "")


def money_text(amount: float, unit: str = "") -> str:
    """To three digits: "−$111k", "1.82M minutes"."""
    size, suffix = float(f"{abs(amount):.3g}"), ""
    for larger in "kMBT":
        if size >= 1000:
            size, suffix = size / 1000, larger
    digits = f"{size:.3g}{suffix}" if size >= 0.005 else "0"
    sign = "−" if amount < 0 and digits != "0" else ""
    return f"{sign}{unit}{digits}" if unit and not unit[-1].isalpha() else f"{sign}{digits} {unit}".strip()


def _is_currency(letter: str) -> bool:
    return unicodedata.category(letter) == "Sc"


def as_sql(typed: str, table: Table) -> str:
    """Names with spaces get their quotes. What stands in quotes stays as it is."""
    awkward = [name for name in table.names if not re.fullmatch(r"[^\W\d]\w*|[\W\d]*", name)]
    names = "|".join(rf"(?<!\w){re.escape(name)}(?!\w)" for name in sorted(awkward, key=len, reverse=True))
    parts = re.split(f"({'|'.join(filter(None, [QUOTED, names]))})", typed.strip())
    parts[1::2] = [quoted_name(part) if part in awkward else part for part in parts[1::2]]
    parts[::2] = map(_plain, parts[::2])
    return "".join(parts).strip()


def _plain(text: str) -> str:
    text = "".join(letter for letter in text.translate(_SIGNS) if not _is_currency(letter))
    for pattern, replacement in _AS_SQL.items():
        text = re.sub(pattern, replacement, text)  # type: ignore[call-overload]
    return text
