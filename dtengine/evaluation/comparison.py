"""Several models scored on the same rows, each set against the first."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dtengine.data.notes import quoted
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.prepare import prepare
from dtengine.data.table import Table
from dtengine.errors import DataError
from dtengine.evaluation.counted import CountedValidation
from dtengine.evaluation.plan import EvaluationPlan
from dtengine.evaluation.scorecards.registry import scorecard_for
from dtengine.evaluation.test_table import with_inputs_from
from dtengine.evaluation.validation import Validation, is_blind_to, validate_rounds
from dtengine.grow.problem import Problem
from dtengine.learners.fit import solve
from dtengine.learners.learner import Model
from dtengine.learners.spec import NamedTree
from dtengine.progress import SILENT, Progress
from dtengine.settings import Settings
from dtengine.stats.intervals import Estimate
from dtengine.tree.tree import Tree

PRESENT = "Present tree"

_BY_HAND = "Shaped by hand: training figures"
_BY_GAIN = "Bands cut by gain: training figures"


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    validation: Validation | None
    leaves: int | None = None
    remark: str = ""
    """Why it has no figures, or only training figures."""


@dataclass(frozen=True, eq=False)
class Comparison:
    entries: list[Entry]
    notes: tuple[str, ...] = ()
    verdict: str = ""

    def lead_of(self, entry: Entry) -> Estimate | None:
        """Over the first entry, if both were scored on unseen rows."""
        own, first = entry.validation, self.entries[0].validation
        if own and first and own is not first and own.unseen and first.unseen:
            return own.lead_over(first)
        return None

    def lead_text(self, entry: Entry) -> str:
        own, first, lead = entry.validation, self.entries[0].validation, self.lead_of(entry)
        if not (own and first and lead):
            return ""
        if not lead.value:
            return "the same"
        side, pair = ("better", (own, first)) if lead.value > 0 else ("worse", (first, own))
        amount = own.scorecard.lead_text(abs(lead.value))
        return f"{side} by {amount}" + ", could be chance" * (not is_clear_win(*pair))

    def to_frame(self) -> pd.DataFrame:
        """`score` is accuracy, AUC or RMSE. A positive `lead` is better than the first row."""
        nothing, rows = (np.nan,) * 3, []
        for entry in self.entries:
            found = entry.validation
            score, ahead = found.headline.estimate if found else nothing, self.lead_of(entry) or nothing
            paid = (found.mean_cost, found.mean_error_cost) if found else nothing[:2]
            rows.append((entry.name, *score, *ahead, *paid, bool(found and found.unseen), entry.remark))
        figures = ["score", "low", "high", "lead", "lead_low", "lead_high", "test_cost", "error_cost"]
        return pd.DataFrame(rows, columns=["name", *figures, "unseen", "remark"])


def is_clear_win(one: Validation, other: Validation) -> bool:
    """The winner must beat a blind guess too, since stratified folds put some useless models far below it."""
    return one.lead_over(other).low > 0 and one.beats_guess


def compare_trees(
    plan: EvaluationPlan,
    present: Validation,
    trees: Sequence[NamedTree],
    dataset: Dataset,
    progress: Progress = SILENT,
) -> Comparison:
    """Each is grown again in every round, with its own settings and columns, and pays the present prices.

    The plan's table is the dataset's.
    """
    if isinstance(present, CountedValidation):  # Trees are paired row by row, so within the sample.
        present = plan.validate(progress.part(0, 0))
    leaves = plan.model.tree.n_leaves if plan.model else None
    entries = [Entry(PRESENT, present, leaves, _remark(plan, plan.model, present))]
    for named, step in progress.parts(trees):
        leaves = named.model.tree.n_leaves
        try:
            if named.spec.target != plan.problem.target.name:
                raise DataError(f"Predicts “{named.spec.target}”")
            own = named.spec.choices_in(dataset)
            table = replace(prepare(dataset.unprepared, own), rows=plan.table.rows)
            found = validate_on(plan, table, named.spec.settings, named, step)
            entries.append(Entry(named.name, found, leaves, _remark(plan, named.model, found)))
        except DataError as error:
            entries.append(Entry(named.name, None, leaves, str(error)))
    return Comparison(entries, plan.notes, _leader(entries))


def _leader(entries: list[Entry]) -> str:
    scored = [(each.name, each.validation) for each in entries if each.validation and each.validation.unseen]
    if len(scored) < 2:
        return ""
    name, best = max(scored, key=lambda pair: pair[1].lead_over(scored[0][1]).value)
    if not best.beats_guess:
        return f"On this evidence none {best.scorecard.outdoes} {best.scorecard.guess_name}."
    score = best.headline
    return f"{quoted(name)} does best on these rows: {score.name} {score.text(score.estimate.value)}."


def _remark(plan: EvaluationPlan, model: Model | None, found: Validation) -> str:
    if found.unseen or plan.separate:
        return ""
    return _BY_HAND if model and model.is_edited and not plan.is_blind(model) else _BY_GAIN


def validate_on(
    plan: EvaluationPlan, table: Table, settings: Settings, named: NamedTree | None, progress: Progress
) -> Validation:
    """Other settings on the plan's rounds. `table` is the plan's, perhaps with other inputs."""
    present = plan.problem
    costs = named.spec.costs if named else present.costs
    settings = settings.tested_like(present.asked)
    own = Problem.of(table, present.target.name, settings, costs)
    if own.holdout_fingerprint != present.holdout_fingerprint:  # another seed or other groups
        own = Problem.of(table, present.target.name, replace(settings, test_share=0), costs)
    if own.target.task != present.target.task:
        raise DataError(f"Predicts “{own.target.name}” as {scorecard_for(own.target).predicts}")
    own = (own.around(named.model.tree) if named else own).with_settings_fixed().remembering(present.searches)

    def learn(training: Problem, step: Progress) -> Tree:
        return replace(solve(training, step).tree, costs=present.costs)

    def to_learn(training: Problem) -> Problem:
        shares = np.zeros(len(own.outcome))
        shares[training.rows] = training.weights
        shares[present.rows] /= present.weights  # below 1 where folds share out a row's count
        shares = shares[own.rows]
        return own.part(shares > 0, shares[shares > 0])

    def to_score(scored: Problem) -> Problem:
        scored = replace(scored, inputs=own.inputs, values=own.values)
        return with_inputs_from(plan.separate.table, scored) if plan.separate else scored

    if named and named.model.is_edited and not (plan.separate or is_blind_to(present, named.model)):
        seen = validate_rounds("shaped by hand", [(own, to_score(present))], progress, learn)
        return replace(seen, target=present.target, unseen=False)
    rounds = [(to_learn(training), to_score(scored)) for training, scored in plan.rounds]
    return plan.score(learn, progress, rounds)
