import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import dtengine as dt
from dtengine.grow.folds import folds_of
from dtengine.grow.problem import Problem
from dtengine.grow.tally import tally
from dtengine.learners.fit import build
from dtengine.objectives.classification import pessimistic_errors
from dtengine.progress import SILENT
from dtengine.prune import pessimistic
from dtengine.prune import size_curve as size_curves
from dtengine.prune.bottom_up import split_p_values
from dtengine.prune.merge import merge_alike
from dtengine.prune.path import PruningPath
from dtengine.tree.nodes import Cut
from dtengine.tree.outline import cut_reason
from tests.tables import mixed

seeds = st.integers(0, 10_000)
PRUNINGS = {
    "chi2": Cut.CHI2,
    "reduced_error": Cut.REDUCED_ERROR,
    "pessimistic": Cut.PESSIMISTIC,
    "cost_complexity": Cut.COST_COMPLEXITY,
}


def least_priced_loss(tree, losses, price):
    best = losses + price
    for node in reversed(range(len(tree))):
        if children := tree.shape.children(node):
            best[node] = min(best[node], best[children].sum())
    return best[0]


@given(seeds, st.sampled_from([0, 2, 4]), st.sampled_from(["id3", "cart"]))
def test_each_rung_is_the_best_subtree_at_its_price(seed, classes, method):
    path = PruningPath(dt.fit(mixed(120, seed, classes), "y", method=method, prune="none"))
    prices = path.steps()[1:]
    for price, leaves in zip(prices, path.totals(np.ones(len(path.full)), prices), strict=True):
        tree, per_leaf = path.at(price), price * path.losses[0]
        loss = PruningPath(tree).losses[tree.shape.is_leaf].sum()
        assert tree.n_leaves == leaves
        assert loss + per_leaf * leaves == pytest.approx(least_priced_loss(path.full, path.losses, per_leaf))


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("prune", PRUNINGS)
def test_pruning_shrinks_helps_and_says_why(prune, classes):
    frame, unseen = mixed(3000, 1, classes)[:1500], mixed(3000, 1, classes)[1500:]
    full, pruned = (dt.fit(frame, "y", method="cart", prune=each, max_p=0.001) for each in ("none", prune))

    def error(tree):
        return np.mean(
            tree.predict(unseen) != unseen.y if classes else (tree.predict(unseen) - unseen.y) ** 2
        )

    assert 1 < pruned.n_leaves < full.n_leaves
    assert error(pruned) < error(full)
    node = np.flatnonzero(pruned.nodes.cut == PRUNINGS[prune])[0]
    assert cut_reason(pruned.nodes.cut[node], pruned.nodes.cut_figure[node]).startswith("Pruned")


def test_p_values_equal_scipys():
    frame = mixed(200, classes=3)[["colour", "y"]]
    tree = dt.fit(frame, "y", method="id3")
    assert split_p_values(tree, 1.0)[0] == pytest.approx(
        stats.chi2_contingency(pd.crosstab(frame.colour, frame.y)).pvalue
    )
    frame = mixed(200, classes=0)[["colour", "y"]]
    groups = [group for _, group in frame.y.groupby(frame.colour)]
    assert split_p_values(dt.fit(frame, "y", method="id3"), 1.0)[0] == pytest.approx(
        stats.f_oneway(*groups).pvalue
    )


def test_pessimistic_errors_are_those_in_quinlans_book():
    leaves = np.array([[6.0, 0], [9, 0], [1, 0], [15, 1]])
    assert pessimistic_errors(leaves, 0.25) / [6, 9, 1, 16] == pytest.approx(
        [0.206, 0.143, 0.750, 0.157], abs=0.003
    )


@given(seeds, st.sampled_from([0, 0.2]))
def test_raised_subtrees_count_every_row(seed, missing):
    frame = mixed(300, seed, 3, missing)
    tree = dt.fit(frame, "y", method="c45")
    assert tree.nodes.stats == pytest.approx(tally(tree, Problem.of(frame, "y", dt.Settings())), abs=0.05)
    assert (tree.route(frame).unseen_at < 0).all()


def test_raising_lowers_the_expected_errors():
    def expected(raising):
        trees = [dt.fit(mixed(400, seed, 3), "y", method="c45", raise_subtrees=raising) for seed in range(8)]
        return np.array(
            [pessimistic_errors(tree.nodes.stats[tree.shape.is_leaf], 0.25).sum() for tree in trees]
        )

    assert (expected(True) < expected(False) - 1e-6).sum() >= 6


@given(seeds, st.sampled_from(["learned", "fractional"]))
def test_merging_alike_branches_changes_no_prediction(seed, missing):
    frame = mixed(200, seed, 3, 0.1)
    tree = dt.fit(frame, "y", method="id3", missing=missing, max_depth=3)
    merged, cases = merge_alike(tree), mixed(200, seed + 1, 3, 0 if missing == "fractional" else 0.1)
    assert merged.predict(cases).tolist() == tree.predict(cases).tolist()
    for node in np.flatnonzero(~merged.shape.is_leaf):
        said = [
            merged.decisions[child] for child in merged.shape.children(node) if merged.shape.is_leaf[child]
        ]
        assert len(said) == len(set(said))


def test_one_standard_error_gives_a_smaller_tree():
    best, cautious = (
        build(mixed(2000), "y", dt.Settings(method="cart", one_se=each)) for each in (False, True)
    )
    curve = cautious.curve
    assert cautious.tree.n_leaves < best.tree.n_leaves
    assert curve.validated[curve.recommended(True)] <= curve.validated.min() + curve.standard_error.max()


@pytest.mark.parametrize("method", ["auto", "id3", "c45", "cart"])
@pytest.mark.parametrize("classes", [0, 3])
def test_limits_hold(method, classes):
    frame = mixed(600, 2, classes, 0.05)
    assert 1 <= dt.fit(frame, "y", method=method, max_depth=2).depth <= 2
    assert dt.fit(frame, "y", method=method, max_depth=0).n_leaves == 1
    assert 2 <= dt.fit(frame, "y", method=method, max_leaves=5).n_leaves <= 5
    assert dt.fit(frame, "y", method=method, min_leaf=25).counts.min() >= 25 - 1e-6
    assert dt.fit(frame, "y", method=method, min_support=0.1).counts.min() >= 60 - 1e-6


def test_a_limit_on_leaves_is_used_up():
    assert [
        dt.fit(mixed(500), "y", method="cart", prune="none", max_leaves=n).n_leaves for n in range(1, 12)
    ] == list(range(1, 12))


@pytest.mark.parametrize("seed", range(3))
def test_raising_subtrees_apart_equals_raising_them_in_one_pass(monkeypatch, seed):
    frame = mixed(1500, seed, 3, 0.1)
    monkeypatch.setattr(pessimistic, "_NODES_PER_CALL", 10**9)
    in_one_pass = dt.fit(frame, "y", method="c45")
    monkeypatch.setattr(pessimistic, "_NODES_PER_CALL", 5)
    np.testing.assert_equal(vars(dt.fit(frame, "y", method="c45").nodes), vars(in_one_pass.nodes))


@pytest.mark.parametrize(("count", "is_shared"), [(2, False), (30, True)])
def test_only_large_counts_are_shared_among_the_folds_that_choose_a_size(count, is_shared):
    settings = dt.Settings(weights="n", weight_kind="counts")
    problem = Problem.of(mixed(200).assign(n=count), "y", settings)
    for training, held_out in folds_of(problem, 5):
        assert np.isin(held_out.rows, training.rows).any() == is_shared
        assert training.weight + held_out.weight == problem.weight


@pytest.mark.parametrize(("settings", "n_trees"), [({}, 3), ({"one_se": True}, 11), ({"method": "cart"}, 11)])
def test_the_default_grows_only_the_folds_that_hold_out_enough_rows(monkeypatch, settings, n_trees):
    def paths(parts, progress):
        grown.extend(parts)
        return size_curves.greedy_paths()(parts, progress)

    grown = []
    monkeypatch.setattr(size_curves, "_ENOUGH_TO_CHOOSE_A_SIZE", 100)
    size_curves.size_curve(Problem.of(mixed(600), "y", dt.Settings(**settings)), SILENT, paths)
    assert len(grown) == n_trees
