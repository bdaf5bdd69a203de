import csv
import io
from datetime import UTC, datetime
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

import dtengine as dt
from dtengine.export.scoring import score, score_file
from dtengine.export.tables.delimited import Style, csv_pieces
from dtengine.export.tables.workbook import check_fits, write_workbook
from tests.engine.export.cases import case
from tests.tables import golf


@pytest.fixture
def write(tmp_path):
    def write(text, name="new.csv"):
        (tmp_path / name).write_text(text, "utf-8", newline="")
        return tmp_path / name

    return write


@pytest.fixture(scope="module")
def golf_tree():
    return dt.fit(golf(), "play", method="id3", costs={"outlook": 1, "humidity": 2}, cost_weight=0)


def predictions(tree, path, **options):
    return score_file(tree, path, **options).added["prediction"].to_pylist()


def sheet_rows(path):
    return list(pytest.importorskip("openpyxl").load_workbook(path).active.rows)


def test_original_cells_go_back_as_they_were(golf_tree, write, tmp_path):
    lines = [
        "zip,windy,humidity,outlook,note,note",
        '02134,NO,70.50, Sunny ,"a,""b""",=1+1',
        "1E5,yes,9e1,fog,,?",
    ]
    nodes = {golf_tree.rule(node): node for node in range(len(golf_tree))}
    sunny, rain = nodes["outlook is sunny and humidity ≤ 80"], nodes["outlook is rain and windy is yes"]
    scored = score_file(
        golf_tree.with_actions({rain: "=stay"}), write("\n".join(lines)), tmp_path / "out.csv"
    )
    assert (tmp_path / "out.csv").read_text("utf-8").splitlines() == [
        f"{lines[0]},prediction,node,probability_no,probability_yes,action,rule,cost",
        f"{lines[1]},yes,{sunny},0,1,,outlook is sunny and humidity ≤ 80,3",
        f"{lines[2]},no,{rain},1,0,'=stay,outlook is rain and windy is yes,1",
    ]
    assert scored.unseen == {"outlook": 1}
    assert "“fog”" in scored.notes[-1].text


@pytest.mark.parametrize(
    "name", ["learned", "recipes", "error costs, fractional", "regression", "other types"]
)
@pytest.mark.parametrize(("given", "wanted"), [("csv", "parquet"), ("parquet", "xlsx"), ("xlsx", "csv")])
def test_every_way_in_and_out_agrees_with_predict(tmp_path, name, given, wanted):
    tree, rows = case(name)
    pytest.importorskip("openpyxl")
    rows, source, output = rows[:299], tmp_path / f"in.{given}", tmp_path / f"out.{wanted}"
    if given == "xlsx":
        with source.open("wb") as file:
            write_workbook(pa.Table.from_pandas(rows), file, "Rows")
    else:
        getattr(rows, f"to_{given}")(source, index=False)
    score_file(tree, source, output)
    readers = {
        "csv": pd.read_csv,
        "parquet": pd.read_parquet,
        "xlsx": partial(pd.read_excel, engine="openpyxl"),
    }
    found = readers[wanted](output)
    assert list(found)[: rows.shape[1]] == list(rows)
    if tree.classes:
        assert found.prediction.tolist() == tree.predict(rows).tolist()
        np.testing.assert_allclose(found.filter(like="probability"), tree.predict_proba(rows), atol=1e-8)
    else:
        np.testing.assert_allclose(found.prediction, tree.predict(rows))


def test_rules_are_those_of_the_leaves():
    tree, rows = case("learned")
    for some in (rows, rows[:1]):
        assert score(tree, some).to_frame().rule.tolist() == list(map(tree.rule, tree.route(some).leaf))
    tree, rows = case("fractional")
    assert score(tree, rows).to_frame().rule[299].startswith("mostly")


def test_ambiguous_dates_are_read_as_in_training(write):
    days = pd.date_range("2024-01-01", periods=200)
    lines = [f"{day:%d/%m/%Y},{'early' if day.month < 4 else 'late'}" for day in days]
    tree = dt.fit(dt.read_table(write("\n".join(["day,y", *lines]), "old.csv")), "y")
    new = write("day\n05/02/2024\n02/05/2024\n")
    assert predictions(tree, new) == ["early", "late"]
    assert predictions(tree, new, day_first=False) == ["late", "early"]
    assert predictions(tree, write("day\n2024-02-05\n2024-05-02\n")) == ["early", "late"]
    other_way = score_file(tree, write("day\n05/02/2024\n02/25/2024\n"))
    assert other_way.added["prediction"].to_pylist() == ["late", "early"]
    assert "not written as in the training data" in other_way.notes[0].text


def test_decimal_marks_are_read_as_in_training(write, tmp_path):
    lines = [f"{size},5;{'small' if size < 20 else 'large'}" for size in range(0, 50, 2)]
    tree = dt.fit(dt.read_table(write("\n".join(["size;y", *lines]), "old.csv")), "y")
    assert predictions(tree, write("id;size\na;1,234\nb;1.234\n")) == ["small", "large"]
    assert predictions(tree, write("id,size\na,1.5\nb,31.5\n")) == ["small", "large"]
    score_file(tree, write("id;size\na;1,50\n"), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8").splitlines()[1].startswith("a;1,50;small;")


def test_codes_and_marks_keep_their_meaning(write):
    old = write("zip,y\n" + "02134,a\n2134,b\n10001,c\n10001,c\n?,b\n" * 5, "old.csv")
    tree = dt.fit(dt.read_table(old), "y", categories="each", prune="none")
    scored = score_file(tree, write("zip\n2134\n10001\n02134\n?\n"))
    assert (scored.added["prediction"].to_pylist(), scored.unseen) == (list("bcab"), {})


def test_a_tree_knows_what_its_file_was_read_with_as_missing(write):
    old = write("x,y\n" + "1,a\n2,a\n8,b\n9,b\n-999,b\n" * 5, "old.csv")
    tree = dt.fit(dt.read_table(old, missing=["-999"]), "y")
    assert predictions(tree, write("x\n-999\n1\n")) == ["b", "a"]


def test_stray_words_are_reported_and_a_wrong_column_is_refused(golf_tree, write):
    text = "outlook,windy,humidity\n" + "sunny,no,70\n" * 3
    assert "“damp”" in score_file(golf_tree, write(text + "sunny,no,damp\n")).notes[0].text
    with pytest.raises(dt.DataError, match="cannot be read as numbers"):
        score_file(golf_tree, write(text.replace("70", "damp")))


def test_absent_columns_are_named(golf_tree, write):
    with pytest.raises(dt.DataError, match="“humidity”, “windy”"):
        score_file(golf_tree, write("outlook,x\nsunny,1\n"))


def test_added_names_give_way(write):
    tree = dt.fit(golf(), "play", max_depth=0)
    scored = score_file(tree, write("cost,prediction\n1,2\n3,4\n"))
    assert scored.added.column_names[::5] == ["prediction (2)", "cost (2)"]
    assert len(scored) == 2


def test_the_input_is_overwritten_only_on_request(golf_tree, write, tmp_path):
    source = write(text := golf().to_csv(index=False))
    with pytest.raises(dt.DataError, match="being scored"):
        score_file(golf_tree, source, tmp_path / ".." / tmp_path.name / source.name)
    assert source.read_bytes() == text.encode()
    score_file(golf_tree, source, source, overwrite_input=True)
    assert "prediction" in source.read_text("utf-8")


def test_nothing_that_we_write_is_a_formula(tmp_path):
    classes = ["=1+1", "@SUM(A1)", "-5", "+"]
    rows = pd.DataFrame({"=x": ["=2+2", "b", "<r>c</r>", "http://d"], "y": classes})
    tree = dt.fit(pd.concat([rows] * 5), "y", prune="none")
    rows.to_parquet(tmp_path / "in.parquet")
    scored = score_file(tree, tmp_path / "in.parquet", tmp_path / "out.csv")
    header, *lines = csv.reader(io.StringIO((tmp_path / "out.csv").read_text("utf-8")))
    assert [line[2] for line in lines] == ["'=1+1", "'@SUM(A1)", "-5", "+"]
    assert not any(cell.startswith(("=", "@")) for line in [header, *lines] for cell in line)
    scored.write(tmp_path / "out.xlsx")
    cells = sheet_rows(tmp_path / "out.xlsx")
    assert [row[0].value for row in cells] == ["=x", *rows["=x"]]
    assert not any(cell.data_type == "f" or cell.hyperlink for row in cells for cell in row)


def test_a_workbook_gets_numbers_only_where_they_read_the_same(golf_tree, write, tmp_path):
    source = write("outlook,windy,humidity,zip,price,long\nsunny,no,70.5,02134,1.50,12345678901234567\n")
    score_file(golf_tree, source, tmp_path / "out.xlsx")
    cells = [cell.value for cell in sheet_rows(tmp_path / "out.xlsx")[1]]
    assert cells[2:6] == [70.5, "02134", "1.50", "12345678901234567"]


def test_parquet_keeps_its_own_types(golf_tree, tmp_path):
    own = {"at": [datetime(2024, 1, 1, tzinfo=UTC)], "sum": [Decimal("1.10")], "tags": [["a"]], "id": [2**60]}
    table = pa.table({"outlook": ["sunny"], "windy": ["no"], "humidity": pa.array([70], pa.int8()), **own})
    pq.write_table(table, tmp_path / "in.parquet")
    score_file(golf_tree, tmp_path / "in.parquet", tmp_path / "out.parquet")
    assert (
        pq.read_table(tmp_path / "out.parquet")
        .select(table.column_names)
        .equals(pq.read_table(tmp_path / "in.parquet"))
    )


def test_limits_and_unknown_formats_are_refused(golf_tree, write):
    with pytest.raises(dt.LimitError, match="CSV or Parquet"):
        check_fits(1_048_576, 3)
    with pytest.raises(dt.DataError, match=r"\.parquet"):
        score_file(golf_tree, write("x"), "out.doc")


@given(st.lists(st.tuples(*[st.text('a,;"\r\n =é')] * 2), min_size=1), st.sampled_from(",;\t"))
def test_csv_reads_back(rows, separator):
    table = pa.table(list(map(list, zip(*rows, strict=True))), ["a", "b"])
    text = b"".join(csv_pieces(table, Style(separator, verbatim=2))).decode()
    assert list(map(tuple, csv.reader(io.StringIO(text, newline=""), delimiter=separator)))[1:] == rows


def test_a_workbook_holds_every_kind_of_cell(tmp_path):
    columns = {
        "text": [" a < b & c ", "bell\a\r\n", "_x0041_", None],
        "kind": pa.array(["é", None, "é", ""]).dictionary_encode(),
        "whole": [1, None, -5, 2**60],
        "real": [0.1, float("nan"), 1e-300, float("inf")],
        "truth": [True, False, None, True],
        "time": [datetime(2024, 2, 29, 13, 30), None, datetime(1900, 3, 1), datetime(1850, 1, 1)],
        "nothing": pa.nulls(4),
    }
    with (tmp_path / "cells.xlsx").open("wb") as file:
        write_workbook(pa.table(columns), file, "Cells")
    with CalamineWorkbook.from_path(tmp_path / "cells.xlsx") as book:
        header, *rows = book.get_sheet_by_name("Cells", load_merged_cells=False).to_python()
    assert header == list(columns)
    assert list(zip(*rows, strict=True))[:5] == [
        (" a < b & c ", "bell\a\r\n", "_x0041_", ""),
        ("é", "", "é", ""),
        (1, "", -5, str(2**60)),
        (0.1, "", 1e-300, "inf"),
        (True, False, "", True),
    ]
    cells = sheet_rows(tmp_path / "cells.xlsx")
    assert [row[5].value for row in cells[1:4]] == columns["time"][:3]
    assert cells[4][5].value.startswith("1850-01-01")
    assert [row[0].font.b for row in cells[:2]] == [True, False]


def test_many_rows_keep_their_order(tmp_path):
    table = pa.table({f"c{i}": np.arange(2500) + i for i in range(100)})
    with (tmp_path / "rows.xlsx").open("wb") as file:
        write_workbook(table, file, "Rows")
    assert dt.read_table(tmp_path / "rows.xlsx")["c99"].values.tolist() == table["c99"].to_pylist()
    assert pd.read_csv(io.BytesIO(b"".join(csv_pieces(table, Style())))).equals(table.to_pandas())
