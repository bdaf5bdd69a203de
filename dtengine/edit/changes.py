"""How a tree differs from a pruned, regrown or edited version of it: its splits, and which nodes remain."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from dtengine.data.text import label_text
from dtengine.kernels.compiled import Ints
from dtengine.tree.conditions import rule_text
from dtengine.tree.outline import node_text
from dtengine.tree.split import Split
from dtengine.tree.tree import Tree

_MOST_LISTED = 200
_CATEGORIES_LISTED = 4


@dataclass(frozen=True)
class SplitChange:
    node: int
    """In the later tree."""
    where: str
    before: str
    after: str
    rows: float
    earlier_node: int


@dataclass(frozen=True)
class SplitChanges:
    """The trees are followed from the root for as long as they ask about the same attributes."""

    same: int
    """How many splits are as they were."""
    different: int
    """At how many places a split moved, was replaced, appeared or went."""
    largest: tuple[SplitChange, ...]
    """The places that most rows reach."""
    pairs: Sequence[tuple[int, int]] = ()
    """Each earlier node that was followed, with the later one."""
    moved: Sequence[tuple[int, int]] = ()
    """Those of the pairs that are reached by another cut of the same attribute."""


def split_changes(before: Tree, after: Tree) -> SplitChanges:
    same, differing, moved, pairs = 0, [], [], [(0, 0)]
    for old_node, new_node in pairs:  # It grows as it is followed.
        old, new = before.split_at(old_node), after.split_at(new_node)
        if old is None or new is None:
            differing += [(old_node, new_node)] * (old is not new)
            continue
        old_children, new_children = before.shape.children(old_node), after.shape.children(new_node)
        branches = _matching_branches(old, new)
        if len(branches) == old.n_branches == new.n_branches and old.cuts == new.cuts:
            same += 1
        else:
            differing.append((old_node, new_node))
        for i, j in branches:
            pairs.append((int(old_children[i]), int(new_children[j])))
            if old.cuts and _ranges(old)[i] != _ranges(new)[j]:
                moved.append(pairs[-1])
    differing.sort(key=lambda pair: (-after.counts[pair[1]], pair[1]))
    largest = [
        SplitChange(
            new,
            rule_text(after.conditions(new), _CATEGORIES_LISTED),
            node_text(before, old),
            node_text(after, new),
            float(after.counts[new]),
            old,
        )
        for old, new in differing[:_MOST_LISTED]
    ]
    return SplitChanges(same, len(differing), tuple(largest), pairs, moved)


def _matching_branches(old: Split, new: Split) -> list[tuple[int, int]]:
    """Old branches, each with the new one that goes on from it. None does if the question is another."""
    if old.attribute.name != new.attribute.name or bool(old.cuts) != bool(new.cuts):
        return []
    if old.cuts and old.n_branches == new.n_branches:
        return [(branch, branch) for branch in range(new.n_branches)]
    if old.cuts:
        later = {bounds: branch for branch, bounds in enumerate(_ranges(new))}
        return [(branch, later[bounds]) for branch, bounds in enumerate(_ranges(old)) if bounds in later]
    # A category that only one of the trees met here makes no difference.
    old_groups, new_groups = _groups(old), _groups(new)
    shared = frozenset().union(*old_groups) & frozenset().union(*new_groups)
    branch_of = {group & shared: branch for branch, group in enumerate(new_groups) if group & shared}
    pairs = []
    for branch, group in enumerate(old_groups):
        if group & shared in branch_of:
            pairs.append((branch, branch_of[group & shared]))
        elif not group & shared and branch < new.n_branches and not new_groups[branch] & shared:
            pairs.append((branch, branch))
    return pairs


def _ranges(split: Split) -> list[tuple[float, float]]:
    return list(pairwise((-math.inf, *split.cuts, math.inf)))


def _groups(split: Split) -> list[frozenset[str]]:
    return [frozenset(label_text(split.attribute.labels[code]) for code in codes) for codes in split.groups]


def counterparts(tree: Tree, other: Tree) -> Ints:
    """For each node, the node of `other` reached by the same branches of the same attributes, or -1."""
    positions = {each.name: index for index, each in enumerate(other.inputs)}
    in_other = np.array([*(positions.get(each.name, -2) for each in tree.inputs), -2])[tree.nodes.attribute]
    shape, found = tree.shape, np.full(len(tree), -1, np.int32)
    found[0] = 0
    for level in np.split(np.argsort(shape.depth), np.cumsum(np.bincount(shape.depth)))[1:-1]:
        parent = shape.parent[level]
        twin = found[parent]
        same = (twin >= 0) & (other.nodes.attribute[twin] == in_other[parent])
        same &= other.nodes.n_branches[twin] == tree.nodes.n_branches[parent]
        first_child = other.shape.child_start[twin[same]]
        found[level[same]] = other.shape.all_children[first_child + shape.branch[level[same]]]
    return found


def nearest_counterpart(tree: Tree, found: Ints, node: int) -> int:
    """A node's entry in `found`, or else that of its closest ancestor that has one."""
    while found[node] < 0:
        node = int(tree.shape.parent[node])
    return int(found[node])
