"""What is in a sample, and that figures which rest on one stay true to all rows."""

import numpy as np
import pandas as pd
import pytest

import dtengine as dt
from dtengine.decide.decision import Decision, with_worths
from dtengine.decide.policy import Policy
from dtengine.large.connecting import connect
from dtengine.large.counting import counted
from dtengine.large.evidence import evidence
from dtengine.large.growing import grown
from dtengine.large.sampling import deepened, draw
from dtengine.learners.spec import TreeSpec
from tests.tables import loans

QUICK = {"method": "cart", "prune": "none", "max_depth": 3}


@pytest.fixture
def stored(tmp_path):
    def store(frame, sample_rows=2000, name="rows.parquet"):
        frame.to_parquet(tmp_path / name)
        return connect(tmp_path / name, sample_rows=sample_rows)

    return store


def numbered(frame):
    return frame.assign(id=np.arange(len(frame)))


def rare(rows=200_000):
    frame = loans(rows, signal=1.5)
    is_kept = np.random.default_rng(1).random(rows) < 0.01
    return frame.assign(status=frame.status.where(is_kept, "good"))


def customers(count=20_000, each=5, key="customer_id"):
    """Only who they are tells their answer, so a tree can do no better than chance on new ones."""
    random = np.random.default_rng(0)
    people = pd.DataFrame({key: random.permutation(count) + 10**6, "income": random.normal(size=count)})
    people["left"] = random.choice(["yes", "no"], count)
    frame = people.loc[random.permutation(people.index.repeat(each))]
    return frame.assign(spend=random.normal(size=len(frame))).reset_index(drop=True)


def test_a_seed_gives_the_same_rows_again(stored):
    frame = numbered(loans(30_000))
    first, again, other = (stored(frame).sample(seed)["id"].values for seed in (0, 0, 1))
    assert first.tolist() == again.tolist() and abs(len(first) - 2000) < 200
    assert np.isin(first, other).mean() < 0.1
    assert np.abs(np.histogram(first, 10)[0] - 200).max() < 60


def test_a_small_table_gives_the_tree_of_memory(stored):
    frame = loans(600)
    large = stored(frame)
    assert str(dt.fit(large, "status", method="cart")) == str(dt.fit(frame, "status", method="cart"))
    assert repr(dt.evaluate(large, "status", **QUICK)) == repr(dt.evaluate(frame, "status", **QUICK))


def test_a_rare_event_is_sampled_more_and_weighted_back(stored):
    frame = numbered(rare())
    large, events = stored(frame), (frame.status == "bad").sum()
    sample, model = grown(large, TreeSpec("status", dt.Settings(aim="rates", **QUICK)))
    assert 2000 * events / len(frame) < 5 and (sample.table.to_frame().status == "bad").sum() > 70
    assert model.tree.nodes.stats[0] == pytest.approx([events, len(frame) - events], rel=0.25)
    found = counted(sample, model)
    assert found.tree.nodes.stats[0].tolist() == [events, len(frame) - events]
    assert "more than their share of “bad”" in found.tree.notes[-1]
    tested = found.validation
    assert np.average(tested.answers == 0, weights=tested.weights) == pytest.approx(
        events / len(frame), rel=0.15
    )
    outside = frame[~frame.id.isin(sample.table["id"].values)]
    from sklearn.metrics import roc_auc_score

    auc = roc_auc_score(outside.status == "bad", model.tree.predict_proba(outside)[:, 0])
    assert tested.score == pytest.approx(auc) and auc > 0.7


def test_a_class_of_one_row_is_not_lost(stored):
    frame = loans(30_000)
    frame.loc[123, "status"] = "odd"
    tree = dt.fit(stored(frame), "status", **QUICK)
    assert dict(zip(tree.classes, tree.nodes.stats[0], strict=True)) == frame.status.value_counts().to_dict()


def test_the_few_rows_that_have_an_answer_are_all_taken(stored):
    frame = loans(50_000)
    frame.loc[900:, "status"] = None
    found = dt.evaluate(stored(frame), "status", **QUICK)
    assert "cross-validation, within the sample" in found.validation.scheme and len(found.predictions) == 900


@pytest.mark.parametrize("group", [None, "customer_id"])
def test_groups_stay_whole(stored, group):
    large = stored(customers())
    sample = draw(large, "left", dt.Settings(group=group))
    assert set(sample.table.to_frame().customer_id.value_counts()) == {5}
    found = dt.evaluate(large, "left", group=group, method="cart", prune="none")
    assert found.validation.scheme.endswith("outside the sample, grouped by “customer_id”")
    low, high = found.measures.set_index("measure").loc["accuracy", ["low", "high"]]
    assert low < 0.505 and 0.495 < high < 0.52
    assert high - low > 2 * 2 * 1.96 * 0.5 / np.sqrt(98_000)  # five alike rows are worth one


def test_groups_with_a_rare_event_stay_whole(stored):
    frame = customers(40_000, 3)
    frame["left"] = np.where(np.random.default_rng(2).random(len(frame)) < 0.002, "yes", "no")
    sample, model = grown(stored(frame), TreeSpec("left", dt.Settings(**QUICK)))
    rows = sample.table.to_frame()
    assert set(rows.customer_id.value_counts()) == {3} and (rows.left == "yes").sum() > 60
    found = counted(sample, model)
    assert found.validation.n_rows == len(frame) - len(rows) and found.tree.counts[0] == len(frame)


def test_a_few_large_groups_are_tested_within_the_sample(stored):
    frame = customers(30, 2000, key="site")
    found = dt.evaluate(stored(frame), "left", group="site", method="cart", prune="none")
    assert (
        found.validation.scheme.endswith("grouped by “site”, within the sample") and found["accuracy"] < 0.8
    )


def test_a_counter_is_no_input(stored):
    frame = loans(30_000).sort_values("status").assign(n=np.arange(30_000))
    assert "n" not in dt.fit(stored(frame), "status", **QUICK).tested


def test_the_latest_rows_give_the_figure_if_they_do_worse(stored):
    frame = loans(30_000, signal=2).assign(day=pd.date_range("2020-01-01", periods=30_000, freq="h"))
    frame.loc[23_500:, "debt"] *= -1
    found = dt.evaluate(stored(frame), "status", aim="rates", **QUICK).validation
    assert found.is_latest and "outside the sample" in found.other_test and found.score < 0.5


def test_limits_hold_on_all_rows(stored):
    large = stored(loans(60_000), 1000)
    tree = dt.fit(large, "status", method="cart", prune="none", min_leaf=400)
    assert tree.counts.min() >= 400 and tree.n_leaves > 10
    tree = dt.fit(
        large, "status", method="cart", prune="none", aim="rates", max_depth=5, monotone={"debt": 1}
    )
    grid = pd.DataFrame(
        [(x, y) for y in np.arange(-3, 3, 0.2) for x in np.arange(-3, 3, 0.1)], columns=["debt", "income"]
    )
    assert (np.diff(tree.predict_proba(grid)[:, 0].reshape(30, -1)) >= -1e-12).all()


def test_counting_a_counted_tree_again_tests_the_same_predictions(stored):
    from dataclasses import replace

    sample, model = grown(stored(loans(30_000)), TreeSpec("status", dt.Settings(aim="rates", **QUICK)))
    first = counted(sample, model)
    again = counted(sample, replace(model, tree=first.tree))
    assert again.validation.figures() == pytest.approx(first.validation.figures())
    assert again.tree.notes == first.tree.notes


def test_a_small_node_gets_its_own_rows(stored):
    frame = loans(100_000)
    sample, model = grown(stored(frame), TreeSpec("status", dt.Settings(**QUICK)))
    tree = counted(sample, model).tree
    node = int(np.argmin(np.where(tree.counts > 1000, tree.counts, np.inf)))
    deeper = deepened(sample, tree, node)
    before, after = (len(tree.route(each.table).reaching(node, tree.shape)[0]) for each in (sample, deeper))
    assert after == pytest.approx(min(tree.counts[node] / 2, 2000), rel=0.15) and after > 5 * before
    found = counted(deeper, model)
    assert (found.tree.counts == tree.counts).all()
    assert found.unseen.scores.counts[node] == pytest.approx(tree.counts[node], rel=0.1)


def test_a_cut_off_has_exact_rows_measures_and_worths(stored):
    frame = loans(30_000).assign(amount=lambda rows: (rows.income * 100 + 500).mask(rows.debt > 2.5))
    sample, model = grown(stored(frame), TreeSpec("status", dt.Settings(aim="rates", **QUICK)))
    found = counted(sample, model)
    worths = {"Accept": {"good": "0.1 × amount", "bad": "-$300"}}
    policy = Policy("status", above="Decline", below="Accept").with_measure("size", "avg(amount)")
    policy = with_worths(policy, found.tree, worths)
    decision = Decision.of(evidence(sample, found, policy), policy).checked()
    expected = Decision.on_rows(found.tree, frame, policy)
    own, other = (each.to_frame().set_index("node").sort_index() for each in (decision, expected))
    names = ["rows", "rate", "size", "profit_Accept"]
    pd.testing.assert_frame_equal(own[names], other[names])
    assert decision.profit.unpriced == expected.profit.unpriced > 0 and decision.profit.unit == "$"
    assert decision.tried_rows.sum() == found.validation.n_rows and decision.rows_text == "unseen rows"
    assert decision.at(decision.best()).added == pytest.approx(expected.at(expected.best()).added, rel=0.1)


@pytest.mark.parametrize(("count", "each"), [(20_000, 5), (100, 500)])
def test_a_crosstab_allows_for_groups(stored, count, each):
    frame = customers(count, each).assign(is_rich=lambda rows: rows.income > 0)
    found, expected = (dt.crosstab(rows, ["is_rich", "left"]) for rows in (stored(frame), frame))
    assert (found.counts == expected.counts).all() and found.grouped_by == "customer_id"
    assert found.association.chi_square == pytest.approx(expected.association.chi_square, rel=0.2)
