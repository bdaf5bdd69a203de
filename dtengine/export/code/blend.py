"""Fractional missing values as one flat sum: each leaf's figures, times its share of the row."""

from collections.abc import Iterator
from typing import NamedTuple

from dtengine.export.code.logic import Logic, Test
from dtengine.export.code.sources import Source
from dtengine.kernels.route import EVERY_BRANCH
from dtengine.progress import Progress
from dtengine.tree.conditions import Condition
from dtengine.tree.tree import Tree

TIE = 1e-12
"""Scores closer than this differ only by rounding, and the first of their classes is predicted."""


class Factor(NamedTuple):
    """All of a path's tests on one column: `if_missing` if it is missing, else 1 or 0 by the test."""

    source: Source
    test: Test
    if_missing: float


def blends(tree: Tree) -> bool:
    return bool(((tree.nodes.missing_branch == EVERY_BRANCH) & ~tree.shape.is_leaf).any())


def leaf_factors(logic: Logic, progress: Progress) -> Iterator[tuple[int, list[Factor]]]:
    """Each leaf, and the factors whose product is its share of a row."""
    tree = logic.tree
    shares = tree.router.routes([]).share
    waiting: list[dict[str, tuple[Condition, Factor]]] = [{}]
    for node in range(len(tree)):
        progress.report(node / len(tree))
        path, split = waiting.pop(), tree.split_at(node)
        if split is None:
            yield node, [factor for _, factor in path.values()]
            continue
        name = split.attribute.name
        for branch, child in reversed(list(enumerate(tree.shape.children(node)))):
            condition = Condition.of_branch(split, branch)
            share = float(shares[child] if split.missing_branch is None else condition.takes_missing)
            if name in path:
                condition, share = path[name][0] & condition, path[name][1].if_missing * share
            waiting.append(
                path | {name: (condition, Factor(logic.sources[name], logic.known(condition), share))}
            )
