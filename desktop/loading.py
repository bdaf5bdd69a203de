"""Loading the heavy libraries on workers, so that the window shows at once and never waits for them."""

from importlib import import_module
from threading import Event, Lock
from typing import Any

from dtengine.progress import Progress
from dtengine.warmup import load_kernels

_SECONDS_BETWEEN_CHECKS = 0.02

# Two threads that import one package from different ends can each be handed a half-made module.
_importing = Lock()
_loading_kernels = Lock()
_kernels_loaded = Event()


def load(name: str) -> Any:
    """The module "a.b", or the object "a.b:c"."""
    module_name, _, attribute = name.partition(":")
    with _importing:
        module = import_module(module_name)
    return getattr(module, attribute) if attribute else module


def load_engine(progress: Progress) -> None:
    """Returns once kernels can be called. Called cold, one would compile here and freeze the window."""
    while not _loading_kernels.acquire(timeout=_SECONDS_BETWEEN_CHECKS):
        progress.check()
    try:
        if not _kernels_loaded.is_set():
            load("dtengine.learners.fit")
            load_kernels(progress)
            _kernels_loaded.set()
    finally:
        _loading_kernels.release()
