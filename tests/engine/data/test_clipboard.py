import csv
import io

import numpy as np
import pandas as pd
import pytest

from dtengine.data.spreadsheets import MOST_CELLS, clipboard_text
from dtengine.data.table import Table
from dtengine.errors import LimitError


def test_text_stays_text_and_numbers_stay_exact():
    words = ["=1+1", "@x", "-5", "a\tb", 'two\n"lines"', None, "-"]
    table = Table.from_frame(pd.DataFrame({"=name": words, "n": [-1.5, 0.1 + 0.2, None, 1, 2, 3, 4]}))
    cells = list(csv.reader(io.StringIO(clipboard_text(table, table.names, header=True)), delimiter="\t"))
    assert cells == [
        ["'=name", "n"],
        ["'=1+1", "-1.5"],
        ["'@x", "0.30000000000000004"],
        ["-5", ""],
        ["a\tb", "1"],
        ['two\n"lines"', "2"],
        ["", "3"],
        ["-", "4"],
    ]


def test_a_long_subset_keeps_its_order_and_a_huge_one_is_refused():
    table = Table.from_frame(pd.DataFrame({"n": np.arange(30_000)}))
    backwards = np.arange(30_000)[::-1]
    assert clipboard_text(table.take(backwards), ["n"], header=False).split("\n") == list(map(str, backwards))
    with pytest.raises(LimitError, match="too many to copy"):
        clipboard_text(table, ["n"] * (MOST_CELLS // 30_000 + 1), header=False)
