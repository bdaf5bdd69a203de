"""One case on its way down a tree, from a row or from answers given one at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dtengine.data.column import MISSING, Attribute
from dtengine.data.kinds import Kind
from dtengine.data.retype import read_typed, typed_texts
from dtengine.data.table import Rows, as_table
from dtengine.data.text import value_text
from dtengine.errors import DataError, suggestion
from dtengine.kernels.compiled import Floats
from dtengine.threads import cached_property
from dtengine.tree.routing import Router, Visits
from dtengine.tree.tree import Tree


class Step(NamedTuple):
    node: int
    """The node that asks."""
    attribute: str
    answer: str
    """Empty if it is not known."""
    branch: str
    cost: float
    """What the case has paid once this test is done."""


def follow(tree: Tree, rows: Rows | None = None, position: int = 0) -> "Case":
    """The row at this position, or without rows a case that has answered nothing yet."""
    if rows is None:
        return Case(tree)
    if not 0 <= position < len(rows):
        raise DataError(f"There is no row at position {position:,} among {len(rows):,} rows.")
    values = tree.router.values_in(as_table(rows).take(np.array([position])))
    named = zip(tree.inputs, values, strict=True)
    return Case(tree, {each.name: float(own[0]) for each, own in named if own is not None})


def read_values(attribute: Attribute, values: Sequence[Any]) -> list[float]:
    """Values as typed, or as Python has them, in the attribute's terms. None is a missing one."""
    absent = MISSING if attribute.kind.coded else np.nan

    def read(value: Any) -> float:
        if pd.isna(value):
            return absent
        is_plain = attribute.kind is Kind.NUMBER and isinstance(value, Real)
        return float(value) if is_plain else read_typed(attribute, typed_texts([value]))[0]

    return [read(value) for value in values]


@dataclass(frozen=True, eq=False, repr=False)
class Case:
    tree: Tree
    known: Mapping[str, float] = field(default_factory=dict)
    """The answers so far, in the order given and in the tree's terms."""

    def __repr__(self) -> str:
        return f"<Case asked for {self.question}>" if self.question else f"<Case predicted {self.prediction}>"

    @cached_property
    def visits(self) -> Visits:
        """Where it stops: at leaves, or at questions that it has not answered."""
        tree = self.tree
        values = [
            np.array([self.known[each.name]], np.int32 if each.kind.coded else np.float64)
            if each.name in self.known
            else None
            for each in tree.inputs
        ]
        is_answered = np.array([each is not None for each in values] + [False])[tree.nodes.attribute]
        nodes = replace(tree.nodes, attribute=np.where(is_answered, tree.nodes.attribute, np.int32(-1)))
        return Router(nodes, tree.shape, tree.inputs, tree.counts).route_values(values, np.zeros(1, np.int32))

    @property
    def node(self) -> int:
        """Of the nodes where it stops, the one with most of it. One that asks comes before any leaf."""
        stops = self.visits.leaf
        return int(stops[np.lexsort((-self.visits.share, self.tree.shape.is_leaf[stops]))[0]])

    @property
    def asked(self) -> Attribute | None:
        index = self.tree.nodes.attribute[self.node]
        return self.tree.inputs[index] if index >= 0 else None

    @property
    def question(self) -> str | None:
        """The name of the attribute that the tree needs next, or None once it has its prediction."""
        return self.asked.name if self.asked else None

    @property
    def estimate(self) -> Floats:
        """Each class's probability, or the mean, on the answers so far."""
        return self.visits.blend(self.tree.estimates)[0]

    @property
    def decision(self) -> Any:
        return self.tree.decide(self.visits)[0]

    @property
    def prediction(self) -> Any:
        return self.tree.target.values(self.tree.decide(self.visits))[0]

    @property
    def cost(self) -> float:
        return float(self.tree.paid_for(self.visits)[0])

    @property
    def next_cost(self) -> float:
        """What the answer to `question` would cost."""
        paid = self.tree.costs_to_reach
        return float(paid[self.node + 1] - paid[self.node]) if self.asked else 0.0

    @property
    def steps(self) -> list[Step]:
        """The tests on the way to `node`."""
        tree, steps = self.tree, []
        for child in tree.shape.path(self.node)[1:]:
            condition = tree.branch_condition(child)
            tested, parent = condition.attribute, int(tree.shape.parent[child])
            value = self.known[tested.name]
            is_new = tested.kind.coded and value < MISSING
            answer = "a new category" if is_new else value_text(tested, value)
            steps.append(
                Step(parent, tested.name, answer, condition.label(3), float(tree.costs_to_reach[child]))
            )
        return steps

    def answer(self, value: Any, attribute: str | None = None) -> "Case":
        """Answer `question`, or about another attribute. None means “don't know”."""
        by_name = {each.name: each for each in self.tree.inputs}
        if (name := attribute or self.question) is None:
            raise DataError("The tree has no more questions for this case. Read its prediction.")
        if name not in by_name:
            raise DataError(f"“{name}” is not one of the tree's inputs. {suggestion(name, by_name)}")
        return self.knowing(name, read_values(by_name[name], [value])[0])

    def knowing(self, name: str, value: float) -> "Case":
        return replace(self, known={**self.known, name: value})

    def back(self) -> "Case":
        """Without the last answer that it used, or any that it never did."""
        is_used = {self.tree.inputs[index].name for index in self._tested()}
        first_asked = list(dict.fromkeys(step.attribute for step in self.steps))
        order = [name for name in self.known if name in is_used] if len(self.visits.leaf) > 1 else first_asked
        return replace(self, known={name: self.known[name] for name in order[:-1]})

    def on(self, tree: Tree) -> "Case":
        """The same answers for another tree, as far as they still mean the same."""
        before = {each.name: each for each in self.tree.inputs}
        same = {each.name for each in tree.inputs if each.name in before and each.is_like(before[each.name])}
        return Case(tree, {name: value for name, value in self.known.items() if name in same})

    def _tested(self) -> list[int]:
        stops = np.zeros(len(self.tree))
        stops[self.visits.leaf] = 1
        passed = self.tree.shape.subtree_sums(stops) > stops
        return np.unique(self.tree.nodes.attribute[passed]).tolist()
