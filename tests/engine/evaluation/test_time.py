"""Finding the order in time, and testing on the latest rows, a partition and counts."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import dtengine as dt
from dtengine.data.periods import find_timeline, time_columns
from dtengine.data.table import Table
from dtengine.evaluation.unseen import unseen_figures
from dtengine.evaluation.validation import worse_of

MONTHS = pd.period_range("2022-01", periods=24, freq="M")
STEPS = np.random.default_rng(0).permutation(np.arange(480) % 24)


def drifting(seed=0, rates=None):
    """Random labels, whose rate changes with the month."""
    rng = np.random.default_rng(seed)
    rates = rng.uniform(0.05, 0.95, 24) if rates is None else rates
    month = rng.integers(24, size=1200)
    y = np.where(rng.random(1200) < rates[month], "yes", "no")
    return pd.DataFrame({"month": month + 1, "x": rng.normal(size=1200), "y": y})


def steady(rows=1200):
    rng = np.random.default_rng(1)
    x = rng.normal(size=rows)
    return pd.DataFrame({"month": rng.integers(1, 25, rows), "x": x, "y": x + rng.normal(size=rows) > 0})


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("when", MONTHS.to_timestamp()),
        ("p", MONTHS.strftime("%Y%m").astype(int)),
        ("p", MONTHS.strftime("%b %Y")),
        ("p", MONTHS.strftime("%Y-Q%q")),
        ("p", MONTHS.strftime("Q%q %Y")),
        ("Year_Sold", MONTHS.year),
        ("month", np.arange(24)),
    ],
)
def test_dates_and_periods_order_the_rows(name, values):
    table = Table.from_frame(pd.DataFrame({name: np.asarray(values)[STEPS], "y": STEPS % 2}))
    is_latest = find_timeline(table, "y", None).latest(np.arange(len(table)), 0.25)
    assert STEPS[is_latest].min() > STEPS[~is_latest].max()


@pytest.mark.parametrize(
    "columns",
    [
        {"date_of_birth": MONTHS.to_timestamp()},
        {"last_login": MONTHS.to_timestamp()},
        {"model_year": MONTHS.year},
        {"year": MONTHS.year, "mileage": np.arange(24)},
        {"month": MONTHS.strftime("%b")},
        {"month": MONTHS.month},
        {"tenure_months": np.arange(24)},
        {"time": np.arange(24)},
    ],
)
def test_other_dates_and_counts_do_not(columns):
    frame = pd.DataFrame({name: np.asarray(values)[STEPS] for name, values in columns.items()})
    assert time_columns(Table.from_frame(frame), None) == []


def test_any_label_is_a_period_or_not_without_an_error():
    rng, pieces = np.random.default_rng(0), ["2024", "Q", "1", "-", " ", "mar", "²", "99999", "W", "٣", "."]
    for _ in range(200):
        labels = ["".join(rng.choice(pieces, rng.integers(1, 4))) for _ in range(2)]
        table = Table.from_frame(pd.DataFrame({"year": [2020, 2021], "month": pd.Categorical(labels)}))
        assert find_timeline(table, "", "year").periods.shape == (2,)
        assert set(time_columns(table, None)) <= {"year", "month"}


@pytest.mark.parametrize("rates", [None, np.linspace(0.1, 0.9, 24)])
def test_labels_that_only_drift_score_at_chance(rates):
    frame = drifting(rates=rates)
    found = dt.evaluate(frame, "y", method="cart").validation
    assert found.is_latest
    assert not found.beats_guess
    assert dt.evaluate(frame, "y", method="cart", time=False).validation.beats_guess
    assert any("splits on “month”" in note for note in dt.fit(frame, "y", method="cart").notes)


def test_a_steady_table_keeps_its_folds_and_mentions_the_latest_rows():
    result = dt.evaluate(steady(), "y", method="cart")
    assert result.validation.scheme == "5-fold cross-validation"
    assert "latest" in result.notes[-1]


@pytest.mark.parametrize("share", [0, 0.3])
def test_with_groups_neither_the_person_nor_the_period_is_learned_from(share):
    frame = steady().assign(customer=np.arange(1200) // 8)
    plan = dt.evaluate(
        frame, "y", method="cart", group="customer", time="month", latest=True, test_share=share
    ).plan
    for training, scored in plan.rounds:
        seen, new = frame.iloc[training.rows], frame.iloc[scored.rows]
        assert seen.month.max() < new.month.min()
        assert not set(seen.customer) & set(new.customer)


def test_a_partitions_test_part_has_no_part_in_the_tree():
    frame = steady().assign(part=np.where(np.arange(1200) % 3, "Training", "2_Testing"))
    flipped = frame.assign(y=frame.y ^ (frame.part == "2_Testing"))
    one, other = (dt.evaluate(each, "y", method="cart", partition="part") for each in (frame, flipped))
    assert one["accuracy"] + other["accuracy"] == pytest.approx(1)
    assert one.validation.scheme == "400 rows where “part” is “2_Testing”"
    assert "part" not in [each.name for each in one.plan.problem.inputs]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"partition": "x"}, "cannot be a partition"),
        ({"partition": "y"}, "cannot test"),
        ({"partition": "kind", "test_part": "c"}, "No row has"),
        ({"time": "kind"}, "no order in time"),
        ({"time": "y"}, "both the target"),
        ({"time": "", "latest": True}, "No column orders"),
    ],
)
def test_a_test_that_cannot_be_made_is_refused(settings, words):
    with pytest.raises(dt.DataError, match=words):
        dt.evaluate(steady(60).assign(kind=["a", "b"] * 30), "y", method="cart", **settings)


def test_a_test_file_in_other_units_is_refused(tmp_path):
    frame = steady(200).assign(x=lambda rows: (rows.x * 10 + 50).round())
    frame.assign(x=frame.x.astype(str) + "%").to_csv(tmp_path / "a.csv", index=False)
    frame.to_csv(tmp_path / "b.csv", index=False)
    with pytest.raises(dt.MismatchError):
        dt.evaluate(dt.read_table(tmp_path / "a.csv"), "y", method="cart", test=tmp_path / "b.csv")


def test_counts_score_like_the_rows_that_they_stand_for():
    frame = steady().assign(x=lambda rows: rows.x.round())[["x", "y"]]
    counted = frame.value_counts().reset_index(name="n")
    result = dt.evaluate(counted, "y", method="cart", prune="none", weights="n", weight_kind="counts")
    plain = dt.evaluate(frame, "y", method="cart", prune="none")
    assert result["accuracy"] == pytest.approx(plain["accuracy"], abs=0.02)
    assert result.compare({"same": {}}).lead[1] == 0


@pytest.mark.parametrize("splits_on_time", [False, True])
def test_a_few_latest_rows_seldom_take_the_figure_from_rows_just_like_them(splits_on_time):
    rng = np.random.default_rng(0)
    x = rng.random(2000)
    frame = pd.DataFrame({"x": x, "y": rng.random(2000) < np.where(x > 0.85, 0.9, 0.1)})
    usual = dt.evaluate(frame, "y", method="cart", aim="classes", max_depth=1, prune="none").validation

    def latest(rows):
        names = "rows", "answers", "weights", "guesses", "decisions", "estimates", "costs"
        return replace(usual, round_sizes=(), **{name: getattr(usual, name)[rows] for name in names})

    few = (latest(rng.choice(2000, 20, replace=False)) for _ in range(200))
    assert np.mean([worse_of(usual, each, splits_on_time).rows is each.rows for each in few]) <= 0.05
    wrong = latest(np.flatnonzero(usual.answers != usual.decisions)[:20])
    assert worse_of(usual, wrong, splits_on_time).rows is wrong.rows


def test_a_share_of_counted_cases_is_kept_aside_and_not_of_their_rows():
    counted = steady().assign(x=lambda rows: rows.x.round())[["x", "y"]].value_counts().reset_index(name="n")
    asked = {"method": "cart", "prune": "none", "weights": "n", "weight_kind": "counts", "test_share": 0.25}
    editor, other = (dt.shape(counted, "y", seed=seed, **asked) for seed in (0, 1))
    found = editor.validate()
    assert 1200 - editor.tree.counts[0] == found.weights.sum() == pytest.approx(300, abs=45)
    assert found.unseen and "cases kept aside" in found.scheme and found.beats_guess
    assert editor.model.holdout_fingerprint != other.model.holdout_fingerprint


def test_a_nodes_corrected_figure_is_nearer_the_truth_than_its_own():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=300), "noise": rng.normal(size=300)})
    editor = dt.shape(
        frame.assign(y=2 * (frame.x > 0) + rng.normal(size=300)), "y", method="cart", prune="none"
    )
    found = unseen_figures(editor.problem, editor.model, editor.validate())
    leaves, truth = editor.tree.route(frame).leaf, 2 * (frame.x > 0)
    own, corrected = (
        np.abs(each[leaves] - truth).mean() for each in (editor.tree.decisions, found.means[:, 0])
    )
    assert (found.heading, found.scores) == ("Corrected", None)
    assert corrected < own / 2


def test_shaping_keeps_rows_aside_only_with_enough_events():
    frame = steady(4400)
    assert "latest" in dt.shape(frame, "y", method="c45").bare_root().validate().scheme
    assert dt.shape(frame.drop(columns="month"), "y", method="c45").bare_root().validate().unseen
    assert not dt.shape(frame.assign(y=frame.x > 2), "y", method="c45").problem.kept_aside
    assert not dt.shape(frame, "y", method="c45", test_share=0).problem.kept_aside
