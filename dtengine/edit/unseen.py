"""How a tree does at each node, on its training rows and on rows that it did not learn from."""

from dataclasses import dataclass, replace

import numpy as np

from dtengine.edit.editor import TreeEditor
from dtengine.evaluation.validation import Validation
from dtengine.grow.tally import tally_visits
from dtengine.kernels.compiled import Floats
from dtengine.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class NodeScores:
    """For the rows that pass through each node."""

    stats: Floats
    """In the form of the tree's own."""
    counts: Floats
    errors: Floats
    """The share predicted wrongly, or the root of the mean squared error. NaN where no row arrived."""


def training_scores(tree: Tree) -> NodeScores:
    stats = tree.nodes.stats
    losses = replace(tree.target, class_weights=None, error_costs=None).decision_losses(stats, tree.decisions)
    return _scores(tree, stats, np.where(tree.shape.is_leaf, losses, 0))


def unseen_scores(editor: TreeEditor, validation: Validation) -> NodeScores:
    """Each scored row is counted where this tree sends it, with the prediction that the validation gave it."""
    tree, answers, weights = editor.tree, validation.answers, validation.weights
    visits = tree.router.route_values(editor.problem.values, validation.rows.astype(np.int32))
    losses = weights * validation.errors
    at_leaves = np.bincount(visits.leaf, losses[visits.position] * visits.share, len(tree))
    return _scores(tree, tally_visits(tree, visits, answers, weights), at_leaves)


def _scores(tree: Tree, stats: Floats, losses_at_leaves: np.ndarray) -> NodeScores:
    counts = tree.target.weight(stats)
    errors = tree.shape.subtree_sums(losses_at_leaves) / np.where(counts > 0, counts, np.nan)
    return NodeScores(stats, counts, tree.target.error_figures(errors))
