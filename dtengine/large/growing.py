"""`fit` and `evaluate` for a large table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import pandas as pd

from dtengine.costs.mistakes import MistakesLike
from dtengine.costs.prices import CostsLike, as_costs
from dtengine.data.table import Rows, Table
from dtengine.errors import DataError
from dtengine.evaluation.counted import CountedValidation
from dtengine.evaluation.plan import EvaluationPlan, validate_spec
from dtengine.evaluation.summary import Evaluation, given_test
from dtengine.files import PathLike
from dtengine.large.counting import Counted, counted
from dtengine.large.sample import Sample
from dtengine.large.sampling import draw
from dtengine.large.table import LargeTable
from dtengine.learners.learner import Model
from dtengine.learners.spec import TreeSpec
from dtengine.progress import SILENT, Progress
from dtengine.settings import Settings
from dtengine.threads import cached_property
from dtengine.tree.tree import Tree


def grown(large: LargeTable, spec: TreeSpec, progress: Progress = SILENT) -> tuple[Sample, Model]:
    """The model still has the sample's counts."""
    sample = draw(large, spec.target, spec.settings, progress.part(0, 0.5))
    return sample, replace(spec, settings=sample.settings).build(sample.table, progress.part(0.5, 1))


def fitted(
    large: LargeTable, spec: TreeSpec, progress: Progress = SILENT, validate: bool = True
) -> tuple[Sample, Model, Counted]:
    """The spec's test rows, if it has any, give the validation."""
    sample, model = grown(large, spec, progress.part(0, 0.6))
    found = counted(sample, model, progress.part(0.6, 1), validate and spec.test is None)
    if validate and spec.test is not None:
        own = replace(spec, settings=sample.settings)
        found = Counted(found.tree, validate_spec(sample.table, own, progress.part(1, 1), model))
    return sample, model, found


def fit(
    rows: LargeTable,
    target: str,
    *,
    costs: CostsLike = None,
    error_cost: MistakesLike | None = None,
    progress: Progress = SILENT,
    **settings: Any,
) -> Tree:
    spec = TreeSpec(_named(target), Settings().changed(settings), as_costs(costs, error_cost))
    *_, found = fitted(rows, spec, progress, validate=False)
    return found.tree


def evaluate(
    rows: LargeTable,
    target: str,
    *,
    test: Rows | PathLike | None = None,
    costs: CostsLike = None,
    error_cost: MistakesLike | None = None,
    progress: Progress = SILENT,
    **settings: Any,
) -> Evaluation:
    spec = TreeSpec(_named(target), Settings().changed(settings), as_costs(costs, error_cost))
    test_rows = None if test is None else given_test(test, rows.sample(spec.settings.seed), spec.settings)
    return evaluation_of(rows, replace(spec, test=test_rows), progress)


def evaluation_of(large: LargeTable, spec: TreeSpec, progress: Progress = SILENT) -> Evaluation:
    sample, model = grown(large, spec, progress.part(0, 0.7))
    plan = EvaluationPlan.of(sample.table, spec.target, sample.settings, spec.costs, model, spec.test)
    if sample.is_whole:
        return Evaluation.of(plan, progress.part(0.7, 1))
    testing = progress.part(0.7, 1)
    validation = plan.validate(testing) if plan.separate else counted(sample, model, testing).validation
    assert validation
    return LargeEvaluation(plan.behind(validation), validation, sample)


def _named(target: str) -> str:
    if not str(target):
        raise DataError("Name the column to predict.")
    return str(target)


@dataclass(frozen=True, eq=False, repr=False)
class LargeEvaluation(Evaluation):
    """Its plan, and so every study, is of the sample."""

    sample: Sample

    @cached_property
    def notes(self) -> tuple[str, ...]:
        rest = (
            "The tree was grown on it, and importance, stability, the learning curve and rivals rest on it."
        )
        return (*Evaluation(self.plan, self.validation).notes, f"{self.sample.note} {rest}")

    @property
    def predictions(self) -> pd.DataFrame:
        return _only_counted() if isinstance(self.validation, CountedValidation) else super().predictions

    def rows(self, true: object, predicted: object) -> Table:
        return (
            _only_counted()
            if isinstance(self.validation, CountedValidation)
            else super().rows(true, predicted)
        )

    def compare(self, others: Mapping[str, Mapping[str, Any]], progress: Progress = SILENT) -> pd.DataFrame:
        """Within the sample, where the trees can be paired row by row."""
        return Evaluation.of(self.plan, progress.part(0, 0.3)).compare(others, progress.part(0.3, 1))


def _only_counted() -> NoReturn:
    raise DataError(
        "The tested rows were only counted, where they are. For each row's prediction, use score."
    )
