"""Which leaves the rows of a table reach."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.costs.prices import Costs
from dtengine.data.column import Attribute
from dtengine.data.conform import conform, conformed
from dtengine.data.derived import completed, to_read
from dtengine.data.parse.zones import is_one_clock, zone_named
from dtengine.data.table import Rows, Table, as_table
from dtengine.errors import DataError, suggestion
from dtengine.kernels.compiled import Floats, Ints, addresses_of
from dtengine.kernels.route import EVERY_BRANCH, ROOM_FOR_A_BLOCK, Routes, route_rows, route_whole_rows
from dtengine.progress import SILENT, Progress
from dtengine.threads import cached_property, thread_map
from dtengine.topology import Shape
from dtengine.tree.nodes import Nodes

_ROWS_PER_TASK = 1 << 16

Item = TypeVar("Item")
Values = Sequence[NDArray[Any] | None]
"""For each of a tree's inputs its values in the tree's terms, or None if the tree never tests it."""


@dataclass(frozen=True, eq=False)
class Visits:
    """One entry for each leaf that each row reaches, in row order. Only fractional missing values make several."""

    leaf: Ints
    unseen_at: Ints
    """For each row, the first node on its path that had no branch for its category, or -1."""
    fractions: tuple[Ints, Floats] | None = None
    """`position` and `share`, where rows were shared among leaves."""
    main: Ints | None = None
    shared: NDArray[np.intp] | None = None
    """The positions of the rows that were sent down every branch of some split."""

    @cached_property
    def position(self) -> Ints:
        return self.fractions[0] if self.fractions else np.arange(self.n_rows, dtype=np.int32)

    @property
    def share(self) -> Floats:
        return self.fractions[1] if self.fractions else np.broadcast_to(1.0, self.n_rows)

    @property
    def n_rows(self) -> int:
        return len(self.unseen_at)

    @property
    def one_each(self) -> bool:
        return len(self.leaf) == self.n_rows

    def blend(self, per_node: Floats) -> Floats:
        """For each row, its leaves' rows of values averaged by its shares."""
        if self.one_each:
            return per_node[self.leaf]
        blended = [
            np.bincount(self.position, self.share * each[self.leaf], self.n_rows) for each in per_node.T
        ]
        return np.stack(blended, axis=1)

    def main_leaves(self) -> Ints:
        """For each row, the leaf that it reaches by the fullest branch wherever it is shared."""
        return self.leaf if self.main is None else self.main

    def reaching(self, node: int, shape: Shape) -> tuple[NDArray[np.intp], Floats]:
        """The positions of the rows that pass through a node, and the share of each that does."""
        inside = np.flatnonzero((self.leaf >= node) & (self.leaf < shape.end[node]))
        if self.one_each:
            return inside, self.share[inside]
        shares = np.bincount(self.position[inside], self.share[inside], self.n_rows).astype(np.float64)
        return np.flatnonzero(shares), shares[shares > 0]


class Router:
    def __init__(self, nodes: Nodes, shape: Shape, inputs: Sequence[Attribute], counts: Floats) -> None:
        self._nodes, self._shape, self._inputs = nodes, shape, inputs
        self._shares_rows = bool((nodes.missing_branch == EVERY_BRANCH).any())
        self.group_start, self.cut_start = nodes.group_start(), nodes.cut_start()
        among_siblings = shape.sums_over_children(counts)[shape.parent]
        even = 1 / np.maximum(nodes.n_branches[shape.parent], 1)
        self._share = np.divide(counts, among_siblings, out=even, where=among_siblings > 0)

    @cached_property
    def main_branch(self) -> Ints:
        """At each node, the branch that takes most of a missing value: the first, if several take as much."""
        shape, own = self._shape, self._nodes.missing_branch
        if not self._shares_rows:
            return own
        fullest, splits, shares = np.zeros_like(own), ~shape.is_leaf, self._share[shape.all_children]
        firsts = shape.child_start[:-1][splits]
        most = np.repeat(np.maximum.reduceat(shares, firsts), self._nodes.n_branches[splits])
        slots = np.flatnonzero(shares == most)
        fullest[splits] = slots[np.searchsorted(slots, firsts)] - firsts
        return np.where(own == EVERY_BRANCH, fullest, own)

    def route(self, rows: Rows) -> Visits:
        return self.route_values(self.values_in(rows), np.arange(len(rows), dtype=np.int32))

    def values_in(self, rows: Rows) -> Values:
        return values_for(self._if_tested(self._inputs), rows)

    def _if_tested(self, per_input: Sequence[Item]) -> list[Item | None]:
        uses = np.bincount(self._nodes.attribute + 1, minlength=len(per_input) + 1)[1:].tolist()
        return [each if is_tested else None for each, is_tested in zip(per_input, uses, strict=False)]

    def routes(self, values: Values) -> Routes:
        """For kernels. It points into `values`, which must outlive it."""
        nodes, shape = self._nodes, self._shape
        return Routes(
            addresses_of(self._if_tested(values)),
            nodes.attribute,
            nodes.threshold,
            self.cut_start,
            nodes.later_cuts,
            self.group_start,
            nodes.group_code,
            nodes.group_branch,
            nodes.missing_branch,
            nodes.unseen_branch,
            shape.child_start,
            shape.all_children,
            self._share,
        )

    def route_values(self, values: Values, rows: Ints, start: int = 0, progress: Progress = SILENT) -> Visits:
        visits = self._route_whole(self.routes(values), rows, start, progress)
        if not self._shares_rows or not len(shared := np.flatnonzero(~self._shape.is_leaf[visits.leaf])):
            return visits
        return self.shared_anew(replace(visits, shared=shared), values, rows, start, progress.part(1, 1))

    def shared_anew(
        self, visits: Visits, values: Values, rows: Ints, start: int = 0, progress: Progress = SILENT
    ) -> Visits:
        """From the visits of these rows to the same splits, whatever their counts. Only shared rows are routed."""
        if (shared := visits.shared) is None:
            return visits
        own = self._route_in_fractions(values, rows[shared], start, progress)
        by_fullest = self.routes(values)._replace(missing_branch=self.main_branch)
        main, unseen_at, counts = (
            visits.main_leaves().copy(),
            visits.unseen_at.copy(),
            np.ones(len(rows), np.intp),
        )
        main[shared] = self._route_whole(by_fullest, rows[shared], start, SILENT).leaf
        unseen_at[shared], counts[shared] = own.unseen_at, np.bincount(own.position, minlength=len(shared))
        is_shared = np.zeros(len(rows), bool)
        is_shared[shared] = True
        position = np.repeat(np.arange(len(rows), dtype=np.int32), counts)
        leaf, share, slots = main.take(position), np.ones(len(position)), is_shared.take(position)
        leaf[slots], share[slots] = own.leaf, own.share
        return Visits(leaf, unseen_at, (position, share), main, shared)

    def _route_whole(self, routes: Routes, rows: Ints, start: int, progress: Progress) -> Visits:
        """A row that is to be shared stops at that split."""
        leaves, unseen_at = np.empty_like(rows), np.empty_like(rows)

        def route_task(first: int) -> None:
            own = slice(first, first + _ROWS_PER_TASK)
            route_whole_rows(
                routes,
                int(start),
                rows[own],
                np.empty(ROOM_FOR_A_BLOCK, np.int32),
                leaves[own],
                unseen_at[own],
            )

        thread_map(route_task, range(0, len(rows), _ROWS_PER_TASK), progress)
        return Visits(leaves, unseen_at)

    def _route_in_fractions(
        self, values: Values, rows: Ints, start: int, progress: Progress = SILENT
    ) -> Visits:
        routes, unseen_at = self.routes(values), np.full(len(rows), -1, np.int32)

        def route_task(first: int) -> list[tuple[Ints, Ints, Floats]]:
            last = min(first + _ROWS_PER_TASK, len(rows))
            pieces: list[tuple[Ints, Ints, Floats]] = []
            pending = np.empty(len(self._nodes), np.int32), np.empty(len(self._nodes))
            while not pieces or first < last:
                room = last - first + len(self._nodes)
                position, leaf, share = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room)
                done, written = route_rows(
                    routes,
                    int(start),
                    rows[first:last],
                    *pending,
                    position,
                    leaf,
                    share,
                    unseen_at[first:last],
                )
                pieces.append((position[:written] + first, leaf[:written], share[:written]))
                first += done
            return pieces

        tasks = thread_map(route_task, range(0, max(len(rows), 1), _ROWS_PER_TASK), progress)
        position, leaf, share = map(
            np.concatenate, zip(*(piece for task in tasks for piece in task), strict=True)
        )
        return Visits(leaf, unseen_at, (position, share))

    def costs_to_reach(self, costs: Costs) -> Floats:
        shape, attribute = self._shape, self._nodes.attribute
        total = np.zeros(len(attribute))
        for index in np.unique(attribute[attribute >= 0]):
            price = costs[self._inputs[index].name]
            if price.cost > 0:
                is_tested = attribute == index
                group = [
                    i
                    for i, each in enumerate(self._inputs)
                    if price.group and costs[each.name].group == price.group
                ]
                is_discounted = (
                    is_tested & shape.beneath(np.isin(attribute, group)) & ~shape.beneath(is_tested)
                )
                total += np.where(
                    shape.beneath(is_discounted), price.after_group, price.cost * shape.beneath(is_tested)
                )
        return total


def table_for(attributes: Sequence[Attribute], rows: Rows) -> Table:
    """A table that has the columns of these names, whatever their order. It computes those that it can."""
    present = set(rows.columns) if isinstance(rows, pd.DataFrame) else set()
    read = to_read(attributes, present)
    names = list(dict.fromkeys([*read, *(each.name for each in attributes if each.name in present)]))
    if (
        names
        and isinstance(rows, pd.DataFrame)
        and rows.columns.is_unique
        and set(names) <= set(rows.columns)
    ):
        rows = rows[names]
        # A table keeps only the clock's time, which is ambiguous in the hour that a zone repeats.
        for each in read.values():
            if is_one_clock(each.spelling.zone) and isinstance(rows[each.name].dtype, pd.DatetimeTZDtype):
                rows[each.name] = rows[each.name].dt.tz_convert(zone_named(each.spelling.zone))
    table = completed(as_table(rows), attributes)
    check_names(
        list(to_read([each for each in attributes if each.name not in table], table.names)), table.names
    )
    return table


def check_names(needed: Sequence[str], present: Sequence[str]) -> None:
    if absent := sorted(set(needed) - set(present), key=needed.index):
        listed = ", ".join(f"“{name}”" for name in absent)
        hint = suggestion(absent[0], set(present) - set(needed)) if len(absent) == 1 else ""
        advice = hint if hint.endswith("?") else "Add what is absent, or rename it to match."
        raise DataError(f"The tree needs {listed}, which these rows do not have. {advice}")


def values_for(attributes: Sequence[Attribute | None], rows: Rows) -> Values:
    """The columns of these names in the attributes' terms. Infinities are above or below every threshold."""
    table = table_for([each for each in attributes if each], rows)

    def values(attribute: Attribute) -> NDArray[Any]:
        if attribute.kind.coded:
            return np.ascontiguousarray(conform(table[attribute.name], attribute), np.int32)
        return conformed(table[attribute.name], attribute).with_infinities

    return [values(each) if each else None for each in attributes]
