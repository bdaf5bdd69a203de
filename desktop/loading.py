"""Loading the heavy libraries on workers, so that the window shows at once and never waits for them."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Lock, RLock

from dtengine.progress import Progress
from dtengine.warmup import compile_kernels, load_kernels

_SECONDS_BETWEEN_CHECKS = 0.02

_importing = RLock()
_loading_kernels = Lock()
_kernels_loaded = Event()


@contextmanager
def importing() -> Iterator[None]:
    """Goes round each import on a worker, as a `with` block or a decorator.

    Two threads that import one package from different ends can each be handed a half-made module.
    """
    with _importing:
        yield


def load_engine(progress: Progress) -> None:
    """Returns once kernels can be called. Called cold, one would compile here and freeze the window."""
    while not _loading_kernels.acquire(timeout=_SECONDS_BETWEEN_CHECKS):
        progress.check()
    try:
        if not _kernels_loaded.is_set():
            compile_kernels(progress)
            with importing():
                import dtengine.learners.fit  # noqa: F401
            load_kernels(progress)
            _kernels_loaded.set()
    finally:
        _loading_kernels.release()
