"""A node in sentences, for its tooltip and for screen readers."""

from desktop.canvas.diagram import Diagram
from desktop.widgets.figures import percent_text
from dtengine.data.text import count_text
from dtengine.tree.outline import certainty_text, cut_reason

_MOST_CATEGORIES = 300
"""More would not fit on a screen."""


def node_lines(diagram: Diagram, node: int, most_categories: int = _MOST_CATEGORIES) -> list[str]:
    """For one of the diagram's drawn nodes."""
    drawn, labels, real = diagram.drawn, diagram.labels, diagram.real[node]
    prediction = f"{labels.prediction(node)} ({certainty_text(drawn, node)})"
    lines = [
        labels.condition(node).text(most_categories) if node else "All rows",
        f"Predicts {prediction}" if diagram.predicts[node] else f"Splits on {labels.title(node)}",
        f"{count_text(drawn.counts[node], 'row')}, {percent_text(diagram.shares[node])} of all",
    ]
    if diagram.ghosts and real < 0:
        return [*lines, diagram.ghosts.reason(node)]
    reason = cut_reason(diagram.tree.nodes.cut[real], diagram.tree.nodes.cut_figure[real])
    lock = "Locked, so rebuilding keeps it." if diagram.tree.nodes.locked[real] else ""
    return [*lines, *filter(None, (reason, lock))]
