"""Each objective's scorecard. A new kind of target needs one here, and nothing else in `evaluation`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dtengine.evaluation.scorecards.classification import ClassScorecard
from dtengine.evaluation.scorecards.counts import CountScorecard
from dtengine.evaluation.scorecards.medians import MedianScorecard
from dtengine.evaluation.scorecards.ordered import OrderScorecard
from dtengine.evaluation.scorecards.rates import RateScorecard
from dtengine.evaluation.scorecards.regression import NumberScorecard
from dtengine.evaluation.scorecards.scorecard import (
    Scorecard,
)
from dtengine.objectives.classification import Classification
from dtengine.objectives.counts import Counts
from dtengine.objectives.medians import Medians
from dtengine.objectives.objective import Objective
from dtengine.objectives.ordered import Ordered
from dtengine.objectives.rates import Rates
from dtengine.objectives.regression import Regression

if TYPE_CHECKING:
    pass


SCORECARDS: dict[type, type[Scorecard]] = {
    Classification: ClassScorecard,
    Rates: RateScorecard,
    Ordered: OrderScorecard,
    Regression: NumberScorecard,
    Medians: MedianScorecard,
    Counts: CountScorecard,
}


def scorecard_for(target: Objective) -> Scorecard:
    """An objective without a scorecard takes that of the one it extends."""
    return next(SCORECARDS[kind] for kind in type(target).__mro__ if kind in SCORECARDS)(target)
