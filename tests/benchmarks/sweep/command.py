"""Each feature as a command. Each time includes starting the program and reading its file."""

import subprocess
import sys
import time
from shlex import quote, split

from tests.benchmarks.sweep import features
from tests.benchmarks.sweep.features import EVENT, EXPORTS, PRUNINGS, READERS, TARGET

_TABLE, _LOANS = f"table.csv --target {TARGET}", f"loans.csv --target {EVENT}"
_DEFAULT = "The default tree", f"fit {_TABLE} --no-validate -o model.json"
_RATES = next(iter(features.AIMS)), f"fit {_LOANS} --no-validate -o rates.json"
_DRIFTED = 3


def read(_):
    for name, extension in READERS.items():
        yield f"Read {name}", f"table table.{extension} {TARGET}"


def look(_):
    yield "Describe the columns", "describe table.csv"
    yield "One 3-way table", f"table table.csv plan fee {TARGET}"
    yield "Rank the attributes", f"rank {_TABLE}"
    yield "Rank all 3-way tables", f"rank {_TABLE} --size 3"


def grow(_):
    for pruning in PRUNINGS:
        yield f"CART, pruned by {pruning}", f"fit {_TABLE} --no-validate --method cart --prune {pruning}"
    yield "C4.5", f"fit {_TABLE} --no-validate --method c45"
    yield _DEFAULT


def judge(_):
    yield _DEFAULT
    yield "List the rules", f"rules {_TABLE} --no-validate"
    yield "Prune the rules", f"rules {_TABLE} --no-validate --pruned"
    yield "Evaluate", f"evaluate {_TABLE}"
    for study in ("importance", "learning_curve", "rivals"):
        yield f"Study: {study}", f"evaluate {_TABLE} --{study.replace('_', '-')}"
    yield "Best of samples", f"samples {_TABLE}"
    yield "Add a fifth more rows", "update table.csv more.csv --model model.json"


def stability(_):
    yield "Study: stability", f"evaluate {_TABLE} --stability"


def deliver(_):
    yield _DEFAULT
    yield "Score a CSV file", "predict model.json table.csv -o scored.csv"
    for name in EXPORTS:
        yield f"Export {name}", f"export model.json {name} -o export"
    yield "Report as PDF", f"report {_TABLE} -o report.pdf"


def costs(_):
    yield "The cost frontier", f"frontier {_TABLE} --costs prices.csv"


def aims(_):
    yield _RATES
    for name, (target, settings) in list(features.AIMS.items())[1:]:
        flags = " ".join(
            _repeated(f"--{key}", value) if isinstance(value, dict) else f"--{key} {value}"
            for key, value in settings.items()
        )
        yield name, f"fit loans.csv --target {target} --no-validate {flags}"
    yield "Evaluate by groups and time", f"evaluate {_LOANS}"


def decide(_):
    yield _RATES
    segments = "segments loans.csv --model rates.json"
    yield "Segments with two measures", f"{segments} {_repeated('--measure', features.MEASURES)}"
    worths = {f"Accept,{outcome}": worth for outcome, worth in features.WORTHS.items()}
    yield "The best cut-off", f"{segments} --best {_repeated('--worth', worths)}"
    yield "Check a fifth more rows for drift", "drift rates.json next.csv"
    yield "Slides", "export rates.json -o slides.pptx"


def steps(_):
    join = "join payments.csv, on:borrower_id, date:day, before:issued"
    taken = ", ".join(f"{name}={take}" for name, take in features.TAKEN.items())
    for name, step in {
        "Compute a column": f"compute kind = {features.COMPUTED}",
        "Join a file, summarised before each date": f"{join}, {taken}",
        "One row for each group": "summarise by:borrower_id, date:issued",
    }.items():
        yield name, f"table loans.csv housing --step {quote(step)}"


def survey(_):
    groups = " ".join(f"--by {name}" for name in features.GROUPS)
    yield "A banner", f"banner loans.csv {' '.join(features.QUESTIONS)} {groups}"
    yield "Save it as a workbook", f"banner loans.csv {' '.join(features.QUESTIONS)} {groups} -o banner.xlsx"


def database(folder):
    for name, url in features.databases(folder).items():
        yield f"Read a query from {name}", f"table {quote(url)} {EVENT} --query {quote(features.QUERY)}"


def large(folder):
    url = quote(features.databases(folder)["DuckDB"])
    rows = f"--table loans --sample-rows {features.sample_rows(folder)}"
    yield "In place: the tree, counted", f"fit {url} {rows} --target {EVENT} -o large.json"
    yield "In place: one 3-way table", f"table {url} purpose amount {EVENT} {rows}"
    yield "In place: rank the attributes", f"rank {url} {rows} --target {EVENT}"
    measures = _repeated("--measure", features.MEASURES)
    yield "In place: segments with two measures", f"segments {url} {rows} --model large.json {measures}"


def _repeated(flag, values):
    return " ".join(f"{flag} {quote(f'{name}={value}')}" for name, value in values.items())


def measure(folder, report, parts):
    for name, words in dict(command for part in parts for command in globals()[part](folder)).items():
        start = time.perf_counter()
        command = [sys.executable, "-m", "dtengine.cli", *split(words)]
        ended = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        assert ended.returncode in (0, _DRIFTED), ended.stderr
        report(name, time.perf_counter() - start)
