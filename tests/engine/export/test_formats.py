import json
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import networkx as nx
import pytest

import dtengine as dt
from dtengine.errors import Cancelled
from dtengine.export.formats import FORMATS, export, export_to
from dtengine.progress import Progress
from dtengine.project.saved_tree import load_tree
from dtengine.rules.rule import rules_of
from tests.engine.export.cases import AWKWARD, case
from tests.engine.graph.trees import category, made, titanic


def test_the_package_can_be_called_once_it_has_taken_the_name():
    code = (
        "import dtengine as dt, dtengine.export.code.sql; from tests.engine.graph.trees import titanic as t;"
    )
    code += "print(dt.export(t(), 'sql', table='people'))"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == export(titanic(), "sql", table="people").strip()


@pytest.mark.parametrize("name", ["awkward", "regression", "known or missing", "deep", "one leaf"])
def test_graphml_reads_back(name):
    tree = case(name)[0]
    graph, expected = nx.parse_graphml(export(tree, "graphml"), int), dt.to_networkx(tree)
    assert list(graph.edges(data="label")) == list(expected.edges(data="label"))
    for key in ("label", "attribute", "threshold", "count", "prediction"):
        assert dict(graph.nodes(data=key)) == dict(expected.nodes(data=key))


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_draws_awkward_text_as_it_is():
    labels = [*AWKWARD, "&lt;", "\\N"]
    entries = [(0, [[code] for code in range(len(labels))]), *([1] for _ in labels)]
    source = export(made([category("x", *labels)], category("y", "only"), entries), "dot")
    picture = subprocess.run(["dot", "-Tsvg"], input=source.encode(), capture_output=True, check=True).stdout
    drawn = {each.text for each in ElementTree.fromstring(picture).findall(".//{*}text")}
    assert {line for label in labels for line in label.splitlines()} <= drawn


def test_text_json_and_rules(tmp_path):
    tree = titanic()
    numbered = [f"{line} [node {node}]" for node, line in enumerate(str(tree).splitlines(), 1)]
    assert export(tree, "text").splitlines() == numbered
    assert export(tree, "rules") == f"{rules_of(tree)}\n"
    assert json.loads(export(tree, "json"))["version"] == 2
    export_to(tree, tmp_path / "tree.JSON")
    assert str(load_tree(tmp_path / "tree.JSON")) == str(tree)


def test_a_node_has_one_number_in_every_export(tmp_path):
    tree = titanic()
    leaves = [node for node in range(len(tree)) if tree.shape.is_leaf[node]]
    tree = tree.with_actions({leaf: f"Do {leaf}" for leaf in leaves})
    graph, frame = nx.parse_graphml(export(tree, "graphml"), int), rules_of(tree).to_frame()
    assert frame["node"].tolist() == leaves and frame["action"].tolist() == [f"Do {leaf}" for leaf in leaves]
    for leaf, rule in zip(leaves, export(tree, "rules").splitlines(), strict=True):
        assert rule.startswith(f"Node {leaf}: IF {tree.rule(leaf)} THEN") and rule.endswith(f": Do {leaf}")
        assert f"[node {leaf}: Do {leaf}]" in export(tree, "text").splitlines()[leaf - 1]
        assert re.search(rf'\n  {leaf} \[label=".*Node {leaf}: .*Do {leaf}"', export(tree, "dot"))
        assert (graph.nodes[leaf]["node"], graph.nodes[leaf]["action"]) == (leaf, f"Do {leaf}")


def test_rules_in_a_workbook_stay_text(tmp_path):
    tree = case("awkward")[0]
    export_to(tree, tmp_path / "rules.xlsx")
    header, *rows = pytest.importorskip("openpyxl").load_workbook(tmp_path / "rules.xlsx").active.rows
    assert [cell.value for cell in header[:3]] == ["node", "conditions", "prediction"]
    assert [(row[2].value, row[2].data_type) for row in rows] == [(each, "s") for each in AWKWARD]
    assert [row[3].value for row in rows] == list(range(1, len(AWKWARD) + 1))


@pytest.mark.parametrize("name", FORMATS)
def test_a_cancelled_export_leaves_no_file(tmp_path, name):
    progress = Progress(lambda *_: progress.cancel())
    with pytest.raises(Cancelled):
        export_to(titanic(), tmp_path / "out", name, progress=progress)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("pyton", {}, "Did you mean “python”"),
        ("sql", {"dialect": "db2"}, "Choose from: sqlite"),
        ("sql", {"table": ""}, "not the name of a table"),
        ("dot", {"table": "x"}, "no option “table”"),
        ("xlsx", {}, "Write it to a file"),
    ],
)
def test_mistakes_are_named(name, options, message):
    with pytest.raises(dt.DataError, match=message):
        export(titanic(), name, **options)


@pytest.mark.parametrize("name", ["sql", "pmml"])
def test_a_character_that_the_format_lacks_is_refused(name):
    tree = made([category("x", "a\0", "b")], category("y", "p\0", "q"), [(0, [[0], [1]]), [1, 0], [0, 1]])
    with pytest.raises(dt.DataError, match="cannot hold"):
        export(tree, name)
