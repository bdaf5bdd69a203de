"""Each feature in the real window, from the click until every job that it starts has ended."""

import os
import tempfile
from functools import partial
from unittest import mock

from PySide6.QtWidgets import QApplication, QDialog, QFileDialog

from desktop import app
from desktop.document import edits, policy_edits
from desktop.document.document import Document
from desktop.document.opening import open_file, open_source
from desktop.jobs import put_ui_thread_first
from desktop.theme.icons import load_icons
from desktop.window import Window
from dtengine.settings import Settings
from tests.benchmarks.sweep import features
from tests.benchmarks.sweep.features import EVENT, PRUNINGS, READERS, TARGET
from tests.benchmarks.window.stalls import timed, until_idle

_CHANGE_THE_TABLE = ("steps", "database", "large")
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
        self.problems, self.file = [], None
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

    def start_from(self, file, target):
        """With its tree settled."""
        if self.file != file:
            self.file = file
            self.run(
                f"Open {file}, until its tree is validated",
                open_file,
                self.document,
                self.folder / file,
                target,
            )

    def until_shown(self, name, action, is_validated=True):
        """Stalls count until the tree is validated, or else for a second more."""
        document, shown = self.document, self.document.tree
        grown, _, stall = timed(
            action,
            lambda: self.pages["Tree"].viewer.tree is document.tree is not shown,
            lambda: document.jobs.idle or not is_validated,
            quiet=0.1 if is_validated else 1,
        )
        assert not any(self.problems), self.problems
        self.report(name, grown, stall)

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
        self.file = "table.csv"

    def look(self):
        self.run("Describe the columns", self.document.show_page, "Data")
        self.run("", self.document.show_page, "Tables")
        self.run("One 3-way table", self.pages["Tables"].pickers.chosen.emit, ("plan", "fee", TARGET))
        self.run("Rank all 3-way tables", self.pages["Tables"].finder.sizes.buttons["3"].click)
        self.run("Rank the attributes", self.document.show_page, "Attributes")
        self.run("", self.document.show_page, "Tree")

    def grow(self):
        document = self.document
        self.run("", document.show_page, "Tree")
        trees = {f"CART, pruned by {each}": {"method": "cart", "prune": each} for each in PRUNINGS}
        trees |= {"C4.5": {"method": "c45", "prune": None}, "The default tree": {"method": "auto"}}
        for name, settings in trees.items():
            self.until_shown(name, partial(self.change, **settings))
        self.run("", document.select_node, 0)
        self.run("Prune a node by hand", self.pages["Tree"].inspector.commands.prune.trigger)
        self.run("Undo", self.command, "Undo")

    def judge(self):
        self.run("Rank the segments", self.document.show_page, "Segments")
        self.run("Prune the rules", self.pages["Segments"].tabs.buttons["pruned"].click)
        self.run("Evaluate", self.document.show_page, "Evaluate")
        page = self.pages["Evaluate"]
        studies = {"importance": page.importance, "learning_curve": page.learning, "rivals": page.baselines}
        for name, study in studies.items():
            self.study(name, study)
        self.run("Best of samples", self.command, "Best of several samples")
        self.dialog().reject()
        self.run("Add a fifth more rows", self.command, "Add rows from a file", "more.csv")
        self.dialog().reject()

    def study(self, name, study):
        self.pages["Evaluate"].tabs.buttons[study.title].click()
        self.run(f"Study: {name}", study.start.click)

    def stability(self):
        self.run("", self.document.show_page, "Evaluate")
        self.study("stability", self.pages["Evaluate"].stability)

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

    def costs(self):
        from desktop.document.cost_edits import take_prices
        from dtengine.costs.files import read_costs

        document = self.document
        self.run("", document.show_page, "Costs")
        prices = take_prices(partial(read_costs, self.folder / "prices.csv"), False)
        found, settled, stall = timed(
            partial(document.edit, "Prices", prices),
            lambda: self.pages["Costs"].trade_off.frontier is not None,
            lambda: document.jobs.idle,
            quiet=0.1,
        )
        self.report("The cost frontier", found, stall)
        self.report("The same, until the tree with prices is validated", settled, stall)

    def aims(self):
        self.run("", self.document.show_page, "Tree")
        first, *others = features.AIMS.items()
        for name, (target, settings) in [*others, first]:

            def change(state, progress, target=target, settings=settings):
                plain = edits.set_target(target)(state, progress).with_spec(settings=Settings())
                return edits.with_settings(plain, settings)

            self.until_shown(name, partial(self.document.edit, "Change", change), name == first[0])
        self.run("Evaluate by groups and time", self.document.show_page, "Evaluate")

    def edit(self, changes):
        for change in changes:
            self.document.edit("Change", change)

    def show_measures(self):
        self.document.show_page("Segments")
        self.edit(policy_edits.set_measure(*each) for each in features.MEASURES.items())

    def decide(self):
        self.run("Segments with two measures", self.show_measures)
        self.run(
            "Give the worths",
            self.edit,
            [policy_edits.set_worth("Accept", *each) for each in features.WORTHS.items()],
        )
        self.run("The best cut-off", self.pages["Segments"].worths.best.click)
        self.run("Check a fifth more rows for drift", self.command, "Check next month's rows", "next.csv")
        assert self.dialog().found
        self.dialog().reject()
        self.run("", self.command, "Slides")
        self.dialog().save.click()
        self.run("Slides", self.choose, "slides.pptx")
        self.dialog().reject()

    def steps(self):
        def add(title):
            menu = self.pages["Data"].toolbar.step_menu
            next(each for each in menu.actions() if each.text().startswith(title)).trigger()

        def until_ready(name, action):
            self.report(name, *timed(action, self.is_ready, quiet=0.1))

        def apply(name):
            """Until the table is on screen. The trees that follow are cancelled."""
            shown = self.document.state.table
            self.report(
                name, *timed(self.dialog().apply.click, lambda: self.document.state.table is not shown)
            )
            self.run("Cancel the first tree", self.document.jobs.cancel)

        def choose_payments():
            with mock.patch.object(
                QFileDialog, "getOpenFileName", return_value=(str(self.folder / "payments.csv"), "")
            ):
                self.dialog().choose.click()

        self.run("", self.document.show_page, "Data")
        self.run("", add, "Computed")
        self.dialog().name.setText("kind")
        until_ready(
            "Preview a computed column", partial(self.dialog().editor.setPlainText, features.COMPUTED)
        )
        apply("Compute a column")
        self.run("", add, "Join")
        until_ready("Preview a join", choose_payments)
        until_ready("Preview a join", self.dialog().is_before.click)
        apply("Join a file, summarised before each date")
        until_ready("Preview the groups", partial(add, "One row"))
        apply("One row for each group")
        self.file = None

    def is_ready(self):
        dialog = self.dialog()
        assert dialog.apply.isEnabled() or not dialog.problem.isVisible(), dialog.problem.label.text()
        return dialog.apply.isEnabled()

    def survey(self):
        self.run("", self.document.show_page, "Tables")
        page = self.pages["Tables"]
        self.run("", page.views.buttons["banner"].click)

        def tick():
            page.banner.questions.offer({name: name for name in features.QUESTIONS}, features.QUESTIONS)
            page.banner.groups.offer({name: name for name in features.GROUPS}, features.GROUPS)
            page.banner.groups.ticks_changed.emit()

        self.run("A banner", tick)
        assert page.banner.spec.by == features.GROUPS
        page.banner.save.click()
        self.run("Save it as a workbook", self.choose, "banner.xlsx")

    def database(self):
        from dtengine.data.steps.sources import DatabaseSource

        opened, self.file = [], None
        self.document.opened.connect(lambda: opened.append(True))
        for name, url in features.databases(self.folder).items():
            opened.clear()
            reading = partial(open_source, self.document, DatabaseSource(url, features.QUERY))
            self.report(f"Read a query from {name}", *timed(reading, lambda: bool(opened)))
            self.run("Cancel the first tree", self.document.jobs.cancel)

    def large(self):
        from dtengine.data.steps.sources import DatabaseSource, InPlaceSource
        from dtengine.large import connecting

        document, opened, self.file = self.document, [], None
        document.opened.connect(lambda: opened.append(True))
        source = DatabaseSource(features.databases(self.folder)["DuckDB"], "loans")
        with mock.patch.object(connecting, "SAMPLE_ROWS", features.sample_rows(self.folder)):
            connected, counted, stall = timed(
                partial(open_source, document, source),
                lambda: bool(opened),
                lambda: document.jobs.idle,
                quiet=0.1,
            )
        assert isinstance(document.state.dataset.source, InPlaceSource) and document.state.target == EVENT
        self.report("In place: connect", connected, stall)
        self.report("In place: the tree, counted", counted - connected, stall)
        self.run("", document.show_page, "Tables")
        page = self.pages["Tables"]
        self.run("", next(iter(page.views.buttons.values())).click)
        self.run("In place: one 3-way table", page.pickers.chosen.emit, ("purpose", "amount", EVENT))
        self.run("In place: rank the attributes", document.show_page, "Attributes")
        self.run("In place: segments with two measures", self.show_measures)


def measure(folder, report, parts):
    with tempfile.TemporaryDirectory() as os.environ["BRANCHWORK_HOME"]:
        put_ui_thread_first(QApplication([]))
        load_icons()
        visit = Visit(folder, report)
        visit.window.resize(1440, 900)
        visit.window.show()
        visit.run("Start up", app.warm_up, visit.window)
        for part in sorted(parts, key=_CHANGE_THE_TABLE.__contains__):
            if part not in ("read", "database", "large"):
                visit.start_from(
                    *(("loans.csv", EVENT) if part in features.ON_LOANS else ("table.csv", TARGET))
                )
            getattr(visit, part)()
        visit.document.jobs.close()
