"""Black-box baselines: scikit-learn's neural network and gradient boosting, on the same rows as the tree."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

from dtengine.errors import DataError, LimitError
from dtengine.evaluation.comparison import Comparison, Entry, is_clear_win
from dtengine.evaluation.plan import WITHOUT_EDITS, EvaluationPlan, at_most
from dtengine.evaluation.scorecards.registry import scorecard_for
from dtengine.evaluation.scorecards.scorecard import Supervision
from dtengine.evaluation.validation import Predictions, Validation
from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Floats
from dtengine.learners.fit import solve
from dtengine.progress import SILENT, Progress

_MOST_ROWS, _LEAST_BOUND = 20_000, 500
_MOST_CELLS = 2_000_000
_MOST_CLASSES = 50
_MOST_CATEGORIES = 30
_MOST_STEPS, _UNWATCHED_STEPS, _PATIENCE = 150, 30, 10
_FEWEST_TO_WATCH = 20
_WATCHED_SHARE = 0.2


def compare_baselines(plan: EvaluationPlan, progress: Progress = SILENT) -> Comparison:
    problem = plan.problem
    if not problem.inputs:
        raise DataError("No column can be used as an input, so there is nothing to learn from.")
    n_classes = len(_supervision(problem).classes.get("classes", ()))
    if n_classes > _MOST_CLASSES:
        raise LimitError(
            f"This comparison takes at most {_MOST_CLASSES} classes. Merge some of the {n_classes}."
        )
    width = sum(min(len(each.labels), _MOST_CATEGORIES) or 1 for each in problem.inputs)
    most = max(min(_MOST_ROWS, _MOST_CELLS // (width * max(n_classes // 3, 1))), _LEAST_BOUND)
    rounds = [(at_most(training, most), at_most(scored, most)) for training, scored in plan.rounds]
    is_sampled = any(len(each) > most for pair in plan.rounds for each in pair)
    learns_less = any(len(training) > most for training, _ in plan.rounds)

    grow = (lambda training, step: solve(training, step).tree) if learns_less else plan.learn
    tree = plan.score(grow, progress.part(0, 0.2, "Scoring the tree"), rounds)
    # More threads gain little at this size, and stall badly on a busy machine.
    with threadpool_limits(1):
        neural = plan.score(
            partial(BlackBox, _network), progress.part(0.2, 0.6, "Training a neural network"), rounds
        )
        boosted = plan.score(
            partial(BlackBox, _boosting), progress.part(0.6, 1, "Training a boosted ensemble"), rounds
        )
    others = {"Neural network": neural, "Boosted ensemble": boosted}
    notes = [
        f"To keep this quick, all three learn from and are scored on at most {most:,} rows a round."
    ] * is_sampled
    notes += [WITHOUT_EDITS] * (plan.drops_edits or (plan.is_edited and learns_less))
    entries = [Entry(name, found) for name, found in ({"Tree": tree} | others).items()]
    return Comparison(entries, (*notes, *plan.notes), _verdict(tree, others))


def _verdict(tree: Validation, others: dict[str, Validation]) -> str:
    name, best = max(others.items(), key=lambda pair: pair[1].lead_over(tree))
    if (lead := best.lead_over(tree).value) <= 0:
        return "The tree gives up nothing: neither of the others did better."
    doubt = ", which could be chance" * (not is_clear_win(best, tree))
    return f"The tree gives up {tree.scorecard.lead_text(lead, named=True)} to the {name.lower()}{doubt}."


class _Sample(NamedTuple):
    features: Floats
    target: Supervision
    weights: Floats | None
    seed: int


_Method = Callable[[_Sample, int, Floats, Progress], Iterator[Floats]]
"""Learns for so many steps, and after each gives its numbers or probabilities for some features."""


def _network(sample: _Sample, steps: int, asked: Floats, progress: Progress) -> Iterator[Floats]:
    rows, target = len(sample.features), sample.target
    model = target.network(
        hidden_layer_sizes=(64,),
        alpha=0.01,
        learning_rate_init=0.003,
        batch_size=min(rows, int(np.clip(rows // 8, 16, 256))),
        random_state=np.random.RandomState(sample.seed),
    )
    for step in range(steps):
        progress.report(step / steps)
        model.partial_fit(sample.features, target.answers, sample_weight=sample.weights, **target.classes)
        yield getattr(model, target.predict)(asked)


def _boosting(sample: _Sample, steps: int, asked: Floats, progress: Progress) -> Iterator[Floats]:
    done, target = count(), sample.target

    def report(*_: object, **__: object) -> int:
        """A scorer is the one hook that is called every round. Its rising score never stops the training."""
        progress.report((step := next(done)) / steps)
        return step

    model = target.boosting(
        max_iter=steps,
        min_samples_leaf=int(np.clip(len(sample.features) // 20, 1, 20)),
        early_stopping=True,
        scoring=report,
        validation_fraction=None,
        random_state=sample.seed,
    ).fit(sample.features, target.answers, sample.weights)
    for said in getattr(model, f"staged_{target.predict}")(asked):
        progress.check()
        yield said


@dataclass(frozen=True)
class BlackBox:
    """Learns from all the rows, for as many steps as did best on a part of them that was held back."""

    method: _Method
    training: Problem
    progress: Progress

    def predictions(self, problem: Problem) -> Predictions:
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
        loss = _supervision(rest).losses
        for estimates in self._stages(rest, _MOST_STEPS, watched, self.progress.part(0, 0.5)):
            losses.append(np.average(loss(estimates, watched.answers), weights=self._weights(watched)))
            if len(losses) - np.argmin(losses) > _PATIENCE:
                break
        return int(np.argmin(losses)) + 1

    def _stages(self, learned: Problem, steps: int, asked: Problem, progress: Progress) -> Iterator[Floats]:
        encoder, weights, target = _encoder(learned), self._weights(learned), _supervision(learned)
        relative = weights / weights.mean() if np.ptp(weights) else None
        sample = _Sample(encoder.fit_transform(_matrix(learned)), target, relative, learned.asked.seed)
        return map(target.estimates, self.method(sample, steps, encoder.transform(_matrix(asked)), progress))

    def _weights(self, problem: Problem) -> Floats:
        return self.training.target.balanced_weights(problem.answers, problem.weights)


def _supervision(problem: Problem) -> Supervision:
    return scorecard_for(problem.target).supervision(problem.answers)


def _encoder(problem: Problem) -> ColumnTransformer:
    is_coded = np.array([each.kind.coded for each in problem.inputs])
    filled = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    one_hot = OneHotEncoder(
        max_categories=_MOST_CATEGORIES, handle_unknown="infrequent_if_exist", sparse_output=False
    )
    numbers = make_pipeline(filled, StandardScaler())
    return ColumnTransformer([("numbers", numbers, ~is_coded), ("categories", one_hot, is_coded)])


def _matrix(problem: Problem) -> Floats:
    return np.column_stack([values[problem.rows] for values in problem.values]).astype(np.float64)
