"""CHAID as IBM's algorithm notes state it, on the rows themselves and with SciPy's tests."""

from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
from scipy import special, stats

MISSING = 10**6
RANKS = np.int8
"""The type of an ordered target's codes."""


def categories(column, bands):
    """Each row's category, and whether they have an order."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return np.where(column.isna(), MISSING, column.cat.codes.astype(int)), column.cat.ordered
    known = column.dropna().to_numpy()
    band = np.floor(stats.rankdata(known) * bands / (len(known) + 1))
    codes = np.full(len(column), MISSING)
    codes[column.notna()] = band
    return codes, True


def row_effects(table, scores):
    """The likelihood ratio of a log-linear model with a slope on the scores for each row, against independence."""
    table, scores = table[:, table.any(axis=0)], scores[table.any(axis=0)]
    rows, columns = (
        np.eye(size)[each.ravel()] for size, each in zip(table.shape, np.indices(table.shape), strict=True)
    )
    design = np.hstack([rows, columns[:, 1:], rows[:, 1:] * (columns @ scores)[:, None]])
    counts, independent = table.ravel(), stats.contingency.expected_freq(table).ravel()
    fitted = independent
    for _ in range(25):  # iteratively reweighted least squares
        roots = np.sqrt(fitted)
        fitted = fitted * np.exp(
            design @ np.linalg.lstsq(design * roots[:, None], (counts - fitted) / roots)[0]
        )
    return 2 * counts @ np.log(fitted / independent)


def compare(x, y, groups):
    """The statistic, its degrees of freedom, and p."""
    parts = [y[np.isin(x, group)] for group in groups]
    values = np.unique(np.concatenate(parts))
    if len(parts) < 2 or len(values) < 2 or (y.dtype.kind == "f" and sum(map(len, parts)) == len(parts)):
        return 0.0, 0, 1.0
    if y.dtype.kind == "f":
        found = stats.f_oneway(*parts)
        return found.statistic, len(parts) - 1, found.pvalue
    table = np.array([[(part == each).sum() for each in values] for part in parts])
    if y.dtype == RANKS:
        statistic = row_effects(table, values.astype(float))
        return statistic, len(parts) - 1, stats.chi2.sf(statistic, len(parts) - 1)
    found = stats.chi2_contingency(table, False)
    return found.statistic, found.dof, found.pvalue


def grouping(x, y, ordered, exhaustive, min_leaf, merge_p):
    def p(groups):
        return round(float(np.log(compare(x, y, groups)[2])), 9)

    def likeness(pair):
        parts = [y[np.isin(x, each)] for each in pair]
        are_constants = y.dtype.kind == "f" and not any(map(np.ptp, parts))
        return -np.inf if are_constants and parts[0][0] != parts[1][0] else p(pair)

    def joined(groups, i, j):
        return [each + groups[j] if k == i else each for k, each in enumerate(groups) if k != j]

    def most_alike(groups, including=None):
        pairs = [
            (i, j)
            for i, j in combinations(range(len(groups)), 2)
            if (not ordered or j == i + 1 or groups[j] == [MISSING]) and including in (None, i, j)
        ]
        i, j = max(pairs, key=lambda pair: likeness([groups[each] for each in pair]))
        return joined(groups, i, j), likeness([groups[i], groups[j]])

    present = np.unique(x).tolist()
    floats = ordered and MISSING in present
    if len(present) < 2:
        return None
    stages = [[[each] for each in present[: len(present) - floats]]]
    while len(stages[-1]) > 2:
        fewer, log_p = most_alike(stages[-1])
        if not exhaustive and log_p <= np.log(merge_p):
            break
        stages.append(fewer)
    groups = min(stages, key=p) if exhaustive else stages[-1]
    if floats:
        apart = [*groups, [MISSING]]
        groups = min(apart, most_alike(apart, len(groups))[0], key=p)
    while len(groups) > 1 and min(sizes := [np.isin(x, each).sum() for each in groups]) < min_leaf:
        groups = most_alike(groups, int(np.argmin(sizes)))[0]
    if len(groups) < 2:
        return None
    c, r = len(present), len(groups)
    if exhaustive and c > 2:
        ways = c * (c - 1) / 2 if ordered else c * (c * c - 1) / 2
    elif floats:
        ways = comb(c - 2, r - 2) + r * comb(c - 2, r - 1)
    else:
        ways = comb(c - 1, r - 1) if ordered else special.stirling2(c, r, exact=True)
    statistic, freedom, plain = compare(x, y, groups)
    return plain * ways, statistic, freedom, groups


def plain_chaid(frame, target, min_leaf, exhaustive=False, merge_p=0.05, bands=10):
    """For each node in preorder: its rows, and None or its input, statistic, degrees of freedom and adjusted p."""
    inputs = {name: categories(frame[name], bands) for name in frame if name != target}
    y = frame[target].to_numpy() if frame[target].dtype.kind == "f" else pd.factorize(frame[target])[0]
    if getattr(frame[target].dtype, "ordered", False):
        y = frame[target].cat.codes.to_numpy(RANKS)

    def grow(rows, depth):
        found = {}
        if depth < 3 and len(rows) >= 2 * min_leaf and np.ptp(y[rows]):
            for name, (x, ordered) in inputs.items():
                if each := grouping(x[rows], y[rows], ordered, exhaustive, min_leaf, merge_p):
                    found[name] = each
        name = min(found, key=lambda name: found[name][0], default=None)
        if name is None or found[name][0] > 0.05:
            yield rows, None
            return
        p, statistic, freedom, groups = found[name]
        yield rows, (name, statistic, freedom, p)
        for group in groups:
            yield from grow(rows[np.isin(inputs[name][0][rows], group)], depth + 1)

    return list(grow(np.arange(len(frame)), 0))
