"""What pruning, and every choice between trees, tries to make small."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtengine.kernels.compiled import Floats
from dtengine.tree.target import Target
from dtengine.tree.tree import Tree


def weighs_total_cost(tree: Tree) -> bool:
    """Once both tests and mistakes have a price, they are losses of one kind."""
    return bool(tree.costs) and tree.target.error_costs is not None


def node_losses(tree: Tree, stats: Floats | None = None) -> Floats:
    """What the rows with these stats, by default the training rows, would lose with each node as their leaf."""
    stats = tree.nodes.stats if stats is None else stats
    losses = tree.target.losses(stats, tree.decisions)
    if weighs_total_cost(tree):
        losses = losses + tree.costs_to_reach * tree.target.balanced(stats).sum(axis=1)
    return losses


def row_losses(target: Target, answers: NDArray[Any], decisions: NDArray[Any]) -> Floats:
    """For each row its squared error, or what its mistake costs: 1, unless mistakes have costs."""
    if target.is_numeric:
        return (decisions - answers) ** 2
    if target.error_costs is None:
        return (decisions != answers).astype(np.float64)
    return target.error_costs[answers, decisions]


def balanced_weights(target: Target, answers: NDArray[Any], weights: Floats) -> Floats:
    """How much each row's loss counts."""
    return weights if target.class_weights is None else weights * target.class_weights[answers]
