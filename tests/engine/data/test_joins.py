import numpy as np
import pandas as pd
import pytest

import dtengine as dt
from dtengine.data.steps.join import join
from dtengine.data.steps.keys import suggest_keys
from dtengine.data.steps.summaries import summarise
from dtengine.data.steps.written import line_of, step_from
from dtengine.data.table import as_table


def values(table, name):
    return [None if pd.isna(each) else each for each in table.to_frame()[name]]


def test_every_row_stays_once_and_in_order():
    orders = pd.DataFrame({"customer": ["b", "a", None, "z", "b"], "size": range(5)})
    customers = pd.DataFrame({"customer": ["a", "b", None, "c"], "size": ["S", "L", "?", "M"]})
    table = join(orders, customers, on="customer")
    assert table.names == ["customer", "size", "size (2)"]
    assert values(table, "size (2)") == ["L", "S", None, None, "L"]
    assert "3 of 5 rows match" in table.notes[0].text and "“z”" in table.notes[0].text


@pytest.mark.parametrize(
    ("own", "its", "found"),
    [
        ([7, 12, 3], ["007", "012", "4"], [0, 1, None]),
        (["007", " ab", "x"], ["7.0", "AB", "y"], [0, 1, None]),
        (["007", "7", "07"], ["7", "007", "1"], [1, 0, None]),
        (["aB", "Ab", "c"], ["aB", "d", "c"], [0, None, 2]),
        ([2**60 + 1, 2**60, 5], [2**60, 2**60 + 2, 5], [None, 0, 2]),
        (pd.to_datetime(["2024-01-31", "2024-02-01"]), ["2024-02-01", "2024-03-01", "2024-01-31"], [2, 0]),
    ],
)
def test_keys_match_however_they_are_spelled_unless_that_confuses_two(own, its, found):
    table = join(pd.DataFrame({"k": own}), pd.DataFrame({"key": its, "place": range(3)}), on={"k": "key"})
    assert values(table, "place") == found


def test_rows_are_never_multiplied():
    left, right = pd.DataFrame({"k": [1, 2]}), pd.DataFrame({"k": [1, 1, 3, 3], "v": [5, 6, 7, 8], "w": 1})
    with pytest.raises(dt.DataError, match=r"1 row, several rows have the same key but differ in “v”"):
        join(left, right, on="k")
    assert values(join(left, right, on="k", take=["w"]), "w") == [1, None]
    with pytest.raises(dt.DataError, match="0 of 2 rows match"):
        join(left, right, on={"k": "v"})


@pytest.mark.parametrize("before", ["", "asked"])
def test_summaries_equal_a_plain_loop(before):
    random = np.random.default_rng(1)

    def rows(count, **others):
        days = pd.to_datetime(random.integers(0, 12, count), unit="D").where(random.random(count) > 0.1)
        keys = {"a": random.integers(0, 6, count), "b": random.choice(["x", "y", None], count)}
        return pd.DataFrame({**keys, "asked": days, **others})

    left = rows(80)
    right = rows(90, v=np.where(random.random(90) < 0.3, np.nan, random.integers(0, 50, 90)))
    right = right[right["a"] < 5].rename(columns={"asked": "day"})
    hows = ["count", "sum", "mean", "min", "max", "latest"]
    found = join(left, right, ["a", "b"], {how: f"{how}(v)" for how in hows}, date="day", before=before)
    for row, got in zip(left.itertuples(), found.to_frame()[hows].to_numpy(), strict=True):
        own = right[(right["a"] == row.a) & (right["b"] == row.b)]
        own = own[own["day"] < row.asked] if before else own
        v = own.sort_values("day", kind="stable", na_position="first")["v"].dropna()
        total = v.sum() if len(v) or not len(own) else np.nan
        expected = [len(own), total, v.mean(), v.min(), v.max(), v.iloc[-1] if len(v) else np.nan]
        np.testing.assert_allclose(got, np.nan if before and pd.isna(row.asked) else expected)


def test_one_row_for_each_group():
    rows = pd.DataFrame(
        {
            "who": ["b", "a", "b", None],
            "day": pd.to_datetime(["2024-02-01", "2024-01-01", "2024-01-01", "2024-01-01"]),
            "spent": [1.0, 2, 4, 8],
            "region": ["N", "S", "N", "E"],
        }
    )
    table = summarise(rows, "who", date="day")
    assert table.names == ["who", "rows", "sum_spent", "mean_spent", "latest_spent", "region"]
    assert values(table, "who") == ["b", "a", None]
    assert (values(table, "sum_spent"), values(table, "latest_spent")) == ([5, 2, 8], [1, 2, 8])
    with pytest.raises(dt.DataError, match="has no mean"):
        summarise(rows, "who", {"m": "avg(region)"})


def test_the_keys_are_suggested():
    random = np.random.default_rng(0)
    people = pd.DataFrame(
        {"age": random.integers(1, 90, 200), "id": range(1, 201), "region": ["N", "S"] * 100}
    )
    visits = pd.DataFrame({"visit": range(1, 901), "region": ["N", "S", "S"] * 300})
    visits["Person ID"] = [f"{each:04}" for each in random.integers(1, 201, 900)]
    assert suggest_keys(as_table(people), as_table(visits)) == (("id", "Person ID"),)
    stock = pd.DataFrame([(s, m) for s in "abcde" for m in range(12)], columns=["shop", "month"])
    sales = as_table(stock.sample(200, replace=True, random_state=0))
    assert set(suggest_keys(sales, as_table(stock))) == {("shop", "shop"), ("month", "month")}


@pytest.mark.parametrize(
    "line",
    [
        'compute "a=b" = x = 1',
        'rename "a, b",c,d,e',
        "summarise by:who,date:day,n=count(),x (net)=value(x (net)),m=mean(a=b)",
    ],
)
def test_a_step_is_written_as_it_is_read(line):
    assert line_of(step_from(line)) == line
