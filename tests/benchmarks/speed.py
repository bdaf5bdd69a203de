"""The grower beside its peers, in turn and in one run. Encoding and binning count, and compilation does not.

python -m tests.benchmarks.speed [depth] [full] [small] [scale] [predict]
"""

import sys
import time
import timeit
import tracemalloc
from functools import partial

import dtengine as dt
from tests.benchmarks.peers import PEERS, branchwork
from tests.benchmarks.shapes import LARGE, SMALL, numbers

_SECONDS_OF_REPEATS = 1.5


def best_time(learn, frame, depth):
    """The fastest of as many runs as fit, or None if the learner cannot grow one tree for this table."""
    times = []
    while sum(times) < _SECONDS_OF_REPEATS and len(times) < 30:
        start = time.perf_counter()
        if learn(frame, depth) is None:
            return None
        times.append(time.perf_counter() - start)
    return min(times)


def compare(title, tables, depth, peers):
    print(
        f"\n| {title} | Branchwork | {' | '.join(peers)} | Against the fastest |\n{'| --- ' * (len(peers) + 3)}|"
    )
    for name, make in tables.items():
        frame = make()
        own, *others = (best_time(learn, frame, depth) for learn in [branchwork, *peers.values()])
        cells = " | ".join(f"{each:.3g}" if each else "" for each in [own, *others])
        print(f"| {name} | {cells} | {min(filter(None, others)) / own:.1f} × |", flush=True)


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


def main(parts):
    for learn in [branchwork, *PEERS.values()]:
        learn(numbers(200, 5), 2)
    if "depth" in parts:
        compare("Depth 10, seconds", LARGE, 10, PEERS)
    if "full" in parts:
        # LightGBM slows down badly with so many leaves: on the flights it takes ten times as long as scikit-learn.
        compare(
            "Full depth, seconds",
            LARGE,
            None,
            {name: each for name, each in PEERS.items() if name != "LightGBM"},
        )
    if "small" in parts:
        compare("Full depth, seconds", SMALL, None, {"scikit-learn": PEERS["scikit-learn"]})
    if "scale" in parts:
        scale()
    if "predict" in parts:
        predict()


if __name__ == "__main__":
    main(sys.argv[1:] or ["depth", "full", "small", "scale", "predict"])
