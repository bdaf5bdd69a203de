"""How soon the inspector is filled at a million rows, and the longest that the window stalls meanwhile.

Run `python -m tests.benchmarks.window.inspector [ROWS]`, with QT_QPA_PLATFORM=offscreen where there is no display.
"""

import gc
import sys

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QApplication

from desktop.document.document import Document
from desktop.document.state import State
from desktop.jobs import put_ui_thread_first
from desktop.pages.tree.page import TreePage
from desktop.theme.style import apply_theme
from dtengine.data.table import Table
from dtengine.settings import Settings
from tests.benchmarks.window.stalls import timed

N_NUMBERS, N_CATEGORIES = 16, 4


def table_of(rows):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({f"x{i}": random.normal(size=rows) for i in range(N_NUMBERS)})
    for i in range(N_CATEGORIES):
        frame[f"c{i}"] = pd.Categorical.from_codes(random.integers(0, 8, rows), list("abcdefgh"))
    signal = frame.x0 + frame.x1 * frame.x2 + frame.c0.isin(["a", "d"]) + random.normal(size=rows)
    return Table.from_frame(frame.assign(y=pd.Categorical.from_codes((signal > 0) * 1, ["no", "yes"])))


def main():
    app, rows = QApplication([]), int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    apply_theme("light")
    put_ui_thread_first(app)
    document, table = Document(), table_of(rows)
    page = TreePage(document)
    page.resize(1300, 800)
    page.show()
    splits, settings = page.inspector.splits, Settings(method="cart", max_depth=6, folds=2)
    gc.freeze()

    def is_idle():
        return document.jobs.idle

    def is_filled():
        return splits.competitors.listed and splits.chart.histogram

    def report(name, *figures):
        print(f"| {name} | " + " | ".join(f"{each * 1000:.0f}" for each in figures) + " |", flush=True)

    timed(lambda: document.open("Opening", lambda _: State(table, "y", settings=settings)), is_idle)
    tree = document.tree
    print(
        f"| Selecting, of {rows:,} rows | Filled, ms | Exact, ms | Longest stall, ms |\n" + "| --- " * 4 + "|"
    )
    for node in reversed(tree.shape.path(int(tree.shape.depth.argmax()))):
        figures = timed(lambda node=node: document.select_node(node), is_filled, is_idle)
        report(f"{tree.counts[node]:,.0f} rows", *figures)

    print("\n| Editing | On screen, ms | Longest stall, ms |\n" + "| --- " * 3 + "|")
    edits = {
        "Drag the size curve": lambda: page.sizes.chart.moved.emit(4),
        "Move the root's threshold": lambda: splits.chart.cut.emit(0.5),
        "Prune the root": page.inspector.commands.prune.trigger,
        "Grow the root": page.inspector.commands.grow.trigger,
    }
    for name, edit in edits.items():
        shown = page.viewer.tree
        report(name, *timed(edit, lambda shown=shown: page.viewer.tree is not shown))
        timed(page.sizes.chart.released.emit, is_idle)
    document.jobs.close()


if __name__ == "__main__":
    main()
