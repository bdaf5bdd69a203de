"""A header of several rows: groups above names, questions above items, or labels below names."""

import re
from dataclasses import dataclass, field

from dtengine.data.read.cells import Merge, Row
from dtengine.data.read.header import YEAR, is_subheader
from dtengine.data.read.shapes import Pattern, Shape, are_keys, fill, shape_of

_MOST_ROWS = 5
_ENOUGH_SIGNS = 3
_NEARLY_ALL = 0.75
_NO_ITEM = ("Response", "Open-Ended Response")
"""What SurveyMonkey writes below a question that has no items."""


@dataclass
class Heading:
    top: int
    """The row of the grid on which it starts."""
    tiers: list[Row]
    """The rows that make up the names."""
    merges: list[Merge]
    height: int = 1
    labels: Row = field(default_factory=list)
    unused: list[Row] = field(default_factory=list)

    def names(self, between: str = " ") -> Row:
        """A cell stands for the empty ones on its right: as far as it is merged, or else to the next one."""
        paths: list[list[str]] = [[] for _ in self.tiers[0]]
        starts: set[int] = set()
        for depth, tier in enumerate(self.tiers):
            ends = {left: right for top, left, _, right in self.merges if top == self.top + depth}
            starts |= {at for at, cell in enumerate(tier) if cell}
            owner = 0
            for at, path in enumerate(paths):
                owner = at if at in starts else owner
                has_items = any(lower[at] for lower in self.tiers[depth + 1 :])
                if at == owner or (at <= ends.get(owner, owner) if ends else has_items):
                    path.append(tier[owner])
        if len(self.tiers) > 1:
            paths = [
                [path[0], *(cell for cell in path[1:] if cell not in _NO_ITEM)] if path else []
                for path in paths
            ]
        return [between.join(dict.fromkeys(filter(None, path))) for path in paths]

    def column_labels(self) -> Row:
        is_survey = any(cell in _NO_ITEM for tier in self.tiers[1:] for cell in tier)
        return self.labels or (self.names(" - ") if is_survey else [""] * len(self.tiers[0]))


def groups_above(rows: list[Row], widths: list[int], top: int, merged: set[int]) -> int:
    """How many of the rows above `top` are no titles, since its names are blank or alike without them.

    `merged` are the rows in which several cells are merged.
    """
    start = top
    while start > max(top - _MOST_ROWS, 0):
        above, names = rows[start - 1], Heading(0, rows[start : top + 1], []).names()
        groups = {cell for cell in above if cell}
        if len(groups) < 2 or any(cell.endswith(":") or shape_of(cell) is Shape.DATE for cell in groups):
            break
        if fill(above) == fill(above[:2]) and (rows[top][0] or widths[start - 1] < widths[top]):
            break  # A caption and its value, such as the name of an account.
        joined = Heading(0, rows[start - 1 : top + 1], []).names()
        used = [at for at, cells in enumerate(zip(*rows[top:], strict=True)) if any(cells)]
        before, after = (len({each[at] for at in used} - {""}) for each in (names, joined))
        if after <= before and start - 1 not in merged:
            break
        start -= 1
    return top - start


def read_heading(heading: Heading, below: list[Row], wanted: int | None, has_units: bool) -> None:
    """Adds the rows below that belong to it, or as many as make it `wanted` rows high."""
    start = heading.height
    filled = [(start + at + 1, row) for at, row in enumerate(below) if fill(row)]
    for at, (height, row) in enumerate(filled):
        if height > (wanted or _MOST_ROWS):
            break
        rest = [each for _, each in filled[at + 1 :]]
        names, keys = heading.names(), [are_keys(each) for each in (row, *rest[:2], [], [])]
        splits, has_keys = _splits(names, row), keys[:3] == [False, True, False]
        is_aside = not (splits or has_keys or set(row) & set(_NO_ITEM)) and is_subheader([row, *rest[:30]])
        is_closed = bool(heading.labels or heading.unused)
        if keys[:2] == [True, False] or (is_aside and has_units) or (wanted and (is_aside or is_closed)):
            heading.unused.append(row)
        elif is_aside or is_closed or not (wanted or has_keys or _belongs(heading, row, rest)):
            break
        elif has_keys or _are_labels(names, row):
            heading.labels = row
        else:
            heading.tiers.append(row)
        heading.height = height
    heading.height = wanted or heading.height


def _belongs(heading: Heading, row: Row, body: list[Row]) -> bool:
    names = heading.names()
    if len(heading.tiers) > 1 and fill(row) == 1 and row[0] and not names[0]:
        return True  # The name of the row labels, as pandas writes it.
    return bool(body) and _signs(names, row, body) >= _ENOUGH_SIGNS


def _splits(names: Row, row: Row) -> bool:
    """Whether the row tells apart columns that share a name, or stand under one."""
    return any(
        row[at] and row[at] != row[at - 1] and names[at] in ("", names[at - 1]) and any(names[:at])
        for at in range(1, len(row))
    )


def _are_labels(names: Row, row: Row) -> bool:
    """Names that need no more, each with a text of its own below it."""
    pairs = [(name, cell) for name, cell in zip(names, row, strict=True) if cell]
    return all(name and cell not in _NO_ITEM for name, cell in pairs) and min(
        len(set(each)) for each in zip(*pairs, strict=True)
    ) >= _NEARLY_ALL * fill(names)


def _signs(names: Row, row: Row, body: list[Row]) -> int:
    """How much says that the row is no case. A single cell that fits its column says that it is one."""
    columns = list(zip(names, row, zip(*body, strict=True), strict=True))
    if any(cell in _NO_ITEM and cell not in cells for _, cell, cells in columns) and not all(row):
        return _ENOUGH_SIGNS
    pattern, splits = Pattern.of(body), _splits(names, row)
    strange, others = set(), int(splits)
    for at, (name, cell, cells) in enumerate(columns):
        values, shape = set(cells) - {""}, shape_of(cell)
        is_year = splits and YEAR.fullmatch(cell) and not any(map(YEAR.fullmatch, values))
        if shape is Shape.BLANK or values == {cell}:  # A box that is ticked repeats its item.
            others += splits and bool(name or cell) and all(cells) != bool(cell)
        elif cell in values or (shape is pattern.typed.get(at) and not is_year):
            return 0
        elif cell.endswith("?") and not any(each.endswith("?") for each in values):
            others += 1 + (at in pattern.typed or 2 * len(values) <= len(cells))
        elif at in pattern.typed or 4 * len(values) <= len(cells):
            strange.add((name if splits else "", cell))  # "unknown" counts once, however often it is given.
            others += len(name) > 2 and _letters(name) in _letters(cell)
    return len(strange) + others if fill(row) > 1 else 0


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold()) or text
