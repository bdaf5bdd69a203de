import pandas as pd
import pytest

import dtengine as dt

DAYS = pd.date_range("2024-01-01", periods=40)
ROWS = "".join(f"{45292 + row},{'late' if row > 19 else 'early'}\n" for row in range(40))


@pytest.mark.parametrize("name", ["date", "OrderDate", "created_at", "Date of birth"])
def test_counts_of_days_under_the_name_of_a_date_get_a_note(read, name):
    [note] = read(f"{name},y\n{ROWS}").notes
    assert (note.column, note.option) == (name, "kinds")
    assert "45292 would be 2024-01-01. If so, set its type to date." in note.text
    assert read(f"{name},y\n{ROWS}", kinds={name: "number"}).notes == ()


@pytest.mark.parametrize("text", [f"salary,y\n{ROWS}", f"mandate,y\n{ROWS}", "date,y\n2023,a\n2024,b\n"])
def test_other_numbers_get_none(read, text):
    assert read(text).notes == ()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["45292", "45292.75", "9000", ""], ["2024-01-01", "2024-01-01 18:00", "1924-08-21", None]),
        (["45292,5", "45293"], ["2024-01-01 12:00", "2024-01-02"]),
        (["2023", "2024"], ["2023-01-01", "2024-01-01"]),
        (["20240131", "20241101"], ["2024-01-31", "2024-11-01"]),
    ],
)
def test_digits_become_the_same_dates_in_reading_and_in_preparing(read, contents, cells, expected):
    text = "x;y\n" + "".join(f"{cell};a\n" for cell in cells)
    assert contents(read(text, header=True, kinds={"x": "date"}))["x"] == expected
    assert contents(dt.prepare(read(text, header=True), {"x": {"type": "date"}}))["x"] == expected


@pytest.mark.parametrize("in_reading", [True, False])
def test_a_tree_takes_counts_of_days_and_written_dates_alike(saved, in_reading):
    path = saved(f"date,y\n{ROWS}")
    raw = dt.read_table(path)
    table = (
        dt.read_table(path, kinds={"date": "date"})
        if in_reading
        else dt.prepare(raw, {"date": {"type": "date"}})
    )
    tree, answers = dt.fit(table, "y", method="cart"), raw.to_frame().y.tolist()
    assert "date is on or before 2024-01-20" in str(tree)
    written = saved("date,z\n" + "".join(f"{day:%d/%m/%Y},1\n" for day in DAYS), "written.csv")
    for each in (path, written):
        assert dt.score_file(tree, each).to_frame().prediction.tolist() == answers
    for rows in (raw, pd.DataFrame({"date": DAYS})):
        assert tree.predict(rows).tolist() == answers
    exec(dt.export(tree, "python"), module := {})
    assert [module["predict"]({"date": 45292 + row}) for row in range(40)] == answers
