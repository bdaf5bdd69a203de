"""A subtree under improvement, judged by its loss plus a price for each leaf."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtengine.grow.problem import Problem
from dtengine.grow.tally import tally
from dtengine.grow.task import GrowTask
from dtengine.kernels.compiled import Floats
from dtengine.kernels.prune import weigh_subtrees
from dtengine.objectives.regression import SQUARED_ERROR
from dtengine.prune.bottom_up import prune_by_loss
from dtengine.topology import Shape
from dtengine.tree.nodes import Cut, Nodes

_ROUNDING = 1e-9
_LEAVES_FOR_A_SURPRISE = 1.0


def leaf_losses(problem: Problem, stats: Floats) -> Floats:
    return stats[:, SQUARED_ERROR] if problem.target.is_numeric else stats.sum(axis=1) - stats.max(axis=1)


@dataclass(eq=False)
class Branch:
    problem: Problem
    price: float
    positions: NDArray[np.intp]
    """Of its rows, among the problem's."""
    nodes: Nodes
    tested_above: tuple[int, ...] = ()
    children: list["Branch"] = field(default_factory=list)
    expected: int = -1
    """The input that gains most on its real rows. A reader looks for it here, so another must do clearly better."""

    @property
    def loss_as_leaf(self) -> float:
        return float(leaf_losses(self.problem, self.nodes.stats[:1])[0])

    def task(self, **options: Any) -> GrowTask:
        return GrowTask(self.problem, (self.positions, 1.0), self.tested_above, **options)

    def subtrees(self) -> list[Nodes]:
        shape = Shape(self.nodes.n_branches)
        return [self.nodes.between(child, shape.end[child]) for child in shape.children(0)]

    def counted(self, nodes: Nodes) -> Nodes:
        """Other nodes, with the stats of this branch's rows."""
        return replace(nodes, stats=tally(self.problem.tree(nodes), self.problem.part(self.positions)))

    def take_best(self, rivals: list[Nodes]) -> None:
        """Become the rival that is best once pruned, if it beats what is here."""
        totals = [self._total(nodes) for nodes in rivals]
        if totals and min(totals) < self._total(self.nodes) * (1 - _ROUNDING):
            self.nodes = self.pruned(rivals[int(np.argmin(totals))])

    def pruned(self, nodes: Nodes, price: float | None = None) -> Nodes:
        as_leaf = leaf_losses(self.problem, nodes.stats) + (self.price if price is None else price)
        return prune_by_loss(self.problem.tree(nodes), as_leaf, Cut.NONE).nodes

    def divide(self) -> list["Branch"]:
        """Settle the root's split, and hand the rest to a branch for each child."""
        tree = self.problem.tree(self.nodes)
        leaves, tested = self.problem.part(self.positions).route(tree).leaf, int(self.nodes.attribute[0])
        for child in tree.shape.children(0):
            end = tree.shape.end[child]
            positions = self.positions[(leaves >= child) & (leaves < end)]
            self.children.append(
                Branch(
                    self.problem,
                    self.price,
                    positions,
                    self.nodes.between(child, end),
                    (*self.tested_above, tested),
                )
            )
        return self.children

    def assembled(self) -> Nodes:
        parts, waiting = [], [self]
        while waiting:
            branch = waiting.pop()
            parts.append(branch.nodes.between(0, 1) if branch.children else branch.nodes)
            waiting += branch.children[::-1]
        return self.pruned(Nodes.joined(parts))

    def _total(self, nodes: Nodes) -> float:
        as_leaf, kept = leaf_losses(self.problem, nodes.stats) + self.price, np.zeros(len(nodes))
        shape = Shape(nodes.n_branches)
        weigh_subtrees(shape.parent, shape.is_leaf, as_leaf, kept)
        if len(nodes) == 1 or as_leaf[0] <= kept[0]:
            return float(as_leaf[0])
        return float(kept[0] - _LEAVES_FOR_A_SURPRISE * self.price * (nodes.attribute[0] == self.expected))
