import json
import shlex

import pytest

from dtengine.cli import main as cli
from dtengine.project.saved_tree import load_tree
from tests.tables import golf, mixed


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, frame in {"golf": golf(), "old": mixed(400), "new": mixed(300, 1)}.items():
        frame.to_csv(f"{name}.csv", index=False)

    def printed(line, status=0):
        assert cli.main(shlex.split(line)) == status
        out, errors = capsys.readouterr()
        return errors if status else json.loads(out) if "--json" in line else out

    return printed


def test_rules_are_printed_and_filtered(run):
    out = run("rules golf.csv -t play --method c45 --show-support 0.25 --cost outlook=2 --cost-unit $")
    assert "IF outlook is overcast THEN play = yes (4 rows, support 28.6%" in out
    assert "cost $2.00" in out
    assert "Rules shown: 1 of 5." in out


def test_the_pruned_list_is_shorter_and_validated(run):
    full, pruned = (run(f"rules old.csv -t y --method id3 --json {flag}") for flag in ("", "--pruned"))
    assert len(pruned["rules"]) < len(full["rules"]) / 2
    assert pruned["rules"][-1]["conditions"] == "otherwise"
    assert pruned["validation"]["unseen"]
    assert "on unseen rows" in run("rules old.csv -t y --pruned")
    tested = run("rules old.csv -t y --method id3 --pruned --json --test new.csv")["validation"]
    assert tested["unseen"] and "rows of new" in tested["scheme"]


def test_samples_keeps_the_best_or_the_one_asked_for(run):
    result = run("samples old.csv -t y --samples 3 --share 0.2 --json -o best.json")
    assert result["samples"][result["kept"] - 1]["best"]
    assert result["validation"]["rows"] == load_tree("best.json").counts[0] == 80
    assert "Kept sample 2:" in run("samples old.csv -t y --keep 2")
    assert "no sample 9" in run("samples old.csv -t y --keep 9", status=2)


def test_update_refreshes_a_saved_tree(run):
    run("fit old.csv -t y --method c45 -o tree.json")
    result = run("update old.csv new.csv --model tree.json -o newer.json --json --list-rows")
    assert (result["added"], result["splits"]["different"]) == (300, 0)
    assert len(result["rows"]) == result["predicted_differently"]
    assert load_tree("newer.json").counts[0] == 700
    assert "is an input" in run("update old.csv new.csv -o new.csv", status=2)


def test_update_prepares_and_filters_the_new_rows_too(run):
    out = run(
        "update old.csv new.csv -t y --method cart --rebuild --where 'count > 2' --edges smooth=0 --list-rows"
    )
    before, added = (sum(frame["count"] > 2) for frame in (mixed(400), mixed(300, 1)))
    assert f"Rows: {before} → {before + added}" in out
    assert "predicted before" in out
