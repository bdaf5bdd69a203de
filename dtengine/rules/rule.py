"""One rule, what all lists of rules have in common, and a tree's leaves as such a list."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.text import count_text, share_text
from dtengine.kernels.compiled import Floats, Longs
from dtengine.objectives.objective import Objective
from dtengine.objectives.summary import Figure, Summary
from dtengine.progress import SILENT, Progress
from dtengine.threads import cached_property
from dtengine.tree.conditions import Condition, narrowed, rule_text
from dtengine.tree.outline import certainty_text
from dtengine.tree.tree import Tree

_TEXTS_REMEMBERED = 4096


@dataclass(frozen=True)
class Rule:
    """Its figures are those of the training rows. The ones that do not suit the target are None."""

    conditions: str
    prediction: Any
    rows: float
    support: float
    confidence: float | None
    lift: float | None
    spread: float | None
    cost: float


class Rules:
    """Each array has an entry per rule. Conditions are worked out only for the rules that are read."""

    nodes: Longs
    """The node of the tree that each rule comes from, or -1."""
    costs: Floats
    """What a case that the rule decides pays for its tests."""
    sizes: Longs
    """How many attributes each rule tests."""

    def __init__(self, counted: Tree) -> None:
        """The leaves of `counted` hold the rules' training rows, in order."""
        self._counted = counted
        self._leaves = np.flatnonzero(counted.shape.is_leaf)
        self.target: Objective = counted.target
        self.prices = counted.costs
        self.decisions: NDArray[Any] = counted.decisions[self._leaves]
        self.counts: Floats = counted.counts[self._leaves]
        self.supports: Floats = self.counts / (counted.counts[0] or 1.0)

    def __len__(self) -> int:
        return len(self._leaves)

    def __iter__(self) -> Iterator[Rule]:
        return map(self._rule, range(len(self)), self.texts())

    def __getitem__(self, index: int) -> Rule:
        index = range(len(self))[index]
        return self._rule(index, self.text(index))

    def __repr__(self) -> str:
        return f"<{count_text(len(self), 'rule')} for {self.target.name}>"

    def __str__(self) -> str:
        return "\n".join(self.lines())

    @cached_property
    def figures(self) -> dict[str, Figure]:
        """Those that suit the target, by name: confidence and lift, rate and index, or spread."""
        return self._of_leaves(self.summary.figures())

    @cached_property
    def _all_figures(self) -> dict[str, Figure]:
        return self.figures | self._of_leaves(self.summary.unlisted_figures())

    def _of_leaves(self, of_nodes: list[Figure]) -> dict[str, Figure]:
        return {each.name: each._replace(values=each.values[self._leaves]) for each in of_nodes}

    @property
    def tints(self) -> NDArray[Any]:
        """Each rule's place in the summary's legend."""
        return self.summary.tints[self._leaves]

    @property
    def summary(self) -> Summary:
        return self._counted.summary

    def conditions(self, index: int) -> Sequence[Condition]:
        """One for each attribute that the rule tests."""
        raise NotImplementedError

    def all_conditions(self) -> Iterable[Sequence[Condition]]:
        return map(self.conditions, range(len(self)))

    def text(self, index: int, most: int | None = None) -> str:
        """A rule's conditions in words, listing at most `most` categories of each."""
        conditions = self.conditions(index)
        return rule_text(conditions, most) if conditions else self._unconditional()

    def texts(self, progress: Progress = SILENT) -> Iterator[str]:
        # Neighbouring rules share most of their conditions.
        worded = lru_cache(_TEXTS_REMEMBERED)(Condition.text)
        for done, conditions in enumerate(self.all_conditions()):
            progress.report(done / len(self))
            yield " and ".join(map(worded, conditions)) or self._unconditional()

    def prediction_text(self, index: int) -> str:
        return self.summary.prediction(self._leaves[index])

    def certainty_text(self, index: int) -> str:
        return certainty_text(self._counted, self._leaves[index])

    def matching(self, min_support: float = 0.0, min_confidence: float = 0.0) -> Longs:
        """The positions of the rules that reach both shares. A numeric target has no confidence to reach."""
        # Allows for rounding, so that 7 rows of 10 reach 70%.
        passes = self.supports >= min_support - 1e-12
        if confidence := self._all_figures.get("confidence"):
            passes &= confidence.values >= min_confidence - 1e-12
        return np.flatnonzero(passes)

    def lines(
        self, chosen: Sequence[int] | Longs | None = None, progress: Progress = SILENT
    ) -> Iterator[str]:
        """One line for each rule, or for those at these positions."""
        indexes = range(len(self)) if chosen is None else chosen
        is_most = 10 * len(indexes) > len(self)
        text_of = list(self.texts(progress)).__getitem__ if is_most else self.text
        for index in indexes:
            progress.check()
            outcome = self.summary.outcome(self._leaves[index])
            opening = f"IF {text_of(index)} THEN" if self.sizes[index] else self._unconditional().upper()
            line = self._numbered(index, f"{opening} {outcome} ({self._figures_text(index)})")
            yield " ".join(line.split())

    def to_frame(self) -> pd.DataFrame:
        """A row per rule, numbered from 1. `cost` is there if attributes have prices."""
        figures = {name: each.values for name, each in self._all_figures.items()}
        columns = {
            "rule": np.arange(1, len(self) + 1),
            "conditions": list(self.texts()),
            "prediction": self.target.values(self.decisions),
            "rows": self.counts,
            "support": self.supports,
        }
        return pd.DataFrame(columns | figures | ({"cost": self.costs} if self.prices else {}))

    def _numbered(self, index: int, line: str) -> str:
        return f"{index + 1}. {line}"

    def _unconditional(self) -> str:
        return "always" if len(self) == 1 else "otherwise"

    def _rule(self, index: int, conditions: str) -> Rule:
        figures = {name: float(each.values[index]) for name, each in self._all_figures.items()}
        return Rule(
            conditions,
            self.target.values(self.decisions[[index]]).tolist()[0],
            float(self.counts[index]),
            float(self.supports[index]),
            figures.get("confidence"),
            figures.get("lift"),
            figures.get("spread"),
            float(self.costs[index]),
        )

    def _figures_text(self, index: int) -> str:
        parts = [self.target.size_text(self.counts[index]), f"support {share_text(self.supports[index])}"]
        parts += [f"{name} {each.text(each.values[index])}" for name, each in self.figures.items()]
        if self.prices:
            parts.append(f"cost {self.prices.text(self.costs[index])}")
        return ", ".join(parts)


class TreeRules(Rules):
    """In the order of the leaves, from left to right. Together they predict as the tree does."""

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self.tree, self.nodes = tree, self._leaves
        self.costs = tree.costs_to_reach[self.nodes]
        self.sizes = np.zeros(len(self), np.int64)
        attribute = tree.nodes.attribute
        for index in np.unique(attribute[attribute >= 0]):
            self.sizes += tree.shape.beneath(attribute == index)[self.nodes]

    def conditions(self, index: int) -> list[Condition]:
        return self.tree.conditions(self.nodes[index])

    def all_conditions(self) -> Iterator[list[Condition]]:
        """In one walk, so that a path's conditions are merged once for all the leaves below it."""
        waiting: list[list[Condition]] = [[]]
        for node in range(len(self.tree)):
            above = waiting.pop()
            if split := self.tree.split_at(node):
                branches = reversed(range(split.n_branches))
                waiting += [narrowed(above, Condition.of_branch(split, branch)) for branch in branches]
            else:
                yield above

    def to_frame(self) -> pd.DataFrame:
        """A row per leaf, under its node's number, and with its action if there are any."""
        frame = super().to_frame().rename(columns={"rule": "node"}).assign(node=self.nodes)
        actions = self.tree.actions
        return frame.assign(action=[actions[node] for node in self.nodes]) if actions else frame

    def _numbered(self, index: int, line: str) -> str:
        node = self.nodes[index]
        action = self.tree.actions[node] if self.tree.actions else ""
        return f"Node {node}: {line}" + f": {action}" * bool(action)


def rules_of(tree: Tree) -> TreeRules:
    """A rule for each leaf, with its conditions merged, its support, confidence, lift and cost."""
    return TreeRules(tree)
