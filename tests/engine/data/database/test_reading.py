"""A database's rows give the table that the same rows give from a clean file."""

import http.server
import random
import threading

import duckdb
import numpy as np
import pytest

import dtengine as dt
from dtengine.data.database import session
from dtengine.data.database.drivers import postgres
from dtengine.data.database.queries import single_query
from dtengine.data.read.reader import read_text

CLEAN = """id,price,ratio,day,moment,at,paid,plan,size,long_id,nothing
1,19.99,5.1,2024-02-29,2024-03-01 12:30:00,08:30:00,true,"Café, ""x""\",low,9007199254740993,
2,,,,,,,,,,
3,-0.10,0.25,1969-12-31,1999-12-31 23:59:59,17:00:00,false,NA,high,9007199254740995,
"""
ORDERS = """
CREATE TABLE orders (id int, price decimal(10, 2), ratio {single}, day date, moment {moment}, "at" time,
    paid boolean, plan varchar(20), size text, long_id bigint, "nothing" int);
INSERT INTO orders VALUES
    (1, 19.99, 5.1, '2024-02-29', '2024-03-01 12:30:00', '08:30:00', true, 'Café, "x"', 'low', 9007199254740993, NULL),
    (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
    (3, -0.10, 0.25, '1969-12-31', '1999-12-31 23:59:59', '17:00:00', false, 'NA', 'high', 9007199254740995, NULL)
"""


def fill(system):
    if system.name == "mariadb":
        script = ORDERS.format(single="float", moment="datetime").replace('"at"', "at")
        system.run(script.replace('"nothing"', "nothing"))
    else:
        system.run(ORDERS.format(single="real", moment="timestamp"))


@pytest.mark.parametrize("rows", ["orders", "select * from orders order by id; -- all of them"])
def test_gives_the_table_of_the_clean_file(system, rows, monkeypatch):
    monkeypatch.setattr(postgres, "_BATCH_BYTES", 1)
    fill(system)
    table, clean = dt.read_sql(system.url, rows), read_text(CLEAN)
    assert table.names == clean.names
    assert table.name == "orders" if rows == "orders" else table.name.startswith("Query on ")
    for name in set(clean.names) - {"paid", "nothing"}:
        assert table[name].is_like(clean[name]), name
        np.testing.assert_array_equal(table[name].values, clean[name].values, name)
    assert table["nothing"].missing.all()
    assert (table["paid"].labels.tolist(), table["paid"].values.tolist()) == ([False, True], [1, -1, 0])


def test_a_type_that_widens_in_a_later_batch(tmp_path, monkeypatch):
    monkeypatch.setattr(session, "_BATCH_CELLS", 1)
    numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300)"
    late = "CASE WHEN i > 250 THEN {} ELSE {} END"
    columns = (
        f"{late.format('0.5', 'i')} AS a, {late.format('i', 'NULL')} AS a, {late.format(repr('7'), 'i')} AS c"
    )
    table = dt.read_sql("sqlite://", f"{numbers} SELECT {columns} FROM n")
    assert table.names == ["a", "a (2)", "c"]
    assert table.to_frame().iloc[[0, -1]].fillna(0).to_numpy().tolist() == [[1, 0, 1], [0.5, 300, 7]]


def test_postgresqls_own_types(postgresql_server):
    query = """SELECT 1.50::money AS cash, 'infinity'::date AS never, interval '36 hours' AS wait,
        'NaN'::numeric AS nan, timestamptz '2024-01-01 10:00+02' AS instant,
        E'a\\n"b"' AS lines, '\\N' AS mark, '{"a": 1}'::jsonb AS record"""
    (row,) = dt.read_sql(postgresql_server.url, query).to_frame().astype(str).fillna("").to_numpy().tolist()
    assert row == ["1.5", "", "1 days 12:00:00", "", "2024-01-01 08:00:00", 'a\n"b"', "\\N", '{"a": 1}']
    assert dt.read_sql(postgresql_server.url, "SELECT 1e40::numeric AS x")["x"].values.tolist() == [1e40]
    assert len(dt.read_sql(postgresql_server.url, "VALUES (NULL), (''), ('\\.')")) == 3


def test_another_driver_through_sqlalchemy(tmp_path, postgresql_server):
    url = postgresql_server.url.replace("postgresql", "postgresql+pg8000") + "?application_name=test"
    postgresql_server.run(
        "DROP TABLE IF EXISTS via; CREATE TABLE via AS SELECT 2.5 AS x; CREATE SEQUENCE counter"
    )
    assert dt.read_sql(url, "via")["x"].values.tolist() == [2.5]
    with pytest.raises(dt.DataError, match="read-only"):
        dt.read_sql(url, "SELECT nextval('counter')")
    with pytest.raises(dt.DataError, match="No driver for nosuch"):
        dt.read_sql("nosuch://user@127.0.0.1/x", "SELECT 1")


@pytest.mark.parametrize(
    "typed",
    [
        "DELETE FROM orders",
        "drop table orders",
        "SELECT 1; DROP TABLE orders",
        "WITH gone AS (DELETE FROM orders RETURNING *) SELECT * FROM gone",
        "WITH x AS (SELECT 1) DELETE FROM orders",
        "SELECT * INTO scores FROM orders",
        "SELECT * FROM orders FOR UPDATE",
        "PRAGMA writable_schema = 1",
        "COPY orders TO 'out.csv'",
        "INSTALL httpfs",
        "SELECT 'never closed",
        "",
        ";",
    ],
)
@pytest.mark.parametrize("dialect", ["sqlite", "duckdb", "postgres", "mysql", "tsql"])
def test_only_a_single_query_passes(typed, dialect):
    with pytest.raises(dt.DataError):
        single_query(typed, dialect, server_guards=dialect != "tsql")


def test_what_a_dialect_could_hide_is_refused():
    for dialect, typed in [
        ("mysql", "SELECT 1 /*! INTO OUTFILE 'x' */ FROM orders"),
        ("mysql", "SELECT 1 /*M! INTO OUTFILE 'x' */ FROM orders"),
        ("tsql", "SELECT 1 DROP TABLE orders"),
        ("tsql", "SELECT 1 COMMIT"),
        ("postgres", "SELECT 1) AS q) TO PROGRAM ('x'"),
    ]:
        with pytest.raises(dt.DataError):
            single_query(typed, dialect, server_guards=dialect != "tsql")
    assert single_query("select ';' as \"into\" ; ", "postgres", True) == "select ';' as \"into\""


def test_any_text_is_a_query_or_a_clear_refusal():
    rng = random.Random(0)
    words = ["select", "from", "with", "as", "into", "union", "--", "/*", "*/", "$$", *"();'\"x1,.*\n\\é"]
    for _ in range(400):
        typed = "select " * rng.randrange(2) + " ".join(rng.choices(words, k=rng.randrange(8)))
        try:
            assert single_query(typed, rng.choice(["duckdb", "postgres", "mysql", "tsql"]), True) in typed
        except dt.DataError as error:
            assert str(error).endswith(".")


def test_duckdb_reads_files_and_fetches_nothing(tmp_path):
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def handle(self):
            asked.append(self.rfile.readline())

    (tmp_path / "t.csv").write_text("x\n1\n")
    assert len(dt.read_sql("duckdb://", f"FROM '{tmp_path / 't.csv'}'")) == 1
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as web:
        threading.Thread(target=web.serve_forever, args=(0.01,), daemon=True).start()
        try:
            for query in (
                f"FROM 'http://127.0.0.1:{web.server_port}/t.csv'",
                "FROM sqlite_scan('a.db', 't')",
            ):
                with pytest.raises(dt.DataError, match="neither is fetched"):
                    dt.read_sql("duckdb://", query)
        finally:
            web.shutdown()
    assert not asked


def test_mistakes_name_their_cause(system, tmp_path):
    fill(system)
    for query, cause in [
        ("select prize from orders", "prize"),
        ("select * from orders where id = 9", "no rows"),
    ]:
        with pytest.raises(dt.DataError, match=cause):
            dt.read_sql(system.url, query)
    with pytest.raises(dt.DataError, match="is not there"):
        dt.read_sql(f"sqlite:///{tmp_path}/absent.db", "orders")
    assert not (tmp_path / "absent.db").exists()


def test_duckdbs_own_types_and_awkward_names(tmp_path):
    with duckdb.connect(path := tmp_path / "memory.duckdb") as connection:
        connection.execute(
            """CREATE TABLE "[my] a.b" AS SELECT interval 36 hour wait, 'a'::enum('b', 'a') AS kind"""
        )
    assert dt.read_sql(path, "[my] a.b").to_frame().astype(str).to_numpy().tolist() == [
        ["1 days 12:00:00", "a"]
    ]
