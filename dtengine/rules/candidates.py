"""A tree's leaves as rules that can be shortened."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dtengine.data.column import MISSING
from dtengine.grow.problem import Problem
from dtengine.rules.leaves import TreeRules
from dtengine.tree.conditions import Condition, narrowed
from dtengine.tree.routing import Visits


@dataclass(frozen=True)
class Candidate:
    tests: tuple[int, ...]
    """Positions in the list of distinct conditions, from the root down."""
    decision: float
    leaf: int
    """The position of the tree's rule that it began as."""
    risk: float = math.inf
    """A cautious estimate of its error rate."""


def candidates_of(
    rules: TreeRules, problem: Problem, visits: Visits, shortens: bool
) -> tuple[list[Condition], list[Candidate]]:
    """The distinct conditions, and each leaf that has rows as a list of them.

    Rules that will not be shortened come in their final order.
    """
    places: dict[tuple[object, ...], int] = {}
    conditions: list[Condition] = []

    def place_of(condition: Condition) -> int:
        place = places.setdefault(tuple(vars(condition).values()), len(places))
        if place == len(conditions):
            conditions.append(condition)
        return place

    candidates, mostly_missing = [], _mostly_missing(rules, problem, visits, only_right=shortens)
    for leaf, merged in enumerate(rules.all_conditions()) if shortens else _in_turn(rules):
        whole = [_as_it_reads(each, (leaf, each.attribute.name) in mostly_missing) for each in merged]
        if rules.counts[leaf] > 0:
            candidates.append(
                Candidate(tuple(map(place_of, _one_sided(whole))), float(rules.decisions[leaf]), leaf)
            )
    return conditions, candidates


def _in_turn(rules: TreeRules) -> Iterator[tuple[int, list[Condition]]]:
    """The leaves in an order in which each split's largest branch comes last, and so needs no condition.

    It keeps one if a priced test lies below, which rows must not reach once a rule above is dropped.
    """
    tree, paid = rules.tree, rules.tree.costs_to_reach
    waiting: list[tuple[int, list[Condition]]] = [(0, [])]
    while waiting:
        node, above = waiting.pop()
        children = sorted(tree.shape.children(node), key=lambda child: child - tree.shape.end[child])
        for child in children:
            is_implied = child == children[0] and paid[child : tree.shape.end[child]].max() == paid[child]
            waiting.append((child, above if is_implied else narrowed(above, tree.branch_condition(child))))
        if not children:
            yield int(np.searchsorted(rules.nodes, node)), above


def _as_it_reads(condition: Condition, is_mostly_missing: bool) -> Condition:
    """Without the default routes for unseen and missing values, which would widen a shortened rule."""
    takes_missing = condition.shows_missing or is_mostly_missing
    return replace(condition, takes_missing=takes_missing, shows_missing=takes_missing, unless=None)


def _one_sided(conditions: Sequence[Condition]) -> Iterator[Condition]:
    """An interval's two ends can be dropped separately."""
    for condition in conditions:
        if -math.inf < condition.above < condition.up_to < math.inf:
            yield replace(condition, up_to=math.inf)
            yield replace(condition, above=-math.inf)
        else:
            yield condition


def _mostly_missing(
    rules: TreeRules, problem: Problem, visits: Visits, only_right: bool
) -> set[tuple[int, str]]:
    """The rules, each with an attribute, that owe most of their rows to fractions of missing values."""
    if visits.one_each:
        return set()
    tree, rows = rules.tree, problem.rows[visits.position]
    weights = problem.weights[visits.position] * visits.share
    if only_right:
        weights = weights * (problem.answers[visits.position] == tree.decisions[visits.leaf])
    totals, found = np.bincount(visits.leaf, weights, len(tree))[rules.nodes], set()
    for index in np.unique(tree.nodes.attribute[~tree.shape.is_leaf]):
        attribute, values = problem.inputs[index], problem.values[index][rows]
        is_missing = values == MISSING if attribute.kind.coded else np.isnan(values)
        missing = np.bincount(visits.leaf[is_missing], weights[is_missing], len(tree))[rules.nodes]
        found |= {(leaf, attribute.name) for leaf in np.flatnonzero(2 * missing > totals).tolist()}
    return found
