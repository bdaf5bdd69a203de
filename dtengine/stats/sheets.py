"""A contingency table for a spreadsheet: as text to paste, a CSV file or a workbook."""

import csv
import io
import math
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from dtengine.data.spreadsheets import inert
from dtengine.files import PathLike, replacing
from dtengine.stats.crosstab import Crosstab, Measure

_LABEL_WIDTH, _FIGURE_WIDTH = 22, 12

Line = tuple[list[str], list[float]]


def table_text(table: Crosstab, measure: Measure, separator: str = "\t", decimal: str = ".") -> str:
    """With totals. A label that a spreadsheet would run as a formula gets an apostrophe before it."""
    headings, are_shares = _columns(table, measure)
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    writer.writerow(map(inert, headings))
    for labels, figures in _lines(table, measure):
        texts = (_figure_text(*each).replace(".", decimal) for each in zip(figures, are_shares, strict=True))
        writer.writerow([*map(inert, labels), *texts])
    return text.getvalue()


def save_table(table: Crosstab, path: PathLike, measure: Measure = Measure.COUNT) -> None:
    """A workbook if the name ends in .xlsx, and otherwise CSV."""
    with replacing(path) as file:
        if Path(path).suffix.lower() == ".xlsx":
            _write_workbook(table, measure, file)
        else:
            file.write(table_text(table, measure, ",").encode("utf-8-sig"))


def _write_workbook(table: Crosstab, measure: Measure, file: BinaryIO) -> None:
    from xlsxwriter import Workbook

    headings, are_shares = _columns(table, measure)
    sides = len(headings) - len(are_shares)
    with Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Table")
        bold, percent = book.add_format({"bold": True}), book.add_format({"num_format": "0.0%"})
        sheet.set_column(0, sides - 1, _LABEL_WIDTH)
        sheet.set_column(sides, len(headings) - 1, _FIGURE_WIDTH)
        sheet.freeze_panes(1, sides)
        for place, heading in enumerate(headings):
            sheet.write_string(0, place, heading, bold)
        for line, (labels, figures) in enumerate(_lines(table, measure), 1):
            for place, label in enumerate(labels):
                sheet.write_string(line, place, label)
            for place, figure in enumerate(figures):
                if math.isfinite(figure):
                    sheet.write_number(line, sides + place, figure, percent if are_shares[place] else None)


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
