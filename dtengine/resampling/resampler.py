"""Every random choice among a problem's rows: folds, samples, bootstraps and streams of random numbers."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pandas as pd

from dtengine.kernels.compiled import Flags, Floats, Longs
from dtengine.objectives.objective import Answers, Objective
from dtengine.threads import cached_property

_LOTS_IN_A_PART, _MOST_LOTS = 40, 4000
_POOL_PER_ROW, _LEAST_POOL = 25, 100_000
"""A small sample of a large table is dealt from a random pool, whose shares are as good as the table's."""


class Stream(IntEnum):
    """What random numbers are for. One seed gives each use its own. Add a repeat's number to those with room."""

    SIZE = 0
    VALIDATION = 1
    TEST = 2
    TEACHER = 3
    RULES = 3
    UPDATE = 4
    FRONTIER = 30
    STABILITY = 50
    SAMPLES = 100


@dataclass(frozen=True, eq=False)
class Resampler:
    """A group's rows are never parted. Within that, each part has its share of every class, or of the range."""

    seed: int
    objective: Objective
    answers: Answers
    keys: Longs | None = None
    """For each row, a number that just the rows of its group share."""

    def __len__(self) -> int:
        return len(self.answers)

    @cached_property
    def groups(self) -> Longs | None:
        """Each row's group, from 0. None if all rows are alone, or all in one group and so have to be parted."""
        if self.keys is None:
            return None
        codes, distinct = pd.factorize(self.keys, size_hint=_MOST_LOTS)
        return codes if 1 < len(distinct) < len(self) else None

    @cached_property
    def units(self) -> int:
        """How many groups or lone rows there are, and so the most folds."""
        return len(self) if self.groups is None else int(self.groups.max()) + 1

    def random(self, *stream: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, *stream])

    def folds(self, count: int, stream: int = Stream.SIZE) -> Longs:
        """A fold for each row. With more folds than `units`, the last are empty."""
        if self.groups is not None:
            return self._share_out(self.groups, np.ones(min(count, self.units)), stream)
        numbers = np.empty(len(self), np.int64)
        numbers[self._dealing_order(stream)] = np.arange(len(self)) % count
        return numbers

    def sample(self, share: float, stream: int = Stream.SIZE) -> Flags:
        """About this share of the rows: at least one, and never all of several."""
        count = min(max(round(share * len(self)), 1), max(len(self) - 1, 1))
        if self.groups is not None:
            return self._share_out(self.groups, np.array([count, len(self) - count], float), stream) == 0
        order = self._dealing_order(stream, max(_POOL_PER_ROW * count, _LEAST_POOL))
        places = ((np.arange(count) + 0.5) * len(order) / count).astype(np.int64)
        chosen = np.zeros(len(self), bool)
        chosen[order[places]] = True
        return chosen

    def bootstrap(self, random: np.random.Generator, positions: Longs | None = None) -> Longs:
        """How often each row, or each of these, is drawn when as many groups are drawn with replacement."""
        groups = self.groups
        if groups is not None and positions is not None:
            groups = pd.factorize(groups[positions])[0]
        count = len(self if positions is None else positions) if groups is None else groups.max() + 1
        draws = np.bincount(random.integers(count, size=count), minlength=count)
        return draws if groups is None else draws[groups]

    def _dealing_order(self, stream: int, most: float = np.inf) -> Longs:
        """Shuffled within strata: all rows, or `most` of them."""
        random = self.random(stream)
        shuffled = (
            random.permutation(len(self)) if len(self) <= most else random.choice(len(self), int(most), False)
        )
        strata = self.objective.strata(self.answers[shuffled])
        return shuffled[np.argsort(strata.astype(np.int16), kind="stable")]

    def _share_out(self, groups: Longs, shares: Floats, stream: int) -> Longs:
        """A part for each row. Small groups are first dealt into lots, so that there are few to place."""
        random, sizes = self.random(stream), np.bincount(groups)
        shuffled, strata = random.permutation(len(self)), np.empty(len(self), np.int64)
        strata[shuffled] = self.objective.strata(self.answers[shuffled])
        order = random.permutation(self.units)
        order = order[np.argsort((np.bincount(groups, strata) / sizes)[order], kind="stable")]
        n_lots = min(round(_LOTS_IN_A_PART * shares.sum() / shares.min()), _MOST_LOTS)
        is_large = sizes[order] * n_lots > len(self)
        lots = np.empty(self.units, np.int64)
        lots[order] = np.where(
            is_large, np.cumsum(is_large) - 1, is_large.sum() + (np.cumsum(~is_large) - 1) % n_lots
        )
        height, width = lots.max() + 1, strata.max() + 1
        counts = np.bincount(lots[groups] * width + strata, minlength=height * width).reshape(height, width)
        return _apportion(counts, shares, random)[lots[groups]]


def _apportion(counts: Longs, shares: Floats, random: np.random.Generator) -> Longs:
    """A part for each lot, given its rows by stratum, and a lot for each part.

    Roughly from the largest down, each goes where it leaves the parts nearest to their shares, by chi-square.
    """
    sizes = counts.sum(axis=1)
    amounts = np.column_stack([counts, sizes])
    relative = amounts / np.maximum(amounts.sum(axis=0), 1)
    held, parts = np.zeros((len(shares), amounts.shape[1])), np.empty(len(counts), np.int64)
    for lot in np.argsort(-sizes * random.uniform(1, 2, len(sizes))):
        parts[lot] = np.argmin((held + amounts[lot] / 2) @ relative[lot] / shares)
        held[parts[lot]] += amounts[lot]
    if not held[:, -1].all():  # a share smaller than any lot
        parts[sizes.argmin()] = held[:, -1].argmin()
    return parts
