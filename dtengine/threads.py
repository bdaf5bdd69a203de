"""Threads for kernels that release the GIL."""

import functools
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from typing import Any, TypeVar

from dtengine.progress import SILENT, Progress

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count() -> int:
    """BRANCHWORK_THREADS if it is set, else the cores that this process may use."""
    wanted = os.environ.get("BRANCHWORK_THREADS", "")
    if wanted.isdecimal():
        return max(1, int(wanted))
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_map(
    work: Callable[[Item], Result], items: Iterable[Item], progress: Progress = SILENT, parallel: bool = True
) -> list[Result]:
    """`work` on each item, results in order. Each call has its own pool, so calls can nest."""
    items = list(items)
    workers = min(thread_count(), len(items)) if parallel else 1
    pool = ThreadPoolExecutor(workers, "dtengine") if workers > 1 else None
    results = []
    try:
        for result in pool.map(work, items) if pool else map(work, items):
            results.append(result)
            progress.report(len(results) / len(items))
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)
    return results


class cached_property(functools.cached_property[Result]):
    """Without the lock that Python 3.11 shares among all instances, on which nested properties can deadlock."""

    def __init__(self, func: Callable[[Any], Result]) -> None:
        super().__init__(func)
        self.lock = nullcontext()
