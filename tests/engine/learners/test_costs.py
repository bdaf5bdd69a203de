"""Costs worked out by hand."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dtengine as dt
from dtengine.costs.mistakes import Mistakes
from dtengine.costs.prices import Costs, Price
from tests import tables

RULES = ["eg2", "cs_id3", "idx"]
UNPRUNED = {"method": "id3", "cost_weight": 0}


def both_needed():
    """Three rows in four are settled by `a`. The last needs `b` too."""
    rows = [("off", "off", "no"), ("off", "on", "no")] * 3 + [("on", "off", "maybe"), ("on", "on", "yes")]
    return pd.DataFrame(rows, columns=["a", "b", "y"])


def root(tree):
    return tree.split_at(0).attribute.name


def test_a_repeated_test_is_paid_once():
    frame = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6], "y": list("aabbaa")})
    tree = dt.fit(frame, "y", costs={"x": 5}, **UNPRUNED)
    assert tree.depth == 2
    assert tree.cost_of(frame).tolist() == [5] * 6


@pytest.mark.parametrize(("group", "second"), [("blood", 1), ("other", 8), ("", 8)])
def test_only_the_same_group_earns_a_discount(group, second):
    costs = {"a": Price(10, "blood", 2), "b": Price(8, group, 1)}
    tree = dt.fit(both_needed(), "y", costs=costs, **UNPRUNED)
    assert tree.cost_of(both_needed()).tolist() == [10] * 6 + [10 + second] * 2
    assert tree.mean_cost == 10 + second / 4


@pytest.mark.parametrize(("cap", "paid"), [(11, [10, 11]), (10.99, [10]), (9, [8]), (7, [0])])
def test_the_cap_counts_discounts(cap, paid):
    costs = {"a": Price(10, "blood", 5), "b": Price(8, "blood", 1)}
    tree = dt.fit(both_needed(), "y", costs=costs, cost_cap=cap, **UNPRUNED)
    assert np.unique(tree.cost_of(both_needed())).tolist() == paid


def test_the_cap_forgives_rounding():
    assert dt.fit(both_needed(), "y", costs={"a": 0.1, "b": 0.2}, cost_cap=0.3, **UNPRUNED).depth == 2


def test_the_prices_of_heart_cleveland(corpus):
    costs = dt.read_costs(corpus / "costs" / "heart-cleveland.csv")
    assert costs.total(["thalach", "thal", "thalach"]) == pytest.approx(103.90)
    assert costs.total(costs.prices) == pytest.approx(323.97)


@given(
    st.lists(st.tuples(st.integers(0, 9), st.sampled_from(["", "A", "B"])), min_size=6, max_size=6),
    st.sampled_from(["id3", "c45", "cart"]),
    st.sampled_from(RULES),
    st.none() | st.integers(0, 15),
)
def test_every_path_costs_the_sum_of_its_tests_and_keeps_the_cap(listed, method, rule, cap):
    frame = tables.mixed(80, missing=0.1)
    costs = Costs({name: Price(c, group, c / 4) for name, (c, group) in zip(frame, listed, strict=False)})
    tree = dt.fit(frame, "y", costs=costs, method=method, cost_rule=rule, cost_cap=cap, folds=2)
    paths = [tree.shape.path(node)[:-1] for node in range(len(tree))]
    plain = [costs.total(tree.split_at(step).attribute.name for step in path) for path in paths]
    assert tree.costs_to_reach.tolist() == pytest.approx(plain)
    assert cap is None or max(plain) <= cap


# Outlook gains 0.246750 and Humidity 0.151836. With Humidity at 1, Outlook wins below these prices.
@pytest.mark.parametrize(
    ("rule", "break_even"),
    [
        ("eg2", 2 * (2**0.246750 - 1) / (2**0.151836 - 1) - 1),
        ("cs_id3", (0.246750 / 0.151836) ** 2),
        ("idx", 0.246750 / 0.151836),
    ],
)
def test_each_rule_turns_at_its_own_price(rule, break_even):
    for factor, winner in ((0.99, "Outlook"), (1.01, "Humidity")):
        costs = {"Outlook": break_even * factor, "Humidity": 1, "Wind": 1, "Temperature": 1}
        assert (
            root(dt.fit(tables.tennis(), "PlayTennis", method="id3", costs=costs, cost_rule=rule)) == winner
        )
        ranking = dt.rank_attributes(tables.tennis(), "PlayTennis", costs=costs, cost_rule=rule)
        assert ranking.attribute[ranking.cost_weighted_gain.idxmax()] == winner


@pytest.mark.parametrize("rule", RULES)
def test_for_a_number_gain_is_the_share_of_variance(rule):
    rows = [(a, b, 200.0 * a + 100 * b) for a, b in itertools.product([False, True], repeat=2)]
    frame = pd.DataFrame(rows, columns=["a", "b", "y"])  # a removes 80% of the variance, and b 20%
    break_even = {"eg2": 2 * (2**0.8 - 1) / (2**0.2 - 1) - 1, "cs_id3": 16, "idx": 4}[rule]
    for factor, winner in ((0.99, "a"), (1.01, "b")):
        costs = {"a": break_even * factor, "b": 1}
        assert (
            root(dt.fit(frame, "y", method="id3", task="regression", costs=costs, cost_rule=rule)) == winner
        )


@pytest.mark.parametrize("rule", RULES)
def test_zero_costs_work_in_every_rule(rule):
    frame, settings = tables.tennis(), {"method": "id3", "cost_rule": rule}
    plain = str(dt.fit(frame, "PlayTennis", method="id3"))
    assert str(dt.fit(frame, "PlayTennis", costs=dict.fromkeys(frame.columns[:-1], 0), **settings)) == plain
    assert str(dt.fit(frame, "PlayTennis", costs={"Outlook": 99}, cost_weight=0, **settings)) == plain
    assert root(dt.fit(frame, "PlayTennis", costs={"Outlook": 99, "Humidity": 0}, **settings)) == "Humidity"


@pytest.mark.parametrize("rule", RULES)
def test_growing_prefers_what_is_paid_for_or_discounted(rule):
    frame = both_needed().assign(twin=lambda rows: rows.b)
    costs = {"a": Price(1, "blood", 1), "b": 8, "twin": Price(9, "blood", 1)}
    assert dt.fit(frame, "y", method="id3", costs=costs, cost_rule=rule).tested == ["a", "twin"]
    x = np.arange(6)
    frame = pd.DataFrame({"late": x > 3, "x": x, "y": list("aabbcc")})
    assert dt.fit(frame, "y", method="id3", costs={"x": 4, "late": 5}, cost_rule=rule).tested == ["x"]


@pytest.mark.parametrize(("miss", "called"), [(8, "well"), (10, "ill")])
def test_a_leaf_says_what_costs_least(miss, called):
    frame = pd.DataFrame({"x": [0] * 10, "y": ["well"] * 9 + ["ill"]})
    assert dt.fit(frame, "y", error_cost={("ill", "well"): miss}).predict(frame)[0] == called


@pytest.mark.parametrize("rows", [8, 400])
@pytest.mark.parametrize(("price", "leaves"), [(20, 2), (26, 1)])
def test_a_test_stays_only_where_it_saves_more_than_it_costs(rows, price, leaves):
    frame = pd.DataFrame({"x": ["p", "q", "q", "q"], "y": ["ill", "well", "well", "well"]})
    frame = pd.concat([frame] * (rows // 4), ignore_index=True)  # Guessing costs 100 / 4 per case.
    assert dt.fit(frame, "y", costs={"x": price}, error_cost=100).n_leaves == leaves


def test_error_costs_set_for_one_target_leave_another_alone():
    pairs = (("yes", "no", 50.0), ("gone", "no", 3.0))
    costs = Costs(mistakes=Mistakes(1, pairs, target="play"))
    assert dt.fit(tables.golf(), "play", costs=costs).target.error_costs.tolist() == [[0, 1], [50, 0]]
    assert dt.fit(tables.golf(), "windy", costs=costs).target.error_costs is None
    with pytest.raises(dt.DataError, match="“gone” has an error cost but is not a class"):
        dt.fit(tables.golf(), "play", costs=Costs(mistakes=Mistakes(1, pairs)))
