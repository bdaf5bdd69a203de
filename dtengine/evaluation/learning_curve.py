"""Whether more rows would help: the method on growing samples of its training rows."""

from functools import partial

import numpy as np
import pandas as pd

from dtengine.evaluation.plan import EvaluationPlan, at_most
from dtengine.evaluation.validation import FEWEST_ROWS, validate_rounds
from dtengine.grow.problem import Problem
from dtengine.learners.fit import solve
from dtengine.progress import SILENT, Progress
from dtengine.tree.tree import Tree

_SHARES = (1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1)


def learning_curve(plan: EvaluationPlan, progress: Progress = SILENT) -> pd.DataFrame:
    """For each number of rows: accuracy or RMSE on unseen rows, its interval, and that on training rows."""
    most = max(len(training) for training, _ in plan.rounds)
    sizes = sorted({min(max(round(share * most), FEWEST_ROWS), most) for share in _SHARES})
    ends = np.cumsum([0, *sizes]) / sum(sizes)
    points = []
    for number, size in enumerate(sizes):
        rounds = [(at_most(training, size), scored) for training, scored in plan.rounds]
        learn = partial(_grown, {})
        unseen = plan.score(learn, progress.part(*ends[number : number + 2]), rounds).headline
        seen = validate_rounds("", [(each, each) for each, _ in rounds], learn=learn).score
        points.append((size, *unseen.estimate, seen, unseen.guess))
    return pd.DataFrame(points, columns=["rows", "unseen", "low", "high", "training", "guess"])


def _grown(trees: dict[Problem, Tree], training: Problem, progress: Progress) -> Tree:
    if training not in trees:
        trees[training] = solve(training, progress).tree
    return trees[training]
