"""What a file was read with as missing is missing wherever its tree or table meets other rows."""

import pandas as pd
import pytest

import dtengine as dt
from dtengine.data.steps.append import append_rows

NEW = "x,kind,y\n-999,-999,b\n1,p,a\n"


@pytest.fixture
def table(tmp_path):
    (tmp_path / "new.csv").write_text(NEW)
    (tmp_path / "old.csv").write_text("x,kind,y\n" + "1,p,a\n2,q,a\n8,p,b\n9,q,b\n-999,-999,b\n" * 5)
    return dt.read_table(tmp_path / "old.csv", missing=["-999"])


@pytest.mark.parametrize("choices", [{}, {"x": {"bands": [5]}}])
def test_a_tree_keeps_the_marks_when_saved_or_exported(table, tmp_path, choices):
    prepared = dt.prepare(table, choices)
    dt.save_tree(dt.fit(prepared, "y"), tmp_path / "tree.json")
    tree, module = dt.load_tree(tmp_path / "tree.json"), {}
    assert tree.predict(pd.read_csv(tmp_path / "new.csv")).tolist() == ["b", "a"]
    assert tree.predict(prepared).tolist() == table.to_frame().y.tolist()
    exec(dt.export(tree, "python"), module)
    assert module["predict"]({"x": -999}) == "b"


def test_a_test_file_and_added_rows_are_read_alike(table, tmp_path):
    assert dt.evaluate(table, "y", test=tmp_path / "new.csv")["accuracy"] == 1
    for new in (tmp_path / "new.csv", pd.read_csv(tmp_path / "new.csv")):
        added = append_rows(table, new, skip_repeats=False).table.to_frame().tail(2)
        assert added[["x", "kind"]].isna().to_numpy().tolist() == [[True, True], [False, False]]


def test_a_project_keeps_the_marks(table, tmp_path):
    dt.save_project(dt.Project(table, "y"), tmp_path / "work.branchwork")
    tree = dt.fit(dt.load_project(tmp_path / "work.branchwork").table, "y")
    assert tree.predict(pd.DataFrame({"x": [-999, 1]})).tolist() == ["b", "a"]
