"""The fast paths for large sheets and long columns give what the plain ones give."""

import random
from datetime import date, datetime, time, timedelta
from unittest import mock

import pyarrow as pa
import pytest
import xlsxwriter

from dtengine.data.kinds import Kind
from dtengine.data.read import labels
from dtengine.data.read.formats import sheet_columns, sheet_xml, workbook
from dtengine.data.read.formats.sheet_columns import SheetColumn, columns_of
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
        margin, column = columns_of([[value] for value in values], 2)
    plain = SheetColumn(filled=len(values) - values.count(None))
    assert column.texts().to_pylist() == [plain._text(value) or "" for value in values]
    assert column == plain
    assert margin.texts().equals(pa.chunked_array([[""] * len(values)]))


@pytest.mark.parametrize("stray", [False, True])
def test_only_a_dense_sheet_is_taken_at_its_word(tmp_path, stray):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["x", *range(200)])
        sheet.write("Z1048576" if stray else "B1", "y")
    with mock.patch.object(sheet_xml, "_CHUNK", 2_000):
        if stray:
            with pytest.raises(LimitError, match="row 1,048,576"):
                workbook.read(file_source(tmp_path / "t.xlsx", {}))
        else:
            assert len(workbook.read(file_source(tmp_path / "t.xlsx", {}))) == 201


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
