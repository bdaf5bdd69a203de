"""A tree as a GraphML graph, for yEd, Gephi and Cytoscape."""

from dtengine.export.markup import DECLARATION, UNWRITABLE, content, element, opening
from dtengine.graph.digraph import to_networkx
from dtengine.progress import Progress
from dtengine.tree.tree import Tree

_NODE_KEYS = {"label": "string", "attribute": "string", "threshold": "double", "prediction": "string"}
_NODE_KEYS |= dict.fromkeys(("count", "x", "y"), "double")


def graphml_document(tree: Tree, progress: Progress) -> str:
    graph = to_networkx(tree, layout="down")
    keys = [("node", name, name, kind) for name, kind in _NODE_KEYS.items()]
    if tree.target.is_numeric and isinstance(graph.nodes[0]["prediction"], float):
        keys = [(*key[:3], "double") if key[1] == "prediction" else key for key in keys]
    lines = [DECLARATION, opening("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")]
    for owner, key, name, kind in [*keys, ("edge", "branch", "label", "string")]:
        lines.append(element("key", **{"id": key, "for": owner, "attr.name": name, "attr.type": kind}))
    lines.append(opening("graph", edgedefault="directed"))
    for node, values in graph.nodes.items():
        progress.report(node / len(tree))
        values |= dict(zip("xy", values["pos"], strict=True))
        data = [_data(key, values[key]) for key in _NODE_KEYS if values[key] is not None]
        lines.append(element("node", *data, id=node))
    lines += [
        element("edge", _data("branch", label), source=parent, target=child)
        for parent, child, label in graph.edges(data="label")
    ]
    return UNWRITABLE.sub("\ufffd", "\n".join([*lines, "</graph>", "</graphml>\n"]))


def _data(key: str, value: object) -> str:
    is_infinite = isinstance(value, float) and value == float("inf")
    return element("data", "Infinity" if is_infinite else content(value), key=key)
