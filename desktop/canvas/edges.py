"""Edges, each as thick as its share of the rows, and drawing thousands of lines or boxes in one call."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen
from shiboken6 import Shiboken

from desktop.canvas.camera import Camera
from desktop.canvas.scene import Places, Scene
from dtengine.kernels.compiled import Floats

_THICKEST, _THINNEST = 18.0, 1.5
_LEAST_THINNING = 0.4
_MOST_CURVED_PIXELS, _MOST_HAIRLINE_PIXELS = 16_000, 150_000


def paint_edges(
    painter: QPainter,
    scene: Scene,
    camera: Camera,
    places: Places,
    colour: QColor,
    most_curves: int | None,
    extra_width: float = 0.0,
) -> None:
    """The edges into these places. With a limit on curves, the thinnest are hairlines, drawn at once."""
    places = places[places > 0]
    if not len(places):
        return
    step = np.eye(2)[scene.along] * camera.card_scale
    parents = scene.parent[places]
    starts = camera.to_view(scene.centres[parents]) + scene.sizes[parents] / 2 * step
    ends = camera.to_view(scene.centres[places]) - scene.sizes[places] / 2 * step
    knees = ends - scene.lead[places, None] * step

    if most_curves is not None:
        # A curve's cost is in its length on screen.
        by_share = np.argsort(-scene.shares[places])
        fullest = by_share[:most_curves]
        spans = np.abs(ends[fullest].clip(0, camera.view) - starts[fullest].clip(0, camera.view)).sum(axis=1)
        curved, straight = np.split(by_share, [np.searchsorted(np.cumsum(spans), _MOST_CURVED_PIXELS)])
        painter.setPen(QPen(colour, 0))
        draw_lines(painter, *_worth_drawing(starts[straight], knees[straight], camera.view))
        draw_lines(painter, *_worth_drawing(knees[straight], ends[straight], camera.view))
        places, starts, knees, ends = places[curved], starts[curved], knees[curved], ends[curved]

    bend = (knees - starts) * np.eye(2)[scene.along] * 0.55
    widths = np.maximum(scene.shares[places] * _THICKEST, _THINNEST) * max(camera.zoom, _LEAST_THINNING)
    pen = QPen(colour, 1, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap)
    rows = np.column_stack((starts, starts + bend, knees - bend, knees, ends, widths + extra_width))
    for x, y, *curve, end_x, end_y, width in rows.tolist():
        path = QPainterPath()
        path.moveTo(x, y)
        path.cubicTo(*curve)
        path.lineTo(end_x, end_y)
        pen.setWidthF(max(width, 1.0))
        painter.strokePath(path, pen)


def _worth_drawing(starts: Floats, ends: Floats, view: Floats) -> tuple[Floats, Floats]:
    """The parts of lines that are in view. Of a fan so wide that it would be solid, only some."""
    runs = np.where(ends == starts, 1e-9, ends - starts)
    near, far = -starts / runs, (view - starts) / runs
    enters, leaves = (
        np.maximum(*np.minimum(near, far).T).clip(0),
        np.minimum(*np.maximum(near, far).T).clip(max=1),
    )
    lengths = np.maximum(leaves - enters, 0) * np.maximum(*np.abs(runs).T)
    seen = np.flatnonzero(lengths > 1)
    # Short lines cost little and tell the most.
    seen = seen[np.argsort(lengths[seen])]
    n_short = np.searchsorted(np.cumsum(lengths[seen]), _MOST_HAIRLINE_PIXELS / 2)
    stride = 1 + int(2 * lengths[seen[n_short:]].sum() / _MOST_HAIRLINE_PIXELS)
    seen = np.concatenate((seen[:n_short], np.sort(seen[n_short:])[::stride]))
    return starts[seen] + runs[seen] * enters[seen, None], starts[seen] + runs[seen] * leaves[seen, None]


def draw_lines(painter: QPainter, starts: Floats, ends: Floats) -> None:
    _draw(painter.drawLines, QLineF, starts, ends)


def draw_boxes(painter: QPainter, centres: Floats, sizes: Floats) -> None:
    _draw(painter.drawRects, QRectF, centres - sizes / 2, sizes)


def _draw(method: Callable[[Any, int], None], shape: type, first: Floats, second: Floats) -> None:
    # Qt reads them straight from the array's memory. Both shapes are four doubles.
    rows = np.ascontiguousarray(np.hstack((first, second)), np.float64)
    if len(rows):
        method(Shiboken.wrapInstance(rows.ctypes.data, shape), len(rows))
