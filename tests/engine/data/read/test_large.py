"""The fast paths for large sheets and long columns give what the plain ones give."""

import random
import re
from datetime import date, datetime, time, timedelta
from unittest import mock
from zipfile import ZipFile

import pyarrow as pa
import pytest
import xlsxwriter

from dtengine.data.kinds import Kind
from dtengine.data.parse.categories import sorted_plain_labels
from dtengine.data.read import labels
from dtengine.data.read.formats import sheet_columns, sheet_pieces, sheet_xml, workbook
from dtengine.data.read.formats.sheet_columns import SheetColumn, SheetGrid
from dtengine.data.read.formats.sheet_xml import SheetXml
from dtengine.data.read.reader import file_source, read_text
from dtengine.errors import LimitError

CELLS = [
    lambda chance: chance.gauss(0, 1) * 10.0 ** chance.randint(-8, 20),
    lambda chance: chance.choice([0.0, -0.0, 1e-4, 1e10, 1e16, 12.0, 9_999_999_999.0]),
    lambda chance: chance.choice(["a", "", "é", "12"]),
    lambda chance: date(chance.randint(1900, 9999), 2, 3),
    lambda chance: datetime(2024, 2, 3, 4, 5, 6, chance.choice([0] * 9 + [250_000])),
    lambda chance: chance.choice([True, 3, time(4, 5), timedelta(hours=30)]),
]


@pytest.mark.parametrize("seed", range(10))
def test_runs_of_cells_are_written_as_single_cells_are(seed):
    chance, values = random.Random(seed), []
    for _ in range(8):
        make = chance.choice(CELLS)
        values += [make(chance) if chance.random() < 0.9 else None for _ in range(chance.randrange(40))]
    with mock.patch.multiple(sheet_columns, _BATCH_CELLS=0, _FEWEST_BATCH_ROWS=5):
        (grid := SheetGrid()).add([[value] for value in values], len(values), 2)
    margin, column = grid.columns
    plain = SheetColumn(filled=len(values) - values.count(None))
    assert column.texts().to_pylist() == [plain._text(value) or "" for value in values]
    assert column == plain
    assert margin.texts().equals(pa.chunked_array([[""] * len(values)]))


def in_pieces(path, preview=False, piece=1_500):
    source = file_source(path, {})
    source.preview = preview
    with (
        mock.patch.object(sheet_xml, "_CHUNK", 1_000),
        mock.patch.object(workbook, "PREVIEW_ROWS", 30),
        mock.patch.multiple(sheet_pieces, _PIECE_BYTES=piece, _PIECE_PER_SHARED_BYTE=0),
    ):
        cells = workbook.read(source)
    fields = [vars(each) | {"cells": each.cells.to_pylist()} for each in cells.fields]
    return fields, cells.merges, cells.notes, source.partial


def write_sheet(path, chance, stray=None):
    with xlsxwriter.Workbook(
        path, {"default_date_format": "yyyy-mm-dd", "date_1904": chance.random() < 0.5}
    ) as book:
        book.add_worksheet("Cover").write("A1", "Title")
        sheet, left = book.add_worksheet(), chance.randrange(3)
        for row in sorted(chance.sample(range(200), 150)):
            values = [
                row / 7,
                f"w{row % 9}",
                date(2024, 1, 1 + row % 28),
                chance.choice([1, "x", True, None]),
            ]
            sheet.write_row(row, left + (row > 170), values[: 2 if 60 < row < 110 else 4])
        sheet.merge_range("J3:K4", "merged")
        sheet.set_row(150, options={"hidden": True})
        sheet.write_formula("L120", "=1+1", value="")
        if stray:
            sheet.write(stray, "oops")


@pytest.mark.parametrize("seed", range(3))
def test_a_sheet_in_pieces_is_the_whole_sheet(tmp_path, seed):
    write_sheet(path := tmp_path / "t.xlsx", random.Random(seed))
    whole, start = in_pieces(path, piece=10**9), in_pieces(path, True, 10**9)
    with mock.patch.object(SheetXml, "check_extent", lambda _, name: name == "Cover" or pytest.fail("whole")):
        assert in_pieces(path) == whole
        fields, *rest = in_pieces(path, preview=True)
    assert (fields, *rest) == (start[0][: len(fields)], *start[1:])
    assert not any(any(each["cells"]) for each in start[0][len(fields) :])


@pytest.mark.parametrize("change", [(rb' r="[A-Z]*\d+"', b""), (rb"<sheetData>", b"<sheetData >")])
def test_a_sheet_that_cannot_be_cut_is_loaded_whole(tmp_path, change):
    write_sheet(tmp_path / "t.xlsx", random.Random(0))
    with ZipFile(tmp_path / "t.xlsx") as plain, ZipFile(path := tmp_path / "odd.xlsx", "w") as odd:
        for part in plain.namelist():
            odd.writestr(part, re.sub(*change, plain.read(part)))
    assert in_pieces(path) == in_pieces(path, piece=10**9)


def test_a_stray_cell_is_found_in_a_large_sheet(tmp_path):
    write_sheet(tmp_path / "t.xlsx", random.Random(0), "Z1048576")
    with pytest.raises(LimitError, match="row 1,048,576"):
        in_pieces(tmp_path / "t.xlsx")


def test_identifiers_need_no_hashing():
    text = "id,n\n" + "".join(f"{'?' if row == 7 else f' C{row * 7919 % 1500}'},1\n" for row in range(1500))
    plain = read_text(text)
    with (
        mock.patch.object(labels, "_TOO_MANY_LABELS", 1000),
        mock.patch.object(labels, "kind_of_words", None),
    ):
        quick = read_text(text)
    assert quick["id"].kind is plain["id"].kind is Kind.TEXT
    assert quick.to_frame().equals(plain.to_frame())
    assert quick.notes == plain.notes


@pytest.mark.parametrize("odd", ["", "B7", "-5", "x1.5", "é", "a  b", "1" * 17 + "x"])
def test_many_categories_come_in_the_order_that_few_do(odd):
    chance = random.Random(0)
    parts = ["a", "Ab", "b", "-", " ", "_", "0", "007", "7", "12", "100"]
    codes = {"Q" + "".join(chance.choices(parts, k=chance.randint(1, 5))) + "z" for _ in range(2000)}
    codes = [*{" ".join(code.lower().split()): code for code in sorted(codes) if "  " not in code}.values()]
    text = "code,n\n" + "".join(f"{code},1\n" for code in [*codes, "b7", "", odd] * 3)
    quick = read_text(text)
    with mock.patch.object(labels, "sorted_plain_labels", return_value=None) as declined:
        plain = read_text(text)
    assert (sorted_plain_labels(*declined.call_args.args) is None) == bool(odd)
    assert list(quick["code"].labels) == list(plain["code"].labels)
    assert (quick["code"].values == plain["code"].values).all() and quick.notes == plain.notes
