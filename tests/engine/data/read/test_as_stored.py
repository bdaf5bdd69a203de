"""What workbooks, statistical files and Parquet say about their cells."""

import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

from dtengine.data.kinds import Kind
from dtengine.data.read.formats.day_counts import moments
from dtengine.data.read.preview import preview_file
from dtengine.data.read.reader import read_table
from dtengine.data.table import Table
from dtengine.data.unfit import FREE_TEXT, unfit_reason
from dtengine.errors import DataError
from tests.fuzz.samples import open_document, write_merged


def test_merged_cells(tmp_path, contents):
    table = read_table(write_merged(tmp_path / "merged.xlsx"))
    assert contents(table) == {
        "region": ["North", "North", "South", "South"],
        "Sales spring": [1, 3, 5, 7],
        "Sales autumn": [2, 4, 6, 8],
        "closed": ["n", "y", "n", "y"],
    }


def test_a_sheet_is_read_as_it_shows_and_says_what_it_hides(tmp_path, contents):
    with xlsxwriter.Workbook(path := tmp_path / "shown.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["zip", "plus four", "mixed", "share", "twice"])
        for column, code in enumerate(["00000", "00000\\-0000", "0%", "0%"]):
            numbers = [2134, 501, 90210, 7] if column < 2 else [0.1, 0.5, 0.2, 3]
            sheet.write_column(1, column, numbers, book.add_format({"num_format": code}))
        sheet.write(1, 2, 7000)
        sheet.write_formula(1, 4, "=2*D2")
        sheet.set_row(2, options={"hidden": True})
    table = read_table(path)
    assert contents(table)["zip"] == ["02134", "00501", "90210", "00007"]
    assert contents(table)["plus four"][2] == "00009-0210"
    assert (table["mixed"].spelling.percent, table["share"].spelling.percent) == (False, True)
    hidden, formulas = (note.text for note in table.notes)
    assert "1 row (3)" in hidden
    assert "no saved result" in formulas
    assert "E2" in formulas


def test_the_same_in_an_open_document(read, contents):
    def cell(text, more=""):
        stored = f'"float" office:value="{int(text)}"' if text.isdigit() else '"string"'
        return (
            f"<table:table-cell office:value-type={stored} {more}><text:p>{text}</text:p></table:table-cell>"
        )

    rows = [
        ("", cell("region") + cell("zip")),
        ("", cell("North", 'table:number-rows-spanned="2"') + cell("02134")),
        ('table:visibility="collapse"', "<table:covered-table-cell/>" + cell("90210")),
    ]
    table = read(
        open_document("".join(f"<table:table-row {a}>{b}</table:table-row>" for a, b in rows)), "a.ods"
    )
    assert contents(table) == {"region": ["North", "North"], "zip": ["02134", "90210"]}
    assert "1 row (3)" in table.notes[0].text


def test_a_count_among_percentages_is_not_shown_as_one(read):
    column = read("answer,all\nBase,7000\nAgree,50%\nNeither,20%\nDisagree,30%\n")["all"]
    assert (column.values.tolist(), column.spelling.percent) == ([7000, 0.5, 0.2, 0.3], False)


def test_spss_labels_codes_and_dates(tmp_path, contents):
    frame = pd.DataFrame({"seen": [13_928_630_400, 6.3e12, None], "region": [10, 2, 2], "age": [30, 40, 50]})
    pyreadstat.write_sav(
        frame,
        path := tmp_path / "survey.sav",
        column_labels={"region": "Where do you live?"},
        variable_format={"seen": "MOYR8"},
        variable_measure={"region": "nominal", "age": "scale"},
    )
    table = read_table(path)
    assert contents(table) == {
        "seen": ["2024-03-01", None, None],
        "region": ["10", "2", "2"],
        "age": [30, 40, 50],
    }
    assert [column.label for column in table.stored] == ["", "Where do you live?", ""]
    assert [note.text for note in table.notes] == ["In “seen”, values out of range are missing (1 row)."]


@pytest.mark.parametrize(
    ("program", "declared", "number", "expected"),
    [
        ("stata", "%tm", 770, "2024-03-01"),
        ("stata", "%tmCCYY-NN", -1, "1959-12-01"),
        ("stata", "%tq", 257, "2024-04-01"),
        ("stata", "%th", 129, "2024-07-01"),
        ("stata", "%ty", 2024, "2024-01-01"),
        ("stata", "%tw", 3329, "2024-01-08"),
        ("stata", "%-tdDD/NN/CCYY", 366, "1961-01-01"),
        ("stata", "%tc", 90_000_000, "1960-01-02 01:00"),
        ("sas", "MONYY7.", 31, "1960-02-01"),
        ("sas", "YYQ6", 91, "1960-04-01"),
        ("sas", "E8601DT19", 3600, "1960-01-01 01:00"),
        ("spss", "QYR8", 86_400, "1582-10-15"),
        ("stata", "%9.0g", 1, None),
        ("sas", "DOLLAR8.2", 1, None),
    ],
)
def test_what_a_format_counts(program, declared, number, expected):
    found = moments(pd.array([number, None], float).to_numpy(), program, declared)
    assert (found and found.to_pylist()) == (expected and [pd.Timestamp(expected), None])


def test_periods_and_categories_of_integers(tmp_path, contents):
    frame = pd.DataFrame(
        {"month": pd.PeriodIndex(["2024-03", None, "1999-12"], freq="M"), "code": pd.Categorical([10, 2, 2])}
    )
    frame.to_parquet(path := tmp_path / "typed.parquet")
    for table in (Table.from_frame(frame), read_table(path)):
        assert contents(table)["month"] == ["2024-03-01", None, "1999-12-01"]
        assert (table["code"].kind, list(map(int, table["code"].labels))) == (Kind.CATEGORY, [2, 10])


@pytest.mark.parametrize(
    ("ending", "zone"),
    [("PM PST", "-08:00"), ("PM GMT+1", "+01:00"), ("PM UTC-03:30", "-03:30"), ("PM IST", "")],
)
def test_dates_that_name_their_zone(read, contents, ending, zone):
    table = read(f"at\n2024/03/13 1:07:00 {ending}\n2024/03/14 11:07:00 {ending}\n")
    assert contents(table) == {"at": ["2024-03-13 13:07", "2024-03-14 23:07"]}
    assert (table["at"].spelling.zone, table["at"].spelling.date_format) == (zone, "%Y/%m/%d %I:%M:%S %p")


@pytest.mark.parametrize("empty", [None, "", "NA"])
def test_write_ins_in_a_frame(empty):
    answers = [f"mine {at}" for at in range(20)] + ["none"] * 3
    frame = pd.DataFrame({"own": answers + [empty] * 200, "chosen": list("abcde") * 4 + [empty] * 203})
    assert list(map(unfit_reason, Table.from_frame(frame).stored)) == [FREE_TEXT, ""]


def test_a_partitioned_folder(tmp_path, contents):
    frame = pd.DataFrame(
        {"x": [1.5, 2, 3], "w": list("pqr"), "year": [2023, 2024, 2024], "town": ["A/B", "C", None]}
    )
    frame.to_parquet(folder := tmp_path / "sales.parquet", partition_cols=["year", "town"])
    (folder / "_SUCCESS").touch()
    table = read_table(folder)
    assert contents(table) == contents(preview_file(folder).table) == contents(Table.from_frame(frame))
    assert (table.name, table.notes) == ("sales.parquet", ())
    assert "open its folder" in read_table(next(folder.glob("*/*/*.parquet"))).notes[0].text


@pytest.mark.parametrize(
    ("other", "message"), [({"y": [1]}, "columns differ"), ({"x": ["a"]}, "not one table")]
)
def test_a_folder_of_unlike_files(tmp_path, other, message):
    pd.DataFrame({"x": [1]}).to_parquet(tmp_path / "a.parquet")
    pd.DataFrame(other).to_parquet(tmp_path / "b.parquet")
    with pytest.raises(DataError, match=message):
        read_table(tmp_path)
