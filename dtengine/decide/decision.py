"""Segments with a cut-off. All work on rows is done once, so moving the cut-off costs only the segments."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.table import Rows
from dtengine.data.text import label_text
from dtengine.decide import wording
from dtengine.decide.evidence import Evidence
from dtengine.decide.measures import Measure
from dtengine.decide.policy import ANY_OUTCOME, JOBS, Policy
from dtengine.decide.profit import Profit
from dtengine.decide.ranking import Cases, Segments, class_names, event_code, outcomes_of, ratio, so_far
from dtengine.decide.trial import Trial
from dtengine.errors import DataError
from dtengine.evaluation.ranking import top_segments
from dtengine.evaluation.unseen import UnseenFigures
from dtengine.kernels.compiled import Floats
from dtengine.progress import SILENT, Progress
from dtengine.threads import cached_property
from dtengine.tree.tree import Tree

_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False, repr=False)
class Decision:
    """Arrays have an entry per segment. A cut-off is the number of segments above it."""

    segments: Segments
    policy: Policy
    actions: NDArray[Any]
    measures: list[Measure]
    tried_rows: Floats
    tried_events: Floats
    """The rows that cut-offs are judged on, and their events."""
    profit: Profit | None = None
    problem: str = ""
    """Why there is no profit although there are worths."""
    rows_text: str = "training rows"
    """What the tried rows are."""
    scheme: str = ""
    unseen: UnseenFigures | None = None
    top: tuple[float, float] | None = None
    """The shares of the rows and of the events that the tree's one-line summary quotes too."""

    @classmethod
    def of(cls, evidence: Evidence, policy: Policy) -> "Decision":
        """The figures are those of the rows that the tree learned from, and the curves the validation's."""
        tree, validation = evidence.tree, evidence.validation
        policy = policy.for_tree(tree)
        event = event_code(tree, policy.event if policy.event in class_names(tree) else None)
        segments = Segments.of(tree, evidence.cases, event, evidence.ess_per_weight)
        found = cls._tried(segments, policy, evidence.cases, evidence.trial(segments))
        if validation is None:
            return found
        top = None if event is None else top_segments(tree, validation, event)
        return replace(
            found, rows_text=validation.rows_text, scheme=validation.scheme, unseen=evidence.unseen, top=top
        )

    @classmethod
    def on_rows(cls, tree: Tree, rows: Rows, policy: Policy, weights: str | None = None) -> "Decision":
        """The tree's own rates rank the segments, and these rows give the figures and the curves."""
        return cls.on_cases(tree, Cases.of(tree, rows, weights), policy)

    @classmethod
    def on_cases(cls, tree: Tree, cases: Cases, policy: Policy) -> "Decision":
        if not (cases := cases.only(cases.answered)).weights.any():
            raise DataError(f"No row has a value for “{tree.target.name}”. Give rows whose outcome is known.")
        event, ess = event_code(tree, policy.event), cases.ess_per_weight
        segments = Segments.of(tree, cases, event, ess)
        found = cls._tried(segments, policy, cases, Trial.by_leaf(segments, cases))
        is_training = np.allclose(segments.rows, tree.counts[segments.nodes])
        return found if is_training else replace(found, rows_text="the rows given")

    @classmethod
    def _tried(cls, segments: Segments, policy: Policy, cases: Cases, trial: Trial) -> "Decision":
        tree, profit, problem = segments.tree, None, ""
        try:
            profit = Profit.of(policy, segments, cases, trial) if policy.worths else None
        except DataError as error:
            problem = str(error)
        totals = trial.totals(1.0), trial.totals(outcomes_of(trial.answers, segments.event))
        measures = measures_of(tree, cases, policy)
        return cls(segments, policy, _actions(tree, segments), measures, *totals, profit, problem)

    def __repr__(self) -> str:
        return f"<Decision: {self}>"

    def __str__(self) -> str:
        return wording.sentence(self)

    def checked(self) -> "Decision":
        """Itself, unless a worth or a measure could not be worked out."""
        for problem in filter(None, (self.problem, *(each.problem for each in self.measures))):
            raise DataError(problem)
        return self

    # The cut-off

    @cached_property
    def shares(self) -> Floats:
        """Of the segments' rows above each cut-off."""
        return np.append(0, self.segments.rows_so_far)

    @cached_property
    def cut(self) -> int:
        """The cut-off that best fits the actions, which hand edits and new trees may have changed."""
        sides = (self.actions == self.policy.above).astype(int) - (self.actions == self.policy.below)
        fit = np.cumsum(np.append(0, sides))
        return int(np.where(fit == fit.max(), np.abs(self.shares - self.policy.cut_off), np.inf).argmin())

    def at(self, cut: int) -> "Decision":
        """Segments with an action other than the cut-off's two keep it."""
        if cut not in range(len(self.shares)):
            raise DataError(
                f"The cut-off is a number of segments from 0 to {len(self.segments):,}, not {cut!r}."
            )
        above, below, actions = self.policy.above, self.policy.below, self.actions
        by_side = np.where(np.arange(len(actions)) < cut, above, below).astype(object)
        actions = np.where((actions == "") | (actions == above) | (actions == below), by_side, actions)
        return replace(self, actions=actions, policy=replace(self.policy, cut_off=float(self.shares[cut])))

    def within(self, capacity: float) -> int:
        """The lowest cut-off that has no more than this share of the rows above it."""
        if not (isinstance(capacity, Real) and 0 <= capacity <= 1):
            raise DataError(
                f"The capacity is a share of the rows from 0 to 1, such as 0.2, not {capacity!r}."
            )
        return int(np.searchsorted(self.shares, capacity + _ROUNDING)) - 1

    def best(self, capacity: float = 1.0) -> int:
        if self.profit is None:
            raise DataError(self.problem or "The best cut-off needs worths. Say what a case is worth first.")
        if not {self.policy.above, self.policy.below} & self.policy.worths.keys():
            sides = f"“{self.policy.above}” nor “{self.policy.below}”"
            raise DataError(f"Neither {sides} has a worth. Give one, or rename the cut-off's actions.")
        return self.profit.best(self.within(capacity))

    def following(self, tree: Tree, policy: Policy) -> "Decision":
        """The same figures, for this tree's actions and this policy's cut-off."""
        return replace(self, actions=_actions(tree, self.segments), policy=policy)

    @property
    def named_actions(self) -> dict[int, str]:
        return dict(zip(self.segments.nodes.tolist(), self.actions.tolist(), strict=True))

    @cached_property
    def tree(self) -> Tree:
        """With these actions."""
        return self.segments.tree.with_actions(self.named_actions)

    # What it achieves

    def node_measures(self) -> list[Measure]:
        """For every node of the tree: the measures, and the profit a case."""
        tree, nodes = self.segments.tree, self.segments.nodes
        if self.profit is None:
            return self.measures
        totals = np.zeros((len(tree), 2))
        totals[nodes] = np.column_stack([self.profit.stake, self.segments.answered])
        profits = ratio(*tree.shape.subtree_sums(totals).T)
        return [
            *self.measures,
            Measure(f"{self.profit.heading} a case", self.profit.meaning, profits, self.profit.unit),
        ]

    @property
    def gains(self) -> tuple[Floats, Floats]:
        """The shares of the tried rows, and of their events, above each cut-off."""
        return np.append(0, so_far(self.tried_rows)), np.append(0, so_far(self.tried_events))

    @property
    def ks(self) -> float:
        """The widest gap between the shares of the events and of the other rows: Kolmogorov–Smirnov."""
        return float(np.max(so_far(self.tried_events) - so_far(self.tried_rows - self.tried_events)))

    @property
    def total(self) -> float | None:
        """The profit of the actions as it was counted, with no allowance for having picked them."""
        return self.profit.of_actions(self.actions, self.cut) if self.profit else None

    @property
    def added(self) -> float | None:
        """Over giving every case the action below the cut-off, allowing for having picked the cut-off."""
        if self.profit is None or self.total is None:
            return None
        return self.total - self.profit.baseline - self.profit.optimism(self.cut)

    @property
    def unseen_rates(self) -> Floats | None:
        return self.unseen.means[self.segments.nodes, self.segments.event or 0] if self.unseen else None

    def curve(self) -> pd.DataFrame:
        """A line for each cut-off, on the rows that cut-offs are judged on."""
        rows, events = self.gains
        columns = {
            "segments": np.arange(len(rows)),
            "rows": rows,
            "events": events,
            "lift": ratio(events, rows),
        }
        return pd.DataFrame(columns | ({"profit": self.profit.curve} if self.profit else {}))

    def to_frame(self, progress: Progress = SILENT) -> pd.DataFrame:
        frame = replace(self.segments, tree=self.tree).to_frame(self.measures, True, progress)
        if self.unseen:
            frame.insert(4, self.unseen.heading.lower(), self.unseen_rates, allow_duplicates=True)
        for action, worths in self.profit.own.items() if self.profit else ():
            frame[f"profit_{action}"] = worths
        return frame


def cut_off(
    tree: Tree,
    rows: Rows,
    worths: Mapping[str, Any] | None = None,
    *,
    above: str = "Decline",
    below: str | None = None,
    capacity: float | None = None,
    event: object = None,
    weights: str | None = None,
) -> Decision:
    """The most profitable cut-off within the capacity or, without worths, the one that fills the capacity.

    The tree's own rates rank the segments, and these rows judge them. `worths` holds for each action one
    worth, or one for each class: {"Accept": {"good": "0.085 × amount", "bad": "-0.68 × amount"}}.
    """
    below = below or JOBS.get(above, JOBS["Pick"]).below
    policy = Policy(tree.target.name, "" if event is None else label_text(event), above=above, below=below)
    found = Decision.on_rows(tree, rows, with_worths(policy, tree, worths or {}), weights).checked()
    if capacity is None:
        return found.at(found.best())
    return found.at(found.best(capacity) if found.profit else found.within(capacity))


def with_worths(policy: Policy, tree: Tree, worths: Mapping[str, Any]) -> Policy:
    if not isinstance(worths, Mapping):
        raise DataError('Give worths by action, as in {"Accept": {"good": 120, "bad": "-0.68 × amount"}}.')
    for action, given in worths.items():
        for label, worth in (given if isinstance(given, Mapping) else {ANY_OUTCOME: given}).items():
            outcome = ANY_OUTCOME if label == ANY_OUTCOME else class_names(tree)[event_code(tree, label) or 0]
            policy = policy.with_worth(action, outcome, str(worth))
    return policy


def measures_of(tree: Tree, cases: Cases, policy: Policy) -> list[Measure]:
    """One that no longer suits the table says why, so that the others still show."""

    def attempt(name: str, formula: str) -> Measure:
        try:
            return cases.measure(tree, name, formula)
        except DataError as error:
            return Measure(name, formula, np.full(len(tree), np.nan), problem=str(error))

    return [attempt(*each) for each in policy.measures.items()]


def _actions(tree: Tree, segments: Segments) -> NDArray[Any]:
    return np.array(tree.actions or [""] * len(tree), object)[segments.nodes]
