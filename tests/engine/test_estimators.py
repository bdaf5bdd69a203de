from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import dtengine as dt
from dtengine.estimators import TreeClassifier, TreeRegressor
from tests.tables import mixed


@parametrize_with_checks([TreeClassifier(), TreeRegressor()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("kind", "classes"), [(TreeClassifier, 3), (TreeRegressor, 0)])
def test_a_frame_with_text_and_dates_gives_the_tree_that_fit_does(kind, classes):
    frame = mixed(300, classes=classes, missing=0.1).assign(w=[1, 4, 2] * 100)
    inputs = frame.drop(columns=["y", "w"])
    fitted = kind("cart").fit(inputs, frame.y, sample_weight=frame.w)
    tree = dt.fit(frame, "y", method="cart", weights="w")
    assert str(fitted.tree_) == str(tree)
    assert np.array_equal(fitted.predict(inputs), tree.predict(frame))
    assert inputs.columns[fitted.feature_importances_.argmax()] == "smooth"
    assert "y" not in inputs


def test_a_grid_search_over_a_pipeline():
    frame = mixed(300, missing=0.1).drop(columns=["day", "size"])
    pipeline = make_pipeline(SimpleImputer(strategy="most_frequent"), TreeClassifier("cart"))
    search = GridSearchCV(
        pipeline, {"treeclassifier__max_depth": [0, 3]}, cv=3, scoring="roc_auc", error_score="raise"
    )
    search.fit(frame.drop(columns="y"), frame.y)
    assert search.best_params_ == {"treeclassifier__max_depth": 3}
    assert search.best_score_ > 0.7
    assert search.best_estimator_[-1].tree_.inputs[0].kind == "number"


def test_an_input_may_share_the_targets_name_and_error_costs_name_the_classes():
    inputs, answers = pd.DataFrame({"y": list("aaaabbbb")}), [0, 0, 0, 1, 1, 1, 1, 1]
    assert TreeClassifier("id3").fit(inputs, answers).predict(inputs).tolist() == [0] * 4 + [1] * 4
    wary = TreeClassifier("id3", error_cost={(1, 0): 10}).fit(inputs, answers)
    assert wary.predict(inputs).tolist() == [1] * 8


def test_every_setting_is_a_parameter():
    # The class, `sample_weight` and `random_state` stand for three, and scikit-learn does the work of `cv`.
    settings = {each.name for each in fields(dt.Settings)} - {"task", "weights", "seed", "cv"}
    given = {name: object() for name in settings | {"costs", "error_cost", "random_state"}}
    assert TreeClassifier(**given).get_params(deep=False) == given
    expected = dt.Settings(weight_kind="counts")  # as scikit-learn defines sample_weight
    defaults = {name: value for name, value in TreeRegressor().get_params().items() if value is not None}
    assert dt.Settings(**{name: defaults[name] for name in settings & set(defaults)}) == expected
