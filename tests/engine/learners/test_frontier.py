from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import dtengine as dt
from dtengine.costs.prices import as_costs
from dtengine.errors import Cancelled
from dtengine.evaluation.validation import validate
from dtengine.learners.budget import nested
from dtengine.progress import Progress
from tests import tables

PRICES = {
    "smooth": dt.Price(40, "lab", 30),
    "skewed": dt.Price(13, "lab", 3),
    "count": dt.Price(1),
    "colour": dt.Price(2),
    "size": dt.Price(5),
    "day": dt.Price(0.5),
}


@pytest.fixture(scope="module")
def frame():
    return tables.mixed(1200, missing=0.05)


@pytest.fixture(scope="module")
def frontier(frame):
    return dt.cost_frontier(frame, "y", PRICES)


def test_each_point_is_dearer_and_better_than_the_last_and_beats_the_rest(frontier):
    assert len(frontier) > 2
    assert (frontier[0].cost, frontier[0].tree.n_leaves) == (0, 1)
    assert all(a.cost < b.cost and a.accuracy < b.accuracy for a, b in pairwise(frontier))
    assert frontier.beaten
    assert all(frontier.within(point.cost).accuracy >= point.accuracy for point in frontier.beaten)


def test_costs_are_those_of_the_trees(frontier, frame):
    for point in (*frontier, *frontier.beaten[::9]):
        paid = point.tree.cost_of(frame)
        assert (point.cost, point.highest_cost) == pytest.approx((paid.mean(), paid.max()))


def test_accuracy_holds_on_new_rows(frontier):
    new = tables.mixed(20_000, seed=1, missing=0.05)
    gaps = [point.accuracy - (point.tree.predict(new) == new.y).mean() for point in frontier]
    assert -0.04 < np.mean(gaps) < 0.025


def test_with_a_shuffled_target_the_best_point_is_no_better_than_guessing():
    frame, excess = tables.mixed(1100), []
    for seed in range(6):
        frame["y"] = np.random.default_rng(seed).permutation(["a"] * 605 + ["b"] * 495)
        excess.append(dt.cost_frontier(frame, "y", PRICES, min_leaf=5)[-1].accuracy - 0.55)
    assert np.mean(excess) < 0.005


@pytest.mark.parametrize("scale", [1e-4, 137.5])
def test_the_currency_makes_no_difference(frontier, frame, scale):
    scaled = dt.cost_frontier(frame, "y", dt.Costs(PRICES).in_units_of(1 / scale))
    assert [str(point.tree) for point in scaled] == [str(point.tree) for point in frontier]
    assert [point.accuracy for point in scaled] == [point.accuracy for point in frontier]
    assert [point.cost / scale for point in scaled] == pytest.approx([point.cost for point in frontier])


def test_a_budget_gives_the_best_tree_within_it(frontier, frame):
    assert all(frontier.within(frontier.budget_for(point)) is point for point in frontier)
    assert frontier.within(frontier[2].cost * 0.999) is frontier[1]
    assert str(dt.fit(frame, "y", costs=PRICES, cost_budget=frontier[2].cost)) == str(frontier[2].tree)
    with pytest.raises(dt.DataError, match="budget"):
        frontier.within(-1)


def test_limits_hold_for_every_tree(frame):
    capped = dt.cost_frontier(frame, "y", PRICES, cost_cap=43, max_leaves=6)
    assert all(point.highest_cost <= 43 and point.tree.n_leaves <= 6 for point in (*capped, *capped.beaten))
    assert "smooth" in capped[-1].tree.tested


def test_the_trade_in_words(frontier):
    cheap, best = replace(frontier[0], cost=22, accuracy=0.8), replace(frontier[1], cost=100, accuracy=0.812)
    two = replace(frontier, points=(cheap, best))
    assert two.trade(cheap) == "1.2 points less accurate, 78% cheaper"
    assert two.trade(replace(cheap, cost=0.01)).endswith("99.9% cheaper")
    assert two.trade(replace(best, cost=150)) == "About as accurate, 50% dearer"
    assert two.trade(best) == "The most accurate tree"
    assert frontier.to_frame(beaten=True).unbeaten.sum() == len(frontier.to_frame()) == len(frontier)


def test_a_number_is_scored_by_the_variance_explained():
    frontier = dt.cost_frontier(tables.mixed(1100, classes=0), "y", PRICES)
    new = tables.mixed(5000, seed=1, classes=0)
    explained = 1 - ((frontier[-1].tree.predict(new) - new.y) ** 2).mean() / new.y.var()
    assert frontier.measure.name == "variance explained"
    assert frontier[0].accuracy == pytest.approx(0, abs=0.01)
    assert frontier[-1].accuracy == pytest.approx(explained, abs=0.06)


def test_uneven_error_costs_weigh_the_accuracy():
    frame = pd.DataFrame({"x": [0] * 40, "y": ["well"] * 30 + ["ill"] * 10})
    costs = as_costs({"x": 1}, {("ill", "well"): 9})
    [point] = frontier = dt.cost_frontier(frame, "y", costs)
    # Calling all ill costs 30, of the 30 + 90 that getting every row wrong would.
    assert (frontier.measure.name, point.accuracy) == ("cost-weighted accuracy", 0.75)
    assert validate(frame, "y", dt.Settings(), costs).frontier_accuracy == 0.75


def test_free_tests_tiny_tables_and_cancelling():
    [free] = dt.cost_frontier(tables.two_letters(10), "differ", {"first": 0})
    assert (free.cost, free.accuracy) == (0, 1)
    assert dt.cost_frontier(tables.golf()[:3], "play", {"outlook": 1})[0].cost == 0
    with pytest.raises(dt.DataError, match="fewer than 3 rows"):
        dt.cost_frontier(tables.golf()[:2], "play", {"outlook": 1})
    progress = Progress(lambda done, _: done > 0.3 and progress.cancel())
    with pytest.raises(Cancelled):
        dt.cost_frontier(tables.golf(), "play", {"outlook": 1}, progress=progress)


def test_one_cost_for_every_mistake_does_not_move_the_frontier():
    heart = dt.sample("heart")
    plain, priced = (
        dt.cost_frontier(heart.table(), heart.target, heart.costs(), error_cost=each) for each in (None, 1000)
    )
    assert [(p.cost, p.accuracy) for p in plain] == [pytest.approx((p.cost, p.accuracy)) for p in priced]


@pytest.mark.parametrize("target", ["y", "smooth"])
def test_a_held_out_third_gives_the_line_that_nested_folds_give(target, monkeypatch):
    frame = tables.mixed(12_000)
    prices = {name: price for name, price in PRICES.items() if name not in (target, "skewed")}
    by_folds = dt.cost_frontier(frame, target, prices)
    monkeypatch.setattr(nested, "_NESTED_UP_TO", 0)
    by_third = dt.cost_frontier(frame, target, prices)
    for budget in (0, 5, 20, 100):
        assert by_third.within(budget).accuracy == pytest.approx(by_folds.within(budget).accuracy, abs=0.025)
