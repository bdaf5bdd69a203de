import numpy as np
import pytest

import dtengine as dt
from dtengine.evaluation.best_sample import best_of_samples
from tests.tables import golf, mixed


def test_each_tree_is_scored_on_the_other_rows_and_the_kept_one_on_rows_apart():
    frame = mixed(1000)
    result = best_of_samples(frame, "y")
    final = result.validation()
    assert len(result.trials) == 5
    assert len({tuple(trial.rows) for trial in result.trials}) == 5
    for trial in result.trials:
        others = frame.drop(index=[*trial.rows, *final.rows])
        assert (len(trial.rows), trial.tree.counts[0], len(others)) == (100, 100, 700)
        assert trial.score == pytest.approx(np.mean(trial.tree.predict(others) == others.y))
    assert result.to_frame().query("best").accuracy.item() == max(trial.score for trial in result.trials)
    apart = frame.iloc[final.rows]
    for index, trial in enumerate(result.trials):
        assert result.validation(index).accuracy == pytest.approx(
            np.mean(trial.tree.predict(apart) == apart.y)
        )
    assert final.unseen


def test_the_winners_luck_is_not_reported():
    frame, random = mixed(150), np.random.default_rng(0)
    shuffles = [frame.assign(y=random.permutation(frame.y)) for _ in range(30)]
    results = [best_of_samples(each, "y", 12, 0.5, method="id3") for each in shuffles]
    assert np.mean([each.trials[each.best].score for each in results]) > 0.57
    assert np.mean([each.validation().accuracy for each in results]) < 0.53


def test_the_best_numeric_tree_has_the_least_error():
    result = best_of_samples(mixed(600, classes=0), "y", 4, 0.2)
    assert result.best == result.to_frame().rmse.idxmin()


def test_priced_mistakes_choose_the_cheapest_tree():
    frame = mixed(800)
    result = best_of_samples(frame, "y", error_cost={("c1", "c0"): 5, ("c0", "c1"): 1})
    for trial in result.trials:
        others = frame.drop(index=[*trial.rows, *result.validation().rows])
        wrong = trial.tree.predict(others) != others.y
        assert trial.loss == pytest.approx(np.mean(wrong * np.where(others.y == "c1", 5, 1)))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "Use larger samples"),
        ({"samples": 1}, "samples must be a whole number from 2 to 50"),
        ({"share": 10}, "share must be"),
        ({"share": 0.6, "test_share": 0.5}, "Use smaller samples"),
    ],
)
def test_samples_that_cannot_work_are_refused(arguments, message):
    with pytest.raises(dt.DataError, match=message):
        best_of_samples(golf(), "play", **arguments)
