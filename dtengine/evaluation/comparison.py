"""Named trees on the same folds as the present one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from dtengine.data.kinds import Role
from dtengine.data.roles import choose_inputs, weight_column
from dtengine.data.steps.prepare import ColumnChoices, prepare
from dtengine.data.table import Table
from dtengine.errors import DataError
from dtengine.evaluation.plan import EvaluationPlan
from dtengine.evaluation.standings import Entry, Standings
from dtengine.evaluation.test_table import with_inputs_from
from dtengine.evaluation.validation import Validation, validate_rounds
from dtengine.grow.problem import Problem
from dtengine.learners.fit import solve
from dtengine.learners.learner import Model
from dtengine.learners.named import NamedTree
from dtengine.progress import SILENT, Progress
from dtengine.settings import Settings
from dtengine.tree.tree import Tree

PRESENT = "Present tree"

_BY_HAND = "Shaped by hand: training figures"
_BY_GAIN = "Bands cut by gain: training figures"

Choices = Mapping[str, ColumnChoices]


def compare_trees(
    trial: EvaluationPlan,
    present: Validation,
    trees: Sequence[NamedTree],
    source: Table,
    choices: Choices,
    progress: Progress = SILENT,
) -> Standings:
    """Each is grown again in every round, with its own settings and columns, and pays the present prices.

    The trial's table is `source` prepared with `choices`.
    """
    leaves = trial.model.tree.n_leaves if trial.model else None
    entries = [Entry(PRESENT, present, leaves, _remark(trial, trial.model, present))]
    for number, named in enumerate(trees):
        step, leaves = (
            progress.part(number / len(trees), (number + 1) / len(trees)),
            named.model.tree.n_leaves,
        )
        try:
            if named.target != trial.problem.target.name:
                raise DataError(f"Predicts “{named.target}”")
            own = input_choices(named, source, trial.table, choices)
            table = replace(prepare(source, own), rows=trial.table.rows)
            found = validate_on(trial, table, named.settings, named, step)
            entries.append(Entry(named.name, found, leaves, _remark(trial, named.model, found)))
        except DataError as error:
            entries.append(Entry(named.name, None, leaves, str(error)))
    return Standings(entries, trial.notes)


def _remark(trial: EvaluationPlan, model: Model | None, found: Validation) -> str:
    if found.unseen or trial.separate:
        return ""
    return _BY_HAND if model and model.is_edited and not trial.is_blind(model) else _BY_GAIN


def input_choices(
    named: NamedTree, source: Table, table: Table, choices: Choices
) -> dict[str, ColumnChoices]:
    """The choices that made `table`, changed to give the inputs that the named tree was grown from."""
    wanted = {each.name: each.recipe for each in named.model.tree.inputs}
    if absent := [name for name in (named.target, *wanted) if name not in source]:
        raise DataError(f"“{named.name}” needs the column “{absent[0]}”, which this table does not have.")
    weighted_by = named.settings.weights or weight_column(table) or ""
    present, changed = choose_inputs(table, named.target, [weighted_by])[0], dict(choices)
    for name in dict.fromkeys([*present, *wanted]):
        old = choices.get(name, ColumnChoices())
        if name not in wanted:
            changed[name] = replace(old, role=Role.IGNORED)
        elif name not in present or old.recipe != wanted[name]:
            changed[name] = ColumnChoices(Role.INPUT, wanted[name])
    return changed


def validate_on(
    trial: EvaluationPlan, table: Table, settings: Settings, named: NamedTree | None, progress: Progress
) -> Validation:
    """Other settings on the trial's rounds. `table` is the trial's, perhaps with other inputs."""
    present = trial.problem
    own = Problem.of(
        table, present.target.name, replace(settings, test_share=0), named.costs if named else present.costs
    )
    if own.target.is_numeric != present.target.is_numeric:
        raise DataError(
            f"Predicts “{own.target.name}” as {'a number' if own.target.is_numeric else 'classes'}"
        )
    own = (own.around(named.model.tree) if named else own).with_settings_fixed().remembering(present.searches)

    def learn(training: Problem, step: Progress) -> Tree:
        return replace(solve(training, step).tree, costs=present.costs)

    def to_learn(training: Problem) -> Problem:
        return own.part(np.isin(own.rows, training.rows, kind="table"))

    def to_score(scored: Problem) -> Problem:
        scored = replace(scored, inputs=own.inputs, values=own.values)
        return with_inputs_from(trial.separate.table, scored) if trial.separate else scored

    if named and named.model.is_edited and not trial.is_blind(named.model):
        seen = validate_rounds("shaped by hand", [(own, to_score(present))], progress, learn)
        return replace(seen, target=present.target, unseen=False)
    rounds = [(to_learn(training), to_score(scored)) for training, scored in trial.rounds]
    return trial.score(learn, progress, rounds)
