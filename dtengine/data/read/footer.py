"""Where a table ends: above its footnotes and its totals."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from dtengine.data.parse.numbers import parse_numbers
from dtengine.data.parse.texts import Floats
from dtengine.data.read.cells import Cells, Row
from dtengine.data.read.shapes import Pattern, Shape, fill, is_fence, shape_of

_NOTE = re.compile(
    r"(?i)[*#†©]|\(?\d+ (rows?|records?)\b|(notes?|sources?|quelle|fuente)\s*\d?:"
    r"|(generated|exported|printed|created|end of)\b."
)
_TOTAL = r"(grand |sub-?)?(totals?|totale?s?|totaal|totalt|gesamt(summe)?|summe|insgesamt|итого|合计|合計)"
_SUMMARY = re.compile(rf"(?i)({_TOTAL}|sum|all|overall|average|avg|mean)\b|$")
TOTAL_WORD = rf"(?i)(^|[ (]){_TOTAL}($|[ :)])"
_SAMPLED_ROWS = 100
_SENTENCE = 30
ROUNDING = 0.005
_SUMMED_COLUMNS = 8
_FEWEST_ADDENDS, _LEAST_SUM = 3, 20
"""Fewer or smaller whole numbers often add up by chance."""


def find_bottom(cells: Cells, first: int, end: int) -> int:
    """The end of the data that starts at row `first`. Row `end - 1` is the last that is not empty."""
    start = max(first, end - _SAMPLED_ROWS)
    rows = cells.rows(start, end)
    pattern = Pattern.of(cells.rows(first, min(first + _SAMPLED_ROWS // 2, end)))
    too_long = (
        [False] * len(rows) if cells.widths is None else list(cells.widths[start:end] > len(cells.fields))
    )
    fence = max((at for at, row in enumerate(rows) if is_fence(row)), default=len(rows))
    if not any(map(pattern.values, rows[fence:])):
        rows = rows[:fence]
    bottom = _above_notes(rows, pattern, too_long)

    def numbers_above(position: int) -> Floats:
        numbers = parse_numbers(cells.fields[position].cells[first : start + bottom - 1])
        return numbers[np.isfinite(numbers)]

    for _ in range(3):  # A total, an average, and a subtotal at most.
        if bottom < 3 or not _is_summary(rows[bottom - 1], rows[: bottom - 1], pattern, numbers_above):
            break
        bottom = _above_notes(rows[: bottom - 1], pattern, too_long)
    return start + bottom


def may_end_in_total(cells: Cells, last: int) -> bool:
    """Whether the rows from `last` on can only be judged against the whole table."""
    rows = cells.rows(start := max(last - _SAMPLED_ROWS, 0), len(cells))
    pattern = Pattern.of(rows)
    return any(
        _has_summary_label(row) or names_a_total(row) or _may_add_up(row, rows[:at], pattern)
        for at, row in enumerate(rows[last - start :], last - start)
    )


def names_a_total(row: Row) -> bool:
    return any(re.search(TOTAL_WORD, cell) for cell in row)


def _has_summary_label(row: Row) -> bool:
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
    """Its label is like no other, and its numbers bear it out: roughly, if the label says that it is one."""
    words = _words(row)
    at = words[0] if words else 0
    label = row[at]
    if any(other[at] == label for other in above if fill(other)):
        return False
    if not _has_summary_label(row):
        return _may_add_up(row, above, pattern) and _adds_up(row, above, pattern, numbers_above)
    sums: list[bool] = []
    large: list[bool] = []
    for position, own, _ in _own_numbers(row, above, pattern):
        if len(numbers := numbers_above(position)):
            expected = numbers.mean() if re.match("(?i)av|mean", label) else numbers.sum()
            sums.append(own != 0 and abs(own - expected) <= (ROUNDING if label else 1e-9) * abs(expected))
            large.append(own > numbers.max())
    if re.fullmatch(f"(?i){_TOTAL}:?", label):  # Total is also the name of an oil company.
        return any(sums) or any(large) or len(words) == 1 < len(row) - len(pattern.typed) or fill(row) == 1
    return 2 * sum(sums) > len(sums)


def _own_numbers(row: Row, above: list[Row], pattern: Pattern) -> Iterator[tuple[int, float, Floats]]:
    """The row's first numbers, each with its column and the numbers just above it."""
    numeric = (at for at, shape in pattern.typed.items() if shape is shape_of(row[at]) is Shape.NUMBER)
    for at in islice(numeric, _SUMMED_COLUMNS):
        numbers = parse_numbers([other[at] for other in [*above, row]])
        yield at, numbers[-1], numbers[:-1][np.isfinite(numbers[:-1])]


def _may_add_up(row: Row, above: list[Row], pattern: Pattern) -> bool:
    """A quick test, on the last rows only. A sum of amounts of both signs may be small, so the row must be odd."""
    lacks = any(not cell and all(cells) for cell, *cells in zip(row, *above, strict=True))
    return any(
        np.count_nonzero(numbers) >= _FEWEST_ADDENDS
        and (
            own >= (1 - ROUNDING) * numbers.sum() if numbers.min() >= 0 else lacks or pattern.misfits(row) > 0
        )
        for _, own, numbers in _own_numbers(row, above, pattern)
    )


def _adds_up(row: Row, above: list[Row], pattern: Pattern, numbers_above: Callable[[int], Floats]) -> bool:
    """Each of its numbers is a sum or, like a rate or a mean, no larger than those above it."""
    sums = []
    for position, own, _ in _own_numbers(row, above, pattern):
        numbers = numbers_above(position)
        if np.count_nonzero(numbers) > 1 and abs(own - numbers.sum()) <= ROUNDING / 5 * abs(own):
            sums.append(own)
        elif own > numbers.max(initial=0):
            return False
    return len(sums) > 1 or any(abs(each) >= _LEAST_SUM or each % 1 for each in sums)
