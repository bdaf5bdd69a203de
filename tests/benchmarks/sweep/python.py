"""Each feature as a call. It starts from the table or tree at hand, as a script would."""

import time
from functools import cached_property

import dtengine as dt
from tests.benchmarks.sweep import features
from tests.benchmarks.sweep.features import EVENT, EXPORTS, PRUNINGS, READERS, TARGET


class Script:
    def __init__(self, folder, report):
        self.folder, self.report = folder, report

    def run(self, name, work, *arguments, **options):
        start = time.perf_counter()
        result = work(*arguments, **options)
        self.report(name, time.perf_counter() - start)
        return result

    @cached_property
    def table(self):
        return dt.read_table(self.folder / "table.csv")

    @cached_property
    def tree(self):
        return self.run("The default tree", dt.fit, self.table, TARGET)

    @cached_property
    def evaluation(self):
        return self.run("Evaluate", dt.evaluate, self.table, TARGET)

    @cached_property
    def loans(self):
        return dt.read_table(self.folder / "loans.csv")

    @cached_property
    def rates(self):
        return self.run(next(iter(features.AIMS)), dt.fit, self.loans, EVENT)

    def read(self):
        for name, extension in READERS.items():
            self.run(f"Read {name}", dt.read_table, self.folder / f"table.{extension}")

    def look(self):
        self.run("Describe the columns", dt.describe, self.table)
        self.run("One 3-way table", dt.crosstab, self.table, ["plan", "fee", TARGET])
        self.run("Rank the attributes", dt.rank_attributes, self.table, TARGET)
        self.run("Rank all 3-way tables", dt.rank_tables, self.table, TARGET, size=3)

    def grow(self):
        for pruning in PRUNINGS:
            self.run(f"CART, pruned by {pruning}", dt.fit, self.table, TARGET, method="cart", prune=pruning)
        self.run("C4.5", dt.fit, self.table, TARGET, method="c45")
        return self.tree

    def judge(self):
        tree, table = self.tree, self.table
        self.run("List the rules", lambda: dt.rules_of(tree).to_frame())
        self.run("Prune the rules", dt.prune_rules, tree, table)
        for study in ("importance", "learning_curve", "rivals"):
            self.run(f"Study: {study}", getattr(self.evaluation, study))
        self.run("Best of samples", dt.best_of_samples, table, TARGET)
        self.run("Add a fifth more rows", dt.update_tree, tree, table, self.folder / "more.csv")

    def stability(self):
        self.run("Study: stability", self.evaluation.stability)

    def deliver(self):
        folder, tree, table = self.folder, self.tree, self.table
        self.run("Score a CSV file", dt.score_file, tree, folder / "table.csv", folder / "scored.csv")
        for name in EXPORTS:
            self.run(f"Export {name}", dt.export_to, tree, folder / "export", name)
        self.run("Report as PDF", lambda: dt.report(table, TARGET).save(folder / "report.pdf"))
        project = folder / "python.branchwork"
        self.run("Save a project", dt.save_project, dt.Project(table, TARGET), project)
        self.run("Open a project", dt.load_project, project)

    def costs(self):
        prices = dt.read_costs(self.folder / "prices.csv")
        self.run("The cost frontier", dt.cost_frontier, self.table, TARGET, prices)

    def aims(self):
        assert self.rates.n_leaves
        for name, (target, settings) in list(features.AIMS.items())[1:]:
            self.run(name, dt.fit, self.loans, target, **settings)
        self.run("Evaluate by groups and time", dt.evaluate, self.loans, EVENT)

    def decide(self):
        folder, tree, loans = self.folder, self.rates, self.loans
        self.run("Segments with two measures", dt.segments, tree, loans, features.MEASURES)
        self.run("The best cut-off", dt.cut_off, tree, loans, {"Accept": features.WORTHS})
        self.run("Check a fifth more rows for drift", dt.drift_of_file, tree, folder / "next.csv")
        self.run("Slides", dt.export_to, tree, folder / "slides.pptx", rows=loans)

    def steps(self):
        loans, payments = self.loans, self.folder / "payments.csv"
        self.run("Compute a column", dt.compute, loans, {"kind": features.COMPUTED})
        self.run(
            "Join a file, summarised before each date",
            lambda: dt.join(
                loans, dt.read_table(payments), "borrower_id", features.TAKEN, date="day", before="issued"
            ),
        )
        self.run("One row for each group", dt.summarise, loans, "borrower_id", date="issued")

    def survey(self):
        banner = self.run("A banner", dt.banner, self.loans, list(features.QUESTIONS), list(features.GROUPS))
        self.run("Save it as a workbook", dt.save_tables, [banner], self.folder / "banner.xlsx")

    def database(self):
        for name, url in features.databases(self.folder).items():
            self.run(f"Read a query from {name}", dt.read_sql, url, features.QUERY)

    def large(self):
        url, rows = features.databases(self.folder)["DuckDB"], features.sample_rows(self.folder)
        large = self.run("In place: connect", dt.connect, url, "loans", sample_rows=rows)
        tree = self.run("In place: the tree, counted", dt.fit, large, EVENT)
        self.run("In place: one 3-way table", dt.crosstab, large, ["purpose", "amount", EVENT])
        self.run("In place: rank the attributes", dt.rank_attributes, large, EVENT)
        self.run("In place: segments with two measures", dt.segments, tree, large, features.MEASURES)


def measure(folder, report, parts):
    script = Script(folder, report)
    for part in parts:
        getattr(script, part)()
