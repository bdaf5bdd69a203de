"""What every kind of target must say about how it is judged and worded."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from dtengine.data.text import count_text
from dtengine.errors import DataError
from dtengine.kernels.compiled import Floats
from dtengine.objectives.objective import Answers, Objective
from dtengine.stats.intervals import Estimate

if TYPE_CHECKING:
    from dtengine.evaluation.validation import Validation
    from dtengine.tree.tree import Tree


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
    """The details that apply: "classes" for the confusion matrix and curves, "calibration" and "residuals"."""
    section: ClassVar[str] = "Accuracy"
    """The report's name for all these figures."""
    outdoes: ClassVar[str] = "is more accurate than"
    lower_is_better: ClassVar[bool] = False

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

    def unlisted_measures(self, found: Validation) -> list[Measure]:
        """Those that scripts can ask for, and the page and the report leave out."""
        return []

    def lead(self, one: Validation, other: Validation) -> Estimate:
        """By how much one's headline figure is better than the other's, paired row by row."""
        return one.mean_of(other.errors - one.errors)

    @abstractmethod
    def lead_text(self, lead: float, named: bool = False) -> str:
        """Such as "4.2 points", or if `named`, "4.2 points of accuracy"."""

    @abstractmethod
    def praise(self, found: Validation) -> str:
        """The verdict on a tree that beats a blind guess."""

    def doubt(self) -> str:
        """The verdict on one that does not. Never "worse": stratified folds put a useless tree below the guess."""
        return f"On this evidence the tree is no more accurate than {self.guess_name}."

    @abstractmethod
    def supervision(self, answers: Answers) -> Supervision: ...


class MeanErrorScorecard(Scorecard):
    """For a target whose figure is the plain mean of its objective's `errors`."""

    title: ClassVar[str]
    meaning: ClassVar[str]
    guess_verb, lower_is_better = "gives", True

    def figures(self, found: Validation) -> dict[str, float]:
        own, guess = (float(np.average(each.errors, weights=each.weights)) for each in (found, found.guessed))
        return {self.key: own, f"guess_{self.key}": guess}

    def score_text(self, score: float) -> str:
        return f"{self.name} {self.text(score)}"

    def headline(self, found: Validation) -> Measure:
        estimate = found.amount_of(found.errors)
        return Measure(self.key, self.title, self.meaning, estimate, found.guessed.score, self.text)

    def lead(self, one: Validation, other: Validation) -> Estimate:
        return Scorecard.lead(self, one, other)

    def lead_text(self, lead: float, named: bool = False) -> str:
        return self.text(lead) + f" in {self.name}" * named

    def praise(self, found: Validation) -> str:
        return f"The tree's {self.name} is {self.text(found.score)}, where {self.guess_text(found)}."


def skill_over(found: Validation, errors: Floats, blind: Floats) -> Estimate:
    """The share of the blind errors that is removed. Both come from these rows, so their ratio is linearised."""
    own, reference = (float(np.average(each, weights=found.weights)) for each in (errors, blind))
    if reference <= 0:
        return Estimate(0.0, 0.0, 0.0)
    left = own / reference
    return found.amount_of(left + (errors - left * blind) / reference).through(lambda share: 1 - share)
