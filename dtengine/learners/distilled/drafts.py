"""The few trees that the search grows in full, and the choice among them."""

from dataclasses import replace

import numpy as np

from dtengine.grow.full_tree import grow_trees, grown_on
from dtengine.grow.grower import grow
from dtengine.grow.problem import Problem
from dtengine.grow.tally import tally
from dtengine.grow.task import GrowTask
from dtengine.kernels.compiled import Floats
from dtengine.learners.distilled.aims import Aim
from dtengine.learners.distilled.student import Student
from dtengine.progress import Progress
from dtengine.prune.path import PruningPath
from dtengine.prune.size_curve import SizeCurve
from dtengine.tree.losses import node_losses
from dtengine.tree.nodes import Nodes
from dtengine.tree.tree import Tree

_NEGLIGIBLE_SHARE = 2e-5
"""A node with less of the root's loss than this could never earn a split its place."""
_SHARE_WORTH_OFFERING = 0.005
"""The same for the sizes above the recommended one."""


def negligible_loss(problem: Problem) -> float:
    return _NEGLIGIBLE_SHARE * problem.loss_of_guessing * problem.weight


def best_path(
    aim: Aim, student: Student | None, grown: Nodes, greedy: SizeCurve, progress: Progress
) -> tuple[PruningPath, float]:
    """By the student's rows if there are any, and the price of a leaf in units of its loss.

    `grown` is the greedy tree. A reader looks for its first input at the root, so another must be a leaf better.
    """
    problem = aim.problem
    rows = student.rows if student else problem
    ways, least = aim.ways_to_grow(rows), negligible_loss(rows)
    drafts = (
        [grown]
        if ways[0] is problem
        else [each.nodes for each in grow_trees(ways, progress.part(0, 0.5), least)]
    )
    expected = int(grown.attribute[0])
    if expected not in (-1, drafts[0].attribute[0]) and not (problem.costs or problem.locked_prefix):
        [rival] = grow([GrowTask(rows, first=expected, least_loss=least)], progress.part(0.5, 1))
        drafts.append(rival.nodes)
    paths = [_path(nodes, rows, problem) for nodes in drafts]
    alpha = (
        aim.distilled_alpha(paths[0], student.teacher_loss, greedy)
        if student
        else aim.validated_alpha(greedy)
    )

    def charged(path: PruningPath) -> float:
        [total] = path.totals(path.losses + alpha, np.array([alpha / (path.losses[0] or 1.0)]))
        return float(total - alpha * (path.full.nodes.attribute[0] == expected))

    return min(paths, key=charged), alpha


def continued(path: PruningPath, alpha: float, problem: Problem, progress: Progress) -> PruningPath:
    """A teacher's verdicts soon run out of splits, so real rows give the larger sizes, all cut before `alpha`."""
    top, own_alphas = path.at(0), path.alphas[path.alphas > 0]
    least = _SHARE_WORTH_OFFERING * path.losses[0]
    # Locks mark what is settled, and keep the student's splits out of the new splits' alphas.
    is_settled = top.nodes.locked | ~top.shape.is_leaf | (node_losses(top) <= least)
    full = grown_on(
        replace(top.nodes, locked=is_settled), problem, least * problem.target.errors_per_loss, progress
    )
    alphas = np.minimum(PruningPath(full).alphas, 1) * own_alphas.min(initial=alpha) / 2
    locked = full.nodes.locked.copy()
    alphas[locked & ~full.shape.is_leaf], locked[full.nodes.locked] = own_alphas, top.nodes.locked[is_settled]
    return PruningPath(replace(full, nodes=replace(full.nodes, locked=locked)), alphas)


def _path(nodes: Nodes, rows: Problem, problem: Problem) -> PruningPath:
    """By the student's `rows`, of those splits that leave enough of the problem's on each side."""
    tree = replace(rows.tree(nodes), target=rows.target.unshrunk())
    counts = tree.counts if rows is problem else tree.target.weight(tally(tree, problem))
    if len(kept := _with_enough_rows(tree, counts, problem.min_rows)) < len(tree):
        tree = replace(kept, nodes=replace(kept.nodes, stats=tally(kept, rows)))
    return PruningPath(tree)


def _with_enough_rows(tree: Tree, counts: Floats, least: float) -> Tree:
    """A split that leaves too few real rows on one side gives its place to the other. Locked splits stay."""
    shape = tree.shape
    splits = np.flatnonzero(~shape.is_leaf & ~tree.nodes.locked)
    left, right = splits + 1, shape.end[splits + 1]
    smaller = np.where(counts[left] < counts[right], left, right)
    is_thin = np.zeros(len(tree), bool)
    is_thin[smaller] = counts[smaller] < least * (1 - 1e-9)
    is_idle = shape.sums_over_children(is_thin) > 0
    return replace(tree, nodes=tree.nodes.kept(~(is_thin | is_idle | shape.beneath(is_thin))))
