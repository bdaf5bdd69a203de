"""The aim of rates, and monotone constraints."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import log_loss, roc_auc_score

import dtengine as dt
from dtengine.objectives.rates import Rates
from dtengine.tree.losses import node_losses
from tests.tables import mixed


def loans(rows=4000, seed=0):
    """No loan is more likely bad than good, and the state tells nothing."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"debt": rng.random(rows), "income": rng.random(rows), "owns": rng.random(rows) < 0.4}
    )
    frame["state"] = rng.integers(0, 50, rows).astype(str)
    risk = 0.4 / (1 + np.exp(2.5 - 4 * frame.debt + 3 * frame.income + frame.owns))
    return frame.assign(y=np.where(rng.random(rows) < risk, "bad", "good")), risk


def test_a_rare_event_gets_segments_that_rank_and_are_calibrated():
    (frame, _), (new, risk) = loans(), loans(20_000, 1)
    tree = dt.fit(frame, "y")
    said = tree.predict_proba(new)[:, tree.classes.index("bad")]
    assert isinstance(tree.target, Rates) and tree.classes[tree.target.event] == "bad"
    assert 4 <= tree.n_leaves <= 20 and tree.counts.min() >= 20 and "state" not in tree.tested
    # Over tables like this, the tree's AUC is 0.038 short of the true risk's, give or take 0.007.
    assert roc_auc_score(new.y == "bad", said) > roc_auc_score(new.y == "bad", risk) - 0.05
    assert np.abs(said - risk).mean() < 0.025 and said.min() > 0
    assert dt.fit(frame, "y", aim="classes").n_leaves == 1


@pytest.mark.parametrize(
    "options", [{"method": "cart"}, {"method": "c45"}, {"search": False}, {"prune": "reduced_error"}]
)
def test_every_method_can_aim_at_rates_and_keeps_raw_frequencies(options):
    frame, _ = loans()
    tree = dt.fit(frame.drop(columns="state"), "y", aim="rates", **options)
    assert 2 < tree.n_leaves < 150
    np.testing.assert_allclose(tree.estimates, tree.nodes.stats / tree.counts[:, None], atol=1e-8)


def test_the_loss_is_log_loss_in_bits():
    frame, _ = loans(1000)
    tree = dt.fit(frame, "y")
    expected = log_loss(frame.y, tree.predict_proba(frame), normalize=False) / np.log(2)
    assert node_losses(tree)[tree.shape.is_leaf].sum() == pytest.approx(expected)


def test_the_default_chooses_by_how_well_classes_can_be_told():
    frame, _ = loans(1500)
    clean = frame.assign(y=(frame.debt > 0.7) & frame.owns)
    aims = [dt.fit(each, "y").target.key for each in (frame, clean, mixed(600))]
    assert aims == ["rates", "classification", "classification"]
    assert (
        dt.fit(frame, "y", method="cart").target.key == dt.fit(frame, "y", balance=True).target.key != "rates"
    )


def test_an_event_is_named_as_its_class_is_spelled():
    frame, _ = loans(300)
    for answers, event in [(frame.y, "good"), (frame.y == "bad", False), ((frame.y == "bad") * 1, 0)]:
        tree = dt.fit(frame.assign(y=answers), "y", event=event, search=False)
        assert isinstance(tree.target, Rates) and tree.classes[tree.target.event] == event
    with pytest.raises(dt.DataError, match=r"“god” is not a class of “y”.*good"):
        dt.fit(frame, "y", event="god")


def test_several_rare_classes_are_all_told_apart():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((5000, 3)), columns=["a", "b", "noise"])
    draw = rng.random(5000)
    frame["y"] = np.select(
        [draw < 0.02 + 0.2 * (frame.a > 0.7), draw > 0.98 - 0.15 * (frame.b > 0.7)], ["left", "late"], "fine"
    )
    tree = dt.fit(frame, "y")
    assert isinstance(tree.target, Rates) and {"a", "b"} <= set(tree.tested) and tree.n_leaves <= 10


def test_prices_and_the_frontier_serve_rates():
    frame, _ = loans()
    assert "debt" not in dt.fit(frame, "y", costs={"debt": 1e6}, max_depth=2).tested
    frontier = dt.cost_frontier(frame, "y", {"debt": 10, "income": 1})
    assert frontier.measure.name == "information explained"
    assert frontier.within(1).tree.n_leaves > 1 and frontier.within(1).accuracy < frontier[-1].accuracy - 0.02


def test_a_saved_tree_keeps_its_event_and_shrinkage(tmp_path):
    frame, _ = loans(1000)
    dt.save_tree(tree := dt.fit(frame, "y"), tmp_path / "tree.json")
    again = dt.load_tree(tmp_path / "tree.json")
    assert (type(again.target), again.target.event) == (Rates, tree.target.event)
    assert again.predict_proba(frame).tolist() == tree.predict_proba(frame).tolist()


OPTIONS = [
    {},
    {"aim": "rates"},
    {"method": "cart", "prune": "none", "max_depth": 5},
    {"balance": True},
    {"leaves": 20},
]


@settings(max_examples=12)
@given(st.integers(0, 1000), st.sampled_from([0, 2]), st.sampled_from(OPTIONS), st.sampled_from([1, -1]))
def test_no_step_along_a_constrained_input_goes_the_wrong_way(seed, classes, options, direction):
    frame = mixed(400, seed, classes, missing=0.05)
    directions = {"smooth": 1, "count": direction, "size": 1}
    options = options | {"event": "c1"} if classes else {k: v for k, v in options.items() if k != "aim"}
    tree = dt.fit(frame, "y", monotone=directions, **options)
    assert "smooth" in tree.tested
    for name, sign in directions.items():
        grid = frame[name].dropna().drop_duplicates().sort_values()
        grid = grid.iloc[:: len(grid) // 20 + 1]
        moved = frame.loc[np.tile(frame.index, len(grid))].assign(**{name: grid.repeat(400).array})
        said = tree.predict_proba(moved)[:, 1] if classes else tree.predict(moved)
        assert (sign * np.diff(said.reshape(len(grid), 400), axis=0)).min() >= -1e-8


def test_a_true_constraint_costs_little():
    (frame, _), (new, _) = loans(), loans(20_000, 1)
    free, held = (dt.fit(frame, "y", monotone=each) for each in ({}, {"debt": 1, "income": -1}))
    free_auc, held_auc = (
        roc_auc_score(new.y == "bad", each.predict_proba(new)[:, 0]) for each in (free, held)
    )
    assert held_auc > free_auc - 0.015


def test_the_best_cut_in_a_direction_equals_a_search_of_every_cut():
    for seed, direction in itertools.product(range(3), (1, -1)):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame({"x": rng.random(300), "y": rng.normal(size=300)})
        tree = dt.fit(frame, "y", method="id3", max_depth=1, monotone={"x": direction})
        sides = [frame.y.groupby(frame.x > cut).agg(["mean", "size"]) for cut in np.sort(frame.x)[:-1]]
        best = max(
            (s for s in sides if direction * s["mean"].diff().iloc[1] >= 0),
            key=lambda s: s["size"] @ s["mean"] ** 2,
        )
        assert tree.counts[1:].tolist() == best["size"].tolist()


@pytest.mark.parametrize(
    ("monotone", "message"),
    [({"colour": 1}, "no order"), ({"smoth": 1}, "smooth"), ({"smooth": 2}, "1 for rising")],
)
def test_a_bad_constraint_names_its_cause(monotone, message):
    with pytest.raises(dt.DataError, match=message):
        dt.fit(mixed(50), "y", monotone=monotone)
