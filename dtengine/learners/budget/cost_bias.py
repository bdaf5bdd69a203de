"""Growing one problem several times, each time leaning more toward cheap attributes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dtengine.grow.full_tree import grow_trees
from dtengine.grow.problem import Problem
from dtengine.progress import Progress
from dtengine.tree.tree import Tree

_WIDEST_CAP = 1e18


@dataclass(frozen=True)
class CostBias:
    """EG2 with prices counted in a share of the dearest one, so that the currency makes no difference."""

    unit: float
    weight: float = 1.0

    def applied_to(self, problem: Problem) -> Problem:
        unit, cap = self.unit * dearest_price(problem), problem.settings.cost_cap
        settings = replace(
            problem.settings,
            cost_rule="eg2",
            cost_weight=self.weight,
            cost_cap=None if cap is None else min(cap / unit, _WIDEST_CAP),
        )
        return problem.under(settings, problem.costs.in_units_of(unit))


def grow_leaning(
    problem: Problem, leanings: Sequence[CostBias], progress: Progress, least_loss: float = 0.0
) -> list[Tree]:
    """A full tree for each leaning, with the problem's own prices."""
    grown = grow_trees([leaning.applied_to(problem) for leaning in leanings], progress, least_loss)
    return [replace(tree, costs=problem.costs) for tree in grown]


def dearest_price(problem: Problem) -> float:
    """1 if every input is free."""
    return max((problem.costs[each.name].cost for each in problem.inputs), default=0.0) or 1.0
