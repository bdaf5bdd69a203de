"""The headline figures of a validation, each with its 95% interval and what a blind guess gets."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from dtengine.costs.mistakes import is_even
from dtengine.costs.prices import Costs
from dtengine.data.notes import quoted
from dtengine.data.text import share_text
from dtengine.evaluation.validation import Validation
from dtengine.kernels.compiled import Floats
from dtengine.objectives.objective import Objective
from dtengine.stats.intervals import wilson_interval
from dtengine.stats.weights import evidence_per_weight

_Z = 1.959964


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def through(self, change: Callable[[float], float]) -> "Estimate":
        return Estimate(change(self.value), *sorted((change(self.low), change(self.high))))


@dataclass(frozen=True)
class Measure:
    key: str
    name: str
    meaning: str
    estimate: Estimate
    guess: float
    """The same figure for always answering the commonest class or the mean, or for a cost the cheapest class."""
    text: Callable[[float], str]
    own_guess_name: str = ""
    """Set where the guess is not that of `guess_name`: "always “yes”"."""

    @property
    def is_cost(self) -> bool:
        return self.key.endswith("_cost")

    @property
    def interval_text(self) -> str:
        return f"{self.text(self.estimate.low)} to {self.text(self.estimate.high)}"


def measures(validation: Validation, costs: Costs) -> list[Measure]:
    found = _of_numbers(validation) if validation.target.is_numeric else _of_classes(validation)
    return found + _of_costs(validation, costs)


def headline(validation: Validation) -> Measure:
    """Accuracy, or for a numeric target RMSE."""
    weights, target = validation.weights, validation.target
    if target.is_numeric:
        meaning = "Root mean squared error: large misses count more"
        rmse = _amount(validation.errors, weights).through(math.sqrt)
        return Measure(
            "rmse",
            "Typical miss (RMSE)",
            meaning,
            rmse,
            validation.mean_guess_rmse,
            target.error_text,
        )
    count = weights.sum() * evidence_per_weight(weights)
    accuracy = Estimate(validation.accuracy, *wilson_interval(validation.accuracy * count, count))
    meaning = "The share of rows predicted right"
    return Measure("accuracy", "Accuracy", meaning, accuracy, validation.majority_accuracy, share_text)


def lead(one: Validation, other: Validation) -> Estimate:
    """By how much one's headline figure is better than the other's, paired row by row."""
    gained = _mean(other.errors - one.errors, one.weights)
    if not one.target.is_numeric:
        return gained
    # A difference of squares over the sum of their roots is the difference of the roots.
    return gained.through(lambda squares: squares / (one.rmse + other.rmse or 1))


def lead_text(target: Objective, amount: float) -> str:
    return target.error_text(amount) if target.is_numeric else f"{amount * 100:.1f} points"


def guess_name(target: Objective) -> str:
    return "guessing the mean" if target.is_numeric else "the majority guess"


def is_about_cost(target: Objective, costs: Costs) -> bool:
    """Whether the tree gives up accuracy on purpose, to save on tests or on the dearer mistakes."""
    return target.error_costs is not None and (bool(costs) or not is_even(target.error_costs))


def verdict(validation: Validation, costs: Costs) -> str:
    """Whether the tree beats a blind guess, in a sentence."""
    target = validation.target
    if not validation.unseen:
        return "These are training figures, so new rows are likely to do worse."
    if is_about_cost(target, costs):
        return _verdict_on_cost(validation, costs)
    ahead = lead(validation, _guessed(validation))
    if ahead.low <= 0 <= ahead.high:
        return f"On this evidence the tree is no more accurate than {guess_name(target)}."
    if not target.is_numeric:
        side = "more" if ahead.value > 0 else "less"
        return f"The tree is {side} accurate than {guess_name(target)}, by {lead_text(target, abs(ahead.value))}."
    own, guess = (target.error_text(each) for each in (validation.rmse, validation.mean_guess_rmse))
    return f"The tree's predictions are typically off by {own}. Guessing the mean is off by {guess}."


def _verdict_on_cost(validation: Validation, costs: Costs) -> str:
    name, blind = _cheapest_guess(validation)
    paid = (
        validation.target.row_losses(validation.answers, validation.decisions)
        + bool(costs) * validation.costs
    )
    own, guess = (costs.text(_mean(each, validation.weights).value) for each in (paid, blind))
    saved = _mean(blind - paid, validation.weights)
    what, without = ("Tests and mistakes", " with no tests") if costs else ("Mistakes", "")
    doubt = " The difference could be chance." * (saved.low < 0 < saved.high)
    return f"{what} cost {own} a case, against {guess} for {name}{without}.{doubt}"


def _cheapest_guess(validation: Validation) -> tuple[str, Floats]:
    """The one answer that costs these rows least, in words, and what it costs each."""
    target, answers = validation.target, validation.answers
    assert target.error_costs is not None
    code = int(
        (np.bincount(answers, validation.weights, len(target.error_costs)) @ target.error_costs).argmin()
    )
    return f"always {quoted(target.text(code))}", target.error_costs[answers, code]


def _guessed(validation: Validation) -> Validation:
    return replace(validation, decisions=validation.guesses)


def _of_classes(validation: Validation) -> list[Measure]:
    meaning = "The mean of the classes' recalls, so that a rare class counts as much as a common one"
    balanced, guess = _balanced(validation), _balanced(_guessed(validation)).value
    return [
        headline(validation),
        Measure("balanced_accuracy", "Balanced accuracy", meaning, balanced, guess, share_text),
    ]


def _balanced(validation: Validation) -> Estimate:
    answers, weights = validation.answers, validation.weights * evidence_per_weight(validation.weights)
    totals = np.bincount(answers, weights)
    hits = np.bincount(answers, weights * (validation.decisions == answers))[totals > 0]
    totals = totals[totals > 0]
    recalls = hits / totals
    bounds = np.array([wilson_interval(*pair) for pair in zip(hits, totals, strict=True)])
    # Newcombe's way to join Wilson intervals: the distances to their ends add in squares.
    below, above = np.linalg.norm(bounds - recalls[:, None], axis=0) / len(recalls)
    return Estimate(*(float(recalls.mean() + step) for step in (0, -below, above)))


def _of_numbers(validation: Validation) -> list[Measure]:
    answers, weights, text = validation.answers, validation.weights, validation.target.error_text
    mae, guess = (
        _amount(np.abs(each - answers), weights) for each in (validation.decisions, validation.guesses)
    )
    found = [
        headline(validation),
        Measure(
            "mae",
            "Average miss (MAE)",
            "Mean absolute error: every miss counts by its size",
            mae,
            guess.value,
            text,
        ),
    ]
    if np.ptp(answers) == 0:
        return found
    spreads = (answers - np.average(answers, weights=weights)) ** 2
    variance = float(np.average(spreads, weights=weights))
    left = validation.rmse**2 / variance
    # The variance is itself measured on these rows, so each row's part in the ratio is linearised.
    unexplained = _amount(left + (validation.errors - left * spreads) / variance, weights)
    r2, blind = unexplained.through(lambda share: 1 - share), 1 - validation.mean_guess_rmse**2 / variance
    meaning = "The share of the target's variance that the predictions explain"
    return [*found, Measure("r2", "Variance explained (R²)", meaning, r2, blind, "{:z.3f}".format)]


def _of_costs(validation: Validation, costs: Costs) -> list[Measure]:
    weights, matrix, found = validation.weights, validation.target.error_costs, []
    if costs:
        meaning, paid = (
            "What a case pays on average for the tests on its path",
            _amount(validation.costs, weights),
        )
        found.append(Measure("test_cost", "Test cost per case", meaning, paid, 0.0, costs.text))
    if matrix is None:
        return found
    name, blind = _cheapest_guess(validation)
    measure = partial(Measure, guess=_mean(blind, weights).value, text=costs.text, own_guess_name=name)
    mistakes = matrix[validation.answers, validation.decisions]
    meaning = "What mistakes cost on average"
    found.append(measure("error_cost", "Error cost per case", meaning, _amount(mistakes, weights)))
    if costs:
        total = _amount(mistakes + validation.costs, weights)
        found.append(measure("total_cost", "Total cost per case", "Tests and mistakes together", total))
    return found


def _mean(values: Floats, weights: Floats) -> Estimate:
    mean, count = float(np.average(values, weights=weights)), weights.sum() * evidence_per_weight(weights)
    scale = float(np.abs(values).max()) or 1.0  # squared errors could overflow when squared again
    margin = (
        _Z
        * scale
        * math.sqrt(np.average(((values - mean) / scale) ** 2, weights=weights) / max(count - 1, 1))
    )
    return Estimate(mean, mean - margin, mean + margin)


def _amount(values: Floats, weights: Floats) -> Estimate:
    """A mean that cannot be negative."""
    return _mean(values, weights).through(lambda value: max(value, 0.0))
