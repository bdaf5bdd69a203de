import random

import pandas as pd
import pytest

import dtengine as dt
from dtengine.data.kinds import Kind, Role
from dtengine.data.recipe import Recipe
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.filters import Condition, RowFilter
from dtengine.data.steps.prepare import ColumnChoices
from dtengine.data.steps.sources import FileSource
from tests.tables import mixed

BANDS = ColumnChoices(recipe=Recipe(band_edges=(0,)))
LARGE = Condition("count", ">", ("2",))


def source_of(frame, path):
    frame.to_csv(path, index=False)
    return FileSource(path)


@pytest.fixture
def dataset(tmp_path):
    source = source_of(mixed(100)[:60], tmp_path / "may.csv")
    first = Dataset(source.read(), source).prepared({"smooth": BANDS}, RowFilter((LARGE,)))
    joined = dt.append_rows(first.unprepared, mixed(100)[60:].assign(secret="x"))
    return first.with_step(joined.step, joined.table)


def assert_same_rows(one, other):
    pd.testing.assert_frame_equal(one.to_frame(), other.to_frame())


def test_added_rows_are_prepared_and_filtered_like_the_first(dataset):
    assert (len(dataset.rows), len(dataset.unprepared)) == (60, 100)
    assert len(dataset.table) == sum(mixed(100)["count"] > 2)
    assert dataset.table["smooth"].labels.tolist() == ["≤ 0", "> 0"]


def test_a_change_repeats_no_earlier_step(dataset):
    unfiltered = dataset.prepared(row_filter=RowFilter())
    assert unfiltered.unprepared is dataset.unprepared and unfiltered.table.stored is dataset.table.stored
    assert dataset.prepared().table is dataset.table


def test_reusing_earlier_work_gives_what_a_fresh_start_does(dataset):
    chance = random.Random(0)
    recipes = [Recipe(), Recipe(Kind.CATEGORY), Recipe(band_edges=(1,)), Recipe(missing=("3",))]
    for _ in range(30):
        choices = ColumnChoices(chance.choice([None, Role.INPUT, Role.IGNORED]), chance.choice(recipes))
        dataset = dataset.prepared({chance.choice(["smooth", "skewed"]): choices})
        fresh = Dataset(dataset.rows, steps=dataset.steps).table
        assert_same_rows(dataset.table, fresh)
        assert [(c.role, c.recipe) for c in dataset.table.stored] == [
            (c.role, c.recipe) for c in fresh.stored
        ]


def test_the_steps_are_replayed_on_another_source(dataset, tmp_path):
    again, lost = dataset.replayed_on(source_of(mixed(100)[:30], tmp_path / "june.csv"))
    assert (lost, again.steps, len(again.unprepared)) == ([], dataset.steps, 70)


def test_what_no_longer_applies_is_dropped_and_named(dataset, tmp_path):
    again, lost = dataset.replayed_on(source_of(pd.DataFrame({"a": [1, 2], "b": [3, 4]}), tmp_path / "o.csv"))
    assert lost == ["the added rows", "the choices for “smooth”", "the filter “count > 2”"]
    assert (again.reshaping, again.choices, len(again.table)) == ((), {}, 2)


def test_a_project_keeps_the_steps_but_not_the_folder_or_unused_columns(dataset, tmp_path):
    dt.save_project(dt.Project(dataset, "y"), tmp_path / "work.branchwork")
    again = dt.load_project(tmp_path / "work.branchwork").dataset
    assert_same_rows(again.table, dataset.table)
    assert not again.source and [len(each) for each in again.tables_read] == [60, 40]
    assert "secret" not in again.tables_read[1]
