import json
import random
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dtengine as dt
from dtengine.costs.mistakes import Mistakes
from dtengine.costs.prices import Costs, Price
from dtengine.data.kinds import Kind, Role
from dtengine.data.read.options import ReadOptions
from dtengine.data.recipe import Recipe
from dtengine.data.steps.filters import Condition, Operator, RowFilter
from dtengine.data.steps.prepare import ColumnChoices, prepare
from dtengine.project.saved_tree import VERSION, is_saved_tree, load_tree, save_tree, tree_text
from dtengine.project.trees import tree_from_json, tree_to_json
from dtengine.project.values import Damaged, from_json, json_text, to_json
from dtengine.tree.nodes import Nodes
from tests.engine.graph.trees import category, chain, made, number, random_tree
from tests.tables import golf, mixed

VERSION_1 = Path(__file__).with_name("tree-version-1.json")


def rich_tree():
    choices = {"count": {"bands": [1, 4], "missing": [6]}, "colour": {"rename": {"pink": "red"}}}
    table = prepare(mixed(300, classes=3, missing=0.1), choices)
    costs = {"smooth": Price(3, "lab", 1), "skewed": Price(2, "lab", 0.5)}
    options = {"balance": True, "prune": "chi2", "max_p": 0.2, "max_depth": 5, "cost_weight": 0}
    tree = dt.fit(table, "y", costs=costs, error_cost=Mistakes(300, (("c0", "c1", 400),)), **options)
    return replace(tree, nodes=replace(tree.nodes, locked=np.arange(len(tree)) == 0), notes=("A “note”.",))


def through_text(data):
    return json.loads(json_text(data), parse_constant=pytest.fail)


def test_every_field_is_kept_exactly():
    tree = rich_tree()
    tree.nodes.threshold[np.flatnonzero(~np.isnan(tree.nodes.threshold))[-1]] = np.inf
    again = tree_from_json(through_text(tree_to_json(tree)))
    for field in fields(Nodes):
        np.testing.assert_array_equal(*(getattr(t.nodes, field.name) for t in (again, tree)), strict=True)
    for new, old in zip(*((*t.inputs, t.target.attribute) for t in (again, tree)), strict=True):
        assert (new.name, new.kind, new.spelling, new.recipe) == (
            old.name,
            old.kind,
            old.spelling,
            old.recipe,
        )
        pd.testing.assert_index_equal(new.labels, old.labels)
    np.testing.assert_array_equal(again.target.class_weights, tree.target.class_weights)
    np.testing.assert_array_equal(again.target.error_costs, tree.target.error_costs)
    assert (again.costs, again.notes) == (tree.costs, tree.notes)


@pytest.mark.parametrize(
    "value",
    [
        dt.Settings(method="c45", max_depth=3, min_leaf=2.5, weights="w", balance=True),
        Costs({"a": Price(2, "lab", 1)}, "$", Mistakes(5, (("x", "y", 3),))),
        ColumnChoices(Role.IGNORED, Recipe(Kind.NUMBER, ("-1",), (0.1,), (("a", "b"),), ("b",))),
        RowFilter((Condition("age", Operator.BETWEEN, ("1", "5")),), match_any=True),
        ReadOptions(sheet=2, missing=("NA",), kinds={"zip": Kind.TEXT}),
    ],
)
def test_values_come_back_equal(value):
    assert from_json(type(value), through_text(to_json(value))) == value


@pytest.mark.parametrize("data", [{"seed": "1"}, {"seed": -1}, {"colour": 1}, {"method": "x"}, []])
def test_bad_values_are_damage(data):
    with pytest.raises(Damaged):
        from_json(dt.Settings, data)


@pytest.mark.parametrize(
    "answers",
    [[True, False], [3, 7], [0.5, 2.0], ["1", "true"], pd.to_datetime(["2020-01-01", "2021-05-05"]).tolist()],
)
def test_labels_keep_their_type(tmp_path, answers):
    frame = pd.DataFrame({"x": [0.5, 1.5] * 5, "y": answers * 5})
    tree = dt.fit(frame, "y", prune="none")
    save_tree(tree, tmp_path / "tree.json")
    np.testing.assert_array_equal(
        load_tree(tmp_path / "tree.json").predict(frame), tree.predict(frame), strict=True
    )


@pytest.mark.parametrize("make", [lambda: chain(2000), lambda: random_tree(5000, most_branches=4), rich_tree])
def test_a_loaded_tree_reads_the_same(tmp_path, make):
    tree = make()
    save_tree(tree, tmp_path / "tree.json")
    assert str(load_tree(tmp_path / "tree.json")) == str(tree)


def test_whole_labels_of_version_1_stay_numbers(tmp_path):
    old = '"label_type": "text",\n    "labels": ["no", "yes"]'
    text = VERSION_1.read_text().replace(old, '"label_type": "number", "labels": [0.5, 2]')
    (tmp_path / "tree.json").write_text(text)
    assert repr(load_tree(tmp_path / "tree.json").classes) == "[0.5, 2.0]"


def test_a_new_field_with_a_default_needs_no_code():
    @dataclass(frozen=True)
    class Later(Recipe):
        prices: tuple[Price, ...] = ()

    assert from_json(Later, through_text(to_json(Recipe(order=("a",))))) == Later(order=("a",))
    assert from_json(Later, through_text(to_json(Later(prices=(Price(2),))))).prices == (Price(2),)


def test_only_needed_labels_are_listed(tmp_path):
    inputs = [category("who", "Ann", "Bob"), category("code", "secret", "a", "A", "b"), number("x")]
    tree = made(inputs, category("y", "no", "yes"), [(1, [[3], [1]]), [1, 0], [0, 1]])
    save_tree(tree, tmp_path / "tree.json")
    again, rows = load_tree(tmp_path / "tree.json"), pd.DataFrame({"code": ["secret", "a", "A", "b", "B"]})
    assert [each.labels.tolist() for each in again.inputs] == [[], ["a", "A", "b"], []]
    assert again.predict(rows).tolist() == tree.predict(rows).tolist()


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_file_of_every_version_opens_for_good(version):
    path = VERSION_1.with_name(f"tree-version-{version}.json")
    tree = load_tree(path)
    assert tree.predict(golf()).tolist() == golf().play.tolist()
    assert tree.cost_of(golf())[:3].tolist() == [3, 3, 1]
    assert is_saved_tree(path)
    assert not is_saved_tree(__file__ + ".absent")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace('"version": 1', f'"version": {VERSION + 1}'), "newer"),
        (lambda text: text.replace('"renames"', '"renamed"'), "unknown entry 'renamed'"),
        (lambda text: text.replace('"percent": false', '"percent": 0'), "Expected `bool`.*spelling.percent"),
        (lambda text: text[:500], "cut short"),
        (lambda text: "[" * 100_000 + text, "cut short"),
        (lambda text: "a,b\n1,2\n", "not a saved tree"),
        (lambda text: text.replace("sunny", r"\ud800"), "not valid text"),
    ],
)
def test_a_bad_file_gets_its_cause(tmp_path, change, message):
    (tmp_path / "tree.json").write_text(change(VERSION_1.read_text()))
    with pytest.raises(dt.DataError, match=message):
        load_tree(tmp_path / "tree.json")


ODD_VALUES = [None, True, -2, -1, 0, 1, 2, 3, 99, 2**31, 10**400, 0.5, 1e308, -1e18, "", "Infinity", "date"]
ODD_VALUES += ["number", "category", "integer", "%d%Y", float("nan"), [], {}, [[]], [1.5], ["x"]]


def mutate(data, chance):
    holder = data
    while True:
        key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        key = "nodes" if holder is data and chance.random() < 0.4 else key
        if not (holder[key] and isinstance(holder[key], dict | list) and chance.random() < 0.93):
            break
        holder = holder[key]
    if chance.random() < 0.1:
        del holder[key]
    else:
        holder[key] = chance.choice(ODD_VALUES)


@pytest.mark.parametrize("classes", [3, 0])
def test_a_mutated_file_is_refused_or_works(tmp_path, classes):
    rows = mixed(60, classes=classes, missing=0.2)
    text = tree_text(rich_tree() if classes else dt.fit(rows, "y", prune="none", missing="fractional"))
    chance, table, refused = random.Random(0), dt.Table.from_frame(rows), 0
    for _ in range(400):
        data = json.loads(text)
        mutate(data, chance)
        (tmp_path / "tree.json").write_text(json.dumps(data))
        try:
            tree = load_tree(tmp_path / "tree.json")
            assert len(tree.predict(table)) == len(rows)
            assert tree.rule(len(tree) - 1)
        except dt.DataError:
            refused += 1
    assert 200 < refused < 400
