import json

import pytest

from dtengine.cli.main import main
from dtengine.evaluation.summary import evaluate
from tests.tables import mixed


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    tables = {"a": mixed(150), "b": mixed(60, seed=1), "numbers": mixed(100, classes=0)}
    for name, frame in tables.items():
        frame.drop(columns="size").to_csv(f"{name}.csv", index=False)

    def run(line, status=0):
        assert main(["evaluate", "--method", "cart", "-t", "y", *line.split()]) == status
        return capsys.readouterr()

    return run


def test_json_has_the_figures_of_python_and_every_study(run):
    found = json.loads(
        run("a.csv --test b.csv --json --importance --learning-curve --stability --rivals").out
    )
    expected = evaluate(mixed(150).drop(columns="size"), "y", method="cart", test=mixed(60, seed=1))
    assert found["measures"][0]["value"] == found["rivals"][0]["score"] == expected["accuracy"]
    assert found["confusion"] == expected.confusion.to_numpy().tolist()
    assert found["importance"][0]["attribute"] == "smooth"
    assert found["learning_curve"][-1]["rows"] == 150
    assert found["stability"][0]["where"] == "all rows"


def test_text(run):
    printed = run("a.csv --cv 3 --no-latest --positive c0 --threshold 1 --importance").out
    assert printed.startswith("On unseen rows (3-fold cross-validation):\nAccuracy: 50.0%")
    assert "For “c0”: AUC" in printed
    assert "R²" in run("numbers.csv").out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a.csv --positive c9", "no class “c9”"),
        ("a.csv --threshold 2", "from 0 to 1"),
        ("numbers.csv --threshold 0.2", "no classes"),
        ("a.csv --test absent.csv", "absent.csv"),
    ],
)
def test_mistakes_exit_with_their_cause(run, line, cause):
    assert cause in run(line, status=2).err


def test_tables_and_rankings_say_what_they_tested(tmp_path, capsys):
    (path := tmp_path / "t.csv").write_text("a,w,y\n" + "p,3,yes\nq,3,no\nq,3,yes\n" * 10 + ",3,no\n")

    def said(command, *options):
        assert main([command, str(path), "--weights", "w", *options]) == 0
        return "".join(capsys.readouterr())

    assert "df 1," in (valid := said("table", "a", "y"))
    assert "Tested on 90 valid rows of 93, with “w” as survey weights." in valid
    assert "df 2," in said("table", "a", "y", "--include-missing")
    assert "“w” as counts of rows" in said("table", "a", "y", "--weight-kind", "counts")
    assert "“w” as survey weights, worth 31 rows" in said("rank")
