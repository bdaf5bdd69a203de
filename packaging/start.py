"""What both frozen programs, `branchwork` and `dtengine`, run."""

import os
import sys
from pathlib import Path

from platformdirs import user_cache_path

from dtengine.data.read.options import WORKER_FLAG


def main() -> int:
    _spare_other_programs()
    # matplotlib's list of fonts goes where the uninstaller finds it, and the user's own styles stay out.
    os.environ["MPLCONFIGDIR"] = str(user_cache_path("Branchwork", appauthor=False) / "matplotlib")
    if sys.argv[1:] == [WORKER_FLAG]:
        from dtengine.data.read.formats.isolated import serve

        serve()
        return 0
    if Path(sys.executable).stem.lower() == "dtengine":
        from dtengine.cli.main import main as command

        return command()
    if sys.argv[1:] == ["--self-test"]:
        from desktop.self_test.runner import main as self_test

        return self_test()
    from desktop.app import main as window

    return window()


def _spare_other_programs() -> None:
    """A browser or file manager that is started from here must not load the bundle's libraries."""
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if users_own := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = users_own
        os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # so that our own children find them again


if __name__ == "__main__":
    sys.exit(main())
