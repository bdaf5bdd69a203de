"""With default settings: do labels that only drift score at chance, and does a steady table keep its folds?

python -m tests.benchmarks.time_order [RUNS] [FOLDER...]
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import dtengine as dt
from dtengine.data.periods import time_columns

ROWS, MONTHS = 1200, 24


def made_up(shape, seed):
    rng = np.random.default_rng(seed)
    month, x = rng.integers(MONTHS, size=ROWS), rng.normal(size=ROWS)
    rates = {
        "jumps": rng.uniform(0.1, 0.9, MONTHS)[month],
        "trend": 0.1 + 0.8 * month / MONTHS,
        "waves": 0.5 + 0.35 * np.sin(month / 2 + seed),
        "steady signal": 1 / (1 + np.exp(-1.5 * x)),
    }[shape]
    days = pd.Timestamp("2022-01-01") + pd.to_timedelta(month * 30 + rng.integers(30, size=ROWS), "D")
    return pd.DataFrame({"date": days, "x": x, "z": rng.normal(size=ROWS), "y": rng.random(ROWS) < rates})


def main(runs="5", *folders):
    for shape in ("jumps", "trend", "waves", "steady signal") if int(runs) else ():
        found = [dt.evaluate(made_up(shape, seed), "y").validation for seed in range(int(runs))]
        print(
            f"{shape}: latest rows in {sum(each.is_latest for each in found)} of {runs}, "
            f"beats the guess in {sum(each.beats_guess for each in found)};",
            ", ".join(f"{each.score:.2f} against {each.guessed.score:.2f}" for each in found),
            flush=True,
        )
    for path in sorted(path for folder in folders for path in Path(folder).glob("*.csv")):
        table = dt.read_table(path)
        if times := time_columns(table, table.names[-1]):
            found = dt.evaluate(table, table.names[-1]).validation
            print(path.name, times, found.summary, found.other_test, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
