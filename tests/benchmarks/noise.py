"""How often pure noise gets a verdict of success. Each rate should be 5% or less.

python -m tests.benchmarks.noise [RUNS] [METHOD ...]
"""

import sys

import numpy as np
import pandas as pd

import dtengine as dt
from dtengine.evaluation.comparison import is_clear_win
from dtengine.evaluation.metrics import verdict

WEIGHTS = {
    "whole": lambda random, rows: random.integers(1, 21, rows),
    "uneven": lambda random, rows: random.lognormal(0, 1.5, rows),
    "a few heavy": lambda random, rows: np.where(random.random(rows) < 0.05, 100, 1),
}
MISTAKES = pd.DataFrame([[0, 1], [1.2, 0]], ["c0", "c1"], ["c0", "c1"])
CASES = {
    "2 classes, 12 rows": {"rows": 12},
    "2 classes, 30 rows": {"rows": 30},
    "2 classes, 200 rows": {"rows": 200},
    "10 classes, 80 rows": {"rows": 80, "classes": 10},
    "30 classes, 90 rows": {"rows": 90, "classes": 30},
    "10 classes, held out": {"rows": 80, "classes": 10, "test_share": 0.2},
    "2 classes, test file": {"rows": 60, "test": True},
    "2 classes, test file, uneven weights": {"rows": 60, "test": True, "weights": "uneven"},
    **{f"2 classes, {name} weights": {"rows": 100, "weights": name} for name in WEIGHTS},
    "10 classes, uneven weights": {"rows": 80, "classes": 10, "weights": "uneven"},
    "2 classes, priced mistakes": {"rows": 60, "error_cost": MISTAKES},
    "numbers, 20 rows": {"rows": 20, "classes": 0},
    "numbers, uneven weights": {"rows": 100, "classes": 0, "weights": "uneven"},
}


def noise(random, rows, classes=2, weights=None):
    """Classes are of equal size, where the guess has least to go on."""
    frame = pd.DataFrame({"a": random.normal(size=rows), "b": random.normal(size=rows)})
    frame["c"] = random.choice(list("pqrs"), rows)
    frame["y"] = [f"c{each % classes}" for each in range(rows)] if classes else random.normal(size=rows)
    return frame.assign(w=WEIGHTS[weights](random, rows)) if weights else frame


def claims(seed, method, rows, classes=2, weights=None, test=False, **options):
    """Whether the verdict says that the tree beats a guess, and whether Compare prefers it to a lone leaf."""
    random = np.random.default_rng(seed)
    frame = noise(random, rows, classes, weights)
    options |= {"weights": weights and "w", "test": noise(random, rows, classes, weights) if test else None}
    tree = dt.evaluate(frame, "y", method=method, seed=seed, **options)
    leaf = dt.evaluate(frame, "y", method="id3", max_depth=0, seed=seed, **options)
    said = verdict(tree.validation, tree.plan.problem.costs)
    is_praised = "no more accurate" not in said and "could be chance" not in said
    if "error_cost" in options:
        is_praised &= tree["error_cost"] < tree.measures.guess.iloc[-1]
    return is_praised, is_clear_win(tree.validation, leaf.validation)


def main(runs=400, *methods):
    for method in methods or ("id3", "c45", "cart", "auto"):
        for name, case in CASES.items():
            praised, preferred = np.mean([claims(seed, method, **case) for seed in range(int(runs))], axis=0)
            print(f"{method:5} {name:38} verdict {praised:5.1%}   compare {preferred:5.1%}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
