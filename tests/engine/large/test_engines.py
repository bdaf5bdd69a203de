"""DuckDB and PostgreSQL give the figures of memory. test_spark.py asks the same of Spark."""

import io
import sys

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest
from pyarrow import csv

import dtengine as dt
from dtengine.data.database.connection import Database
from dtengine.export.code.dialects import DIALECTS
from dtengine.large.connecting import connect
from tests.engine.large import checks
from tests.engine.large.checks import ODD_NAME, SAMPLE_ROWS, awkward

POSTGRESQL_TYPES = "bigint float8 real numeric(8,2) text boolean date timestamptz int float8 float8 int text"


def load_into_postgresql(server, name, rows):
    types = zip(rows.column_names, POSTGRESQL_TYPES.split(), strict=True)
    columns = ", ".join(f"{DIALECTS['postgresql'].name(column)} {kind}" for column, kind in types)
    csv.write_csv(rows, text := io.BytesIO())
    with server.connect() as connection:
        connection.run(f"CREATE SCHEMA IF NOT EXISTS lake; CREATE TABLE lake.{name} ({columns})")
        connection.run(
            f"COPY lake.{name} FROM STDIN (FORMAT csv, HEADER)", stream=io.BytesIO(text.getvalue())
        )


@pytest.fixture(scope="module", params=["parquet", "postgresql"])
def stored(request, tmp_path_factory):
    if request.param == "parquet":
        name = "it's [a].parquet" if sys.platform == "win32" else "it's [a] *.parquet"
        pq.write_table(awkward(), path := tmp_path_factory.mktemp("lake") / name)
        return connect(path, sample_rows=SAMPLE_ROWS)
    server = request.getfixturevalue("postgresql_server")
    load_into_postgresql(server, "awkward", awkward())
    return connect(server.url, "lake.awkward", sample_rows=SAMPLE_ROWS)


@pytest.fixture
def large(stored, request):
    if not stored.stored.files:  # Each test starts with no password held.
        Database.at(request.getfixturevalue("postgresql_server").url)
    return stored


@pytest.mark.parametrize("case", checks.CROSSTABS)
def test_crosstab(large, case):
    checks.check_crosstab(large, awkward(), case)


def test_ranking_by_value(large):
    checks.check_ranking(large, awkward(), "y", weights="w")


@pytest.mark.parametrize("target", ["y", "amount"])
def test_ranking_in_buckets(large, target, in_buckets):
    checks.check_ranking(large, awkward(), target)


@pytest.mark.parametrize(
    ("target", "settings"),
    [
        ("y", {}),
        ("y", {"weights": "w", "aim": "rates"}),
        ("amount", {}),
        ("amount", {"aim": "medians"}),
        ("claims", {"exposure": "w", "criterion": "poisson"}),
    ],
)
def test_node_figures(large, target, settings):
    checks.check_nodes(large, awkward(), target, **settings)


def test_means_and_spreads_stay_exact_in_buckets(large, in_buckets):
    checks.check_nodes(large, awkward(), "amount", weights="w")


def test_segments(large):
    measures = {
        "ratio": "sum(price) / count(*)",
        "range": "max(smooth) - min(smooth)",
        "middle": "median(price * 2)",
        "flagged": "avg(flag)",
        "worded": f"count({DIALECTS['duckdb'].name(ODD_NAME)})",
    }
    checks.check_segments(large, awkward(), measures)
    checks.check_segments(large, awkward(), {"mean": "avg(amount)"}, weights="w", event="top")


def test_drift(large, in_buckets):
    checks.check_drift(large, awkward())


def test_steps(large):
    checks.check_steps(large, awkward())


def test_scores(large, tmp_path):
    def written(scores):
        if large.stored.files:
            scores.write(tmp_path / "scores.parquet")
            return pd.read_parquet(tmp_path / "scores.parquet")
        scores.write("lake.scores")
        return large.stored.connection.arrow("SELECT * FROM lake.scores").to_pandas()

    checks.check_scores(large, awkward(), written)


def test_a_duckdb_table_whose_collation_ignores_case(tmp_path):
    with duckdb.connect(tmp_path / "genes.duckdb") as database:
        database.execute(
            "CREATE TABLE genes (gene TEXT COLLATE NOCASE, y TEXT);"
            "INSERT INTO genes SELECT ['a', 'A', 'b'][i % 3 + 1], ['p', 'q', 'q'][i % 3 + 1] FROM range(900) t(i)"
        )
    large = connect(tmp_path / "genes.duckdb", "genes", sample_rows=200)
    assert dt.crosstab(large, "gene").counts.tolist() == [300, 300, 300]
    tree = dt.fit(large, "y", **checks.QUICK)
    assert sorted(tree.nodes.stats[1:].tolist()) == [[0, 600], [300, 0]]
    # Its rows are of just three kinds, and still the sample is a fair one.
    assert 150 < len(large.sample()) < 250 and dt.evaluate(large, "y", **checks.QUICK)["accuracy"] == 1


def test_a_postgresql_query_on_another_clock(postgresql_server):
    load_into_postgresql(postgresql_server, "zoned", awkward())
    query = "SELECT * FROM lake.zoned WHERE row < 5000; "
    large = connect(postgresql_server.url, query, sample_rows=SAMPLE_ROWS)
    rows = awkward()[:5000]
    checks.check_nodes(large, rows, "y")
    frame = checks.in_memory(rows).to_frame()[["last seen", "y"]]
    for zone in ("Europe/Berlin", "-05:00"):
        frame["last seen"] = rows["last seen"].to_pandas().dt.tz_convert(zone)
        tree = dt.fit(frame, "y", **checks.QUICK)
        pd.testing.assert_frame_equal(dt.segments(tree, large), dt.segments(tree, frame))


@pytest.mark.parametrize("change", ["DELETE FROM {} WHERE row = 7", "UPDATE {} SET level = 9"])
def test_a_postgresql_table_that_changes(postgresql_server, change):
    name = change.split()[0].lower() + "d"
    load_into_postgresql(postgresql_server, name, awkward())
    large = connect(postgresql_server.url, f"lake.{name}", sample_rows=SAMPLE_ROWS)
    large.sample()
    postgresql_server.run(change.format(f"lake.{name}"))
    with pytest.raises(dt.DataError, match="has changed since it was opened"):
        dt.fit(large, "y", **checks.QUICK)
