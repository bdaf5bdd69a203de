"""Improving a greedy tree from the root down: by lookahead, by subtree raising, and by tree alternating
optimisation (Carreira-Perpiñán and Tavallali 2018).
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from dtengine.data.column import Column
from dtengine.data.kinds import Kind
from dtengine.grow.grower import grow
from dtengine.grow.problem import Problem
from dtengine.grow.task import GrowTask
from dtengine.kernels.compiled import Floats
from dtengine.learners.distilled.branch import ROUNDING, Branch
from dtengine.progress import Progress
from dtengine.settings import Settings
from dtengine.topology import Shape
from dtengine.tree.nodes import Nodes

_FIRST_SPLITS = 4
_NODES_IMPROVED = 32
_PATCH_SHARE = 0.03


def improved(
    rows: Problem,
    real: Problem,
    nodes: Nodes,
    alpha: float,
    looks_ahead: bool,
    progress: Progress,
) -> Nodes:
    """One pass over the nodes nearest the root. `rows` start with the `real` ones."""
    root = Branch(rows, alpha, np.arange(len(rows)), nodes)
    root.nodes = root.pruned(nodes)
    level, done = [root], 0
    while level := sorted(
        (b for b in level if b.loss_as_leaf > 2 * alpha or len(b.nodes) > 1), key=lambda b: -b.loss_as_leaf
    ):
        free = [branch for branch in level if not branch.nodes.locked[0]][: _NODES_IMPROVED - done]
        step = progress.part(done / _NODES_IMPROVED, (done + len(free)) / _NODES_IMPROVED)
        if len(level[0].tested_above) < 2:
            _note_expected(free, real, step.part(0, 0))
        if looks_ahead:
            look_ahead(free, step)
        alternate(free, step.part(1, 1), coarsely=looks_ahead)
        for branch in free:
            step.check()
            raise_subtrees(branch)
        done += len(free)
        level = [child for branch in level for child in branch.divide()] if done < _NODES_IMPROVED else []
    return root.assembled()


def _note_expected(branches: list[Branch], real: Problem, progress: Progress) -> None:
    branches = [branch for branch in branches if branch.positions[0] < len(real)]
    tasks = [
        GrowTask(real, (b.positions[b.positions < len(real)], 1.0), b.tested_above, levels=1)
        for b in branches
    ]
    for branch, stump in zip(branches, grow(tasks, progress), strict=True):
        branch.expected = int(stump.nodes.attribute[0])


def raise_subtrees(branch: Branch) -> None:
    """A split may be worth less than its leaf, since one of its subtrees would do for all of its rows."""
    if len(branch.nodes) > 3:
        branch.take_best([branch.counted(nodes) for nodes in branch.subtrees() if len(nodes) > 1])


def look_ahead(branches: list[Branch], progress: Progress) -> None:
    """Try the few best first splits, finish each greedily, and keep the best subtree."""
    stumps = grow([branch.task(levels=1, rates_all=True) for branch in branches], progress.part(0, 0.1))
    tasks = []
    for branch, stump in zip(branches, stumps, strict=True):
        # The grower stops by errors, which tell little of a loss in bits or money. There, go one level deeper than now.
        per_loss, deepest = branch.problem.target.errors_per_loss, branch.problem.settings.max_depth
        levels = (
            None
            if per_loss == 1 or deepest is not None
            else int(Shape(branch.nodes.n_branches).depth.max()) + 1
        )
        best = np.argsort(-stump.merits, kind="stable")[:_FIRST_SPLITS]
        firsts = [
            each for each in dict.fromkeys([*best, branch.expected]) if each >= 0 and len(stump.nodes) > 1
        ]
        # A node that loses less than two leaves cost cannot pay for a split.
        start = branch.task(levels=levels, least_loss=2 * branch.alpha * per_loss)
        tasks.append([replace(start, first=each) for each in firsts if stump.merits[each] > -ROUNDING])
    grown = iter(grow([task for own in tasks for task in own], progress.part(0.1, 1)))
    for branch, own in zip(branches, tasks, strict=True):
        branch.take_best([next(grown).nodes for _ in own])


def alternate(branches: list[Branch], progress: Progress, coarsely: bool = False) -> None:
    """With both subtrees held fixed, find the split that sends the most rows to the one that suits them better.

    Small splits below may only patch a misplaced threshold, and so hide it. A coarse turn overlooks them.
    """
    regrets = [(branch, _regrets(branch, coarsely)) for branch in branches if len(branch.nodes) > 3]
    if not (regrets := [(branch, regret) for branch, regret in regrets if regret.any()]):
        return
    problem = branches[0].problem
    sides = np.zeros(len(problem.outcome), np.int32)
    for branch, regret in regrets:
        sides[problem.rows[branch.positions]] = regret > 0
    outcome = Column(name="side", kind=Kind.CATEGORY, labels=pd.Index([False, True]), values=sides)
    plain = Settings(method="cart", criterion="gain", min_leaf=0, weight_kind="counts")
    sorting = replace(problem.under(plain, None), outcome=outcome, task="classification")
    tasks = [
        GrowTask(
            sorting,
            (branch.positions[regret != 0], np.abs(regret[regret != 0])),
            levels=1,
            by_errors=True,
            # Another input would have another direction.
            candidates=branch.nodes.attribute[:1].tolist() if problem.settings.monotone else None,
        )
        for branch, regret in regrets
    ]
    for (branch, _), stump in zip(regrets, grow(tasks, progress), strict=True):
        if len(stump.nodes) > 1:
            subtrees, sent = branch.subtrees(), stump.nodes.stats[1:]
            is_crossed = sent[0, 1] + sent[1, 0] > sent[0, 0] + sent[1, 1]
            split = replace(stump.nodes.between(0, 1), stats=branch.nodes.stats[:1])
            nodes = branch.counted(Nodes.joined([split, *subtrees[:: -1 if is_crossed else 1]]))
            if (
                problem.target.weight(nodes.stats[[1, len(subtrees[int(is_crossed)]) + 1]]).min()
                >= problem.min_rows
            ):
                branch.take_best([nodes])


def _regrets(branch: Branch, coarsely: bool) -> Floats:
    """For each row, how much more it loses on the left than on the right."""
    nodes = branch.nodes
    if (
        coarsely
        and len(coarse := branch.pruned(nodes, branch.alpha + _PATCH_SHARE * branch.loss_as_leaf)) > 1
    ):
        nodes = coarse
    rows, tree, target = branch.rows, branch.problem.tree(nodes), branch.problem.target
    forecasts = target.forecasts(tree)
    left, right = (
        target.forecast_losses(rows.answers, forecasts[leaves])
        for leaves in (rows.route(tree, child).leaf for child in tree.shape.children(0))
    )
    return target.balanced_weights(rows.answers, left - right)
