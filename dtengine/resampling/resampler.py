"""Every random choice among a problem's rows: folds, samples, bootstraps and streams of random numbers."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from dtengine.kernels.compiled import Flags, Longs
from dtengine.objectives.objective import Answers, Objective


class Stream(IntEnum):
    """What random numbers are for. One seed gives each use its own. Add a repeat's number to those with room."""

    SIZE = 0
    VALIDATION = 1
    TEST = 2
    TEACHER = 3
    RULES = 3
    UPDATE = 4
    AUGMENTATION = 7
    FRONTIER = 30
    STABILITY = 50
    SAMPLES = 100


@dataclass(frozen=True, eq=False)
class Resampler:
    """Parts are stratified: each has its share of every class, or of the target's range."""

    seed: int
    objective: Objective
    answers: Answers

    def __len__(self) -> int:
        return len(self.answers)

    def random(self, *stream: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, *stream])

    def folds(self, count: int, stream: int = Stream.SIZE) -> Longs:
        """A fold for each row."""
        numbers = np.empty(len(self), np.int64)
        numbers[self._dealing_order(stream)] = np.arange(len(self)) % count
        return numbers

    def sample(self, share: float, stream: int = Stream.SIZE) -> Flags:
        """About this share of the rows: at least one, and never all of several."""
        count = min(max(round(share * len(self)), 1), max(len(self) - 1, 1))
        places = ((np.arange(count) + 0.5) * len(self) / count).astype(np.int64)
        chosen = np.zeros(len(self), bool)
        chosen[self._dealing_order(stream)[places]] = True
        return chosen

    def bootstrap(self, random: np.random.Generator, positions: Longs | None = None) -> Longs:
        """How often each row, or each of these, is drawn in as many draws with replacement."""
        count = len(self if positions is None else positions)
        return np.bincount(random.integers(count, size=count), minlength=count)

    def _dealing_order(self, stream: int) -> Longs:
        shuffled = self.random(stream).permutation(len(self))
        strata = self.objective.strata(self.answers[shuffled])
        return shuffled[np.argsort(strata.astype(np.int16), kind="stable")]
