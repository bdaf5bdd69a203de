"""What each segment is worth under each action, and the profit at every cut-off."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtengine.data.table import Table
from dtengine.decide.formulas import currency_in, money_text, values_of
from dtengine.decide.policy import ANY_OUTCOME, Policy
from dtengine.decide.ranking import Cases, Segments, class_names
from dtengine.decide.trial import Trial
from dtengine.errors import DataError
from dtengine.kernels.compiled import Floats
from dtengine.threads import cached_property

_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Profit:
    """Arrays have an entry per segment. A cut-off is the number of segments above it."""

    policy: Policy
    own: Mapping[str, Floats]
    """By action, the worth of the segments' own rows, less their tests."""
    tried: Mapping[str, Floats]
    """By action, the worth of the trial's rows, scaled to as many as the segments hold."""
    tests: float
    """What those pay for tests."""
    fair_gain: float
    """Of the best cut-off over none, on rows that did not pick it."""
    unit: str
    unpriced: int
    """The rows that lack a value which their worth needs. They count as 0."""

    @classmethod
    def of(cls, policy: Policy, segments: Segments, cases: Cases, trial: Trial) -> "Profit":
        tree, classes = segments.tree, class_names(segments.tree)
        weights, scale = cases.weights * cases.answered, segments.answered.sum() / trial.weights.sum()
        paid = tree.costs_to_reach[cases.leaves]
        own, by_row, unpriced = {}, {}, np.zeros(len(weights), bool)
        for action in dict.fromkeys((policy.above, policy.below, *policy.worths)):
            worths = _worths(policy, action, classes, cases.table, cases.answers)
            unpriced |= np.isnan(worths) & (weights > 0)
            totals = np.bincount(cases.leaves, weights * (np.nan_to_num(worths) - paid), len(tree))
            own[action] = totals[segments.nodes].astype(np.float64)
            if trial.table is not cases.table:
                worths = _worths(policy, action, classes, trial.table, trial.answers)
            by_row[action] = np.nan_to_num(worths) * scale
        typed = " ".join(text for each in policy.worths.values() for text in each.values())
        return cls(
            policy,
            own,
            {action: trial.totals(worths) for action, worths in by_row.items()},
            float(trial.weights @ trial.test_costs * scale),
            trial.gain_of_picking(by_row[policy.above] - by_row[policy.below]),
            currency_in(typed, cases.table) or tree.costs.unit,
            cases.count(unpriced),
        )

    @property
    def stake(self) -> Floats:
        """The profit of the one action that has a worth, or else the difference between the two."""
        above, below = self.own[self.policy.above], self.own[self.policy.below]
        return above - below if len(self._priced) == 2 else self.own[self._priced[0]]

    @property
    def heading(self) -> str:
        return f"{self.policy.above} adds" if len(self._priced) == 2 else "Profit"

    @property
    def meaning(self) -> str:
        less = (
            f"their worth with “{self.policy.below}”"
            if len(self._priced) == 2
            else "the price of their tests"
        )
        return f"What the training rows are worth with “{self._priced[0]}”, less {less}"

    @property
    def _priced(self) -> list[str]:
        sides = (self.policy.above, self.policy.below)
        return [action for action in sides if action in self.policy.worths] or [self.policy.below]

    @cached_property
    def gains(self) -> Floats:
        """Of each cut-off over none."""
        return np.cumsum(np.append(0, self.tried[self.policy.above] - self.tried[self.policy.below]))

    @property
    def baseline(self) -> float:
        """With no tree, and so no tests: every case gets the action below the cut-off."""
        return float(self.tried[self.policy.below].sum())

    @property
    def curve(self) -> Floats:
        return self.baseline + self.gains - self.tests

    def best(self, most: int | None = None) -> int:
        """The first of the most profitable cut-offs, up to `most`."""
        gains = self.gains[: None if most is None else most + 1]
        return int(np.argmax(gains >= gains.max() - _ROUNDING * np.abs(gains).max()))

    def optimism(self, cut: int) -> float:
        """No cut-off is quoted above the fair figure for the best, since the eye picks from the same curve."""
        return max(float(self.gains[cut]) - self.fair_gain, 0.0) if cut else 0.0

    def of_actions(self, actions: NDArray[Any], cut: int) -> float:
        """An action that has no worth counts as that of its side of the cut-off."""
        worths = np.append(self.tried[self.policy.above][:cut], self.tried[self.policy.below][cut:])
        for action, totals in self.tried.items():
            worths = np.where(actions == action, totals, worths)
        return float(worths.sum()) - self.tests

    def text(self, amount: float) -> str:
        return money_text(amount, self.unit)


def _worths(policy: Policy, action: str, classes: list[str], table: Table, answers: NDArray[Any]) -> Floats:
    worths, given = np.zeros(len(table)), policy.worths.get(action, {})
    for outcome in sorted(given.keys() & {ANY_OUTCOME, *classes}):  # The key for any outcome sorts first.
        try:
            values = values_of(table, given[outcome])
        except DataError as error:
            raise DataError(f"The worth “{given[outcome]}” cannot be used. {error}") from error
        worths = (
            values if outcome == ANY_OUTCOME else np.where(answers == classes.index(outcome), values, worths)
        )
    return worths
