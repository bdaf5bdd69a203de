from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

import dtengine as dt
from dtengine.data.kinds import Role
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.prepare import ColumnChoices
from dtengine.errors import Cancelled
from dtengine.evaluation import baselines as rivals
from dtengine.evaluation.comparison import compare_trees
from dtengine.evaluation.plan import EvaluationPlan
from dtengine.evaluation.studies import gain_shares
from dtengine.evaluation.summary import evaluate
from dtengine.learners.fit import build
from dtengine.learners.spec import NamedTree, TreeSpec
from dtengine.progress import Progress
from tests.tables import golf, mixed

CART = dt.Settings(method="cart")


def slanted(rows):
    """A boundary that is hard for a small tree and easy for the others, and a column of noise."""
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 3)), columns=["a", "b", "noise"])
    return frame.assign(y=np.where(2 * frame.a + frame.b > 0, "up", "down"))


@pytest.fixture(scope="module")
def result():
    return evaluate(slanted(400), "y", method="cart", cv=3)


def test_gain_shares_equal_scikit_learns():
    frame = slanted(300).assign(y=lambda rows: rows.a**2 + rows.b)
    tree = dt.fit(frame, "y", method="cart", prune="none", max_depth=3, min_leaf=20)
    peer = DecisionTreeRegressor(max_depth=3, min_samples_leaf=20).fit(frame.drop(columns="y"), frame.y)
    assert np.allclose(gain_shares(tree), peer.feature_importances_)


def test_noise_that_an_unpruned_tree_fits_has_no_importance_on_unseen_rows():
    frame = slanted(600).assign(y=lambda rows: rows.y.mask(np.arange(600) % 5 == 0, "up"))
    found = evaluate(frame, "y", method="cart", prune="none").importance().set_index("attribute")
    assert found.index[0] == "a"
    assert found.low["a"] > 0.1
    assert found.low["noise"] < 0 < 0.05 < found.gain_share["noise"]


def test_the_learning_curve_rises_to_the_reported_figure(result):
    curve = result.learning_curve()
    assert curve.unseen.iloc[0] < curve.unseen.iloc[-1] == result["accuracy"]
    assert curve.rows.is_monotonic_increasing
    assert curve.training.iloc[-1] > curve.unseen.iloc[-1]


def test_a_clear_split_recurs_and_one_with_a_twin_does_not(result):
    assert result.stability().recurs[0] == 1
    frame = slanted(400).assign(y=lambda rows: np.where(rows.a > 0, "up", "down"))
    twins = frame.assign(a=frame.a + frame.b / 2, noise=frame.a + frame.noise / 2).drop(columns="b")
    root = evaluate(twins, "y", method="cart").stability().iloc[0]
    assert root.rival_share > 0
    assert root.recurs + root.rival_share == pytest.approx(1)


def test_a_split_chosen_by_looking_ahead_is_not_called_unstable():
    a, b, noise = np.random.default_rng(0).random((3, 1000))
    answers = (a > 0.5) != (b > 0.5)
    frame = pd.DataFrame({"a": a, "b": b, "hint": noise + 0.12 * answers, "y": answers})
    found = evaluate(frame, "y", cv=2).stability()
    assert "grown again" in found.attrs["method"]
    assert found.recurs.tolist() == [1, 1, 1]
    greedy = evaluate(frame, "y", cv=2, method="cart").stability()
    assert greedy.split[0].startswith("hint")


def test_other_settings_are_scored_on_the_same_folds(result):
    found = result.compare({"same": {}, "stump": {"max_depth": 1}}).set_index("name")
    assert found.lead["same"] == 0
    assert found.score["stump"] == evaluate(slanted(400), "y", method="cart", cv=3, max_depth=1)["accuracy"]
    assert found.lead_high["stump"] < 0


def test_named_trees_keep_their_columns_and_say_when_they_cannot_be_compared():
    source = dt.Table.from_frame(slanted(300))

    def named(name, table=source, target="y"):
        return NamedTree.of(name, TreeSpec(target, CART), build(table, target, CART))

    banded, full = dt.prepare(source, {"a": {"bands": [0.8]}, "b": {"role": "ignored"}}), named("full")
    tree = replace(
        full.model.tree, nodes=replace(full.model.tree.nodes, locked=np.ones(len(full.model.tree), bool))
    )
    by_hand = replace(full, name="by hand", model=replace(full.model, tree=tree))
    choices = {"a": ColumnChoices(Role.IGNORED)}
    trial = EvaluationPlan.of(dt.prepare(source, choices), "y", CART)
    trees = [full, named("banded", banded), named("other", target="a"), by_hand]
    found = (
        compare_trees(trial, trial.validate(), trees, Dataset(source).prepared(choices))
        .to_frame()
        .set_index("name")
    )
    assert found.score["full"] == evaluate(source, "y", method="cart")["accuracy"]
    assert found.score["banded"] == evaluate(banded, "y", method="cart")["accuracy"]
    assert found.remark["other"] == "Predicts “a”"
    assert not found.unseen["by hand"]
    assert np.isnan(found.lead["by hand"])


def test_a_stump_is_not_enough_for_a_slanted_boundary():
    standings = evaluate(slanted(400), "y", method="cart", max_depth=1, test_share=0.4).rivals()
    assert (standings.to_frame().lead_low[1:] > 0).all()
    assert standings.verdict.endswith("points of accuracy to the neural network.")


@pytest.mark.parametrize("classes", [0, 3])
def test_rivals_take_every_kind_of_column_and_say_when_they_sample(monkeypatch, classes):
    monkeypatch.setattr(rivals, "_MOST_ROWS", 500)
    frame = mixed(900, classes=classes, missing=0.1).assign(w=[1, 2, 3] * 300)
    result = evaluate(frame, "y", method="cart", weights="w", test_share=0.2)
    standings = result.rivals()
    assert "at most 500 rows" in standings.notes[0]
    for entry in standings.entries:
        found = entry.validation
        assert np.array_equal(found.rows, result.validation.rows)
        assert found.accuracy > found.majority_accuracy if classes else found.rmse < found.mean_guess_rmse


@pytest.mark.parametrize(
    "frame", [golf(), golf().assign(play="yes"), golf().assign(play=["no"] + ["yes"] * 13)]
)
def test_every_study_takes_a_tiny_table(frame):
    result = evaluate(frame, "play", method="cart", cv=2)
    assert len(result.rivals().entries) == 3
    assert len(result.importance()) == 4
    assert result.learning_curve().rows.iloc[-1] == 7
    assert result.stability().recurs.between(0, 1).all()


@pytest.mark.parametrize("study", ["importance", "learning_curve", "stability", "rivals"])
def test_studies_can_be_cancelled(result, study):
    progress = Progress(lambda done, _: done > 0.3 and progress.cancel())
    with pytest.raises(Cancelled):
        getattr(result, study)(progress)
