"""One thread's working memory for the grower's kernel, which can allocate none."""

import math

import numpy as np

from dtengine.kernels.compiled import Floats
from dtengine.kernels.grower import state
from dtengine.kernels.grower.few_rows import FEW_ROWS, N_RESULTS
from dtengine.kernels.grower.screen import MOST_CANDIDATE_BINS
from dtengine.kernels.vectors import WIDTH

_NODES_PER_CALL = 8192
_CANDIDATE_BINS = 2 * MOST_CANDIDATE_BINS
_STAGGER = 132
"""Keeps the same bin of each lane from falling in the same line of the cache."""


class Workspace:
    """Enough for any node of up to `rows` rows."""

    def __init__(self, inputs: state.Inputs, n_classes: int, rows: int) -> None:
        width = n_classes or 3
        self.rows, self._width = rows, width
        self._most_codes = int(max(inputs.n_bins.max(initial=0), inputs.n_labels.max(initial=0))) + 1
        n_cells = max(int(inputs.n_bins.max(initial=0)), state.N_BINS) + 1
        n_inputs = len(inputs.n_bins)
        n_columns = math.ceil(n_inputs / WIDTH) * WIDTH
        self.room = state.Room(
            labels=np.zeros(rows, np.int32),
            values=np.empty(0 if n_classes else rows),
            cells=state.Cells(
                histogram=np.zeros(n_cells * width),
                marks=np.zeros(n_cells // 64 + 1, np.int64),
                stats=np.empty((n_cells, width)),
                before=np.empty((state.N_BINS + 1, width)),
                code=np.empty(n_cells, np.int32),
                branch=np.empty(n_cells, np.int32),
                by_code=np.empty(n_cells, np.int32),
                figures=np.empty((2, n_cells)),
            ),
            scratch=state.Scratch(
                np.empty((2, rows)), np.empty((3, rows), np.int32), np.zeros((state.N_SUMS, width))
            ),
            ratings=np.zeros((n_inputs, state.N_RATINGS)),
            tallies=np.empty((2, state.MOST_BRANCHES + 1)),
            drawn=np.empty(n_inputs, np.int32),
            lanes=_aligned_zeros(state.LANES, 4 * n_cells + _STAGGER),
            windows=np.empty((state.LANES, 3), np.int32),
            candidate_bins=np.empty((_CANDIDATE_BINS, state.N_BIN_FIELDS)),
            unsettled=np.empty(n_inputs, np.int32),
            is_open=np.zeros(state.N_BINS + 1, bool),
            running=_aligned_zeros(3, state.N_BINS + 2 * WIDTH),
            few=state.Few(
                sizes=np.zeros(2, np.int32),
                rows=np.empty(FEW_ROWS, np.int32),
                values=_aligned_zeros(FEW_ROWS, n_columns),
                slots=np.empty(FEW_ROWS + 1, np.int32),
                totals=np.empty(FEW_ROWS),
                results=_aligned_zeros(N_RESULTS, n_columns),
            ),
            rivals=np.empty(n_inputs, np.int32),
        )

    def output(self, rows: int) -> state.Grown:
        """Room for what one call grows from this many rows."""
        nodes = min(2 * rows, _NODES_PER_CALL)
        return state.Grown(
            facts=np.zeros((nodes, state.N_CODES + 1), np.int32),
            figures=np.full((nodes, state.WINNING_SCORE + 1), np.nan),
            stats=np.empty((nodes, self._width)),
            groups=np.empty((2 * self._most_codes + 8 * nodes, 2), np.int32),
        )


def _aligned_zeros(rows: int, columns: int) -> Floats:
    """From the start of a line of the cache, so that no bin lies across two."""
    zeros = np.zeros(rows * columns + 8)
    return zeros[-zeros.ctypes.data % 64 // 8 :][: rows * columns].reshape(rows, columns)
