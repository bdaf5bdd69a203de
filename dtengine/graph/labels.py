"""The words on a tree's nodes and edges, for the graph and every picture of it, and a search among them."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from dtengine.data.text import label_text, value_text
from dtengine.kernels.compiled import Flags
from dtengine.progress import SILENT, Progress
from dtengine.tree.conditions import Condition
from dtengine.tree.tree import Tree


class Labels:
    """Each label is worked out when first asked for, since a view shows few of a large tree's."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._conditions: dict[int, Condition] = {}

    def title(self, node: int) -> str:
        """The attribute that a node tests, or a leaf's prediction."""
        attribute = self._tree.nodes.attribute[node]
        return self.prediction(node) if attribute < 0 else self._tree.inputs[attribute].name

    def prediction(self, node: int) -> str:
        return self._tree.summary.prediction(node)

    def pill(self, node: int) -> str:
        """What stands under a leaf's card: its action, if it has one."""
        actions = self._tree.actions
        return actions[node] if actions else self._tree.summary.verdict(node)

    def edge(self, node: int, most: int | None = None) -> str:
        """The label on the edge into a node, listing at most `most` categories. The root has none."""
        return self.condition(node).label(most) if node else ""

    def condition(self, node: int) -> Condition:
        if node not in self._conditions:
            self._conditions[node] = self._tree.branch_condition(node)
        return self._conditions[node]


def find_nodes(tree: Tree, text: str, progress: Progress = SILENT) -> NDArray[np.intp]:
    """The nodes whose attribute, threshold, prediction or incoming categories hold the text, from the top."""
    wanted = text.strip().casefold()
    if not wanted:
        return np.empty(0, np.intp)

    def mention(texts: Iterable[str]) -> Flags:
        progress.check()
        return np.array([wanted in each.casefold() for each in texts], bool)

    nodes, shape, found = tree.nodes, tree.shape, np.zeros(len(tree), bool)
    leaves = np.flatnonzero(shape.is_leaf)
    alike = tree.decisions[leaves] if tree.target.merges_alike else leaves
    _, first, position = np.unique(alike, return_index=True, return_inverse=True)
    found[leaves] = mention(map(tree.summary.prediction, leaves[first].tolist()))[position]
    owner = np.repeat(np.arange(len(tree)), nodes.n_codes)
    above, cuts = nodes.lower_bounds(shape)
    child = shape.all_children[shape.child_start[owner] + nodes.group_branch]
    for index in np.unique(nodes.attribute[~shape.is_leaf]):
        attribute, tests = tree.inputs[index], nodes.attribute == index
        found[tests] |= wanted in attribute.name.casefold()
        if attribute.kind.coded:
            own = tests[owner]
            found[child[own][mention(map(label_text, attribute.labels))[nodes.group_code[own]]]] = True
        elif any(map(str.isdigit, wanted)):
            own = tests[shape.parent[above]] & np.isfinite(cuts)
            holds = mention(value_text(attribute, each) for each in cuts[own].tolist())
            found[shape.parent[above[own][holds]]] = True
    matches = np.flatnonzero(found)
    return matches[np.argsort(shape.depth[matches], kind="stable")]
