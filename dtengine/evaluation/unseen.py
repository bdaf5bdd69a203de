"""What each node of a tree should give on new rows, beside what it gave in training."""

from dataclasses import dataclass, replace

import numpy as np

from dtengine.data.table import Table
from dtengine.evaluation.counted import CountedValidation
from dtengine.evaluation.shrinkage import shrunk_means
from dtengine.evaluation.test_table import with_inputs_from
from dtengine.evaluation.validation import Validation, is_blind_to
from dtengine.grow.problem import Problem
from dtengine.grow.tally import tally_visits
from dtengine.kernels.compiled import Floats
from dtengine.learners.learner import Model
from dtengine.tree.routing import Visits
from dtengine.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class NodeScores:
    """For the rows that pass through each node."""

    stats: Floats
    """In the form of the tree's own."""
    counts: Floats
    errors: Floats
    """The share predicted wrongly, or the root of the mean squared error. NaN where no row arrived."""


@dataclass(frozen=True, eq=False)
class UnseenFigures:
    heading: str
    source: str
    """A sentence."""
    means: Floats
    """Each node's class shares, or its mean as one column. NaN where no row arrived."""
    errors: Floats
    """As in NodeScores. With no `scores`, those that trees grown without the node's rows made on them."""
    scores: NodeScores | None = None
    """Of rows that this very tree never saw. None if `means` are its training figures, corrected."""


def training_scores(tree: Tree) -> NodeScores:
    stats = tree.nodes.stats
    misses = replace(tree.target, class_weights=None, error_costs=None).decision_losses(stats, tree.decisions)
    return NodeScores(stats, tree.target.weight(stats), _errors(tree, stats, misses * tree.shape.is_leaf))


def unseen_figures(
    problem: Problem, model: Model, validation: Validation | None, test: Table | None = None
) -> UnseenFigures | None:
    """None if no row is unseen. The tree has the problem's inputs, and `test` is its spec's."""
    tree = model.tree
    if validation is None or not validation.unseen:
        return None
    if isinstance(validation, CountedValidation):
        return validation.by_node
    if test is not None:
        known = validation.answers < len(tree.classes) if tree.classes else slice(None)
        rows, weights = validation.rows[known].astype(np.int32), validation.weights[known]
        scored = replace(with_inputs_from(test, problem), rows=rows, weights=weights)
        return _counted(tree, scored, validation.answers[known], validation.scheme)
    if (aside := problem.kept_aside) and is_blind_to(problem, model):
        return _counted(tree, aside, aside.answers, problem.test_text)
    if validation.shrinkage is None:
        return None
    visits = tree.router.route_values(problem.values, validation.rows.astype(np.int32))
    stats = tally_visits(tree, visits, validation.answers, validation.weights)
    errors = _errors(tree, stats, _at_leaves(tree, visits, validation.weights * validation.errors))
    source = (
        "An estimate, since this tree saw every row. It is corrected for selection: small nodes are drawn "
        f"towards their parents as far as suited unseen rows ({validation.scheme})."
    )
    return UnseenFigures("Corrected", source, shrunk_means(tree, validation.shrinkage), errors)


def _counted(tree: Tree, scored: Problem, answers: np.ndarray, where: str) -> UnseenFigures:
    return counted_figures(tree, scored.route(tree), answers, scored.weights, where)


def counted_figures(
    tree: Tree, visits: Visits, answers: np.ndarray, weights: Floats, where: str
) -> UnseenFigures:
    """Of rows that this very tree never saw."""
    stats = tally_visits(tree, visits, answers, weights)
    misses = weights * tree.target.errors(answers, tree.decide(visits))
    scores = NodeScores(
        stats, tree.target.weight(stats), _errors(tree, stats, _at_leaves(tree, visits, misses))
    )
    means = np.where(scores.counts[:, None] > 0, tree.target.means(stats), np.nan)
    source = f"Rows that had no part in growing, pruning or shaping this tree: {where}."
    return UnseenFigures("Unseen", source, means, scores.errors, scores)


def _at_leaves(tree: Tree, visits: Visits, misses: Floats) -> np.ndarray:
    return np.bincount(visits.leaf, misses[visits.position] * visits.share, len(tree))


def _errors(tree: Tree, stats: Floats, misses_at_leaves: np.ndarray) -> Floats:
    counts = tree.target.weight(stats)
    sums = tree.shape.subtree_sums(misses_at_leaves)
    return tree.target.error_figures(sums / np.where(counts > 0, counts, np.nan))
