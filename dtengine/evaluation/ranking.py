"""How well probabilities rank a class: the AUC by DeLong's placements (1988), and what the top rows hold.

Rows are only ever compared with those of the same round. Each round's tree has rates of its own, and they fall as
its held-out rows hold more cases, so pooling the rounds would put a single leaf below one half.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from dtengine.kernels.compiled import Floats, Longs

if TYPE_CHECKING:
    from dtengine.evaluation.validation import Validation
    from dtengine.tree.tree import Tree

TOP_SHARE = 0.2


def auc_terms(found: Validation, code: int) -> Floats:
    """A figure for each row. Their mean is the class's AUC, and their spread gives its interval and paired tests."""
    is_case, placements = found.answers == code, np.full(len(found.answers), np.nan)
    for rows, tie, cases, others in _rounds(found, code):
        if cases.any() and others.any():
            outranked = (others.sum() - others.cumsum() + others / 2) / others.sum()
            outranking = (cases.cumsum() - cases / 2) / cases.sum()
            placements[rows] = np.where(is_case[rows], outranked[tie], outranking[tie])
    sides = [side & ~np.isnan(placements) for side in (is_case, ~is_case)]
    if not sides[0].any():
        return np.full(len(is_case), 0.5)
    means = [np.average(placements[side], weights=found.weights[side]) for side in sides]
    terms = np.full(len(is_case), means[0])
    for side, mean in zip(sides, means, strict=True):
        terms[side] += (placements[side] - mean) / np.average(side, weights=found.weights)
    return terms


def found_in_top(found: Validation, code: int, share: float) -> float:
    """The share of the class's rows that lie in this share of all rows, likeliest first. Ties give their average."""
    caught = total = 0.0
    for _, _, cases, others in _rounds(found, code):
        picked = np.append(0, (cases + others).cumsum())
        caught += np.interp(share * picked[-1], picked, np.append(0, cases.cumsum()))
        total += cases.sum()
    return float(caught / total) if total else share


def top_segments(tree: Tree, found: Validation, code: int) -> tuple[float, float] | None:
    """The point of the gains curve to quote: the share of rows in the highest segments that come nearest to a
    fifth, and the share of the class that so many rows hold. None for a single segment.
    """
    leaves = np.flatnonzero(tree.shape.is_leaf & (tree.counts > 0))
    if len(leaves) < 2:
        return None
    leaves = leaves[np.argsort(-tree.estimates[leaves, code], kind="stable")]
    shares = tree.counts[leaves].cumsum() / tree.counts[leaves].sum()
    last = int(np.abs(shares[:-1] - TOP_SHARE).argmin())
    said, own = found.estimates[:, code], tree.estimates[leaves, code]
    cases = found.weights * (found.answers == code)
    if not (cases.any() and np.isin(said, own).all()):  # Other trees ranked the rows, as in folds.
        return float(shares[last]), found_in_top(found, code, shares[last])
    is_top = said >= own[last]
    return float(np.average(is_top, weights=found.weights)), float(np.average(is_top, weights=cases))


def _rounds(found: Validation, code: int) -> Iterator[tuple[Longs, Longs, Floats, Floats]]:
    """Each round's rows, the rank of each one's probability from the top, and the cases and others at each rank."""
    for rows in np.split(np.arange(len(found.answers)), np.cumsum(found.round_sizes[:-1], dtype=int)):
        tie = np.unique(-found.estimates[rows, code], return_inverse=True)[1]
        weights, is_case = found.weights[rows], found.answers[rows] == code
        cases, others = (np.bincount(tie, weights * side).astype(np.float64) for side in (is_case, ~is_case))
        yield rows, tie, cases, others
