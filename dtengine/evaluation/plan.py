"""A way of growing trees, and the rounds of rows that it learns from and is scored on."""

from dataclasses import dataclass, replace

from dtengine.costs.prices import CostsLike
from dtengine.data.table import Rows, Table, as_table
from dtengine.errors import DataError
from dtengine.evaluation.rounds import FEWEST_ROWS, latest_rounds, rounds_for
from dtengine.evaluation.test_table import SeparateRows
from dtengine.evaluation.validation import (
    DRIFTED,
    Learn,
    Validation,
    is_blind_to,
    validate,
    validate_problem,
    validate_rounds,
)
from dtengine.grow.folds import Round, Rounds
from dtengine.grow.problem import Problem
from dtengine.grow.profiling import profiled
from dtengine.learners.fit import solve
from dtengine.learners.leakage import preprocessing_leakage_notes
from dtengine.learners.learner import Model
from dtengine.learners.spec import TreeSpec
from dtengine.monitor.check import drift
from dtengine.progress import SILENT, Progress
from dtengine.resampling.resampler import Stream
from dtengine.settings import Settings
from dtengine.tree.tree import Tree

WITHOUT_EDITS = "Edits by hand cannot be repeated on other rows, so this is about the tree without them."
_FINDINGS_TOLD = 3


@dataclass(frozen=True, eq=False)
class EvaluationPlan:
    table: Table
    problem: Problem
    scheme: str
    rounds: list[Round]
    model: Model | None = None
    """Built from the same table, settings and costs."""
    separate: SeparateRows | None = None
    is_latest: bool = False

    @classmethod
    def of(
        cls,
        rows: Rows,
        target: str,
        settings: Settings,
        costs: CostsLike = None,
        model: Model | None = None,
        test: Table | None = None,
        progress: Progress = SILENT,
    ) -> "EvaluationPlan":
        table = as_table(rows)
        problem = Problem.of(table, target, settings, costs, progress)
        problem = problem.remembering(model.searches) if model else problem
        if test is not None:
            separate = SeparateRows.of(test, table, problem)
            return cls(table, problem, separate.name, [(problem, separate.problem)], model, separate)
        if len(problem) < FEWEST_ROWS and not problem.kept_aside:
            raise DataError(f"Too few rows to hold any out. Use at least {FEWEST_ROWS}, or a test file.")
        return cls(table, problem, *rounds_for(problem), model)

    def behind(self, validation: Validation) -> "EvaluationPlan":
        """With the rounds that gave these figures, so that every study is of the same test."""
        if not validation.is_latest or self.is_latest:
            return self
        latest = latest_rounds(self.problem, Rounds(self.scheme, self.rounds))
        return replace(self, scheme=latest.scheme, rounds=latest.each, is_latest=True) if latest else self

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
        return not self.is_latest and is_blind_to(self.problem, model)

    def learn(self, training: Problem, progress: Progress) -> Tree:
        """The tree for one of the rounds."""
        return self.model.tree if self.model and self.is_blind(self.model) else solve(training, progress).tree

    def validate(self, progress: Progress = SILENT) -> Validation:
        if not self.separate:
            found = validate_problem(self.problem, progress, model=self.model)
            assert found
            return found
        tree = self.learn(self.problem, progress)
        tree.route_new(self.separate.table)  # stops on other units, as scoring does
        changes = drift(tree if self.model else profiled(tree, self.problem), self.separate.table, time="")
        texts = [each.text for each in changes.findings]
        remark = " ".join([DRIFTED, *texts[:_FINDINGS_TOLD]]) if texts else ""
        return replace(self.score(lambda *_: tree, SILENT), drift=remark)

    def score(self, learn: Learn, progress: Progress, rounds: list[Round] | None = None) -> Validation:
        """On the plan's rounds, or on samples of them. Mistakes are priced as in the plan's problem."""
        validation = validate_rounds(self.scheme, rounds or self.rounds, progress, learn)
        validation = replace(validation, target=self.problem.target)
        return self.separate.completed(validation) if self.separate else validation


def validate_spec(
    table: Table, spec: TreeSpec, progress: Progress = SILENT, model: Model | None = None
) -> Validation | None:
    """The figure that every page, command and report gives. A `model` is one that the spec built."""
    asked = table, spec.target, spec.settings, spec.costs
    if spec.test is None:
        return validate(*asked, progress, model)
    return EvaluationPlan.of(*asked, model, spec.test, progress.part(0, 0.5)).validate(progress.part(0.5, 1))


def at_most(problem: Problem, rows: int) -> Problem:
    """The problem, or a sample of it with each class's share."""
    if len(problem) <= rows:
        return problem
    return problem.part(problem.resampler.sample(rows / len(problem), Stream.VALIDATION))
