import json

import pytest

import dtengine as dt
from dtengine.cli.main import main
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.filters import Condition, RowFilter
from dtengine.learners.fit import build
from dtengine.learners.spec import NamedTree, TreeSpec
from dtengine.project.project import Project
from dtengine.project.saved_project import save_project
from tests.tables import mixed


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mixed(300).to_csv("t.csv", index=False)
    table, kept = dt.read_table("t.csv"), RowFilter((Condition("size", "!=", ("XL",)),))
    settings, costs = dt.Settings(method="c45", max_depth=3), dt.Costs({"colour": dt.Price(2)})
    stump = NamedTree.of(
        "Stump", TreeSpec("y", settings, costs), build(table, "y", dt.Settings(max_depth=1, prune="none"))
    )
    model = build(kept.apply(table), "y", settings, costs)
    made = Project(
        Dataset(table).prepared(row_filter=kept),
        "y",
        settings=settings,
        costs=costs,
        model=model,
        trees=(stump,),
    )
    save_project(made, "p.branchwork")
    return made


def test_fit_takes_a_projects_choices_under_those_given(project, capsys):
    assert main(["fit", "p.branchwork", "--no-validate", "-o", "m.json"]) == 0
    again = dt.load_tree("m.json")
    assert (str(again), again.costs) == (str(project.tree()), project.costs)
    capsys.readouterr()
    assert main(["fit", "p.branchwork", "--no-validate", "--max-depth", "1", "--json"]) == 0
    settings = json.loads(capsys.readouterr().out)["settings"]
    assert (settings["method"], settings["max_depth"]) == ("c45", 1)


def test_a_flag_that_gives_the_default_replaces_the_projects_value(project, capsys):
    assert main(["fit", "p.branchwork", "--no-validate", "--method", "auto", "--json"]) == 0
    settings = json.loads(capsys.readouterr().out)["settings"]
    assert (settings["method"], settings["max_depth"]) == ("auto", 3)


def test_export_and_predict_take_a_projects_trees(project, capsys):
    assert main(["export", "p.branchwork", "text", "--tree", "Stump"]) == 0
    assert capsys.readouterr().out == dt.export(project.tree("Stump"), "text")
    assert main(["predict", "p.branchwork", "t.csv", "--json"]) == 0
    predictions = [each["prediction"] for each in json.loads(capsys.readouterr().out)["predictions"]]
    assert predictions == project.tree().predict(project.source).tolist()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("fit t.csv -o p.branchwork", "a project's name"),
        ("update p.branchwork t.csv", "is a project"),
        ("describe p.branchwork --no-header", "read already"),
    ],
)
def test_what_does_not_suit_a_project_is_refused(project, capsys, words, message):
    assert main(words.split()) == 2
    assert message in capsys.readouterr().err


def test_evaluate_and_frontier_take_a_projects_choices(project, capsys):
    chosen = {"costs": project.costs, **project.settings.chosen()}
    assert main(["evaluate", "p.branchwork", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)["measures"]
    expected = dt.evaluate(project.table, "y", **chosen).measures
    assert [each["value"] for each in found] == pytest.approx(expected["value"].tolist())
    assert main(["frontier", "p.branchwork", "--json"]) == 0
    best = json.loads(capsys.readouterr().out)["chosen"]
    assert best["accuracy"] == pytest.approx(dt.cost_frontier(project.table, "y", **chosen)[-1].accuracy)
