"""Times contingency tables and their ranking. Run with `python -m tests.benchmarks.tables`."""

import math
import time
from itertools import combinations, islice

import numpy as np
import pandas as pd

from dtengine.data.table import Table
from dtengine.learners.ranking import rank_attributes
from dtengine.stats.crosstab import crosstab
from dtengine.stats.rank_tables import rank_tables, warm_up

SAMPLED_TABLES = 2000


def generated(rows, columns, values, classes=2):
    """With `values` None the columns are numbers, and with `classes` None the target is."""
    random = np.random.default_rng(0)

    def column(levels):
        if levels is None:
            return random.normal(size=rows)
        return pd.Categorical.from_codes(random.integers(levels, size=rows), [f"v{i}" for i in range(levels)])

    frame = pd.DataFrame({f"x{i}": column(values) for i in range(columns)} | {"y": column(classes)})
    return Table.from_frame(frame.assign(w=random.uniform(0.5, 2, rows)))


def without_weights(table):
    return Table(table.stored[:-1])


def seconds(work, *arguments, repeats=1, **options):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work(*arguments, **options)
        times.append(time.perf_counter() - start)
    return min(times)


def bincount_loop(table):
    codes = [column.values.astype(np.intp) for column in table.stored[:-1]]
    target = table["y"].values
    for a, b, c in islice(combinations(codes, 3), SAMPLED_TABLES):
        np.bincount(((a * 4 + b) * 4 + c) * 2 + target, minlength=128)


def table_with_statistics(table, names, **options):
    return crosstab(table, names, **options).association


def report(work, taken):
    print(f"| {work} | {taken:.3f} |", flush=True)


def main():
    warm_up()
    print("| Work | Seconds |\n| --- | --- |")
    table = without_weights(generated(100_000, 100, 4))
    report(
        "Rank 161,700 tables: 100 four-valued attributes, 100,000 rows", seconds(rank_tables, table, "y", 3)
    )
    loop = seconds(bincount_loop, table) * math.comb(100, 3) / SAMPLED_TABLES
    report(f"Count them in a numpy.bincount loop (scaled up from {SAMPLED_TABLES:,} tables)", loop)
    for case, values, classes, weights in [
        ("four-valued", 4, 2, None),
        ("numeric", None, 2, None),
        ("50-valued", 50, 2, None),
        ("four-valued, 26 classes", 4, 26, None),
        ("four-valued, 1,000 classes", 4, 1000, None),
        ("four-valued, numeric target", 4, None, None),
        ("four-valued, weighted", 4, 2, "w"),
    ]:
        table = generated(100_000, 40, values, classes)
        taken = seconds(rank_tables, table if weights else without_weights(table), "y", 3, weights=weights)
        report(f"Rank 9,880 tables: 40 attributes, 100,000 rows, {case}", taken)
    for case, values in [("four-valued", 4), ("numeric", None), ("1,000-valued", 1000)]:
        table = generated(1_000_000, 20, values, None)
        names = ["x0", "x1", "x2"]
        report(f"One 3-way table, 1M rows, {case}", seconds(table_with_statistics, table, names, repeats=3))
        taken = seconds(table_with_statistics, table, names, weights="w", mean_of="y", repeats=3)
        report("The same with weights and means", taken)
        table = without_weights(generated(1_000_000, 20, values))
        report(f"Rank 20 one-way tables, 1M rows, {case}", seconds(rank_tables, table, "y", 1, repeats=3))
        report(f"Rank 20 attributes, 1M rows, {case}", seconds(rank_attributes, table, "y", repeats=3))


if __name__ == "__main__":
    main()
