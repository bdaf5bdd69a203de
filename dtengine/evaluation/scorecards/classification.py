"""Classes are judged by accuracy."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from dtengine.data.text import label_text, share_text
from dtengine.evaluation.ranking import auc_terms
from dtengine.evaluation.scorecards.scorecard import (
    Measure,
    Scorecard,
    Supervision,
)
from dtengine.kernels.compiled import Floats
from dtengine.objectives.objective import Answers
from dtengine.stats.intervals import Estimate

if TYPE_CHECKING:
    from dtengine.evaluation.validation import Validation

_SMALLEST_PROBABILITY = 1e-6
_MOST_CLASSES_RANKED = 50


class ClassScorecard(Scorecard):
    key, name, worsening = "accuracy", "accuracy", "Accuracy lost"
    predicts, guess_name, guess_verb = "classes", "the majority guess", "gets"
    caption, guess_note = "right", "The majority guess always answers the commonest class."
    views = frozenset({"classes"})

    def class_names(self) -> list[str]:
        return [label_text(label) for label in self.target.attribute.labels]

    def figures(self, found: Validation) -> dict[str, float]:
        return {"accuracy": found.accuracy, "majority_accuracy": found.majority_accuracy}

    def score_text(self, score: float) -> str:
        return f"{self.text(score)} right"

    def headline(self, found: Validation) -> Measure:
        accuracy = found.share_of(found.decisions == found.answers)
        meaning = "The share of rows predicted right"
        return Measure("accuracy", "Accuracy", meaning, accuracy, found.majority_accuracy, share_text)

    def other_measures(self, found: Validation) -> list[Measure]:
        meaning = "The mean of the classes' recalls, so that a rare class counts as much as a common one"
        balanced, guess = _balanced_accuracy(found), _balanced_accuracy(found.guessed).value
        return [Measure("balanced_accuracy", "Balanced accuracy", meaning, balanced, guess, share_text)]

    def unlisted_measures(self, found: Validation) -> list[Measure]:
        """With more than two classes, the mean of each one's AUC against the rest."""
        totals = np.bincount(found.answers, found.weights)
        codes = np.argsort(-totals, kind="stable")[: min(np.count_nonzero(totals), _MOST_CLASSES_RANKED)]
        codes = codes[-1:] if len(codes) == 2 else codes
        terms = np.sum([auc_terms(found, code) for code in codes], axis=0) / len(codes)
        return [auc_measure(found, terms, "a class")]

    def lead_text(self, lead: float, named: bool = False) -> str:
        return f"{lead * 100:.1f} points" + " of accuracy" * named

    def praise(self, found: Validation) -> str:
        lead = self.lead_text(found.accuracy - found.majority_accuracy)
        return f"The tree is more accurate than {self.guess_name}, by {lead}."

    def supervision(self, answers: Answers) -> Supervision:
        from sklearn.ensemble import HistGradientBoostingClassifier
        from sklearn.neural_network import MLPClassifier

        classes = np.unique(answers)

        def estimates(said: Floats) -> Floats:
            shares = np.zeros((len(said), len(self.target.attribute.labels)))
            shares[:, classes] = said if len(classes) > 1 else 1
            return shares

        def log_losses(shares: Floats, truths: Answers) -> Floats:
            return -np.log(shares[np.arange(len(truths)), truths] + _SMALLEST_PROBABILITY)

        models = MLPClassifier, HistGradientBoostingClassifier
        return Supervision(*models, answers, {"classes": classes}, "predict_proba", estimates, log_losses)


def auc_measure(found: Validation, terms: Floats, sought: str) -> Measure:
    meaning = f"The chance that a row of {sought} is given a higher probability of it than another row is"
    auc = found.mean_of(terms).through(lambda area: min(max(area, 0.0), 1.0))
    return Measure("auc", "AUC", meaning, auc, 0.5, auc_text)


def auc_text(area: float) -> str:
    return f"{area:z.3f}"


def _balanced_accuracy(found: Validation) -> Estimate:
    order = np.argsort(found.answers, kind="stable")
    classes = np.split(order, np.flatnonzero(np.diff(found.answers[order])) + 1)
    hits = found.decisions == found.answers
    recalls = [found.share_of(hits, rows) for rows in classes]
    values, lows, highs = np.array(recalls).T
    # Newcombe's way to join Wilson intervals: the distances to their ends add in squares.
    below, above = (np.linalg.norm(ends - values) / len(values) for ends in (lows, highs))
    return Estimate(*(float(values.mean() + step) for step in (0, -below, above)))
