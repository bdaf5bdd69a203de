"""Times trees on Parquet that stays in place. Run with `python -m tests.benchmarks.large CASE FOLDER [ROWS]`.

`tree`: 100M rows of 13 columns, to a first tree and to the validated default tree with exact counts.
`work`: a contingency table, the ranking, segments, drift and writing scores on the same file.
`mllib`: 20M rows, beside Spark MLlib's tree of depth 5, with the AUC of each on 1M other rows.

The files are made in FOLDER if they are not there. Times count from `connect`, with the kernels loaded.
"""

import os
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from sklearn.metrics import roc_auc_score

import dtengine as dt
from dtengine.large.counting import counted
from dtengine.large.growing import fitted
from dtengine.large.sampling import draw
from dtengine.learners.fit import build, build_quickly
from dtengine.learners.spec import TreeSpec
from dtengine.warmup import load_kernels

_CHUNK = 1_000_000
CATEGORIES = {"plan": 4, "region": 12, "channel": 5, "device": 3}


def events(rows, seed):
    """Twelve inputs, and `left`, which is 1 in about a sixth of the rows."""
    random = np.random.default_rng(seed)
    numbers = {
        "age": random.integers(18, 90, rows, np.int32),
        "tenure": random.integers(0, 120, rows, np.int32),
        "calls": random.poisson(1.5, rows).astype(np.int32),
        "visits": random.integers(0, 60, rows, np.int32),
        "spend": random.lognormal(3.5, 0.6, rows).round(2),
        "usage": random.normal(size=rows).round(3),
        "score": random.normal(size=rows).round(3),
        "discount": random.random(rows).round(2),
    }
    codes = {name: random.integers(count, size=rows, dtype=np.int8) for name, count in CATEGORIES.items()}
    odds = np.exp(
        -1.9
        + 0.9 * (codes["plan"] == 0)
        + 0.4 * (codes["region"] % 4 == 1)
        - 0.015 * numbers["tenure"]
        + 0.3 * numbers["calls"]
        - 0.6 * numbers["usage"]
        + 0.8 * (numbers["spend"] > 50) * (numbers["age"] < 35)
    )
    texts = {
        name: pa.DictionaryArray.from_arrays(
            codes[name], [f"{name} {chr(65 + each)}" for each in range(count)]
        )
        for name, count in CATEGORIES.items()
    }
    return pa.table(numbers | texts | {"left": (random.random(rows) < odds / (1 + odds)).astype(np.int32)})


def written(folder, rows, first_seed=0):
    path = Path(folder) / f"events-{rows}-{first_seed}.parquet"
    if not path.exists():
        draft = path.with_suffix(".part")
        with pq.ParquetWriter(draft, events(1, 0).schema, store_schema=False) as writer:
            for seed, start in enumerate(range(0, rows, _CHUNK), first_seed):
                writer.write_table(events(min(_CHUNK, rows - start), seed))
        draft.rename(path)
    return path


class Clock:
    def __init__(self):
        self._start, self._used = time.perf_counter(), time.process_time()

    def report(self, what):
        taken, used = time.perf_counter() - self._start, time.process_time() - self._used
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(
            f"| {what} | {taken:.1f} s | {used:.1f} s of this process's CPU | {peak:.2f} GB at most |",
            flush=True,
        )


def tree(folder, rows=100_000_000):
    """In the window's order: a quick tree on the plain sample, then the search, then the count."""
    path, clock = written(folder, rows), Clock()
    large = dt.connect(path)
    plain = draw(large)
    clock.report("The sample")
    build_quickly(plain.table, "left", plain.settings)
    clock.report("A first tree")
    sample = draw(large, "left")
    model = build(sample.table, "left", sample.settings)
    clock.report("The default tree")
    found = counted(sample, model)
    clock.report("Counted and validated")
    print(repr(found.tree), f"{found.tree.counts[0]:,.0f} rows;", found.validation.summary)


def work(folder, rows=100_000_000):
    large = dt.connect(written(folder, rows))
    grown = dt.fit(large, "left")
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        for what, call in {
            "A table of 3 columns": lambda: dt.crosstab(large, ["plan", "usage", "left"]),
            "Ranking 12 attributes": lambda: dt.rank_attributes(large, "left"),
            "Segments with a measure": lambda: dt.segments(grown, large, {"spend": "avg(spend)"}),
            "Drift": lambda: dt.drift(grown, large),
            "Writing scores": lambda: dt.score(grown, large).write(Path(scratch, "scores.parquet")),
        }.items():
            clock = Clock()
            call()
            clock.report(what)


def mllib(folder, rows=20_000_000):
    """Spark is started and has read a file before either side's clock starts. Ours includes the validation."""
    from pyspark.ml import Pipeline
    from pyspark.ml.classification import DecisionTreeClassifier
    from pyspark.ml.feature import StringIndexer, VectorAssembler
    from pyspark.ml.functions import vector_to_array
    from pyspark.sql import SparkSession

    path, test_path = written(folder, rows), written(folder, 1_000_000, first_seed=1000)
    test = pq.read_table(test_path).to_pandas()

    def ours(where, *source):
        clock = Clock()
        *_, found = fitted(dt.connect(*source), TreeSpec("left"))
        clock.report(f"Branchwork on {where}")
        print(
            f"AUC {roc_auc_score(test.left, found.tree.predict_proba(test)[:, 1]):.4f}, {found.tree.n_leaves} leaves"
        )

    ours("DuckDB", path)
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    options = {"driver.host": "127.0.0.1", "driver.bindAddress": "127.0.0.1", "driver.memory": "8g"}
    options |= {"ui.enabled": "false", "ui.showConsoleProgress": "false"}
    builder = SparkSession.Builder().master("local[*]")
    spark = builder.config(map={f"spark.{name}": value for name, value in options.items()}).getOrCreate()
    spark.read.parquet(str(test_path)).groupBy("plan").count().collect()
    ours("Spark", spark, f"parquet.`{path}`")

    codes = [f"{name} code" for name in CATEGORIES]
    numbers = [name for name in test if name not in (*CATEGORIES, "left")]
    clock = Clock()
    model = Pipeline(
        stages=[
            StringIndexer(inputCols=list(CATEGORIES), outputCols=codes),
            VectorAssembler(inputCols=[*numbers, *codes], outputCol="features"),
            DecisionTreeClassifier(labelCol="left", maxDepth=5),
        ]
    ).fit(spark.read.parquet(str(path)))
    clock.report("MLlib")
    scored = model.transform(spark.read.parquet(str(test_path)))
    answers, rates = scored.select("left", vector_to_array("probability")[1]).toArrow().columns
    print(f"AUC {roc_auc_score(answers, rates):.4f}, {(model.stages[-1].numNodes + 1) // 2} leaves")
    spark.stop()


if __name__ == "__main__":
    case, folder, *rows = sys.argv[1:]
    load_kernels()
    {"tree": tree, "work": work, "mllib": mllib}[case](folder, *map(int, rows))
