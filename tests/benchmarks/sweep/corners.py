"""The slowest work, beside another version. python -m tests.benchmarks.sweep.corners FOLDER [ROWS] [CHECKOUT]

FOLDER keeps the sweep's input files. Each version runs in a process of its own, and only through public names.
"""

import json
import math
import os
import subprocess
import sys
import time
from itertools import combinations, islice
from pathlib import Path

import numpy as np
import pandas as pd

import dtengine as dt

_LOOPED_TABLES = 2000


def noise(columns, values, rows=100_000):
    random = np.random.default_rng(0)
    sizes = {f"x{at}": values for at in range(columns)} | {"y": 2}
    return pd.DataFrame(
        {
            name: pd.Categorical.from_codes(random.integers(size, size=rows), [f"v{i}" for i in range(size)])
            for name, size in sizes.items()
        }
    )


def seconds(work, repeats=1):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def measure(folder):
    frame = noise(100, 4)
    *codes, target = (column.cat.codes.to_numpy(np.intp) for _, column in frame.items())
    few, many = dt.Table.from_frame(frame), dt.Table.from_frame(noise(40, 50))

    def loop():
        for a, b, c in islice(combinations(codes, 3), _LOOPED_TABLES):
            np.bincount(((a * 4 + b) * 4 + c) * 2 + target, minlength=128)

    yield "Rank 161,700 tables of four-valued attributes", seconds(lambda: dt.rank_tables(few, "y", 3), 3)
    yield "Count them in a `bincount` loop", seconds(loop) * math.comb(100, 3) / _LOOPED_TABLES
    yield "Rank 9,880 tables of 50-valued attributes", seconds(lambda: dt.rank_tables(many, "y", 3))
    table, prices = dt.read_table(folder / "table.csv"), dt.read_costs(folder / "prices.csv")
    evaluation = dt.evaluate(table, "class")
    yield f"The stability study, {len(table):,} rows", seconds(evaluation.stability)
    yield f"The cost frontier, {len(table):,} rows", seconds(lambda: dt.cost_frontier(table, "class", prices))


def in_checkout(checkout, folder):
    command = [sys.executable, "-P", __file__, "measure", folder]
    return json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(checkout)}))


def main(root, *words):
    from tests.benchmarks.sweep.inputs import write_all

    rows = next((int(word) for word in words if word.isdecimal()), 1_000_000)
    write_all(folder := Path(root, str(rows)).absolute(), rows)
    own = in_checkout(Path(__file__).parents[3], folder)
    others = {
        Path(word).name: in_checkout(Path(word).absolute(), folder) for word in words if not word.isdecimal()
    }
    headings = ["Work", "Seconds", *(text for name in others for text in (f"In {name}", "Times as fast"))]
    print(f"| {' | '.join(headings)} |\n{'| --- ' * len(headings)}|")
    for name, taken in own.items():
        cells = [f"{other[name]:.2f} | {other[name] / taken:.1f}" for other in others.values()]
        print(f"| {' | '.join([name, f'{taken:.2f}', *cells])} |")
    ranking, loop = islice(own.values(), 2)
    print(f"\nThe ranking is {loop / ranking:.0f} times as fast as the loop.")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["measure", folder]:
            print(json.dumps(dict(measure(Path(folder)))))
        case arguments:
            main(*arguments)
