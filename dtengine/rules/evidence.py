"""The training rows as rule pruning sees them, and the dropping of conditions that do not help."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Floats, Longs
from dtengine.kernels.cover import Bits, count_near_misses
from dtengine.objectives.classification import pessimistic_errors
from dtengine.progress import Progress
from dtengine.resampling.resampler import Stream
from dtengine.rules.bits import meeting, packed
from dtengine.rules.candidates import Candidate, candidates_of
from dtengine.rules.leaves import TreeRules
from dtengine.threads import thread_map

_MOST_BITS = 1 << 30
"""Conditions times rows. Past this a sample of the rows stands for all, which bounds both time and memory."""
_BITS_WORTH_THREADS = 1 << 22
_MISTAKES_PER_CONDITION = 0.45
"""Under a half, so that one row can earn two conditions."""
_VARIANCES_PER_CONDITION = 1.8


class Evidence:
    def __init__(self, rules: TreeRules, problem: Problem, progress: Progress) -> None:
        visits = problem.route(rules.tree)
        self.conditions, self.candidates = candidates_of(rules, problem, visits)
        # With the rows of a leaf side by side, a word of 64 rows mostly fails a condition as one.
        order = np.argsort(visits.main_leaves(), kind="stable")
        if (share := _MOST_BITS / (len(self.conditions) * len(problem) or 1)) < 1:
            order = order[problem.resampler.sample(share, Stream.RULES)[order]]
        problem = problem.part(order, problem.ess_per_weight)
        self.target, self.answers, self.weights = rules.target, problem.answers, problem.weights
        self.everyone = packed(np.ones(len(problem), bool))
        self._answers = self.answers.astype(np.float64)
        emphasis = self.target.growing_weights
        self._emphasised = self.weights if emphasis is None else self.weights * emphasis[self.answers]
        self._confidence = problem.settings.confidence
        self.price = _price_of_a_condition(rules)
        """The loss that a condition must save."""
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
            limits[: self._n_gates(tests)] = math.inf
            *without, limit = limits.tolist()
            if not tests or min(without) > limit:
                # Laplace's estimate puts a small exact rule before a broad one that it is an exception to.
                return replace(candidate, tests=tuple(tests), risk=float((loss[-1] + 1) / (weight[-1] + 2)))
            # Of equals the lowest in the tree goes, since those above it were chosen on more rows.
            del tests[len(tests) - 1 - without[::-1].index(min(without))]

    def _n_gates(self, tests: Sequence[int]) -> int:
        """How many conditions come before the last priced test. Without one, more cases would pay for it."""
        names = [self.conditions[test].attribute.name for test in tests]
        priced = (name for name, test in zip(names, tests, strict=True) if self._is_priced[test])
        return max(map(names.index, priced), default=0)

    def _near_misses(self, tests: Sequence[int], decision: float, among: Bits) -> Floats:
        """The weight and loss of the rows covered without each test in turn, and last with all of them."""
        sums, places = np.zeros((len(tests) + 1, 2)), np.array(tests, np.int64)
        count_near_misses(self._bits, places, among, self._answers, self._emphasised, decision, sums)
        sums[:-1] += sums[-1]
        return sums

    def _error_limits(self, weight: Floats, wrong: Floats) -> Floats:
        right = np.maximum(weight - wrong, 0)
        # The limit is for the heavier class, which need not be the rule's.
        return pessimistic_errors(np.column_stack((right, wrong)), self._confidence) + np.maximum(
            wrong - right, 0
        )

    def _fill_bits(self, problem: Problem, progress: Progress) -> None:
        def fill(index: int) -> None:
            name = problem.inputs[index].name
            own = [place for place, each in enumerate(self.conditions) if each.attribute.name == name]
            values = problem.values[index][problem.rows if own else []]
            for place in own:
                progress.check()
                self._bits[place] = meeting(self.conditions[place], values)

        thread_map(fill, range(len(problem.inputs)), progress, self.is_large)


def _price_of_a_condition(rules: TreeRules) -> float:
    """A share of what the cheapest mistake loses, or of the variance within the tree's leaves."""
    if rules.target.is_numeric:
        return _VARIANCES_PER_CONDITION * float(np.average(rules.spreads**2, weights=rules.counts))
    if (matrix := rules.target.error_costs) is None:
        return _MISTAKES_PER_CONDITION
    mistakes = (matrix - matrix.diagonal()[:, None]).ravel()
    return _MISTAKES_PER_CONDITION * float(mistakes[mistakes > 0].min(initial=mistakes.max()))
