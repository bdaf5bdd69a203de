"""The only bridge between threads and Qt. Work runs on a pool; its outcome arrives on the UI thread."""

import gc
import os
import sys
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from dtengine.errors import Cancelled, DataError
from dtengine.progress import Progress

Result = TypeVar("Result")

STOPPED = "The work was stopped before it was done."

_MOST_THREADS = 16
_WORKERS_NICENESS = 5
_SWITCH_SECONDS = 0.0001
_GARBAGE_INTERVAL_MS, _CPU_SECONDS_AT_REST = 500, 0.025
_LONGEST_HOLD_SECONDS = 0.15
_UNTIL_DRAWN_MS = 3
_OUT_OF_MEMORY = "There is not enough memory for this. Close other programs, or use fewer rows or columns."


class _Hold:
    """Keeps the workers still while a result is shown. Sharing the GIL with them takes three times as long."""

    def __init__(self) -> None:
        self._over, self._deadline = Event(), 0.0

    def begin(self) -> None:
        self._deadline = time.monotonic() + _LONGEST_HOLD_SECONDS
        self._over.clear()

    def end(self) -> None:
        self._over.set()

    def wait(self) -> None:
        if not self._over.is_set():
            self._over.wait(self._deadline - time.monotonic())


_hold = _Hold()


class _HeldProgress(Progress):
    def check(self) -> None:
        _hold.wait()
        super().check()


@dataclass(eq=False)
class Job:
    key: Hashable
    label: str
    on_done: Callable[[Any], object]
    on_stop: Callable[[str], object]
    message: str = ""
    done: float = 0.0
    """Its worker writes this and the message, and the status bar polls them."""

    def __post_init__(self) -> None:
        self.progress = _HeldProgress(self._hear)

    def _hear(self, done: float, message: str) -> None:
        self.done, self.message = done, message


class Jobs(QObject):
    changed = Signal()
    """A job began or ended."""
    failed = Signal(str)
    """The message of a DataError from a job that has no `on_stop` of its own."""
    written = Signal(object)
    """`write` has made the file at this path."""
    _ended = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._pool = ThreadPoolExecutor(_MOST_THREADS, "job", _give_way)
        self._wanted: dict[Hashable, Job] = {}
        self._running: dict[Future[Any], Job] = {}
        self._closed = False
        self._after_writing: Callable[[], object] | None = None
        self._drawn = QTimer(self, interval=_UNTIL_DRAWN_MS, singleShot=True)
        self._drawn.timeout.connect(_hold.end)
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def idle(self) -> bool:
        """Whether every job, cancelled ones too, has ended and been delivered."""
        return not self._running

    @property
    def activities(self) -> list[Job]:
        """The jobs that the user sees and may cancel, oldest first."""
        return [job for job in self._wanted.values() if job.label]

    @property
    def is_writing(self) -> bool:
        return any(isinstance(key, Path) for key in self._wanted)

    def is_running(self, key: Hashable) -> bool:
        return key in self._wanted

    def run(
        self,
        key: Hashable,
        work: Callable[[Progress], Result],
        on_done: Callable[[Result], object],
        label: str = "",
        on_stop: Callable[[str], object] | None = None,
    ) -> None:
        """Start `work`, which must touch no Qt object, in place of any job with the same key.

        A job with a label shows in the status bar and obeys its Cancel. `on_stop` hears why there is no
        result: a message for the user, or "" after Cancel or a bug. A replaced job calls nothing.
        """
        if self._closed:
            return
        self.drop(key)
        job = self._wanted[key] = Job(key, label, on_done, on_stop or self.report)
        future = self._pool.submit(_after_hold, work, job.progress)
        self._running[future] = job
        future.add_done_callback(self._ended.emit)
        self.changed.emit()

    def write(
        self, path: Path, work: Callable[[Progress], object], on_stop: Callable[[str], object] | None = None
    ) -> None:
        """Start `work`, which makes this file. The path is its key, and the window does not close before it ends."""

        def finish(_: object) -> None:
            self.written.emit(path)
            if self._after_writing and not self.is_writing:
                proceed, self._after_writing = self._after_writing, None
                proceed()

        def stop(message: str) -> None:
            self._after_writing = None
            (on_stop or self.report)(message)

        self.run(path, work, finish, f"Saving {path.name}", stop)

    def after_writing(self, proceed: Callable[[], object]) -> None:
        """Call `proceed` once the files that are being written are whole, and never if one of them is not."""
        self._after_writing = proceed

    def report(self, message: str) -> None:
        """The usual `on_stop`."""
        if message:
            self.failed.emit(message)

    def drop(self, key: Hashable) -> None:
        """Stop a job whose result is no longer wanted, calling neither `on_done` nor `on_stop`."""
        if job := self._wanted.pop(key, None):
            job.progress.cancel()
            if isinstance(key, Path):
                self._after_writing = None
            self.changed.emit()

    def drop_all(self) -> None:
        """But those that write a file."""
        for key in [key for key in self._wanted if not isinstance(key, Path)]:
            self.drop(key)

    def cancel(self) -> None:
        """Stop every job that the user can see."""
        stopped = self.activities
        for job in stopped:
            self.drop(job.key)
        for job in stopped:
            job.on_stop("")

    def close(self) -> None:
        """Stop every job and join its thread."""
        self._closed = True
        _hold.end()
        for key in list(self._wanted):
            self.drop(key)
        self._pool.shutdown(cancel_futures=True)

    def _deliver(self, future: Future[Any]) -> None:
        job = self._running.pop(future)
        _hold.begin()
        try:
            if self._wanted.get(job.key) is job:
                del self._wanted[job.key]
                self._conclude(job, future)
        finally:
            self.changed.emit()
            self._drawn.start()

    def _conclude(self, job: Job, future: Future[Any]) -> None:
        match future.exception():
            case None:
                job.on_done(future.result())
            case Cancelled():
                job.on_stop("")
            case DataError() as error:
                job.on_stop(str(error))
            case MemoryError():
                job.on_stop(_OUT_OF_MEMORY)
            case bug:
                job.on_stop("")
                raise bug


def _after_hold(work: Callable[[Progress], Result], progress: Progress) -> Result:
    _hold.wait()
    return work(progress)


def _give_way() -> None:
    """Linux would share the cores evenly among the busy threads. Those that this one starts give way too."""
    if sys.platform == "linux":  # elsewhere it would slow the whole process
        os.nice(_WORKERS_NICENESS)


def put_ui_thread_first(owner: QObject) -> None:
    """Call it at launch. It also takes over from Python's collector, which could destroy a Qt object on a worker."""
    # Each call into Qt may let the GIL go, and then waits this long for a busy worker to give it back.
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.disable()
    gc.freeze()  # What has been imported lasts for good, and would make each full collection a stall.
    timer = QTimer(owner, interval=_GARBAGE_INTERVAL_MS)
    timer.timeout.connect(_Collector(timer).collect)
    timer.start()


class _Collector(QObject):
    """A full collection visits all that the pages' libraries hold, so it waits until nothing is going on."""

    _cpu_seconds = 0.0

    def collect(self) -> None:
        is_at_rest = time.process_time() - self._cpu_seconds < _CPU_SECONDS_AT_REST
        counts, thresholds = gc.get_count(), gc.get_threshold()
        if due := [each for each in range(2 + is_at_rest) if counts[each] > thresholds[each]]:
            gc.collect(due[-1])
        self._cpu_seconds = time.process_time()
