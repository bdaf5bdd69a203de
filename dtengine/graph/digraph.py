"""A tree as a NetworkX graph."""

import math
from typing import TYPE_CHECKING

from dtengine.errors import DataError
from dtengine.graph.labels import Labels
from dtengine.graph.layout import Direction, tidy_layout
from dtengine.graph.sizes import NODE_HEIGHT
from dtengine.tree.tree import Tree

if TYPE_CHECKING:
    import networkx as nx


def to_networkx(tree: Tree, layout: str | None = None) -> "nx.DiGraph":
    """A DiGraph of plain Python values, whose nodes are numbered in preorder from the root, 0.

    Nodes have `attribute` (None at a leaf), `threshold` (None unless numeric; for a date, seconds since
    1970), `prediction`, `count` and `label`. A split with several cuts also has `cuts`, of which `threshold` is
    the first, and one that CHAID chose has `statistic`, `df`, `adjusted_p` and `test`, which says them in words.
    Edges have `label`. With `layout` "down" or "right", nodes also have the window's own `pos`, `width` and
    `height`, with y growing upward as NetworkX draws it.
    """
    import networkx as nx

    if layout not in (None, *Direction):
        raise DataError(f"“{layout}” is not a layout. Use “down” or “right”.")
    labels, graph = Labels(tree), nx.DiGraph(target=tree.target.name)
    predictions = tree.target.values(tree.decisions).tolist()
    columns = tree.nodes.attribute.tolist(), tree.nodes.threshold.tolist(), predictions, tree.counts.tolist()
    for node, (attribute, threshold, prediction, count) in enumerate(zip(*columns, strict=True)):
        graph.add_node(
            node,
            attribute=tree.inputs[attribute].name if attribute >= 0 else None,
            threshold=None if math.isnan(threshold) else threshold,
            prediction=prediction,
            count=int(count) if count.is_integer() else count,
            label=labels.title(node),
        )
        if tree.nodes.n_branches[node] > 2 and (split := tree.split_at(node)) and split.cuts:
            graph.nodes[node]["cuts"] = list(split.cuts)
        if attribute >= 0 and (test := tree.test_at(node)):
            graph.nodes[node].update(
                statistic=test.statistic, df=test.freedom, adjusted_p=test.p, test=str(test)
            )
    for node, parent in enumerate(tree.shape.parent[1:].tolist(), start=1):
        graph.add_edge(parent, node, label=labels.edge(node))
    if layout:
        placed = tidy_layout(tree, Direction(layout))
        for node, ((x, y), width) in enumerate(
            zip(placed.centres.tolist(), placed.node_width.tolist(), strict=True)
        ):
            graph.nodes[node].update(pos=(x, -y), width=width, height=NODE_HEIGHT)
    return graph
