"""A drawing as PowerPoint's own shapes: a group for each node, and connectors that follow when it is moved."""

from typing import Any

from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR
from pptx.util import Pt

from dtengine.export.pictures.shapes import Box, Curve, Drawing, Group, Shape, Text
from dtengine.export.slides.lettering import LEADING, Area, fill, rgb, text_box, unstyled, width_of, write

_LARGEST_ZOOM = 1.35
_TOP, _BOTTOM = 0, 2
"""The numbers of a box's connection points."""
_ASCENT = 0.95
_SEMIBOLD = 600
_QUARTER_TURN = 90


def add_drawing(shapes: Any, drawing: Drawing, area: Area) -> None:
    zoom = min(area.width / drawing.width, area.height / drawing.height, _LARGEST_ZOOM)
    pen = _Pen(area.x + (area.width - drawing.width * zoom) / 2, area.y, zoom)
    curves = [each for each in drawing.shapes if isinstance(each, Curve)]
    connectors = [unstyled(shapes.add_connector(MSO_CONNECTOR.ELBOW, 0, 0, 0, 0)) for _ in curves]
    tops, bottoms = {}, {}
    for shape in drawing.shapes[1:]:  # The first is the background.
        if isinstance(shape, Group):
            # Grouped afterwards, since a group measures itself again whenever a shape is added to it.
            parts = [pen.add(shapes, each) for each in shape.shapes]
            shapes.add_group_shape(parts).name = f"Node {shape.node}"
            # A card comes first, and its question hangs lowest.
            tops[shape.node] = parts[0]
            bottoms[shape.node] = max(parts, key=lambda each: each.top + each.height)
        elif not isinstance(shape, Curve):
            pen.add(shapes, shape)
    for curve, connector in zip(curves, connectors, strict=True):
        assert curve.nodes
        connector.line.color.rgb, connector.line.width = rgb(curve.stroke), Pt(min(curve.thickness, 3) * zoom)
        _attach(connector, bottoms[curve.nodes[0]], tops[curve.nodes[1]])


def _attach(connector: Any, upper: Any, lower: Any) -> None:
    """An elbow leaves sideways unless it is turned, which python-pptx does not do."""
    connector.begin_connect(upper, _BOTTOM)
    connector.end_connect(lower, _TOP)
    across, down = connector.end_x - connector.begin_x, connector.end_y - connector.begin_y
    x, y = connector.begin_x + across // 2, connector.begin_y + down // 2
    frame, geometry = connector.element.spPr.xfrm, connector.element.spPr.prstGeom
    frame.x, frame.y, frame.cx, frame.cy = x - down // 2, y - abs(across) // 2, down, abs(across)
    frame.rot, frame.flipH, frame.flipV = _QUARTER_TURN * (3 if across > 0 else 1), across > 0, False
    # It bends a fifth of the way down, above the branch's label.
    geometry.rewrite_guides([("adj1", 20_000)])


class _Pen:
    def __init__(self, x: float, y: float, zoom: float) -> None:
        self._x, self._y, self._zoom = x, y, zoom

    def add(self, shapes: Any, shape: Shape) -> Any:
        if isinstance(shape, Text):
            return self._text(shapes, shape)
        assert isinstance(shape, Box)
        kind = MSO_SHAPE.ROUNDED_RECTANGLE if shape.radius else MSO_SHAPE.RECTANGLE
        box = shapes.add_shape(kind, *self._area(shape.x, shape.y, shape.width, shape.height).lengths)
        fill(unstyled(box), shape.fill, shape.opacity)
        if shape.radius:
            box.adjustments[0] = shape.radius / min(shape.width, shape.height)
        if shape.stroke:
            box.line.color.rgb, box.line.width = rgb(shape.stroke), Pt(self._zoom)
        return box

    def _text(self, shapes: Any, text: Text) -> Any:
        width = width_of(text.text, text.size) * 1.3 + text.size
        left = text.x - width * {"start": 0, "middle": 0.5, "end": 1}[text.anchor]
        box = text_box(shapes, self._area(left, text.y - _ASCENT * text.size, width, LEADING * text.size))
        box.text_frame.vertical_anchor = MSO_ANCHOR.MIDDLE
        size = round(text.size * self._zoom, 1)
        write(box.text_frame, [text.text], size, text.fill, text.weight >= _SEMIBOLD, text.anchor)
        return box

    def _area(self, x: float, y: float, width: float, height: float) -> Area:
        zoom = self._zoom
        return Area(self._x + x * zoom, self._y + y * zoom, width * zoom, height * zoom)
