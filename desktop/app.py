"""The `branchwork` command."""

import argparse
import builtins
import gc
import multiprocessing
import signal
import sys
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from desktop.dialogs.errors import ErrorDialog, start_log
from desktop.document.document import Document
from desktop.document.opening import open_file
from desktop.jobs import put_ui_thread_first
from desktop.loading import importing, load_engine
from desktop.pages.page import Page
from desktop.pages.registry import FIRST_PAGE, PAGES
from desktop.theme.icons import app_icon, load_icons
from desktop.window import Window
from dtengine.kernels.digest import COMPILING
from dtengine.progress import Progress
from dtengine.warmup import kernels_are_compiled


class Application(QApplication):
    file_opened = Signal(object)
    """macOS hands over a double-clicked file in this way, and not as an argument."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_opened.emit(Path(event.file()))
            return True
        return super().event(event)


def main() -> int:
    multiprocessing.freeze_support()
    arguments = _arguments()
    # PySide reads the source of every module that is imported, for a feature that is not used here.
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's event loop would swallow Ctrl+C
    app = Application(sys.argv)  # or macOS would also send each argument as a file
    app.setApplicationName("Branchwork")
    app.setDesktopFileName("branchwork")
    app.setWindowIcon(app_icon())
    load_icons()
    start_log()
    put_ui_thread_first(app)
    document = Document()
    window = Window(document)
    ErrorDialog(window).catch_all()
    app.file_opened.connect(partial(open_file, document))
    if arguments.file:
        open_file(document, arguments.file, arguments.target)
    window.show()
    window.recovery.look()
    warm_up(window)
    return app.exec()


def warm_up(window: Window) -> None:
    """Get ready for the first tree while the user is still choosing a file."""
    label = "" if kernels_are_compiled() else COMPILING
    window.document.jobs.run(
        "warm-up", _load_for_first_tree, partial(window.workspace.make_page, FIRST_PAGE), label
    )


def _load_for_first_tree(progress: Progress) -> type[Page]:
    load_engine(progress)
    with importing():
        import dtengine.data.read.reader
        import dtengine.project.saved_tree  # noqa: F401
    page = PAGES[FIRST_PAGE].load()
    # The libraries would make each full collection a stall. Only this once, so later work is always collected.
    gc.freeze()
    return page


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="branchwork", description="A workbench for decision trees.")
    parser.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help="a table, a project or a saved tree"
    )
    parser.add_argument("--target", metavar="NAME", help="the column to predict")
    arguments = parser.parse_args()
    if arguments.target is not None and not arguments.file:
        parser.error("--target needs a FILE to find the column in")
    return arguments
