"""How a tree differs from a pruned, regrown or edited version of it: its splits, and which nodes remain."""

from dataclasses import dataclass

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


@dataclass(frozen=True)
class SplitChanges:
    """The trees are followed from the root for as long as they ask about the same attributes."""

    same: int
    """How many splits are as they were."""
    different: int
    """At how many places a split moved, was replaced, appeared or went."""
    largest: tuple[SplitChange, ...]
    """The places that most rows reach."""


def split_changes(before: Tree, after: Tree) -> SplitChanges:
    same, differing, waiting = 0, [], [(0, 0)]
    while waiting:
        old_node, new_node = waiting.pop()
        old, new = before.split_at(old_node), after.split_at(new_node)
        branches = _matching_branches(old, new) if old and new else []
        if old and new and branches and old.cuts == new.cuts:
            same += 1
        elif old or new:
            differing.append((old_node, new_node))
        old_children, new_children = before.shape.children(old_node), after.shape.children(new_node)
        waiting += [(old_children[i], new_children[j]) for i, j in enumerate(branches)]
    differing.sort(key=lambda pair: (-after.counts[pair[1]], pair[1]))
    largest = [
        SplitChange(
            new,
            rule_text(after.conditions(new), _CATEGORIES_LISTED),
            node_text(before, old),
            node_text(after, new),
            float(after.counts[new]),
        )
        for old, new in differing[:_MOST_LISTED]
    ]
    return SplitChanges(same, len(differing), tuple(largest))


def _matching_branches(old: Split, new: Split) -> list[int]:
    """For each old branch the new one that goes on from it, or nothing if the question is another."""
    if old.attribute.name != new.attribute.name or old.n_branches != new.n_branches:
        return []
    if old.cuts or new.cuts:
        return [] if old.groups or new.groups else list(range(new.n_branches))
    labels = new.attribute.labels
    branch_of = {
        label_text(labels[code]): branch for branch, codes in enumerate(new.groups) for code in codes
    }
    branches: list[int] = []
    for branch, codes in enumerate(old.groups):
        taken = {branch_of.get(label_text(old.attribute.labels[code]), -1) for code in codes} - {-1}
        branches += taken or [branch]
    return branches if sorted(branches) == list(range(new.n_branches)) else []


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
