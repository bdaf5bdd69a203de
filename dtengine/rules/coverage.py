"""Which training rows each rule covers, and the dropping of conditions that do not lower its pessimistic error.

This is the generalisation step of C4.5rules (Quinlan, C4.5: Programs for Machine Learning, 1993). A set of
rows has one bit a row, so that a rule is the AND of its conditions.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtengine.data.column import MISSING, UNSEEN
from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Flags, Floats, Longs
from dtengine.kernels.cover import Bits, count_near_misses
from dtengine.objectives.classification import pessimistic_errors
from dtengine.progress import Progress
from dtengine.resampling.resampler import Stream
from dtengine.rules.rule import TreeRules
from dtengine.threads import thread_map
from dtengine.tree.conditions import Condition, narrowed
from dtengine.tree.routing import Visits

_MOST_BITS = 1 << 30
"""Conditions times rows. Past this a sample of the rows stands for all, which bounds both time and memory."""
_BITS_WORTH_THREADS = 1 << 22


@dataclass(frozen=True)
class Candidate:
    tests: tuple[int, ...]
    """Positions in the list of distinct conditions, from the root down."""
    decision: float
    leaf: int
    """The position of the tree's rule that it began as."""
    risk: float = math.inf
    """A cautious estimate of its error rate."""


class Coverage:
    def __init__(self, rules: TreeRules, problem: Problem, shortens: bool, progress: Progress) -> None:
        visits = problem.route(rules.tree)
        self.conditions, self.candidates = candidates_of(rules, problem, visits, shortens)
        # Sorted by leaf, the 64 rows of a word mostly fail a condition together, and the kernel skips the word.
        order = np.argsort(visits.main_leaves(), kind="stable")
        if (share := _MOST_BITS / (len(self.conditions) * len(problem) or 1)) < 1:
            order = order[problem.resampler.sample(share, Stream.RULES)[order]]
        problem = problem.part(order, problem.ess_per_weight)
        self.target, self.answers, self.weights = rules.target, problem.answers, problem.weights
        self.everyone = packed(np.ones(len(problem), bool))
        self._answers = self.answers.astype(np.float64)
        by_class = self.target.growing_weights
        self._class_weighted = self.weights if by_class is None else self.weights * by_class[self.answers]
        self._confidence = problem.settings.confidence
        self._is_priced = [problem.costs[each.attribute.name].cost > 0 for each in self.conditions]
        self._bits = np.empty((len(self.conditions), len(self.everyone)), np.uint64)
        self.is_large = 64 * self._bits.size > _BITS_WORTH_THREADS
        self._fill_bits(problem, progress)

    def covered(self, candidate: Candidate) -> Bits:
        return np.bitwise_and.reduce(self._bits[list(candidate.tests)]) & self.everyone

    def losses(self, rows: Longs, decisions: NDArray[Any] | float) -> float:
        """What these decisions lose on these rows: errors, their cost, or squared error."""
        losses = self.target.row_losses(self.answers[rows], np.asarray(decisions, self.answers.dtype))
        return float(self.target.balanced_weights(self.answers[rows], self.weights[rows]) @ losses)

    def generalised(self, candidate: Candidate, among: Bits) -> Candidate:
        """A class's rule without each condition, worst first, that does not lower its pessimistic error."""
        tests = list(candidate.tests)
        while True:
            weight, loss = self._near_misses(tests, candidate.decision, among).T
            if not weight[-1]:
                return replace(candidate, risk=math.inf)
            limits = self._error_limits(weight, loss) / weight
            limits[: self._n_before_priced(tests)] = math.inf
            *without, limit = limits.tolist()
            if not tests or min(without) > limit:
                # The Laplace estimate ranks a small, exact rule above a broad, impure one.
                return replace(candidate, tests=tuple(tests), risk=float((loss[-1] + 1) / (weight[-1] + 2)))
            # In a tie, drop the deepest condition: those above it were chosen on more rows.
            del tests[len(tests) - 1 - without[::-1].index(min(without))]

    def _n_before_priced(self, tests: Sequence[int]) -> int:
        """How many conditions come before the last priced test. Without one, more cases would pay for it."""
        names = [self.conditions[test].attribute.name for test in tests]
        priced = (name for name, test in zip(names, tests, strict=True) if self._is_priced[test])
        return max(map(names.index, priced), default=0)

    def _near_misses(self, tests: Sequence[int], decision: float, among: Bits) -> Floats:
        """The weight and loss of the rows covered without each test in turn, and last with all of them."""
        sums, places = np.zeros((len(tests) + 1, 2)), np.array(tests, np.int64)
        count_near_misses(self._bits, places, among, self._answers, self._class_weighted, decision, sums)
        sums[:-1] += sums[-1]
        return sums

    def _error_limits(self, weight: Floats, wrong: Floats) -> Floats:
        right = np.maximum(weight - wrong, 0)
        # The limit is for the heavier class, which need not be the rule's.
        limits = pessimistic_errors(np.column_stack((right, wrong)), self._confidence)
        return limits + np.maximum(wrong - right, 0)

    def _fill_bits(self, problem: Problem, progress: Progress) -> None:
        def fill(index: int) -> None:
            name = problem.inputs[index].name
            own = [place for place, each in enumerate(self.conditions) if each.attribute.name == name]
            values = problem.values[index][problem.rows if own else []]
            for place in own:
                progress.check()
                self._bits[place] = meeting(self.conditions[place], values)

        thread_map(fill, range(len(problem.inputs)), progress, self.is_large)


def packed(flags: Flags) -> Bits:
    words = np.zeros(-(-len(flags) // 64), np.uint64)
    words.view(np.uint8)[: -(-len(flags) // 8)] = np.packbits(flags, bitorder="little")
    return words


def rows_in(bits: Bits) -> Longs:
    words = np.flatnonzero(bits)
    places = np.flatnonzero(np.unpackbits(bits[words].view(np.uint8), bitorder="little").view(bool))
    return words[places >> 6] * 64 + (places & 63)


def meeting(condition: Condition, values: NDArray[Any]) -> Bits:
    """The rows for which `condition.holds`, found more quickly."""
    if condition.attribute.kind.coded:
        # The negative codes index from the end.
        codes = np.roll(np.arange(UNSEEN, len(condition.attribute.labels)), UNSEEN)
        return packed(condition.holds(codes).take(values))
    if condition.takes_missing:
        return packed(~((values <= condition.above) | (values > condition.up_to)))
    return packed((values > condition.above) & (values <= condition.up_to))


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
    for leaf, merged in enumerate(rules.all_conditions()) if shortens else _largest_last(rules):
        whole = [
            _without_default_routes(each, (leaf, each.attribute.name) in mostly_missing) for each in merged
        ]
        if rules.counts[leaf] > 0:
            candidates.append(
                Candidate(tuple(map(place_of, _one_sided(whole))), float(rules.decisions[leaf]), leaf)
            )
    return conditions, candidates


def _largest_last(rules: TreeRules) -> Iterator[tuple[int, list[Condition]]]:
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


def _without_default_routes(condition: Condition, is_mostly_missing: bool) -> Condition:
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
