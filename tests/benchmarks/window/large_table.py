"""Times opening a Parquet file that stays in place: `python -m tests.benchmarks.window.large_table FOLDER [ROWS]`.

The file, of 100 million rows unless ROWS is given, is written to FOLDER once.
"""

import os
import sys
import tempfile
from functools import partial

from PySide6.QtWidgets import QApplication

from desktop.app import warm_up
from desktop.document.document import Document
from desktop.document.opening import open_file
from desktop.jobs import put_ui_thread_first
from desktop.window import Window
from dtengine.data import limits
from tests.benchmarks.large import written
from tests.benchmarks.window.stalls import timed, until_idle


def main(folder, rows=100_000_000):
    path = written(folder, int(rows))
    limits.MAX_ROWS = min(limits.MAX_ROWS, int(rows) - 1)
    app = QApplication([])
    put_ui_thread_first(app)
    document = Document()
    window = Window(document)
    window.show()
    until_idle(document, partial(warm_up, window))
    *moments, stall = timed(
        partial(open_file, document, path, "left"),
        lambda: document.tree is not None,
        lambda: document.state.model is not None,
        lambda: document.state.validated,
    )
    print("| On screen | Seconds |\n| --- | --- |")
    for what, seconds in zip(("A first tree", "The tree", "Exact counts, validated"), moments, strict=True):
        print(f"| {what} | {seconds:.1f} |")
    print(f"| Longest stall | {stall:.2f} |")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["BRANCHWORK_HOME"] = home
        main(*sys.argv[1:])
