"""The rounds of a test: which rows the method learns from, and which it is then scored on."""

from typing import NamedTuple

import numpy as np

from dtengine.data.text import count_text
from dtengine.errors import DataError
from dtengine.grow.kept_aside import LATEST_SHARE, grouped_text, latest_rows, latest_text
from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Flags
from dtengine.resampling.resampler import Stream

FEWEST_ROWS = 4
_FEWEST_LATEST = _FEWEST_CASES = 20
_TEN_FOLDS_UP_TO = 300
_FIVE_FOLDS_UP_TO = 10_000
_HELD_OUT_SHARE = 0.2

Round = tuple[Problem, Problem]
"""The rows to learn from, and the rows to score."""


class Rounds(NamedTuple):
    scheme: str
    """In words."""
    each: list[Round]


def rounds_for(problem: Problem) -> Rounds:
    """The rows kept aside if there are any, or else folds."""
    problem = problem.with_settings_fixed()
    if problem.kept_aside:
        return Rounds(problem.test_text, [(problem, problem.kept_aside)])
    if _stands_for_more_rows(problem):
        return _rounds_of_counts(problem)
    scheme, parts = held_out_parts(problem)
    return Rounds(
        scheme + grouped_text(problem), [(problem.part(~part), problem.part(part)) for part in parts]
    )


def held_out_parts(problem: Problem) -> tuple[str, list[Flags]]:
    if not problem.asked.cv and len(problem) > _FIVE_FOLDS_UP_TO:
        is_held_out = problem.resampler.sample(_HELD_OUT_SHARE, Stream.VALIDATION)
        return f"{count_text(is_held_out.sum(), 'row')} held out", [is_held_out]
    n_folds = min(_fold_count(problem, len(problem)), problem.resampler.units)
    folds = problem.resampler.folds(n_folds, Stream.VALIDATION)
    return f"{n_folds}-fold cross-validation", [folds == fold for fold in range(n_folds)]


def latest_rounds(problem: Problem, usual: Rounds) -> Rounds | None:
    """Learning from earlier rows to predict the latest. None where that is not wanted, or is what `usual` does.

    With groups, the usual rounds are cut in time, so that neither a scored row's group nor its period is known.
    """
    asked, timeline, aside = problem.asked, problem.timeline, problem.kept_aside
    is_grouped = problem.resampler.groups is not None
    if asked.latest is False or asked.partition or (asked.latest and aside and not is_grouped):
        return None
    if asked.latest:
        latest_rows(problem)  # refuses if there are none
    if timeline is None:
        return None
    rows = np.concatenate([problem.rows, aside.rows]) if aside else problem.rows
    is_latest = np.zeros(len(problem.outcome), bool)
    is_latest[rows] = timeline.latest(rows, LATEST_SHARE)
    whole = problem.with_settings_fixed()
    cut = [
        (training.part(~is_latest[training.rows]), scored.part(is_latest[scored.rows]))
        for training, scored in (usual.each if aside or is_grouped else [(whole, whole)])
    ]
    cut = [(training, scored) for training, scored in cut if len(training) and len(scored)]
    count = sum(len(scored) for _, scored in cut)
    if asked.latest and not count:
        raise DataError("No group has rows on both sides of the latest periods. Test in another way.")
    if not asked.latest and min(count, len(rows) - is_latest.sum()) < _FEWEST_LATEST:
        return None
    return Rounds(latest_text(problem, count) + grouped_text(problem), cut)


def _fold_count(problem: Problem, rows: float) -> int:
    return problem.asked.cv or (10 if rows <= _TEN_FOLDS_UP_TO else 5)


def _stands_for_more_rows(problem: Problem) -> bool:
    weights = problem.weights
    is_counted = problem.asked.weight_kind == "counts" and problem.resampler.groups is None
    return bool(
        is_counted
        and max(len(problem), _FEWEST_CASES) < problem.weight < 2**53
        and (weights == np.rint(weights)).all()
    )


def _rounds_of_counts(problem: Problem) -> Rounds:
    """Each of the cases that a row counts goes to a fold of its own, as if it had a row of its own."""
    n_folds = _fold_count(problem, problem.weight)
    random = problem.resampler.random(Stream.VALIDATION)
    counts = random.multinomial(problem.weights.astype(np.int64), np.full(n_folds, 1 / n_folds)).T

    def part(own: np.ndarray) -> Problem:
        return problem.part(own > 0, (own / problem.weights)[own > 0])

    rounds = [(part(problem.weights - own), part(own)) for own in counts if 0 < own.sum() < problem.weight]
    return Rounds(f"{n_folds}-fold cross-validation", rounds)
