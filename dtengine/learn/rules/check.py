"""How well a pruned list does on rows that had no part in growing the tree or pruning its rules."""

from dataclasses import replace
from typing import Any

from dtengine.data.costs import CostsLike, as_costs
from dtengine.data.mistakes import MistakesLike
from dtengine.data.table import Rows, Table
from dtengine.learn.build import solve
from dtengine.learn.model import Model
from dtengine.learn.problem import Problem
from dtengine.learn.refresh import problem_for, refreshed, was_refreshed
from dtengine.learn.rules.ordered import RuleList
from dtengine.learn.rules.prune import pruned_list
from dtengine.learn.validate import Validation, rounds_for, validate_problem, validate_rounds
from dtengine.progress import SILENT, Progress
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
    if problem.kept_aside and model.blind_to == problem.kept_aside_digest:
        return validate_rounds(*rounds_for(problem), learn=lambda *_: rules)
    if not (problem.kept_aside or model.is_edited or was_refreshed(model.tree)):
        return validate_problem(problem, progress.part(0, 1, _CHECKING), _learn_list)
    scheme = "folds cannot repeat how this tree was made"
    return replace(validate_rounds(scheme, [(problem, problem)], learn=lambda *_: rules), unseen=False)


def _learn_list(problem: Problem, progress: Progress) -> RuleList:
    return pruned_list(solve(problem, progress.part(0, 0.7)).tree, problem, progress.part(0.7, 1))
