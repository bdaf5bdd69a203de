"""A table laid out for reading. The window, the terminal, workbooks and slides all show this one form."""

import csv
import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from dtengine.data.spreadsheets import inert
from dtengine.data.text import count_text, rounded_text, share_text
from dtengine.stats.crosstab import Crosstab, Measure

Unit = Literal["share", "count", "mean"]
SMALL_MARK = "*"


class Figure(NamedTuple):
    value: float
    """NaN in an empty cell."""
    unit: Unit
    weight: float | None = None
    """The count of the rows behind a share."""
    marks: str = ""
    """The letters of the columns that it is significantly above, or the mark of a small base."""

    @property
    def is_higher(self) -> bool:
        return self.marks not in ("", SMALL_MARK)

    def text(self, with_count: bool = False) -> str:
        if math.isnan(self.value):
            return "–"
        if self.unit == "count":
            return short_count(self.value)
        if self.unit == "mean":
            return f"{self.value:.2f}" if 1 <= abs(self.value) < 1000 else rounded_text(self.value)
        share = share_text(self.value)
        return f"{short_count(self.weight)} ({share})" if with_count and self.weight is not None else share

    def marked_text(self, with_count: bool = False) -> str:
        return f"{self.text(with_count)} {self.marks}".rstrip()


class Line(NamedTuple):
    label: str
    figures: Sequence[Figure]
    kind: Literal["answer", "summary", "base"] = "answer"


class Block(NamedTuple):
    """A question, or a layer."""

    title: str
    lines: Sequence[Line]
    name: str = ""


class Heading(NamedTuple):
    group: str
    label: str
    letter: str = ""

    @property
    def text(self) -> str:
        return f"{self.label} ({self.letter})" if self.letter else self.label


@dataclass(frozen=True, eq=False, repr=False)
class Layout:
    title: str
    headings: Sequence[Heading]
    blocks: Sequence[Block]
    notes: Sequence[str]
    with_counts: bool = False
    """Whether shares show their counts too."""

    def __repr__(self) -> str:
        return self.to_text()

    @property
    def spans(self) -> list[range]:
        """The columns of each group."""
        runs = groupby(range(len(self.headings)), lambda place: self.headings[place].group)
        return [range(places[0], places[-1] + 1) for places in (list(run) for _, run in runs)]

    def texts(self, line: Line) -> list[str]:
        return [each.marked_text(self.with_counts) for each in line.figures]

    def to_text(self, separator: str = "\t", decimal: str = ".") -> str:
        """As it reads, for a spreadsheet. Text that would run as a formula gets an apostrophe before it."""
        text, localised = io.StringIO(), str.maketrans({",": None, ".": decimal})
        writer = csv.writer(text, delimiter=separator)
        writer.writerow(["", *(inert(each.group) for each in self.headings)])
        writer.writerow(["", *(inert(each.text) for each in self.headings)])
        for block in self.blocks:
            writer.writerow([inert(block.title)])
            for line in block.lines:
                writer.writerow(
                    [inert(line.label), *(each.translate(localised) for each in self.texts(line))]
                )
        writer.writerows([inert(note)] for note in self.notes)
        return text.getvalue()


def layout_of(table: Crosstab, measure: Measure | str = Measure.COUNT, with_counts: bool = False) -> Layout:
    """With totals, and a block for each layer."""
    table.cells(measure)  # refuses one that the table cannot show
    measure, (rows, *others) = Measure(measure), table.axes
    if others:
        headings = [*(Heading(others[0].name, label) for label in others[0].labels), Heading("", "Total")]
        columns = [(measure, place) for place in range(len(headings))]
    else:
        columns = [(each, 0) for each in table.side_by_side(measure)]
        headings = [Heading("", table.heading(each)) for each, _ in columns]
    cells = {each: table.cells(each, margins=True) for each in table.measures}

    def figure(shown: Measure, *place: int) -> Figure:
        value = float(cells[shown][place])
        if table.is_share(shown):
            has_count = others and shown is not Measure.MEAN
            return Figure(value, "share", float(cells[Measure.COUNT][place]) if has_count else None)
        return Figure(value, "count" if shown is Measure.COUNT else "mean")

    def line(label: str, row: int, layer: int) -> Line:
        figures = [figure(shown, row, column, layer) for shown, column in columns]
        return Line(label, figures, "summary" if row == len(rows) else "answer")

    titles = [f"{rows.name}, where {axis.name} is {label}" for axis in others[1:] for label in axis.labels]
    blocks = [
        Block(title, [line(label, row, layer) for row, label in enumerate([*rows.labels, "Total"])])
        for layer, title in enumerate(titles or [rows.name])
    ]
    means = table.mean_test if measure is Measure.MEAN else None
    test = table.association
    found = (
        f"F {means.f:,.2f}, p {means.p:.3g}"
        if means
        else f"Chi-square {test.chi_square:,.2f}, p {test.p:.3g}"
    )
    notes = [f"Cells: {table.heading(measure)}."] * bool(others) + [
        f"{found}, on {table.basis(bool(means))}."
    ]
    notes += ["Expected counts are too small to trust p."] * (not means and bool(test.too_small))
    return Layout(" × ".join(axis.name for axis in table.axes), headings, blocks, notes, with_counts)


def short_count(count: float) -> str:
    """The decimals that weights give matter only in small counts."""
    return count_text(round(count) if count >= 10 else count)
