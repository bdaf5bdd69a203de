"""A value means the same in `predict`, a scored file and every export, however it is written and stored.

Each seed draws a kind of column, a way to write its training file, a preparation and a way to store new rows.
The target tells every value apart, so the right predictions are known without asking the engine.
"""

import csv
import io
import runpy
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime, time, timedelta, timezone
from functools import cache
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import dtengine as dt

BERLIN, INDIA = ZoneInfo("Europe/Berlin"), timezone(timedelta(hours=5, minutes=30))


@dataclass
class Kind:
    values: list
    written: list[Callable]
    """Each gives a cell of a CSV file. None stands for Parquet, with the values' own type."""
    stored: list[tuple[str, Callable]]
    """A type in SQL, and what is put in it."""
    steps: list[dict] = field(default_factory=lambda: [{}])
    beyond: dict = field(default_factory=dict)
    """New values, and the position of the one that they must be predicted like."""
    labels: dict | None = None
    """Value labels, for an SPSS file."""
    for_pmml: Callable | None = None


def same(value):
    return value


def words(no, yes):
    return lambda value: yes if value else no


def negative_in_brackets(value):
    return f"({-value:,})" if value < 0 else f"{value:,}"


def clock(length):
    return "{}:{:02}:{:02}".format(*divmod(int(length.total_seconds()) // 60, 60), length.seconds % 60)


def zoned(zone, *written):
    """Around the night in which Berlin's clocks go back, and months from it."""
    hours = [-3000, -30, -2, 0.25, 1.5, 2, 3, 700]
    values = [(datetime(2024, 10, 27, tzinfo=UTC) + timedelta(hours=each)).astimezone(zone) for each in hours]
    stored = [
        ("TIMESTAMPTZ", lambda value: value.astimezone(UTC)),
        ("TIMESTAMPTZ", lambda value: value.astimezone(ZoneInfo("America/New_York"))),
        ("TIMESTAMP", lambda value: value.replace(tzinfo=None)),
        ("TEXT", lambda value: value.isoformat()),
        ("TEXT", lambda value: f"{value.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"),
    ]
    steps = [{}, {"bands": [str(each.replace(tzinfo=None)) for each in values[:-1]]}]
    return Kind(values, list(written), stored, steps, for_pmml=lambda value: value.replace(tzinfo=None))


AS_CODES = [("INTEGER", int), ("FLOAT8", float), ("DECIMAL(12, 3)", float), ("TEXT", str)]
AS_TRUTHS = [("INTEGER", int), ("FLOAT8", float), ("BOOLEAN", bool), ("BIT", words("0", "1"))]
AS_TRUTHS += [("TEXT", words("False", "TRUE")), ("TEXT", words("0", "1"))]
AS_DATES = [("TIMESTAMP", same), ("TEXT", str), ("TEXT", lambda value: f"{value.isoformat()}+09:00")]
DAYS = [datetime(1955, 3, 14), datetime(1985, 12, 25), datetime(2001, 2, 3), datetime(2001, 3, 2)]
AS_DAYS = [*AS_DATES, ("DATE", datetime.date)]

KINDS = {
    "truths": Kind(
        [False, True],
        [None, str, words("false", "true"), words("No", "Yes"), words("N", "Y"), words("0", "1")],
        AS_TRUTHS,
    ),
    "renamed truths": Kind(
        [False, True], [None, str], AS_TRUTHS, [{"rename": {True: "member", False: "guest"}}]
    ),
    "codes": Kind(
        [1, 2, 10, 1234567],
        [None, str, "{}.0".format, "{:,}".format],
        AS_CODES,
        [{"type": "category"}, {"type": "ordered"}, {"rename": {1: "2", 2: "few", 10: "1"}}],
    ),
    "padded codes": Kind([501, 2134, 10001], ["{:05}".format], [*AS_CODES, ("TEXT", "{:05}".format)]),
    "value labels": Kind(
        [1, 2, 9],
        [],
        AS_CODES,
        [{}, {"rename": {"Yes": "No", "No": "Never"}}],
        labels={1: "Yes", 2: "No", 9: "Not asked"},
    ),
    "labels that are digits": Kind([1, 2, 3], [], AS_CODES, labels={1: "0", 2: "1", 3: "2 or more"}),
    "amounts": Kind(
        [-1234.5, -45.0, 0.0, 0.25, 12.0, 1234567.5],
        [
            None,
            str,
            negative_in_brackets,
            "{} USD".format,
            "€ {:,}".format,
            lambda x: f"{x:.2f}".replace(".", ","),
        ],
        [("FLOAT8", float)],
        [{}, {"bands": [-100, -1, 0, 1, 100]}],
        {-np.inf: 0, np.inf: -1},
    ),
    "shares": Kind(
        [0.005, 0.12, 0.123, 1.5],
        [lambda value: f"{value * 100:g}%", lambda value: f"{value * 100:g} %".replace(".", ",")],
        [("FLOAT8", float), ("DECIMAL(12, 3)", float), ("TEXT", str)],
        [{}, {"type": "category"}],
    ),
    "days": Kind(
        DAYS,
        [None, *(f"{{:{each}}}".format for each in ("%Y-%m-%d", "%d.%m.%Y", "%m/%d/%y", "%a, %d %B %Y"))],
        AS_DAYS,
        [{}, {"type": "category"}],
    ),
    "days as digits": Kind(
        DAYS,
        ["{:%Y%m%d}".format],
        [*AS_DAYS, ("INTEGER", lambda day: int(f"{day:%Y%m%d}"))],
        [{"type": "date"}],
        for_pmml=same,
    ),
    "days as serials": Kind(
        DAYS,
        [serial := lambda day: (day - datetime(1899, 12, 30)).days],
        [*AS_DAYS, ("INTEGER", serial), ("FLOAT8", lambda day: float(serial(day)))],
        [{"type": "date"}],
    ),
    "days with some times": Kind(
        [*DAYS, DAYS[-1] + timedelta(hours=9), DAYS[-1] + timedelta(hours=17, minutes=30)],
        [None, lambda value: f"{value:%m/%d/%Y %I:%M %p}".removesuffix(" 12:00 AM")],
        AS_DATES,
    ),
    "summer time": zoned(BERLIN, None, str, datetime.isoformat, "{:%d.%m.%Y %H:%M %z}".format),
    "one offset": zoned(INDIA, None, datetime.isoformat),
    "times of day": Kind(
        [time(0), time(7, 5), time(12, 30), time(17), time(17, 0, 30)],
        [None, str, "{:%I:%M:%S %p}".format],
        [("TIME", same), ("TEXT", str)],
        for_pmml=same,
    ),
    "durations": Kind(
        [timedelta(seconds=each) for each in (0, 90, 6 * 3600, 30 * 3600)],
        [None, str, clock],
        [("INTERVAL", same), ("TEXT", clock), ("FLOAT8", timedelta.total_seconds)],
        for_pmml=timedelta.total_seconds,
    ),
}
SEEDS = range(1, 4)
every_draw = pytest.mark.parametrize(("name", "seed"), [(name, seed) for name in KINDS for seed in SEEDS])


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    """A tree that has been saved and loaded, its training file, and the new values with their predictions."""

    @cache
    def drawn(name, seed):
        kind, folder = KINDS[name], tmp_path_factory.mktemp("drawn")
        rng = np.random.default_rng([seed, list(KINDS).index(name)])
        classes = [f"c{place}" for place in range(len(kind.values))]
        values, answers = [*kind.values, None] * 4, [*classes, "blank"] * 4
        written = kind.written[rng.integers(len(kind.written))] if kind.written else None
        if kind.labels:
            frame = pd.DataFrame({"x": np.array(values, float), "y": answers})
            pyreadstat.write_sav(frame, path := folder / "old.sav", variable_value_labels={"x": kind.labels})
        elif written is None:
            pd.DataFrame({"x": values, "y": answers}).to_parquet(path := folder / "old.parquet")
        else:
            path = write_csv(folder / "old.csv", x=cells(written, values), y=answers)
        table = dt.prepare(dt.read_table(path), {"x": kind.steps[rng.integers(len(kind.steps))]})
        dt.save_tree(
            dt.fit(table, "y", method="cart", prune="none", min_leaf=1, missing="learned"),
            folder / "tree.json",
        )
        tree = dt.load_tree(folder / "tree.json")
        for rows in (table, table.to_frame(), dt.read_table(path)):
            assert tree.predict(rows).tolist() == answers
        expected = [*classes, *(classes[place] for place in kind.beyond.values()), "blank"]
        return tree, path, [*kind.values, *kind.beyond, None], expected

    return drawn


def cells(convert, values):
    return [None if value is None else convert(value) for value in values]


def write_csv(path, **columns):
    text = io.StringIO()
    csv.writer(text).writerows([columns, *zip(*columns.values(), strict=True)])
    path.write_text(text.getvalue(), "utf-8", newline="")
    return path


def as_text(value):
    return clock(value) if isinstance(value, timedelta) else str(value)


def loading(kind, values):
    """For each way to store the values, the statements that make such a table."""
    for sql_type, convert in kind.stored:
        texts = [f"'{as_text(each)}'" if each is not None else "NULL" for each in cells(convert, values)]
        rows = ", ".join(f"({place}, {text})" for place, text in enumerate(texts))
        table = f"DROP TABLE IF EXISTS cases; CREATE TABLE cases (place INTEGER, x {sql_type})"
        yield sql_type, f"{table}; INSERT INTO cases VALUES {rows}"


def predictions(results):
    return [row[-1] for row in sorted(results, key=lambda row: row[0])]


@every_draw
def test_predict_and_scored_files(drawn, name, seed, tmp_path):
    tree, _, values, expected = drawn(name, seed)
    for sql_type, convert in KINDS[name].stored:
        given = cells(convert, values)
        assert tree.predict(pd.DataFrame({"x": given})).tolist() == expected, sql_type
        path = write_csv(tmp_path / "new.csv", place=range(len(given)), x=given)
        assert dt.score_file(tree, path).added["prediction"].to_pylist() == expected, sql_type
        assert tree.predict(dt.read_table(path)).tolist() == expected, sql_type


@every_draw
def test_sqlite(drawn, name, seed):
    tree, _, values, expected = drawn(name, seed)
    with closing(sqlite3.connect(":memory:")) as database:
        for sql_type, statements in loading(KINDS[name], values):
            database.executescript(statements.replace("'inf'", "9e999").replace("'-inf'", "-9e999"))
            assert predictions(database.execute(dt.export(tree, "sql"))) == expected, sql_type


@pytest.fixture(scope="module")
def duckdb():
    with pytest.importorskip("duckdb").connect() as database:
        yield database.execute("SET TimeZone = 'Asia/Tokyo'")


@every_draw
def test_duckdb(drawn, name, seed, duckdb):
    tree, _, values, expected = drawn(name, seed)
    query = f"SELECT place, prediction FROM ({dt.export(tree, 'sql', dialect='duckdb')})"
    for sql_type, statements in loading(KINDS[name], values):
        assert predictions(duckdb.execute(statements).execute(query).fetchall()) == expected, sql_type


@every_draw
def test_postgresql(drawn, name, seed, postgresql):
    tree, _, values, expected = drawn(name, seed)
    query = f"SELECT place, prediction FROM ({dt.export(tree, 'sql', dialect='postgresql')}) AS scored"
    for sql_type, statements in loading(KINDS[name], values):
        postgresql.run(f"SET TimeZone = 'Asia/Tokyo'; {statements}")
        assert predictions(postgresql.run(query)) == expected, sql_type


@pytest.mark.parametrize("name", KINDS)
def test_mysql(drawn, name, mariadb):
    """It has no infinity, and no type for an interval or a time with a zone."""
    tree, _, values, expected = drawn(name, SEEDS[0])
    kept = [place for place, each in enumerate(values) if each not in KINDS[name].beyond]
    for sql_type, statements in loading(KINDS[name], [values[place] for place in kept]):
        if sql_type != "TIMESTAMPTZ":
            for theirs, own in {
                "x TIMESTAMP": "x DATETIME",
                "x INTERVAL": "x TIME",
                "x BIT": "x CHAR",
            }.items():
                statements = statements.replace(theirs, own)
            mariadb.execute(statements.replace("'True'", "TRUE").replace("'False'", "FALSE"))
            mariadb.execute(dt.export(tree, "sql", dialect="mysql"))
            assert predictions(mariadb.fetchall()) == [expected[place] for place in kept], sql_type


@pytest.mark.parametrize("name", KINDS)
def test_other_dialects_parse(drawn, name):
    sqlglot = pytest.importorskip("sqlglot")
    for dialect in ("tsql", "bigquery", "snowflake", "spark", "oracle"):
        [query] = sqlglot.parse(dt.export(drawn(name, SEEDS[0])[0], "sql", dialect=dialect), dialect)
        assert query.named_selects[-1] == "prediction"


@every_draw
def test_python(drawn, name, seed, tmp_path):
    tree, path, values, expected = drawn(name, seed)
    dt.export_to(tree, tmp_path / "model.py")
    predict = runpy.run_path(str(tmp_path / "model.py"))["predict"]
    for sql_type, convert in KINDS[name].stored:
        assert [predict({"x": each}) for each in cells(convert, values)] == expected, sql_type
    if path.suffix == ".csv":
        rows = list(csv.DictReader(io.StringIO(path.read_text("utf-8"))))
        assert list(map(predict, rows)) == [row["y"] for row in rows]


@every_draw
def test_pmml(drawn, name, seed, jpmml):
    """PMML declares its inputs' types, and takes dates and times only in its own form."""
    tree, _, values, expected = drawn(name, seed)
    kind = KINDS[name]
    if kind.for_pmml or isinstance(values[0], datetime):
        given = [
            getattr(each, "isoformat", lambda x=each: x)() for each in cells(kind.for_pmml or same, values)
        ]
    else:
        given = [each for _, convert in kind.stored for each in cells(convert, values)]
    results, errors = jpmml(dt.export(tree, "pmml")).evaluateAll(
        pd.DataFrame({"x": given}, dtype=object), error_col=None
    )
    assert errors is None or errors.isna().all(), errors.dropna().iloc[0]
    assert results["prediction"].tolist() == expected * (len(given) // len(values))
