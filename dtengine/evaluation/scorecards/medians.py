"""Medians are judged by the mean absolute error."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from dtengine.data.text import share_text
from dtengine.evaluation.scorecards.regression import NumberScorecard
from dtengine.evaluation.scorecards.scorecard import (
    MeanErrorScorecard,
    Measure,
    Supervision,
)
from dtengine.objectives.objective import Answers

if TYPE_CHECKING:
    from dtengine.evaluation.validation import Validation


class MedianScorecard(MeanErrorScorecard, NumberScorecard):
    key, name, worsening, caption = "mae", "MAE", "MAE added", "average miss (MAE)"
    title, meaning = "Average miss (MAE)", "Mean absolute error: every miss counts by its size"
    guess_name = "guessing the median"

    def other_measures(self, found: Validation) -> list[Measure]:
        above, guess = (each.share_of(each.answers > each.decisions) for each in (found, found.guessed))
        meaning = "The share of answers above their prediction: about half, or fewer if many are equal"
        return [Measure("above", "Answers above", meaning, above, guess.value, share_text)]

    def supervision(self, answers: Answers) -> Supervision:
        plain = super().supervision(answers)
        return plain._replace(boosting=partial(plain.boosting, loss="absolute_error"))
