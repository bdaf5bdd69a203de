"""How strongly a table's rows and columns go together. Counts are shaped rows × columns × layers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dtengine.stats.information import entropies, shares_of
from dtengine.stats.significance import chi_square_p, f_test, pearson_terms

Counts = NDArray[np.float64]

_ROUNDING = 1e-10
_SMALL_EXPECTED = 5
_SMALL_SHARE_ALLOWED = 0.2


@dataclass(frozen=True)
class Association:
    """Rows against columns, within layers if there are any. One attribute is tested against equal shares."""

    chi_square: float
    """Pearson's, with no continuity correction."""
    degrees_of_freedom: int
    p: float
    too_small: bool
    """Whether p is unreliable: an expected count is under 1, or over a fifth of them are under 5."""
    cramers_v: float
    """NaN for one attribute, as is the mutual information."""
    mutual_information: float
    """In bits."""


@dataclass(frozen=True)
class MeanTest:
    """Whether the cells' means differ: a one-way analysis of variance."""

    f: float
    degrees_of_freedom: tuple[int, float]
    """Between the cells, and within them."""
    p: float
    explained: float
    """The share of the variance that lies between the cells."""


def mean_test(sums: Counts, counts: Counts, squared_errors: Counts) -> MeanTest | None:
    """From each cell's figures. None if there is nothing to compare."""
    filled = counts > 0
    means, counts, within = sums[filled] / counts[filled], counts[filled], float(squared_errors.sum())
    freedom = len(counts) - 1, float(counts.sum()) - len(counts)
    if min(freedom) <= 0:
        return None
    between = float(counts @ (means - np.average(means, weights=counts)) ** 2)
    if between + within <= (_ROUNDING * np.abs(means).max()) ** 2 * counts.sum():
        return None
    f, p = f_test(between, within, len(counts), counts.sum())
    return MeanTest(float(f), freedom, float(p), between / (between + within))


def expected_counts(counts: Counts, one_way: bool) -> Counts:
    if one_way:
        return np.full(counts.shape, counts.sum() / max(counts.size, 1))
    totals = counts.sum(axis=(0, 1))
    return counts.sum(axis=1, keepdims=True) * (counts.sum(axis=0) / np.where(totals > 0, totals, 1))


def adjusted_residuals(counts: Counts, one_way: bool) -> Counts:
    """Observed less expected, in standard errors: beyond ±2 is unusual."""
    expected = expected_counts(counts, one_way)
    row_shares, column_shares = (shares_of(counts.sum(axis=axis).T).T for axis in (1, 0))
    free = 1 - 1 / max(len(counts), 1) if one_way else (1 - row_shares[:, None]) * (1 - column_shares)
    error = np.sqrt(expected * free)
    return np.divide(counts - expected, error, out=np.zeros(counts.shape), where=error > 0)


def association(counts: Counts, one_way: bool) -> Association:
    expected = expected_counts(counts, one_way)
    chi_square = float(pearson_terms(counts, expected).sum())
    expected = expected[expected > 0]
    free_rows, free_columns = (np.maximum((counts.sum(axis=axis) > 0).sum(axis=0) - 1, 0) for axis in (1, 0))
    freedom = max(len(expected) - 1, 0) if one_way else int(free_rows @ free_columns)
    p = float(chi_square_p(chi_square, freedom))
    too_small = bool(
        not len(expected) or expected.min() < 1 or np.mean(expected < _SMALL_EXPECTED) > _SMALL_SHARE_ALLOWED
    )
    if one_way:
        return Association(chi_square, freedom, p, too_small, np.nan, np.nan)
    totals = counts.sum(axis=(0, 1))
    largest = float(totals @ np.minimum(free_rows, free_columns))
    parts = counts.sum(axis=0), counts.sum(axis=1), counts, totals
    columns, rows, cells, layers = (float(entropies(each.ravel())) for each in parts)
    shared = columns + rows - cells - layers
    cramers_v = min((chi_square / largest) ** 0.5, 1.0) if largest else 0.0
    return Association(chi_square, freedom, p, too_small, cramers_v, max(shared, 0.0))
