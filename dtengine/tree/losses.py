"""What pruning, and every choice between trees, tries to make small."""

import numpy as np

from dtengine.kernels.compiled import Floats
from dtengine.tree.tree import Tree


def weighs_total_cost(tree: Tree) -> bool:
    """Once both tests and mistakes have a price, they are losses of one kind."""
    return bool(tree.costs) and tree.target.loses_money


def node_losses(tree: Tree, stats: Floats | None = None) -> Floats:
    """What the rows with these stats, by default the training rows, would lose with each node as their leaf."""
    stats = tree.nodes.stats if stats is None else stats
    losses = tree.target.losses(stats, tree.target.forecasts(tree))
    if weighs_total_cost(tree):
        return losses + tree.costs_to_reach * tree.target.balanced(stats).sum(axis=1)
    return losses


def input_gains(tree: Tree) -> Floats:
    """For each input, the share of the root's impurity that its splits remove in training."""
    impurity, splits = tree.target.impurities(tree.target.balanced(tree.nodes.stats)), ~tree.shape.is_leaf
    removed = np.maximum(impurity - tree.shape.sums_over_children(impurity), 0)[splits]
    return np.bincount(tree.nodes.attribute[splits], removed, len(tree.inputs)) / (impurity[0] or 1.0)
