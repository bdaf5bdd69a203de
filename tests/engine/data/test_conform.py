from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dtengine.data.column import MISSING, UNSEEN, Spelling
from dtengine.data.conform import conform
from dtengine.data.steps.prepare import prepare
from dtengine.data.table import Table
from dtengine.errors import DataError

DAYS = pd.to_datetime(["2020-02-01", "2020-03-04"])


def column_of(values, **steps):
    return prepare(pd.DataFrame({"x": values}), {"x": steps})["x"]


def test_a_column_in_the_same_terms_is_not_copied():
    for column in (column_of(["a", "b"]), column_of([1.5, 2.5]), column_of([1, 5], bands=[2])):
        assert conform(column, column.attribute) is column.values


@pytest.mark.parametrize(
    ("known", "new", "codes"),
    [
        (["No", "Yes"], ["Yes", " YES ", "no", "maybe", None, " "], [1, 1, 0, UNSEEN, MISSING, MISSING]),
        (["A", "a"], ["a", "A", " a"], [1, 0, 1]),
        (["1", "2.50", "x"], [2.5, 1.0, 3.0, np.nan], [1, 0, UNSEEN, MISSING]),
        (["01", "2"], ["1", "2.0", "02"], [0, 1, UNSEEN]),
        (["01", "1", "1.1"], ["1.0", "01", "1.10"], [1, 0, UNSEEN]),
        (["f", "n", "t"], ["1", "y", "false"], [UNSEEN] * 3),
        (["02134", "10001"], [10001, 2134], [1, 0]),
        (pd.Categorical([1, 2]), ["2.0", "1", "two"], [1, 0, UNSEEN]),
        ([False, True], ["TRUE", "false"], [1, 0]),
        ([False, True], [1, 0], [1, 0]),
        (["false", "true"], [True, False], [1, 0]),
        (["12345678901234567890", "12345678901234567891"], [1.2345678901234567e19], [UNSEEN]),
        (["a"], [np.nan], [MISSING]),
        (["a"], pd.to_datetime([None]), [MISSING]),
        ([None], ["a"], [UNSEEN]),
    ],
)
def test_categories_are_matched_however_they_are_written(known, new, codes):
    result = conform(column_of(new), column_of(known).attribute)
    assert (result.dtype, result.tolist()) == (np.int32, codes)


def test_text_is_read_in_the_attributes_spelling():
    numbers = replace(column_of([1.0]).attribute, spelling=Spelling(decimal=","))
    np.testing.assert_equal(conform(column_of(["1,234", "1.234", "?"]), numbers), [1.234, 1234, np.nan])
    dates = replace(column_of(DAYS), spelling=Spelling(date_format="%d/%m/%Y"))
    np.testing.assert_equal(conform(column_of(["01/02/2020", "2020-03-04"]), dates.attribute), dates.values)


@pytest.mark.parametrize("known", [[1.0], DAYS])
@pytest.mark.parametrize("empty", [[None], [np.nan], ["N/A"], pd.to_datetime([None])])
def test_an_empty_column_of_any_type_is_missing(known, empty):
    np.testing.assert_equal(conform(column_of(empty), column_of(known).attribute), [np.nan])


@pytest.mark.parametrize(
    ("known", "new"),
    [
        (column_of([1.0]), ["low", "high", "3"]),
        (column_of([1.0]), DAYS),
        (column_of(DAYS), [1.5]),
        (column_of([1.0, 5.0], bands=[2]), ["low"]),
    ],
)
def test_a_column_that_cannot_be_read_is_named(known, new):
    with pytest.raises(DataError, match="“x”"):
        conform(column_of(new), known.attribute)


def test_a_recipe_is_applied_to_raw_values_but_not_twice():
    swapped = column_of(["a", "b", "?"], missing="?", rename={"a": "b", "b": "a"})
    assert conform(swapped, swapped.attribute).tolist() == [0, 1, MISSING]
    assert conform(column_of(["B", "?", "a ", "c"]), swapped.attribute).tolist() == [1, MISSING, 0, UNSEEN]


def test_a_recipe_keeps_apart_labels_that_differ_in_case():
    attribute = column_of(["A", "a"], missing="a").attribute
    assert conform(column_of(["A"]), attribute).tolist() == [0]


def test_bands_take_numbers_their_text_or_their_own_names():
    banded = column_of([10, 30, -9], missing=-9, bands=[20], band_names=["bad", "good"]).attribute
    for values in ([20, 20.5, -9], ["20", "20.5", "-9"], ["bad", "good", None]):
        assert conform(column_of(values), banded).tolist() == [0, 1, MISSING]
    with pytest.raises(DataError, match="bands"):
        conform(column_of([10, 30], bands=[15]), banded)


def test_dates_made_categories_are_found_in_their_files_spelling():
    spelled = replace(column_of(DAYS), spelling=Spelling(date_format="%d/%m/%Y"))
    attribute = prepare(Table((spelled,)), {"x": {"type": "category"}})["x"].attribute
    assert conform(column_of(["04/03/2020"]), attribute).tolist() == [1]


@given(
    st.lists(st.sampled_from([0, 1, 2.5, 7, np.nan]), max_size=8),
    st.sampled_from(
        [
            {"missing": 1},
            {"type": "category", "missing": 7},
            {"type": "ordered", "order": [7, 0]},
            {"rename": {0: "few", 1: "few"}},
            {"missing": 0, "bands": [1, 3], "band_names": ["end", "middle", "end"]},
        ]
    ),
    st.booleans(),
)
def test_raw_rows_conform_to_just_what_preparing_made_of_them(values, steps, as_text):
    prepared = column_of([*values, 0, 1, 2.5, 7], **steps)
    raw = pd.Series(values, dtype=float)
    new = column_of(raw.astype("str") if as_text else raw)
    np.testing.assert_equal(conform(new, prepared.attribute), prepared.values[: len(values)])
