"""The blind guess, and what may be said of a tree that has learned nothing."""

import numpy as np
import pandas as pd
import pytest

import dtengine as dt
from dtengine.evaluation.comparison import Comparison, Entry
from tests.benchmarks.noise import CASES, claims, noise


@pytest.mark.parametrize("options", [{}, {"cv": 3}, {"test_share": 0.25}])
def test_a_blind_guess_gets_one_of_ten_equal_classes_right(options):
    result = dt.evaluate(noise(np.random.default_rng(0), 80, 10), "y", method="id3", error_cost=1, **options)
    assert result.measures.guess.tolist() == pytest.approx([0.1, 0.1, 0.9, 0.5])
    assert "a blind guess gets 10.0%" in str(result)


def test_the_guessed_mean_explains_nothing_and_no_less():
    result = dt.evaluate(noise(np.random.default_rng(0), 20, 0), "y", method="id3")
    assert result.measures.set_index("measure").guess["r2"] == pytest.approx(0)


def test_a_test_table_is_guessed_from_the_training_rows():
    training = pd.DataFrame({"x": range(30), "y": [*"aab" * 10]})
    test = pd.DataFrame({"x": np.arange(8) + 0.5, "y": [*"abbb" * 2]})
    assert dt.evaluate(training, "y", method="id3", test=test).validation.majority_accuracy == 0.25


@pytest.mark.parametrize("case", ["10 classes, 80 rows", "2 classes, uneven weights"])
def test_noise_is_praised_in_at_most_one_run_in_twenty(case):
    assert np.mean([claims(seed, "id3", **CASES[case]) for seed in range(20)], axis=0).max() <= 0.05


def test_a_lead_over_a_tree_that_is_below_the_guess_could_be_chance():
    frame = noise(np.random.default_rng(1), 80, 10)
    leaf, tree = (dt.evaluate(frame, "y", method="id3", max_depth=depth).validation for depth in (0, None))
    comparison = Comparison([Entry("leaf", leaf), Entry("tree", tree)])
    assert tree.lead_over(leaf).low > 0
    assert comparison.lead_text(comparison.entries[1]).endswith("could be chance")


def test_the_kind_of_weights_is_chosen_and_named_and_no_single_row_changes_it():
    random = np.random.default_rng(0)
    frame = noise(random, 400).assign(w=random.integers(21, 301, 400))

    def width(frame, named, **options):
        result = dt.evaluate(frame, "y", method="id3", max_depth=1, weights="w", **options)
        assert named in str(result) and named in result.validation.summary
        return result.measures.high[0] - result.measures.low[0]

    survey = width(frame, "survey weights")
    assert width(frame.assign(w=[20, *frame.w[1:]]), "survey weights") == pytest.approx(survey, rel=0.02)
    assert width(frame, "counts of rows", weight_kind="counts") < survey / 10
