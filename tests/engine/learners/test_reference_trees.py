"""Trees and gains that textbooks and other tools agree on."""

import numpy as np
import pandas as pd
import pytest

import dtengine as dt
from tests.tables import golf, tennis, two_letters, x_or_y_and_z


def root_name(tree):
    return tree.split_at(0).attribute.name


def leaf_rules(tree):
    return {
        tree.rule(leaf): tree.classes[tree.decisions[leaf]] for leaf in np.flatnonzero(tree.shape.is_leaf)
    }


@pytest.mark.parametrize("method", ["auto", "id3", "c45"])
def test_golf(method):
    tree = dt.fit(golf(), "play", method=method)
    assert leaf_rules(tree) == {
        "outlook is overcast": "yes",
        "outlook is rain and windy is no": "yes",
        "outlook is rain and windy is yes": "no",
        "outlook is sunny and humidity ≤ 80": "yes",
        "outlook is sunny and humidity > 80": "no",
    }


def test_two_letters_by_default():
    tree = dt.fit(two_letters(), "differ")
    assert tree.n_leaves == 4
    assert tree.predict(two_letters()).tolist() == two_letters().differ.tolist()


@pytest.mark.parametrize("prune", ["none", "chi2", "reduced_error", "pessimistic", "cost_complexity"])
@pytest.mark.parametrize("method", ["auto", "id3", "c45", "cart"])
def test_two_letters_keep_four_leaves_under_every_pruning(method, prune):
    assert dt.fit(two_letters(25), "differ", method=method, prune=prune).n_leaves == 4


@pytest.mark.parametrize("as_numbers", [False, True])
def test_unknown_inputs_count_as_one_half(as_numbers):
    frame = x_or_y_and_z()
    frame = frame.astype({"X": int, "Y": int, "Z": int}) if as_numbers else frame
    tree = dt.fit(frame, "out", prune="none", missing="fractional")
    assert tree.predict(frame).tolist() == frame.out.tolist()
    cases = pd.MultiIndex.from_product([[0, 1, np.nan]] * 3, names=list("XYZ")).to_frame(index=False)
    x, y, z = cases.fillna(0.5).to_numpy().T
    chances = tree.predict_proba(cases if as_numbers else cases.astype("boolean"))[
        :, tree.classes.index(True)
    ]
    assert chances == pytest.approx((x + y - x * y) * z)


@pytest.mark.parametrize("method", ["auto", "id3", "c45"])
@pytest.mark.parametrize(("weight", "root"), [(0, "Outlook"), (1, "Humidity")])
def test_a_costly_outlook_loses_the_root(method, weight, root):
    costs = {"Outlook": 100, "Temperature": 1, "Humidity": 1, "Wind": 1}
    assert root_name(dt.fit(tennis(), "PlayTennis", method=method, costs=costs, cost_weight=weight)) == root


def test_tennis_gains():
    ranking = dt.rank_attributes(tennis(), "PlayTennis")
    assert ranking.attribute.tolist() == ["Outlook", "Humidity", "Wind", "Temperature"]
    assert ranking.gain.tolist() == pytest.approx([0.246750, 0.151836, 0.048127, 0.029223], abs=1e-6)
    assert (ranking.gain_ratio[0], ranking.p[0]) == pytest.approx((0.156428, 0.169766), abs=1e-6)


def test_restaurant_gains(corpus):
    gains = (
        dt.rank_attributes(dt.read_table(corpus / "tables/restaurant.csv"), "WillWait")
        .set_index("attribute")
        .gain
    )
    assert (gains.Patrons, gains.Type) == pytest.approx((0.540852, 0), abs=1e-6)


def test_adult_gains(corpus):
    ranking = dt.rank_attributes(dt.read_table(corpus / "tables/adult.csv"), "income").set_index("attribute")
    expected = {
        "relationship": 0.165423,
        "marital-status": 0.157002,
        "education": 0.092072,
        "sex": 0.036690,
        "occupation": 0.091860,
        "age": 0.074007,
        "capital-gain": 0.085704,
    }
    assert ranking.gain[list(expected)].to_dict() == pytest.approx(expected, abs=1e-6)
    assert ranking.best_split["age"] == "≤ 27"


def test_adult_by_default(corpus):
    table = dt.read_table(corpus / "tables/adult.csv")
    tree = dt.fit(table.take(np.arange(32_561)), "income")
    unseen = table.to_frame()[32_561:]
    assert np.mean(tree.predict(unseen) == unseen.income) >= 0.855
    assert tree.n_leaves <= 200


def test_iris_as_j48(corpus):
    frame = pd.read_csv(corpus / "tables/iris.csv")
    tree = dt.fit(frame, "class", method="c45")
    splits = [tree.split_at(node) for node in np.flatnonzero(~tree.shape.is_leaf)]
    cuts = [(split.attribute.name, split.threshold) for split in splits]
    assert cuts == [("petalwidth", 0.8), ("petalwidth", 1.75), ("petallength", 4.95), ("petalwidth", 1.55)]
    assert np.sum(tree.predict(frame) != frame["class"]) == 3


def test_labor_as_j48(corpus):
    tree = dt.fit(dt.read_table(corpus / "tables/labor.csv"), "class", method="c45")
    assert tree.rule(3) == "wage-increase-first-year > 2.6 and statutory-holidays ≤ 10"
    assert tree.counts[tree.shape.is_leaf] == pytest.approx([15.27, 10.77, 30.96], abs=0.005)


def test_auto_mpg(corpus):
    tree = dt.fit(dt.read_table(corpus / "tables/auto-mpg.csv"), "mpg", method="cart")
    assert (tree.rule(1), tree.counts[1]) == ("displacement ≤ 190", 227)
