"""What is drawn of a tree, wherever it is placed: its labels, its sizes and any pruned branches."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from desktop.canvas.presenters import presenter_of
from desktop.widgets.figures import percent_text
from dtengine.data.text import rounded_count
from dtengine.edit.changes import counterparts, nearest_counterpart
from dtengine.graph.fans import Fanned, fanned
from dtengine.graph.labels import Labels
from dtengine.graph.sizes import Sizes
from dtengine.kernels.compiled import Ints
from dtengine.threads import cached_property
from dtengine.tree.nodes import Cut
from dtengine.tree.outline import certainty_text, cut_reason
from dtengine.tree.tree import Tree

_MOST_CATEGORIES = 300
"""More would not fit on a screen."""


@dataclass(frozen=True, eq=False)
class Ghosts:
    """A bigger tree whose extra nodes are drawn faintly."""

    grown: Tree
    real: Ints
    """For each of its nodes, the number in the real tree, or -1 for a ghost."""
    reason: Callable[[int], str]
    """Why a ghost is not in the real tree."""

    @classmethod
    def between(cls, tree: Tree, grown: Tree) -> "Ghosts | None":
        """The branches that pruning took from `grown`, or None if `tree` is not a pruning of it."""
        real = counterparts(grown, tree)
        kept = grown.pruned((real >= 0) & tree.shape.is_leaf[real], why=Cut.NONE).nodes
        tests = ("attribute", "threshold", "later_cuts", "group_code", "group_branch", "missing_branch")
        if not all(np.array_equal(getattr(kept, name), getattr(tree.nodes, name), True) for name in tests):
            return None

        def reason(ghost: int) -> str:
            leaf = nearest_counterpart(grown, real, ghost)
            return cut_reason(tree.nodes.cut[leaf], tree.nodes.cut_figure[leaf]) or "Pruned."

        return cls(grown, real, reason)


class Diagram:
    """Its nodes are those of `drawn`: the tree with its ghosts, or else perhaps with its cuts as fans."""

    def __init__(self, tree: Tree, ghosts: Ghosts | None = None, fans: bool = True) -> None:
        self.tree, self.ghosts, self.fans = tree, ghosts, fans
        self._whole = ghosts.grown if ghosts else tree
        self.drawn = fanned(tree) if fans and not ghosts else self._whole
        self._shown_as = self.drawn.shown_as if isinstance(self.drawn, Fanned) else self.drawn.numbers
        self.real = ghosts.real if ghosts else self.drawn.numbers
        self.is_ghost = self.real < 0
        self.from_real = np.flatnonzero(~self.is_ghost) if ghosts else self._shown_as
        """A node that a fan hides is drawn as the fan's top."""
        self.predicts = np.where(self.is_ghost, self.drawn.shape.is_leaf, tree.shape.is_leaf[self.real])
        self.labels, self.presenter = Labels(self.drawn), presenter_of(self.drawn)
        self.labels_of_real = Labels(tree)
        self.shares = self.drawn.counts / (self.drawn.counts[0] or 1)

    @cached_property
    def sizes(self) -> Sizes:
        return Sizes.of(self.drawn)

    @cached_property
    def unfanned(self) -> "Diagram":
        return self if self.drawn is self._whole else Diagram(self.tree, fans=False)

    def counterparts_in(self, other: "Diagram") -> Ints | None:
        """For each drawn node the other's, or -1. None if the trees ask different things from the root."""
        found = counterparts(self._whole, other._whole)[self.drawn.numbers]
        if len(found) > 1 and not (found[1:] >= 0).any():
            return None
        return np.where(found >= 0, other._shown_as[found], -1)

    def title(self, node: int) -> str:
        return self.labels.prediction(node) if self.predicts[node] else self.labels.title(node)

    def n_beneath(self, node: int) -> int:
        """A real split's count leaves out the ghosts beneath it."""
        if not self.ghosts or self.is_ghost[node] or self.predicts[node]:
            return int(self.drawn.shape.end[node] - node - 1)
        return int(self.tree.shape.end[self.real[node]] - self.real[node] - 1)

    def nearest_real(self, node: int) -> int:
        """A node's number in the real tree, or for a ghost that of the leaf it was pruned from."""
        return nearest_counterpart(self.drawn, self.real, node)


def node_lines(diagram: Diagram, node: int, most_categories: int = _MOST_CATEGORIES) -> list[str]:
    """One of the drawn nodes in sentences, for its tooltip and for screen readers."""
    drawn, labels, real = diagram.drawn, diagram.labels, diagram.real[node]
    prediction = f"{labels.prediction(node)} ({certainty_text(drawn, node)})"
    lines = [
        labels.condition(node).text(most_categories) if node else "All rows",
        f"Predicts {prediction}" if diagram.predicts[node] else f"Splits on {labels.title(node)}",
        f"{drawn.target.size_text(rounded_count(drawn.counts[node]))}, {percent_text(diagram.shares[node])} of all",
    ]
    if diagram.ghosts and real < 0:
        return [*lines, diagram.ghosts.reason(node)]
    reason = cut_reason(diagram.tree.nodes.cut[real], diagram.tree.nodes.cut_figure[real])
    lock = "Locked, so rebuilding keeps it." if diagram.tree.nodes.locked[real] else ""
    return [*lines, *filter(None, (str(diagram.tree.test_at(real) or ""), reason, lock))]
