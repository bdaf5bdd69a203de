"""Each column at a glance, for the grid's header and for `describe`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dtengine.data.column import Column
from dtengine.data.kinds import Kind
from dtengine.data.roles import left_out_reason
from dtengine.data.steps.bands import band_labels, equal_width_edges
from dtengine.data.table import Rows, as_table
from dtengine.data.text import SECONDS_PER_DAY, date_text, figure_text, label_text, value_text
from dtengine.progress import SILENT, Progress
from dtengine.threads import thread_map

BARS = 16
_VALUES_NAMED = 3
_YEARS = 1500, 2300
"""A column within these may hold years, which take no mark between thousands."""


@dataclass(frozen=True)
class Summary:
    rows: int
    missing: int
    distinct: int
    bars: tuple[tuple[str, int], ...]
    """A small histogram: each bar's label and count. Unordered categories come commonest first."""
    text: str
    """The range and middle of numbers and dates, or the commonest categories."""

    @property
    def missing_share(self) -> float:
        return self.missing / self.rows if self.rows else 0.0


def summarise(column: Column, bars: int = BARS) -> Summary:
    return _of_categories(column, bars) if column.kind.coded else _of_numbers(column, bars)


def describe(table: Rows, progress: Progress = SILENT) -> pd.DataFrame:
    """One row a column: its type, role, share missing, distinct values, and why it is left out."""
    table = as_table(table)
    summaries = thread_map(lambda name: summarise(table[name]), table.names, progress)
    rows = [
        (
            each.name,
            str(each.kind),
            str(each.role),
            of.missing_share,
            of.distinct,
            of.text,
            left_out_reason(each),
        )
        for each, of in zip(table.stored, summaries, strict=True)
    ]
    return pd.DataFrame(rows, columns=["column", "type", "role", "missing", "distinct", "values", "left_out"])


def commonest_values(column: Column, most: int) -> list[tuple[str, int]]:
    """The `most` commonest labels with their counts, in the column's order, as recipes and filters name them."""
    counts = _label_counts(column)
    codes = np.sort(np.argsort(-counts, kind="stable")[:most])
    return list(zip(map(label_text, column.labels[codes]), counts[codes].tolist(), strict=True))


def missing_text(summary: Summary) -> str:
    """Never rounds a few to none, or most to all."""
    if summary.missing in (0, summary.rows):
        return "All missing" if summary.missing else "None missing"
    share = summary.missing_share
    return f"{'<1%' if share < 0.01 else '>99%' if share > 0.99 else format(share, '.0%')} missing"


def _label_counts(column: Column) -> np.ndarray:
    return np.bincount(column.values + 1, minlength=len(column.labels) + 1)[1:]


def _of_categories(column: Column, bars: int) -> Summary:
    counts = _label_counts(column)
    distinct = int(np.count_nonzero(counts))
    commonest = np.argsort(-counts, kind="stable")[: min(distinct, bars)]
    shown = np.sort(commonest) if column.kind is Kind.ORDERED else commonest
    named = [
        f"{value_text(column, code)} ({counts[code] / len(column):.0%})" for code in commonest[:_VALUES_NAMED]
    ]
    text = ", ".join([*named, "…"] if distinct > len(named) else named)
    histogram = tuple((value_text(column, code), int(counts[code])) for code in shown)
    return Summary(len(column), len(column) - int(counts.sum()), distinct, histogram, text)


def _of_numbers(column: Column, bars: int) -> Summary:
    values = np.sort(column.values)
    values = values[: np.searchsorted(values, np.nan)]
    if not len(values):
        return Summary(len(column), len(column), 0, (), "")
    changes = values[1:] != values[:-1]
    distinct = int(np.count_nonzero(changes)) + 1
    # A bar for each value hides their spacing, so it only suits values that repeat.
    if distinct <= min(bars, max(len(values) // 2, 2)):
        edges = tuple(values[:-1][changes])
        labels = [value_text(column, value) for value in (*edges, values[-1])]
    else:
        edges = equal_width_edges(column, bars)
        labels = band_labels(column, edges)
    counts = np.diff(np.searchsorted(values, edges, "right"), prepend=0, append=len(values))
    middle = values[(len(values) - 1) // 2] / 2 + values[len(values) // 2] / 2
    are_years = _YEARS[0] <= values[0] and values[-1] <= _YEARS[1] and not column.spelling.percent
    low, median, high = (_short_text(column, value, are_years) for value in (values[0], middle, values[-1]))
    histogram = tuple(zip(labels, counts.tolist(), strict=True))
    return Summary(
        len(column), len(column) - len(values), distinct, histogram, f"{low} to {high}, median {median}"
    )


def _short_text(column: Column, value: float, are_years: bool) -> str:
    if column.kind is Kind.DATE:
        return date_text(value - value % SECONDS_PER_DAY)
    return f"{value:g}" if are_years and column.kind is Kind.NUMBER else figure_text(column, value)
