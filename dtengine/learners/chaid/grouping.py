"""One input's categories merged at one node, with Bonferroni's adjustment for the groupings that were open."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from dtengine.data.column import Attribute
from dtengine.data.kinds import Kind
from dtengine.kernels.chaid import Groups, MergeRules, merge_categories
from dtengine.kernels.compiled import Floats, Ints, Longs
from dtengine.tree.split import Split

MOST_CATEGORIES = 1000
"""At one node. Every pair of them is tested."""


@dataclass(frozen=True, eq=False)
class Grouping:
    present: Longs
    """The categories that the node's rows have."""
    leaders: Ints
    """For each of those, the place among them of the first in its group."""
    log_p: float
    """Adjusted, and not capped."""
    log_multiplier: float

    def branches(self, n_codes: int) -> Longs:
        """For each category, or -1 for one that the node's rows lack."""
        branches = np.full(n_codes, -1)
        branches[self.present] = np.unique(self.leaders, return_inverse=True)[1]
        return branches

    def split(self, attribute: Attribute, tops: Floats | None, weights: Floats) -> Split:
        """`weights` has each category's. Values that the rows lack go with the next in order, or to the fullest."""
        branches = self.branches(len(weights))
        known, missing, n_branches = branches[:-1], int(branches[-1]), int(branches.max()) + 1
        fullest = int(np.bincount(branches[self.present], weights[self.present]).argmax())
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


def merged(table: Floats, present: Longs, rules: MergeRules) -> Grouping | None:
    """None if the categories end up as one group."""
    count = len(present)
    if not 2 <= count <= MOST_CATEGORIES:
        return None
    rules = rules._replace(floats=bool(rules.is_ordered and present[-1] == len(table) - 1))
    leader, partner, best_leader, listed = np.zeros((4, count), np.int32)
    groups = Groups(leader, np.empty((count, table.shape[1])), partner, np.empty(count), best_leader, listed)
    n_groups, log_p = merge_categories(table[present], rules, groups)
    if n_groups < 2:
        return None
    log_multiplier = math.log(bonferroni(count, n_groups, rules.is_ordered, rules.floats, rules.exhaustive))
    return Grouping(present, leader, log_p + log_multiplier, log_multiplier)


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
