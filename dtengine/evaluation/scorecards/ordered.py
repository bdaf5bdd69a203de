"""Ordered classes are judged by the steps between prediction and answer."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from dtengine.data.text import share_text
from dtengine.evaluation.scorecards.classification import ClassScorecard
from dtengine.evaluation.scorecards.scorecard import (
    MeanErrorScorecard,
    Measure,
    skill_over,
)
from dtengine.objectives.ordered import Ordered

if TYPE_CHECKING:
    from dtengine.evaluation.validation import Validation


class OrderScorecard(MeanErrorScorecard, ClassScorecard):
    target: Ordered

    key, name, worsening, caption = "steps", "average miss", "Miss added", "average miss"
    title, meaning = "Average miss", "How many steps of the scale lie between a prediction and the answer"
    predicts, guess_name, guess_note = "ordered classes", "guessing the median", ""

    def other_measures(self, found: Validation) -> list[Measure]:
        near, guess = (each.share_of(each.errors <= 1) for each in (found, found.guessed))
        scores = self.target.scores[found.answers]
        misses = self.target.forecast_losses(found.answers, self.target.forecasts(found))
        r2 = skill_over(found, misses, (scores - np.average(scores, weights=found.weights)) ** 2)
        of_near = "The share of rows predicted right, or as the class next to theirs"
        of_r2 = "The share of the scores' variance that the leaves' mean scores explain"
        return [
            Measure("within_one", "Within one step", of_near, near, guess.value, share_text),
            replace(ClassScorecard(self.target).headline(found), name="Exactly right"),
            Measure("r2", "Variance explained (R²)", of_r2, r2, 0.0, "{:z.3f}".format),
        ]
