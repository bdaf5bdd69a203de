"""Times of day and durations, from every way in to a tree's text."""

from datetime import time, timedelta

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

import dtengine as dt
from dtengine.data.kinds import Kind
from dtengine.data.parse.times import parse_times
from dtengine.data.read.reader import read_text
from dtengine.data.steps.bands import equal_width_edges
from dtengine.data.text import clock_text, value_text
from dtengine.stats.crosstab import Measure

HOUR = 3600


def shown(column):
    return column.kind, [value_text(column, value) for value in column.values]


def column_of(cells, **options):
    return read_text("x;y\n" + "".join(f"{cell};1\n" for cell in cells), **options)


@pytest.mark.parametrize(
    ("cells", "kind", "expected"),
    [
        (["17:00", "9:05", "", "NA"], "time", ["17:00", "09:05", "", ""]),
        (["12:15 AM", "12:15 pm", "5:00:30\u202fp.m."], "time", ["00:15", "12:15", "17:00:30"]),
        (["30:00:00", "6:00:00", "-0:01:30,5"], "duration", ["30:00:00", "6:00:00", "-0:01:30.5"]),
        (["0 days 06:00:00", "0 days 00:00:01"], "duration", ["6:00:00", "0:00:01"]),
        (["1 day, 6:00:00", "-1 days +18:00:00"], "duration", ["30:00:00", "-6:00:00"]),
        (["1:30.25", "0:59.9"], "duration", ["0:01:30.25", "0:00:59.9"]),
        (["16:9", "4:3"], "category", ["16:9", "4:3"]),
        (["9:00-12:00", "13:00-17:00"], "category", ["9:00-12:00", "13:00-17:00"]),
    ],
)
def test_written_times(cells, kind, expected):
    table = column_of(cells)
    assert (shown(table["x"]), table.notes) == ((kind, expected), ())


def test_doubt_between_minutes_and_hours_is_told():
    race, hours = column_of(["23:10", "59:30", "1:02:10"]), column_of(["37:30", "8:00"])
    assert race["x"].kind is Kind.CATEGORY and "minutes or hours" in race.notes[0].text
    assert hours["x"].values.tolist() == [37.5 * HOUR, 8 * HOUR] and "as hours" in hours.notes[0].text


@given(st.integers(-(10**14), 10**14), st.sampled_from([Kind.TIME, Kind.DURATION]))
def test_shown_values_read_back(microseconds, kind):
    length = timedelta(microseconds=microseconds)
    texts = [clock_text(microseconds / 1e6, kind), str(length), str(pd.Timedelta(length))]
    assert parse_times(texts).tolist() == [length.total_seconds()] * 3


@given(st.lists(st.text("0123456789:.,- apmdys+", max_size=14)))
def test_any_text_is_a_time_or_missing(texts):
    assert not np.isinf(parse_times(texts)).any()


FRAME = pd.DataFrame(
    {"at": [time(17), time(6, 0, 1, 500), None], "for": pd.to_timedelta([30 * HOUR, -90, None], "s")}
)


@pytest.mark.parametrize("way", ["frame", "arrow", "parquet", "csv"])
def test_frames_and_their_files_keep_both(tmp_path, way):
    if way in ("parquet", "csv"):
        getattr(FRAME.assign(n=1), f"to_{way}")(path := tmp_path / f"t.{way}", index=False)
        table = dt.read_table(path)
    else:
        arrow = {"at": "time64[us][pyarrow]", "for": "duration[s][pyarrow]"}
        table = dt.Table.from_frame(FRAME.astype(arrow) if way == "arrow" else FRAME)
    assert shown(table["at"]) == ("time", ["17:00", "06:00:01.0005", ""])
    assert shown(table["for"]) == ("duration", ["30:00:00", "-0:01:30", ""])
    pd.testing.assert_frame_equal(table.to_frame()[["at", "for"]], FRAME.astype({"for": "timedelta64[us]"}))


def test_stored_times_take_read_options(tmp_path):
    FRAME.to_parquet(path := tmp_path / "t.parquet")
    table = dt.read_table(path, kinds={"for": "number"}, missing=["17:00"])
    assert shown(table["for"]) == ("number", ["108000", "-90", ""])
    assert shown(table["at"]) == ("time", ["", "06:00:01.0005", ""])


@pytest.mark.parametrize(("suffix", "elapsed"), [("sav", "DTIME11"), ("por", "DTIME11"), ("xpt", "MMSS8")])
def test_statistical_files(tmp_path, suffix, elapsed):
    frame = pd.DataFrame({"A": [30.0, 6, None], "B": [17.0, 6, None], "C": [1, 0.5, None]}) * HOUR
    write = getattr(pyreadstat, "write_xport" if suffix == "xpt" else f"write_{suffix}")
    write(
        frame.assign(D=1),
        path := tmp_path / f"t.{suffix}",
        variable_format={"A": "TIME8", "B": "TIME8", "C": elapsed},
    )
    assert list(map(shown, dt.read_table(path).stored[:3])) == [
        ("duration", ["30:00:00", "6:00:00", ""]),
        ("time", ["17:00", "06:00", ""]),
        ("duration", ["1:00:00", "0:30:00", ""]),
    ]


@pytest.mark.parametrize("from_1904", [False, True])
def test_workbooks(tmp_path, from_1904):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx", {"date_1904": from_1904}) as book:
        sheet = book.add_worksheet()
        for at, (style, days) in enumerate(
            [("h:mm", 0.75), ("[h]:mm", 0.75), ("[h]:mm", 1.25), ("h:mm", 1.25)]
        ):
            sheet.write_column(0, at, [f"c{at}", days, 0.25], book.add_format({"num_format": style}))
    assert list(map(shown, dt.read_table(path).stored)) == [
        ("time", ["18:00", "06:00"]),
        ("duration", ["18:00:00", "6:00:00"]),
        ("duration", ["30:00:00", "6:00:00"]),
        ("duration", ["30:00:00", "6:00:00"]),
    ]


def test_changes_of_type():
    table = dt.Table.from_frame(pd.DataFrame({"n": [90.0], "d": pd.to_datetime(["1960-01-31 17:30"])}))
    changed = dt.prepare(table, {"n": {"type": "duration"}, "d": {"type": "time"}})
    assert list(map(shown, changed.stored)) == [("duration", ["0:01:30"]), ("time", ["17:30"])]
    with pytest.raises(dt.DataError, match="cannot be read as times"):
        dt.prepare(table, {"n": {"type": "time"}})


@pytest.mark.parametrize(("hours", "rule"), [(17, "x ≤ 17:00"), (30, "x ≤ 30:00:00")])
def test_a_tree_cuts_at_a_round_time_and_keeps_it(read, tmp_path, hours, rule):
    minutes = np.arange(3, (hours + 6) * 60, 11)
    table = read("x,y\n" + "".join(f"{m // 60}:{m % 60:02},{m > hours * 60}\n" for m in minutes))
    tree = dt.fit(table, "y", method="cart")
    assert rule in str(tree)
    dt.save_tree(tree, tmp_path / "tree.json")
    loaded, frame = dt.load_tree(tmp_path / "tree.json"), table.to_frame()
    assert str(loaded) == str(tree)
    assert loaded.predict(frame).tolist() == frame.y.tolist()
    assert dt.score_file(loaded, tmp_path / "table.csv").to_frame().prediction.tolist() == frame.y.tolist()


def test_bands_and_means_read_as_times():
    frame = pd.DataFrame({"wait": pd.to_timedelta(np.arange(1, 241), "min"), "n": np.arange(240) // 120})
    banded = dt.prepare(frame, {"wait": {"bands": ["1:30"]}})
    assert list(banded["wait"].labels) == ["≤ 1:30:00", "> 1:30:00"]
    assert equal_width_edges(dt.Table.from_frame(frame)["wait"], 4) == (HOUR, 2 * HOUR, 3 * HOUR)
    assert "1:00:30" in str(dt.fit(frame, "wait", method="cart"))
    assert dt.crosstab(frame, ["n"], mean_of="wait").cells(Measure.MEAN).ravel().tolist() == [3630, 10_830]
