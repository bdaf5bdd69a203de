"""Counts are judged by Poisson deviance."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from dtengine.evaluation.scorecards.regression import NumberScorecard
from dtengine.evaluation.scorecards.scorecard import (
    MeanErrorScorecard,
    Measure,
    Supervision,
    skill_over,
)
from dtengine.kernels.compiled import Floats
from dtengine.objectives.objective import Answers

if TYPE_CHECKING:
    from dtengine.evaluation.validation import Validation


class CountScorecard(MeanErrorScorecard, NumberScorecard):
    key, name, worsening, caption = "deviance", "deviance", "Deviance added", "Poisson deviance"
    title, meaning = "Poisson deviance", "How far the counts lie from those expected, per unit of exposure"
    predicts, guess_name = "a rate", "the overall rate"

    def other_measures(self, found: Validation) -> list[Measure]:
        skill = skill_over(found, found.errors, found.guessed.errors)
        meaning = "The share of the overall rate's deviance that the tree's rates remove"
        return [Measure("d2", "Deviance explained (D²)", meaning, skill, 0.0, "{:z.1%}".format)]

    def supervision(self, answers: Answers) -> Supervision:
        plain = super().supervision(answers)
        network, boosting = (partial(each, loss="poisson") for each in (plain.network, plain.boosting))

        def deviances(rates: Floats, truths: Answers) -> Floats:
            return self.target.errors(truths, rates[:, 0])

        return Supervision(network, boosting, answers, {}, "predict", lambda said: said[:, None], deviances)
