"""The default method's search."""

from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dtengine as dt
from dtengine.costs.prices import as_costs
from dtengine.evaluation.validation import validate
from dtengine.grow.full_tree import grow_trees
from dtengine.grow.problem import Problem
from dtengine.grow.tally import recounted
from dtengine.learners.distilled import learner
from dtengine.learners.distilled.aims import telling_leaves
from dtengine.learners.fit import build, build_quickly
from dtengine.progress import SILENT
from dtengine.prune.merge import merge_alike
from dtengine.prune.path import PruningPath
from tests.tables import mixed


@pytest.mark.parametrize("inputs", ["bits", "words", "numbers"])
@pytest.mark.parametrize("seed", [0, 1])
def test_the_xor_of_two_columns_among_twenty_of_noise(inputs, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(2000, 22)) if inputs == "numbers" else rng.integers(0, 2, (2000, 22))
    frame = pd.DataFrame(x.astype(str) if inputs == "words" else x).assign(y=(x[:, 5] > 0.2) ^ (x[:, 11] > 0))
    tree = dt.fit(frame, "y")
    assert (tree.n_leaves, tree.tested) == (4, ["5", "11"])
    assert not tree.nodes.locked.any()


def test_a_pair_is_found_below_an_ordinary_first_split():
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (1500, 15)))
    tree = dt.fit(frame.assign(y=frame[0] | (frame[5] ^ frame[11])), "y", aim="classes")
    assert (tree.n_leaves, tree.split_at(0).attribute.name) == (5, "0")


@pytest.mark.parametrize("max_depth", [None, 3, 5])
def test_a_pair_that_saves_no_errors_brings_no_noise_with_it(max_depth):
    rng = np.random.default_rng(1)
    x = rng.integers(0, 2, (3000, 12))
    frame = pd.DataFrame(x).assign(y=rng.random(3000) < np.where(x[:, 0], 0.995, 0.45 * (x[:, 5] ^ x[:, 11])))
    assert learner.hidden_pairs(Problem.of(frame, "y", dt.Settings(aim="classes")), SILENT)
    assert dt.fit(frame, "y", aim="classes", max_depth=max_depth).n_leaves <= 4


def test_a_path_is_continued_even_where_a_leaf_costs_nothing():
    problem = Problem.of(mixed(300, 0, 2), "y", dt.Settings(aim="classes")).with_settings_fixed()
    path = PruningPath(grow_trees([problem])[0])
    assert learner.continued(path, 0.0, problem, SILENT).at(0).n_leaves == path.at(0).n_leaves


@pytest.mark.parametrize("classes", [0, 2])
def test_it_beats_the_greedy_tree_on_unseen_rows(classes):
    errors = np.zeros(2)
    for seed in range(5):
        frame = mixed(3200, seed, classes, missing=0.03)
        for search in (False, True):
            said, truth = dt.fit(frame[:200], "y", search=search).predict(frame[200:]), frame.y[200:]
            errors[int(search)] += np.mean(said != truth if classes else (said - truth) ** 2)
    assert errors[1] < 0.95 * errors[0]


@settings(max_examples=12)
@given(st.integers(0, 1000), st.sampled_from([0, 2, 5]), st.sampled_from([0, 0.3]))
def test_every_count_is_of_real_rows_and_every_rule_is_true(seed, classes, missing):
    frame = mixed(120, seed, classes, missing)
    tree, table = dt.fit(frame, "y"), dt.Table.from_frame(frame)
    assert tree.counts.min() >= 1
    for node in range(len(tree)):
        holds = np.ones(len(frame), bool)
        for condition in tree.conditions(node):
            column = table[condition.attribute.name]
            holds &= condition.holds(column.values) & (condition.shows_missing | ~column.missing)
        assert holds.sum() == tree.counts[node]


def test_the_seed_alone_decides_the_tree(monkeypatch):
    trees = []
    for threads, seed in ((1, 0), (5, 0), (5, 1)):
        monkeypatch.setenv("BRANCHWORK_THREADS", str(threads))
        trees.append(str(dt.fit(mixed(500, classes=3), "y", seed=seed)))
    assert trees[0] == trees[1] != trees[2]


def test_noise_mostly_gives_a_single_leaf():
    shuffled = [mixed(600).assign(y=np.random.default_rng(seed).choice(["a", "b"], 600)) for seed in range(7)]
    assert np.median([dt.fit(frame, "y").n_leaves for frame in shuffled]) == 1


def test_a_quick_tree_stands_in_only_for_a_search():
    frame = mixed(300)
    assert build_quickly(frame, "y", dt.Settings()).tree.counts[0] == 300
    assert build_quickly(frame, "y", dt.Settings(method="cart")) is None
    assert build_quickly(frame, "y", dt.Settings(prune="chi2")) is None


def test_a_models_folds_are_searched_once_and_give_the_same_figures():
    asked = mixed(400, 3, missing=0.05), "y", dt.Settings()
    model = build(*asked)
    first = validate(*asked, model=model)
    with mock.patch.object(learner, "_search_anew", side_effect=AssertionError):
        again = validate(*asked, model=model)
        smaller = validate(*asked[:2], dt.Settings(leaves=2), model=model)
    assert again.decisions.tolist() == first.decisions.tolist() == validate(*asked).decisions.tolist()
    assert smaller.accuracy == validate(*asked[:2], dt.Settings(leaves=2)).accuracy


def test_the_size_curve_needs_no_search_beyond_those_of_validation():
    asked = mixed(400, 3), "y", dt.Settings()
    model = build(*asked)
    found = validate(*asked, model=model)
    with mock.patch.object(learner, "_search_anew", side_effect=AssertionError):
        curve = learner.Distilled().size_curve(Problem.of(*asked).remembering(model.searches), SILENT)
    assert curve.validated[curve.nearest(model.tree.n_leaves)] == pytest.approx(1 - found.accuracy, abs=0.04)


@pytest.mark.parametrize("classes", [0, 2])
def test_a_very_large_table_is_searched_on_a_sample_and_counted_in_full(monkeypatch, classes):
    monkeypatch.setattr(learner, "_MOST_ROWS", 500)
    monkeypatch.setattr(learner, "ENOUGH_HELD_OUT", 100)
    frame = mixed(3000, 1, classes)
    with mock.patch.object(learner, "_search_anew", wraps=learner._search_anew) as search:
        tree = dt.fit(frame, "y", task="classification" if classes else None)
    assert len(search.call_args.args[0]) == 500 and tree.n_leaves > 2
    reached = np.bincount(tree.route(frame).leaf, minlength=len(tree))
    assert (reached == tree.counts)[tree.shape.is_leaf].all()


@pytest.mark.parametrize("change", [{"smooth": lambda f: -f.smooth}, {"y": lambda f: f.y[::-1].to_numpy()}])
def test_searches_of_other_values_are_not_reused(change):
    frame = mixed(400, 3)
    model, other = build(frame, "y", dt.Settings()), (frame.assign(**change), "y", dt.Settings())
    validate(frame, "y", dt.Settings(), model=model)
    assert validate(*other, model=model).estimates.tolist() == validate(*other).estimates.tolist()


@pytest.mark.parametrize("seed", range(4))
def test_telling_leaves_equal_those_left_by_merging(seed):
    problem = Problem.of(mixed(300, seed, 3), "y", dt.Settings())
    [grown] = grow_trees([problem])
    few = problem.part(np.arange(seed, 300, 2))
    path = PruningPath(problem.tree(grown.nodes))
    merged = [merge_alike(recounted(path.at(price), few)) for price in path.steps()]
    with_rows = [np.count_nonzero(tree.counts[tree.shape.is_leaf]) for tree in merged]
    assert telling_leaves(few, path).tolist() == with_rows


def test_the_root_is_the_input_that_gains_most_where_the_order_hardly_matters():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"wide": rng.random(1500) < 0.7, "narrow": rng.random(1500) < 0.3, "x": rng.random(1500)}
    )
    frame["y"] = (frame.wide & frame.narrow) ^ (rng.random(1500) < 0.05)
    for seed in range(3):
        assert dt.fit(frame, "y", seed=seed).split_at(0).attribute.name == "narrow"


def test_a_rare_class_that_can_be_told_is_found():
    frame = pd.DataFrame(np.random.default_rng(0).random((3000, 6)), columns=list("abcdef"))
    frame["y"] = (frame.a > 0.8) & (frame.b > 0.8) & (frame.c > 0.8)
    assert sorted(dt.fit(frame, "y").tested) == ["a", "b", "c"]


def test_priced_mistakes_give_fewer_leaves_than_cross_validation_alone():
    frame, costs = mixed(6000, 3), {("c0", "c1"): 2.5}
    worthwhile, lowest = (dt.fit(frame, "y", error_cost=costs, search=search) for search in (None, False))
    assert 1 < worthwhile.n_leaves < lowest.n_leaves


@pytest.mark.parametrize(
    ("asked", "costs"),
    [
        ({"balance": True}, None),
        ({"min_leaf": 30}, None),
        ({"min_support": 0.1, "aim": "rates"}, None),
        ({"max_depth": 2}, None),
        ({"cost_cap": 5, "aim": "rates"}, dt.Costs({"smooth": dt.Price(9), "size": dt.Price(4)})),
        ({}, as_costs(None, {("c0", "c1"): 3})),
        ({}, as_costs({"smooth": 9}, 200)),
    ],
)
def test_it_searches_within_whatever_the_user_asks_for(asked, costs):
    model = build(mixed(400), "y", dt.Settings(**asked), costs)
    tree, least = model.tree, max(asked.get("min_leaf", 1), 400 * asked.get("min_support", 0))
    assert model.searches and tree.n_leaves > 1 and tree.counts.min() >= least
    assert tree.depth <= asked.get("max_depth", 99) and tree.costs_to_reach.max() <= asked.get("cost_cap", 99)


def test_it_searches_around_locked_nodes():
    frame = mixed(400)
    edited = dt.shape(frame, "y").bare_root().split(0, "count", at=3).unlock(2).rebuild()
    tree = edited.tree
    assert edited.model.searches and (tree.split_at(0).attribute.name, tree.split_at(0).threshold) == (
        "count",
        3,
    )
    assert tree.shape.children(0) == [1, 2] and tree.n_leaves > 3
    assert np.flatnonzero(tree.nodes.locked).tolist() == [0, 1]


def test_noisy_leaves_have_several_rows_and_no_certainty():
    frame = mixed(900, classes=3)
    tree = dt.fit(frame, "y")
    assert (
        tree.counts.min() >= 4 and 0 < tree.predict_proba(frame).min() < tree.predict_proba(frame).max() < 1
    )
    assert (tree.decisions == tree.nodes.stats.argmax(axis=1))[tree.confidences > 0.5].all()
    assert dt.fit(mixed(1500, classes=0), "y").counts.min() >= 5
    assert dt.fit(frame, "y", method="id3").predict_proba(frame).max() == 1


@pytest.mark.parametrize("classes", [0, 2, 5])
def test_a_survey_with_a_few_cell_weights_gives_a_whole_tree(classes):
    """Sides of equal weight are then common, and their sums differ by rounding."""
    frame = mixed(200, classes=classes)
    for seed in range(6):
        weights = np.random.default_rng(seed).choice([0.1, 0.2, 0.3, 0.7], len(frame))
        tree = dt.fit(frame.assign(w=weights), "y", weights="w")
        assert tree.counts[tree.shape.is_leaf].sum() == pytest.approx(tree.counts[0])
        assert tree.n_leaves > 1 and tree.counts.min() > 0
