"""Improving a greedy tree from the root down, by looking ahead and by refitting splits."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dtengine.data.column import Column
from dtengine.data.kinds import Kind
from dtengine.grow.grower import grow
from dtengine.grow.problem import Problem
from dtengine.grow.task import GrowTask
from dtengine.kernels.compiled import Floats
from dtengine.learners.distilled.branch import Branch
from dtengine.objectives.regression import MEAN
from dtengine.progress import Progress
from dtengine.tree.nodes import Nodes

_LEVELS_READ_FIRST = 2
_PATCH_SHARE = 0.03


def improved(
    problem: Problem, n_real: int, nodes: Nodes, price: float, rivals: int, most: int, progress: Progress
) -> Nodes:
    """One pass over the `most` nodes nearest the root, trying this many first splits at each.

    The problem's first `n_real` rows are real ones.
    """
    root = Branch(problem, price, np.arange(len(problem)), nodes)
    root.nodes = root.pruned(nodes)
    level, done = [root], 0
    while level := sorted((b for b in level if b.loss_as_leaf > 2 * price), key=lambda b: -b.loss_as_leaf)[
        : most - done
    ]:
        step = progress.part(done / most, (done + len(level)) / most)
        if len(level[0].tested_above) < _LEVELS_READ_FIRST:
            _note_expected(level, n_real, step.part(0, 0))
        if rivals:
            look_ahead(level, rivals, step)
        refit(level, step.part(1, 1), coarsely=rivals > 0)
        for branch in level:
            step.check()
            raise_subtrees(branch)
        level, done = [child for branch in level for child in branch.divide()], done + len(level)
    return root.assembled()


def _note_expected(branches: list[Branch], n_real: int, progress: Progress) -> None:
    branches = [branch for branch in branches if branch.positions[0] < n_real]
    tasks = [replace(b.task(levels=1), reaching=(b.positions[b.positions < n_real], 1.0)) for b in branches]
    for branch, stump in zip(branches, grow(tasks, progress), strict=True):
        branch.expected = int(stump.nodes.attribute[0])


def raise_subtrees(branch: Branch) -> None:
    """A split may be worth less than its leaf, since one of its subtrees would do for all of its rows."""
    if len(branch.nodes) > 3:
        branch.take_best([branch.counted(nodes) for nodes in branch.subtrees() if len(nodes) > 1])


def look_ahead(branches: list[Branch], rivals: int, progress: Progress) -> None:
    """Try the few best first splits, finish each greedily, and keep the best whole subtree."""
    stumps = grow([branch.task(levels=1, rates_all=True) for branch in branches], progress.part(0, 0.1))
    tasks = [
        [
            branch.task(first=attribute, least_loss=2 * branch.price)
            for attribute in dict.fromkeys(
                [*np.argsort(-stump.merits, kind="stable")[:rivals], branch.expected]
            )
            if attribute >= 0 and len(stump.nodes) > 1 and stump.merits[attribute] > -np.inf
        ]
        for branch, stump in zip(branches, stumps, strict=True)
    ]
    grown = iter(grow([task for own in tasks for task in own], progress.part(0.1, 1)))
    for branch, own in zip(branches, tasks, strict=True):
        branch.take_best([next(grown).nodes for _ in own])


def refit(branches: list[Branch], progress: Progress, coarsely: bool = False) -> None:
    """With both subtrees held fixed, find the split that sends the most rows to the one that suits them better.

    Small splits below may only patch a misplaced threshold, and so hide it. A coarse refit overlooks them.
    """
    branches = [branch for branch in branches if len(branch.nodes) > 3]
    if not branches:
        return
    problem = branches[0].problem
    regrets = [_loss_left_over_right(branch, coarsely) for branch in branches]
    sides = np.zeros(len(problem.outcome), np.int32)
    for branch, regret in zip(branches, regrets, strict=True):
        sides[problem.rows[branch.positions]] = regret > 0
    outcome = Column(name="side", kind=Kind.CATEGORY, labels=pd.Index([False, True]), values=sides)
    sorting = replace(problem.using(criterion="gain", min_leaf=0), outcome=outcome, task="classification")
    caring = [(branch, regret) for branch, regret in zip(branches, regrets, strict=True) if regret.any()]
    tasks = [
        GrowTask(
            sorting, (branch.positions[regret != 0], np.abs(regret[regret != 0])), levels=1, by_errors=True
        )
        for branch, regret in caring
    ]
    for (branch, _), stump in zip(caring, grow(tasks, progress), strict=True):
        if len(stump.nodes) > 1:
            subtrees, sent = branch.subtrees(), stump.nodes.stats[1:]
            is_crossed = sent[0, 1] + sent[1, 0] > sent[0, 0] + sent[1, 1]
            split = replace(stump.nodes.between(0, 1), stats=branch.nodes.stats[:1])
            branch.take_best([branch.counted(Nodes.joined([split, *subtrees[:: -1 if is_crossed else 1]]))])


def _loss_left_over_right(branch: Branch, coarsely: bool) -> Floats:
    nodes = branch.nodes
    if (
        coarsely
        and len(coarse := branch.pruned(nodes, branch.price + _PATCH_SHARE * branch.loss_as_leaf)) > 1
    ):
        nodes = coarse
    rows, tree, stats = branch.problem.part(branch.positions), branch.problem.tree(nodes), nodes.stats
    leaves = np.array([rows.route(tree, child).leaf for child in tree.shape.children(0)])
    if tree.target.is_numeric:
        left, right = (stats[leaves, MEAN] - rows.answers) ** 2
    else:
        left, right = (stats.argmax(axis=1)[leaves] != rows.answers).astype(np.float64)
    return left - right
