"""Compiling the kernels once, ahead of the work that needs them. Light to import."""

import gc
import hashlib
import logging
import multiprocessing
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from dtengine.kernels.digest import COMPILING, kernels_are_shipped, source_digest
from dtengine.progress import SILENT, Progress

_KERNELS = Path(__file__).with_name("kernels")
_EXPECTED_SECONDS = 12.0
_ROWS = {"x": [0.5, 1.5, 0.5, 2.5], "y": list("abab"), "z": list("ccdc")}
_SECONDS_BETWEEN_REPORTS = 0.1


def kernels_are_compiled() -> bool:
    return kernels_are_shipped() or _marker().exists()


def load_kernels(progress: Progress = SILENT) -> None:
    """So that no later work waits for them."""
    _run_grower()
    progress.check()
    _run_tree_kernels()


def compile_kernels(progress: Progress = SILENT) -> None:
    """Compiling holds the GIL for seconds on end, so other processes do it and this one loads their cache."""
    if kernels_are_compiled():
        return
    context = multiprocessing.get_context("spawn")
    # The grower takes longer than all the others together.
    shares = [_run_grower], [_run_tree_kernels, _run_table_kernels]
    workers = [context.Process(target=_run_quietly, args=share, daemon=True) for share in shares]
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
    """It lies with numba's cache where it can, so that whatever removes the one removes the other."""
    digests = source_digest(_KERNELS), source_digest(_KERNELS / "grower")
    identity = hashlib.sha256(repr((str(_KERNELS), sys.version, version("numba"), digests)).encode())
    usual = _KERNELS / "__pycache__"
    if not os.access(usual if usual.exists() else _KERNELS, os.W_OK):
        usual = user_cache_path("Branchwork", appauthor=False)
    return Path(os.environ.get("NUMBA_CACHE_DIR") or usual) / f"compiled-{identity.hexdigest()[:16]}"


def _run_quietly(*works: Callable[[], None]) -> None:
    logging.disable()  # whoever waits has said so
    gc.disable()
    for work in works:
        work()


def _run_grower() -> None:
    import pandas as pd

    from dtengine.learners.fit import fit

    fit(pd.DataFrame(_ROWS).drop(columns="x"), "y", method="cart", prune="none")


def _run_tree_kernels() -> None:
    """On CHAID's trees, which need no grower."""
    import numpy as np
    import pandas as pd

    from dtengine.graph.layout import tidy_layout
    from dtengine.grow.problem import Problem
    from dtengine.grow.tally import recounted
    from dtengine.kernels.binning import take_rows
    from dtengine.kernels.route import EVERY_BRANCH
    from dtengine.kernels.shape import shrink_downward
    from dtengine.learners.fit import fit
    from dtengine.prune.path import limit_leaves
    from dtengine.prune.pessimistic import prune_pessimistic
    from dtengine.rules.prune import prune_rules
    from dtengine.settings import Settings

    frame, problem = pd.DataFrame(_ROWS), Problem.of(pd.DataFrame(_ROWS), "y", Settings(method="c45"))
    numeric = fit(frame, "x", method="chaid", task="regression", max_p=1, min_leaf=1)
    tree = fit(frame, "y", method="chaid", aim="classes", max_p=1, min_leaf=1)
    for each in (numeric, tree):
        each.test_at(0)
        each.predict(frame)
        recounted(each, Problem.of(frame, each.target.name, Settings(task=each.target.task)))
    shared = np.full(len(tree), EVERY_BRANCH, np.int32)
    replace(tree, nodes=replace(tree.nodes, missing_branch=shared)).route(frame.shift())
    shrink_downward(tree.shape.parent, np.ones(len(tree)), 1.0, np.ones((len(tree), 1)))
    bins = problem.binned.inputs(False).bins
    take_rows(bins, problem.rows, np.empty_like(bins))
    tidy_layout(tree)
    limit_leaves(tree, 1)
    prune_pessimistic(tree, problem)
    prune_rules(tree, frame)


def _run_table_kernels() -> None:
    from dtengine.stats.rank_tables import warm_up

    warm_up()
