"""A local Spark gives the figures of memory, and runs the Spark SQL export. Every query is slow, so few are run."""

import os
import shutil
import threading

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import dtengine as dt
from dtengine.errors import Cancelled
from dtengine.large.connecting import connect
from dtengine.progress import Progress
from tests.engine.export.test_runs import acting, assert_scores_agree
from tests.engine.large import checks
from tests.engine.large.checks import SAMPLE_ROWS, awkward
from tests.engine.large.test_sampling import QUICK, customers

EXPORTED = ["recipes, fractional", "date target", "other types", "awkward", "neighbours", "chaid"]


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    library = pytest.importorskip("pyspark.sql")
    if not shutil.which("java"):
        pytest.skip("Java is not installed")
    folder = tmp_path_factory.mktemp("spark")
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    options = {
        "driver.host": "127.0.0.1",
        "driver.bindAddress": "127.0.0.1",
        "driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",  # quicker to warm up
        "ui.enabled": False,
        "ui.showConsoleProgress": False,
        "local.dir": folder,
        "sql.warehouse.dir": folder / "warehouse",
        "sql.shuffle.partitions": 1,
        "sql.session.timeZone": "America/New_York",  # No result may depend on it.
    }
    builder = library.SparkSession.Builder().master("local[1]")
    session = builder.config(
        map={f"spark.{name}": str(value) for name, value in options.items()}
    ).getOrCreate()
    gateway = session.sparkContext._gateway
    yield session
    session.stop()
    gateway.shutdown()
    gateway.proc.kill()


@pytest.fixture(scope="module")
def large(spark, tmp_path_factory):
    pq.write_table(awkward(), path := tmp_path_factory.mktemp("lake") / "awkward.parquet")
    return connect(spark, f"parquet.`{path}`", sample_rows=SAMPLE_ROWS)


def test_spark(spark, large, subtests, in_buckets):
    """One test, so that several workers never start a Spark each."""
    rows = awkward()
    for check, *arguments in [
        (checks.check_crosstab, large, rows, "text and truth"),
        (checks.check_crosstab, large, rows, "dates"),
        (checks.check_ranking, large, rows, "y"),
        (checks.check_nodes, large, rows, "y"),
        (checks.check_nodes, large, rows, "amount"),
        (checks.check_segments, large, rows, {"mean": "avg(price / (single + 1))"}),
        (check_scores, large, spark),
        (check_groups_with_a_rare_event, spark),
        *((check_the_sql_export, spark, name) for name in EXPORTED),
        (check_mistakes_and_cancel, spark),
    ]:
        with subtests.test(f"{check.__name__} {arguments[-1]}"):
            check(*arguments)


def check_scores(large, spark):
    def written(scores):
        scores.write("scores")
        return spark.table("scores").toArrow().to_pandas()

    checks.check_scores(large, awkward(), written)


def check_groups_with_a_rare_event(spark):
    frame = customers(5000, 3).assign(left=lambda rows: rows.index % 100 == 0)
    spark.createDataFrame(pa.table(frame)).createOrReplaceTempView("visits")
    found = dt.evaluate(connect(spark, "SELECT * FROM visits", sample_rows=900), "left", **QUICK)
    assert set(found.sample.table.to_frame().customer_id.value_counts()) == {3} and found.sample.favoured
    assert found.validation.n_rows == len(frame) - len(found.sample.table)


def check_the_sql_export(spark, name):
    tree, rows = acting(name)
    spark.createDataFrame(pa.table(rows.reset_index(names="place"))).createOrReplaceTempView("cases")
    found = spark.sql(dt.export(tree, "sql", dialect="spark")).toArrow()
    # Spark would take ${x} in a name for a variable.
    found = found.rename_columns([name.replace("__{", "_${") for name in found.column_names])
    assert_scores_agree(tree, rows, pd.DataFrame(found.to_pydict(), dtype=object).sort_values("place"))


def check_mistakes_and_cancel(spark):
    with pytest.raises(
        dt.DataError, match=r"The query failed on Spark: The table or view `absent` cannot be"
    ):
        connect(spark, "absent")
    with pytest.raises(dt.DataError, match="not a query"):
        connect(spark, "DROP TABLE scores")
    progress = Progress()
    threading.Timer(1, progress.cancel).start()
    with pytest.raises(Cancelled):
        connect(spark, "SELECT * FROM range(20000000000) WHERE xxhash64(id) = 5", progress=progress)
    assert not spark.sparkContext.statusTracker().getActiveJobsIds()
