"""Limits that a split's weights alone cannot tell: real rows under class weights, and monotone directions."""

from dtengine.kernels.compiled import Floats, inlined, step
from dtengine.kernels.grower.state import CLASS_OUTCOME, CLASS_ROWS, OUTCOME, ROWS, TOTAL, VARIANCE, Node


@inlined
def note_present_classes(kind: int, stats: Floats, sums: Floats) -> None:
    """Fill the ROWS and OUTCOME sums, in the order of the node's own stats."""
    place = 0
    for label in range(len(stats)):
        sums[ROWS, place], sums[OUTCOME, place] = sums[CLASS_ROWS, label], sums[CLASS_OUTCOME, label]
        place += kind >= VARIANCE or stats[label] > 0


@inlined
def dot(stats: Floats, per_unit: Floats, width: int) -> float:
    total = 0.0
    for i in range(width):
        total += stats[i] * per_unit[i]
    return total


@step
def is_allowed(node: Node, left: Floats, sums: Floats, direction: float) -> bool:
    """Whether `left` and the rest of TOTAL each have enough real rows, and their outcomes run the right way."""
    rows, outcome = dot(left, sums[ROWS], node.width), dot(left, sums[OUTCOME], node.width)
    other_rows = dot(sums[TOTAL], sums[ROWS], node.width) - rows
    other_outcome = dot(sums[TOTAL], sums[OUTCOME], node.width) - outcome
    return (
        min(rows, other_rows) >= node.min_rows
        and direction * (other_outcome * rows - outcome * other_rows) >= 0
    )
