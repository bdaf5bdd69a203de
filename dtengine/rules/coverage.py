"""Which training rows each rule covers, and the dropping of conditions that do not lower its pessimistic error.

This is the generalisation step of C4.5rules (Quinlan, C4.5: Programs for Machine Learning, 1993).
"""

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
            limits[: self._n_gates(tests)] = math.inf
            *without, limit = limits.tolist()
            if not tests or min(without) > limit:
                # The Laplace estimate ranks a small, exact rule above a broad, impure one.
                return replace(candidate, tests=tuple(tests), risk=float((loss[-1] + 1) / (weight[-1] + 2)))
            # In a tie, drop the deepest condition: those above it were chosen on more rows.
            del tests[len(tests) - 1 - without[::-1].index(min(without))]

    def _n_gates(self, tests: Sequence[int]) -> int:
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
