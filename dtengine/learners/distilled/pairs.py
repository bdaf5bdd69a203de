"""Finding two inputs that tell nothing alone and much together, which no greedy choice or forest stumbles on."""

from dataclasses import replace

import numpy as np

from dtengine.grow.grower import Growth, grow
from dtengine.grow.problem import Problem
from dtengine.grow.task import GrowTask
from dtengine.learners.distilled.branch import Branch
from dtengine.learners.distilled.improve import alternate
from dtengine.progress import Progress
from dtengine.tree.tree import Tree

_MOST_CELLS = 6_000_000
_ROWS = 3000
_LEAST_SHARE_IN_A_BRANCH = 0.08
_BITS_BEYOND_CHANCE = 30.0


def hidden_root(problem: Problem, progress: Progress) -> Tree | None:
    """A locked first split, if two levels from it gain over twice what the two greedy levels do."""
    n_inputs, deepest = len(problem.inputs), problem.settings.max_depth
    affordable = min(_MOST_CELLS // n_inputs**2, _ROWS)
    is_free = not (problem.costs or problem.locked_prefix) and (deepest is None or deepest > 1)
    if n_inputs < 3 or affordable < _BITS_BEYOND_CHANCE or not is_free:
        return None
    share = affordable / len(problem)
    sample = problem.part(problem.resampler.sample(share)) if share < 1 else problem
    # A first split that gains nothing lands anywhere, so keep it from the ends, where its children are too small.
    sample = sample.using(min_support=_LEAST_SHARE_IN_A_BRANCH)
    greedy, *forced = grow(
        [GrowTask(sample, levels=2, first=first) for first in range(-1, n_inputs)], progress
    )
    bits = [_bits_gained(sample, growth) for growth in forced]
    if max(bits) < 2 * _bits_gained(sample, greedy) + _BITS_BEYOND_CHANCE:
        return None
    branch = Branch(problem, 0.0, np.arange(len(problem)), forced[int(np.argmax(bits))].nodes)
    branch.nodes, loss = branch.counted(branch.nodes), np.inf
    while (now := branch.total(branch.nodes)) < loss:
        alternate([branch], progress.part(1, 1))
        for child, stump in zip(
            branch.divide(), grow([c.task(levels=1) for c in branch.children]), strict=True
        ):
            child.take_best([stump.nodes])
        branch.nodes, branch.children, loss = branch.assembled(), [], now
    locked = (np.arange(len(branch.nodes)) == 0) & (branch.nodes.n_branches > 0)
    return problem.tree(replace(branch.nodes, locked=locked))


def _bits_gained(problem: Problem, growth: Growth) -> float:
    rows = problem.target.weight(growth.nodes.stats) * problem.ess_per_weight
    return float(problem.target.bits(np.nan_to_num(growth.gains)) @ rows)
