"""The fast path for a large CSV gives what the grid gives."""

import random
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dtengine.data.read.formats import bulk, delimited
from dtengine.data.read.reader import read_text
from dtengine.errors import DataError

ROWS = 2_000
CELLS = {
    "decimal": lambda chance: f"{chance.gauss(50, 20):.4f}",
    "whole": lambda chance: str(chance.randrange(-5, 10**6)),
    "word": lambda chance: chance.choice(["north", "North ", "NA", '"a, b"', "é", ""]),
    "gappy": lambda chance: chance.choice(["NA", "", "?", "1.25", "7.5"]),
    "day": lambda chance: f"{chance.randint(1, 12)}/{chance.randint(1, 12)}/2024",
    "grouped": lambda chance: f'"{chance.randint(1, 9)},{chance.randint(100, 999)}"',
    "name": lambda chance: f"id{chance.random()}",
    "": lambda chance: "",
}
ODD_CELLS = [
    "007",
    "1E5",
    "9" * 20,
    "+491511234567",
    "0x1F",
    "inf",
    "nan",
    "NA",
    "oops",
    " 1.5",
    "2.5",
    "1,2",
]
ODD_CELLS += ['"', '"a\nb"', "", " "]


@pytest.fixture(autouse=True, scope="module")
def small_blocks():
    with (
        mock.patch.multiple(delimited, _BLOCK_BYTES=0, _BLOCK_BYTES_PER_COLUMN=4_000),
        mock.patch.object(bulk, "SAMPLED_CELLS", 100),
        mock.patch("dtengine.data.read.quantities.SAMPLED_CELLS", 100),
    ):
        yield


def rows_of(names):
    chance = random.Random(0)
    return [[CELLS[name](chance) for name in names] for _ in range(ROWS)]


def text_of(rows):
    return "".join(",".join(row) + "\n" for row in rows)


def outcome(text, **options):
    try:
        table = read_text(text, **options)
    except DataError as error:
        return str(error)
    columns = [(c.name, c.kind, c.spelling, list(c.labels), (c.values + 0).tobytes()) for c in table.stored]
    return columns, table.notes


def by_grid(text, **options):
    with mock.patch.object(bulk, "read", delimited.read):
        return outcome(text, **options)


@given(
    names=st.lists(st.sampled_from(list(CELLS)), min_size=1, max_size=5),
    slips=st.lists(
        st.tuples(st.integers(0, ROWS - 1), st.integers(0, 4), st.sampled_from(ODD_CELLS)), max_size=2
    ),
    odd_row=st.sampled_from([None] * 6 + ["empty", "header", "short", "section"]),
    above=st.sampled_from(["", "Sales\n\n", None]),
    below=st.sampled_from(["", "\n\n", "\nSource: the shop\n"]),
    options=st.sampled_from([{}, {}, {"header": False}, {"skip_above": 120}, {"skip_below": 2}]),
)
def test_the_fast_path_changes_nothing(names, slips, odd_row, above, below, options):
    rows = rows_of(names)
    for row, column, cell in slips:
        rows[row][column % len(names)] = cell
    if odd_row:
        section = ["Later ones"] + [""] * (len(names) - 1)
        odd = {"empty": [], "header": names, "short": rows[0][:-1], "section": section}[odd_row]
        rows[ROWS // 2] = rows[ROWS // 3] = odd
    text = ("" if above is None else above + text_of([names])) + text_of(rows) + below
    assert outcome(text, **options) == by_grid(text, **options)


@pytest.mark.parametrize("cell", [cell for cell in ODD_CELLS if not set(cell) & set(',"')])
def test_an_odd_cell_deep_in_the_file_needs_no_grid(cell):
    rows = rows_of(CELLS)
    rows[ROWS // 2][:4] = [cell] * 4
    text = "Sales\n\n" + text_of([CELLS, *rows]) + "\nSource: the shop\n"
    expected = by_grid(text)
    with mock.patch.object(delimited.Delimited, "grid", side_effect=AssertionError):
        assert outcome(text) == expected


@pytest.mark.parametrize("label", ["Sum", "Company"])
def test_a_total_is_checked_against_every_row(label):
    rows = rows_of(["name", "whole"])
    total = [label, str(sum(int(whole) for _, whole in rows))]
    assert len(read_text(text_of([["name", "whole"], *rows, total]))) == ROWS
