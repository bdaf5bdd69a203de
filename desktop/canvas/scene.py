"""A diagram laid out, with what makes a frame quick to draw. Any thread can build it."""

import math

import numpy as np
from numpy.typing import NDArray

from desktop.canvas.diagram import Diagram
from dtengine.graph.layout import LABEL_GAP, Direction, tidy_layout
from dtengine.graph.sizes import LABEL_HEIGHT, NODE_HEIGHT, QUESTION_HEIGHT, Sizes
from dtengine.kernels.compiled import Flags, Floats

Places = NDArray[np.intp]

_LABEL_SPACING, _MOST_LABEL_SPREAD = 8.0, 140.0


class Scene:
    """Arrays have one entry for each of the layout's places."""

    def __init__(
        self,
        diagram: Diagram,
        direction: Direction = Direction.DOWN,
        collapsed: Flags | None = None,
        sizes: Sizes | None = None,
    ) -> None:
        self.diagram = diagram
        self.collapsed = ~diagram.drawn.shape.is_leaf & (False if collapsed is None else collapsed)
        self.layout = layout = tidy_layout(diagram.drawn, direction, self.collapsed, sizes or diagram.sizes)
        self.across, self.along = (0, 1) if direction is Direction.DOWN else (1, 0)
        self.nodes, self.centres = layout.nodes, layout.centres
        self.parent = np.maximum(layout.shape.parent, 0)
        self.sizes = np.column_stack((layout.node_width, np.full(len(self.nodes), NODE_HEIGHT)))
        self.shares = diagram.shares[self.nodes]
        self.is_ghost = diagram.is_ghost[self.nodes]
        self.is_end = diagram.predicts[self.nodes] | layout.shape.is_leaf
        self.lead = self._leads()
        self._by_level = np.argsort(layout.shape.depth, kind="stable")
        self.space = self._spaces()
        self.label_room = self._label_rooms() if direction is Direction.DOWN else self.lead
        # Each node's box together with the edge into it, one axis to a row.
        own, parents = self.centres.T, self.centres[self.parent].T
        self._low, self._high = np.minimum(own, parents, order="C"), np.maximum(own, parents, order="C")
        self._by_priority = np.lexsort((self.shares, self.is_end))
        self._priority = np.argsort(self._by_priority)
        self._merged: dict[int, Flags] = {}

    def places_of(self, real_nodes: NDArray[np.intp]) -> Places:
        """The places of some of the real tree's nodes, or of the collapsed nodes that hide them."""
        return np.searchsorted(self.nodes, self.diagram.from_real[real_nodes], side="right") - 1

    def place_of(self, real_node: int) -> int:
        return self.layout.place_of(self.diagram.from_real[real_node])

    def within(self, low: Floats, high: Floats) -> Flags:
        """The places whose centre or incoming edge may lie in this box."""
        inside = (self._high >= low[:, None]) & (self._low <= high[:, None])
        return inside[0] & inside[1]

    def merged(self, cell: float) -> Flags:
        """One place for each stretch of a level about this long: a leaf if there is one, and the fullest.

        Stretches are powers of two, fixed to the tree, so that panning never makes the picture flicker.
        """
        power = round(math.log2(cell))
        if power not in self._merged:
            order = self._by_level
            cells = np.floor(self.centres[:, self.across] / 2.0**power)[order]
            is_first = np.diff(cells, prepend=-1).astype(bool)
            is_first[1:] |= np.diff(self.layout.shape.depth[order]).astype(bool)
            best = np.maximum.reduceat(self._priority[order], np.flatnonzero(is_first))
            chosen = np.zeros(len(order), bool)
            chosen[self._by_priority[best]] = True
            self._merged[power] = chosen
        return self._merged[power]

    def beside(self, place: int, step: int) -> int:
        """The next or previous real place on the same level, or this one at the level's end."""
        depth = self.layout.shape.depth
        level = np.flatnonzero((depth == depth[place]) & ~self.is_ghost)
        return int(level[np.clip(np.searchsorted(level, place) + step, 0, len(level) - 1)])

    def _leads(self) -> Floats:
        """How far before each node its edge stops curving, to pass straight under the level's labels."""
        if self.layout.direction is Direction.DOWN:
            return np.full(len(self.nodes), LABEL_GAP + LABEL_HEIGHT / 2)
        depth = self.layout.shape.depth
        widest = np.zeros(depth.max() + 1)
        np.maximum.at(widest, depth, self.layout.label_width)
        return widest[depth] + LABEL_GAP

    def _spaces(self) -> Floats:
        """The width and height around each centre that is nearer to it than to any other."""
        order, space = self._by_level, np.empty_like(self.sizes)
        gaps = np.diff(self.centres[order, self.across])
        gaps[np.diff(self.layout.shape.depth[order]) > 0] = np.inf
        space[order, self.across] = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
        space[:, self.along] = self.sizes[:, self.along] + self.lead + LABEL_HEIGHT + QUESTION_HEIGHT
        return space

    def _label_rooms(self) -> Floats:
        """Each label's own width, and half of any free room on either side of it."""
        order, own, x = self._by_level, self.layout.label_width, self.centres[:, 0]
        free = np.diff(x[order]) - (own[order][1:] + own[order][:-1]) / 2 - _LABEL_SPACING
        free[np.diff(self.layout.shape.depth[order]) > 0] = np.inf
        spread = np.empty(len(own))
        spread[order] = np.minimum(np.append(free, np.inf), np.append(np.inf, free))
        inside = 2 * np.minimum(x, self.layout.extent[0] - x) - own
        return own + np.minimum(spread, inside).clip(0, _MOST_LABEL_SPREAD)
