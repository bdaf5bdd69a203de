"""JSON read in batches, and in a process of its own."""

import json
from unittest import mock

import pandas as pd
import pytest

import dtengine as dt
from dtengine.data.read import reader
from dtengine.data.read.formats import records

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
