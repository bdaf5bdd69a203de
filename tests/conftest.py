import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """Before any workers start: they share the cores, and must not each compile the kernels."""
    if workers := getattr(config.option, "numprocesses", None):
        from dtengine.threads import thread_count
        from dtengine.warmup import kernels_are_compiled, load_kernels

        if not kernels_are_compiled():
            load_kernels()
        # At least two, so that the engine's threaded paths are still the ones tested.
        os.environ.setdefault("BRANCHWORK_THREADS", str(max(thread_count() // workers, 2)))
        for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
            os.environ.setdefault(name, "1")


def pytest_collection_finish():
    gc.freeze()  # or every full collection would visit all the libraries' objects


@pytest.fixture(scope="session")
def corpus():
    """The folder of public tables, costs and formats, which is not part of the project."""
    folder = os.environ.get("BRANCHWORK_CORPUS")
    if not folder:
        pytest.skip("BRANCHWORK_CORPUS is not set")
    return Path(folder)
