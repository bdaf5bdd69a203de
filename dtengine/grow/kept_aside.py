"""Which rows are kept from all learning: a partition's test part, the latest rows, or a random share."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from dtengine.data.notes import quoted
from dtengine.data.partitions import find_test_part
from dtengine.data.table import Table
from dtengine.data.text import count_text
from dtengine.errors import DataError
from dtengine.kernels.compiled import Flags
from dtengine.resampling.resampler import Stream

if TYPE_CHECKING:
    from dtengine.grow.problem import Problem

LATEST_SHARE = 0.25
_FEWEST_CASES = 20


def with_rows_kept_aside(problem: Problem, table: Table) -> Problem:
    settings = problem.asked
    if settings.partition:
        part, is_test = find_test_part(table[settings.partition], settings.test_part)
        is_test, where = is_test[problem.rows], f"{quoted(settings.partition)} is {quoted(part)}"
        if settings.partition == problem.outcome.name or is_test.all() or not is_test.any():
            raise DataError(
                f"The rows where {where} cannot test a tree of the others. Choose another partition, or none."
            )
        return _without(problem, is_test, f"{count_text(is_test.sum(), 'row')} where {where}")
    if not settings.test_share or len(problem) < 2:
        return problem
    # The latest rows of people who were learned from would reward a tree for knowing them again.
    if settings.latest and problem.resampler.groups is None:
        is_test = latest_rows(problem, settings.test_share)
        return _without(problem, is_test, f"{latest_text(problem, int(is_test.sum()))}, kept aside")
    if stands_for_more_rows(problem):
        counts = problem.resampler.random(Stream.TEST).binomial(
            problem.weights.astype(np.int64), settings.test_share
        )
        if 0 < counts.sum() < problem.weight:
            aside, text = with_counts(problem, counts), f"{count_text(counts.sum(), 'case')} kept aside"
            learned = with_counts(problem, problem.weights - counts)
            return replace(learned, test_rows=(aside.rows, aside.weights), test_text=text)
    is_test = problem.resampler.sample(settings.test_share, Stream.TEST)
    return _without(problem, is_test, f"{count_text(is_test.sum(), 'row')} kept aside{grouped_text(problem)}")


def stands_for_more_rows(problem: Problem) -> bool:
    """Whether each row counts cases that can be held out one by one, as if each had a row of its own."""
    weights = problem.weights
    is_counted = problem.asked.weight_kind == "counts" and problem.resampler.groups is None
    return bool(
        is_counted
        and max(len(problem), _FEWEST_CASES) < problem.weight < 2**53
        and (weights == np.rint(weights)).all()
    )


def with_counts(problem: Problem, counts: np.ndarray) -> Problem:
    """So many of each row's cases."""
    return replace(problem.part(counts > 0), weights=counts[counts > 0].astype(np.float64))


def latest_rows(problem: Problem, share: float = LATEST_SHARE) -> Flags:
    if problem.timeline is None:
        raise DataError("No column orders the rows in time, so none is the latest. Name one as the time.")
    if not (is_latest := problem.timeline.latest(problem.rows, share)).any():
        raise DataError(
            f"All rows have the same {quoted(problem.timeline.name)}, so none is the latest. Test in another way."
        )
    return is_latest


def latest_text(problem: Problem, count: int) -> str:
    assert problem.timeline
    return f"the latest {count_text(count, 'row')} by {quoted(problem.timeline.name)}"


def grouped_text(problem: Problem) -> str:
    is_grouped = problem.resampler.groups is not None
    return f", grouped by {problem.grouping.unit}" if problem.grouping and is_grouped else ""


def _without(problem: Problem, is_test: Flags, text: str) -> Problem:
    test_rows = problem.rows[is_test], problem.weights[is_test]
    return replace(problem.part(~is_test), test_rows=test_rows, test_text=text)
