"""python -m tests.benchmarks.sweep FOLDER [ROWS ...] [python] [command] [window]

FOLDER keeps the input files between runs. Each way in runs in a new process for each size.
"""

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.benchmarks.sweep import measure
from tests.benchmarks.sweep.inputs import write_all

WAYS = ("python", "command", "window")


def main(root, *words):
    sizes = [int(word) for word in words if word.isdecimal()] or [1000, 100_000, 1_000_000]
    ways, found = [word for word in words if word in WAYS] or WAYS, {}
    for rows in sizes:
        write_all(folder := Path(root, str(rows)).absolute(), rows)
        for way in ways:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                found[way, rows] = pool.submit(measure, way, folder).result()
    print(f"| Seconds | {' | '.join(ways)} | Longest stall, ms |\n{'| --- ' * (len(ways) + 2)}|")
    for name in dict.fromkeys(name for figures in reversed(found.values()) for name in figures):
        own = {key: figures[name] for key, figures in found.items() if name in figures}
        cells = [" / ".join(_text(each[0]) for key, each in own.items() if key[0] == way) for way in ways]
        print(f"| {name} | {' | '.join(cells)} | {max(stall for _, stall in own.values()) * 1000:.0f} |")


def _text(seconds):
    return f"{seconds:.{2 if seconds < 1 else 1}f}"


if __name__ == "__main__":
    main(*sys.argv[1:])
