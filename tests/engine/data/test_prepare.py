import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from dtengine.data.kinds import Kind, Role
from dtengine.data.recipe import Recipe
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.prepare import ColumnChoices, choices_from, prepare
from dtengine.data.table import Table
from dtengine.errors import DataError


@pytest.fixture
def cars():
    columns = {
        "mpg": [12, 25, 31.5, -1],
        "size": ["small", "large", "medium", "unknown"],
        "price": ["1,5", "2,25", "ask", None],
        "sold": ["31/01/2020", "01/02/2020", "15/06/2021", None],
        "doors": [2, 4, 4, 5],
    }
    return Table.from_frame(pd.DataFrame(columns))


def values_after(table, name, **steps):
    return [None if pd.isna(each) else each for each in prepare(table, {name: steps}).to_frame()[name]]


def test_columns_are_retyped(cars):
    assert values_after(cars, "price", type="number") == [1.5, 2.25, None, None]
    assert values_after(cars, "sold", type="date")[1] == pd.Timestamp("2020-02-01")
    assert prepare(cars, {"doors": {"type": "category"}})["doors"].labels.tolist() == [2, 4, 5]
    assert prepare(cars, {"size": {"type": "text"}})["size"].kind is Kind.TEXT


@pytest.mark.parametrize(("number", "day"), [(2024, "2024-01-01"), (20241231, "2024-12-31")])
def test_numbers_become_dates(number, day):
    assert values_after(pd.DataFrame({"x": [number]}), "x", type="date") == [pd.Timestamp(day)]


def test_values_are_marked_missing(cars):
    assert values_after(cars, "mpg", missing=-1) == [12, 25, 31.5, None]
    assert values_after(cars, "size", missing="Unknown") == ["small", "large", "medium", None]
    assert values_after(cars, "sold", type="date", missing="2020-01-31")[0] is None


def test_categories_are_merged_and_ordered(cars):
    steps = {"rename": {"medium": "large"}, "order": ["small", "large"]}
    column = prepare(cars, {"size": steps})["size"]
    assert (column.kind, column.labels.tolist()) == (Kind.ORDERED, ["small", "large", "unknown"])
    assert column.values.tolist() == [0, 1, 1, 2]


def test_numbers_and_dates_are_cut_into_bands(cars):
    named = values_after(cars, "mpg", missing=-1, bands=[25], band_names=["bad", "good"])
    assert named == ["bad", "bad", "good", None]
    assert values_after(cars, "mpg", bands=2) == ["≤ 20", "> 20", "> 20", "≤ 20"]
    days = values_after(cars, "sold", type="date", bands=["2020-01-31"])
    assert days == ["≤ 2020-01-31", "> 2020-01-31", "> 2020-01-31", None]


def test_columns_are_shared_until_their_choices_change(cars):
    choices = {"mpg": ColumnChoices(recipe=Recipe(band_edges=(20,)))}
    dataset = Dataset(cars).prepared(choices)
    first, second = dataset.table, dataset.prepared({"doors": ColumnChoices(Role.IGNORED)}).table
    assert first["size"] is cars["size"]
    assert first["mpg"] is second["mpg"]
    assert np.shares_memory(second["doors"].values, cars["doors"].values)
    assert (
        dataset.prepared({"mpg": ColumnChoices(recipe=Recipe(band_edges=(30,)))}).table["mpg"].labels[0]
        == "≤ 30"
    )


def test_a_new_target_takes_the_role_from_the_old(cars):
    table = prepare(prepare(cars, {"mpg": {"role": "target"}}), {"size": ColumnChoices(Role.TARGET)})
    assert (table["mpg"].role, table["size"].role) == (Role.AUTOMATIC, Role.TARGET)


def test_the_filter_sees_prepared_values(cars):
    table = prepare(cars, {"price": {"type": "number"}}, [("price", ">", 2)])
    assert table.rows.tolist() == [1]


def test_a_saved_recipe_may_name_values_that_are_gone(cars):
    recipe = Recipe(missing=("gone",), renames=(("lost", "found"),), order=("tiny", "small"))
    assert prepare(cars, {"size": ColumnChoices(recipe=recipe)})["size"].labels[0] == "small"


def test_choices_are_plain_json(cars):
    choices = choices_from(cars["mpg"], {"role": "target", "missing": -1, "bands": [25]})
    recipe = {"kind": None, "missing": ["-1"], "band_edges": [25], "renames": [], "order": [], "cut_for": ""}
    assert json.loads(json.dumps(asdict(choices))) == {"role": "target", "recipe": recipe}


@pytest.mark.parametrize(
    ("choices", "row_filter", "message"),
    [
        ({"mgp": {}}, (), "Did you mean “mpg”"),
        ({"mpg": {"band": 2}}, (), "Did you mean “bands”"),
        ({"mpg": {"type": "numbre"}}, (), "Did you mean “number”"),
        ({"size": {"missing": "smal"}}, (), "Did you mean “small”"),
        ({"size": {"type": "number"}}, (), "cannot be read as numbers"),
        ({"size": {"bands": [1]}}, (), "holds categories"),
        ({"size": {"rename": {"small": " "}}}, (), "blank name"),
        ({"mpg": {"bands": ["many"]}}, (), "not a number"),
        ({"mpg": {"bands": [20], "band_names": ["one"]}}, (), "one name for each"),
        ({"mpg": {"role": "weight"}, "doors": {"role": "weight"}}, (), "Only one column"),
        ({}, [("mpg", ">", 100)], "No row meets"),
        ({}, ("mpg", ">", 100), "list of conditions"),
    ],
)
def test_mistakes_are_explained(cars, choices, row_filter, message):
    with pytest.raises(DataError, match=message):
        prepare(cars, choices, row_filter)


def test_a_second_recipe_is_refused_since_a_tree_could_keep_only_one(cars):
    with pytest.raises(DataError, match="already prepared"):
        prepare(prepare(cars, {"mpg": {"missing": -1}}), {"mpg": {"bands": 2}})
