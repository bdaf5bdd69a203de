"""A tree as a Graphviz graph."""

from dtengine.data.text import count_text
from dtengine.export.markup import UNWRITABLE
from dtengine.graph.labels import Labels
from dtengine.progress import Progress
from dtengine.tree.outline import certainty_text
from dtengine.tree.tree import Tree

_CATEGORIES_LISTED = 12
# Graphviz reads HTML entities even in plain labels.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "", "&": "&amp;"})


def dot_graph(tree: Tree, progress: Progress) -> str:
    labels = Labels(tree)
    lines = [
        "digraph tree {",
        "  graph [ordering=out];",
        '  node [shape=box, style="rounded,filled", fillcolor=white, fontname=Helvetica];',
        "  edge [fontname=Helvetica, fontsize=11];",
    ]
    for node in range(len(tree)):
        progress.report(node / len(tree))
        text, look = f"{labels.title(node)}\n{count_text(tree.counts[node], 'row')}", ""
        if tree.shape.is_leaf[node]:
            text, look = f"{text}, {certainty_text(tree, node)}", ", fillcolor=gray92"
        lines.append(f"  {node} [label={_quoted(text)}{look}];")
        if node:
            label = _quoted(labels.edge(node, _CATEGORIES_LISTED))
            lines.append(f"  {tree.shape.parent[node]} -> {node} [label={label}];")
    return "\n".join([*lines, "}\n"])


def _quoted(text: str) -> str:
    return '"' + UNWRITABLE.sub("\ufffd", text).translate(_ESCAPES) + '"'
