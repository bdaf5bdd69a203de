"""A contingency table for a spreadsheet: in full precision, as text to paste or a CSV file."""

import csv
import io
import math
from collections.abc import Iterator

from dtengine.data.spreadsheets import inert
from dtengine.files import PathLike, replacing
from dtengine.stats.crosstab import Crosstab, Measure

Line = tuple[list[str], list[float]]


def table_text(
    table: Crosstab, measure: Measure, separator: str = "\t", decimal: str = ".", with_counts: bool = False
) -> str:
    """With totals. A label that a spreadsheet would run as a formula gets an apostrophe before it."""
    headings, are_shares = _columns(table, measure)
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    writer.writerow(map(inert, headings))
    for (labels, figures), (_, counts) in zip(
        _lines(table, measure), _lines(table, Measure.COUNT), strict=True
    ):
        texts = [_figure_text(*each) for each in zip(figures, are_shares, strict=True)]
        if with_counts:
            texts = [f"{n:.12g} ({share})" if share else "0" for n, share in zip(counts, texts, strict=True)]
        writer.writerow([*map(inert, labels), *(each.replace(".", decimal) for each in texts)])
    return text.getvalue()


def save_csv(table: Crosstab, path: PathLike, measure: Measure, with_counts: bool = False) -> None:
    with replacing(path) as file:
        file.write(table_text(table, measure, ",", with_counts=with_counts).encode("utf-8-sig"))


def _columns(table: Crosstab, measure: Measure) -> tuple[list[str], list[bool]]:
    """Every column's heading, and for the columns of figures whether they are shares."""
    rows, *others = table.axes
    if not others:
        measures = table.side_by_side(measure)
        return [rows.name, *map(table.heading, measures)], list(map(table.is_share, measures))
    columns, *layers = others
    sides = [*(axis.name for axis in layers), f"{rows.name} \\ {columns.name}"]
    return [*sides, *columns.labels, "Total"], [table.is_share(measure)] * (len(columns) + 1)


def _lines(table: Crosstab, measure: Measure) -> Iterator[Line]:
    labels = [*table.axes[0].labels, "Total"]
    if len(table.axes) == 1:
        columns = [table.cells(each, margins=True)[:, 0, 0] for each in table.side_by_side(measure)]
        yield from (([label], figures) for label, *figures in zip(labels, *columns, strict=True))
        return
    cells = table.cells(measure, margins=True)
    for layer in range(cells.shape[2]):
        for label, figures in zip(labels, cells[:, :, layer].tolist(), strict=True):
            yield [*(axis.labels[layer] for axis in table.axes[2:]), label], figures


def _figure_text(figure: float, is_share: bool) -> str:
    if math.isnan(figure):
        return ""
    return f"{figure * 100:.6g}%" if is_share else f"{figure:.12g}"
