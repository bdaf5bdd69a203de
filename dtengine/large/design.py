"""Which rows are in a sample, as SQL: those whose hash falls below their stratum's share (Poisson sampling).

No query needs another's state, so any later one can tell the rows outside the sample exactly.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dtengine.kernels.compiled import Floats, Longs
from dtengine.large.engines import HASH_RANGE
from dtengine.large.stored import StoredRows
from dtengine.threads import cached_property

_CHECK_RANGE = 13


class Stratum(NamedTuple):
    share: float
    test: str


@dataclass(frozen=True)
class Design:
    stored: StoredRows
    seed: int
    share: float
    """Of the rows that are in no stratum."""
    strata: tuple[Stratum, ...] = ()
    """Rows of which it takes more, the largest share first. With one of its rows, a whole group is in one."""
    group: str = ""
    """SQL for the key that rows are drawn by. A row without one is drawn alone."""
    numbers_copies: bool = False
    """Rows with no position are told apart by their values. This also tells apart those that are alike."""

    def adding(self, strata: list[Stratum]) -> "Design":
        return replace(self, strata=tuple(sorted({*self.strata, *strata}, reverse=True)))

    @property
    def shares(self) -> Floats:
        """By the number that `stratum` gives."""
        return np.array([*(each.share for each in self.strata), self.share])

    @cached_property
    def source(self) -> str:
        """What follows FROM in a query that uses the other properties."""
        engine, rows = self.stored.engine, f"{self.stored.source} AS t"
        source = rows
        if self.numbers_copies:
            source = engine.sql(
                "SELECT t.*, ROW_NUMBER() OVER (PARTITION BY $values ORDER BY $first) AS branchwork_copy FROM $rows",
                values=", ".join(self._values),
                first=self._values[0],
                rows=rows,
            )
            source = f"({source}) AS t"
        if not (self.group and self.strata):
            return source
        groups = engine.sql(
            "SELECT $key AS id, MIN($own) AS stratum FROM $rows WHERE $own < $last GROUP BY 1",
            key=self.group,
            own=self._own_stratum,
            rows=rows,
            last=str(len(self.strata)),
        )
        return f"{source} LEFT JOIN ({groups}) AS g ON g.id = {self.group}"

    @property
    def mark(self) -> str:
        """A row's own hash."""
        identity = (
            self.stored.position or ", ".join(self._values) + ", t.branchwork_copy" * self.numbers_copies
        )
        return self.stored.engine.hashed.format(identity, self.seed)

    @property
    def stratum(self) -> str:
        return (
            f"COALESCE(g.stratum, {self._own_stratum})" if self.group and self.strata else self._own_stratum
        )

    @property
    def lot(self) -> str:
        """The hash of its group, or else its own."""
        engine = self.stored.engine
        if not self.group:
            return self.mark
        return engine.first_of(
            [(f"{self.group} IS NULL", self.mark)], engine.hashed.format(self.group, self.seed)
        )

    @property
    def is_inside(self) -> str:
        *limits, last = (str(round(share * HASH_RANGE)) for share in self.shares)
        tests = [each.test for each in self.strata]
        tests = [f"{self.stratum} = {place}" for place in range(len(tests))] if self.group else tests
        return f"({self.lot} < {self.stored.engine.first_of(list(zip(tests, limits, strict=True)), last)})"

    @property
    def side(self) -> str:
        """For a row outside the sample, its stratum. For one inside, a negative number that its hash gives."""
        engine = self.stored.engine
        inside = engine.sql(f"-1 - $mark % {_CHECK_RANGE}", mark=self.mark)
        return engine.first_of([(self.is_inside, inside)], self.stratum)

    @staticmethod
    def agrees(marks: Longs, sides: Longs, rows: Floats) -> bool:
        """Whether these counts by `side` found the sample that has these marks. They do not if its rows changed."""
        found = np.bincount(-1 - sides[sides < 0], rows[sides < 0], _CHECK_RANGE)
        return np.array_equal(found, np.bincount(marks % _CHECK_RANGE, minlength=_CHECK_RANGE))

    def factors(self, sides: Longs) -> Floats:
        """Weights for testing. Where the sample took more of some rows, those that it left count for more."""
        left = np.where(sides < 0, 0, 1 - self.shares[np.maximum(sides, 0)])
        return np.divide(left.max(), left, out=np.zeros(len(left)), where=left > 0)

    @property
    def _own_stratum(self) -> str:
        cases = [(each.test, str(place)) for place, each in enumerate(self.strata)]
        return self.stored.engine.first_of(cases, str(len(self.strata)))

    @property
    def _values(self) -> list[str]:
        return list(map(self.stored.fetched, self.stored.columns))
