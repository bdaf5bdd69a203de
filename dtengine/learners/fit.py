"""From a table and settings to a pruned tree."""

from dataclasses import replace
from typing import Any

from dtengine.costs.mistakes import MistakesLike
from dtengine.costs.prices import CostsLike, as_costs
from dtengine.data.table import Rows, also_in_place, as_table
from dtengine.grow.problem import Problem
from dtengine.grow.profiling import profiled
from dtengine.learners.budget.frontier import WithinBudget
from dtengine.learners.chaid.learner import Chaid
from dtengine.learners.distilled.learner import Distilled
from dtengine.learners.greedy import Greedy
from dtengine.learners.leakage import warned_tree
from dtengine.learners.learner import Learner, Model
from dtengine.progress import SILENT, Progress
from dtengine.settings import Settings
from dtengine.tree.tree import Tree

LEARNERS = (Chaid(), WithinBudget(), Distilled(), Greedy())


@also_in_place
def fit(
    rows: Rows,
    target: str,
    *,
    costs: CostsLike = None,
    error_cost: MistakesLike | None = None,
    progress: Progress = SILENT,
    **settings: Any,
) -> Tree:
    """Grow and prune a tree that predicts `target`. The keywords are the fields of `Settings`."""
    return build(rows, target, Settings().changed(settings), as_costs(costs, error_cost), progress).tree


def build(
    rows: Rows,
    target: str,
    settings: Settings,
    costs: CostsLike = None,
    progress: Progress = SILENT,
    keep: Model | None = None,
) -> Model:
    """The locked nodes of `keep` stay, and the method grows and prunes the rest."""
    table = as_table(rows)
    problem = Problem.of(table, target, settings, costs, progress.part(0, 0.05, "Preparing the columns"))
    problem = problem.around(keep.tree) if keep else problem
    learner = learner_for(problem)
    model = learner.fit(problem, progress.part(0.05, 1, learner.doing))
    model = replace(model, tree=warned_tree(profiled(model.tree, problem), table, problem))
    has_seen_more = keep and model.is_edited and keep.holdout_fingerprint != model.holdout_fingerprint
    return replace(model, holdout_fingerprint="") if has_seen_more else model


def build_quickly(
    rows: Rows, target: str, settings: Settings, costs: CostsLike = None, progress: Progress = SILENT
) -> Model | None:
    """A tree to show while `build` searches for a better one, or None if it will not search."""
    if not settings.searches:
        return None  # before the table is encoded for nothing
    problem = Problem.of(rows, target, settings, costs, progress.part(0, 0.5, "Preparing the columns"))
    return learner_for(problem).preview(problem, progress.part(0.5, 1, "Growing a first tree"))


def solve(problem: Problem, progress: Progress = SILENT) -> Model:
    return learner_for(problem).fit(problem, progress)


def learner_for(problem: Problem) -> Learner:
    return next(learner for learner in LEARNERS if learner.suits(problem))
