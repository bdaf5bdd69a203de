import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dtengine.data.kinds import Kind
from dtengine.data.recipe import Recipe
from dtengine.data.steps import revise
from dtengine.data.steps.filters import Condition, RowFilter
from dtengine.data.steps.recode import apply_recipe
from dtengine.data.table import Table
from dtengine.data.text import value_text
from dtengine.errors import DataError


def column_of(values):
    return Table.from_frame(pd.DataFrame({"x": values}))["x"]


def shown(column, recipe):
    result = apply_recipe(column, recipe)
    return [value_text(result, value) for value in result.values]


@given(st.data())
def test_any_run_of_changes_does_what_each_would_do_to_the_cells(data):
    cells = list("abcdeabc")
    column, recipe, order = column_of(cells), Recipe(Kind.ORDERED), list("abcde")
    for _ in range(6):
        if not order:
            break
        chosen = data.draw(st.lists(st.sampled_from(order), min_size=1, max_size=2, unique=True))
        new = data.draw(st.sampled_from(["", "a", "b", "x", "y", None]))
        if new is None:
            recipe = revise.with_moved(column, recipe, chosen[:1], -1)
        elif new:
            recipe = revise.with_names(column, recipe, dict.fromkeys(chosen, new))
        else:
            recipe = revise.with_missing(column, recipe, chosen)
        cells = [new if cell in chosen and new is not None else cell for cell in cells]
        assert shown(column, recipe) == cells
        order = list(apply_recipe(column, recipe).labels)
        assert sorted(order) == sorted(set(cells) - {""})


@pytest.mark.parametrize(
    ("labels", "step", "order"), [("c", -1, "acbd"), ("ac", 1, "badc"), ("ab", -1, "abcd"), ("bd", 1, "acbd")]
)
def test_moving(labels, step, order):
    column = column_of(list("abcd"))
    recipe = revise.with_moved(column, Recipe(Kind.ORDERED), list(labels), step)
    assert "".join(apply_recipe(column, recipe).labels) == order


def test_bands_keep_their_names_when_an_edge_moves():
    column = column_of([10.0, 22, 30, -1])
    recipe = revise.with_bands(column, Recipe(), (20.0,))
    recipe = revise.with_names(column, recipe, {"≤ 20": "bad", "> 20": "good"})
    recipe = revise.with_missing(column, revise.with_bands(column, recipe, (25.0,)), ["-1.0"])
    assert shown(column, recipe) == ["bad", "bad", "good", ""]
    assert shown(column, revise.with_bands(column, recipe, ())) == ["10", "22", "30", ""]


@pytest.mark.parametrize("text", ["10, 20.5", "20.5 10", "10,20.5", " 10; 20.5;", "10 , 20.5,"])
def test_edges_as_people_type_them(text):
    assert revise.typed_edges(column_of(np.arange(100.0)), text) == (10, 20.5)


@pytest.mark.parametrize("text", ["100,200,300", "ten", ",", "5000"])
def test_edges_that_cut_nothing_are_refused(text):
    with pytest.raises(DataError):
        revise.typed_edges(column_of(np.arange(400.0)), text)


def test_values_that_a_new_type_cannot_read_are_counted():
    column = column_of(["1", "2", "few", None])
    assert revise.unread_count(column, revise.with_kind(column, Recipe(), Kind.NUMBER)) == 1


def test_conditions_join_or_narrow():
    a, b, old = Condition("x", "==", "a"), Condition("x", "==", "b"), Condition("age", ">", 60)
    both = RowFilter().adding(a).adding(old).adding(b).adding(old)
    assert str(both) == "x is a or b, and age > 60"
    assert str(both.narrowed(b)) == "age > 60, and x is b"
    either = RowFilter((a, old), match_any=True)
    assert either.without(old) == RowFilter((a,))
    with pytest.raises(DataError, match="widen"):
        either.narrowed(b)
