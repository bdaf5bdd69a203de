"""From a table and settings to a pruned tree."""

from dataclasses import replace
from typing import Any

from dtengine.costs.mistakes import MistakesLike
from dtengine.costs.prices import CostsLike, as_costs
from dtengine.data.table import Rows
from dtengine.grow.full_tree import grow_trees
from dtengine.grow.problem import Problem
from dtengine.learners.budget.cheapest import cheapest_model
from dtengine.learners.budget.frontier import budget_model
from dtengine.learners.distilled.learner import is_searched, quick_model, searched_model
from dtengine.learners.distilled.size import worthwhile_size
from dtengine.learners.model import Model
from dtengine.progress import SILENT, Progress
from dtengine.prune.bottom_up import prune_chi2, prune_reduced_error
from dtengine.prune.finish import finished
from dtengine.prune.pessimistic import prune_pessimistic
from dtengine.prune.size_curve import SizeCurve, size_curve
from dtengine.resampling.resampler import sample_mask
from dtengine.settings import Settings
from dtengine.tree.tree import Tree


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
    problem = Problem.of(rows, target, settings, costs, progress.part(0, 0.05, "Preparing the columns"))
    problem = problem.around(keep.tree) if keep else problem
    doing = "Improving the tree" if is_searched(problem) else "Growing and pruning the tree"
    model = solve(problem, progress.part(0.05, 1, doing))
    has_seen_more = keep and model.is_edited and keep.holdout_fingerprint != model.holdout_fingerprint
    return replace(model, holdout_fingerprint="") if has_seen_more else model


def build_quickly(
    rows: Rows, target: str, settings: Settings, costs: CostsLike = None, progress: Progress = SILENT
) -> Model | None:
    """A tree to show while `build` searches for a better one, or None if it will not search."""
    if not (settings.method == "auto" if settings.search is None else settings.search):
        return None  # before the table is encoded for nothing
    problem = Problem.of(rows, target, settings, costs, progress.part(0, 0.5, "Preparing the columns"))
    return (
        quick_model(problem, progress.part(0.5, 1, "Growing a first tree")) if is_searched(problem) else None
    )


def solve(problem: Problem, progress: Progress = SILENT) -> Model:
    settings, curve = problem.settings, None
    if settings.cost_budget is not None and problem.costs:
        return budget_model(problem, progress)
    chooses_by_itself = (
        settings.method == "auto" and settings.prune == "cost_complexity" and not settings.leaves
    )
    if chooses_by_itself and problem.costs and problem.target.error_costs is not None:
        return cheapest_model(problem, progress)
    if is_searched(problem):
        return searched_model(problem, progress)
    if settings.prune == "cost_complexity" or settings.leaves:
        curve = size_curve(problem, progress)
        tree = (
            curve.ladder.with_at_most(settings.leaves)
            if settings.leaves
            else curve.tree_at(_best_size(problem, curve))
        )
    elif settings.prune == "reduced_error" and len(problem) > 1:
        is_held_out = sample_mask(problem, settings.holdout)
        [tree] = grow_trees([problem.part(~is_held_out)], progress)
        tree = prune_reduced_error(tree, problem.part(is_held_out))
    else:
        growing = 0.3 if settings.raise_subtrees and settings.prune == "pessimistic" else 1
        [tree] = grow_trees([problem], progress.part(0, growing))
        if settings.prune == "chi2":
            tree = prune_chi2(tree, settings.max_p, problem.evidence)
        elif settings.prune == "pessimistic":
            tree = prune_pessimistic(tree, problem, progress.part(growing, 1))
    return Model(finished(tree, problem), settings, curve, problem.holdout_fingerprint)


def _best_size(problem: Problem, curve: SizeCurve) -> int:
    settings = problem.settings
    # The search cannot weigh mistakes, but its view of what more leaves are worth still holds.
    if settings.search and problem.target.error_costs is not None and not settings.one_se:
        return worthwhile_size(problem, curve.leaves, curve.validated)
    return curve.recommended(bool(settings.one_se))
