import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dtengine as dt
from dtengine.grow.problem import Problem
from dtengine.learners.fit import build
from dtengine.objectives.classification import Classification
from dtengine.resampling.resampler import Resampler
from dtengine.settings import Settings
from dtengine.stats.intervals import design_effect, mean_interval
from tests.panels import GROUPED, customers

CLASSES = Classification(dt.Table.from_frame(customers(5))["left"].attribute)


def is_whole(parts, keys):
    return len(set(zip(parts, keys, strict=True))) == len(set(keys))


@given(st.lists(st.integers(1, 40), min_size=2, max_size=60), st.integers(2, 12), st.floats(0.001, 0.999))
def test_no_split_parts_a_group_or_leaves_a_part_empty(sizes, count, share):
    random = np.random.default_rng(len(sizes))
    keys = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    resampler = Resampler(0, CLASSES, random.integers(2, size=len(keys)), keys)
    folds, chosen = resampler.folds(count), resampler.sample(share)
    assert is_whole(folds, keys) and is_whole(chosen, keys) and is_whole(resampler.bootstrap(random), keys)
    assert set(folds) == set(range(min(count, len(sizes))))
    assert 0 < chosen.sum() < len(keys)


def test_folds_stay_even_and_stratified_beside_one_huge_group():
    random = np.random.default_rng(0)
    keys = np.repeat(np.arange(3001), [20_000, *random.geometric(0.2, 3000)])
    answers = (random.random(3001) < 0.05)[keys].astype(int)
    resampler = Resampler(0, CLASSES, answers, keys)
    folds = resampler.folds(5)
    is_other = np.arange(5) != folds[0]
    for amounts in (np.bincount(folds)[is_other], np.bincount(folds, answers)[is_other]):
        assert np.ptp(amounts) < 0.1 * amounts.mean()
    assert resampler.sample(0.2).mean() == pytest.approx(0.2, abs=0.02)
    assert (resampler.sample(0.2, 1) != resampler.sample(0.2, 2)).any()


def test_copies_add_no_certainty():
    values = np.random.default_rng(0).normal(size=50)
    copies, groups = np.repeat(values, 6), np.repeat(np.arange(50), 6)
    alone = mean_interval(values, np.ones(50), 50)
    assert mean_interval(copies, np.ones(300), 300, groups) == pytest.approx(alone)
    assert design_effect(copies, np.ones(300), groups) == pytest.approx(6, rel=0.02)
    problem = Problem.of(customers(100), "left", Settings())
    assert len(problem) * problem.ess_per_weight == pytest.approx(100, rel=0.02)


@pytest.mark.parametrize("shape", ["sorted", "no key", "copied measurements"])
def test_random_answers_score_at_chance(shape):
    frame = GROUPED[shape][0]()
    found = dt.evaluate(frame, "left", method="cart", prune="none")
    accuracy = found.validation.headline.estimate
    assert accuracy.low < 0.5 < accuracy.high and accuracy.high - accuracy.low > 0.06
    assert "stay together" in repr(found)
    assert dt.evaluate(frame, "left", method="cart", prune="none", group="")["accuracy"] > 0.9


def test_the_size_is_not_chosen_by_remembered_customers():
    frame = customers(200)
    grouped, plain = (build(frame, "left", Settings(method="cart", group=group)) for group in (None, ""))
    assert grouped.curve.validated.min() > 0.35 and plain.curve.validated.min() < 0.1
    assert "“customer_id” form 200 groups" in grouped.tree.notes[0]
    assert dt.fit(frame, "left").n_leaves < dt.fit(frame, "left", group="").n_leaves / 4


def test_chi_square_pruning_counts_a_customer_once():
    frame = customers(200).drop(columns=["month", "usage"])
    copied, once = (dt.fit(each, "left", method="cart", prune="chi2") for each in (frame, frame[::8]))
    assert copied.n_leaves == once.n_leaves


@pytest.mark.parametrize(
    "count, settings",
    [(1, {"method": "cart"}), (2, {}), (3, {"method": "cart"}), (3, {"cost_budget": 2, "costs": {"age": 1}})],
)
def test_fewer_groups_than_folds(count, settings):
    frame = customers(30, 4).assign(site=np.arange(120) % count)
    found = dt.evaluate(frame, "left", group="site", time="", **settings)
    assert sorted(found.validation.rows) == list(range(120))
    assert len(found.plan.rounds) == (count if count > 1 else 10)


def test_rows_kept_aside_are_other_customers():
    problem = Problem.of(customers(100), "left", Settings(test_share=0.3))
    assert not set(problem.resampler.keys) & set(problem.kept_aside.resampler.keys)
    assert len(problem.kept_aside) == pytest.approx(240, abs=8)
