"""Which attributes a tree leans on."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dtengine.evaluation.metrics import lead
from dtengine.evaluation.plan import EvaluationPlan, at_most
from dtengine.evaluation.validation import Predictions, Validation, predictions_of
from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Floats
from dtengine.objectives.regression import SQUARED_ERROR
from dtengine.progress import SILENT, Progress
from dtengine.stats.information import x_log_x
from dtengine.tree.tree import Tree

OTHER_TREES = (
    "The shuffling uses the trees that were grown without the test rows, which may test other attributes."
)
"""For a trial that is not blind to its model."""
_MOST_SCORED = 50_000


def gain_shares(tree: Tree) -> Floats:
    """For each input, its share of the entropy or squared error that the splits remove in training."""
    if tree.target.is_numeric:
        impurity = tree.nodes.stats[:, SQUARED_ERROR]
    else:
        weights = tree.target.balanced(tree.nodes.stats)
        impurity = x_log_x(weights.sum(axis=1)) - x_log_x(weights).sum(axis=1)
    splits = ~tree.shape.is_leaf
    removed = np.maximum(impurity - tree.shape.sums_over_children(impurity), 0)[splits]
    gains = np.bincount(tree.nodes.attribute[splits], removed, len(tree.inputs))
    return gains / (gains.sum() or 1.0)


def importance(trial: EvaluationPlan, tree: Tree, progress: Progress = SILENT) -> pd.DataFrame:
    """For each input: how much worse unseen rows do with it shuffled, and its share of this tree's gain."""
    rounds = [(training, at_most(scored, _MOST_SCORED)) for training, scored in trial.rounds]
    step = 0.8 / len(rounds)
    trees = {
        training: trial.learn(training, progress.part(i * step, (i + 1) * step))
        for i, (training, _) in enumerate(rounds)
    }

    def scored_with(shuffled: int | None) -> Validation:
        return trial.score(lambda training, _: _Shuffling(trees[training], shuffled), SILENT, rounds)

    intact, names = scored_with(None), [each.name for each in trial.problem.inputs]
    tested = {name for each in trees.values() for name in each.tested}
    losses = np.zeros((len(names), 3))
    for index, name in enumerate(names):
        progress.report(0.8 + 0.2 * index / len(names))
        if name in tested:
            losses[index] = lead(intact, scored_with(index))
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
