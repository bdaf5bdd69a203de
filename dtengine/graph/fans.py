"""Consecutive cuts of one attribute as one fan of ranges. It is for showing a tree, whose node numbers stay."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtengine.data.kinds import Kind
from dtengine.kernels.compiled import Flags, Floats, Ints, Longs
from dtengine.kernels.route import EVERY_BRANCH
from dtengine.threads import cached_property
from dtengine.topology import Shape
from dtengine.tree.tree import Tree

_MOST_BRANCHES = 16


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fanned(Tree):
    """Each node predicts what it does in the whole tree, where estimates lean on the nodes that are hidden."""

    whole: Tree
    kept: Ints
    shown_as: Ints
    """For each node of the whole tree, itself here, or the top of the fan that hides it."""

    @cached_property
    def numbers(self) -> Ints:
        return self.kept

    @cached_property
    def estimates(self) -> Floats:
        return self.whole.estimates[self.kept]

    @cached_property
    def decisions(self) -> NDArray[Any]:
        return self.whole.decisions[self.kept]


def fanned(tree: Tree) -> Tree:
    """Without the splits that cut their parent's attribute again. The tree itself if it has none."""
    hidden = _repeats(tree)
    if hidden.any():
        hidden = _where_readable(tree, hidden)
    if not hidden.any():
        return tree
    nodes, shape, top = tree.nodes, tree.shape, _tops(tree.shape, hidden)
    kept = np.flatnonzero(~hidden).astype(np.int32)
    shown_as = (np.cumsum(~hidden) - 1)[top].astype(np.int32)
    n_branches = np.bincount(shown_as[shape.parent[kept[1:]]], minlength=len(kept)).astype(np.int32)
    new_branch = Shape(n_branches).branch[shown_as]

    def followed(owners: NDArray[Any], branches: Ints, step: Callable[[Longs, Flags], Ints]) -> Ints:
        """The fan's branch that these branches end in, where `step` chooses at each hidden node."""
        routed, is_one = branches.copy(), ~shape.is_leaf[owners] & (branches != EVERY_BRANCH)
        reached = np.zeros(len(owners), np.int64)
        reached[is_one] = shape.all_children[(shape.child_start[owners] + branches)[is_one]]
        while (moving := hidden[reached]).any():
            at = reached[moving]
            reached[moving] = shape.all_children[shape.child_start[at] + step(at, moving)]
        routed[is_one] = new_branch[reached[is_one]]
        return routed

    owners = np.repeat(np.arange(len(tree)), nodes.n_codes)
    stride = int(nodes.group_code.max(initial=0)) + 1
    keys, is_shown = owners * stride + nodes.group_code, ~hidden[owners]
    codes = nodes.group_code[is_shown]

    def by_category(at: Longs, moving: Flags) -> Ints:
        wanted = at * stride + codes[moving]
        found = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        return np.where(keys[found] == wanted, nodes.group_branch[found], nodes.unseen_branch[at])

    fans, cuts = _cuts_by_fan(tree, top)
    is_first, threshold = np.diff(fans, prepend=-1) > 0, nodes.threshold.copy()
    threshold[fans[is_first]] = cuts[is_first]
    shown = replace(
        nodes.kept(~hidden),
        n_branches=n_branches,
        threshold=threshold[kept],
        later_cuts=cuts[~is_first],
        missing_branch=followed(kept, nodes.missing_branch[kept], lambda at, _: nodes.missing_branch[at]),
        unseen_branch=followed(kept, nodes.unseen_branch[kept], lambda at, _: nodes.unseen_branch[at]),
        group_branch=followed(owners[is_shown], nodes.group_branch[is_shown], by_category),
    )
    same: dict[str, Any] = {each.name: getattr(tree, each.name) for each in fields(Tree)}
    same |= {"nodes": shown, "actions": tuple(tree.actions[node] for node in kept) if tree.actions else ()}
    return Fanned(**same, whole=tree, kept=kept, shown_as=shown_as)


def _repeats(tree: Tree) -> Flags:
    """A split with a test of its own stays, and so does one that treats missing values in another way."""
    nodes, parent = tree.nodes, tree.shape.parent
    has_order = np.array([*(each.kind is Kind.ORDERED or not each.kind.coded for each in tree.inputs), False])
    may_join = has_order[nodes.attribute] & np.isnan(nodes.test_basis[:, 0])
    shares_rows = nodes.missing_branch == EVERY_BRANCH
    repeats = may_join & may_join[parent] & (nodes.attribute == nodes.attribute[parent])
    return repeats & (shares_rows == shares_rows[parent]) & (np.arange(len(tree)) > 0)


def _where_readable(tree: Tree, hidden: Flags) -> Flags:
    """Not where a fan would be too wide to take in, or its cuts would not rise.

    A cut that was moved by hand, or that parts missing values, may lie outside the range that reaches it.
    """
    top = _tops(tree.shape, hidden)
    fans, cuts = _cuts_by_fan(tree, top)
    falls = (fans[1:] == fans[:-1]) & (cuts[1:] <= cuts[:-1])
    n_branches = 1 + np.bincount(top, np.maximum(tree.nodes.n_branches - 1, 0))
    return hidden & ~np.isin(top, fans[1:][falls]) & (n_branches[top] <= _MOST_BRANCHES)


def _tops(shape: Shape, hidden: Flags) -> Longs:
    """For each node, the nearest on its path that is not hidden."""
    top = np.where(hidden, shape.parent, np.arange(len(hidden)))
    while hidden[top].any():
        top = top[top]
    return top


def _cuts_by_fan(tree: Tree, top: Longs) -> tuple[Longs, Floats]:
    """Every cut with the top of its fan, in the order of those and then of the branches that the cuts part."""
    above, cuts = tree.nodes.lower_bounds(tree.shape)
    fans = top[tree.shape.parent[above]]
    order = np.lexsort((above, fans))
    return fans[order], cuts[order]
