from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import dtengine as dt
from dtengine.edit.update import update_tree
from dtengine.project.project import Project
from dtengine.project.saved_project import load_project, save_project
from dtengine.settings import Settings


def loans(n=600, seed=0):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame({name: random.integers(0, 100, n) for name in ("debt", "age", "income")})
    risk = (rows.debt > 60) * 0.6 + (rows.age < 30) * 0.35
    return rows.assign(status=np.where(random.random(n) < risk, "bad", "good"))


def actions_of(tree, rows):
    return np.array(tree.actions)[tree.apply(rows)]


@pytest.fixture
def editor():
    """Leaves: 2 and 3 have low debt, 5 and 6 high debt; 2 and 5 are the young."""
    editor = dt.shape(loans(), "status", method="cart").bare_root().split(0, "debt", at=60)
    editor = editor.split(2, "age", at=29).split(1, "age", at=29)
    return editor.with_actions({2: "Refer", 5: "Decline", 6: "Call"}, otherwise="Accept")


def test_apply_gives_the_leaf(editor):
    rows = loans(seed=1)
    expected = np.where(rows.debt > 60, 5, 2) + (rows.age > 29)
    assert editor.tree.apply(rows).tolist() == expected.tolist()


def test_an_inner_node_names_its_leaves_and_the_rest_keep_theirs(editor):
    tree = editor.tree.with_actions({5: "Ask", 4: "Decline"})
    assert [tree.actions[leaf] for leaf in (2, 3, 5, 6)] == ["Refer", "Accept", "Ask", "Decline"]
    assert editor.tree.actions[5] == "Decline"
    assert tree.with_actions({}, otherwise="").actions == ()


@pytest.mark.parametrize("actions", [{7: "No"}, {-1: "No"}, {"2": "No"}, {2: 1}, ["No"]])
def test_bad_actions_are_refused(editor, actions):
    with pytest.raises(dt.DataError):
        editor.tree.with_actions(actions)


def test_children_inherit_and_other_leaves_keep_theirs(editor):
    rows = loans()
    for edited in (editor.grow(2, levels=2), editor.split(3, "income", at=50), editor.rebuild(min_leaf=3)):
        assert actions_of(edited.tree, rows).tolist() == actions_of(editor.tree, rows).tolist()


def test_a_merged_node_takes_the_action_of_most_of_its_rows(editor):
    tree = editor.prune(1).tree
    assert [tree.actions[leaf] for leaf in (1, 3, 4)] == ["Accept", "Decline", "Call"]


def test_a_moved_threshold_keeps_the_actions_below_it(editor):
    assert editor.split(0, "debt", at=55).tree.actions == editor.tree.actions


@pytest.mark.parametrize("how", ["refresh", "rebuild"])
def test_new_rows_keep_the_actions(editor, how):
    update = update_tree(editor.tree, loans(), loans(200, seed=2), how, method="cart")
    assert actions_of(update.tree, loans()).tolist() == actions_of(editor.tree, loans()).tolist()


def test_a_saved_tree_keeps_its_actions(editor, tmp_path):
    dt.save_tree(editor.tree, tmp_path / "tree.json")
    assert dt.load_tree(tmp_path / "tree.json").actions == editor.tree.actions


def test_a_project_gets_its_actions_back_after_shrinking_and_saving(tmp_path):
    project = Project(loans(), "status", settings=Settings(method="cart", prune="none", max_depth=3))
    first = replace(project, model=project.spec.build(project.table), validated=True)
    leaves = np.flatnonzero(first.tree().shape.is_leaf)
    named = first.with_actions({leaf: f"Action {leaf}" for leaf in leaves}).after(first)
    assert named.validated and len(leaves) > 2
    stump = dt.shape(loans(), "status", method="cart", max_depth=1).model
    shrunk = replace(named, model=stump).acting(named).after(named)
    assert shrunk.tree().n_leaves == 2 and all(shrunk.tree().actions)
    save_project(shrunk, tmp_path / "loans.branchwork")
    opened = load_project(tmp_path / "loans.branchwork")
    assert opened.tree().actions == shrunk.tree().actions
    assert opened.spec.build(opened.table).tree.actions == named.tree().actions
    assert replace(opened.spec, target="age").build(opened.table).tree.actions == ()
