"""Cross-validation and holdout: the whole method is repeated without the rows that it is scored on."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from dtengine.costs.prices import CostsLike
from dtengine.data.table import Rows
from dtengine.data.text import count_text
from dtengine.evaluation.scorecards import Measure, Scorecard, scorecard_for
from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Flags, Floats, Ints
from dtengine.learners.fit import solve
from dtengine.learners.leakage import preprocessing_leakage
from dtengine.learners.learner import Model
from dtengine.objectives.objective import Objective
from dtengine.progress import SILENT, Progress
from dtengine.resampling.resampler import Stream
from dtengine.settings import Settings, WeightKind
from dtengine.stats.intervals import Estimate, Groups, design_effect, mean_interval, wilson_interval
from dtengine.stats.weights import evidence_per_weight, weights_text
from dtengine.tree.tree import Tree

FEWEST_ROWS = 4

_TEN_FOLDS_UP_TO = 300
_FIVE_FOLDS_UP_TO = 10_000
_HELD_OUT_SHARE = 0.2
_CHECKING = "Checking on unseen rows"


class Predictions(NamedTuple):
    """For each row: a class code or number, the probabilities or mean behind it, and what its tests cost."""

    decisions: NDArray[Any]
    estimates: Floats
    costs: Floats


class Predictor(Protocol):
    """Anything but a tree that can be scored like one."""

    def predictions(self, problem: Problem) -> Predictions: ...


Learn = Callable[[Problem, Progress], Tree | Predictor]
Round = tuple[Problem, Problem]
"""The rows to learn from, and the rows to score."""


@dataclass(frozen=True, eq=False)
class Validation:
    """What was predicted for the scored rows. Each array has an entry per such row."""

    target: Objective
    scheme: str
    rows: Ints
    """Positions in the table."""
    answers: NDArray[Any]
    weights: Floats
    guesses: NDArray[Any]
    """The blind guess: one answer for every row."""
    decisions: NDArray[Any]
    estimates: Floats
    costs: Floats
    unseen: bool = True
    """False when these rows helped to make the tree, so that the figures are training figures."""
    weight_kind: WeightKind = "survey"
    round_sizes: tuple[int, ...] = ()
    """How many of the rows each round's tree scored, in order. Empty counts as one round."""
    groups: Groups = None

    @property
    def scorecard(self) -> Scorecard:
        return scorecard_for(self.target)

    @cached_property
    def guessed(self) -> "Validation":
        """With the same answer, and the same estimates, for every row."""
        alike = np.broadcast_to(self.estimates[:1], self.estimates.shape)
        return replace(self, decisions=self.guesses, estimates=alike)

    @cached_property
    def effective_rows(self) -> float:
        """By the weights alone."""
        return float(self.weights.sum()) * evidence_per_weight(self.weights, self.weight_kind)

    @property
    def errors(self) -> Floats:
        """For each row its squared error, or 1 if its class is wrong, whatever that costs."""
        return self.target.errors(self.answers, self.decisions)

    @cached_property
    def accuracy(self) -> float:
        return self._mean(self.decisions == self.answers)

    @property
    def majority_accuracy(self) -> float:
        return self.guessed.accuracy

    @cached_property
    def rmse(self) -> float:
        return math.sqrt(self._mean(self.errors))

    @property
    def mean_guess_rmse(self) -> float:
        return self.guessed.rmse

    @cached_property
    def mean_cost(self) -> float:
        """Of the tests alone."""
        return self._mean(self.costs)

    @cached_property
    def mean_error_cost(self) -> float:
        matrix = self.target.error_costs
        return 0.0 if matrix is None else self._mean(matrix[self.answers, self.decisions])

    @property
    def frontier_accuracy(self) -> float:
        """On the cost frontier's scale: 1 for no loss, and 0 for the objective's reference loss."""
        target, answers = self.target, self.answers
        loss = target.balanced_weights(answers, self.weights) @ target.forecast_losses(
            answers, target.forecasts(self)
        )
        return float(1 - loss / (target.reference_loss(answers, self.weights)[1] or 1.0))

    @cached_property
    def score(self) -> float:
        """The headline figure, such as accuracy or RMSE."""
        return self.scorecard.score(self)

    @property
    def score_text(self) -> str:
        return self.scorecard.score_text(self.score)

    @cached_property
    def headline(self) -> Measure:
        return self.scorecard.headline(self)

    @cached_property
    def beats_guess(self) -> bool:
        return self.lead_over(self.guessed).low > 0

    @property
    def rows_text(self) -> str:
        return "unseen rows" if self.unseen else "training rows"

    @cached_property
    def basis(self) -> str:
        """The scheme, and the kind of weights if there are any."""
        return self.scheme + f", with {weights_text(self.weight_kind)}" * bool((self.weights != 1).any())

    @cached_property
    def summary(self) -> str:
        return f"{self.score_text} on {self.rows_text} ({self.basis}); {self.scorecard.guess_text(self)}"

    def figures(self) -> dict[str, Any]:
        names = "mean_cost", "mean_error_cost", "weight_kind"
        figures = self.scorecard.figures(self) | {name: getattr(self, name) for name in names}
        return {"scheme": self.scheme, "unseen": self.unseen, "rows": len(self.rows)} | figures

    def lead_over(self, other: "Validation") -> Estimate:
        return self.scorecard.lead(self, other)

    def mean_of(self, values: Floats) -> Estimate:
        return mean_interval(values, self.weights, self.effective_rows, self.groups)

    def share_of(self, hits: Flags, among: NDArray[Any] | slice = slice(None)) -> Estimate:
        """The share of hits among all rows or some, with Wilson's interval for what those rows are worth."""
        hits, weights = hits[among], self.weights[among]
        share = float(np.average(hits, weights=weights))
        count = float(weights.sum()) * evidence_per_weight(weights, self.weight_kind)
        count /= design_effect(hits, weights, None if self.groups is None else self.groups[among])
        return Estimate(share, *wilson_interval(share * count, count))

    def amount_of(self, values: Floats) -> Estimate:
        """A mean that cannot be negative."""
        return self.mean_of(values).through(lambda value: max(value, 0.0))

    def _mean(self, values: NDArray[Any]) -> float:
        return float(np.average(values, weights=self.weights))


def validate(
    rows: Rows,
    target: str,
    settings: Settings,
    costs: CostsLike = None,
    progress: Progress = SILENT,
    model: Model | None = None,
) -> Validation | None:
    """None when there are too few rows to hold any out. A `model` is one built from these same arguments."""
    problem = Problem.of(rows, target, settings, costs, progress.part(0, 0.05, _CHECKING))
    if model and (problem.kept_aside or model.is_edited):
        return validate_model(problem, model)
    problem = problem.remembering(model.searches) if model else problem
    return validate_problem(problem, progress.part(0.05, 1, _CHECKING))


def validate_model(problem: Problem, model: Model) -> Validation:
    """This very tree on the rows kept aside. A person's choices cannot be repeated in folds, so if they saw
    every row, only training figures can be given.
    """
    if problem.kept_aside and model.holdout_fingerprint == problem.holdout_fingerprint:
        scheme, rounds = rounds_for(problem)
        return validate_rounds(scheme, rounds, learn=lambda *_: model.tree)
    return training_figures("shaped by hand", problem, model.tree)


def training_figures(why: str, problem: Problem, learned: Tree | Predictor) -> Validation:
    return replace(validate_rounds(why, [(problem, problem)], learn=lambda *_: learned), unseen=False)


def validate_problem(
    problem: Problem, progress: Progress = SILENT, learn: Learn | None = None
) -> Validation | None:
    if len(problem) < FEWEST_ROWS and not problem.kept_aside:
        return None
    return validate_rounds(*rounds_for(problem), progress, learn)


def validate_rounds(
    scheme: str, rounds: Sequence[Round], progress: Progress = SILENT, learn: Learn | None = None
) -> Validation:
    scored = []
    for (training, held_out), step in progress.parts(rounds):
        learned = learn(training, step) if learn else solve(training, step).tree
        said = (
            predictions_of(learned, held_out) if isinstance(learned, Tree) else learned.predictions(held_out)
        )
        scored.append((held_out.rows, held_out.answers, held_out.weights, *said))
    rows, answers, weights, decisions, estimates, costs = map(np.concatenate, zip(*scored, strict=True))
    first = rounds[0][0]
    # From the scored rows. Under stratification a class is commonest in training just when it is rarest in
    # the test, so each round's training majority would do worse than chance.
    guesses = np.full(len(rows), first.target.guess(answers, weights))
    leak = preprocessing_leakage(first.inputs)
    scheme = f"{scheme}; {leak}" if leak else scheme
    arrays = rows, answers, weights, guesses, decisions, estimates, costs
    sizes, groups = tuple(len(held_out) for _, held_out in rounds), rounds[0][1].groups_of(rows)
    return Validation(first.target, scheme, *arrays, not leak, first.asked.weight_kind, sizes, groups)


def predictions_of(tree: Tree, problem: Problem) -> Predictions:
    visits = problem.route(tree)
    return Predictions(tree.decide(visits), visits.blend(tree.estimates), tree.paid_for(visits))


def rounds_for(
    problem: Problem, cv: int | None = None, share: float | None = None
) -> tuple[str, list[Round]]:
    """A scheme in words, and its rounds: `cv` folds, one `share` held out, or what suits this problem."""
    problem = problem.with_settings_fixed()
    if problem.kept_aside and not (cv or share):
        return f"{count_text(len(problem.kept_aside), 'row')} kept aside", [(problem, problem.kept_aside)]
    scheme, parts = held_out_parts(problem, cv, share)
    return scheme, [(problem.part(~is_held_out), problem.part(is_held_out)) for is_held_out in parts]


def held_out_parts(
    problem: Problem, cv: int | None = None, share: float | None = None
) -> tuple[str, list[Flags]]:
    if share or (not cv and len(problem) > _FIVE_FOLDS_UP_TO):
        is_held_out = problem.resampler.sample(share or _HELD_OUT_SHARE, Stream.VALIDATION)
        return f"{count_text(is_held_out.sum(), 'row')} held out", [is_held_out]
    n_folds = min(cv or (10 if len(problem) <= _TEN_FOLDS_UP_TO else 5), problem.resampler.units)
    folds = problem.resampler.folds(n_folds, Stream.VALIDATION)
    return f"{n_folds}-fold cross-validation", [folds == fold for fold in range(n_folds)]
