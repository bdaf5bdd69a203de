"""The rounds of a test: which rows the method learns from, and which it is then scored on."""

import numpy as np

from dtengine.errors import DataError
from dtengine.grow.folds import Rounds, validation_rounds
from dtengine.grow.kept_aside import LATEST_SHARE, grouped_text, latest_rows, latest_text
from dtengine.grow.problem import Problem

FEWEST_ROWS = 4
_FEWEST_LATEST = 20


def rounds_for(problem: Problem) -> Rounds:
    """The rows kept aside if there are any, or else folds."""
    problem = problem.with_settings_fixed()
    if problem.kept_aside:
        return Rounds(problem.test_text, [(problem, problem.kept_aside)])
    scheme, rounds = validation_rounds(problem)
    return Rounds(scheme + grouped_text(problem), rounds)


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
