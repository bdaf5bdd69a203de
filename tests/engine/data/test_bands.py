import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dtengine.data.frames import column_from_series
from dtengine.data.steps.bands import (
    band_codes,
    band_labels,
    edge_between,
    equal_count_edges,
    equal_width_edges,
)
from dtengine.data.text import date_text

FINITE = st.floats(allow_nan=False, allow_infinity=False)


def column_of(values):
    return column_from_series("x", pd.Series(values))


@pytest.mark.parametrize("method", [equal_width_edges, equal_count_edges])
def test_edges_are_round(method):
    assert method(column_of(np.linspace(0.013, 0.998, 500)), 5) == (0.2, 0.4, 0.6, 0.8)
    days = column_of(pd.date_range("2020-01-09", "2022-12-20"))
    assert [date_text(edge) for edge in method(days, 3)] == ["2020-12-31", "2021-12-31"]


def test_whole_numbers_get_whole_edges():
    assert equal_width_edges(column_of(range(1, 9)), 3) == (3, 5)


def test_a_very_common_value_takes_one_band():
    assert equal_count_edges(column_of([0] * 900 + list(range(1, 101))), 3) == (0, 50)


def test_labels_say_which_band_has_the_edge():
    assert band_labels(column_of([1]), [-1, 2.5]) == ["≤ -1", "> -1 to 2.5", "> 2.5"]


@given(st.lists(FINITE | st.just(np.nan), min_size=1), st.integers(1, 12))
def test_edges_rise_inside_the_range_and_equal_counts_leave_no_band_empty(values, count):
    column = column_of(values)
    present = column.values[~column.missing]
    for edges in (equal_width_edges(column, count), equal_count_edges(column, count)):
        assert list(edges) == sorted(set(edges))
        assert len(edges) < count
        assert all(present.min() <= edge < present.max() for edge in edges)
    assert np.bincount(band_codes(present, edges)).all()


@given(FINITE)
def test_an_edge_parts_even_neighbouring_floats(value):
    below = float(np.nextafter(value, 0)) if value > 0 else value
    above = float(np.nextafter(below, np.inf))
    assert below <= edge_between(column_of([below, above]), below, above) < above


@given(st.lists(st.integers(-60, 60) | st.none()), st.sets(st.integers(-50, 50), max_size=60))
def test_codes_equal_pandas(values, edges):
    numbers = np.array(values, float)
    expected = pd.cut(numbers, [-np.inf, *sorted(edges), np.inf]).codes
    assert band_codes(numbers, sorted(edges)).tolist() == expected.tolist()
