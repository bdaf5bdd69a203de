"""How soon the Segments page is redrawn when its cut-off moves, for few rows and for many.

Run `python -m tests.benchmarks.window.segments [ROWS]`, with QT_QPA_PLATFORM=offscreen where there is no display.
"""

import sys
import time

import numpy as np
from PySide6.QtWidgets import QApplication

from desktop.document.document import Document
from desktop.document.state import State
from desktop.jobs import put_ui_thread_first
from desktop.pages.segments.page import SegmentsPage
from desktop.theme.style import apply_theme
from dtengine.decide.policy import Policy
from dtengine.settings import Settings
from tests.benchmarks.window.inspector import table_of
from tests.benchmarks.window.stalls import timed

SETTINGS = Settings(method="cart", max_depth=6, prune="none")
POLICY = Policy("y", "yes", {"mean": "avg(x3)"}, worths={"Accept": {"no": "10 + x4", "yes": "-12"}})


def measure(app, rows):
    document, table = Document(), table_of(rows)
    page = SegmentsPage(document)
    page.resize(1144, 610)
    page.show()
    state = State(table, "y", settings=SETTINGS, policy=POLICY)
    timed(lambda: document.open("Opening", lambda _: state), lambda: document.jobs.idle)
    moves = []
    for cut in range(1, len(page.decision.segments)):
        start = time.perf_counter()
        page.view.dragged.emit(cut)
        app.processEvents()
        moves.append(time.perf_counter() - start)
    kept, stall = timed(page.view.dropped.emit, lambda: page.decision.cut == cut)
    figures = (np.median(moves), max(moves), kept, stall)
    print(f"| {rows:,} | {len(moves) + 1} | " + " | ".join(f"{each * 1000:.0f}" for each in figures) + " |")
    document.jobs.close()
    page.close()


def main():
    app = QApplication([])
    apply_theme("light")
    put_ui_thread_first(app)
    print("| Rows | Segments | Median move, ms | Slowest move, ms | Letting go, ms | Longest stall, ms |")
    print("| --- " * 6 + "|")
    for rows in (10_000, int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000):
        measure(app, rows)


if __name__ == "__main__":
    main()
