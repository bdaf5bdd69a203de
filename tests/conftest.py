import faulthandler
import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.servers"]

# No test touches the keyring of whoever runs it.
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


_STDERR = pytest.StashKey[int]()


def pytest_configure(config):
    """Before any workers start: they share the cores, and must not each compile the kernels."""
    config.stash[_STDERR] = os.dup(2)  # before it is captured
    if workers := getattr(config.option, "numprocesses", None):
        from dtengine.threads import thread_count
        from dtengine.warmup import compile_kernels

        compile_kernels()
        # At least two, so that the engine's threaded paths are still the ones tested.
        os.environ.setdefault("BRANCHWORK_THREADS", str(max(thread_count() // workers, 2)))
        for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
            os.environ.setdefault(name, "1")


@pytest.hookimpl(trylast=True)
def pytest_exception_interact(node):
    """pytest drops its timeout at a failure, though the teardown of a failed test is the likeliest to hang."""
    config = node.config
    seconds = float(config.getini("faulthandler_timeout"))
    if seconds and isinstance(node, pytest.Item) and not config.getoption("usepdb"):
        faulthandler.dump_traceback_later(seconds, exit=True, file=config.stash[_STDERR])


def pytest_make_parametrize_id(val, argname):
    """Packed files hold the time, and every worker must give a test the same name."""
    return argname if isinstance(val, bytes) else None


def pytest_collection_finish():
    gc.freeze()  # or every full collection would visit all the libraries' objects


@pytest.fixture(scope="session")
def corpus():
    """The folder of public tables, costs and formats, which is not part of the project."""
    folder = os.environ.get("BRANCHWORK_CORPUS")
    if not folder:
        pytest.skip("BRANCHWORK_CORPUS is not set")
    return Path(folder)
