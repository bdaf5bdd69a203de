"""How each kind of target is shown: a node's colour, bar and facts. To add one, subclass and list it below."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np

from desktop.canvas.colouring import NEUTRAL_HUE, Scale, by_error, by_share
from desktop.theme.colours import Colours, mixed
from desktop.widgets.figures import gain_text, percent_text
from dtengine.data.text import count_text, share_text
from dtengine.edit.case import Case
from dtengine.edit.histogram import Histogram
from dtengine.evaluation.unseen import NodeScores, UnseenFigures
from dtengine.kernels.compiled import Floats
from dtengine.objectives.classification import Classification
from dtengine.objectives.counts import Counts, events
from dtengine.objectives.medians import LOWER_QUARTILE, MEDIAN, Medians
from dtengine.objectives.objective import Objective
from dtengine.objectives.ordered import Ordered, OrderSummary, score_text
from dtengine.objectives.rates import Rates, RateSummary
from dtengine.objectives.regression import MEAN, Regression
from dtengine.stats.intervals import wilson_interval
from dtengine.threads import cached_property
from dtengine.tree.outline import certainty_text
from dtengine.tree.tree import Tree

Segment = tuple[float, float, str]
"""A start and a length as shares of a bar, and a colour."""
ClassLine = tuple[int | None, str, str]
"""A class's code, name and count. The code is None on the line that sums up the rarer ones."""

MOST_CLASSES_SCORED = 4
_MOST_SCALES, _MOST_IN_TIP = 30, 40
_SMALLEST_SHARE, _MEAN_WIDTH = 0.004, 0.024
_NARROW_INTERVAL = 0.04
_INTERVAL_TIP = "with its 95% Wilson interval. The tree was grown on these rows, so new ones may differ."


class Fact(NamedTuple):
    name: str
    value: str
    tip: str


class Presenter(ABC):
    prediction_name: ClassVar[str]
    certainty_name: ClassVar[str]
    gain_name: ClassVar[str]
    gain_text: Callable[[float], str]
    error_text: Callable[[float], str]
    needs_quartiles: ClassVar[bool] = False
    """Whether the inspector should find them from the rows."""

    def __init__(self, tree: Tree) -> None:
        self.tree, self.target = tree, tree.target

    def scale(self) -> Scale | None:
        """What colour stands for at first. None is a colour for each class."""
        return None

    def other_scales(self) -> dict[str, Callable[[], Scale]]:
        return {}

    def unseen_scale(self, unseen: UnseenFigures) -> Scale:
        return by_error(self.tree, unseen.errors, self.error_text)

    @abstractmethod
    def colour(self, node: int, theme: Colours) -> str:
        """For a leaf that is drawn with no legend."""

    def class_colour(self, code: int, theme: Colours) -> str:
        return theme.of_class(self.target.hue(code))

    @abstractmethod
    def bar(self, node: int, theme: Colours) -> list[Segment]: ...

    def full_bar(self, node: int, theme: Colours) -> list[Segment]:
        """The inspector's, above its class lines."""
        return self.bar(node, theme)

    @abstractmethod
    def bar_tip(self, node: int) -> str: ...

    def lead(self, node: int, ess_per_weight: float) -> Fact | None:
        """A figure for the inspector to open with, in place of the prediction."""
        return None

    def class_lines(self, node: int, most: int) -> list[ClassLine]:
        """What is listed beneath the bar."""
        return []

    @abstractmethod
    def facts(self, node: int, ess_per_weight: float) -> list[Fact]:
        """Those that follow the prediction and the support."""

    def remark(self, node: int) -> str:
        """Why the prediction may be a surprise."""
        return ""

    def case_text(self, case: Case) -> str:
        return self.target.text(case.decision)

    def case_facts(self, case: Case) -> list[Fact]:
        return []

    @abstractmethod
    def scores(self, node: int, scores: NodeScores, by_class: bool) -> dict[str, str]:
        """How the node does on some rows, as figures by their names."""

    @abstractmethod
    def levels(self, node: int, means: Floats) -> dict[str, str]:
        """The node's line of these class shares or means, by name."""

    @abstractmethod
    def histogram_colour(self, histogram: Histogram, bar: int, code: int, theme: Colours) -> str: ...

    @abstractmethod
    def makeup(self, histogram: Histogram, bar: int) -> list[str]:
        """What a histogram's bar holds, the main thing first."""


class Classes(Presenter):
    prediction_name, certainty_name, gain_name = "Predicted class", "Confidence", "Gain, bits"
    gain_text: Callable[[float], str] = staticmethod(gain_text)
    error_text: Callable[[float], str] = staticmethod(percent_text)

    def other_scales(self) -> dict[str, Callable[[], Scale]]:
        codes = self._commonest(0, _MOST_SCALES)
        return {f"Share of {self.target.text(code)}": partial(by_share, self.tree, code) for code in codes}

    def colour(self, node: int, theme: Colours) -> str:
        return theme.of_class(int(self.tree.decisions[node]))

    def bar(self, node: int, theme: Colours) -> list[Segment]:
        shares = self.tree.nodes.stats[node] / (self.tree.counts[node] or 1)
        codes = np.flatnonzero(shares >= _SMALLEST_SHARE).tolist()
        starts, lengths = (np.cumsum(shares) - shares).tolist(), shares.tolist()
        classes = [(starts[code], lengths[code], self.class_colour(code, theme)) for code in codes]
        return classes if shares[codes].sum() > 0.99 else [(0.0, 1.0, theme.border), *classes]

    def bar_tip(self, node: int) -> str:
        return "\n".join(f"{name}: {count}" for _, name, count in self.class_lines(node, _MOST_IN_TIP))

    def class_lines(self, node: int, most: int) -> list[ClassLine]:
        """Every class in order if they are few, or else those present, commonest first."""
        counts, codes = self.tree.nodes.stats[node], np.arange(self.target.width)
        if len(codes) > most:
            codes = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        listed, rest = (codes, codes[:0]) if len(codes) <= most else np.split(codes, [most - 1])

        def figures(count: float) -> str:
            return f"{count_text(count)} ({percent_text(count / (self.tree.counts[node] or 1))})"

        lines = [(code, self.target.text(code), figures(counts[code])) for code in listed.tolist()]
        if len(rest):
            lines.append((None, f"{len(rest):,} more classes", figures(counts[rest].sum())))
        return lines

    def facts(self, node: int, ess_per_weight: float) -> list[Fact]:
        count, confidence = self.tree.counts[node] * ess_per_weight, self.tree.confidences[node]
        if not count:
            return []
        low, high = wilson_interval(confidence * count, count)
        tip = f"The share of training rows here of the predicted class, {_INTERVAL_TIP}"
        digits = int(high - low < _NARROW_INTERVAL)
        text = f"{confidence:.{digits}%} ({low * 100:.{digits}f}–{high:.{digits}%})"
        return [Fact(self.certainty_name, text, tip)]

    def remark(self, node: int) -> str:
        counts = self.tree.nodes.stats[node]
        if counts[self.tree.decisions[node]] >= counts.max():
            return ""
        if self.target.error_costs is not None:
            return "It is not the commonest class here, but predicting it makes mistakes cost least."
        if self.target.class_weights is not None:
            return "It is not the commonest class here, but the classes are balanced."
        return ""

    def case_facts(self, case: Case) -> list[Fact]:
        tip = "The share of this class among the training rows that came the same way"
        return [Fact("Probability", percent_text(case.estimate[case.decision]), tip)]

    def scores(self, node: int, scores: NodeScores, by_class: bool) -> dict[str, str]:
        count, right = scores.counts[node], 1 - scores.errors[node]
        codes = self._commonest(node, MOST_CLASSES_SCORED) if by_class else []
        figures = {f"   {self.target.text(code)}": count_text(scores.stats[node, code]) for code in codes}
        figures["Predicted right"] = f"{count_text(count * right)} ({percent_text(right)})" if count else "–"
        return figures

    def levels(self, node: int, means: Floats) -> dict[str, str]:
        codes = self._commonest(node, MOST_CLASSES_SCORED)
        return {self.target.text(code): share_text(means[node, code]) for code in codes}

    def histogram_colour(self, histogram: Histogram, bar: int, code: int, theme: Colours) -> str:
        return self.class_colour(code, theme)

    def makeup(self, histogram: Histogram, bar: int) -> list[str]:
        counts = histogram.counts[bar]
        codes = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        return [f"{self.target.text(code)} {counts[code] / counts.sum():.0%}" for code in codes]

    def _commonest(self, node: int, most: int) -> list[int]:
        """In the order of their codes."""
        return sorted(np.argsort(-self.tree.nodes.stats[node], kind="stable")[:most].tolist())


class EventRates(Classes):
    prediction_name, certainty_name = "Rate", "Index"

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        assert isinstance(tree.summary, RateSummary)
        self._summary, self._event = tree.summary, tree.summary.target.event_text

    def scale(self) -> Scale:
        rates = self._summary.rates
        return Scale(f"Rate of {self._event}", rates, *self._summary.span, share_text, hue=0, middle=rates[0])

    def other_scales(self) -> dict[str, Callable[[], Scale]]:
        return super().other_scales() if self.target.width > 2 else {}

    def unseen_scale(self, unseen: UnseenFigures) -> Scale:
        rates = unseen.means[:, self.target.level_column]
        span = np.nanmin(rates, initial=1), np.nanmax(rates, initial=0)
        return Scale("Rate on unseen rows", rates, *span, share_text, "unseen", hue=0, middle=rates[0])

    def colour(self, node: int, theme: Colours) -> str:
        return theme.of_class(int(self._summary.tints[node]))

    def bar(self, node: int, theme: Colours) -> list[Segment]:
        track = mixed(theme.border, theme.edge, 0.4)
        return [(0.0, 1.0, track), (0.0, float(self._summary.bar(node)[0]), theme.of_class(0))]

    def full_bar(self, node: int, theme: Colours) -> list[Segment]:
        return super().bar(node, theme) if self.target.width > 2 else []

    def class_lines(self, node: int, most: int) -> list[ClassLine]:
        """Two classes need none, since the rate says it all."""
        return super().class_lines(node, most) if self.target.width > 2 else []

    def lead(self, node: int, ess_per_weight: float) -> Fact:
        count, rate = self.tree.counts[node] * ess_per_weight, self._summary.rates[node]
        low, high = wilson_interval(rate * count, count)
        words = f"{self._event} ({low * 100:.1f}–{high:.1%})" if count else "No row comes here"
        return Fact(words, share_text(rate), f"The rate among the training rows here, {_INTERVAL_TIP}")

    def facts(self, node: int, ess_per_weight: float) -> list[Fact]:
        summary, event = self._summary, self.target.level_column
        cases, all_cases = self.tree.nodes.stats[[node, 0], event]
        share = f"{count_text(cases)} · {share_text(cases / (all_cases or 1)).replace('.0%', '%')}"
        shrunk = (
            "What scoring and exports give. The automatic method draws a rate towards that of the node above."
        )
        facts = [
            Fact(
                "Cases",
                share,
                f"The rows here that are “{self.target.text(event)}”, and their share of all such",
            ),
            Fact("Against all rows", summary.certainty(node), "The index: this rate over the overall one"),
            Fact("Probability", share_text(self.tree.estimates[node, event]), shrunk),
        ]
        verdict = Fact(
            "Predicts", summary.verdict(node), "The class, given the costs of mistakes or the balance"
        )
        return facts + [verdict] * bool(verdict.value)

    def case_facts(self, case: Case) -> list[Fact]:
        return []

    def case_text(self, case: Case) -> str:
        return f"{share_text(case.estimate[self.target.level_column])} {self._event}"

    def scores(self, node: int, scores: NodeScores, by_class: bool) -> dict[str, str]:
        cases = scores.stats[node, self.target.level_column]
        return {f"Rate of {self._event}": share_text(cases / (scores.counts[node] or np.nan))}

    def levels(self, node: int, means: Floats) -> dict[str, str]:
        return {f"Rate of {self._event}": share_text(means[node, self.target.level_column])}

    def makeup(self, histogram: Histogram, bar: int) -> list[str]:
        counts = histogram.counts[bar]
        rate = counts[self.target.level_column] / (counts.sum() or np.nan)
        return [f"{share_text(rate)} {self._event}"] if counts.any() else []


class MeanScores(Classes):
    gain_name = "Variance explained"

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        assert isinstance(tree.summary, OrderSummary)
        self._summary = tree.summary
        self.gain_text = _gain_share_text
        self.error_text = tree.target.error_text

    def scale(self) -> Scale:
        means = self._summary.mean_scores
        span = np.nanmin(means), np.nanmax(means)
        return Scale("Mean score", means, *span, score_text, hue=0, middle=means[0])

    def colour(self, node: int, theme: Colours) -> str:
        return self.class_colour(int(self.tree.decisions[node]), theme)

    def class_colour(self, code: int, theme: Colours) -> str:
        """From cool, through grey in the middle of the scale, to warm."""
        place = 2 * code / max(self.target.width - 1, 1) - 1
        return mixed(mixed(theme.border, theme.edge, 0.6), theme.of_class(int(place < 0)), abs(place))

    def facts(self, node: int, ess_per_weight: float) -> list[Fact]:
        scores, ends = self._summary.target.scores, (0, self.target.width - 1)
        tip = " and ".join(f"“{self.target.text(code)}” scores {scores[code]:g}" for code in ends)
        return [Fact("Mean score", score_text(self._summary.mean_scores[node]), tip)]

    def remark(self, node: int) -> str:
        is_plain = self.target.error_costs is None and self.target.class_weights is None
        counts = self.tree.nodes.stats[node]
        if is_plain and counts[self.tree.decisions[node]] < counts.max():
            return "It is not the commonest answer here, but the median one."
        return super().remark(node)

    def scores(self, node: int, scores: NodeScores, by_class: bool) -> dict[str, str]:
        if not scores.counts[node]:
            return {"Mean score": "–", "Average miss": "–"}
        miss = self.error_text(scores.errors[node])
        return self.levels(0, self.target.means(scores.stats[[node]])) | {"Average miss": miss}

    def levels(self, node: int, means: Floats) -> dict[str, str]:
        return {"Mean score": score_text(means[node] @ self._summary.target.scores)}


class Means(Presenter):
    prediction_name, certainty_name, gain_name = "Predicted value", "Spread", "Variance explained"
    needs_quartiles = True

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self.gain_text = _gain_share_text
        self.error_text = tree.target.error_text

    def scale(self) -> Scale:
        means = self.tree.decisions
        return Scale(self.target.name, means, means.min(), means.max(), self.target.text)

    def colour(self, node: int, theme: Colours) -> str:
        return theme.tint(theme.accent, 0.3 + 0.7 * _height(self.tree.decisions, node))

    def bar(self, node: int, theme: Colours) -> list[Segment]:
        low, span = self._range
        mean, spread = float((self.tree.decisions[node] - low) / span), float(self.tree.spreads[node] / span)
        return _banded(max(mean - spread, 0.0), mean, min(mean + spread, 1.0), theme)

    def bar_tip(self, node: int) -> str:
        return "The mark is the mean here, and the band is one standard deviation either side"

    def facts(self, node: int, ess_per_weight: float) -> list[Fact]:
        tip = "The standard deviation of the training rows here"
        return [Fact(self.certainty_name, certainty_text(self.tree, node), tip)]

    def scores(self, node: int, scores: NodeScores, by_class: bool) -> dict[str, str]:
        if not scores.counts[node]:
            return {"Mean": "–", "RMSE": "–"}
        return {
            "Mean": self.target.text(scores.stats[node, MEAN]),
            "RMSE": self.error_text(scores.errors[node]),
        }

    def levels(self, node: int, means: Floats) -> dict[str, str]:
        return {"Mean": self.target.text(means[node, 0])}

    def histogram_colour(self, histogram: Histogram, bar: int, code: int, theme: Colours) -> str:
        assert histogram.means is not None
        return theme.tint(theme.of_class(NEUTRAL_HUE), 0.25 + 0.75 * _height(histogram.means, bar))

    def makeup(self, histogram: Histogram, bar: int) -> list[str]:
        assert histogram.means is not None
        return [f"mean {self.target.text(histogram.means[bar])}"] if histogram.counts[bar, 0] else []

    @cached_property
    def _range(self) -> tuple[float, float]:
        """Where every bar starts, and its span."""
        means, reach = self.tree.decisions, 1.5 * self.tree.spreads[0]
        low = min(means.min(), means[0] - reach)
        return low, max(means.max(), means[0] + reach) - low or 1.0


class MedianAmounts(Means):
    certainty_name, needs_quartiles = "Middle half", False

    def bar(self, node: int, theme: Colours) -> list[Segment]:
        low, span = self._range
        start, median, end = ((self.tree.nodes.stats[node, LOWER_QUARTILE:] - low) / span).tolist()
        return _banded(start, median, end, theme)

    def bar_tip(self, node: int) -> str:
        return "The mark is the median here, and the band runs from the lower to the upper quartile"

    def facts(self, node: int, ess_per_weight: float) -> list[Fact]:
        stats = self.tree.nodes.stats[node]
        mean = Fact(
            "Mean", self.target.text(stats[MEAN]), "A total follows from the mean, not from the median"
        )
        return [quartile_facts(self.target, stats[LOWER_QUARTILE:])[1], mean]

    def scores(self, node: int, scores: NodeScores, by_class: bool) -> dict[str, str]:
        return {"Median": self.target.text(scores.stats[node, MEDIAN]) if scores.counts[node] else "–"}

    def levels(self, node: int, means: Floats) -> dict[str, str]:
        return {"Median": self.target.text(means[node, 0])}

    def makeup(self, histogram: Histogram, bar: int) -> list[str]:
        assert histogram.means is not None
        return [f"mean rank {histogram.means[bar]:.0%}"] if histogram.counts[bar, 0] else []

    @cached_property
    def _range(self) -> tuple[float, float]:
        quartiles = self.tree.nodes.stats[:, LOWER_QUARTILE:]
        return quartiles.min(), np.ptp(quartiles) or 1.0


class CountRates(Means):
    prediction_name, certainty_name, gain_name = "Rate", "Events", "Deviance explained"
    needs_quartiles = False

    def scale(self) -> Scale:
        rates = self.tree.decisions
        title = f"Rate of {self.target.name}"
        return Scale(title, rates, rates.min(), rates.max(), self.target.text, hue=0, middle=rates[0])

    def bar(self, node: int, theme: Colours) -> list[Segment]:
        length = float(self.tree.decisions[node] / (self.tree.decisions.max() or 1))
        return [(0.0, 1.0, mixed(theme.border, theme.edge, 0.4)), (0.0, length, theme.of_class(0))]

    def bar_tip(self, node: int) -> str:
        return "The rate here, as a share of the highest in the tree"

    def facts(self, node: int, ess_per_weight: float) -> list[Fact]:
        total = count_text(round(events(self.tree.nodes.stats[node]).item(), 6))
        return [
            Fact("Events", total, f"The total of “{self.target.name}” in the training rows here"),
            Fact(
                "Against all rows",
                self.tree.summary.corner(node),
                "The index: this rate over the overall one",
            ),
        ]

    def scores(self, node: int, scores: NodeScores, by_class: bool) -> dict[str, str]:
        figures = super().scores(node, scores, by_class)
        return dict(zip(("Rate", "Deviance"), figures.values(), strict=True))

    def levels(self, node: int, means: Floats) -> dict[str, str]:
        return {"Rate": self.target.text(means[node, 0])}

    def makeup(self, histogram: Histogram, bar: int) -> list[str]:
        assert histogram.means is not None
        return [f"rate {self.target.text(histogram.means[bar])}"] if histogram.counts[bar, 0] else []


_PRESENTERS: dict[type[Objective], Callable[[Tree], Presenter]] = {
    Classification: Classes,
    Rates: EventRates,
    Ordered: MeanScores,
    Regression: Means,
    Medians: MedianAmounts,
    Counts: CountRates,
}


def presenter_of(tree: Tree) -> Presenter:
    """An objective that is not listed is shown as the one that it extends."""
    return next(_PRESENTERS[kind] for kind in type(tree.target).__mro__ if kind in _PRESENTERS)(tree)


def quartile_facts(target: Objective, quartiles: Floats) -> list[Fact]:
    lower, median, upper = map(target.text, quartiles)
    return [
        Fact("Median", median, "Half of the training rows here lie below it, and half above"),
        Fact("Middle half", f"{lower} to {upper}", "From the lower quartile to the upper"),
    ]


def _banded(start: float, mark: float, end: float, theme: Colours) -> list[Segment]:
    return [
        (0.0, 1.0, theme.border),
        (start, end - start, theme.tint(theme.of_class(NEUTRAL_HUE), 0.75)),
        (mark * (1 - _MEAN_WIDTH), _MEAN_WIDTH, theme.text),
    ]


def _gain_share_text(gain: float) -> str:
    return share_text(gain) if gain else "0%"


def _height(values: np.ndarray, index: int) -> float:
    """From 0 for the lowest of the values to 1 for the highest."""
    low, high = np.nanmin(values), np.nanmax(values)
    return float((values[index] - low) / (high - low or 1))
