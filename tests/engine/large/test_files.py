"""Files and folders that stay in place, and what can go wrong with them."""

import gzip
import threading

import numpy as np
import pandas as pd
import pytest

import dtengine as dt
from dtengine.data import limits
from dtengine.errors import Cancelled
from dtengine.large.connecting import connect, too_large
from dtengine.progress import Progress
from tests.engine.large.checks import QUICK, tallied
from tests.tables import loans, mixed


def typed_by_people(rows=1500):
    random = np.random.default_rng(0)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 300, rows), "D")
    shares, amounts = random.integers(0, 100, rows), random.integers(0, 10**6, rows) / 100
    frame = pd.DataFrame(
        {
            "share": [f"{each}%" for each in shares],
            "amount": [f"{each:,.2f} €".translate(str.maketrans(",.", ".,")) for each in amounts],
            "day": days.strftime("%d.%m.%Y"),
            "at": [f"{each % 24:02}:{each % 60:02}" for each in random.integers(0, 1440, rows)],
            "zip": random.choice(["02134", "10001", "?"], rows),
            "note": random.choice(["a;b", 'say "hi"', "two\nlines", ""], rows),
        }
    )
    signal = shares / 50 + amounts / 5000 + days.day_of_year / 150 + (frame.zip == "?") + (frame["at"] > "12")
    return frame.assign(y=np.where(signal + random.normal(size=rows) / 3 > 3.7, "yes", "no"))


def assert_same(large, table):
    assert len(large) == len(table) and large.names == table.names
    assert [each.kind for each in large.sample().stored] == [each.kind for each in table.stored]
    tree = dt.fit(large, "y", **QUICK)
    assert len(tree.tested) >= 3
    np.testing.assert_array_equal(tree.nodes.stats, tallied(tree, table))


@pytest.mark.parametrize("name", ["rows.csv", "rows.csv.gz"])
def test_a_csv_file_as_people_save_it(tmp_path, name):
    content = "Sales of 2024\r\n\r\n" + typed_by_people().to_csv(sep=";", index=False, lineterminator="\r\n")
    content = content.encode("utf-8-sig")
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    assert_same(connect(tmp_path / name, sample_rows=500), dt.read_table(tmp_path / name))


def test_a_csv_file_from_a_spreadsheet(tmp_path):
    text = (
        mixed(1500, missing=0.1).replace({"colour": {"red": "Größe über Maß für Ärzte"}}).to_csv(index=False)
    )
    (path := tmp_path / "rows.csv").write_bytes(f"{text},,,,,,\n".encode("cp1252"))
    assert_same(connect(path, sample_rows=500, encoding="cp1252"), dt.read_table(path, encoding="cp1252"))
    path.write_text(text + text.partition("\n")[2] * 20 + "Total,1,2,,,,\n")
    with pytest.raises(dt.DataError, match="ends in totals"):
        connect(path)


def test_a_folder_of_csv_files(tmp_path):
    frame = mixed(1500, missing=0.1)
    frame.to_csv(tmp_path / "all.txt", index=False)
    for part in range(3):
        frame[part::3].to_csv(tmp_path / f"{part}.csv", index=False)
    assert too_large(tmp_path)
    assert_same(connect(tmp_path, sample_rows=500), dt.read_table(tmp_path / "all.txt"))
    frame.iloc[:, 1:].to_csv(tmp_path / "3.csv", index=False)
    with pytest.raises(dt.DataError, match="csv” has other columns"):
        connect(tmp_path)


def test_a_partitioned_folder_with_ordered_categories(tmp_path):
    mixed(1500, missing=0.1).assign(year=np.resize([2023, 2024], 1500)).to_parquet(
        tmp_path, partition_cols=["year"]
    )
    large = connect(tmp_path, sample_rows=500)
    assert_same(large, dt.read_table(tmp_path))
    assert dt.crosstab(large, "size").axes[0].labels == ("S", "M", "L", "XL", "Missing")
    with pytest.raises(dt.DataError, match="would become a part of the table"):
        dt.score(dt.fit(large, "y", **QUICK), large).write(tmp_path / "scores.parquet")
    mixed(10).to_parquet(tmp_path / "year=2024" / "more.parquet")
    with pytest.raises(dt.DataError, match="has changed since it was opened"):
        dt.crosstab(large, "size")


def test_text_that_cannot_be_parsed_in_place_is_named(tmp_path):
    loans(300).assign(loss=np.resize(["(45)", "12", "(3)", "7"], 300)).to_csv(
        tmp_path / "rows.csv", index=False
    )
    assert any("“loss” stays text" in each.text for each in connect(tmp_path / "rows.csv").sample().notes)


def test_written_text_runs_no_formula(tmp_path):
    frame = loans(300).replace({"status": {"bad": "=cmd"}}).assign(**{"@note": "-x", "node": -1})
    frame.to_parquet(tmp_path / "rows.parquet")
    scores = dt.score(dt.fit(frame, "status", **QUICK), connect(tmp_path / "rows.parquet"))
    scores.write(tmp_path / "scores.tsv")
    written = pd.read_csv(tmp_path / "scores.tsv", sep="\t")
    assert set(written.status) == set(written.prediction) == {"good", "'=cmd"} and set(written["'@note"]) == {
        "'-x"
    }
    assert written["node (2)"].tolist() == scores.to_frame()["node (2)"].tolist() and set(written.node) == {
        -1
    }


def test_a_failed_write_leaves_nothing(tmp_path):
    loans(300).to_parquet(path := tmp_path / "rows.parquet")
    scores = dt.score(dt.fit(loans(300), "status", **QUICK), connect(path))
    with pytest.raises(dt.DataError, match="is not replaced"):
        scores.write(path)
    loans(301).to_parquet(path)
    with pytest.raises(dt.DataError, match="has changed"):
        scores.write(tmp_path / "scores.parquet")
    assert list(tmp_path.iterdir()) == [path]


def test_cancel_stops_a_query(tmp_path):
    progress = Progress()
    threading.Timer(0.2, progress.cancel).start()
    with pytest.raises(Cancelled):
        connect("duckdb:///", "SELECT * FROM range(1000000000000) WHERE hash(range) = 5", progress=progress)


def test_too_large(tmp_path, monkeypatch):
    loans(300).to_parquet(path := tmp_path / "rows.parquet")
    assert not too_large(path) and not too_large(tmp_path / "absent.parquet")
    monkeypatch.setattr(limits, "MAX_ROWS", 299)
    assert too_large(path) and too_large(tmp_path)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda path: connect(path.with_name("absent.parquet")), "no such file"),
        (lambda path: connect(path, "orders"), "is one table"),
        (lambda path: connect(path, sample_rows=5), "sample_rows must be"),
        (lambda path: connect(path, separator=";"), "takes no options"),
        (lambda path: connect(7), "Expected the path"),
        (lambda path: connect("duckdb:///"), "Name a table"),
        (lambda path: connect("duckdb:///", "SELECT 1 WHERE false"), "has no rows"),
        (lambda path: connect("duckdb:///", "DROP TABLE t;"), "not a query"),
        (lambda path: connect("sqlite:///", "t"), "Only DuckDB, PostgreSQL and Spark"),
        (lambda path: dt.fit(connect(path, sample_rows=100), "statu"), "Did you mean “status”"),
        (lambda path: dt.fit(connect(path, sample_rows=100), "status", weights="debt"), "negative weight"),
        (lambda path: dt.crosstab(connect(path), ["debt", "debt"]), "different attributes"),
        (lambda path: dt.describe(connect(path)), "needs rows in memory"),
        (
            lambda path: dt.score(dt.fit(mixed(99), "y", **QUICK), connect(path)),
            "which these rows do not have",
        ),
        (
            lambda path: dt.evaluate(connect(path, sample_rows=100), "status", **QUICK).predictions,
            "use score",
        ),
    ],
)
def test_mistakes_are_named(tmp_path, call, message):
    loans(600).to_parquet(path := tmp_path / "rows.parquet")
    with pytest.raises(dt.DataError, match=message):
        call(path)
