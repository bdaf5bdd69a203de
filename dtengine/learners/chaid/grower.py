"""Growing by CHAID (Kass 1980): at each node, the input whose merged categories differ most significantly.

Nodes are numbered as they are made, and taken a level at a time, so that rows are read in order and never moved.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from dtengine.grow.grower import Growth
from dtengine.grow.pricing import cost_cap
from dtengine.grow.task import GrowTask
from dtengine.kernels.chaid import MergeRules
from dtengine.kernels.chaid_rows import (
    HIGHEST,
    LOWEST,
    SUM,
    WEIGHT,
    Placed,
    count_cells,
    describe_nodes,
    pass_down,
)
from dtengine.kernels.compiled import Flags, Floats, Ints
from dtengine.learners.chaid.bands import Bands
from dtengine.learners.chaid.grouping import Merges, is_ordered
from dtengine.progress import Progress
from dtengine.threads import thread_map
from dtengine.topology import Shape
from dtengine.tree.nodes import Nodes

_ROWS_WORTH_THREADS = 50_000
_INPUTS_IN_A_PASS = 10
_MOST_CELLS = 4_000_000
"""In the tables that are held at once. A level that has more is taken in parts."""
_SLACK = 1 - 1e-9
"""So that weights which add up to a limit reach it, however they round."""


@dataclass
class _Node:
    tested_above: tuple[int, ...]
    piece: Nodes
    score: float = math.nan
    children: range = range(0)


class ChaidGrower:
    """It grows its task once."""

    def __init__(self, task: GrowTask, bands: Bands) -> None:
        problem, settings = task.problem, task.problem.settings
        self._problem, self._bands = problem, bands
        deepest = settings.max_depth if task.levels is None else len(task.tested_above) + task.levels
        self._deepest = math.inf if deepest is None else deepest
        self._inputs = np.array(
            range(len(problem.inputs)) if task.candidates is None else task.candidates, np.int32
        )
        self._width = 3 if problem.target.is_numeric else problem.target.width
        self._leaf = Nodes.leaves(np.zeros((1, problem.target.width)))
        self._nodes = [_Node(tuple(task.tested_above), self._leaf)]
        self._rules = MergeRules(
            is_ordered=False,
            floats=False,
            exhaustive=bool(settings.exhaustive),
            log_merge_p=_log(settings.merge_p or 0.0),
            min_rows=problem.min_rows * problem.ess_per_weight * _SLACK,
        )
        positions, shares = task.reaching or (slice(None), 1.0)
        rows, self._answers = problem.rows[positions], problem.answers[positions]
        weights = problem.weights[positions] * shares
        self._placed = Placed(rows, np.zeros(len(rows), np.int32), self._answers.astype(np.float64), weights)

    def grow(self, progress: Progress) -> Growth:
        cells = int(self._bands.n_codes[self._inputs].sum()) * self._width
        first, most = 0, max(_MOST_CELLS // max(cells, 1), 1)
        while cells and first < len(self._nodes) and len(self._nodes[first].tested_above) < self._deepest:
            end = min(first + most, len(self._nodes))
            self._split_nodes(first, end, progress.part(0, 0))
            first = end
        return self._growth()

    def _split_nodes(self, first: int, end: int, progress: Progress) -> None:
        settings, batch = self._problem.settings, self._nodes[first:end]
        figures = np.tile([0.0, 0.0, np.inf, -np.inf], (len(batch), 1))
        describe_nodes(self._placed, first, figures)
        is_open = (
            (figures[:, WEIGHT] >= (settings.min_split or 0) * _SLACK)
            & (figures[:, LOWEST] < figures[:, HIGHEST])
            & np.array([len(each.tested_above) < self._deepest for each in batch])
        )
        if not is_open.any():
            return
        means = figures[:, SUM] / figures[:, WEIGHT] if self._problem.target.is_numeric else np.empty(0)
        passes = thread_map(
            lambda inputs: self._merged(inputs, first, is_open, means),
            np.array_split(self._inputs, math.ceil(len(self._inputs) / _INPUTS_IN_A_PASS)),
            progress,
            len(self._placed.rows) > _ROWS_WORTH_THREADS,
        )
        merges = {index: each for own in passes for index, each in own.items()}
        tested = np.full(len(batch), -1, np.int32)
        children = np.empty((len(batch), self._bands.n_codes[self._inputs].max()), np.int32)
        for place in np.flatnonzero(is_open).tolist():
            log_ps = {i: each.log_p(place) for i, each in merges.items() if self._affords(batch[place], i)}
            best = min(log_ps, key=log_ps.__getitem__, default=-1)  # of equal inputs, the first
            if best >= 0 and log_ps[best] < math.inf and min(log_ps[best], 0.0) <= _log(settings.max_p):
                own = self._split(batch[place], best, merges[best], place)
                tested[place], children[place, : len(own)] = best, own
        pass_down(self._placed, first, self._bands.codes, tested, children)

    def _merged(self, inputs: Ints, first: int, is_open: Flags, means: Floats) -> dict[int, Merges]:
        problem, n_codes = self._problem, self._bands.n_codes[inputs]
        starts = (np.cumsum(n_codes) - n_codes).astype(np.int32)
        tables = np.zeros((len(is_open), n_codes.sum(), self._width))
        count_cells(self._placed, first, self._bands.codes, inputs, starts, means, tables)
        tables *= problem.ess_per_weight
        merges = {}
        for index, start, count in zip(inputs.tolist(), starts.tolist(), n_codes.tolist(), strict=True):
            rules = self._rules._replace(is_ordered=is_ordered(problem.inputs[index].kind))
            merges[index] = Merges(tables, start, count, is_open, rules, problem.target)
        return merges

    def _affords(self, node: _Node, index: int) -> bool:
        problem = self._problem
        if problem.settings.cost_cap is None:
            return True
        names = [problem.inputs[each].name for each in (*node.tested_above, index)]
        return problem.costs.total(names) <= cost_cap(problem)

    def _split(self, node: _Node, index: int, merges: Merges, place: int) -> np.ndarray:
        """Give a node its children, and return the child for each of the input's codes."""
        problem, grouping, start = self._problem, merges.grouping(place), len(self._nodes)
        split = grouping.split(problem.inputs[index], self._bands.tops[index], merges.weights(place))
        basis = np.array([[problem.ess_per_weight, grouping.log_multiplier]])
        node.piece = replace(Nodes.of_split(split, index, problem.target.width), test_basis=basis)
        node.score, node.children = -grouping.log_p, range(start, start + split.n_branches)
        self._nodes += [_Node((*node.tested_above, index), self._leaf) for _ in node.children]
        return start + grouping.branches

    def _growth(self) -> Growth:
        preorder, waiting = [], [0]
        while waiting:
            preorder.append(waiting.pop())
            waiting += self._nodes[preorder[-1]].children[::-1]
        nodes = Nodes.joined([self._nodes[each].piece for each in preorder])
        leaves = np.argsort(preorder).astype(np.int32).take(self._placed.nodes)
        stats = self._problem.target.tally(
            Shape(nodes.n_branches), leaves, self._answers, self._placed.weights
        )
        scores = np.array([self._nodes[each].score for each in preorder])
        return Growth(replace(nodes, stats=stats), np.full(len(nodes), np.nan), scores)


def _log(p: float) -> float:
    return math.log(p) if p else -math.inf
