"""How long the default tree, its validation and its size curve take, and how soon a fit stops when cancelled.

python -m tests.benchmarks.default
"""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path

import dtengine as dt
from dtengine.errors import Cancelled
from dtengine.evaluation.validation import validate
from dtengine.grow.problem import Problem
from dtengine.learners.fit import build, learner_for
from dtengine.progress import SILENT, Progress
from tests.benchmarks.shapes import numbers


def seconds_to_stop(table, target, after):
    progress = Progress()
    timer, start = threading.Timer(after, progress.cancel), time.perf_counter()
    timer.start()
    with suppress(Cancelled):
        dt.fit(table, target, progress=progress)
    timer.join()
    return time.perf_counter() - start - after


def timed(table):
    """The tree, and the seconds from the start until it, its validation and its size curve are there."""
    asked, start = (table, table.names[-1], dt.Settings()), time.perf_counter()
    model, seconds = build(*asked), [time.perf_counter() - start]
    validate(*asked, model=model)
    seconds.append(time.perf_counter() - start)
    problem = Problem.of(*asked).remembering(model.searches)
    learner_for(problem).size_curve(problem, SILENT)
    return model.tree, [*seconds, time.perf_counter() - start]


def main():
    corpus = Path(os.environ["BRANCHWORK_CORPUS"])
    names = "tables/credit-g tables/concrete tables/telco-churn risk/lending_club risk/nassCDS tables/adult"
    cases = {Path(name).name: dt.read_table(corpus / f"{name}.csv") for name in names.split()}
    cases |= {
        f"Generated {rows:,}": dt.Table.from_frame(numbers(rows, 20)) for rows in (10_000, 100_000, 1_000_000)
    }
    timed(dt.Table.from_frame(numbers(100, 5)))
    print(
        "| Table | Rows | Leaves | Tree | With validation | And size curve | Slowest of three cancels, ms |"
    )
    print("| --- " * 7 + "|")
    for name, table in cases.items():
        tree, seconds = timed(table)
        stop = max(seconds_to_stop(table, table.names[-1], seconds[0] * share) for share in (0.1, 0.3, 0.6))
        cells = " | ".join(f"{each:.2f}" for each in seconds)
        print(f"| {name} | {len(table):,} | {tree.n_leaves} | {cells} | {stop * 1000:.0f} |", flush=True)


if __name__ == "__main__":
    main()
