"""Sending rows down a tree."""

from typing import NamedTuple

import numpy as np

from dtengine.kernels.compiled import Floats, Ints, Longs, code_at, inlined, kernel, number_at

EVERY_BRANCH = -1
"""The route of a missing value that goes down all branches, in proportion to their training rows."""

_MISSING_CODE = -1
BLOCK = 2048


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
    while count > 1:
        half = count // 2
        low += half * (routes.group_code[low + half] <= code)
        count -= half
    if count and routes.group_code[low] == code:
        return routes.group_branch[low], False
    return routes.unseen_branch[node], True


@kernel
def route_whole_rows(
    routes: Routes, start: int, rows: Ints, moving: Ints, leaves: Ints, unseen_at: Ints
) -> None:
    """As `route_rows`, but a row stops where it meets EVERY_BRANCH. `moving` has room for a BLOCK.

    A block of rows goes down a level at a time, so that the processor overlaps their steps.
    """
    for first in range(0, len(rows), BLOCK):
        count = min(BLOCK, len(rows) - first)
        for i in range(count):
            moving[i], leaves[first + i], unseen_at[first + i] = first + i, start, -1
        while count and routes.attribute[start] >= 0:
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
