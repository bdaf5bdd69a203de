"""The rows on which a cut-off is judged, dealt out to the segments.

The optimism of the best cut-off is measured by bootstrap bias correction: Tsamardinos, Greasidou and
Borboudakis, Machine Learning 107, 2018.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dtengine.data.table import Table
from dtengine.decide.ranking import Cases, Segments
from dtengine.evaluation.validation import Validation
from dtengine.kernels.compiled import Floats, Longs

_BLOCKS, _DRAWS = 50, 200


@dataclass(frozen=True, eq=False)
class Trial:
    """Each array has an entry per row."""

    table: Table
    weights: Floats
    answers: NDArray[Any]
    test_costs: Floats
    ties: NDArray[Any]
    """Rows with one number were ranked alike."""
    shares: sparse.csr_array
    """The part of each tie that falls to each segment."""
    groups: Longs | None = None
    is_crossed: bool = False
    """Whether the rows helped to rank each other, as in cross-validation."""

    @classmethod
    def by_leaf(cls, segments: Segments, cases: Cases, groups: Longs | None = None) -> "Trial":
        """Each row counts in its own leaf."""
        tree, count = segments.tree, len(segments)
        shares = sparse.csr_array((np.ones(count), (segments.nodes, np.arange(count))), (len(tree), count))
        answers, weights = np.where(cases.answered, cases.answers, 0), cases.weights * cases.answered
        costs = tree.costs_to_reach[cases.leaves]
        return cls(cases.table, weights, answers, costs, cases.leaves, shares, groups)

    @classmethod
    def by_rank(cls, segments: Segments, table: Table, validation: Validation) -> "Trial":
        """For rows that other trees ranked, as in folds. A segment that holds the second tenth of its own
        rows stands for the second tenth of each round's ranking.
        """
        scores, weights = validation.estimates[:, segments.event or 0], validation.weights
        ties, pieces = np.empty(len(scores), np.int64), list[sparse.csr_array]()
        for rows in np.split(np.arange(len(scores)), np.cumsum(validation.round_sizes, dtype=int)[:-1]):
            ranks = np.unique(-scores[rows], return_inverse=True)[1]
            ties[rows] = ranks + sum(each.shape[0] for each in pieces)
            pieces.append(_overlaps(np.bincount(ranks, weights[rows]).astype(np.float64), segments.rows))
        shares = sparse.vstack(pieces, "csr")
        answers, is_crossed = validation.answers, len(pieces) > 1
        return cls(table, weights, answers, validation.costs, ties, shares, validation.groups, is_crossed)

    def totals(self, values: Floats | float) -> Floats:
        """For each segment."""
        return np.bincount(self.ties, self.weights * values, self.shares.shape[0]) @ self.shares

    def gain_of_picking(self, gains: Floats) -> float:
        """What the best cut-off can be expected to gain, given each row's gain from lying above it.

        The cut-off is picked on a resample of the rows, and judged on those that the resample left out.
        """
        random = np.random.default_rng(0)
        units = np.arange(len(gains)) if self.groups is None else np.unique_inverse(self.groups)[1]
        if (n_blocks := min(_BLOCKS, int(units.max()) + 1)) < 2:
            return 0.0
        blocks = (random.permutation(int(units.max()) + 1) % n_blocks)[units]
        by_tie = sparse.csr_array(
            (self.weights * gains, (blocks, self.ties)), (n_blocks, self.shares.shape[0])
        )
        curves = np.pad((by_tie @ self.shares).toarray().cumsum(axis=1), ((0, 0), (1, 0)))
        drawn = random.multinomial(n_blocks, np.full(n_blocks, 1 / n_blocks), _DRAWS)
        picked = [int((counts @ curves).argmax()) for counts in drawn.astype(np.float64)]
        left_out = drawn.T == 0
        fair = ((curves[:, picked] * left_out).sum(axis=1) / left_out.sum(axis=1)).sum()
        best = curves.sum(axis=0).max()
        # Across folds a chance likeness of two rows counts twice, once for each. That can double the variance
        # of the curve, and with it the optimism, and resampling the rows cannot see it.
        return float(best - max(best - fair, 0) * (2 if self.is_crossed else 1))


def _overlaps(ties: Floats, segments: Floats) -> sparse.csr_array:
    """Both are laid end to end, from 0 to 1, by their sizes."""
    tie_ends, segment_ends = (ends / ends[-1] for ends in (np.cumsum(ties), np.cumsum(segments)))
    ends = np.union1d(tie_ends, segment_ends)
    tie, segment = np.searchsorted(tie_ends, ends), np.searchsorted(segment_ends, ends)
    lengths = np.diff(ends, prepend=0)
    parts = lengths / np.maximum(np.bincount(tie, lengths)[tie], np.finfo(float).tiny)
    return sparse.csr_array((parts, (tie, segment)), (len(ties), len(segments)))
