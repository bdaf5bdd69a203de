"""Finding two inputs that tell nothing alone and much together, which no greedy choice or forest stumbles on."""

from dataclasses import replace

import numpy as np

from dtengine.grow.grower import Growth, grow
from dtengine.grow.problem import Problem
from dtengine.grow.task import GrowTask
from dtengine.kernels.compiled import Floats
from dtengine.learners.distilled.branch import Branch
from dtengine.learners.distilled.improve import refit
from dtengine.progress import Progress
from dtengine.tree.tree import Tree

_MOST_CELLS = 6_000_000
_FEWEST_ROWS, _MOST_ROWS = 150, 3000
_LEAST_SHARE_IN_A_BRANCH = 0.08
_TIMES_GREEDY = 2.0
_BITS_BEYOND_CHANCE = 30.0
_REFITS = 3


def hidden_root(problem: Problem, progress: Progress) -> Tree | None:
    """A locked first split, if two levels from it gain far more than the two greedy levels do."""
    n_inputs, deepest = len(problem.inputs), problem.settings.max_depth
    affordable = min(_MOST_CELLS // n_inputs**2, _MOST_ROWS)
    if n_inputs < 3 or affordable < _FEWEST_ROWS or (deepest is not None and deepest < 2):
        return None
    sample = (
        problem
        if len(problem) <= affordable
        else problem.part(problem.resampler.sample(affordable / len(problem)))
    )
    # A first split that gains nothing lands anywhere, so keep it from the ends, where its children are too small.
    sample = sample.using(min_support=_LEAST_SHARE_IN_A_BRANCH)
    greedy, *forced = grow(
        [GrowTask(sample, levels=2, first=first) for first in range(-1, n_inputs)], progress
    )
    bits = [_bits_gained(sample, growth) for growth in forced]
    if max(bits) < _TIMES_GREEDY * _bits_gained(sample, greedy) + _BITS_BEYOND_CHANCE:
        return None
    branch = Branch(problem, 0.0, np.arange(len(problem)), forced[int(np.argmax(bits))].nodes)
    branch.nodes = branch.counted(branch.nodes)
    for _ in range(_REFITS):
        refit([branch], progress.part(1, 1))
        for child, growth in zip(
            branch.divide(), grow([c.task(levels=1) for c in branch.children]), strict=True
        ):
            child.take_best([growth.nodes])
        branch.nodes, branch.children = branch.assembled(), []
    locked = (np.arange(len(branch.nodes)) == 0) & (branch.nodes.n_branches > 0)
    return problem.tree(replace(branch.nodes, locked=locked))


def _bits_gained(problem: Problem, growth: Growth) -> float:
    weights = problem.target.weight(growth.nodes.stats) * problem.ess_per_weight
    gains: Floats = np.nan_to_num(growth.gains)
    if problem.target.is_numeric:
        gains = -np.log2(np.maximum(1 - gains, 1e-9)) / 2
    return float(gains @ weights)
