"""A tidy layout (Buchheim, Jünger and Leipert): subtrees are pushed together until their outlines meet."""

from bisect import bisect_left
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from dtengine.graph.sizes import LABEL_HEIGHT, NODE_HEIGHT, QUESTION_HEIGHT, Sizes
from dtengine.kernels.compiled import Flags, Floats
from dtengine.kernels.layout import N_LINKS, N_OFFSETS, place_nodes
from dtengine.topology import Shape
from dtengine.tree.tree import Tree

LABEL_GAP = 3.0
"""Between a node and the label on the edge into it."""

_NEIGHBOUR_GAP = 8.0
_EDGE_RUNS = (5.0, 38.0)
_SMALL_TREE, _SMALL_VIEW = 16, 440.0
"""Up to so many leaves, edges are shortened to bring the tree's height near that of a laptop's canvas."""
_WHOLE_ZOOM, _FOLDED_ZOOM = 0.62, 0.72
_MOST_OPENED, _MOST_OPENED_IN_PRINT = 128, 200


class Direction(StrEnum):
    DOWN = "down"
    RIGHT = "right"


@dataclass(frozen=True, eq=False)
class Layout:
    """One entry, called a place, for each node that is not beneath a collapsed one. y grows downward."""

    direction: Direction
    nodes: NDArray[np.intp]
    """The node at each place, in preorder."""
    shape: Shape
    """How the places are linked."""
    centres: Floats
    """Of the cards, as rows of x and y."""
    node_width: Floats
    label_width: Floats
    """The room for the label on the edge into each place, which lies just before the node."""
    question_width: Floats
    """The room for what stands under each card."""
    extent: Floats
    """The width and height of the whole, which starts at 0, 0."""

    def place_of(self, node: int) -> int:
        """A node's place, or that of the collapsed node that hides it."""
        return int(np.searchsorted(self.nodes, node, side="right")) - 1


def tidy_layout(
    tree: Tree,
    direction: Direction = Direction.DOWN,
    collapsed: Flags | None = None,
    sizes: Sizes | None = None,
) -> Layout:
    sizes = sizes or Sizes.of(tree)
    collapsed = np.zeros(len(tree), bool) if collapsed is None else collapsed
    nodes = np.flatnonzero(~tree.shape.beneath(collapsed))
    shape = Shape(tree.nodes.n_branches[nodes] * ~collapsed[nodes])
    sizes = sizes.at(nodes)
    width, label_width = sizes.node_width, sizes.label_width
    question_width = np.maximum(width, sizes.question_width)
    height, label_height = (
        np.full(len(nodes), NODE_HEIGHT + QUESTION_HEIGHT),
        np.full(len(nodes), LABEL_HEIGHT),
    )
    if direction is Direction.DOWN:
        label_width = np.maximum(width, label_width)
        along, length = _along_levels(shape, height, label_height, _edge_run(tree))
        across, span = _across_levels(shape, np.maximum(label_width, question_width))
    else:
        along, length = _along_levels(shape, question_width, label_width, _EDGE_RUNS[1])
        across, span = _across_levels(shape, height)
    order = 1 if direction is Direction.DOWN else -1
    centres, extent = np.column_stack((across, along)[::order]), np.array((span, length)[::order])
    centres[:, 1] -= QUESTION_HEIGHT / 2
    return Layout(direction, nodes, shape, centres, width, label_width, question_width, extent)


def _edge_run(tree: Tree) -> float:
    if not 1 < tree.n_leaves <= _SMALL_TREE:
        return _EDGE_RUNS[1]
    card = NODE_HEIGHT + QUESTION_HEIGHT
    return float(np.clip((_SMALL_VIEW - card) / tree.depth - card - LABEL_HEIGHT - LABEL_GAP, *_EDGE_RUNS))


def readable_top(tree: Tree, direction: Direction, sizes: Sizes, room: tuple[float, float]) -> Flags:
    """The nodes to collapse so that the rest can be read in a view of this size."""
    nothing = np.zeros(len(tree), bool)
    if len(tree) - tree.n_leaves <= _MOST_OPENED and _fits(
        tree, nothing, direction, sizes, room, _WHOLE_ZOOM
    ):
        return nothing
    return folded_to_fit(tree, room, direction, sizes, _FOLDED_ZOOM, _MOST_OPENED)


def folded_to_fit(
    tree: Tree,
    room: tuple[float, float],
    direction: Direction = Direction.DOWN,
    sizes: Sizes | None = None,
    zoom: float = 1.0,
    most_opened: int = _MOST_OPENED_IN_PRINT,
) -> Flags:
    """The nodes to collapse so that the rest take no more room than this. The fullest stay open."""
    sizes, splits = sizes or Sizes.of(tree), np.flatnonzero(~tree.shape.is_leaf)
    fullest_first = splits[np.argsort(-tree.counts[splits], kind="stable")]

    def all_but(n_open: int) -> Flags:
        collapsed = np.zeros(len(tree), bool)
        collapsed[fullest_first[n_open:]] = True
        return collapsed

    counts = range(min(len(splits), most_opened) + 1)
    too_many = bisect_left(
        counts, True, key=lambda n: not _fits(tree, all_but(n), direction, sizes, room, zoom)
    )
    return all_but(max(too_many - 1, 1))


def _fits(
    tree: Tree, collapsed: Flags, direction: Direction, sizes: Sizes, room: tuple[float, float], zoom: float
) -> bool:
    return bool((tidy_layout(tree, direction, collapsed, sizes).extent * zoom <= room).all())


def _across_levels(shape: Shape, breadth: Floats) -> tuple[Floats, float]:
    count = len(breadth)
    centre, reach = np.zeros(count), (breadth + _NEIGHBOUR_GAP) / 2
    links, offsets = np.zeros((N_LINKS, count), np.int32), np.zeros((N_OFFSETS, count))
    place_nodes(
        shape.parent, shape.branch, shape.child_start, shape.all_children, reach, links, offsets, centre
    )
    centre -= (centre - breadth / 2).min()
    return centre, float((centre + breadth / 2).max())


def _along_levels(
    shape: Shape, node_length: Floats, label_length: Floats, run: float
) -> tuple[Floats, float]:
    """Each level is a band of edges, one of labels and one of nodes, so that none can cross another."""
    nodes, lead = np.zeros((2, shape.depth.max() + 1))
    np.maximum.at(nodes, shape.depth, node_length)
    np.maximum.at(lead, shape.depth[1:], label_length[1:] + LABEL_GAP + run)
    ends = np.cumsum(lead + nodes)
    return (ends - nodes)[shape.depth] + node_length / 2, float(ends[-1])
