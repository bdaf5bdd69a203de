"""Dealing a node's rows to its children."""

from dtengine.kernels.compiled import Floats, Ints, inlined
from dtengine.kernels.grower.state import (
    SHARED,
    SIZE,
    WEIGHT,
    Frontier,
    Node,
    Scratch,
)
from dtengine.kernels.route import EVERY_BRANCH


@inlined
def _part_in_two(items: Ints | Floats, branches: Ints, spare: Ints | Floats) -> None:
    """Each is written to both sides and kept on one, which leaves the processor nothing to guess."""
    n_right = 0
    for position in range(len(items)):
        items[n_right] = spare[position - n_right] = items[position]
        n_right += branches[position]
    for position in range(len(items) - n_right):
        items[n_right + position] = spare[position]


@inlined
def push_children(
    frontier: Frontier,
    entry: int,
    n_branches: int,
    node: Node,
    scratch: Scratch,
    tallies: Floats,
    slots: Ints,
    is_unweighted: bool,
) -> None:
    """Put the children in the entry's place, the first on top. Rows keep their order, which keeps reads forward."""
    rows, weights, branches = scratch.order[0], scratch.keys[0], scratch.order[1]
    known_weight = 0.0
    for branch in range(n_branches - 1, -1, -1):
        child = entry + n_branches - 1 - branch
        slots[branch] = frontier.start[child]
        frontier.start[child + 1] = frontier.start[child] + int(tallies[SIZE, branch] + tallies[SIZE, SHARED])
        known_weight += tallies[WEIGHT, branch]
    if n_branches == 2 and not tallies[SIZE, SHARED]:
        _part_in_two(node.rows, branches, rows)
        if not is_unweighted:
            _part_in_two(node.weights, branches, weights)
        return
    for position in range(len(node.rows)):
        rows[position], weights[position] = node.rows[position], node.weights[position]
    for position in range(len(node.rows)):
        branch = branches[position]
        if branch != EVERY_BRANCH:
            slot = slots[branch]
            frontier.rows[slot], frontier.weights[slot] = rows[position], weights[position]
            slots[branch] += 1
            continue
        for each in range(n_branches):
            frontier.rows[slots[each]] = rows[position]
            frontier.weights[slots[each]] = weights[position] * tallies[WEIGHT, each] / known_weight
            slots[each] += 1
