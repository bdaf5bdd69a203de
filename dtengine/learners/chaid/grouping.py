"""One input's categories merged, with Bonferroni's adjustment for the groupings that were open."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from dtengine.data.column import Attribute
from dtengine.data.kinds import Kind
from dtengine.kernels.chaid import Groups, MergeRules, merge_categories
from dtengine.kernels.compiled import Flags, Floats, Longs
from dtengine.objectives.objective import Objective
from dtengine.tree.split import Split
from dtengine.tree.split_test import line_test

MOST_CATEGORIES = 1000
"""At one node. Every pair of them is tested."""


@dataclass(frozen=True, eq=False)
class Grouping:
    branches: Longs
    """For each category, or -1 for one that the node's rows lack."""
    log_p: float
    """Adjusted, and not capped."""
    log_multiplier: float

    def split(self, attribute: Attribute, tops: Floats | None, weights: Floats) -> Split:
        """`weights` has each category's. Values that the rows lack go with the next in order, or to the fullest."""
        branches = self.branches
        known, missing, n_branches = branches[:-1], int(branches[-1]), int(branches.max()) + 1
        fullest = int(np.bincount(branches[branches >= 0], weights[branches >= 0]).argmax())
        routes = (missing if missing >= 0 else fullest), fullest, missing >= 0
        if is_ordered(attribute.kind):
            lasts = [np.flatnonzero(known == branch)[-1] for branch in range(known.max())]
            if tops is not None:
                cuts = tops[lasts].tolist() + [math.inf] * (n_branches - 1 - len(lasts))
                return Split(attribute, tuple(cuts), (), *routes)
            known = np.searchsorted(lasts, np.arange(len(known)))
        groups = tuple(tuple(np.flatnonzero(known == branch).tolist()) for branch in range(n_branches))
        return Split(attribute, (), groups, *routes)


def is_ordered(kind: Kind) -> bool:
    return kind is Kind.ORDERED or not kind.coded


class Merges:
    """An input's categories, merged at each of several nodes. Its lines of their tables begin at `start`."""

    def __init__(
        self, tables: Floats, start: int, n_codes: int, is_open: Flags, rules: MergeRules, target: Objective
    ) -> None:
        self._rules, self._lines = rules, tables[:, start : start + n_codes]
        self._leaders, figures = np.empty((len(tables), n_codes), np.int32), np.zeros((len(tables), 3))
        most = min(n_codes, MOST_CATEGORIES)
        leader, partner, best_leader, listed = np.zeros((4, most), np.int32)
        sums, filled = np.empty((2, most, tables.shape[2]))
        room = Groups(leader, sums, partner, np.empty(most), best_leader, listed, line_test(target, most))
        merge_categories(tables, is_open, rules, room, filled, start, self._leaders, figures)
        self._is_numeric, self._figures = target.is_numeric, figures.tolist()

    def log_p(self, node: int) -> float:
        """Adjusted. Infinite where the categories end up as one group."""
        _, n_groups, log_p = self._figures[node]
        return log_p + self._log_multiplier(node) if n_groups > 1 else math.inf

    def grouping(self, node: int) -> Grouping:
        leaders = self._leaders[node]
        branches = np.where(leaders < 0, -1, np.searchsorted(np.unique(leaders[leaders >= 0]), leaders))
        return Grouping(branches, self.log_p(node), self._log_multiplier(node))

    def weights(self, node: int) -> Floats:
        return self._lines[node, :, 0] if self._is_numeric else self._lines[node].sum(axis=1)

    def _log_multiplier(self, node: int) -> float:
        (count, n_groups, _), rules = self._figures[node], self._rules
        floats = rules.is_ordered and bool(self._leaders[node, -1] >= 0)
        return math.log(bonferroni(int(count), int(n_groups), rules.is_ordered, floats, rules.exhaustive))


@lru_cache(4096)
def bonferroni(categories: int, groups: int, in_order: bool, floats: bool, exhaustive: bool) -> int:
    """The number of ways to make so many groups (Kass 1980), or IBM's bound for Exhaustive CHAID."""
    if categories == 2:
        return 1
    if exhaustive:
        return categories * (categories - 1) // 2 * (1 if in_order else categories + 1)
    if floats:
        return math.comb(categories - 2, groups - 2) + groups * math.comb(categories - 2, groups - 1)
    if in_order:
        return math.comb(categories - 1, groups - 1)
    terms = ((-1) ** v * math.comb(groups, v) * (groups - v) ** categories for v in range(groups))
    return int(sum(terms)) // math.factorial(groups)
