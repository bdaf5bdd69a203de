"""Times the Tables and Attributes pages in the window. Run with `python -m tests.benchmarks.window.table_pages`."""

import gc
import os
import tempfile
from functools import partial

from PySide6.QtWidgets import QApplication

from desktop.document.document import Document
from desktop.document.state import State
from desktop.jobs import put_ui_thread_first
from desktop.widgets.crosstab.display import Cell
from desktop.window import Window
from dtengine.costs.prices import Costs, Price
from dtengine.settings import Settings
from tests.benchmarks.tables import generated, without_weights
from tests.benchmarks.window.stalls import until_idle

CASES = [
    ("1M rows, four-valued", 1_000_000, 20, 4, 2),
    ("1M rows, numeric", 1_000_000, 20, None, None),
    ("1M rows, 1,000 values and classes", 1_000_000, 5, 1000, 1000),
    ("5,000 columns", 1000, 5000, 4, 2),
]


def steps(window):
    document, pages = window.document, window.workspace.pages
    yield "Open Tables, with the best table", partial(document.show_page, "Tables")
    tables = pages["Tables"]
    for kind, names in [("bars", ("x0",)), ("bars", ("x1", "y")), ("heat", ("x2", "x3"))] + [
        (kind, ("x0", "x1", "x2")) for kind in ("bars", "heat", "mosaic")
    ]:
        tables.chart_card.prefer(kind)
        yield f"{len(names)}-way table, {kind}", partial(tables.pickers.chosen.emit, names)
    yield "A cell's rows", partial(tables.table_card.grid.select, Cell(0, 0, 0))
    yield "Open Attributes", partial(document.show_page, "Attributes")
    attributes = pages["Attributes"]
    yield "Select an attribute", partial(attributes.bars.selectRow, 2)
    yield "Move the cost weight, with a tree of one level", partial(attributes.weighing.slider.setValue, 5)


def main():
    app = QApplication([])
    put_ui_thread_first(app)
    document = Document()
    window = Window(document)
    window.resize(1440, 900)
    window.show()
    document.guard = lambda proceed, _: (
        proceed()
    )  # The prompt about unsaved changes would keep the old table.
    print("| Data | Work | On screen, ms | Longest stall, ms |\n| --- | --- | --- | --- |")
    for case, *shape in [("", 100, 5, 4, 2), *CASES]:
        table, settings = without_weights(generated(*shape)), Settings(max_depth=1, prune="none", folds=2)
        state = State(table, "y", settings=settings, costs=Costs({"x0": Price(5)}))
        until_idle(document, partial(document.open, "", lambda _, state=state: state))
        assert document.state.table is table
        gc.freeze()
        for work, act in steps(window):
            taken, stall = until_idle(document, act)
            if case:  # the first only loads the libraries
                print(f"| {case} | {work} | {taken * 1000:.0f} | {stall * 1000:.0f} |", flush=True)
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["BRANCHWORK_HOME"] = home
        main()
