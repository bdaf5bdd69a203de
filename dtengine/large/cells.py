"""GROUP BY: rows as cells, and cells as a few weighted points on which our own statistics then run."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dtengine.errors import DataError, LimitError
from dtengine.kernels.compiled import Floats, Longs
from dtengine.large.engines import Engine
from dtengine.large.stored import StoredRows
from dtengine.progress import Progress

MOST_CELLS = 5_000_000
ROWS_BY_VALUE = 1_000_000
"""So many rows may each come back as a cell of their own."""


@dataclass(frozen=True, eq=False)
class Number:
    """A number that rows are parted by: by its value, or into buckets that widen away from its middle."""

    sql: str
    middle: float
    """Sums are measured from here too, so that a large offset costs no precision."""
    spread: float = 1.0
    fineness: float | None = None
    """Buckets to a unit of its logarithmic scale. None parts the rows by value, and 0 not at all."""
    opened: Sequence[float] = ()
    """The buckets that are parted by value all the same."""

    @classmethod
    def of(cls, sql: str, sampled: Floats, rows: int, buckets: int, most_values: int = 0) -> "Number":
        """By value if the sample shows that there are no more than `buckets`, or `most_values`."""
        distinct, counts = np.unique(sampled[np.isfinite(sampled)], return_counts=True)
        middle = float(np.median(distinct)) if len(distinct) else 0.0
        if buckets == 1:
            return cls(sql, middle, fineness=0.0)
        once, twice = (np.count_nonzero(counts == times) for times in (1, 2))
        unseen = once * (once - 1) / (2 * twice + 2)  # Chao's estimate (1984)
        if rows <= ROWS_BY_VALUE or len(distinct) + unseen <= max(buckets, most_values):
            return cls(sql, middle)
        spread = float(np.quantile(np.abs(distinct - middle), 0.1, method="higher"))
        ends = (distinct[[0, -1]] - middle) / spread
        return cls(sql, middle, spread, buckets / float(np.log1p(np.abs(ends)).sum()))

    def keys(self, engine: Engine, value: str) -> list[str]:
        if self.fineness is None:
            return [value]
        if not self.fineness:
            return [engine.first_of([(f"{value} IS NOT NULL", "0")])]
        bucket = engine.sql(
            "FLOOR(SIGN($x - $middle) * LN(1 + LEAST(ABS($x - $middle), 1e100) / $spread) * $fineness)",
            x=value,
            **{name: engine.number(getattr(self, name)) for name in ("middle", "spread", "fineness")},
        )
        if not len(self.opened):
            return [bucket]
        return [bucket, engine.first_of([(engine.among(bucket, list(self.opened)), value)])]


class Points(NamedTuple):
    cell: Longs
    values: Floats
    weights: Floats


@dataclass(frozen=True, eq=False)
class Cells:
    """Each array has an entry per cell. A row whose weight is missing or 0 counts only in `rows`."""

    keys: list[pa.ChunkedArray]
    figures: dict[str, pa.ChunkedArray]
    middle: float = 0.0

    def __getitem__(self, figure: str) -> Floats:
        return self.figures[figure].cast(pa.float64(), safe=False).to_numpy()

    def total(self, place: int) -> Floats:
        return self[f"total {place}"]

    def numbers(self, key: int) -> Longs:
        """A key that is a whole number in every row, such as a leaf."""
        return self.keys[key].to_numpy().astype(np.int64)

    @property
    def rows(self) -> Floats:
        return self["n"]

    @property
    def weights(self) -> Floats:
        return self._of_weights("weight")

    @property
    def squares(self) -> Floats:
        return self._of_weights("squares")

    @property
    def weighted_rows(self) -> Floats:
        return self._of_weights("weighted")

    def _of_weights(self, figure: str) -> Floats:
        return np.nan_to_num(self[figure]) if figure in self.figures else self.rows

    def points(self) -> Points:
        """For the number `y`: up to three for each cell, at its lowest value, its mean and its highest.

        Together they have just the cell's weight, mean and variance.
        """
        total, low, high = self.weights, self["lowest"], self["highest"]
        with np.errstate(divide="ignore", invalid="ignore"):
            offset = self["first"] / total
            mean = np.where(low < high, np.clip(self.middle + offset, low, high), low)
            below, above = mean - low, high - mean
            variance = np.clip(self["second"] / total - offset**2, 0, below * above)
            ends = np.nan_to_num(total * variance / (high - low) / np.array([below, above]))
        # In steps that add up without rounding, so that counts of rows stay whole.
        step = 2.0 ** (math.frexp(total.sum())[1] - 52)
        ends = np.floor(ends / step) * step
        weights = np.concatenate([ends[0], np.maximum(total - ends.sum(axis=0), 0), ends[1]])
        kept = np.flatnonzero(weights > 0)
        return Points(kept % len(total), np.concatenate([low, mean, high])[kept], weights[kept])


def group_by(
    stored: StoredRows,
    source: str,
    kept: str,
    keys: Sequence[str],
    progress: Progress,
    *,
    weight: str = "",
    x: Number | None = None,
    y: Number | None = None,
    totals: Sequence[str] = (),
) -> Cells:
    """One query. It gives `x` its figures "bucket" and "top", and `y` its points. `totals` are summed as they are."""
    engine = stored.engine
    inner = {f"k{place}": key for place, key in enumerate(keys)}
    parted = [f"c.{name}" for name in inner]
    inner["w"] = weight or "1"
    figures = {"n": "COUNT(*)"}
    if weight:
        figures |= {"weight": "SUM(c.w)", "squares": "SUM(c.w * c.w)", "lightest": "MIN(c.w)"}
        figures["weighted"] = "COUNT(CASE WHEN c.w > 0 THEN 1 END)"
    if x:
        inner["x"], figures["top"] = x.sql, "MAX(c.x)"
        parted += x.keys(engine, "c.x")
    if y:
        inner["y"], value = y.sql, "CASE WHEN c.w > 0 THEN c.y END"
        figures |= {"lowest": f"MIN({value})", "highest": f"MAX({value})"}
        figures |= {
            "first": "SUM(c.w * (c.y - $middle))",
            "second": "SUM(c.w * (c.y - $middle) * (c.y - $middle))",
        }
        parted += y.keys(engine, "c.y")
    for place, total in enumerate(totals):
        inner[f"t{place}"], figures[f"total {place}"] = total, f"SUM(c.t{place})"
    middle = y.middle if y else 0.0
    selected = [*parted, *(engine.sql(each, middle=engine.number(middle)) for each in figures.values())]
    query = engine.sql(
        "SELECT $selected FROM (SELECT $inner FROM $source WHERE $kept) AS c GROUP BY $places",
        selected=", ".join(f"{each} AS f{place}" for place, each in enumerate(selected)),
        inner=", ".join(f"{value} AS {name}" for name, value in inner.items()),
        source=source,
        kept=kept,
        places=", ".join(str(place + 1) for place in range(len(parted))),
    )
    found = stored.ask(query, progress, MOST_CELLS + 1)
    if len(found) > MOST_CELLS:
        raise LimitError(f"The rows fall into over {MOST_CELLS:,} cells. Choose columns with fewer values.")
    named = dict(zip(figures, found.columns[len(parted) :], strict=True))
    cells = Cells(found.columns[: len(keys)], named | ({"bucket": found[len(keys)]} if x else {}), middle)
    if weight and (cells["lightest"] < 0).any():
        raise DataError("Some rows have a negative weight or exposure. Correct them, or filter them out.")
    return cells
