import json
import os
import shlex
import subprocess
import sys
from contextlib import suppress
from dataclasses import fields

import pandas as pd
import pytest
import typer

import dtengine as dt
from dtengine.cli.main import COMMANDS, _app, main
from dtengine.data.read.options import ReadOptions
from dtengine.export.code.flags import read_flag, setting_flag
from dtengine.export.formats import export
from dtengine.project.saved_tree import load_tree
from tests.tables import golf, mixed, tennis, x_or_y_and_z


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder of small tables, and gives what it printed."""
    monkeypatch.chdir(tmp_path)
    for name, frame in {"golf": golf(), "tennis": tennis(), "logic": x_or_y_and_z()}.items():
        frame.to_csv(f"{name}.csv", index=False)

    def run(line, status=0):
        assert main(shlex.split(line)) == status
        return capsys.readouterr()

    return run


def test_describe(run):
    assert run("describe golf.csv").out.startswith("golf.csv: 14 rows, 5 columns")
    found = json.loads(run("describe golf.csv --json --type humidity=category --ignore windy,outlook").out)
    assert (found["rows"], found["target"]) == (14, "play")
    assert [each["type"] for each in found["columns"][1:3]] == ["number", "category"]
    assert [each["column"] for each in found["columns"] if each["role"] == "ignored"] == ["outlook", "windy"]


@pytest.mark.parametrize(
    ("options", "rows"),
    [
        ("--where outlook=sunny,rain", 10),
        ("--where 'humidity >= 90' --where 'windy != no'", 2),
        ("--where 'humidity >= 90' --where 'windy != no' --match-any", 8),
        ("--where 'temperature between 70, 75'", 6),
        ("--mark-missing outlook=rain --where 'outlook present'", 9),
        ("--edges humidity=80 --band-names humidity=dry,wet --where humidity=wet", 5),
        ("--skip-below 4", 10),
    ],
)
def test_filters_and_choices(run, options, rows):
    assert json.loads(run(f"describe golf.csv --json {options}").out)["rows"] == rows


def test_table(run):
    assert ["sunny", "3", "2", "5"] in [
        line.split() for line in run("table golf.csv outlook play").out.splitlines()
    ]
    assert "60.0%" in run("table golf.csv outlook play --show row_share").out
    means = run("table golf.csv outlook windy play --mean-of humidity").out
    assert "For the counts: Chi-square" in means and "For the means: F 0.98, df 7 and 6" in means
    assert "Total" in run("table golf.csv humidity --bands humidity=2").out
    found = json.loads(run("table golf.csv outlook play --json --show expected").out)
    assert found["cells"][0] == {
        "outlook": "overcast",
        "play": "no",
        "count": 0,
        "expected": pytest.approx(20 / 14),
    }
    assert found["association"]["mutual_information"] == pytest.approx(0.2467, abs=1e-4)


def test_rank(run):
    assert run("rank tennis.csv --target PlayTennis").out.splitlines()[1].split()[:2] == ["Outlook", "0.2467"]
    assert "cost_weighted_gain" in run("rank tennis.csv --cost Outlook=100").out
    assert len(json.loads(run("rank tennis.csv --top 2 --json").out)) == 2
    assert "X × Y × Z" in run("rank logic.csv --size 3").out
    assert len(json.loads(run("rank tennis.csv --size 2 --json").out)) == 6
    assert "gain" in run("rank golf.csv -t humidity").out


def test_fit_prints_the_tree_and_its_accuracy(run):
    printed = run("fit golf.csv --target play")
    assert printed.out.startswith(str(dt.fit(golf(), "play")))
    assert "right on unseen rows" in printed.out
    assert printed.err == ""
    found = json.loads(run("fit golf.csv --method cart --max-depth 1 --prune none --no-one-se --json").out)
    assert (found["depth"], found["settings"]["criterion"]) == (1, "gini")
    assert 0 <= found["validation"]["accuracy"] <= 1


def test_fit_with_costs(run, tmp_path):
    (tmp_path / "costs.csv").write_text("attribute,cost\nOutlook,100\nTemperature,1\nHumidity,1\nWind,1\n")
    line = "fit tennis.csv --method id3 --costs costs.csv"
    assert run(f"{line} --cost-weight 0").out.startswith("Outlook")
    assert run(f"{line} --cost-weight 1").out.startswith("Humidity")
    assert "for mistakes" in run(f"{line} --error-cost 500 --error-cost No,Yes,900 --cost-unit $").out
    (tmp_path / "mistakes.csv").write_text("true,No,Yes\nNo,0,900\nYes,500,0\n")
    typed = run(f"{line} --error-cost 500 --error-cost No,Yes,900").out
    assert run(f"{line} --error-costs mistakes.csv").out == typed


def test_fit_predict_and_export(run, tmp_path):
    mixed(200, classes=0).to_csv("numbers.csv", index=False)
    assert "RMSE" in run("fit numbers.csv -o model.json").out
    tree = load_tree("model.json")
    expected = pytest.approx(tree.predict(dt.read_table("numbers.csv")).tolist())
    assert run("predict model.json numbers.csv -o out.csv").out == "Wrote 200 rows to “out.csv”.\n"
    assert pd.read_csv("out.csv").prediction.tolist() == expected
    assert run("predict model.json numbers.csv").out == (tmp_path / "out.csv").read_text("utf-8")
    found = json.loads(run("predict model.json numbers.csv --json").out)
    assert [each["prediction"] for each in found["predictions"]] == expected
    query = export(tree, "sql", dialect="duckdb", table="t")
    assert run("export model.json sql --dialect duckdb --table t").out == query
    run("export model.json -o model.py")
    assert (tmp_path / "model.py").read_text("utf-8") == run("export model.json --format python").out


def test_unseen_values_are_reported(run, tmp_path):
    run("fit golf.csv -o model.json")
    (tmp_path / "new.csv").write_text("windy,humidity,outlook\nno,70,fog\nno,70,fog\nno,70,rain\n")
    assert "Unseen values of “outlook” in 2 rows: “fog”" in run("predict model.json new.csv").err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("grow golf.csv", "No such command"),
        ("fit", "Missing argument"),
        ("fit golf.csv --max-dept 2", "--max-depth"),
        ("fit golf.csv --max-depth two", "--max-depth"),
        ("fit golf.csv --max-depth -1", "whole number"),
        ("fit golf.csv --method c5", "Choose from: auto"),
        ("fit absent.csv", "no such file"),
        ("fit golf.csv --target ply", "Did you mean “play”"),
        ("fit golf.csv --target 'a\nb'", r"a\nb"),
        ("fit golf.csv --where nonsense", "Cannot read the filter"),
        ("fit golf.csv --where 'humid > 1'", "Did you mean “humidity”"),
        ("fit golf.csv --bands humidity=1,2", "--edges"),
        ("fit golf.csv --bands humidity=2 --edges humidity=1", "either"),
        ("fit golf.csv --rename outlook=rain", "OLD,NEW"),
        ("fit golf.csv --order 'outlook=\"rain'", "Close its quotes"),
        ("fit golf.csv --type outlook", "COLUMN=VALUE"),
        ("fit golf.csv --read-as outlook", "COLUMN=TYPE"),
        ("fit golf.csv --cost outlook=much", "must be a number"),
        ("fit golf.csv --error-cost 1,2", "TRUE,PREDICTED,COST"),
        ("fit golf.csv -o golf.csv", "is an input"),
        ("fit golf.csv -o absent/model.json", "folder"),
        ("table golf.csv outlook --show sum", "cannot show"),
        ("rank golf.csv --size 4", "--size"),
        ("predict golf.csv model.json", "not a saved tree"),
        ("predict model.json tennis.csv", "“outlook”"),
        ("predict model.json golf.csv -o golf.csv", "being scored"),
        ("export model.json", "Name a format"),
        ("export model.json -o model.json", "is an input"),
    ],
)
def test_a_mistake_exits_2_with_one_line(run, tmp_path, line, message):
    (tmp_path / "model.json").write_text(export(dt.fit(golf(), "play"), "json"))
    printed = run(line, status=2)
    assert printed.out == ""
    [only] = printed.err.splitlines()
    assert message in only


@pytest.mark.parametrize("line", ["describe odd.csv", "table odd.csv y", "rank odd.csv", "fit odd.csv"])
def test_text_is_never_markup_or_an_escape(run, line):
    odd = "[red]:smile:\x1b[2J"
    pd.DataFrame({odd: ["p", "q"] * 5, "y": [odd, "b"] * 5}).to_csv("odd.csv", index=False)
    printed = run(f"{line} --header --encoding utf-8")
    assert r"[red]:smile:\x1b[2J" in printed.out
    assert "\x1b" not in printed.out + printed.err


def test_help_lists_every_command_setting_and_read_option(run):
    assert set(COMMANDS) <= set(run("").out.split())
    words = set(run("fit --help").out.split())
    assert {setting_flag(each.name) for each in fields(dt.Settings)} <= words
    assert {read_flag(each.name) for each in fields(ReadOptions)} <= words


def test_help_loads_nothing_heavy():
    code = "import sys; from dtengine.cli.main import main; main(['--help']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "pandas", "pyarrow", "numba", "rich"} & set(loaded.split())


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_progress_shows_on_a_terminal(tmp_path):
    golf().to_csv(tmp_path / "golf.csv", index=False)
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "dtengine.cli", "describe", tmp_path / "golf.csv", "--json"]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs, env=environment) as process:
        os.close(theirs)
        shown = b""
        with os.fdopen(ours, "rb", buffering=0) as terminal, suppress(OSError):
            while chunk := terminal.read(4096):
                shown += chunk
        assert json.load(process.stdout)["rows"] == 14
    assert b"Summarising the columns" in shown


def test_no_flag_of_a_command_has_two_meanings():
    for name, command in typer.main.get_command(_app()).commands.items():
        flags = [flag for each in command.params for flag in (*each.opts, *each.secondary_opts)]
        assert {flag for flag in flags if flags.count(flag) > 1} == set(), name
