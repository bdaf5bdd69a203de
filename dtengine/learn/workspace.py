"""The memory that one thread's grower works in."""

import numpy as np

from dtengine.kernels.grower import state
from dtengine.kernels.grower.screen import MOST_LEADS

_NODES_PER_CALL = 8192
_LEADS = 2 * MOST_LEADS
_STAGGER = 133
"""Keeps the same bin of each lane from falling in the same line of the cache."""


class Workspace:
    """Enough for any node of up to `rows` rows."""

    def __init__(self, inputs: state.Inputs, n_classes: int, rows: int) -> None:
        width = n_classes or 3
        self.rows, self._width = rows, width
        self._most_codes = int(max(inputs.n_bins.max(initial=0), inputs.n_labels.max(initial=0))) + 1
        n_cells = max(int(inputs.n_bins.max(initial=0)), state.N_BINS) + 1
        self.room = state.Room(
            np.zeros(rows, np.int32),
            np.empty(0 if n_classes else rows),
            state.Cells(
                histogram=np.zeros(n_cells * width),
                marks=np.zeros(n_cells // 64 + 1, np.int64),
                stats=np.empty((n_cells, width)),
                before=np.empty((state.N_BINS + 1, width)),
                code=np.empty(n_cells, np.int32),
                branch=np.empty(n_cells, np.int32),
                figures=np.empty((3, n_cells)),
            ),
            state.Scratch(
                np.empty((2, rows)), np.empty((2, rows), np.int32), np.zeros((state.N_SUMS, width))
            ),
            np.zeros((len(inputs.n_bins), state.N_RATINGS)),
            np.empty((2, state.MOST_BRANCHES + 1)),
            np.empty(len(inputs.n_bins), np.int32),
            np.zeros((state.LANES, 3 * n_cells + _STAGGER)),
            np.empty((state.LANES, 3), np.int32),
            np.empty((_LEADS, state.N_LEAD_FIELDS)),
            np.zeros(state.N_BINS + 1, bool),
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
