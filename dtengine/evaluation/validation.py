"""Honest accuracy: the method, with every choice it makes, is repeated without the rows it is scored on."""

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
from dtengine.evaluation.leakage import peek
from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Flags, Floats, Ints
from dtengine.learners.fit import solve
from dtengine.learners.learner import Model
from dtengine.objectives.objective import Objective
from dtengine.progress import SILENT, Progress
from dtengine.resampling.resampler import Stream
from dtengine.settings import Settings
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

    def judge(self, problem: Problem) -> Predictions: ...


Learner = Callable[[Problem, Progress], Tree | Predictor]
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
    """The commonest class, or the mean, of the rows that were learned from."""
    decisions: NDArray[Any]
    estimates: Floats
    costs: Floats
    unseen: bool = True
    """False when these rows helped to make the tree, so that the figures are training figures."""

    @property
    def errors(self) -> Floats:
        """For each row its squared error, or 1 if its class is wrong, whatever that costs."""
        return self.target.errors(self.answers, self.decisions)

    @cached_property
    def accuracy(self) -> float:
        return self._mean(self.decisions == self.answers)

    @cached_property
    def majority_accuracy(self) -> float:
        return self._mean(self.guesses == self.answers)

    @cached_property
    def rmse(self) -> float:
        return math.sqrt(self._mean(self.errors))

    @cached_property
    def mean_guess_rmse(self) -> float:
        return math.sqrt(self._mean((self.guesses - self.answers) ** 2))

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
        """Where it stands by the measure of the cost frontier."""
        target, answers = self.target, self.answers
        loss = target.balanced_weights(answers, self.weights) @ target.row_losses(answers, self.decisions)
        return float(1 - loss / (target.reference_loss(answers, self.weights)[1] or 1.0))

    @property
    def score_text(self) -> str:
        """The main figure, to stand beside another's: "81.2% right", or "RMSE 4.2"."""
        if self.target.is_numeric:
            return f"RMSE {self.target.error_text(self.rmse)}"
        return f"{self.accuracy:.1%} right"

    @cached_property
    def summary(self) -> str:
        where = f"on unseen rows ({self.scheme})" if self.unseen else f"on training rows ({self.scheme})"
        if self.target.is_numeric:
            guess = self.target.error_text(self.mean_guess_rmse)
            return f"{self.score_text} {where}; guessing the mean gives {guess}"
        return f"{self.score_text} {where}; the majority guess gets {self.majority_accuracy:.1%}"

    def figures(self) -> dict[str, Any]:
        names = ("rmse", "mean_guess_rmse") if self.target.is_numeric else ("accuracy", "majority_accuracy")
        figures = {name: getattr(self, name) for name in (*names, "mean_cost", "mean_error_cost")}
        return {"scheme": self.scheme, "unseen": self.unseen, "rows": len(self.rows)} | figures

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
    seen = validate_rounds("shaped by hand", [(problem, problem)], learn=lambda *_: model.tree)
    return replace(seen, unseen=False)


def validate_problem(
    problem: Problem, progress: Progress = SILENT, learn: Learner | None = None
) -> Validation | None:
    if len(problem) < FEWEST_ROWS and not problem.kept_aside:
        return None
    return validate_rounds(*rounds_for(problem), progress, learn)


def validate_rounds(
    scheme: str, rounds: Sequence[Round], progress: Progress = SILENT, learn: Learner | None = None
) -> Validation:
    scored = []
    for number, (training, held_out) in enumerate(rounds):
        step = progress.part(number / len(rounds), (number + 1) / len(rounds))
        learned = learn(training, step) if learn else solve(training, step).tree
        verdicts = predictions_of(learned, held_out) if isinstance(learned, Tree) else learned.judge(held_out)
        guesses = np.full(len(held_out), _blind_guess(training))
        scored.append((held_out.rows, held_out.answers, held_out.weights, guesses, *verdicts))
    rows, answers, weights, guesses, decisions, estimates, costs = map(
        np.concatenate, zip(*scored, strict=True)
    )
    target, peeked = rounds[0][0].target, peek(rounds[0][0].inputs)
    scheme = f"{scheme}; {peeked}" if peeked else scheme
    return Validation(
        target, scheme, rows, answers, weights, guesses, decisions, estimates, costs, not peeked
    )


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
    n_folds = min(cv or (10 if len(problem) <= _TEN_FOLDS_UP_TO else 5), len(problem))
    folds = problem.resampler.folds(n_folds, Stream.VALIDATION)
    return f"{n_folds}-fold cross-validation", [folds == fold for fold in range(n_folds)]


def _blind_guess(training: Problem) -> Any:
    if training.target.is_numeric:
        return np.average(training.answers, weights=training.weights)
    return np.bincount(training.answers, training.weights).argmax()
