"""Where a table starts, and whether its first row names the columns."""

import re
from collections import Counter
from itertools import pairwise

from dtengine.data.read.cells import Row
from dtengine.data.read.shapes import Pattern, Shape, are_keys, fill, is_fence, shape_of

_SEARCHED_ROWS = 60
_UNIT = re.compile(r"[(\[].{1,15}[)\]]|(?!(?i:n/?a|nan|null|none)$)[a-zA-Zµμ°%$€£][^\s\d]{0,5}[23]?")
_RULE = re.compile(r"[-=:+]+")
YEAR = re.compile(r"(1[89]|20)\d\d")


def find_top(rows: list[Row], widths: list[int]) -> int:
    """The first row of the table. Titles and notes above it have fewer cells than it has, or set apart."""
    filled = [at for at, row in enumerate(rows) if fill(row) and not (is_fence(row) or are_keys(row))]
    if not filled:
        return 0
    body = filled[max(len(filled) // 3, 1) :]
    pattern = Pattern.of([rows[position] for position in body])
    used = [any(cells) for cells in zip(*(rows[position] for position in body), strict=True)]
    usual_width = Counter(widths[position] for position in body).most_common(1)[0][0] if body else 0

    def rank(position: int) -> tuple[int, bool]:
        cells = sum(bool(cell) and wanted for cell, wanted in zip(rows[position], used, strict=False))
        return cells, widths[position] == usual_width

    top, fullest = filled[0], rank(filled[0])
    for seen, position in enumerate(filled[1:_SEARCHED_ROWS], 1):
        row, current, own = rows[position], rows[top], rank(position)
        if position == filled[-1] and seen > 1:
            break
        names = pattern.misfits(row) > pattern.values(row) or _has_years(row, rows[position + 1 :], pattern)
        if current[0].startswith("#") and not row[0].startswith("#") and (names or not fullest[1]):
            top, fullest = position, own
        elif names:
            set_apart = seen <= 10 and not fill(rows[position - 1]) and own == fullest and row != current
            are_labels = any(map(are_keys, rows[position + 1 : position + 3])) and own == fullest
            if own > fullest or (set_apart and position != filled[-1] and not are_labels):
                top = position
        elif own[0] > fullest[0] and _is_title(current, fullest[0], own[0], pattern):
            top = position
        fullest = max(fullest, own)
    return top


def is_header(first: Row, body: list[Row]) -> tuple[bool, bool]:
    """Whether the first row holds names, and whether that is beyond doubt."""
    body = [row for row in body if fill(row) and row != first]
    pattern = Pattern.of(body)
    columns = list(zip(*body, strict=True))
    recurs = [cell in cells for cell, cells in zip(first, columns, strict=False) if cell]
    values = pattern.values(first)
    strange = sum(
        shape_of(first[position]) not in (shape, Shape.BLANK) and first[position] not in columns[position]
        for position, shape in pattern.typed.items()
    )
    if strange > values or _has_years(first, body, pattern):
        return True, True
    if not body:
        return any(shape_of(cell) is Shape.WORD for cell in first), True
    if not values:
        return bool(strange) or 2 * sum(recurs) < len(recurs), bool(strange) or 4 * sum(recurs) <= len(recurs)
    # Some numbers stand above numbers. They are names if they count the columns, or the other cells are.
    if len(first) > 2 and first[-3:] == [str(position) for position in range(len(first))][-3:]:
        return True, False
    years = [int(cell) for cell in first[1:] if YEAR.fullmatch(cell)]
    if 1 < len(years) == values and all(b - a == 1 for a, b in pairwise(years)):
        return True, False
    categories = [
        cell not in cells
        for position, (cell, cells) in enumerate(zip(first, columns, strict=True))
        if cell and position not in pattern.typed and 4 * len(set(cells)) <= len(cells)
    ]
    evidence = strange + sum(categories)
    return evidence > 0 and (evidence >= values or not any(recurs)) and all(categories), False


def is_subheader(rows: list[Row]) -> bool:
    """Whether the first of the rows below a header only underlines it, or gives units such as kg."""
    if rows and _RULE.fullmatch("".join(rows[0])) and max(map(len, rows[0])) >= 3:
        return True
    if len(rows) < 3:
        return False
    row, pattern = rows[0], Pattern.of(rows[1:])
    units = [cell for position, cell in enumerate(row) if position in pattern.typed and _UNIT.fullmatch(cell)]
    words = [
        cell
        for position, cell in enumerate(row)
        if position not in pattern.typed and shape_of(cell) is not Shape.BLANK
    ]
    return bool(units) and not pattern.values(row) and (not words or len(units) > max(len(words), 1))


def _is_title(row: Row, cells: int, cells_below: int, pattern: Pattern) -> bool:
    if not row[0] and cells == cells_below - 1:  # A header with no name for its column of row labels.
        return False
    is_data = pattern.values(row) > 0 and not pattern.misfits(row)
    return not is_data and (cells <= 1 or 3 * cells <= cells_below)


def _has_years(row: Row, below: list[Row], pattern: Pattern) -> bool:
    """Years in order, above numbers that are not years, are names."""
    numbers = [
        position
        for position, shape in pattern.typed.items()
        if shape is Shape.NUMBER and shape_of(row[position]) is Shape.NUMBER
    ]
    if not numbers or not all(YEAR.fullmatch(row[position]) for position in numbers):
        return False
    steps = {(a < b) - (a > b) for a, b in pairwise(row[position] for position in numbers)}
    others = [each[position] for each in below for position in numbers if each[position]]
    if len(numbers) == 1:  # One number may fall among the years by chance, but not if none is near it.
        return bool(others) and not any(re.fullmatch(r"\d{3,5}", cell) for cell in others)
    return (
        len(steps) == 1 and 0 not in steps and 2 * sum(bool(YEAR.fullmatch(c)) for c in others) < len(others)
    )
