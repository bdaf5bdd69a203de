"""An ordered list of rules: the first that a row meets decides it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtengine.costs.prices import Costs
from dtengine.data.column import Attribute
from dtengine.data.table import Rows
from dtengine.errors import DataError
from dtengine.evaluation.validation import Predictions
from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Floats, Ints
from dtengine.kernels.cover import Bits
from dtengine.progress import SILENT, Progress
from dtengine.rules.coverage import meeting, packed, rows_in
from dtengine.rules.rule import Rules
from dtengine.threads import thread_map
from dtengine.tree.conditions import Condition, narrowed
from dtengine.tree.nodes import Nodes
from dtengine.tree.routing import Values, values_for
from dtengine.tree.tree import Tree

_ROWS_PER_TASK = 1 << 16


@dataclass(frozen=True, eq=False)
class Draft:
    """A rule before its rows are counted. Rules share the conditions that they have in common."""

    conditions: tuple[Condition, ...]
    node: int = -1


class RuleList(Rules):
    """The last rule has no conditions. A rule's figures are those of the rows that no earlier rule took."""

    def __init__(self, drafts: Sequence[Draft], problem: Problem, progress: Progress = SILENT) -> None:
        """Counts the problem's rows into these rules, which then predict as leaves with those rows would."""
        self._drafts, self._inputs = drafts, problem.inputs
        self._prices = problem.costs
        deciding, paid = self._match(problem.values, problem.rows, progress)
        super().__init__(_counted(len(drafts), deciding, problem))
        self.nodes = np.array([draft.node for draft in drafts])
        self.sizes = np.array([len(conditions) for conditions in self.all_conditions()])
        totals = np.bincount(deciding, paid * problem.weights, len(drafts))
        self.costs = totals / np.where(self.counts > 0, self.counts, 1)
        self._estimates = self._counted.estimates[self._leaves]

    @property
    def classes(self) -> list[Any]:
        return self._counted.classes

    def conditions(self, index: int) -> list[Condition]:
        return reduce(narrowed, self._drafts[index].conditions, [])

    def match(self, rows: Rows, progress: Progress = SILENT) -> Ints:
        """For each row, the position of the rule that decides it."""
        return self._match_rows(rows, progress)[0]

    def predict(self, rows: Rows) -> NDArray[Any]:
        return self.target.values(self.decisions[self.match(rows)])

    def predict_proba(self, rows: Rows) -> Floats:
        if not self.classes:
            raise DataError(f"These rules predict the number “{self.target.name}”, not a class. Use predict.")
        return self._estimates[self.match(rows)]

    def cost_of(self, rows: Rows) -> Floats:
        """What each row pays, with rules tried from the top and each left at its first failed condition."""
        return self._match_rows(rows, SILENT)[1]

    def predictions(self, problem: Problem) -> Predictions:
        deciding, paid = self._match(problem.values, problem.rows, SILENT)
        return Predictions(self.decisions[deciding], self._estimates[deciding], paid)

    def _tested(self) -> list[Attribute | None]:
        tested = {condition.attribute.name for draft in self._drafts for condition in draft.conditions}
        return [each if each.name in tested else None for each in self._inputs]

    def _match_rows(self, rows: Rows, progress: Progress) -> tuple[Ints, Floats]:
        return self._match(values_for(self._tested(), rows), np.arange(len(rows), dtype=np.int32), progress)

    def _match(self, values: Values, rows: Ints, progress: Progress) -> tuple[Ints, Floats]:
        columns = {each.name: own for each, own in zip(self._tested(), values, strict=True) if each}

        def match_task(first: int) -> tuple[Ints, Floats]:
            progress.check()
            part = rows[first : first + _ROWS_PER_TASK]
            taken = {name: np.take(own, part) for name, own in columns.items() if own is not None}
            return _first_matches(self._drafts, taken, len(part), self._prices)

        tasks = thread_map(match_task, range(0, max(len(rows), 1), _ROWS_PER_TASK), progress)
        deciding, paid = map(np.concatenate, zip(*tasks, strict=True))
        return deciding, paid


def _first_matches(
    drafts: Sequence[Draft], columns: dict[str, NDArray[Any]], n_rows: int, prices: Costs
) -> tuple[Ints, Floats]:
    deciding, undecided = np.empty(n_rows, np.int32), packed(np.ones(n_rows, bool))
    met: dict[Condition, Bits] = {}
    bill = _Bill(prices, n_rows, len(undecided))
    for index, draft in enumerate(drafts):
        passing = undecided
        for condition in draft.conditions:
            if condition not in met:
                met[condition] = meeting(condition, columns[condition.attribute.name])
            bill.charge(condition.attribute.name, passing)
            passing = passing & met[condition]
        deciding[rows_in(passing)] = index
        undecided = undecided & ~passing
    return deciding, bill.paid


class _Bill:
    """What each row has paid so far: every test once, and less for the later ones of a group."""

    def __init__(self, prices: Costs, n_rows: int, n_words: int) -> None:
        self.paid, self._prices = np.zeros(n_rows), prices
        self._had_test: dict[str, Bits] = defaultdict(lambda: np.zeros(n_words, np.uint64))
        self._had_group: dict[str, Bits] = defaultdict(lambda: np.zeros(n_words, np.uint64))

    def charge(self, name: str, rows: Bits) -> None:
        price = self._prices[name]
        if (price.cost or price.group) and (new := rows & ~self._had_test[name]).any():
            self.paid[rows_in(new & self._had_group[price.group])] += price.after_group
            self.paid[rows_in(new & ~self._had_group[price.group])] += price.cost
            self._had_test[name] |= new
            self._had_group[price.group] |= new


def _counted(n_rules: int, deciding: Ints, problem: Problem) -> Tree:
    """A root with a leaf for each rule, so that rules are counted and decide exactly as leaves do."""
    nodes = Nodes.leaves(np.zeros((n_rules + 1, problem.target.width)))
    fan = problem.tree(replace(nodes, n_branches=np.array([n_rules] + [0] * n_rules, np.int32)))
    stats = problem.target.tally(fan.shape, deciding + 1, problem.answers, problem.weights)
    return problem.tree(replace(fan.nodes, stats=problem.target.filled(stats, fan.shape)))
