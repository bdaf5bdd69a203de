import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.calibration import calibration_curve

import dtengine as dt
from dtengine.evaluation import classes
from dtengine.evaluation.summary import evaluate
from dtengine.evaluation.validation import Validation, validate
from dtengine.objectives.classification import Classification
from dtengine.objectives.regression import Regression
from tests.tables import golf, mixed


def weighted(rows, n_classes):
    return mixed(rows, classes=n_classes, missing=0.05).assign(
        w=np.random.default_rng(1).integers(1, 5, rows)
    )


@pytest.fixture(scope="module")
def three():
    return evaluate(weighted(400, 3), "y", method="cart", weights="w")


@pytest.fixture(scope="module")
def two():
    return evaluate(mixed(400), "y", method="cart", prune="none", min_leaf=15)


def test_class_figures_equal_scikit_learns_with_weights(three):
    found = three.validation
    pair, by = (found.answers, found.decisions), {"sample_weight": found.weights}
    assert set(found.weights) == {1, 2, 3, 4}
    assert three["accuracy"] == pytest.approx(metrics.accuracy_score(*pair, **by))
    assert three["balanced_accuracy"] == pytest.approx(metrics.balanced_accuracy_score(*pair, **by))
    assert np.allclose(three.confusion, metrics.confusion_matrix(*pair, **by))
    expected = metrics.precision_recall_fscore_support(*pair, **by)
    assert np.allclose(three.classes[["precision", "recall", "f1", "rows"]].T, expected)
    rounds, is_case = (
        np.split(np.arange(len(found.rows)), np.cumsum(found.round_sizes)[:-1]),
        found.answers == 2,
    )
    aucs = [
        metrics.roc_auc_score(is_case[each], found.estimates[each, 2], sample_weight=found.weights[each])
        for each in rounds
    ]
    cases = [found.weights[each] @ is_case[each] for each in rounds]
    assert three.curves("c2").auc == pytest.approx(np.average(aucs, weights=cases))


def test_number_figures_equal_scikit_learns_with_weights():
    result = evaluate(weighted(300, 0), "y", method="cart", weights="w")
    pair, by = (
        (result.validation.answers, result.validation.decisions),
        {"sample_weight": result.validation.weights},
    )
    assert result["rmse"] == pytest.approx(metrics.root_mean_squared_error(*pair, **by))
    assert result["mae"] == pytest.approx(metrics.mean_absolute_error(*pair, **by))
    assert result["r2"] == pytest.approx(metrics.r2_score(*pair, **by))
    assert np.allclose(
        result.predictions.residual, mixed(300, classes=0, missing=0.05).y - result.predictions.prediction
    )
    assert (
        (result.measures.low < result.measures.value) & (result.measures.value < result.measures.high)
    ).all()
    with pytest.raises(dt.DataError, match="no classes"):
        result.curves()


def test_curves_equal_scikit_learns(two):
    found, curves = two.validation, two.curves("c1")
    precision, recall, _ = metrics.precision_recall_curve(found.answers, found.estimates[:, 1])
    assert np.allclose(curves.points.precision[1:], precision[-2::-1])
    assert np.allclose(curves.points.recall[1:], recall[-2::-1])
    assert curves.points.lift.iloc[-1] == pytest.approx(1)
    observed, predicted = calibration_curve(
        found.answers, found.estimates[:, 1] + 1e-12 * (found.estimates[:, 1] < 1), n_bins=10
    )
    assert np.allclose(curves.calibration[["observed", "predicted"]].T, [observed, predicted])


def test_lift_falls_as_a_hyperbola_once_every_row_of_the_class_is_picked():
    frame = pd.DataFrame({"x": ["a"] * 10 + ["b"] * 90, "y": ["rare"] * 10 + ["usual"] * 90})
    curve = evaluate(frame, "y", method="id3", cv=2).curves().smooth_lift()
    assert np.allclose(curve.lift, np.minimum(10, 1 / curve.picked))


def test_the_default_agrees_with_the_status_bar():
    frame = mixed(200)
    expected = validate(frame, "y", dt.Settings(method="cart"))
    assert np.array_equal(evaluate(frame, "y", method="cart").validation.decisions, expected.decisions)


def test_a_cells_rows_are_those_counted(three):
    rows = three.rows("c0", "c1").to_frame()
    assert set(rows.y) == {"c0"}
    assert rows.w.sum() == three.confusion.loc["c0", "c1"] > 0


@given(st.integers(1, 99), st.integers(0, 1))
def test_a_threshold_decides_as_its_error_costs_do(two, percent, code):
    found, threshold = two.validation, percent / 100 + 1e-7
    costs = np.zeros((2, 2))
    costs[1 - code, code], costs[code, 1 - code] = threshold, 1 - threshold
    priced = Classification(found.target.attribute, error_costs=costs)
    moved = classes.at_threshold(found, code, threshold)
    assert np.array_equal(moved.decisions, priced.decide(found.estimates))
    assert classes.own_threshold(priced, code) == pytest.approx(threshold)
    point = classes.operating_point(classes.Confusion.of(moved), code)
    assert point["picked"] == pytest.approx(np.mean(moved.decisions == code))


def test_costs_are_in_the_users_unit():
    costs = dt.Costs({"smooth": dt.Price(4)}, unit="$")
    result = evaluate(mixed(200), "y", method="cart", max_depth=1, costs=costs, error_cost=100, cost_weight=0)
    assert result["test_cost"] == 4
    assert result["total_cost"] == pytest.approx(4 + 100 * (1 - result["accuracy"]))
    assert "Test cost per case: $4.00" in str(result)


def test_intervals_cover_the_truth_about_95_times_in_100():
    rng, target = (
        np.random.default_rng(0),
        Regression(dt.Table.from_frame(pd.DataFrame({"y": [1.0]}))["y"].attribute),
    )
    zeros, covered = np.zeros(300), []
    for _ in range(300):
        weights = rng.uniform(0.5, 40, 300)
        one, other = (
            Validation(
                target, "", np.arange(300), zeros, weights, zeros, rng.normal(0, spread, 300), zeros, zeros
            )
            for spread in (2, 3)
        )
        rmse, ahead = one.headline.estimate, one.lead_over(other)
        covered.append((rmse.low < 2 < rmse.high, ahead.low < 1 < ahead.high))
    assert np.allclose(np.mean(covered, axis=0), 0.95, atol=0.035)


@pytest.mark.parametrize(
    ("options", "scheme"),
    [({"cv": 3}, "3-fold"), ({"cv": 50}, "14-fold"), ({"test_share": 0.3}, "4 rows kept aside")],
)
def test_schemes(options, scheme):
    assert evaluate(golf(), "play", method="cart", **options).validation.scheme.startswith(scheme)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (14, {"cv": 1}, "cv must be"),
        (14, {"cv": 3, "test": golf()}, "one way at a time"),
        (3, {}, "Too few rows"),
    ],
)
def test_refusals(rows, options, message):
    with pytest.raises(dt.DataError, match=message):
        evaluate(golf().head(rows), "play", **options)
