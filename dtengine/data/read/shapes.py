"""A rough look at some rows: which cells are numbers or dates, and which columns are made of them."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import lru_cache

from dtengine.data.parse.texts import MISSING_MARK
from dtengine.data.read.cells import Row


class Shape(IntEnum):
    BLANK = auto()
    NUMBER = auto()
    DATE = auto()
    """Or a time."""
    WORD = auto()


_BLANK = re.compile(MISSING_MARK)
_DATE = re.compile(
    r"(\d{1,4}([-/.])\d\d?\2\d{1,4}|\d{4}-\d\d|\d\d?[- ][^\W\d]{3,9}[- ]\d{2,4}|[^\W\d]{3,9} \d\d?, \d{4})"
    r"([T ,]+\d\d?:\d\d.{0,20})?|-?\d+:\d\d(:\d\d)?([.,]\d+)?(\s?[AaPp][Mm])?"
)
_NUMBER = re.compile(
    r"[-+−(]?\s?([A-Z]{0,2}[$€£¥₹]|[A-Z]{3}\s)?\s?[-+−(]?[.,]?\d[\d.,．'’\s]*+([eE][-+]?\d+)?"
    r"([%$€£]|(?<=\s)[A-Z]{3}|kr|zł|Kč)?[-)]?"
)
_FENCE = re.compile(r"(```+|~~~+) ?\w*")
_KEY = re.compile(r"""\{\s*["']\w+["']\s*:.*\}""")
_MOSTLY = 0.6


@lru_cache(10_000)
def shape_of(cell: str) -> Shape:
    if _BLANK.match(cell):
        return Shape.BLANK
    return Shape.DATE if _DATE.fullmatch(cell) else Shape.NUMBER if _NUMBER.fullmatch(cell) else Shape.WORD


def fill(row: Row) -> int:
    return len(row) - row.count("")


def are_keys(row: Row) -> bool:
    """Whether its cells are meant for a program, like Qualtrics' {"ImportId":"QID1"}."""
    return sum(bool(_KEY.fullmatch(cell)) for cell in row) > _MOSTLY * fill(row)


def is_fence(row: Row) -> bool:
    """Whether it opens or closes a block of Markdown."""
    return bool(_FENCE.fullmatch("".join(row)))


@dataclass(frozen=True)
class Pattern:
    """What the rows of a table look like."""

    typed: dict[int, Shape]
    """The columns of numbers or dates."""
    usual_fill: int

    @classmethod
    def of(cls, rows: list[Row]) -> "Pattern":
        fills = sorted(count for row in rows if (count := fill(row)))
        usual_fill = fills[len(fills) * 2 // 3] if fills else 0
        typed = {}
        for position, cells in enumerate(
            zip(*(row for row in rows if 2 * fill(row) >= usual_fill), strict=True)
        ):
            shapes = Counter(map(shape_of, cells))
            del shapes[Shape.BLANK]
            for shape in (Shape.NUMBER, Shape.DATE):
                if shapes[shape] and shapes[shape] >= _MOSTLY * shapes.total():
                    typed[position] = shape
        return cls(typed, usual_fill)

    def values(self, row: Row) -> int:
        """How many cells are the number or date that their column calls for."""
        return sum(shape_of(row[position]) is shape for position, shape in self.typed.items())

    def misfits(self, row: Row) -> int:
        """How many cells are something else where a number or date is called for."""
        return sum(
            shape_of(row[position]) not in (shape, Shape.BLANK) for position, shape in self.typed.items()
        )
