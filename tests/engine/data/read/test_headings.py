"""Headers of several rows, and rows that are no cases."""

from dataclasses import asdict

import pandas as pd
import pytest

import dtengine as dt
from dtengine.data.kinds import Kind
from dtengine.data.read.preview import preview_text
from dtengine.data.read.reader import read_text
from dtengine.data.roles import choose_inputs
from tests.engine.data.read import exports
from tests.engine.data.read.exports import AGES, as_csv

PLAIN = "name,size,colour\nZoë,11.5,red\nBob,20,blue\nCyd,30,red\nDee,4,blue\n"


@pytest.mark.parametrize("count", [1, 4, 300])
@pytest.mark.parametrize(("encoding", "separator"), [("utf-8-sig", ","), ("utf-16", "\t")])
def test_qualtrics(read, count, encoding, separator):
    table = read(as_csv(exports.qualtrics(count), delimiter=separator).encode(encoding))
    assert len(table) == count
    assert table.names[5:] == ["Q1", "Q2_1", "Q2_1 (2)", "Q3_TEXT"]
    assert table["Q2_1"].label == "Think of us. Do you agree? - Fair, on price"
    assert (table["StartDate"].kind, table["Q2_1 (2)"].kind) == (Kind.DATE, Kind.NUMBER)


@pytest.mark.parametrize("at", [1, 2, 3])
def test_an_empty_row_within_a_header(read, at):
    rows = exports.qualtrics(20)
    table = read(as_csv([*rows[:at], [], *rows[at:]]))
    assert (len(table), table["Q1"].label) == (20, "How old are you?")


def test_qualtrics_without_its_row_of_keys(read):
    names, labels, _, *answers = exports.qualtrics(60)
    table = read(as_csv([names, labels, *answers]))
    assert (len(table), table["Q1"].label, list(table["Q1"].labels)) == (60, "How old are you?", AGES)
    assert choose_inputs(table, "Q1")[1]["Q3_TEXT"] == "Free text."


@pytest.mark.parametrize("count", [2, 5, 300])
@pytest.mark.parametrize("title", ["", "Travel survey\n\n", "Travel survey\n"])
def test_survey_monkey(read, count, title):
    table = read(title + as_csv(exports.survey_monkey(count)))
    assert len(table) == count
    assert table.names == [
        *("Respondent ID", "Start Date", "Email Address", "Your age?"),
        *(f"Which do you use? {item}" for item in ("Bus", "Tram", "2", "Other (please specify)")),
        *("Do you agree? It is cheap", "Do you agree? It is fast", "Comments"),
    ]
    assert table["Do you agree? It is fast"].label == "Do you agree? - It is fast"


def test_questions_below_few_names(read):
    table = read("Q1,Q2\nHow old are you?,Would you come back?\n20,Yes\n23,No\n26,Yes\n")
    assert (len(table), table["Q1"].label) == (3, "How old are you?")


@pytest.mark.parametrize("header", [",2020,2021", "day,,size"])
def test_a_caption_and_its_value_name_no_columns(read, header):
    table = read(f"Report,Acme Ltd\n{header}\na,1,2\nb,5,6\nc,4,4\n")
    assert (len(table), table.names[-1]) == (3, header.split(",")[-1])


def test_items_that_outnumber_their_questions(read):
    table = read("ID,Rank these,,,\n,Bus,Tram,Taxi,Walk\n91,1,2,3,4\n98,2,3,4,1\n95,3,4,1,2\n")
    assert (len(table), table.names[:3]) == (3, ["ID", "Rank these Bus", "Rank these Tram"])


def test_forms_have_one_row_of_questions(read):
    google, microsoft = (read(as_csv(each(30))) for each in (exports.google_forms, exports.microsoft_forms))
    assert (len(google), len(microsoft), google.notes, microsoft.notes) == (30, 30, (), ())
    assert (google["Timestamp"].kind, google["Timestamp"].spelling.zone) == (Kind.DATE, "+05:30")
    assert google.stored[2].kind is google.stored[3].kind is microsoft.stored[-1].kind is Kind.ORDERED


@pytest.mark.parametrize("lower", [["spring", "autumn"], [2023, 2024]])
@pytest.mark.parametrize("index", [None, "store"])
def test_columns_of_two_levels_as_pandas_writes_them(read, lower, index):
    columns = pd.MultiIndex.from_product([["Sales", "Returns"], lower])
    frame = pd.DataFrame(
        [[5, 6, 1, 0], [7, 9, 2, 2], [8, 3, 0, 1]], pd.Index(list("abc"), name=index), columns
    )
    table = read(frame.to_csv())
    assert (len(table), table.names) == (3, [index or "Column 1", *(f"{a} {b}" for a, b in columns)])


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.replace("11.5,red", "unknown,green"),
        PLAIN.replace("Zoë,11.5,red", "Zoë,,"),
        PLAIN.replace("Cyd,30,red", "Cyd,,"),
        ",colour\na,green\nb,blue\nc,blue\nd,blue\n",
        "a,a,b\nx,y,z\np,q,r\ns,t,u\nv,w,k\n",
        "id,a,b\nR_aa,,\nR_bb,1,2\nR_cc,,\nR_dd,3,4\n",
        "name,size\na,1\nb,2\nc,3\nd,6\n",
        "name,id,size\na,1,10\nb,2,20\nc,3,30\nd,4,60\n",
        "day,size\n2024-01-01,1\nlost,\n2024-01-03,3\n2024-01-04,4\n",
    ],
)
def test_odd_cases_stay(read, content):
    table = read(content)
    assert (len(table), {column.label for column in table.stored}) == (4, {""})


def test_the_height_of_the_header_can_be_given(read):
    assert len(read(as_csv(exports.qualtrics(9)), header_rows=1)) == 11
    assert len(read(as_csv(exports.survey_monkey(9)), header_rows=1)) == 10
    table = read("a,b\nFirst,Second\nx,y\n", header_rows=2)
    assert (len(table), table["b"].label, table.notes) == (1, "Second", ())


@pytest.mark.parametrize("rows", [exports.qualtrics(20), exports.survey_monkey(20)])
def test_a_preview_settles_options_that_read_the_same(rows, contents):
    preview = preview_text(text := "Our survey\n\n" + as_csv(rows))
    again = read_text(text, **asdict(preview.options))
    assert contents(again) == contents(preview.table)
    assert [each.label for each in again.stored] == [each.label for each in preview.table.stored]


def test_two_exports_in_one_file(read):
    assert len(read(2 * as_csv(exports.qualtrics(20)))) == 40


def test_labels_are_saved_with_a_tree(saved, tmp_path):
    path = saved(as_csv(exports.qualtrics(40)))
    dt.save_tree(dt.fit(dt.read_table(path), "Q1", method="cart"), tmp_path / "tree.json")
    tree = dt.load_tree(tmp_path / "tree.json")
    assert tree.target.attribute.label == "How old are you?"


def test_a_statement_with_sections_and_subtotals(read, contents):
    table = read(exports.STATEMENT)
    assert contents(table)["Amount"] == [-3.5, -20, -900, 2000, -40]
    notes = " ".join(note.text for note in table.notes)
    assert all(text in notes for text in ("“Pending”", "Settled payments", "Total pending", "Total settled"))


def test_sections_and_subtotals_can_be_kept(read):
    assert len(read(exports.STATEMENT, skip_below=0)) == 9
    assert len(read_text(exports.STATEMENT, **asdict(preview_text(exports.STATEMENT).options))) == 5


def test_a_short_statement_below_its_summary(read):
    summary = "Description,,Summary\n" + "".join(f"{each},,10.00\n" for each in ("Start", "In", "Out", "End"))
    table = read(summary + "\nDate,Description,Amount,Balance\n" + "01/13/2024,Pay,50.00,60.00\n" * 3)
    assert (len(table), table.names) == (3, ["Date", "Description", "Amount", "Balance"])


def test_a_word_that_fuller_rows_have_is_no_heading(read):
    assert len(read("children,answer\n" + "1,a\n2,b\n" * 9 + "many,\nmany,a\nmany,\n0,b\n")) == 22


def test_sections_among_names(read, contents):
    table = read("land,a,b\nAsia,,\nLaos,1,2\nNepal,3,4\nAfrica,,\nChad,5,6\n")
    assert contents(table)["land"] == ["Laos", "Nepal", "Chad"]


def test_subtotals_as_a_spreadsheet_adds_them(read, contents):
    table = read(
        "region,units\nNorth,1\nNorth,2\nNorth Total,3\nSouth,5\nSouth,6\nSouth Total,11\nGrand Total,14\n"
    )
    assert contents(table)["units"] == [1, 2, 5, 6]


@pytest.mark.parametrize(
    "content",
    [
        PLAIN + "Company,65.5,\n",
        PLAIN + "Yhteensä,65.5,any\n",
        "land,people,rate\na,100,0.5\nb,250,0.1\nc,40,0.3\nd,7,0.2\nWorld,397,0.22\n",
        "day,amount\n2024-01-01,50\n2024-01-02,-20.5\n2024-01-03,-9\n2024-01-04,1\nNet change,21.5\n",
    ],
)
def test_a_closing_row_that_adds_up(read, content):
    table = read(content)
    assert (len(table), [note.option for note in table.notes]) == (4, ["skip_below"])


@pytest.mark.parametrize("separator", [",", ";", "\t", " ", "|"])
@pytest.mark.parametrize(
    "rows",
    [
        [['"x"', '"y"'], ['"1"', "5", "6"], ['"2"', "7", "8"], ['"4"', "9", "3"]],
        [['"x"', '"y"'], ['"Fiat 128"', '"a"', '"b"'], ['"Volvo"', '"c"', '"d"'], ['"Saab"', '"a"', '"d"']],
        [["x", "y"], ["1", "5", "6"], ["2", "7", "8"], ["3", "9", "3"]],
        [["x", "y", "z"], ["Fiat", "1.5", "5", "6"], ["Volvo", "2", "7", "8"], ["Saab", "4", "9", "3"]],
        [["x", "y"], ["1", "5.5", "a"], ["2", "7", "NA"], ["3", "9", "b"]],
    ],
)
def test_row_names_as_r_writes_them(read, rows, separator):
    table = read("".join(separator.join(row) + "\n" for row in rows))
    assert (len(table), table.names) == (3, ["Column 1", *(name.strip('"') for name in rows[0])])


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.replace(",", " "),
        "colour\nred\nblue\n",
        "a,b\nx,y\nz,w\n",
        "| a | b |\n|---|---|\n| 1 | x |\n| 2 | y |\n",
    ],
)
@pytest.mark.parametrize("fenced", ["```csv\n{}```", "{}```\n", "~~~\n{}~~~\n\nIs that all?\n"])
def test_a_markdown_fence_is_no_row(contents, content, fenced):
    assert contents(read_text(fenced.format(content))) == contents(read_text(content))
