import runpy

import pytest

from dtengine.data.kinds import Kind
from dtengine.data.roles import propose_target
from dtengine.errors import DataError
from dtengine.resources import resource
from dtengine.samples import SAMPLES, sample
from dtengine.stats.questions import suggest_sets


@pytest.mark.parametrize("chosen", SAMPLES, ids=lambda each: each.name)
def test_a_sample_is_as_the_catalogue_says_and_is_credited(chosen):
    table = chosen.table()
    assert (len(table), propose_target(table), table.notes) == (chosen.rows, chosen.target, ())
    assert f"`{chosen.path.name}`" in resource("samples/CREDITS.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["loans", "survey"])
def test_a_generated_sample_is_what_its_script_makes(name):
    made = runpy.run_path(str(resource("samples/generate.py")))[name]()
    assert made.to_csv(index=False).splitlines() == sample(name).path.read_text("utf-8").splitlines()


def test_the_survey_has_weights_scales_and_a_tick_all_set():
    table = sample("survey").table()
    assert [each.name for each in table.stored if each.kind is Kind.ORDERED] == [
        *("age", "value for money", "easy to deal with", "satisfaction")
    ]
    assert {name: len(boxes) for name, boxes in suggest_sets(table).items()} == {"Uses": 4}
    assert table["weight"].values.mean() == pytest.approx(1, abs=0.001)


def test_heart_prices_add_up_as_turney_published_them():
    heart = sample("heart")
    tests = heart.table().names[:-1]
    assert heart.costs().matched(tests).total(tests) == pytest.approx(323.97)


def test_an_unknown_sample_points_to_the_known_ones():
    with pytest.raises(DataError, match="penguins"):
        sample("penguin")
