"""Rates are judged by how well they rank the event: by AUC."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from dtengine.data.notes import quoted
from dtengine.data.text import count_text, share_text, whole_share_text
from dtengine.evaluation.ranking import TOP_SHARE, auc_terms, found_in_top, top_segments
from dtengine.evaluation.scorecards.classification import ClassScorecard, auc_measure, auc_text
from dtengine.evaluation.scorecards.scorecard import (
    Measure,
    skill_over,
)
from dtengine.kernels.compiled import Floats
from dtengine.objectives.rates import Rates
from dtengine.stats.intervals import Estimate, wilson_interval

if TYPE_CHECKING:
    from dtengine.evaluation.validation import Validation
    from dtengine.tree.tree import Tree


class RateScorecard(ClassScorecard):
    target: Rates
    key, name, worsening = "auc", "AUC", "AUC lost"
    guess_name, caption, section, outdoes = "chance", "AUC", "Ranking and calibration", "ranks better than"
    guess_note = "Chance gives every row the overall rate."
    views = frozenset({"classes", "calibration"})

    def text(self, score: float) -> str:
        return auc_text(score)

    def score(self, found: Validation) -> float:
        return float(np.average(self._terms(found), weights=found.weights))

    def figures(self, found: Validation) -> dict[str, float]:
        return {"auc": self.score(found), "brier_skill": _brier_skill(found).value} | super().figures(found)

    def score_text(self, score: float) -> str:
        return f"AUC {score:.2f}"

    def guess_text(self, found: Validation) -> str:
        return "chance gets 0.50"

    def phrases(self, tree: Tree, found: Validation | None) -> list[str]:
        level, is_segment = tree.summary.level(), tree.shape.is_leaf & (tree.counts > 0)
        assert level
        rates, event = level.values[is_segment], self.target.event_text
        span = " to ".join(dict.fromkeys(share_text(rate) for rate in (rates.min(), rates.max())))
        parts = [f"{count_text(tree.n_leaves, 'segment')}, {'from ' * bool(np.ptp(rates))}{span} {event}"]
        if found is None:
            return parts
        if found.unseen and not found.beats_guess:
            return [*parts, f"{found.score_text}, which could be chance"]
        if top := top_segments(tree, found, self.target.level_column):
            parts.append("the top {} of rows hold {} of the cases".format(*map(whole_share_text, top)))
        return [*parts, found.score_text]

    def headline(self, found: Validation) -> Measure:
        return auc_measure(found, self._terms(found), self._event)

    def other_measures(self, found: Validation) -> list[Measure]:
        code, skill = self.target.level_column, _brier_skill(found)
        held = found_in_top(found, code, TOP_SHARE)
        cases = found.effective_rows * float(np.average(found.answers == code, weights=found.weights))
        caught = Estimate(held, *wilson_interval(held * cases, cases))
        of_skill = "How much of the overall rate's squared error the tree's probabilities remove"
        of_top = f"The share of all {self._event} rows that are among the {TOP_SHARE:.0%} ranked highest"
        return [
            Measure("brier_skill", "Brier skill", of_skill, skill, 0.0, "{:z.1%}".format),
            Measure("top_fifth", "Found in the top fifth", of_top, caught, TOP_SHARE, share_text),
        ]

    def unlisted_measures(self, found: Validation) -> list[Measure]:
        of_classes = ClassScorecard(self.target)
        listed = of_classes.headline(found), *of_classes.other_measures(found)
        return [replace(each, own_guess_name=of_classes.guess_name) for each in listed]

    def lead(self, one: Validation, other: Validation) -> Estimate:
        return one.mean_of(self._terms(one) - self._terms(other))

    def lead_text(self, lead: float, named: bool = False) -> str:
        return self.text(lead) + " of AUC" * named

    def praise(self, found: Validation) -> str:
        held = found_in_top(found, self.target.level_column, TOP_SHARE)
        ranking = (
            f"The tree ranks better than chance: its top fifth holds {held:.0%} of the {self._event} rows."
        )
        return ranking + " Its rates are too extreme, so prune it." * (_brier_skill(found).high < 0)

    def doubt(self) -> str:
        return f"On this evidence the tree ranks the {self._event} rows no better than chance."

    @property
    def _event(self) -> str:
        return quoted(self.target.text(self.target.level_column))

    def _terms(self, found: Validation) -> Floats:
        return auc_terms(found, self.target.level_column)


def _brier_skill(found: Validation) -> Estimate:
    """Over all classes, against giving every row their overall shares."""
    answers, said = found.answers, found.estimates
    shares = np.bincount(answers, found.weights) / found.weights.sum()
    errors = np.einsum("ij,ij->i", said, said) - 2 * said[np.arange(len(answers)), answers] + 1
    return skill_over(found, errors, shares @ shares - 2 * shares[answers] + 1)
