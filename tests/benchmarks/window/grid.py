"""How long the Data page takes to show, scroll, select and sort very long and very wide tables.

Run `python -m tests.benchmarks.window.grid`, with QT_QPA_PLATFORM=offscreen where there is no display.
"""

import time

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QApplication

from desktop.document.document import Document
from desktop.document.state import State
from desktop.jobs import put_ui_thread_first
from desktop.pages.data.commands import ColumnCommands
from desktop.pages.data.page import DataPage
from desktop.pages.data.sheet import Sort
from desktop.theme.style import apply_theme
from dtengine.data.column import Column
from dtengine.data.kinds import Kind, Role
from dtengine.data.steps.filters import Operator
from dtengine.data.table import Table

SHAPES = ((10_000_000, 10), (10_000, 5_000))
N_FRAMES = 60
LABELS = pd.Index([f"value {number}" for number in range(30)], dtype="str")


def random_table(rows, columns):
    random = np.random.default_rng(0)

    def column(place):
        if place % 2:
            codes = random.integers(-1, len(LABELS), rows, np.int32)
            return Column(name=f"c{place}", kind=Kind.CATEGORY, labels=LABELS, values=codes)
        return Column(name=f"c{place}", kind=Kind.NUMBER, values=random.normal(size=rows).round(4))

    return Table(tuple(map(column, range(columns))))


def timed(document, action, *arguments):
    """Milliseconds until all its work is over, and the longest that the window did not answer."""
    start = time.perf_counter()
    action(*arguments)
    longest = time.perf_counter() - start
    while True:
        time.sleep(0.001)
        turn = time.perf_counter()
        QApplication.processEvents()
        longest = max(longest, time.perf_counter() - turn)
        if document.jobs.idle:
            return f"{(time.perf_counter() - start) * 1000:.0f}", f"{longest * 1000:.0f}"


def frames(grid, bar):
    """Jumps to random places, so that no cell is drawn twice."""
    times = []
    for value in np.random.default_rng(0).integers(bar.maximum() + 1, size=N_FRAMES):
        start = time.perf_counter()
        bar.setValue(int(value))
        grid.viewport().repaint()
        times.append((time.perf_counter() - start) * 1000)
    return f"{np.median(times):.1f} a frame", f"{max(times):.0f}"


def measure(rows, columns):
    document, table = Document(), random_table(rows, columns)
    page = DataPage(document)
    page.resize(1300, 800)
    page.show()
    grid, first = page.grid, ColumnCommands(document, "c0")
    yield "Show, with headings", timed(document, document.open, "", lambda _: State(table))
    yield "Scroll down", frames(grid, grid.verticalScrollBar())
    yield "Select all", timed(document, grid.select_all)
    yield "Sort by a number", timed(document, page.feed.sort_by, Sort("c0"))
    yield "Scroll down, sorted", frames(grid, grid.verticalScrollBar())
    yield "Sort by a category", timed(document, page.feed.sort_by, Sort("c1"))
    yield "Ignore a column", timed(document, first.set_role, Role.IGNORED)
    yield "Filter", timed(document, first.keep_rows, Operator.ABOVE, ["0"])
    yield "Scroll sideways", frames(grid, grid.horizontalScrollBar())
    document.jobs.close()
    page.close()


def main():
    app = QApplication([])
    apply_theme("light")
    put_ui_thread_first(app)
    list(measure(100, 2))  # loads fonts and icons
    print("| Rows × columns | Action | ms | Longest pause, ms |\n" + "| --- " * 4 + "|")
    for rows, columns in SHAPES:
        for action, (took, pause) in measure(rows, columns):
            print(f"| {rows:,} × {columns:,} | {action} | {took} | {pause} |")


if __name__ == "__main__":
    main()
