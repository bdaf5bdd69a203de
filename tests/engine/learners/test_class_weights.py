"""Balance and error costs steer a tree, and leave its counts, probabilities and limits those of real rows."""

import tracemalloc
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dtengine as dt
from tests.tables import mixed

WEIGHINGS = [{"balance": True}, {"error_cost": {("yes", "no"): 12}}, {"balance": True, "error_cost": 3}]


def loans(rows=3000, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"debt": rng.random(rows), "state": rng.choice(list("abcdefg"), rows)})
    risk = 0.02 + 0.15 * (frame.debt > 0.7) + 0.05 * (frame.state == "c")
    frame["bad"] = np.where(rng.random(rows) < risk, "yes", "no")
    return frame.assign(debt=frame.debt.mask(rng.random(rows) < 0.1))


@pytest.mark.parametrize("weighing", WEIGHINGS)
def test_probabilities_are_the_rates_in_the_leaves(weighing):
    frame = loans()
    tree = dt.fit(frame, "bad", method="cart", prune="none", max_depth=2, **weighing)
    rates = (frame.bad == "yes").groupby(tree.route(frame).leaf).transform("mean")
    np.testing.assert_allclose(tree.predict_proba(frame)[:, 1], rates, atol=1e-6)
    assert set(tree.predict(frame)) == {"no", "yes"}


@pytest.mark.parametrize("weighing", WEIGHINGS)
@pytest.mark.parametrize("method", ["cart", "id3", "c45"])
@pytest.mark.parametrize("limit", [{"min_leaf": 150}, {"min_support": 0.05}])
def test_limits_count_real_rows(weighing, method, limit):
    tree = dt.fit(loans(), "bad", method=method, prune="none", **limit, **weighing)
    assert tree.n_leaves > 2 and tree.counts.min() >= 150 - 1e-3


@settings(max_examples=25)
@given(st.integers(0, 1000), st.integers(2, 40))
def test_the_best_balanced_cut_within_the_limit_equals_a_search_of_every_cut(seed, least):
    frame = mixed(150, seed, 3)[["smooth", "y"]].dropna()
    tree = dt.fit(frame, "y", method="id3", balance=True, min_leaf=least, max_depth=1)
    weighted = pd.get_dummies(frame.y) / frame.y.value_counts()

    def gain(cut):
        return dt.information_gain(weighted.groupby(frame.smooth > cut).sum().to_numpy())

    cuts = [cut for cut in frame.smooth if least <= (frame.smooth > cut).sum() <= len(frame) - least]
    assert gain(tree.split_at(0).threshold) == pytest.approx(max(map(gain, cuts)))


def test_chi_square_pruning_keeps_splits_whose_leaves_predict_alike():
    tree = dt.fit(loans(), "bad", method="cart", prune="chi2", max_depth=3, min_leaf=200)
    assert tree.split_at(0).attribute.name == "debt" and set(tree.predict(loans())) == {"no"}


def test_a_branch_names_only_values_that_can_arrive():
    levels = ["Low", "Medium", "High"]
    frame = pd.DataFrame({"risk": pd.Categorical(levels * 20, levels, ordered=True), "y": [0.0, 10, 11] * 20})
    tree = dt.fit(frame, "y", method="cart", prune="none", task="regression")
    labels = [label for *_, label in dt.to_networkx(tree).edges(data="label")]
    assert labels == ["Low", "Medium or High", "Medium", "High"]
    assert "Low or Medium" not in str(tree)


def many_classes(rows):
    rng = np.random.default_rng(0)
    return pd.DataFrame({"x": rng.random(rows), "y": rng.integers(0, 500, rows).astype(str)})


def test_the_trees_of_many_classes_are_grown_one_at_a_time():
    frame = many_classes(6000)
    dt.fit(frame[:50], "y", method="cart")
    tracemalloc.start()
    dt.fit(frame, "y", method="cart", folds=4)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    full_tree = 2 * 6000 * 500 * 8
    assert peak < 4 * full_tree  # the five trees, all held at once, would be more


def test_a_tree_that_would_not_fit_in_memory_is_refused():
    table = dt.Table.from_frame(many_classes(25_000))
    with (
        mock.patch("dtengine.data.limits.usable_memory", return_value=1e6),
        pytest.raises(dt.LimitError, match="classes"),
    ):
        dt.fit(table, "y", method="id3")
