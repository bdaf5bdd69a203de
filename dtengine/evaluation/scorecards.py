"""How each kind of target is judged and worded. A new kind needs a Scorecard here, and nothing else in this package."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from dtengine.data.notes import quoted
from dtengine.data.text import count_text, label_text, share_text, whole_share_text
from dtengine.errors import DataError
from dtengine.evaluation.ranking import auc_terms, found_in_top
from dtengine.kernels.compiled import Floats
from dtengine.objectives.classification import Classification
from dtengine.objectives.counts import Counts
from dtengine.objectives.medians import Medians
from dtengine.objectives.objective import Answers, Objective
from dtengine.objectives.ordered import Ordered
from dtengine.objectives.rates import Rates
from dtengine.objectives.regression import Regression
from dtengine.stats.intervals import Estimate, wilson_interval

if TYPE_CHECKING:
    from dtengine.evaluation.validation import Validation
    from dtengine.tree.tree import Tree

_SMALLEST_PROBABILITY = 1e-6
_MOST_CLASSES_RANKED = 50
_TOP_SHARE = 0.2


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
        return [_auc(found, terms, "a class")]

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


class RateScorecard(ClassScorecard):
    target: Rates
    key, name, worsening = "auc", "AUC", "AUC lost"
    guess_name, caption, section, outdoes = "chance", "AUC", "Ranking and calibration", "ranks better than"
    guess_note = "Chance gives every row the overall rate."
    views = frozenset({"classes", "calibration"})

    def text(self, score: float) -> str:
        return _auc_text(score)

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
        if top := tree.counts[is_segment] @ (rates > level.values[0]) / tree.counts[0]:
            held = found_in_top(found, self.target.level_column, top)
            parts.append(
                f"the top {whole_share_text(top)} of rows hold {whole_share_text(held)} of the cases"
            )
        return [*parts, found.score_text]

    def headline(self, found: Validation) -> Measure:
        return _auc(found, self._terms(found), self._event)

    def other_measures(self, found: Validation) -> list[Measure]:
        code, skill = self.target.level_column, _brier_skill(found)
        held = found_in_top(found, code, _TOP_SHARE)
        cases = found.effective_rows * float(np.average(found.answers == code, weights=found.weights))
        caught = Estimate(held, *wilson_interval(held * cases, cases))
        of_skill = "How much of the overall rate's squared error the tree's probabilities remove"
        of_top = f"The share of all {self._event} rows that are among the {_TOP_SHARE:.0%} ranked highest"
        return [
            Measure("brier_skill", "Brier skill", of_skill, skill, 0.0, "{:z.1%}".format),
            Measure("top_fifth", "Found in the top fifth", of_top, caught, _TOP_SHARE, share_text),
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
        held = found_in_top(found, self.target.level_column, _TOP_SHARE)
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
        r2 = _skill(found, found.errors, spreads)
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


class OrderScorecard(MeanErrorScorecard, ClassScorecard):
    target: Ordered

    key, name, worsening, caption = "steps", "average miss", "Miss added", "average miss"
    title, meaning = "Average miss", "How many steps of the scale lie between a prediction and the answer"
    predicts, guess_name, guess_note = "ordered classes", "guessing the median", ""

    def other_measures(self, found: Validation) -> list[Measure]:
        near, guess = (each.share_of(each.errors <= 1) for each in (found, found.guessed))
        scores = self.target.scores[found.answers]
        misses = self.target.forecast_losses(found.answers, self.target.forecasts(found))
        r2 = _skill(found, misses, (scores - np.average(scores, weights=found.weights)) ** 2)
        of_near = "The share of rows predicted right, or as the class next to theirs"
        of_r2 = "The share of the scores' variance that the leaves' mean scores explain"
        return [
            Measure("within_one", "Within one step", of_near, near, guess.value, share_text),
            replace(ClassScorecard(self.target).headline(found), name="Exactly right"),
            Measure("r2", "Variance explained (R²)", of_r2, r2, 0.0, "{:z.3f}".format),
        ]


class MedianScorecard(MeanErrorScorecard, NumberScorecard):
    key, name, worsening, caption = "mae", "MAE", "MAE added", "average miss (MAE)"
    title, meaning = "Average miss (MAE)", "Mean absolute error: every miss counts by its size"
    guess_name = "guessing the median"

    def other_measures(self, found: Validation) -> list[Measure]:
        above, guess = (each.share_of(each.answers > each.decisions) for each in (found, found.guessed))
        meaning = "The share of answers above their prediction: about half, or fewer if many are equal"
        return [Measure("above", "Answers above", meaning, above, guess.value, share_text)]

    def supervision(self, answers: Answers) -> Supervision:
        plain = super().supervision(answers)
        return plain._replace(boosting=partial(plain.boosting, loss="absolute_error"))


class CountScorecard(MeanErrorScorecard, NumberScorecard):
    key, name, worsening, caption = "deviance", "deviance", "Deviance added", "Poisson deviance"
    title, meaning = "Poisson deviance", "How far the counts lie from those expected, per unit of exposure"
    predicts, guess_name = "a rate", "the overall rate"

    def other_measures(self, found: Validation) -> list[Measure]:
        skill = _skill(found, found.errors, found.guessed.errors)
        meaning = "The share of the overall rate's deviance that the tree's rates remove"
        return [Measure("d2", "Deviance explained (D²)", meaning, skill, 0.0, "{:z.1%}".format)]

    def supervision(self, answers: Answers) -> Supervision:
        plain = super().supervision(answers)
        network, boosting = (partial(each, loss="poisson") for each in (plain.network, plain.boosting))

        def deviances(rates: Floats, truths: Answers) -> Floats:
            return self.target.errors(truths, rates[:, 0])

        return Supervision(network, boosting, answers, {}, "predict", lambda said: said[:, None], deviances)


SCORECARDS: dict[type, type[Scorecard]] = {
    Classification: ClassScorecard,
    Rates: RateScorecard,
    Ordered: OrderScorecard,
    Regression: NumberScorecard,
    Medians: MedianScorecard,
    Counts: CountScorecard,
}


def scorecard_for(target: Objective) -> Scorecard:
    """An objective without a scorecard takes that of the one it extends."""
    return next(SCORECARDS[kind] for kind in type(target).__mro__ if kind in SCORECARDS)(target)


def _auc(found: Validation, terms: Floats, sought: str) -> Measure:
    meaning = f"The chance that a row of {sought} is given a higher probability of it than another row is"
    auc = found.mean_of(terms).through(lambda area: min(max(area, 0.0), 1.0))
    return Measure("auc", "AUC", meaning, auc, 0.5, _auc_text)


def _auc_text(area: float) -> str:
    return f"{area:z.3f}"


def _brier_skill(found: Validation) -> Estimate:
    """Over all classes, against giving every row their overall shares."""
    answers, said = found.answers, found.estimates
    shares = np.bincount(answers, found.weights) / found.weights.sum()
    errors = np.einsum("ij,ij->i", said, said) - 2 * said[np.arange(len(answers)), answers] + 1
    return _skill(found, errors, shares @ shares - 2 * shares[answers] + 1)


def _skill(found: Validation, errors: Floats, blind: Floats) -> Estimate:
    """The share of the blind errors that is removed. Both come from these rows, so their ratio is linearised."""
    own, reference = (float(np.average(each, weights=found.weights)) for each in (errors, blind))
    if reference <= 0:
        return Estimate(0.0, 0.0, 0.0)
    left = own / reference
    return found.amount_of(left + (errors - left * blind) / reference).through(lambda share: 1 - share)


def _balanced_accuracy(found: Validation) -> Estimate:
    order = np.argsort(found.answers, kind="stable")
    classes = np.split(order, np.flatnonzero(np.diff(found.answers[order])) + 1)
    hits = found.decisions == found.answers
    recalls = [found.share_of(hits, rows) for rows in classes]
    values, lows, highs = np.array(recalls).T
    # Newcombe's way to join Wilson intervals: the distances to their ends add in squares.
    below, above = (np.linalg.norm(ends - values) / len(values) for ends in (lows, highs))
    return Estimate(*(float(values.mean() + step) for step in (0, -below, above)))
