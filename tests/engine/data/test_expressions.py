import random

import numpy as np
import pandas as pd
import pytest

import dtengine as dt
from dtengine.data.expressions.checking import defined
from dtengine.data.expressions.running import _database, _run, checked
from dtengine.data.expressions.terms import ExpressionError, Term, Type
from dtengine.data.table import as_table
from dtengine.progress import SILENT
from tests.fuzz.expressions import TABLE, try_one

ROWS = pd.DataFrame(
    {
        "a": [7, -2.5, None],
        "order": [2, 0, 1],
        "plan": [" Gold", "École", ""],
        "day": pd.to_datetime(["2024-01-31 13:05", "1960-02-29 00:00", None]),
    }
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a / order", [3.5, None, None]),
        ("1 / 2 + .5", [1, 1, 1]),
        ("a % 2", [1, -0.5, None]),
        ("round(a)", [7, -3, None]),
        ("sqrt(a + 2) + ln(order - 1)", [3, None, None]),
        ("log10(1000) + power(a, 0.5) * 0", [3, None, None]),
        ("greatest(A, order)", [7, 0, 1]),
        ("plan IN ('GOLD', 'école')", [True, True, None]),
        ("plan NOT LIKE 'g%'", [False, True, None]),
        ("upper(right(plan, 2)) || order", ["LD2", "LE0", None]),
        ("CASE WHEN a > 0 THEN 'up' ELSE 'other' END", ["up", "other", "other"]),
        ("months_between(day, '2024-02-29')", [0, 768, None]),
        ("years_between(day, DATE '2023-02-28')", [0, 62, None]),
        ("days_between(day, '2024-02-01 01:00')", [1, 23348, None]),
        ("date_diff('month', day, '2024-02-01')", [1, 768, None]),
        ("dayname(day) || hour(day) || '-' || week(day)", ["Wednesday13-5", "Monday0-9", None]),
        ("extract(day FROM date_trunc('month', day) - INTERVAL 1 DAY)", [31, 31, None]),
    ],
)
def test_meaning(text, expected):
    found = dt.compute(ROWS, {"x": text}).to_frame()["x"]
    assert [None if pd.isna(each) else each for each in found] == expected


def test_the_calendar_in_arithmetic_is_the_real_one():
    days = pd.date_range("1599-01-01", "2401-12-31", unit="s")
    column = as_table(pd.DataFrame({"day": days})).stored[0]
    for part in ("year", "month", "day"):
        term = defined(f"_civil_{part}(x)", x=Term("column", Type.NUMBER, value="c0"))
        np.testing.assert_array_equal(_run(term, [column], len(days), "", SILENT).values, getattr(days, part))
    found = dt.compute(pd.DataFrame({"d": days[::7]}), {"w": "week(d)", "n": "dayofyear(d)"}).to_frame()
    assert found["w"].tolist() == days[::7].isocalendar().week.tolist()
    assert found["n"].tolist() == days[::7].day_of_year.tolist()


@pytest.mark.parametrize(
    ("text", "message", "place"),
    [
        ("a + aa", "Did you mean “a”", "aa"),
        ("(SELECT 1)", "only computes on its own row", "SELECT"),
        ("a - avg(a)", "only computes on its own row", "avg(a"),
        ("read_csv('rows.csv')", "no function “read_csv”", "read_csv('rows.csv'"),
        ("_add(a, a)", "no function", "_add(a, a"),
        ("day < current_date", "change from day to day", "current_date"),
        ("1 + year(plan)", "cannot take text", "year(plan"),
        ("a; a", "one expression", ";"),
        ("plan = 'x", "never closed", "'x"),
        ("(" * 21 + "a" + ")" * 21, "too deeply", None),
        ("+".join(["round(power(a, a), 2)"] * 400), "too much", None),
    ],
)
def test_a_fault_is_named_and_placed(text, message, place):
    with pytest.raises(ExpressionError, match=message) as caught:
        checked(text, as_table(ROWS).stored)
    assert place in (None, text[caught.value.start : caught.value.end])


def test_the_database_is_locked():
    names = "enable_external_access", "autoload_known_extensions", "lock_configuration"
    with _database().cursor() as cursor:
        assert [cursor.sql(f"SELECT current_setting('{n}')").fetchall()[0][0] for n in names] == [
            False,
            False,
            True,
        ]


def test_columns_that_build_on_each_other_stay_small():
    doubling = {f"t{n + 1}": f"replace(t{n} || t{n}, 'o', 'oooo')" for n in range(20)}
    assert max(map(len, dt.compute(pd.DataFrame({"t0": ["go"]}), doubling)["t20"].labels)) == 250
    with pytest.raises(dt.LimitError, match="builds on more than"):
        dt.compute(pd.DataFrame({"n0": [1], "n1": [1]}), {f"n{n + 2}": f"n{n} + n{n + 1}" for n in range(20)})


def test_any_text_is_computed_or_refused():
    chance = random.Random(0)
    assert 20 < sum(try_one(chance, TABLE) for _ in range(1500)) < 1480


@pytest.fixture
def loans():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"debt": random.integers(0, 90, 200), "income": random.integers(0, 60, 200)})
    rows["who"] = random.choice(["Ann Secret", "Bo Secret"], 200)
    return rows.assign(bad=np.where(rows["debt"] > rows["income"] * 1.5, "yes", "no"))


@pytest.fixture
def tree(loans):
    table = dt.compute(loans, {"ratio": "debt / income + 0 * length(who)", "risk": "coalesce(ratio * 2, 99)"})
    choices = {"risk": {"bands": [3]}, "ratio": {"role": "ignored"}, "debt": {"bands": 2}}
    return dt.fit(dt.prepare(table, choices), "bad", method="cart", max_depth=1)


def test_a_tree_scores_rows_that_have_only_the_original_columns(loans, tree, tmp_path):
    expected = np.where((loans["income"] == 0) | (loans["bad"] == "yes"), "yes", "no").tolist()
    loans.to_csv(tmp_path / "new.csv", index=False)
    assert tree.tested == ["risk"] and tree.predict(loans).tolist() == expected
    assert dt.score_file(tree, tmp_path / "new.csv").added["prediction"].to_pylist() == expected
    assert tree.predict(loans.assign(risk=0, ratio=0)).tolist() == expected
    assert tree.predict(pd.DataFrame({"risk": [1, 5]})).tolist() == ["no", "yes"]
    with pytest.raises(dt.DataError, match="needs “income”"):
        tree.predict(loans.drop(columns="income"))


def test_a_saved_tree_holds_no_values_and_is_checked_again(tree, tmp_path):
    dt.save_tree(tree, path := tmp_path / "tree.json")
    text = path.read_text("utf-8")
    assert "Secret" not in text
    path.write_text(text.replace("length(who)", "read_text(who)"), "utf-8")
    with pytest.raises(dt.DataError, match="expression of “ratio” is not allowed"):
        dt.load_tree(path)


def test_what_a_target_is_computed_from_is_no_input(loans):
    table = dt.compute(loans, {"high": "debt > 40", "twice": "high + high"})
    assert [each.name for each in dt.fit(table, "high", method="cart").inputs] == ["income", "who", "bad"]
