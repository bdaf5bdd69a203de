"""Times a weighted banner of 50 questions by 5 groups on 100,000 rows, which should take under a second.

Run with `python -m tests.benchmarks.banner`.
"""

import time

import numpy as np
import pandas as pd

from dtengine.data.table import Table
from dtengine.stats.banner import banner

ROWS = 100_000
ANSWERS = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree", "Don't know"]


def generated():
    """40 rating scales, 5 numbers and 5 sets of 6 boxes, and groups of 2 to 10 values."""
    random = np.random.default_rng(0)

    def categories(labels):
        return pd.Categorical.from_codes(random.integers(-1, len(labels), ROWS), labels)

    columns = {f"group{size}": categories([f"v{i}" for i in range(size)]) for size in (2, 4, 5, 6, 10)}
    groups = list(columns)
    columns |= {f"scale{i}": categories(ANSWERS) for i in range(40)}
    columns |= {f"amount{i}": random.gamma(2, 30, ROWS) for i in range(5)}
    columns |= {f"Q{i}_{box}": random.integers(2, size=ROWS) for i in range(5) for box in range(6)}
    return Table.from_frame(pd.DataFrame(columns | {"w": random.uniform(0.3, 3, ROWS)})), groups


def main():
    table, groups = generated()
    print("| Run | Questions | Columns | Seconds | CPU seconds |\n| --- | --- | --- | --- | --- |")
    for run in ("First, with imports", "Second", "Third"):
        start, cpu_start = time.perf_counter(), time.process_time()
        found = banner(table, by=groups, weights="w")
        taken, cpu = time.perf_counter() - start, time.process_time() - cpu_start
        print(f"| {run} | {len(found.blocks)} | {len(found.headings)} | {taken:.2f} | {cpu:.2f} |")


if __name__ == "__main__":
    main()
