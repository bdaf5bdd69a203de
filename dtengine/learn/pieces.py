"""A tree grows in pieces, each one call of the kernel. No piece depends on who grows it, or when."""

import threading
from copy import copy
from dataclasses import dataclass, field

import numpy as np

from dtengine.kernels.compiled import Flags, Floats, Ints
from dtengine.kernels.grower import state
from dtengine.kernels.grower.grow import grow_nodes
from dtengine.learn import pricing
from dtengine.learn.seed import Seed
from dtengine.learn.thresholds import thresholds_between
from dtengine.learn.workspace import Workspace
from dtengine.tree.nodes import Nodes

_CELLS_PER_PIECE = 1_500_000
_CELLS_IN_CACHE = 2_000_000
_LEVELS_WORTH_A_COPY = 4
_SCATTERED = 12
_SPARE_HEIGHT = 2 * state.MOST_BRANCHES
_NO_CLASSES, _NO_NUMBERS = np.empty(0, np.int32), np.empty(0)
# The kernel takes both kinds of target, read-only like any column, so that it is compiled once for both tasks.
_NO_CLASSES.flags.writeable = _NO_NUMBERS.flags.writeable = False


@dataclass(frozen=True, eq=False)
class Growth:
    """A grown tree's nodes, with each split's gain and the score by which it was chosen."""

    nodes: Nodes
    gains: Floats
    scores: Floats
    merits: Floats
    """For a seed that rates all inputs and has one level, about how well each input would have split the root."""


class Grower:
    """What all the pieces of one tree share."""

    def __init__(self, seed: Seed, stop: Flags, workspaces: threading.local) -> None:
        problem, answers = seed.problem, seed.problem.outcome.values
        self.seed, self.stop, self._workspaces = seed, stop, workspaces
        self.candidates = (
            np.arange(len(problem.inputs), dtype=np.int32)
            if seed.candidates is None
            else np.array(seed.candidates, np.int32)
        )
        self.inputs = problem.binned.inputs(problem.settings.categories == "each")
        self.rules, self.prices = seed.rules(), pricing.prices(problem)
        self.classes: Ints = _NO_CLASSES if problem.target.is_numeric else answers
        self.numbers: Floats = answers if problem.target.is_numeric else _NO_NUMBERS
        self._narrowed_from: Grower | None = None

    @property
    def whole(self) -> "Grower":
        return self._narrowed_from or self

    def narrowed(self, rows: Ints) -> "Grower":
        """On a copy of just these rows, numbered from 0. Scattered over a large table, they would miss every cache."""
        narrow = copy(self)
        narrow._narrowed_from = self.whole
        origin = self.inputs.origin.take(rows) if len(self.inputs.origin) else rows.copy()
        narrow.inputs = self.inputs._replace(bins=self.inputs.bins.take(rows, axis=1), origin=origin)
        narrow.classes = self.classes.take(rows) if len(self.classes) else self.classes
        narrow.numbers = self.numbers.take(rows) if len(self.numbers) else self.numbers
        narrow.classes.flags.writeable = narrow.numbers.flags.writeable = False
        return narrow

    def gains_by_narrowing(self, frontier: state.Frontier) -> bool:
        (n_inputs, n_stored), n_rows = self.inputs.bins.shape, len(frontier.rows)
        has_far_to_go = (
            self.rules.max_depth - frontier.depth.min() >= _LEVELS_WORTH_A_COPY and not self.rules.n_drawn
        )
        return has_far_to_go and n_stored * n_inputs > _CELLS_IN_CACHE and n_rows * _SCATTERED < n_stored

    def workspace(self, rows: int) -> Workspace:
        workspace = getattr(self._workspaces, "own", None)
        if workspace is None or workspace.rows < rows:
            workspace = self._workspaces.own = Workspace(self.inputs, self.rules.n_classes, rows)
        return workspace


@dataclass(eq=False)
class Piece:
    """A run of nodes in preorder, and the pieces that follow it."""

    grower: Grower
    frontier: state.Frontier | None = None
    """What it grows from, if not the root."""
    rows_lacking: int = 0
    grown: tuple[np.ndarray, ...] = ()
    merits: Floats = field(default_factory=lambda: np.empty(0))
    following: list["Piece"] = field(default_factory=list)
    rows_settled: int = 0

    def grow(self) -> "Piece":
        grower = self.grower
        given = self.frontier or grower.seed.frontier(grower.prices)
        n_rows = len(given.rows)
        if grower.gains_by_narrowing(given):
            grower, given = (
                grower.narrowed(given.rows),
                given._replace(rows=np.arange(n_rows, dtype=np.int32)),
            )
        # Fractional rows go down every branch, so their children need more room than the parent.
        room = max(2 * n_rows, self.rows_lacking) if grower.rules.missing == state.FRACTIONAL else n_rows
        frontier = state.Frontier(
            *(_lengthened(each, room - n_rows) for each in given[:2]),
            *(_lengthened(each, _SPARE_HEIGHT) for each in given[2:]),
        )
        workspace = grower.workspace(int((given.start[1:] - given.start[:-1]).max()))
        out = workspace.output(n_rows if grower.seed.levels != 1 else state.MOST_BRANCHES)
        n_nodes, n_codes, height, lacking = grow_nodes(
            grower.inputs,
            grower.classes,
            grower.numbers,
            grower.candidates,
            grower.rules,
            grower.prices,
            frontier,
            len(given.depth),
            _CELLS_PER_PIECE,
            grower.stop,
            workspace.room,
            out,
        )
        self.grown = (*(each[:n_nodes].copy() for each in out[:3]), out.groups[:n_codes].copy())
        if self.frontier is None:
            self.merits = workspace.room.ratings[:, state.MERIT].copy()
        self.grower = grower.whole  # so that a narrowed copy is freed with its last piece
        self.frontier, self.rows_settled = None, n_rows - int(frontier.start[height])
        if height:
            middle = min(
                int(np.searchsorted(frontier.start[:height], frontier.start[height] / 2)), height - 1
            )
            halves = [(middle, height, lacking), (0, middle, 0)]
            self.following = [
                Piece(grower, _entries(frontier, low, high), more) for low, high, more in halves if low < high
            ]
        return self

    def assembled(self) -> Growth:
        """The whole tree, once this root piece and all that follow it are grown."""
        parts, waiting = [], [self]
        while waiting:
            piece = waiting.pop()
            parts.append(piece.grown)
            waiting += piece.following[::-1]
        facts, figures, stats, groups = map(np.concatenate, zip(*parts, strict=True))
        facts, figures, groups = (np.ascontiguousarray(each.T) for each in (facts, figures, groups))
        problem = self.grower.seed.problem
        emphasis, is_date = problem.target.emphasis, problem.binned.is_date[facts[state.ATTRIBUTE]]
        nodes = Nodes(
            n_branches=facts[state.N_BRANCHES],
            attribute=facts[state.ATTRIBUTE],
            threshold=thresholds_between(figures[state.BELOW], figures[state.ABOVE], is_date),
            missing_branch=facts[state.MISSING_BRANCH],
            unseen_branch=facts[state.UNSEEN_BRANCH],
            saw_missing=facts[state.SAW_MISSING] > 0,
            stats=stats if emphasis is None else np.round(stats / emphasis, 6),
            cut=np.zeros(len(stats), np.int8),
            cut_figure=np.zeros(len(stats)),
            locked=np.zeros(len(stats), bool),
            n_codes=facts[state.N_CODES],
            group_code=groups[0],
            group_branch=groups[1],
        )
        return Growth(nodes, figures[state.GAIN], figures[state.WINNING_SCORE], self.merits)


def _lengthened(array: np.ndarray, extra: int) -> np.ndarray:
    if not extra:
        return array
    longer = np.zeros((len(array) + extra, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


def _entries(frontier: state.Frontier, low: int, high: int) -> state.Frontier:
    rows = slice(frontier.start[low], frontier.start[high])
    start = frontier.start[low : high + 1] - frontier.start[low]
    own = slice(low, high)
    return state.Frontier(
        frontier.rows[rows],
        frontier.weights[rows],
        start,
        frontier.depth[own],
        frontier.spent[own],
        frontier.standing[own],
    )
