"""Making the next scene from the one on screen, on a worker, so that the reader keeps their place."""

from dataclasses import dataclass

import numpy as np

from desktop.canvas.camera import BRIEF_ZOOM
from desktop.canvas.diagram import Diagram, Ghosts
from desktop.canvas.scene import Scene
from dtengine.graph.layout import Direction, readable_top, tidy_layout
from dtengine.graph.matching import counterparts, nearest_counterpart
from dtengine.graph.sizes import Sizes
from dtengine.kernels.compiled import Flags, Floats, Ints
from dtengine.tree.tree import Tree

_LEAVES_SHOWN_WHOLE, _MOST_TRIED = 12, 4
_FILLED_ZOOM = 0.72
_LEAST_WHOLE_ZOOM = np.array((0.45, BRIEF_ZOOM))
"""Across and down. A brief card needs width for its words, but little height."""


@dataclass(frozen=True, eq=False)
class Arrangement:
    scene: Scene
    moved: Ints | None
    """Where each drawn node of the earlier diagram is in this one, or -1. None for an unrelated tree."""


def arrange(
    tree: Tree,
    ghosts: Ghosts | None,
    direction: Direction,
    room: tuple[float, float],
    earlier: Diagram | None,
    collapsed: Flags | None,
    selected: int | None,
) -> Arrangement:
    """`collapsed` is of the earlier diagram's nodes; with None the top levels are opened to suit the room.

    `selected` is a real node of the earlier diagram, which is then opened too.
    """
    moved: Ints | None = None
    if earlier and earlier.tree is tree and earlier.ghosts is ghosts:
        diagram, moved = earlier, np.arange(len(earlier.drawn), dtype=np.int32)
    else:
        diagram = Diagram(tree, ghosts)
        if earlier and earlier.tree.target.name == tree.target.name:
            moved = counterparts(earlier.drawn, diagram.drawn)
            moved = moved if len(moved) == 1 or moved[1] >= 0 else None

    # Pruned branches start one level deep, since there can be thousands.
    folds = diagram.is_ghost.copy()
    if earlier is None or collapsed is None or moved is None:
        sizes = Sizes(
            diagram.sizes.node_width[diagram.from_real], diagram.sizes.label_width[diagram.from_real]
        )
        folds[diagram.from_real] = _first_folds(tree, direction, sizes, room)
        if earlier and moved is not None and selected is not None:
            node = nearest_counterpart(earlier.drawn, moved, earlier.from_real[selected])
            folds[diagram.drawn.shape.path(node)[: -1 if tree is earlier.tree else None]] = False
            folds |= diagram.is_ghost
    else:
        alike = (moved >= 0) & (earlier.is_ghost == diagram.is_ghost[moved])
        folds[moved[alike]] = collapsed[alike]
    return Arrangement(Scene(diagram, direction, folds), moved)


def _first_folds(tree: Tree, direction: Direction, sizes: Sizes, room: tuple[float, float]) -> Flags:
    """A small tree whole. Of a larger one its readable top, and then whatever opens into the room left."""

    def extent(folds: Flags) -> Floats:
        return tidy_layout(tree, direction, folds, sizes).extent

    folds = np.zeros(len(tree), bool)
    if tree.n_leaves <= _LEAVES_SHOWN_WHOLE and (extent(folds) * _LEAST_WHOLE_ZOOM <= room).all():
        return folds
    folds = readable_top(tree, direction, sizes, room)
    most = np.maximum(extent(folds), np.divide(room, _FILLED_ZOOM))
    in_view = np.flatnonzero(folds & ~tree.shape.beneath(folds))
    for node in in_view[np.argsort(tree.shape.depth[in_view], kind="stable")][:_MOST_TRIED]:
        folds[node] = False
        folds[node] = (extent(folds) > most).any()
    return folds
