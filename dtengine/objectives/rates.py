"""Classes judged by their probabilities, with log loss: a proper scoring rule, so a rare event gets a tree."""

from dataclasses import dataclass

import numpy as np

from dtengine.costs.prices import Costs
from dtengine.data.text import share_text
from dtengine.kernels.compiled import Floats
from dtengine.objectives.classification import Classification, ClassSummary, normal_deviate
from dtengine.objectives.objective import Answers, Predicted, Scale
from dtengine.objectives.summary import Figure, Level, Summary
from dtengine.threads import cached_property
from dtengine.topology import Shape

_LEAST_PROBABILITY = 1e-4
"""Keeps the loss finite where a raw frequency is 0."""
_AFFIRMATIONS = frozenset({"yes", "y", "true", "1"})
_VAGUE_NAMES = frozenset({"class", "target", "event", "label", "outcome", "result", "y"})
_LONGEST_STAND_IN = 12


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

    def decision_losses(self, stats: Floats, decisions: Answers) -> Floats:
        return super().losses(stats, decisions)

    def pessimistic_losses(
        self, stats: Floats, shape: Shape, confidence: float, ess_per_weight: float
    ) -> Floats:
        """Each rate that a leaf fits is charged its expected optimism, as in AIC, and the margin of confidence."""
        per_rate = (1 + normal_deviate(confidence) * np.sqrt(2)) / np.log(2)
        return self.impurities(stats) * ess_per_weight + (self.width - 1) * per_rate

    def reference_loss(self, answers: Answers, weights: Floats) -> tuple[str, float]:
        """That of giving every row the overall rates, which makes the figure McFadden's R²."""
        return "information explained", float(self.impurities(np.bincount(answers, weights).astype(float)))

    @property
    def event_text(self) -> str:
        """What follows a rate: "bad", or "churn" where the class is a mere "yes" and the target's name says more."""
        label = self.text(self.level_column)
        is_telling = len(self.name) <= _LONGEST_STAND_IN and self.name.casefold() not in _VAGUE_NAMES
        if is_telling and label.casefold() in _AFFIRMATIONS:
            return self.name
        return label if any(map(str.isalpha, label)) else f"“{label}”"

    def hue(self, code: int) -> int:
        return 0 if code == self.level_column else code + (code < self.level_column)

    def summary(self, stats: Floats, decisions: Answers) -> Summary:
        return RateSummary(self, stats, decisions)

    def scale(self, costs: Costs) -> Scale:
        """As a share of the loss that the overall rates have, so that higher is better."""
        return Scale("information explained", lambda losses: 1 - losses, "{:z.1%}".format, is_relative=True)


class RateSummary(ClassSummary):
    """Rates are as observed, so that a reader can check them against the rows."""

    target: Rates
    certainty_heading, needs_unit = "Index", False
    reading = (
        "A box gives the rate among its rows, and as an index, how many times the overall rate that is. "
        "Warm boxes lie above the overall rate, and cool ones below."
    )

    @cached_property
    def rates(self) -> Floats:
        """NaN where no row arrives."""
        counts = self.target.weight(self.stats)
        return self.stats[:, self.target.level_column] / np.where(counts > 0, counts, np.nan)

    @cached_property
    def indexes(self) -> Floats:
        return self.rates / (self.rates[0] or np.nan)

    @cached_property
    def span(self) -> tuple[float, float]:
        """The lowest and the highest rate."""
        return float(np.nanmin(self.rates)), float(np.nanmax(self.rates))

    def prediction(self, node: int) -> str:
        return " ".join(self.headline(node)) + (f" → {said}" if (said := self.verdict(node)) else "")

    def outcome(self, node: int) -> str:
        return self.prediction(node)

    def certainty(self, node: int) -> str:
        return index_text(self.indexes[node])

    def headline(self, node: int) -> tuple[str, str]:
        return share_text(self.rates[node]), self.target.event_text

    def corner(self, node: int) -> str:
        return self.certainty(node)

    def verdict(self, node: int) -> str:
        is_asked = self.target.error_costs is not None or self.target.class_weights is not None
        return self.target.text(self.decisions[node]) if is_asked else ""

    @property
    def legend(self) -> list[str]:
        return [f"{side} {share_text(self.rates[0])} overall" for side in ("Above", "Below")]

    @cached_property
    def tints(self) -> Answers:
        return (self.rates < self.rates[0]).astype(int)

    def bar(self, node: int) -> Floats:
        return np.nan_to_num(self.rates[[node]] / (self.span[1] or 1))

    def longest(self) -> tuple[list[str], str]:
        return [f"{self.span[1] * 100:.1f}%"] * 2, self.target.event_text

    def figures(self) -> list[Figure]:
        rate = f"The share of them that are “{self.target.text(self.target.level_column)}”"
        return [
            Figure("rate", rate, self.rates, share_text, True),
            Figure("index", "How many times the overall rate that is", self.indexes, index_text),
        ]

    def unlisted_figures(self) -> list[Figure]:
        return super().figures()

    def level(self) -> Level:
        overall, extreme = "is “{event}” in {level} of", "That rate is {end}, {level}"
        return Level(self.rates, share_text, overall, extreme, self.target.level_column)


def index_text(index: float) -> str:
    return "–" if np.isnan(index) else f"{index:,.{2 if 0 < index < 0.095 else 1 if index < 99 else 0}f}×"


def _bits(probabilities: Floats) -> Floats:
    return -np.log2(np.maximum(probabilities, _LEAST_PROBABILITY))
