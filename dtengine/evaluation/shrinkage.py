"""Nodes' rates and means, corrected for the tree having picked them: each is drawn towards its parent's.

This is the m-estimate down each path (Cestnik and Bratko, 1991), with m chosen on held-out rows.
"""

import numpy as np

from dtengine.grow.problem import Problem
from dtengine.grow.tally import tally_visits
from dtengine.kernels.compiled import Floats
from dtengine.tree.tree import Tree

_STRENGTHS = 2.0 ** np.arange(30, -2, -1)
"""In rows of average weight. Strongest first, so that it wins where the trees tell nothing."""


def shrunk_means(tree: Tree, strength: float) -> Floats:
    """A node's own rows are joined by `strength` rows at its parent's corrected figure."""
    means, counts, shape = tree.target.means(tree.nodes.stats), tree.counts, tree.shape
    trust = (counts / (counts + strength))[:, None]
    order = np.argsort(shape.depth, kind="stable")
    for level in np.split(order, np.flatnonzero(np.diff(shape.depth[order])) + 1)[1:]:
        above = means[shape.parent[level]]
        means[level] = above + trust[level] * np.nan_to_num(means[level] - above)
    return means


class ShrinkageSearch:
    """Adds up, over the rounds of a test, the squared error that each strength leaves on the scored rows."""

    def __init__(self, first: Problem) -> None:
        is_counted = first.asked.weight_kind == "counts"
        self._strengths = _STRENGTHS * (1.0 if is_counted else first.weights.mean())
        self._errors = np.zeros(len(_STRENGTHS))

    def add(self, tree: Tree, scored: Problem) -> None:
        if len(scored.outcome.labels) != len(tree.target.attribute.labels):
            return  # a test file with a new class
        stats = tally_visits(tree, scored.route(tree), scored.answers, scored.weights)
        counts = tree.target.weight(stats)
        reached = tree.shape.is_leaf & (counts > 0)
        found = tree.target.means(stats)[reached]
        for place, strength in enumerate(self._strengths):
            misses = shrunk_means(tree, strength)[reached] - found
            self._errors[place] += counts[reached] @ np.square(misses).sum(axis=1)

    @property
    def best(self) -> float:
        return float(self._strengths[self._errors.argmin()])
