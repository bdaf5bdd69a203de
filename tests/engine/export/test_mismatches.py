"""New rows that can be read in more than one way, or that do not hold what the tree was grown on."""

import re
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import datetime

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import dtengine as dt
from dtengine.cli.main import main
from tests.engine.export.cases import bushy, fractional
from tests.engine.export.test_meanings import write_csv
from tests.engine.graph.trees import category, made

HALVES = ["low"] * 20 + ["high"] * 20


def grown(rows, **settings):
    return dt.fit(rows, "y", **{"method": "cart", "prune": "none", "min_leaf": 1} | settings)


def from_texts(folder, form):
    return grown(dt.read_table(write_csv(folder / "old.csv", x=map(form.format, range(1, 41)), y=HALVES)))


def in_sqlite(tree, frame):
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("cases", database)
        return pd.read_sql(dt.export(tree, "sql"), database).prediction.tolist()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("{}%", ["12", "30"], "12 would be taken as 1200%"),
        ("{}%", ["12"], "percentages"),
        ("{}e-2%", [f"0.{each:02}" for each in range(1, 41)], "percentages"),
        ("{}", ["12%", "30%"], "plain numbers"),
        ("${}", ["12 €", "30 €"], "is in €"),
        ("{}", [""] * 10, "no value in any row"),
        ("{}", ["N/A"] * 10, "no value in any row"),
    ],
)
def test_prediction_stops_unless_forced(tmp_path, old, new, cause, capsys):
    tree, path = from_texts(tmp_path, old), write_csv(tmp_path / "new.csv", id=range(len(new)), x=new)
    frame = pd.DataFrame({"x": new})
    for predict in (
        lambda **force: tree.predict(frame, **force),
        lambda **force: tree.predict(dt.read_table(path), **force),
        lambda **force: tree.predict_proba(frame, **force),
        lambda **force: dt.score(tree, frame, **force),
        lambda **force: dt.score_file(tree, path, **force),
    ):
        with pytest.raises(dt.MismatchError, match=cause):
            predict()
        assert len(predict(force=True)) == len(new)
    assert cause in dt.score_file(tree, path, force=True).notes[-1].text
    dt.save_tree(tree, tmp_path / "tree.json")
    command = ["predict", str(tmp_path / "tree.json"), str(path), "-o", str(tmp_path / "out.csv")]
    assert main(command) and "--force" in capsys.readouterr().err and not (tmp_path / "out.csv").exists()
    assert not main([*command, "--force"]) and (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    ("old", "new"), [("{}%", [0.12, 0.9]), ("{}e-2", ["12%", "90%"]), ("${}", ["12 USD", "30 USD"])]
)
def test_the_same_units_in_another_spelling_go_through(tmp_path, old, new):
    assert from_texts(tmp_path, old).predict(pd.DataFrame({"x": new})).tolist() == ["low", "high"]


def test_a_few_blank_rows_are_missing_values(tmp_path):
    scores = dt.score(from_texts(tmp_path, "{}"), pd.DataFrame({"x": [None] * 9}))
    assert len(scores) == 9 and "no value" in scores.notes[0].text


def test_a_column_that_was_mostly_blank_may_be_blank_for_longer():
    tree = grown(
        pd.DataFrame({"x": [1.0, 2.0] * 5 + [None] * 90, "y": ["a"] * 10 + ["b"] * 90}), missing="learned"
    )
    assert set(tree.predict(pd.DataFrame({"x": [None] * 50}))) == {"b"}
    with pytest.raises(dt.MismatchError):
        tree.predict(pd.DataFrame({"x": [None] * 100}))


@pytest.mark.parametrize("renames", [{"a": "b", "b": "c"}, {"a": "b", "b": "a"}])
def test_renames_are_applied_once(renames):
    raw = pd.DataFrame({"x": list("ab") * 10, "y": list("pq") * 10})
    table = dt.prepare(raw, {"x": {"rename": renames}})
    tree = grown(table)
    for rows in (raw, raw.astype("category"), table, table.to_frame()):
        assert tree.predict(rows).tolist() == raw.y.tolist()
    assert tree.predict(table.to_frame()[:1]).tolist() == ["p"]


def test_infinite_values_are_learned_as_they_are_predicted(tmp_path):
    frame = pd.DataFrame({"x": [-np.inf, 1, 2, np.nan, 8, 9, np.inf] * 6, "y": list("aaacbbb") * 6})
    frame.to_csv(tmp_path / "t.csv", index=False)
    table = dt.read_table(tmp_path / "t.csv")
    tree = grown(table, missing="learned")
    assert (
        tree.counts[tree.shape.is_leaf].tolist()
        == np.unique(tree.route(table).leaf, return_counts=True)[1].tolist()
    )
    assert tree.predict(table).tolist() == in_sqlite(tree, frame) == frame.y.tolist()
    assert (
        dt.evaluate(table, "y", test=frame, method="cart", missing="learned", prune="none")["accuracy"] == 1
    )
    assert [note.text[:28] for note in table.notes] == ["“x” is infinite in 12 rows. "]
    dt.save_project(dt.Project(table), tmp_path / "t.branchwork")
    assert dt.load_project(tmp_path / "t.branchwork").table.to_frame().x.equals(frame.x)


def test_what_a_file_had_as_missing_is_missing_in_a_database(tmp_path):
    frame = pd.DataFrame({"x": [1.0, 2, 8, 9, 97, 99, -1] * 6, "y": list("aabbccc") * 6})
    pyreadstat.write_sav(frame, tmp_path / "t.sav", missing_ranges={"x": [{"lo": 97, "hi": 99}, -1]})
    tree = grown(dt.read_table(tmp_path / "t.sav"), missing="learned")
    assert tree.predict(frame).tolist() == in_sqlite(tree, frame) == frame.y.tolist()
    frame = frame.assign(x=list("ppqq???") * 6)
    frame.to_csv(tmp_path / "t.csv", index=False)
    tree = grown(dt.read_table(tmp_path / "t.csv"), missing="learned")
    assert tree.predict(frame).tolist() == in_sqlite(tree, frame) == frame.y.tolist()


def test_value_labels_and_their_codes_meet_either_way(tmp_path):
    frame = pd.DataFrame({"x": [1.0, 2.0] * 9, "y": list("ab") * 9})
    pyreadstat.write_sav(frame, tmp_path / "t.sav", variable_value_labels={"x": {1: "Yes", 2: "No"}})
    assert dt.score_file(grown(frame), tmp_path / "t.sav").added["prediction"].to_pylist() == frame.y.tolist()


def test_a_saved_tree_keeps_no_value_label_that_it_does_not_need(tmp_path):
    frame = pd.DataFrame({"x": [1.0, 2.0] * 9 + [3.0], "y": [*"ab" * 9, None]})
    pyreadstat.write_sav(
        frame, tmp_path / "t.sav", variable_value_labels={"x": {1: "Ann", 2: "Bo", 3: "Cleo"}}
    )
    saved = dt.export(grown(dt.read_table(tmp_path / "t.sav")), "json")
    assert "Ann" in saved and "Cleo" not in saved


def test_times_on_several_clocks_stay_as_written(tmp_path, postgresql):
    texts = [f"2024-03-01T{hour:02}:00:00{'+09:00' if hour % 2 else '-05:00'}" for hour in range(20)] * 2
    answers = ["low" if text < "2024-03-01T10" else "high" for text in texts]
    table = dt.read_table(path := write_csv(tmp_path / "t.csv", x=texts, y=answers))
    tree = grown(table)
    assert in_sqlite(tree, pd.DataFrame({"x": texts})) == answers
    postgresql.run("DROP TABLE IF EXISTS cases; CREATE TABLE cases AS SELECT now() AS x")
    with pytest.raises(Exception, match="Store these times as text"):
        postgresql.run(dt.export(tree, "sql", dialect="postgresql"))

    in_utc = pd.DataFrame({"x": pd.to_datetime(texts, utc=True)})
    tree = grown(in_utc.assign(y=in_utc.x.dt.hour > 10))
    assert dt.score_file(tree, path).added["prediction"].to_pylist() == tree.predict(in_utc).tolist()
    with pytest.raises(dt.MismatchError, match="several clocks"):
        tree.predict(table)


def split_on_codes(count, width):
    codes = [f"{each:0{width}}" for each in range(count)]
    groups = [list(range(0, count, 2)), list(range(1, count, 2))]
    return made([category("zip", *codes)], category("y", "a", "b"), [(0, groups), [1, 0], [0, 1]]), codes


def test_long_lists_are_shortened_in_rules():
    tree, codes = split_on_codes(5000, 5)
    [rule] = dt.score(tree, pd.DataFrame({"zip": codes[:1]})).to_frame().rule
    assert rule.startswith("zip is 00000, 00002") and rule.endswith("00022 or 2,488 more")


def test_a_query_that_is_too_long_is_refused():
    tree, _ = split_on_codes(5000, 450)
    assert len(dt.export(tree, "sql", dialect="duckdb")) > 1_024_000
    with pytest.raises(dt.LimitError, match=r"BigQuery takes 1,024,000.*fewer leaves"):
        dt.export(tree, "sql", dialect="bigquery")


def test_the_most_nested_query_stays_within_the_limits():
    tree, rows = bushy(8)
    column = dt.Table.from_frame(pd.DataFrame({"x": [datetime(2024, 1, 1)]}))["x"].attribute
    spelling = replace(column.spelling, date_format="serial")
    marks = ("2024-01-01", "2024-01-02")
    inputs = [replace(column, name=name, spelling=spelling, missing_marks=marks) for name in rows]
    tree = fractional(replace(tree, inputs=tuple(inputs)))
    days = rows[:20].map(lambda share: "1970-01-02" if share > 0.5 else "1969-12-31", na_action="ignore")
    assert in_sqlite(tree, days) == tree.predict(days).tolist()
    levels = np.cumsum(
        [(w == "CASE") - (w == "END") for w in re.findall(r"\w+", dt.export(tree, "sql", dialect="tsql"))]
    )
    assert levels.max() <= 10


def test_sqlite_takes_a_word_among_numbers_as_missing():
    tree = grown(pd.DataFrame({"x": [*range(-10, 20), *[None] * 10], "y": HALVES}))
    new = pd.DataFrame({"x": ["N/A", "", "0", " 3.5", "15"]})
    assert in_sqlite(tree, new) == ["high", "high", "low", "low", "high"]
