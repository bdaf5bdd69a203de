import os
import shlex
from dataclasses import asdict

import pandas as pd
import pytest

import dtengine as dt
from dtengine.cli.main import main
from dtengine.costs.mistakes import Mistakes
from dtengine.data.kinds import Kind, Role
from dtengine.data.read.options import ReadOptions
from dtengine.data.recipe import Recipe
from dtengine.data.steps.filters import Condition, RowFilter
from dtengine.data.steps.prepare import ColumnChoices, prepare
from dtengine.export.code.rebuild import Origin, command_arguments, command_line, python_lines
from dtengine.learners.fit import build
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
    table = dt.read_table(path, **asdict(request.param.get("reading", ReadOptions())))
    origin = Origin(path, table, "y", **request.param)
    tree = build(prepare(table, origin.choices, origin.row_filter), "y", origin.settings, origin.costs).tree
    assert tree.n_leaves > 1
    return origin, tree


def test_the_command_rebuilds_the_tree(built, tmp_path):
    origin, tree = built
    words = command_arguments(origin)
    assert os.name == "nt" or shlex.split(command_line(origin)) == words
    assert main([*words[1:], "--no-validate", "-o", str(tmp_path / "tree.json")]) == 0
    again = load_tree(tmp_path / "tree.json")
    assert (str(again), again.costs) == (str(tree), tree.costs)


def test_the_python_lines_rebuild_the_tree(built):
    (origin, tree), names = built, {}
    exec(python_lines(origin), names)
    assert (str(names["tree"]), names["tree"].costs) == (str(tree), tree.costs)
