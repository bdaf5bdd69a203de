import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import dtengine as dt
from dtengine.cli.main import main
from dtengine.stats.stability import Sample, Shift, psi, two_shares_p

SMALL = {"method": "cart", "max_depth": 3, "prune": "none"}


def loans(count, seed, shift=0.0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "debt": random.normal(size=count),
            "income": random.lognormal(10, 0.5, count),
            "region": random.choice(["north", "south", "east"], count),
            "person": [f"person {each}" for each in range(count)],
        }
    )
    risk = frame.debt - 2 * (np.log(frame.income) - 10) + 2 * (frame.region == "south") + shift
    return frame.assign(status=np.where(risk + random.logistic(size=count) > 2.5, "bad", "good"))


OLD, NEW = loans(3000, 0), loans(1000, 1)


@pytest.fixture(scope="module")
def tree():
    return dt.fit(OLD, "status", **SMALL)


def kinds(found):
    return [(each.kind, each.column) for each in found.findings]


def plans(a, b, c):
    return pd.DataFrame({"plan": ["a"] * a + ["b"] * b + ["c"] * c, "y": ["x"] * a + ["y"] * b + ["z"] * c})


def test_psi_equals_a_case_worked_by_hand():
    # 50%, 30%, 20% become 30%, 30%, 40%: -0.2 ln 0.6 + 0 + 0.2 ln 2 = 0.10217 + 0.13863.
    tree = dt.fit(plans(500, 300, 200), "y", method="id3")
    found = dt.drift(tree, plans(150, 150, 200)[["plan"]])
    assert found.psi == pytest.approx(0.24079, abs=1e-5)
    assert found.columns["psi"].tolist() == pytest.approx([0.24079], abs=1e-5)
    assert found.nodes["old_share"].tolist() == pytest.approx([1, 0.5, 0.3, 0.2])
    assert found.nodes["new_share"].tolist() == pytest.approx([1, 0.3, 0.3, 0.4])
    assert not found.holds
    assert dt.drift(tree, plans(50, 30, 20)).psi == 0
    # An empty leaf holds half a row of 100: 0.1 ln 1.2 + 0.1 ln (4/3) + 0.195 ln 40.
    assert dt.drift(tree, plans(60, 40, 0)).psi == pytest.approx(0.01823 + 0.02877 + 0.71933, abs=1e-5)


def test_weights_count_as_repeated_rows():
    old, new = (each.value_counts().reset_index() for each in (plans(500, 300, 200), plans(150, 150, 200)))
    tree = dt.fit(old, "y", method="id3", weights="count", weight_kind="counts")
    found = dt.drift(tree, new)
    assert found.psi == found.columns["psi"][0] == pytest.approx(0.24079, abs=1e-5)
    assert not found.holds
    assert dt.drift(dt.fit(old, "y", method="id3", weights="count"), new).holds  # three rows of a survey
    assert "so each counts once" in dt.drift(tree, new.drop(columns="count")).notes[0]


def test_the_tests_equal_scipys():
    from scipy.stats import chi2_contingency

    old, new = np.array([500, 300, 200]), np.array([90, 70, 40])
    shift = Shift.between(old / 1000, 1000, new / 200, 200)
    assert shift.p == pytest.approx(chi2_contingency([old, new], lambda_="log-likelihood").pvalue)
    wanted = chi2_contingency([[100, 900], [30, 170]], lambda_="log-likelihood").pvalue
    assert two_shares_p(0.1, 1000, 0.15, 200) == pytest.approx(wanted)
    assert psi(np.array([0.999, 0.001]), 1000, np.array([1.0, 0]), 10) < 1e-5


def test_rows_that_repeat_a_person_are_worth_one():
    people = np.random.default_rng(0).integers(0, 5, 200)
    sample = Sample(np.ones(2000), groups=np.repeat(np.arange(200), 10))
    assert sample.rows_for(np.repeat(people, 10)) == pytest.approx(200)


def test_figures_equal_a_group_by(tree):
    found, leaves = dt.drift(tree, NEW), tree.apply(NEW)
    rates = (NEW.status == "bad").groupby(leaves).mean()
    assert found.nodes["new_rate"][rates.index].tolist() == pytest.approx(rates.tolist())
    auc = roc_auc_score(NEW.status == "bad", tree.predict_proba(NEW)[:, tree.classes.index("bad")])
    assert found.figures()["auc"] == pytest.approx(auc)
    assert found.verdict.startswith("The tree still holds")


@pytest.mark.parametrize("settings", [SMALL, {"method": "cart", "prune": "none"}, {"method": "c45"}])
def test_small_months_of_the_same_population_raise_no_alarm(settings):
    tree = dt.fit(OLD[:800], "status", **settings)
    months = [dt.drift(tree, loans(size, seed)) for seed, size in enumerate([1, 15, 40, 100, 600] * 4, 10)]
    assert max(each.psi for each in months) > 0.25
    assert [each.verdict for each in months if not each.holds] == []


@pytest.mark.parametrize(
    ("change", "first"),
    [
        ({"debt": np.nan}, ("unusable", "debt")),
        ({"income": NEW.income / 1000}, ("units", "income")),
        ({"region": NEW.region.replace("north", "Nord")}, ("unknown", "region")),
        ({"debt": NEW.debt.where(NEW.index % 5 > 0)}, ("missing", "debt")),
        ({"status": NEW.status[::-1].to_numpy()}, ("performance", "")),
        ({"status": loans(1000, 1, 0.7).status}, ("calibration", "")),
        ({"status": NEW.status.replace("bad", "late")}, ("unknown", "status")),
    ],
)
def test_each_change_is_named_first(tree, change, first):
    found = dt.drift(tree, NEW.assign(**change))
    assert kinds(found)[0] == first
    assert found.findings[0].clause in found.verdict


def test_another_mix_of_rows_is_not_blamed_on_the_tree(tree):
    pool = loans(4000, 2)
    found = dt.drift(tree, pool[(pool.region == "south") | (pool.index % 4 == 0)])
    assert kinds(found) == [("leaves", ""), ("column", "region")]
    assert found.verdict.startswith("The rows have changed")


def test_numbers_and_many_classes():
    old, new = (each.assign(band=pd.cut(each.debt, [-9, -1, 1, 9]).astype(str)) for each in (OLD, NEW))
    number, classes = dt.fit(old, "debt", **SMALL), dt.fit(old, "band", **SMALL)
    assert dt.drift(number, new).holds
    assert dt.drift(classes, new).holds
    assert ("calibration", "") in kinds(dt.drift(number, new.assign(debt=new.debt + 0.3)))
    assert dt.drift(number, new).nodes["new_mean"][0] == pytest.approx(new.debt.mean())
    shuffled = new.assign(band=new.band[::-1].to_numpy())
    found = dt.drift(classes, shuffled)
    assert found.nodes["new_accuracy"][0] == pytest.approx(np.mean(classes.predict(new) == shuffled.band))
    assert kinds(found)[0] == ("performance", "")


def test_the_last_period_is_not_diluted_by_the_others(tree):
    months = [loans(400, seed).assign(date=pd.Timestamp(2025, seed, 9)) for seed in range(1, 13)]
    months[-1].loc[:80, "debt"] = np.nan
    found = dt.drift(tree, pd.concat(months))
    assert found.periods["holds"].tolist() == [True] * 11 + [False]
    assert found.periods["psi"][3] == dt.drift(tree, months[3]).psi
    assert "in 2025-12, “debt” is missing" in found.verdict
    assert dt.drift(tree, pd.concat(months), time="").periods.empty


def test_a_saved_tree_is_enough_and_names_no_row(tree, tmp_path):
    dt.save_tree(tree, tmp_path / "tree.json")
    text, new = (tmp_path / "tree.json").read_bytes(), NEW.assign(region=NEW.region.replace("east", "west"))
    pd.testing.assert_frame_equal(
        dt.drift(dt.load_tree(tmp_path / "tree.json"), new).columns, dt.drift(tree, new).columns
    )
    assert [each.name for each in tree.profile.columns] == tree.tested
    edges = np.concatenate([each.bins.edges for each in tree.profile.columns])
    assert not np.isin(edges, OLD[["debt", "income"]]).any()
    damaged = json.loads(text)
    damaged["profile"]["columns"][0]["shares"].pop()
    (tmp_path / "tree.json").write_text(json.dumps(damaged))
    with pytest.raises(dt.DataError, match="damaged"):
        dt.load_tree(tmp_path / "tree.json")


def test_the_profile_follows_edits_and_updates():
    editor = dt.shape(OLD, "status", method="cart", max_depth=1, prune="none")
    for each in (editor, editor.split(1, "income", at=30_000), editor.prune(0)):
        assert [column.name for column in each.tree.profile.columns] == each.tree.tested
        assert dt.drift(each.tree, OLD).psi == 0
    added = NEW.assign(debt=NEW.debt + 2, region="south")
    updated = dt.update_tree(dt.fit(OLD, "status", **SMALL), OLD, added).tree
    assert dt.drift(updated, pd.concat([OLD, added])).columns["psi"].max() == pytest.approx(0)


def test_a_tree_without_a_profile_gives_what_its_counts_allow(tree):
    bare = replace(tree, profile=None)
    found = dt.drift(bare, NEW)
    assert (found.holds, found.psi) == (True, dt.drift(tree, NEW).psi)
    assert "keeps no profile" in found.notes[0]
    assert dt.drift(bare, OLD).columns["psi"].max() == pytest.approx(0)
    assert kinds(dt.drift(bare, NEW.assign(region="west")))[0] == ("unknown", "region")
    assert ("missing", "debt") in kinds(dt.drift(bare, NEW.assign(debt=NEW.debt.where(NEW.index % 3 > 0))))


def test_bad_input_is_refused(tree):
    for rows, options in [(NEW[:0], {}), (NEW[["debt"]], {}), (NEW, {"time": "when"}), ("new.csv", {})]:
        with pytest.raises(dt.DataError):
            dt.drift(tree, rows, **options)


def test_the_command_exits_by_its_verdict(tree, tmp_path, capsys):
    dt.save_tree(tree, tmp_path / "tree.json")

    def run(frame, *flags):
        frame.to_csv(tmp_path / "new.csv", index=False)
        return main(["drift", str(tmp_path / "tree.json"), str(tmp_path / "new.csv"), *flags])

    assert run(NEW.assign(month=np.repeat([202501, 202502], 500))) == 0
    assert {"Nodes", "Columns", "Periods"} <= set(capsys.readouterr().out.splitlines())
    assert run(NEW.assign(income=""), "--json") == 3
    result = json.loads(capsys.readouterr().out)
    assert (result["holds"], result["findings"][0]["kind"]) == (False, "unusable")
    assert math.isfinite(result["psi"])
    assert run(NEW.drop(columns="debt")) == 2


def test_a_test_file_gets_the_same_checks():
    result = dt.evaluate(OLD, "status", test=NEW.assign(region=NEW.region.str.upper() + "ERN"), **SMALL)
    assert "“region” has values that no split knows in 1,000 of 1,000 rows" in str(result)
    assert "The test rows differ" in result.validation.summary
    assert not dt.evaluate(OLD, "status", test=NEW, **SMALL).validation.drift


def test_a_tree_of_version_1_has_no_profile():
    assert dt.load_tree(Path(__file__).parent.parent / "project" / "tree-version-1.json").profile is None


def test_computed_columns_are_made_again_from_a_file(tmp_path):
    table = dt.compute(OLD, {"ratio": "debt / income"})
    tree = dt.fit(dt.prepare(table, {"debt": {"role": "ignored"}}), "status", **SMALL)
    NEW.to_csv(tmp_path / "new.csv", index=False)
    found = dt.drift_of_file(tree, tmp_path / "new.csv")
    assert "ratio" in found.columns["column"].tolist()
    assert (found.holds, found.psi) == (True, dt.drift(tree, NEW).psi)


def of_kind(kind, count, seed, shift=0.0, slope=1.0):
    random = np.random.default_rng(seed)
    x, years = random.normal(size=count), random.uniform(0.2, 1, count)
    level = shift + slope * np.sign(x) / 2
    noisy = level + random.normal(size=count)
    answers = {
        "score": pd.cut(noisy, [-np.inf, -1, 0, 1, np.inf], labels=list("abcd")),
        "median": np.exp(2 * noisy),
        "rate": random.poisson(years * np.exp(level - 1) * random.gamma(2, 0.5, count)),
    }
    return pd.DataFrame({"x": x, "years": years, "y": answers[kind]})


@pytest.mark.parametrize(
    ("kind", "settings"),
    [("score", {"aim": "order"}), ("median", {"aim": "medians"}), ("rate", {"exposure": "years"})],
)
def test_the_answers_of_ordered_skewed_and_counted_targets_are_checked(kind, settings):
    tree = dt.fit(of_kind(kind, 4000, 0), "y", **SMALL | {"max_depth": 2}, **settings)
    assert all(dt.drift(tree, of_kind(kind, 2000, seed)).holds for seed in range(1, 9))
    assert "performance" in dict(kinds(dt.drift(tree, of_kind(kind, 3000, 1, slope=-0.5))))
    higher = of_kind(kind, 3000, 1, shift=0.5)
    found = dt.drift(tree, higher)
    assert any(each.kind == "calibration" and f"{kind} of “y”" in each.text for each in found.findings)
    overall = {
        "score": lambda: higher.y.cat.codes.mean() + 1,
        "median": higher.y.median,
        "rate": lambda: higher.y.sum() / higher.years.sum(),
    }
    assert found.nodes[f"new_{kind}"][0] == pytest.approx(overall[kind](), rel=0.005)
    assert found.figures()[f"expected_{kind}"] == pytest.approx(found.nodes[f"old_{kind}"][0], rel=0.15)
    assert not dt.drift(tree, higher.drop(columns="y")).findings
