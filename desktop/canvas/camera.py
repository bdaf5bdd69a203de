"""Which part of a layout a view shows, and how large."""

from dataclasses import dataclass, replace

import numpy as np

from dtengine.kernels.compiled import Floats
from dtengine.threads import cached_property

MARGIN = 14.0
MOST_ZOOM = 4.0
FULL_ZOOM, BRIEF_ZOOM = 0.62, 0.42
"""The least zoom for each kind of card."""
_MOST_STRETCHED = np.array((0.85, 1.3))
"""At this width, a brief card has room for all that a full one's title says. Spare height goes to the edges."""


@dataclass(frozen=True, eq=False)
class Camera:
    """Points and sizes are arrays of x and y."""

    extent: Floats
    view: Floats
    zoom: float
    centre: Floats
    """The point of the layout that is in the middle of the view."""
    margin: float = MARGIN

    @classmethod
    def fitting(cls, extent: Floats, view: Floats, margin: float = MARGIN) -> "Camera":
        camera = cls(extent, view, 1.0, extent / 2, margin)
        return replace(camera, zoom=camera.fit_zoom)

    @property
    def fit_zoom(self) -> float:
        return min(float(self._fit_scale.min()), 1.0)

    @cached_property
    def _fit_scale(self) -> Floats:
        return np.maximum(self.view - 2 * self.margin, 1) / self.extent

    @cached_property
    def scale(self) -> Floats:
        """Nodes shrink with the zoom, but a tree's short side stops shrinking once it fits the view.

        Otherwise a large tree, which is hundreds of times wider than deep, would be a line.
        """
        floor = np.minimum(self._fit_scale, _MOST_STRETCHED) * min(self.zoom / self.fit_zoom, 1.0)
        return np.maximum(self.zoom, floor)

    @cached_property
    def card_scale(self) -> Floats:
        """Brief cards spend any spare width on their words."""
        return np.array((self.scale[0] if BRIEF_ZOOM <= self.zoom < FULL_ZOOM else self.zoom, self.zoom))

    def to_view(self, points: Floats) -> Floats:
        return (points - self.centre) * self.scale + self.view / 2

    def to_layout(self, points: Floats) -> Floats:
        return (points - self.view / 2) / self.scale + self.centre

    def holding(self, point: Floats, at: Floats) -> "Camera":
        """With a point of the layout at a point of the view, short of losing sight of the tree."""
        slack = np.maximum(self.view / 2 - 5 * self.margin, 0) / self.scale
        centre = point - (at - self.view / 2) / self.scale
        return replace(self, centre=np.clip(centre, -slack, self.extent + slack))

    def panned(self, by: Floats) -> "Camera":
        return self.holding(self.centre, self.view / 2 + by)

    def zoomed(self, zoom: float, at: Floats) -> "Camera":
        zoom = min(max(zoom, min(self.fit_zoom / 2, self.zoom)), MOST_ZOOM)
        return replace(self, zoom=zoom).holding(self.to_layout(at), at)

    def showing(self, point: Floats, size: Floats) -> "Camera":
        """Moved just enough to show a box, of this size in the view, around a point of the layout."""
        edge = np.minimum(size / 2 + 3 * self.margin, self.view / 2)
        return self.holding(point, np.clip(self.to_view(point), edge, self.view - edge))
