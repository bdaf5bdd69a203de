"""Rule post-pruning: shorten each leaf's rule, order the rules, and keep those that pay for their conditions.

After C4.5rules (Quinlan, C4.5: Programs for Machine Learning, 1993). The list is checked on rows that had
no part in growing the tree or pruning its rules.
"""

import heapq
from dataclasses import replace
from typing import Any

import numpy as np

from dtengine.costs.mistakes import MistakesLike
from dtengine.costs.prices import CostsLike, as_costs
from dtengine.data.table import Rows, Table
from dtengine.edit.changes import counterparts
from dtengine.edit.refresh import problem_for, refreshed, was_refreshed
from dtengine.evaluation.rounds import rounds_for
from dtengine.evaluation.test_table import SeparateRows
from dtengine.evaluation.validation import (
    Validation,
    training_figures,
    validate_problem,
    validate_rounds,
)
from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Longs
from dtengine.learners.fit import solve
from dtengine.learners.learner import Model
from dtengine.progress import SILENT, Progress
from dtengine.prune.path import limit_leaves
from dtengine.rules.coverage import Candidate, Coverage, rows_in
from dtengine.rules.ordered import Draft, RuleList
from dtengine.rules.rule import TreeRules
from dtengine.settings import Settings
from dtengine.threads import thread_map
from dtengine.topology import Shape
from dtengine.tree.tree import Tree

MOST_LEAVES = 2000
"""A larger tree is first cut back to this many leaves, by cost-complexity."""

_MISTAKES_PER_CONDITION = 0.45
"""What a condition must save. Under a half, so that one row can pay for two conditions."""
_VARIANCES_PER_CONDITION = 1.8
_PRUNING = "Pruning the rules"
_CHECKING = "Checking the rules on unseen rows"


def prune_rules(tree: Tree, rows: Rows, *, progress: Progress = SILENT, **settings: Any) -> RuleList:
    """A shorter, ordered list from a tree and its training rows.

    Of the settings, `confidence`, `weights`, `weight_kind` and `test_share` count.
    """
    problem = problem_for(tree, rows, Settings().changed(settings), progress.part(0, 0.1, _PRUNING))
    return pruned_list(refreshed(tree, problem), problem, progress.part(0.1, 1, _PRUNING))


def pruned_list(tree: Tree, problem: Problem, progress: Progress = SILENT) -> RuleList:
    """For a tree with the problem's inputs."""
    rules = TreeRules(limit_leaves(_unlocked(tree), MOST_LEAVES))
    # Only the rules of classes are shortened. One for a number would take in new rows far from its mean.
    shortens = not tree.target.is_numeric
    coverage = Coverage(rules, problem, shortens, progress.part(0, 0.2))
    if shortens:
        ordered = _ordered(coverage, progress.part(0.2, 0.8))
        price = _MISTAKES_PER_CONDITION * _cheapest_mistake(tree)
    else:
        ordered, price = coverage.candidates, _VARIANCES_PER_CONDITION * _mean_loss(rules.tree)
    kept = _worth_keeping(ordered, price, coverage, progress.part(0.8, 0.9))
    nodes = counterparts(rules.tree, tree)[rules.nodes].tolist()
    drafts = [
        Draft(tuple(coverage.conditions[test] for test in each.tests), nodes[each.leaf]) for each in kept
    ]
    return RuleList([*drafts, Draft(())], problem, progress.part(0.9, 1))


def _ordered(coverage: Coverage, progress: Progress) -> list[Candidate]:
    """Sequential covering: next comes the rule with the least risk on the uncovered rows, shortened for them."""
    shortened = thread_map(
        lambda candidate: coverage.generalised(candidate, coverage.everyone),
        coverage.candidates,
        progress.part(0, 0.5),
        coverage.is_large,
    )
    distinct = {(frozenset(each.tests), each.decision): each for each in reversed(shortened)}
    waiting = sorted((each.risk, each.leaf, each) for each in distinct.values())
    ordered: list[Candidate] = []
    left = coverage.everyone
    while waiting:
        progress.report(1 - len(waiting) / len(distinct) / 2)
        # Risks mostly rise as rows are taken, so only the rule in front is brought up to date.
        best = coverage.generalised(heapq.heappop(waiting)[2], left)
        if best.risk == np.inf:
            continue
        if waiting and best.risk > waiting[0][0]:
            heapq.heappush(waiting, (best.risk, best.leaf, best))
        else:
            ordered.append(best)
            left = left & ~coverage.covered(best)
    return ordered


def _worth_keeping(
    ordered: list[Candidate], price: float, coverage: Coverage, progress: Progress
) -> list[Candidate]:
    """The rules that pay for their conditions, above whichever default leaves the least loss."""
    left, caught = coverage.everyone, []
    for candidate in ordered:
        covered = coverage.covered(candidate)
        caught.append(rows_in(left & covered))
        left = left & ~covered
    defaults = _defaults(coverage, rows_in(left) if left.any() or not caught else caught[-1])
    tried = thread_map(
        lambda default: _kept_above(default, ordered, caught, price, coverage, progress),
        defaults,
        progress,
        False,
    )
    return min(tried, key=lambda each: each[0])[1]


def _defaults(coverage: Coverage, last_rows: Longs) -> list[float]:
    """The usual answer of the rows at the end of the list, and that of all rows."""
    target, root = coverage.target, Shape(np.zeros(1, np.int32))
    stats = [
        target.tally(root, np.zeros(len(rows), np.int32), coverage.answers[rows], coverage.weights[rows])
        for rows in (last_rows, np.arange(len(coverage.answers)))
    ]
    return np.unique([target.decide(target.estimates(each, root)) for each in stats]).tolist()


def _kept_above(
    default: float,
    ordered: list[Candidate],
    caught: list[Longs],
    price: float,
    coverage: Coverage,
    progress: Progress,
) -> tuple[float, list[Candidate]]:
    """From the last rule up, keep each that does enough better on its rows than what is kept below it."""
    below = np.full(len(coverage.answers), float(default))
    paid, kept = 0.0, []
    for candidate, rows in zip(reversed(ordered), reversed(caught), strict=True):
        progress.check()
        saved = coverage.losses(rows, below[rows]) - coverage.losses(rows, candidate.decision)
        if candidate.tests and saved > price * len(candidate.tests):
            below[rows_in(coverage.covered(candidate))] = candidate.decision
            paid += price * len(candidate.tests)
            kept.append(candidate)
    return paid + coverage.losses(np.arange(len(below)), below), kept[::-1]


def _cheapest_mistake(tree: Tree) -> float:
    if (matrix := tree.target.error_costs) is None:
        return 1.0
    mistakes = (matrix - matrix.diagonal()[:, None]).ravel()
    return float(mistakes[mistakes > 0].min(initial=mistakes.max()))


def _mean_loss(tree: Tree) -> float:
    return float(
        tree.target.decision_losses(tree.nodes.stats, tree.decisions)[tree.shape.is_leaf].sum()
        / tree.counts[0]
    )


def _unlocked(tree: Tree) -> Tree:
    return replace(tree, nodes=replace(tree.nodes, locked=np.zeros(len(tree), bool)))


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
    rules: RuleList,
    model: Model,
    problem: Problem,
    progress: Progress = SILENT,
    test: SeparateRows | None = None,
) -> Validation | None:
    """For the list pruned from a model's tree. If folds cannot repeat that tree, on the training rows."""
    if test:
        return test.completed(validate_rounds(test.name, [(problem, test.problem)], learn=lambda *_: rules))
    if problem.kept_aside and model.holdout_fingerprint == problem.holdout_fingerprint:
        return validate_rounds(*rounds_for(problem), learn=lambda *_: rules)
    if not (problem.kept_aside or model.is_edited or was_refreshed(model.tree)):
        return validate_problem(problem, progress.part(0, 1, _CHECKING), _learn_list)
    return training_figures("folds cannot repeat how this tree was made", problem, rules)


def _learn_list(problem: Problem, progress: Progress) -> RuleList:
    return pruned_list(solve(problem, progress.part(0, 0.7)).tree, problem, progress.part(0.7, 1))
