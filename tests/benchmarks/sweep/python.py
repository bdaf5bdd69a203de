"""Each feature as a call. It starts from what earlier calls made, as a script would."""

import time
from functools import partial

import dtengine as dt
from tests.benchmarks.sweep.features import EXPORTS, PRUNINGS, READERS, TARGET


def measure(folder, report):
    def run(name, work, *arguments, **options):
        start = time.perf_counter()
        result = work(*arguments, **options)
        report(name, time.perf_counter() - start)
        return result

    for name, extension in READERS.items():
        run(f"Read {name}", dt.read_table, folder / f"table.{extension}")
    table, prices = dt.read_table(folder / "table.csv"), dt.read_costs(folder / "prices.csv")
    run("Describe the columns", dt.describe, table)
    run("One 3-way table", dt.crosstab, table, ["plan", "fee", TARGET])
    run("Rank the attributes", dt.rank_attributes, table, TARGET)
    run("Rank all 3-way tables", dt.rank_tables, table, TARGET, size=3)
    for pruning in PRUNINGS:
        run(f"CART, pruned by {pruning}", dt.fit, table, TARGET, method="cart", prune=pruning)
    run("C4.5", dt.fit, table, TARGET, method="c45")
    tree = run("The default tree", dt.fit, table, TARGET)
    run("List the rules", lambda: dt.rules_of(tree).to_frame())
    run("Prune the rules", dt.prune_rules, tree, table)
    evaluation = run("Evaluate", dt.evaluate, table, TARGET)
    for study in ("importance", "learning_curve", "stability", "rivals"):
        run(f"Study: {study}", getattr(evaluation, study))
    run("Best of samples", dt.best_of_samples, table, TARGET)
    run("Add a fifth more rows", dt.update_tree, tree, table, folder / "more.csv")
    run("Score a CSV file", dt.score_file, tree, folder / "table.csv", folder / "scored.csv")
    for name in EXPORTS:
        run(f"Export {name}", dt.export_to, tree, folder / "export", name)
    run("Report as PDF", lambda: dt.report(table, TARGET).save(folder / "report.pdf"))
    project = folder / "python.branchwork"
    run("Save a project", partial(dt.save_project, dt.Project(table, TARGET), project))
    run("Open a project", dt.load_project, project)
    run("The cost frontier", dt.cost_frontier, table, TARGET, prices)
