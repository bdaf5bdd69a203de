"""Compiling the kernels once, ahead of the work that needs them. Light to import."""

import hashlib
import multiprocessing
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from dtengine.kernels.digest import kernels_are_shipped, source_digest
from dtengine.progress import SILENT, Progress

COMPILING = "Preparing the engine for this computer. This happens once and takes about 20 seconds."

_KERNELS = Path(__file__).with_name("kernels")
_EXPECTED_SECONDS = 20.0
_SECONDS_BETWEEN_REPORTS = 0.1


def kernels_are_compiled() -> bool:
    return kernels_are_shipped() or _marker().exists()


def load_kernels(progress: Progress = SILENT) -> None:
    """Compiling holds the GIL for seconds on end, so other processes do it and this one loads their cache."""
    if not kernels_are_compiled():
        _compile_elsewhere(progress)
    progress.check()
    _run_tree_kernels()


def _compile_elsewhere(progress: Progress) -> None:
    context = multiprocessing.get_context("spawn")
    workers = [context.Process(target=work, daemon=True) for work in (_run_tree_kernels, _run_table_kernels)]
    waited = 0.0
    try:
        for worker in workers:
            worker.start()
        for worker in workers:
            while worker.is_alive():
                progress.report(min(waited / _EXPECTED_SECONDS, 0.95), COMPILING)
                worker.join(_SECONDS_BETWEEN_REPORTS)
                waited += _SECONDS_BETWEEN_REPORTS
    finally:
        for worker in workers:
            if worker.is_alive():
                worker.kill()
                worker.join()
    if all(worker.exitcode == 0 for worker in workers):
        # Without the marker, the next launch only checks the cache again.
        with suppress(OSError):
            _marker().parent.mkdir(parents=True, exist_ok=True)
            _marker().touch()


def _marker() -> Path:
    identity = [
        str(_KERNELS),
        sys.version,
        version("numba"),
        source_digest(_KERNELS),
        source_digest(_KERNELS / "grower"),
    ]
    return (
        user_cache_path("Branchwork", appauthor=False)
        / "compiled"
        / hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
    )


def _run_tree_kernels() -> None:
    import pandas as pd

    from dtengine.graph.layout import tidy_layout
    from dtengine.learners.fit import fit
    from dtengine.rules.prune import warm_up

    frame = pd.DataFrame({"x": [0.5, 1.5, 0.5, 2.5], "y": list("abab")})
    warm_up()
    fit(frame, "x", method="cart", task="regression", folds=2)
    fit(frame, "y", method="chaid", max_p=1).test_at(0)
    tidy_layout(tree := fit(frame, "y", method="c45", min_leaf=1))
    tree.predict(frame)


def _run_table_kernels() -> None:
    from dtengine.stats.rank_tables import warm_up

    warm_up()
