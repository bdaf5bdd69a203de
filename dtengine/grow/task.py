"""A tree to grow, and what the kernel is told about it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from dtengine.grow import pricing
from dtengine.kernels.compiled import Floats
from dtengine.kernels.grower import state
from dtengine.threads import cached_property

if TYPE_CHECKING:
    from dtengine.grow.problem import Problem

_NEVER = 2**31 - 1
_ROWS_PER_KEPT_BIN, _FEWEST_ROWS_KEPT = 8, 256
_IMPURITIES = {
    "gain": state.ENTROPY,
    "gain_ratio": state.ENTROPY,
    "gini": state.GINI,
    "variance": state.VARIANCE,
    "poisson": state.POISSON,
}
_MISSING = {
    "learned": state.LEARNED,
    "common": state.COMMON,
    "common_in_class": state.COMMON_IN_CLASS,
    "fractional": state.FRACTIONAL,
}


@dataclass(frozen=True)
class GrowTask:
    """A tree to grow from a problem's rows, perhaps as a part of a larger one."""

    problem: Problem
    reaching: tuple[np.ndarray, Floats | float] | None = None
    """If not all: positions in the problem's rows, and the share of each that takes part."""
    tested_above: Sequence[int] = ()
    """The inputs on the path to it, which are paid for and count toward the depth."""
    levels: int | None = None
    candidates: Sequence[int] | None = None
    """The only inputs that it may test."""
    first: int = -1
    """The input that its root must test."""
    n_drawn: int = 0
    """If not 0, each node chooses among this many inputs, drawn by `random_state`."""
    random_state: int = 0
    least_loss: float = 0.0
    """A node with fewer errors, or less squared error, stays a leaf."""

    def __len__(self) -> int:
        return len(self.problem if self.reaching is None else self.reaching[0])

    def rules(self) -> state.Rules:
        problem, settings, depth = self.problem, self.problem.settings, len(self.tested_above)
        cost_rule = pricing.cost_rule(problem)
        depth_limit = _NEVER if settings.max_depth is None else settings.max_depth
        least, by_class = problem.min_rows * (1 - state.LEAF_SLACK), problem.target.growing_weights
        # Where any one row is enough for a leaf, there is no need to count real ones.
        counts_rows = by_class is not None and (
            least > problem.weights.min() or settings.missing == "fractional"
        )
        is_constrained = counts_rows or bool(settings.monotone)
        impurity = _IMPURITIES[str(settings.criterion)]
        by_ratio = settings.criterion == "gain_ratio" and cost_rule == state.NO_COSTS
        screens = not (by_ratio or settings.penalize_cuts or is_constrained or self._needs_events)
        return state.Rules(
            impurity=impurity,
            by_ratio=by_ratio,
            penalize_cuts=bool(settings.penalize_cuts),
            pool_rare=bool(settings.pool_rare),
            screens=screens,
            is_unweighted=self._is_unweighted and settings.missing != "fractional",
            missing=_MISSING[str(settings.missing)],
            n_classes=len(problem.outcome.labels) if impurity < state.VARIANCE else 0,
            max_depth=depth_limit if self.levels is None else depth + self.levels,
            min_leaf=float(least * (1.0 if by_class is None else by_class.min())),
            min_rows=float(
                state.LEAF_SLACK * problem.weight if self._needs_events else least * is_constrained
            ),
            weight_per_row=1 / problem.ess_per_weight,
            cost_rule=cost_rule,
            n_drawn=int(self.n_drawn),
            random_state=int(self.random_state),
            least_loss=float(self.least_loss),
            rows_worth_subtracting=self._rows_worth_subtracting() if screens else _NEVER,
            first_depth=depth,
            first_attribute=int(self.first),
        )

    def _rows_worth_subtracting(self) -> int:
        """Subtraction needs the same attributes at every node, rows that go one way, and sums that are exact."""
        problem, settings = self.problem, self.problem.settings
        first_kept = problem.binned.inputs(False).first_kept
        least = max(_FEWEST_ROWS_KEPT, _ROWS_PER_KEPT_BIN * int(first_kept[-1]) // len(first_kept))
        is_plain = not (self.n_drawn or problem.costs.prices or settings.missing == "fractional")
        is_narrow = settings.criterion == "variance" or len(problem.outcome.labels) == 2
        if len(self) < least or self.levels == 1 or not (is_plain and is_narrow):
            return _NEVER
        return least if self._is_unweighted or _are_whole(self.weights) else _NEVER

    @cached_property
    def weights(self) -> Floats:
        """Of its rows, as the kernel counts them."""
        problem, by_class = self.problem, self.problem.target.growing_weights
        weights = problem.weights[self.reaching[0]] * self.reaching[1] if self.reaching else problem.weights
        positions = self.reaching[0] if self.reaching else slice(None)
        return weights if by_class is None else weights * by_class[problem.answers[positions]]

    @cached_property
    def _is_unweighted(self) -> bool:
        return bool((self.weights == 1).all())

    @property
    def _needs_events(self) -> bool:
        """As in scikit-learn, CART leaves no branch without events."""
        settings = self.problem.settings
        return (settings.method, settings.criterion, settings.categories) == ("cart", "poisson", "groups")

    def constrain(self, room: state.Room) -> None:
        """Tell the kernel what its sums stand for, and which way each input may take them."""
        sums = room.scratch.sums
        sums[state.CLASS_ROWS], sums[state.CLASS_OUTCOME] = self.problem.target.kernel_units()
        if self._needs_events:
            # The exposure and the sum of the excess rates add up to the events, over the node's rate.
            sums[state.CLASS_ROWS, 1] = 1
        room.ratings[:, state.DIRECTION] = self.problem.directions

    def frontier(self, prices: state.Prices) -> state.Frontier:
        """With the root as its one entry."""
        problem = self.problem
        rows = problem.rows[self.reaching[0]] if self.reaching else problem.rows
        tested = np.array(self.tested_above, np.int32)
        spent = (
            problem.costs.total(problem.inputs[index].name for index in tested)
            if problem.costs.prices
            else 0.0
        )
        return state.Frontier(
            rows.copy(),
            self.weights.copy(),
            start=np.array([0, len(rows)]),
            depth=np.array([len(tested)], np.int32),
            spent=np.array([spent]),
            standing=pricing.standing_after(prices, tested)[None],
            counted=np.zeros(1),
            centre=np.zeros(1),
            kept=np.empty((0, 0)),
        )


def _are_whole(weights: Floats) -> bool:
    return bool((weights == np.rint(weights)).all() and weights.sum() < 2**53)
