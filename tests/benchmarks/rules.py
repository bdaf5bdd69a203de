"""Times rules, their pruning, samples and added rows. Run with `python -m tests.benchmarks.rules`."""

import os
import tempfile
import time
from pathlib import Path

import dtengine as dt
from dtengine.data.steps.append import append_rows
from dtengine.edit.update import update_tree
from dtengine.evaluation.best_sample import best_of_samples
from dtengine.rules.prune import prune_rules, validate_rules
from dtengine.rules.rule import rules_of
from dtengine.warmup import load_kernels
from tests.tables import mixed


def timed(title, work, *arguments, **options):
    start = time.perf_counter()
    result = work(*arguments, **options)
    print(f"| {title} | {time.perf_counter() - start:.2f} |", flush=True)
    return result


def pruning(name, table, tree):
    rules = timed(f"{name}: prune the rules of {tree.n_leaves:,} leaves", prune_rules, tree, table)
    timed(f"{name}: predict with the {len(rules):,} rules left", rules.predict, table)


def main():
    load_kernels()
    print("| Work | Seconds |\n| --- | --- |")
    if corpus := os.environ.get("BRANCHWORK_CORPUS"):
        adult = dt.read_table(Path(corpus, "tables", "adult.csv"))
        pruning("adult, C4.5", adult, dt.fit(adult, adult.names[-1], method="c45"))
        timed("adult, C4.5: validate the list", validate_rules, adult, adult.names[-1], method="c45")
    table = dt.Table.from_frame(mixed(1_000_000))
    tree, full = dt.fit(table, "y", max_depth=8, prune="pessimistic"), dt.fit(table, "y", prune="none")
    pruning("1M rows", table, tree)
    pruning("1M rows", table, full)
    rules = timed(f"List and measure {full.n_leaves:,} rules", rules_of, full)
    timed("Put them all into words", rules.to_frame)
    timed("1M rows: best of 5 samples of 10%", best_of_samples, table, "y")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "new.csv")
        mixed(200_000, 1).to_csv(path, index=False)
        timed("Add a CSV file of 200,000 rows to 1M", append_rows, table, path)
        timed("The same, then refresh the tree and compare", update_tree, tree, table, path)


if __name__ == "__main__":
    main()
