"""Each feature as a command. Each time includes starting the program and reading its file."""

import subprocess
import sys
import time

from tests.benchmarks.sweep.features import EXPORTS, PRUNINGS, READERS, TARGET


def commands():
    table = f"table.csv --target {TARGET}"
    for name, extension in READERS.items():
        yield f"Read {name}", f"table table.{extension} {TARGET}"
    yield "Describe the columns", "describe table.csv"
    yield "One 3-way table", f"table table.csv plan fee {TARGET}"
    yield "Rank the attributes", f"rank {table}"
    yield "Rank all 3-way tables", f"rank {table} --size 3"
    for pruning in PRUNINGS:
        yield f"CART, pruned by {pruning}", f"fit {table} --no-validate --method cart --prune {pruning}"
    yield "C4.5", f"fit {table} --no-validate --method c45"
    yield "The default tree", f"fit {table} --no-validate -o model.json"
    yield "List the rules", f"rules {table} --no-validate"
    yield "Prune the rules", f"rules {table} --no-validate --pruned"
    yield "Evaluate", f"evaluate {table}"
    for study in ("importance", "learning_curve", "stability", "rivals"):
        yield f"Study: {study}", f"evaluate {table} --{study.replace('_', '-')}"
    yield "Best of samples", f"samples {table}"
    yield "Add a fifth more rows", "update table.csv more.csv --model model.json"
    yield "Score a CSV file", "predict model.json table.csv -o scored.csv"
    for name in EXPORTS:
        yield f"Export {name}", f"export model.json {name} -o export"
    yield "Report as PDF", f"report {table} -o report.pdf"
    yield "The cost frontier", f"frontier {table} --costs prices.csv"


def measure(folder, report):
    for name, words in commands():
        start = time.perf_counter()
        command = [sys.executable, "-m", "dtengine.cli", *words.split()]
        ended = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        assert not ended.returncode, ended.stderr
        report(name, time.perf_counter() - start)
