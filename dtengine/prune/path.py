"""Cost-complexity pruning (Breiman and others 1984): the nested trees that are best as a leaf's price rises."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dtengine.kernels.compiled import Floats
from dtengine.kernels.prune import collapse_prices
from dtengine.threads import cached_property
from dtengine.tree.losses import node_losses
from dtengine.tree.nodes import Cut
from dtengine.tree.tree import Tree

_NOTHING = 1e-12
_NEVER = 1e100


@dataclass(frozen=True, eq=False)
class PruningPath:
    """A full tree with the alpha at which each split is cut, so that any size is a filter and not a refit.

    Alpha, the price of a leaf, is the share of the root's loss that it must remove to be worth having.
    """

    full: Tree
    given_alphas: Floats | None = None
    """If they come from other rows than those that the tree counts."""

    @cached_property
    def losses(self) -> Floats:
        """Each node's training loss as a leaf."""
        return node_losses(self.full)

    @cached_property
    def alphas(self) -> Floats:
        if self.given_alphas is not None:
            return self.given_alphas
        shape, count = self.full.shape, len(self.full)
        saved = (self.losses - shape.sums_over_children(self.losses)) / (self.losses[0] or 1.0)
        is_fixed = self.full.nodes.locked & ~shape.is_leaf
        # Far above any true alpha, and so never averaged with those below it.
        saved[is_fixed] = _NEVER
        alphas = np.empty(count)
        links = np.full((3, count), -1, np.int32)
        collapse_prices(shape.parent, self.full.nodes.n_branches, saved, alphas, links, np.empty(count))
        # Equal alphas must not be told apart by rounding.
        mantissas, exponents = np.frexp(np.where(alphas > _NOTHING, alphas, 0))
        return np.where(is_fixed, np.inf, np.ldexp(np.round(mantissas, 9), exponents))

    def steps(self) -> Floats:
        """One alpha for each distinct size, from the root alone to the largest, midway in its range."""
        steps = np.append(np.unique(self.alphas[(self.alphas > 0) & (self.alphas < np.inf)])[::-1], 0)
        return np.append(_NEVER, np.sqrt(steps[:-1] * steps[1:]))

    def at(self, alpha: float) -> Tree:
        return self.full.pruned(self.alphas <= alpha, Cut.COST_COMPLEXITY, self.alphas)

    def with_at_most(self, leaves: int) -> Tree:
        steps = self.steps()
        fitting = int(np.count_nonzero(self.totals(np.ones(len(self.full)), steps) <= leaves))
        return self.at(steps[max(fitting - 1, 0)])

    def totals(self, per_node: Floats, alphas: Floats) -> Floats:
        """At each alpha, the sum of a figure over the leaves of that size of tree."""
        return self.along(per_node)(alphas)

    def along(self, per_node: Floats) -> Callable[[Floats], Floats]:
        """`totals` as a function of the alphas, which does not keep the tree alive."""
        shape = self.full.shape
        change = np.where(shape.is_leaf, 0, shape.sums_over_children(per_node) - per_node)
        order = np.argsort(-self.alphas, kind="stable")
        falling, sums = -self.alphas[order], per_node[0] + np.append(0, np.cumsum(change[order]))
        return lambda alphas: sums[np.searchsorted(falling, -alphas)]


def limit_leaves(tree: Tree, most: int) -> Tree:
    """Keep the splits that are worth most, parents first, for as long as they fit."""
    if tree.n_leaves <= most:
        return tree
    path, shape, extra = PruningPath(tree), tree.shape, tree.nodes.n_branches - 1
    splits = np.flatnonzero(~shape.is_leaf)
    is_kept, room = np.zeros(len(tree), bool), most - 1
    for node in splits[np.lexsort((-tree.counts[splits], -path.alphas[splits]))].tolist():
        if not room:
            break
        if extra[node] <= room and (node == 0 or is_kept[shape.parent[node]]):
            is_kept[node], room = True, room - extra[node]
    return tree.pruned(~is_kept, Cut.MAX_LEAVES)
