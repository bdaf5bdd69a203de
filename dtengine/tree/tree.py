"""A decision tree. It is immutable and holds no rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtengine.costs.prices import Costs
from dtengine.data.column import Attribute
from dtengine.data.notes import Note
from dtengine.data.table import Rows
from dtengine.errors import DataError
from dtengine.kernels.compiled import Flags, Floats, Ints
from dtengine.kernels.route import EVERY_BRANCH
from dtengine.objectives.objective import Objective
from dtengine.objectives.regression import spreads
from dtengine.objectives.summary import Summary
from dtengine.threads import cached_property
from dtengine.topology import Shape
from dtengine.tree.actions import named_actions
from dtengine.tree.conditions import Condition, narrowed, rule_text
from dtengine.tree.mismatch import check_rows
from dtengine.tree.nodes import Cut, Nodes
from dtengine.tree.outline import outline
from dtengine.tree.profile import Profile
from dtengine.tree.routing import Router, Visits, table_for
from dtengine.tree.split import Split
from dtengine.tree.split_test import SplitTest, split_test


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """Nodes are numbered in preorder, and each array property has one entry per node."""

    nodes: Nodes
    inputs: tuple[Attribute, ...]
    target: Objective
    costs: Costs = field(default_factory=Costs)
    notes: tuple[str, ...] = ()
    """Sentences on what was left out in building it, and why."""
    actions: tuple[str, ...] = ()
    """Each node's action, or "" for none. Empty if no node has one."""
    profile: Profile | None = None
    """Of the rows that it counts. Only finished trees have one."""

    def __len__(self) -> int:
        return len(self.nodes)

    def __repr__(self) -> str:
        return f"<Tree for {self.target.name}: {self.n_leaves:,} leaves, depth {self.depth}>"

    def __str__(self) -> str:
        return "\n".join(outline(self))

    @cached_property
    def shape(self) -> Shape:
        return Shape(self.nodes.n_branches)

    @cached_property
    def numbers(self) -> Ints:
        """What each node is called. They skip some only in a view that hides nodes."""
        return np.arange(len(self), dtype=np.int32)

    @property
    def n_leaves(self) -> int:
        return int(np.count_nonzero(self.nodes.n_branches == 0))

    @property
    def depth(self) -> int:
        return int(self.shape.depth.max())

    @property
    def classes(self) -> list[Any]:
        """The target's labels, in the order of `predict_proba`'s columns. Empty for regression."""
        return self.target.attribute.labels.tolist()

    @property
    def tested(self) -> list[str]:
        """The names of the columns that the tree needs."""
        return [each.name for each in self.tested_inputs]

    @cached_property
    def tested_inputs(self) -> list[Attribute]:
        return [self.inputs[i] for i in np.unique(self.nodes.attribute) if i >= 0]

    @cached_property
    def counts(self) -> Floats:
        """The training rows at each node, by weight."""
        return self.target.weight(self.nodes.stats)

    @cached_property
    def estimates(self) -> Floats:
        """Each node's class probabilities, or its mean as a single column."""
        return self.target.estimates(self.nodes.stats, self.shape)

    @cached_property
    def votes(self) -> Floats:
        """The estimates after balance and error costs. Their blend decides a row that reaches several leaves."""
        return self.target.votes(self.estimates)

    @cached_property
    def decisions(self) -> NDArray[Any]:
        """What each node would predict as a leaf: a class code or a number."""
        return self.target.decisions(self.nodes.stats, self.shape)

    @cached_property
    def summary(self) -> Summary:
        return self.target.summary(self.nodes.stats, self.decisions)

    @cached_property
    def confidences(self) -> Floats:
        """The share of each node's training rows that are of the class it predicts."""
        right = self.nodes.stats[np.arange(len(self)), self.decisions]
        return np.divide(right, self.counts, out=np.zeros(len(self)), where=self.counts > 0)

    @cached_property
    def spreads(self) -> Floats:
        """The standard deviation of a numeric target at each node."""
        return spreads(self.nodes.stats)

    @cached_property
    def costs_to_reach(self) -> Floats:
        """What a case has paid for tests on arriving at each node."""
        return self.router.costs_to_reach(self.costs)

    @property
    def mean_cost(self) -> float:
        """What its training rows pay for tests, on average."""
        leaves = self.shape.is_leaf
        return float(self.costs_to_reach[leaves] @ self.counts[leaves] / (self.counts[0] or 1.0))

    @cached_property
    def router(self) -> Router:
        return Router(self.nodes, self.shape, self.inputs, self.counts)

    def split_at(self, node: int) -> Split | None:
        nodes = self.nodes
        if nodes.attribute[node] < 0:
            return None
        cuts, groups = [], []
        if np.isnan(nodes.threshold[node]):
            own = slice(*self.router.group_start[node : node + 2])
            codes, branches = nodes.group_code[own], nodes.group_branch[own]
            groups = [tuple(codes[branches == branch].tolist()) for branch in range(nodes.n_branches[node])]
        else:
            own = slice(*self.router.cut_start[node : node + 2])
            cuts = [float(nodes.threshold[node]), *nodes.later_cuts[own].tolist()]
        return Split(
            self.inputs[nodes.attribute[node]],
            tuple(cuts),
            tuple(groups),
            None if nodes.missing_branch[node] == EVERY_BRANCH else int(nodes.missing_branch[node]),
            int(nodes.unseen_branch[node]),
            bool(nodes.saw_missing[node]),
        )

    def test_at(self, node: int) -> SplitTest | None:
        """The test of a split that CHAID chose."""
        if np.isnan(self.nodes.test_basis[node]).any():
            return None
        return split_test(
            self.target, self.nodes.stats[self.shape.children(node)], *self.nodes.test_basis[node]
        )

    def branch_condition(self, node: int) -> Condition:
        """The condition on the edge into a node other than the root. It names only values that can arrive."""
        own, tested = self._edge(node), self.nodes.attribute[self.shape.parent[node]]
        if not own.attribute.kind.coded and not own.shows_missing:
            return own
        above = (
            step
            for step in self.shape.path(node)[1:-1]
            if self.nodes.attribute[self.shape.parent[step]] == tested
        )
        return reduce(Condition.within, map(self._edge, above), own)

    def _edge(self, node: int) -> Condition:
        split = self.split_at(self.shape.parent[node])
        assert split is not None
        return Condition.of_branch(split, int(self.shape.branch[node]))

    def conditions(self, node: int) -> list[Condition]:
        """What holds for the rows that reach a node, merged into one condition per attribute."""
        conditions: list[Condition] = []
        for step in self.shape.path(node)[1:]:
            conditions = narrowed(conditions, self._edge(step))
        return conditions

    def rule(self, node: int) -> str:
        return rule_text(self.conditions(node))

    def route(self, rows: Rows) -> Visits:
        """The leaves that each row reaches."""
        return self.router.route(rows)

    def route_new(self, rows: Rows, force: bool = False) -> tuple[Visits, list[Note]]:
        """The same for rows from elsewhere. A blank column or other units raise MismatchError, unless forced."""
        table = table_for(self.tested_inputs, rows)
        values = self.router.values_in(table)
        notes = check_rows(self, table, values, force)
        return self.router.route_values(values, np.arange(len(table), dtype=np.int32)), notes

    def apply(self, rows: Rows, *, force: bool = False) -> Ints:
        """The number of each row's leaf. A row that is shared among leaves gets the one that takes most of it."""
        return self.route_new(rows, force)[0].main_leaves()

    def predict(self, rows: Rows, *, force: bool = False) -> NDArray[Any]:
        visits, _ = self.route_new(rows, force)
        if visits.one_each:
            return self.target.values(self.decisions).take(visits.leaf)
        return self.target.values(self.decide(visits))

    def predict_proba(self, rows: Rows, *, force: bool = False) -> Floats:
        if not self.classes:
            raise DataError(
                f"This tree predicts the number “{self.target.name}”, which has no classes. Use predict."
            )
        return self.route_new(rows, force)[0].blend(self.estimates)

    def cost_of(self, rows: Rows) -> Floats:
        """What each row's path pays for its tests."""
        return self.paid_for(self.route(rows))

    def paid_for(self, visits: Visits) -> Floats:
        return visits.blend(self.costs_to_reach[:, None])[:, 0]

    def decide(self, visits: Visits) -> NDArray[Any]:
        """A class code or number for each routed row."""
        return (
            self.decisions[visits.leaf] if visits.one_each else self.target.winners(visits.blend(self.votes))
        )

    def with_actions(self, actions: Mapping[int, str], otherwise: str | None = None) -> "Tree":
        """With an action for the leaves at or below each numbered node, and `otherwise` for all the rest.

        Without `otherwise` the rest keep theirs. An empty text takes an action away.
        """
        return replace(self, actions=named_actions(self, actions, otherwise))

    def pruned(self, at: Flags, why: Cut, figures: Floats | float = 0.0) -> "Tree":
        """The tree with these nodes made leaves, but for the locked ones."""
        at = at & ~self.shape.is_leaf & ~self.nodes.locked
        nodes = replace(
            self.nodes.without_splits(at),
            cut=np.where(at, np.int8(why), self.nodes.cut),
            cut_figure=np.where(at, figures, self.nodes.cut_figure),
        )
        keep = ~self.shape.beneath(at)
        return replace(
            self, nodes=nodes.kept(keep), actions=tuple(compress(self.actions, keep)), profile=None
        )

    def spliced(self, node: int, subtree: Nodes) -> "Tree":
        """The tree with another subtree in place of this node's."""
        before, after = self.nodes.between(0, node), self.nodes.between(self.shape.end[node], len(self))
        return replace(self, nodes=Nodes.joined([before, subtree, after]), actions=(), profile=None)
