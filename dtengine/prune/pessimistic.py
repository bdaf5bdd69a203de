"""C4.5's pruning, which needs no held-out rows: each leaf is charged an upper limit on its errors."""

from dataclasses import replace
from functools import partial
from statistics import NormalDist

import numpy as np

from dtengine.grow.problem import Problem
from dtengine.grow.tally import recounted
from dtengine.kernels import prune as kernels
from dtengine.kernels.compiled import Floats
from dtengine.progress import SILENT, Progress
from dtengine.prune.bottom_up import prune_by_loss
from dtengine.tree.nodes import Cut
from dtengine.tree.target import SQUARED_ERROR
from dtengine.tree.tree import Tree

_NODES_PER_CALL = 1000


def prune_pessimistic(tree: Tree, problem: Problem, progress: Progress = SILENT) -> Tree:
    settings = problem.settings
    if settings.raise_subtrees and not tree.target.is_numeric and not tree.nodes.locked[0]:
        tree = _with_subtrees_raised(tree, problem, progress)
    return prune_by_loss(
        tree, pessimistic_losses(tree, settings.confidence, problem.evidence), Cut.PESSIMISTIC
    )


def pessimistic_losses(tree: Tree, confidence: float, evidence: float) -> Floats:
    if not tree.target.is_numeric:
        return pessimistic_errors(tree.nodes.stats * _scale(tree, evidence), confidence)
    from scipy import special

    # The upper limit of the variance, with one row's worth of the parent's so that a lone row is not perfect.
    rows, parents = tree.counts * evidence, np.maximum(tree.shape.parent, 0)
    squared_errors = tree.nodes.stats[:, SQUARED_ERROR] * evidence + tree.spreads[parents] ** 2
    return rows * squared_errors / special.chdtri(np.maximum(rows, 1), 1 - confidence)


def pessimistic_errors(class_weights: Floats, confidence: float) -> Floats:
    """For each row of weights by class, the upper limit on the errors of predicting its heaviest."""
    errors = np.empty(len(class_weights))
    kernels.pessimistic_errors(np.ascontiguousarray(class_weights), confidence, _deviate(confidence), errors)
    return errors


def _deviate(confidence: float) -> float:
    return NormalDist().inv_cdf(1 - confidence)


def _scale(tree: Tree, evidence: float) -> Floats:
    """For each class, the rows that a unit of its weight counts as."""
    emphasis = tree.target.emphasis
    return evidence * (np.ones(len(tree.classes)) if emphasis is None else emphasis)


def _with_subtrees_raised(tree: Tree, problem: Problem, progress: Progress) -> Tree:
    shape, confidence = tree.shape, problem.settings.confidence
    visits = problem.route(tree, progress=progress.part(0, 0.4))
    by_leaf = np.argsort(visits.leaf, kind="stable")
    positions, scale = visits.position[by_leaf], _scale(tree, problem.evidence)
    labels, weights = problem.answers[positions], problem.weights[positions] * visits.share[by_leaf]
    routes = tree.router.routes(problem.values)
    stats, raised = tree.nodes.stats * scale, np.full(len(tree), -1, np.int32)
    raise_among = partial(
        kernels.raise_subtrees,
        routes._replace(attribute=routes.attribute.copy(), children=routes.children.copy()),
        shape.end,
        stats,
        confidence,
        _deviate(confidence),
        np.searchsorted(visits.leaf[by_leaf], np.arange(len(tree) + 1)),
        problem.rows[positions],
        labels,
        weights * scale[labels],
        pessimistic_errors(stats, confidence),
        np.empty_like(stats),
        np.zeros((6, len(tree)), np.int32),
        np.empty((2, len(tree))),
        raised,
    )
    for stop in range(len(tree), 0, -_NODES_PER_CALL):
        progress.report(0.6 - 0.2 * stop / len(tree))
        raise_among(max(stop - _NODES_PER_CALL, 0), stop)
    if (raised < 0).all():
        return tree
    is_displaced = np.append(
        False, (raised[shape.parent[1:]] >= 0) & (raised[shape.parent[1:]] != shape.branch[1:])
    )
    keep = (raised < 0) & ~is_displaced & ~shape.beneath(is_displaced)
    return recounted(replace(tree, nodes=tree.nodes.kept(keep)), problem, progress.part(0.6, 1))
