import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from dtengine.data.spreadsheets import all_inert, guarded, inert, unguarded

TEXTS = st.text("=+-@' \t\n1.,e%aé", max_size=6)


def test_formulas_get_an_apostrophe_and_numbers_do_not():
    formulas, others = ["=1+1", " @SUM(A1)", "-2+3", "+a", "\t=A1"], ["-1.5", "+3%", "-1e-7", "-", "a=b", ""]
    assert [inert(each) for each in formulas + others] == [f"'{each}" for each in formulas] + others


@given(st.lists(TEXTS))
def test_a_column_is_treated_as_each_of_its_cells(texts):
    assert all_inert(pa.array(texts, pa.large_string())).to_pylist() == list(map(inert, texts))


@given(TEXTS)
def test_guarded_text_is_inert_and_comes_back(text):
    assert inert(guarded(text)) == guarded(text) and unguarded(guarded(text)) == text
