import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dtengine.graph.layout import LABEL_GAP, Direction, readable_top, tidy_layout
from dtengine.graph.sizes import LABEL_HEIGHT, NODE_HEIGHT, Sizes
from tests.engine.graph.trees import category, chain, made, number, random_tree, titanic


def boxes(layout):
    """The centres and sizes of every node and then every edge label."""
    count, axis = len(layout.nodes), int(layout.direction is Direction.DOWN)
    nodes = np.column_stack((layout.node_width, np.full(count, NODE_HEIGHT)))
    labels = np.column_stack((layout.label_width, np.full(count, LABEL_HEIGHT)))
    label_centres = layout.centres.copy()
    label_centres[:, axis] -= (nodes + labels)[:, axis] / 2 + LABEL_GAP
    return np.vstack((layout.centres, label_centres[1:])), np.vstack((nodes, labels[1:]))


@given(st.integers(1, 300), st.integers(0, 10**6), st.integers(2, 9), st.sampled_from(Direction))
def test_nothing_overlaps_and_parents_are_centred_over_ordered_children(size, seed, branches, direction):
    tree, random = random_tree(size, seed, branches), np.random.default_rng(seed)
    sizes = Sizes(*random.uniform(10, 400, (3, len(tree)))) if seed % 2 else None
    layout = tidy_layout(tree, direction, random.random(len(tree)) < 0.05, sizes)

    centres, extents = boxes(layout)
    overlaps = (np.abs(centres[:, None] - centres) < (extents[:, None] + extents) / 2).all(axis=2)
    assert overlaps.sum() == len(centres)
    assert (centres - extents / 2 > -1e-6).all() and (centres + extents / 2 < layout.extent + 1e-6).all()

    across = layout.centres[:, int(direction is Direction.RIGHT)]
    for depth in range(layout.shape.depth.max() + 1):
        assert (np.diff(across[layout.shape.depth == depth]) > 0).all()
    for place in np.flatnonzero(~layout.shape.is_leaf):
        children = layout.shape.children(place)
        assert across[place] == pytest.approx(across[[children[0], children[-1]]].mean())


def test_a_shallow_leaf_sits_over_its_neighbours_subtree():
    tree = titanic()
    assert tidy_layout(tree).extent[0] < tree.n_leaves * Sizes.of(tree).node_width.min()


def test_small_subtrees_are_spread_evenly_between_large_ones():
    wide = [(0, [[0], [1], [2], [3]]), *[[1, 1]] * 4]
    entries = [wide[0], *wide, [1, 1], [1, 1], *wide]
    tree = made([category("a", *"pqrs")], category("class", "x", "y"), entries)
    gaps = np.diff(tidy_layout(tree).centres[tree.shape.children(0), 0])
    assert gaps == pytest.approx([gaps[0]] * 3)


def test_a_very_deep_tree_lays_out():
    assert len(np.unique(tidy_layout(chain(2000)).centres[:, 1])) == 2001


def test_a_collapsed_node_stands_for_its_subtree():
    layout = tidy_layout(titanic(), collapsed=np.arange(11) == 1)
    assert layout.nodes.tolist() == [0, 1, 6, 7, 8, 9, 10]
    assert [layout.place_of(node) for node in (1, 4, 6)] == [1, 1, 2]


def test_long_names_get_more_room():
    inputs = [number("x"), category("the name of a long question", "a", "an answer of many words")]
    tree = made(inputs, category("class", "x", "y"), [(0, 1.0), [1, 0], (1, [[0], [1]]), [1, 0], [0, 1]])
    sizes = Sizes.of(tree)
    assert sizes.question_width[2] > sizes.question_width[0] and sizes.label_width[4] > sizes.label_width[3]


def test_only_a_large_tree_opens_collapsed():
    small, large, room = titanic(), random_tree(2001), (900, 600)
    assert not readable_top(small, Direction.DOWN, Sizes.of(small), room).any()
    layout = tidy_layout(large, collapsed=readable_top(large, Direction.DOWN, Sizes.of(large), room))
    assert len(layout.nodes) >= 7 and (layout.extent * 0.7 <= room).all()
