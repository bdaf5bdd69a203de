"""Exports are run, and must agree with `predict` on every row."""

import csv
import io
import json
import runpy
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import datetime

import numpy as np
import pandas as pd
import pytest

import dtengine as dt
from dtengine.export.code.dialects import DIALECTS
from dtengine.export.formats import export, export_to
from tests.engine.export.cases import AWKWARD, CASES, assert_agrees, case, records

every_case = pytest.mark.parametrize("name", CASES)


def create_table(rows):
    types = {"f": "double precision", "M": "timestamp", "b": "boolean"}
    columns = [f"{DIALECTS['postgresql'].name(n)} {types.get(c.dtype.kind, 'text')}" for n, c in rows.items()]
    return f"CREATE TABLE cases (place integer, {', '.join(columns)})"


def in_order(results):
    return [row[-1] for row in sorted(results, key=lambda row: row[0])]


@every_case
def test_sqlite(name):
    tree, rows = case(name)

    def stored(value):
        return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else value

    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(create_table(rows))
        values = [(place, *map(stored, row.values())) for place, row in enumerate(records(rows))]
        database.executemany(f"INSERT INTO cases VALUES (?{', ?' * rows.shape[1]})", values)
        cursor = database.execute(export(tree, "sql", dialect="sqlite", table="main.cases"))
        assert cursor.description[-1][0] == "prediction"
        assert_agrees(tree, rows, in_order(cursor.fetchall()))


def test_sqlite_names_an_absent_column():
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE cases (other)")
        with pytest.raises(sqlite3.OperationalError, match=r"t\.x"):
            database.execute(export(case("case matters")[0], "sql"))


@every_case
def test_duckdb(name):
    tree, rows = case(name)
    with pytest.importorskip("duckdb").connect() as database:
        database.register("cases", rows.reset_index(names="place"))
        assert_agrees(
            tree, rows, in_order(database.execute(export(tree, "sql", dialect="duckdb")).fetchall())
        )


@every_case
def test_postgresql(name, postgresql):
    tree, rows = case(name)
    postgresql.run(f"DROP TABLE IF EXISTS cases; {create_table(rows)}")
    values = json.dumps(records(rows.reset_index(names="place")), default=str)
    postgresql.run("INSERT INTO cases SELECT * FROM json_populate_recordset(NULL::cases, :rows)", rows=values)
    assert_agrees(tree, rows, in_order(postgresql.run(export(tree, "sql", dialect="postgresql"))))


@pytest.mark.parametrize("dialect", ["sqlserver", "bigquery", "snowflake", "spark"])
@pytest.mark.parametrize("name", ["recipes", "other types", "awkward, fractional", "date target, fractional"])
def test_other_dialects_parse(name, dialect):
    sqlglot = pytest.importorskip("sqlglot")
    tree, _ = case(name)
    [query] = sqlglot.parse(export(tree, "sql", dialect=dialect), dialect.replace("sqlserver", "tsql"))
    assert query.named_selects[-1] == "prediction"
    assert set(tree.tested) <= {each.name for each in query.find_all(sqlglot.exp.Column)}
    if name.startswith("awkward"):
        texts = {each.name for each in query.find_all(sqlglot.exp.Literal, sqlglot.exp.National)}
        assert set(AWKWARD) - texts <= {"two\nlines" if dialect == "sqlserver" else None, "${x}"}


def test_sql_server_gets_at_most_ten_levels():
    level = deepest = 0
    for word in export(case("bushy")[0], "sql", dialect="SQL Server").split():
        level += (word == "CASE") - (word == "END")
        deepest = max(deepest, level)
    assert deepest <= 8


def imported(tree, folder):
    export_to(tree, folder / "model.py")
    return runpy.run_path(str(folder / "model.py"))["predict"]


@every_case
def test_python(name, tmp_path):
    tree, rows = case(name)
    predict = imported(tree, tmp_path)
    assert_agrees(tree, rows, map_list(predict, records(rows)))
    assert_agrees(tree, rows, map_list(predict, rows.to_dict("records")))


def map_list(predict, rows):
    return [predict(row) for row in rows]


def test_python_reads_text_as_the_training_file_did(tmp_path):
    lines = [f"{day:02}/03/2024;{day % 5},5;{'ab'[(day > 9) != (day % 5 > 2)]}" for day in range(1, 29)]
    text = "\n".join(["day;size;y", *lines, ";n/a;a"])
    (tmp_path / "t.csv").write_text(text)
    table = dt.read_table(tmp_path / "t.csv")
    tree = dt.fit(table, "y", prune="none")
    assert tree.tested == ["day", "size"]
    rows = csv.DictReader(io.StringIO(text), delimiter=";")
    assert_agrees(tree, table, map_list(imported(tree, tmp_path), rows))


def test_python_stands_alone(tmp_path):
    export_to(case("fractional")[0], tmp_path / "model.py")
    subprocess.run([sys.executable, "-I", "-S", tmp_path / "model.py"], check=True)


@every_case
def test_pmml(name, jpmml):
    tree, rows = case(name)
    dates = {
        name: cells.dt.strftime("%Y-%m-%dT%H:%M:%S") for name, cells in rows.select_dtypes("datetime").items()
    }
    given = rows.assign(**dates).astype(object)
    results, errors = jpmml(export(tree, "pmml")).evaluateAll(
        given.where(given.notna(), None), error_col=None
    )
    assert errors is None or errors.isna().all(), errors.dropna().iloc[0]
    found = results["prediction"]
    assert_agrees(
        tree, rows, pd.to_datetime(found.round(), unit="s") if "date target" in name else found.tolist()
    )
    if tree.classes and name != "error costs, fractional":
        np.testing.assert_allclose(results.filter(like="probability"), tree.predict_proba(rows), atol=1e-9)
