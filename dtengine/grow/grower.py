"""A tree grows in pieces, each one call of the kernel. No piece depends on who grows it, or when."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from queue import Empty, SimpleQueue

import numpy as np

from dtengine.data.limits import check_memory
from dtengine.grow import pricing
from dtengine.grow.task import GrowTask
from dtengine.grow.thresholds import thresholds_between
from dtengine.grow.workspace import Workspace
from dtengine.kernels.binning import take_rows
from dtengine.kernels.compiled import Flags, Floats, Ints
from dtengine.kernels.grower import state
from dtengine.kernels.grower.ceilings import bin_width
from dtengine.kernels.grower.grow import grow_nodes
from dtengine.progress import SILENT, Progress
from dtengine.threads import thread_count, thread_map
from dtengine.topology import Shape
from dtengine.tree.nodes import Nodes
from dtengine.tree.routing import Router

_CELLS_PER_PIECE = 2_500_000
_CELLS_IN_CACHE = 1_000_000
_LEVELS_WORTH_A_COPY = 4
_SCATTERED = 5
_MOST_KEPT = 10
_CELLS_WORTH_THREADS = 20_000
_BYTES_WORTH_A_CHECK = 100_000_000
_SECONDS_BETWEEN_CHECKS = 0.05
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


class Grower:
    """What all the pieces of one tree share."""

    def __init__(self, task: GrowTask, stop: Flags, workspaces: threading.local) -> None:
        problem = task.problem
        classes, numbers = problem.target.kernel_columns(problem.outcome.values)
        self.task, self.stop, self._workspaces = task, stop, workspaces
        self.candidates = (
            np.arange(len(problem.inputs), dtype=np.int32)
            if task.candidates is None
            else np.array(task.candidates, np.int32)
        )
        self.inputs = problem.binned.inputs(problem.settings.categories == "each")
        self.rules, self.prices = task.rules(), pricing.prices(problem)
        self.classes: Ints = _NO_CLASSES if classes is None else classes
        self.numbers: Floats = _NO_NUMBERS if numbers is None else numbers.view()
        self.numbers.flags.writeable = False
        self._narrowed_from: Grower | None = None

    @property
    def whole(self) -> "Grower":
        return self._narrowed_from or self

    def narrowed(self, rows: Ints) -> "Grower":
        """On a copy of just these rows, numbered from 0. Scattered over a large table, they would miss every cache."""
        narrow = copy(self)
        narrow._narrowed_from = self.whole
        origin = self.inputs.origin.take(rows) if len(self.inputs.origin) else rows.copy()
        bins = np.empty((len(self.inputs.bins), len(rows)), np.uint16)
        take_rows(self.inputs.bins, rows, bins)
        narrow.inputs = self.inputs._replace(bins=bins, origin=origin)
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

    def room_for_kept(self, frontier: state.Frontier) -> Floats:
        """For histogram subtraction: the bins that the frontier keeps, and more if it has rows enough to need them."""
        spare = min(2 * (len(frontier.rows) // self.rules.rows_worth_subtracting), _MOST_KEPT)
        size = self.inputs.first_kept[-1] * bin_width(self.rules.impurity)
        room = np.empty((max(len(frontier.kept), spare and len(frontier.depth) + spare), size))
        for entry in np.flatnonzero(frontier.counted):
            room[entry] = frontier.kept[entry]
        return room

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
    following: list["Piece"] = field(default_factory=list)
    rows_settled: int = 0

    def grow(self) -> "Piece":
        grower = self.grower
        given = self.frontier or grower.task.frontier(grower.prices)
        n_rows = len(given.rows)
        if grower.gains_by_narrowing(given):
            grower, given = (
                grower.narrowed(given.rows),
                given._replace(rows=np.arange(n_rows, dtype=np.int32)),
            )
        # Fractional rows go down every branch, so their children need more room than the parent.
        room = max(2 * n_rows, self.rows_lacking) if grower.rules.missing == state.FRACTIONAL else n_rows
        frontier = state.Frontier._make(
            [
                *(_lengthened(each, room - n_rows) for each in given[:2]),
                *(_lengthened(each, _SPARE_HEIGHT) for each in given[2:-1]),
                grower.room_for_kept(given),
            ]
        )
        workspace = grower.workspace(int((given.start[1:] - given.start[:-1]).max()))
        if grower.rules.min_rows:
            grower.task.constrain(workspace.room)
        out = workspace.output(n_rows if grower.task.levels != 1 else state.MOST_BRANCHES)
        n_nodes, n_codes, height, lacking = grow_nodes(
            grower.inputs,
            state.Targets(grower.classes, grower.numbers),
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

    def parts(self) -> list[tuple[np.ndarray, ...]]:
        """Hands over what this piece and all that follow it have grown, in preorder."""
        parts, waiting = [], [self]
        while waiting:
            piece = waiting.pop()
            parts.append(piece.grown)
            piece.grown = ()
            waiting += piece.following[::-1]
        return parts


def _assembled(roots: list[Piece]) -> list[Growth]:
    """Small trees come by the hundred, so all are converted at once and then cut apart."""
    parts, node_ends, code_ends = [], [0], [0]
    for root in roots:
        parts += (its := root.parts())
        node_ends.append(node_ends[-1] + sum(len(part[0]) for part in its))
        code_ends.append(code_ends[-1] + sum(len(part[3]) for part in its))
        its.clear()
    facts, figures, groups = (np.concatenate([part[i] for part in parts]).T.copy() for i in (0, 1, 3))
    # With many classes the stats are most of the memory, so each part is freed as it is copied.
    stats, end = np.empty((node_ends[-1], parts[0][2].shape[1])), node_ends[-1]
    while parts:
        last = parts.pop()[2]
        stats[end - len(last) : end], end = last, end - len(last)
    rounding = roots[0].grower.task.problem.binned.rounding[facts[state.ATTRIBUTE]]
    figures[state.BELOW] = thresholds_between(figures[state.BELOW], figures[state.ABOVE], rounding)

    def cut_out(tree: int) -> Growth:
        own, listed = slice(*node_ends[tree : tree + 2]), groups[:, slice(*code_ends[tree : tree + 2])]
        return _growth(roots[tree].grower.task, facts[:, own], figures[:, own], stats[own], listed)

    first = roots[0].grower.task
    is_slow = not first.problem.target.grows_own_stats and len(first) > _CELLS_WORTH_THREADS
    return thread_map(cut_out, range(len(roots)), parallel=is_slow)


def _growth(task: GrowTask, facts: Ints, figures: Floats, stats: Floats, groups: Ints) -> Growth:
    by_class = task.problem.target.growing_weights
    nodes = Nodes(
        n_branches=facts[state.N_BRANCHES],
        attribute=facts[state.ATTRIBUTE],
        threshold=figures[state.BELOW],
        missing_branch=facts[state.MISSING_BRANCH],
        unseen_branch=facts[state.UNSEEN_BRANCH],
        saw_missing=facts[state.SAW_MISSING] > 0,
        stats=stats if by_class is None else np.round(stats / by_class, 6),
        cut=np.zeros(len(stats), np.int8),
        cut_figure=np.zeros(len(stats)),
        locked=np.zeros(len(stats), bool),
        n_codes=facts[state.N_CODES],
        group_code=groups[0],
        group_branch=groups[1],
    )
    if not task.problem.target.grows_own_stats:
        nodes = replace(nodes, stats=_tallied(nodes, task))
    return Growth(nodes, figures[state.GAIN], figures[state.WINNING_SCORE])


def _tallied(nodes: Nodes, task: GrowTask) -> Floats:
    """The objective's own stats, for nodes that hold those of the numbers that the kernel was given."""
    problem, shape = (
        task.problem.part(*task.reaching) if task.reaching else task.problem,
        Shape(nodes.n_branches),
    )
    router = Router(nodes, shape, problem.inputs, nodes.stats[:, 0].copy())
    visits, target = router.route_values(problem.values, problem.rows), task.problem.target
    weights = problem.weights[visits.position] * visits.share
    return target.filled(target.tally(shape, visits.leaf, problem.answers[visits.position], weights), shape)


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
        frontier.counted[own],
        frontier.centre[own],
        frontier.kept[own],
    )


def grow(tasks: Sequence[GrowTask], progress: Progress = SILENT) -> list[Growth]:
    """All tasks come from one table and target."""
    stop, workspaces = np.zeros(1, bool), threading.local()
    roots = [Piece(Grower(task, stop, workspaces)) for task in tasks]
    if sum(len(root.grower.task) * len(root.grower.candidates) for root in roots) < _CELLS_WORTH_THREADS:
        progress.check()
        waiting = list(roots)
        while waiting:
            waiting += waiting.pop().grow().following
    else:
        _grow_on_threads(roots, stop, progress)
    return _assembled(roots) if roots else []


def _grow_on_threads(roots: list[Piece], stop: Flags, progress: Progress) -> None:
    finished: SimpleQueue[Future[Piece]] = SimpleQueue()
    threads = thread_count()
    pool = ThreadPoolExecutor(threads, "dtengine")
    waiting, running, held = roots[::-1], 0, 0
    settled, total = 0.0, sum(len(root.grower.task) for root in roots)
    try:
        while running or waiting:
            # Newest first, and only as threads come free, so that few pieces hold copies of rows at once.
            while waiting and running < 2 * threads:
                pool.submit(waiting.pop().grow).add_done_callback(finished.put)
                running += 1
            with suppress(Empty):
                piece = finished.get(timeout=_SECONDS_BETWEEN_CHECKS).result()
                waiting += piece.following
                # Pruning needs as much again as the stats, which grow with the nodes times the classes.
                if (held := held + piece.grown[2].nbytes) > _BYTES_WORTH_A_CHECK:
                    check_memory(held, "A tree with so many nodes and classes")
                running, settled = running - 1, settled + piece.rows_settled
            progress.report(max(settled / total, 0.0))
    finally:
        stop[0] = True
        pool.shutdown(cancel_futures=True)
