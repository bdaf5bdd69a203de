import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dtengine.edit.editor import shape
from dtengine.edit.sizes import Sizes
from dtengine.errors import DataError
from dtengine.evaluation.unseen import training_scores, unseen_figures
from dtengine.grow.tally import tally
from dtengine.learners.fit import build, fit
from dtengine.settings import Settings
from dtengine.tree.nodes import Cut
from tests.tables import golf, mixed, tennis

WAYS = [
    {"method": "cart"},
    {"method": "c45"},
    {"method": "id3", "max_depth": 4},
    {"method": "cart", "prune": "reduced_error"},
    {"method": "cart", "prune": "chi2", "balance": True},
]


def test_the_textbook_tree_is_grown_by_hand():
    shaper = shape(tennis(), "PlayTennis", method="id3")
    root = shaper.bare_root()
    assert [(each.attribute, round(each.gain, 3)) for each in root.rivals(0)] == [
        ("Outlook", 0.247),
        ("Humidity", 0.152),
        ("Wind", 0.048),
        ("Temperature", 0.029),
    ]
    assert root.grow(0).tree.n_leaves == 3
    assert str(root.grow(0).grow(0).tree) == str(root.grow(0, None).tree) == str(shaper.tree)
    assert "Outlook is Overcast: Yes (locked)" in str(root.grow(0))
    with pytest.raises(DataError, match="Nothing can grow"):
        root.grow(0, None).grow(0)


def test_a_rival_costs_what_is_still_to_pay():
    shaper = shape(golf(), "play", method="id3", costs={"outlook": 5, "humidity": 2}).bare_root()
    costs = {each.attribute: each.cost for each in shaper.split(0, "humidity").rivals(1)}
    assert (costs["humidity"], costs["outlook"], costs["windy"]) == (0, 5, 0)


def test_a_split_that_the_method_refuses_is_still_offered():
    rivals = shape(golf(), "play", method="c45").rivals(0)
    assert len(rivals) == 4 and rivals[0].in_use and rivals[-1].score == -np.inf


def test_a_moved_threshold_keeps_what_is_below():
    frame = mixed(400)
    shaper = shape(frame, "y", method="cart", max_depth=3, prune="none")
    moved = shaper.split(0, "smooth", at=0.25)
    assert moved.tree.counts[1] == (frame.smooth <= 0.25).sum()
    assert np.array_equal(moved.tree.nodes.attribute, shaper.tree.nodes.attribute)
    own, best = moved.rivals(0)[:2]
    assert (own.text, own.in_use, best.attribute) == (
        "smooth ≤ 0.25",
        True,
        "smooth",
    ) and own.gain < best.gain
    assert shaper.split(0, "day", at="2020-07-01").tree.rule(1) == "day is on or before 2020-07-01"


def test_categories_and_missing_values_are_regrouped():
    frame = mixed(300, missing=0.1)
    root = shape(frame, "y", method="cart").bare_root()
    tree = root.split(0, "colour", groups=[["red", "pink"], ["green", "blue", "grey"], [None]]).tree
    assert tree.rule(3) == "colour is missing" and tree.counts[3] == frame.colour.isna().sum()
    assert tree.counts[1] == frame.colour.isin(["red", "pink"]).sum()


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda s: s.split(0, "humidity", at=500), "none of these rows"),
        (lambda s: s.split(0, "humidity", at="wet"), "not a number"),
        (lambda s: s.split(0, "outlook", at=3), "groups of its categories"),
        (lambda s: s.split(0, "outlook", groups=[["rain"], ["rain", "sunny"]]), "two groups"),
        (lambda s: s.split(0, "outlook", groups=[["rain", "sunny"]]), "two branches"),
        (lambda s: s.split(0, "outlok"), "outlook"),
        (lambda s: s.split(99, "humidity", at=80), "no node 99"),
        (lambda s: s.prune(-1), "no node -1"),
        (lambda s: s.rebuild(test_share=0.5), "cannot change"),
    ],
)
def test_a_mistake_is_named(edit, words):
    with pytest.raises(DataError, match=words):
        edit(shape(golf(), "play", method="id3"))


def test_the_method_grows_on_below_a_rival_and_when_asked():
    shaper = shape(mixed(600), "y", method="cart")
    swapped = shaper.split(0, "size")
    assert swapped.tree.n_leaves > 2 and swapped.tree.nodes.locked.sum() == 1
    stump = shaper.bare_root().split(0, "size")
    grown = stump.grow_automatically(1).tree
    assert not grown.shape.is_leaf[1] and not grown.nodes.locked[1] and grown.nodes.locked[-1]
    assert str(stump.unlock(0).tree) == str(shaper.tree) and not stump.unlock(0).model.is_edited


def test_accuracy_after_edits_says_which_rows_it_is_from():
    frame = mixed(400)
    assert "on training rows" in shape(frame, "y", method="cart").prune(1).validate().summary
    aside = shape(frame, "y", method="cart", test_share=0.25).bare_root().grow(0).rebuild(method="c45")
    assert aside.tree.counts[0] == 300 and "100 rows kept aside" in aside.validate().summary


def test_rows_kept_aside_have_no_say_in_the_gains():
    frame = mixed(400)
    shaper = shape(frame, "y", method="cart", test_share=0.25)
    alone = shape(frame.iloc[shaper.problem.rows], "y", method="cart")
    assert [each.gain for each in shaper.rivals(0)] == pytest.approx([each.gain for each in alone.rivals(0)])
    assert shaper.histogram(0, shaper.tree.split_at(0)).counts.sum() == 300


@pytest.mark.parametrize("classes", [0, 3])
def test_each_node_is_scored_on_the_rows_kept_aside(classes):
    frame = mixed(400, classes=classes)
    shaper = shape(frame, "y", method="cart", test_share=0.25, latest=False).bare_root().grow(0, 2)
    tree, validation = shaper.tree, shaper.validate()
    scores, rows = (
        unseen_figures(shaper.problem, shaper.model, validation).scores,
        frame.iloc[validation.rows],
    )
    for own, listed in ((scores, rows), (training_scores(tree), frame.iloc[shaper.problem.rows])):
        here = listed.iloc[tree.route(listed).reaching(1, tree.shape)[0]]
        predicted = tree.predict(here)
        error = (predicted != here.y).mean() if classes else np.sqrt(((predicted - here.y) ** 2).mean())
        assert (own.counts[1], own.errors[1]) == pytest.approx((len(here), error))


@pytest.mark.parametrize("way", WAYS[:2] + WAYS[4:])
@pytest.mark.parametrize("classes", [0, 3])
def test_the_histograms_gains_are_the_growers(way, classes):
    frame = mixed(300, classes=classes, missing=0.1)[["count", "colour", "y"]]
    shaper = shape(frame, "y", **way).bare_root()
    number, category = sorted(shaper.rivals(0), key=lambda each: each.attribute != "count")
    histogram = shaper.histogram(0, number.split)
    assert histogram.cuts.tolist() == [0, 1, 2, 3, 4, 5] and histogram.missing == frame["count"].isna().sum()
    assert histogram.counts.sum(axis=1).tolist() == frame["count"].value_counts().sort_index().tolist()
    assert histogram.gains()[int(number.split.threshold)] == pytest.approx(number.gain)
    assert shaper.histogram(0, category.split).counts.sum() == 300


@given(st.lists(st.floats(-1e300, 1e300), min_size=2, max_size=30, unique=True))
def test_every_cut_of_a_histogram_parts_the_rows(values):
    frame = pd.DataFrame({"x": values * 2, "y": ["a", "b"] * len(values)})
    shaper = shape(frame, "y", method="id3", max_depth=0)
    for rival in shaper.rivals(0):
        histogram = shaper.histogram(0, rival.split)
        assert histogram.counts.sum() == len(frame)
        assert all(min(values) <= cut < max(values) for cut in histogram.cuts)


def test_a_sample_finds_much_the_same_rivals():
    shaper = shape(mixed(8000), "y", method="id3", max_depth=0)
    exact, rough = shaper.rivals(0)[0], shaper.rivals(0, sample=2000)[0]
    assert rough.attribute == exact.attribute and rough.gain == pytest.approx(exact.gain, rel=0.2)


@pytest.mark.parametrize("way", [*WAYS, {"method": "auto"}])
def test_a_size_from_the_curve_is_the_one_that_a_build_gives(way):
    frame = mixed(300, missing=0.05)
    for shaper in (start := shape(frame, "y", **way), start.split(0, "size")):
        sizes = Sizes.of(shaper)
        for leaves in sizes.stops[:12:3]:
            built = build(frame, "y", Settings(**way, leaves=leaves), keep=shaper.model)
            assert str(sizes.model(leaves).tree) == str(built.tree)


def test_pruned_leaves_grow_back_to_the_full_tree():
    frame = mixed(300)
    pruned = shape(frame, "y", method="cart", prune="chi2").prune(1)
    assert pruned.tree.nodes.cut[1] == Cut.BY_HAND
    assert str(pruned.unpruned()) == str(fit(frame, "y", method="cart", prune="none"))


EDITS = [
    lambda s, node, _: s.grow(node),
    lambda s, node, _: s.grow(node, None),
    lambda s, node, _: s.grow_automatically(node),
    lambda s, node, _: s.prune(node),
    lambda s, node, pick: s.split(node, s.tree.inputs[pick % 6].name),
    lambda s, node, pick: s.split(node, "count", at=pick % 6),
    lambda s, node, _: s.split(node, "colour", groups=[["red", None], ["green"], ["blue", "pink"]]),
    lambda s, node, pick: s.lock(node, bool(pick % 2)),
    lambda s, node, _: s.unlock(node),
]


@settings(max_examples=40)
@given(
    st.sampled_from(WAYS[:3]),
    st.sampled_from(WAYS),
    st.sampled_from([0, 3]),
    st.lists(st.tuples(st.sampled_from(EDITS), st.integers(0, 999)), min_size=1, max_size=5),
)
def test_edits_keep_counts_true_and_locks_outlast_any_settings(way, other, classes, edits):
    frame = mixed(120, classes=classes, missing=0.05)
    shaper = shape(frame, "y", folds=3, **way)
    for edit, pick in edits:
        try:
            shaper = edit(shaper, pick % len(shaper.tree), pick)
        except DataError:
            continue
    tree, locked = shaper.tree, shaper.tree.nodes.locked
    assert tree.counts == pytest.approx(tree.target.weight(tally(tree, shaper.problem)), abs=0.5)
    assert locked[tree.shape.parent[1:]][locked[1:]].all()
    rebuilt = build(frame, "y", Settings(folds=3, **other), keep=shaper.model).tree
    for name in ("attribute", "threshold", "n_branches"):
        kept = getattr(rebuilt.nodes, name)[rebuilt.nodes.locked]
        assert np.array_equal(kept, getattr(tree.nodes, name)[locked], equal_nan=True)
