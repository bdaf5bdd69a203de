"""Checks that the program is whole: its modules, notices, second executable and compiled kernels."""

import pkgutil
import subprocess
import sys
from contextlib import AbstractContextManager
from importlib import import_module
from pathlib import Path
from types import ModuleType

from numba.core import event

import dtengine
from desktop.notices import notices
from desktop.self_test.failure import require
from desktop.self_test.files import write_table
from dtengine.cli.main import COMMANDS
from dtengine.kernels.shipped import ShippedCache

_PATIENCE_SECONDS = 600
_OPTIONAL_PACKAGES = ("sqlalchemy", "pyspark")
"""No installer holds these."""


def import_everything() -> None:
    require(_modules("dtengine") and _modules("desktop"), "The modules cannot be listed.")
    for name in dtengine.__all__:
        getattr(dtengine, name)


def read_notices() -> None:
    text = "".join(notice.read() for notice in notices())
    require("GNU LESSER GENERAL PUBLIC LICENSE" in text, "The text of the LGPL is missing.")
    require("NumPy Developers" in text, "The licences of the Python packages are missing.")


def run_command(folder: Path) -> None:
    """On a workbook, since the command then has to start its own reader."""
    listed = _dtengine("--help")
    require(all(name in listed for name in COMMANDS), "A command is missing from --help.")
    tree = _dtengine("fit", str(write_table("workbook", folder)), "--target", "kind")
    require("size" in tree, f"No tree was printed:\n{tree}")


def watching_compiler() -> AbstractContextManager[event.RecordingListener]:
    return event.install_recorder("numba:compile")


def require_no_compiling(compiled: event.RecordingListener) -> None:
    names = {each.data["dispatcher"].__name__ for _, each in compiled.buffer}
    require(not names, f"These were compiled, not loaded: {', '.join(sorted(names))}")


def require_all_kernels() -> None:
    lacking = {
        name
        for module in _modules("dtengine.kernels")
        for name, each in vars(module).items()
        if isinstance(cache := getattr(each, "_cache", None), ShippedCache) and not cache.holds_code()
    }
    advice = "The build ships what the self-test runs, so use them in desktop/self_test/engine.py."
    require(not lacking, f"These kernels are not shipped: {', '.join(sorted(lacking))}. {advice}")


def _modules(package: str) -> list[ModuleType]:
    found = pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
    modules = []
    for name in (each.name for each in found if not each.name.endswith(".__main__")):
        try:
            modules.append(import_module(name))
        except ModuleNotFoundError as error:
            if error.name not in _OPTIONAL_PACKAGES:
                raise
    return modules


def _dtengine(*arguments: str) -> str:
    frozen = getattr(sys, "frozen", False)
    program = Path(sys.executable)
    command = [str(program.with_stem("dtengine"))] if frozen else [str(program), "-m", "dtengine.cli"]
    done = subprocess.run(
        [*command, *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=_PATIENCE_SECONDS,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    require(done.returncode == 0, f"dtengine {arguments[0]} ended with {done.returncode}:\n{done.stderr}")
    return done.stdout
