"""Every leaf of a tree as a rule."""

from collections.abc import Iterator

import numpy as np

from dtengine.rules.rule import Rules
from dtengine.tree.conditions import Condition, narrowed
from dtengine.tree.tree import Tree


class TreeRules(Rules):
    """In the order of the leaves, from left to right. Together they predict as the tree does."""

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self.tree, self.nodes = tree, self._leaves
        self.costs = tree.costs_to_reach[self.nodes]
        self.sizes = np.zeros(len(self), np.int64)
        attribute = tree.nodes.attribute
        for index in np.unique(attribute[attribute >= 0]):
            self.sizes += tree.shape.beneath(attribute == index)[self.nodes]

    def conditions(self, index: int) -> list[Condition]:
        return self.tree.conditions(self.nodes[index])

    def all_conditions(self) -> Iterator[list[Condition]]:
        """In one walk, so that a path's conditions are merged once for all the leaves below it."""
        waiting: list[list[Condition]] = [[]]
        for node in range(len(self.tree)):
            above = waiting.pop()
            if split := self.tree.split_at(node):
                branches = reversed(range(split.n_branches))
                waiting += [narrowed(above, Condition.of_branch(split, branch)) for branch in branches]
            else:
                yield above


def rules_of(tree: Tree) -> TreeRules:
    """A rule for each leaf, with its conditions merged, its support, confidence, lift and cost."""
    return TreeRules(tree)
