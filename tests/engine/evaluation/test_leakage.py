"""Bands cut by gain on a shuffled target find a pattern that is not there. No figure may call it unseen."""

import numpy as np
import pandas as pd
import pytest

import dtengine as dt
from dtengine.cli.main import main
from dtengine.data.recipe import Recipe
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.prepare import ColumnChoices
from dtengine.data.steps.revise import with_bands
from dtengine.data.steps.sources import FileSource
from dtengine.export.code.rebuild import command_arguments
from dtengine.learners.spec import TreeSpec
from dtengine.rules.prune import validate_rules
from dtengine.stats.gain_bands import gain_edges


def noise(seed):
    random = np.random.default_rng(seed)
    return pd.DataFrame({"x": random.normal(size=200), "y": random.choice(["a", "b"], 200)})


@pytest.fixture
def table():
    return dt.prepare(noise(0), {"x": {"bands": gain_edges(noise(0), "x", "y", 30), "cut_for": "y"}})


@pytest.mark.parametrize("options", [{}, {"cv": 3}, {"test_share": 0.3}])
def test_rows_of_the_same_table_give_training_figures(table, options):
    found = dt.evaluate(table, "y", **options)
    assert not found.validation.unseen
    assert str(found).startswith("On training rows") and "“x” was cut by gain" in str(found)


def test_rules_and_the_report_say_so_too(table, tmp_path):
    assert not validate_rules(table, "y", search=False).unseen
    dt.report(table, "y", search=False).save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Accuracy on training rows" in page and "on unseen rows" not in page


def test_a_test_table_is_still_unseen(table):
    found = dt.evaluate(table, "y", test=noise(1))
    assert found.validation.unseen and "gain" not in str(found)
    assert found["accuracy"] < 0.6


def test_an_ignored_column_or_edges_chosen_for_another_input_do_no_harm():
    frame = noise(0).assign(z=noise(1).y)
    for steps in ({"cut_for": "y", "role": "ignored"}, {"cut_for": "z"}):
        assert dt.evaluate(dt.prepare(frame, {"x": {"bands": [0], **steps}}), "y").validation.unseen


def test_typing_the_same_edges_again_does_not_hide_their_origin():
    column, by_gain = dt.Table.from_frame(noise(0))["x"], Recipe(band_edges=(0.0,), cut_for="y")
    assert with_bands(column, by_gain, (0.0,)).cut_for == "y"
    assert with_bands(column, by_gain, (1.0,)).cut_for == ""


def test_the_command_that_rebuilds_the_tree_is_as_honest(table, tmp_path, capsys):
    noise(0).to_csv(path := tmp_path / "noise.csv", index=False)
    choices = {"x": ColumnChoices(recipe=table["x"].recipe)}
    dataset = Dataset(dt.read_table(path), FileSource(path)).prepared(choices)
    assert main(command_arguments(dataset, TreeSpec("y"))[1:]) == 0
    assert "right on training rows" in capsys.readouterr().out


def leaky(classes):
    random = np.random.default_rng(0)
    y = random.choice(classes, 300) if classes else random.lognormal(size=300)
    return pd.DataFrame({"age": random.normal(size=300), "boat": y * 2, "y": y})


@pytest.mark.parametrize("classes", [0, 2, 5])
def test_target_leakage_is_named_wherever_a_figure_is_given(classes, tmp_path):
    frame, options = leaky(classes), {"method": "cart", "task": "classification" if classes else "regression"}
    [warning] = dt.fit(frame, "y", **options).notes
    assert warning.startswith("“boat” all but gives away the answer. Alone, it")
    assert warning in str(dt.evaluate(frame, "y", cv=2, **options))
    assert warning in dt.best_of_samples(frame, "y", 2, 0.3, **options).tree.notes
    dt.report(frame, "y", **options).save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.index(warning) < page.index("Accuracy on unseen rows")
    assert not dt.fit(frame.drop(columns="boat"), "y", prune="none", **options).notes


@pytest.mark.parametrize("command", [["fit"], ["evaluate"], ["frontier", "--cost", "boat=1"]])
def test_commands_warn_of_target_leakage(command, tmp_path, capsys):
    leaky(2).to_csv(path := tmp_path / "leaky.csv", index=False)
    assert main([command[0], str(path), "--method", "cart", "--max-depth", "2", *command[1:]]) == 0
    assert "".join(capsys.readouterr()).count("“boat” all but gives away the answer") == 1
