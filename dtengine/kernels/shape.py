"""Passes over a tree's nodes, which are in preorder: parents come before their children."""

from dtengine.kernels.compiled import Floats, Ints, kernel


@kernel
def link_nodes(n_branches: Ints, parent: Ints, end: Ints, depth: Ints, branch: Ints) -> None:
    """Fill in each node's parent, the end of its subtree, its depth and its place among its siblings."""
    parent[0], depth[0], branch[0] = -1, 0, 0
    for node in range(len(n_branches) - 1, -1, -1):
        child = node + 1
        for place in range(n_branches[node]):
            parent[child], branch[child] = node, place
            child = end[child]
        end[node] = child
    for node in range(1, len(n_branches)):
        depth[node] = depth[parent[node]] + 1


@kernel
def sum_upward(parent: Ints, values: Floats) -> None:
    """Add each node's row of values to its parent's, so that each holds its subtree's sum."""
    for node in range(len(parent) - 1, 0, -1):
        for column in range(values.shape[1]):
            values[parent[node], column] += values[node, column]


@kernel
def pool_moments_upward(parent: Ints, moments: Floats) -> None:
    """As sum_upward for rows of weight, mean and squared error, without the cancellation of raw sums."""
    for node in range(len(parent) - 1, 0, -1):
        own, pooled = moments[node], moments[parent[node]]
        if own[0] > 0:
            share, gap = own[0] / (own[0] + pooled[0]), own[1] - pooled[1]
            pooled[2] += own[2] + gap * gap * pooled[0] * share
            pooled[1] += gap * share
            pooled[0] += own[0]


@kernel
def shrink_downward(parent: Ints, counts: Floats, prior: float, estimates: Floats) -> None:
    """Move each node's estimates toward its parent's, as if it had `prior` more rows like those. A root has -1."""
    for node in range(len(parent)):
        if parent[node] >= 0:
            pull = prior / (counts[node] + prior)
            for column in range(estimates.shape[1]):
                estimates[node, column] += pull * (estimates[parent[node], column] - estimates[node, column])
