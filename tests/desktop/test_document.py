import threading
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from desktop.document.edits import set_setting, set_target
from desktop.document.figures import phrases
from desktop.document.state import Focus
from dtengine.data.kinds import Role
from dtengine.data.steps.dataset import Dataset
from dtengine.project.preparing import with_column_names, with_role
from dtengine.tree.nodes import Cut


@pytest.fixture
def first(opened):
    return opened("penguins")


def test_opening_builds_and_validates_without_an_undo_step(document, first):
    assert first.model.tree is document.tree
    assert first.validation.accuracy > first.validation.majority_accuracy
    assert not document.history.canUndo()
    assert not document.is_dirty


def test_the_status_lines_figures_are_worked_out_off_the_windows_thread(document, opened, monkeypatch):
    scorecard, threads = type(opened("penguins").validation.scorecard), set()
    plain = scorecard.phrases

    def watched(self, tree, found):
        threads.update([threading.current_thread()] if found else [])
        return plain(self, tree, found)

    monkeypatch.setattr(scorecard, "phrases", watched)
    state = opened("heart")
    assert phrases(state.model.tree, state.validation) == plain(
        state.validation.scorecard, state.model.tree, state.validation
    )
    assert threads and threading.main_thread() not in threads


def test_undo_and_redo_swap_whole_states_and_compute_nothing(document, first, settle):
    document.edit("Depth", set_setting("max_depth", 1))
    settle()
    second = document.state
    assert (second.model.tree.depth, document.is_dirty) == (1, True)
    document.undo()
    assert document.state is first
    assert not document.is_dirty
    document.redo()
    assert document.state is second
    assert document.jobs.idle


def test_quick_edits_all_count_in_order_and_a_refused_one_is_skipped(document, first, settle):
    messages = []
    document.refused.connect(messages.append)
    for name, value in [("max_depth", 1), ("seed", 4), ("folds", 1), ("max_depth", 2)]:
        document.edit(name, set_setting(name, value))
    settle()
    assert document.state.settings.chosen() == {"max_depth": 2, "seed": 4}
    assert document.history.count() == 3
    assert len(messages) == 1
    assert "folds" in messages[0]


def test_moves_of_one_slider_are_one_step(document, first, settle):
    for name, value in [("max_depth", 1), ("max_depth", 2), ("max_depth", 3), ("seed", 1)]:
        document.edit(name, set_setting(name, value), merge=True)
    settle()
    document.undo()
    settle()
    assert document.state.settings.chosen() == {"max_depth": 3}
    assert document.state.model.settings.max_depth == 3
    document.undo()
    assert document.state is first


def test_an_edit_that_changes_nothing_is_no_step(document, first, settle):
    document.edit("Same", set_target("species"))
    document.edit("Same", set_setting("method", "auto"))
    settle()
    assert document.state is first


def test_undo_takes_back_an_edit_that_has_not_arrived(document, first, settle):
    release = threading.Event()
    document.edit("Slow", lambda state, _: release.wait() and state.with_spec(target="sex"))
    document.undo()
    release.set()
    settle()
    assert document.state is first


def test_the_old_tree_stays_until_the_new_one_is_built_and_after_a_cancel(document, first, settle):
    document.history.add("Predict sex", first.with_spec(target="sex").after(first), merge=False)
    assert document.is_building
    document.jobs.cancel()
    settle()
    assert (document.state.model, document.built, document.is_building) == (None, first, False)
    document.build()
    settle()
    assert document.tree.target.name == "sex"
    assert document.history.count() == 1


def test_an_edit_with_its_own_tree_keeps_it_and_is_validated_anew(document, first, settle):
    smallest = replace(
        first.model, tree=first.model.tree.pruned(np.ones(len(first.model.tree), bool), Cut.NONE)
    )
    document.edit("Prune", lambda state, _: replace(state, model=smallest))
    settle()
    assert document.state.model is smallest
    assert document.state.validation not in (None, first.validation)


def test_a_new_target_lets_go_of_settings_that_suited_the_old(document, first, settle):
    document.edit("Gini", set_setting("criterion", "gini"))
    document.edit("Weights", set_setting("weights", "body mass (g)"))
    document.edit("Predict", set_target("body mass (g)"))
    settle()
    assert document.state.model.settings.criterion == "variance"


def test_a_selection_lasts_only_while_the_node_means_the_same(document, first, settle):
    document.edit("Method", set_setting("method", "cart"))
    settle()
    document.select_node(1)
    document.edit("Depth", set_setting("max_depth", 2))
    settle()
    assert document.selected_node == 1
    document.edit("Predict", set_target("sex"))
    settle()
    assert document.selected_node is None


def test_a_quick_tree_shows_until_the_search_is_done(document, first, settle):
    shown = []
    document.changed.connect(lambda: shown.append((document.shows_quick_tree, document.tree.target.name)))
    document.edit("Predict", set_target("sex"))
    settle()
    assert list(dict.fromkeys(shown))[-2:] == [(True, "sex"), (False, "sex")]
    assert document.tree is document.state.model.tree


def test_a_focus_lasts_only_as_long_as_its_table(document, first, settle):
    document.set_focus(Focus("ten", first.table.take(np.arange(10))))
    document.edit("Depth", set_setting("max_depth", 2))
    settle()
    assert len(document.rows) == 10
    document.edit(
        "Filter", lambda state, _: replace(state, dataset=Dataset(state.table.take(np.arange(200))))
    )
    settle()
    assert (document.focus, len(document.rows)) == (None, 200)


@pytest.mark.parametrize("predict", [set_target("sex"), partial(with_role, "sex", Role.TARGET)])
def test_a_column_that_an_edit_on_its_way_takes_away_cannot_be_predicted(document, first, settle, predict):
    messages = []
    document.refused.connect(messages.append)
    document.edit("Rename", partial(with_column_names, {"sex": "gender"}))
    document.edit("Predict", predict)
    settle()
    assert document.state.target == first.target and "gender" in document.state.table
    assert len(messages) == 1 and "no column named “sex”" in messages[0]
