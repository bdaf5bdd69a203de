"""How well a pruned list does on rows that had no part in growing the tree or pruning its rules."""

from dataclasses import replace
from typing import Any

from dtengine.costs.mistakes import MistakesLike
from dtengine.costs.prices import CostsLike, as_costs
from dtengine.data.table import Rows, Table
from dtengine.edit.refresh import problem_for, refreshed, was_refreshed
from dtengine.evaluation.validation import Validation, rounds_for, validate_problem, validate_rounds
from dtengine.grow.problem import Problem
from dtengine.learners.fit import solve
from dtengine.learners.learner import Model
from dtengine.progress import SILENT, Progress
from dtengine.rules.ordered import RuleList
from dtengine.rules.prune import pruned_list
from dtengine.settings import Settings

_CHECKING = "Checking the rules on unseen rows"


def validate_rules(
    rows: Rows,
    target: str,
    *,
    costs: CostsLike = None,
    error_cost: MistakesLike | None = None,
    progress: Progress = SILENT,
    **settings: Any,
) -> Validation | None:
    """The tree is grown and its rules are pruned afresh in every fold. None if the rows are too few."""
    chosen, prices = Settings().changed(settings), as_costs(costs, error_cost)
    problem = Problem.of(rows, target, chosen, prices, progress.part(0, 0.05, _CHECKING))
    return validate_problem(problem, progress.part(0.05, 1, _CHECKING), _learn_list)


def list_for(model: Model, table: Table, settings: Settings, progress: Progress) -> tuple[RuleList, Problem]:
    """The list pruned from a model's tree, and the problem to check it on."""
    problem = problem_for(model.tree, table, settings, progress.part(0, 0.1)).remembering(model.searches)
    return pruned_list(refreshed(model.tree, problem), problem, progress.part(0.1, 1)), problem


def check_list(
    rules: RuleList, model: Model, problem: Problem, progress: Progress = SILENT
) -> Validation | None:
    """For the list pruned from a model's tree. If folds cannot repeat that tree, on the training rows."""
    if problem.kept_aside and model.holdout_fingerprint == problem.holdout_fingerprint:
        return validate_rounds(*rounds_for(problem), learn=lambda *_: rules)
    if not (problem.kept_aside or model.is_edited or was_refreshed(model.tree)):
        return validate_problem(problem, progress.part(0, 1, _CHECKING), _learn_list)
    scheme = "folds cannot repeat how this tree was made"
    return replace(validate_rounds(scheme, [(problem, problem)], learn=lambda *_: rules), unseen=False)


def _learn_list(problem: Problem, progress: Progress) -> RuleList:
    return pruned_list(solve(problem, progress.part(0, 0.7)).tree, problem, progress.part(0.7, 1))
