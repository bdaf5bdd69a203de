import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import dtengine as dt
from dtengine.data.conform import conform
from dtengine.errors import Cancelled
from dtengine.evaluation.validation import validate
from dtengine.grow.problem import Problem
from dtengine.kernels.cover import count_near_misses
from dtengine.learners.fit import solve
from dtengine.progress import Progress
from dtengine.rules import coverage, ordered, prune
from dtengine.rules.coverage import packed, rows_in
from dtengine.rules.prune import check_list, prune_rules, validate_rules
from tests.tables import mixed, tennis, two_letters


def either_pair():
    """(a and b) or (c and d): a tree must repeat one of the pairs, and rules need not."""
    rows = [
        (*bits, (bits[0] and bits[1]) or (bits[2] and bits[3]))
        for bits in itertools.product([False, True], repeat=4)
    ]
    return pd.DataFrame(rows * 20, columns=[*"abcd", "y"])


def row_by_row(rules, frame):
    """Each row's rule and bill, the plain way."""
    table, found = dt.Table.from_frame(frame), []
    tests = [
        [(c.attribute.name, c.holds(conform(table[c.attribute.name], c.attribute))) for c in conditions]
        for conditions in rules.all_conditions()
    ]
    for row in range(len(frame)):
        asked = []
        for index, own in enumerate(tests):
            failed = next((place for place, (_, holds) in enumerate(own) if not holds[row]), len(own))
            asked += [name for name, _ in own[: failed + 1]]
            if failed == len(own):
                found.append((index, rules.prices.total(asked)))
                break
    return map(np.array, zip(*found, strict=True))


@pytest.mark.parametrize("rows", [1, 64, 300])
def test_near_misses_equal_a_plain_count(rows):
    random = np.random.default_rng(rows)
    met, among = random.random((4, rows)) < 0.7, random.random(rows) < 0.9
    answers, weights = random.integers(3, size=rows).astype(float), random.random(rows)
    sums = np.zeros((5, 2))
    bits = np.array([packed(each) for each in met])
    count_near_misses(bits, np.arange(4), packed(among), answers, weights, 2.0, sums)
    losses, failures = answers != 2, (~met).sum(axis=0)
    groups = [*(among & ~each & (failures == 1) for each in met), among & (failures == 0)]
    assert sums == pytest.approx(np.array([(weights[g].sum(), weights[g] @ losses[g]) for g in groups]))
    assert rows_in(packed(among)).tolist() == np.flatnonzero(among).tolist()


def test_conditions_that_do_not_help_are_dropped():
    frame = either_pair()
    tree = dt.fit(frame, "y", method="c45")
    rules = prune_rules(tree, frame)
    assert tree.n_leaves == 7
    assert len(rules) <= 4
    assert rules.sizes.max() == 2
    assert (rules.predict(frame) == frame.y).all()
    assert rules[-1].conditions == "otherwise"
    assert tree.shape.is_leaf[rules.nodes[:-1]].all()


@pytest.mark.parametrize("frame", [tennis(), two_letters(), two_letters(25)])
def test_textbook_tables_stay_without_errors(frame):
    target = frame.columns[-1]
    assert (prune_rules(dt.fit(frame, target), frame).predict(frame) == frame[target]).all()


@pytest.mark.parametrize("classes", [2, 4, 0])
@pytest.mark.parametrize("missing", ["learned", "fractional"])
def test_the_first_rule_met_decides_and_each_test_is_paid_once(classes, missing, monkeypatch):
    monkeypatch.setattr(ordered, "_ROWS_PER_TASK", 100)
    prices = {
        "smooth": dt.Price(4, "lab", 1),
        "skewed": dt.Price(3, "lab", 2),
        "day": dt.Price(0, "lab"),
        "size": 7,
    }
    frame, other = (mixed(350, seed, classes, missing=0.15) for seed in (1, 2))
    other.loc[::9, "colour"] = "never seen"
    tree = dt.fit(frame, "y", prune="pessimistic", missing=missing, costs=prices, cost_weight=0)
    rules = prune_rules(tree, frame)
    deciding, paid = row_by_row(rules, other)
    assert 1 < len(rules) <= tree.n_leaves
    assert rules.match(other[other.columns[::-1]]).tolist() == deciding.tolist()
    assert rules.predict(other).tolist() == [rules[index].prediction for index in deciding]
    assert rules.cost_of(other) == pytest.approx(paid)
    assert rules.counts == pytest.approx(np.bincount(rules.match(frame), minlength=len(rules)))
    assert rules.costs @ rules.counts == pytest.approx(rules.cost_of(frame).sum())


def test_a_rule_takes_only_the_values_that_it_names():
    frame = mixed(600, missing=0.03)
    rules = prune_rules(dt.fit(frame, "y", prune="none"), frame)
    rows = pd.concat([frame, frame.assign(colour="new"), frame.assign(smooth=np.nan)])
    deciding = rules.match(rows)
    for index, conditions in enumerate(rules.all_conditions()):
        for condition in conditions:
            values = rows[condition.attribute.name][deciding == index]
            assert "missing" in condition.label() or values.notna().all()
            if condition.attribute.name == "colour":
                assert all(value in condition.label() for value in values.dropna())


def test_probabilities_follow_the_classes_and_a_number_has_none():
    frame = mixed(300, classes=3)
    rules = prune_rules(dt.fit(frame, "y"), frame)
    assert (np.array(rules.classes)[rules.predict_proba(frame).argmax(axis=1)] == rules.predict(frame)).all()
    numeric = mixed(100, classes=0)
    with pytest.raises(dt.DataError, match="Use predict"):
        prune_rules(dt.fit(numeric, "y"), numeric).predict_proba(numeric)


def test_a_row_of_weight_three_equals_three_copies():
    frame = mixed(200).assign(w=np.tile([1, 3], 100))
    copies = frame.loc[frame.index.repeat(frame.w)].drop(columns="w")
    tree = dt.fit(copies, "y", method="c45")
    assert str(prune_rules(tree, frame, weights="w", weight_kind="counts")) == str(
        prune_rules(tree, copies, group="")
    )


def test_the_scale_of_survey_weights_makes_no_difference():
    frame = mixed(400).assign(w=np.tile([1.1, 1.7], 200))
    tree = dt.fit(frame.drop(columns="w"), "y", prune="none")
    small, large = (prune_rules(tree, frame.assign(w=frame.w * each), weights="w") for each in (1, 1024))
    assert list(small.texts()) == list(large.texts())


@pytest.mark.parametrize("classes", [2, 4, 0])
def test_no_case_pays_more_for_the_list_than_for_its_tree(classes):
    prices = {"smooth": dt.Price(4, "lab", 1), "skewed": dt.Price(3, "lab", 2), "size": 7}
    frame, other = (mixed(600, seed, classes, missing=0.05) for seed in (1, 2))
    tree = dt.fit(frame, "y", prune="none", min_leaf=4, costs=prices, cost_weight=0.3)
    rules = prune_rules(tree, frame)
    assert rules.sizes.sum() < dt.rules_of(tree).sizes.sum()
    assert (rules.cost_of(other) <= tree.cost_of(other) + 1e-9).all()


def test_a_list_for_a_number_is_as_accurate_as_its_tree_with_fewer_conditions():
    table = dt.sample("concrete").table()
    is_new = np.arange(len(table)) % 3 == 0
    old, new = table.take(~is_new), table.take(is_new)
    tree = dt.fit(old, "strength (MPa)", method="cart")
    rules = prune_rules(tree, old)
    by_rules, by_tree = (np.std(each.predict(new) - new["strength (MPa)"].values) for each in (rules, tree))
    assert by_rules < 1.02 * by_tree
    assert rules.sizes.sum() < 0.6 * dt.rules_of(tree).sizes.sum()


def test_dear_mistakes_are_avoided():
    frame = mixed(1500)
    plain = prune_rules(dt.fit(frame, "y"), frame)
    wary = prune_rules(dt.fit(frame, "y", error_cost={("c1", "c0"): 10, ("c0", "c1"): 1}), frame)
    missed = [np.sum((frame.y == "c1") & (each.predict(frame) == "c0")) for each in (plain, wary)]
    assert missed[1] < missed[0] / 2


def test_a_huge_tree_is_cut_back_and_sampled_yet_counts_every_row(monkeypatch):
    monkeypatch.setattr(prune, "MOST_LEAVES", 20)
    monkeypatch.setattr(coverage, "_MOST_BITS", 30_000)
    frame, other = mixed(3000), mixed(2000, seed=1)
    tree = dt.fit(frame, "y", prune="none")
    rules = prune_rules(tree, frame)
    assert len(rules) <= 20
    assert rules.counts.sum() == 3000
    assert np.mean(rules.predict(other) == other.y) > np.mean(tree.predict(other) == other.y)
    for index, node in enumerate(rules.nodes[:-1]):
        on_path = {each.attribute.name for each in tree.conditions(node)}
        assert {each.attribute.name for each in rules.conditions(index)} <= on_path


def test_the_list_does_not_depend_on_threads(monkeypatch):
    monkeypatch.setattr(coverage, "_BITS_WORTH_THREADS", 0)
    frame, lists = mixed(1000, missing=0.05), set()
    tree = dt.fit(frame, "y", method="c45")
    for threads in "13":
        monkeypatch.setenv("BRANCHWORK_THREADS", threads)
        lists.add(str(prune_rules(tree, frame)))
    assert len(lists) == 1


def test_a_single_leaf_becomes_the_default():
    frame = pd.DataFrame({"x": [1, 2, 3], "y": list("aaa")})
    assert [rule.conditions for rule in prune_rules(dt.fit(frame, "y"), frame)] == ["always"]


def test_pruning_can_be_cancelled():
    frame = mixed(300)
    progress = Progress(lambda done, _: progress.cancel() if done > 0.5 else None)
    with pytest.raises(Cancelled):
        prune_rules(dt.fit(frame, "y", prune="none"), frame, progress=progress)


def test_a_list_is_scored_on_the_rows_kept_aside_unless_its_tree_saw_them():
    frame = mixed(500)
    problem = Problem.of(frame, "y", dt.Settings(method="id3", test_share=0.3))
    model = solve(problem)
    rules = prune.pruned_list(model.tree, problem)
    check = check_list(rules, model, problem)
    apart = frame.iloc[check.rows]
    assert check.unseen
    assert (len(apart), rules.counts.sum()) == (150, 350)
    assert check.accuracy == pytest.approx(np.mean(rules.predict(apart) == apart.y))
    assert "training rows" in check_list(rules, replace(model, holdout_fingerprint=""), problem).summary


def test_a_shuffled_target_scores_no_better_than_guessing():
    frame, random = mixed(320), np.random.default_rng(0)
    checks = [
        validate_rules(frame.assign(y=random.permutation(frame.y)), "y", method="id3") for _ in range(6)
    ]
    assert np.mean([each.accuracy for each in checks]) < 0.53
    assert validate_rules(frame, "y", method="id3").accuracy > 0.65


@pytest.mark.parametrize("name", ["car", "tic-tac-toe", "monks-1"])
def test_rules_beat_the_tree_where_it_repeats_itself(corpus, name):
    table = dt.read_table(corpus / "tables" / f"{name}.csv")
    tree = validate(table, table.names[-1], dt.Settings(method="c45"))
    assert validate_rules(table, table.names[-1], method="c45").accuracy >= tree.accuracy
