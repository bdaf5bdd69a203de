import json
import random
import sys
from dataclasses import asdict
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlsxwriter

from dtengine.data.kinds import Kind, Role
from dtengine.data.read.options import ReadOptions
from dtengine.data.read.preview import preview_file, preview_text
from dtengine.data.read.reader import read_table
from dtengine.errors import Cancelled, DataError
from dtengine.progress import Progress
from tests.fuzz.reading import ISOLATED, attempt
from tests.fuzz.samples import FRAME, ORANGE, write_samples

EXPECTED = {
    "name": ["Zoë", "Bob", "Cyd, Jr", "Dee"],
    "size": [1.5, None, 30, 4],
    "day": ["2024-01-31", "2024-02-01", "2024-03-15", "1999-12-31"],
}


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    return {path.name: path for path in write_samples(tmp_path_factory.mktemp("samples"))}


@pytest.mark.parametrize(
    "name",
    [
        "plain.csv",
        "packed.csv.gz",
        "packed.zip",
        "records.json",
        "lines.jsonl",
        "typed.parquet",
        "book.xlsx",
        "survey.dta",
        "survey.xpt",
    ],
)
def test_every_format_gives_the_same_table(samples, contents, name):
    table = read_table(samples[name])
    assert (contents(table), table.notes) == (EXPECTED, ())


def test_content_counts_for_more_than_the_name(samples, read, contents):
    assert contents(read(samples["typed.parquet"].read_bytes(), "wrong.csv")) == EXPECTED
    assert contents(read(samples["plain.csv"].read_bytes(), "wrong.xls")) == EXPECTED


def test_arff(samples, contents):
    table = read_table(samples["dense.arff"])
    assert contents(table) == {
        "the name": ["Cyd, Jr", None],
        "size": [1, None],
        "day": ["2024-01-31", None],
        "class": ["no", "don't"],
        "weight": [1, 2.5],
    }
    assert list(table["class"].labels) == ["yes", "no", "don't"]
    assert table["weight"].role is Role.WEIGHT
    assert contents(read_table(samples["sparse.arff"])) == {"a": [5, 0, None], "b": ["y", "x", "x"]}


@pytest.mark.parametrize("name", ["pair.names", "pair.data"])
def test_c45_opens_from_either_file(samples, contents, name):
    table = read_table(samples[name])
    assert contents(table) == {
        "id": ["a", "b"],
        "size": [7, None],
        "colour": ["red", "blue"],
        "class": ["bad", "good"],
    }
    assert (table["id"].role, table["class"].role) == (Role.IGNORED, Role.TARGET)


def test_data_beside_a_names_file_of_prose_is_plain_text(saved, read):
    saved("1. Title: Plants\nCollected in spring.\nBy us.\n", "plants.names")
    table = read("1,a\n2,b\n", "plants.data")
    assert len(table) == 2
    assert "“plants.names” was not used" in table.notes[0].text


def test_orange(samples, read, contents):
    table = read_table(samples["orange.tab"])
    assert contents(table) == {
        "id": ["a", "b"],
        "w": [1, 2],
        "legs": ["2", None],
        "kind": ["sea bird", "fish"],
    }
    assert [each.role for each in table.stored] == [Role.IGNORED, Role.WEIGHT, Role.AUTOMATIC, Role.TARGET]
    untidy = read(f"A title\n{ORANGE}\n".replace("\n", "\t\n"), "untidy.tab")
    assert (contents(untidy), len(untidy.notes)) == (contents(table), 1)
    short = read("C#x\tcD#y\n1\t0\n2\t1\n", "short.tab")
    assert (contents(short), short["y"].role) == ({"x": [1, 2], "y": ["0", "1"]}, Role.TARGET)


@pytest.mark.parametrize("orient", ["split", "columns", "table"])
def test_json_as_pandas_writes_it(read, contents, orient):
    index = {} if orient == "columns" else {"index": False}
    assert contents(read(FRAME.to_json(orient=orient, date_format="iso", **index), "t.json")) == EXPECTED


def test_nested_json(read, contents):
    table = read('[{"a": {"b": 1.234}, "c": [1]}, {"d": true}]', "t.json")
    assert contents(table) == {"a.b": [1.234, None], "c": ["[1]", None], "d": [None, "true"]}
    with pytest.raises(DataError, match="line 2"):
        read('[{"a": 1},\n{"a": ', "t.json")


def test_parquet_types(tmp_path, contents):
    columns = {
        "digits": ["1", "2"],
        "single": pa.array([5.1, None], pa.float32()),
        "exact": [Decimal("1.10"), None],
        "long": [2**53 + 1, 1],
        "flag": [True, None],
        "grade": pd.Categorical(["high", "low"], ["low", "high"], ordered=True),
        "local": pd.to_datetime(["2024-01-01 09:00", None]).tz_localize("Asia/Tokyo"),
        "offset": pa.array([0, None], pa.timestamp("ms", "+05:30")),
    }
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet")
    first = ["1", 5.1, 1.1, "9007199254740993", True, "high", "2024-01-01 09:00", "1970-01-01 05:30"]
    assert [values[0] for values in contents(table).values()] == first
    assert (table["grade"].kind, list(table["grade"].labels)) == (Kind.ORDERED, ["low", "high"])


def test_spss_labels_and_missing_codes(tmp_path, contents):
    pyreadstat.write_sav(
        pd.DataFrame({"grade": [2.0, 1, 9], "age": [30.0, -1, 99]}),
        path := tmp_path / "t.sav",
        variable_value_labels={"grade": {1: "low", 2: "high", 9: "refused"}, "age": {99: "or more"}},
        missing_ranges={"grade": [9], "age": [-1]},
        variable_measure={"grade": "ordinal"},
    )
    table = read_table(path)
    assert contents(table) == {"grade": ["high", "low", None], "age": [30, None, 99]}
    assert (table["grade"].kind, list(table["grade"].labels)) == (Kind.ORDERED, ["low", "high"])


def test_sheets_titles_and_percentages(tmp_path, samples, contents):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        book.add_worksheet("Cover").write_column("A1", ["Shares in 2024", "See the next sheet"])
        sheet = book.add_worksheet("Shares")
        sheet.write("B2", "A title")
        sheet.write_column("B4", ["id", "007", "008"])
        sheet.write_column("C4", ["share", 0.12, 1.234], book.add_format({"num_format": "0.0%"}))
        book.add_worksheet("Other").write_column("A1", ["x", 1.5, "2,5"])
    table = read_table(path)
    assert contents(table) == {"id": ["007", "008"], "share": [0.12, 1.234]}
    assert [note.option for note in table.notes] == ["sheet", "skip_above"]
    assert table["share"].spelling.percent
    assert read_table(samples["shares.ods"])["share"].spelling.percent
    assert contents(read_table(path, sheet="Other")) == {"x": [1.5, 2.5]}
    preview = preview_file(path, sheet="Othr")
    assert preview.sheets == ["Cover", "Shares", "Other"]
    assert "Did you mean “Other”" in preview.problem


@pytest.mark.skipif(sys.platform == "win32", reason="uses a shell script")
def test_a_crash_in_a_native_reader_is_only_an_error(samples, saved, monkeypatch):
    crashing = saved("#!/bin/sh\nkill -SEGV $$\n", "crash")
    crashing.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(crashing))
    with pytest.raises(DataError, match="damaged"):
        read_table(samples["survey.sav"])


@pytest.mark.parametrize("name", ["book.xlsx", "survey.sav", "typed.parquet"])
def test_cut_off_files(samples, read, name):
    with pytest.raises(DataError, match="cut off"):
        read(samples[name].read_bytes()[:300], name)


def test_damaged_files_give_a_table_or_an_error(samples):
    chance = random.Random(0)
    paths = [path for path in samples.values() if path.suffix not in ISOLATED]
    assert {attempt(path, chance) for path in paths for _ in range(25)} == {"read", "refused"}


@pytest.mark.parametrize("name", ["plain.csv", "book.xlsx"])
def test_reading_can_be_cancelled(samples, name):
    progress = Progress(lambda done, _: progress.cancel() if done else None)
    with pytest.raises(Cancelled):
        read_table(samples[name], progress=progress)


@pytest.mark.parametrize(
    "options",
    [
        {"seperator": ";"},
        {"separator": ";;"},
        {"encoding": "nope"},
        {"header": 0},
        {"skip_above": -1},
        {"format": "doc"},
        {"kinds": {"size": "big"}},
        {"kinds": {"nope": "text"}},
        {"encoding": "ascii"},
    ],
)
def test_bad_options(samples, options):
    with pytest.raises(DataError):
        read_table(samples["plain.csv"], **options)


def test_a_preview_settles_options_that_read_the_same_table(samples, contents):
    preview = preview_file(path := samples["messy.csv"])
    options = json.loads(json.dumps(asdict(preview.options)))
    assert ReadOptions.of(options) == preview.options
    assert (options["separator"], options["skip_above"], options["skip_below"]) == (";", 2, 1)
    assert preview.rows[0][0] == "Title"
    assert contents(read_table(path, **options)) == contents(read_table(path)) == contents(preview.table)


def test_a_preview_reads_only_the_start(saved):
    preview = preview_file(saved("a,b\n" + '1,"é\ny"\n' * 200_000 + "too,many,fields\n"))
    assert (preview.partial, preview.problem, preview.options.skip_below) == (True, "", None)


def test_a_preview_shows_the_rows_of_a_file_with_a_problem():
    preview = preview_text("a,b\n1,2\n3,4,5\n6,7\n")
    assert (preview.table, preview.rows[1]) == (None, ["1", "2"])
    assert "Line 3" in preview.problem
