"""A subtree under improvement, judged by its loss plus a price, alpha, for each leaf."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtengine.grow.problem import Problem
from dtengine.grow.tally import tally
from dtengine.grow.task import GrowTask
from dtengine.kernels.prune import weigh_subtrees
from dtengine.prune.bottom_up import prune_by_loss
from dtengine.threads import cached_property
from dtengine.topology import Shape
from dtengine.tree.losses import least_losses
from dtengine.tree.nodes import Cut, Nodes

ROUNDING = 1e-9


@dataclass(eq=False)
class Branch:
    problem: Problem
    alpha: float
    positions: NDArray[np.intp]
    """Of its rows, among the problem's."""
    nodes: Nodes
    tested_above: tuple[int, ...] = ()
    children: list["Branch"] = field(default_factory=list)
    expected: int = -1
    """The input that gains most on its real rows. A reader looks for it here, so another must do better by a leaf."""

    @cached_property
    def rows(self) -> Problem:
        return self.problem.part(self.positions)

    @property
    def loss_as_leaf(self) -> float:
        return float(self.problem.target.least_losses(self.nodes.stats[:1])[0])

    def task(self, **options: Any) -> GrowTask:
        return GrowTask(self.problem, (self.positions, 1.0), self.tested_above, **options)

    def subtrees(self) -> list[Nodes]:
        shape = Shape(self.nodes.n_branches)
        return [self.nodes.between(child, shape.end[child]) for child in shape.children(0)]

    def counted(self, nodes: Nodes) -> Nodes:
        """Other nodes, with the stats of this branch's rows."""
        return replace(nodes, stats=tally(self.problem.tree(nodes), self.rows))

    def take_best(self, others: list[Nodes]) -> None:
        """Become the one that is best once pruned, if it beats what is here."""
        totals = [self.total(nodes) for nodes in others]
        if totals and min(totals) < self.total(self.nodes) * (1 - ROUNDING):
            self.nodes = self.pruned(others[int(np.argmin(totals))])

    def pruned(self, nodes: Nodes, alpha: float | None = None) -> Nodes:
        tree = self.problem.tree(nodes)
        return prune_by_loss(
            tree, least_losses(tree) + (self.alpha if alpha is None else alpha), Cut.NONE
        ).nodes

    def divide(self) -> list["Branch"]:
        """Settle the root's split, and hand the rest to a branch for each child."""
        tree = self.problem.tree(self.nodes)
        leaves, tested = self.rows.route(tree).leaf, (*self.tested_above, int(self.nodes.attribute[0]))
        for child in tree.shape.children(0):
            end = tree.shape.end[child]
            positions = self.positions[(leaves >= child) & (leaves < end)]
            self.children.append(
                Branch(self.problem, self.alpha, positions, self.nodes.between(child, end), tested)
            )
        return self.children

    def assembled(self) -> Nodes:
        parts, waiting = [], [self]
        while waiting:
            branch = waiting.pop()
            parts.append(branch.nodes.between(0, 1) if branch.children else branch.nodes)
            waiting += branch.children[::-1]
        return self.pruned(Nodes.joined(parts))

    def total(self, nodes: Nodes) -> float:
        tree = self.problem.tree(nodes)
        as_leaf, kept = least_losses(tree) + self.alpha, np.zeros(len(nodes))
        weigh_subtrees(tree.shape.parent, tree.shape.is_leaf, as_leaf, kept)
        if len(nodes) == 1 or as_leaf[0] <= kept[0]:
            return float(as_leaf[0])
        return float(kept[0] - self.alpha * (nodes.attribute[0] == self.expected))
