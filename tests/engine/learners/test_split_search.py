"""The binned search against a plain one that tries every split."""

import itertools
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import dtengine as dt
from dtengine.grow import binning, workspace
from dtengine.grow import grower as pieces
from dtengine.grow import task as tasks
from dtengine.grow.problem import Problem
from dtengine.grow.task import GrowTask
from dtengine.kernels.grower.screen import MOST_CANDIDATE_BINS
from dtengine.kernels.grower.state import N_BINS
from dtengine.progress import SILENT
from tests.tables import mixed

seeds = st.integers(0, 10_000)


def impurity(stats, criterion):
    """Summed over rows, for each row of class weights or of (weight, sum, sum of squares)."""
    with np.errstate(divide="ignore", invalid="ignore"):
        if criterion == "variance":
            return np.nan_to_num(stats[..., 2] - stats[..., 1] ** 2 / stats[..., 0])
        shares = stats / stats.sum(axis=-1, keepdims=True)
        return np.nansum(stats * (1 - shares if criterion == "gini" else -np.log2(shares)), axis=-1)


def row_stats(frame, criterion):
    y, weights = frame.y.to_numpy(), frame.w.to_numpy(float)[:, None]
    return weights * (
        np.stack([y * 0 + 1, y, y * y], 1) if criterion == "variance" else y[:, None] == np.unique(y)
    )


def best_gain(frame, criterion, missing, min_leaf):
    stats, best = row_stats(frame, criterion), -np.inf
    for name in frame.columns.drop(["y", "w"]):
        codes, values = pd.factorize(frame[name], sort=True)
        cells = np.zeros((len(values) + 1, stats.shape[1]))
        np.add.at(cells, codes, stats)
        if name == "colour":
            lefts = np.array(list(itertools.product([0, 1], repeat=len(values)))) @ cells[:-1]
        else:
            lefts = np.cumsum(cells[:-1], axis=0)
        total = cells.sum(axis=0) if missing == "learned" else cells[:-1].sum(axis=0)
        lefts = np.concatenate([lefts, lefts + cells[-1]]) if missing == "learned" else lefts
        sides = np.maximum([lefts, total - lefts], [0, -np.inf, 0] if criterion == "variance" else 0)
        weights = sides[..., 0] if criterion == "variance" else sides.sum(axis=-1)
        gains = impurity(total, criterion) - impurity(sides, criterion).sum(axis=0)
        best = max(best, gains[weights.min(axis=0) >= min_leaf - 1e-6].max(initial=-np.inf))
    return best


def root_gain(frame, tree, criterion, missing):
    split, stats = tree.split_at(0), row_stats(frame, criterion)
    inputs = frame.drop(columns="y")
    counted = frame[split.attribute.name].notna().to_numpy() | (missing == "learned")
    leaves = tree.route(inputs).main_leaves()
    sides = np.array([stats[counted & (leaves == leaf)].sum(axis=0) for leaf in (1, 2)])
    return impurity(sides.sum(axis=0), criterion) - impurity(sides, criterion).sum()


@pytest.mark.parametrize(
    ("criterion", "classes"), [("gain", 2), ("gain", 7), ("gini", 2), ("gini", 30), ("variance", 0)]
)
@given(
    seed=seeds,
    rows=st.sampled_from([12, 60, 700, 5000]),
    missing=st.sampled_from(["learned", "fractional"]),
    share_missing=st.sampled_from([0, 0.2]),
    min_leaf=st.sampled_from([1, 4]),
    is_noise=st.booleans(),
)
def test_the_chosen_split_is_the_best_of_all(
    criterion, classes, seed, rows, missing, share_missing, min_leaf, is_noise
):
    rng = np.random.default_rng(seed)
    frame = mixed(rows, seed, classes, share_missing).assign(w=rng.uniform(1, 3, rows) if seed % 2 else 1.0)
    if is_noise:
        frame["y"] = rng.permutation(frame.y.to_numpy())
    settings = {"criterion": criterion, "missing": missing, "min_leaf": min_leaf, "weights": "w"}
    tree = dt.fit(frame, "y", method="cart", max_depth=1, prune="none", **settings)
    offered = frame[[each.name for each in tree.inputs] + ["y", "w"]]
    assert root_gain(frame, tree, criterion, missing) == pytest.approx(
        best_gain(offered, criterion, missing, min_leaf)
    )


@pytest.mark.parametrize(
    ("criterion", "classes"), [("gain", 2), ("gini", 2), ("gain", 12), ("gini", 12), ("variance", 0)]
)
def test_cuts_equal_scikit_learns(criterion, classes):
    rng = np.random.default_rng(classes)
    x = rng.normal(size=(20_000, 5)).astype(np.float32)
    y = x[:, 0] * x[:, 1] + x[:, 2] + rng.normal(size=len(x))
    y = pd.qcut(y, classes, labels=False).astype(str) if classes else y
    weights = rng.uniform(1, 2, len(x))
    limits = {"max_depth": 5, "min_weight_fraction_leaf": 0.005}
    peer = (
        DecisionTreeClassifier(criterion=criterion.replace("gain", "entropy"), **limits)
        if classes
        else DecisionTreeRegressor(**limits)
    )
    peer = peer.fit(x, y, weights).tree_
    frame = pd.DataFrame(x).assign(y=y, w=weights)
    tree = dt.fit(
        frame,
        "y",
        method="cart",
        criterion=criterion,
        prune="none",
        max_depth=5,
        min_support=0.005,
        weights="w",
    )
    assert tree.nodes.attribute.tolist() == np.maximum(peer.feature, -1).tolist()
    assert tree.counts == pytest.approx(peer.weighted_n_node_samples)


def same_tree(first, second):
    return str(first) == str(second) and np.allclose(first.nodes.stats, second.nodes.stats)


@pytest.mark.parametrize("method", ["id3", "c45", "cart"])
@given(seed=seeds, classes=st.sampled_from([0, 2, 4]), rows=st.sampled_from([40, 400]))
def test_a_weight_of_three_equals_three_copies(method, seed, classes, rows):
    frame = mixed(rows, seed, classes, missing=0.1).assign(w=np.random.default_rng(seed).integers(1, 4, rows))
    copies = frame.loc[frame.index.repeat(frame.w)].drop(columns="w")
    weighted = dt.fit(frame, "y", method=method, prune="none", weights="w")
    copied = dt.fit(copies, "y", method=method, prune="none")
    assert weighted.nodes.attribute.tolist() == copied.nodes.attribute.tolist()
    np.testing.assert_array_equal(weighted.nodes.threshold, copied.nodes.threshold)
    np.testing.assert_allclose(weighted.nodes.stats, copied.nodes.stats, atol=1e-9)


@pytest.mark.parametrize("method", ["auto", "id3", "c45"])
@pytest.mark.parametrize("classes", [0, 3])
def test_the_tree_depends_on_neither_threads_nor_the_size_of_pieces(monkeypatch, method, classes):
    frame, trees = mixed(4000, 1, classes, missing=0.1), []
    for threads, piece in ((1, 10**9), (2, 5000), (7, 900)):
        monkeypatch.setenv("BRANCHWORK_THREADS", str(threads))
        with mock.patch.object(pieces, "_CELLS_PER_PIECE", piece):
            trees.append(dt.fit(frame, "y", method=method, search=False))
    assert same_tree(trees[0], trees[1])
    assert same_tree(trees[0], trees[2])


@pytest.mark.parametrize("missing", ["learned", "common", "fractional"])
@given(seed=seeds, classes=st.sampled_from([0, 3]), categories=st.sampled_from(["each", "groups"]))
def test_prediction_sends_training_rows_where_growing_did(missing, seed, classes, categories):
    frame = mixed(150, seed, classes, missing=0.15)
    tree = dt.fit(frame, "y", method="cart", prune="none", missing=missing, categories=categories, min_leaf=3)
    visits = tree.route(frame)
    reached = np.bincount(visits.leaf, visits.share, len(tree))
    assert tree.shape.subtree_sums(reached) == pytest.approx(tree.counts)
    assert tree.counts.min() >= 3 - 1e-6


def test_a_large_offset_in_the_target_costs_no_precision():
    frame = mixed(3000, classes=0)
    frame["y"] = (frame.y * 64).round() / 64
    near, far = (dt.fit(frame.assign(y=frame.y + offset), "y", method="cart") for offset in (0, 1e12))
    np.testing.assert_array_equal(near.nodes.threshold, far.nodes.threshold)
    assert far.predict(frame) - 1e12 == pytest.approx(near.predict(frame), abs=2e-4)


@given(
    st.floats(allow_nan=False, allow_infinity=False),
    st.floats(allow_nan=False, allow_infinity=False),
    st.booleans(),
)
def test_any_two_numbers_are_separated(low, high, neighbours):
    high = np.nextafter(low, 0) if neighbours else high
    frame = pd.DataFrame({"x": [low, high] * 3, "y": ["a", "b"] * 3})
    assert low == high or dt.fit(frame, "y").predict(frame).tolist() == frame.y.tolist()


@given(seed=seeds, categories=st.sampled_from(["each", "groups"]))
def test_routing_in_blocks_equals_routing_row_by_row(seed, categories):
    tree = dt.fit(mixed(60, seed, 3, 0.1), "y", method="cart", prune="none", categories=categories)
    values, rows = (
        tree.router.values_in(mixed(1100, seed + 1, 3, 0.1)),
        np.arange(1100, dtype=np.int32)[::-1].copy(),
    )
    fast, plain = tree.router.route_values(values, rows), tree.router._route_in_fractions(values, rows, 0)
    assert (fast.leaf.tolist(), fast.unseen_at.tolist()) == (plain.leaf.tolist(), plain.unseen_at.tolist())


def test_routing_many_blocks_from_any_node_equals_routing_row_by_row():
    tree = dt.fit(mixed(900, 0, 3, 0.1), "y", method="cart", prune="none")
    values, rows = tree.router.values_in(mixed(20_000, 1, 3, 0.1)), np.arange(20_000, dtype=np.int32)
    for start in (0, 1, len(tree) - 1):
        plain = tree.router._route_in_fractions(values, rows, start)
        np.testing.assert_array_equal(tree.router.route_values(values, rows, start).leaf, plain.leaf)


@given(seed=seeds)
def test_sharing_only_the_rows_that_need_it_equals_routing_row_by_row(seed):
    tree = dt.fit(mixed(80, seed, 3, 0.1), "y", method="c45", prune="none")
    values, rows = tree.router.values_in(mixed(300, seed + 1, 3, 0.2)), np.arange(300, dtype=np.int32)
    fast, plain = tree.router.route_values(values, rows), tree.router._route_in_fractions(values, rows, 0)
    for name in ("leaf", "position", "share", "unseen_at"):
        np.testing.assert_array_equal(getattr(fast, name), getattr(plain, name))
    splits = np.flatnonzero(~tree.shape.is_leaf)
    fullest = [np.argmax(tree.counts[tree.shape.children(node)]) for node in splits]
    assert tree.router.main_branch[splits].tolist() == fullest


@pytest.mark.parametrize(("classes", "missing"), [(0, "learned"), (3, "fractional")])
def test_growing_on_a_compact_copy_changes_nothing(classes, missing):
    def grown():
        with mock.patch.object(pieces, "_CELLS_PER_PIECE", 3000):
            return dt.fit(mixed(4000, 2, classes, 0.05), "y", method="cart", prune="none", missing=missing)

    in_place = grown()
    with mock.patch.object(pieces, "_CELLS_IN_CACHE", 0):
        assert same_tree(grown(), in_place)


@pytest.mark.parametrize(("criterion", "classes"), [("gain", 2), ("gain", 4), ("gini", 2), ("variance", 0)])
@given(
    seed=seeds,
    rows=st.sampled_from([30, 400, 2500]),
    missing=st.sampled_from(["learned", "fractional", "common_in_class"]),
    min_leaf=st.sampled_from([1, 2, 7]),
    is_priced=st.booleans(),
)
def test_screening_attributes_changes_nothing(criterion, classes, seed, rows, missing, min_leaf, is_priced):
    rng = np.random.default_rng(seed)
    frame = mixed(rows, seed, classes, 0.1 * (seed % 3)).assign(
        w=rng.uniform(1, 3, rows) if seed % 2 else 1.0,
        zip=rng.integers(15, size=rows).astype(str).astype(object) + "z",
        spiked=np.maximum(rng.normal(size=rows), 0) ** 3,
    )
    costs = {name: rng.uniform(1, 9) for name in frame.columns.drop(["y", "w"])} if is_priced else None
    settings = {
        "criterion": criterion,
        "missing": missing,
        "min_leaf": min_leaf,
        "weights": "w",
        "costs": costs,
    }
    settings |= {"method": "cart", "prune": "none"}
    assert same_tree(dt.fit(frame, "y", **settings), grown_without_screen(frame, **settings))


@pytest.mark.parametrize(("criterion", "classes"), [("gain", 2), ("gini", 2), ("variance", 0)])
@pytest.mark.parametrize(("seed", "missing"), [(0, "learned"), (1, "learned"), (2, "fractional")])
def test_a_coarse_round_changes_nothing_even_among_ties(criterion, classes, seed, missing):
    frame = mixed(3000, seed, classes, 0.05 * seed)
    numbers = frame.drop(columns="y").select_dtypes("number")
    frame = frame.join([numbers.add_suffix(" again"), -numbers.round(1).add_suffix(" rough")])
    assert len(frame.columns) > 9
    settings = {"method": "cart", "criterion": criterion, "missing": missing, "prune": "none", "min_leaf": 9}
    assert same_tree(dt.fit(frame, "y", **settings), grown_without_screen(frame, **settings))


def grown_without_screen(frame, **settings):
    rules = GrowTask.rules
    plain = {"screens": False, "is_unweighted": False, "rows_worth_subtracting": 2**31 - 1}
    with mock.patch.object(GrowTask, "rules", lambda task: rules(task)._replace(**plain)):
        return dt.fit(frame, "y", **settings)


@pytest.mark.parametrize(("criterion", "classes"), [("gain", 2), ("gini", 2), ("variance", 0)])
@given(
    seed=seeds,
    missing=st.sampled_from(["learned", "common"]),
    categories=st.sampled_from(["each", "groups"]),
    piece=st.sampled_from([4000, 10**9]),
    most_bins=st.sampled_from([0, 10**9]),
)
def test_subtracting_histograms_changes_nothing(
    criterion, classes, seed, missing, categories, piece, most_bins
):
    rng = np.random.default_rng(seed)
    frame = mixed(2500, seed, classes, 0.1 * (seed % 3)).assign(
        w=rng.integers(1, 4, 2500) if seed % 2 else 1,
        zip=np.char.add("z", rng.integers(90, size=2500).astype(str)),
    )
    if not classes:  # a far centre, and outliers beside which the other rows' sums are rounding
        frame["y"] += 1e9 * (seed % 5 == 0) + 1e8 * (rng.random(2500) < 0.002 * (seed % 4 == 0))
    settings = {"criterion": criterion, "missing": missing, "categories": categories, "weights": "w"}
    settings |= {"method": "cart", "prune": "none", "min_leaf": 3}
    with (
        mock.patch.multiple(tasks, _ROWS_PER_KEPT_BIN=0, _FEWEST_ROWS_KEPT=60),
        mock.patch.object(pieces, "_CELLS_PER_PIECE", piece),
        mock.patch.object(binning, "_ROWS_FOR_ALL_BINS", most_bins),
    ):
        assert GrowTask(Problem.of(frame, "y", dt.Settings(**settings))).rules().rows_worth_subtracting == 60
        assert same_tree(dt.fit(frame, "y", **settings), grown_without_screen(frame, **settings))


def test_weights_that_are_not_whole_are_never_subtracted():
    problem = Problem.of(mixed(5000).assign(w=1.1), "y", dt.Settings(method="cart", weights="w"))
    assert GrowTask(problem).rules().rows_worth_subtracting > len(problem)


@given(
    seed=seeds,
    rows=st.sampled_from([30, 400, 4000]),
    rate=st.sampled_from([0.02, 1, 300]),
    missing=st.sampled_from(["learned", "fractional"]),
    min_leaf=st.sampled_from([1, 6]),
)
def test_screening_counts_changes_nothing(seed, rows, rate, missing, min_leaf):
    rng, frame = np.random.default_rng(seed), mixed(rows, seed, 0, 0.1 * (seed % 3))
    frame["years"] = rng.uniform(0.01, 3, rows) if seed % 2 else 1.0
    frame["y"] = rng.poisson(rate * frame.years * np.exp(np.tanh(frame.y)))
    settings = {
        "exposure": "years",
        "missing": missing,
        "prune": "none",
        "min_leaf": min_leaf,
        "max_depth": 9,
    }
    assert same_tree(dt.fit(frame, "y", **settings), grown_without_screen(frame, **settings))


@pytest.mark.parametrize("classes", [0, 2])
def test_small_nodes_of_a_wide_table_and_of_a_forest_are_screened_exactly(classes):
    frame = mixed(300, 4, classes, 0.1)
    frame = frame.join(pd.DataFrame(np.random.default_rng(0).normal(size=(300, 21)).round(1)).add_prefix("x"))
    problem, rules = Problem.of(frame, "y", dt.Settings(method="cart")), GrowTask.rules
    both = [GrowTask(problem), GrowTask(problem, n_drawn=11, random_state=3)]
    screened = pieces.grow(both)
    with mock.patch.object(GrowTask, "rules", lambda task: rules(task)._replace(screens=False)):
        for fast, plain in zip(screened, pieces.grow(both), strict=True):
            assert same_tree(problem.tree(fast.nodes), problem.tree(plain.nodes))


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_trees_grown_together_equal_those_grown_alone(classes):
    problem = Problem.of(mixed(300, 1, classes, 0.1), "y", dt.Settings(method="cart"))
    three = [GrowTask(problem, (np.arange(rows), 1.0)) for rows in (300, 1, 40)]
    for task, together in zip(three, pieces.grow(three), strict=True):
        np.testing.assert_equal(vars(together.nodes), vars(pieces.grow([task])[0].nodes))


def test_attributes_past_the_room_for_candidate_bins_are_still_searched():
    frame = mixed(3000, 5, 0, 0.1)
    roomy = dt.fit(frame, "y", method="cart", prune="none")
    with mock.patch.object(workspace, "_CANDIDATE_BINS", MOST_CANDIDATE_BINS):
        assert same_tree(roomy, dt.fit(frame, "y", method="cart", prune="none"))


@pytest.mark.parametrize(("criterion", "classes"), [("gain", 2), ("variance", 0)])
def test_the_finer_bins_of_a_large_table_change_nothing(criterion, classes):
    def grown():
        return dt.fit(mixed(120_000, 3, classes, 0.05), "y", criterion=criterion, prune="none", max_depth=6)

    fine = grown()
    with mock.patch.object(binning, "_ROWS_FOR_ALL_BINS", 10**9):
        assert same_tree(grown(), fine)


@given(st.lists(st.floats(allow_infinity=False), min_size=1, max_size=40), seeds)
def test_bins_equal_a_plain_search(odd_values, seed):
    values = np.concatenate([odd_values, np.random.default_rng(seed).lognormal(0, 3, 900 * (seed % 2))])
    binned = binning.Binned([dt.Table.from_frame(pd.DataFrame({"x": values}))["x"]], len(values), SILENT)
    expected = np.where(np.isnan(values), N_BINS, np.searchsorted(binning._edges(values, 256), values))
    assert binned.inputs(False).bins[0].tolist() == expected.tolist()
