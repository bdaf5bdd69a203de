"""Where a table ends: above its footnotes and its totals."""

import re
from collections.abc import Callable

import numpy as np

from dtengine.data.parse.numbers import parse_numbers
from dtengine.data.parse.texts import Floats
from dtengine.data.read.cells import Cells, Row
from dtengine.data.read.shapes import Pattern, Shape, fill, shape_of

_NOTE = re.compile(
    r"(?i)[*#†©]|\(?\d+ (rows?|records?)\b|(notes?|sources?|quelle|fuente)\s*\d?:"
    r"|(generated|exported|printed|created|end of)\b."
)
_TOTAL = r"(grand |sub-?)?(totals?|totale?s?|totaal|totalt|gesamt(summe)?|summe|insgesamt|итого|合计|合計)"
_SUMMARY = re.compile(rf"(?i)({_TOTAL}|sum|all|overall|average|avg|mean)\b|$")
_SAMPLED_ROWS = 100
_SENTENCE = 30
_ROUNDING = 0.005


def find_bottom(cells: Cells, first: int, end: int) -> int:
    """The end of the data that starts at row `first`. Row `end - 1` is the last that is not empty."""
    start = max(first, end - _SAMPLED_ROWS)
    rows = cells.rows(start, end)
    pattern = Pattern.of(cells.rows(first, min(first + _SAMPLED_ROWS // 2, end)))
    too_long = (
        [False] * len(rows) if cells.widths is None else list(cells.widths[start:end] > len(cells.fields))
    )
    bottom = _above_notes(rows, pattern, too_long)

    def numbers_above(position: int) -> Floats:
        return parse_numbers(cells.fields[position].cells[first : start + bottom - 1])

    for _ in range(3):  # A total, an average, and a subtotal at most.
        if bottom < 3 or not _is_summary(rows[bottom - 1], rows[: bottom - 1], pattern, numbers_above):
            break
        bottom = _above_notes(rows[: bottom - 1], pattern, too_long)
    return start + bottom


def has_summary_label(row: Row) -> bool:
    return any(row) and bool(_SUMMARY.match(row[min(_words(row), default=0)]))


def _words(row: Row) -> list[int]:
    return [position for position, cell in enumerate(row) if shape_of(cell) is Shape.WORD]


def _above_notes(rows: list[Row], pattern: Pattern, too_long: list[bool]) -> int:
    """Where the footnotes start: at the first of the last, sparse rows that is surely not data."""
    sparse = len(rows)
    while sparse > 1 and _is_sparse(rows[sparse - 1], pattern):
        sparse -= 1
    above = rows[:sparse]
    longest = [max(map(len, cells)) for cells in zip(*above, strict=True)]
    gaps_are_usual = not all(map(fill, above))

    def is_note(position: int) -> bool:
        row = rows[position]
        if not fill(row) or any(cell in cells for cell, *cells in zip(row, *above, strict=True) if cell):
            return False
        if _NOTE.match(next(filter(None, row))) or not (fill(rows[position - 1]) or gaps_are_usual):
            return len(row) > 1 or bool(pattern.misfits(row) and " " in row[0])
        if too_long[position] or (len(row) == 1 and " " not in row[0]):
            return False
        prose = any(
            " " in cell and len(cell) > max(1.5 * most, _SENTENCE)
            for cell, most in zip(row, longest, strict=True)
        )
        return bool(pattern.misfits(row)) or (prose and len(row) > 1)

    notes = [position for position in range(sparse, len(rows)) if is_note(position)]
    bottom = notes[0] if notes else len(rows)
    while len(notes) > 1 and bottom > sparse and fill(rows[bottom - 1]) and not too_long[bottom - 1]:
        bottom -= 1
    while bottom > 0 and not fill(rows[bottom - 1]):
        bottom -= 1
    return bottom


def _is_sparse(row: Row, pattern: Pattern) -> bool:
    if _NOTE.match(row[0]) and (
        pattern.misfits(row) > pattern.values(row) or 2 * fill(row) <= pattern.usual_fill
    ):
        return True
    return not pattern.values(row) and fill(row) <= max(1, pattern.usual_fill // 2)


def _is_summary(row: Row, above: list[Row], pattern: Pattern, numbers_above: Callable[[int], Floats]) -> bool:
    """Its label says so, or is blank where no other is, and its numbers bear that out."""
    words = _words(row)
    at = words[0] if words else 0
    label = row[at]
    if not has_summary_label(row) or any(other[at] == label for other in above if fill(other)):
        return False
    sums: list[bool] = []
    large: list[bool] = []
    for position, shape in pattern.typed.items():
        if shape is Shape.NUMBER and shape_of(row[position]) is Shape.NUMBER and len(sums) < 8:
            numbers, own = (
                numbers_above(position),
                parse_numbers([other[position] for other in [*above, row]])[-1],
            )
            if len(numbers := numbers[np.isfinite(numbers)]):
                is_mean = bool(re.match("(?i)av|mean", label))
                expected = numbers.mean() if is_mean else numbers.sum()
                sums.append(
                    own != 0 and abs(own - expected) <= (_ROUNDING if label else 1e-9) * abs(expected)
                )
                large.append(own > numbers.max())
    if re.fullmatch(f"(?i){_TOTAL}:?", label):  # Total is also the name of an oil company.
        return any(sums) or any(large) or len(words) == 1 < len(row) - len(pattern.typed) or fill(row) == 1
    return 2 * sum(sums) > len(sums)
