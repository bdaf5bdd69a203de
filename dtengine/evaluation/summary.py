"""`evaluate`: everything that the Evaluate page shows, for scripts and notebooks."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from dtengine.costs.mistakes import MistakesLike
from dtengine.costs.prices import CostsLike, as_costs
from dtengine.data.derived import completed
from dtengine.data.groups.grouping import groups_note
from dtengine.data.read.replay import are_named
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.newer import read_rows
from dtengine.data.table import Rows, Table, also_in_place, as_table
from dtengine.errors import DataError
from dtengine.evaluation.classes import Confusion, Curves, at_threshold, cell_rows, class_code
from dtengine.evaluation.comparison import PRESENT, Comparison, Entry, validate_on
from dtengine.evaluation.metrics import measures, verdict
from dtengine.evaluation.plan import EvaluationPlan
from dtengine.evaluation.scorecards.scorecard import Measure
from dtengine.evaluation.studies import importance, learning_curve, stability
from dtengine.evaluation.validation import Validation
from dtengine.files import PathLike
from dtengine.learners.fit import solve
from dtengine.learners.leakage import target_leakage_notes
from dtengine.learners.learner import Model
from dtengine.progress import SILENT, Progress
from dtengine.settings import Settings
from dtengine.threads import cached_property


@also_in_place
def evaluate(
    rows: Rows,
    target: str,
    *,
    test: Rows | PathLike | None = None,
    costs: CostsLike = None,
    error_cost: MistakesLike | None = None,
    progress: Progress = SILENT,
    **settings: Any,
) -> "Evaluation":
    """How the tree that `fit` gives for these arguments does on unseen rows: on the rows or file in
    `test`, or else as the settings `cv`, `test_share`, `partition`, `group`, `time` and `latest` say.
    """
    table, chosen = as_table(rows), Settings().changed(settings)
    prices, test_rows = as_costs(costs, error_cost), given_test(test, table, chosen)
    return Evaluation.of(EvaluationPlan.of(table, target, chosen, prices, test=test_rows), progress)


def given_test(test: Rows | PathLike | None, table: Table, settings: Settings) -> Table | None:
    """The rows that the argument `test` stands for."""
    if test is None:
        return None
    if settings.cv or settings.latest or settings.partition:
        raise DataError("A tree is tested in one way at a time. Give either test rows or another way.")
    return read_test_file(test, table) if isinstance(test, str | os.PathLike) else as_table(test)


def read_test_file(
    path: PathLike, like: Table, progress: Progress = SILENT, dataset: Dataset | None = None
) -> Table:
    """The columns that a file shares with a table, read as that table's were, and those computed from them."""
    options = {"header": are_named(like.names)}
    return completed(read_rows(path, like.stored, dataset, options, progress, needed=()).table, like.stored)


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    plan: EvaluationPlan
    validation: Validation

    @classmethod
    def of(cls, plan: EvaluationPlan, progress: Progress = SILENT) -> "Evaluation":
        validation = plan.validate(progress)
        return cls(plan.behind(validation), validation)

    def __repr__(self) -> str:
        lines = [
            f"{each.name}: {each.text(each.estimate.value)} ({each.interval_text}); "
            f"{each.own_guess_name or 'a blind guess'} gets {each.text(each.guess)}"
            for each in self._measures
        ]
        where = f"On {self.validation.where}:"
        return "\n".join([where, *lines, verdict(self.validation, self.plan.problem.costs), *self.notes])

    def __getitem__(self, measure: str) -> float:
        """One figure by its name in `measures`, such as "accuracy", "auc" or "rmse"."""
        values = {each.key: each.estimate.value for each in self._all_measures}
        if measure not in values:
            raise DataError(f"There is no measure “{measure}” here. Choose from: {', '.join(values)}.")
        return values[measure]

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Reasons to distrust the figures, and the groups that were kept together."""
        table, problem = self.plan.table, self.plan.problem
        groups = filter(None, [groups_note(table, problem.target.name, problem.asked.group)])
        return (
            *target_leakage_notes(table, problem),
            *groups,
            *self.plan.notes,
            *filter(None, [self.validation.other_test, self.validation.drift]),
        )

    @property
    def measures(self) -> pd.DataFrame:
        rows = [(each.key, *each.estimate, each.guess) for each in self._all_measures]
        return pd.DataFrame(rows, columns=["measure", "value", "low", "high", "guess"])

    @property
    def confusion(self) -> pd.DataFrame:
        return Confusion.of(self.validation).to_frame()

    @property
    def classes(self) -> pd.DataFrame:
        return Confusion.of(self.validation).by_class()

    @property
    def predictions(self) -> pd.DataFrame:
        """Indexed by position in the scored table."""
        found = self.validation
        columns = {
            "actual": found.target.values(found.answers),
            "prediction": found.target.values(found.decisions),
        }
        frame = pd.DataFrame(columns, found.rows).sort_index()
        if "residuals" in found.scorecard.views:
            frame["residual"] = frame.actual - frame.prediction
        return frame

    def rows(self, true: object, predicted: object) -> Table:
        """Those of one cell of the confusion matrix."""
        table = self.plan.separate.table if self.plan.separate else self.plan.table
        return table.take(
            cell_rows(self.validation, *(class_code(self.validation, each) for each in (true, predicted)))
        )

    def curves(self, positive: object = None) -> Curves:
        return Curves.of(self.validation, class_code(self.validation, positive))

    def at_threshold(self, threshold: float, positive: object = None) -> "Evaluation":
        code = class_code(self.validation, positive)
        return replace(self, validation=at_threshold(self.validation, code, threshold))

    def importance(self, progress: Progress = SILENT) -> pd.DataFrame:
        return importance(self.plan, self._model(progress.part(0, 0.2)).tree, progress.part(0.2, 1))

    def learning_curve(self, progress: Progress = SILENT) -> pd.DataFrame:
        return learning_curve(self.plan, progress)

    def stability(self, progress: Progress = SILENT) -> pd.DataFrame:
        return stability(self.plan.problem, self._model(progress.part(0, 0.5)), progress.part(0.5, 1))

    def rivals(self, progress: Progress = SILENT) -> Comparison:
        from dtengine.evaluation.baselines import compare_baselines

        return compare_baselines(self.plan, progress)

    def compare(self, others: Mapping[str, Mapping[str, Any]], progress: Progress = SILENT) -> pd.DataFrame:
        """Trees on the same folds. Each is a name, and the settings in which it differs from this one."""
        plan, entries = self.plan, [Entry(PRESENT, self.validation)]
        for (name, changes), step in progress.parts(others.items()):
            settings = plan.problem.asked.changed(changes)
            entries.append(Entry(name, validate_on(plan, plan.table, settings, None, step)))
        return Comparison(entries).to_frame()

    @cached_property
    def _measures(self) -> list[Measure]:
        return measures(self.validation, self.plan.problem.costs)

    @cached_property
    def _all_measures(self) -> list[Measure]:
        return [*self._measures, *self.validation.scorecard.unlisted_measures(self.validation)]

    def _model(self, progress: Progress) -> Model:
        return self.plan.model or solve(self.plan.problem, progress)
