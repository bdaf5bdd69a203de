"""What a picture is made of, whichever format it is then written in. In points, with y growing downward."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Point = tuple[float, float]
Anchor = Literal["start", "middle", "end"]


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float
    fill: str
    radius: float = 0.0
    stroke: str | None = None
    opacity: float = 1.0


@dataclass(frozen=True)
class Curve:
    """A cubic Bézier curve, which then runs straight on to `end`."""

    bezier: tuple[Point, Point, Point, Point]
    end: Point
    stroke: str
    thickness: float


@dataclass(frozen=True)
class Text:
    """One line, with its baseline at y."""

    text: str
    x: float
    y: float
    anchor: Anchor
    size: float
    weight: int
    fill: str


@dataclass(frozen=True)
class Group:
    """The shapes of one node."""

    tooltip: str
    shapes: Sequence["Shape"]


Shape = Box | Curve | Text | Group


@dataclass(frozen=True)
class Drawing:
    title: str
    width: int
    height: int
    shapes: Sequence[Shape]
    """From back to front."""
