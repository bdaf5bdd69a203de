"""Reading CSV, JSON and Excel beside other libraries.

python -m tests.benchmarks.reading FOLDER [ROWS] [FILE ...] [CHECKOUT]

FOLDER keeps the input files between runs. CHECKOUT is the folder of another version of Branchwork, to be timed
too. A peer is timed until it has the same columns as Branchwork, with repeated words as categories, and the
time of its bare call is given beside that. Each reader runs in a new process, after its imports.
"""

import json
import os
import resource
import subprocess
import sys
import time
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

_SECONDS_FOR_REPEATS, _MOST_RUNS = 2.0, 3
FILES = {
    "mixed.csv": "CSV, mostly numbers",
    "table.csv": "CSV, customers",
    "table.json": "JSON, an array",
    "table.jsonl": "JSON, a record a line",
    "table.xlsx": "Excel",
}
PEERS = {
    ".csv": {
        "polars": lambda polars, path: polars.read_csv(path, infer_schema_length=1000),
        "pandas": lambda pandas, path: pandas.read_csv(path),
        "pyarrow.csv": lambda csv, path: csv.read_csv(path),
        "duckdb": lambda duckdb, path: duckdb.read_csv(path).to_arrow_table(),
    },
    ".json": {
        "polars": lambda polars, path: polars.read_json(path, infer_schema_length=1000),
        "pandas": lambda pandas, path: pandas.read_json(path),
        "duckdb": lambda duckdb, path: duckdb.read_json(path).to_arrow_table(),
    },
    ".jsonl": {
        "polars": lambda polars, path: polars.read_ndjson(path, infer_schema_length=1000),
        "pyarrow.json": lambda json, path: json.read_json(path),
        "duckdb": lambda duckdb, path: duckdb.read_json(path).to_arrow_table(),
    },
    ".xlsx": {"fastexcel": lambda fastexcel, path: fastexcel.read_excel(path).load_sheet(0).to_arrow()},
}


def write_inputs(folder, rows):
    import numpy as np
    import pyarrow as pa
    from pyarrow import csv

    from tests.benchmarks.sweep.inputs import write_all

    write_all(folder, rows)
    if (folder / "mixed.csv").exists():
        return
    records = (folder / "table.json").read_bytes()[1:-1]
    (folder / "table.jsonl").write_bytes(records.replace(b"},{", b"}\n{") + b"\n")
    random = np.random.default_rng(0)
    columns = {f"measure{i}": random.normal(50, 20, rows).round(4) for i in range(8)}
    columns |= {f"count{i}": random.integers(0, 10 ** (i + 2), rows) for i in range(4)}
    for i, size in enumerate((2, 3, 5, 8, 12, 50, 200, 1000)):
        labels = pa.array([f"level_{each}" for each in range(size)])
        columns[f"group{i}"] = labels.take(random.integers(0, size, rows))
    csv.write_csv(pa.table(columns), folder / "mixed.csv", csv.WriteOptions(quoting_style="none"))


def with_categories(table):
    """In the table's own library. The customers' identifiers stay text."""
    library = type(table).__module__.partition(".")[0]
    if library == "pandas":
        return table.astype({name: "category" for name in table.select_dtypes("str") if name != "id"})
    if library == "polars":
        polars = import_module("polars")
        return table.with_columns(polars.col(polars.String).exclude("id").cast(polars.Categorical))
    return [
        column.dictionary_encode() if column.type in ("string", "large_string") and name != "id" else column
        for name, column in zip(table.column_names, table.columns, strict=True)
    ]


def measure(reader, path):
    """Prints seconds, seconds of the bare call, CPU seconds, and peak bytes above what the imports take."""
    import psutil

    is_ours = reader == "dtengine"
    library = import_module("dtengine.data.read.reader" if is_ours else reader)
    import_module("pandas")
    before, runs = psutil.Process().memory_info().rss, []
    while len(runs) < _MOST_RUNS and sum(run[0] for run in runs) < _SECONDS_FOR_REPEATS:
        start, cpu = time.perf_counter(), sum(os.times()[:4])
        table = library.read_table(path) if is_ours else PEERS[Path(path).suffix][reader](library, path)
        bare = time.perf_counter() - start
        table = table if is_ours else with_categories(table)
        runs.append((time.perf_counter() - start, bare, sum(os.times()[:4]) - cpu, _peak() - before))
        del table
    print(json.dumps([*min(runs)[:3], runs[0][3]]))


def _peak():
    """With that of the process that a native reader runs in."""
    peak = sum(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return peak * (1 if sys.platform == "darwin" else 1024)


def run(*arguments, checkout=Path(__file__).parents[2]):
    paths = os.pathsep.join([str(checkout), os.environ.get("PYTHONPATH", "")])
    command = [sys.executable, "-P", __file__, *map(str, arguments)]
    return subprocess.check_output(command, env=os.environ | {"PYTHONPATH": paths})


def main(root, *words):
    rows = next((int(word) for word in words if word.isdecimal()), 1_000_000)
    folder = Path(root, str(rows)).absolute()
    run("write", folder, rows)  # A child would inherit this process's peak, so it is kept low.
    print(
        f"| {rows:,} rows | Reader | Seconds | Bare call | CPU seconds | Peak memory / file | Ours / this |"
    )
    print("| --- | --- " + "| ---: " * 5 + "|")
    for name in [word for word in words if word in FILES] or FILES:
        path = folder / name
        found = {"Branchwork": run("read", "dtengine", path)}
        for other in (Path(word).absolute() for word in words if Path(word, "dtengine").is_dir()):
            found[f"Branchwork in {other.name}"] = run("read", "dtengine", path, checkout=other)
        for peer in filter(find_spec, PEERS[path.suffix]):
            found[peer.partition(".")[0]] = run("read", peer, path)
        title, size, own = FILES[name], path.stat().st_size, json.loads(found["Branchwork"])[0]
        for reader, answer in found.items():
            seconds, bare, cpu, peak = json.loads(answer)
            is_ours, first = reader.startswith("Branchwork"), reader == "Branchwork"
            cells = [
                f"{title}, {size / 1e6:.0f} MB" * first,
                reader,
                f"{seconds:.2f}",
                f"{bare:.2f}" * (not is_ours),
            ]
            cells += [f"{cpu:.2f}", f"{peak / size:.1f}", f"{own / seconds:.2f}" * (not first)]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["write", folder, rows]:
            write_inputs(Path(folder), int(rows))
        case ["read", reader, path]:
            measure(reader, path)
        case arguments:
            main(*arguments)
