"""Is a tree enough? A small neural network and a boosted ensemble, on the same rows as the tree."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

from dtengine.errors import DataError, LimitError
from dtengine.evaluation.metrics import lead, lead_text
from dtengine.evaluation.plan import WITHOUT_EDITS, EvaluationPlan, at_most
from dtengine.evaluation.standings import Entry, Standings
from dtengine.evaluation.validation import Predictions, Validation
from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Floats
from dtengine.learners.fit import solve
from dtengine.progress import SILENT, Progress

_MOST_ROWS, _LEAST_BOUND = 20_000, 500
_MOST_CELLS = 2_000_000
_MOST_CLASSES = 50


def rivals(trial: EvaluationPlan, progress: Progress = SILENT) -> Standings:
    problem = trial.problem
    if not problem.inputs:
        raise DataError("No column can be used as an input, so there is nothing to learn from.")
    n_classes = 1 if problem.target.is_numeric else len(np.unique(problem.answers))
    if n_classes > _MOST_CLASSES:
        raise LimitError(
            f"This comparison takes at most {_MOST_CLASSES} classes. Merge some of the {n_classes}."
        )
    width = sum(min(len(each.labels), MOST_CATEGORIES) or 1 for each in problem.inputs)
    most = max(min(_MOST_ROWS, _MOST_CELLS // (width * max(n_classes // 3, 1))), _LEAST_BOUND)
    rounds = [(at_most(training, most), at_most(scored, most)) for training, scored in trial.rounds]
    is_sampled = any(len(each) > most for pair in trial.rounds for each in pair)
    learns_less = any(len(training) > most for training, _ in trial.rounds)

    grow = (lambda training, step: solve(training, step).tree) if learns_less else trial.learn
    tree = trial.score(grow, progress.part(0, 0.2, "Scoring the tree"), rounds)
    # More threads gain little at this size, and stall badly on a busy machine.
    with threadpool_limits(1):
        neural = trial.score(
            partial(BlackBox, network), progress.part(0.2, 0.6, "Training a neural network"), rounds
        )
        boosted = trial.score(
            partial(BlackBox, boosting), progress.part(0.6, 1, "Training a boosted ensemble"), rounds
        )
    others = {"Neural network": neural, "Boosted ensemble": boosted}
    notes = [
        f"To keep this quick, all three learn from and are scored on at most {most:,} rows a round."
    ] * is_sampled
    notes += [WITHOUT_EDITS] * (trial.drops_edits or (trial.is_edited and learns_less))
    entries = [Entry(name, found) for name, found in ({"Tree": tree} | others).items()]
    return Standings(entries, (*notes, *trial.notes), _verdict(tree, others))


def _verdict(tree: Validation, others: dict[str, Validation]) -> str:
    best, ahead = max(
        ((name.lower(), lead(found, tree)) for name, found in others.items()), key=lambda pair: pair[1]
    )
    amount = f"{lead_text(tree.target, ahead.value)} {'in RMSE' if tree.target.is_numeric else 'of accuracy'}"
    if ahead.value <= 0:
        return "The tree gives up nothing: neither of the others did better."
    if ahead.low <= 0:
        return f"The tree gives up {amount} to the {best}, which could be chance."
    return f"The tree gives up {amount} to the {best}."


MOST_CATEGORIES = 30

_MOST_STEPS, _UNWATCHED_STEPS, _PATIENCE = 150, 30, 10
_FEWEST_TO_WATCH = 20
_WATCHED_SHARE = 0.2
_SMALLEST_PROBABILITY = 1e-6


class Lesson(NamedTuple):
    features: Floats
    answers: NDArray[Any]
    weights: Floats | None
    is_numeric: bool
    seed: int


Method = Callable[[Lesson, int, Floats, Progress], Iterator[Floats]]
"""Learns for so many steps, and gives its numbers or probabilities for some features after each."""


def network(lesson: Lesson, steps: int, asked: Floats, progress: Progress) -> Iterator[Floats]:
    rows = len(lesson.answers)
    model = (MLPRegressor if lesson.is_numeric else MLPClassifier)(
        hidden_layer_sizes=(64,),
        alpha=0.01,
        learning_rate_init=0.003,
        batch_size=min(rows, int(np.clip(rows // 8, 16, 256))),
        random_state=np.random.RandomState(lesson.seed),
    )
    classes = {} if lesson.is_numeric else {"classes": np.unique(lesson.answers)}
    for step in range(steps):
        progress.report(step / steps)
        model.partial_fit(lesson.features, lesson.answers, sample_weight=lesson.weights, **classes)
        yield model.predict(asked) if lesson.is_numeric else model.predict_proba(asked)


def boosting(lesson: Lesson, steps: int, asked: Floats, progress: Progress) -> Iterator[Floats]:
    done = count()

    def report(*_: object, **__: object) -> int:
        """A scorer is the one hook that is called every round. Its rising score never stops the training."""
        progress.report((step := next(done)) / steps)
        return step

    model = (HistGradientBoostingRegressor if lesson.is_numeric else HistGradientBoostingClassifier)(
        max_iter=steps,
        min_samples_leaf=int(np.clip(len(lesson.answers) // 20, 1, 20)),
        early_stopping=True,
        scoring=report,
        validation_fraction=None,
        random_state=lesson.seed,
    ).fit(lesson.features, lesson.answers, lesson.weights)
    for estimates in model.staged_predict(asked) if lesson.is_numeric else model.staged_predict_proba(asked):
        progress.check()
        yield estimates


@dataclass(frozen=True)
class BlackBox:
    """Learns from all the rows, for as many steps as did best on a part of them that was held back."""

    method: Method
    training: Problem
    progress: Progress

    def judge(self, problem: Problem) -> Predictions:
        stages = self._stages(self.training, self._best_steps(), problem, self.progress.part(0.5, 1))
        estimates = self.training.target.unbalanced(deque(stages, maxlen=1)[0])
        every_test = problem.costs.total(each.name for each in problem.inputs)
        return Predictions(
            self.training.target.decide(estimates), estimates, np.full(len(problem), every_test)
        )

    def _best_steps(self) -> int:
        if len(self.training) < _FEWEST_TO_WATCH:
            return _UNWATCHED_STEPS
        is_watched = self.training.resampler.sample(_WATCHED_SHARE)
        rest, watched, losses = self.training.part(~is_watched), self.training.part(is_watched), []
        for estimates in self._stages(rest, _MOST_STEPS, watched, self.progress.part(0, 0.5)):
            losses.append(np.average(_losses(estimates, watched), weights=self._weights(watched)))
            if len(losses) - np.argmin(losses) > _PATIENCE:
                break
        return int(np.argmin(losses)) + 1

    def _stages(self, learned: Problem, steps: int, asked: Problem, progress: Progress) -> Iterator[Floats]:
        encoder, is_numeric = _encoder(learned), learned.target.is_numeric
        centre, scale = learned.answers.mean(), learned.answers.std() or 1.0
        weights, classes = self._weights(learned), np.unique(learned.answers)
        lesson = Lesson(
            encoder.fit_transform(_matrix(learned)),
            (learned.answers - centre) / scale if is_numeric else learned.answers,
            weights / weights.mean() if np.ptp(weights) else None,
            is_numeric,
            learned.asked.seed,
        )
        for said in self.method(lesson, steps, encoder.transform(_matrix(asked)), progress):
            if is_numeric:
                yield said[:, None] * scale + centre
            else:
                estimates = np.zeros((len(asked), len(learned.outcome.labels)))
                estimates[:, classes] = said if len(classes) > 1 else 1
                yield estimates

    def _weights(self, problem: Problem) -> Floats:
        return self.training.target.balanced_weights(problem.answers, problem.weights)


def _losses(estimates: Floats, problem: Problem) -> Floats:
    if problem.target.is_numeric:
        return (estimates[:, 0] - problem.answers) ** 2
    return -np.log(estimates[np.arange(len(problem)), problem.answers] + _SMALLEST_PROBABILITY)


def _encoder(problem: Problem) -> ColumnTransformer:
    is_coded = np.array([each.kind.coded for each in problem.inputs])
    filled = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    one_hot = OneHotEncoder(
        max_categories=MOST_CATEGORIES, handle_unknown="infrequent_if_exist", sparse_output=False
    )
    numbers = make_pipeline(filled, StandardScaler())
    return ColumnTransformer([("numbers", numbers, ~is_coded), ("categories", one_hot, is_coded)])


def _matrix(problem: Problem) -> Floats:
    return np.column_stack([values[problem.rows] for values in problem.values]).astype(np.float64)
