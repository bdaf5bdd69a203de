"""How a node's rows spread over the attribute of a split."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dtengine.data.column import MISSING
from dtengine.data.kinds import Kind
from dtengine.data.text import CLOCK_STEPS, SECONDS_PER_DAY
from dtengine.edit.gains import Sums, sums_for
from dtengine.grow.task import GrowTask
from dtengine.kernels.compiled import Floats, Longs
from dtengine.tree.split import Split

_MOST_CUTS, _MOST_BARS = 240, 32
_SAMPLE = 20_000
_TAIL = 0.01
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Histogram:
    split: Split
    counts: Floats
    """One row per bar: the weight of each class, or for a numeric target just the weight."""
    means: Floats | None
    """A numeric target's mean in each bar."""


@dataclass(frozen=True, eq=False)
class NumberHistogram(Histogram):
    """The first and last bars also hold the few rows beyond them."""

    edges: Floats
    cuts: Floats
    """Round thresholds that leave rows on both sides."""
    missing: float
    kind: Sums
    below: Floats
    """The sums of the known values up to each cut, and then of all."""
    absent: Floats

    @property
    def lines(self) -> list[float]:
        """The split's cuts, without the one that parts missing values from the rest."""
        return [cut for cut in self.split.cuts if math.isfinite(cut)]

    def gains(self, beside: Sequence[float] = ()) -> Floats:
        """The gain of each cut together with these others, which are taken at the nearest of `cuts`."""
        count, route = len(self.cuts), self.split.missing_branch
        if not count:
            return np.empty(0)
        fixed = [*(int(np.abs(self.cuts - other).argmin()) for other in beside), count]
        ends = np.sort(np.column_stack((np.arange(count), np.tile(fixed, (count, 1)))))
        branches = np.diff(self.below[ends], axis=1, prepend=0)
        if route is None:
            return self.kind.gains(branches, self.absent)
        branches = np.append(branches, np.zeros_like(branches[:, :1]), axis=1)
        is_apart = route > len(self.lines) > 0
        branches[:, -1 if is_apart else min(route, len(fixed))] += self.absent
        return self.kind.gains(branches)


@dataclass(frozen=True, eq=False)
class CategoryHistogram(Histogram):
    """Bars are in order of branch."""

    codes: Longs
    """Each bar's category, or MISSING."""
    branches: Longs
    """Each bar's branch, or -1 for missing values that go down all."""

    def groups(self, branches: Longs) -> list[list[int]]:
        """The codes of each branch, were the bars on these. Categories with no bar stay where they are."""
        moved = {code: branch for branch, group in enumerate(self.split.groups) for code in group}
        moved |= dict(zip(self.codes.tolist(), branches.tolist(), strict=True))
        groups: dict[int, list[int]] = {branch: [] for branch in np.unique(branches[branches >= 0]).tolist()}
        for code, branch in moved.items():
            groups.get(branch, []).append(code)
        return list(groups.values())


def histogram_of(task: GrowTask, index: int, split: Split) -> Histogram | None:
    """For a split on the input at this index. None if no row of the task has a value for it."""
    assert task.reaching
    problem, (positions, shares) = task.problem, task.reaching
    values = problem.values[index][problem.rows[positions]]
    if (values == MISSING if split.groups else np.isnan(values)).all():
        return None
    rows = _Rows(sums_for(problem), problem.answers[positions], problem.weights[positions] * shares)
    return _by_category(rows, values, split) if split.groups else _by_number(rows, values, split)


@dataclass(frozen=True, eq=False)
class _Rows:
    kind: Sums
    answers: np.ndarray
    weights: Floats

    def sums(self, cells: np.ndarray, n_cells: int) -> Floats:
        return self.kind.of_rows(self.answers, self.weights, cells, n_cells)

    def bars(self, sums: Floats) -> tuple[Floats, Floats | None]:
        return self.kind.bars(sums, self.answers)


def _by_category(rows: _Rows, values: np.ndarray, split: Split) -> CategoryHistogram:
    # Every array here has missing values last, where their code of -1 points.
    n_labels = len(split.attribute.labels)
    is_present = np.zeros(n_labels + 1, bool)
    is_present[values] = True
    sums = rows.sums((np.cumsum(is_present) - 1)[values], int(is_present.sum()))
    branch_of = np.full(n_labels + 1, split.unseen_branch)
    for branch, group in enumerate(split.groups):
        branch_of[list(group)] = branch
    branch_of[MISSING] = -1 if split.missing_branch is None else split.missing_branch
    codes = np.append(np.arange(n_labels), MISSING)[is_present]
    within = (
        np.arange(len(codes)) if split.attribute.kind is Kind.ORDERED else -rows.bars(sums)[0].sum(axis=1)
    )
    order = np.lexsort((within, branch_of[codes], branch_of[codes] < 0))
    return CategoryHistogram(split, *rows.bars(sums[order]), codes[order], branch_of[codes[order]])


def _by_number(rows: _Rows, values: Floats, split: Split) -> NumberHistogram:
    grid = _grid(values, split)
    n_cells, step = len(grid) - 1, (grid[-1] - grid[0]) / (len(grid) - 1)
    # Quicker than a search: the nearest point of the grid, and then which side of it.
    nearest = np.fmax(np.fmin((values - grid[0]) / step + 0.5, n_cells), 0).astype(np.int64)
    cells = np.clip(nearest - (values <= grid[nearest]), 0, n_cells - 1)
    cells[np.isnan(values)] = n_cells
    sums = rows.sums(cells, n_cells + 1)
    known, absent = sums[:-1], sums[-1]
    weights = rows.bars(sums)[0].sum(axis=1)

    filled = np.flatnonzero(weights[:-1])
    parting = slice(filled[0], filled[-1])

    width = math.ceil(n_cells / _MOST_BARS)
    starts = np.arange(0, n_cells, width)
    edges = grid[0] + step * width * np.arange(len(starts) + 1)
    bars = rows.bars(np.add.reduceat(known, starts))
    below = np.cumsum(known, axis=0)
    below = np.append(below[:-1][parting], below[-1:], axis=0)
    return NumberHistogram(
        split, *bars, edges, grid[1:-1][parting], float(weights[-1]), rows.kind, below, absent
    )


def _grid(values: Floats, split: Split) -> Floats:
    """Round numbers at even steps over the bulk of the values and the split's cuts. Each is a cell's top."""
    known = values[~np.isnan(values)]
    sample = known[:: len(known) // _SAMPLE + 1]
    low, high = np.quantile(sample, (_TAIL, 1 - _TAIL), method="nearest")
    least, most = known.min(), known.max()
    # Tails are shown whole unless they would squeeze the rest.
    if low == high or most - least <= 1.5 * (high - low):
        low, high = least, most
    if inside := [cut for cut in split.cuts if least <= cut < most]:
        low, high = min(low, inside[0]), max(high, known[known > inside[-1]].min())
    is_daily = split.attribute.kind is Kind.DATE and (
        high - low > _MOST_BARS * SECONDS_PER_DAY or not (sample % SECONDS_PER_DAY).any()
    )
    unit = SECONDS_PER_DAY if is_daily else 1
    finest = max((high / _MOST_CUTS - low / _MOST_CUTS) / unit, max(abs(low), abs(high)) * 1e-13, 1e-300)
    if is_daily or split.attribute.kind is Kind.DATE or not (sample % 1).any():
        finest = max(finest, 1)
    if split.attribute.kind.is_clock and finest > 1:
        unit = next((each for each in CLOCK_STEPS if each >= finest), SECONDS_PER_DAY)
        finest = max(finest / unit, 1)
    power = math.floor(math.log10(finest))
    digit = next(each for each in (1, 2, 5, 10) if each * 10.0**power >= finest)
    step = digit * 10.0**power * unit
    multiples = range(math.ceil(low / step - _ROUNDING) - 1, math.ceil(high / step - _ROUNDING) + 1)
    return np.array([float(f"{multiple * digit}e{power}") * unit for multiple in multiples])
