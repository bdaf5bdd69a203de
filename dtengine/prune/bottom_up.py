"""Pruning by a test at each node. A split is always judged together with what is kept below it."""

import numpy as np

from dtengine.grow.problem import Problem
from dtengine.grow.tally import tally
from dtengine.kernels.compiled import Flags, Floats
from dtengine.kernels.prune import weigh_subtrees
from dtengine.tree.losses import node_losses
from dtengine.tree.nodes import Cut
from dtengine.tree.tree import Tree

_ROUNDING = 1e-10


def prune_by_loss(tree: Tree, as_leaf: Floats, why: Cut, per: Floats | float = 1.0) -> Tree:
    """Cut wherever a leaf loses no more than the best subtree there, and record the difference divided by `per`."""
    kept = np.zeros(len(tree))
    weigh_subtrees(tree.shape.parent, tree.shape.is_leaf, as_leaf, kept)
    return tree.pruned(kept >= as_leaf * (1 - _ROUNDING), why, np.maximum(kept - as_leaf, 0) / per)


def prune_total_cost(tree: Tree) -> Tree:
    return prune_by_loss(tree, node_losses(tree), Cut.TOTAL_COST, np.maximum(tree.counts, _ROUNDING))


def prune_to_cap(tree: Tree, cap: float) -> Tree:
    """Growing keeps within the cap, but raising a subtree can take away a discount."""
    return tree.pruned(tree.shape.sums_over_children(tree.costs_to_reach > cap) > 0, Cut.COST_CAP)


def prune_reduced_error(tree: Tree, held_out: Problem) -> Tree:
    return prune_by_loss(tree, node_losses(tree, tally(tree, held_out)), Cut.REDUCED_ERROR)


def prune_chi2(tree: Tree, max_p: float, ess_per_weight: float) -> Tree:
    """Cut the subtrees in which every split could be chance."""
    p = split_p_values(tree, ess_per_weight)
    return tree.pruned(tree.shape.subtree_sums(~tree.shape.is_leaf & (p <= max_p)) == 0, Cut.CHI2, p)


def split_p_values(tree: Tree, ess_per_weight: float) -> Floats:
    """Pearson's chi-square test of branch against class, or for a numeric target the F test. 1 at a leaf."""
    with np.errstate(divide="ignore", invalid="ignore"):
        p = tree.target.split_p_values(tree.nodes.stats, tree.shape, ess_per_weight)
    return np.where(tree.shape.is_leaf | np.isnan(p), 1.0, p)


def best_leaves(tree: Tree, as_leaf: Floats) -> Flags:
    """For each row of losses by node, the leaves of the subtree that loses least. Locked splits stay."""
    shape, (n_prunings, n_nodes) = tree.shape, as_leaf.shape
    is_fixed = tree.nodes.locked & ~shape.is_leaf
    as_leaf = np.where(is_fixed, np.inf, as_leaf)
    # The copies hang from one extra root, so that the kernel takes them for a single tree.
    parents = shape.parent + 1 + n_nodes * np.arange(n_prunings)[:, None]
    parents[:, 0] = 0
    kept = np.zeros(as_leaf.size + 1)
    weigh_subtrees(
        np.append(-1, parents).astype(np.int32),
        np.append(False, np.tile(shape.is_leaf, n_prunings)),
        np.append(0.0, as_leaf),
        kept,
    )
    is_cut = shape.is_leaf | (~is_fixed & (kept[1:].reshape(as_leaf.shape) >= as_leaf * (1 - _ROUNDING)))
    covered_until = np.maximum.accumulate(np.where(is_cut, shape.end, 0), axis=1)
    is_cut[:, 1:] &= covered_until[:, :-1] <= np.arange(1, n_nodes)
    return is_cut


def sum_over(leaves: Flags, per_node: Floats) -> Floats:
    return np.where(leaves, per_node, 0.0).sum(axis=1)
