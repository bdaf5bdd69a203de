"""What a report is made of, whichever way it is then set."""

from collections.abc import Sequence
from dataclasses import dataclass

from dtengine.export.pictures.shapes import Drawing
from dtengine.export.report.plots import Plots

_LONGEST_NAME = 80


@dataclass(frozen=True)
class Paragraph:
    text: str
    look: str = "plain"
    """Or headline, lead, warning, note or caption."""


@dataclass(frozen=True)
class Tiles:
    figures: Sequence[tuple[str, str]]
    """Each with its caption."""


@dataclass(frozen=True)
class Cell:
    text: str
    bar: float | None = None
    """Its length, from 0 to 1."""
    shade: float = 0.0
    is_bad: bool = False
    """Whether the shade is a warning."""
    is_strong: bool = False
    lines: Sequence[tuple[str, str]] = ()
    """In place of the text: each line's opening words, which are strong, and the rest."""


@dataclass(frozen=True)
class Heading:
    text: str
    width: float = 1.0
    """Relative to the other columns'."""
    is_figure: bool = False
    group: str = ""
    """On slides, it spans the neighbours that share it."""


@dataclass(init=False)
class Grid:
    headings: Sequence[Heading]
    cells: list[list[Cell]]

    def __init__(self, headings: Sequence[Heading], rows: Sequence[Sequence[Cell | str]]) -> None:
        self.headings = headings
        self.cells = [[each if isinstance(each, Cell) else Cell(each) for each in row] for row in rows]


Block = Paragraph | Tiles | Grid | Drawing | Plots


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


def clipped(text: str, most: int = _LONGEST_NAME) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def name_cell(text: str) -> Cell:
    return Cell(clipped(text), is_strong=True)


def cut_note(shown: int, total: int, which: str, way_out: str = "") -> list[Block]:
    """Says that a table was cut, if it was."""
    return [Paragraph(f"Shown: {shown:,} of {total:,} {which}. {way_out}".strip(), "note")] * (shown < total)
