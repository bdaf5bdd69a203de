import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from dtengine.errors import DataError
from dtengine.export.tables.publishing import save_tables
from dtengine.stats.crosstab import Measure, crosstab
from dtengine.stats.layout import layout_of
from dtengine.stats.sheets import table_text

FRAME = pd.DataFrame(
    {
        "a": ["=1+1", "=1+1", "=1+1", "x\ty"],
        "b": [-1, -1, 2, 2],
        "c": [*"pppp"],
        "y": ["no", "yes", None, "yes"],
    }
)


def test_text_keeps_labels_as_text():
    assert table_text(crosstab(FRAME, ["a", "b"]), Measure.COUNT).splitlines() == [
        "a \\ b\t-1\t2\tTotal",
        "'=1+1\t2\t1\t3",
        '"x\ty"\t0\t1\t1',
        "Total\t2\t2\t4",
    ]


def test_one_attribute_has_its_measures_side_by_side():
    table = crosstab(FRAME, "b", mean_of="y", share_of="yes")
    assert table_text(table, Measure.COUNT, ";").splitlines() == [
        "b;Count;% of total;% y is yes",
        "-1;2;50%;50%",
        "2;2;50%;100%",
        "Total;4;100%;66.6667%",
    ]
    assert "66,6667%" in table_text(table, Measure.COUNT, decimal=",")


def test_a_workbook_holds_numbers_and_no_formula(tmp_path):
    save_tables(layout_of(crosstab(FRAME, ["b", "a", "c"]), Measure.ROW_SHARE), tmp_path / "t.xlsx")
    lines = (
        CalamineWorkbook.from_path(tmp_path / "t.xlsx")
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    assert lines[2] == ["", "=1+1", "x\ty", "Total"] and lines[3][0] == "b, where c is p"
    assert lines[5] == ["2", 0.5, 0.5, 1]


def test_the_share_of_an_unknown_value_is_refused():
    with pytest.raises(DataError, match="no value “maybe”"):
        crosstab(FRAME, "b", mean_of="y", share_of="maybe")
