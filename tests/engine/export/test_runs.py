"""Exports are run, and must agree with `predict` and `score` on every row."""

import csv
import io
import json
import runpy
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import datetime
from functools import cache
from itertools import cycle

import numpy as np
import pandas as pd
import pytest

import dtengine as dt
from dtengine.export.code.dialects import DIALECTS
from dtengine.export.formats import export, export_to
from tests.engine.export.cases import AWKWARD, CASES, assert_agrees, case, records
from tests.engine.graph.trees import category, made
from tests.tables import mixed

every_case = pytest.mark.parametrize("name", CASES)
every_database = pytest.mark.parametrize("dialect", ["sqlite", "duckdb", "postgresql", "mysql"])


@cache
def acting(name):
    """A case whose leaves have awkward actions, and some none."""
    tree, rows = case(name)
    leaves = np.flatnonzero(tree.shape.is_leaf)
    return tree.with_actions(dict(zip(leaves, cycle(["Refer", "", *AWKWARD])))), rows


def assert_scores_agree(tree, rows, found):
    expected = dt.score(tree, rows).to_frame().iloc[:, :-2]
    assert set(expected) <= set(found)
    assert_agrees(tree, rows, found["prediction"].tolist())
    assert found["node"].tolist() == expected["node"].tolist() == tree.apply(rows).tolist()
    assert records(found[["action"]]) == records(expected[["action"]])
    shares = expected.filter(like="probability_")
    assert shares.shape[1] == len(tree.classes)
    np.testing.assert_allclose(found[shares.columns].astype(float), shares, atol=1e-8)


def create_table(rows, dialect):
    types = {"f": "double precision", "M": "datetime" if dialect == "mysql" else "timestamp", "b": "boolean"}
    columns = [f"{DIALECTS[dialect].name(n)} {types.get(c.dtype.kind, 'text')}" for n, c in rows.items()]
    return f"CREATE TABLE cases (place integer, {', '.join(columns)})"


@pytest.fixture
def load(request, dialect):
    """Makes the table `cases` in a database, and returns a function that runs a query there."""

    def frame(cursor):
        return pd.DataFrame(
            list(cursor.fetchall()), columns=[each[0] for each in cursor.description], dtype=object
        )

    def sqlite(rows):
        def stored(value):
            return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else value

        database = sqlite3.connect(":memory:")
        request.addfinalizer(database.close)
        database.execute(create_table(rows, dialect))
        values = [(place, *map(stored, row.values())) for place, row in enumerate(records(rows))]
        database.executemany(f"INSERT INTO cases VALUES (?{', ?' * rows.shape[1]})", values)
        return lambda query: frame(database.execute(query))

    def duckdb(rows):
        database = pytest.importorskip("duckdb").connect()
        request.addfinalizer(database.close)
        database.register("cases", rows.reset_index(names="place"))
        return lambda query: frame(database.execute(query))

    def postgresql(rows):
        server = request.getfixturevalue("postgresql")
        server.run(f"DROP TABLE IF EXISTS cases; {create_table(rows, dialect)}")
        values = json.dumps(records(rows.reset_index(names="place")), default=str)
        server.run("INSERT INTO cases SELECT * FROM json_populate_recordset(NULL::cases, :rows)", rows=values)
        return lambda query: pd.DataFrame(
            server.run(query), columns=[each["name"] for each in server.columns], dtype=object
        )

    def mysql(rows):
        cursor = request.getfixturevalue("mariadb")
        cursor.execute(f"DROP TABLE IF EXISTS cases; {create_table(rows, dialect)}")
        values = [(place, *row.values()) for place, row in enumerate(records(rows))]
        cursor.executemany(f"INSERT INTO cases VALUES (%s{', %s' * rows.shape[1]})", values)

        def run(query):
            cursor.execute(query)
            return frame(cursor)

        return run

    return {"sqlite": sqlite, "duckdb": duckdb, "postgresql": postgresql, "mysql": mysql}[dialect]


@every_case
@every_database
def test_sql(name, dialect, load):
    tree, rows = acting(name)
    run = load(rows)
    found = run(export(tree, "sql", dialect=dialect))
    assert found.columns[-1] == "prediction"
    assert_scores_agree(tree, rows, found.sort_values("place"))
    leaves = tree.apply(rows)
    for node in {0, *np.random.default_rng(0).integers(len(tree), size=4), *leaves[[0, -1]]}:
        selected = run(f"SELECT place FROM cases {dt.where_clause(tree, node, dialect)}")["place"]
        assert sorted(selected) == np.flatnonzero((leaves >= node) & (leaves < tree.shape.end[node])).tolist()


@every_database
@pytest.mark.parametrize("missing", ["learned", "fractional"])
def test_sql_avoids_the_names_that_are_taken(dialect, load, missing):
    names = {"smooth": "node", "skewed": "prediction", "colour": "action", "count": "tree_score_1"}
    frame = mixed(200, missing=0.1).rename(columns=names)
    tree = dt.fit(frame, "y", method="cart", prune="none", max_depth=3, missing=missing)
    tree = tree.with_actions({1: "Refer"})
    found, expected = load(frame)(export(tree, "sql", dialect=dialect)), dt.score(tree, frame).to_frame()
    added = ["prediction (2)", "node (2)", "action (2)"]
    assert records(found.sort_values("place")[added]) == records(expected[added])


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb", "postgresql"])
def test_sql_scores_a_table_that_was_scored_before(dialect, load):
    tree, rows = acting("learned")
    found = load(rows.assign(node=1.0))(export(tree, "sql", dialect=dialect))
    assert_agrees(tree, rows, found.sort_values("place")["prediction"].tolist())


def test_aliases_differ_in_more_than_case_and_fit_the_database():
    wanted = ["probability_a", "probability_A", "node", "é" * 40, "é" * 41]
    assert DIALECTS["postgresql"].aliases(wanted, ["Node"]) == [
        *("probability_a", '"probability_A (2)"', '"node (2)"'),
        *(f'"{"é" * 31}"', f'"{"é" * 29} (2)"'),
    ]
    assert DIALECTS["bigquery"].aliases(["p_$1.5", "p_$1,5"], []) == ["p__1_5", "`p__1_5 _2_`"]


@pytest.mark.parametrize("where", [False, True])
def test_sqlite_names_an_absent_column(where):
    tree = case("case matters")[0]
    query = (
        f"SELECT * FROM cases {dt.where_clause(tree, 1)}"
        if where
        else export(tree, "sql", table="main.cases")
    )
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE cases (other)")
        with pytest.raises(sqlite3.OperationalError, match=r"no such column: (t\.)?x"):
            database.execute(query)


def test_oracle_gets_short_lists_and_no_empty_text():
    labels = [f"v{each}" for each in range(2_500)]
    entries = [(0, [[0], list(range(1, len(labels)))]), [1, 0], [0, 1]]
    tree = made([category("x", *labels)], category("y", "a", "b"), entries)
    sqlglot = pytest.importorskip("sqlglot")
    queries = [f"SELECT * FROM cases {dt.where_clause(tree, node, 'oracle')}" for node in (1, 2)]
    lists = [
        each.expressions for q in queries for each in sqlglot.parse_one(q, "oracle").find_all(sqlglot.exp.In)
    ]
    assert max(map(len, lists)) == 1_000 and "''" not in "".join(queries)


@pytest.mark.parametrize("dialect", ["sqlserver", "bigquery", "snowflake", "spark", "oracle"])
@pytest.mark.parametrize("name", ["recipes", "other types", "awkward, fractional", "date target, fractional"])
def test_other_dialects_parse(name, dialect):
    sqlglot = pytest.importorskip("sqlglot")
    tree, _ = acting(name)
    if dialect == "oracle" and name.startswith("awkward"):
        with pytest.raises(dt.DataError, match="Oracle cannot take"):
            export(tree, "sql", dialect=dialect)
        return
    [query] = sqlglot.parse(export(tree, "sql", dialect=dialect), dialect.replace("sqlserver", "tsql"))
    assert query.named_selects[-1] == "prediction"
    assert {"node", "action"} <= {each.alias for each in query.find_all(sqlglot.exp.Alias)}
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


def imported(tree, folder, function="predict"):
    export_to(tree, folder / "model.py")
    return runpy.run_path(str(folder / "model.py"))[function]


@every_case
def test_python(name, tmp_path):
    tree, rows = acting(name)
    score = imported(tree, tmp_path, "score")
    assert_scores_agree(tree, rows, pd.DataFrame(map_list(score, records(rows))))
    assert_agrees(tree, rows, map_list(imported(tree, tmp_path), rows.to_dict("records")))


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
    tree, rows = acting(name)
    dates = {
        name: cells.dt.strftime("%Y-%m-%dT%H:%M:%S") for name, cells in rows.select_dtypes("datetime").items()
    }
    given = rows.assign(**dates).astype(object)
    results, errors = jpmml(export(tree, "pmml")).evaluateAll(
        given.where(given.notna(), None), error_col=None
    )
    assert errors is None or errors.isna().all(), errors.dropna().iloc[0]
    if "date target" in name:
        results["prediction"] = pd.to_datetime(results["prediction"].round(), unit="s")
    assert_scores_agree(tree, rows, results)
    if tree.classes:
        np.testing.assert_allclose(results.filter(like="probability"), tree.predict_proba(rows), atol=1e-9)
