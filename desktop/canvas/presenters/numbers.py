"""Trees of means, medians and the rates of counts."""

from typing import ClassVar

import numpy as np

from desktop.canvas.colouring import NEUTRAL_HUE, Scale
from desktop.canvas.presenters.presenter import Fact, Presenter, Segment, rate_bar
from desktop.theme.colours import Colours
from dtengine.data.text import count_text
from dtengine.edit.histogram import Histogram
from dtengine.evaluation.unseen import NodeScores
from dtengine.kernels.compiled import Floats
from dtengine.objectives.counts import events
from dtengine.objectives.medians import LOWER_QUARTILE, MEDIAN
from dtengine.objectives.objective import Objective
from dtengine.objectives.regression import MEAN
from dtengine.threads import cached_property

_MARK_WIDTH = 0.024


class Means(Presenter):
    prediction_name, needs_quartiles = "Predicted value", True
    level_name: ClassVar[str] = "Mean"
    error_name: ClassVar[str] = "RMSE"

    def scale(self) -> Scale:
        return self._level_scale(self.target.name, is_two_sided=False)

    def histogram_colour(self, histogram: Histogram, bar: int, code: int, theme: Colours) -> str:
        assert histogram.means is not None
        low, high = np.nanmin(histogram.means), np.nanmax(histogram.means)
        height = float((histogram.means[bar] - low) / (high - low or 1))
        return theme.tint(theme.of_class(NEUTRAL_HUE), 0.25 + 0.75 * height)

    def bar(self, node: int, theme: Colours) -> list[Segment]:
        low, span = self._range
        start, mark, end = np.clip((self._band(node) - low) / span, 0, 1).tolist()
        return [
            (0.0, 1.0, theme.border),
            (start, end - start, theme.tint(theme.of_class(NEUTRAL_HUE), 0.75)),
            (mark * (1 - _MARK_WIDTH), _MARK_WIDTH, theme.text),
        ]

    def bar_tip(self, node: int) -> str:
        return "The mark is the mean here, and the band is one standard deviation either side"

    def facts(self, node: int, ess_per_weight: float) -> list[Fact]:
        return [
            Fact("Spread", self.summary.certainty(node), "The standard deviation of the training rows here")
        ]

    def scores(self, node: int, scores: NodeScores, by_class: bool) -> dict[str, str]:
        if not scores.counts[node]:
            return {self.level_name: "–", self.error_name: "–"}
        level, error = self.target.text(scores.stats[node, MEAN]), self.error_text(scores.errors[node])
        return {self.level_name: level, self.error_name: error}

    def levels(self, node: int, means: Floats) -> dict[str, str]:
        return {self.level_name: self.target.text(means[node, 0])}

    def makeup(self, histogram: Histogram, bar: int) -> list[str]:
        assert histogram.means is not None
        return [self._bar_level(histogram.means[bar])] if histogram.counts[bar, 0] else []

    def _bar_level(self, mean: float) -> str:
        return f"{self.level_name.lower()} {self.target.text(mean)}"

    def _band(self, node: int) -> Floats:
        """Where a node's band starts, has its mark, and ends."""
        return self.tree.decisions[node] + self.tree.spreads[node] * np.array((-1, 0, 1))

    @cached_property
    def _range(self) -> tuple[float, float]:
        """Where every bar starts, and its span."""
        means, reach = self.tree.decisions, 1.5 * self.tree.spreads[0]
        low = min(means.min(), means[0] - reach)
        return low, max(means.max(), means[0] + reach) - low or 1.0


class MedianAmounts(Means):
    level_name, needs_quartiles = "Median", False

    def bar_tip(self, node: int) -> str:
        return "The mark is the median here, and the band runs from the lower to the upper quartile"

    def facts(self, node: int, ess_per_weight: float) -> list[Fact]:
        mean = self.target.text(self.tree.nodes.stats[node, MEAN])
        _, middle_half = quartile_facts(self.target, self._band(node))
        return [middle_half, Fact("Mean", mean, "A total follows from the mean, not from the median")]

    def scores(self, node: int, scores: NodeScores, by_class: bool) -> dict[str, str]:
        return {"Median": self.target.text(scores.stats[node, MEDIAN]) if scores.counts[node] else "–"}

    def _bar_level(self, mean: float) -> str:
        return f"mean rank {mean:.0%}"

    def _band(self, node: int) -> Floats:
        return self.tree.nodes.stats[node, LOWER_QUARTILE:]

    @cached_property
    def _range(self) -> tuple[float, float]:
        quartiles = self.tree.nodes.stats[:, LOWER_QUARTILE:]
        return quartiles.min(), np.ptp(quartiles) or 1.0


class CountRates(Means):
    prediction_name, gain_name, needs_quartiles = "Rate", "Deviance explained", False
    level_name, error_name = "Rate", "Deviance"

    def scale(self) -> Scale:
        return self._level_scale(f"Rate of {self.target.name}")

    def bar(self, node: int, theme: Colours) -> list[Segment]:
        return rate_bar(self.tree.decisions[node] / (self.tree.decisions.max() or 1), theme)

    def bar_tip(self, node: int) -> str:
        return "The rate here, as a share of the highest in the tree"

    def facts(self, node: int, ess_per_weight: float) -> list[Fact]:
        total = count_text(round(events(self.tree.nodes.stats[node]).item(), 6))
        tip = f"The total of “{self.target.name}” in the training rows here"
        return [Fact("Events", total, tip), self._index(node)]


def quartile_facts(target: Objective, quartiles: Floats) -> list[Fact]:
    lower, median, upper = map(target.text, quartiles)
    return [
        Fact("Median", median, "Half of the training rows here lie below it, and half above"),
        Fact("Middle half", f"{lower} to {upper}", "From the lower quartile to the upper"),
    ]
