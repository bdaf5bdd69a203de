"""CHAID's speed beside the CHAID package, and how often it splits pure noise.

python -m tests.benchmarks.chaid [speed] [peer] [noise]

The package takes no numbers, so its time includes pandas' `qcut` into ten bands, as ours includes our banding.
"""

import sys
import time
from functools import partial

import numpy as np
import pandas as pd

import dtengine as dt
from tests.benchmarks.shapes import numbers

_NOISE_TABLES, _NOISE_ROWS = 1000, 1000


def survey(rows):
    frame = numbers(rows, 20)
    answers = {name: np.digitize(frame[name], [-1, -0.3, 0.3, 1]) for name in frame.columns[:-1]}
    return frame.assign(
        **{name: pd.Categorical.from_codes(each, list("abcde")) for name, each in answers.items()}
    )


TABLES = {
    "2,500 × 20 numbers": partial(numbers, 2500, 20),
    "2,500 × 20 categories": partial(survey, 2500),
    "50,000 × 20 categories": partial(survey, 50_000),
    "1M × 20 numbers": partial(numbers, 1_000_000, 20),
    "1M × 20 categories": partial(survey, 1_000_000),
}


def ours(frame):
    return dt.fit(frame, "y", method="chaid").n_leaves


def package(frame):
    from CHAID import Tree

    kinds = {name: "ordinal" if frame[name].dtype == float else "nominal" for name in frame if name != "y"}
    coded = pd.DataFrame(
        {
            name: pd.qcut(each, 10, labels=False) if each.dtype == float else pd.factorize(each)[0]
            for name, each in frame.items()
        }
    )
    tree = Tree.from_pandas_df(
        coded, kinds, "y", max_depth=3, min_parent_node_size=100, min_child_node_size=50
    )
    return sum(node.is_terminal for node in tree)


def timed(learn, frame):
    start, cpu = time.perf_counter(), time.process_time()
    leaves = learn(frame)
    return time.perf_counter() - start, time.process_time() - cpu, leaves


def speed(with_peer=False):
    print("\n| Table | Learner | Seconds | CPU seconds | Leaves |\n| --- | --- | --- | --- | --- |")
    for name, make in TABLES.items():
        frame = make()
        found = {"Branchwork": min(timed(ours, frame) for _ in range(3))}
        if with_peer:
            found["CHAID package"] = timed(package, frame)
        for learner, (seconds, cpu, leaves) in found.items():
            print(f"| {name} | {learner} | {seconds:.3f} | {cpu:.3f} | {leaves} |", flush=True)


def noise():
    """Each input is tested alone, so each is a table of its own."""
    rng, shape = np.random.default_rng(0), (_NOISE_ROWS, _NOISE_TABLES // 10)
    inputs = {
        "Two categories": lambda: rng.choice(list("ab"), shape),
        "Eight categories": lambda: rng.choice(list("abcdefgh"), shape),
        "Three values in order": lambda: rng.integers(3, size=shape),
        "A number": lambda: rng.normal(size=shape),
        "A number with gaps": lambda: np.where(rng.random(shape) < 0.15, np.nan, rng.normal(size=shape)),
    }
    targets = [lambda: rng.choice(["no", "yes"], _NOISE_ROWS), lambda: rng.normal(size=_NOISE_ROWS)]

    def share(make, answers, exhaustive):
        frames = (pd.DataFrame(make()).add_prefix("x").assign(y=answers()) for _ in range(10))
        editors = (dt.shape(each, "y", method="chaid", exhaustive=exhaustive, max_depth=0) for each in frames)
        return sum(rival.test.p <= 0.05 for each in editors for rival in each.rivals(0)) / _NOISE_TABLES

    print(
        "\n| Input | Classes | Numbers | Exhaustive, classes | Exhaustive, numbers |\n" + "| --- " * 5 + "|"
    )
    for name, make in inputs.items():
        shares = [share(make, answers, exhaustive) for exhaustive in (False, True) for answers in targets]
        print(f"| {name} | {' | '.join(f'{each:.1%}' for each in shares)} |", flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["peer", "noise"]:
        {"speed": speed, "peer": partial(speed, True), "noise": noise}[part]()
