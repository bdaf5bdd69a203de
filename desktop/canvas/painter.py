"""Paints a scene on any device. Only what is in view is touched, and detail follows zoom."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen
from shiboken6 import Shiboken

from desktop.canvas.camera import BRIEF_ZOOM, FULL_ZOOM, Camera
from desktop.canvas.cards import TAG_HEIGHT, Cards, centred, name_widths
from desktop.canvas.colouring import NO_COLOUR, Scale
from desktop.canvas.palette import Palette
from desktop.canvas.scene import Places, Scene
from desktop.theme.colours import Colours
from dtengine.graph.sizes import LABEL_HEIGHT, QUESTION_HEIGHT
from dtengine.kernels.compiled import Flags, Floats

_CELL = 3.0
"""Nodes closer than about this many pixels are merged."""
_SMALLEST_MARK, _LARGEST_STRETCHED_MARK = 2.5, 10.0
_MOST_CURVES, _MOST_FAR_CURVES = 120, 40
_MOST_RINGS = 100
_THICKEST, _THINNEST = 8.0, 1.5
_LEAST_THINNING = 0.4
_MOST_CURVED_PIXELS, _MOST_HAIRLINE_PIXELS = 16_000, 150_000


@dataclass(frozen=True, eq=False)
class Emphasis:
    """Places to pick out."""

    path: Places = field(default_factory=lambda: np.empty(0, np.intp))
    """From the root to the selected node."""
    matches: Places = field(default_factory=lambda: np.empty(0, np.intp))
    hovered: int | None = None
    rings: tuple[tuple[Places, QPen], ...] = ()


class TreePainter:
    def __init__(self, scene: Scene, scale: Scale | None, colours: Colours, hurried: bool = True) -> None:
        """A painter that is not hurried curves every edge, however many are in view."""
        self.scene, self._hurried = scene, hurried
        self.palette = Palette(scene.diagram, scale, colours)
        self._cards = Cards(scene, self.palette)
        self._shades = np.where(scene.is_end | bool(scale), self.palette.shade[scene.nodes], NO_COLOUR)
        self._named: tuple[Camera, dict[int, float]] | None = None
        self._is_collapsed = scene.collapsed[scene.nodes]
        lead = np.eye(2)[scene.along] * (scene.lead.max() + LABEL_HEIGHT)
        self._reach = np.array((scene.layout.question_width.max(), scene.sizes[0, 1])) / 2 + lead
        self._reach[1] += QUESTION_HEIGHT

    def paint(self, painter: QPainter, camera: Camera, emphasis: Emphasis | None = None) -> None:
        emphasis = emphasis or Emphasis()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        in_view, is_near = self._in_view(camera), camera.zoom >= BRIEF_ZOOM
        places = np.flatnonzero(in_view if is_near else in_view & self._merged(camera))
        most_curves = (_MOST_CURVES if is_near else _MOST_FAR_CURVES) if self._hurried else None
        is_ghost, lit = self.scene.is_ghost[places], emphasis.path[in_view[emphasis.path]]
        _paint_edges(painter, self.scene, camera, places[is_ghost], self.palette.faint, most_curves)
        _paint_edges(painter, self.scene, camera, places[~is_ghost], self.palette.branch, most_curves)
        _paint_edges(painter, self.scene, camera, lit, self.palette.lit, most_curves, extra_width=1.0)

        places = self._on_screen(camera, places)
        if is_near:
            for place, (x, y) in self._points(camera, places):
                self._cards.paint(painter, place, x, y, camera)
        else:
            names = self._names(camera)
            named = np.array(list(names), np.intp)
            self._paint_marks(painter, camera, places[~np.isin(places, named)])
            for place, (x, y) in self._points(camera, named):
                self._cards.paint_name(painter, place, x, y, names[place])
        self._paint_emphasis(painter, camera, emphasis)
        if is_near:
            self._paint_handles(painter, camera, places, emphasis.hovered)

    def paint_overview(self, painter: QPainter, camera: Camera) -> None:
        """The shape and colours alone."""
        self._paint_marks(painter, camera, np.flatnonzero(self._merged(camera)))

    def place_at(self, camera: Camera, point: Floats) -> int | None:
        """The place whose node or edge label is under a point of the view."""
        scene, places = self.scene, self._on_screen(camera, np.flatnonzero(self._in_view(camera)))
        offsets = point - camera.to_view(scene.centres[places])
        reach = np.maximum(self._outer_sizes(camera, places) / 2, 2 * _CELL)
        before = reach.copy()
        if camera.zoom >= BRIEF_ZOOM:
            before[:, scene.along] += (scene.lead[places] + LABEL_HEIGHT / 2) * camera.card_scale[scene.along]
            reach[:, 0] += TAG_HEIGHT * scene.across
            reach[:, 1] += _question_height(camera) + TAG_HEIGHT * 0.8
        hits = np.flatnonzero(((offsets >= -before) & (offsets <= reach)).all(axis=1))
        return int(places[hits[np.hypot(*offsets[hits].T).argmin()]]) if len(hits) else None

    def is_on_handle(self, camera: Camera, place: int, point: Floats) -> bool:
        has_handle = camera.zoom >= BRIEF_ZOOM and self._can_fold(place)
        reach = (TAG_HEIGHT * (1.5 if self._is_collapsed[place] else 0.7), TAG_HEIGHT * 0.6)
        return has_handle and bool((np.abs(point - self._handle_point(camera, place)) <= reach).all())

    def _in_view(self, camera: Camera) -> Flags:
        reach = self._reach + TAG_HEIGHT / camera.scale
        return self.scene.within(camera.to_layout(np.zeros(2)) - reach, camera.to_layout(camera.view) + reach)

    def _on_screen(self, camera: Camera, places: Places) -> Places:
        """Without those of which only the edge is in view."""
        reach = camera.view / 2 / camera.scale + self._reach
        is_inside = np.abs(self.scene.centres[places] - camera.centre) <= reach
        return places[is_inside[:, 0] & is_inside[:, 1]]

    def _merged(self, camera: Camera) -> Flags:
        return self.scene.merged(_CELL / camera.scale[self.scene.across])

    def _points(self, camera: Camera, places: Places) -> list[tuple[int, list[float]]]:
        return list(zip(places.tolist(), camera.to_view(self.scene.centres[places]).tolist(), strict=True))

    def _drawn_sizes(self, camera: Camera, places: Places) -> Floats:
        sizes = self.scene.sizes[places]
        stretched = np.clip(sizes * camera.scale, _SMALLEST_MARK, _LARGEST_STRETCHED_MARK)
        return np.maximum(sizes * camera.card_scale, stretched)

    def _paint_marks(self, painter: QPainter, camera: Camera, places: Places) -> None:
        shades = self._shades[places]
        for shade in np.unique(shades):
            self._fill(painter, camera, places[shades == shade], self.palette.hues[shade])

    def _fill(
        self, painter: QPainter, camera: Camera, places: Places, colour: QColor, grow: float = 0
    ) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        sizes = self._drawn_sizes(camera, places) + grow
        _draw(painter.drawRects, QRectF, camera.to_view(self.scene.centres[places]) - sizes / 2, sizes)
        painter.restore()

    def _names(self, camera: Camera) -> dict[int, float]:
        if self._named is None or self._named[0] is not camera:
            places = self._on_screen(camera, np.flatnonzero(self._in_view(camera) & self._merged(camera)))
            self._named = camera, name_widths(self.scene, self._cards, camera, places)
        return self._named[1]

    def _outer_sizes(self, camera: Camera, places: Places) -> Floats:
        """Of the card, mark or name that stands for each place."""
        sizes = self._drawn_sizes(camera, places)
        if camera.zoom < BRIEF_ZOOM:
            names = self._names(camera)
            for position in np.flatnonzero(np.isin(places, list(names))):
                sizes[position] = np.maximum(sizes[position], (names[places[position]], TAG_HEIGHT))
        return sizes

    def _paint_emphasis(self, painter: QPainter, camera: Camera, emphasis: Emphasis) -> None:
        rings = [(places, pen, 0.5) for places, pen in emphasis.rings]
        for places, pen, gap in (*rings, (emphasis.matches, QPen(self.palette.text, 2), 3.5)):
            if len(places := self._on_screen(camera, places)) > _MOST_RINGS:
                self._fill(painter, camera, self._one_per_cell(camera, places), pen.color(), grow=1)
            else:
                self._ring(painter, camera, places, pen, gap)
        if emphasis.hovered is not None:
            self._ring(painter, camera, np.array([emphasis.hovered]), QPen(self.palette.muted, 1.5))
        self._ring(painter, camera, emphasis.path[-1:], QPen(self.palette.accent, 2.5))

    def _one_per_cell(self, camera: Camera, places: Places) -> Places:
        cells = np.clip(camera.to_view(self.scene.centres[places]), 0, camera.view) // _CELL
        grid = np.full((camera.view // _CELL + 1).astype(int), -1)
        grid[tuple(cells.astype(int).T)] = places
        return grid[grid >= 0]

    def _ring(self, painter: QPainter, camera: Camera, places: Places, pen: QPen, gap: float = 0.0) -> None:
        painter.setPen(pen)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        sizes, radius = self._outer_sizes(camera, places), 8 * camera.zoom + gap
        if camera.zoom < BRIEF_ZOOM:
            sizes, radius = sizes + 3, 5 + gap
        for (_, (x, y)), size in zip(self._points(camera, places), (sizes + 2 * gap).tolist(), strict=True):
            painter.drawRoundedRect(centred(x, y, *size), radius, radius)

    def _paint_handles(self, painter: QPainter, camera: Camera, places: Places, hovered: int | None) -> None:
        shown = set(places[self._is_collapsed[places]].tolist())
        if hovered is not None and self._can_fold(hovered):
            shown.add(hovered)
        for place in shown:
            self._cards.paint_handle(painter, place, *self._handle_point(camera, place).tolist())

    def _can_fold(self, place: int) -> bool:
        return not self.scene.diagram.drawn.shape.is_leaf[self.scene.nodes[place]]

    def _handle_point(self, camera: Camera, place: int) -> Floats:
        drop = self.scene.sizes[place, 1] / 2 * camera.zoom + _question_height(camera) + 5
        aside = self.scene.sizes[place, 0] / 2 * camera.card_scale[0]
        offset = (0, drop) if self.scene.along else (aside, 0)
        return camera.to_view(self.scene.centres[place]) + np.array(offset)


def _question_height(camera: Camera) -> float:
    """In the view. A brief card has its question inside."""
    return QUESTION_HEIGHT * camera.zoom if camera.zoom >= FULL_ZOOM else 0.0


def _paint_edges(
    painter: QPainter,
    scene: Scene,
    camera: Camera,
    places: Places,
    colour: QColor,
    most_curves: int | None,
    extra_width: float = 0.0,
) -> None:
    """The edges into these places, each as thick as its share of the rows.

    With a limit on curves, the thinnest are hairlines, drawn at once.
    """
    places = places[places > 0]
    if not len(places):
        return
    step = np.eye(2)[scene.along] * camera.card_scale
    parents = scene.parent[places]
    starts = camera.to_view(scene.centres[parents]) + scene.sizes[parents] / 2 * step
    starts[:, 1] += _question_height(camera) * scene.along
    ends = camera.to_view(scene.centres[places]) - scene.sizes[places] / 2 * step
    knees = ends - scene.lead[places, None] * step

    if most_curves is not None:
        # A curve's cost is in its length on screen.
        by_share = np.argsort(-scene.shares[places])
        fullest = by_share[:most_curves]
        spans = np.abs(ends[fullest].clip(0, camera.view) - starts[fullest].clip(0, camera.view)).sum(axis=1)
        curved, straight = np.split(by_share, [np.searchsorted(np.cumsum(spans), _MOST_CURVED_PIXELS)])
        painter.setPen(QPen(colour, 0))
        _draw(painter.drawLines, QLineF, *_worth_drawing(starts[straight], knees[straight], camera.view))
        _draw(painter.drawLines, QLineF, *_worth_drawing(knees[straight], ends[straight], camera.view))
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
    enters = np.maximum(*np.minimum(near, far).T).clip(0)
    leaves = np.minimum(*np.maximum(near, far).T).clip(max=1)
    lengths = np.maximum(leaves - enters, 0) * np.maximum(*np.abs(runs).T)
    seen = np.flatnonzero(lengths > 1)
    # Short lines cost little and tell the most.
    seen = seen[np.argsort(lengths[seen])]
    n_short = np.searchsorted(np.cumsum(lengths[seen]), _MOST_HAIRLINE_PIXELS / 2)
    stride = 1 + int(2 * lengths[seen[n_short:]].sum() / _MOST_HAIRLINE_PIXELS)
    seen = np.concatenate((seen[:n_short], np.sort(seen[n_short:])[::stride]))
    return starts[seen] + runs[seen] * enters[seen, None], starts[seen] + runs[seen] * leaves[seen, None]


def _draw(method: Callable[[Any, int], None], shape: type, first: Floats, second: Floats) -> None:
    """Thousands of lines or boxes in one call. Each is four doubles, which Qt reads from the array's memory."""
    rows = np.ascontiguousarray(np.hstack((first, second)), np.float64)
    if len(rows):
        method(Shiboken.wrapInstance(rows.ctypes.data, shape), len(rows))
