import numpy as np
import pandas as pd
import pytest

import dtengine as dt
from dtengine.data.read.options import ReadOptions
from dtengine.data.roles import choose_inputs
from dtengine.data.steps.append import append_rows, read_addition
from dtengine.data.steps.prepare import prepare
from dtengine.data.text import value_text
from tests.tables import mixed


@pytest.fixture
def append(tmp_path):
    def append(first, second, **options):
        for name, text in (("first.csv", first), ("second.csv", second)):
            (tmp_path / name).write_text(text, "utf-8")
        table = dt.read_table(tmp_path / "first.csv", **options)
        return append_rows(table, read_addition(tmp_path / "second.csv", table, ReadOptions(**options)))

    return append


def texts(result, name):
    column = result.table[name]
    return [value_text(column, value) for value in column.values]


def test_two_halves_of_a_file_make_the_whole(append, tmp_path):
    frame = mixed(120, missing=0.1).drop(columns="size")
    frame.to_csv(tmp_path / "whole.csv", index=False)
    result = append(frame[:70].to_csv(index=False), frame[70:][frame.columns[::-1]].to_csv(index=False))
    whole = dt.read_table(tmp_path / "whole.csv").to_frame()
    pd.testing.assert_frame_equal(result.table.to_frame().astype(object), whole.astype(object))
    assert (result.added, result.notes) == (50, ("New in “colour”: “pink”.",))


def test_values_are_read_as_in_the_first_file(append):
    first = "price;day;zip;risk\n1,5;25/12/2023;01234;Low\n2,25;13/01/2024;02139;Grave\n"
    result = append(first, "Price ;DAY;zip;risk\n1.234;01/02/2024;10001; low\n3,000;03/04/2024;01234;?\n")
    assert texts(result, "price")[2:] == ["1234", "3"]
    assert texts(result, "day")[2:] == ["2024-02-01", "2024-04-03"]
    assert texts(result, "zip")[2:] == ["10001", "01234"]
    assert texts(result, "risk")[2:] == ["Low", ""]


def test_a_file_that_plainly_writes_values_another_way_is_understood(append):
    result = append("a;day\n1,5;25/12/2023\n2,5;13/01/2024\n", "a,day\n3.75,2024-02-01\n4.5,2024-03-01\n")
    assert texts(result, "a")[2:] == ["3.75", "4.5"]
    assert texts(result, "day")[2:] == ["2024-02-01", "2024-03-01"]


def test_the_first_files_options_carry_over(append):
    result = append("1,a\n-9,b\n3,a\n", "-9,b\n4,-9\n", header=False, missing=["-9"])
    assert [texts(result, name)[3:] for name in result.table.names] == [["", "4"], ["b", ""]]


def test_surprises_are_noted(append):
    result = append("n,kind,gone\n1,a,x\n2,b,y\n", "n,kind,extra\n3,New,1\nlots,new,2\n5,New,3\nN/A,a,4\n")
    assert texts(result, "kind") == ["a", "b", "New", "New", "New", "a"]
    assert result.notes == (
        "The new rows have no “gone”, so those values are missing.",
        "Left out, as the table has no such column: “extra”.",
        "In “n”, 1 value that is no number is missing: “lots”, in row 2.",
        "New in “kind”: “New”.",
    )


def test_a_column_that_was_empty_takes_the_new_type(append):
    result = append("x,a,b\n1,,\n2,,\n", "x,a,b\n3,7.5,word\n4,8,other\n")
    assert (result.table["a"].kind, texts(result, "a")[2], texts(result, "b")[2]) == ("number", "7.5", "word")


@pytest.mark.parametrize(
    ("new", "labels"), [([3, 7], [1, 3, 7]), (["3", "x"], ["1", "3", "x"]), ([0.5, 1], [1, 3, 0.5])]
)
def test_labels_that_are_numbers_stay_so_if_they_can(new, labels):
    table = append_rows(pd.DataFrame({"c": pd.Categorical([1, 3, 3])}), pd.DataFrame({"c": new})).table
    assert table["c"].labels.tolist() == labels
    assert not table["c"].missing.any()


def test_raw_rows_join_a_prepared_table():
    old = pd.DataFrame({"age": [10, 50], "job": ["cook", "chef"]})
    table = prepare(old, {"age": {"bands": [18]}, "job": {"rename": {"chef": "cook"}}})
    result = append_rows(table, pd.DataFrame({"age": [70, 5], "job": ["chef", "pilot"]}))
    assert result.table["age"].values.tolist() == [0, 1, 1, 0]
    assert texts(result, "job") == ["cook", "cook", "cook", "pilot"]


def test_row_numbers_that_start_again_stay_out_of_the_tree():
    old, new = (mixed(60, seed).assign(n=range(1, 61)) for seed in (0, 1))
    assert "n" not in choose_inputs(append_rows(old, new).table, "y")[0]


def test_an_input_stays_one_when_the_new_values_are_all_different():
    old = mixed(60).assign(ticket=["a", "b"] * 30)
    new = mixed(600, 1).assign(ticket=[f"t{number}" for number in range(600)])
    assert "ticket" in choose_inputs(append_rows(old, new).table, "y")[0]


def test_a_newer_export_adds_only_its_new_rows():
    frame = mixed(300, missing=0.1)
    export = frame[100:].sample(frac=1, random_state=0)
    result = append_rows(frame[:200], export)
    assert (result.added, result.repeats, len(result.table)) == (100, 100, 300)
    assert append_rows(frame[:200], export, skip_repeats=False).added == 200


def test_rows_that_are_alike_by_chance_are_kept():
    frame = pd.DataFrame(np.random.default_rng(0).choice(list("abc"), (500, 3)), columns=list("xyz"))
    assert append_rows(frame[:300], frame[300:]).added == 200
    assert append_rows(frame[:300], frame).added == 200
    assert append_rows(frame[:300], frame[300:], skip_repeats=True).added < 50


@pytest.mark.parametrize(
    ("new", "message"),
    [
        (mixed(40), "in the table already"),
        (mixed(40)[:0], "no rows to add"),
        (pd.DataFrame({"other": [1]}), "none of the table's columns"),
        (mixed(40, 1).rename(columns={"smooth": "smoth"}), "Did you mean “smoth”"),
        (mixed(40, 1).assign(smooth="word"), "cannot be read as numbers"),
    ],
)
def test_rows_that_do_not_fit_are_refused(new, message):
    with pytest.raises(dt.DataError, match=message):
        append_rows(mixed(40), new, needed=["smooth"])


def test_identifiers_are_joined_as_written(tmp_path):
    old, new = [f"C{n}x" for n in range(1500)], ["C7x", "c8X", "", "new"]
    for name, ids in (("old", old), ("new", new)):
        (tmp_path / f"{name}.csv").write_text(
            "id,n\n" + "".join(f"{each},{name == 'new':d}\n" for each in ids)
        )
    table = append_rows(dt.read_table(tmp_path / "old.csv"), tmp_path / "new.csv").table
    assert table.to_frame().id.astype(object).fillna("").tolist() == old + new
    assert table["id"].labels.is_unique
