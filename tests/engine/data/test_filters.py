import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dtengine.data.steps.filters import Condition, RowFilter, sort_order
from dtengine.data.table import Table
from dtengine.errors import DataError

TABLE = Table.from_frame(
    pd.DataFrame(
        {
            "age": [10, 20, 30, np.nan],
            "job": ["week 10", "Week 9", None, "a.b"],
            "size": pd.Categorical(["L", "S", "M", None], ["S", "M", "L"], ordered=True),
            "at": pd.to_datetime(["2020-01-01 00:00", "2020-01-01 18:30", "2020-01-02 09:00", None]),
        }
    )
)


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        (("age", "<=", 20), [0, 1]),
        (("age", ">", "20"), [2]),
        (("age", "between", [30, 20]), [1, 2]),
        (("age", "==", [10, 30]), [0, 2]),
        (("age", "!=", 10), [1, 2, 3]),
        (("age", "missing"), [3]),
        (("job", "present"), [0, 1, 3]),
        (("job", "==", "week 9"), [1]),
        (("job", "!=", "a.b"), [0, 1, 2]),
        (("job", "contains", "WEEK"), [0, 1]),
        (("job", "contains", "."), [3]),
        (("size", "<", "L"), [1, 2]),
        (("at", "<=", "2020-01-01"), [0, 1]),
        (("at", "==", pd.Timestamp("2020-01-02")), [2]),
        (("at", ">=", "2020-01-01 18:30"), [1, 2]),
    ],
)
def test_conditions_keep_the_right_rows(condition, rows):
    assert RowFilter((Condition(*condition),)).rows(TABLE).tolist() == rows


def test_conditions_combine_and_read_as_words():
    conditions = Condition("age", ">=", 20), Condition("size", "==", ["S", "L"])
    assert RowFilter(conditions).rows(TABLE).tolist() == [1]
    assert RowFilter(conditions, match_any=True).rows(TABLE).tolist() == [0, 1, 2]
    assert RowFilter(match_any=True).rows(TABLE).tolist() == [0, 1, 2, 3]
    assert RowFilter(conditions).apply(TABLE.take(np.array([3, 1]))).rows.tolist() == [1]
    assert str(RowFilter(conditions)) == "age ≥ 20, and size is S or L"


def test_a_condition_survives_json():
    condition = Condition("age", "between", [1, 2.5])
    assert Condition(**json.loads(json.dumps(asdict(condition)))) == condition


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        (("age", "about", 1), "no test"),
        (("age", "between", 1), "two values"),
        (("age", "<", "old"), "not a number"),
        (("job", "<", "a.b"), "cannot be tested"),
        (("job", "==", "week 8"), "has no value"),
    ],
)
def test_mistakes_are_explained(condition, message):
    with pytest.raises(DataError, match=message):
        Condition(*condition).holds(TABLE)


def test_categories_sort_naturally_or_in_their_own_order():
    assert sort_order(TABLE, "job").tolist() == [3, 1, 0, 2]
    assert sort_order(TABLE, "size", descending=True).tolist() == [0, 2, 1, 3]


@given(
    st.lists(st.sampled_from([1, 2, 3, np.nan]), min_size=1), st.sampled_from([float, "str"]), st.booleans()
)
def test_sorting_equals_pandas(values, dtype, descending):
    series = pd.Series(values, dtype=float, name="x").astype(dtype)
    expected = series.sort_values(ascending=not descending, kind="stable").index.tolist()
    assert sort_order(Table.from_frame(series.to_frame()), "x", descending).tolist() == expected
