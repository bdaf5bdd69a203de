"""Means are judged by the root mean squared error."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from dtengine.evaluation.scorecards.scorecard import (
    Measure,
    Scorecard,
    Supervision,
    skill_over,
)
from dtengine.kernels.compiled import Floats
from dtengine.objectives.objective import Answers
from dtengine.stats.intervals import Estimate

if TYPE_CHECKING:
    from dtengine.evaluation.validation import Validation


class NumberScorecard(Scorecard):
    key, name, worsening = "rmse", "RMSE", "RMSE added"
    predicts, guess_name, guess_verb = "a number", "guessing the mean", "gives"
    caption = "typical miss (RMSE)"
    views, lower_is_better = frozenset({"residuals"}), True

    def figures(self, found: Validation) -> dict[str, float]:
        return {"rmse": found.rmse, "mean_guess_rmse": found.mean_guess_rmse}

    def score_text(self, score: float) -> str:
        return f"RMSE {self.text(score)}"

    def headline(self, found: Validation) -> Measure:
        rmse, meaning = found.amount_of(found.errors), "Root mean squared error: large misses count more"
        return Measure(
            "rmse", "Typical miss (RMSE)", meaning, rmse.through(math.sqrt), found.mean_guess_rmse, self.text
        )

    def other_measures(self, found: Validation) -> list[Measure]:
        answers, meaning = found.answers, "Mean absolute error: every miss counts by its size"
        mae, guess = (found.amount_of(np.abs(each - answers)) for each in (found.decisions, found.guesses))
        measures = [Measure("mae", "Average miss (MAE)", meaning, mae, guess.value, self.text)]
        if np.ptp(answers) == 0:
            return measures
        spreads = (answers - np.average(answers, weights=found.weights)) ** 2
        r2 = skill_over(found, found.errors, spreads)
        blind = 1 - found.mean_guess_rmse**2 / float(np.average(spreads, weights=found.weights))
        meaning = "The share of the target's variance that the predictions explain"
        return [*measures, Measure("r2", "Variance explained (R²)", meaning, r2, blind, "{:z.3f}".format)]

    def lead(self, one: Validation, other: Validation) -> Estimate:
        # A difference of squares over the sum of their roots is the difference of the roots.
        return super().lead(one, other).through(lambda squares: squares / (one.rmse + other.rmse or 1))

    def lead_text(self, lead: float, named: bool = False) -> str:
        return self.text(lead) + " in RMSE" * named

    def praise(self, found: Validation) -> str:
        own, guess = self.text(found.rmse), self.text(found.mean_guess_rmse)
        return f"The tree's predictions are typically off by {own}. Guessing the mean is off by {guess}."

    def supervision(self, answers: Answers) -> Supervision:
        from sklearn.ensemble import HistGradientBoostingRegressor
        from sklearn.neural_network import MLPRegressor

        centre, scale = answers.mean(), answers.std() or 1.0

        def estimates(said: Floats) -> Floats:
            return said[:, None] * scale + centre

        def squared_errors(means: Floats, truths: Answers) -> Floats:
            return (means[:, 0] - truths) ** 2

        models = MLPRegressor, HistGradientBoostingRegressor
        return Supervision(*models, (answers - centre) / scale, {}, "predict", estimates, squared_errors)
