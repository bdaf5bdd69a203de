from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dtengine.data.kinds import Kind
from dtengine.data.read import columns
from dtengine.data.read.reader import read_text


def column_of(cells, **options):
    rows = "".join(f"{cell}\tr{row}\n" for row, cell in enumerate(cells))
    return read_text("x\tid\n" + rows, header=True, **options)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["28,7", "3"], [28.7, 3]),
        (["1.234,56", "1.000"], [1234.56, 1000]),
        (["1,234.56", "1,000"], [1234.56, 1000]),
        (["1 234", "1’000", "12,34,567"], [1234, 1000, 1234567]),
        (["$12", "($45)", "-$3"], [12, -45, -3]),
        (["1", "NA", "N/A", "?", "-", "2"], [1, None, None, None, None, 2]),
        ([""] * 38 + ["1.5", "2"], [None] * 38 + [1.5, 2]),
        (["1e5", "2.5E-3"], [1e5, 0.0025]),
        (["02134", "90210"], ["02134", "90210"]),
        (["12345678901234567890", "1"], ["12345678901234567890", "1"]),
        (["1E5", "2E3"], ["1E5", "2E3"]),
        (["None", "Some", "NA", "EU"], ["None", "Some", "NA", "EU"]),
        (["true", "false"], ["true", "false"]),
        (["a", "A", "b", "a", "A"], ["a", "A", "b", "a", "A"]),
        (["2", "3", "4", "5more"] * 3, ["2", "3", "4", "5more"] * 3),
        (["2010-11", "2011-12"], ["2010-11", "2011-12"]),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
        (["NA", "", "NA"], [None] * 3),
        (["01/02/2024", "13/02/2024"], ["2024-02-01", "2024-02-13"]),
        (["01/02/2024", "02/13/2024 1:30 PM"], ["2024-01-02", "2024-02-13 13:30"]),
        (["2024-01-02T03:04:00Z", "NA"], ["2024-01-02 03:04", None]),
    ],
)
def test_values_that_need_no_note(contents, cells, expected):
    table = column_of(cells)
    assert contents(table)["x"] == expected
    assert table.notes == ()


def test_percentages():
    column = column_of(["12%", "12.3 %"])["x"]
    assert column.values.tolist() == [0.12, 0.123]
    assert column.spelling.percent


def test_spellings_merge_under_the_commonest(contents):
    cells = ["Yes", "yes", " YES ", "Yes", "no"]
    table = column_of(cells)
    assert contents(table)["x"] == ["Yes"] * 4 + ["no"]
    assert [note.option for note in table.notes] == ["merge_spellings"]
    assert len(column_of(cells, merge_spellings=False)["x"].labels) == 4


def test_words_deep_among_numbers_are_missing_and_reported(contents):
    cells = [str(number) for number in range(5000)]
    cells[4320] = "ask Bob"
    table = column_of(cells)
    assert contents(table)["x"][4319:4322] == [4319, None, 4321]
    [note] = table.notes
    assert "“ask Bob”, in row 4321" in note.text
    assert (note.column, note.option) == ("x", "kinds")


@pytest.mark.parametrize(
    ("cells", "guessed", "option", "other"),
    [
        (["01/02/2024", "03/04/2024"], "2024-01-02", {"day_first": True}, "2024-02-01"),
        (["1,234", "5,678"], 1234, {"decimal": ","}, 1.234),
        (["1.234", "567"], 1.234, {"decimal": ","}, 1234),
        (["?", "red"], None, {"missing": []}, "?"),
    ],
)
def test_doubt_is_noted_with_its_switch(contents, cells, guessed, option, other):
    table, switched = column_of(cells), column_of(cells, **option)
    assert (contents(table)["x"][0], contents(switched)["x"][0]) == (guessed, other)
    assert ([note.option for note in table.notes], switched.notes) == (list(option), ())


def test_other_columns_settle_a_doubt(contents):
    table = read_text("a;b;c;d\n1.234;2,5;01/02/2024;13/02/2024\n5.678;3,5;03/04/2024;14/02/2024\n")
    assert [values[0] for values in contents(table).values()] == [1234, 2.5, "2024-02-01", "2024-02-13"]


def test_kinds_and_missing_values_can_be_given(contents):
    assert contents(column_of(["007", "8"], kinds={"x": "number"}))["x"] == [7, 8]
    assert list(column_of(["10", "9"], kinds={"x": "ordered"})["x"].labels) == ["9", "10"]
    assert contents(column_of(["-99", "8"], missing=["-99"]))["x"] == [None, 8]


def test_text_can_be_kept_as_written(contents):
    assert contents(column_of([" 1,50 ", "?", ""], as_text=True))["x"] == [" 1,50 ", "?", None]


def test_labels_are_in_natural_order():
    assert list(column_of(["week 10", "Week 9", "a"])["x"].labels) == ["a", "Week 9", "week 10"]


def test_text_that_seldom_repeats_is_not_folded():
    column = column_of([f"{prefix}{number}" for number in range(600) for prefix in ("id", "ID")])["x"]
    assert (column.kind, len(column.labels)) == (Kind.TEXT, 1200)


@given(
    st.lists(
        st.integers(-9, 999).map(str)
        | st.floats(-1e3, 1e3).map(repr)
        | st.sampled_from(
            ["", "007", "1E5", "1.234", "0.125", "1e999", "9" * 17, "0x1F", "2.0", "NA", "?", "+491511234567"]
        ),
        min_size=1,
        max_size=6,
    )
)
def test_the_fast_path_for_plain_numbers_changes_nothing(cells):
    fast = column_of(cells)
    with mock.patch.object(columns, "bare_numbers", return_value=None):
        slow = column_of(cells)
    assert fast.to_frame().equals(slow.to_frame())
    assert (fast.notes, fast["x"].spelling) == (slow.notes, slow["x"].spelling)


@pytest.mark.parametrize(
    ("pattern", "kind"), [("C{}", "text"), ("{} kg", "text"), ("USD {}", "number"), ("1.{}e5", "number")]
)
def test_many_values_with_letters_are_typed_as_a_few_are(pattern, kind):
    for rows in (2000, 20_000):
        text = "x,y\n" + "".join(f"{pattern.format(n)},a\n" for n in range(rows))
        assert read_text(text)["x"].kind == kind
