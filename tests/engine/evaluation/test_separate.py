import numpy as np
import pandas as pd
import pytest

import dtengine as dt
from dtengine.evaluation.summary import evaluate
from tests.tables import mixed

TRAINING, TEST = mixed(300, missing=0.1), mixed(120, seed=1, missing=0.1)


def test_test_rows_are_scored_by_the_tree_that_fit_gives_in_any_column_order():
    result = evaluate(TRAINING, "y", method="cart", test=TEST.iloc[:, ::-1])
    assert np.array_equal(result.predictions.prediction, dt.fit(TRAINING, "y", method="cart").predict(TEST))
    assert result.validation.unseen
    assert not result.plan.notes


def test_a_file_is_read_as_the_training_file_was(tmp_path):
    days = pd.date_range("2024-01-01", periods=120)
    rows = [f"{day:%d/%m/%Y};{i % 7},5;{'late' if day.month > 2 else 'early'}" for i, day in enumerate(days)]
    (tmp_path / "a.csv").write_text("\n".join(["day;size;y", *rows]))
    # On their own, these dates could be month first.
    (tmp_path / "b.csv").write_text('y,size,day\nEarly,"11,5",09/01/2024\nlate,"12,5",01/04/2024\n')
    table = dt.prepare(dt.read_table(tmp_path / "a.csv"), {"y": {"rename": {"late": "later"}}})
    result = evaluate(table, "y", method="cart", test=tmp_path / "b.csv")
    assert result.predictions.to_numpy().tolist() == [["early", "early"], ["later", "later"]]
    assert result.validation.scheme == "2 rows of b.csv"


def test_a_new_class_counts_as_wrong_and_a_missing_answer_is_left_out():
    test = TEST.assign(y=["other"] * 10 + [None] * 5 + TEST.y[15:].tolist())
    result = evaluate(TRAINING, "y", method="cart", test=test, error_cost=7)
    right = (dt.fit(TRAINING, "y", method="cart", error_cost=7).predict(test) == test.y).sum()
    assert result["accuracy"] == pytest.approx(right / 115)
    assert result["error_cost"] == pytest.approx(7 * (1 - right / 115))
    assert result.confusion.loc["(new class)"].sum() == 10
    assert "5 test rows with no answer" in str(result)
    assert result.compare({"stump": {"max_depth": 1}}).unseen.all()


def test_test_rows_keep_their_weights():
    result = evaluate(TRAINING.assign(w=2), "y", method="cart", weights="w", test=TEST.assign(w=[0, 3] * 60))
    assert result.confusion.to_numpy().sum() == 180


def test_training_rows_do_not_pass_for_unseen_ones():
    assert not evaluate(
        TRAINING, "y", method="cart", test=TRAINING.sample(100, random_state=0)
    ).validation.unseen
    assert "50% of the test rows" in str(
        evaluate(TRAINING, "y", method="cart", test=pd.concat([TEST, TRAINING[:120]]))
    )


@pytest.mark.parametrize(
    ("test", "message"),
    [
        (TEST.drop(columns="y"), "no “y” to check"),
        (TEST.drop(columns="smooth"), "“smooth”"),
        (TEST.assign(y=None), "No test row has a value"),
        (TEST.assign(y=["p", "q"] * 60), "that the tree knows"),
        ("nowhere.csv", "nowhere.csv"),
    ],
)
def test_refusals(test, message):
    with pytest.raises(dt.DataError, match=message):
        evaluate(TRAINING, "y", method="cart", test=test)
