"""A tree as tests on the user's own columns, which each language then only has to spell."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from typing import Any, Literal, NamedTuple

import numpy as np

from dtengine.export.code.sources import Source, sources_of
from dtengine.kernels.route import EVERY_BRANCH
from dtengine.progress import Progress
from dtengine.tree.conditions import Condition
from dtengine.tree.tree import Tree

TIE = 1e-12
"""Votes closer than this differ only by rounding, and the first of their classes is predicted."""
_sources_of = lru_cache(1)(sources_of)
"""It is most of the work for a small tree, whose query and segments are asked for one after another."""


@dataclass(frozen=True)
class Check:
    """On one column. Only "missing" holds for a missing value, so that no language's NULL is ever negated."""

    source: Source
    operator: Literal["<=", ">", "in", "not in", "missing", "known"]
    values: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Joined:
    """With no parts, "and" always holds and "or" never does."""

    operator: Literal["and", "or"]
    parts: tuple["Test", ...]


Test = Check | Joined


class Clause(NamedTuple):
    """Clauses of one depth are tried in order. One whose node is not a leaf opens a deeper block."""

    depth: int
    test: Test | None
    """None always holds, and is the last of its block."""
    node: int


class Factor(NamedTuple):
    """All of a path's tests on one column: `if_missing` if it is missing, else 1 or 0 by the test."""

    source: Source
    test: Test
    if_missing: float


class Logic:
    def __init__(self, tree: Tree, sources: dict[str, Source] | None = None) -> None:
        self.tree, self.sources = tree, _sources_of(tree) if sources is None else sources
        self._whole = replace(tree, nodes=replace(tree.nodes, missing_branch=tree.router.main_branch))
        self.blends = bool(((tree.nodes.missing_branch == EVERY_BRANCH) & ~tree.shape.is_leaf).any())
        """Whether a row with a missing value is shared among leaves, and so needs `leaf_factors`."""

    def known(self, condition: Condition) -> Test:
        """Holds for the values, other than missing, that meet the condition."""
        source = self.sources[condition.attribute.name]
        if not condition.attribute.kind.coded:
            return _between(source, condition.above, condition.up_to)
        if source.band_codes:
            return _in_bands(source, condition.holds(np.array(source.band_codes)).tolist())
        takes_unseen = condition.unless is not None
        listed = condition.codes if condition.unless is None else condition.unless
        if values := tuple(value for value, code in source.codes.items() if code in listed):
            return Check(source, "not in" if takes_unseen else "in", values)
        return Check(source, "known") if takes_unseen else Joined("or", ())

    def branch(self, node: int) -> Test:
        """Holds for the rows of its parent that go to this node, or mostly do."""
        split = self._whole.split_at(self.tree.shape.parent[node])
        assert split is not None
        return self._meets(Condition.of_branch(split, int(self.tree.shape.branch[node])))

    def path(self, node: int) -> Test:
        """Holds for the rows of the whole table that do."""
        return _joined("and", map(self._meets, self._whole.conditions(node)))

    def _meets(self, condition: Condition) -> Test:
        missing = [Check(self.sources[condition.attribute.name], "missing")] * condition.takes_missing
        return _joined("or", [self.known(condition), *missing])

    def clauses(self, progress: Progress, deepest: float = math.inf) -> Iterator[Clause]:
        """A split's most deeply nested branch needs no test or block: it follows the others' clauses.

        So nesting grows at most with the logarithm of the leaves. At `deepest`, tests are repeated instead.
        """
        is_leaf, nesting = self.tree.shape.is_leaf, self._nesting()
        takes_others = self._takes_others()
        pending: list[tuple[int, int, tuple[Test, ...], bool]] = [(0, 0, (), False)]
        done = 0
        while pending:
            node, depth, tests, opens = pending.pop()
            progress.report((done := done + 1) / len(self.tree))
            if is_leaf[node] or opens:
                yield Clause(depth, _joined("and", tests) if tests else None, node)
            if opens:
                depth, tests = depth + 1, ()
            if children := self.tree.shape.children(node)[::-1]:
                last = max(children, key=lambda child: (nesting[child], takes_others[child]))
                pending.append((last, depth, tests, False))
                pending += [
                    (child, depth, (*tests, self.branch(child)), depth < deepest and not is_leaf[child])
                    for child in children
                    if child != last
                ]

    def leaf_factors(self, progress: Progress, mostly: bool = False) -> Iterator[tuple[int, list[Factor]]]:
        """Each leaf, and the factors whose product is its share of a row: with `mostly`, 1 for its main leaf."""
        tree = self._whole if mostly else self.tree
        shares = tree.router.routes([]).share
        waiting: list[dict[str, tuple[Condition, Factor]]] = [{}]
        for node in progress.each(range(len(tree))):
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
                factor = Factor(self.sources[name], self.known(condition), share)
                waiting.append(path | {name: (condition, factor)})

    def _takes_others(self) -> list[int]:
        """Whether missing or unseen values come to each node, which makes its test the longest to spell."""
        nodes, parent, branch = self._whole.nodes, self.tree.shape.parent, self.tree.shape.branch
        takes_unseen = (nodes.unseen_branch[parent] == branch) & np.isnan(nodes.threshold[parent])
        return (takes_unseen.astype(int) + (nodes.missing_branch[parent] == branch)).tolist()

    def _nesting(self) -> list[int]:
        nesting = [0] * len(self.tree)
        for node in np.flatnonzero(~self.tree.shape.is_leaf)[::-1].tolist():
            *others, most = sorted(nesting[child] for child in self.tree.shape.children(node))
            nesting[node] = max(most, max(others, default=0) + 1)
        return nesting


def _joined(operator: Literal["and", "or"], parts: Iterable[Test]) -> Test:
    flat: list[Test] = []
    for part in parts:
        flat += part.parts if isinstance(part, Joined) and part.operator == operator else [part]
    return flat[0] if len(flat) == 1 else Joined(operator, tuple(flat))


def _between(source: Source, above: float, up_to: float) -> Test:
    if above >= up_to:
        return Joined("or", ())
    checks = [Check(source, ">", (source.value(above),))] if above > -math.inf else []
    checks += [Check(source, "<=", (source.value(up_to),))] if up_to < math.inf else []
    return _joined("and", checks or [Check(source, "known")])


def _in_bands(source: Source, taken: list[bool]) -> Test:
    edges = (-math.inf, *source.attribute.recipe.band_edges, math.inf)
    runs = [list(bands) for is_taken, bands in groupby(range(len(taken)), taken.__getitem__) if is_taken]
    return _joined("or", [_between(source, edges[run[0]], edges[run[-1] + 1]) for run in runs])
