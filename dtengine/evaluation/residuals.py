"""How far the predictions of a number or date miss."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dtengine.data.kinds import Kind
from dtengine.data.text import SECONDS_PER_DAY
from dtengine.evaluation.validation import Validation
from dtengine.kernels.compiled import Floats

_MOST_POINTS, _BANDS = 3000, 31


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
