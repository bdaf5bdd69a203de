"""Who is whose parent, worked out from the number of branches at each node."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtengine.kernels.compiled import Flags, Floats, Ints
from dtengine.kernels.shape import link_nodes, sum_upward


class Shape:
    """Node 0 is the root, and the subtree of a node is the nodes from it up to `end[node]`."""

    def __init__(self, n_branches: Ints) -> None:
        self.parent, self.end, self.depth, self.branch = np.empty((4, len(n_branches)), np.int32)
        link_nodes(n_branches, self.parent, self.end, self.depth, self.branch)
        self.is_leaf: Flags = n_branches == 0
        self.child_start = np.concatenate(([0], np.cumsum(n_branches))).astype(np.int32)
        self.all_children = np.empty(len(n_branches) - 1, np.int32)
        self.all_children[self.child_start[self.parent[1:]] + self.branch[1:]] = np.arange(1, len(n_branches))

    def children(self, node: int) -> list[int]:
        return self.all_children[self.child_start[node] : self.child_start[node + 1]].tolist()

    def path(self, node: int) -> list[int]:
        """The nodes from the root to this one."""
        path = [int(node)]
        while path[-1] > 0:
            path.append(int(self.parent[path[-1]]))
        return path[::-1]

    def beneath(self, marked: Flags) -> Flags:
        """The nodes that have a marked ancestor."""
        reach = np.maximum.accumulate(np.where(marked, self.end, 0))
        return np.concatenate(([False], reach[:-1] > np.arange(1, len(reach))))

    def subtree_sums(self, values: NDArray[Any]) -> Floats:
        sums = np.array(values, np.float64, order="C")
        sum_upward(self.parent, sums.reshape(len(sums), -1))
        return sums

    def sums_over_children(self, values: NDArray[Any]) -> Floats:
        return np.bincount(self.parent[1:], values[1:], len(self.parent)).astype(np.float64)
