"""How large a tree is worth having, by its cross-validation."""

import numpy as np

from dtengine.kernels.compiled import Floats, Longs
from dtengine.learn.complexity import Ladder
from dtengine.learn.curve import SizeCurve
from dtengine.learn.problem import Problem

USUAL_ROWS = 500
_NEXT_TO_NOTHING = 1e-3
_STEP_FOR_CLASSES = 0.0082
_STEP_FOR_NUMBERS = 0.004
_EASING = 0.12
_SLIGHT_ERRORS = 0.0045


def worthwhile_size(problem: Problem, leaves: Floats | Longs, losses: Floats) -> int:
    """The rung beyond which doubling the leaves takes less than a fixed step off the root of the loss.

    On that scale chance is as large at 1% errors as at 30%. The step shrinks a little as rows grow, since a
    small gain is then surer.
    """
    has_units = problem.target.is_numeric or problem.target.error_costs is not None
    scale = (losses[0] or 1.0) if has_units else 1.0
    step = _STEP_FOR_NUMBERS if problem.target.is_numeric else _STEP_FOR_CLASSES
    step *= (len(problem) / USUAL_ROWS) ** -_EASING
    return int(np.argmin(np.sqrt(np.maximum(losses, 0) / scale) + step * np.log2(leaves)))


def proven_size(problem: Problem, curve: SizeCurve) -> int:
    """The worthwhile size by cross-validation, or a cautious one if its lead over a single leaf could be chance."""
    size = worthwhile_size(problem, curve.leaves, curve.validated)
    guess = curve.validated[0]
    chance = guess * np.sqrt(2 / len(problem)) if problem.target.is_numeric else np.sqrt(guess / len(problem))
    is_doubtful = guess - curve.validated[size] < 2 * chance
    return int(np.argmax(curve.validated <= curve.validated[size] + chance / 2)) if is_doubtful else size


def needed_size(problem: Problem, curve: SizeCurve) -> int:
    """The smallest whose errors by cross-validation are not clearly more than the best size's."""
    if problem.target.is_numeric:
        return 0
    best = curve.validated.min()
    chance = np.sqrt(best * (1 - best) / len(problem))
    return int(np.argmax(curve.validated <= best + max(chance, _SLIGHT_ERRORS)))


def leaf_price(ladder: Ladder, rung: int) -> float:
    """A price per leaf, in units of loss, at which the ladder has the size of this rung."""
    prices = ladder.prices[(ladder.prices > 0) & (ladder.prices < np.inf)]
    if not len(prices):
        return _NEXT_TO_NOTHING * ladder.losses[0]
    return float(np.clip(ladder.rungs()[rung], prices.min() / 2, prices.max() * 2) * ladder.losses[0])
