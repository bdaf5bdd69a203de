"""JSON read in batches, in blocks, and in a process of its own."""

import json
import random
from unittest import mock

import pandas as pd
import pytest

import dtengine as dt
from dtengine.data.read import reader
from dtengine.data.read.formats import bulk_records, records

RECORDS = [
    {"n": 1, "name": "é", "tags": [1, 2.5]},
    {"n": 2.5e3, "name": None, "flag": True},
    {"n": None, "home": {"zip": "02134", "floor": 3}},
    {"name": "b", "n": -4, "home": {"floor": 1}},
    {"n": 10**30, "late": "x"},
]


@pytest.mark.parametrize(
    "setting", [(records, "_BATCH", 1), (records, "_BATCH", 2), (reader, "_LARGE_BYTES", 0)]
)
def test_neither_batches_nor_another_process_change_the_table(tmp_path, setting):
    path = tmp_path / "rows.json"
    path.write_bytes(json.dumps(RECORDS, ensure_ascii=False).encode("utf-16"))
    whole = dt.read_table(path)
    assert whole.names == ["n", "name", "tags", "flag", "home.zip", "home.floor", "late"]
    assert whole.to_frame().n.dropna().tolist() == [1, 2500, -4, 1e30]
    assert whole.to_frame().tags[0] == "[1, 2.5]"
    with mock.patch.object(*setting):
        other = dt.read_table(path)
    pd.testing.assert_frame_equal(other.to_frame(), whole.to_frame())
    assert other.notes == whole.notes


VALUES = {
    "amount": lambda chance: round(chance.gauss(0, 50), chance.randrange(4)),
    "count": lambda chance: chance.choice([None, 0, 1, 12, 1000]),
    "word": lambda chance: chance.choice(["north", "North", "é", "", None, "?", '"']),
    "day": lambda chance: f"2024-{chance.randint(1, 12):02}-01",
    "typed": lambda chance: chance.choice(["1,234", "12", None]),
    "flag": lambda chance: chance.choice([True, False, None]),
    "none": lambda chance: None,
    "home": lambda chance: {"zip": "02134", "floor": chance.randrange(9)},
}
ODD_VALUES = [
    None,
    1,
    2.5,
    10**20,
    float("inf"),
    float("nan"),
    "x",
    "1",
    True,
    [1],
    {},
    {"more": 1},
    '}, {"amount": 1}\n{',
]
LAYOUTS = {
    "array": json.dumps,
    "indented": lambda rows: json.dumps(rows, indent=2),
    "lines": lambda rows: "\n".join(map(json.dumps, rows)),
}


def outcome(path, **options):
    try:
        table = dt.read_table(path, **options)
    except dt.DataError as error:
        return str(error)
    columns = [(c.name, c.kind, c.spelling, list(c.labels), (c.values + 0).tobytes()) for c in table.stored]
    return columns, table.notes


def by_blocks(path, otherwise, **options):
    with (
        mock.patch.object(reader, "_LARGE_BYTES", 0),
        mock.patch.multiple(bulk_records, _BLOCK_BYTES=500, _BLOCKS_PER_THREAD=1),
        mock.patch.object(bulk_records.isolated, "read", otherwise),
    ):
        return outcome(path, **options)


def rows_of(names, chance):
    return [{name: VALUES[name](chance) for name in names} for _ in range(60)]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("options", [{}, {"as_text": True}, {"decimal": ","}])
def test_plain_records_are_read_in_blocks(tmp_path, layout, options):
    rows = rows_of(list(VALUES)[:-1], random.Random(0))
    rows[40] |= {"late": 1.5, "none": "at last"}
    (path := tmp_path / "rows.json").write_text(LAYOUTS[layout](rows))
    assert by_blocks(path, None, **options) == outcome(path, **options)


@pytest.mark.parametrize("seed", range(40))
def test_blocks_give_the_table_of_single_records(tmp_path, seed):
    chance = random.Random(seed)
    names = chance.sample(list(VALUES), chance.randint(1, 5))
    rows = rows_of(names, chance)
    for _ in range(chance.randrange(3)):
        chance.choice(rows)[chance.choice([*names, "late"])] = chance.choice(ODD_VALUES)
    if not chance.randrange(5):
        rows[chance.randrange(1, len(rows))] = chance.choice([None, {}, 3])
    text = chance.choice(list(LAYOUTS.values()))(rows)
    if not chance.randrange(3):
        at = chance.randrange(len(text))
        text = text[:at] + chance.choice(["", *'{}[]",:0 \n']) + text[at + chance.randrange(2) :]
    (path := tmp_path / "rows.json").write_text(text)
    assert by_blocks(path, records.read) == outcome(path)
