"""Dealing a problem's rows into parts, each with its share of every class or of the target's range."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from dtengine.kernels.compiled import Flags, Longs

if TYPE_CHECKING:
    from dtengine.grow.problem import Problem

_STRATA = 16


def fold_numbers(problem: Problem, folds: int, salt: int = 0) -> Longs:
    """A fold for each row. Different salts give unrelated folds from the one seed."""
    numbers = np.empty(len(problem), np.int64)
    numbers[_dealing_order(problem, salt)] = np.arange(len(problem)) % folds
    return numbers


def sample_mask(problem: Problem, share: float, salt: int = 0) -> Flags:
    """About this share of the rows: at least one, and never all of several."""
    count = min(max(round(share * len(problem)), 1), max(len(problem) - 1, 1))
    chosen = np.zeros(len(problem), bool)
    chosen[
        _dealing_order(problem, salt)[((np.arange(count) + 0.5) * len(problem) / count).astype(np.int64)]
    ] = True
    return chosen


def _dealing_order(problem: Problem, salt: int) -> Longs:
    shuffled = np.random.default_rng([problem.asked.seed, salt]).permutation(len(problem))
    strata = problem.answers[shuffled]
    if problem.target.is_numeric:
        sample = np.sort(strata[:10_000])
        strata = np.searchsorted(sample[np.arange(1, _STRATA) * len(sample) // _STRATA], strata)
    return shuffled[np.argsort(strata.astype(np.int16), kind="stable")]
