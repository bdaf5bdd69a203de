"""Runs the checks in a scratch folder, away from the user's own preferences and files."""

import os
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtWidgets import QApplication

from desktop.jobs import put_ui_thread_first
from desktop.self_test import bundle, databases, engine, files
from desktop.self_test.tour import Tour
from dtengine.data.database.address import SYSTEMS
from dtengine.data.read.options import FORMATS as READ_FORMATS
from dtengine.export.formats import FORMATS as EXPORT_FORMATS
from dtengine.kernels.digest import kernels_are_shipped
from dtengine.kernels.shipped import is_recording
from dtengine.samples import SAMPLES

Check = tuple[str, Callable[[], object]]


def main() -> int:
    app = QApplication(sys.argv[:1])
    put_ui_thread_first(app)
    with TemporaryDirectory(prefix="branchwork-", ignore_cleanup_errors=True) as scratch:
        os.environ["BRANCHWORK_HOME"] = scratch
        return run(_checks(Path(scratch)))


def run(checks: Iterable[Check]) -> int:
    """Prints how each check went, and returns the exit code. An error in a slot or a job counts too."""
    passed = failed = 0
    errors: list[BaseException] = []
    usual_hook, sys.excepthook = sys.excepthook, lambda _kind, error, _trace: errors.append(error)
    try:
        for name, check in checks:
            try:
                check()
            except Exception as error:
                errors.append(error)
            details = "".join(line for error in errors for line in traceback.format_exception(error))
            _say(f"FAILED  {name}\n{details}" if errors else f"ok      {name}")
            passed, failed = passed + (not errors), failed + bool(errors)
            errors.clear()
    finally:
        sys.excepthook = usual_hook
    _say(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


def _say(line: str) -> None:
    print(line.encode("ascii", "backslashreplace").decode(), flush=True)  # a console may take nothing else


def _checks(folder: Path) -> Iterator[Check]:
    with bundle.watching_compiler() as compiled:
        yield "modules", bundle.import_everything
        yield "notices", bundle.read_notices
        for name in READ_FORMATS:
            yield f"read {name}", partial(files.read_back, name, folder)
        for name in SYSTEMS:
            yield f"driver for {name}", partial(databases.use_driver, name, folder)
        yield "keyrings", databases.find_keyrings
        for name in EXPORT_FORMATS:
            yield f"export {name}", partial(files.export, name, folder)
        yield "reports", partial(files.write_reports, folder)
        yield "score a file", partial(files.score, folder)
        yield "compute a column", files.compute_a_column
        yield "save and reopen a project", partial(files.reopen_project, folder)
        for sample in SAMPLES:
            yield f"methods on {sample.name}", partial(engine.use_every_method, sample)
        yield "search for tables", engine.search_tables
        yield "evaluation", engine.evaluate_in_full
        yield "the dtengine command", partial(bundle.run_command, folder)
        tour = Tour(folder)
        yield from tour.checks()
        tour.close()
    if kernels_are_shipped():
        yield "every kernel is shipped", bundle.require_all_kernels
        if not is_recording():
            yield "nothing was compiled", partial(bundle.require_no_compiling, compiled)
