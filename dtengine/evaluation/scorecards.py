"""How each kind of target is judged and worded. A new kind needs a Scorecard here, and nothing else in this package."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from dtengine.data.text import count_text, label_text, share_text
from dtengine.errors import DataError
from dtengine.kernels.compiled import Floats
from dtengine.objectives.classification import Classification
from dtengine.objectives.objective import Answers, Objective
from dtengine.objectives.regression import Regression
from dtengine.stats.intervals import Estimate

if TYPE_CHECKING:
    from dtengine.evaluation.validation import Validation
    from dtengine.tree.tree import Tree

_SMALLEST_PROBABILITY = 1e-6


@dataclass(frozen=True)
class Measure:
    key: str
    name: str
    meaning: str
    estimate: Estimate
    guess: float
    """The same figure for a blind guess."""
    text: Callable[[float], str]
    own_guess_name: str = ""
    """Set where the guess is not the scorecard's: "always “yes”"."""

    @property
    def is_cost(self) -> bool:
        return self.key.endswith("_cost")

    @property
    def interval_text(self) -> str:
        return f"{self.text(self.estimate.low)} to {self.text(self.estimate.high)}"


class Supervision(NamedTuple):
    """Training answers in scikit-learn's terms, for the black-box baselines."""

    network: Callable[..., Any]
    boosting: Callable[..., Any]
    answers: Answers
    classes: dict[str, Answers]
    """The keyword that `partial_fit` needs, if any."""
    predict: str
    """The name of the method whose output `estimates` takes."""
    estimates: Callable[[Floats], Floats]
    losses: Callable[[Floats, Answers], Floats]
    """From estimates and answers, what early stopping watches."""


@dataclass(frozen=True)
class Scorecard(ABC):
    target: Objective

    key: ClassVar[str]
    """Of the headline figure."""
    name: ClassVar[str]
    """Of the headline figure, within a sentence."""
    worsening: ClassVar[str]
    predicts: ClassVar[str]
    guess_name: ClassVar[str]
    guess_verb: ClassVar[str]
    guess_note: ClassVar[str] = ""
    caption: ClassVar[str]
    """What follows the headline figure where it stands alone."""
    views: ClassVar[frozenset[str]]
    """The details that apply: "classes" for the confusion matrix and curves, and "residuals"."""

    def class_names(self) -> list[str]:
        raise DataError(
            f"“{self.target.name}” is predicted as {self.predicts}, which has no classes. See the residuals."
        )

    def text(self, score: float) -> str:
        return self.target.error_text(score)

    def score(self, found: Validation) -> float:
        return self.figures(found)[self.key]

    @abstractmethod
    def figures(self, found: Validation) -> dict[str, float]:
        """The headline figure and a blind guess's, by their names in JSON."""

    def guess_text(self, found: Validation) -> str:
        return f"{self.guess_name} {self.guess_verb} {self.text(found.guessed.score)}"

    def phrases(self, tree: Tree, found: Validation | None) -> list[str]:
        """The tree and its score in a line, to be followed by what it was tested on."""
        size = [count_text(tree.n_leaves, "leaf", "leaves"), f"depth {tree.depth:,}"]
        return [*size, f"{found.score_text}; {self.guess_text(found)}"] if found else size

    @abstractmethod
    def score_text(self, score: float) -> str:
        """With its unit: "81.2% right", or "RMSE 4.2"."""

    @abstractmethod
    def headline(self, found: Validation) -> Measure: ...

    @abstractmethod
    def other_measures(self, found: Validation) -> list[Measure]: ...

    def lead(self, one: Validation, other: Validation) -> Estimate:
        """By how much one's headline figure is better than the other's, paired row by row."""
        return one.mean_of(other.errors - one.errors)

    @abstractmethod
    def lead_text(self, lead: float, named: bool = False) -> str:
        """Such as "4.2 points", or if `named`, "4.2 points of accuracy"."""

    @abstractmethod
    def praise(self, found: Validation) -> str:
        """The verdict on a tree that beats a blind guess."""

    @abstractmethod
    def supervision(self, answers: Answers) -> Supervision: ...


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
        accuracy, meaning = (
            found.share_of(found.decisions == found.answers),
            "The share of rows predicted right",
        )
        return Measure("accuracy", "Accuracy", meaning, accuracy, found.majority_accuracy, share_text)

    def other_measures(self, found: Validation) -> list[Measure]:
        meaning = "The mean of the classes' recalls, so that a rare class counts as much as a common one"
        balanced, guess = _balanced_accuracy(found), _balanced_accuracy(found.guessed).value
        return [Measure("balanced_accuracy", "Balanced accuracy", meaning, balanced, guess, share_text)]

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


class NumberScorecard(Scorecard):
    key, name, worsening = "rmse", "RMSE", "RMSE added"
    predicts, guess_name, guess_verb = "a number", "guessing the mean", "gives"
    caption = "typical miss (RMSE)"
    views = frozenset({"residuals"})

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
        variance = float(np.average(spreads, weights=found.weights))
        left = found.rmse**2 / variance
        # The variance is itself measured on these rows, so each row's part in the ratio is linearised.
        r2 = found.amount_of(left + (found.errors - left * spreads) / variance).through(
            lambda share: 1 - share
        )
        blind = 1 - found.mean_guess_rmse**2 / variance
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


SCORECARDS: dict[type, type[Scorecard]] = {Classification: ClassScorecard, Regression: NumberScorecard}


def scorecard_for(target: Objective) -> Scorecard:
    """An objective without a scorecard takes that of the one it extends."""
    return next(SCORECARDS[kind] for kind in type(target).__mro__ if kind in SCORECARDS)(target)


def _balanced_accuracy(found: Validation) -> Estimate:
    order = np.argsort(found.answers, kind="stable")
    classes, hits = (
        np.split(order, np.flatnonzero(np.diff(found.answers[order])) + 1),
        found.decisions == found.answers,
    )
    recalls = [found.share_of(hits, rows) for rows in classes]
    values, lows, highs = np.array(recalls).T
    # Newcombe's way to join Wilson intervals: the distances to their ends add in squares.
    below, above = (np.linalg.norm(ends - values) / len(values) for ends in (lows, highs))
    return Estimate(*(float(values.mean() + step) for step in (0, -below, above)))
