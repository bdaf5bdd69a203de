import gzip

import pytest

from dtengine.data.read.formats import delimited
from dtengine.data.read.reader import read_table, read_text
from dtengine.errors import DataError

HEADER = "name,size,colour\n"
ROWS = "Zoë,1.5,red\nBob,2,blue\nCyd,30,red\nDee,4,blue\n"
CLEAN = HEADER + ROWS
EXPECTED = {"name": ["Zoë", "Bob", "Cyd", "Dee"], "size": [1.5, 2, 30, 4], "colour": ["red", "blue"] * 2}


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", ", ", "   ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", ",\n", ",,,\n")),
        HEADER + ROWS.replace("\n", ",\n"),
        "\n\n" + CLEAN + "\n,,\n",
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", ";").replace("1.5", "1,5"),
        CLEAN.replace("red", '"red"').replace(",", ", "),
        CLEAN.replace("red", "'red'").replace("blue", "'blue'"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-32"),
        CLEAN.replace("1.5", "１．５"),
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
)
def test_everyday_spellings_give_the_same_table_and_no_notes(read, contents, content):
    table = read(content)
    assert contents(table) == EXPECTED
    assert table.notes == ()


@pytest.mark.parametrize(
    ("content", "option", "mentioned"),
    [
        ("Sizes in 2024\n\n" + CLEAN, "skip_above", "Sizes in 2024"),
        ("Sizes,,\nDate:,2024-01-01,\n" + CLEAN, "skip_above", "Date:"),
        ("Sizes, colours, names, and more\n" + CLEAN, "skip_above", "Sizes"),
        ("# made by a script, today, quickly\n" + CLEAN, "skip_above", "script"),
        (CLEAN + "Total,37.5,\n", "skip_below", "Total"),
        (CLEAN + ",37.5,\n", "skip_below", "37.5"),
        (CLEAN + "Total,37.5,\n\nSource: a survey\n", "skip_below", "Source"),
        (CLEAN + "Note: one, two, three, four\n", "skip_below", "Note"),
        (CLEAN.replace("Cyd", "\n,,\nCyd"), "", "lines 4, 5"),
        (CLEAN.replace("Cyd", HEADER + "Cyd"), "header", "line 4"),
        (CLEAN.encode("cp1252"), "encoding", "125"),
        (HEADER + ",cm,\n" + ROWS, "header_rows", "cm"),
        (HEADER + "---,---,---\n" + ROWS, "header_rows", "---"),
    ],
)
def test_what_is_set_aside_or_guessed_is_listed(read, contents, content, option, mentioned):
    table = read(content)
    assert contents(table) == EXPECTED
    [note] = table.notes
    assert note.option == option
    assert mentioned in note.text


@pytest.mark.parametrize(
    "last",
    [
        "Eve,,\n",
        "Average,3,red\n",
        ",5,\n",
        "Total,3,red\n",
        "Total,,red\n",
        "Created,,\n",
        "Eve van der Berg,,\n",
    ],
)
def test_a_last_row_of_data_is_no_footer(read, last):
    assert len(read(CLEAN + last)) == 5


def test_no_header(read, contents):
    table = read(ROWS)
    assert contents(table) == {f"Column {i}": values for i, values in enumerate(EXPECTED.values(), 1)}
    assert [note.option for note in table.notes] == ["header"]


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("land,2020,2021\nPeru,5,6\nChad,7,8\n", ["land", "2020", "2021"]),
        ("land,2020,2021\nPeru,2000,1990\nChad,2010,2050\n", ["land", "2020", "2021"]),
        ("0,1,2\n5.5,6,7\n8,9,3\n", ["0", "1", "2"]),
        (",value\na,1\nb,2\nc,3\n", ["Column 1", "value"]),
        ("a,a,,=1+1,<b>\n1,2,3,4,5\n", ["a", "a (2)", "Column 3", "=1+1", "<b>"]),
        ('"x" "y"\n"1" 1.5 2.5\n"2" 3.5 4.5\n'.replace(" ", ","), ["Column 1", "x", "y"]),
        ("city\nNew York\nSan Jose\n", ["city"]),
    ],
)
def test_odd_headers(read, content, names):
    assert read(content).names == names


def test_options_override_the_layout(read, contents):
    content = "junk;1\na;b\nx,y;2\nTotal;2\nend;3\n"
    table = read(content, separator=";", skip_above=2, skip_below=1, header=False)
    assert contents(table) == {"Column 1": ["x,y", "Total"], "Column 2": [2, 2]}
    assert table.notes == ()


def test_a_single_column(read, contents):
    assert contents(read("x\n28,7\n\n3,5\n4\n")) == {"x": [28.7, None, 3.5, 4]}


def test_short_rows_are_filled_and_reported(read, contents):
    table = read(CLEAN.replace("2,blue", "2"))
    assert contents(table)["colour"] == ["red", None, "red", "blue"]
    assert "line 3" in table.notes[0].text


def test_quotes_hold_separators_quotes_and_line_ends(read, contents):
    table = read('a,b\n"x, ""y""\r\nz",1\n12" pipe,2\n')
    assert contents(table) == {"a": ['x, "y"\nz', '12" pipe'], "b": [1, 2]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("Bob", '"Bob'), "Line 3 opens a quote"),
        (CLEAN.replace("Bob", '"Bob').replace("Dee", '"Dee"'), "Line 3 opens a quote"),
        (CLEAN + 'Eve,5,"red', "Line 6 opens a quote"),
        (CLEAN.replace("Cyd", "Cyd,Jr"), "Line 4 has 4 fields where 3"),
        (CLEAN.replace("Zoë", "Zoë,Jr"), "Line 2 has 4 fields where 3"),
        (CLEAN.replace("Dee", "Dee,Jr"), "Line 5 has 4 fields where 3"),
        (CLEAN.replace("Bob", '"B\nob"').replace("Cyd", "Cyd,Jr"), "Line 5 has 4 fields"),
        (CLEAN + "Eve,5", "cut off"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "cut off"),
        ("", "empty"),
        (" \n\n", "empty"),
        (HEADER, "no rows"),
        (b"%PDF-1.4\n", "PDF"),
        (CLEAN * 3 + "\0", "Line 16 has a NUL"),
        (b"\x89PNG\r\n\x1a\n" + bytes(100), "not text"),
    ],
)
def test_bad_files_name_their_cause(read, content, message):
    with pytest.raises(DataError, match=message):
        read(content)


def test_stray_quotes_that_pair_up_are_reported_and_can_be_read_as_text(read):
    content = CLEAN.replace("Bob", '"Bob').replace("Dee", 'Dee"')
    assert "quote" in [note.option for note in read(content).notes]
    assert len(read(content, quote="")) == 4


def test_blocks_give_the_same_table_as_one_piece(read, contents, monkeypatch):
    content = HEADER + (ROWS + '"E\nve",5\n') * 20
    whole = read(content)
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 7)
    monkeypatch.setattr(delimited, "_BLOCK_BYTES_PER_COLUMN", 0)
    assert (contents(read(content)), read(content).notes) == (contents(whole), whole.notes)


def test_a_file_name_is_no_pattern(saved, contents):
    saved("other\n1\n", "données 1.csv")
    table = read_table(saved(CLEAN, "données [1].csv"))
    assert (table.name, contents(table)) == ("données [1].csv", EXPECTED)


def test_missing_locked_and_folder_paths(tmp_path, saved, monkeypatch):
    path = saved(CLEAN)
    with pytest.raises(DataError, match="no such file"):
        read_table(tmp_path / "*.csv")
    with pytest.raises(DataError, match="folder"):
        read_table(tmp_path)

    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(type(path), "open", refuse)
    with pytest.raises(DataError, match="locked"):
        read_table(path)


def test_a_paste(contents):
    assert contents(read_text(CLEAN.replace(",", "\t"))) == EXPECTED
