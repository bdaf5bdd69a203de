"""Models that cannot be read, from scikit-learn, made to learn from a problem and be scored like a tree."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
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

from dtengine.kernels.compiled import Floats
from dtengine.learn.folds import sample_mask
from dtengine.learn.losses import balanced_weights
from dtengine.learn.problem import Problem
from dtengine.learn.validate import Verdicts
from dtengine.progress import Progress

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
class Opaque:
    """Learns from all the rows, for as many steps as did best on a part of them that was held back."""

    method: Method
    training: Problem
    progress: Progress

    def judge(self, problem: Problem) -> Verdicts:
        stages = self._stages(self.training, self._best_steps(), problem, self.progress.part(0.5, 1))
        [estimates] = deque(stages, maxlen=1)
        every_test = problem.costs.total(each.name for each in problem.inputs)
        return Verdicts(self.training.target.decide(estimates), estimates, np.full(len(problem), every_test))

    def _best_steps(self) -> int:
        if len(self.training) < _FEWEST_TO_WATCH:
            return _UNWATCHED_STEPS
        is_watched = sample_mask(self.training, _WATCHED_SHARE)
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
        return balanced_weights(self.training.target, problem.answers, problem.weights)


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
