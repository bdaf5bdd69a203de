import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from msgspec import structs

import dtengine as dt
from dtengine.cli.main import main
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.filters import Condition, RowFilter
from dtengine.data.steps.sources import FileSource
from dtengine.data.steps.written import step_from
from dtengine.export.code.rebuild import command_arguments, gives, python_lines
from dtengine.progress import SILENT
from dtengine.project import keeping, preparing
from tests.tables import churn_workbook

QUICK = dt.Settings(method="cart", max_depth=3)


def opened(path, target, *steps):
    project = dt.Project(Dataset(dt.read_table(path), FileSource(path)), target, settings=QUICK)
    for step in steps:
        project = preparing.with_step(step, project)
    return project


def grown(project):
    return replace(project, model=project.spec.build(project.table))


def marked(project, name, *values):
    return preparing.with_recipe(name, lambda _, recipe: replace(recipe, missing=values), project, SILENT)


@pytest.fixture(scope="module")
def churn(tmp_path_factory):
    churn_workbook(path := tmp_path_factory.mktemp("churn") / "may.xlsx", 0)
    join = step_from(
        f"join {path}, sheet:Usage, on:customer=Customer ID, date:month, before:as_of, calls=sum(calls)"
    )
    steps = (
        "compute tenure = months_between(signup, as_of)",
        "compute ratio = calls / fee",
        "rename fee, price",
    )
    return grown(opened(path, "left", structs.replace(join, is_same_file=True), *steps))


def test_a_project_opens_without_its_files_and_scores_the_next_workbook(churn, tmp_path, capsys):
    june = churn_workbook(tmp_path / "june.xlsx", 1)
    dt.save_project(churn, path := tmp_path / "churn.branchwork")
    again = dt.load_project(path)
    assert not again.dataset.reshaping[0].other.source
    pd.testing.assert_frame_equal(again.table.to_frame(), churn.table.to_frame())
    assert main(["predict", str(path), str(tmp_path / "june.xlsx"), "--json"]) == 0
    found = [each["prediction"] for each in json.loads(capsys.readouterr().out)["predictions"]]
    assert found == churn.tree().predict(june).tolist()
    np.testing.assert_allclose(
        preparing.with_newer_file(tmp_path / "june.xlsx", again).table["ratio"].values, june["ratio"]
    )


def test_last_months_sheet_is_never_used_for_this_months_rows(churn, tmp_path):
    churn.dataset.rows.to_frame().to_csv(path := tmp_path / "june.csv", index=False)
    with pytest.raises(dt.DataError, match="nothing like the sheet “Usage”"):
        dt.score_file(churn.tree(), path, dataset=churn.dataset)
    with pytest.raises(dt.DataError, match="nothing like the sheet “Usage”"):
        preparing.with_newer_file(path, churn)


def test_the_rebuild_lines_repeat_the_steps(churn, tmp_path, capsys):
    project = grown(marked(churn, "price", "10", "11", "12"))
    assert gives(project.dataset, project.spec, project.tree())
    exec(python_lines(project.dataset, project.spec), made := {})
    assert (
        main([*command_arguments(project.dataset, project.spec)[1:], "-o", str(tmp_path / "tree.json")]) == 0
    )
    assert str(made["tree"]) == str(dt.load_tree(tmp_path / "tree.json")) == str(project.tree())


@pytest.fixture
def visits(tmp_path):
    random = np.random.default_rng(0)
    rows = pd.DataFrame(
        {"who": np.repeat([f"p{n}" for n in range(60)], 3), "spent": random.integers(1, 50, 180)}
    )
    rows["big"] = np.where(rows.groupby("who")["spent"].transform("sum") > 75, "yes", "no")
    rows.to_csv(tmp_path / "visits.csv", index=False)
    return rows, tmp_path / "visits.csv"


def test_a_step_sees_what_is_marked_missing_even_later_and_under_a_new_name(visits):
    rows, path = visits
    project = opened(path, "big", "compute twice = spent * 2", "rename spent, paid")
    project = marked(project, "paid", str(value := rows["spent"][0]))
    assert project.table["twice"].missing.tolist() == (rows["spent"] == value).tolist()
    summary = preparing.with_step("summarise by:who, total=sum(paid), big", project)
    assert summary.table["total"].values.sum() == rows["spent"][rows["spent"] != value].sum()
    assert preparing.with_step_at(2, None, summary, SILENT).dataset.choices == project.dataset.choices


def test_a_summarised_file_is_scored_by_its_groups(visits, tmp_path):
    rows, path = visits
    project = grown(opened(path, "big", "summarise by:who, total=sum(spent), big"))
    rows.drop(columns="big").to_csv(tmp_path / "new.csv", index=False)
    dt.score_file(project.tree(), tmp_path / "new.csv", tmp_path / "out.csv", dataset=project.dataset)
    scored = pd.read_csv(tmp_path / "out.csv")
    assert scored["who"].tolist() == rows["who"][::3].tolist()
    assert scored["prediction"].tolist() == rows["big"][::3].tolist()


def test_a_new_name_reaches_the_filter_the_costs_and_the_kept_trees(visits):
    rows, path = visits
    project = opened(path, "big").with_spec(costs=dt.Costs({"spent": dt.Price(2)}))
    project = preparing.with_filter(lambda _: RowFilter((Condition("spent", ">", ("3",)),)), project, SILENT)
    project = preparing.with_step("rename spent, paid, big, large", keeping.keep("old", grown(project)))
    assert (project.target, list(project.costs.prices)) == ("large", ["paid"])
    assert (str(project.dataset.row_filter), project.tree("old").tested) == ("paid > 3", ["paid"])
    assert len(project.tree("old").predict(rows)) == 180
    assert grown(keeping.switch_to("old", project)).tree().tested == ["paid"]


def test_added_rows_get_the_computed_columns_and_follow_a_change(visits):
    rows, path = visits
    project = opened(path, "big", "compute x = spent * 2", "rename spent, paid")
    added = dt.append_rows(project.source, path, skip_repeats=False)
    project = replace(project, dataset=project.dataset.with_step(added.step, added.table))
    changed = preparing.with_step_at(0, step_from("compute x = spent * 3"), project, SILENT)
    assert changed.table["x"].values.tolist() == (rows["spent"] * 3).tolist() * 2
