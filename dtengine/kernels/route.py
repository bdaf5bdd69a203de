"""Sending rows down a tree."""

from typing import NamedTuple

import numpy as np

from dtengine.kernels.compiled import Floats, Ints, Longs, code_at, inlined, kernel, number_at, step

EVERY_BRANCH = -1
"""The route of a missing value that goes down all branches, in proportion to their training rows."""

_MISSING_CODE = -1
_BLOCK, _CROWD = 8192, 24
ROOM_FOR_A_BLOCK = 5, 4 * _BLOCK + 8
"""Rows for the positions that still move, a stack of nodes with theirs, two to deal positions between, and branches."""


class Routes(NamedTuple):
    """A tree's splits, and the addresses of the columns that they test."""

    columns: Longs
    attribute: Ints
    threshold: Floats
    cut_start: Longs
    later_cuts: Floats
    group_start: Longs
    group_code: Ints
    group_branch: Ints
    missing_branch: Ints
    unseen_branch: Ints
    child_start: Ints
    children: Ints
    share: Floats
    """Each node's share of its parent's training rows."""


@inlined
def _branch(routes: Routes, node: int, row: int) -> tuple[int, bool]:
    """The branch that a row takes, and whether its category is new to this split."""
    address, threshold = routes.columns[routes.attribute[node]], routes.threshold[node]
    if not np.isnan(threshold):
        value = number_at(address, row)
        branch = int(value > threshold)
        if len(routes.later_cuts):
            for slot in range(routes.cut_start[node], routes.cut_start[node + 1]):
                branch += int(value > routes.later_cuts[slot])
        return routes.missing_branch[node] if np.isnan(value) else branch, False
    code = code_at(address, row)
    if code == _MISSING_CODE:
        return routes.missing_branch[node], False
    low, count = routes.group_start[node], routes.group_start[node + 1] - routes.group_start[node]
    if 0 <= code < count and routes.group_code[low + code] == code:  # as it is wherever all are listed
        return routes.group_branch[low + code], False
    while count > 1:
        half = count // 2
        low += half * (routes.group_code[low + half] <= code)
        count -= half
    if count and routes.group_code[low] == code:
        return routes.group_branch[low], False
    return routes.unseen_branch[node], True


@step
def _deal_in_two(
    routes: Routes,
    node: int,
    rows: Ints,
    given: Ints,
    dealt: Ints,
    branches: Ints,
    leaves: Ints,
    unseen_at: Ints,
) -> tuple[int, int]:
    """The first branch's positions go to the front of `dealt`, and the second's to its back. Returns their ends."""
    address, threshold = routes.columns[routes.attribute[node]], routes.threshold[node]
    front, back, missing_branch = 0, len(given), routes.missing_branch[node]
    # All branches are found first, since a processor may hold a load back until it knows where earlier stores go.
    for i in range(len(given)):
        position = given[i]
        if np.isnan(threshold):
            branches[i], unseen = _branch(routes, node, rows[position])
            if unseen and unseen_at[position] < 0:
                unseen_at[position] = node
        else:
            value = number_at(address, rows[position])
            branches[i] = (value > threshold) + np.isnan(value) * missing_branch
    for i in range(len(given)):
        position, branch = given[i], branches[i]
        if branch == EVERY_BRANCH:
            leaves[position] = node
        else:
            dealt[front] = dealt[back - 1] = position
            front, back = front + 1 - branch, back - branch
    return front, back


@step
def _deal_crowds(
    routes: Routes, start: int, first: int, end: int, rows: Ints, room: Ints, leaves: Ints, unseen_at: Ints
) -> int:
    """Take these positions down two-way splits, a node at a time, for as long as many go together.

    Those that have further to go are listed in the room's first row, and counted.
    """
    moving, stack, height, count = room[0], room[1], 4, 0
    for i in range(end - first):
        room[2, i], unseen_at[first + i] = first + i, -1
    stack[0], stack[1], stack[2], stack[3] = start, 2, 0, end - first
    while height:
        height -= 4
        node, side, low, high = stack[height], stack[height + 1], stack[height + 2], stack[height + 3]
        given, slot = room[side][low:high], routes.child_start[node]
        if len(given) < _CROWD or routes.child_start[node + 1] - slot != 2:
            for i in range(len(given)):
                leaves[given[i]], moving[count + i] = node, given[i]
            count += len(given) * (routes.attribute[node] >= 0)
            continue
        other = 5 - side
        front, back = _deal_in_two(
            routes, node, rows, given, room[other][low:high], room[4], leaves, unseen_at
        )
        for branch in range(2):
            stack[height], stack[height + 1] = routes.children[slot + branch], other
            stack[height + 2], stack[height + 3] = (low + back, high) if branch else (low, low + front)
            height += 4 * (stack[height + 2] < stack[height + 3])
    return count


@kernel
def route_whole_rows(
    routes: Routes, start: int, rows: Ints, room: Ints, leaves: Ints, unseen_at: Ints
) -> None:
    """As `route_rows`, but a row stops where it meets EVERY_BRANCH. `room` is as ROOM_FOR_A_BLOCK says.

    Once the rows of a block have spread out, they go down a level at a time, so that their steps overlap.
    """
    moving = room[0]
    for first in range(0, len(rows), _BLOCK):
        count = _deal_crowds(
            routes, start, first, min(first + _BLOCK, len(rows)), rows, room, leaves, unseen_at
        )
        while count:
            still = 0
            for i in range(count):
                position = moving[i]
                node = leaves[position]
                branch, unseen = _branch(routes, node, rows[position])
                if unseen and unseen_at[position] < 0:
                    unseen_at[position] = node
                if branch != EVERY_BRANCH:
                    child = routes.children[routes.child_start[node] + branch]
                    leaves[position], moving[still] = child, position
                    still += routes.attribute[child] >= 0
            count = still


@kernel
def route_rows(
    routes: Routes,
    start: int,
    rows: Ints,
    pending: Ints,
    pending_share: Floats,
    out_position: Ints,
    out_leaf: Ints,
    out_share: Floats,
    unseen_at: Ints,
) -> tuple[int, int]:
    """Write a visit for each leaf that each row reaches from the node `start`, until the output is full.

    Returns how many rows are done and how many visits they made. `unseen_at` gets, for each row, the first
    node that had no branch for its category.
    """
    written = 0
    for position in range(len(rows)):
        first_visit, waiting = written, 0
        node, share = start, 1.0
        while True:
            if routes.attribute[node] >= 0:
                branch, unseen = _branch(routes, node, rows[position])
                if unseen and unseen_at[position] < 0:
                    unseen_at[position] = node
                if branch != EVERY_BRANCH:
                    node = routes.children[routes.child_start[node] + branch]
                    continue
                for slot in range(routes.child_start[node + 1] - 1, routes.child_start[node] - 1, -1):
                    child = routes.children[slot]
                    pending[waiting], pending_share[waiting] = child, share * routes.share[child]
                    waiting += routes.share[child] > 0
            elif written == len(out_leaf):
                return position, first_visit
            else:
                out_position[written], out_leaf[written], out_share[written] = position, node, share
                written += 1
            if waiting == 0:
                break
            waiting -= 1
            node, share = pending[waiting], pending_share[waiting]
    return len(rows), written
