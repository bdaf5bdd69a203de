"""Computing a column on a million rows, and joining them to 100,000.

python -m tests.benchmarks.steps
"""

import time
from functools import partial

import numpy as np
import pandas as pd

import dtengine as dt

ROWS, CUSTOMERS, REPEATS = 1_000_000, 100_000, 5


def jobs():
    random = np.random.default_rng(0)

    def dates(count):
        return pd.to_datetime(random.integers(15_000, 20_000, count), unit="D")

    numbers = random.integers(0, CUSTOMERS, ROWS)
    codes = np.array([f"{each:07}" for each in range(CUSTOMERS)])
    orders = {"id": numbers, "code": codes[numbers], "day": dates(ROWS), "debt": random.random(ROWS)}
    orders = dt.Table.from_frame(pd.DataFrame(orders).assign(income=random.integers(0, 50, ROWS)))
    people = {
        "id": np.arange(CUSTOMERS),
        "code": codes,
        "asked": dates(CUSTOMERS),
        "age": random.random(CUSTOMERS),
    }
    people = dt.Table.from_frame(pd.DataFrame(people).assign(plan=random.choice(["a", "b", "c"], CUSTOMERS)))
    for text in (
        "debt / income",
        "months_between(day, '2025-01-31')",
        "if(debt > 0.5, 'high', 'low')",
        "dayname(day)",
    ):
        yield text, 0.2, partial(dt.compute, orders, {"new": text})
    taken = ["age", "plan", "asked"]
    for name, on in {"numbers": "id", "texts": "code", "7 to 0000007": {"id": "code"}}.items():
        yield f"join on {name}", 1, partial(dt.join, orders, people, on, taken)
    summaries = ["count()", "sum(debt)", "mean(debt)", "latest(debt)"]
    yield (
        "summarise before a date",
        1,
        partial(dt.join, people, orders, "id", summaries, date="day", before="asked"),
    )


def timed(job):
    wall, processor = time.perf_counter(), time.process_time()
    job()
    return time.perf_counter() - wall, time.process_time() - processor


if __name__ == "__main__":
    print(f"{'':40}{'seconds':>9}{'processor':>11}{'goal':>6}   (medians of {REPEATS})")
    for name, goal, job in jobs():
        wall, processor = np.median([timed(job) for _ in range(REPEATS)], axis=0)
        print(f"{name:40}{wall:9.3f}{processor:11.3f}{goal:6}")
