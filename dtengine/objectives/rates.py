"""Classes judged by their probabilities, with log loss: a proper scoring rule, so a rare event gets a tree."""

from dataclasses import dataclass

import numpy as np

from dtengine.costs.prices import Costs
from dtengine.kernels.compiled import Floats
from dtengine.objectives.classification import Classification, normal_deviate
from dtengine.objectives.objective import Answers, Predicted, Scale
from dtengine.topology import Shape

_LEAST_PROBABILITY = 1e-4
"""Keeps the loss finite where a raw frequency is 0."""


@dataclass(frozen=True, eq=False)
class Rates(Classification):
    """Losses are in bits. Error costs and balance decide a leaf's class, and have no say in the splits."""

    key = "rates"
    merges_alike = False

    @classmethod
    def prior_rows(cls, shares: Floats) -> float:
        """As many as hold one case outside the commonest class, since a rare event's rate rests on its few cases."""
        return 1 / max(1 - shares.max(), _LEAST_PROBABILITY)

    @property
    def growing_weights(self) -> None:
        return None

    def balanced_weights(self, answers: Answers, weights: Floats) -> Floats:
        return weights

    @property
    def loses_money(self) -> bool:
        return False

    @property
    def errors_per_loss(self) -> float:
        return 1 / float(_bits(np.zeros(1))[0])

    def forecasts(self, predicted: Predicted) -> Floats:
        return predicted.estimates

    def forecast_losses(self, answers: Answers, forecasts: Floats) -> Floats:
        return _bits(forecasts[np.arange(len(answers)), answers])

    def losses(self, stats: Floats, forecasts: Floats) -> Floats:
        return np.einsum("ij,ij->i", stats, _bits(forecasts))

    def least_losses(self, stats: Floats) -> Floats:
        return self.impurities(stats)

    def pessimistic_losses(
        self, stats: Floats, shape: Shape, confidence: float, ess_per_weight: float
    ) -> Floats:
        """Each rate that a leaf fits is charged its expected optimism, as in AIC, and the margin of confidence."""
        per_rate = (1 + normal_deviate(confidence) * np.sqrt(2)) / np.log(2)
        return self.impurities(stats) * ess_per_weight + (self.width - 1) * per_rate

    def reference_loss(self, answers: Answers, weights: Floats) -> tuple[str, float]:
        """That of giving every row the overall rates, which makes the figure McFadden's R²."""
        return "information explained", float(self.impurities(np.bincount(answers, weights).astype(float)))

    def scale(self, costs: Costs) -> Scale:
        return Scale("log loss, in bits", lambda losses: losses, "{:.3f}".format)


def _bits(probabilities: Floats) -> Floats:
    return -np.log2(np.maximum(probabilities, _LEAST_PROBABILITY))
