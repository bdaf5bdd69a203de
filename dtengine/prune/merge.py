"""Merging branches that say the same thing."""

from dataclasses import replace

import numpy as np

from dtengine.kernels.route import EVERY_BRANCH
from dtengine.tree.nodes import Cut
from dtengine.tree.tree import Tree


def merge_alike(tree: Tree) -> Tree:
    """Make a leaf of each subtree that predicts one class throughout, then join sibling leaves of one class."""
    if not tree.target.merges_alike:
        return tree
    shape = tree.shape
    leaves = np.flatnonzero(shape.is_leaf)
    changes = np.append(0, np.cumsum(np.diff(tree.decisions[leaves]) != 0))
    first, last = np.searchsorted(leaves, np.arange(len(tree))), np.searchsorted(leaves, shape.end) - 1
    if (is_uniform := (changes[first] == changes[last]) & ~shape.is_leaf).any():
        tree = tree.pruned(is_uniform, Cut.SAME_PREDICTION)
    return _join_sibling_leaves(tree) if tree.nodes.n_branches.max() > 2 else tree


def _join_sibling_leaves(tree: Tree) -> Tree:
    nodes, shape = tree.nodes, tree.shape
    leaves = np.flatnonzero(
        shape.is_leaf & ((nodes.n_branches > 2) & (nodes.n_codes > 0) & ~nodes.locked)[shape.parent]
    )
    sameness = shape.parent[leaves] * np.int64(nodes.stats.shape[1]) + tree.decisions[leaves]
    _, first, group = np.unique(sameness, return_index=True, return_inverse=True)
    joins = np.arange(len(tree))
    joins[leaves] = leaves[first[group]]
    keep = joins == np.arange(len(tree))

    stats = nodes.stats.copy()
    np.add.at(stats, joins[~keep], stats[~keep])
    kept_before = np.append(0, np.cumsum(keep[shape.all_children]))
    slot = shape.child_start[shape.parent] + shape.branch[joins]
    new_branch = np.append(
        (kept_before[slot] - kept_before[shape.child_start[shape.parent]])[shape.all_children], 0
    )

    def renumbered(owner: np.ndarray, branch: np.ndarray) -> np.ndarray:
        is_real = ~shape.is_leaf[owner] & (branch != EVERY_BRANCH)
        return np.where(is_real, new_branch[shape.child_start[owner] + branch], branch).astype(np.int32)

    everyone = np.arange(len(tree))
    merged = replace(
        nodes,
        stats=stats,
        n_branches=np.diff(kept_before[shape.child_start]).astype(np.int32),
        missing_branch=renumbered(everyone, nodes.missing_branch),
        unseen_branch=renumbered(everyone, nodes.unseen_branch),
        group_branch=renumbered(np.repeat(everyone, nodes.n_codes), nodes.group_branch),
        cut=np.where(np.isin(everyone, joins[~keep]), np.int8(Cut.SAME_PREDICTION), nodes.cut),
    )
    return replace(tree, nodes=merged.kept(keep))
