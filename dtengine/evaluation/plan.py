"""A way of growing trees, and the rounds of rows that it learns from and is scored on."""

from dataclasses import dataclass, replace

import numpy as np

from dtengine.costs.prices import CostsLike
from dtengine.data.table import Rows, Table, as_table
from dtengine.errors import DataError
from dtengine.evaluation.test_table import SeparateRows
from dtengine.evaluation.validation import (
    FEWEST_ROWS,
    Learn,
    Round,
    Validation,
    rounds_for,
    validate_model,
    validate_rounds,
)
from dtengine.grow.problem import Problem
from dtengine.learners.fit import solve
from dtengine.learners.leakage import preprocessing_leakage_notes
from dtengine.learners.learner import Model
from dtengine.progress import SILENT, Progress
from dtengine.resampling.resampler import Stream
from dtengine.settings import RANGES, Settings
from dtengine.tree.tree import Tree

WITHOUT_EDITS = "Edits by hand cannot be repeated on other rows, so this is about the tree without them."


@dataclass(frozen=True)
class Scheme:
    """Where unseen rows come from. With nothing set, it is whatever suits the table's size."""

    cv: int | None = None
    share: float | None = None
    """To hold out, once."""
    test: Table | None = None

    def __post_init__(self) -> None:
        if self.cv is not None and not RANGES["folds"].holds(self.cv):
            raise DataError(f"cv must be {RANGES['folds']}, not {self.cv!r}.")
        if sum(each is not None for each in (self.cv, self.share, self.test)) > 1:
            raise DataError("A tree is tested in one way at a time. Give either folds or test rows.")


@dataclass(frozen=True, eq=False)
class EvaluationPlan:
    table: Table
    problem: Problem
    scheme: str
    rounds: list[Round]
    model: Model | None = None
    """Built from the same table, settings and costs."""
    separate: SeparateRows | None = None

    @classmethod
    def of(
        cls,
        rows: Rows,
        target: str,
        settings: Settings,
        costs: CostsLike = None,
        model: Model | None = None,
        scheme: Scheme | None = None,
        progress: Progress = SILENT,
    ) -> "EvaluationPlan":
        table, scheme = as_table(rows), scheme or Scheme()
        problem = Problem.of(table, target, settings, costs, progress)
        problem = problem.remembering(model.searches) if model else problem
        if scheme.test is not None:
            separate = SeparateRows.of(scheme.test, table, problem)
            return cls(table, problem, separate.name, [(problem, separate.problem)], model, separate)
        if len(problem) < FEWEST_ROWS and not problem.kept_aside:
            raise DataError(f"Too few rows to hold any out. Use at least {FEWEST_ROWS}, or a test file.")
        return cls(table, problem, *rounds_for(problem, scheme.cv, scheme.share), model)

    @property
    def notes(self) -> tuple[str, ...]:
        return self.separate.notes if self.separate else preprocessing_leakage_notes(self.problem.inputs)

    @property
    def is_edited(self) -> bool:
        return self.model is not None and self.model.is_edited

    @property
    def drops_edits(self) -> bool:
        """Whether the edits by hand saw the scored rows, so that the rounds must grow trees without them."""
        return self.is_edited and not self.is_blind(self.model)

    def is_blind(self, model: Model | None) -> bool:
        """Whether the scored rows had no part in this very model."""
        if model is None or self.separate:
            return model is not None
        kept_aside = self.problem.kept_aside
        if kept_aside is None or model.holdout_fingerprint != self.problem.holdout_fingerprint:
            return False
        return np.array_equal(self.rounds[0][1].rows, kept_aside.rows)

    def learn(self, training: Problem, progress: Progress) -> Tree:
        """The tree for one of the rounds."""
        return self.model.tree if self.model and self.is_blind(self.model) else solve(training, progress).tree

    def validate(self, progress: Progress = SILENT) -> Validation:
        if self.model and self.drops_edits:
            return validate_model(self.problem, self.model)
        return self.score(self.learn, progress)

    def score(self, learn: Learn, progress: Progress, rounds: list[Round] | None = None) -> Validation:
        """On the plan's rounds, or on samples of them. Mistakes are priced as in the plan's problem."""
        validation = validate_rounds(self.scheme, rounds or self.rounds, progress, learn)
        validation = replace(validation, target=self.problem.target)
        return self.separate.completed(validation) if self.separate else validation


def at_most(problem: Problem, rows: int) -> Problem:
    """The problem, or a sample of it with each class's share."""
    if len(problem) <= rows:
        return problem
    return problem.part(problem.resampler.sample(rows / len(problem), Stream.VALIDATION))
