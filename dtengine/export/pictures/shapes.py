"""What a picture is made of, and its spelling as SVG. In points, with y growing downward."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from dtengine.export.markup import UNWRITABLE, content, element

Point = tuple[float, float]
Anchor = Literal["start", "middle", "end"]
_FONTS = "Inter, 'Segoe UI', Helvetica, Arial, sans-serif"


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
    nodes: tuple[int, int] | None = None
    """Those that it joins, if it is a branch."""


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
    node: int


Shape = Box | Curve | Text | Group


@dataclass(frozen=True)
class Drawing:
    title: str
    width: int
    height: int
    shapes: Sequence[Shape]
    """From back to front."""


def svg_text(drawing: Drawing) -> str:
    return _element(
        "svg",
        element("title", _escaped(drawing.title)),
        *map(_shape, drawing.shapes),
        xmlns="http://www.w3.org/2000/svg",
        width=drawing.width,
        height=drawing.height,
        viewBox=f"0 0 {drawing.width} {drawing.height}",
        style="max-width: 100%; height: auto",
        font_family=_FONTS,
    )


def _shape(shape: Shape) -> str:
    match shape:
        case Box(x, y, width, height, fill, radius, stroke, opacity):
            look = {"rx": radius, "fill": fill, "stroke": stroke, "opacity": opacity}
            return _element("rect", x=x, y=y, width=width, height=height, **look)
        case Curve(bezier, end, stroke, thickness):
            path = "M{}C{} {} {}L{}".format(*(f"{x:.1f} {y:.1f}" for x, y in (*bezier, end)))
            return _element("path", d=path, fill="none", stroke=stroke, stroke_width=thickness)
        case Text(text, x, y, anchor, size, weight, fill):
            look = {"text_anchor": anchor, "font_size": size, "font_weight": weight, "fill": fill}
            return _element("text", _escaped(text), x=x, y=y, **look)
        case Group(tooltip, shapes):
            return element("g", element("title", _escaped(tooltip)), *map(_shape, shapes))


def _element(tag: str, *children: str, **attributes: object) -> str:
    spelled = {
        name.replace("_", "-"): round(value, 2) if isinstance(value, float) else value
        for name, value in attributes.items()
    }
    return element(tag, *children, **spelled)


def _escaped(text: str) -> str:
    return content(UNWRITABLE.sub("\ufffd", text))
