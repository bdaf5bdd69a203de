from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dtengine.data.column import MISSING, UNSEEN, Spelling
from dtengine.data.parse.categories import fold_categories, match_categories, natural_key
from dtengine.data.parse.dates import guess_date_spelling, parse_dates
from dtengine.data.parse.numbers import guess_number_spelling, parse_numbers, spelled_numbers
from dtengine.data.parse.texts import as_texts


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1), st.sampled_from(".,"))
def test_the_cast_and_the_patterns_agree_with_float(numbers, decimal):
    texts = [repr(number).replace(".", decimal) for number in numbers]
    assert parse_numbers(texts, Spelling(decimal)).tolist() == numbers
    assert spelled_numbers(as_texts(texts), decimal).tolist() == numbers


@given(
    st.integers(-(10**12), 10**12),
    st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]),
    st.sampled_from(["{}", "$ {}", "{} €", "CHF {}"]),
)
def test_grouped_amounts(cents, marks, form):
    text = form.format(f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks)))
    assert parse_numbers([text]).tolist() == [cents / 100]


@pytest.mark.parametrize(
    ("text", "number"), [("5-", -5), ("−5", -5), ("(1.5%)", -0.015), ("١٢٫٥", 12.5), ("Rs. 5", 5)]
)
def test_signs_and_digits(text, number):
    assert parse_numbers([text]).tolist() == [number]


def test_what_is_no_number():
    assert np.isnan(
        parse_numbers(["", None, "inf", "1,23,4", "1-2", "0x1F", "12 kg", "(5", "1_0"], Spelling())
    ).all()


def test_a_spelling_reads_new_values_the_same_way():
    spelling = guess_number_spelling(["28,7%", "3%"])
    assert spelling == Spelling(",", percent=True)
    assert parse_numbers(["1.234"], spelling).tolist() == [1234]
    day_first = guess_date_spelling(["13/01/1970"])
    assert parse_dates(["02/01/1970", "1970-01-03"], day_first).tolist() == [86_400, 172_800]


@given(
    st.lists(st.datetimes(datetime(1970, 1, 1), datetime(2060, 1, 1)), max_size=5),
    st.sampled_from(
        [
            "%Y-%m-%d %H:%M:%S.%f",
            "%Y/%m/%d",
            "%d.%m.%Y %H:%M",
            "%m/%d/%y",
            "%d-%b-%y",
            "%B %d, %Y %I:%M %p",
            "%b %Y",
        ]
    ),
)
def test_dates_agree_with_strptime(moments, date_format):
    texts = [moment.strftime(date_format) for moment in [datetime(2024, 1, 31), *moments]]
    expected = [
        (datetime.strptime(text, date_format) - datetime(1970, 1, 1)).total_seconds() for text in texts
    ]
    assert parse_dates(texts).tolist() == expected
    assert guess_date_spelling(texts).date_format == date_format


def test_impossible_dates_are_missing():
    assert np.isnan(
        parse_dates(["30/02/2024", "1/13/2024", "1/1/2024 25:00", "2024"], Spelling(date_format="%d/%m/%Y"))
    ).all()


def test_categories():
    assert fold_categories(["yes", " YES ", "Yes"], [1, 1, 5]) == ["Yes"] * 3
    assert fold_categories(["y", "Y"], [1, 50]) == ["Y", "Y"]
    assert fold_categories(["AA", "Aa", "aa"], [5, 9, 4]) == ["AA", "Aa", "aa"]
    assert match_categories([" yes", "A", "", "maybe"], ["a", "A", "Yes"]).tolist() == [2, 1, MISSING, UNSEEN]
    assert sorted(["10", "b", "-2", "1.5", "A"], key=natural_key) == ["-2", "1.5", "10", "A", "b"]
