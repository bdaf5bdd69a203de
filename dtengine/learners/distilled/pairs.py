"""Finding two inputs that tell nothing alone and much together, which no greedy choice or forest stumbles on."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from dtengine.data.column import Column
from dtengine.data.kinds import Kind
from dtengine.grow.full_tree import task_at
from dtengine.grow.grower import Growth, grow
from dtengine.grow.problem import Problem
from dtengine.grow.tally import recounted
from dtengine.grow.task import GrowTask
from dtengine.kernels.compiled import Floats
from dtengine.progress import Progress
from dtengine.settings import Settings
from dtengine.tree.nodes import Nodes
from dtengine.tree.tree import Tree

_MOST_CELLS, _MOST_ROWS = 6_000_000, 2000
_LEAST_SHARE_IN_A_BRANCH = 0.08
_BITS_BEYOND_CHANCE = 30.0
_TURNS = 3


def hidden_pairs(problem: Problem, progress: Progress) -> Tree | None:
    """Locked splits that lead to such pairs, if there are any."""
    if len(problem.inputs) < 3 or problem.costs or problem.locked_prefix:
        return None
    deepest = problem.settings.max_depth
    nodes = _leading_splits(problem, math.inf if deepest is None else deepest, True, progress.part(1, 1))
    return problem.tree(replace(nodes, locked=nodes.n_branches > 0)) if nodes else None


def _leading_splits(problem: Problem, levels: float, may_pass: bool, progress: Progress) -> Nodes | None:
    """It goes down where most doubt is left, and `may_pass` one ordinary split before each hidden one."""
    hidden = _hidden_split(problem, progress) if levels >= 2 else None
    split = hidden or (_stump(GrowTask(problem)) if may_pass and levels > 2 else None)
    if split is None or len(split) == 1:
        return None
    child = 1 + int(problem.target.impurities(split.stats[1:]).argmax())
    rows = problem.part(problem.route(problem.tree(split)).leaf == child)
    if below := _leading_splits(rows, levels - 1, hidden is not None, progress):
        return Nodes.joined([split.between(0, child), below, split.between(child + 1, len(split))])
    return hidden


def _hidden_split(problem: Problem, progress: Progress) -> Nodes | None:
    """A first split from which two levels gain over twice what any two inputs could, taken one by one."""
    n_inputs = len(problem.inputs)
    affordable = min(_MOST_CELLS // n_inputs**2, _MOST_ROWS, len(problem))
    if affordable < _BITS_BEYOND_CHANCE:
        return None
    sample = problem.part(problem.resampler.sample(affordable / len(problem)))
    # A first split that gains nothing lands anywhere, so keep it from the ends, where its children are too small.
    sample = sample.using(min_support=max(_LEAST_SHARE_IN_A_BRANCH, problem.settings.min_support or 0))
    forced = grow([GrowTask(sample, levels=2, first=each) for each in range(n_inputs)], progress)
    by_node = [_bits_gained(sample, growth) for growth in forced]
    bits, alone = [each.sum() for each in by_node], max(each[0] for each in by_node)
    if max(bits) < 2 * 2 * alone + _BITS_BEYOND_CHANCE:
        return None
    return _placed(forced[int(np.argmax(bits))].nodes, problem)


def _placed(pair: Nodes, problem: Problem) -> Nodes | None:
    """The first split, once it and those below it have each been fitted to the other a few times."""
    for _ in range(_TURNS):
        root = _root_between_subtrees(pair, problem)
        if root is None or problem.target.weight(root.stats).min() < problem.min_rows:
            return None
        tree = problem.tree(root)
        below = [_stump(task_at(problem, tree, problem.route(tree), child)) for child in (1, 2)]
        pair = Nodes.joined([root.between(0, 1), *below])
    return root


def _root_between_subtrees(nodes: Nodes, problem: Problem) -> Nodes | None:
    """The split of the root's input that best sends each row to the subtree that suits it.

    This is one step of tree alternating optimisation (Carreira-Perpiñán and Tavallali 2018).
    """
    tree, target = recounted(problem.tree(nodes), problem), problem.target
    left, right = (
        target.forecast_losses(problem.answers, target.forecasts(tree)[problem.route(tree, child).leaf])
        for child in tree.shape.children(0)
    )
    sides = np.zeros(len(problem.outcome), np.int32)
    sides[problem.rows] = left > right
    outcome = Column(name="side", kind=Kind.CATEGORY, labels=pd.Index([False, True]), values=sides)
    plain = Settings(method="cart", criterion="gain", min_leaf=0, weight_kind="counts")
    sorting = replace(problem.under(plain, None), outcome=outcome, task="classification")
    matters = np.flatnonzero(left != right)
    if not len(matters):
        return None
    split = _stump(GrowTask(sorting, (matters, np.abs(left - right)[matters]), first=int(nodes.attribute[0])))
    if len(split) == 1:
        return None
    return recounted(problem.tree(replace(split, stats=np.zeros((len(split), target.width)))), problem).nodes


def _stump(task: GrowTask) -> Nodes:
    return grow([replace(task, levels=1)])[0].nodes


def _bits_gained(problem: Problem, growth: Growth) -> Floats:
    rows = problem.target.weight(growth.nodes.stats) * problem.ess_per_weight
    return problem.target.bits(np.nan_to_num(growth.gains)) * rows
