"""Growing by CHAID (Kass 1980): at each node, the input whose merged categories differ most significantly."""

import math
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from dtengine.grow.grower import Growth
from dtengine.grow.pricing import cost_cap
from dtengine.grow.task import GrowTask
from dtengine.kernels.chaid import MergeRules, count_cells
from dtengine.kernels.compiled import Floats, Ints
from dtengine.learners.chaid.bands import Bands
from dtengine.learners.chaid.grouping import Grouping, is_ordered, merged
from dtengine.progress import Progress
from dtengine.threads import thread_map
from dtengine.topology import Shape
from dtengine.tree.nodes import Nodes

_ROWS_WORTH_THREADS = 50_000
_SLACK = 1 - 1e-9
"""So that weights which add up to a limit reach it, however they round."""
_NO_CLASSES, _NO_NUMBERS = np.empty(0, np.int32), np.empty(0)


@dataclass(frozen=True, eq=False)
class _Node:
    rows: Ints
    answers: np.ndarray
    weights: Floats
    tested_above: tuple[int, ...]

    def child(self, positions: np.ndarray, tested: int) -> "_Node":
        rows, weights = self.rows.take(positions), self.weights.take(positions)
        return _Node(rows, self.answers.take(positions), weights, (*self.tested_above, tested))


class _Choice(NamedTuple):
    tested: int
    grouping: Grouping
    weights: Floats
    """Of each category."""
    codes: np.ndarray
    """Of each of the node's rows."""


class _Step(NamedTuple):
    piece: Nodes
    score: float
    leaf: _Node | None


class ChaidGrower:
    def __init__(self, task: GrowTask, bands: Bands) -> None:
        problem, settings = task.problem, task.problem.settings
        self._task, self._problem, self._bands = task, problem, bands
        self._deepest = settings.max_depth if task.levels is None else len(task.tested_above) + task.levels
        self._leaf = Nodes.leaves(np.zeros((1, problem.target.width)))
        self._rules = MergeRules(
            is_numeric=problem.target.is_numeric,
            is_ordered=False,
            floats=False,
            exhaustive=bool(settings.exhaustive),
            log_merge_p=_log(settings.merge_p or 0.0),
            min_rows=problem.min_rows * problem.ess_per_weight * _SLACK,
        )

    def grow(self, progress: Progress) -> Growth:
        problem, target = self._problem, self._problem.target
        positions, shares = self._task.reaching or (slice(None), 1.0)
        weights = problem.weights[positions] * shares
        root = _Node(
            problem.rows[positions], problem.answers[positions], weights, (*self._task.tested_above,)
        )
        top, branches = self._step(root)
        is_large = len(root.rows) > _ROWS_WORTH_THREADS
        below = thread_map(lambda node: self._steps_from(node, progress), branches, progress, is_large)
        steps = [top, *chain.from_iterable(below)]
        nodes, scores = Nodes.joined([each.piece for each in steps]), [each.score for each in steps]
        leaves = {number: each.leaf for number, each in enumerate(steps) if each.leaf}
        stats = target.tally(
            Shape(nodes.n_branches),
            np.repeat(np.array(list(leaves), np.int32), [len(each.rows) for each in leaves.values()]),
            np.concatenate([each.answers for each in leaves.values()]),
            np.concatenate([each.weights for each in leaves.values()]),
        )
        return Growth(replace(nodes, stats=stats), np.full(len(nodes), np.nan), np.array(scores), np.empty(0))

    def _steps_from(self, top: _Node, progress: Progress) -> list[_Step]:
        """In preorder."""
        waiting, steps = [top], []
        while waiting:
            progress.check()
            step, children = self._step(waiting.pop())
            steps.append(step)
            waiting += children[::-1]
        return steps

    def _step(self, node: _Node) -> tuple[_Step, list[_Node]]:
        if (best := self._best(node)) is None:
            return _Step(self._leaf, math.nan, node), []
        piece, children = self._parted(node, best)
        return _Step(piece, -best.grouping.log_p, None), children

    def _best(self, node: _Node) -> _Choice | None:
        """Of equal inputs the first wins."""
        settings, is_numeric = self._problem.settings, self._rules.is_numeric
        is_deep = self._deepest is not None and len(node.tested_above) >= self._deepest
        if is_deep or node.weights.sum() < (settings.min_split or 0) * _SLACK or not np.ptp(node.answers):
            return None
        # Sums of squares about the mean lose no precision to an offset.
        numbers = node.answers - np.average(node.answers, weights=node.weights) if is_numeric else _NO_NUMBERS
        classes = _NO_CLASSES if is_numeric else node.answers.astype(np.int32)
        candidates, best = np.array(self._candidates(node), np.int32), None
        starts = np.append(0, np.cumsum(self._bands.n_codes[candidates])).astype(np.int32)
        tables = np.zeros((starts[-1], 3 if is_numeric else self._problem.target.width))
        codes = self._bands.at(node.rows, candidates)
        count_cells(codes, starts, classes, numbers, node.weights, tables)
        for place, index in enumerate(candidates.tolist()):
            table = tables[starts[place] : starts[place + 1]]
            weights = table[:, 0] if is_numeric else table.sum(axis=1)
            rules = self._rules._replace(is_ordered=is_ordered(self._problem.inputs[index].kind))
            grouping = merged(table * self._problem.ess_per_weight, np.flatnonzero(weights), rules)
            if grouping and (best is None or grouping.log_p < best.grouping.log_p):
                best = _Choice(index, grouping, weights, codes[:, place])
        return best if best and min(best.grouping.log_p, 0.0) <= _log(settings.max_p) else None

    def _candidates(self, node: _Node) -> list[int]:
        problem = self._problem
        indices = range(len(problem.inputs)) if self._task.candidates is None else self._task.candidates
        if problem.settings.cost_cap is None:
            return list(indices)
        paid = [problem.inputs[index].name for index in node.tested_above]
        return [
            i for i in indices if problem.costs.total([*paid, problem.inputs[i].name]) <= cost_cap(problem)
        ]

    def _parted(self, node: _Node, choice: _Choice) -> tuple[Nodes, list[_Node]]:
        problem, (index, grouping, weights, codes) = self._problem, choice
        split = grouping.split(problem.inputs[index], self._bands.tops[index], weights)
        piece = replace(
            Nodes.of_split(split, index, problem.target.width),
            test_basis=np.array([[problem.ess_per_weight, grouping.log_multiplier]]),
        )
        branches = grouping.branches(len(weights)).astype(np.int16).take(codes)
        ends = np.cumsum(np.bincount(branches))[:-1]
        return piece, [node.child(own, index) for own in np.split(np.argsort(branches, kind="stable"), ends)]


def _log(p: float) -> float:
    return math.log(p) if p else -math.inf
