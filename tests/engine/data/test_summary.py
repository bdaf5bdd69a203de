import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from dtengine.data.frames import column_from_series
from dtengine.data.summary import commonest_values, describe, summarise


@given(st.lists(st.floats(-1e6, 1e6) | st.none(), max_size=60), st.sampled_from([float, "str"]))
def test_counts_equal_pandas(values, dtype):
    series = pd.Series(values, dtype=float).astype(dtype)
    summary = summarise(column_from_series("x", series), bars=5)
    assert (summary.missing, summary.distinct) == (series.isna().sum(), series.nunique())
    shown = series.count() if dtype is float else series.value_counts().head(5).sum()
    assert sum(count for _, count in summary.bars) == shown
    assert len(summary.bars) <= 5


def test_few_values_get_a_bar_each():
    assert summarise(column_from_series("x", pd.Series([2, 1, 2]))).bars == (("1", 1), ("2", 2))
    letters = column_from_series("x", pd.Series(["a", "b", "b"]))
    assert summarise(letters).bars == (("b", 2), ("a", 1))
    assert commonest_values(letters, 5) == [("a", 1), ("b", 2)]


def test_describe_has_a_row_for_each_column():
    days = pd.date_range("2020-01-01", periods=4)
    frame = pd.DataFrame({"year": [1999, 2001, 2003, None], "pet": ["cat"] * 4, "on": days})
    described = describe(frame).set_index("column")
    assert described["missing"].tolist() == [0.25, 0, 0]
    assert described["values"].tolist() == [
        "1999 to 2003, median 2001",
        "cat (100%)",
        "2020-01-01 to 2020-01-04, median 2020-01-02",
    ]
    assert described["left_out"].tolist() == ["", "The same in every row.", ""]
