"""A validation's figures, costs and residuals, and the verdict on whether the tree beats a blind guess."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dtengine.costs.mistakes import is_even
from dtengine.costs.prices import Costs
from dtengine.data.kinds import Kind
from dtengine.data.notes import quoted
from dtengine.data.text import SECONDS_PER_DAY
from dtengine.evaluation.scorecards.scorecard import Measure
from dtengine.evaluation.validation import Validation
from dtengine.kernels.compiled import Floats
from dtengine.objectives.objective import Objective

_MOST_POINTS, _BANDS = 3000, 31


def measures(found: Validation, costs: Costs) -> list[Measure]:
    return [found.headline, *found.scorecard.other_measures(found), *_of_costs(found, costs)]


def is_about_cost(target: Objective, costs: Costs) -> bool:
    """Whether the tree gives up accuracy on purpose, to save on tests or on the dearer mistakes."""
    return target.error_costs is not None and (bool(costs) or not is_even(target.error_costs))


def verdict(found: Validation, costs: Costs) -> str:
    if not found.unseen:
        return "These are training figures, so new rows are likely to do worse."
    if is_about_cost(found.target, costs):
        return _verdict_on_cost(found, costs)
    return found.scorecard.praise(found) if found.beats_guess else found.scorecard.doubt()


def _verdict_on_cost(found: Validation, costs: Costs) -> str:
    name, blind = _cheapest_guess(found)
    paid = found.target.row_losses(found.answers, found.decisions) + bool(costs) * found.costs
    own, guess = (costs.text(found.mean_of(each).value) for each in (paid, blind))
    saved = found.mean_of(blind - paid)
    what, without = ("Tests and mistakes", " with no tests") if costs else ("Mistakes", "")
    doubt = " The difference could be chance." * (saved.low < 0 < saved.high)
    return f"{what} cost {own} a case, against {guess} for {name}{without}.{doubt}"


def _cheapest_guess(found: Validation) -> tuple[str, Floats]:
    """The one answer that costs these rows least, in words, and what it costs each."""
    matrix = found.target.error_costs
    assert matrix is not None
    code = int((np.bincount(found.answers, found.weights, len(matrix)) @ matrix).argmin())
    return f"always {quoted(found.target.text(code))}", matrix[found.answers, code]


def _of_costs(found: Validation, costs: Costs) -> list[Measure]:
    listed = []
    if costs:
        meaning, paid = "What a case pays on average for the tests on its path", found.amount_of(found.costs)
        listed.append(Measure("test_cost", "Test cost per case", meaning, paid, 0.0, costs.text))
    if found.target.error_costs is None:
        return listed
    name, blind = _cheapest_guess(found)
    measure = partial(Measure, guess=found.mean_of(blind).value, text=costs.text, own_guess_name=name)
    mistakes = found.target.row_losses(found.answers, found.decisions)
    meaning = "What mistakes cost on average"
    listed.append(measure("error_cost", "Error cost per case", meaning, found.amount_of(mistakes)))
    if costs:
        total = found.amount_of(mistakes + found.costs)
        listed.append(measure("total_cost", "Total cost per case", "Tests and mistakes together", total))
    return listed


class Residuals(NamedTuple):
    """Points for a few thousand evenly spaced rows, and a histogram of all. Dates miss by days."""

    predicted: NDArray[Any]
    actual: NDArray[Any]
    misses: Floats
    heights: Floats
    edges: Floats
    of_dates: bool

    @classmethod
    def of(cls, found: Validation) -> "Residuals":
        of_dates = found.target.attribute.kind is Kind.DATE
        misses = (found.answers - found.decisions) / (SECONDS_PER_DAY if of_dates else 1)
        shown = np.linspace(0, len(misses), min(len(misses), _MOST_POINTS), endpoint=False).astype(int)
        predicted, actual = (found.target.values(each[shown]) for each in (found.decisions, found.answers))
        # Centred, since NumPy cannot cut a narrow range that lies far from zero.
        heights, edges = np.histogram(misses - misses.mean(), _BANDS, weights=found.weights)
        return cls(predicted, actual, misses[shown], heights, edges + misses.mean(), of_dates)
