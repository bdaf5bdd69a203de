"""Rule post-pruning, after C4.5rules: shorten each leaf's rule, order the rules, and keep those that pay."""

import heapq
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dtengine.data.table import Rows
from dtengine.edit.refresh import problem_for, refreshed
from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Longs
from dtengine.learners.fit import fit
from dtengine.progress import SILENT, Progress
from dtengine.prune.path import limit_leaves
from dtengine.rules.bits import rows_in
from dtengine.rules.candidates import Candidate
from dtengine.rules.evidence import Evidence
from dtengine.rules.leaves import TreeRules
from dtengine.rules.ordered import Draft, RuleList
from dtengine.settings import Settings
from dtengine.threads import thread_map
from dtengine.tree.tree import Tree

MOST_LEAVES = 2000
"""A larger tree is first cut back to this many leaves, by cost-complexity."""

_PRUNING = "Pruning the rules"


def prune_rules(tree: Tree, rows: Rows, *, progress: Progress = SILENT, **settings: Any) -> RuleList:
    """A shorter, ordered list from a tree and its training rows.

    Of the settings, `confidence`, `weights`, `weight_kind` and `test_share` count.
    """
    problem = problem_for(tree, rows, Settings().changed(settings), progress.part(0, 0.1, _PRUNING))
    return pruned_list(refreshed(tree, problem), problem, progress.part(0.1, 1, _PRUNING))


def pruned_list(tree: Tree, problem: Problem, progress: Progress = SILENT) -> RuleList:
    """For a tree with the problem's inputs."""
    rules = TreeRules(limit_leaves(_unlocked(tree), MOST_LEAVES))
    evidence = Evidence(rules, problem, progress.part(0, 0.2))
    # A number's rule that is shortened to fit the training rows takes in new rows that are far from its mean.
    ordered = evidence.candidates if tree.target.is_numeric else _ordered(evidence, progress.part(0.2, 0.8))
    kept = _worth_keeping(ordered, evidence, progress.part(0.8, 0.9))
    nodes = _nodes_in(tree, rules.tree)[rules.nodes]
    drafts = [
        Draft(tuple(evidence.conditions[test] for test in each.tests), nodes[each.leaf]) for each in kept
    ]
    return RuleList([*drafts, Draft(())], problem, progress.part(0.9, 1))


def warm_up() -> None:
    """Compile or load the kernel that pruning needs."""
    rows = pd.DataFrame({"x": [0.5, 1.5, 0.5, 2.5], "y": list("abab")})
    prune_rules(fit(rows, "y", prune="none"), rows)


def _ordered(evidence: Evidence, progress: Progress) -> list[Candidate]:
    """Again and again the rule with the least risk on the rows that are left, shortened for those rows."""
    shortened = thread_map(
        lambda candidate: evidence.generalised(candidate, evidence.everyone),
        evidence.candidates,
        progress.part(0, 0.5),
        evidence.is_large,
    )
    distinct = {(frozenset(each.tests), each.decision): each for each in reversed(shortened)}
    waiting = sorted((each.risk, each.leaf, each) for each in distinct.values())
    ordered: list[Candidate] = []
    left = evidence.everyone
    while waiting:
        progress.report(1 - len(waiting) / len(distinct) / 2)
        # Risks mostly rise as rows are taken, so only the rule in front is brought up to date.
        best = evidence.generalised(heapq.heappop(waiting)[2], left)
        if best.risk == np.inf:
            continue
        if waiting and best.risk > waiting[0][0]:
            heapq.heappush(waiting, (best.risk, best.leaf, best))
        else:
            ordered.append(best)
            left = left & ~evidence.covered(best)
    return ordered


def _worth_keeping(ordered: list[Candidate], evidence: Evidence, progress: Progress) -> list[Candidate]:
    """The rules that pay for their conditions, above whichever default leaves the least loss."""
    left, caught = evidence.everyone, []
    for candidate in ordered:
        covered = evidence.covered(candidate)
        caught.append(rows_in(left & covered))
        left = left & ~covered
    defaults = _defaults(evidence, rows_in(left) if left.any() or not caught else caught[-1])
    tried = thread_map(
        lambda default: _above(default, ordered, caught, evidence, progress), defaults, progress, False
    )
    return min(tried, key=lambda each: each[0])[1]


def _defaults(evidence: Evidence, last_rows: Longs) -> list[float]:
    """The usual answer of the rows at the end of the list, and that of all rows."""
    parts = [(evidence.answers[rows], evidence.weights[rows]) for rows in (last_rows, slice(None))]
    if evidence.target.is_numeric:
        return [float(np.average(answers, weights=weights)) for answers, weights in parts]
    n_classes = len(evidence.target.attribute.labels)
    stats = np.array([np.bincount(answers, weights, n_classes) for answers, weights in parts], float)
    return np.unique(evidence.target.decide(stats)).tolist()


def _above(
    default: float, ordered: list[Candidate], caught: list[Longs], evidence: Evidence, progress: Progress
) -> tuple[float, list[Candidate]]:
    """From the last rule up, keep each that does enough better on its rows than what is kept below it."""
    below = np.full(len(evidence.answers), float(default))
    price, paid, kept = evidence.price, 0.0, []
    for candidate, rows in zip(reversed(ordered), reversed(caught), strict=True):
        progress.check()
        saved = evidence.losses(rows, below[rows]) - evidence.losses(rows, candidate.decision)
        if candidate.tests and saved > price * len(candidate.tests):
            below[rows_in(evidence.covered(candidate))] = candidate.decision
            paid += price * len(candidate.tests)
            kept.append(candidate)
    return paid + evidence.losses(np.arange(len(below)), below), kept[::-1]


def _unlocked(tree: Tree) -> Tree:
    return replace(tree, nodes=replace(tree.nodes, locked=np.zeros(len(tree), bool)))


def _nodes_in(tree: Tree, cut_back: Tree) -> Longs:
    """For each node of a pruning of the tree, its number in the tree."""
    nodes, shape = np.zeros(len(cut_back), np.int64), tree.shape
    for node in range(1, len(cut_back)):
        first_slot = shape.child_start[nodes[cut_back.shape.parent[node]]]
        nodes[node] = shape.all_children[first_slot + cut_back.shape.branch[node]]
    return nodes
