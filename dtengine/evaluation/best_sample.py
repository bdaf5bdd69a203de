"""A tree from each of several samples, compared on the rows that each has not seen."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dtengine.costs.mistakes import MistakesLike
from dtengine.costs.prices import CostsLike, as_costs
from dtengine.data.table import Rows, as_table
from dtengine.data.text import count_text
from dtengine.errors import DataError
from dtengine.evaluation.rounds import rounds_for
from dtengine.evaluation.scorecards.registry import scorecard_for
from dtengine.evaluation.validation import Validation, validate_rounds
from dtengine.grow.problem import Problem
from dtengine.grow.profiling import profiled
from dtengine.kernels.compiled import Ints
from dtengine.learners.fit import solve
from dtengine.learners.leakage import warned_problem
from dtengine.learners.learner import Model
from dtengine.progress import SILENT, Progress
from dtengine.resampling.resampler import Stream
from dtengine.settings import RANGES, Range, Settings
from dtengine.tree.losses import weighs_total_cost
from dtengine.tree.tree import Tree

SAMPLES, SHARES = Range(2, 50, whole=True), Range(0.0001, 0.7)

_KEPT_ASIDE = 0.2
_FEWEST_IN_A_SAMPLE = 2


@dataclass(frozen=True, eq=False)
class SampleTree:
    """One sample's tree. Its figures are there to choose by, so they are optimistic for the tree that is chosen."""

    model: Model
    rows: Ints
    """The sample, as positions in the table."""
    score: float
    """Accuracy, AUC or RMSE, on the other rows."""
    score_text: str
    loss: float
    """What the best tree has least of, per row: errors as the settings weigh them, cost, log loss or squared error."""

    @property
    def tree(self) -> Tree:
        return self.model.tree

    @property
    def root(self) -> str | None:
        """The attribute that the tree asks about first."""
        split = self.tree.split_at(0)
        return split.attribute.name if split else None


@dataclass(frozen=True, eq=False)
class SampleTrees:
    trials: tuple[SampleTree, ...]
    problem: Problem

    @property
    def best(self) -> int:
        """The position of the tree with the least loss, and of equals the smallest."""
        return min(range(len(self.trials)), key=lambda i: (self.trials[i].loss, self.trials[i].tree.n_leaves))

    @property
    def tree(self) -> Tree:
        return self.trials[self.best].tree

    @property
    def summary(self) -> str:
        grown, aside = len(self.trials[0].rows), len(self.problem.kept_aside or ())
        return (
            f"Each tree was grown on {count_text(grown, 'row')} and scored on "
            f"{count_text(len(self.problem) - grown, 'other')}. "
            f"Kept aside, to check the tree that is chosen: {count_text(aside, 'row')}."
        )

    def validation(self, index: int | None = None) -> Validation:
        """The best tree, or another, on the rows that had no part in growing or scoring any of them."""
        tree = self.trials[self.best if index is None else index].model.tree
        return validate_rounds(*rounds_for(self.problem), learn=lambda *_: tree)

    def to_frame(self) -> pd.DataFrame:
        score = scorecard_for(self.problem.target).key
        return pd.DataFrame(
            {"sample": i + 1, "root": each.root, "leaves": each.tree.n_leaves, "depth": each.tree.depth}
            | {score: each.score, "best": i == self.best}
            for i, each in enumerate(self.trials)
        )


def best_of_samples(
    rows: Rows,
    target: str,
    samples: int = 5,
    share: float = 0.1,
    *,
    draw: int = 0,
    costs: CostsLike = None,
    error_cost: MistakesLike | None = None,
    progress: Progress = SILENT,
    **settings: Any,
) -> SampleTrees:
    """Grow a tree on each of `samples` samples of this share of the rows. The keywords are those of `fit`.

    A fifth of the rows, or `test_share`, is first kept aside, to check the tree that is chosen.
    Another `draw` gives other samples, with the same rows kept aside.
    """
    for name, value, allowed in (
        ("samples", samples, SAMPLES),
        ("share", share, SHARES),
        ("draw", draw, RANGES["seed"]),
    ):
        if not allowed.holds(value):
            raise DataError(f"{name} must be {allowed}, not {value!r}.")
    chosen = Settings().changed(settings)
    chosen = replace(chosen, test_share=chosen.test_share or _KEPT_ASIDE)
    preparing = progress.part(0, 0.05, "Preparing the columns")
    table = as_table(rows)
    problem = warned_problem(Problem.of(table, target, chosen, as_costs(costs, error_cost), preparing), table)
    size = _sample_size(problem, share)
    trials = [
        _sample_tree(problem, size, draw, i, step.part(0, 1, f"Growing tree {i + 1} of {samples}"))
        for i, step in progress.part(0.05, 1).parts(range(samples))
    ]
    return SampleTrees(tuple(trials), problem)


def _sample_size(problem: Problem, share: float) -> int:
    total = len(problem) + len(problem.kept_aside or ())
    size = round(share * total)
    if size < _FEWEST_IN_A_SAMPLE:
        raise DataError(
            f"{share * 100:g}% of {count_text(total, 'row')} is too few for a tree. Use larger samples."
        )
    if size >= len(problem):
        raise DataError(
            f"Samples of {count_text(size, 'row')} leave none to score the trees on, once "
            f"{total - len(problem):,} are kept aside. Use smaller samples."
        )
    return size


def _sample_tree(problem: Problem, size: int, draw: int, index: int, progress: Progress) -> SampleTree:
    is_drawn = problem.resampler.sample(size / len(problem), Stream.SAMPLES * (draw + 1) + index)
    sample = problem.part(is_drawn)
    grown = solve(sample, progress)
    note = f"Grown on sample {index + 1}, so the counts are those of its {count_text(len(sample), 'row')}."
    tree = replace(profiled(grown.tree, sample), notes=(note, *grown.tree.notes))
    scored = validate_rounds("the other rows", [(sample, problem.part(~is_drawn))], learn=lambda *_: tree)
    model = Model(tree, grown.settings, holdout_fingerprint=problem.holdout_fingerprint)
    target, answers = problem.target, scored.answers
    losses = (
        target.forecast_losses(answers, target.forecasts(scored)) + weighs_total_cost(tree) * scored.costs
    )
    loss = float(np.average(losses, weights=target.balanced_weights(answers, scored.weights)))
    return SampleTree(model, sample.rows, scored.score, scored.score_text, loss)
