"""The commands on rows that stay in place."""

import json

import duckdb
import pandas as pd
import pytest

from dtengine.cli.main import main
from dtengine.data import limits
from tests.tables import loans

QUICK = ["--method", "cart", "--prune", "none", "--max-depth", "3", "--aim", "rates"]
IN_PLACE = ["--sample-rows", "500"]
FRAME = loans(5000).assign(amount=lambda rows: 100 * rows.income.abs())[
    ["debt", "income", "amount", "status"]
]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    FRAME.to_parquet("loans.parquet")

    def run(*arguments, status=0):
        found = main([*arguments, "--json"])
        out, run.told = capsys.readouterr()
        assert found == status, run.told
        return json.loads(out) if out else None

    return run


@pytest.mark.parametrize(
    "command",
    [
        [
            "table",
            "debt",
            "status",
            "--edges",
            "debt=0,1",
            "--mean-of",
            "ratio",
            "--compute",
            "ratio=debt*amount",
        ],
        ["rank", "--where", "income > -1", "--ignore", "amount"],
    ],
)
def test_counts_are_those_of_memory(run, command):
    name, *rest = command
    found, expected = (run(name, "loans.parquet", *rest, *more) for more in (IN_PLACE, []))
    frames = (pd.DataFrame(each["cells"] if name == "table" else each) for each in (found, expected))
    pd.testing.assert_frame_equal(*frames)


def test_a_file_too_large_to_read_stays_in_place(run, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 4000)
    monkeypatch.setattr("dtengine.large.connecting.SAMPLE_ROWS", 500)
    found = run("fit", "loans.parquet", *QUICK, "-o", "tree.json")
    assert found["rows"] == 5000 and found["validation"]["scheme"].endswith("outside the sample")
    assert "all 5,000 stay where they are" in run.told and "The counts are exact" in run.told
    assert run("evaluate", "loans.parquet", *QUICK)["scheme"] == found["validation"]["scheme"]
    assert run("drift", "tree.json", "loans.parquet")["rows"] == 5000
    assert run("describe", "loans.parquet")["rows"] < 600 and "These figures rest on it" in run.told
    assert run("rules", "loans.parquet", *QUICK)["rules"] and "These figures rest on it" in run.told


@pytest.mark.parametrize("rows", [["--table", "loans"], ["--query", "select * from loans"]])
def test_a_databases_rows_are_read_for_as_long_as_they_fit(run, monkeypatch, rows):
    with duckdb.connect("lake.duckdb") as lake:
        lake.execute("create table loans as from 'loans.parquet'")
    monkeypatch.setattr("dtengine.large.connecting.SAMPLE_ROWS", 500)
    assert run("describe", "lake.duckdb", *rows, "--missing-value", "x")["rows"] == 5000
    monkeypatch.setattr(limits, "MAX_ROWS", 4000)
    assert run("describe", "lake.duckdb", *rows)["rows"] < 600 and "all 5,000 stay" in run.told
    run("describe", "lake.duckdb", *rows, "--missing-value", "x", status=2)
    assert "is for reading files" in run.told


def test_segments_and_scores(run):
    asked = ["--measure", "size=avg(amount)", "--worth", "Accept,bad=-amount", "--above", "Decline"]
    grown = run("segments", "loans.parquet", *IN_PLACE, *QUICK, *asked, "-o", "tree.json")
    assert grown["judged_on"] == "unseen rows" and sum(each["rows"] for each in grown["segments"]) == 5000
    found, expected = (
        pd.DataFrame(run("segments", "loans.parquet", "--model", "tree.json", *asked, *more)["segments"])
        for more in (IN_PLACE, [])
    )
    pd.testing.assert_frame_equal(found, expected)
    run("predict", "tree.json", "loans.parquet", "--in-place", status=2)
    assert "Name just a new file with -o" in run.told
    assert run("predict", "tree.json", "loans.parquet", "--in-place", "-o", "scores.csv")["rows"] == 5000
    run("predict", "tree.json", "loans.parquet", "--in-place", "-o", "scores.csv", status=2)
    assert pd.read_csv("scores.csv").node.value_counts().to_dict() == dict(
        zip(found.node, found.rows, strict=True)
    )
    with duckdb.connect("bank.duckdb") as database:
        database.execute("CREATE TABLE loans AS FROM 'loans.parquet'")
    run("predict", "tree.json", "bank.duckdb", "--table", "loans", "--into", "scores")
    run("predict", "tree.json", "bank.duckdb", "--table", "loans", "--into", "loans", status=2)
    with duckdb.connect("bank.duckdb") as database:
        assert database.sql("FROM scores").df().node.tolist() == pd.read_csv("scores.csv").node.tolist()
