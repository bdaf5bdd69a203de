"""Making a whole tree monotone. The grower points each split the right way, but cousins can still disagree.

Where two leaves do, the cheapest repair is made: moving a threshold so that they no longer share any cases,
dropping a split for one of its subtrees, or pruning.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dtengine.grow.problem import Problem
from dtengine.grow.tally import recounted, tally
from dtengine.prune.path import limit_leaves
from dtengine.tree.conditions import Condition
from dtengine.tree.losses import node_losses
from dtengine.tree.nodes import Cut, Nodes
from dtengine.tree.tree import Tree

MOST_LEAVES = 128
_ROUNDING = 1e-9

Conflict = tuple[int, int, int]
"""A split on a constrained input, and leaves on its low and high sides whose levels run the wrong way."""


def made_monotone(tree: Tree, problem: Problem) -> Tree:
    """Both observed and estimated levels then keep every direction, unless locked splits stand in the way."""
    tree, moves_left = limit_leaves(tree, MOST_LEAVES), MOST_LEAVES
    conflicts, is_changed = conflicts_in(tree, problem), False
    while repairs := next(
        (own for each in conflicts if (own := _repairs(tree, each, problem, moves_left > 0))), None
    ):
        # The least loss for each conflict that is removed. Moves are limited, and any other repair shrinks the tree.
        loss, left = _loss(tree), [conflicts_in(each, problem) for each in repairs]
        prices = [
            (len(own) >= len(conflicts), (_loss(each) - loss) / max(len(conflicts) - len(own), 1))
            for each, own in zip(repairs, left, strict=True)
        ]
        best = prices.index(min(prices))
        tree, conflicts, moves_left, is_changed = repairs[best], left[best], moves_left - 1, True
    return recounted(tree, problem) if is_changed else tree


def _loss(tree: Tree) -> float:
    return float(node_losses(tree)[tree.shape.is_leaf].sum())


def conflicts_in(tree: Tree, problem: Problem) -> list[Conflict]:
    """Those of the deepest splits first."""
    column, shape = tree.target.level_column, tree.shape
    levels = np.stack([tree.estimates[:, column], tree.target.means(tree.nodes.stats)[:, column]], axis=1)
    leaves, directions = np.flatnonzero(shape.is_leaf), np.append(problem.directions, 0)[tree.nodes.attribute]
    regions: dict[int, dict[str, Condition]] = {}

    def region(leaf: int) -> dict[str, Condition]:
        if leaf not in regions:
            regions[leaf] = {each.attribute.name: each for each in tree.conditions(leaf)}
        return regions[leaf]

    found = []
    for node in np.flatnonzero(directions)[::-1].tolist():
        name, own = (
            tree.inputs[tree.nodes.attribute[node]].name,
            leaves[(leaves > node) & (leaves < shape.end[node])],
        )
        branch = np.searchsorted(shape.children(node), own, side="right")
        falls = directions[node] * (levels[own, None] - levels[own]) > _ROUNDING * np.abs(levels[own])
        for low, high in own[np.argwhere(falls.any(axis=2) & (branch[:, None] < branch))].tolist():
            a, b = region(low), region(high)
            are_known = _has_values(a[name]) and _has_values(b[name])
            if are_known and all(_overlap(a[other], b[other]) for other in a.keys() & b.keys() - {name}):
                found.append((node, low, high))
    return found


def _has_values(condition: Condition) -> bool:
    if condition.attribute.kind.coded:
        return bool(condition.codes) or condition.unless is not None
    return condition.above < condition.up_to


def _overlap(one: Condition, other: Condition) -> bool:
    return (both := one & other).takes_missing or _has_values(both)


def _repairs(tree: Tree, conflict: Conflict, problem: Problem, may_move: bool) -> list[Tree]:
    node, *ends = conflict
    paths = [[step for step in tree.shape.path(end)[:-1] if step >= node] for end in ends]
    free = [[step for step in path if not tree.nodes.locked[step]] for path in paths]
    options = [tree.pruned(np.arange(len(tree)) == path[-1], Cut.MONOTONE) for path in free if path]
    changed = [
        tree.spliced(step, tree.nodes.between(child, tree.shape.end[child])).nodes
        for step in dict.fromkeys(free[0] + free[1])
        for child in tree.shape.children(step)
        if not tree.shape.is_leaf[child]
    ]
    if may_move:
        changed += [*_aligned(tree.nodes, free[0], paths[1]), *_aligned(tree.nodes, free[1], paths[0])]
    for nodes in changed:
        counted = replace(tree, nodes=replace(nodes, stats=tally(replace(tree, nodes=nodes), problem)))
        if counted.counts.min() >= min(problem.min_rows, tree.counts.min()) * (1 - _ROUNDING):
            options.append(counted)
    return options


def _aligned(nodes: Nodes, movable: list[int], others: list[int]) -> Iterator[Nodes]:
    """With one threshold moved onto one of the same input on the other leaf's path."""
    for step in movable:
        for other in others:
            here, there = nodes.threshold[step], nodes.threshold[other]
            is_same_input = nodes.attribute[step] == nodes.attribute[other]
            if is_same_input and here != there and np.isfinite([here, there]).all():
                yield replace(
                    nodes, threshold=np.where(np.arange(len(nodes)) == step, there, nodes.threshold)
                )
