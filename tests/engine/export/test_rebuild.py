import json
import os
import random
import re
import shlex
import subprocess
import sys

import pandas as pd
import pytest

import dtengine as dt
from dtengine.cli.main import main
from dtengine.costs.mistakes import Mistakes
from dtengine.data.kinds import Kind, Role
from dtengine.data.read.options import ReadOptions
from dtengine.data.recipe import Recipe
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.filters import Condition, RowFilter
from dtengine.data.steps.prepare import ColumnChoices
from dtengine.data.steps.sources import FileSource
from dtengine.export.code.rebuild import command_arguments, command_line, joined_for_cmd, python_lines
from dtengine.learners.spec import TreeSpec
from dtengine.project.saved_tree import load_tree
from tests.tables import mixed

ODD = 'it\'s "a=b", <= $x'
EVERYTHING = {
    "reading": ReadOptions(
        separator="\t", header=True, missing=("n/a", "-1"), kinds={"count": Kind.CATEGORY}
    ),
    "choices": {
        ODD: ColumnChoices(recipe=Recipe(band_edges=(-0.1,), renames=(("≤ -0.1", 'low, "very"'),))),
        "day": ColumnChoices(recipe=Recipe(band_edges=(pd.Timestamp("2020-07-01").timestamp(),))),
        "colour": ColumnChoices(recipe=Recipe(missing=("pink",), renames=(("grey", "green"),))),
        "size": ColumnChoices(Role.INPUT, Recipe(Kind.ORDERED, order=("S", "M", "L", "XL"))),
        "skewed": ColumnChoices(Role.IGNORED),
        "w": ColumnChoices(Role.WEIGHT),
        "y": ColumnChoices(Role.TARGET),
    },
    "row_filter": RowFilter(
        (
            Condition(ODD, "==", ('low, "very"',)),
            Condition("size", "between", ("M", "XL")),
            Condition("day", "missing"),
        ),
        match_any=True,
    ),
    "settings": dt.Settings(method="c45", raise_subtrees=False, min_leaf=3, confidence=0.4, balance=True),
    "costs": dt.Costs(
        {ODD: dt.Price(0.2, "lab, 1", 0.1), "colour": dt.Price(0.3, "lab, 1"), "size": dt.Price(0.1)},
        "$",
        Mistakes(200, (("c0", "c1", 300),)),
    ),
}


@pytest.fixture(
    params=[{}, EVERYTHING, {"costs": dt.Costs(mistakes=Mistakes(5)), "reading": ReadOptions(missing=())}]
)
def built(request, tmp_path):
    path = tmp_path / "my data [1].txt"
    frame = mixed(400, missing=0.05).rename(columns={"smooth": ODD}).assign(w=[1, 2] * 200)
    frame.to_csv(path, sep="\t", index=False, na_rep="n/a")
    given = request.param
    source = FileSource(path, options=given.get("reading", ReadOptions()))
    dataset = Dataset(source.read(), source).prepared(given.get("choices"), given.get("row_filter"))
    spec = TreeSpec("y", given.get("settings", dt.Settings()), given.get("costs", dt.Costs()))
    tree = spec.build(dataset.table).tree
    assert tree.n_leaves > 1
    return (dataset, spec), tree


def test_the_command_rebuilds_the_tree(built, tmp_path):
    asked, tree = built
    words = command_arguments(*asked)
    assert os.name == "nt" or shlex.split(command_line(*asked)) == words
    assert main([*words[1:], "--no-validate", "-o", str(tmp_path / "tree.json")]) == 0
    again = load_tree(tmp_path / "tree.json")
    assert (str(again), again.costs) == (str(tree), tree.costs)


def test_the_python_lines_rebuild_the_tree(built):
    (asked, tree), names = built, {}
    exec(python_lines(*asked), names)
    assert (str(names["tree"]), names["tree"].costs) == (str(tree), tree.costs)


def passed_on_by_cmd(line):
    """Carets escape outside quotes only, and percent signs are expanded everywhere."""
    assert not re.search(r"(?<!\^)[%!]", line)
    kept, is_quoted, characters = "", False, iter(line)
    for each in characters:
        assert is_quoted or each not in "&|<>()"
        is_quoted ^= each == '"'
        kept += next(characters) if each == "^" and not is_quoted else each
    return kept


def split_by_the_c_runtime(line):
    words, word, is_quoted = [], "", False
    for slashes, quote, other in re.findall(r'(\\*)(")|(.)', line + " "):
        if other == " " and not is_quoted:
            words, word = [*words, word], ""
        elif quote:
            word += slashes[: len(slashes) // 2] + quote * (len(slashes) % 2)
            is_quoted ^= len(slashes) % 2 == 0
        else:
            word += other
    return words


def test_cmd_passes_every_word_on_as_it_is():
    assert joined_for_cmd(["fit", r"C:\a.csv", "R&D", "income=>50K"]) == r'fit C:\a.csv "R&D" "income=>50K"'
    chance = random.Random(0)
    for _ in range(2000):
        words = ["".join(chance.choices('aé \\"%!^&|<>()=', k=chance.randrange(6))) for _ in range(3)]
        assert split_by_the_c_runtime(passed_on_by_cmd(joined_for_cmd(words))) == words
    assert re.fullmatch("rem .*line break.*", joined_for_cmd(["fit", "a\ncalc"]))


@pytest.mark.skipif(os.name != "nt", reason="needs cmd")
def test_cmd_itself_passes_every_word_on(tmp_path):
    (tmp_path / "echo.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    words = [
        "R&D",
        "income=>50K",
        "a|b",
        "(x)",
        "x^2",
        "été 2026",
        "",
        "C:\\my data\\",
        "5%",
        "%PATH%",
        "no!",
        ODD,
    ]
    line = joined_for_cmd([sys.executable, "echo.py", *words])
    printed = subprocess.check_output(f'cmd /d /s /c "{line}"', cwd=tmp_path, stdin=subprocess.DEVNULL)
    assert json.loads(printed) == words
    assert [each.name for each in tmp_path.iterdir()] == ["echo.py"]
