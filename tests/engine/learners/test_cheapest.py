import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import dtengine as dt
from dtengine.costs.mistakes import Mistakes
from dtengine.grow.problem import Problem
from dtengine.grow.tally import tally
from dtengine.learners.fit import build
from dtengine.prune.bottom_up import best_leaves, prune_by_loss
from dtengine.tree.nodes import Cut
from tests import tables

PRICES = {"smooth": 40, "skewed": 3, "count": 1, "colour": 2, "size": 5, "day": 0}


def total(tree, frame, error_cost):
    return tree.cost_of(frame).mean() + error_cost * (tree.predict(frame) != frame.y).mean()


def test_pruning_many_ways_at_once_equals_one_at_a_time():
    tree = dt.fit(tables.mixed(150), "y", method="id3")
    losses = np.random.default_rng(0).random((8, len(tree))) * tree.counts**1.2
    for leaves, own in zip(best_leaves(tree, losses), losses, strict=True):
        plain = prune_by_loss(tree, own, Cut.NONE)
        assert tree.nodes.stats[leaves].tolist() == plain.nodes.stats[plain.shape.is_leaf].tolist()


@pytest.mark.parametrize("rows", [300, 2500])
def test_dearer_mistakes_buy_more_tests_and_pay_off_on_new_rows(rows):
    training, new = tables.mixed(rows), tables.mixed(4000, seed=1)
    trees = [dt.fit(training, "y", costs=PRICES, error_cost=each) for each in (1, 60, 5000)]
    assert trees[0].cost_of(new).max() == 0
    assert "smooth" not in trees[1].tested
    assert "smooth" in trees[2].tested
    assert total(trees[1], new, 60) < 0.5 * 60
    assert total(trees[2], new, 5000) < 0.3 * 5000


def test_real_detail_is_not_smoothed_away():
    rows = [(*bits, "odd" if sum(bits[:2]) % 2 else "even") for bits in itertools.product([0, 1], repeat=3)]
    frame = pd.DataFrame(rows * 12, columns=["a", "b", "dear", "y"])
    tree = dt.fit(frame, "y", costs={"a": 1, "b": 2, "dear": 50}, error_cost=100)
    assert total(tree, frame, 100) == 3


@pytest.mark.parametrize("scale", [0.001, 137.5])
def test_the_currency_makes_no_difference(scale):
    frame = tables.mixed(200)
    scaled = {name: price * scale for name, price in PRICES.items()}
    first = dt.fit(frame, "y", costs=PRICES, error_cost=400)
    assert str(dt.fit(frame, "y", costs=scaled, error_cost=400 * scale)) == str(first)


@pytest.mark.parametrize("missing", ["learned", "fractional"])
def test_limits_hold_and_counts_are_of_real_rows(missing):
    frame = tables.mixed(250, classes=3, missing=0.1)
    limits = {"cost_cap": 44, "min_leaf": 15, "max_depth": 3, "max_leaves": 5, "missing": missing}
    tree = dt.fit(frame, "y", costs=PRICES, error_cost=5000, **limits)
    assert 1 < tree.n_leaves <= 5
    assert tree.depth <= 3
    assert tree.costs_to_reach.max() <= 44
    assert tree.counts.min() >= 14.99
    assert tally(tree, Problem.of(frame, "y", dt.Settings())) == pytest.approx(tree.nodes.stats, abs=0.05)


def test_a_weight_that_the_user_set_is_used():
    frame = tables.mixed(200)
    assert (
        "smooth" not in dt.fit(frame, "y", costs=PRICES, error_cost=5000, cost_weight=10, max_depth=2).tested
    )


@pytest.mark.parametrize("settings", [{}, {"cost_budget": 50}])
def test_a_locked_split_stays_though_it_does_not_pay(settings):
    frame = tables.mixed(200)
    stump = build(frame[["count", "y"]], "y", dt.Settings(method="id3", max_depth=1))
    locked = replace(stump.tree, nodes=replace(stump.tree.nodes, locked=np.array([True, False, False])))
    costs = dt.Costs({"count": dt.Price(30)}, mistakes=Mistakes(10))
    tree = build(frame, "y", dt.Settings(**settings), costs, keep=replace(stump, tree=locked)).tree
    assert tree.split_at(0).threshold == locked.split_at(0).threshold
    assert tree.cost_of(frame).min() == 30
