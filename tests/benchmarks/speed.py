"""The grower beside its peers, in turn and in one run. Encoding and binning count, and compilation does not.

python -m tests.benchmarks.speed [depth] [full] [small] [scale] [predict] [c45] [first] [--fastest]

`--fastest` leaves out the peers that were several times slower than another. `first` times the first tree on a
computer, compilation included.
"""

import os
import subprocess
import sys
import time
import timeit
import tracemalloc
from functools import partial
from tempfile import TemporaryDirectory

import dtengine as dt
from tests.benchmarks.peers import PEERS, branchwork
from tests.benchmarks.shapes import LARGE, SMALL, numbers
from tests.benchmarks.sweep.inputs import TARGET, customers

_SECONDS_OF_REPEATS = 1.0


def best_time(learn, frame, depth):
    """The fastest of as many runs as fit, or None if the learner cannot grow one tree for this table."""
    times = []
    while sum(times) < _SECONDS_OF_REPEATS and len(times) < 30:
        start = time.perf_counter()
        if learn(frame, depth) is None:
            return None
        times.append(time.perf_counter() - start)
    return min(times)


def compare(title, tables, depth, peers, is_wanted=lambda peer, frame, depth: True):
    """No peer looks for groups of rows, so Branchwork is also timed without that search."""
    headings = [title, "Branchwork", 'With `group=""`', *peers, "Against the fastest"]
    print(f"\n| {' | '.join(headings)} |\n{'| --- ' * len(headings)}|")
    for name, make in tables.items():
        frame = make()
        own = [best_time(learn, frame, depth) for learn in (branchwork, partial(branchwork, group=""))]
        others = [is_wanted(peer, frame, depth) and best_time(PEERS[peer], frame, depth) for peer in peers]
        cells = " | ".join(f"{each:.3g}" if each else "" for each in [*own, *others])
        ratios = " / ".join(f"{min(filter(None, others)) / each:.1f} ×" for each in own)
        print(f"| {name} | {cells} | {ratios} |", flush=True)


def could_be_fastest(peer, frame, depth):
    if depth:
        return peer in ("LightGBM", "XGBoost")
    return peer == "YDF" or (frame.drop(columns="y").dtypes == "category").any()


def scale():
    print("\n| Rows × 20, depth 10 | Seconds | Peak memory / table |\n| --- | --- | --- |")
    for rows in (1_000_000, 10_000_000):
        frame = numbers(rows, 20)
        seconds = best_time(branchwork, frame, 10)
        tracemalloc.start()
        branchwork(frame, 10)
        print(
            f"| {rows:,} | {seconds:.3g} | {tracemalloc.get_traced_memory()[1] / frame.memory_usage().sum():.2f} |"
        )
        tracemalloc.stop()


def predict():
    from sklearn.tree import DecisionTreeClassifier

    print("\n| Predicting 1M × 20, leaves | Branchwork | scikit-learn | Ratio |\n| --- | --- | --- | --- |")
    known, cases = numbers(50_000, 20), numbers(1_000_000, 20, seed=1).drop(columns="y")
    for leaves in (30, 1000):
        own = dt.fit(known, "y", method="cart", prune="none", max_leaves=leaves)
        peer = DecisionTreeClassifier(max_leaf_nodes=leaves).fit(known.drop(columns="y"), known.y)
        ours, theirs = (
            min(timeit.repeat(partial(tree.predict, cases), number=1, repeat=7)) for tree in (own, peer)
        )
        print(f"| {leaves:,} | {ours:.3f} | {theirs:.3f} | {theirs / ours:.2f} × |")


def c45():
    table = dt.Table.from_frame(customers(1_000_000))
    seconds = min(timeit.repeat(partial(dt.fit, table, TARGET, method="c45"), number=1, repeat=2))
    print(f"\nC4.5 on 1,000,000 customers: {seconds:.2f} s")


def first():
    sample = dt.sample("penguins")
    path, script = (
        str(sample.path),
        f"import dtengine as dt; dt.fit(dt.read_table({str(sample.path)!r}), 'species')",
    )
    ways = {
        "Python": ["-c", script],
        "Command": ["-m", "dtengine.cli", "fit", path, "--target", sample.target],
        "Window": ["-m", "tests.benchmarks.window.launch", "--watch", path],
    }
    print("\n| First run | Seconds to the end of the first tree's work |\n| --- | --- |")
    for name, arguments in ways.items():
        with TemporaryDirectory() as empty:
            variables = {"NUMBA_CACHE_DIR": empty, "BRANCHWORK_HOME": empty, "QT_QPA_PLATFORM": "offscreen"}
            start = time.perf_counter()
            subprocess.run(
                [sys.executable, *arguments], env=os.environ | variables, capture_output=True, check=True
            )
            print(f"| {name} | {time.perf_counter() - start:.1f} |", flush=True)


def main(parts, fastest):
    wanted = {"is_wanted": could_be_fastest} if fastest else {}
    for learn in [branchwork, *(PEERS.values() if {"depth", "full", "small"} & set(parts) else ())]:
        learn(numbers(200, 5), 2)
    if "depth" in parts:
        compare("Depth 10, seconds", LARGE, 10, list(PEERS), **wanted)
    if "full" in parts:
        # LightGBM slows down badly with so many leaves: on the flights it takes ten times as long as scikit-learn.
        compare("Full depth, seconds", LARGE, None, [name for name in PEERS if name != "LightGBM"], **wanted)
    if "small" in parts:
        compare("Full depth, seconds", SMALL, None, ["scikit-learn"])
    for part in (scale, predict, c45, first):
        if part.__name__ in parts:
            part()


if __name__ == "__main__":
    named = [each for each in sys.argv[1:] if each != "--fastest"]
    main(named or ["depth", "full", "small", "scale", "predict", "c45", "first"], "--fastest" in sys.argv)
