"""python -m tests.benchmarks.sweep FOLDER [ROWS ...] [python] [command] [window] [PART ...]

FOLDER keeps the input files between runs. Each way in runs in a new process for each size. The parts are
named in features.py; `customers` and `loans` stand for all those on one table.
"""

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.benchmarks.sweep import loans, measure
from tests.benchmarks.sweep.features import ON_CUSTOMERS, ON_LOANS
from tests.benchmarks.sweep.inputs import write_all

WAYS = ("python", "command", "window")
PARTS = {"customers": ON_CUSTOMERS, "loans": ON_LOANS} | {part: (part,) for part in ON_CUSTOMERS + ON_LOANS}


def main(root, *words):
    if unknown := [word for word in words if not (word.isdecimal() or word in (*WAYS, *PARTS))]:
        sys.exit(f"{unknown[0]} is no size, way or part. Choose from {', '.join([*WAYS, *PARTS])}.")
    sizes = [int(word) for word in words if word.isdecimal()] or [1000, 100_000, 1_000_000]
    parts = [part for word in words for part in PARTS.get(word, ())] or ON_CUSTOMERS + ON_LOANS
    ways, found = [word for word in words if word in WAYS] or WAYS, {}
    for rows in sizes:
        folder = Path(root, str(rows)).absolute()
        for write, own in ((write_all, ON_CUSTOMERS), (loans.write_all, ON_LOANS)):
            if set(parts) & set(own):
                write(folder, rows)
        for way in ways:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                found[way, rows] = pool.submit(measure, way, folder, parts).result()
    headings = ["Work", *map(str.title, ways), "Longest stall, ms", "Most CPU in one event, ms"]
    print(f"| {' | '.join(headings)} |\n{'| --- ' * len(headings)}|")
    for name in dict.fromkeys(name for figures in reversed(found.values()) for name in figures):
        own = {key: figures[name] for key, figures in found.items() if name in figures}
        cells = [" / ".join(_text(each[0]) for key, each in own.items() if key[0] == way) for way in ways]
        worst = (max(each[place] for each in own.values()) for place in (1, 2))
        cells += [f"{seconds * 1000:.0f}" if seconds else "" for seconds in worst]
        print(f"| {name} | {' | '.join(cells)} |")


def _text(seconds):
    return f"{seconds:.{2 if seconds < 1 else 1}f}"


if __name__ == "__main__":
    main(*sys.argv[1:])
