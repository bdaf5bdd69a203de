"""The words on a tree's nodes and edges, for the graph and for every picture of it."""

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

    def edge(self, node: int, most: int | None = None) -> str:
        """The label on the edge into a node, listing at most `most` categories. The root has none."""
        return self.condition(node).label(most) if node else ""

    def condition(self, node: int) -> Condition:
        if node not in self._conditions:
            self._conditions[node] = self._tree.branch_condition(node)
        return self._conditions[node]
