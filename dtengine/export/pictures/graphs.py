"""A tree as a graph file: DOT for Graphviz, and GraphML for yEd, Gephi and Cytoscape."""

from dtengine.export.markup import DECLARATION, UNWRITABLE, content, element, opening
from dtengine.graph.digraph import to_networkx
from dtengine.graph.labels import Labels
from dtengine.progress import Progress
from dtengine.tree.outline import certainty_text
from dtengine.tree.tree import Tree

_CATEGORIES_LISTED = 12
# Graphviz reads HTML entities even in plain labels.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "", "&": "&amp;"})
_NODE_KEYS = {"label": "string", "attribute": "string", "threshold": "double", "prediction": "string"}
_NODE_KEYS |= {"node": "int", "action": "string"}
_NODE_KEYS |= dict.fromkeys(("count", "x", "y", "statistic", "df", "adjusted_p"), "double")


def dot_graph(tree: Tree, progress: Progress) -> str:
    labels = Labels(tree)
    lines = [
        "digraph tree {",
        "  graph [ordering=out];",
        '  node [shape=box, style="rounded,filled", fillcolor=white, fontname=Helvetica];',
        "  edge [fontname=Helvetica, fontsize=11];",
    ]
    for node in progress.each(range(len(tree))):
        text, look = f"{labels.title(node)}\nNode {node}: {tree.target.size_text(tree.counts[node])}", ""
        if tree.shape.is_leaf[node]:
            text, look = f"{text}, {certainty_text(tree, node)}", ", fillcolor=gray92"
            text += f"\n{tree.actions[node]}" if tree.actions and tree.actions[node] else ""
        elif test := tree.test_at(node):
            text += f"\n{test}"
        lines.append(f"  {node} [label={_quoted(text)}{look}];")
        if node:
            label = _quoted(labels.edge(node, _CATEGORIES_LISTED))
            lines.append(f"  {tree.shape.parent[node]} -> {node} [label={label}];")
    return "\n".join([*lines, "}\n"])


def _quoted(text: str) -> str:
    return '"' + UNWRITABLE.sub("\ufffd", text).translate(_ESCAPES) + '"'


def graphml_document(tree: Tree, progress: Progress) -> str:
    graph = to_networkx(tree, layout="down")
    keys = [("node", name, name, kind) for name, kind in _NODE_KEYS.items()]
    if isinstance(graph.nodes[0]["prediction"], float):
        keys = [(*key[:3], "double") if key[1] == "prediction" else key for key in keys]
    lines = [DECLARATION, opening("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")]
    for owner, key, name, kind in [*keys, ("edge", "branch", "label", "string")]:
        lines.append(element("key", **{"id": key, "for": owner, "attr.name": name, "attr.type": kind}))
    lines.append(opening("graph", edgedefault="directed"))
    for node, values in progress.each(graph.nodes.items()):
        values |= dict(zip("xy", values["pos"], strict=True))
        action = tree.actions[node] if tree.actions and tree.shape.is_leaf[node] else ""
        values |= {"node": node, "action": action or None}
        data = [_data(key, values[key]) for key in _NODE_KEYS if values.get(key) is not None]
        lines.append(element("node", *data, id=node))
    lines += [
        element("edge", _data("branch", label), source=parent, target=child)
        for parent, child, label in graph.edges(data="label")
    ]
    return UNWRITABLE.sub("\ufffd", "\n".join([*lines, "</graph>", "</graphml>\n"]))


def _data(key: str, value: object) -> str:
    is_infinite = isinstance(value, float) and value == float("inf")
    return element("data", "Infinity" if is_infinite else content(value), key=key)
