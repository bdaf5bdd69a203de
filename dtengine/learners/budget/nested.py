"""Many trees of different cost, each scored on rows it never saw, and a check on choosing among them."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from dtengine.grow.problem import Problem
from dtengine.grow.tally import tally
from dtengine.kernels.compiled import Flags, Floats
from dtengine.learners.budget.cost_bias import CostBias, dearest_price, grow_leaning
from dtengine.progress import Progress
from dtengine.prune.bottom_up import best_leaves, prune_by_loss, sum_over
from dtengine.prune.path import limit_leaves
from dtengine.resampling.resampler import Stream
from dtengine.tree.nodes import Cut
from dtengine.tree.tree import Tree

_LEANINGS = (CostBias(1.0, 0.0), CostBias(1.0), CostBias(0.2), CostBias(0.02), CostBias(0.02, 2.0))
_LEAF_CHARGES = np.array([1.2, 0.4, 0.12, 0.04, 0.01])
"""In the root's loss per row, times the square root of the number of rows."""
_TEST_CHARGES = np.array([0, *np.geomspace(0.02, 30, 10)])
"""What the dearest test is charged, in the root's loss per row."""
_NEGLIGIBLE_SHARE = 2e-4
"""A node with less of the root's loss is not split. On a large table, such nodes would be most of the work."""
_FIVE_FOLDS_UP_TO = 5000
_TWO_REPEATS_UP_TO = 1000
_NESTED_UP_TO = 200_000
"""Of more rows, a third are enough to tell the members apart."""


@dataclass(frozen=True, eq=False)
class Family:
    """The trees made from one set of rows. Every family has the same members in the same order."""

    grown: list[Tree]
    leaves: list[Flags]

    @classmethod
    def of(cls, problem: Problem, progress: Progress) -> "Family":
        grown, leaves, dearest = [], [], dearest_price(problem)
        least_loss = _NEGLIGIBLE_SHARE * problem.loss_of_guessing * problem.weight
        for full in grow_leaning(problem, _LEANINGS, progress, least_loss):
            progress.check()
            losses = _losses(full, full.nodes.stats)
            per_row = losses[0] / full.counts[0]
            per_leaf = _LEAF_CHARGES * per_row * np.sqrt(full.counts[0] / problem.ess_per_weight)
            # Every member lies within the one that is charged least, which is far smaller than the full tree.
            tree = prune_by_loss(full, losses + per_leaf.min(), Cut.COST_COMPLEXITY, losses[0] or 1.0)
            tree = limit_leaves(tree, problem.settings.max_leaves or tree.n_leaves)
            for_tests = _TEST_CHARGES[:, None] * per_row * tree.counts * (tree.costs_to_reach / dearest)
            as_leaf = _losses(tree, tree.nodes.stats) + for_tests + per_leaf[:, None, None]
            # The first member is the smallest tree there can be.
            as_leaf = np.vstack([np.zeros(len(tree)), as_leaf.reshape(-1, len(tree))])
            grown.append(tree)
            leaves.append(best_leaves(tree, as_leaf))
        return cls(grown, leaves)

    def member(self, index: int) -> tuple[Tree, Flags]:
        """A grown tree, and the nodes at which this member ends."""
        which, pruning = divmod(index, len(self.leaves[0]))
        return self.grown[which], self.leaves[which][pruning]

    def costs(self) -> Floats:
        """What each member's own rows pay for tests, on average."""
        return self._sums([tree.costs_to_reach * tree.counts / tree.counts[0] for tree in self.grown])

    def losses(self, rows: Problem) -> Floats:
        return self._sums([_losses(tree, tally(tree, rows)) for tree in self.grown])

    def _sums(self, per_node: list[Floats]) -> Floats:
        return np.concatenate([sum_over(*each) for each in zip(self.leaves, per_node, strict=True)])


@dataclass(frozen=True, eq=False)
class Trials:
    """Nested cross-validation. The last axis of each array runs over a family's members."""

    family: Family
    """Made from all rows."""
    costs: Floats
    """By fold, of the family made without it."""
    losses: Floats
    """By fold, on that fold, of the family made without it."""
    inner_losses: Floats
    """By fold, cross-validated among the other folds alone."""

    @classmethod
    def of(cls, problem: Problem, progress: Progress) -> "Trials":
        problem = problem.with_settings_fixed()
        if problem.resampler.units > _NESTED_UP_TO:
            return cls(Family.of(problem, progress.part(0, 0.6)), *_held_out(problem, progress.part(0.6, 1)))
        n_repeats = 2 if len(problem) <= _TWO_REPEATS_UP_TO else 1
        whole, share = Family.of(problem, progress.part(0, 0.1)), 0.9 / n_repeats
        repeats = [
            _nested(
                problem, Stream.FRONTIER + each, progress.part(0.1 + each * share, 0.1 + (each + 1) * share)
            )
            for each in range(n_repeats)
        ]
        costs, losses, inner_losses = map(np.concatenate, zip(*repeats, strict=True))
        return cls(whole, costs, losses / n_repeats, inner_losses)

    def unseen_loss(self, budget: float) -> float:
        """The loss of taking the best tree within a budget, on rows that had no part in the choice."""
        limits = np.maximum(budget, self.costs.min(axis=1, keepdims=True)) * (1 + 1e-9)
        inner = np.where(self.costs <= limits, self.inner_losses, np.inf)
        chosen = np.argmax(inner <= inner.min(axis=1, keepdims=True) * (1 + 1e-9), axis=1)
        return float(self.losses[np.arange(len(chosen)), chosen].sum())


def _nested(problem: Problem, stream: int, progress: Progress) -> tuple[Floats, Floats, Floats]:
    """A family made without two folds serves as an inner round for each of them."""
    n_folds = min(5 if len(problem) <= _FIVE_FOLDS_UP_TO else 3, problem.resampler.units)
    folds = problem.resampler.folds(n_folds, stream)
    held_out = [problem.part(folds == fold) for fold in range(n_folds)]
    pairs = (
        list(combinations(range(n_folds), 2)) if n_folds > 2 else []
    )  # two groups leave none to learn from
    n_steps = n_folds + len(pairs)
    steps = (progress.part(done / n_steps, (done + 1) / n_steps) for done in range(n_steps))
    costs, losses = [], []
    for fold in range(n_folds):
        family = Family.of(problem.part(folds != fold), next(steps))
        costs.append(family.costs())
        losses.append(family.losses(held_out[fold]))
    inner_losses = np.zeros_like(losses)
    for first, second in pairs:
        family = Family.of(problem.part((folds != first) & (folds != second)), next(steps))
        inner_losses[first] += family.losses(held_out[second])
        inner_losses[second] += family.losses(held_out[first])
    return np.array(costs), np.array(losses), inner_losses


def _held_out(problem: Problem, progress: Progress) -> tuple[Floats, Floats, Floats]:
    """One family is made without two folds of six, each of which does the choosing for the other."""
    folds = problem.resampler.folds(6, Stream.FRONTIER)
    family = Family.of(problem.part(folds >= 2), progress)
    losses = np.array([family.losses(problem.part(folds == fold)) for fold in range(2)])
    # The losses are scaled up to all rows, by what a guess loses on each.
    whole, own = (
        problem.target.reference_loss(each.answers, each.weights)[1]
        for each in (problem, problem.part(folds < 2))
    )
    losses *= whole / own if own else 3
    return np.array([family.costs()] * 2), losses, losses[::-1]


def _losses(tree: Tree, stats: Floats) -> Floats:
    """Of mistakes alone."""
    return tree.target.losses(stats, tree.target.forecasts(tree))
