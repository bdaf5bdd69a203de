"""Each feature in the real window, from the click until every job that it starts has ended."""

import os
import tempfile
from functools import partial
from unittest import mock

from PySide6.QtWidgets import QApplication, QDialog, QFileDialog

from desktop import app
from desktop.document import edits
from desktop.document.document import Document
from desktop.document.opening import open_file
from desktop.jobs import put_ui_thread_first
from desktop.theme.icons import load_icons
from desktop.window import Window
from tests.benchmarks.sweep.features import PRUNINGS, READERS, TARGET
from tests.benchmarks.window.stalls import timed, until_idle

_EXPORTS = {
    "python": ("Python function", "py"),
    "pmml": ("PMML model", "pmml"),
    "graphml": ("Graph", "graphml"),
    "dot": ("Graph", "dot"),
    "svg": ("Picture", "svg"),
    "png": ("Picture", "png"),
    "pdf": ("Picture", "pdf"),
    "json": ("Saved tree", "json"),
    "rules": ("Rule list", "txt"),
    "xlsx": ("Rule list", "xlsx"),
}


class Visit:
    def __init__(self, folder, report):
        self.folder, self.report = folder, report
        self.document = Document()
        self.window = Window(self.document)
        self.pages = self.window.workspace.pages
        self.document.guard = lambda proceed, _: proceed()
        self.problems = []
        for signal in (self.document.refused, self.document.jobs.failed):
            signal.connect(self.problems.append)

    def run(self, name, action, *arguments):
        figures = until_idle(self.document, partial(action, *arguments))
        assert not any(self.problems), self.problems
        self.report(name or "Moving between pages", *figures)

    def command(self, name, path=None):
        """A menu's command, with `path` as the answer to its file dialog."""
        answer = (str(self.folder / (path or "")), "")
        with (
            mock.patch.object(QFileDialog, "getOpenFileName", return_value=answer),
            mock.patch.object(QFileDialog, "getSaveFileName", return_value=answer),
        ):
            self.window.menus.actions[name].trigger()
        self.choose(path)

    def choose(self, path):
        if isinstance(dialog := self.dialog(), QFileDialog):
            dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
            dialog.selectedFiles = lambda: [str(self.folder / path)]
            dialog.done(QDialog.DialogCode.Accepted)

    def dialog(self):
        return next((each for each in self.window.findChildren(QDialog)[::-1] if each.isVisible()), None)

    def change(self, **settings):
        self.document.edit("Change", lambda state, _: edits.with_settings(state, settings))

    def read(self):
        document, opened = self.document, []
        document.opened.connect(lambda: opened.append(True))
        for name, extension in READERS.items():
            opened.clear()
            reading = partial(open_file, document, self.folder / f"table.{extension}", TARGET)
            self.report(f"Read {name}", *timed(reading, lambda: bool(opened)))
            self.run("Cancel the first tree", document.jobs.cancel)
        document.built = None
        reading = partial(open_file, document, self.folder / "table.csv", TARGET)
        first, _, stall = timed(
            reading, lambda: document.tree is not None, lambda: document.jobs.idle, quiet=0.1
        )
        self.report("Open a CSV file, to its first tree", first, stall)

    def look(self):
        self.run("Describe the columns", self.document.show_page, "Data")
        self.run("", self.document.show_page, "Tables")
        self.run("One 3-way table", self.pages["Tables"].pickers.chosen.emit, ("plan", "fee", TARGET))
        self.run("Rank all 3-way tables", self.pages["Tables"].finder.sizes.buttons["3"].click)
        self.run("Rank the attributes", self.document.show_page, "Attributes")
        self.run("", self.document.show_page, "Tree")

    def grow(self):
        document = self.document
        trees = {f"CART, pruned by {each}": {"method": "cart", "prune": each} for each in PRUNINGS}
        trees |= {"C4.5": {"method": "c45", "prune": None}, "The default tree": {"method": "auto"}}
        for name, settings in trees.items():
            shown = document.tree
            grown, _, stall = timed(
                partial(self.change, **settings),
                lambda shown=shown: self.pages["Tree"].viewer.tree is document.tree is not shown,
                lambda: document.jobs.idle,
                quiet=0.1,
            )
            self.report(name, grown, stall)
        self.run("", document.select_node, 0)
        self.run("Prune a node by hand", self.pages["Tree"].inspector.commands.prune.trigger)
        self.run("Undo", self.command, "Undo")

    def judge(self):
        self.run("Rank the segments", self.document.show_page, "Segments")
        self.run("Prune the rules", self.pages["Segments"].tabs.buttons["pruned"].click)
        self.run("Evaluate", self.document.show_page, "Evaluate")
        page = self.pages["Evaluate"]
        studies = [page.importance, page.learning, page.stability, page.baselines]
        for name, study in zip(("importance", "learning_curve", "stability", "rivals"), studies, strict=True):
            page.tabs.buttons[study.title].click()
            self.run(f"Study: {name}", study.start.click)
        self.run("Best of samples", self.command, "Best of several samples")
        self.dialog().reject()
        self.run("Add a fifth more rows", self.command, "Add rows from a file", "more.csv")
        self.dialog().reject()

    def deliver(self):
        self.run("", self.document.show_page, "Tree")
        scoring = until_idle(self.document, partial(self.command, "Score a file", "table.csv"))
        saving = until_idle(self.document, lambda: (self.dialog().save.click(), self.choose("scored.csv")))
        self.report("Score a CSV file", scoring[0] + saving[0], max(scoring[1], saving[1]))
        self.dialog().reject()
        self.run("Export sql", self.command, "SQL query")
        self.dialog().reject()
        for name, (command, extension) in _EXPORTS.items():
            self.run(f"Export {name}", self.command, command, f"export.{extension}")
        self.run("", self.command, "Report for a manager")
        self.dialog().save.click()
        self.run("Report as PDF", self.choose, "report.pdf")
        self.dialog().reject()
        self.run("Save a project", self.command, "Save as", "window.branchwork")
        document, shown = self.document, self.document.tree
        opening = partial(open_file, document, self.folder / "window.branchwork")
        self.report("Open a project", *timed(opening, lambda: document.tree not in (None, shown)))
        self.run("", document.show_page, "Costs")
        from desktop.document.cost_edits import take_prices
        from dtengine.costs.files import read_costs

        read = partial(read_costs, self.folder / "prices.csv")
        self.run(
            "The cost frontier",
            document.edit,
            "Prices",
            take_prices(read, False),
        )


def measure(folder, report):
    with tempfile.TemporaryDirectory() as os.environ["BRANCHWORK_HOME"]:
        put_ui_thread_first(QApplication([]))
        load_icons()
        visit = Visit(folder, report)
        visit.window.resize(1440, 900)
        visit.window.show()
        visit.run("Start up", app.warm_up, visit.window)
        for part in (visit.read, visit.look, visit.grow, visit.judge, visit.deliver):
            part()
        visit.document.jobs.close()
