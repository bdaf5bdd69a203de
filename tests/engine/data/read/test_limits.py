import gzip

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from dtengine.data import limits
from dtengine.data.read.reader import read_table
from dtengine.errors import LimitError
from tests.fuzz.samples import open_document, zipped


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(limits, "usable_memory", lambda: 20_000_000)


def test_too_many_columns(read):
    with pytest.raises(LimitError, match="20,001 columns"):
        read(("1," * limits.MAX_COLUMNS + "1\n") * 2)


def test_too_many_rows(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 10)
    assert len(read("x\n" + "1\n" * 10)) == 10
    with pytest.raises(LimitError, match="11 rows"):
        read("x\n" + "1\n" * 11)


@pytest.mark.parametrize("pack", [lambda text: gzip.compress(text, 1), lambda text: zipped({"t.csv": text})])
def test_what_a_small_archive_would_expand_to(read, little_memory, pack):
    with pytest.raises(LimitError, match="Unpacked"):
        read(pack(b"x" * 20_000_000), "t.gz")


def test_what_parquet_would_expand_to(tmp_path, little_memory):
    pq.write_table(pa.table({"x": np.zeros(2_000_000, np.int8)}), tmp_path / "t.parquet")
    with pytest.raises(LimitError, match="memory"):
        read_table(tmp_path / "t.parquet")


def test_what_sparse_rows_would_expand_to(read, little_memory):
    attributes = "".join(f"@attribute a{number} numeric\n" for number in range(2000))
    with pytest.raises(LimitError, match="memory"):
        read(f"@relation r\n{attributes}@data\n" + "{0 1}\n" * 2000, "t.arff")


def test_the_memory_of_a_native_reader_is_watched(tmp_path, monkeypatch):
    """Python and Arrow alone hold more than this, and the console that Windows gives the reader less."""
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet().write_column("A1", ["x", 1, 2])
    monkeypatch.setattr(limits, "usable_memory", lambda: 30_000_000)
    with pytest.raises(LimitError, match="expands to more than can be held"):
        read_table(tmp_path / "t.xlsx")


def test_a_stray_cell_in_the_last_row(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["x", 1, 2])
        sheet.write("Z1048576", "oops")
    with pytest.raises(LimitError, match="row 1,048,576"):
        read_table(tmp_path / "t.xlsx")


def test_repeated_cells_in_an_open_document(read):
    cell = '<table:table-cell office:value-type="float" office:value="1" table:number-columns-repeated="90"/>'
    with pytest.raises(LimitError):
        read(
            open_document(f'<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>'),
            "t.ods",
        )
