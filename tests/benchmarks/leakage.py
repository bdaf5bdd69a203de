"""What the target leakage check adds to `fit`, as a share of its CPU time, on the corpus's tables.

python -m tests.benchmarks.leakage [METHOD ...]
"""

import os
import sys
import time
from pathlib import Path

import numpy as np

import dtengine as dt
from dtengine.grow.problem import Problem
from dtengine.learners.fit import solve
from dtengine.learners.leakage import warned_tree


def cpu_seconds(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def measure(table, method):
    problem, preparing = cpu_seconds(Problem.of, table, table.names[-1], dt.Settings(method=method))
    model, growing = cpu_seconds(solve, problem)
    tree, checking = cpu_seconds(warned_tree, model.tree, table, problem)
    return preparing + growing, checking, tree is not model.tree


def main(*methods):
    paths = sorted(Path(os.environ["BRANCHWORK_CORPUS"], "tables").glob("*.csv"))
    tables = {path.stem: dt.read_table(path) for path in paths}
    for method in methods or ("cart", "auto"):
        measure(tables["iris"], method)  # loads the kernels
        fitting, checking, warned = np.array([measure(table, method) for table in tables.values()]).T
        overall, shares = checking.sum() / fitting.sum(), checking / fitting
        print(f"{method}: {overall:.1%} in all, median {np.median(shares):.1%}, most {shares.max():.1%}")
        print(f"  longest check {checking.max() * 1000:.0f} ms; warned of", *np.array([*tables])[warned > 0])


if __name__ == "__main__":
    main(*sys.argv[1:])
