import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import dtengine as dt
from dtengine.cli.main import main
from dtengine.decide import wording
from dtengine.decide.decision import Decision
from dtengine.decide.evidence import Evidence
from dtengine.decide.policy import Policy
from dtengine.evaluation.plan import validate_spec
from tests.engine.decide.loans import WORTHS, by_hand, loans
from tests.tables import mixed

SIMPLE = {"Accept": {"good": "0.1 × amount", "bad": "-0.5 × amount"}}


def graded(costs=None):
    tree = dt.fit(by_hand().drop(columns="amount"), "status", method="id3", prune="none")
    return replace(tree, costs=dt.Costs(costs or {}))


def project_of(rows, target, policy, **settings):
    project = dt.Project(
        rows, target, settings=dt.Settings(**settings), policy=replace(policy, target=target)
    )
    model = project.spec.build(project.table)
    validation = validate_spec(project.table, project.spec, model=model)
    return replace(project, model=model, validation=validation, validated=True)


def test_declining_worked_by_hand():
    # Accepted, C gives 40 − 300, B gives 90 − 50, and A gives 40.
    found = dt.cut_off(graded(), by_hand(), SIMPLE)
    assert found.to_frame().profit_Accept.tolist() == pytest.approx([-260, 40, 40])
    assert found.curve().profit.tolist() == pytest.approx([-180, 80, 40, 0])
    assert (found.cut, found.total, found.rows_text) == (1, pytest.approx(80), "training rows")
    assert 0 < found.added < 260
    assert str(found).startswith("Declining 33% of the rows avoids 75% of the “bad” cases, and adds ")
    assert dt.score(found.tree, by_hand()).to_frame().action.tolist() == ["Decline"] * 4 + ["Accept"] * 8
    assert found.tree.nodes is found.segments.tree.nodes


def test_mailing_with_weights_prices_and_a_capacity_worked_by_hand():
    # Each case pays 1 for its test. Mailed, and counted twice: C gives 2 × (27 − 1), B 2 × (9 − 3), A 2 × −4.
    tree, rows = graded({"grade": dt.Price(1)}), by_hand().assign(w=2)
    found = dt.cut_off(tree, rows, {"Mail": {"bad": 9, "good": -1}}, above="Mail", weights="w")
    assert found.curve().profit.tolist() == pytest.approx([-24, 28, 40, 32])
    assert found.actions.tolist() == ["Mail", "Mail", "Skip"]
    assert [found.within(share) for share in (0, 0.3, 1 / 3, 0.6, 1)] == [0, 0, 1, 1, 3]
    assert (found.best(0.5), dt.cut_off(tree, rows, capacity=0.7).cut) == (1, 2)


def test_an_action_by_hand_has_its_own_worth_and_outlasts_the_cut_off():
    tree = graded()
    middle = int(dt.segments(tree, by_hand()).node[1])
    found = dt.cut_off(tree.with_actions({middle: "Refer"}), by_hand(), SIMPLE | {"Refer": 15})
    assert (found.actions.tolist(), found.total) == (["Decline", "Refer", "Accept"], pytest.approx(100))
    assert [found.at(cut).cut for cut in range(4)] == [0, 1, 2, 3]
    assert found.at(3).actions.tolist() == ["Decline", "Refer", "Decline"]


def test_numbers_and_many_classes_have_worths():
    rows = mixed(300, classes=0)
    found = dt.cut_off(
        tree := dt.fit(rows, "y", method="cart", max_depth=2), rows, {"Pick": "y - 1"}, above="Pick"
    )
    assert found.total == pytest.approx((rows.y - 1)[tree.predict(rows) > 1].sum())
    rows = mixed(300, classes=3)
    tree = dt.fit(rows, "y", method="cart", max_depth=2)
    found = dt.cut_off(tree, rows, {"Call": {"c1": 5, "": -2}}, above="Call", event="c1")
    called = np.array(found.tree.actions)[tree.apply(rows)] == "Call"
    assert found.total == pytest.approx(np.where(rows.y == "c1", 5, -2)[called].sum())


def test_the_curve_of_rows_kept_aside_is_theirs_alone():
    rows = loans()
    project = project_of(
        rows, "status", Policy(worths=WORTHS), method="id3", max_depth=1, prune="none", test_share=0.25
    )
    found, kept = project.decision(), rows.iloc[project.validation.rows]
    worth = kept.amount * np.where(kept.status == "bad", -0.68, 0.085)
    by_node = worth.groupby(project.tree().apply(kept)).sum()[found.segments.nodes]
    assert found.segments.rows.sum() == 2250
    assert found.profit.curve == pytest.approx(3 * (worth.sum() - np.append(0, by_node.cumsum())), abs=1e-6)
    assert found.unseen_rates == pytest.approx(
        (kept.status == "bad").groupby(project.tree().apply(kept)).mean()[found.segments.nodes]
    )


def test_the_curve_of_folds_is_that_of_their_own_rankings():
    project = project_of(
        rows := mixed(400), "y", Policy(event="c1", worths={"Decline": {"c1": "1"}}), method="cart"
    )
    found, validation, expected = project.decision(), project.validation, 0
    scored = pd.DataFrame(
        {"score": -validation.estimates[:, 1], "hit": (rows.y == "c1").to_numpy()[validation.rows]}
    )
    for _, fold in scored.groupby(np.repeat(np.arange(5), validation.round_sizes)):
        ties = fold.groupby("score").hit.agg(["size", "sum"]).cumsum()
        expected += np.interp(found.shares * len(fold), [0, *ties["size"]], [0, *ties["sum"]])
    assert found.profit.curve == pytest.approx(expected)
    assert "5-fold" in wording.basis(found)


@pytest.mark.parametrize("test_share", [0, 0.3])
def test_the_best_cut_off_earns_nothing_on_noise(test_share):
    counted, quoted, policy = [], [], Policy(event="b", worths={"Decline": {"a": "-1", "b": "1"}})
    for seed in range(20):
        random = np.random.default_rng(seed)
        rows = pd.DataFrame(random.random((300, 3)), columns=list("uvw")).assign(
            y=random.choice(["a", "b"], 300)
        )
        settings = {"method": "cart", "prune": "none", "max_depth": 4, "test_share": test_share}
        found = project_of(rows, "y", policy, **settings).decision()
        best = found.at(found.best())
        counted.append(best.total), quoted.append(best.added)
        assert all(found.at(cut).added <= best.added + 1e-9 for cut in range(1, len(found.shares)))
    assert np.mean(counted) > 5
    assert np.mean(quoted) < 2 * np.std(quoted) / np.sqrt(len(quoted))


@pytest.mark.parametrize("classes", [0, 3])
def test_a_tree_without_rows_has_the_same_segments(classes):
    tree = dt.fit(rows := mixed(200, classes=classes), "y", method="cart", max_depth=2)
    pd.testing.assert_frame_equal(
        Decision.of(Evidence.of_counts(tree), Policy()).to_frame(), dt.segments(tree, rows, details=True)
    )


def test_changes_of_action_are_counted_and_listed():
    found = dt.cut_off(graded(), by_hand(), SIMPLE)
    changes = dt.action_changes(found.tree, found.at(2).tree, by_hand())
    assert changes.to_frame().to_numpy().tolist() == [["Accept", "Decline", 4, 1 / 3, 0.25]]
    assert changes.positions("Accept", "Decline").tolist() == [4, 5, 6, 7]
    assert dt.action_changes(found.tree, found.tree, by_hand()).to_frame().empty


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({}, "needs worths"),
        ({"worths": {"Mail": 1}}, "Neither"),
        ({"worths": {"Accept": {"bda": 1}}}, "not a class"),
        ({"worths": {"Accept": "2 × amuont"}}, "amuont"),
        ({"capacity": 20}, "from 0 to 1"),
        ({"capacity": 0.2, "below": "Decline"}, "different names"),
    ],
)
def test_refusals_name_their_cause(given, cause):
    with pytest.raises(dt.DataError, match=cause):
        dt.cut_off(graded(), by_hand(), **given)


def test_the_command_decides_and_a_project_keeps_the_policy(tmp_path, monkeypatch, capsys):
    def run(*words):
        assert main(["segments", *words]) == 0
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    (rows := loans()).to_csv("loans.csv", index=False)
    policy = Policy(measures={"size": "avg(amount)"}, worths=WORTHS)
    dt.save_project(
        project := project_of(rows, "status", policy, method="id3", max_depth=1, prune="none"), "p.branchwork"
    )
    assert dt.load_project("p.branchwork").policy == project.policy
    saved = json.loads(run("p.branchwork", "--best", "--json", "-o", "best.json"))
    assert [each["rule"] for each in saved["segments"] if each["action"] == "Decline"] == [
        "grade is E",
        "grade is D",
    ]
    flags = [
        "--method",
        "id3",
        "--max-depth",
        "1",
        "--prune",
        "none",
        "--measure",
        "size=avg(amount)",
        "--best",
    ]
    worths = ["--worth", "Accept,good=0.085*amount", "--worth", "Accept,bad=-0.68*amount"]
    assert json.loads(run("loans.csv", *flags, *worths, "--json")) == saved
    worst = str(saved["segments"][0]["node"])
    assert "= 'e'" in run("loans.csv", "--model", "best.json", "--node", worst, "-o", "worst.csv")
    assert pd.read_csv("worst.csv").equals(rows[rows.grade == "E"].reset_index(drop=True))
    printed = run("p.branchwork", "--best", "--action", f"{worst}=Refer", "--against", "best.json")
    assert printed.splitlines()[-1].split()[:3] == ["Decline", "Refer", str((rows.grade == "E").sum())]
