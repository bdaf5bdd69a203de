"""What a split is charged for having been picked from many."""

import numpy as np

from dtengine.kernels.compiled import inlined
from dtengine.kernels.grower.state import ENTROPY, GINI, GROUPS, MANY_GROUPS, Node, Rules


@inlined
def grouping_bits(form: int, rules: Rules, n_cells: int) -> float:
    """What it takes to name one way of putting these cells in two groups, if this attribute pays for that."""
    is_charged = form == MANY_GROUPS or (form == GROUPS and rules.penalize_cuts)
    bits = n_cells - 1 + np.log2(1 - 0.5 ** (n_cells - 1)) if is_charged and n_cells > 1 else 0.0
    return bits * rules.weight_per_row


@inlined
def worth_of_a_bit(kind: int, node: Node) -> float:
    """For Gini and variance, the fall that has the same chi-square as a bit of entropy."""
    if kind == ENTROPY:
        return 1.0
    return 2 * np.log(2.0) * node.impurity / node.weight / (node.width - 1 if kind == GINI else 1)
