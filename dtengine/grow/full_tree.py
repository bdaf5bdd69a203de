"""The whole, unpruned tree of a problem, around any splits that are locked."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from dtengine.grow.grower import Growth, grow
from dtengine.grow.problem import Problem
from dtengine.grow.tally import recounted
from dtengine.grow.task import GrowTask
from dtengine.kernels.compiled import Flags
from dtengine.progress import SILENT, Progress
from dtengine.tree.nodes import Nodes
from dtengine.tree.routing import Visits
from dtengine.tree.tree import Tree


def grow_trees(
    problems: Sequence[Problem], progress: Progress = SILENT, least_loss: float = 0.0
) -> list[Tree]:
    if all(problem.locked_prefix is None for problem in problems):
        grown = grow([GrowTask(problem, least_loss=least_loss) for problem in problems], progress)
        return [problem.tree(growth.nodes) for problem, growth in zip(problems, grown, strict=True)]
    share = 1 / len(problems)
    return [
        _grow_around(each, least_loss, progress.part(i * share, (i + 1) * share))
        for i, each in enumerate(problems)
    ]


def task_at(problem: Problem, tree: Tree, visits: Visits, node: int) -> GrowTask:
    """For growing anew from the rows that reach a node. `visits` are the problem's own."""
    return GrowTask(problem, visits.reaching(node, tree.shape), _tested_above(tree, node))


def tasks_at_leaves(
    problem: Problem, tree: Tree, visits: Visits, leaves: Flags, progress: Progress
) -> dict[int, GrowTask]:
    """As `task_at` for each of these leaves that rows reach, in node order and in one pass over the rows."""
    order = np.flatnonzero(leaves[visits.leaf])
    order = order[np.argsort(visits.leaf[order], kind="stable")]
    reached, starts = np.unique(visits.leaf[order], return_index=True)
    tasks = {}
    for leaf, own in zip(reached.tolist(), np.split(order, starts[1:]), strict=False):
        progress.check()
        tasks[leaf] = GrowTask(problem, (visits.position[own], visits.share[own]), _tested_above(tree, leaf))
    return tasks


def _tested_above(tree: Tree, node: int) -> list[int]:
    return tree.nodes.attribute[tree.shape.path(node)[:-1]].tolist()


def _grow_around(problem: Problem, least_loss: float, progress: Progress) -> Tree:
    assert problem.locked_prefix is not None
    return grown_on(problem.locked_prefix.nodes, problem, least_loss, progress)


def grown_on(
    top: Nodes,
    problem: Problem,
    least_loss: float,
    progress: Progress,
    grow: Callable[[Sequence[GrowTask], Progress], list[Growth]] = grow,
) -> Tree:
    """These nodes with the problem's counts, and a full subtree at each leaf that is not locked."""
    base = recounted(problem.tree(top), problem)
    visits, nodes = problem.route(base), base.nodes
    is_open = base.shape.is_leaf & ~nodes.locked & (base.counts > 0)
    tasks = tasks_at_leaves(problem, base, visits, is_open, progress)
    grown = grow([replace(task, least_loss=least_loss) for task in tasks.values()], progress)
    pieces, done = [], 0
    for leaf, growth in zip(tasks, grown, strict=True):
        pieces += [nodes.between(done, leaf), growth.nodes]
        done = leaf + 1
    return replace(base, nodes=Nodes.joined([*pieces, nodes.between(done, len(nodes))]))
