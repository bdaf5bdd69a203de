"""Trees of classes, of an event's rate, and of the mean score on a scale."""

from collections.abc import Callable
from functools import partial

import numpy as np

from desktop.canvas.colouring import Scale, by_share
from desktop.canvas.presenters.presenter import ClassLine, Fact, Presenter, Segment, rate_bar
from desktop.theme.colours import Colours
from desktop.widgets.figures import gain_text, percent_text
from dtengine.data.text import count_text, rounded_count, share_text
from dtengine.edit.case import Case
from dtengine.edit.histogram import Histogram
from dtengine.evaluation.unseen import NodeScores, UnseenFigures
from dtengine.kernels.compiled import Floats
from dtengine.objectives.ordered import Ordered, OrderSummary, score_text
from dtengine.objectives.rates import Rates, RateSummary
from dtengine.stats.intervals import wilson_interval

MOST_CLASSES_SCORED = 4
_MOST_SCALES, _MOST_IN_TIP = 30, 40
_SMALLEST_SHARE, _NARROW_INTERVAL = 0.004, 0.04
_INTERVAL_TIP = "with its 95% Wilson interval. The tree was grown on these rows, so new ones may differ."


class Classes(Presenter):
    prediction_name, gain_name = "Predicted class", "Gain, bits"

    def gain_text(self, gain: float) -> str:
        return gain_text(gain)

    def error_text(self, error: float) -> str:
        return percent_text(error)

    def other_scales(self) -> dict[str, Callable[[], Scale]]:
        codes = self._commonest(0, _MOST_SCALES)
        return {f"Share of {self.target.text(code)}": partial(by_share, self.tree, code) for code in codes}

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
            return (
                f"{count_text(rounded_count(count))} ({percent_text(count / (self.tree.counts[node] or 1))})"
            )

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
        return [Fact("Confidence", text, tip)]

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
        figures = {
            f"   {self.target.text(code)}": count_text(rounded_count(scores.stats[node, code]))
            for code in codes
        }
        figures["Predicted right"] = (
            f"{count_text(rounded_count(count * right))} ({percent_text(right)})" if count else "–"
        )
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
    prediction_name = "Rate"
    target: Rates
    summary: RateSummary

    def scale(self) -> Scale:
        return self._level_scale(f"Rate of {self._event}")

    def other_scales(self) -> dict[str, Callable[[], Scale]]:
        return super().other_scales() if self.target.width > 2 else {}

    def unseen_scale(self, unseen: UnseenFigures) -> Scale:
        rates = unseen.means[:, self.target.level_column]
        span = np.nanmin(rates, initial=1), np.nanmax(rates, initial=0)
        return Scale("Rate on unseen rows", rates, *span, share_text, "unseen", hue=0, middle=rates[0])

    def bar(self, node: int, theme: Colours) -> list[Segment]:
        return rate_bar(self.summary.bar(node)[0], theme)

    def full_bar(self, node: int, theme: Colours) -> list[Segment]:
        return super().bar(node, theme) if self.target.width > 2 else []

    def class_lines(self, node: int, most: int) -> list[ClassLine]:
        """Two classes need none, since the rate says it all."""
        return super().class_lines(node, most) if self.target.width > 2 else []

    def lead(self, node: int, ess_per_weight: float) -> Fact:
        count, rate = self.tree.counts[node] * ess_per_weight, self.summary.rates[node]
        low, high = wilson_interval(rate * count, count)
        words = f"{self._event} ({low * 100:.1f}–{high:.1%})" if count else "No row comes here"
        return Fact(words, share_text(rate), f"The rate among the training rows here, {_INTERVAL_TIP}")

    def unseen_facts(self, node: int, unseen: UnseenFigures) -> list[Fact]:
        rate = share_text(unseen.means[node, self.target.level_column])
        if unseen.scores is None:
            return [Fact(f"{unseen.heading} rate", rate, unseen.source)]
        rows = count_text(rounded_count(unseen.scores.counts[node]))
        return [Fact("On unseen rows", f"{rate} of {rows}", unseen.source)]

    def facts(self, node: int, ess_per_weight: float) -> list[Fact]:
        event = self.target.level_column
        cases, all_cases = self.tree.nodes.stats[[node, 0], event]
        share = share_text(cases / (all_cases or 1)).replace(".0%", "%")
        of_cases = f"The rows here that are “{self.target.text(event)}”, and their share of all such"
        shrunk = (
            "What scoring and exports give. The automatic method draws a rate towards that of the node above."
        )
        facts = [
            Fact("Cases", f"{count_text(rounded_count(cases))} · {share}", of_cases),
            self._index(node),
            Fact("Probability", share_text(self.tree.estimates[node, event]), shrunk),
        ]
        if verdict := self.summary.verdict(node):
            facts.append(Fact("Predicts", verdict, "The class, given the costs of mistakes or the balance"))
        return facts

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

    @property
    def _event(self) -> str:
        return self.target.event_text


class MeanScores(Classes):
    gain_name, gain_text, error_text = Presenter.gain_name, Presenter.gain_text, Presenter.error_text
    target: Ordered
    summary: OrderSummary

    def scale(self) -> Scale:
        return self._level_scale("Mean score")

    def class_colour(self, code: int, theme: Colours) -> str:
        return theme.on_scale(code, self.target.width)

    def facts(self, node: int, ess_per_weight: float) -> list[Fact]:
        scores, ends = self.target.scores, (0, self.target.width - 1)
        tip = " and ".join(f"“{self.target.text(code)}” scores {scores[code]:g}" for code in ends)
        return [Fact("Mean score", score_text(self.summary.mean_scores[node]), tip)]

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
        return {"Mean score": score_text(means[node] @ self.target.scores)}
