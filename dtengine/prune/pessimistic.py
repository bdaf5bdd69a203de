"""C4.5's pruning, which needs no held-out rows: each leaf is charged an upper limit on its errors."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from dtengine.grow.problem import Problem
from dtengine.grow.tally import recounted
from dtengine.kernels import prune as kernels
from dtengine.kernels.compiled import Floats, Ints
from dtengine.objectives.classification import normal_deviate, pessimistic_errors
from dtengine.progress import SILENT, Progress
from dtengine.prune.bottom_up import prune_by_loss
from dtengine.threads import thread_map
from dtengine.tree.nodes import Cut
from dtengine.tree.tree import Tree

_NODES_PER_CALL = 1000
_TRUNK_SHARE = 0.2


def prune_pessimistic(tree: Tree, problem: Problem, progress: Progress = SILENT) -> Tree:
    settings = problem.settings
    if settings.raise_subtrees and tree.classes and not tree.nodes.locked[0]:
        tree = _with_subtrees_raised(tree, problem, progress)
    losses = tree.target.pessimistic_losses(
        tree.nodes.stats, tree.shape, settings.confidence, problem.ess_per_weight
    )
    return prune_by_loss(tree, losses, Cut.PESSIMISTIC)


def _room_for(tree: Tree) -> tuple[Ints, Floats]:
    return np.zeros((6, len(tree)), np.int32), np.empty((2, len(tree)))


def _with_subtrees_raised(tree: Tree, problem: Problem, progress: Progress) -> Tree:
    shape, confidence = tree.shape, problem.settings.confidence
    visits = problem.route(tree, progress=progress.part(0, 0.4))
    by_leaf = np.argsort(visits.leaf, kind="stable")
    positions, by_class = visits.position[by_leaf], tree.target.growing_weights
    scale = problem.ess_per_weight * (np.ones(len(tree.classes)) if by_class is None else by_class)
    labels, weights = problem.answers[positions], problem.weights[positions] * visits.share[by_leaf]
    routes = tree.router.routes(problem.values)
    stats, raised = tree.nodes.stats * scale, np.full(len(tree), -1, np.int32)
    raise_among = partial(
        kernels.raise_subtrees,
        routes._replace(attribute=routes.attribute.copy(), children=routes.children.copy()),
        shape.end,
        stats,
        confidence,
        normal_deviate(confidence),
        np.searchsorted(visits.leaf[by_leaf], np.arange(len(tree) + 1)),
        problem.rows[positions],
        labels,
        weights * scale[labels],
        pessimistic_errors(stats, confidence),
        np.empty_like(stats),
    )

    def raise_in(run: tuple[int, int], room: tuple[Ints, Floats] | None = None) -> None:
        (first, end), room = run, room or _room_for(tree)
        for stop in range(end, first, -_NODES_PER_CALL):
            progress.check()
            raise_among(*room, raised, max(stop - _NODES_PER_CALL, first), stop)

    # The nodes between those of the trunk are whole subtrees, which do not depend on each other.
    sizes = shape.end - np.arange(len(tree))
    trunk = np.flatnonzero(sizes > max(_TRUNK_SHARE * len(tree), _NODES_PER_CALL)).tolist()
    runs = [(node + 1, end) for node, end in pairwise([-1, *trunk, len(tree)]) if node + 1 < end]
    thread_map(raise_in, runs, progress.part(0.4, 0.6))
    room = _room_for(tree)
    for node in reversed(trunk):
        raise_in((node, node + 1), room)
    if (raised < 0).all():
        return tree
    is_displaced = np.append(
        False, (raised[shape.parent[1:]] >= 0) & (raised[shape.parent[1:]] != shape.branch[1:])
    )
    keep = (raised < 0) & ~is_displaced & ~shape.beneath(is_displaced)
    return recounted(replace(tree, nodes=tree.nodes.kept(keep)), problem, progress.part(0.6, 1))
