"""Counts with exposure, ordered classes and medians."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_poisson_deviance
from sklearn.tree import DecisionTreeRegressor

import dtengine as dt
from dtengine.errors import DataError
from dtengine.estimators import TreeClassifier, TreeRegressor
from dtengine.evaluation.validation import validate
from dtengine.export.formats import FORMATS
from dtengine.grow.problem import Problem
from dtengine.grow.tally import quartiles, tally
from dtengine.project.trees import tree_from_json, tree_to_json
from dtengine.settings import Settings

SCALE = ["Very poor", "Poor", "Fair", "Good", "Very good"]


def inputs(n, seed):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {name: random.normal(size=n).astype(np.float32).astype(float) for name in "abc"}
    ), random


def policies(n=1500, seed=0):
    frame, random = inputs(n, seed)
    years = random.uniform(0.1, 2, n)
    return frame.assign(years=years, y=random.poisson(years * np.where(frame.a > 0, 0.9, 0.15)))


def ratings(n=600, seed=0):
    frame, random = inputs(n, seed)
    codes = np.digitize(2 * (frame.a > 0) + random.normal(size=n), [-0.5, 0.5, 1.5, 2.5])
    return frame.assign(y=pd.Categorical.from_codes(codes, SCALE, ordered=True))


def amounts(n=600, seed=0):
    frame, random = inputs(n, seed)
    return frame.assign(y=np.exp(2 * (frame.a > 0) + random.normal(size=n)))


KINDS = [
    pytest.param(policies(600), {"exposure": "years"}, "count", id="count"),
    pytest.param(ratings(), {}, "order", id="order"),
    pytest.param(amounts(), {"aim": "medians"}, "medians", id="medians"),
]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("depth", [3, None])
def test_poisson_tree_equals_scikit_learns(seed, depth):
    frame = policies(3000 if depth else 500, seed)
    tree = dt.fit(frame, "y", task="count", exposure="years", method="cart", prune="none", max_depth=depth)
    x = frame[list("abc")]
    peer = DecisionTreeRegressor(criterion="poisson", max_depth=depth, random_state=0)
    peer.fit(x, frame.y / frame.years, sample_weight=frame.years)
    assert tree.n_leaves == peer.get_n_leaves()
    np.testing.assert_allclose(tree.predict(frame), peer.predict(x), rtol=1e-9)


def test_a_leaf_without_events_has_a_small_rate_and_a_finite_deviance():
    frame = policies(600)
    frame = frame.assign(covered=frame.b > 0, y=frame.y * (frame.b > 0)).drop(columns="b")
    tree = dt.fit(frame, "y", exposure="years")
    rates = tree.predict(frame)
    assert tree.split_at(0).attribute.name == "covered"
    assert 0 < rates[~frame.covered].max() < 0.01
    assert np.isfinite(tree.target.errors(np.ones(len(frame)), rates)).all()


def test_deviance_is_scikit_learns_and_ignores_the_unit_of_exposure():
    frame = policies(600)
    found = validate(frame, "y", Settings(exposure="years"))
    rows = frame.iloc[found.rows]
    peer = mean_poisson_deviance(rows.y / rows.years, found.decisions, sample_weight=rows.years)
    assert found.score == pytest.approx(peer)
    yearly = dt.fit(frame, "y", exposure="years").predict(frame)
    daily = dt.fit(frame.assign(years=frame.years * 365), "y", exposure="years").predict(frame)
    np.testing.assert_allclose(daily * 365, yearly)


@pytest.mark.parametrize(("frame", "settings", "key"), KINDS)
def test_the_default_finds_the_signal_and_the_tree_is_saved(frame, settings, key):
    tree = dt.fit(frame, "y", **settings)
    assert (tree.target.key, tree.split_at(0).attribute.name) == (key, "a")
    assert abs(tree.split_at(0).threshold) < 0.2
    assert tree.n_leaves <= 6
    assert validate(frame, "y", Settings(**settings)).beats_guess
    again = tree_from_json(tree_to_json(tree))
    assert str(again) == str(tree)
    assert (again.predict(frame) == tree.predict(frame)).all()


@pytest.mark.parametrize("method", ["id3", "c45", "cart"])
@pytest.mark.parametrize(("frame", "settings", "key"), KINDS)
def test_grown_stats_equal_a_tally(frame, settings, key, method):
    frame = frame.assign(c=pd.cut(frame.c, 4, labels=list("wxyz")).astype(str))
    settings = {"aim": "order"} if key == "order" else settings
    tree = dt.fit(frame, "y", method=method, max_depth=4, **settings)
    problem = Problem.of(frame, "y", Settings(method=method, **settings))
    np.testing.assert_allclose(tree.nodes.stats, tally(tree, problem), atol=1e-8)


def test_ordered_classes_split_as_their_scores_do_and_predict_the_median():
    frame = ratings()
    grown = {"method": "cart", "prune": "none", "max_depth": 3}
    tree = dt.fit(frame, "y", aim="order", **grown)
    of_scores = dt.fit(frame.assign(y=frame.y.cat.codes + 1), "y", task="regression", **grown)
    np.testing.assert_allclose(tree.predict_proba(frame) @ np.arange(1, 6), of_scores.predict(frame))
    medians = (tree.predict_proba(frame).cumsum(axis=1) >= 0.5 - 1e-9).argmax(axis=1)
    assert tree.predict(frame).tolist() == [SCALE[code] for code in medians]
    assert dt.fit(frame, "y", aim="classes", search=False).target.key == "classification"


def test_a_few_huge_values_do_not_move_a_tree_of_medians():
    frame = amounts()
    huge = frame.assign(y=frame.y.mask(frame.y == frame.y.max(), 1e12))
    tree, other = (dt.fit(each, "y", aim="medians") for each in (frame, huge))
    np.testing.assert_allclose(other.predict(frame), tree.predict(frame))
    np.testing.assert_allclose(tree.predict(frame), frame.y.groupby(tree.apply(frame)).transform("median"))


@pytest.mark.parametrize("seed", range(3))
def test_quartiles_equal_those_of_repeated_rows(seed):
    frame = amounts(200, seed).round({"y": 0}).assign(n=np.arange(200) % 3 + 1)
    settings = {"method": "cart", "prune": "none", "weights": "n", "task": "regression"}
    tree = dt.fit(frame, "y", max_depth=6, **settings)
    found, leaves = quartiles(tree, Problem.of(frame, "y", Settings(**settings))), tree.apply(frame)
    for node in range(len(tree)):
        rows = frame[(leaves >= node) & (leaves < tree.shape.end[node])]
        plain = np.quantile(np.repeat(rows.y, rows.n), [0.25, 0.5, 0.75], method="averaged_inverted_cdf")
        assert found[node].tolist() == plain.tolist()


def test_estimators():
    frame = policies(600)
    fitted = TreeRegressor(exposure="years").fit(frame.drop(columns="y"), frame.y)
    assert (
        fitted.predict(frame.drop(columns="y")) == dt.fit(frame, "y", exposure="years").predict(frame)
    ).all()
    frame = ratings()
    fitted = TreeClassifier(aim="order").fit(frame.drop(columns="y"), frame.y)
    assert fitted.classes_.tolist() == SCALE
    assert fitted.predict(frame.drop(columns="y")).tolist() == dt.fit(frame, "y").predict(frame).tolist()


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        ({"y": -1.5}, {"task": "count"}, "does not hold counts"),
        ({"years": -1.0}, {"exposure": "years"}, "negative"),
        ({"years": 0.0}, {"exposure": "years"}, "zero or missing"),
        ({}, {"exposure": "y"}, "cannot be the exposure"),
        ({}, {"exposure": "years", "task": "classification"}, "goes with counts"),
        ({}, {"exposure": "years", "method": "chaid"}, "another method"),
        ({"y": list("pqr") * 20}, {"aim": "order"}, "no order"),
    ],
)
def test_refusals(change, settings, message):
    with pytest.raises(DataError, match=message):
        dt.fit(policies(60).assign(**change), "y", **settings)


def test_a_run_of_ordered_categories_is_named_by_its_end():
    frame = ratings().assign(high=lambda each: each.y > "Fair")
    tree = dt.fit(frame[["y", "high"]], "high", method="cart")
    assert [tree.branch_condition(node).bound() for node in (1, 2)] == ["≤ Fair", "≥ Good"]


@pytest.mark.parametrize(("frame", "settings", "key"), KINDS)
def test_exports_rules_and_segments_say_what_the_tree_does(frame, settings, key, tmp_path):
    tree, module = dt.fit(frame, "y", **settings), {}
    exec(dt.export(tree, "python"), module)
    said = [module["predict"](row) for row in frame.to_dict("records")]
    assert said == dt.score(tree, frame).to_frame()["prediction"].tolist() == tree.predict(frame).tolist()
    for name in FORMATS:
        dt.export_to(tree, tmp_path / name, name)
        assert (tmp_path / name).stat().st_size
    assert dt.report(frame, "y", method="cart", folds=2, cv=2, **settings)
    assert len(dt.rules_of(tree)) == tree.n_leaves
    assert dt.segments(tree, frame).rows.sum() == pytest.approx(tree.counts[0])


def test_a_test_file_is_scored_per_unit_of_its_exposure():
    test = policies(300, 1)
    found = dt.evaluate(policies(600), "y", exposure="years", test=test)
    rates = dt.fit(policies(600), "y", exposure="years").predict(test)
    peer = mean_poisson_deviance(test.y / test.years, rates, sample_weight=test.years)
    assert found["deviance"] == pytest.approx(peer)


def test_the_report_rates_the_columns_of_an_ordered_target_by_the_variance_of_its_scores():
    rng = np.random.default_rng(0)
    x = rng.integers(2, size=400)
    scores = x + rng.integers(3, size=400)
    frame = pd.DataFrame({"x": x, "y": pd.Categorical.from_codes(scores, list("abcd"), ordered=True)})
    report = dt.report(frame, "y", method="chaid", sections=["gains"]).html()
    assert f"{np.corrcoef(x, scores)[0, 1] ** 2:.1%}" in report
