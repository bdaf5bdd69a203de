"""Permutation importance (Breiman, Random Forests, 2001), beside each attribute's share of the gain."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dtengine.evaluation.plan import EvaluationPlan, at_most
from dtengine.evaluation.validation import Predictions, Validation, predictions_of
from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Floats
from dtengine.progress import SILENT, Progress
from dtengine.tree.losses import input_gains
from dtengine.tree.tree import Tree

OTHER_TREES = (
    "The shuffling uses the trees that were grown without the test rows, which may test other attributes."
)
"""For a plan whose scored rows had a part in its model."""
_MOST_SCORED = 50_000


def gain_shares(tree: Tree) -> Floats:
    """For each input, its share of the impurity that the splits remove in training."""
    gains = input_gains(tree)
    return gains / (gains.sum() or 1.0)


def importance(plan: EvaluationPlan, tree: Tree, progress: Progress = SILENT) -> pd.DataFrame:
    """For each input: how much worse unseen rows do with it shuffled, and its share of this tree's gain."""
    rounds = [(training, at_most(scored, _MOST_SCORED)) for training, scored in plan.rounds]
    step = 0.8 / len(rounds)
    trees = {
        training: plan.learn(training, progress.part(i * step, (i + 1) * step))
        for i, (training, _) in enumerate(rounds)
    }

    def scored_with(shuffled: int | None) -> Validation:
        return plan.score(lambda training, _: _Shuffling(trees[training], shuffled), SILENT, rounds)

    intact, names = scored_with(None), [each.name for each in plan.problem.inputs]
    tested = {name for each in trees.values() for name in each.tested}
    losses = np.zeros((len(names), 3))
    for index, name in enumerate(names):
        progress.report(0.8 + 0.2 * index / len(names))
        if name in tested:
            losses[index] = intact.lead_over(scored_with(index))
    frame = pd.DataFrame(losses, columns=["loss", "low", "high"]).assign(gain_share=gain_shares(tree))
    frame.insert(0, "attribute", names)
    return frame.sort_values(["loss", "gain_share"], ascending=False, kind="stable", ignore_index=True)


@dataclass(frozen=True)
class _Shuffling:
    """A tree that is told another row's value for one input."""

    tree: Tree
    shuffled: int | None

    def judge(self, problem: Problem) -> Predictions:
        values = list(problem.values)
        if self.shuffled is not None:
            rng = problem.resampler.random(self.shuffled)
            column = values[self.shuffled] = values[self.shuffled].copy()
            # Drawn from the whole column, since a small fold has few values to swap.
            column[problem.rows] = rng.choice(column, len(problem))
        return predictions_of(self.tree, replace(problem, values=tuple(values)))
