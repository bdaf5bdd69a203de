"""Tables that other tree tools get wrong, and settings that a user can get wrong."""

import numpy as np
import pandas as pd
import pytest

import dtengine as dt
from dtengine.errors import Cancelled
from dtengine.evaluation.validation import validate
from dtengine.progress import Progress
from tests.tables import golf, mixed

METHODS = ["auto", "id3", "c45", "cart"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("high", [1e-7, 5e-324])
def test_a_tiny_gap_is_split(method, high):
    frame = pd.DataFrame({"x": [0, high] * 30, "y": ["a", "b"] * 30})
    assert dt.fit(frame, "y", method=method).predict(frame).tolist() == frame.y.tolist()


@pytest.mark.parametrize("method", ["auto", "cart", "chaid"])
def test_a_leaf_of_equal_answers_predicts_them_exactly(method):
    frame = pd.DataFrame({"plan": ["full", "free", "basic"] * 700, "fee": [19.95, 0, 9.99] * 700})
    tree = dt.fit(frame, "fee", task="regression", method=method)
    assert tree.predict(frame).tolist() == frame.fee.tolist()
    assert str(tree).count("± 0)") == 3


def test_a_value_on_the_shown_threshold_goes_left():
    tree = dt.fit(mixed(400)[["smooth", "y"]], "y", method="id3")
    for node in np.flatnonzero(~tree.shape.is_leaf):
        shown = float(tree.branch_condition(node + 1).label().removeprefix("≤ "))
        assert node < tree.route(pd.DataFrame({"smooth": [shown]})).leaf[0] < tree.shape.end[node + 1]


@pytest.mark.parametrize("missing", ["learned", "common", "common_in_class", "fractional"])
def test_a_new_category_takes_the_heaviest_branch_and_is_counted(missing):
    frame = pd.DataFrame({"x": ["a"] * 3 + ["b"] * 6, "y": ["no"] * 3 + ["yes"] * 6})
    tree, cases = dt.fit(frame, "y", missing=missing), pd.DataFrame({"x": ["a", "zzz", None]})
    assert tree.predict(cases).tolist() == ["no", "yes", "yes"]
    assert tree.route(cases).unseen_at.tolist() == [-1, 0, -1]


def test_a_second_test_lists_only_what_can_still_arrive():
    frame = pd.DataFrame({"x": list("abcd") * 5, "y": list("pqrs") * 5})
    tree = dt.fit(frame, "y", method="cart", prune="none")
    rules = sorted(tree.rule(leaf) for leaf in np.flatnonzero(tree.shape.is_leaf))
    assert rules == ["x is a", "x is b", "x is c", "x is d"]


def test_odd_names_stay_as_they_are():
    classes = ["<15.75", "<b>", "a & b", "$x$", "=1+1", "O'Neil"]
    frame = pd.DataFrame({"<b>": classes * 3, "=1+1": classes * 3})
    tree = dt.fit(frame, "=1+1", method="id3")
    assert tree.predict(frame).tolist() == classes * 3
    assert all(f"<b> is {name}: {name} (3 rows, 100%)" in str(tree) for name in classes)


@pytest.mark.parametrize("method", METHODS)
def test_fifty_categories(method):
    codes = np.arange(1500) % 50
    frame = pd.DataFrame(
        {"state": [f"s{code}" for code in codes], "y": [f"c{code * 7 % 3}" for code in codes]}
    )
    tree = dt.fit(frame, "y", method=method)
    assert tree.predict(frame).tolist() == frame.y.tolist()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_thousands_of_zip_codes_win_only_on_merit(method, classes):
    rng = np.random.default_rng(0)
    codes, x = rng.integers(0, 2000, 10_000), rng.integers(0, 2, 10_000)

    def root(signal):
        y = signal + rng.normal(size=len(x))
        y = pd.qcut(y, classes, labels=False).astype(str) if classes else y
        frame = pd.DataFrame({"zip": [f"{code:05}" for code in codes], "x": x, "y": y})
        tree = dt.fit(frame, "y", method=method, max_depth=1, prune="none")
        return tree.split_at(0).attribute.name, tree.n_leaves

    assert root(0.3 * x) == ("x", 2)
    assert root(0.3 * x + 3 * (codes % 2)) == ("zip", 2)


def test_ordered_categories_stay_in_order():
    size = pd.Categorical(["S", "M", "L", "XL"] * 5, ["S", "M", "L", "XL"], ordered=True)
    tree = dt.fit(pd.DataFrame({"size": size, "y": ["a", "b", "b", "a"] * 5}), "y")
    assert [tree.rule(leaf) for leaf in np.flatnonzero(tree.shape.is_leaf)] == [
        "size is S",
        "size is M or L",
        "size is XL",
    ]


def test_dates_split_and_read_as_dates():
    days = pd.date_range("2024-01-01", periods=20).repeat(2)
    tree = dt.fit(pd.DataFrame({"day": days, "y": np.where(days > "2024-01-07", "late", "early")}), "y")
    assert (tree.rule(1), tree.rule(2)) == ("day is on or before 2024-01-07", "day is after 2024-01-07")


@pytest.mark.parametrize("as_numbers", [False, True])
@pytest.mark.parametrize(
    ("missing", "counts"),
    [
        ("learned", [6, 5]),
        ("common", [8, 3]),
        ("common_in_class", [6, 5]),
        ("fractional", [6 + 4 / 3, 3 + 2 / 3]),
    ],
)
def test_where_missing_rows_go(missing, counts, as_numbers):
    values = [0, 1] if as_numbers else ["a", "b"]
    frame = pd.DataFrame({"x": [values[0]] * 6 + [values[1]] * 3 + [None] * 2, "y": ["p"] * 6 + ["q"] * 5})
    tree = dt.fit(frame, "y", method="cart", prune="none", missing=missing)
    assert tree.counts[1:] == pytest.approx(counts)
    assert tree.predict(frame[-1:]).tolist() == ["q" if missing == "learned" else "p"]


def test_being_missing_can_be_the_whole_story():
    frame = pd.DataFrame({"x": [1.5, 2.5, np.nan] * 4, "y": ["a", "a", "b"] * 4})
    tree = dt.fit(frame, "y")
    assert (tree.rule(1), tree.rule(2)) == ("x is known", "x is missing")


@pytest.mark.parametrize(
    ("frame", "says"),
    [
        (golf().assign(play="yes"), "every row has the same “play”"),
        (golf()[:1], "only one row"),
        (golf()[["play"]].assign(empty=np.nan), "“empty” is left out"),
        (mixed(99).rename(columns={"y": "play"}).assign(id=np.arange(99) + 1), "“id” is left out"),
        (golf().assign(play=golf().play.where(golf().index > 1)), "2 rows with no value for “play”"),
    ],
)
@pytest.mark.parametrize("method", METHODS)
def test_what_is_skipped_is_explained(method, frame, says):
    tree = dt.fit(frame, "play", method=method)
    assert says in " ".join(tree.notes)
    assert len(tree.predict(frame)) == len(frame)


@pytest.mark.parametrize("labels", [[True, False], [3, 7], [0.5, 1.5], ["1", "2"]])
def test_predictions_are_the_targets_own_labels(labels):
    frame = pd.DataFrame({"x": [0.1, 0.9] * 4, "y": labels * 4})
    predicted = dt.fit(frame, "y").predict(frame).tolist()
    assert [(type(each), each) for each in predicted] == [(type(each), each) for each in labels * 4]


@pytest.mark.parametrize("method", ["auto", "c45", "cart"])
def test_balancing_finds_a_rare_class_and_still_counts_real_rows(method):
    rng = np.random.default_rng(0)
    x = rng.integers(0, 4, 3000)
    frame = pd.DataFrame(
        {"x": x, "y": np.where(rng.random(3000) < np.where(x == 3, 0.15, 0.005), "rare", "usual")}
    )
    assert dt.fit(frame, "y", method=method, aim="classes").n_leaves == 1
    tree = dt.fit(frame, "y", method=method, balance=True)
    assert ((tree.predict(frame) == "rare") == (x == 3)).all()
    assert tree.nodes.stats[0] == pytest.approx(frame.y.value_counts().sort_index().to_numpy())


def test_a_tree_two_thousand_levels_deep(tmp_path):
    frame = pd.DataFrame({"x": np.arange(2001) * 0.5, "y": ["a", "b"] * 1000 + ["a"]})
    tree = dt.fit(frame, "y", method="id3")
    dt.save_tree(tree, tmp_path / "deep.json")
    assert tree.depth == 2000
    assert dt.load_tree(tmp_path / "deep.json").predict(frame).tolist() == frame.y.tolist()
    assert len({pos for _, pos in dt.to_networkx(tree, "down").nodes(data="pos")}) == len(tree)


@pytest.mark.parametrize(
    ("target", "settings", "says"),
    [
        ("ply", {}, "Did you mean “play”"),
        ("play", {"method": "c50"}, "Choose from: auto, id3, c45, cart"),
        ("play", {"depth": 3}, "Did you mean “max_depth”"),
        ("play", {"max_depth": -1}, "max_depth must be a whole number"),
        ("play", {"min_leaf": float("nan")}, "min_leaf must be a number"),
        ("play", {"criterion": "variance"}, "does not suit classification"),
        ("play", {"task": "regression"}, "holds categories"),
        ("play", {"weights": "outlook"}, "not numbers"),
        ("humidity", {"weights": "humidity"}, "both the target and the weights"),
    ],
)
def test_mistakes_are_named(target, settings, says):
    with pytest.raises(dt.DataError, match=says):
        dt.fit(golf(), target, **settings)


def test_an_absent_column_is_named():
    with pytest.raises(dt.DataError, match="needs “windy”"):
        dt.fit(golf(), "play").predict(golf().drop(columns="windy"))


@pytest.mark.parametrize("method", ["auto", "cart"])
def test_cancelling_stops_the_work(method):
    heard = []
    progress = Progress(lambda done, _: heard.append(done) or (done > 0.1 and progress.cancel()))
    with pytest.raises(Cancelled):
        dt.fit(mixed(30_000), "y", method=method, progress=progress)
    assert max(heard) < 0.9


def test_rows_kept_aside_take_no_part():
    frame, settings = mixed(400), dt.Settings(method="id3", test_share=0.25, latest=False)
    validation = validate(frame, "y", settings)
    tree = dt.fit(frame, "y", method="id3", test_share=0.25)
    assert (tree.counts[0], len(validation.rows)) == (300, 100)
    assert str(tree) == str(dt.fit(frame.drop(validation.rows), "y", method="id3"))
    assert validation.accuracy == np.mean(
        tree.predict(frame.iloc[validation.rows]) == frame.y[validation.rows]
    )
