import numpy as np
import pandas as pd
import pytest

from dtengine.data.table import Table

EDITS = {
    "cell": lambda frame: frame.iloc.__setitem__((0, 0), frame.iloc[1, 0]),
    "rows": lambda frame: frame.loc.__setitem__((slice(0, 1), "x"), frame.x[1]),
    "replace": lambda frame: frame.replace({frame.x[0]: frame.x[1]}, inplace=True),
    "fill": lambda frame: frame.ffill(inplace=True),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize(
    "dtype",
    ["float64", "Float64", "double[pyarrow]", "Int64", "category", "str", "timedelta64[us]", "M8[us]"],
)
def test_editing_a_frame_leaves_its_table_alone(dtype, edit):
    frame = pd.DataFrame({"x": [1.0, 2.0, None if edit == "fill" else 3.0], "y": 0.5}).astype({"x": dtype})
    column = Table.from_frame(frame).stored[0].take(slice(None))
    before = column.values.copy()
    EDITS[edit](frame)
    assert frame.x.nunique() == 2 and frame.x.notna().all()
    np.testing.assert_array_equal(column.values, before)


def test_numbers_are_shared_until_either_frame_is_edited():
    frame = pd.DataFrame({"x": [1.0, 2.0]})
    table = Table.from_frame(frame)
    assert np.shares_memory(table["x"].values, frame.x.to_numpy())
    out = table.to_frame()
    out.iloc[0, 0] = 9
    assert table["x"].values.tolist() == [1, 2]
